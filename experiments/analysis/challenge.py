"""The best of many challengers to a field or an equilibrium, and whether it is a threat."""

import math
from dataclasses import dataclass

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.intervals import CONFIDENCE, Interval, Mask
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
