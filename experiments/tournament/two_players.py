"""The result of a two-player tournament."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import pandas as pd

from unolab.experiments.analysis.certificate import Certificate, certify
from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.framework.report.matrix import sections
from unolab.experiments.framework.report.matrix.findings import PairFindings
from unolab.experiments.framework.report.parts import Section
from unolab.experiments.framework.storage.formats import data_of
from unolab.experiments.tournament.config import ADVICE
from unolab.experiments.tournament.result import TournamentResult


class TwoPlayerResult(PairFindings, TournamentResult):
    @cached_property
    def certificate(self) -> Certificate:
        """How sure the equilibrium is."""
        return certify(self._sample, self._solved)

    @property
    def settled(self) -> bool:
        """The certificate's verdict."""
        return self.certificate.settled

    @property
    def win_rate_vs_baseline(self) -> Interval:
        """Of the equilibrium, with its weights taken as they are."""
        return self._share(self._weights(self.equilibrium), self._weights(self.baseline))

    @cached_property
    def ranking(self) -> pd.DataFrame:
        return self._ranking(win_rate_vs_baseline=self._rates_vs_baseline())

    @property
    def headline(self) -> str:
        return (
            f"{self._lead} equilibrium is {self._equilibrium_in_words()}, which wins "
            f"{self.win_rate_vs_baseline:.1%} against {self._sample.short(self.baseline)}. "
            f"At {self._sample.total_rounds:,} {self._unit}s a pair this is "
            f"{self._verdict(self.certificate.more_rounds)}."
            f"{'' if self.settled else ADVICE}{self._tie_note()}"
        )

    def sections(self) -> list[Section]:
        sample, ranking = self._sample, self.ranking
        return [
            self._ranking_section(ranking),
            self._certificate_section(),
            *self._matrix_sections(ranking),
            *self._effects_sections(),
            sections.replicator_section(sample, self.dynamics, self._DYNAMICS_CAVEAT),
            self._seats_section(),
            *sections.relations_sections(sample, self.dominated, self.cycles),
            sections.ratings_section(sample, ranking),
        ]

    def _equilibrium_row(self) -> tuple[dict[str, Any], Mapping[str, float]]:
        row = {
            "equilibrium": self._mixture(self.equilibrium, ".0%"),
            "settled": self.settled,
            "win_rate_vs_baseline": self.win_rate_vs_baseline,
        }
        return row, self.equilibrium

    def details(self) -> dict[str, Any]:
        return {
            **self._equilibrium_findings(),
            "win_rate_vs_baseline": self.win_rate_vs_baseline,
            "certificate": data_of(self.certificate),
            **super().details(),
        }

    @property
    def _lead(self) -> str:
        return f"With {self.config.competitors}, the" if self.config.rules.teams else "The"

    def _certificate_section(self) -> Section:
        return self._sureness(self.certificate, self._verdict(self.certificate.more_rounds))
