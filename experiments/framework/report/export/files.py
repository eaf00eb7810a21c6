"""Choosing an export by its file's name, and writing it whole or not at all."""

import logging
from collections.abc import Callable
from pathlib import Path

from unolab.engine.errors import InputError, brief
from unolab.experiments.framework.report.export import gambit, latex
from unolab.experiments.framework.report.parts import Table
from unolab.strategies.framework.files import blamed_on, write_whole

ROWS_ON_A_PAGE, MAX_ROWS = 45, 1000  # TeX cannot measure a box of many more

log = logging.getLogger(__name__)


def export(
    path: Path,
    table: Callable[[], tuple[Table, str]],
    game: Callable[[], tuple[gambit.NormalForm, list[str]]],
    overwrite: bool,
) -> None:
    """`table` comes with its caption, and `game` with what its reader must know."""
    if path.suffix.lower() == ".tex":
        start, (text, notes) = latex.START, _latex(*table())
    elif path.suffix.lower() == ".nfg":
        found, notes = game()
        comment = " ".join(["A payoff is the chance of winning.", *notes])
        start, text = gambit.START, gambit.nfg(found, comment)
    else:
        raise InputError(
            f"cannot export to {path}: the name must end in .tex, for a table in LaTeX, "
            "or .nfg, for the game in Gambit"
        )
    if not overwrite:
        _require_replaceable(path, start)
    write_whole(path, text.encode())
    for note in notes:
        log.warning(note, extra={"heading": "Note"})


def _latex(table: Table, caption: str) -> tuple[str, list[str]]:
    rows, notes = len(table.rows), []
    if rows > MAX_ROWS:
        raise InputError(f"the table has {rows:,} rows; the limit is {MAX_ROWS:,}: use --top")
    if rows > ROWS_ON_A_PAGE:
        notes.append(f"{rows:,} rows may not fit on a page; --top keeps the first few.")
    text = latex.tabular(table, caption)
    if letters := latex.beyond_pdflatex(text):
        notes.append(
            f"pdflatex may not know {brief(letters)}. Compile with LuaLaTeX or XeLaTeX, and "
            "choose a font that has them with the package fontspec."
        )
    return text, notes


def _require_replaceable(path: Path, start: str) -> None:
    """An earlier export is. A paper of the same name is not."""
    with blamed_on(path):
        if not path.is_file():
            return
        with path.open("rb") as file:
            found = file.read(len(start))
    if found not in (b"", start.encode()):
        raise InputError(
            f"{path} exists, and is no export of unolab's. Use --overwrite to replace it, or "
            "another name"
        )
