"""The experiment `lengths`: how the length of an ordinary round is distributed.

Each cell, which is one strategy, number of players and hand size, is played by itself.
Rounds are counted in a histogram that has a bin for each length below 2,048 turns, and then 1,024
bins for each doubling. So a few endless rounds cannot make the stored counts large.
"""

import math
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.engine.state import NOBODY
from unolab.experiments.analysis.intervals import NO_ESTIMATE, Interval, ratio, seat_shares, share
from unolab.experiments.framework.config.model import Rounds
from unolab.experiments.framework.execution.runner import Runner, play_seatings
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.framework.report.drawing.marks import curves
from unolab.experiments.framework.report.parts import Chart, Row, Section, drawing
from unolab.experiments.framework.report.result import unfinished_note
from unolab.experiments.framework.storage.formats import to_csv
from unolab.experiments.framework.storage.ledger import Counts, Tally
from unolab.experiments.length.grid import Cell, SelfPlayConfig, tally_cell
from unolab.experiments.length.rows import ABOUT, GridResult, curve_of, formatted
from unolab.strategies.framework.lineup import Lineup

MAX_HAND_SIZE = 10_000  # Beyond this, the histogram's bins would blur the distribution.
USUAL_HAND = 7
BITS = 10  # A bin keeps this many bits of a length, after the leading one.
MOST_STEPS = 80  # The figure of a histogram joins bins until it has no more than these.
QUANTILES = {
    "q01": 0.01,
    "q10": 0.1,
    "q25": 0.25,
    "median": 0.5,
    "q75": 0.75,
    "q90": 0.9,
    "q99": 0.99,
    "q999": 0.999,
}


class LengthsConfig(SelfPlayConfig):
    """The config of `lengths`, which measures rounds of a strategy against copies of itself."""

    experiment: str = "lengths"
    hand_sizes: list[Annotated[int, Field(ge=1, le=MAX_HAND_SIZE)]] = Field([7], min_length=1)
    rounds: Rounds = Field(100_000, description="For each combination.")
    tail: float = Field(0.01, gt=0, lt=1, description="The longest rounds' share, for the rate.")

    MAY_CHANGE = ("tail",)
    SINGLE_ROUNDS = False


def play(config: LengthsConfig, runner: Runner) -> None:
    """Play every cell."""
    for cell in config.cells:
        tally_cell(config, runner, cell, count)


def count(config: LengthsConfig, cell: Cell, lineup: Lineup, deals: range) -> Counts:
    """Play some deals, and count them by their length and by the winner's seat."""
    seatings, rules = [lineup.names * cell.players], config.rules_for(cell)
    outcomes = play_seatings(lineup, seatings, rules, config.seed, deals).ravel()
    bins, finished = bin_of(outcomes["turns"]), outcomes["winner"] != NOBODY
    # A blocked round has no winner, but it has ended, and its length is its true one.
    ended = finished | (outcomes["turns"] < rules.turn_limit(cell.players))
    lengths = np.bincount(bins)
    return {
        "turns": outcomes["turns"].sum(),
        "lengths": lengths,
        "finished_lengths": np.bincount(bins[ended], minlength=len(lengths)),
        "seat_wins": np.bincount(outcomes["winner"][finished], minlength=cell.players),
        "unfinished": np.count_nonzero(~finished),
    }


def bin_of(turns: Ints) -> Ints:
    """Return the histogram's bin for each of these lengths.

    A bin is like a float: the number of low bits dropped, followed by the bits that are kept. So
    2,047 is in bin 2,047, and both 2,048 and 2,049 are in bin 2,048.
    """
    dropped_bits = np.maximum(np.frexp(turns)[1] - BITS - 1, 0).astype(np.int64)
    return np.asarray((dropped_bits << BITS) + (turns >> dropped_bits))


def start_of(bins: Ints) -> Ints:
    """Return the shortest length in each of these bins."""
    dropped_bits = np.maximum((bins >> BITS) - 1, 0)
    return np.asarray((bins - (dropped_bits << BITS)) << dropped_bits)


