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

# These limit a file's size, a workbook's size once it is unzipped, and the cells of a sheet.
MAX_BYTES, MAX_UNPACKED, MAX_CELLS = 32_000_000, 320_000_000, 10_000_000
TOP = 50  # A header is looked for among this many lines.

# A number, such as `0.4`, `0,4`, `-4e-1` or `40 %`. The group leaves out the percent sign.
NUMBER = re.compile(r"([-+]?(?:\d++[.,]?\d*+|[.,]\d+)(?:[eE][-+]?\d+)?)\s*%?")
TYPOGRAPHY = str.maketrans({"\N{MINUS SIGN}": "-", "\N{EN DASH}": "-", "½": ".5"})
# A cell without a value: empty, only punctuation such as `--`, or a word such as `x` or `#N/A`.
GAP = re.compile(r"[\W_]*|x+|#?n[/.]?a\.?|nan|none|null|#div/0!", re.IGNORECASE)
# Digits in groups of three, such as `1,200`, `1.200`, `1'200` or `1 200 000`.
THOUSANDS = re.compile(r"-?[1-9]\d{0,2}([,.'\u2019\s]\d{3})+")
# Quoted text such as `"Smith, J"`, and numbers with a decimal comma such as the one in `a;0,4;b`.
# Their punctuation is not counted when a file's separator is looked for.
QUOTED_OR_DECIMAL = re.compile(r'"[^"]*"|(?<![^\s;|-])\d+,\d+(?![^\s;|%])')
# Markdown's code fences, the `|---|---|` under its header, and a whole cell in bold, italics or
# code. Group 2 is the text of such a cell, as the `0.6` in `| **0.6** |`.
MARKUP = re.compile(
    r"^```\w*$|^(?=.*(?:--|-:|\|-\|))[-|:+= ]*+$|(?<=\|) *(\*\*|[*`])([^|\n]+)\1 *(?=\||$)", re.M
)


class Sheet:
    """A grid of stripped cells, without blank lines and without the blank margin on the left.

    These attributes are arrays [row, column]: the text of the `cells`, their `keys` (see `key`),
    their `values` as numbers, and the masks `is_number`, `is_text` and `is_entry`. An *entry* is
    what may stand inside a matrix: a number, or a mark such as `n/a`. For each row, `places` says
    where the source has it, as in `line 3`, and `widths` how many cells it had there.

    One blank row and one blank column are added at the end. So a reader may look one step past
    any edge, since the index -1 finds blanks too.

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
        rows, width = {}, 0
        for place, values in lines:
            row = list(map(_as_text, values))
            width = max(width, len(row))
            _require_size(width * place)
            if any(row):
                rows[f"{unit} {place}"] = row
        rows["the end"] = []
        cells = np.array([row + [""] * (width + 1 - len(row)) for row in rows.values()], object)
        is_filled = cells != ""
        # The margin is the columns on the left that no row of two or more cells uses. So a title
        # in cell A1 does not keep column A, if the table starts in column B.
        margin = is_filled[is_filled.sum(axis=1) > 1].any(axis=0).argmax()
        self.cells, self.places = cells[:, margin:], np.array(list(rows), object)
        self.widths = np.array(list(map(len, rows.values()))) - margin
        self.keys = np.vectorize(cache(key), [object])(self.cells)
        self.values = np.vectorize(cache(number))(self.cells)
        self.is_number = ~np.isnan(self.values)
        self.is_text = ~self.is_number & ~np.vectorize(cache(is_gap))(self.cells)
        self.is_entry = (self.cells != "") & ~self.is_text
        self.is_split_at_spaces = is_split_at_spaces


def sheet_of_text(text: str) -> Sheet:
    """Split text at the separator that is most frequent in its first lines, or else at spaces."""
    text = MARKUP.sub(r"\2", text)
    head = re.findall(r"(?m)^.*\S.*", QUOTED_OR_DECIMAL.sub("0", text[:100_000]))[:TOP]
    # Spaces win only if no other separator comes at least once in every two lines.
    counts = {" ": len(head) / 2} | {mark: "".join(head).count(mark) for mark in "\t;|,"}
    separator = max(counts, key=counts.__getitem__)
    if separator not in text:  # In `50,40` the comma was taken for a decimal one, and not counted.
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
    # The header is numbered -1, so that messages count the rows from 0, as `iloc` does.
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
    """Return a value as the text of a cell. A whole float such as 3.0 becomes `3`."""
    text = "" if value is None else str(value).removesuffix(".0" if type(value) is float else "")
    return from_spreadsheet_safe(text.strip().strip("\ufeff"))


def number(cell: str) -> float:
    """Return a cell's number, or NaN if it has none. A percent sign divides by 100."""
    found = NUMBER.fullmatch(cell.translate(TYPOGRAPHY))
    value = float(found[1].replace(",", ".")) if found else math.nan
    return value / (100 if "%" in cell else 1) if math.isfinite(value) else math.nan


def numbers(cells: Any, are_counts: bool = False) -> Floats:
    """Return the numbers in an array of cells, with NaN where a cell has none.

    Two things are decided from all the cells together. If some have percent signs and a bare number
    is above 1, the bare ones are percentages too: beside `40%`, `60` is 0.6.

    And `1,200` or `1.200` may have a separator of thousands or three decimals. Among counts it is
    thousands, since a count is whole or, with a draw as half a win, ends in .5. That leaves counts
    that all end in 000 or 500. They have decimals if one of them shows it, as `0.500` does, and are
    otherwise refused. Among other numbers it is decimals, except beside whole numbers above 100,
    where it could be either and so counts as no number.
    """
    texts = pd.Series(cells.ravel())
    values, is_bare = texts.map(number), ~texts.str.endswith("%")
    if not is_bare.all() and (values[is_bare] > 1).any():
        values[is_bare] /= 100
    is_grouped = texts.str.fullmatch(THOUSANDS)
    if are_counts and not texts.str.fullmatch(r"\d+[.,][05]00|\D*").all():
        values[is_grouped] = texts[is_grouped].str.replace(r"[^\d-]", "", regex=True).map(float)
    elif are_counts and 0 < is_grouped.sum() == values.count():
        raise InputError(
            f"the count {texts[is_grouped.argmax()]!r} may have a separator of thousands, or three "
            "decimals. Write the counts without either"
        )
    elif (values[texts.str.isdecimal()] > 100).any():
        values[is_grouped] = math.nan
    return np.array(values).reshape(cells.shape)


def is_gap(cell: str) -> bool:
    """Return whether a cell is empty, or holds a mark that stands for no value."""
    return GAP.fullmatch(cell) is not None


def key(name: str) -> str:
    """Return what two spellings of a name share, if they differ only in case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
