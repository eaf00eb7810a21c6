"""The numbers of a square of cells: whole, or one half, and with no value lost."""

import math
import re
from typing import NamedTuple

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.engine.errors import InputError, brief
from unolab.experiments.analysis.intervals import Mask
from unolab.experiments.tools.solve.reading.cells import counts_of, is_gap, is_number, number
from unolab.experiments.tools.solve.reading.table import Choices, Table

RATE_WORDS = re.compile(r"win[\W_]*(rate|%|p(ct|ercent))|probabilit|chance|percent", re.IGNORECASE)


class Row(NamedTuple):
    place: str
    name: str
    cells: list[str]  # fewer than the columns if the row ends early


class Grid(NamedTuple):
    rows: list[Row]
    order: list[int]  # for each row, its own column
    how: list[str]
    title: str = ""


def table_of(grid: Grid, choices: Choices) -> Table:
    rows, size = grid.rows, len(grid.rows)
    names = [row.name for row in rows]
    padded = (row.cells + [""] * (size - len(row.cells)) for row in rows)
    cells = [[row[own] for own in grid.order] for row in padded]
    flat, counted = [cell for row in cells for cell in row], choices.values == "counts"
    numbers = np.reshape(counts_of(flat) if counted else list(map(number, flat)), (size, size))
    others, missing = ~np.eye(size, dtype=bool), np.isnan(numbers)

    def place(row: int, column: int) -> str:
        return f"{rows[row].place}, {brief(names[row])} against {brief(names[column])}"

    half = None if counted else _empty_half(missing)
    spared = ~others if half is None else ~others | half
    absent = np.array(grid.order) >= np.array([[len(row.cells)] for row in rows])
    for row, column in np.argwhere(absent & ~spared)[:1]:
        raise InputError(
            f"{rows[row].place}: the row {brief(names[row])} has no value for the column "
            f"{brief(names[column])} ({len(rows[row].cells)} values for {size} columns)"
        )
    for row, column in np.argwhere(missing & others):
        cell = cells[row][column]
        if not is_gap(cell) or not (spared[row, column] or missing[column, row]):
            found = brief(cell) if cell else "an empty cell"
            raise InputError(f"{place(row, column)}: expected a number, not {found}")

    how = list(grid.how)
    if half is not None:
        how.append(f"its {'lower' if half[0, -1] else 'upper'} half only")
    if half is not None or (choices.average and _disagrees(numbers)):
        _require_diagonal(grid)  # no sums are left to show that a row has slipped
    if not counted:
        _refuse_zeros_for_blanks(numbers)
    signed = np.reshape([cell.endswith("%") for cell in flat], (size, size))
    wholes = hinted_wholes(grid.title, (signed & others).any())
    draws = np.zeros_like(numbers) if counted else None
    return Table(names, with_bare_percentages(numbers, signed, others), how, place, wholes, draws)


def hinted_wholes(title: str, signed: bool) -> tuple[float, ...] | None:
    """People call win rates payoffs, but never payoffs win rates."""
    if RATE_WORDS.search(title):
        return (1, 100) if signed or re.search("%|pct|percent", title, re.I) else (1, 10, 100)
    return (1, 0)[: 1 + bool(re.search("payoff|margin", title, re.I))] if signed else None


def with_bare_percentages(numbers: Floats, signed: Mask, counted: Mask) -> Floats:
    """Beside `40%`, a bare `60` is a percentage too, and a bare `0.6` is not."""
    if (signed & counted).any() and (numbers[~signed & counted] > 1).any():
        return np.where(signed, numbers, numbers / 100)
    return numbers


def diagonal(rows: list[Row], order: list[int]) -> list[str]:
    return ["".join(row.cells[own : own + 1]) for row, own in zip(rows, order, strict=True)]


def is_steady(cells: list[str]) -> bool:
    """Could these be a diagonal? One that was measured is about even throughout."""
    if not all(map(is_number, cells)):
        return len({cell.casefold() for cell in cells}) <= 1
    values = np.array(list(map(number, cells)))
    return bool(np.ptp(values) <= max(0.25 * np.abs(values).max(), 0.1 * (values.min() < 0)))


def _require_diagonal(grid: Grid) -> None:
    if not is_steady(cells := diagonal(grid.rows, grid.order)):
        usual = max(cells[:9], key=cells.count)
        row, cell = next(pair for pair in zip(grid.rows, cells, strict=True) if pair[1] != usual)
        raise InputError(
            f"{row.place}: {brief(row.name)} has {brief(cell)} against itself, where another has "
            f"{brief(usual)}. Is a value lost, or in the wrong column?"
        )


def _empty_half(missing: Mask) -> Mask | None:
    lower = np.tri(len(missing), k=-1, dtype=bool)
    return next((h for h in (lower, lower.T) if missing[h].all() and not missing[h.T].all()), None)


def _disagrees(numbers: Floats) -> bool:
    sums = (numbers + numbers.T)[np.triu_indices(len(numbers), 1)]
    return len(set(sums[~np.isnan(sums)].round(9))) > 1


def _refuse_zeros_for_blanks(numbers: Floats) -> None:
    """Averaging would take them for lost games."""
    lower = np.tri(len(numbers), k=-1, dtype=bool)
    for name, half in (("lower", lower), ("upper", lower.T)):
        values = numbers[half.T]
        is_sweep = any(np.allclose(values, top, rtol=0.021) for top in (1, 100, *values[:1]))
        if not numbers[half].any() and not is_sweep and not math.isnan(values.sum()):
            raise InputError(
                f"the {name} half is all zeros. If they stand for blanks, empty them; if these "
                "are numbers of wins, use --values counts"
            )
