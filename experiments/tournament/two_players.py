"""The analysis of a tournament of two players or two teams, which is a zero-sum game.

Its answer is the *equilibrium*: the mixture of strategies that no listed strategy beats. Its
*certificate* says how sure that is, since the win rates are only a sample.
"""

from functools import cached_property

import pandas as pd

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis import nash
from unolab.experiments.analysis.certificate import (
    Certificate,
    certify,
    shortfall,
    support_frequency,
    verdict,
)
from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.framework.report.export.gambit import NormalForm
from unolab.experiments.framework.report.frames import attributes, ranked
from unolab.experiments.framework.report.parts import Row, Section, Summary
from unolab.experiments.framework.report.populations import PopulationFindings
from unolab.experiments.framework.text import mixture
from unolab.experiments.tournament.config import ADVICE
from unolab.experiments.tournament.result import TournamentResult
from unolab.experiments.tournament.settled import CAVEAT


class TwoPlayerResult(PopulationFindings, TournamentResult):
    """A tournament of two players or two teams, analyzed as a zero-sum game.

    In a run until settled, the equilibrium is the candidate that the stages tried, and not a
    solution of the final matrix, most of whose cells are rough.
    """

    @property
    def settled(self) -> bool:
        """Whether the equilibrium is certain enough that more rounds should not change it."""
        return self._staged.is_certified if self._staged else self.certificate.settled

    @cached_property
    def certificate(self) -> Certificate:
        """How sure the equilibrium is. Its `margin` is the nearest rival's ordinary interval."""
        if not self._staged:
            return certify(self._sample, self._solved)
        rivals = self.rivals.query("not tied").sort_values("gain", ascending=False, kind="stable")
        nearest = next((name for name in rivals["strategy"] if name not in self.equilibrium), None)
        return Certificate(
            verdict=verdict(self._staged.more_rounds),
            settled=self.settled,
            more_rounds=self._staged.more_rounds,
            support_frequency=support_frequency(self._sample, self._solved),
            regret_bound=self.regret_bound,
            nearest_rival=nearest,
            margin=nearest and shortfall(self.win_rate(nearest, self.equilibrium)),
        )

    @property
    def win_rate_vs_baseline(self) -> Interval:
        """The equilibrium's win rate against the baseline, with its weights taken as exact."""
        return self._mixture_vs_baseline(self.equilibrium)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """A row for each strategy, by its win rate against the equilibrium.

        In a run until settled the equilibrium's own strategies come first, since others may look
        better in their few `rounds`.
        """
        frame = self._ranking(win_rate_vs_baseline=self._rates_vs_baseline())
        if not self._staged:
            return frame
        frame = self._staged.against_answer(frame, "win_rate_vs_equilibrium")
        return ranked(frame, ["equilibrium_weight", "win_rate_vs_equilibrium"])

    @property
    def headline(self) -> str:
        """The equilibrium, its win rate against the baseline, and how sure it is."""
        lead = f"With {self.config.competitors}, the" if self.config.rules.teams else "The"
        answer = "best candidate" if self._staged and not self.settled else "equilibrium"
        baseline = self.config.naming.with_alias(self.baseline)
        finding = (
            f"{lead} {answer} is {self._equilibrium_in_words()}, which wins "
            f"{self.win_rate_vs_baseline:.1%} against {baseline}."
        )
        if self._staged:
            return f"{finding} {self._staged.proof_in_words('against it')}"
        return (
            f"{finding} At {self._sample.total_rounds:,} {self.config.unit}s a pair this is "
            f"{self._verdict(self.certificate.more_rounds)}.{self._tie_note()}"
        )

    def sections(self) -> list[Section]:
        """Return the parts of the report."""
        if staged := self._staged:
            sureness = [staged.proof_section(), staged.stages_section(self._order)]
        else:
            words = self._verdict(self.certificate.more_rounds)
            sureness = [self._sureness(self.certificate, words, "" if self.settled else ADVICE)]
        return [
            self._ranking_section(),
            *sureness,
            *self._matrix_sections(),
            *self._population_sections(CAVEAT if staged else ""),
            self._seats_section(),
            *self._relations_sections(),
            self._ratings_section(),
        ]

    def overview(self) -> list[Row]:
        """Return this run's row in the table of a sweep."""
        return self._overview(mixture(self.equilibrium, ".0%"), self.equilibrium)

    def details(self) -> Summary:
        """Return the tournament's keys of the summary."""
        return attributes(self, "win_rate_vs_baseline", "certificate") | super().details()

    @cached_property
    def _solved(self) -> nash.Equilibrium:
        """The matrix's equilibrium or, in a run until settled, the answer of the stages."""
        solved = nash.equilibrium(self._sample.matrix)
        if not self._staged:
            return solved
        weights = self._staged.weights
        best_reply = max(0.0, float((nash.advantages(self._sample.matrix) @ weights).max()))
        return nash.Equilibrium(weights, best_reply, solved.unique and not any(self.rivals["tied"]))

    def _mixtures(self) -> tuple[Floats, Floats]:
        """Return the equilibrium, and those of the resamples."""
        return self._solved.weights, self._sample.equilibria

    def _game(self) -> NormalForm:
        """Return the game to export, with a note on its rough cells in a run until settled."""
        if not self._staged:
            return super()._game()
        note = (
            f"Played until settled, some cells rest on only {self._sample.total_rounds:,} "
            f"{self.config.unit}s, so this game's equilibrium may differ from the result's."
        )
        return super()._game()._replace(notes=[note])