class Histogram:
    """The lengths of one cell's rounds.

    Attributes
    ----------
    rounds, finished
        The counts of all rounds, and of those not cut short, indexed [block of deals, bin].
    turns, counts, survival
        For each bin: its middle t, its rounds, and P(T > t). Those cut short outlast every t.
    """

    def __init__(self, rounds: Ints, finished: Ints) -> None:
        self.rounds, self.finished = rounds, finished
        starts = start_of(np.arange(rounds.shape[1] + 1))
        self.turns = (starts[:-1] + starts[1:] - 1) / 2
        self.counts, self.total = rounds.sum(axis=0), rounds.sum()
        self.survival = (self.total - finished.sum(axis=0).cumsum()) / self.total

    def quantile(self, level: float) -> int:
        """Return the fewest turns that at least this share of the rounds stay within."""
        return int(self.turns[np.argmax(self.counts.cumsum() / self.total >= level)])

    def deviation(self) -> tuple[float, float]:
        """Return the standard deviation of a length, and its standard error."""
        squares = np.square(self.turns - self.turns @ self.counts / self.total)
        variance = ratio(self.rounds @ squares, self.rounds.sum(axis=1) * (1 - 1 / self.total))
        deviation = math.sqrt(variance.estimate)
        return deviation, variance.standard_error / (2 * deviation) if deviation else 0.0

    def tail_rate(self, start: int) -> Interval:
        """Estimate the rate in P(T > t) ~ exp(-rate t) beyond `start`, by maximum likelihood.

        In such a tail a round ends with the same chance on every turn. That chance is estimated as
        the number of rounds that ended there, divided by the number of turns played there.
        """
        beyond = np.maximum(self.turns - start, 0)
        chance = share(self.finished @ (beyond > 0), self.rounds @ beyond)
        with np.errstate(divide="ignore", invalid="ignore"):
            rates = -np.log1p(-np.array([chance.estimate, chance.low, chance.high]))
            error = np.divide(chance.standard_error, 1 - chance.estimate)
        return Interval(*map(float, (*rates, error)))

    def density(self) -> tuple[Floats, Floats]:
        """Return lengths up to the 99.9th percentile, and the share of rounds per turn there."""
        first, last = self.quantile(1 / self.total), self.quantile(0.999)
        width = 1 + (last - first) // MOST_STEPS
        edges = np.arange(first, last + width + 1, width) - 0.5
        counts, _ = np.histogram(self.turns, edges, weights=self.counts)
        return edges[1:] - width / 2, counts / self.total / width


