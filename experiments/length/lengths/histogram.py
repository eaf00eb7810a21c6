"""Lengths, counted in bins: one for each length below 2,048, and then 1,024 for each doubling.

So a few endless rounds cannot make the counts large.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from unolab.engine.compiled.arrays import Ints
from unolab.experiments.analysis.intervals import Interval, ratio, share

BITS = 10


def bin_of(turns: Ints) -> Ints:
    dropped_bits = np.maximum(np.frexp(turns)[1] - BITS - 1, 0).astype(np.int64)
    return np.asarray((dropped_bits << BITS) + (turns >> dropped_bits), np.int64)


def start_of(bins: Ints) -> Ints:
    dropped_bits = np.maximum((bins >> BITS) - 1, 0)
    return np.asarray((bins - (dropped_bits << BITS)) << dropped_bits, np.int64)


@dataclass(frozen=True)
class Histogram:
    """Both arrays are indexed [block, bin]."""

    rounds: Ints
    finished: Ints

    @cached_property
    def turns(self) -> NDArray[np.float64]:
        """The middle of each bin."""
        starts = start_of(np.arange(self.rounds.shape[1] + 1))
        return (starts[:-1] + starts[1:] - 1) / 2

    @cached_property
    def counts(self) -> Ints:
        return np.asarray(self.rounds.sum(axis=0))

    @cached_property
    def survival(self) -> NDArray[np.float64]:
        """P(T > t), for each of `turns`. An unfinished round outlasts them all."""
        total = self.counts.sum()
        return np.asarray((total - self.finished.sum(axis=0).cumsum()) / total)

    def quantile(self, level: float) -> int:
        """The fewest turns that at least this share of the rounds stay within."""
        reached = self.counts.cumsum() / self.counts.sum() >= level
        return int(self.turns[np.argmax(reached)])

    def deviation(self) -> Interval:
        total = self.counts.sum()
        squares = np.square(self.turns - self.turns @ self.counts / total)
        variance = ratio(self.rounds @ squares, self.rounds.sum(axis=1) * (1 - 1 / total))
        deviation = math.sqrt(variance.estimate)
        error = variance.standard_error / (2 * deviation) if deviation else 0
        return Interval.around(deviation, error, int(self.rounds.any(axis=1).sum()))

    def tail_rate(self, start: int) -> Interval:
        """The lambda in P(T > t) ~ exp(-lambda t) beyond `start`, by maximum likelihood.

        Such a tail ends with the same chance on every turn: rounds ended over turns played.
        """
        beyond = np.maximum(self.turns - start, 0)
        chance = share(self.finished @ (beyond > 0), self.rounds @ beyond)
        with np.errstate(divide="ignore", invalid="ignore"):
            rates = -np.log1p(-np.array([chance.estimate, chance.low, chance.high]))
            error = np.divide(chance.standard_error, 1 - chance.estimate)
        return Interval(*map(float, (*rates, error)))
