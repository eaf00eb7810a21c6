"""How sure an equilibrium or a stable field is, given that its matrix is only a sample.

A *challenger* is a strategy that might beat an equilibrium or, with three or more players, a
*field* of copies of one strategy. `challenge` gives an interval for the best challenger that allows
for its having been picked from many. `certify` adds what *resamples* say about a two-player
equilibrium: these are matrices made by drawing the sample's blocks of deals with replacement. A
question is *settled* once the sample answers it with 95% confidence. Until then, its *growth*
estimates the factor by which the rounds would have to grow for that. A growth of 1 means settled.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.intervals import CONFIDENCE, SHARE, Interval, Mask
from unolab.experiments.analysis.nash import Equilibrium, by_weight
from unolab.experiments.analysis.sample import DEALS_TO_TIE, ROUNDING, Sample

SCREENING = 0.005  # The part of the 5% risk that is spent on ruling out hopeless challengers.
POWER = 0.84  # Standard errors to spare, for an 80% chance that a longer run settles.
MAX_GROWTH = 100  # A gap near zero gives no real estimate, so the growth is capped.
MIN_BLOCKS = 8  # Fewer blocks have too few different resamples to settle anything.
TIED_SO_FAR = (
    "several equilibria tie so far, as when two strategies have won the same deals, and a tie "
    f"counts only after {DEALS_TO_TIE:,} deals from each seat"
)


@dataclass(frozen=True)
class Challenge:
    """The best challenger of a field or an equilibrium, and whether it is a threat."""

    challenger: str | None  # None if there is no challenger.
    win_rate: Interval | None  # The interval is for the true best challenger, whoever that is.
    beaten: bool  # Whether some challenger surely wins more than its fair share.
    growth: float

    @property
    def settled(self) -> bool:
        """Whether the best challenger is surely above its fair share, or surely below it."""
        return self.growth == 1


@dataclass(frozen=True)
class Certificate:
    """How sure a two-player equilibrium is."""

    verdict: str
    settled: bool
    more_rounds: int  # So many more rounds for each pair would probably settle it.
    support_frequency: dict[str, float]  # The share of resamples whose equilibrium plays each.
    regret_bound: float  # With 95% confidence, no strategy wins more than one half plus this.
    nearest_rival: str | None  # The best strategy that the equilibrium does not play.
    margin: Interval | None  # How far below one half that rival wins.
    reason: str = ""  # Why a tournament with a fixed number of rounds is not settled.


def challenge(sample: Sample, wins: Floats, challengers: Mask) -> Challenge:
    """Return the best of the `challengers`, from the `wins[block, strategy]` against a defender.

    The best of many was probably lucky. So the interval's lower end is the highest of lower bounds
    that hold at once (Bonferroni) for all who could be the best. Its upper end is the highest of
    the ordinary upper bounds, which fails only if that of the one true best does. A strategy that
    has tied with the defender in every block of a large sample is a duplicate, and no challenger.
    """
    if sample.deals >= DEALS_TO_TIE:
        surplus = wins - sample.fair_share * sample.rounds[:, None]
        challengers = challengers & (np.abs(surplus).max(axis=0) > 1e-6)
    if not challengers.any():
        return Challenge(None, None, beaten=False, growth=1)
    means, errors = sample.means(wins[:, challengers]), sample.cautious_errors(wins[:, challengers])
    rates = means.mean
    # First count the *contenders*: those whose wide intervals allow them to be the best. They share
    # the risk that the screening has left, so each bound has the confidence `joint`.
    reach = sample.critical(len(rates), 1 - SCREENING) * errors
    contenders = np.sum(rates + reach >= (rates - reach).max())
    joint = 1 - (1 - (CONFIDENCE + SCREENING)) / contenders
    # The interval reaches so many standard errors below and above an estimate.
    below, above = sample.critical(confidence=joint), sample.critical()
    # A thin sample is unsure by more than its spread shows, and more to one side than the other.
    down = np.maximum(errors, (rates - means.thin_bounds(SHARE, joint)[0]) / below)
    up = np.maximum(errors, (means.thin_bounds()[1] - rates) / above)
    ends, best = ((rates - below * down).max(), (rates + above * up).max()), rates.argmax()
    leads = rates - sample.fair_share
    threat = float((leads / np.where(leads > 0, down, up)).max())  # In standard errors.
    return Challenge(
        challenger=sample.names[np.flatnonzero(challengers)[best]],
        win_rate=Interval(*map(float, (rates[best], *ends, errors[best]))).clipped(0, 1),
        beaten=threat > below,
        growth=growth_needed(abs(threat), below if threat > 0 else above),
    )


def best_deviants(sample: Sample) -> list[Challenge]:
    """Return the best challenger of each field."""
    everyone = np.arange(len(sample.names))
    return [challenge(sample, sample.wins[:, :, field], everyone != field) for field in everyone]


def best_response_path(matrix: Floats, start: int, allowed: Sequence[int]) -> list[int]:
    """Return fields from `start` on, each the best deviant in the one before.

    The path ends at a field in which no deviant gains, or with a repeat that closes a cycle.
    """
    path = [start]
    while path.count(field := path[-1]) == 1:
        best = max(allowed, key=lambda deviant: matrix[deviant, field])
        if matrix[best, field] <= matrix[field, field] + ROUNDING:
            break
        path.append(best)
    return path


def certify(sample: Sample, solved: Equilibrium) -> Certificate:
    """Return how sure the equilibrium of a sample is.

    It is settled if its nearest rival surely loses to it, and if 95% of resamples agree on whether
    each strategy is played. A tie between equilibria also needs `DEALS_TO_TIE` deals, since it
    may be for want of deals. The regret bound is the 95th percentile, over resamples, of what the
    best reply gains.
    """
    played, wins = solved.weights > 0, sample.wins @ solved.weights
    rival = challenge(sample, wins, ~played)
    steadying = growth_to_steady(sample, played)
    needs = {  # The further rounds that each doubt calls for.
        "its nearest rival may yet be as good": more_rounds(sample, rival.growth),
        "the resamples disagree on which strategies it plays": more_rounds(sample, steadying),
        TIED_SO_FAR: 0 if solved.unique else DEALS_TO_TIE * sample.players - sample.total_rounds,
    }
    gains = (wins - solved.weights @ sample.wins) / 2  # Only these need resampling, not every cell.
    regrets = [max(0, each.max()) for each in replace(sample, wins=gains[..., None]).resamples()]
    bound = float(np.quantile(regrets, CONFIDENCE))
    if sample.deals < DEALS_TO_TIE:  # No resample holds a kind of deal that the sample has missed.
        highs = sample.means(wins).thin_bounds(SHARE, 2 * CONFIDENCE - 1)[1]
        bound = float((highs - 0.5).max(initial=bound, where=solved.weights < 1))
    if len(sample.rounds) < MIN_BLOCKS and len(played) > 1:
        needs["there are too few deals to resample"], bound = more_rounds(sample, MAX_GROWTH), 0.5
    needed = max(needs.values())
    return Certificate(
        verdict=verdict(needed),
        settled=not needed,
        more_rounds=needed,
        support_frequency=support_frequency(sample, solved),
        regret_bound=bound,
        nearest_rival=rival.challenger,
        margin=rival.win_rate and shortfall(rival.win_rate),
        reason="; ".join(doubt for doubt in needs if needs[doubt] > 0),
    )


def support_frequency(sample: Sample, solved: Equilibrium) -> dict[str, float]:
    """Return the share of resamples whose equilibrium plays each strategy, the highest first."""
    found = by_weight(sample.names, (sample.equilibria > 0).mean(axis=0))
    for name in by_weight(sample.names, solved.weights):  # It may be played in no resample.
        found.setdefault(name, 0.0)
    return sample.naming.mapping(found)


def growth_to_steady(sample: Sample, played: Mask) -> float:
    """Return the growth after which 95% of resamples would agree on who is played.

    A share of agreeing resamples is read as a gap of so many standard errors under a normal law.
    """
    agreement = ((sample.equilibria > 0) == played).mean(axis=0).min()
    return growth_needed(ndtri(agreement.clip(0.5, 0.999)), ndtri(CONFIDENCE))


def growth_needed(errors_apart: float, critical: float) -> float:
    """Return the factor by which the rounds must grow for a gap of this size to be significant.

    The gap is now `errors_apart` standard errors wide, and must exceed `critical`. Standard errors
    shrink with the square root of the rounds.
    """
    if errors_apart > critical:
        return 1
    return min(((critical + POWER) / max(errors_apart, 1e-9)) ** 2, MAX_GROWTH)


def more_rounds(sample: Sample, growth: float) -> int:
    """Return the rounds that each cell needs on top of those it has, for this growth."""
    return two_digits(sample.total_rounds * (growth - 1))


def two_digits(rounds: float) -> int:
    """Round an estimate of the rounds needed to two digits, which is all that it is good for."""
    whole = math.ceil(rounds)
    return round(whole, 2 - len(str(whole)))


def verdict(rounds_needed: int) -> str:
    """Return the words for whether a question is settled."""
    if rounds_needed:
        return f"not settled: it needs about {rounds_needed:,} more rounds"
    return "settled"


def shortfall(rate: Interval) -> Interval:
    """Return how far a win rate lies below one half."""
    return Interval(0.5 - rate.estimate, 0.5 - rate.high, 0.5 - rate.low, rate.standard_error)
