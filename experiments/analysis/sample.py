"""A matrix of win rates with the blocks of deals that it was counted in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.intervals import (
    CONFIDENCE,
    SHARE,
    Mask,
    bounds,
    critical_t,
    is_thin,
)
from unolab.experiments.analysis.naming import Naming

RESAMPLES = 200
AT_A_TIME = 10
DEALS_TO_TIE = 3000  # alike in so many, two strategies differ by under 0.001 (rule of three)


class Estimates(NamedTuple):
    """Many intervals at once."""

    estimate: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Sample:
    names: Sequence[str]
    wins: Floats  # [block, row, column]
    rounds: Floats  # [block]: in each cell
    players: int = 2
    naming: Naming = field(default_factory=Naming)
    is_exact: bool = False

    @classmethod
    def exact(cls, names: Sequence[str], matrix: Floats) -> Self:
        """A matrix that comes without its counts, and so has to be taken at its word."""
        return cls(names, matrix[None], np.ones(1), is_exact=True)

    @cached_property
    def matrix(self) -> Floats:
        return self.mean(self.wins)

    @property
    def fair_share(self) -> float:
        return 1 / self.players

    @property
    def column(self) -> str:
        """What a column is called."""
        return "opponent" if self.players == 2 else "field"

    @property
    def total_rounds(self) -> int:
        return int(self.rounds.sum())

    @property
    def deals(self) -> float:
        return self.total_rounds / self.players

    def first(self, count: int) -> Self:
        """The game among the first strategies alone."""
        return replace(self, names=self.names[:count], wins=self.wins[:, :count, :count])

    def short(self, name: str) -> str:
        """A strategy as a sentence calls it."""
        return self.naming.short(name)

    def full(self, name: str) -> str:
        """A strategy as a table lists it."""
        return self.naming.full(name)

    def mean(self, totals: Floats) -> Floats:
        """The rates per round, from `totals[block, ...]`."""
        return np.asarray(totals.sum(axis=0) / self.rounds.sum())

    def errors(self, totals: Floats) -> Floats:
        """The standard errors of `mean`: those of `intervals.ratio`, for a whole array."""
        mean, blocks = self.mean(totals), len(self.rounds)
        if blocks == 1:
            return np.full_like(mean, 0 if self.is_exact else np.inf)
        squares = sum((total - mean * n) ** 2 for total, n in zip(totals, self.rounds, strict=True))
        return np.asarray(np.sqrt(squares * blocks / (blocks - 1)) / self.rounds.sum())

    def estimates(self, totals: Floats) -> Estimates:
        """Student's t alone, as in `intervals.ratio`."""
        mean, width = self.mean(totals), self.critical() * self.errors(totals)
        return Estimates(mean, mean - width, mean + width)

    def shares(self, totals: Floats, exact: Mask | bool = False) -> Estimates:
        """Those of `intervals.share`, for a whole array. The `exact` ones hold by symmetry."""
        mean, low, high = self.estimates(totals)
        least, most = self.thin_bounds(totals)
        ends = np.where(exact, mean, [np.minimum(low, least), np.maximum(high, most)])
        return Estimates(*(np.clip(part, 0, 1) for part in (mean, *ends)))

    def thin(self, totals: Floats) -> Mask:
        rates = (totals.T / self.rounds).T
        thin = is_thin(rates, self.mean(totals), self.errors(totals), self.deals, SHARE)
        return thin & (not self.is_exact)

    def thin_bounds(self, totals: Floats, confidence: float = CONFIDENCE) -> tuple[Floats, Floats]:
        """How far the shares with a thin sample may be off. The others keep their means."""
        mean, blocks = self.mean(totals), max(len(self.rounds), 2)
        ends = bounds(mean, self.errors(totals), blocks, self.deals, SHARE, confidence)
        low, high = np.where(self.thin(totals), ends, mean)
        return low, high

    def cautious_errors(self, totals: Floats) -> Floats:
        """For verdicts: as if one more round had gone each way.

        Near twins part ways in few deals, and a handful that agree would look like certainty.
        """
        return np.hypot(self.errors(totals), 0 if self.is_exact else 2**0.5 / self.total_rounds)

    def critical(self, among: int = 1, confidence: float = CONFIDENCE) -> float:
        """Standard errors to each side, for that many intervals to hold at once (Bonferroni)."""
        return critical_t(max(len(self.rounds), 2), 1 - (1 - confidence) / max(among, 1))

    def resamples(self) -> Iterator[Floats]:
        """Matrices from blocks drawn with replacement. The draws are the same every time."""
        blocks, random = len(self.rounds), np.random.default_rng(0)
        for _ in range(RESAMPLES // AT_A_TIME):
            counts = random.multinomial(blocks, np.full(blocks, 1 / blocks), AT_A_TIME)
            weights = counts / (counts @ self.rounds)[:, None]
            yield from np.tensordot(weights, self.wins, 1)
