"""The result of a two-player tournament that was played until settled."""

from functools import cached_property

import numpy as np
import pandas as pd

from unolab.experiments.analysis import nash
from unolab.experiments.analysis.certificate import (
    Certificate,
    shortfall,
    support_frequency,
    verdict,
)
from unolab.experiments.framework.report.export.gambit import NormalForm
from unolab.experiments.framework.report.matrix.sections import ranked
from unolab.experiments.tournament.settled.result import SettledResult
from unolab.experiments.tournament.two_players import TwoPlayerResult


class SettledTwoPlayerResult(SettledResult, TwoPlayerResult):
    """Its equilibrium is the candidate that was tried, and not a solution of the final matrix."""

    @property
    def settled(self) -> bool:
        return self._is_certified

    @cached_property
    def certificate(self) -> Certificate:
        """Its `margin` is the nearest rival's ordinary interval."""
        rivals = self.rivals[~self.rivals["tied"] & ~self.rivals["strategy"].isin(self.equilibrium)]
        nearest, margin = None, None
        if len(rivals):
            nearest = rivals.sort_values("gain", ascending=False, kind="stable")["strategy"].iloc[0]
            margin = shortfall(self.win_rate(nearest, self.equilibrium))
        return Certificate(
            verdict=verdict(self._more_rounds),
            settled=self.settled,
            more_rounds=self._more_rounds,
            support_frequency=support_frequency(self._sample, self._solved),
            regret_bound=self.regret_bound,
            nearest_rival=nearest,
            margin=margin,
            naming=self.config.naming,
        )

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """The equilibrium's strategies first. `rounds` are those played against it."""
        frame = self._ranking(win_rate_vs_baseline=self._rates_vs_baseline())
        frame = self._against_answer(frame, "win_rate_vs_equilibrium")
        return ranked(frame, ["equilibrium_weight", "win_rate_vs_equilibrium"])

    @property
    def headline(self) -> str:
        return (
            f"{self._lead} {'equilibrium' if self.settled else 'best candidate'} is "
            f"{self._equilibrium_in_words()}, which wins {self.win_rate_vs_baseline:.1%} against "
            f"{self._sample.short(self.baseline)}. {self._certificate_in_words('against it')}"
        )

    def _game(self) -> NormalForm:
        thin = (
            f"Played until settled, some cells rest on only {self._sample.total_rounds:,} "
            f"{self._unit}s, so this game's equilibrium may differ from the result's."
        )
        return super()._game()._replace(notes=[thin])

    @cached_property
    def _solved(self) -> nash.Equilibrium:
        weights, matrix = np.zeros(len(self.strategies)), self._sample.matrix
        weights[list(self._answer.support)] = self._answer.weights
        weights /= weights.sum()
        best_reply = max(0.0, float((nash.advantages(matrix) @ weights).max()))
        unique = nash.equilibrium(matrix).unique and not self.rivals["tied"].any()
        return nash.Equilibrium(weights, best_reply, unique)
