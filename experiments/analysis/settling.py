"""Play a tournament *until settled*: choose what to play next, and bound what the counts prove.

A full tournament spends most of its rounds on cells that do not matter. Settling begins with a
short *survey* of every cell, and takes from it a *candidate*: with two sides the equilibrium, and
with more the field (a table of copies of one strategy) that looks safest. The candidate is then put
on *trial*. In *stages* of growing size, each on fresh deals, it meets every rival that might still
gain on it. A rival's *gain* is its win rate less 1 / N, for N sides. A rival leaves once the upper
bound of its gain is at or below zero, and a candidate gives way when the counts favor another. The
run is settled when a candidate's *regret bound*, the highest of its rivals' upper bounds, is within
the tolerance. With more than two sides, *sieve* stages between the trials try to prove the other
fields unstable, and the run also ends if all of them are.

The bounds are valid however often one looks (`upper_bound`), and a trial counts only deals that had
no part in choosing its candidate. So the schedule cannot make a bound false, only slow to reach.
A regret bound fails only if that of the one true best rival does, so the rivals need not share the
risk. The candidates do: the k-th gets 1 / (k (k + 1)) of it. The tolerance decides only when to
stop, so a run with a smaller one begins with the same stages.

Strategies are indexes here, and the caller plays the stages: as real rounds in
`experiments/tournament/`, and as simulated games in the tests.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.experiments.analysis.intervals import CONFIDENCE
from unolab.experiments.analysis.nash import equilibrium

# The first axis holds the number of deals, the sum of their gains, and the sum of those squared.
Moments: TypeAlias = Floats

INVASION_RISK = 0.01  # The chance that any field is wrongly called unstable.
REGRET_RISK = 1 - CONFIDENCE - INVASION_RISK  # The chance that any regret bound is ever too low.
HUNCH = 0.05  # The risk of giving up a good candidate, which costs only time.
# These are numbers of deals. `_next_size` and `_sieve` say how they are used.
SURVEY, FIRST_STAGE, LAST_DOUBLING, AMPLE_SIEVE = 256, 512, 4096, 16_384
LARGEST_STAGE = 2**30  # A block's sum of squares then still fits 64 bits.
# A mixture's weights add up to this, which up to twelve duplicates can share evenly.
WHOLE = 55_440
# `upper_bound` averages over bets of these sizes, and defines psi.
STAKES = 0.9 * 0.4 ** np.arange(14)
PSI = -np.log1p(-STAKES) - STAKES


def upper_bound(moments: Moments, most: float, risk: float) -> Floats:
    """Return a bound on the mean of gains of at most `most`, which holds at every look at once.

    This is an empirical Bernstein confidence sequence, which needs only two sums. Let
    psi(s) = -log(1 - s) - s. For x >= -1 and a stake s in [0, 1), exp(s x - psi(s) x^2) <= 1 + s x.
    So if independent gains G are at most b and have the mean m, then the wealth

        exp(s sum(m - G) / b - psi(s) sum(G^2) / b^2)

    is a supermartingale, and so is its average over the `STAKES`. By Ville's inequality, that ever
    reaches 1 / risk with a chance of at most `risk`. The bound is the m at which it does so now.
    """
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
    """Return the mirror image of `upper_bound`, for gains of at least `least` (below zero)."""
    deals, total, squares = moments
    return -upper_bound(np.array([deals, -total, squares]), -least, risk)


class Candidate(NamedTuple):
    """A strategy, a mixture or a field. Its weights are whole, so every count is an integer."""

    support: tuple[int, ...]
    weights: tuple[int, ...] = (1,)


@dataclass(frozen=True)
class Stage:
    """Some rivals against some columns of the matrix, on deals of their own.

    With `weights`, it is part of the trial of that mixture of the columns. Without them it is a
    sieve: each column stands alone, and the stage can show only that it is beaten.
    """

    rivals: tuple[int, ...]
    columns: tuple[int, ...]
    weights: tuple[int, ...]
    deals: int

    @property
    def cells(self) -> Any:
        """The index of the stage's cells in a matrix."""
        return np.ix_(self.rivals, self.columns)

    @property
    def candidate(self) -> Candidate | None:
        """The candidate on trial, or None for a sieve."""
        return Candidate(self.columns, self.weights) if self.weights else None

    def by_cell(self, values: Any, sides: int, total: Any = 0) -> dict[tuple[int, int], Any]:
        """Return `values[..., rival, column]` under each cell of the matrix that the stage fills.

        With two sides it also fills the mirror images of its cells, with what their values lack of
        `total`, except for those that it has played in their own right.
        """
        played = {
            (rival, column): values[..., i, j]
            for i, rival in enumerate(self.rivals)
            for j, column in enumerate(self.columns)
        }
        mirrored = {cell[::-1]: total - value for cell, value in played.items() if sides == 2}
        return mirrored | played

    def squares(self, points: Ints, sides: int) -> Any:
        """Return the squared gains of `points[deal, rival, column]`, scaled to whole numbers.

        A deal is played from each of N sides, and gives N points for each win and 1 for each
        unfinished round. An equal player so expects N points.
        """
        return self.mixed(points - sides) ** 2

    def mixed(self, values: Any) -> Any:
        """Return a trial's values as one weighted sum of the columns, and a sieve's as they are."""
        return values @ np.array(self.weights)[:, None] if self.weights else values


