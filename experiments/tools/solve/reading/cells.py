"""Lines of cells, as files and frames give them, and what a cell can hold."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from unolab.experiments.framework.text import from_spreadsheet_safe

NUMBER = re.compile(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?)\s*(%?)")
TYPOGRAPHY = str.maketrans({"\N{MINUS SIGN}": "-", "\N{EN DASH}": "-", "½": ".5"})
TYPOGRAPHY |= dict.fromkeys(map(ord, "\xa0\u202f"), "")  # between thousands
GAP = re.compile(r"[\W_]*|x+|#?n[/.]?a\.?|nan|none|null|#div/0!", re.IGNORECASE)
WORD = re.compile(r"[A-Z]?[a-z]+(?![^\W\d_A-Z])|[^\W\d_]+|\d+|%")


class Line(NamedTuple):
    place: str  # for messages, such as `line 3`
    cells: list[str]  # without the blank ones at the end
    width: int  # with them

    def cell(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""


class Sheet(NamedTuple):
    lines: list[Line]
    name: str = ""  # in a workbook
    spaced: bool = False  # split at spaces, so that a title falls apart into cells


def lines_of(rows: Iterable[tuple[str, list[str]]]) -> list[Line]:
    """Without blank lines, and without the blank margin to the left."""
    lines = []
    for place, raw in rows:
        cells = [from_spreadsheet_safe(cell.strip().strip("\ufeff\u200b")) for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            lines.append(Line(place, cells, len(raw)))
    wide = [line.cells for line in lines if len(line.cells) > 1]
    margin = min((next(i for i, cell in enumerate(cells) if cell) for cells in wide), default=0)
    return [
        Line(place, cells[margin:] or cells[-1:], width - margin) for place, cells, width in lines
    ]


def usual_width(lines: list[Line], columns: int) -> int:
    """A narrower line has lost a cell, unless its last ones are blank and unused."""
    widths = sorted(line.width for line in lines)
    return max(min(widths[-1], columns), widths[len(widths) // 2])


def number(cell: str) -> float:
    """NaN if it is none. A percent sign divides by 100."""
    if not (found := NUMBER.fullmatch(cell) or NUMBER.fullmatch(cell.translate(TYPOGRAPHY))):
        return math.nan
    value = float(found[1].replace(",", ".")) / (100 if found[2] else 1)
    return value if math.isfinite(value) else math.nan


def is_number(cell: str) -> bool:
    return not math.isnan(number(cell))


def is_gap(cell: str) -> bool:
    """A blank, or a mark that stands for one."""
    return GAP.fullmatch(cell) is not None


def is_text(cell: str) -> bool:
    return not (is_number(cell) or is_gap(cell))


def counts_of(cells: list[str]) -> list[float]:
    """Games come in halves at least, so `1,200` is no decimal, unless all are like `12.000`."""
    if not all(re.fullmatch(r"\d+\.[05]00", cell) for cell in cells if cell):
        grouped = re.compile(r"[1-9]\d{0,2}(?:[,.'\s]\d{3})+")
        cells = [re.sub(r"\D", "", cell) if grouped.fullmatch(cell) else cell for cell in cells]
    return list(map(number, cells))


def key(name: str) -> str:
    """What two spellings of one name share."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


def words(heading: str) -> list[str]:
    """`p1WinRate` has p, 1, win and rate."""
    return [word.casefold() for word in WORD.findall(heading)]
