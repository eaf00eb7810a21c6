"""Intervals over blocks of deals.

Shared deals make results correlated, so binomial error bars would be wrong. Deals themselves are
independent, and so are blocks of them: every interval comes from the spread between blocks.
Where a sample is too thin to show its spread, `bounds` allows for the deals that it has missed.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from unolab.engine.compiled.arrays import Floats, Ints

Mask = NDArray[np.bool_]
Span = tuple[float, float]  # the least and the most that one deal can give

CONFIDENCE = 0.95
SHARE, GAP = (0.0, 1.0), (-1.0, 1.0)
MANY_DEALS = 200
AMPLE = 4  # the summed spread, in steps of the most extreme deal, at which one deal is no matter
LONG_ROUND = 3  # standard deviations above the mean
# The two quantiles that a plain match needs. To load scipy would take longer than to play it.
Z, T_OF_64_BLOCKS = 1.959963984540054, 1.998340542520741


@dataclass(frozen=True)
class Interval:
    """An estimate with its 95% interval."""

    estimate: float
    low: float
    high: float
    standard_error: float = math.nan

    @classmethod
    def around(cls, estimate: float, standard_error: float, blocks: int) -> Self:
        """Student's t over that many blocks. A single block says nothing about the spread."""
        width = critical_t(blocks) * standard_error if blocks > 1 else math.inf
        return cls(*map(float, (estimate, estimate - width, estimate + width, standard_error)))

    @classmethod
    def exact(cls, value: float) -> Self:
        """What needs no sample, such as a strategy's share against itself."""
        return cls(value, value, value, 0.0)

    def clipped(self, low: float, high: float) -> Self:
        return replace(self, low=max(self.low, low), high=min(self.high, high))

    def to_json(self) -> dict[str, float]:
        return {"estimate": self.estimate, "low": self.low, "high": self.high}

    def __format__(self, spec: str) -> str:
        """`f"{interval:.1%}"` gives `62.6% (62.3% to 62.9%)`."""
        return f"{self.estimate:{spec}} ({self.low:{spec}} to {self.high:{spec}})"

    def _repr_html_(self) -> str:
        """For a notebook, with two digits of the width."""
        if self.low == self.high:
            return f"{self.estimate:,.6g}, exactly"
        width = (self.high - self.low) / 2
        style = f"z,.{max(1 - math.floor(math.log10(width)), 0)}f" if 0 < width < math.inf else "g"
        return f"{self.estimate:{style}} (95%: {self.low:{style}} to {self.high:{style}})"

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(self._repr_html_())


def critical_t(blocks: int, confidence: float = CONFIDENCE) -> float:
    if (blocks, confidence) == (64, CONFIDENCE):
        return T_OF_64_BLOCKS
    from scipy.special import stdtrit

    return float(stdtrit(blocks - 1, (1 + confidence) / 2))


def ratio(totals: ArrayLike, counts: ArrayLike) -> Interval:
    """The mean sum(totals) / sum(counts), from one total and one count per block.

    This is Student's t alone. For an interval to show, use `share`, `gap` or `length`.
    """
    total, count = np.asarray(totals, float), np.asarray(counts, float)
    blocks = int(np.count_nonzero(count))
    if blocks == 0:
        return Interval(math.nan, math.nan, math.nan)
    mean = total.sum() / count.sum()
    squares = np.square(total - mean * count).sum()
    error = math.sqrt(squares * blocks / (blocks - 1)) / count.sum() if blocks > 1 else math.nan
    return Interval.around(mean, error, blocks)


def share(hits: ArrayLike, counts: ArrayLike, per_deal: float = 1) -> Interval:
    """A `ratio` between 0 and 1. Each deal adds `per_deal` to the counts."""
    return _widened(hits, counts, per_deal, SHARE).clipped(*SHARE)


def seat_shares(went_out: Ints, played: Ints, sides: int, per_deal: float = 1) -> list[Interval]:
    """From `went_out[block, seat]`. A seat wins with its side, and the sides share the rest."""
    wins = went_out.reshape(len(went_out), -1, sides).sum(axis=1)
    shared = (played - wins.sum(axis=1)) / sides
    shares = [share(side + shared, played, per_deal) for side in wins.T]
    return [shares[seat % sides] for seat in range(went_out.shape[1])]