class Evidence:
    """The counts of all stages so far, and the bounds that they prove.

    It starts from a survey, which found the `matrix` of win rates on so many `deals`.
    """

    def __init__(self, matrix: Floats, deals: int, sides: int) -> None:
        self.sides, self.size = sides, len(matrix)
        self.least = -1 / sides  # The gain of one who never wins.
        self.deals = np.full(matrix.shape, deals)  # In each cell, over the survey and all stages.
        self._gains = (matrix + self.least) * deals
        self.stages: list[Stage] = []
        self.trials: dict[Candidate, Moments] = {}  # [:, rival], in the order in which they began.
        self._invasions: Moments = np.zeros((3, *matrix.shape))  # [:, deviant, field]
        self.least_gains = np.full(matrix.shape, self.least)  # Lower bounds that hold all at once.

    def add(self, stage: Stage, deals: int, points: Floats, squares: Floats) -> None:
        """Add the first `deals` of a stage, as the sums of their points and of `Stage.squares`.

        The gains go to the means that guide play. If the stage has a candidate, they also go to
        that one's trial. With more than two sides, they also tighten the lower bounds that show a
        field to be unstable.
        """
        gains = (points - self.sides * deals) / self.sides**2
        whole = sum(stage.weights or [1])
        self.stages.append(stage)
        for cell, gain in stage.by_cell(gains, self.sides).items():
            self.deals[cell] += deals
            self._gains[cell] += gain
        gains, squares = stage.mixed(gains) / whole, squares / float(self.sides**2 * whole) ** 2
        moments = np.array([np.full(gains.shape, deals), gains, squares])
        if stage.candidate:
            trial = self.trials.setdefault(stage.candidate, self.trial(stage.candidate))
            trial[:, stage.rivals] += moments[..., 0]
        if self.sides > 2:
            self._invasions[:, *stage.cells] += moments
            risk = INVASION_RISK / max(self.size * (self.size - 1), 1)
            self.least_gains[stage.cells] = lower_bound(
                self._invasions[:, *stage.cells], self.least, risk
            )

    @property
    def gains(self) -> Floats:
        """The mean gains [rival, column] over all deals. They guide play, and prove nothing."""
        return np.asarray(self._gains / self.deals)

    @property
    def invaded(self) -> list[int]:
        """The fields in which some deviant surely gains."""
        return list(map(int, np.flatnonzero(self.least_gains.max(axis=0) > 0)))

    def trial(self, candidate: Candidate) -> Moments:
        """Return each rival's moments in a candidate's trial, which are zero before it begins."""
        return self.trials.get(candidate, np.zeros((3, self.size)))

    def most_gains(self, candidate: Candidate) -> Floats:
        """Return the upper bound of each rival's gain against a candidate."""
        place = [*self.trials, candidate].index(candidate) + 1
        risk = REGRET_RISK / (place * (place + 1))
        bounds = upper_bound(self.trial(candidate), 1 + self.least, risk)
        if len(candidate.support) == 1:
            bounds[candidate.support] = 0  # By symmetry, a strategy gains nothing on itself.
        return bounds

    def regret_bound(self, candidate: Candidate) -> float:
        """Return the most that any rival can gain against a candidate."""
        return max(0.0, float(self.most_gains(candidate).max()))


def within_cap(
    evidence: Evidence, stages: Iterable[Stage], cap: int
) -> Iterator[tuple[Stage, int]]:
    """Yield each stage with the deals to play, until the `cap` on a cell's deals cuts one short.

    Add each to the evidence before taking the next.
    """
    for stage in stages:
        deals = min(stage.deals, cap - int(evidence.deals[stage.cells].max()))
        if deals > 0:
            yield stage, deals
        if deals < stage.deals:
            return


