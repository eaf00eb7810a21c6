"""What a result says about a matrix of win rates, whether it was played or given to `solve`.

The matrix is a `Sample`: a cell is the row's chance of winning at a table whose other seats all
play the column. `MatrixFindings` adds to a result the frames and report sections that any such
matrix has, and `PairFindings` adds the equilibrium of a two-player one. `populations.py` extends
that, and the mathematics is in `analysis/`.
"""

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
from unolab.experiments.framework.report import figures
from unolab.experiments.framework.report.export.gambit import NormalForm
from unolab.experiments.framework.report.frames import (
    FORMATS,
    LEADERS,
    attributes,
    frame_of,
    heading,
    leaders_note,
    ranked,
    ranking_table,
    square_frame,
    tabulate,
)
from unolab.experiments.framework.report.parts import (
    Chart,
    Section,
    Shown,
    Summary,
    Table,
    drawing,
    shows,
    table,
)
from unolab.experiments.framework.report.result import checked_top
from unolab.experiments.framework.text import at_most, mixture

RARELY = 0.025  # A strategy that is played in a smaller share of the resamples is not listed.
EXPORTED_COLUMNS = 3  # This many fit the width of a page, beside the rank and the name.
INTERVALS = "Any intervals are at 95%."
TIED = "Several equilibria tie, and this is the one with the most even weights."


class MatrixFindings(ABC):
    """A mixin for a `Result` that has a `_sample` and a `ranking`, for any number of players."""

    _sample: Sample

    @property
    @abstractmethod
    def headline(self) -> str:
        """The finding, in a sentence or two."""

    @property
    @abstractmethod
    def ranking(self) -> pd.DataFrame:
        """A row for each strategy, best first. `x_low` and `x_high` bound a column `x` at 95%."""

    @property
    def strategies(self) -> list[str]:
        """The names of the strategies, in the order in which they were listed."""
        return list(self._sample.names)

    @property
    def payoffs(self) -> pd.DataFrame:
        """The chance that the row wins at a table full of the column."""
        return square_frame(self._sample, self._sample.matrix)

    def matrix(self, top: int | None = None) -> pd.DataFrame:
        """Return `payoffs` with the best strategy first and, with `top`, among only so many."""
        names = list(self.ranking["strategy"])[: checked_top(top)]
        return self.payoffs.loc[names, names]

    @property
    def table(self) -> pd.DataFrame:
        """The ranking, with `rank` as a column."""
        return self.ranking.reset_index()

    @cached_property
    def dominated(self) -> pd.DataFrame:
        """The strategies that another one surely outdoes against every opponent."""
        return structure.dominated(self._sample)

    @cached_property
    def cycles(self) -> pd.DataFrame:
        """Up to ten rings in which each strategy surely beats the next, the strongest first."""
        return structure.cycles(self._sample)

    @property
    def _order(self) -> list[int]:
        """The index of each strategy in the sample, in the order of the ranking."""
        return list(map(self.strategies.index, self.ranking["strategy"]))

    def _matrix_details(self) -> Summary:
        """Return the keys of the summary that come from the matrix."""
        return attributes(self, "strategies", "dominated", "cycles") | {"ranking": self.table}

    def _main_table(self, top: int | None) -> tuple[Table, str]:
        """Return the ranking to export. A cut by `top` never hides a part of the equilibrium."""
        ranking = self.ranking
        is_best = ranking.index <= (top or len(ranking))
        leaders = ranking[is_best | (ranking.get("equilibrium_weight", 0) > 0)]
        columns = [name for name in FORMATS if name in ranking and name != "rounds"]
        caption = f"{len(leaders)} of {len(ranking)} strategies. {INTERVALS} {self.headline}"
        return ranking_table(leaders, columns[:EXPORTED_COLUMNS]), caption

    def _game_of(self, payoffs: Floats) -> NormalForm:
        """Return the game of these payoffs, with its strategies in the order of the ranking."""
        in_order = payoffs[np.ix_(*[self._order] * payoffs.ndim)]
        played = self.ranking["equilibrium_weight"].to_numpy() > 0
        return NormalForm(list(self.ranking["strategy"]), in_order, played)

    def _leaders_section(self, columns: list[str], marked: Mapping[str, list[str]]) -> Section:
        """Show the ranking by two of its columns. `marked` is as in `figures.dots`."""
        ranking = self.ranking
        titles = {column: heading(column) for column in columns}
        draw = drawing(figures.dots, ranking, titles, "win rate", self._sample.fair_share, marked)
        chart = Chart("ranking", draw, f"Win rates. The dotted line is a fair share. {INTERVALS}")
        shown = [column for column in (columns[0], "rounds", columns[1]) if column in ranking]
        table = ranking_table(ranking[:LEADERS], shown)
        return Section("Ranking", leaders_note(ranking), table, [chart], brief=True)

    def _ratings_section(self) -> Section:
        """Show every column of the ranking, for every strategy."""
        text = (
            f"Alpha-Rank is the share of the time for which {ratings.POPULATION} players, who copy "
            f"whoever wins more, all play that strategy (at alpha = {ratings.ALPHA:g})."
        )
        if self._sample.is_exact:
            text += " The matrix is taken as exact, so small gaps may be its sampling noise."
        else:
            text += " Intervals are at 95%."
        columns = [column for column in FORMATS if column in self.ranking]
        return Section("Every rating", text, ranking_table(self.ranking, columns))

    def _heat_map_section(self, with_intervals: bool = False) -> Section:
        """Show the matrix and, for cells that differ in size, how far each can be trusted."""
        sample = self._sample
        caption = (
            "How often the row wins when all its opponents play the column: light is above "
            f"{sample.fair_share:.1%}, and dark below. Strategies are in the order of the ranking."
        )
        if with_intervals:
            caption += " Most cells have few rounds, and a hatched one may be above or below."
        draw = drawing(figures.heat_map, sample, self._order, with_intervals)
        return Section("Who beats whom", charts=[Chart("heat-map", draw, caption)])

    def _relations_sections(self) -> list[Section]:
        """Show the cycles, and then the dominated strategies."""
        surely = "" if self._sample.is_exact else "significantly "
        rings = [(" > ".join([*ring, ring[0]]), f"{by:.2%}") for ring, by in self.cycles.to_numpy()]
        cycles = (
            f"{'The strongest cycles' if rings else 'There is no cycle'} in which each "
            f"strategy {surely}{'beats' if self._sample.players == 2 else 'invades'} the next."
        )
        dominated = (
            f"For {len(self.dominated) or 'none'} of the {len(self.strategies)}, another strategy "
            f"does {surely}better against every opponent."
        )
        pairs = tabulate(self.dominated, "strategy", "dominated_by", margin=".2%")
        return [
            Section("Cycles", cycles, Table(("cycle", "weakest margin"), rings)),
            Section("Dominated strategies", dominated, pairs),
        ]