def gap(leads: ArrayLike, counts: ArrayLike, per_deal: float = 1) -> Interval:
    """The difference of two shares on the same deals."""
    return _widened(leads, counts, per_deal, GAP).clipped(*GAP)


def length(
    turns: ArrayLike, counts: ArrayLike, per_deal: float = 1, most: float = math.inf
) -> Interval:
    """The mean of a length from 1 to `most`.

    No end is near, so the missed deal is taken to be a long or a short one, not the longest.
    """
    plain = ratio(turns, counts)
    mean, deals = plain.estimate, np.sum(counts) / per_deal
    deviation = (plain.high - mean) / Z * math.sqrt(deals)
    reach = max(LONG_ROUND * deviation, math.sqrt(mean))  # lengths that agree still may not
    span = max(mean - reach, 0), mean + reach
    return _widened(turns, counts, per_deal, span).clipped(min(mean, 1), max(mean, most))


def is_thin(rates: Floats, mean: Floats, error: Floats, deals: float, span: Span) -> Mask:
    """Could a deal that the sample has missed upset Student's t? `rates` are [block, ...].

    Not if the most extreme deal would add little to the spread, nor if the deals are many and
    the spread comes from all over them, rather than from a few rare ones.
    """
    thin = error * deals < AMPLE * np.maximum(mean - span[0], span[1] - mean)
    if deals >= MANY_DEALS and thin.any():
        usual = np.sort(rates, axis=0)[len(rates) // 2]
        thin &= (np.abs(rates - usual) < 1e-12).mean(axis=0) >= 0.5
    return np.asarray(thin)


def bounds(
    mean: Floats,
    error: Floats,
    blocks: int,
    deals: float,
    span: Span,
    confidence: float = CONFIDENCE,
) -> tuple[Floats, Floats]:
    """For a thin sample: Clopper and Pearson's interval, on an effective number of deals.

    Their bound is a quantile of the beta law that fits the sample and one more deal at that end.
    As with Korn and Graubard (1998), the measured variance sets the law's size; so deals whose
    rounds go together count for less, and wins that are binomial get the classic interval.
    """
    from scipy.special import betaincinv, ndtri

    least, width, level = span[0], span[1] - span[0], (1 + confidence) / 2
    part = np.clip((mean - least) / width, 0, 1)
    error = error * critical_t(blocks, confidence) / ndtri(level)  # it is itself a sample
    variance = np.minimum(deals * (error / width) ** 2, part * (1 - part))  # of one deal

    def upper(part: Floats) -> Floats:
        step = (1 - part) / (deals + 1)
        centre, spread = part + step, deals * (variance / (deals + 1) + step**2) / (deals + 2)
        with np.errstate(divide="ignore", invalid="ignore"):
            size = centre * (1 - centre) / spread - 1
            hits, misses = centre * size, (1 - centre) * size
        # A huge beta law is normal, and its own quantile is slow and unsound.
        is_beta = np.minimum(hits, misses) < 1e6
        beta = betaincinv(np.where(is_beta, hits, 1), np.where(is_beta, misses, 1), level)
        return np.where(is_beta & (part < 1), beta, centre + ndtri(level) * np.sqrt(spread))

    return least + width * (1 - upper(1 - part)), least + width * upper(part)


def _widened(totals: ArrayLike, counts: ArrayLike, per_deal: float, span: Span) -> Interval:
    total, count = np.asarray(totals, float), np.asarray(counts, float)
    plain, deals = ratio(total, count), count.sum() / per_deal
    rates = total[count > 0] / count[count > 0]
    mean, error = np.array(plain.estimate), np.array(plain.standard_error)
    if len(rates) < 2 or not is_thin(rates, mean, error, deals, span):
        return plain
    low, high = bounds(mean, error, len(rates), deals, span)
    return replace(plain, low=min(plain.low, float(low)), high=max(plain.high, float(high)))
