"""What the results on length share: one row of numbers for each cell of the config's grid.

A cell is one strategy, number of players and hand size, and its *tally* holds its counts.
A row is a dict. Its key `x_error` holds the standard error of its key `x`; that of `mean_turns`
is called `standard_error`.
"""

import math
from abc import abstractmethod
from functools import cached_property
from typing import Any, ClassVar, TypeVar

import pandas as pd

from unolab.experiments.analysis.intervals import Interval, ratio
from unolab.experiments.framework.report.parts import Table
from unolab.experiments.framework.report.result import PlayedResult, unfinished_warning
from unolab.experiments.framework.storage.ledger import Tally
from unolab.experiments.length.grid import Cell, GridConfig

Row = dict[str, Any]
AnyGrid = TypeVar("AnyGrid", bound=GridConfig, covariant=True)


class GridResult(PlayedResult[AnyGrid]):
    """The base of the four results. Each adds its own measurements to a row."""

    KEY_FIGURES: ClassVar[tuple[str, ...]] = ()  # A sweep shows these beside the mean length.

    @abstractmethod
    def _measure(self, cell: Cell, tally: Tally) -> Row:
        """Return the keys that this experiment adds to a cell's row."""

    @cached_property
    def rows(self) -> list[Row]:
        """Return the row of each cell, in the order of `config.cells`."""
        rows = []
        for cell in self.config.cells:
            tally = self.ledger[cell.key]
            mean = ratio(tally["turns"], tally.deals)
            turns = {"mean_turns": mean.estimate, "standard_error": mean.standard_error}
            rounds = {"rounds": int(tally.deals.sum())}
            rows.append(self._identify(*cell) | turns | self._measure(cell, tally) | rounds)
        return rows

    @property
    def table(self) -> pd.DataFrame:
        """Return the rows as a frame, without the values that are lists."""
        lists = [key for key, value in self.rows[0].items() if isinstance(value, list)]
        return self.config.naming.labelled(pd.DataFrame(self.rows).drop(columns=lists))

    def overview(self) -> list[Row]:
        """Return the few keys of each row that a sweep compares."""
        keys = (*Cell._fields, "mean_turns", "standard_error", *self.KEY_FIGURES)
        return [{key: row[key] for key in keys if key in row} for row in self.rows]

    def warnings(self) -> list[str]:
        """Warn of cells that could not be dealt, and of rounds that were cut short."""
        warnings = []
        if left_out := list(self.config.left_out.values()):
            more = f" So are {len(left_out) - 1} more combinations." if len(left_out) > 1 else ""
            warnings.append(f"Left out: {left_out[0]}.{more}")
        counted_as = "with the turns played, so those lengths are too low"
        return warnings + unfinished_warning(*self._unfinished, self.config.rules, counted_as)

    def details(self) -> dict[str, Any]:
        """Return this experiment's keys of the summary."""
        return {"rows": self.rows}

    @property
    def _unfinished(self) -> tuple[int, int]:
        """Return the unfinished rounds and all the rounds, over all cells."""
        rows = self.rows
        return sum(row.get("unfinished", 0) for row in rows), sum(row["rounds"] for row in rows)

    def _identify(self, strategy: str, players: int, hand_size: int = 0) -> Row:
        """Return the keys that say what a row is about, with the strategy as results name it."""
        cell = Cell(self.config.naming.name(strategy), players, hand_size)
        return {key: value for key, value in cell._asdict().items() if value}

    @cached_property
    def _series(self) -> dict[str, list[Row]]:
        """Group the rows that differ only in the hand size, under the name of their curve."""
        series: dict[str, list[Row]] = {}
        for row in self.rows:
            series.setdefault(self._curve_of(row), []).append(row)
        return series

    def _curve_of(self, row: Row) -> str:
        """Name the curve that a row lies on. The strategy is named if there are several."""
        players = f"{row['players']} players"
        return f"{players}, {row['strategy']}" if len(self.config.strategy_names) > 1 else players

    def _tabulate(self, rows: list[Row], **formats: str) -> Table:
        """Make a report's table, with a column for each key of `formats`, as in `sd_turns=".2f"`.

        The columns that say what each row is about come first.
        """
        columns = {"strategy": "s"} if len(self.config.strategy_names) > 1 else {}
        columns |= {key: ",d" for key in ("players", "hand_size") if key in rows[0]} | formats
        return Table(
            [key.replace("_", " ") for key in columns],
            [[formatted(row, *column) for column in columns.items()] for row in rows],
        )


def measured(key: str, interval: Interval, unit: float = 1) -> Row:
    """Return a row's two keys for an estimate and its standard error, both divided by `unit`."""
    return {key: interval.estimate / unit, f"{key}_error": interval.standard_error / unit}


def error_of(row: Row, key: str) -> float:
    """Return the standard error of one of a row's numbers, or 0 if it has none."""
    return float(row.get("standard_error" if key == "mean_turns" else f"{key}_error", 0))


def formatted(row: Row, key: str, style: str) -> str:
    """Format one of a row's values, with its standard error if it has one."""
    value, error = row.get(key), error_of(row, key)
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return "-"
    return f"{value:{style}} ± {error:{style}}" if 0 < error < math.inf else f"{value:{style}}"
