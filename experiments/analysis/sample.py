"""A matrix of win rates together with the counts behind it, which say how far to trust it.

With two players, a cell is the row's win rate against the column. With more, it is the win rate of
one *deviant*, the row, among copies of the column, which is called the *field*. `intervals.py`
explains blocks and thin samples.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.experiments.analysis.intervals import (
    CONFIDENCE,
    SHARE,
    Estimates,
    Mask,
    Means,
    critical_t,
)
from unolab.experiments.analysis.naming import Naming
from unolab.experiments.analysis.nash import equilibrium

RESAMPLES = 200
AT_A_TIME = 10  # Resamples that one matrix product makes.
# Two strategies that tie on this many deals differ by less than 0.001, by the rule of three.
DEALS_TO_TIE = 3000
ROUNDING = 1e-12  # A smaller difference between win rates is only a rounding error.


@dataclass(frozen=True)
class Sample:
    """The wins of each strategy against each other one, block by block."""

    names: Sequence[str]
    wins: Floats  # [block, row, column]
    rounds: Floats  # [block]: the number of rounds in each cell.
    players: int = 2
    naming: Naming = field(default_factory=Naming)
    is_exact: bool = False

    @classmethod
    def exact(cls, names: Sequence[str], matrix: Floats) -> Self:
        """Return a sample for a matrix that comes without counts, and so gets no intervals."""
        return cls(names, matrix[None], np.ones(1), is_exact=True)

    @cached_property
    def matrix(self) -> Floats:
        """The win rates over all blocks."""
        return np.asarray(self.wins.sum(axis=0) / self.rounds.sum())

    @property
    def fair_share(self) -> float:
        """The win rate of each of several equal players."""
        return 1 / self.players

    @property
    def total_rounds(self) -> int:
        """The number of rounds in each cell."""
        return int(self.rounds.sum())

    @property
    def deals(self) -> float:
        """The number of deals in each cell. Each is played from every seat."""
        return self.total_rounds / self.players

    def first(self, count: int) -> Self:
        """Return the game among the first `count` strategies alone."""
        return replace(self, names=self.names[:count], wins=self.wins[:, :count, :count])

    def means(self, totals: Floats) -> Means:
        """Return the rates per round of any `totals[block, ...]`, such as a sum of cells."""
        return Means(totals, self.rounds, self.players)

    def shares(self, totals: Floats, exact: Mask | bool = False) -> Estimates:
        """Return win rates with their intervals. Those marked `exact` hold by symmetry."""
        found = self.means(totals).estimates(SHARE)
        return Estimates(*np.where(exact, found.estimate, found).clip(0, 1))

    def cells(self, order: Sequence[int]) -> Estimates:
        """Return the win rates among some strategies, in this order, with their intervals."""
        rows = [
            self.shares(self.wins[:, row, order], np.equal(order, row) | self.is_exact)
            for row in order
        ]
        return Estimates(*np.stack(rows, axis=1))

    def cautious_errors(self, totals: Floats) -> Floats:
        """Return standard errors for verdicts: as if one more round had gone each way.

        Two strategies that play almost alike differ in few deals, and a handful of those that
        agree would otherwise look like certainty.
        """
        if self.is_exact:
            return np.zeros(totals.shape[1:])
        return np.asarray(np.hypot(self.means(totals).error, 2**0.5 / self.total_rounds))

    def critical(self, among: int = 1, confidence: float = CONFIDENCE) -> float:
        """Return the half-width, in standard errors, at which `among` intervals hold at once.

        The risk is split evenly between them, which is Bonferroni's correction.
        """
        return critical_t(len(self.rounds), 1 - (1 - confidence) / max(among, 1))

    def surely_wins(self) -> Mask:
        """Return the cells that lie above the fair share, with 95% confidence in all at once."""
        size = len(self.names)
        tests = size * (size - 1) // (2 if self.players == 2 else 1)
        doubt = self.critical(tests) * self.cautious_errors(self.wins)
        return self.matrix - self.fair_share > doubt + ROUNDING

    def surely_outdone(self, rivals: Ints) -> Mask:
        """Return whether each strategy's rival surely does better than it against every column.

        The test allows for each rival having been picked from all the other strategies.
        """
        errors = [
            self.cautious_errors(self.wins[:, r] - self.wins[:, i]) for i, r in enumerate(rivals)
        ]
        doubt = self.critical(len(rivals) - 1) * np.array(errors)
        return np.asarray((self.matrix[rivals] - self.matrix > doubt + ROUNDING).all(axis=1))

    def resamples(self) -> Iterator[Floats]:
        """Yield matrices from blocks drawn with replacement. The draws are the same every time."""
        blocks, random = len(self.rounds), np.random.default_rng(0)
        counts = random.multinomial(blocks, [1 / blocks] * blocks, RESAMPLES)
        for weights in np.split(counts / (counts @ self.rounds)[:, None], RESAMPLES // AT_A_TIME):
            # One product for each row needs no copy of `wins`, which may be a slice of an array.
            yield from (weights @ self.wins.swapaxes(0, 1)).swapaxes(0, 1)

    @cached_property
    def equilibria(self) -> Floats:
        """The weights [resample, strategy] of each resample's equilibrium, for two players."""
        played = equilibrium(self.matrix).weights > 0
        return np.array([equilibrium(matrix, played).weights for matrix in self.resamples()])
