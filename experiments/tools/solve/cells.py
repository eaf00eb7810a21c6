"""Turn a file, a frame or an array into a `Sheet` of text cells, and read the numbers in them.

This is the first step of `solve`. Every source becomes the same grid of text, so that the readers
of matrices and lists need not know where a table came from. A cell holds a *number*, a *gap*
(nothing, or a mark such as `-` or `n/a`), or else *text*.
"""

import csv
import io
import math
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import cache
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd

from unolab.engine.compiled.arrays import Floats
from unolab.engine.errors import InputError, brief
from unolab.experiments.framework.text import from_spreadsheet_safe, needs_extra

MAX_BYTES, MAX_UNPACKED, MAX_CELLS = 32_000_000, 320_000_000, 10_000_000
TOP = 50  # A header is looked for among this many lines.

NUMBER = re.compile(r"([-+]?(?:\d++[.,]?\d*+|[.,]\d+)(?:[eE][-+]?\d+)?)\s*%?")
TYPOGRAPHY = str.maketrans({"\N{MINUS SIGN}": "-", "\N{EN DASH}": "-", "½": ".5"})
GAP = re.compile(r"[\W_]*|x+|#?n[/.]?a\.?|nan|none|null|#div/0!", re.IGNORECASE)
THOUSANDS = re.compile(r"-?[1-9]\d{0,2}([,.'\u2019\s]\d{3})+")
# Quoted text and numbers with a decimal comma say nothing about a file's separator.
NO_SEPARATORS = re.compile(r'"[^"]*"|(?<![^\s;|-])\d+,\d+(?![^\s;|%])')
# Markdown's fences, the rule under its header, and a whole cell in bold, italics or code.
MARKUP = re.compile(
    r"^```\w*$|^(?=.*(?:--|-:|\|-\|))[-|:+= ]*+$|(?<=\|) *(\*\*|[*`])([^|\n]+)\1 *(?=\||$)", re.M
)


class Sheet:
    """A grid of stripped cells, without blank lines and without the blank margin on the left.

    `cells`, their `keys`, their `values` as numbers, `is_number`, `is_text` and `is_value` are
    arrays [row, column]. They end with a blank row and a blank column, whose index is so -1.

    Parameters
    ----------
    lines
        Each line's number and its values, of any type.
    unit
        What a message calls a line.
    is_split_at_spaces
        Whether spaces separate the cells, so that a title looks like a row of names.
    """

    def __init__(
        self, lines: Iterable[tuple[int, Any]], unit: str = "row", is_split_at_spaces: bool = False
    ) -> None:
        places, rows, width = [], [], 0
        for place, values in lines:
            row = list(map(_as_text, values))
            width = max(width, len(row))
            _require_size(width * place)
            if any(row):
                places.append(f"{unit} {place}")
                rows.append(row)
        cells = np.array([row + [""] * (width + 1 - len(row)) for row in [*rows, []]], object)
        is_filled = cells != ""
        margin = is_filled[is_filled.sum(axis=1) > 1].any(axis=0).argmax()
        self.cells, self.places = cells[:, margin:], np.array([*places, "the end"], object)
        self.widths = np.array([*map(len, rows), 0]) - margin  # The cells that each line had.
        self.keys = np.vectorize(cache(key), [object])(self.cells)
        self.values = np.vectorize(cache(number))(self.cells)
        self.is_number = ~np.isnan(self.values)
        self.is_text = ~self.is_number & ~np.vectorize(cache(is_gap))(self.cells)
        self.is_value = (self.cells != "") & ~self.is_text  # A number, or a mark for none.
        self.is_split_at_spaces = is_split_at_spaces


def sheet_of_text(text: str) -> Sheet:
    """Split text at the separator that is most frequent in its first lines, or else at spaces."""
    text = MARKUP.sub(r"\2", text)
    head = re.findall(r"(?m)^.*\S.*", NO_SEPARATORS.sub("0", text[:100_000]))[:TOP]
    counts = {" ": len(head) / 2} | {mark: "".join(head).count(mark) for mark in "\t;|,"}
    separator = max(counts, key=counts.__getitem__)
    if separator not in text:  # As in `50,40`, whose comma has passed for a decimal one.
        separator = ","
    if separator == " " and sum("  " in line.strip() for line in head) > len(head) / 2:
        # The columns are aligned, so a single space is part of a name unless a decimal follows.
        text, separator = re.sub(r"(?<=\S)( {2,}| (?=-?\d*\.\d))", "\t", text), "\t"
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        return Sheet(((reader.line_num, row) for row in reader), "line", separator == " ")
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from None