class LengthsResult(GridResult[LengthsConfig]):
    """The mean, the quantiles, the tail and each seat's wins, for every cell."""

    KEY_FIGURES = ("sd_turns", "tail_rate", "unfinished")

    @property
    def distribution(self) -> pd.DataFrame:
        """Return the rounds of each length in each cell, and the share that took longer."""
        frames = []
        for cell in self.config.cells:
            found = self._histogram(cell)
            columns = {
                "turns": found.turns.astype(int),
                "rounds": found.counts,
                "survival": found.survival,
            }
            frames.append(pd.DataFrame(self._identify(*cell) | columns).query("rounds > 0"))
        return pd.concat(frames, ignore_index=True)

    @property
    def seats(self) -> pd.DataFrame:
        """Return each seat's share of the wins, in every cell."""
        return pd.DataFrame(
            {key: row[key] for key in ABOUT}
            | {"seat": seat, "win_rate": rate, "standard_error": row["seat_win_rate_errors"][seat]}
            for row in self.rows
            for seat, rate in enumerate(row["seat_win_rates"])
        )

    @property
    def headline(self) -> str:
        """Give the length of a round at the first table, for the hand size nearest to seven."""
        row = self._featured_row
        return (
            f"{self._at_the_table(row)}, a {self._unit} takes "
            f"{formatted(row, 'mean_turns', '.2f')} turns on average. Half end within "
            f"{row['median']:,} turns, and 99% within {row['q99']:,}."
        )

    def sections(self) -> list[Section]:
        """Return the report: the mean length, the quantiles, the tail and the seats."""
        quantiles: Row = dict.fromkeys(QUANTILES, ",d")
        histogram, *others = self._charts_of_one_hand_size()
        return [
            self._section(
                "Length",
                f"Turns in a {self._unit}, ± one standard error."
                + unfinished_note(*self._unfinished),
                self._chart("means", "mean_turns", "mean turns"),
                mean_turns=",.2f",
                sd_turns=",.2f",
                turns_per_extra_card=".2f",
            ),
            self._section("Quantiles", "", histogram, brief=False, **quantiles),
            self._section(
                "The tail and the seats",
                "P(T > t) falls like exp(-rate x t). The rate is fitted to the longest "
                f"{100 * self.config.tail:g}% of {self._unit}s. The last seat deals.",
                *others,
                brief=False,
                tail_start=",d",
                tail_rate=".4f",
                first_seat_wins=".2%",
                last_seat_wins=".2%",
            ),
        ]

    def _measure(self, cell: Cell, tally: Tally) -> Row:
        lengths = self._histogram(cell)
        start = lengths.quantile(1 - self.config.tail)
        rate, (deviation, error) = lengths.tail_rate(start), lengths.deviation()
        seats = seat_shares(tally["seat_wins"], tally.deals, self.config.rules.sides(cell.players))
        return {
            "sd_turns": deviation,
            "sd_turns_error": error,
            **{name: lengths.quantile(level) for name, level in QUANTILES.items()},
            "turns_per_extra_card": self._slope(cell, tally),
            "tail_rate": rate,
            "tail_rate_low": rate.low,
            "tail_rate_high": rate.high,
            "tail_start": start,
            "first_seat_wins": seats[0],
            "last_seat_wins": seats[-1],
            "seat_win_rates": [seat.estimate for seat in seats],
            "seat_win_rate_errors": [seat.standard_error for seat in seats],
        }

    def _slope(self, cell: Cell, tally: Tally) -> Interval:
        """Measure the turns per extra card, from the next smaller hand.

        Both cells play the same deals, so their blocks are compared in pairs.
        """
        smaller = [size for size in self.config.hand_sizes if size < cell.hand_size]
        if not smaller:
            return NO_ESTIMATE
        before = self.ledger[cell._replace(hand_size=smaller[-1]).key]
        extra_cards = tally.deals * (cell.hand_size - smaller[-1])
        return ratio(tally["turns"] - before["turns"], extra_cards)

    def _histogram(self, cell: Cell) -> Histogram:
        tally = self.ledger[cell.key]
        return Histogram(tally["lengths"], tally["finished_lengths"])

    def _extra_files(self) -> dict[str, str]:
        return {"distribution.csv": to_csv(self.distribution), "seats.csv": to_csv(self.seats)}

    @property
    def _featured_row(self) -> Row:
        return min(self.rows, key=lambda row: abs(row["hand_size"] - USUAL_HAND))

    def _charts_of_one_hand_size(self) -> list[Chart]:
        """Chart each table at the featured hand size or, if there is one table, at every size."""
        densities, survivals, seats, featured = {}, {}, {}, self._featured_row["hand_size"]
        is_one_table = len(self._curves("mean_turns")) == 1
        for cell, row in zip(self.config.cells, self.rows, strict=True):
            if cell.hand_size == featured or is_one_table:
                name = f"{curve_of(row)}, {cell.hand_size:,} cards"
                lengths = self._histogram(cell)
                densities[name] = lengths.density()
                # No round outlasts the last bin, and a logarithmic axis has no place for that.
                survivals[name] = lengths.turns[:-1], lengths.survival[:-1]
                rates = np.array([row["seat_win_rates"], row["seat_win_rate_errors"]])
                seats[name] = range(cell.players), *(rates / rates[0].mean())
        return [
            Chart(
                "histogram",
                drawing(
                    curves,
                    densities,
                    "turns (up to the 99.9th percentile)",
                    "share, per turn of length",
                    "percent",
                ),
            ),
            Chart("survival", drawing(curves, survivals, "turns, t", "P(T > t)", "log")),
            Chart("seats", drawing(curves, seats, "seat", "wins, over an equal share")),
        ]


EXPERIMENT = Experiment(LengthsConfig, play, LengthsResult)
