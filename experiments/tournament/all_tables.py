"""The analysis of `tables: all`, in which three or more sides have played every seating.

Counts of mixed tables allow a mixed equilibrium: weights by which every player draws a strategy at
random, such that no *deviant*, a player who does otherwise, gains by it. It is solved on half of
the deals, and the others are *held out* to test it. Its *regret* is the most that a deviant gains
on those. `seatings.py` has the counts, and defines the other words.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.certificate import (
    challenge,
)
from unolab.experiments.analysis.intervals import GAP, Estimates, Interval
from unolab.experiments.analysis.nash import by_weight
from unolab.experiments.analysis.sample import Sample
from unolab.experiments.analysis.symmetric import against, regret, symmetric_equilibrium
from unolab.experiments.framework.report import figures
from unolab.experiments.framework.report.export.gambit import NormalForm
from unolab.experiments.framework.report.frames import (
    LEADERS,
    attributes,
    frame_of,
    leaders_note,
    ranked,
    tabulate,
)
from unolab.experiments.framework.report.matrix import (
    mixture_with_aliases,
)
from unolab.experiments.framework.report.parts import Chart, Row, Section, Summary, Table, drawing
from unolab.experiments.framework.storage.formats import to_csv
from unolab.experiments.framework.text import mixture
from unolab.experiments.tournament.many_players import ManyPlayerResult
from unolab.experiments.tournament.result import CHAMPION_COLUMN
from unolab.experiments.tournament.seatings import (
    SeatingCounts,
    first_rotations,
)

RANDOM_TABLE = "win_rate_at_random_table"
RESAMPLES = 39  # Each is slow to solve. These are the fewest whose range is a 95% interval.


@dataclass(frozen=True)
class HeldOut:
    """An equilibrium that was solved on half of the blocks, as it fares on the other half."""

    weights: Floats
    rates: Estimates  # Each strategy's win rate against it.
    regret: Interval  # What the best deviant wins above a fair share.
    best_deviant: str | None


def held_out(wins: Floats, sample: Sample) -> HeldOut:
    """Solve the even blocks of `SeatingCounts.wins`, and test the answer on the odd ones.

    On the blocks that it was solved on, any equilibrium looks perfect, whether it was lucky or not.
    """
    weights, fair = symmetric_equilibrium(wins[::2].sum(axis=0)), sample.fair_share
    if len(wins) == 1:  # A single block leaves nothing to test on.
        unknown = Estimates(*(np.full(len(weights), end) for end in (np.nan, 0.0, 1.0)))
        return HeldOut(weights, unknown, Interval(np.nan, 0.0, 1 - fair), None)
    tested = np.array([against(block, weights) for block in wins[1::2]])
    sample = replace(sample, wins=sample.wins[1::2], rounds=sample.rounds[1::2])
    best = challenge(sample, tested, weights < 1)
    rate = best.win_rate or Interval.exact(fair)
    gain, low, high = (max(0.0, end - fair) for end in rate.numbers)
    gains = Interval(gain, low, high, rate.standard_error)
    return HeldOut(weights, sample.shares(tested, exact=weights == 1), gains, best.challenger)


class AllTablesResult(ManyPlayerResult):
    """The result of a tournament of every seating.

    The seatings include every lone deviant in every field, so it has all of `ManyPlayerResult` too.
    """

    _counts: SeatingCounts

    @property
    def equilibrium(self) -> dict[str, float]:
        """The weights, heaviest first, by which each player draws a strategy.

        It is solved on half of the deals. The game may have other equilibria too.
        """
        return self.config.naming.mapping(by_weight(self.strategies, self._held_out.weights))

    @property
    def regret(self) -> Interval:
        """What the best deviant from the equilibrium gains, on the other half of the deals."""
        return self._held_out.regret

    @property
    def win_rate_vs_baseline(self) -> Interval:
        """The equilibrium's win rate as a lone player among copies of the baseline."""
        return self._mixture_vs_baseline(self.equilibrium)

    @property
    def payoff_tensor(self) -> Floats:
        """The chance of winning as [own, next, ..., previous], by index into `strategies`."""
        return np.asarray(self._counts.wins.sum(axis=0) / self._sample.total_rounds)

    @cached_property
    def tables(self) -> pd.DataFrame:
        """A row for each seating up to rotation.

        The strategy in `seat_0` has the win rate `win_0`, with the interval `low_0` to `high_0`,
        and likewise for the other seats.
        """
        sides, names = range(self.config.sides), np.array(self.strategies, object)
        seatings = np.array(np.nonzero(first_rotations(len(names), len(sides))))
        # A side's cell is the seating rolled so that this side comes first.
        rates = [
            self._sample.shares(self._counts.wins[:, *np.roll(seatings, -side, axis=0)])
            for side in sides
        ]
        columns: dict[str, Any] = {f"seat_{side}": names[seatings[side]] for side in sides}
        for end, word in enumerate(("win", "low", "high")):
            columns |= {f"{word}_{side}": rates[side][end] for side in sides}
        unfinished = self._counts.unfinished_by_cell[*seatings]
        return pd.DataFrame(columns).assign(rounds=self._sample.total_rounds, unfinished=unfinished)

    @cached_property
    def neighbors(self) -> pd.DataFrame:
        """What each strategy adds to the win rate of a player beside it, in the ranking's order.

        The `left` neighbor plays after that player, and the `right` one before. The other seats
        are filled at random.
        """
        sides = self.config.sides
        fair = self._sample.rounds[:, None] / sides
        left, right = (self._counts.at_random_table(side) - fair for side in (1, sides - 1))
        leads = {"left": left, "right": right, "left_minus_right": left - right}
        columns = {
            name: Estimates(*np.clip(self._sample.means(lead).estimates(GAP), *GAP))
            for name, lead in leads.items()
        }
        return frame_of(self._sample, columns).iloc[self._order].set_axis(self.ranking.index)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """A row for each strategy, by its win rate when the other seats are filled at random."""
        wins = self._counts.at_random_table(0)
        columns = {
            RANDOM_TABLE: self._sample.shares(wins, exact=len(self.strategies) == 1),
            "equilibrium_weight": self._held_out.weights,
            "win_rate_vs_equilibrium": self._held_out.rates,
        }
        return ranked(frame_of(self._sample, columns | self._ratings()), [RANDOM_TABLE])

    @property
    def headline(self) -> str:
        """The equilibrium with its regret, and the best strategy at a random table."""
        best = self.ranking.iloc[0]
        return (
            f"With {self.config.competitors}, the sample's symmetric equilibrium is "
            f"{mixture_with_aliases(self._sample, self.equilibrium)}. {self._regret_in_words} "
            f"At a random table {self._listed([best['strategy']])} leads, with "
            f"{Interval(*best.filter(like=RANDOM_TABLE)):.2%}."
        )

    def sections(self) -> list[Section]:
        """Return the parts of the report."""
        marked = {"in the equilibrium": list(self.equilibrium)}
        return [
            self._leaders_section([RANDOM_TABLE, "win_rate_vs_equilibrium"], marked),
            self._equilibrium_section(),
            self._neighbors_section(),
            *self._matrix_sections(),
            self._seats_section(),
            Section("Every field", table=self._fields_table(self.fields)),
            self._ratings_section(),
        ]

    def overview(self) -> list[Row]:
        """Return this run's row in the table of a sweep."""
        row = {
            "equilibrium": mixture(self.equilibrium),
            "regret": self.regret,
            "win_rate_vs_baseline": self.win_rate_vs_baseline,
        }
        if self.config.champion in self.config.strategies:
            index = self._index(self.config.champion)
            row[CHAMPION_COLUMN] = Interval(*(float(end[index]) for end in self._held_out.rates))
        return [row | {"mean_turns": self.mean_turns.estimate}]

    def details(self) -> Summary:
        """Return the tournament's keys of the summary."""
        return {
            **attributes(self, "equilibrium", "regret", "win_rate_vs_baseline", "neighbors"),
            "best_deviant": self._held_out.best_deviant,
            "seatings": self.config.seatings,
            **super().details(),
        }

    def _mixtures(self) -> tuple[Floats, Floats]:
        """Return the equilibrium, and those of resamples of the blocks that it was solved on."""
        wins = self._counts.wins[::2]
        # This is the Poisson bootstrap, which takes each block once on average.
        draws = np.random.default_rng(0).poisson(size=(RESAMPLES, len(wins)))
        others = [symmetric_equilibrium(np.tensordot(draw, wins, 1)) for draw in draws]
        return self._held_out.weights, np.array(others)

    def _extra_files(self) -> dict[str, str]:
        return super()._extra_files() | {"tables.csv": to_csv(self.tables)}

    def _game(self) -> NormalForm:
        """Return the game of all deals, with a note if its equilibrium is not the result's."""
        game = self._game_of(self.payoff_tensor)
        if regret(game.payoffs, self.ranking["equilibrium_weight"].to_numpy()) <= 1e-9:
            return game
        weights = symmetric_equilibrium(game.payoffs)
        note = (
            "The result's equilibrium was solved on half of the deals. This game has them "
            f"all, and a symmetric equilibrium of {mixture(by_weight(game.names, weights))}."
        )
        return game._replace(played=game.played | (weights > 0), notes=[note])

    @cached_property
    def _held_out(self) -> HeldOut:
        return held_out(self._counts.wins, self._sample)

    @property
    def _regret_in_words(self) -> str:
        """A sentence on the regret, which names the strategies that may still do better."""
        if np.isnan(self.regret.estimate):
            return "One deal leaves none to measure its regret on."
        words, ranking = f"On held-out deals its regret is {self.regret:.2%}", self.ranking
        if self.regret.low > 0:
            return f"{words}, so it needs more {self.config.unit}s."
        may_gain = ranking["win_rate_vs_equilibrium_high"] > self._sample.fair_share
        outside = ranking[may_gain & (ranking["equilibrium_weight"] == 0)]
        rivals = list(outside.sort_values("win_rate_vs_equilibrium", ascending=False)["strategy"])
        return f"{words}: {self._listed(rivals, 'or')} may do better." if rivals else f"{words}."

    def _equilibrium_section(self) -> Section:
        sample, weights = self._sample, self.equilibrium
        text = (
            f"Seatings: {self.config.seatings:,}, of {sample.total_rounds:,} {self.config.unit}s "
            "each. The equilibrium was solved on half of the deals, and the rates against it come "
            "from the others. Its regret is the most that a deviant wins above "
            f"{sample.fair_share:.1%}. There may be other equilibria: each stable field is one."
        )
        if self._held_out.best_deviant:
            text += f" The best deviant is {self._held_out.best_deviant}."
        rows = [(name, f"{weight:.1%}") for name, weight in weights.items()]
        return Section("Equilibrium", text, Table(("strategy", "weight"), rows), brief=True)

    def _neighbors_section(self) -> Section:
        frame, who = self.neighbors, "team" if self.config.rules.teams else "player"
        text = (
            f"What a neighbor adds to a {who}'s {self._sample.fair_share:.1%} at a random table. "
            f"The one on the left plays next, until a Reverse. {leaders_note(frame)}"
        )
        columns = {"left": "on the left", "right": "on the right"}
        chart = Chart(
            "neighbors",
            drawing(figures.dots, frame, columns, "what the neighbor adds", 0, {}),
            f"The change in a {who}'s win rate from having this neighbor, with 95% intervals.",
        )
        formats = dict.fromkeys([*columns, "left_minus_right"], "+z.2%")
        table = tabulate(frame[:LEADERS], "strategy", **formats)
        return Section("Neighbors", text.strip(), table, [chart], brief=True)
