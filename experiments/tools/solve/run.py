"""`unolab.solve`, which picks the reader for a source, and the `Solution` that it returns."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from unolab.engine.errors import InputError, brief
from unolab.experiments.analysis.certificate import Certificate
from unolab.experiments.analysis.ratings import (
    alpha_rank,
    bradley_terry,
    resampled,
    widened_by_odds,
)
from unolab.experiments.analysis.sample import Sample
from unolab.experiments.framework.config.document import YAML_SUFFIX
from unolab.experiments.framework.config.model import Config
from unolab.experiments.framework.report.parts import Section, Summary
from unolab.experiments.framework.report.populations import PopulationFindings
from unolab.experiments.framework.report.result import Result
from unolab.experiments.framework.running import load
from unolab.experiments.framework.storage.formats import data_of
from unolab.experiments.framework.text import counted, decoded, read_bytes
from unolab.experiments.learning.psro import PsroResult
from unolab.experiments.match.result import MatchResult
from unolab.experiments.tools.solve import cells, gambit
from unolab.experiments.tools.solve.counts import CountedSample, MatchSample
from unolab.experiments.tools.solve.matrix import (
    by_name,
    by_short_name,
    named_matrix,
    unheaded_matrix,
)
from unolab.experiments.tools.solve.pairs import list_of_pairs
from unolab.experiments.tools.solve.rates import Options, Table, win_rates
from unolab.strategies.framework.files import expanded

MAX_COUNTED = 200  # More strategies get no intervals, since each resample must be solved.


class Solution(PopulationFindings, Result[Config]):
    """The equilibrium and rankings of a table. Only counts of games give it a `certificate`.

    Attributes
    ----------
    reading
        A sentence on how the table was read.
    certificate
        How sure the equilibrium is, or None if the table has no counts of games.
    pairs
        Only with counts of games, a frame of the pairs, first those that most need more games.
    """

    certificate: Certificate | None = None

    def __init__(self, sample: Sample, notes: list[str]) -> None:
        super().__init__(Config.parse({"experiment": "solve"}, None))  # Every result has a config.
        self._sample = sample
        size = counted(len(sample.names), "strategy", "strategies")
        self.reading = f"Read {size}: {'; '.join(notes)}."

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """A row for each strategy, best first."""
        return self._ranking()

    @property
    def headline(self) -> str:
        """The equilibrium, and how sure it is."""
        return (
            f"The equilibrium is {self._equilibrium_in_words()}. {self._certainty}"
            f"{self._tie_note()}"
        )

    @property
    def _certainty(self) -> str:
        return "This takes the table as exact, and allows for no sampling noise."

    def sections(self) -> list[Section]:
        """Return the report: how the table was read, the ratings, the figures and the cycles."""
        (cycles, dominated), everyone = self._relations_sections(), self._ratings_section()
        return [
            Section("Input", self.reading, brief=True),
            replace(self._ranking_section(), text=everyone.text, table=everyone.table),
            self._heat_map_section(),
            *self._population_sections(),
            replace(cycles, brief=True),
            replace(dominated, table=None, brief=True),
        ]

    def details(self) -> Summary:
        """Return the keys of the summary."""
        sure = {"certificate": data_of(self.certificate)} if self.certificate else {}
        return {"reading": self.reading} | self._matrix_details() | sure


class CountedSolution(Solution):
    """The solution of a table with counts of games, which has intervals and a certificate."""

    _sample: CountedSample

    @cached_property
    def certificate(self) -> Certificate:  # type: ignore[override]
        """How sure the equilibrium is. Its `more_rounds` are games."""
        return self._sample.certify(self._solved)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """A row for each strategy, best first. `x_low` and `x_high` bound a column `x` at 95%."""
        sample, size = self._sample, len(self.strategies)
        means = sample.against((1 - np.eye(size)) / (size - 1))
        elo = resampled(bradley_terry, sample.matrix, sample.resamples())
        return self._ranking(
            win_rate_vs_equilibrium=sample.against(self._solved.weights),
            mean_win_rate=means,
            # Resamples of few games pull the ratings together, so their intervals are widened.
            elo=widened_by_odds(elo, means),
            alpha_rank=resampled(alpha_rank, sample.matrix, sample.resamples()),
        )

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """A row for each pair, starting with those whose next game would remove the most doubt."""
        sample, upper = self._sample, np.triu_indices(len(self.strategies), 1)
        pairs = pd.DataFrame(combinations(sample.names, 2), columns=["strategy", "opponent"])
        columns = ["games", "win_rate", "win_rate_low", "win_rate_high"]
        pairs[columns] = np.dstack([sample.games, *sample.pairs()])[upper]
        needs = sample.doubts(self._solved.weights) / (sample.games + 2)
        return pairs.take(np.argsort(-needs[upper], kind="stable")).reset_index(drop=True)

    @property
    def _certainty(self) -> str:
        if self.certificate.settled:
            return "This is settled."
        one, other, games, *_ = self.pairs.iloc[0]
        return (
            f"This is {self.certificate.verdict} a pair. More games would tell most between {one} "
            f"and {other}, who have played {games:,.0f}."
        )

    def sections(self) -> list[Section]:
        """Return the report, with the certificate after the ratings."""
        reading, ranking, *rest = super().sections()
        return [reading, ranking, self._sureness(self.certificate, self.certificate.verdict), *rest]

    def details(self) -> Summary:
        """Return the keys of the summary, with the pairs in the order of their need for games."""
        neediest = list(self.pairs.iloc[0, :2])
        return super().details() | {"most_needs_games": neediest, "pairs": self.pairs}


class TournamentSolution(Solution):
    """The solution of a stored tournament, which passes on what the run itself has found."""

    def __init__(self, run: Any, notes: list[str]) -> None:
        super().__init__(run._sample, notes)
        self._run, self._solved = run, run._solved
        self.certificate, self.ranking = run.certificate, run.ranking

    @property
    def headline(self) -> str:
        """The run's own headline."""
        return str(self._run.headline)

    def sections(self) -> list[Section]:
        """Return the run's own report, after the line on what was read."""
        return [Section("Input", self.reading, brief=True), *self._run.sections()]

    def warnings(self) -> list[str]:
        """Return the run's own warnings."""
        return list(self._run.warnings())


