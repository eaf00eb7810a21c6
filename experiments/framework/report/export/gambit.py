"""A symmetric game in the payoff form of Gambit's `.nfg` format."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.framework.text import one_line

START = 'NFG 1 R "Exported by unolab"'
DIGITS = 10  # so a thousand strategies stay within what `solve` reads


class NormalForm(NamedTuple):
    names: Sequence[str]
    payoffs: Floats  # [own, next, ..., previous]: the chance of winning


def nfg(game: NormalForm, comment: str) -> str:
    sides, whole = game.payoffs.ndim, 10**DIGITS
    units = np.rint(game.payoffs * whole).astype(np.int64)
    if sides == 2:  # Gambit reads decimals exactly, and its linear program needs a constant sum
        leads = np.triu(units - whole // 2, 1)
        units = whole // 2 + leads - leads.T
    # Each side sees the table from its own seat, and the first one's strategy changes fastest.
    seen = [units.transpose(np.roll(range(sides), side)).ravel("F") for side in range(sides)]
    strategies = _group(_distinct(game.names))
    lines = [
        f"{START} {_group(f'Player {side + 1}' for side in range(sides))}",
        f"{{ {' '.join([strategies] * sides)} }}",
        _quoted(_readable(comment)),
        "",
        *(" ".join(map(_decimal, cell)) for cell in np.transpose(seen).tolist()),
    ]
    return "\n".join(lines) + "\n"


def _decimal(units: int) -> str:
    return f"{units / 10**DIGITS:.{DIGITS}f}".rstrip("0").rstrip(".")


def _group(words: Iterable[str]) -> str:
    return f"{{ {' '.join(map(_quoted, words))} }}"


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '\\"') + '"'


def _readable(text: str) -> str:
    """Gambit refuses doubled spaces, and misreads a backslash before another or before a quote."""
    return re.sub(r'\\(?=[\\"]|$)', "\N{FULLWIDTH REVERSE SOLIDUS}", one_line(text))


def _distinct(names: Iterable[str]) -> list[str]:
    """Two names may have differed only in what Gambit cannot read."""
    found: dict[str, None] = {}
    for name in map(_readable, names):
        while name in found:
            name += "'"
        found[name] = None
    return list(found)
