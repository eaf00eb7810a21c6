"""How sure an equilibrium is, given that its matrix is a sample."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from unolab.experiments.analysis.challenge import (
    MAX_GROWTH,
    challenge,
    growth_needed,
    more_rounds,
    verdict,
)
from unolab.experiments.analysis.intervals import CONFIDENCE, Interval, Mask
from unolab.experiments.analysis.naming import Naming, naming_field
from unolab.experiments.analysis.nash import Equilibrium, advantages, equilibrium
from unolab.experiments.analysis.sample import DEALS_TO_TIE, Sample

MIN_BLOCKS = 8  # fewer have too few different resamples


@dataclass(frozen=True)
class Certificate:
    verdict: str
    settled: bool
    more_rounds: int  # a pair; 0 if it is settled
    support_frequency: dict[str, float]  # the share of resamples whose equilibrium plays it
    regret_bound: float  # with 95% confidence, no strategy beats it by more
    nearest_rival: str | None
    margin: Interval | None  # how far below one half the nearest rival wins
    naming: Naming = naming_field()


def certify(sample: Sample, solved: Equilibrium) -> Certificate:
    played = solved.weights > 0
    regrets = [max(0, (advantages(each) @ solved.weights).max()) for each in sample.resamples()]
    by_name = support_frequency(sample, solved)
    rival = challenge(sample, sample.wins @ solved.weights, ~played)

    growth = max(rival.growth, growth_to_steady(sample, played, by_name))
    if not solved.unique:  # a tie may be for want of deals
        growth = max(growth, DEALS_TO_TIE * sample.players / sample.total_rounds)
    bound = float(np.quantile(regrets, CONFIDENCE))
    if sample.deals < DEALS_TO_TIE:  # no resample holds a deal that the sample has missed
        highs = sample.thin_bounds(sample.wins @ solved.weights, 2 * CONFIDENCE - 1)[1]
        bound = float((highs - 0.5).max(initial=bound, where=solved.weights < 1))
    if len(sample.rounds) < MIN_BLOCKS and len(played) > 1:
        growth, bound = max(growth, MAX_GROWTH), 0.5

    needed, rate = more_rounds(sample, growth), rival.win_rate
    return Certificate(
        verdict=verdict(needed),
        settled=not needed,
        more_rounds=needed,
        support_frequency=by_name,
        regret_bound=bound,
        nearest_rival=None if rival.challenger is None else sample.names[rival.challenger],
        margin=rate and shortfall(rate),
        naming=sample.naming,
    )


def support_frequency(sample: Sample, solved: Equilibrium) -> dict[str, float]:
    """The share of resamples whose equilibrium plays each strategy, the highest first."""
    played = solved.weights > 0
    supports = [equilibrium(matrix, likely=played).weights > 0 for matrix in sample.resamples()]
    frequency = np.mean(supports, axis=0)
    return {
        sample.names[index]: float(frequency[index])
        for index in np.argsort(-frequency, kind="stable")
        if frequency[index] or played[index]
    }


def growth_to_steady(sample: Sample, played: Mask, frequencies: Mapping[str, float]) -> float:
    """In a mixture, a weight can vanish, or shift until an outsider comes in."""
    frequency = np.array([frequencies.get(name, 0) for name in sample.names])
    steadiness = float(np.where(played, frequency, 1 - frequency).min())
    return growth_needed(_as_errors(steadiness), _as_errors(CONFIDENCE))


def shortfall(rate: Interval) -> Interval:
    """How far it lies below one half."""
    return Interval(0.5 - rate.estimate, 0.5 - rate.high, 0.5 - rate.low, rate.standard_error)


def _as_errors(frequency: float) -> float:
    """How many standard errors from zero a gap lies, if its sign holds this often."""
    return NormalDist().inv_cdf(min(max(frequency, 0.5), 0.999))
