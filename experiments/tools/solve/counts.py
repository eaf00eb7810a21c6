"""Intervals and a certificate from counts of games, each taken as independent of the others.

Every bound rests on those of single pairs, which hold for few games and for no wins. The bounds of
a weighted sum add their reaches in squares (Zou and Donner's method of recovered variances).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import logit, ndtr, ndtri

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis import ratings
from unolab.experiments.analysis.certificate import (
    Certificate,
    growth_needed,
    growth_to_steady,
    shortfall,
    support_frequency,
    two_digits,
    verdict,
)
from unolab.experiments.analysis.intervals import CONFIDENCE, SHARE, Interval, clopper_pearson
from unolab.experiments.analysis.nash import Equilibrium, advantages
from unolab.experiments.analysis.sample import RESAMPLES, Estimates, Sample

MAX_COUNTED = 200  # strategies; each resample is solved
RISK = 1 - CONFIDENCE
KNOWN_SPREAD = 10**9  # blocks: it follows from the counts, and needs no allowance of Student's


@dataclass(frozen=True)
class GameCounts:
    wins: Floats  # [winner, loser]
    draws: Floats

    @cached_property
    def games(self) -> Floats:
        return np.asarray((self.wins + self.wins.T + self.draws) * (1 - np.eye(len(self.wins))))

    @property
    def rates(self) -> Floats:
        """A draw is half a win. NaN for a pair that never met."""
        return (self.wins + self.draws / 2) / np.where(self.games, self.games, np.nan)


@dataclass(frozen=True, kw_only=True)
class CountedSample(Sample):
    """One block of win rates, whose spread is known from the games behind them.

    The rate given for a pair that never met is no evidence: it could be anything.
    """

    counts: GameCounts

    def pairs(self, risk: float = RISK) -> Estimates:
        games = np.where(self.counts.games, self.counts.games, 1)
        variance = (self.matrix * (1 - self.matrix) - self.counts.draws / games / 4).clip(0)
        ends = clopper_pearson(self.matrix, variance, games, 1 - risk)
        low, high = np.where(self.counts.games, ends, np.reshape(SHARE, (2, 1, 1)))
        np.fill_diagonal(low, 0.5)
        np.fill_diagonal(high, 0.5)
        return Estimates(self.matrix, np.minimum(low, self.matrix), np.maximum(high, self.matrix))

    def against(self, weights: Floats, risk: float = RISK) -> Estimates:
        """Each strategy's win rate against a mixture, or against its own row of `weights`."""
        rates, *ends = self.pairs(risk)
        reaches = [np.abs(end - rates) * weights for end in ends]
        unplayed = self.counts.games == 0  # unknowns do not cancel out, as chance does
        down, up = (
            np.linalg.norm(reach * ~unplayed, axis=1) + (reach * unplayed).sum(axis=1)
            for reach in reaches
        )
        mean = (rates * weights).sum(axis=1)
        return Estimates(mean, (mean - down).clip(0, 1), (mean + up).clip(0, 1))

    @cached_property
    def mean_win_rates(self) -> Estimates:
        size = len(self.matrix)
        return self.against((1 - np.eye(size)) / (size - 1))

    def elo(self) -> Estimates:
        """Resamples of few games lean toward even; the odds of the mean win rate do not."""
        estimate, low, high = self._resampled(_elo)
        odds = logit(np.clip(self.mean_win_rates, 1 - ratings.SUREST, ratings.SUREST))
        down, up = ratings.ELO_SCALE * (odds[1:] - odds[0]) * (1 - 1 / len(estimate))
        return Estimates(
            estimate, np.minimum(low, estimate + down), np.maximum(high, estimate + up)
        )

    def alpha_ranks(self) -> Estimates:
        return self._resampled(ratings.alpha_rank)

    def certify(self, solved: Equilibrium) -> Certificate:
        weights, played = solved.weights, solved.weights > 0
        by_name = support_frequency(self, solved)
        growth = growth_to_steady(self, played, by_name)
        rival, margin = None, None
        if (rivals := np.flatnonzero(~played)).size:
            rates, _, highs = (part[rivals] for part in self.against(weights))
            # The lucky get picked, so the lower bound must hold for all at once.
            low = self.against(weights, RISK / len(rivals)).low[rivals].max()
            errors = (highs - rates) / (critical := float(ndtri(1 - RISK / 2)))
            growth = max(growth, growth_needed(((0.5 - rates) / errors).min(), critical))
            best = rates.argmax()
            rival = self.names[rivals[best]]
            margin = shortfall(Interval(*map(float, (rates[best], low, highs.max(), errors[best]))))
        # The mixture is fitted to the same games, so that its own strategies may be off together.
        highest = self.against(weights, 2 * RISK / played.sum()).high.max()
        needed = self._more_games(weights, growth)
        return Certificate(
            verdict=verdict(needed).replace("round", "game"),
            settled=not needed,
            more_rounds=needed,
            support_frequency=by_name,
            regret_bound=max(0.0, float(highest) - 0.5),
            nearest_rival=rival,
            margin=margin,
        )

    def sure_leads(self) -> Floats:
        """The matrix, even wherever a lead is not significant together with all the others."""
        size = len(self.matrix)
        _, low, high = self.pairs(RISK / (size * (size - 1) / 2))
        return np.where((low > 0.5) | (high < 0.5), self.matrix, 0.5)

    def needs(self, weights: Floats) -> Floats:
        """How much doubt about the equilibrium one more game of each pair would take away."""
        return self._doubts(weights) / (self.counts.games + 2)

    def _doubts(self, weights: Floats) -> Floats:
        """What each pair adds to the variance of the win rates against the equilibrium.

        A strategy counts by its chance of breaking even, which is 1 for those that are played.
        """
        rates, _, highs = self.against(weights)
        apart = (0.5 - rates) / np.maximum(highs - rates, 1e-12) * ndtri(1 - RISK / 2)
        stakes = np.outer(2 * ndtr(-apart.clip(0, 30)), weights**2)
        np.fill_diagonal(stakes, 0)
        games = self.counts.games
        chances = (self.matrix * games + 1) / (games + 2)
        return np.asarray((stakes + stakes.T) * chances * (1 - chances) / (games + 1))

    def _more_games(self, weights: Floats, growth: float) -> int:
        """For each pair, going by the games of those that matter."""
        doubts = self._doubts(weights)
        usual = max(float(np.average(self.counts.games, weights=doubts)), 1)
        return two_digits(usual * (growth - 1))

    def resamples(self) -> Iterator[Floats]:
        """Bayes' bootstrap, with one more game a pair, won or lost by the toss of a coin."""
        random, (wins, draws) = np.random.default_rng(0), (self.counts.wins, self.counts.draws)
        upper = np.triu(np.ones(wins.shape, bool), 1)
        for _ in range(RESAMPLES):
            toss = random.integers(2, size=wins.shape)
            won = random.gamma(wins + np.where(upper, toss, 1 - toss.T))
            drawn = np.triu(random.gamma(draws), 1)
            total = won + won.T + drawn + drawn.T + np.eye(len(wins))
            yield 0.5 + advantages(won / total)

    def _resampled(self, rating: Callable[[Floats], Floats]) -> Estimates:
        estimate, resampled = rating(self.matrix), list(map(rating, self.resamples()))
        low, high = np.quantile(resampled, [RISK / 2, 1 - RISK / 2], axis=0)
        return Estimates(estimate, np.minimum(low, estimate), np.maximum(high, estimate))


def _elo(matrix: Floats) -> Floats:
    return ratings.elo(Sample.exact([""] * len(matrix), matrix)).estimate
