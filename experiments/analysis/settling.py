"""Playing only what is in doubt: what to play next, and what the counts so far prove."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.experiments.analysis.intervals import CONFIDENCE
from unolab.experiments.analysis.nash import equilibrium

Moments: TypeAlias = Floats  # on the first axis: the deals, their gains' sum, and that of squares

STAKES = 0.9 * 0.4 ** np.arange(14)
PSI = -np.log1p(-STAKES) - STAKES


def upper_bound(moments: Moments, most: float, risk: float) -> Floats:
    """For gains of at most `most`. Without a deal, that is the bound."""
    deals, total, squares = moments
    costs, goal = np.multiply.outer(squares / most**2, PSI), np.log(len(STAKES) / risk)
    # The best stake alone gives a valid bound. The logarithm of the sum is convex, so Newton's
    # steps lower it towards that of the average, and never pass it.
    surplus = ((goal + costs) / STAKES).min(axis=-1)
    for _ in range(2):
        wealth = np.exp(np.multiply.outer(surplus, STAKES) - costs - goal)
        together = wealth.sum(axis=-1)
        surplus = surplus - np.log(together) * together / (wealth @ STAKES)
    return np.asarray(np.minimum((total + most * surplus) / np.maximum(deals, 1), most))


def lower_bound(moments: Moments, least: float, risk: float) -> Floats:
    """For gains of at least `least`, which is negative."""
    deals, total, squares = moments
    return -upper_bound(np.array([deals, -total, squares]), -least, risk)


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


# A stage's first so many deals, as the sums that `Evidence.add` takes.
Source = Callable[[Stage, int], tuple[Floats, Floats]]

SURVEY, FIRST_STAGE, LAST_DOUBLING, AMPLE_SIEVE = 256, 512, 4096, 16_384  # deals
WHOLE = 55_440  # the sum of a mixture's weights, which up to twelve twins can share evenly
LARGEST_STAGE = 2**30  # a block's sum of squares then fits 64 bits
HUNCH = 0.05  # the risk of giving up a good candidate, which costs only time


def settle(evidence: Evidence, stages: Iterable[Stage], cap: int, source: Source) -> None:
    """Play `stages` until they end, or until one is cut short by the `cap` on a cell's deals."""
    for stage in stages:
        deals = min(stage.deals, cap - int(evidence.deals[stage.cells].max()))
        if deals > 0:
            evidence.add(stage, deals, *source(stage, deals))
        if deals < stage.deals:
            return


def stages_in_doubt(evidence: Evidence, tolerance: float) -> Iterator[Stage]:
    """Each is chosen once the one before it has joined the evidence."""
    while evidence.size > 1 and len(evidence.invaded) < evidence.size:
        if evidence.sides > 2 and (sieve := _sieve(evidence)):
            yield sieve
        elif any(evidence.regret_bound(tried) <= tolerance for tried in evidence.trials):
            return
        else:
            yield _trial(evidence, _candidate(evidence))


def answer(evidence: Evidence, tolerance: float) -> Candidate:
    """The candidate with the lowest regret bound or, if none is left standing, the likeliest."""
    standing = [
        tried
        for tried in evidence.trials
        if evidence.regret_bound(tried) <= tolerance or tried.support[0] not in evidence.invaded
    ]
    return min(standing or [_candidate(evidence)], key=evidence.regret_bound)


def _candidate(evidence: Evidence) -> Candidate:
    return _mixture(evidence) if evidence.sides == 2 else Candidate((_safest_field(evidence),))


def _trial(evidence: Evidence, candidate: Candidate) -> Stage:
    """A rival leaves once it surely gains nothing."""
    rivals = np.flatnonzero(evidence.most_gains(candidate) > 0)
    played = int(evidence.trial(candidate)[0, rivals].min())
    return Stage(tuple(rivals.tolist()), *candidate, _next_size(played))


def _next_size(played: int) -> int:
    """Doubling while stages are cheap, and then by a quarter, so as not to overshoot by much."""
    return min(max(FIRST_STAGE, min(played, LAST_DOUBLING), played // 256 * 64), LARGEST_STAGE)


def _mixture(evidence: Evidence) -> Candidate:
    """The equilibrium of all deals so far, unless the present trial deserves to go on.

    A new candidate starts from nothing. So unless it is simpler or the present one is beaten, it
    waits until this trial is twice as long as any other, which keeps the restarts few.
    """
    present = evidence.stages[-1].candidate if evidence.stages else None
    if present is None:
        return _solved(evidence, ())
    trial = evidence.trial(present)
    is_beaten = lower_bound(trial, evidence.least, HUNCH).max() > 0
    others = [each[0].max() for other, each in evidence.trials.items() if other != present]
    is_due = trial[0].max() >= 2 * max(others, default=0)
    proposed = _solved(evidence, present.support)
    old, new = set(present.support), set(proposed.support)
    return proposed if is_beaten or new < old or (is_due and new != old) else present


def _solved(evidence: Evidence, likely: tuple[int, ...]) -> Candidate:
    shares = equilibrium(evidence.gains + 0.5, np.isin(range(evidence.size), likely)).weights
    weights = np.rint(shares * WHOLE).astype(int)
    support = np.flatnonzero(weights)
    weights = weights[support] // np.gcd.reduce(weights)
    return Candidate(tuple(support.tolist()), tuple(weights.tolist()))


def _deviants_gains(evidence: Evidence) -> Floats:
    return np.where(np.eye(evidence.size, dtype=bool), evidence.least, evidence.gains)


def _safest_field(evidence: Evidence) -> int:
    """Where deviants seem to gain least. Fields that are invaded come last."""
    threats = _deviants_gains(evidence).max(axis=0)
    threats[evidence.invaded] += 1
    return int(threats.argmin())


def _sieve(evidence: Evidence) -> Stage | None:
    """The other fields that look unstable, against their likeliest invaders, if that is due.

    It keeps step with the trials at first. Later it falls behind, and leaves close fields open.
    """
    tried = sum(stage.deals for stage in evidence.stages if stage.candidate)
    sieved = sum(stage.deals for stage in evidence.stages) - tried
    if sieved >= min(tried, AMPLE_SIEVE + tried // 8):
        return None
    gains = _deviants_gains(evidence)
    suspects = set(np.flatnonzero(gains.max(axis=0) > 0).tolist())
    if not (fields := sorted(suspects - {_safest_field(evidence), *evidence.invaded})):
        return None
    invaders = np.unique(gains[:, fields].argmax(axis=0))
    return Stage(tuple(invaders.tolist()), tuple(fields), None, _next_size(sieved))
