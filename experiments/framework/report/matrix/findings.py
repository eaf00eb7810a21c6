"""What results that rest on a matrix have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis import nash, ratings, structure
from unolab.experiments.analysis.certificate import Certificate
from unolab.experiments.analysis.sample import RESAMPLES, Sample
from unolab.experiments.framework.report.display import Shown, shows, table
from unolab.experiments.framework.report.export.gambit import NormalForm
from unolab.experiments.framework.report.matrix.sections import (
    COLUMNS,
    frame_of,
    matrix_frame,
    ranked,
    ranking_section,
    ranking_table,
)
from unolab.experiments.framework.report.parts import Section, Table
from unolab.experiments.framework.report.result import checked_top
from unolab.experiments.framework.text import at_most, mixture

RARELY = 0.025  # strategies in fewer resamples than this are not listed
EXPORTED_COLUMNS = 3  # beside the rank and the name: what fits the width of a page
TIED = "Several equilibria tie, as with duplicate strategies; this is the maximum-entropy one."


class MatrixFindings(ABC):
    """For any number of players."""

    _sample: Sample

    @property
    def strategies(self) -> list[str]:
        return list(self._sample.names)

    @property
    def payoffs(self) -> pd.DataFrame:
        """The chance that the row wins at a table full of the column."""
        return matrix_frame(self._sample)

    def matrix(self, top: int | None = None) -> pd.DataFrame:
        """`payoffs` under the names that people see, best first; with `top`, among so many."""
        names = list(self._leaders(top)["strategy"])
        short = self._sample.short
        return self.payoffs.loc[names, names].rename(index=short, columns=short)

    @property
    @abstractmethod
    def headline(self) -> str: ...

    @property
    @abstractmethod
    def ranking(self) -> pd.DataFrame:
        """A row for each strategy, best first. `x_low` and `x_high` bound `x` at 95%."""

    @property
    def table(self) -> pd.DataFrame:
        return self.ranking.reset_index()

    @cached_property
    def dominated(self) -> pd.DataFrame:
        """Strategies that another one surely outdoes against every opponent."""
        return pd.DataFrame(structure.dominated(self._sample), columns=structure.Dominance._fields)

    @cached_property
    def cycles(self) -> pd.DataFrame:
        """Up to ten rings in which each strategy surely beats the next, strongest first."""
        return pd.DataFrame(structure.cycles(self._sample), columns=structure.Cycle._fields)

    def _leaders(self, top: int | None) -> pd.DataFrame:
        return self.ranking.iloc[: checked_top(top)]

    def _mixture(self, weights: Mapping[str, float], style: str = ".1%") -> str:
        return mixture({self._sample.short(name): weights[name] for name in weights}, style)

    def _relations(self) -> dict[str, Any]:
        return {
            "dominated": self.dominated.to_dict("records"),
            "cycles": self.cycles.to_dict("records"),
        }

    def _main_table(self, top: int | None) -> tuple[Table, str]:
        sample, ranking = self._sample, self.ranking
        # A cut never hides a part of the equilibrium.
        is_shown = np.arange(len(ranking)) < (top or len(ranking))
        leaders = ranking[is_shown | (ranking.get("equilibrium_weight", 0) > 0)]
        columns = [name for name in COLUMNS if name in leaders and name != "rounds"]
        table = ranking_table(sample, leaders, columns[:EXPORTED_COLUMNS])
        names = map(sample.short, leaders["strategy"])
        rows = [(row[0], name, *row[2:]) for row, name in zip(table.rows, names, strict=True)]
        caption = f"The best {len(rows)} of {len(self.ranking)}. " * (len(rows) < len(self.ranking))
        caption += "Intervals are at 95%. " * (not sample.is_exact)
        return Table(table.columns, rows), caption + self.headline

    def _game_of(self, payoffs: Floats) -> NormalForm:
        """Return the game of these payoffs, with its strategies in the order of the ranking."""
        names = self.ranking["strategy"]
        order = list(map(self.strategies.index, names))
        played = self.ranking["equilibrium_weight"].to_numpy() > 0
        in_order = payoffs[np.ix_(*[order] * payoffs.ndim)]
        return NormalForm(list(map(self._sample.short, names)), in_order, played)


class PairFindings(MatrixFindings):
    """For two players."""

    @property
    def equilibrium(self) -> dict[str, float]:
        """The weight of each strategy that it plays, heaviest first."""
        return nash.by_weight(self._sample.names, self._solved.weights)

    @property
    def exploitability(self) -> float:
        """How far above one half the best reply to the equilibrium wins, in this matrix."""
        return self._solved.exploitability

    @cached_property
    def dynamics(self) -> pd.DataFrame:
        """Each strategy's share over time, under replicator dynamics from an even start."""
        times, shares = structure.replicator(self._sample.matrix, self._solved.weights)
        return pd.DataFrame(shares, pd.Index(times, name="time"), self.strategies)

    @cached_property
    def _solved(self) -> nash.Equilibrium:
        return nash.equilibrium(self._sample.matrix)

    def _ranking(self, **more_columns: Any) -> pd.DataFrame:
        sample, weights = self._sample, self._solved.weights
        columns = {
            "equilibrium_weight": weights,
            "win_rate_vs_equilibrium": sample.shares(sample.wins @ weights, exact=weights == 1),
            "mean_win_rate": ratings.mean_win_rates(sample),
            **more_columns,
            "elo": ratings.elo(sample),
            "alpha_rank": ratings.alpha_ranks(sample),
        }
        order = ["win_rate_vs_equilibrium", "equilibrium_weight", "mean_win_rate"]
        return ranked(frame_of(sample, columns), order)

    def _ranking_section(self, ranking: pd.DataFrame) -> Section:
        panels, played = ["win_rate_vs_equilibrium", "mean_win_rate"], list(self.equilibrium)
        return ranking_section(self._sample, ranking, panels, played, "in the equilibrium")

    def _sureness(self, sure: Certificate, verdict: str) -> Section:
        weights = self.equilibrium
        text = f"The equilibrium is {verdict}."
        if sure.nearest_rival and sure.margin:
            text += (
                f" Its nearest rival, {self._sample.short(sure.nearest_rival)}, falls short of "
                f"one half against it by {sure.margin:z.2%}."
            )
        text += (
            f" With 95% confidence, none of these strategies wins more than "
            f"{0.5 + sure.regret_bound:.2%} against it."
        )
        rows = [
            (self._sample.full(name), f"{weights.get(name, 0):.1%}", f"{frequency:.0%}")
            for name, frequency in sure.support_frequency.items()
            if name in weights or frequency >= RARELY
        ]
        columns = ("strategy", "weight", f"played in, of {RESAMPLES} resamples")
        return Section("How sure is it?", text, Table(columns, rows), brief=True)

    def _equilibrium_in_words(self) -> str:
        weights = self.equilibrium
        if len(weights) == 1:
            return self._sample.full(next(iter(weights)))
        return f"a mixture of {self._mixture(weights)}"

    def _equilibrium_findings(self) -> dict[str, Any]:
        return {
            "equilibrium": self.equilibrium,
            "exploitability": self.exploitability,
            "equilibrium_is_unique": self._solved.unique,
        }

    def _game(self) -> NormalForm:
        return self._game_of(self._sample.matrix)

    def _tie_note(self) -> str:
        return "" if self._solved.unique else f" {TIED}"


@shows(Certificate)
def _certificate(sure: Certificate) -> Shown:
    text = (
        f"The equilibrium is {sure.verdict}. With 95% confidence, no strategy gains more than "
        f"{at_most(sure.regret_bound)} against it."
    )
    if sure.nearest_rival and sure.margin:
        rival = sure.naming.short(sure.nearest_rival)
        text += f" Its nearest rival, {rival}, falls short by {sure.margin:z.2%}."
    rows = [(sure.naming.full(n), f"{share:.0%}") for n, share in sure.support_frequency.items()]
    return Shown(text, [table(("strategy", "played in, of the resamples"), rows)])
