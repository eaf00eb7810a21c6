"""What to play next. It follows from the counts alone, and no choice here can falsify a bound.

The tolerance decides only when to stop. So a run with a smaller one begins with the same stages.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.nash import equilibrium
from unolab.experiments.analysis.settling.evidence import Candidate, Evidence, Stage
from unolab.experiments.analysis.settling.sequences import lower_bound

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
