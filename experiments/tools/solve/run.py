"""`unolab.solve`: the equilibrium and rankings of anyone's matrix."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd

from unolab.experiments.analysis.sample import Sample
from unolab.experiments.framework.config.model import Config
from unolab.experiments.framework.report.matrix import sections
from unolab.experiments.framework.report.matrix.findings import PairFindings
from unolab.experiments.framework.report.result import Result, Section
from unolab.experiments.framework.storage.ledger import Ledger
from unolab.experiments.tools.solve.matrix import MatrixLike, win_rates

OF_PLAYED_RUNS = ("seed", "simulation_seconds", "fingerprint")


class Solution(PairFindings, Result[Config]):
    """A matrix does not say how it was sampled, so nothing here has an interval."""

    def __init__(self, sample: Sample) -> None:
        super().__init__(Config.parse({"experiment": "solve"}, None), Ledger())
        self._sample = sample

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """A row for each strategy, best first."""
        return self._ranking()

    @property
    def table(self) -> pd.DataFrame:
        return self.ranking.reset_index()

    @property
    def headline(self) -> str:
        return (
            f"The equilibrium is {self._equilibrium_in_words()}. No strategy wins more than "
            f"{0.5 + self.exploitability:.2%} against it.{self._tie_note()}"
        )

    @property
    def summary(self) -> dict[str, Any]:
        return {key: value for key, value in super().summary.items() if key not in OF_PLAYED_RUNS}

    def sections(self) -> list[Section]:
        sample, ranking = self._sample, self.ranking
        cycles, dominated = sections.relations_sections(sample, self.dominated, self.cycles)
        everyone = sections.ratings_section(sample, ranking)
        return [
            replace(self._ranking_section(ranking), text=everyone.text, table=everyone.table),
            sections.heat_map_section(sample, ranking),
            sections.replicator_section(sample, self.dynamics),
            replace(cycles, brief=True),
            replace(dominated, table=None, brief=True),
        ]

    def _findings(self) -> dict[str, Any]:
        return {
            **self._equilibrium_findings(),
            "strategies": self.strategies,
            "ranking": self.table.to_dict("records"),
            **self._relations(),
        }


def solve(matrix: MatrixLike) -> Solution:
    """Solve a CSV file, DataFrame or array of the chances that the row beats the column.

    They may be fractions or percentages. The diagonal is ignored, and columns are matched to
    rows by name.
    """
    return Solution(win_rates(matrix))
