"""The result of `lengths`."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from unolab.experiments.analysis.intervals import ratio, seat_shares
from unolab.experiments.framework.report.parts import Chart, Section, drawing
from unolab.experiments.framework.storage.formats import to_csv
from unolab.experiments.framework.storage.ledger import Tally
from unolab.experiments.length.figures import against_hand_size
from unolab.experiments.length.grid import Cell
from unolab.experiments.length.lengths import figures
from unolab.experiments.length.lengths.config import LengthsConfig
from unolab.experiments.length.lengths.histogram import Histogram
from unolab.experiments.length.rows import CELL_COLUMNS, GridResult, Row, measured, shown

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Sheet

QUANTILES = {"q01": 0.01, "q10": 0.1, "q25": 0.25, "median": 0.5, "q75": 0.75, "q90": 0.9}
QUANTILES |= {"q99": 0.99, "q999": 0.999}
USUAL_HAND = 7


class LengthsResult(GridResult[LengthsConfig]):
    KEY_FIGURES = ("sd_turns", "tail_rate")

    @property
    def distribution(self) -> pd.DataFrame:
        """For each cell and length: the rounds that took it, and the share that took longer."""
        frames = []
        for cell in self.config.cells:
            histogram = _histogram(self.ledger[cell.key])
            columns = {"turns": histogram.turns.astype(int), "rounds": histogram.counts}
            frame = pd.DataFrame(cell._asdict() | columns | {"survival": histogram.survival})
            frames.append(frame[frame["rounds"] > 0])
        return pd.concat(frames, ignore_index=True)

    @property
    def seats(self) -> pd.DataFrame:
        """Each seat's share of wins."""
        return pd.DataFrame(
            cell._asdict() | {"seat": seat, "win_rate": rate, "standard_error": error}
            for cell, row in zip(self.config.cells, self.rows, strict=True)
            for seat, (rate, error) in enumerate(
                zip(row["seat_win_rates"], row["seat_win_rate_errors"], strict=True)
            )
        )

    @property
    def headline(self) -> str:
        row = next(row for row in self.rows if row["hand_size"] == self._featured_hand)
        return (
            f"With {row['players']} players of {self._short(row['strategy'])} and "
            f"{row['hand_size']:,} cards each, a {self._unit} takes "
            f"{shown(row, 'mean_turns', '.2f')} turns on average. Half end within "
            f"{row['median']:,} turns, and 99% within {row['q99']:,}."
        )

    def sections(self) -> list[Section]:
        def section(title: str, text: str, columns: dict[str, str], *charts: str) -> Section:
            table = self._show(self.rows, CELL_COLUMNS | columns)
            drawn = [Chart(name, drawing(self._paint, name)) for name in charts]
            return Section(title, text, table, drawn, brief=title == "Length")

        means = {"mean_turns": ",.2f", "sd_turns": ",.2f", "turns_per_extra_card": ".2f"}
        tail = (
            f"P(T > t) falls like exp(-rate x t). The rate is fitted to the longest "
            f"{100 * self.config.tail:g}% of {self._unit}s; low and high are its 95% interval."
        )
        rates = dict.fromkeys(("tail_rate", "tail_rate_low", "tail_rate_high"), ".4f")
        seats = {"first_seat_wins": ".2%", "last_seat_wins": ".2%"}
        return [
            section("Length", f"Turns in a {self._unit}, ± one standard error.", means, "means"),
            section("Quantiles", "", dict.fromkeys(QUANTILES, ",d"), "histogram"),
            section("The tail", tail, {"tail_start": ",d"} | rates, "survival"),
            section("Seats", "Seat 0 is the first; the last one deals.", seats, "seats"),
        ]

    def _measure(self, cell: Cell, tally: Tally) -> Row:
        histogram, unfinished = _histogram(tally), tally["unfinished"]
        start = histogram.quantile(1 - self.config.tail)
        rate = histogram.tail_rate(start)
        seats = seat_shares(tally["seat_wins"], tally.deals, self.config.rules.sides(cell.players))
        return {
            **measured("sd_turns", histogram.deviation()),
            **{name: histogram.quantile(level) for name, level in QUANTILES.items()},
            **self._slope(cell, tally),
            **measured("tail_rate", rate),
            **{"tail_rate_low": rate.low, "tail_rate_high": rate.high, "tail_start": start},
            **measured("first_seat_wins", seats[0]),
            **measured("last_seat_wins", seats[-1]),
            "seat_win_rates": [seat.estimate for seat in seats],
            "seat_win_rate_errors": [seat.standard_error for seat in seats],
            "unfinished": int(unfinished.sum()),
        }

    def _slope(self, cell: Cell, tally: Tally) -> Row:
        """From the next smaller hand. Both play the same deals, so blocks are compared in pairs."""
        smaller = [size for size in self.config.hand_sizes if size < cell.hand_size]
        if not smaller:
            return dict.fromkeys(("turns_per_extra_card", "turns_per_extra_card_error"), np.nan)
        before = self.ledger[cell._replace(hand_size=smaller[-1]).key]
        gain = ratio(tally["turns"] - before["turns"], tally.deals)
        return measured("turns_per_extra_card", gain, cell.hand_size - smaller[-1])

    def _extra_files(self) -> dict[str, str]:
        return {"distribution.csv": to_csv(self.distribution), "seats.csv": to_csv(self.seats)}

    @property
    def _featured_hand(self) -> int:
        return int(min((row["hand_size"] for row in self.rows), key=lambda m: abs(m - USUAL_HAND)))

    def _paint(self, sheet: "Sheet", name: str) -> None:
        if name == "means":
            against_hand_size(sheet, self._by_series(), "mean_turns", "mean turns")
            return
        # One curve for each table, at one hand size; or, with one table, for each hand size.
        is_one_table = len(self._by_series()) == 1
        curves: dict[str, Any] = {
            f"{self._series(row)}, {cell.hand_size:,} cards": (
                row,
                _histogram(self.ledger[cell.key]),
            )
            for cell, row in zip(self.config.cells, self.rows, strict=True)
            if is_one_table or cell.hand_size == self._featured_hand
        }
        drawings = {"histogram": figures.histograms, "survival": figures.survival}
        drawings.get(name, figures.seats)(sheet, curves)


def _histogram(tally: Tally) -> Histogram:
    return Histogram(tally["lengths"], tally["finished_lengths"])
