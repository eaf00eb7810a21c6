"""Intervals and a certificate for a table that has counts of games.

A tournament gets its intervals from the spread between blocks of deals. A table has no blocks, so
its games are taken as independent. Every bound here rests on Clopper and Pearson's interval for a
single pair, which holds for few games and for no wins. For a weighted sum of pairs, the distances
to those bounds add up in squares (Zou and Donner's method of recovered variances). Whatever is not
linear in the win rates is worked out again on resamples of the games.

A *certificate* says how sure an equilibrium is, and how many more games would settle it (see
`analysis/certificate.py`). A *risk* is the chance that an interval misses the true value. Where
several intervals must hold at once, it is divided among them, by Bonferroni's rule.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.special import ndtr

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.experiments.analysis.certificate import (
    Certificate,
    growth_needed,
    growth_to_steady,
    support_frequency,
    two_digits,
    verdict,
)
from unolab.experiments.analysis.intervals import (
    CONFIDENCE,
    Estimates,
    Interval,
    Mask,
    Z,
    clopper_pearson,
)
from unolab.experiments.analysis.nash import Equilibrium, advantages
from unolab.experiments.analysis.sample import RESAMPLES, Sample

RISK = 1 - CONFIDENCE


@dataclass(frozen=True, kw_only=True)
class CountedSample(Sample):
    """A matrix of win rates, whose uncertainty is known from the counts of games behind it.

    The rate given for a pair that never met is no evidence: its interval is all of 0 to 1.
    """

    won: Floats  # [winner, loser]
    drawn: Floats  # The draws between each two strategies. This matrix is symmetric.

    @classmethod
    def of(cls, names: list[str], rates: Floats, won: Floats, drawn: Floats, **more: Any) -> Self:
        """Return the sample of these win rates, which rest on these wins and draws."""
        return cls(names, rates[None], np.ones(1), won=won, drawn=drawn, **more)

    @cached_property
    def games(self) -> Floats:
        """The number of games between each two strategies."""
        return np.asarray((self.won + self.won.T + self.drawn) * (1 - np.eye(len(self.won))))

    def pairs(self, risk: float = RISK) -> Estimates:
        """Return each pair's win rate, with Clopper and Pearson's interval narrowed for draws."""
        rates, games = self.matrix, np.where(self.games, self.games, 1)
        variance = (rates * (1 - rates) - self.drawn / games / 4).clip(0)
        low = clopper_pearson(rates, variance, games, 1 - risk)[0]
        low = np.where(self.games, np.minimum(low, rates), np.eye(len(rates)) / 2)
        return Estimates(rates, low, 1 - low.T)

    def cells(self, order: Sequence[int]) -> Estimates:
        """Return the `pairs` among some strategies, in this order."""
        return Estimates(*(end[np.ix_(order, order)] for end in self.pairs()))

    def against(self, weights: Floats, risk: float = RISK) -> Estimates:
        """Return each strategy's win rate against a mixture, or against its own row of weights."""
        rates, *ends = self.pairs(risk)
        # This is what each opponent adds to the distance to the low bound, and to the high one.
        spans = np.abs(ends - rates) * weights
        is_played = self.games > 0  # What is unknown does not cancel out, as chance does.
        down, up = np.linalg.norm(spans * is_played, axis=2) + (spans * ~is_played).sum(axis=2)
        mean = (rates * weights).sum(axis=1)
        return Estimates(mean, mean - down, mean + up)

    def surely_wins(self) -> Mask:
        """Return the cells that lie above one half, with 95% confidence in all at once."""
        return self.pairs(RISK / math.comb(len(self.names), 2)).low > 0.5

    def surely_outdone(self, rivals: Ints) -> Mask:
        """Return whether each strategy surely does worse than `rivals[it]` against everyone."""
        _, low, high = self.pairs(RISK / (len(rivals) - 1))
        return np.asarray((low[rivals] > high).all(axis=1))

    def certify(self, solved: Equilibrium) -> Certificate:
        """Return how sure the equilibrium is, by the rules of a tournament's certificate.

        A *rival* is a strategy that the equilibrium does not play, and its *gap* is how far it
        falls short of winning half against it. `growth` is the factor by which the games must
        grow until resamples agree on who is played, and every gap is clearly above zero.
        """
        weights, played = solved.weights, solved.weights > 0
        growth, rival, margin = growth_to_steady(self, played), None, None
        if (rivals := np.flatnonzero(~played)).size:
            gaps, _, least = 0.5 - np.array(self.against(weights))[:, rivals]
            # The nearest rival may be so by luck, so the margin's upper end must hold for them all.
            most = 0.5 - self.against(weights, RISK / len(rivals)).low[rivals].max()
            growth = max(growth, growth_needed(Z * (gaps / (gaps - least)).min(), Z))
            rival = self.names[rivals[gaps.argmin()]]
            margin = Interval(*map(float, (gaps.min(), least.min(), most)))
        # The mixture is fitted to the same games, so its own strategies may be off together.
        highest = self.against(weights, 2 * RISK / played.sum()).high.max()
        usual_games = max(np.average(self.games, weights=self.doubts(weights)), 1)
        needed = two_digits(usual_games * (growth - 1))
        return Certificate(
            verdict=verdict(needed).replace("round", "game"),
            settled=not needed,
            more_rounds=needed,
            support_frequency=support_frequency(self, solved),
            regret_bound=max(0.0, float(highest) - 0.5),
            nearest_rival=rival,
            margin=margin,
        )

    def doubts(self, weights: Floats) -> Floats:
        """Return what each pair adds to the variance of the win rates against the equilibrium.

        A strategy is weighted by its chance of breaking even against the equilibrium, which is 1
        for those that are played. So games among hopeless strategies remove no doubt.
        """
        rates, _, highs = self.against(weights)
        # This is how many standard errors each strategy lies below one half.
        errors_short = Z * (0.5 - rates) / np.maximum(highs - rates, 1e-12)
        stakes = np.outer(2 * ndtr(-errors_short.clip(0, 30)), weights**2)
        np.fill_diagonal(stakes, 0)
        # One more win and one more loss keep the variance of a one-sided pair above zero.
        chances = (self.matrix * self.games + 1) / (self.games + 2)
        return np.asarray((stakes + stakes.T) * chances * (1 - chances) / (self.games + 1))

    def resamples(self) -> Iterator[Floats]:
        """Yield matrices of win rates, resampled by the Bayesian bootstrap.

        Each pair gets one extra game, decided by a coin, so that a pair with no losses varies too.
        """
        random, size = np.random.default_rng(0), len(self.names)
        for _ in range(RESAMPLES):
            toss = random.integers(2, size=(size, size))
            won = random.gamma(self.won + np.where(np.tri(size), 1 - toss.T, toss))
            drawn = np.triu(random.gamma(self.drawn), 1)
            yield 0.5 + advantages(won / (won + won.T + drawn + drawn.T + np.eye(size)))


@dataclass(frozen=True, kw_only=True)
class MatchSample(CountedSample):
    """The two sides of a match, whose own interval allows for shared deals and an early stop."""

    rate: Interval  # The first side's win rate.

    def pairs(self, risk: float = RISK) -> Estimates:
        """Return the match's own 95% interval, whatever the risk."""
        low = np.array([[0.5, self.rate.low], [1 - self.rate.high, 0.5]])
        return Estimates(self.matrix, low, 1 - low.T)

    def resamples(self) -> Iterator[Floats]:
        """Yield matrices whose win rate is spread normally, as widely as that interval says."""
        # A 95% interval is about four standard errors wide.
        spread = (min(self.rate.high, 1) - max(self.rate.low, 0)) / 4
        for shift in np.random.default_rng(0).normal(0, spread, RESAMPLES):
            yield (self.matrix + np.array([[0, shift], [-shift, 0]])).clip(0, 1)
