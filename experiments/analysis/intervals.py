"""Confidence intervals for means, from the spread between blocks of deals.

Each deal is played several times, from every seat and by every pair of strategies, so rounds are
correlated and binomial error bars would be wrong. Deals themselves are independent. Results are
therefore counted in *blocks*, each of which holds every 64th deal, and an interval is Student's t
over the blocks.

That fails for a *thin* sample, in which one deal of a kind not yet seen could move the mean by
more than the spread suggests: with few deals, near 0% or 100%, or between two strategies that
seldom differ. The interval of a thin sample is widened to take in `clopper_pearson`'s.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from unolab.engine.compiled.arrays import Floats, Ints

Mask = NDArray[np.bool_]
Span = tuple[float, float]  # The least and the most that one deal can give.

CONFIDENCE = 0.95
TAIL = (1 - CONFIDENCE) / 2  # The risk at each end of an interval.
SHARE, GAP = (0.0, 1.0), (-1.0, 1.0)  # The spans of a share of wins, and of a difference of two.
# A sample is not thin if its standard error is `AMPLE` times what the most extreme deal would move
# the mean, nor if it has `MANY_DEALS` and most of its blocks differ from the median block.
AMPLE, MANY_DEALS = 4, 200
LONG_ROUND = 3  # An unusually long round lies this many standard deviations above the mean.
# The two quantiles that a plain match needs. Loading SciPy would take longer than playing it.
Z, T_OF_64_BLOCKS = 1.959963984540054, 1.998340542520741


@dataclass(frozen=True)
class Interval:
    """An estimate with its 95% interval.

    A format applies to all three numbers: `f"{interval:.1%}"` gives `62.6% (62.3% to 62.9%)`.

    Attributes
    ----------
    estimate
        The measured value.
    low, high
        The ends of the interval.
    standard_error
        The standard error of the estimate, or NaN if there is none.
    """

    estimate: float
    low: float
    high: float
    standard_error: float = math.nan

    @classmethod
    def exact(cls, value: float) -> Self:
        """Return an interval of no width, as for a strategy's share against itself."""
        return cls(value, value, value, 0.0)

    @property
    def numbers(self) -> tuple[float, float, float]:
        """The estimate and the two ends, in the order of a frame's columns."""
        return self.estimate, self.low, self.high

    def clipped(self, low: float, high: float) -> Self:
        """Return the interval without the parts below `low` and above `high`."""
        return replace(self, low=max(self.low, low), high=min(self.high, high))

    def to_json(self) -> dict[str, float]:
        """Return the estimate and the two ends, as they appear in a result's JSON."""
        return {"estimate": self.estimate, "low": self.low, "high": self.high}

    def __format__(self, spec: str) -> str:
        """Apply the format to all three numbers: `.1%` gives `62.6% (62.3% to 62.9%)`."""
        return f"{self.estimate:{spec}} ({self.low:{spec}} to {self.high:{spec}})"

    def _repr_html_(self) -> str:
        """Show the interval in a notebook, with enough decimals for two digits of its width."""
        if self.low == self.high:
            return f"{self.estimate:,.6g}, exactly"
        width = (self.high - self.low) / 2
        style = f"z,.{max(1 - math.floor(math.log10(width)), 0)}f" if 0 < width < math.inf else "g"
        return f"{self.estimate:{style}} (95%: {self.low:{style}} to {self.high:{style}})"

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(self._repr_html_())


NO_ESTIMATE = Interval(math.nan, math.nan, math.nan)  # This stands where nothing was measured.


class Estimates(NamedTuple):
    """Many estimates with their 95% intervals, as three arrays of one shape."""

    estimate: Floats
    low: Floats
    high: Floats


