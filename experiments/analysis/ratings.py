"""Ways to put one number on each strategy."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, exprel, log_expit, logit

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.intervals import CONFIDENCE
from unolab.experiments.analysis.sample import DEALS_TO_TIE, Estimates, Sample

ELO_SCALE = 400 / np.log(10)
SUREST = 0.999  # whoever always wins would have an infinite rating
ALPHA, POPULATION = 100.0, 50
MUTATION = 1e-10  # the least chance of a takeover, which keeps the chain solvable


def mean_win_rates(sample: Sample) -> Estimates:
    """Against each of the others. A strategy that is alone meets itself."""
    return sample.shares(_against_others(sample), exact=len(sample.names) == 1)


def _against_others(sample: Sample) -> Floats:
    size = len(sample.names)
    own = sample.wins[:, range(size), range(size)]
    return np.asarray((sample.wins.sum(axis=2) - own) / (size - 1) if size > 1 else own)


def elo(sample: Sample) -> Estimates:
    """The Bradley-Terry fit, on Elo's scale and centered on 0."""
    rates = np.clip(sample.matrix, 1 - SUREST, SUREST)

    # The loss is blind to a common shift; the term in the sum of the ratings pins it at 0.
    def loss(ratings: Floats) -> tuple[float, Floats]:
        gaps, shift = np.subtract.outer(ratings, ratings), ratings.sum()
        surprise = shift**2 / 2 - (rates * log_expit(gaps)).sum()
        return surprise, shift + (expit(gaps) - rates).sum(axis=1)

    def curvature(ratings: Floats) -> Floats:
        chances = expit(np.subtract.outer(ratings, ratings))
        slopes = chances * chances.T
        return np.asarray(np.diag(slopes.sum(axis=1)) - slopes + 1)

    start = np.zeros(len(rates))
    ratings = minimize(loss, start, jac=True, hess=curvature, method="trust-exact", tol=1e-9).x
    # The fit depends on the row sums alone, so a block's pull on it is linear (delta method).
    surplus = sample.wins.sum(axis=2) - np.outer(sample.rounds, sample.matrix.sum(axis=1))
    pull = np.linalg.solve(curvature(ratings), surplus.T).T
    mean, low, high = sample.estimates(ELO_SCALE * (np.outer(sample.rounds, ratings) + pull))
    down, up = _thin_reach(sample)
    return Estimates(mean, np.minimum(low, mean + down), np.maximum(high, mean + up))


def _thin_reach(sample: Sample) -> Floats:
    """How far down and up a rating moves with the odds of a thinly sampled mean win rate."""
    totals = _against_others(sample)
    rates = sample.mean(totals)
    start = rates.clip(1 - SUREST, SUREST)
    ends = (start + (np.array(sample.thin_bounds(totals)) - rates)).clip(1 - SUREST, SUREST)
    return np.asarray(ELO_SCALE * (logit(ends) - logit(start)) * (1 - 1 / len(rates)))


def alpha_rank(
    matrix: Floats, players: int = 2, alpha: float = ALPHA, population: int = POPULATION
) -> Floats:
    """The share of time for which each strategy fills one population (Omidshafiei et al., 2019).

    A mutant whose win rate is u above each resident's takes over with the chance
    (1 - exp(-alpha u)) / (1 - exp(-population alpha u)).
    """
    edge = alpha * (matrix.T - (1 - matrix.T) / (players - 1))  # [resident, mutant]
    takeover = exprel(-np.abs(edge)) / exprel(-population * np.abs(edge)) / population
    takeover = takeover * np.exp((population - 1) * np.minimum(edge, 0)) + MUTATION
    np.fill_diagonal(takeover, 0)
    balance = takeover.T - np.diag(takeover.sum(axis=1))
    balance[0] = 1  # one equation is redundant; in its place, the shares add up to 1
    return np.linalg.solve(balance, np.eye(len(matrix))[0]).clip(0, 1)


def alpha_ranks(sample: Sample) -> Estimates:
    shares = alpha_rank(sample.matrix, sample.players)
    if len(sample.rounds) == 1:
        return Estimates(shares, np.zeros_like(shares), np.ones_like(shares))
    resampled = [alpha_rank(matrix, sample.players) for matrix in _with_missed_deals(sample)]
    low, high = np.quantile(resampled, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], axis=0)
    return Estimates(shares, np.minimum(low, shares), np.maximum(high, shares))


def _with_missed_deals(sample: Sample) -> Iterator[Floats]:
    """Resamples in which each thin cell has one more deal, won or lost by the toss of a coin.

    As in Bayes' bootstrap, that deal's weight is random too.
    """
    thin = np.zeros(sample.matrix.shape, bool)
    if sample.deals < DEALS_TO_TIE:
        thin = np.array([sample.thin(sample.wins[:, row]) for row in range(len(thin))])
    rows, columns = np.nonzero(np.triu(thin, 1) if sample.players == 2 else thin)
    random = np.random.default_rng(1)
    for matrix in sample.resamples():
        won, weight = random.integers(2, size=len(rows)), random.beta(1, sample.deals, len(rows))
        matrix[rows, columns] += weight * (won - matrix[rows, columns])
        if sample.players == 2:
            matrix[columns, rows] = 1 - matrix[rows, columns]
        yield matrix
