"""Make the text of an export, with notes on it, and write its file whole or not at all."""

import logging
from itertools import compress
from pathlib import Path

import numpy as np

from unolab.engine.errors import InputError, brief
from unolab.experiments.framework.report.export import gambit, latex
from unolab.experiments.framework.report.export.cutting import strategies_to_keep
from unolab.experiments.framework.report.parts import Table
from unolab.experiments.framework.text import listed
from unolab.strategies.framework.files import blamed_on, write_whole

ROWS_ON_A_PAGE = 45
MAX_ROWS = 1000  # TeX cannot measure a box with many more.
STARTS = latex.START, gambit.START, gambit.TREE_START

log = logging.getLogger(__name__)


def write(path: Path, text: str, notes: list[str], overwrite: bool) -> None:
    """Write an export, and log the `notes`, which are what the reader of the file must know."""
    with blamed_on(path):
        found = path.read_text("latin-1") if path.is_file() else ""
    # An earlier export may be replaced, but not a paper of the same name.
    if found and not found.startswith(STARTS) and not overwrite:
        raise InputError(
            f"{path} exists, and is no export of unolab's. Use --overwrite to replace it, or "
            "another name"
        )
    write_whole(path, text.encode())
    for note in notes:
        log.warning(note, extra={"heading": "Note"})


def as_latex(table: Table, caption: str, top: int | None) -> tuple[str, list[str]]:
    """Return the text of a `.tex` file, and the notes on it."""
    rows, notes = len(table.rows), []
    if rows > MAX_ROWS:
        raise InputError(f"the table has {rows:,} rows; the limit is {MAX_ROWS:,}: use --top")
    if top and rows > top:
        notes.append(f"The table has {rows:,} rows, not {top:,}, to show the whole equilibrium.")
    elif rows > ROWS_ON_A_PAGE:
        notes.append(f"{rows:,} rows may not fit on a page; --top keeps the first few.")
    text = latex.tabular(table, caption)
    if letters := latex.beyond_pdflatex(text):
        notes.append(
            f"pdflatex may not know {brief(letters)}. Compile with LuaLaTeX or XeLaTeX, and "
            "choose a font that has them with the package fontspec."
        )
    return text, notes


def as_gambit(game: gambit.NormalForm, top: int | None) -> tuple[str, list[str]]:
    """Return the text of an `.nfg` file, and the notes on it."""
    kept, notes = strategies_to_keep(game, top), list(game.notes)
    payoffs = game.payoffs[np.ix_(*[kept] * game.payoffs.ndim)]
    names = list(compress(game.names, kept))
    labels = list(compress(gambit.ascii_labels(game.names), kept))
    if top and (added := labels[top:]):
        notes.append(
            f"Beyond the first {top:,}, the game keeps {listed(added)}: a cut without them could "
            "have another equilibrium."
        )
    text = gambit.nfg(labels, payoffs, " ".join(["A payoff is the chance of winning.", *notes]))
    if changed := [f"{a} as {b}" for a, b in zip(names, labels, strict=True) if a != b]:
        notes.append(f"Gambit reads only plain ASCII, so the file spells {listed(changed)}.")
    return text, notes
