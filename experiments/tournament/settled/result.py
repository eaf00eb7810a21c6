"""What the results of all runs until settled share."""

from abc import abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.certificate import MAX_GROWTH, two_digits
from unolab.experiments.analysis.intervals import Interval, gap, share
from unolab.experiments.analysis.settling import Candidate, Stage, answer
from unolab.experiments.framework.report.matrix import sections
from unolab.experiments.framework.report.parts import Section, Table
from unolab.experiments.framework.storage.formats import to_csv
from unolab.experiments.framework.text import at_most, counted, listed, mixture
from unolab.experiments.tournament import figures
from unolab.experiments.tournament.result import Opponents, TournamentResult
from unolab.experiments.tournament.settled.counts import OwnTable, PooledPayoffs

RIVALS = ["strategy", "rounds", "gain", "gain_bound", "in_doubt", "tied"]
STAGES = ["stage", "purpose", "against", "rivals", "rounds"]


class SettledResult(TournamentResult):
    COUNTS = PooledPayoffs
    _DYNAMICS_CAVEAT = "This rests on thinly played cells, and need not end at the answer."
    _counts: PooledPayoffs

    @property
    @abstractmethod
    def settled(self) -> bool:
        """Is the answer certified? If not, a cell has reached the cap."""

    @property
    def regret_bound(self) -> float:
        """With 95% confidence, no listed strategy gains more by deviating from the answer."""
        return self._counts.evidence.regret_bound(self._answer)

    @cached_property
    def cell_rounds(self) -> pd.DataFrame:
        """The rounds that each cell of `payoffs` rests on."""
        size = len(self.strategies)
        return pd.DataFrame(self._counts.rounds[:size, :size], self.payoffs.index, self.strategies)

    @cached_property
    def rivals(self) -> pd.DataFrame:
        """What each strategy gains against the answer in its trial, the highest bound first."""
        evidence, found = self._counts.evidence, self._answer
        (deals, total, squares), bounds = evidence.trial(found), evidence.most_gains(found)
        columns = (
            self.strategies,
            deals.astype(int) * self.config.sides,
            total / np.where(deals, deals, np.nan),
            bounds,
            bounds > self.config.tolerance,
            (deals > 0) & (squares == 0),
        )
        frame = pd.DataFrame(dict(zip(RIVALS, columns, strict=True)))
        frame = frame.drop(list(found.support) if len(found.support) == 1 else [])
        return frame.sort_values("gain_bound", ascending=False, kind="stable", ignore_index=True)

    @cached_property
    def stages(self) -> pd.DataFrame:
        """What was played after the survey, in order. `rounds` are those of one cell."""
        played = zip(self._counts.evidence.stages, self._counts.stage_deals, strict=True)
        rows = [
            (number, *self._purpose(stage), len(stage.rivals), deals * self.config.sides)
            for number, (stage, deals) in enumerate(played, 1)
        ]
        return pd.DataFrame(rows, columns=STAGES)

    @property
    def own_table(self) -> OwnTable | None:
        """The answer's main strategy among copies of itself, unless the cap left no room."""
        return self._counts.own_table

    def difference(self, first: str, second: str, against: Opponents = None) -> Interval:
        """How much more often `first` wins than `second`, `against` the same.

        It rests on the deals that all of these cells share, which may be only the survey's.
        """
        pair, weights = [self._index(first), self._index(second)], self._weights(against)
        self._warn_of_averaging(against, weights)
        if pair[0] == pair[1]:
            return Interval.exact(0.0)
        wins, rounds = self._counts.shared(pair, np.flatnonzero(weights).tolist())
        leads = (wins[:, 0] - wins[:, 1]) @ weights[weights > 0]
        return gap(leads, rounds, self.config.sides)

    def overview_following(self, strategy: str) -> list[dict[str, Any]]:
        """The overview with how `strategy` fares. The length is that at the answer's own table."""
        (row,) = super().overview_following(strategy)
        del row["mean_turns"]
        if own := self.own_table:
            row["own_table_mean_turns"] = own.mean_turns.estimate
            row["own_table_seat_0_win_rate"] = own.seat_win_rates[0]
        return [row | {"regret_bound": self.regret_bound, "rounds_played": self.rounds_played}]

    def _interval_of(self, column: str) -> object:
        if column == "own_table_mean_turns" and self.own_table:
            return self.own_table.mean_turns
        return super()._interval_of(column)

    def details(self) -> dict[str, Any]:
        own = self.own_table
        return super().details() | {
            "settled": self.settled,
            "regret_bound": self.regret_bound,
            "tolerance": self.config.tolerance,
            "rivals": self.rivals.to_dict("records"),
            "stages": self.stages.to_dict("records"),
            "own_table": own and own._asdict(),
        }

    def _extra_files(self) -> Mapping[str, str | bytes]:
        return {**super()._extra_files(), "rounds.csv": to_csv(self.cell_rounds, index=True)}

    @cached_property
    def _answer(self) -> Candidate:
        return answer(self._counts.evidence, self.config.tolerance)

    @property
    def _is_certified(self) -> bool:
        return self._counts.evidence.regret_bound(self._answer) <= self.config.tolerance

    def _share(self, rows: Floats, columns: Floats) -> Interval:
        """Only a thin sample's interval depends on its size, which is that of the least cell."""
        scale = self._counts.rounds[np.ix_(rows > 0, columns > 0)].min() / self._sample.total_rounds
        if rows @ columns == 1:
            return super()._share(rows, columns)
        wins = self._with_baseline.wins[:, rows > 0] @ columns @ rows[rows > 0]
        return share(scale * wins, scale * self._sample.rounds, self.config.sides)

    def _against_answer(self, frame: pd.DataFrame, column: str) -> pd.DataFrame:
        """A ranking with each win rate against the answer, and its `rounds` unless it is exact."""
        support, names = [self.strategies[i] for i in self._answer.support], frame["strategy"]
        weights = dict(zip(support, self._answer.weights, strict=True))
        rates = [self.win_rate(name, weights) for name in names]
        rounds = self.cell_rounds[support].min(axis=1).drop(support if len(support) == 1 else [])
        frame = sections.with_interval(frame, column, rates)
        return frame.assign(rounds=names.map(rounds).astype("Int64"))

    @property
    def _more_rounds(self) -> int:
        """A rough guess for the rival that needs most, if its gain is what it seems."""
        if self.settled:
            return 0
        doubted, tolerance = self.rivals[self.rivals["in_doubt"]], self.config.tolerance
        room = (tolerance - doubted["gain"]).clip(lower=tolerance / 2)
        growth = ((doubted["gain_bound"] - doubted["gain"]) / room) ** 2
        rounds = doubted["rounds"].clip(lower=self._sample.total_rounds)
        return two_digits((rounds * (growth.fillna(MAX_GROWTH).clip(2, MAX_GROWTH) - 1)).max())

    def _certificate_in_words(self, where: str) -> str:
        """`where` the answer is met: "against it", say."""
        if len(self.strategies) == 1:
            return "This is settled, since no other strategy is listed."
        gain = f"more than {at_most(self.regret_bound)}" if self.regret_bound else "anything"
        bound = f"no listed strategy gains {gain} {where}"
        if self.settled:
            return f"This is settled: with 95% confidence, {bound}.{self._ties_in_words}"
        cap = f"This is not settled: the cap of {counted(self.config.rounds, self._unit)} a cell"
        if not self._counts.evidence.trials:
            return f"{cap} left room only for a survey, which proves nothing. Raise --rounds."
        doubted = self._short(self.rivals["strategy"][self.rivals["in_doubt"]])
        return (
            f"{cap} was reached with {counted(len(doubted), 'rival')} in doubt "
            f"({listed(doubted)}). With 95% confidence, {bound}. Raise --rounds to go on."
        )

    @property
    def _ties_in_words(self) -> str:
        tied = self._short(self.rivals["strategy"][self.rivals["tied"]])
        return f" On every deal of its trial, {listed(tied)} tied with it exactly." * bool(tied)

    def _short(self, names: Any) -> list[str]:
        return [self._sample.short(name) for name in names]

    def _purpose(self, stage: Stage) -> tuple[str, str]:
        names = self._short(self.strategies[index] for index in stage.columns)
        if not stage.weights:
            return "invasion", counted(len(names), "field")
        shares = np.array(stage.weights) / sum(stage.weights)
        return "trial", mixture(dict(zip(names, shares, strict=True)))

    def _certificate_section(self) -> Section:
        text = (
            f"The tolerance is {100 * self.config.tolerance:g}%. A gain is a win rate less "
            f"{self._sample.fair_share:.1%}, on deals that had no part in choosing the answer. "
            "The highest bound holds with 95% confidence, although the run looked as it went."
        )
        rows = [
            (
                self._sample.full(name),
                f"{rounds:,}",
                f"{gain:+z.3%}" if rounds else "",
                at_most(bound),
                "in doubt" if in_doubt else "ties exactly" if tied else "cleared",
            )
            for name, rounds, gain, bound, in_doubt, tied in self.rivals.head(
                sections.LEADERS
            ).itertuples(index=False)
        ]
        table = Table(("rival", f"{self._unit}s", "gain", "at most", "verdict"), rows)
        return Section("How sure is it?", text, table if rows else None, brief=True)

    def _matrix_sections(self, ranking: pd.DataFrame) -> list[Section]:
        text = (
            f"{self.rounds_played:,} {self._unit}s were played. A survey gave each cell "
            f"{self._sample.total_rounds:,}, and the stages below played only what was in doubt. "
            "So most cells are rough, and so are the ratings, effects and dynamics that rest on "
            "them: read the intervals. rounds.csv has the size of each cell of payoffs.csv."
        )
        rows = [
            (str(number), purpose, against, str(rivals), f"{rounds:,}")
            for number, purpose, against, rivals, rounds in self.stages.itertuples(index=False)
        ]
        table = Table((*STAGES[:-1], f"{self._unit}s a cell"), rows) if rows else None
        chart = figures.rounds_chart(self._sample, self.cell_rounds, list(ranking["strategy"]))
        return [
            Section(f"Where the {self._unit}s went", text, table, [chart]),
            sections.heat_map_section(self._sample, ranking, is_uneven=True),
        ]

    def _seats_text(self) -> str:
        text = f"In the survey: {super()._seats_text()}"
        if own := self.own_table:
            text += (
                f" At a table of {self._sample.short(own.strategy)} alone, seat 0 wins "
                f"{own.seat_win_rates[0]:.2%}, in {own.mean_turns:.1f} turns."
            )
        return text
