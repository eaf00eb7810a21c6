"""Anyone's matrix of win rates, checked and brought to one form."""

import math
import os
from collections.abc import Iterable
from numbers import Real
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from unolab.engine.errors import InputError, brief
from unolab.experiments.analysis.nash import advantages
from unolab.experiments.analysis.sample import Sample
from unolab.experiments.tools.solve.matrix_file import NUMBER, Grid, Row, key, read_grid

MatrixLike = str | os.PathLike[str] | pd.DataFrame | ArrayLike

MAX_STRATEGIES = 1000
SUM_TOLERANCE = 0.02


def win_rates(matrix: MatrixLike) -> Sample:
    """Fractions, with the columns in the rows' order and each pair adding up to one."""
    if not isinstance(matrix, str | os.PathLike):
        return _checked(_grid_of(matrix))
    path = Path(matrix).expanduser()
    if os.path.isdir(path):  # noqa: PTH112  (it survives overlong names)
        path /= "payoffs.csv"
    grid = read_grid(path)
    try:
        return _checked(grid)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _grid_of(matrix: pd.DataFrame | ArrayLike) -> Grid:
    if isinstance(matrix, pd.DataFrame):
        columns, names = list(map(str, matrix.columns)), list(map(str, matrix.index))
        if len(columns) == len(names) + 1 and set(map(str, matrix.iloc[:, 0])) == set(columns[1:]):
            return _grid_of(matrix.set_index(matrix.columns[0]))  # read_csv without index_col
        if isinstance(matrix.index, pd.RangeIndex) and len(columns) == len(names):
            names = names if set(names) == set(columns) else columns
        table = matrix.to_numpy(object).tolist()
    else:
        table = np.asarray(matrix, object).tolist()
        if not isinstance(table, list) or not all(isinstance(row, Iterable) for row in table):
            raise InputError("expected a path, a DataFrame, or a square array of win rates")
        names = list(map(str, range(len(table))))
        columns = list(map(str, range(len(list(table[0])) if table else 0)))
    numbered = enumerate(zip(names, table, strict=True))
    return Grid(columns, [Row(f"row {index}", name, list(row)) for index, (name, row) in numbered])


def _checked(grid: Grid) -> Sample:
    if not 1 <= len(grid.columns) <= MAX_STRATEGIES:
        raise InputError(
            f"a matrix has from 1 to {MAX_STRATEGIES:,} strategies, not {len(grid.columns):,}"
        )
    order = _own_columns(grid)
    rows = [_rates(row, grid.columns, own) for row, own in zip(grid.rows, order, strict=True)]
    rates, names = np.array(rows)[:, order], [row.name for row in grid.rows]
    sums = (rates + rates.T)[np.triu_indices(len(rates), 1)]
    whole = 100 if sums.size and np.median(sums) > 10 else 1
    for row, column in np.argwhere((rates < 0) | (rates > whole))[:1]:
        raise InputError(
            f"{_cell(grid.rows[row], names[column])}: a win rate must be from 0 to {whole}, "
            f"not {rates[row, column]:g}"
        )
    misses = np.nan_to_num(np.abs((rates + rates.T) / whole - 1))
    if misses.max() > SUM_TOLERANCE + 1e-12:
        row, column = divmod(int(misses.argmax()), len(rates))
        there, back = rates[row, column], rates[column, row]
        raise InputError(
            f"{brief(names[row])} beats {brief(names[column])} with {there:g} and loses with "
            f"{back:g}, which add up to {there + back:g}, not {whole} (give or take "
            f"{SUM_TOLERANCE * whole:g}). This needs two-player win rates; a draw is half a win"
        )
    rates = np.nan_to_num(rates / whole, nan=0.5)
    # Pairs that add up stay untouched: averaging would round the tiniest leads away.
    return Sample.exact(names, np.where(misses > 1e-12, 0.5 + advantages(rates), rates))


def _own_columns(grid: Grid) -> list[int]:
    """For each row, the column of the same name."""
    same = key if len(set(map(key, grid.columns))) == len(grid.columns) else str
    places: dict[str, int] = {}
    for place, name in enumerate(grid.columns):
        if places.setdefault(same(name), place) != place:
            raise InputError(f"two columns are called {brief(name)}")
    shape = f"{len(grid.rows)} rows and {len(grid.columns)} columns"
    hint = f". The matrix must be square, but has {shape}" * (len(grid.rows) != len(places))
    order: list[int] = []
    for row in grid.rows:
        if same(row.name) not in places:
            raise InputError(f"{row.place}: no column is called {brief(row.name)}{hint}")
        if places[same(row.name)] in order:
            raise InputError(f"{row.place}: a second row is called {brief(row.name)}")
        order.append(places[same(row.name)])
    for place in sorted(set(places.values()) - set(order)):
        raise InputError(f"the column {brief(grid.columns[place])} has no row{hint}")
    return order


def _rates(row: Row, columns: list[str], own: int) -> list[float]:
    """The diagonal is NaN, whatever it holds."""
    cells = row.cells + [""] * (len(row.cells) == own == len(columns) - 1)
    if len(cells) != len(columns):
        problem = (
            f"has no value for the column {brief(columns[len(cells)])}"
            if len(cells) < len(columns)
            else f"has {brief(cells[len(columns)])} after the last column"
        )
        raise InputError(
            f"{row.place}: the row {brief(row.name)} {problem} "
            f"({len(cells)} values for {len(columns)} columns)"
        )
    rates = [math.nan if place == own else _number(cell) for place, cell in enumerate(cells)]
    for place, rate in enumerate(rates):
        if place != own and not math.isfinite(rate):
            found = "an empty cell" if str(cells[place]) == "" else brief(cells[place])
            raise InputError(f"{_cell(row, columns[place])}: expected a number, not {found}")
    return rates


def _number(cell: object) -> float:
    if isinstance(cell, Real):
        return float(cell)
    if not (found := NUMBER.fullmatch(str(cell).strip())):
        return math.nan
    return float(found[1].replace(",", ".")) / (100 if found[2] else 1)


def _cell(row: Row, column: str) -> str:
    return f"{row.place}, {brief(row.name)} against {brief(column)}"