def solve(
    matrix: str | os.PathLike[str] | pd.DataFrame | ArrayLike,
    *,
    average: bool = False,
    unplayed: float | None = None,
    values: str | None = None,
    layout: str | None = None,
    column: str | None = None,
    sheet: str | None = None,
    ignore: str | Sequence[str] | None = None,
) -> Solution:
    """Find the equilibrium and rankings of a two-player game, from a table of its results.

    The result's `reading` says how the table was read. With counts of games it also has
    intervals, a `certificate`, and `pairs`, which starts with those that most need more games.

    Parameters
    ----------
    matrix
        How each row fares against each column, a row for each pair, or a row for each game: a text
        file, an `.xlsx` workbook, a Parquet file, a Gambit `.nfg`, a DataFrame, or a square array.
        Or the result folder of a run with two sides.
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
        The column of results in a list, if its heading is not known or there are several.
    sheet
        The sheet to use, in a workbook that has several tables.
    ignore
        The names of columns, or of a matrix's rows, to leave out.

    Examples
    --------
    >>> unolab.solve([[0.5, 0.6], [0.4, 0.5]]).equilibrium
    {'0': 1.0}
    >>> unolab.solve([[50, 43], [63, 50]], average=True).equilibrium
    {'1': 1.0}
    """
    ignored = [ignore] if isinstance(ignore, str) else ignore or ()
    options = Options(average, unplayed, values, layout, column, sheet, ignored)
    if not isinstance(matrix, str | os.PathLike):
        return _solve_table(_table_of(cells.sheet_of_frame(matrix), options), options)
    path = expanded(matrix)
    if os.path.isdir(path):  # noqa: PTH112  (Unlike `Path.is_dir`, it survives overlong names.)
        return _solve_run(path)
    if YAML_SUFFIX.search(path.name):
        raise InputError(
            f"{path} is a config, which is for `unolab run`, even with `experiment: exact`. "
            "`solve` takes a table of results"
        )
    # A run's `payoffs.csv` has no counts, so its folder is solved instead, unless it was edited.
    is_stored = path.name == "payoffs.csv" and path.with_name("store.npz").exists()
    run = _solve_run(path.parent) if is_stored else None
    data = read_bytes(path, cells.MAX_BYTES)
    try:
        solution = _solve_table(_read(data, options), options)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return run if run and run.payoffs.round(9).equals(solution.payoffs.round(9)) else solution


