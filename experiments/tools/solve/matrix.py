"""Anyone's table of match-ups, brought to one form. One reading must fit, and only one."""

import contextlib
import json
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import compress
from pathlib import Path

import pandas as pd
from numpy.typing import ArrayLike

from unolab.engine.errors import InputError, brief, unknown
from unolab.experiments.framework.text import read_text
from unolab.experiments.tools.solve import gambit
from unolab.experiments.tools.solve.frames import cells_of
from unolab.experiments.tools.solve.reading import files
from unolab.experiments.tools.solve.reading.cells import Sheet, key
from unolab.experiments.tools.solve.reading.grid import Grid, table_of
from unolab.experiments.tools.solve.reading.headings import listing_of
from unolab.experiments.tools.solve.reading.layouts import grids, plain_header
from unolab.experiments.tools.solve.reading.long_form import table_of_pairs
from unolab.experiments.tools.solve.reading.rates import MatchUps, match_ups
from unolab.experiments.tools.solve.reading.table import (
    LAYOUTS,
    Choices,
    NoTable,
    Table,
    Unclear,
    only,
)

MatrixLike = str | os.PathLike[str] | pd.DataFrame | ArrayLike


def read(matrix: MatrixLike, choices: Choices) -> MatchUps:
    if not isinstance(matrix, str | os.PathLike):
        _require_unset(choices, "sheet", "a workbook")
        cells = cells_of(matrix)
        if isinstance(cells, Sheet):
            return _of_sheet(cells, choices)
        return match_ups(table_of(cells, choices), choices)
    path = Path(matrix).expanduser()
    if os.path.isdir(path):  # noqa: PTH112  (it survives overlong names)
        path /= "payoffs.csv"
    if _is_of_fields(path):
        raise InputError(
            f"{path} is from a tournament of more than two sides, and so no two-player game. "
            "That run's report has its stable fields"
        )
    text = None if files.is_workbook(path) else read_text(path, files.MAX_BYTES)
    try:
        if text is None:
            return _of_workbook(files.worksheets(path), choices)
        return _of_text(text, choices)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _is_of_fields(path: Path) -> bool:
    with contextlib.suppress(OSError, ValueError, TypeError):
        if path.name == "payoffs.csv":
            return "stable_fields" in json.loads(path.with_name("summary.json").read_bytes())
    return False


def _of_text(text: str, choices: Choices) -> MatchUps:
    _require_unset(choices, "sheet", "a workbook")
    if gambit.START.match(text):
        return match_ups(gambit.table_of_game(text), choices)
    sheets = files.splittings(text)
    plain = (sheet for sheet in sheets if plain_header(sheet.lines) is not None)
    return _of_sheet(next(plain, sheets[0]), choices)


def _of_workbook(sheets: list[Sheet], choices: Choices) -> MatchUps:
    if choices.sheet is not None:
        names = [sheet.name for sheet in sheets]
        if not (sheets := [sheet for sheet in sheets if key(sheet.name) == key(choices.sheet)]):
            raise unknown("sheet", choices.sheet, names)
    # A damaged table counts too, lest another sheet be solved in its place.
    tables = {
        f"from the sheet {brief(s.name)} (--sheet {brief(s.name)})": s
        for s in sheets
        if _has_table(s)
    }
    if not tables:
        raise InputError("no sheet holds a table of match-ups")
    sheet = only(tables)
    try:
        return _of_sheet(sheet, choices)
    except InputError as error:
        raise InputError(f"sheet {brief(sheet.name)}: {error}") from None


def _has_table(sheet: Sheet) -> bool:
    try:
        return bool(listing_of(sheet.lines) or grids(sheet, None))
    except NoTable:
        return False


def _of_sheet(sheet: Sheet, choices: Choices) -> MatchUps:
    def finished(table: Table) -> MatchUps:
        source = [f"the sheet {brief(sheet.name)}"] * bool(sheet.name)
        return match_ups(replace(table, how=source + table.how), choices)

    if choices.layout == "pairs" or not (choices.layout or plain_header(sheet.lines) is not None):
        if listing := listing_of(sheet.lines, wanted=choices.layout == "pairs"):
            return finished(table_of_pairs(listing, choices))
        if choices.layout:
            raise InputError("a row per pair needs two columns of names, and one of numbers")
    _require_unset(choices, "column", LAYOUTS["pairs"])
    return finished(_one_layout(grids(sheet, choices.layout), choices))


def _one_layout(layouts: Mapping[str, Callable[[], Grid]], choices: Choices) -> Table:
    """If none fits, the fault is that of the likeliest."""
    tables: dict[str, Table] = {}
    errors = []
    for layout, grid in layouts.items():
        try:
            tables[f"as {LAYOUTS[layout]} (--layout {layout})"] = table_of(grid(), choices)
        except Unclear:
            raise
        except InputError as error:
            errors.append(error)
    if not tables:
        raise errors[0]
    if len(tables) > 1:  # the likeliest stays in, though it needs a flag that was not given
        tried = [replace(choices, average=True, unplayed=0.5), *[choices] * (len(tables) - 1)]
        sound = compress(tables.items(), map(_is_sound, tables.values(), tried))
        return only(dict(sound) or dict([*tables.items()][:1]))
    return only(tables)


def _is_sound(table: Table, choices: Choices) -> bool:
    try:
        match_ups(table, choices)
    except InputError as error:
        return isinstance(error, Unclear)
    return True


def _require_unset(choices: Choices, name: str, use: str) -> None:
    if getattr(choices, name) is not None:
        raise InputError(f"--{name} is for {use}, and this is none")
