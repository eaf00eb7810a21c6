"""The cells of a text file or a workbook, however a person or a program saved them."""

import csv
import datetime
import io
import math
import re
import warnings
import zipfile
from decimal import Decimal
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd

from unolab.engine.errors import InputError
from unolab.experiments.framework.text import needs_extra
from unolab.experiments.tools.solve.reading.cells import NUMBER, Line, Sheet, lines_of

MAX_BYTES = 32_000_000
MAX_UNPACKED, MAX_CELLS = 10 * MAX_BYTES, 10_000_000  # of a workbook
ALIGNED = "  "  # two spaces or more, between names that may hold single ones
SEPARATORS = ("\t", ";", ",", "|", ALIGNED, " ")
SNIFFED_LINES, SNIFFED_LETTERS = 50, 100_000
UNCALCULATED = "a formula with no saved value"
YEAR = re.compile(r"(19|20)\d\d,?")  # as in a title
EMPHASIS = re.compile(r"(\*\*|`)([^|\n]+?)\1")
RULE = re.compile(r"^[|: ]*-[-|: ]*\|[-|: ]*--[-|: ]*$", re.MULTILINE)  # under a Markdown header


def splittings(text: str) -> list[Sheet]:
    """The likeliest way to split the text, and then any other that frees as many numbers."""
    if RULE.search(text):
        return [Sheet(_split(text, "|"))]
    lines = text[:SNIFFED_LETTERS].split("\n")
    head = "\n".join([line for line in lines if line.strip()][:SNIFFED_LINES])
    numbers = {
        separator: [
            c for line in _split(head, separator) for c in line.cells if NUMBER.fullmatch(c)
        ]
        for separator in SEPARATORS
        if separator != ALIGNED or '"' not in head
    }

    # Decimal commas make a file look comma-separated; only the true separator frees whole numbers.
    def digits(separator: str) -> float:
        is_padding = separator.isspace() and head.count("|") > head.count("\n")
        values = "".join(cell for cell in numbers[separator] if not YEAR.fullmatch(cell))
        return sum(map(str.isdigit, values)) / (2 if is_padding else 1)

    most = max((each for each in SEPARATORS if each != ALIGNED), key=lambda s: len(numbers[s]))
    likely = dict.fromkeys([max(numbers, key=digits), most])
    return [Sheet(_split(text, separator), spaced=separator == " ") for separator in likely]


def _split(text: str, separator: str) -> list[Line]:
    if separator == ALIGNED:
        text, separator = re.sub(r"(?m)^ +|( {2,})", lambda run: "\t" * bool(run[1]), text), "\t"
    elif separator == "|" and (rule := RULE.search(text)):
        head, body = text[: rule.start()], text[rule.end() :]
        text = head + EMPHASIS.sub(lambda found: found[0 if found[0] in head else 2], body)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        return lines_of((f"line {reader.line_num}", cells) for cells in reader)
    except csv.Error as error:
        raise InputError(str(error)) from None


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods") or (
        path.is_file() and zipfile.is_zipfile(path)
    )


def worksheets(path: Path) -> list[Sheet]:
    try:
        import openpyxl
    except ImportError:
        raise InputError(needs_extra("a workbook", "excel", "openpyxl")) from None
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            unpacked = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
            if path.stat().st_size > MAX_BYTES or unpacked > MAX_UNPACKED:
                raise InputError(
                    f"it is larger than the limit of {MAX_BYTES:,} bytes, {MAX_UNPACKED:,} unpacked"
                )
            values, formulas = (
                openpyxl.load_workbook(file, read_only=True, data_only=only).worksheets
                for only in (True, False)
            )
            return [
                Sheet(lines_of(_rows(sheet, twin)), sheet.title)
                for sheet, twin in zip(values, formulas, strict=True)
            ]
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part raises
        cause = getattr(error, "strerror", None) or "it is no .xlsx workbook, or a damaged one"
        raise InputError(f"cannot read it: {cause}") from None


def _rows(values: Any, formulas: Any) -> list[tuple[str, list[str]]]:
    values.reset_dimensions()  # some programs state wrong ones
    formulas.reset_dimensions()
    rows: dict[int, list[str]] = {}
    width, empty = 0, set()
    for index, row in enumerate(values.rows, 1):
        rows[index], width = [_shown(cell) for cell in row], max(width, len(row))
        stored = (cell for cell in row if cell.value is None and hasattr(cell, "row"))
        empty |= {(index, cell.column) for cell in stored if cell.data_type == "n"}
        if width * len(rows) > MAX_CELLS:
            raise InputError(f"a sheet has more than the limit of {MAX_CELLS:,} cells")
    for cell in (cell for row in (formulas.rows if empty else ()) for cell in row):
        if cell.data_type == "f" and (cell.row, cell.column) in empty:
            rows[cell.row][cell.column - 1] = UNCALCULATED  # it must not pass for a blank
    return [(f"row {index}", row + [""] * (width - len(row))) for index, row in rows.items()]


def _shown(cell: Any) -> str:
    text = text_of(cell.value)
    if cell.data_type == "n" and text and "%" in re.sub(r'".*?"|\\.', "", cell.number_format):
        return f"{Decimal(text).scaleb(2):f}%"
    return text


def text_of(value: object) -> str:
    """A value of a workbook or a frame, to its last digit."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float | Real):
        return "" if math.isnan(value) else repr(float(value)).removesuffix(".0")
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)