class PairFindings(MatrixFindings):
    """The findings of a two-player matrix, which is a zero-sum game with an equilibrium."""

    @property
    def equilibrium(self) -> dict[str, float]:
        """The weight of each strategy that the equilibrium plays, the heaviest first."""
        return self._sample.naming.mapping(nash.by_weight(self.strategies, self._solved.weights))

    @property
    def exploitability(self) -> float:
        """How far above one half the best reply to the equilibrium wins, in this matrix."""
        return self._solved.exploitability

    @cached_property
    def _solved(self) -> nash.Equilibrium:
        return nash.equilibrium(self._sample.matrix)

    def _ranking(self, **more_columns: Any) -> pd.DataFrame:
        """Rank the strategies by their win rate against the equilibrium.

        `more_columns` stand before the ratings. One with the name of a usual column replaces it.
        """
        sample, weights = self._sample, self._solved.weights
        columns = {
            "equilibrium_weight": weights,
            "win_rate_vs_equilibrium": sample.shares(sample.wins @ weights, exact=weights == 1),
            "mean_win_rate": ratings.mean_win_rates(sample),
            **more_columns,
            "elo": ratings.elo(sample),
            "alpha_rank": ratings.alpha_rank_estimates(sample),
        }
        order = ["win_rate_vs_equilibrium", "equilibrium_weight", "mean_win_rate"]
        return ranked(frame_of(sample, columns | more_columns), order)

    def _matrix_details(self) -> Summary:
        answer = attributes(self, "equilibrium", "exploitability")
        return answer | {"equilibrium_is_unique": self._solved.unique} | super()._matrix_details()

    def _game(self) -> NormalForm:
        return self._game_of(self._sample.matrix)

    def _equilibrium_in_words(self) -> str:
        """Name the equilibrium for a headline."""
        words = mixture_with_aliases(self._sample, self.equilibrium)
        return words if len(self.equilibrium) == 1 else f"a mixture of {words}"

    def _tie_note(self) -> str:
        """Return the sentence that ends a headline if there are other equilibria."""
        return "" if self._solved.unique else f" {TIED}"

    def _ranking_section(self) -> Section:
        marked = {"in the equilibrium": list(self.equilibrium)}
        return self._leaders_section(["win_rate_vs_equilibrium", "mean_win_rate"], marked)

    def _sureness(self, sure: Certificate, verdict: str, advice: str = "") -> Section:
        """Show how sure the equilibrium is. `verdict` is the certificate's, in the run's units."""
        weights = self.equilibrium
        rows = [
            (name, f"{weights.get(name, 0):.1%}", f"{frequency:.0%}")
            for name, frequency in sure.support_frequency.items()
            if frequency >= RARELY or name in weights
        ]
        table = Table(("strategy", "weight", "resamples that play it"), rows)
        text = (
            f"{_certificate_in_words(sure, verdict)} To see what other luck might give, it was "
            f"solved again on {RESAMPLES} resamples: random draws from the same results.{advice}"
        )
        return Section("How sure is it?", text, table, brief=True)


def mixture_with_aliases(sample: Sample, weights: Mapping[str, float]) -> str:
    """Put a mixture into words for a headline, with any aliases in brackets."""
    return mixture({sample.naming.with_alias(name): weights[name] for name in weights})


def _certificate_in_words(sure: Certificate, verdict: str) -> str:
    text = f"The equilibrium is {verdict}."
    if sure.reason:
        text += f" The reason is that {sure.reason}."
    if sure.nearest_rival and sure.margin:
        text += (
            f" Its nearest rival, {sure.nearest_rival}, falls short of one half against it by "
            f"{sure.margin:z.2%}."
        )
    return (
        f"{text} With 95% confidence, no strategy that took part wins more than "
        f"{at_most(0.5 + sure.regret_bound)} against it."
    )


@shows(Certificate)
def _show_certificate(sure: Certificate) -> Shown:
    rows = [(name, f"{share:.0%}") for name, share in sure.support_frequency.items()]
    frequencies = table(("strategy", "resamples that play it"), rows)
    return Shown(_certificate_in_words(sure, sure.verdict), [frequencies])
