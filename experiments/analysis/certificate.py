"""How sure an equilibrium or a stable field is, given that its matrix is a sample."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.intervals import CONFIDENCE, Interval, Mask
from unolab.experiments.analysis.naming import Naming, naming_field
from unolab.experiments.analysis.nash import Equilibrium, advantages, equilibrium
from unolab.experiments.analysis.sample import DEALS_TO_TIE, Sample

SCREENING = 0.005  # the part of the 5% that is spent on ruling out hopeless challengers
POWER = 0.84  # standard errors to spare, for an 80% chance that a longer run settles
MAX_GROWTH = 100  # a gap near zero says only that much more is needed


@dataclass(frozen=True)
class Challenge:
    challenger: int | None  # None if there is nobody to challenge
    win_rate: Interval | None  # the interval is for the true best, whoever that is
    beaten: bool  # some challenger is surely above the fair share
    growth: float  # how many times the rounds it takes to settle; 1 if it is settled

    @property
    def settled(self) -> bool:
        return self.growth == 1


def challenge(sample: Sample, wins: Floats, challengers: Mask) -> Challenge:
    """`wins[block, strategy]` are against the defender. Those that play just like it are let be."""
    if sample.deals >= DEALS_TO_TIE:
        surplus = wins - sample.fair_share * sample.rounds[:, None]
        challengers = challengers & (np.abs(surplus).max(axis=0) > 1e-6)
    if not challengers.any():
        return Challenge(None, None, beaten=False, growth=1)
    indexes = np.flatnonzero(challengers)
    wins = wins[:, indexes]
    rates, errors = sample.mean(wins), sample.cautious_errors(wins)
    # The lucky get picked, so the lower bound must hold at once for all who could be the best.
    # The upper bound fails only if that of the one true best does, and needs no such allowance.
    reach = sample.critical(len(rates), 1 - SCREENING) * errors
    contenders = rates + reach >= (rates - reach).max()
    joint = 1 - (1 - (CONFIDENCE + SCREENING)) / int(contenders.sum())
    below, above = sample.critical(confidence=joint), sample.critical()
    # A thin sample is unsure by more than its spread shows, and more to one side.
    down = np.maximum(errors, (rates - sample.thin_bounds(wins, joint)[0]) / below)
    up = np.maximum(errors, (sample.thin_bounds(wins)[1] - rates) / above)
    low, high = (rates - below * down).max(), (rates + above * up).max()
    leads = rates - sample.fair_share
    threat = float((leads / np.where(leads > 0, down, up)).max())
    best = int(rates.argmax())
    return Challenge(
        challenger=int(indexes[best]),
        win_rate=Interval(*map(float, (rates[best], low, high, errors[best]))).clipped(0, 1),
        beaten=threat > below,
        growth=growth_needed(abs(threat), below if threat > 0 else above),
    )


def growth_needed(errors_apart: float, critical: float) -> float:
    """How many times the rounds make a gap significant, if it stays as large as it looks."""
    if errors_apart > critical:
        return 1
    return min(((critical + POWER) / max(errors_apart, 1e-9)) ** 2, MAX_GROWTH)


def more_rounds(sample: Sample, growth: float) -> int:
    return two_digits(sample.total_rounds * (growth - 1))


def two_digits(rounds: float) -> int:
    """Which is all that an estimate of the rounds needed is good for."""
    whole = math.ceil(rounds)
    return round(whole, 2 - len(str(whole)))


def verdict(rounds_needed: int) -> str:
    return f"not settled: about {rounds_needed:,} more rounds" if rounds_needed else "settled"


def best_deviants(sample: Sample) -> list[Challenge]:
    """For each field."""
    everyone = np.arange(len(sample.names))
    return [challenge(sample, sample.wins[:, :, field], everyone != field) for field in everyone]


def best_response_path(matrix: Floats, start: int, allowed: Sequence[int]) -> list[int]:
    """Each step is the best deviant in the field before. A repeat at the end closes a cycle."""
    path = [start]
    while path.count(field := path[-1]) == 1:
        best = max(allowed, key=lambda deviant: matrix[deviant, field])
        if matrix[best, field] <= matrix[field, field] + 1e-12:
            break
        path.append(best)
    return path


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
