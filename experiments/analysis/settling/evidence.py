"""Stages of play, and what their counts prove.

Strategies are numbers. A deal, played from each of N sides, gives a rival *points* against a
column: N for a win, and 1 for an unfinished round. Its *gain* is its share above 1 / N.

A *trial* tests one candidate on deals that had no part in choosing it. Its regret bound is the
highest of its rivals' upper bounds. That fails only if the bound of the one true best rival does,
so the rivals need not share the risk. The candidates do: the k-th gets 1 / (k (k + 1)) of it.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.experiments.analysis.intervals import CONFIDENCE
from unolab.experiments.analysis.settling.sequences import Moments, lower_bound, upper_bound

INVASION_RISK = 0.01  # that any field is wrongly called unstable
REGRET_RISK = 1 - CONFIDENCE - INVASION_RISK  # that any regret bound is ever too low


class Candidate(NamedTuple):
    """A strategy, a mixture or a field. Whole weights keep every count an integer."""

    support: tuple[int, ...]
    weights: tuple[int, ...] = (1,)


@dataclass(frozen=True)
class Stage:
    """Some rivals against some columns, on deals of its own.

    With `weights` it is part of the trial of that mixture of the columns. Without, each column
    stands alone, and the stage can show only that it is beaten.
    """

    rivals: tuple[int, ...]
    columns: tuple[int, ...]
    weights: tuple[int, ...] | None
    deals: int

    @property
    def cells(self) -> Any:
        return np.ix_(self.rivals, self.columns)

    @property
    def candidate(self) -> Candidate | None:
        return Candidate(self.columns, self.weights) if self.weights else None

    def squares(self, points: Ints, sides: int) -> Ints:
        """Of the gains in `points[deal, rival, column]`, as whole numbers."""
        gains = points - sides
        if self.weights:
            gains = gains @ np.array(self.weights)[:, None]
        return gains * gains


class Evidence:
    """It starts from a survey: the `matrix` of win rates on so many `deals`."""

    def __init__(self, matrix: Floats, deals: int, sides: int) -> None:
        self.sides, self.size = sides, len(matrix)
        self.deals = np.full(matrix.shape, deals)  # in each cell, all told
        self._gains = (matrix - 1 / sides) * deals
        self.stages: list[Stage] = []
        self.trials: dict[Candidate, Moments] = {}  # [:, rival], in the order of their beginning
        self._invasions: Moments = np.zeros((3, *matrix.shape))  # [:, deviant, field]
        self.least_gains = np.full(matrix.shape, -1 / sides)  # these hold all at once

    def add(self, stage: Stage, deals: int, points: Floats, squares: Floats) -> None:
        """A stage's first so many deals, with the sums of their points and `Stage.squares`."""
        gains = (points - self.sides * deals) / self.sides**2
        squares = squares / float(self.sides**2 * sum(stage.weights or [1])) ** 2
        self.stages.append(stage)
        self._pool(stage, deals, gains)
        if stage.candidate:
            gains = gains @ np.array(stage.weights)[:, None] / sum(stage.candidate.weights)
        moments = np.array([np.full(gains.shape, deals), gains, squares])
        if stage.candidate:
            trial = self.trials.setdefault(stage.candidate, np.zeros((3, self.size)))
            trial[:, stage.rivals] += moments[..., 0]
        if self.sides > 2:
            cells, pairs = (slice(None), *stage.cells), self.size * (self.size - 1)
            self._invasions[cells] += moments
            risk = INVASION_RISK / max(pairs, 1)
            self.least_gains[stage.cells] = lower_bound(self._invasions[cells], self.least, risk)

    @property
    def least(self) -> float:
        """Of any gain."""
        return -1 / self.sides

    @property
    def gains(self) -> Floats:
        """[rival, column], from all deals. These choose what to play, and prove nothing."""
        return np.asarray(self._gains / self.deals)

    def trial(self, candidate: Candidate) -> Moments:
        return self.trials.get(candidate, np.zeros((3, self.size)))

    def most_gains(self, candidate: Candidate) -> Floats:
        """Each rival's upper bound against a candidate."""
        place = [*self.trials, candidate].index(candidate) + 1
        risk = REGRET_RISK / (place * (place + 1))
        bounds = upper_bound(self.trial(candidate), 1 + self.least, risk)
        if len(candidate.support) == 1:
            bounds[candidate.support] = 0  # by symmetry
        return bounds

    def regret_bound(self, candidate: Candidate) -> float:
        return max(0.0, float(self.most_gains(candidate).max()))

    @property
    def invaded(self) -> list[int]:
        """The fields in which some deviant surely gains."""
        return [int(field) for field in np.flatnonzero(self.least_gains.max(axis=0) > 0)]

    def _pool(self, stage: Stage, deals: int, gains: Floats) -> None:
        for cells, taken, sign in covered(stage, self.sides):
            self.deals[cells] += deals
            self._gains[cells] += sign * gains[taken]


def covered(stage: Stage, sides: int) -> list[tuple[Any, Any, int]]:
    """The cells that a stage fills, where each lies in its counts, and the sign of its gain.

    With two sides, a cell and its mirror image are the same rounds, and get them only once.
    """
    played = np.ones((len(stage.rivals), len(stage.columns)), bool)
    rows, columns = np.broadcast_arrays(*stage.cells)
    direct = ((rows[played], columns[played]), played, 1)
    if sides > 2:
        return [direct]
    alone = ~(np.isin(rows, stage.columns) & np.isin(columns, stage.rivals))
    return [direct, ((columns[alone], rows[alone]), alone, -1)]
