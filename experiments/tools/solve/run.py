"""`unolab.solve`: the equilibrium and rankings of anyone's matrix."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd

from unolab.experiments.analysis.sample import Sample
from unolab.experiments.framework.config.model import Config
from unolab.experiments.framework.report.matrix import sections
from unolab.experiments.framework.report.matrix.findings import PairFindings
from unolab.experiments.framework.report.parts import Section
from unolab.experiments.framework.report.result import Result
from unolab.experiments.tools.solve.matrix import MatrixLike, win_rates


class Solution(PairFindings, Result[Config]):
    """A matrix does not say how it was sampled, so nothing here has an interval."""

    def __init__(self, sample: Sample) -> None:
        super().__init__(Config.parse({"experiment": "solve"}, None))  # it only names the kind
        self._sample = sample

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """A row for each strategy, best first."""
        return self._ranking()

    @property
    def headline(self) -> str:
        return (
            f"The equilibrium is {self._equilibrium_in_words()}. No strategy wins more than "
            f"{0.5 + self.exploitability:.2%} against it.{self._tie_note()}"
        )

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

    def details(self) -> dict[str, Any]:
        return {
            **self._equilibrium_findings(),
            "strategies": self.strategies,
            "ranking": self.table.to_dict("records"),
            **self._relations(),
        }


def solve(matrix: MatrixLike) -> Solution:
    """Find the equilibrium and rankings of a two-player game, from its win rates.

    Parameters
    ----------
    matrix
        The chances that the row beats the column, as fractions or percentages: a CSV file, a
        result folder that holds `payoffs.csv`, a DataFrame, or a square array. The diagonal is
        ignored, and columns are matched to rows by name.

    Examples
    --------
    >>> unolab.solve([[0.5, 0.6], [0.4, 0.5]]).equilibrium
    {'0': 1.0}
    """
    return Solution(win_rates(matrix))
