"""The counts of a tournament `until_settled`, and what they prove about its answer.

`settling.py` describes the survey, the stages and the measures, which leave cells of very
different sizes. They are read in two ways. The *evidence* (`analysis/settling.py`) takes the stages
in order, and proves bounds that hold although the run looked at its counts as it went. The
*pooled* sample takes all the rounds of each cell, and gives the ordinary estimates and intervals.

The *answer* is the candidate with the lowest regret bound: a mixture of strategies with two sides,
and a field with more. A *rival* is any strategy that might gain by deviating from it.
"""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.experiments.analysis import nash
from unolab.experiments.analysis.certificate import MAX_GROWTH, two_digits
from unolab.experiments.analysis.intervals import Interval, gap, length, seat_shares
from unolab.experiments.analysis.settling import answer
from unolab.experiments.framework.config.start import most_turns
from unolab.experiments.framework.report import figures
from unolab.experiments.framework.report.frames import LEADERS, square_frame, tabulate
from unolab.experiments.framework.report.parts import (
    Chart,
    Section,
    Table,
    drawing,
)
from unolab.experiments.framework.storage.ledger import Ledger
from unolab.experiments.framework.text import at_most, counted, listed, mixture
from unolab.experiments.tournament.config import TournamentConfig
from unolab.experiments.tournament.fixed import Cells, FixedCounts, weighted
from unolab.experiments.tournament.settling import (
    MEASURE,
    OWN_TABLE,
    STAGE,
    add_stage,
    evidence_of,
    played,
)

CAVEAT = "Most pairs played few rounds, so this is rough and may not lead to the champion."


class OwnTable(NamedTuple):
    """How a strategy plays at a table of its own copies."""

    strategy: str
    rounds: int
    mean_turns: Interval
    seat_win_rates: list[Interval]
    unfinished: int