def stages_in_doubt(evidence: Evidence, tolerance: float) -> Iterator[Stage]:
    """Yield stages until the run is settled. Add each to the evidence before taking the next."""
    while evidence.size > 1 and len(evidence.invaded) < evidence.size:
        if evidence.sides > 2 and (sieve := _sieve(evidence)):
            yield sieve
        elif any(evidence.regret_bound(tried) <= tolerance for tried in evidence.trials):
            return
        else:
            candidate = _candidate(evidence)
            rivals = np.flatnonzero(evidence.most_gains(candidate) > 0)
            played = int(evidence.trial(candidate)[0, rivals].min())
            yield Stage(tuple(rivals.tolist()), *candidate, _next_size(played))


def answer(evidence: Evidence, tolerance: float) -> Candidate:
    """Return the tried candidate with the lowest regret bound.

    If all that were tried are fields that proved unstable, return the one to try next.
    """
    standing = [
        tried
        for tried in evidence.trials
        if evidence.regret_bound(tried) <= tolerance or tried.support[0] not in evidence.invaded
    ]
    return min(standing or [_candidate(evidence)], key=evidence.regret_bound)


def _next_size(played: int) -> int:
    """Return the deals of the next stage of a trial or of the sieve, which has `played` so far.

    The total doubles while stages are cheap, and then grows by a quarter, so as not to overshoot.
    That quarter is rounded down to a multiple of 64, the number of blocks.
    """
    return min(max(FIRST_STAGE, min(played, LAST_DOUBLING), played // 256 * 64), LARGEST_STAGE)


def _candidate(evidence: Evidence) -> Candidate:
    """Return the candidate to try next: the safest field, or the equilibrium of all deals so far.

    A new candidate's trial starts from nothing. So a new equilibrium takes over at once only if it
    is simpler, or if the present one is beaten. Otherwise it waits until the present trial is twice
    as long as any other, which keeps the restarts few.
    """
    if evidence.sides > 2:
        return Candidate((_safest_field(evidence),))
    present = evidence.stages[-1].candidate if evidence.stages else None
    likely = np.isin(range(evidence.size), present.support if present else ())
    weights = np.rint(equilibrium(evidence.gains + 0.5, likely).weights * WHOLE).astype(int)
    support = np.flatnonzero(weights)
    weights = weights[support] // np.gcd.reduce(weights)
    proposed = Candidate(tuple(support.tolist()), tuple(weights.tolist()))
    if present is None:
        return proposed
    trial = evidence.trial(present)
    is_beaten = lower_bound(trial, evidence.least, HUNCH).max() > 0
    others = [each[0].max() for other, each in evidence.trials.items() if other != present]
    is_due = trial[0].max() >= 2 * max(others, default=0)
    old, new = set(present.support), set(proposed.support)
    return proposed if is_beaten or new < old or (is_due and new != old) else present


def _deviants_gains(evidence: Evidence) -> Floats:
    """Return the gains [deviant, field], in which a field's own strategy is never the best."""
    return np.where(np.eye(evidence.size), evidence.least, evidence.gains)


def _safest_field(evidence: Evidence) -> int:
    """Return the field in which deviants seem to gain least. Invaded fields come last."""
    threats = _deviants_gains(evidence).max(axis=0)
    threats[evidence.invaded] += 1
    return int(threats.argmin())


def _sieve(evidence: Evidence) -> Stage | None:
    """Return a stage that pits shaky fields against their likeliest invaders, if one is due.

    Sieves get as many deals as the trials at first, but past `AMPLE_SIEVE` only an eighth as many.
    A field that is barely unstable may therefore be left open.
    """
    tried = sum(stage.deals for stage in evidence.stages if stage.candidate)
    sieved = sum(stage.deals for stage in evidence.stages) - tried
    gains = _deviants_gains(evidence)
    suspects = set(np.flatnonzero(gains.max(axis=0) > 0).tolist())
    fields = sorted(suspects - {_safest_field(evidence), *evidence.invaded})
    if not fields or sieved >= min(tried, AMPLE_SIEVE + tried // 8):
        return None
    invaders = np.unique(gains[:, fields].argmax(axis=0))
    return Stage(tuple(invaders.tolist()), tuple(fields), (), _next_size(sieved))