class Means:
    """The means `sum(totals) / sum(counts)` over blocks, with their standard errors.

    `totals[block, ...]` may hold one number for each block, or an array. `counts[block]` is the
    number of rounds in each block, of which each deal gives `per_deal`.
    """

    def __init__(self, totals: Floats, counts: Floats, per_deal: float = 1) -> None:
        self.totals, self.counts, self.blocks = totals, counts, len(counts)
        self.deals, self.mean = counts.sum() / per_deal, totals.sum(axis=0) / counts.sum()
        self.error = self.mean + np.inf  # One block says nothing about the spread.
        if self.blocks > 1:  # The usual standard error of a ratio, by the delta method.
            squares = sum((x - self.mean * n) ** 2 for x, n in zip(totals, counts, strict=True))
            self.error = np.sqrt(squares * self.blocks / (self.blocks - 1)) / counts.sum()

    def estimates(self, span: Span | None = None, among: int = 1) -> Estimates:
        """Return Student's t intervals. With a `span`, those of thin samples are widened.

        `among` is a number of intervals that are to hold together, by Bonferroni's inequality.
        """
        confidence = 1 - (1 - CONFIDENCE) / among
        width = critical_t(self.blocks, confidence) * self.error
        low, high = self.thin_bounds(span, confidence) if span else (self.mean, self.mean)
        return Estimates(
            self.mean, np.minimum(low, self.mean - width), np.maximum(high, self.mean + width)
        )

    def is_thin(self, span: Span = SHARE) -> Mask:
        """Return for each mean whether its sample is thin, so that Student's t is too narrow."""
        reach = np.maximum(self.mean - span[0], span[1] - self.mean)
        thin = self.error * self.deals < AMPLE * reach
        if self.deals >= MANY_DEALS and thin.any():
            # With many deals, a mean stays thin only if half of its blocks are exactly alike.
            rates = (self.totals.T / self.counts).T
            median = np.sort(rates, axis=0)[self.blocks // 2]
            thin &= (np.abs(rates - median) < 1e-12).mean(axis=0) >= 0.5
        return np.asarray(thin)

    def thin_bounds(self, span: Span = SHARE, confidence: float = CONFIDENCE) -> Floats:
        """Return the lower and the upper bounds of the thin samples. Others get their means."""
        thin = self.is_thin(span)
        ends = self.bounds(span, confidence) if thin.any() else [self.mean] * 2
        return np.where(thin, ends, self.mean)

    def bounds(self, span: Span, confidence: float) -> Floats:
        """Return the lower and the upper bounds of `clopper_pearson`, scaled to the span."""
        # The error is itself only an estimate, so it grows by the ratio of t to the normal z.
        inflation = critical_t(self.blocks, confidence) / critical_t(math.inf, confidence)
        least, width = span[0], span[1] - span[0]
        rate, error = np.clip((self.mean - least) / width, 0, 1), self.error * inflation / width
        return least + width * clopper_pearson(rate, self.deals * error**2, self.deals, confidence)


def critical_t(blocks: float, confidence: float = CONFIDENCE) -> float:
    """Return the half-width of Student's t interval over so many blocks, in standard errors."""
    if (blocks, confidence) == (64, CONFIDENCE):
        return T_OF_64_BLOCKS
    from scipy.special import stdtrit

    return float(stdtrit(max(blocks - 1, 1), (1 + confidence) / 2))


def clopper_pearson(
    rate: Floats, variance: Floats, trials: Floats | float, confidence: float
) -> Floats:
    """Return the lower and the upper bounds for the mean `rate` of trials that lie from 0 to 1.

    Each bound is a quantile of the beta law with the mean and the variance of the sample and one
    more trial at that end. For wins and losses this is exactly Clopper and Pearson's interval. A
    smaller `variance` of one trial, as with draws, counts as a larger number of trials, in the
    manner of Korn and Graubard (1998).
    """
    from scipy.special import betaincinv, ndtri

    # The lower bound of a rate is one less the upper bound of its complement.
    variance, rates = np.minimum(variance, rate * (1 - rate)), np.array([1 - rate, rate])
    step, level = (1 - rates) / (trials + 1), (1 + confidence) / 2
    center, spread = rates + step, trials * (variance / (trials + 1) + step**2) / (trials + 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        shapes = np.array([center, 1 - center]) * (center * (1 - center) / spread - 1)
    # A beta law with huge shapes is nearly normal, and SciPy's quantile of it is slow and unsound.
    is_beta = (shapes.min(axis=0) < 1e6) & (rates < 1)
    hits, misses = np.where(is_beta, shapes, 1)
    beta = betaincinv(hits, misses, level)
    of_complement, upper = np.where(is_beta, beta, center + ndtri(level) * np.sqrt(spread))
    return np.array([1 - of_complement, upper])


def ratio(
    totals: ArrayLike,
    counts: ArrayLike,
    per_deal: float = 1,
    span: Span | None = None,
    among: int = 1,
) -> Interval:
    """Return the mean `sum(totals) / sum(counts)`, from one total and one count for each block.

    Without a `span` the interval is Student's t alone, so one that is to be shown should come from
    `share`, `gap` or `length`. Each deal adds `per_deal` to the counts. `among` is as in `Means`.
    """
    used = np.asarray(counts) > 0
    if not used.any():
        return NO_ESTIMATE
    means = Means(np.asarray(totals, float)[used], np.asarray(counts, float)[used], per_deal)
    error = means.error if means.blocks > 1 else math.nan
    return Interval(*map(float, (*means.estimates(span, among), error)))


def share(hits: ArrayLike, counts: ArrayLike, per_deal: float = 1) -> Interval:
    """Return a proportion, such as a win rate, with its interval.

    `hits` and `counts` have one entry for each block of deals, and the estimate is the ratio of
    their sums. Each deal adds `per_deal` to the counts.
    """
    return ratio(hits, counts, per_deal, SHARE).clipped(*SHARE)


def gap(leads: ArrayLike, counts: ArrayLike, per_deal: float = 1, among: int = 1) -> Interval:
    """Return the difference of two shares on the same deals, from the lead in each block."""
    return ratio(leads, counts, per_deal, GAP, among).clipped(*GAP)


def length(
    turns: ArrayLike, counts: ArrayLike, per_deal: float = 1, most: float = math.inf
) -> Interval:
    """Return the mean of a length that lies between 1 and `most`.

    Those limits are far from any real round. So the deal that a thin sample may have missed is
    taken to be an unusually long or short one, and not the longest that there can be.
    """
    plain = ratio(turns, counts)
    mean, deviation = plain.estimate, (plain.high - plain.estimate) / Z
    # This turns the error of the mean into the standard deviation of one deal.
    deviation *= math.sqrt(np.sum(counts) / per_deal)
    reach = max(LONG_ROUND * deviation, math.sqrt(mean))  # A few lengths may agree by chance.
    span = max(mean - reach, 0), mean + reach
    return ratio(turns, counts, per_deal, span).clipped(min(mean, 1), max(mean, most))


def seat_shares(went_out: Ints, played: Ints, sides: int, per_deal: float = 1) -> list[Interval]:
    """Return each seat's share of the wins, from how often it `went_out[block, seat]`.

    A *side* is a seat or, under `teams`, a pair of partners, who win together. The sides share an
    unfinished round equally.
    """
    wins = went_out.reshape(len(went_out), -1, sides).sum(axis=1)
    shared = (played - wins.sum(axis=1)) / sides
    shares = [share(side + shared, played, per_deal) for side in wins.T]
    return shares * (len(went_out.T) // sides)