class SettledCounts(FixedCounts):
    """The win rates of a run until settled, and its answer.

    `mean_turns` and `seat_win_rates` are those of the survey, in which all cells weigh alike.

    Attributes
    ----------
    evidence, answer
        What the stages have proved, and the best candidate.
    weights
        Each listed strategy's share of the answer.
    leader
        The name of the answer's main strategy. With more than two sides that is the safest field.
    own_table
        How the answer's main strategy plays among its own copies. It is None if there is no answer,
        or if the cap on rounds left none for this.
    """

    def __init__(self, config: TournamentConfig, ledger: Ledger) -> None:
        """Read the survey as an ordinary tournament, and add the stages and the measures."""
        super().__init__(config, ledger)
        self._survey, sides = self.with_baseline, config.sides
        self.evidence = evidence_of(self._survey.first(len(config.strategies)))
        self._stages = list(played(ledger, STAGE, config.with_baseline))
        for stage, tally in self._stages:
            add_stage(self.evidence, stage, tally)
        self.answer = support, weights = answer(self.evidence, config.tolerance)
        self.weights = np.bincount(support, weights, self.evidence.size) / sum(weights)
        self.leader = self._survey.names[int(self.weights.argmax())]

        # Each stage and each measure adds a *part*: the wins by block of each (row, column) that it
        # played, and the rounds by block that each of those cells had.
        self._parts: list[tuple[dict[Any, Floats], Ints]] = []
        unfinished = 0
        for stage, tally in [*self._stages, *played(ledger, MEASURE, config.with_baseline)]:
            rounds = sides * tally.deals
            # A win is worth `sides` points.
            self._parts.append((stage.by_cell(tally["points"] / sides, sides, rounds), rounds))
            # `by_cell` negates the counts of mirror images, which count here like any others.
            unfinished += int(np.abs([*stage.by_cell(tally["unfinished"], sides).values()]).sum())
        self._pool()

        copies = 2 if sides == 2 else 1  # A cell and its mirror image are then the same rounds.
        self.rounds_played = int(self.rounds.sum()) // copies
        self.unfinished += unfinished // copies
        self.own_table = self._read_own_table()

    @property
    def is_certified(self) -> bool:
        """Whether it is proved that no rival gains more than the tolerance against the answer."""
        return self.evidence.regret_bound(self.answer) <= self.config.tolerance

    @property
    def has_answer(self) -> bool:
        """Whether the answer stands, which it does unless every field is shown to be unstable."""
        return self.is_certified or len(self.evidence.invaded) < self.evidence.size

    @property
    def regret_bound(self) -> float:
        """The most that a rival gains against the answer, or NaN if there is no answer."""
        return self.evidence.regret_bound(self.answer) if self.has_answer else math.nan

    @property
    def cell_rounds(self) -> pd.DataFrame:
        """The rounds behind each cell among the listed strategies."""
        return square_frame(self.sample, self.rounds[: self.evidence.size, : self.evidence.size])

    @cached_property
    def rivals(self) -> pd.DataFrame:
        """What each rival gains against the answer, the highest bound first.

        Only the answer's *trial* counts: the stages that were played after it had been chosen.
        """
        deals, total, squares = self.evidence.trial(self.answer)
        bounds = self.evidence.most_gains(self.answer)
        columns = {
            "strategy": self.sample.names,
            "rounds": deals.astype(int) * self.config.sides,
            "gain": total / np.where(deals, deals, np.nan),
            "gain_bound": bounds,
            "in_doubt": bounds > self.config.tolerance,
            "tied": (deals > 0) & (squares == 0),
        }
        frame = pd.DataFrame(columns)[self.weights < 1]
        return frame.sort_values("gain_bound", ascending=False, kind="stable", ignore_index=True)

    @cached_property
    def stages(self) -> pd.DataFrame:
        """What was played after the survey, in order. `rounds` are those of one cell."""
        rows = []
        for number, (stage, tally) in enumerate(self._stages, 1):
            purpose = "invasion", counted(len(stage.columns), "field")
            if stage.weights:
                names = [self.sample.names[index] for index in stage.columns]
                shares = np.divide(stage.weights, sum(stage.weights))
                purpose = "trial", mixture(nash.by_weight(names, shares))
            rounds = tally.deals.sum() * self.config.sides
            rows.append((number, *purpose, len(stage.rivals), rounds))
        return pd.DataFrame(rows, columns=["stage", "purpose", "against", "rivals", "rounds"])

    @property
    def more_rounds(self) -> int:
        """A rough guess at the rounds that the hardest rival needs, if its gain is as it seems."""
        if self.is_certified:
            return 0
        doubted, tolerance = self.rivals.query("in_doubt"), self.config.tolerance
        # A bound lies above the gain by an amount that shrinks with the square root of the rounds.
        # It has to shrink to the `room` that is left under the tolerance.
        room = (tolerance - doubted["gain"]).clip(lower=tolerance / 2)
        growth = ((doubted["gain_bound"] - doubted["gain"]) / room) ** 2
        rounds = doubted["rounds"].clip(lower=self.sample.total_rounds)
        return two_digits((rounds * (growth.fillna(MAX_GROWTH).clip(2, MAX_GROWTH) - 1)).max())

    def lead(self, cells: Cells) -> Interval:
        """Return a difference of win rates, on the deals that all of these cells share."""
        leads, rounds = weighted(self._survey.wins, cells), self._survey.rounds
        for wins, more_rounds in self._parts:
            if cells.keys() <= wins.keys():
                leads = leads + sum(weight * wins[cell] for cell, weight in cells.items())
                rounds = rounds + more_rounds
        return gap(leads, rounds, self.config.sides)

    def against_answer(self, ranking: pd.DataFrame, column: str) -> pd.DataFrame:
        """Add to a ranking each win rate against the answer, and the `rounds` behind it.

        An answer of one strategy has no rounds against itself, since that rate is exact.
        """
        support = self.answer.support
        rows = list(map(self.sample.names.index, ranking["strategy"]))
        rates = [self.share({(row, each): self.weights[each] for each in support}) for row in rows]
        ranking[[column, f"{column}_low", f"{column}_high"]] = [rate.numbers for rate in rates]
        rounds = pd.Series(self.rounds[rows][:, support].min(axis=1), ranking.index, "Int64")
        return ranking.assign(rounds=rounds.where(self.weights[rows] < 1))

    def proof_in_words(self, where: str) -> str:
        """Say what is proved, for a headline. `where` is "against it" or, of a field, "in it"."""
        if self.evidence.size == 1:
            return "This is settled, since no other strategy is listed."
        gain = f"more than {at_most(self.regret_bound)}" if self.regret_bound else "anything"
        bound = f"95% confidence, no listed strategy gains {gain} {where}."
        if self.is_certified:
            tied = listed(list(self.rivals.query("tied")["strategy"]))
            ties = f" On every deal of its trial, {tied} tied with it exactly." if tied else ""
            return f"This is settled: with {bound}{ties}"
        cap = f"This is not settled: the cap of {counted(self.config.rounds, self.config.unit)}"
        if not self.evidence.trials:
            return (
                f"{cap} a cell left room only for a survey, which proves nothing. Raise --rounds."
            )
        doubted = list(self.rivals.query("in_doubt")["strategy"])
        return (
            f"{cap} a cell was reached with {counted(len(doubted), 'rival')} in doubt "
            f"({listed(doubted)}). With {bound} Raise --rounds to go on."
        )

    def proof_section(self) -> Section:
        """Show the bounds of the closest rivals."""
        text = (
            f"A rival's gain is what it wins above {self.sample.fair_share:.1%} against the "
            "answer, on fresh deals. It is cleared once that is surely within the tolerance of "
            f"{100 * self.config.tolerance:g}%. The highest bound holds with 95% confidence, and "
            "allows for stopping early."
        )
        rows = [
            (
                name,
                f"{rounds:,}",
                f"{gain:+z.3%}" if rounds else "",
                at_most(bound),
                "in doubt" if in_doubt else "ties exactly" if tied else "cleared",
            )
            for name, rounds, gain, bound, in_doubt, tied in self.rivals[:LEADERS].to_numpy()
        ]
        table = Table(("rival", f"{self.config.unit}s", "gain", "at most", "verdict"), rows)
        return Section("How sure is it?", text, table, brief=True)

    def stages_section(self, order: list[int]) -> Section:
        """Show where the rounds went. `order` has the strategies as they are ranked."""
        units = f"{self.config.unit}s"
        text = (
            f"{self.rounds_played:,} {units} were played. First, a survey gave each cell (a pair "
            f"of strategies) {self.sample.total_rounds:,}. The stages below then played only the "
            "cells in doubt. So most win rates are rough, and so are the ratings, effects and "
            "dynamics: read the intervals. rounds.csv has the size of each cell of payoffs.csv."
        )
        table = tabulate(self.stages, "stage", "purpose", "against", "rivals", rounds=",")
        draw = drawing(figures.cell_sizes, self.sample, order, self.rounds)
        chart = Chart("rounds", draw, "The size of each cell, in the order of the ranking.")
        return Section(f"Where the {units} went", text, table, [chart])

    def _pool(self) -> None:
        """Add the parts to `rounds`, and make each cell of `with_baseline` reflect all its rounds.

        A `Sample` needs cells of one size. So each block gets the cell's mean over all its rounds,
        plus that block's surplus over the mean, scaled down to the survey's size. Blocks keep their
        surpluses in all cells together, so cells that shared deals covary as they truly do.
        """
        survey = self._survey
        total = survey.wins.sum(axis=0)
        for part, rounds in self._parts:
            for cell, won in part.items():
                total[cell] += won.sum()
                self.rounds[cell] += rounds.sum()
        rates = total / self.rounds
        expected = np.multiply.outer(survey.rounds, rates)
        wins = survey.wins - expected
        for part, rounds in self._parts:
            for cell, won in part.items():
                wins[:, *cell] += won - rounds * rates[cell]
        wins *= survey.total_rounds / self.rounds
        wins += expected
        self.with_baseline = replace(survey, wins=wins)

    def _read_own_table(self) -> OwnTable | None:
        """Read the table of the answer's copies, and add its rounds to the totals."""
        config, tally = self.config, self.ledger.tallies.get(OWN_TABLE)
        if not tally:
            return None
        rounds, seats = int(tally.deals.sum()), tally["seat_wins"]
        unfinished = rounds - int(seats.sum())
        self.rounds_played += rounds
        self.unfinished += unfinished
        if not self.has_answer:
            return None
        longest = most_turns(config.rules, config.players)
        turns = length(tally["turns"][:, 0], tally.deals, most=longest)
        seat_rates = seat_shares(seats, tally.deals, config.sides)
        return OwnTable(self.leader, rounds, turns, seat_rates, unfinished)