def _read(data: bytes, options: Options) -> Table:
    """Return the table in a file, whose first bytes tell its format."""
    if data.startswith(b"PK\x03\x04"):  # A workbook is a zip file.
        name, sheet = cells.sheet_of_workbook(data, options.sheet)
        table = _table_of(sheet, replace(options, sheet=None))
        table.notes.insert(0, f"the sheet {brief(name)}")
        return table
    if data.startswith(b"PAR1"):  # A Parquet file.
        return _table_of(cells.sheet_of_parquet(data), options)
    if gambit.START.match(text := decoded(data, "it")):
        return gambit.gambit_game(text)
    return _table_of(cells.sheet_of_text(text), options)


def _table_of(sheet: cells.Sheet, options: Options) -> Table:
    """Return the table in a sheet. The readers are tried from the surest to the least sure."""
    if options.sheet:
        raise InputError("--sheet is for a workbook, and this is none")
    matrix = named_matrix(sheet, by_name, options)
    if not matrix and (table := list_of_pairs(sheet, options)):
        return table
    if options.column:
        raise InputError("--column is for a list: two columns of names, under a header")
    return matrix or named_matrix(sheet, by_short_name, options) or unheaded_matrix(sheet, options)


def _solve_table(table: Table, options: Options) -> Solution:
    """Return the solution of a table, with intervals if it has counts of games."""
    rates, size = win_rates(table, options), len(table.names)
    if table.draws is not None and size > MAX_COUNTED:
        table.notes.append(f"no intervals, which are for up to {MAX_COUNTED} strategies")
    elif table.draws is not None and size > 1:
        sample = CountedSample.of(table.names, rates, np.nan_to_num(table.numbers), table.draws)
        return CountedSolution(sample, table.notes)
    return Solution(Sample.exact(table.names, rates), table.notes)


def _solve_run(folder: Path) -> Solution:
    """Return the solution of a result folder, from the counts and under the names of its run."""
    run = load(folder)
    notes = [f"the counts of the {run.config.experiment} in {folder}"]
    if isinstance(run, PopulationFindings):
        return TournamentSolution(run, notes)
    if isinstance(run, PsroResult):
        rates = run.payoffs.to_numpy()
        sample = CountedSample.of(
            list(run.payoffs.index), rates, rates * run.config.payoff_rounds, 0 * rates
        )
    elif isinstance(run, MatchResult) and run.config.sides == 2 and run.config.rotate:
        # The seats alternate between the two sides, and a side may be a team of two strategies.
        names = [" + ".join(dict.fromkeys(run.strategies[side::2])) for side in (0, 1)]
        if names[0] == names[1]:
            raise InputError(f"in {folder}, {names[0]} meets only itself")
        rate = run.win_rates[0]
        rates = np.array([[0.5, rate.estimate], [1 - rate.estimate, 0.5]])
        sample = MatchSample.of(names, rates, rates * run.rounds, 0 * rates, rate=rate)
    else:
        raise InputError(
            f"{folder} holds no game between two sides. `solve` takes a tournament, a psro run or "
            "a match with rotating seats, none of more than two sides, or one such run of a sweep"
        )
    return CountedSolution(replace(sample, naming=run.config.naming), notes)
