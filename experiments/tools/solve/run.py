"""`unolab.solve`: the equilibrium and rankings of anyone's matrix."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from unolab.experiments.analysis import structure
from unolab.experiments.analysis.certificate import Certificate
from unolab.experiments.analysis.sample import Sample
from unolab.experiments.framework.config.model import Config
from unolab.experiments.framework.report.matrix import PairFindings, frame_of, ranked
from unolab.experiments.framework.report.parts import Section
from unolab.experiments.framework.report.result import Result
from unolab.experiments.framework.storage.formats import data_of
from unolab.experiments.tools.solve.counts import MAX_COUNTED, RISK, CountedSample
from unolab.experiments.tools.solve.matrix import MatrixLike, read
from unolab.experiments.tools.solve.reading.table import Choices


class Solution(PairFindings, Result[Config]):
    """Win rates do not say how they were sampled, so only counts of games give intervals."""

    def __init__(self, sample: Sample, reading: str = "") -> None:
        super().__init__(Config.parse({"experiment": "solve"}, None))  # it only names the kind
        self._sample = sample
        self.reading = reading  # how the table was read, in one line

    @property
    def certificate(self) -> Certificate | None:
        """How sure the equilibrium is, if the table has counts."""
        return None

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
        cycles, dominated = self._relations_sections()
        everyone = self._ratings_section()
        return [
            Section("Input", self.reading, brief=True),
            replace(self._ranking_section(), text=everyone.text, table=everyone.table),
            self._heat_map_section(),
            self._dynamics_section(),
            replace(cycles, brief=True),
            replace(dominated, table=None, brief=True),
        ]

    def details(self) -> dict[str, Any]:
        return {"reading": self.reading} | self._matrix_details()


class CountedSolution(Solution):
    _sample: CountedSample

    @cached_property
    def certificate(self) -> Certificate:
        return self._sample.certify(self._solved)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        sample, weights = self._sample, self._solved.weights
        columns = {
            "equilibrium_weight": weights,
            "win_rate_vs_equilibrium": sample.against(weights),
            "mean_win_rate": sample.mean_win_rates,
            "elo": sample.elo(),
            "alpha_rank": sample.alpha_ranks(),
        }
        order = ["win_rate_vs_equilibrium", "equilibrium_weight", "mean_win_rate"]
        return ranked(frame_of(sample, columns), order)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """A row for each pair, first the one that most needs more games."""
        sample, names = self._sample, np.array(self.strategies, object)
        rows, columns = np.triu_indices(len(names), 1)
        order = np.argsort(-sample.needs(self._solved.weights)[rows, columns], kind="stable")
        cells = rows[order], columns[order]
        rates = (part[cells] for part in sample.pairs())
        return pd.DataFrame(
            {
                "strategy": names[cells[0]],
                "opponent": names[cells[1]],
                "games": sample.counts.games[cells],
                **dict(zip(("win_rate", "win_rate_low", "win_rate_high"), rates, strict=True)),
            }
        )

    @cached_property
    def dominated(self) -> pd.DataFrame:
        sample = self._sample
        _, low, high = sample.pairs(RISK / (len(sample.names) - 1))
        place = self.strategies.index
        sure = [
            found
            for found in structure.dominated(Sample.exact(sample.names, sample.matrix))
            if (low[place(found.dominated_by)] > high[place(found.strategy)]).all()
        ]
        return pd.DataFrame(sure, columns=structure.Dominance._fields)

    @cached_property
    def cycles(self) -> pd.DataFrame:
        sure = Sample.exact(self.strategies, self._sample.sure_leads())
        return pd.DataFrame(structure.cycles(sure), columns=structure.Cycle._fields)

    @property
    def headline(self) -> str:
        one, other, games, *_ = self.pairs.iloc[0]
        return (
            f"The equilibrium is {self._equilibrium_in_words()}. This is "
            f"{self._verdict}. More games would tell most "
            f"between {one} and {other}, who have played {games:,.0f}.{self._tie_note()}"
        )

    def sections(self) -> list[Section]:
        reading, ranking, *rest = super().sections()
        text = ranking.text.replace("over blocks of deals", "from the counts of games")
        sureness = self._sureness(self.certificate, self._verdict)
        return [reading, replace(ranking, text=text), sureness, *rest]

    @property
    def _verdict(self) -> str:
        return self.certificate.verdict + " a pair" * (not self.certificate.settled)

    def details(self) -> dict[str, Any]:
        pairs = self.pairs.to_dict("records")
        return super().details() | {
            "certificate": data_of(self.certificate),
            "most_needs_games": [pairs[0]["strategy"], pairs[0]["opponent"]],
            "pairs": pairs,
        }


def solve(
    matrix: MatrixLike,
    *,
    average: bool = False,
    unplayed: float | None = None,
    values: str | None = None,
    layout: str | None = None,
    column: str | None = None,
    sheet: str | None = None,
) -> Solution:
    """Find the equilibrium and rankings of a two-player game, from a table of its match-ups.

    The result's `reading` says how the table was read. With counts of games it also has
    intervals, a `certificate`, and `pairs`, the one that most needs more games first.

    Parameters
    ----------
    matrix
        How each row fares against each column, or a row for each pair: a text file, an `.xlsx`
        workbook, a Gambit `.nfg`, a result folder that holds `payoffs.csv`, a DataFrame, or a
        square array. The diagonal is ignored, and columns are matched to rows by name.
    average
        Average the two records of a pair where they disagree.
    unplayed
        The win rate, from 0 to 1, of the first named of a pair that never met. 0.5 is even.
    values
        What the numbers are, where the table leaves it open: `"fractions"`, `"percent"`,
        `"payoffs"`, `"counts"`, or `"out-of-10"` with any number.
    layout
        Where the names are, if that is open: `"named"`, `"row-names"`, `"column-names"`,
        `"no-names"` or `"pairs"`.
    column
        The column of results to use, in a list of pairs that has several.
    sheet
        The sheet to use, in a workbook that has several tables.

    Examples
    --------
    >>> unolab.solve([[0.5, 0.6], [0.4, 0.5]]).equilibrium
    {'0': 1.0}
    >>> unolab.solve([[50, 43], [63, 50]], average=True).equilibrium
    {'1': 1.0}
    """
    found = read(matrix, Choices(average, unplayed, values, layout, column, sheet))
    names, rates, reading = found.names, found.rates, found.reading
    if found.counts is None or len(names) == 1:
        return Solution(Sample.exact(names, rates), reading)
    if len(names) > MAX_COUNTED:
        reading += f" Intervals are for up to {MAX_COUNTED} strategies, so there are none."
        return Solution(Sample.exact(names, rates), reading)
    return CountedSolution(
        CountedSample(names, rates[None], np.ones(1), counts=found.counts), reading
    )
