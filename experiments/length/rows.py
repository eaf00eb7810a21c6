"""What the results on length share: one row of numbers for each cell of the config's grid.

A cell is one strategy, number of players and hand size, and its *tally* holds its counts.
A row is a dict. Its key `x_error` holds the standard error of its key `x`; that of `mean_turns`
is called `standard_error`.
"""

import math
from abc import abstractmethod
from functools import cached_property
from itertools import groupby
from typing import Any, ClassVar, TypeVar

import numpy as np
import pandas as pd

from unolab.experiments.analysis.intervals import Interval, ratio
from unolab.experiments.framework.report.drawing.marks import curves, scale_for
from unolab.experiments.framework.report.parts import Chart, Row, Section, Summary, Table, drawing
from unolab.experiments.framework.report.result import PlayedResult, unfinished_warning
from unolab.experiments.framework.storage.ledger import Tally
from unolab.experiments.framework.text import listed
from unolab.experiments.length.grid import Cell, GridConfig

AnyGrid = TypeVar("AnyGrid", bound=GridConfig, covariant=True)
ABOUT = {"strategy": "s", "players": "d", "hand_size": ",d"}  # The formats of a cell's own keys.


class GridResult(PlayedResult[AnyGrid]):
    """The base of the four results. Each adds its own measurements to a row."""

    KEY_FIGURES: ClassVar[tuple[str, ...]] = ()  # A sweep shows these beside the mean length.

    @abstractmethod
    def _measure(self, cell: Cell, tally: Tally) -> Row:
        """Return the keys that this experiment adds to a cell's row. They may hold intervals."""

    @cached_property
    def rows(self) -> list[Row]:
        """Return the row of each cell, in the order of `config.cells`."""
        rows = []
        for cell in self.config.cells:
            tally = self.ledger[cell.key]
            mean = ratio(tally["turns"], tally.deals)
            turns = {"mean_turns": mean.estimate, "standard_error": mean.standard_error}
            row = self._identify(*cell) | turns | flat(self._measure(cell, tally))
            if "unfinished" in tally.counts:
                row["unfinished"] = int(tally["unfinished"].sum())
            rows.append(row | {"rounds": int(tally.deals.sum())})
        return rows

    @property
    def table(self) -> pd.DataFrame:
        """Return the rows as a frame, without the values that are lists."""
        lists = [key for key, value in self.rows[0].items() if isinstance(value, list)]
        return self.config.naming.labelled(pd.DataFrame(self.rows).drop(columns=lists))

    def overview(self) -> list[Row]:
        """Return the few keys of each row that a sweep compares."""
        keys = (*ABOUT, "mean_turns", "standard_error", *self.KEY_FIGURES)
        return [{key: row[key] for key in keys if key in row} for row in self.rows]

    def warnings(self) -> list[str]:
        """Warn of cells that could not be dealt, and of rounds that were cut short."""
        reasons = list(self.config.left_out.values())
        warnings = [f"Left out: {listed(reasons)}."] if reasons else []
        counted_as = "with the turns played, so those lengths are too low"
        return warnings + unfinished_warning(*self._unfinished, self.config.rules, counted_as)

    def details(self) -> Summary:
        """Return this experiment's keys of the summary."""
        return {"rows": self.rows}

    @property
    def _unfinished(self) -> tuple[int, int]:
        """Return the unfinished rounds and all the rounds, over all cells."""
        return sum(self.table.get("unfinished", [])), sum(self.table["rounds"])

    def _identify(self, strategy: str, players: int, hand_size: int = 0) -> Row:
        """Return the keys that say what a row is about, with the strategy as results name it."""
        cell = Cell(self.config.naming.name(strategy), players, hand_size)
        return {key: value for key, value in cell._asdict().items() if value}

    def _at_the_table(self, row: Row) -> str:
        """Begin a headline about a row, by saying who plays with how many cards."""
        strategy = self.config.naming.with_alias(row["strategy"])
        return f"With {row['players']} players of {strategy} and {row['hand_size']:,} cards each"

    def _curves(self, key: str, power: float = 1) -> dict[str, Any]:
        """Return curves of one key of the rows, with its error, over a power of the hand size."""
        return {
            name: np.transpose([(r["hand_size"] ** power, r[key], error_of(r, key)) for r in rows])
            for name, rows in groupby(self.rows, curve_of)
        }

    def _chart(self, name: str, key: str, label: str) -> Chart:
        """Chart one key of the rows against the hand size."""
        x_label, scale = "cards dealt to each player", scale_for(self.config.hand_sizes)
        return Chart(name, drawing(curves, self._curves(key), x_label, label, x_scale=scale))

    def _section(
        self,
        title: str,
        text: str,
        *charts: Chart,
        rows: list[Row] | None = None,
        brief: bool = True,
        **formats: str,
    ) -> Section:
        """Make a section of the report, with a table of the cells' rows or of other `rows`.

        The table says what each row is about, and then has a column for each key of `formats`, as
        in `sd_turns=".2f"`.
        """
        rows = rows or self.rows
        columns = {key: ABOUT[key] for key in ABOUT if key in rows[0]} | formats
        table = Table(
            [key.replace("_", " ") for key in columns],
            [[formatted(row, *column) for column in columns.items()] for row in rows],
        )
        return Section(title, text, table, charts, brief)


def curve_of(row: Row) -> str:
    """Name the curve that a row lies on, which it shares with those of the other hand sizes."""
    return f"{row['players']} players, {row['strategy']}"


def flat(row: Row) -> Row:
    """Return a row with each interval `x` as its estimate, followed by the key `x_error`."""
    numbers: Row = {}
    for key, value in row.items():
        numbers[key] = value
        if isinstance(value, Interval):
            numbers |= {key: value.estimate, f"{key}_error": value.standard_error}
    return numbers


def error_of(row: Row, key: str) -> float:
    """Return the standard error of one of a row's numbers, or 0 if it has none."""
    return float(row.get("standard_error" if key == "mean_turns" else f"{key}_error", 0))


def formatted(row: Row, key: str, style: str) -> str:
    """Format one of a row's values, with its standard error if it has one."""
    value, error = row.get(key), error_of(row, key)
    if pd.isna(value) or value == math.inf:
        return "-"
    return f"{value:{style}} ± {error:{style}}" if 0 < error < math.inf else f"{value:{style}}"
