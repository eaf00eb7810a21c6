"""Choosing an export by its file's name, and writing it whole or not at all."""

import contextlib
import logging
import os
from collections.abc import Callable
from pathlib import Path

from unolab.engine.errors import InputError, brief
from unolab.experiments.framework.report.export import gambit, latex
from unolab.experiments.framework.report.parts import Table

ROWS_ON_A_PAGE, MAX_ROWS = 45, 1000  # TeX cannot measure a box of many more

log = logging.getLogger(__name__)


def export(
    path: Path,
    table: Callable[[], tuple[Table, str]],
    game: Callable[[], tuple[gambit.Game, list[str]]],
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
    _write(path, text, start, overwrite)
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


def _write(path: Path, text: str, start: str, overwrite: bool) -> None:
    """An earlier export is replaced. A paper of the same name is not."""
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        if path.is_file() and not overwrite:
            with path.open("rb") as file:
                if file.read(len(start)) not in (b"", start.encode()):
                    raise InputError(
                        f"{path} exists, and is no export of unolab's. Use --overwrite to "
                        "replace it, or another name"
                    )
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(text.encode())
        partial.replace(path.resolve())
    except OSError as error:
        with contextlib.suppress(OSError):
            partial.unlink()
        raise InputError(f"cannot write {path}: {error.strerror}") from None