def sheet_of_frame(frame: Any) -> Sheet:
    """Return the cells of an array or a DataFrame, without the labels that pandas made up."""
    if not isinstance(frame, pd.DataFrame):
        try:  # A missing value gets a mark, since a blank row or margin would be dropped.
            return Sheet(enumerate([_as_text(value) or "-" for value in row] for row in frame))
        except TypeError:
            raise InputError("expected a path, a DataFrame, or a square array") from None
    has_header = not frame.columns.equals(pd.RangeIndex(frame.shape[1]))
    if not frame.index.equals(pd.RangeIndex(len(frame))):
        frame = frame.reset_index(allow_duplicates=True)
    rows = frame.astype(object).where(frame.notna(), "").to_numpy()
    return Sheet(enumerate([frame.columns if has_header else [], *rows], -1))


def sheet_of_parquet(data: bytes) -> Sheet:
    """Return the cells of a Parquet file under its header."""
    with _reading("a Parquet file", "parquet", "pyarrow"):
        from pyarrow.parquet import ParquetFile

        file = ParquetFile(io.BytesIO(data))
        _require_size(file.metadata.num_rows * file.metadata.num_columns)
        return sheet_of_frame(file.read().to_pandas())


def sheet_of_workbook(data: bytes, wanted: str | None) -> tuple[str, Sheet]:
    """Return the name and the cells of the `wanted` sheet, or else of the only one with a table."""
    with _reading("an .xlsx workbook", "excel", "openpyxl"):
        from openpyxl import load_workbook

        file, sheets = io.BytesIO(data), {}
        if sum(part.file_size for part in ZipFile(file).infolist()) > MAX_UNPACKED:
            raise InputError(f"it unpacks to more than the limit of {MAX_UNPACKED:,} bytes")
        for each in load_workbook(file, read_only=True, data_only=True):
            each.reset_dimensions()  # Some programs state wrong ones.
            sheets[each.title] = Sheet(enumerate((map(_as_shown, row) for row in each.rows), 1))
    names = [
        name
        for name, sheet in sheets.items()
        if (key(name) == key(wanted) if wanted else sum(sheet.widths > 1) > 1)
    ]
    if len(names) != 1:
        flags = " or ".join(f"--sheet {brief(name)}" for name in names or sheets)
        raise InputError(f"which sheet holds the table? Choose with {flags}")
    sheet = sheets[names[0]]
    sheet.widths[:] = sheet.widths.max()  # A workbook does not store the blanks that end a row.
    return names[0], sheet


def _require_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"it has more than the limit of {MAX_CELLS:,} cells")


@contextmanager
def _reading(what: str, extra: str, package: str) -> Iterator[None]:
    """Turn a missing library, and whatever it raises for a damaged file, into one message."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except ImportError:
        raise InputError(needs_extra(what, extra, package)) from None
    except Exception as error:
        raise InputError(f"cannot read it as {what}: {error}") from None


def _as_shown(cell: Any) -> object:
    """Return the value of an openpyxl cell, with a percent sign if Excel shows one."""
    if type(cell.value) in (int, float) and re.search(r'(?<!["\\])%', cell.number_format):
        return f"{Decimal(str(cell.value)).scaleb(2):f}%"
    return cell.value


def _as_text(value: object) -> str:
    text = "" if value is None else str(value).removesuffix(".0" if type(value) is float else "")
    return from_spreadsheet_safe(text.strip().strip("\ufeff"))


def number(cell: str) -> float:
    """Return a cell's number, or NaN if it has none. A percent sign divides by 100."""
    found = NUMBER.fullmatch(cell.translate(TYPOGRAPHY))
    value = float(found[1].replace(",", ".")) if found else math.nan
    return value / (100 if "%" in cell else 1) if math.isfinite(value) else math.nan


def numbers(cells: Any, are_counts: bool = False) -> Floats:
    """Return the numbers in an array of cells, each read in the light of the others.

    Beside `40%`, a bare `60` is a percentage too. `1,200` has a separator of thousands if it is a
    count, unless all the counts are like `12.000`. Among other large whole numbers it could be
    either, so it is no number.
    """
    texts = pd.Series(cells.ravel())
    values, is_bare = texts.map(number), ~texts.str.endswith("%")
    if not is_bare.all() and (values[is_bare] > 1).any():
        values[is_bare] /= 100
    is_grouped = texts.str.fullmatch(THOUSANDS)
    if are_counts and not texts.str.fullmatch(r"\d+[.,][05]00|\D*").all():
        values[is_grouped] = texts[is_grouped].str.replace(r"[^\d-]", "", regex=True).map(float)
    elif (values[texts.str.isdecimal()] > 100).any():
        values[is_grouped] = math.nan
    return np.array(values).reshape(cells.shape)


def is_gap(cell: str) -> bool:
    """Return whether a cell is empty, or holds a mark that stands for no value."""
    return GAP.fullmatch(cell) is not None


def key(name: str) -> str:
    """Return what two spellings of a name share, if they differ only in case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
