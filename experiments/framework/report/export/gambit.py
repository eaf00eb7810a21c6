"""Write a symmetric game in the payoff form of Gambit's `.nfg` format.

Gambit 16 accepts only printable ASCII in labels, so all text is transliterated.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from anyascii import anyascii

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.intervals import Mask
from unolab.experiments.framework.text import one_line

START = 'NFG 1 R "Exported by unolab"'  # By this, a later export knows that it may replace a file.
TREE_START = 'EFG 2 R "Exported by unolab"'  # This does the same for a game's tree.
DIGITS = 10  # With more, a thousand strategies would be too large a file for `solve`.


class NormalForm(NamedTuple):
    """A result's whole game, with its strategies in the order of the ranking.

    `payoffs[own, next, ..., previous]` is the chance of winning, and has an axis for each player.
    `played` marks the strategies that the result's equilibrium plays. `notes` are what a reader of
    the file must know.
    """

    names: Sequence[str]
    payoffs: Floats
    played: Mask
    notes: Sequence[str] = ()


def nfg(labels: Sequence[str], payoffs: Floats, comment: str) -> str:
    """Return the text of the file. The labels must come from `ascii_labels`."""
    sides, whole = payoffs.ndim, 10**DIGITS
    # Payoffs become integers, in units of the last decimal, so that sums are exact.
    units = np.rint(payoffs * whole).astype(np.int64)
    if sides == 2:  # Gambit reads decimals exactly, and its linear program needs a constant sum.
        leads = np.triu(units - whole // 2, 1)
        units = whole // 2 + leads - leads.T
    # Each side sees the table from its own seat, and the first one's strategy changes fastest.
    seen = [units.transpose(np.roll(range(sides), side)).ravel("F") for side in range(sides)]
    lines = [
        f"{START} {_group(f'Player {side + 1}' for side in range(sides))}",
        f"{{ {' '.join([_group(labels)] * sides)} }}",
        _quoted(_ascii(comment)),
        "",
        *(" ".join(map(_decimal, cell)) for cell in np.transpose(seen).tolist()),
    ]
    return "\n".join(lines) + "\n"


def ascii_labels(names: Sequence[str]) -> list[str]:
    """Return a distinct label that Gambit can read for each of these distinct names.

    A name that Gambit can read is kept. If another is transliterated to a label that is taken, it
    gets a number: beside `Godel`, `Gödel` becomes `Godel (2)`.
    """
    labels, taken = [], set(names)
    for name in names:
        label = stem = _ascii(name) or "strategy"
        number = 1
        while label != name and label in taken:
            number += 1
            label = f"{stem} ({number})"
        taken.add(label)
        labels.append(label)
    return labels


def _ascii(text: str) -> str:
    """Transliterate a text, and remove what Gambit would refuse or misread.

    It refuses doubled spaces, and misreads a backslash before another one or before a quote.
    """
    return re.sub(r'\\(?=[\\"]|$)', "/", one_line(anyascii(text)))


def _decimal(units: int) -> str:
    return f"{units / 10**DIGITS:.{DIGITS}f}".rstrip("0").rstrip(".")


def _group(words: Iterable[str]) -> str:
    return f"{{ {' '.join(map(_quoted, words))} }}"


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '\\"') + '"'
