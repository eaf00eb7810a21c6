"""What the four results share: one row of numbers for each cell."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, ClassVar, TypeVar

import pandas as pd

from unolab.experiments.analysis.intervals import Interval, ratio
from unolab.experiments.framework.report.parts import Table
from unolab.experiments.framework.report.result import PlayedResult
from unolab.experiments.framework.storage.ledger import Tally
from unolab.experiments.length.grid import Cell, GridConfig

Row = dict[str, Any]
Columns = Mapping[str, str]  # a row's key, and its format
AnyGrid = TypeVar("AnyGrid", bound=GridConfig, covariant=True)

CELL_COLUMNS = {"players": "d", "hand_size": ",d"}


class GridResult(PlayedResult[AnyGrid]):
    KEY_FIGURES: ClassVar[tuple[str, ...]] = ()  # what a sweep shows beside the mean length

    @abstractmethod
    def _measure(self, cell: Cell, tally: Tally) -> Row: ...

    @cached_property
    def rows(self) -> list[Row]:
        """A key that ends in `_error` is the standard error of the key that it is named after."""
        return [self._row(cell, self.ledger[cell.key]) for cell in self.config.cells]

    @property
    def table(self) -> pd.DataFrame:
        frame = pd.DataFrame(
            {key: value for key, value in row.items() if not isinstance(value, list)}
            for row in self.rows
        )
        return self.config.naming.labelled(frame)

    def overview(self) -> list[dict[str, Any]]:
        shown = ("strategy", *CELL_COLUMNS, "mean_turns", "standard_error", *self.KEY_FIGURES)
        rows = [{key: row[key] for key in shown if key in row} for row in self.rows]
        for row in rows:
            if label := self.config.naming.labels.get(row.get("strategy", "")):
                row["strategy"] = label
        return rows

    def warnings(self) -> list[str]:
        warnings = []
        if left_out := list(self.config.left_out.values()):
            more = f" So are {len(left_out) - 1} more combinations." * (len(left_out) > 1)
            warnings.append(f"Left out: {left_out[0]}.{more}")
        if unfinished := sum(row.get("unfinished", 0) for row in self.rows):
            warnings.append(
                f"{unfinished:,} of {sum(row['rounds'] for row in self.rows):,} rounds reached "
                "max_turns. They count with the turns played, so those lengths are too low."
            )
        return warnings

    def details(self) -> dict[str, Any]:
        return {"rows": self.rows}

    def _row(self, cell: Cell, tally: Tally) -> Row:
        mean = ratio(tally["turns"], tally.deals)
        row: Row = {key: value for key, value in cell._asdict().items() if value}
        row |= {"mean_turns": mean.estimate, "standard_error": mean.standard_error}
        return row | self._measure(cell, tally) | {"rounds": int(tally.deals.sum())}

    def _short(self, strategy: str) -> str:
        return self.config.naming.short(strategy)

    def _series(self, row: Row) -> str:
        """What tells this row's curve from the others in a figure."""
        who = f", {self._short(row['strategy'])}" if len(self.config.strategy_names) > 1 else ""
        return f"{row['players']} players{who}"

    def _by_series(self) -> dict[str, list[Row]]:
        series: dict[str, list[Row]] = {}
        for row in self.rows:
            series.setdefault(self._series(row), []).append(row)
        return series

    def _show(self, rows: Iterable[Row], columns: Columns) -> Table:
        named = len(self.config.strategy_names) > 1
        return Table(
            ["strategy"] * named + [key.replace("_", " ") for key in columns],
            [
                ([self._short(row["strategy"])] if named else [])
                + [shown(row, key, style) for key, style in columns.items()]
                for row in rows
            ],
        )


def measured(name: str, interval: Interval, unit: float = 1) -> Row:
    return {name: interval.estimate / unit, f"{name}_error": interval.standard_error / unit}


def error_of(row: Row, key: str) -> float:
    """The standard error of one of the row's figures; 0 if it has none."""
    return float(row.get("standard_error" if key == "mean_turns" else f"{key}_error", 0))


def shown(row: Row, key: str, style: str) -> str:
    """A figure, with its standard error if it has one."""
    value, error = row.get(key), error_of(row, key)
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return "-"
    return f"{value:{style}}" + (f" ± {error:{style}}" if 0 < error < math.inf else "")
