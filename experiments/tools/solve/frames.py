"""DataFrames and arrays, as the cells of a file."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from unolab.engine.errors import InputError
from unolab.experiments.tools.solve.reading.cells import Sheet, is_text, lines_of
from unolab.experiments.tools.solve.reading.files import text_of
from unolab.experiments.tools.solve.reading.grid import Grid, Row
from unolab.experiments.tools.solve.reading.headed import matched, require_distinct
from unolab.experiments.tools.solve.reading.table import LAYOUTS, require_size


def cells_of(matrix: pd.DataFrame | ArrayLike) -> Grid | Sheet:
    """A grid where the labels leave no doubt, and otherwise lines to search."""
    if isinstance(matrix, pd.DataFrame | pd.Series) and matrix.index.nlevels > 1:
        matrix = matrix.reset_index()
    if not isinstance(matrix, pd.DataFrame):
        return _of_array(matrix)
    columns, names = list(map(str, matrix.columns)), list(map(str, matrix.index))
    if len(columns) == len(names) + 1 and set(map(str, matrix.iloc[:, 0])) == set(columns[1:]):
        return cells_of(matrix.set_index(matrix.columns[0]))  # read_csv without index_col
    table = [list(map(text_of, row)) for row in matrix.to_numpy(object).tolist()]
    has_index = not isinstance(matrix.index, pd.RangeIndex) or set(names) == set(columns)
    if len(columns) == len(names) and not _has_names(table):
        names = names if has_index else columns
        if None not in matched(names, columns):
            return _grid(names, columns, table, "named")
    if has_index and set(names) != set(columns):
        columns = [str(matrix.index.name or ""), *columns]
        table = [[name, *row] for name, row in zip(names, table, strict=True)]
    # Those of `read_csv(header=None)`, with or without `index_col`.
    is_numbered = matrix.columns.equals(pd.RangeIndex(matrix.shape[1]))
    is_cut = has_index and matrix.columns.equals(pd.RangeIndex(1, matrix.shape[1] + 1))
    return _sheet([] if is_numbered or (is_cut and _is_square(table, 1)) else columns, table)


def _of_array(matrix: ArrayLike) -> Grid | Sheet:
    rows = np.asarray(matrix, object).tolist()
    if not isinstance(rows, list) or not all(
        isinstance(row, Iterable) and not isinstance(row, str | dict) for row in rows
    ):
        raise InputError("expected a path, a DataFrame, or a square array of win rates")
    table = [list(map(text_of, row)) for row in rows]
    if _has_names(table):
        return _sheet([], table)
    if not _is_square(table, 0):
        lengths = " or ".join(map(str, sorted({len(row) for row in table})[:3]))
        raise InputError(
            f"the matrix must be square, but has {len(table)} rows of {lengths} values"
        )
    names = list(map(str, range(len(table))))
    return _grid(names, names, table, "no-names")


def _is_square(table: list[list[str]], names: int) -> bool:
    return all(len(row) - names == len(table) for row in table)


def _has_names(table: list[list[str]]) -> bool:
    """Is there a column of text? The diagonal may hold anything."""
    rows = table[-4:]
    return len(rows) > 1 and any(
        all(is_text("".join(row[place : place + 1])) for row in rows) for place in range(5)
    )


def _grid(names: list[str], columns: list[str], table: list[list[str]], layout: str) -> Grid:
    require_size(len(names))
    rows = [Row(f"row {at}", *row) for at, row in enumerate(zip(names, table, strict=True))]
    require_distinct(rows, columns)
    return Grid(rows, [place or 0 for place in matched(names, columns)], [LAYOUTS[layout]])


def _sheet(header: list[str], table: list[list[str]]) -> Sheet:
    rows = ((f"row {index}", row) for index, row in enumerate(table))
    return Sheet(lines_of([("the header", header), *rows]))
