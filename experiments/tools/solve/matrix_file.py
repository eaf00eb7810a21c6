"""Finds the labelled grid in a CSV file, however a person or a spreadsheet saved it."""

import csv
import io
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from unolab.engine.errors import InputError, brief
from unolab.experiments.framework.text import from_spreadsheet_safe, read_text

MAX_BYTES = 32_000_000
DELIMITERS = "\t;,| "
SNIFFED_LINES = 50
NUMBER = re.compile(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?)\s*(%?)")


class Row(NamedTuple):
    place: str  # for messages, such as `line 3`
    name: str
    cells: list[object]


class Grid(NamedTuple):
    columns: list[str]
    rows: list[Row]


def read_grid(path: Path) -> Grid:
    text = read_text(path, MAX_BYTES)
    head = "\n".join([line for line in text.split("\n") if line.strip()][:SNIFFED_LINES])
    try:
        # Decimal commas make a file look comma-separated; only the true delimiter frees numbers.
        delimiter = max(DELIMITERS, key=lambda delimiter: _numbers(head, delimiter))
        return _grid(_lines(text, delimiter))
    except (csv.Error, InputError) as error:
        raise InputError(f"{path}: {error}") from None


def key(name: str) -> str:
    """What two spellings of one name share."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _numbers(text: str, delimiter: str) -> int:
    lines = _lines(text, delimiter).values()
    return sum(bool(NUMBER.fullmatch(cell)) for cells in lines for cell in cells)


def _lines(text: str, delimiter: str) -> dict[int, list[str]]:
    """By line number, without blank lines and the blank cells that end a line."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    lines = {}
    for raw in reader:
        cells = [from_spreadsheet_safe(cell.strip().strip("\ufeff\u200b")) for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            lines[reader.line_num] = cells
    return lines


def _grid(lines: dict[int, list[str]]) -> Grid:
    wide = {number: cells for number, cells in lines.items() if any(cells[:-1]) or not cells[0]}
    if len(wide) < 2:
        raise InputError("expected a row of names, and under it a named row for each strategy")
    margin = min(next(i for i, cell in enumerate(cells) if cell) for cells in wide.values())
    lines = {number: cells[margin:] or cells[-1:] for number, cells in lines.items()}
    labels = {key(cells[0]) for cells in lines.values()}

    # The header is the line that names the most rows; titles may stand above it.
    def rows_named(number: int) -> int:
        return len(labels.intersection(map(key, filter(None, lines[number][1:]))))

    header = max(list(wide)[:SNIFFED_LINES], key=rows_named)
    if not rows_named(header):
        header = max(wide, key=lambda number: len(lines[number]))
    corner, *columns = lines[header]
    if all(map(NUMBER.fullmatch, columns)) and rows_named(header) < len(columns):
        raise InputError("the first row and the first column must hold the strategies' names")
    below = {n: cells for n, cells in lines.items() if n > header and cells != lines[header]}
    if corner and any(key(cells[0]) == key(corner) for cells in below.values()):
        columns.insert(0, corner)  # R leaves the corner cell out
    if "" in columns:
        raise InputError(f"line {header}: the column after {_before_gap(columns)} has no name")
    known = set(map(key, columns))
    rows = [
        Row(f"line {number}", name, [*cells])
        for number, (name, *cells) in below.items()
        if key(name) in known or any(map(NUMBER.fullmatch, cells))  # otherwise it is a note
    ]
    return Grid(columns, rows)


def _before_gap(columns: list[str]) -> str:
    gap = columns.index("")
    return brief(columns[gap - 1]) if gap else "the row names"
