"""Three ways to put one number on each strategy: its mean win rate, Elo, and alpha-Rank.

Each starts from a `Sample`, which is a tournament's wins in blocks of deals, and gives `Estimates`,
which are an estimate and its bounds for each strategy. A count is *thin* if it has too few wins or
losses for the spread of its blocks to be trusted.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import root
from scipy.special import expit, logit

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.experiments.analysis.evolution import takeover
from unolab.experiments.analysis.intervals import TAIL, Estimates
from unolab.experiments.analysis.sample import DEALS_TO_TIE, ROUNDING, Sample

ELO_SCALE = 400 / np.log(10)  # Elo's points for one unit of log odds.
SUREST = 0.999  # Win rates are clipped to this, so that no rating is infinite.
ALPHA, POPULATION = 100.0, 50  # Alpha-Rank's strength of selection, and its number of players.
MUTATION = 1e-10  # The least chance of a takeover, which keeps alpha-Rank's chain solvable.


def mean_win_rates(sample: Sample) -> Estimates:
    """Return each strategy's mean win rate against the others. A lone strategy meets itself."""
    # Against itself it wins a fair share by symmetry, so that estimate has no error.
    return sample.shares(_against_others(sample), exact=len(sample.names) == 1)


def ranks(sample: Sample) -> tuple[Ints, Ints, Ints]:
    """Return each strategy's rank by mean win rate, and the best and the worst that it may have.

    Equal rates share a rank. The bounds count the others that are surely better, and surely worse.
    Each is compared on the same deals, and all of one strategy's comparisons hold at once.
    """
    wins, size = _against_others(sample), len(sample.names)
    leads = wins[:, :, None] - wins[:, None, :]
    lead = sample.means(leads).mean - ROUNDING
    is_sure = lead > sample.critical(size - 1) * sample.cautious_errors(leads)
    return 1 + (lead > 0).sum(axis=0), 1 + is_sure.sum(axis=0), size - is_sure.sum(axis=1)


def _against_others(sample: Sample) -> Floats:
    """Return the wins [block, strategy], averaged over the other strategies as opponents."""
    others, own = len(sample.names) - 1, sample.wins.diagonal(axis1=1, axis2=2)
    return (sample.wins.sum(axis=2) - own) / others if others else own


def bradley_terry(matrix: Floats) -> Floats:
    """Return the Elo ratings that fit the win rates best, centered on 0.

    In the Bradley-Terry model, the log odds of a win are the difference of two ratings. At the
    ratings of maximum likelihood, each strategy's expected total of wins is the one observed. This
    solves those equations by Powell's hybrid of Newton's method.
    """
    rates = np.clip(matrix, 1 - SUREST, SUREST)

    # The model is blind to a common shift, so a term in the ratings' sum pins that at 0.
    def surplus(ratings: Floats) -> Any:
        return ratings.sum() + (expit(np.subtract.outer(ratings, ratings)) - rates).sum(axis=1)

    return np.asarray(ELO_SCALE * root(surplus, np.zeros(len(rates)), jac=_slopes, tol=1e-12).x)


def _slopes(ratings: Floats) -> Floats:
    """Return the Jacobian of `bradley_terry`'s equations, at ratings in log odds."""
    chances = expit(np.subtract.outer(ratings, ratings))
    variances = chances * chances.T
    return np.asarray(np.diag(variances.sum(axis=1)) - variances + 1)


def elo(sample: Sample) -> Estimates:
    """Return the `bradley_terry` ratings, with intervals by the delta method.

    The fit depends only on each strategy's total of wins. So the wins that a block has above the
    average move the ratings by a nearly linear amount, its *pull*. The spread of the pulls gives
    Student's t interval.
    """
    ratings = bradley_terry(sample.matrix)
    surplus = sample.wins.sum(axis=2) - np.outer(sample.rounds, sample.matrix.sum(axis=1))
    pulls = ELO_SCALE * np.linalg.solve(_slopes(ratings / ELO_SCALE), surplus.T).T
    # `means` divides each block's total by its rounds, so the ratings are first made totals.
    found = sample.means(np.outer(sample.rounds, ratings) + pulls).estimates()
    rates = sample.means(_against_others(sample))
    return widened_by_odds(found, Estimates(rates.mean, *rates.thin_bounds()))


def widened_by_odds(ratings: Estimates, mean_rates: Estimates) -> Estimates:
    """Widen intervals of Elo, so that they move at least as far as the odds of the mean win rate.

    The spread of a few games understates how unsure a rating is, but the bounds of a win rate
    hold even for no wins.
    """
    start = mean_rates.estimate.clip(1 - SUREST, SUREST)
    # An `Estimates` is (estimate, low, high), so this moves both bounds.
    ends = (start + (mean_rates[1:] - mean_rates.estimate)).clip(1 - SUREST, SUREST)
    # The others' ratings move the opposite way, to keep the mean at 0.
    low, high = ratings.estimate + ELO_SCALE * (logit(ends) - logit(start)) * (1 - 1 / len(start))
    return Estimates(ratings.estimate, np.minimum(ratings.low, low), np.maximum(ratings.high, high))


def alpha_rank(
    matrix: Floats, players: int = 2, alpha: float = ALPHA, population: int = POPULATION
) -> Floats:
    """Return the share of time for which each strategy fills one population.

    This is alpha-Rank (Omidshafiei et al., 2019). Now and then a mutant appears among the
    residents. If its win rate is u above each resident's, it takes over with the chance
    (1 - exp(-alpha u)) / (1 - exp(-population alpha u)). The shares are the stationary
    distribution of that Markov chain. `MUTATION` keeps them far from underflow, so a linear solver
    will do, which for the many resamples is much quicker than `evolution.stationary`.
    """
    edge = alpha * (matrix.T - (1 - matrix.T) / (players - 1))  # [resident, mutant]
    chances = takeover(edge, population) + MUTATION
    np.fill_diagonal(chances, 0)
    balance = chances.T - np.diag(chances.sum(axis=1))
    balance[0] = 1  # One equation is redundant. In its place, the shares add up to 1.
    return np.linalg.solve(balance, np.eye(len(matrix))[0]).clip(0, 1)


def alpha_rank_estimates(sample: Sample) -> Estimates:
    """Return each strategy's `alpha_rank`, with an interval from resamples of the blocks."""
    rating = partial(alpha_rank, players=sample.players)
    if len(sample.rounds) == 1:  # One block cannot be resampled, so each interval is 0 to 1.
        return Estimates(shares := rating(sample.matrix), 0 * shares, 0 * shares + 1)
    return resampled(rating, sample.matrix, _with_missed_deals(sample))


def resampled(
    rating: Callable[[Floats], Floats], matrix: Floats, resamples: Iterable[Floats]
) -> Estimates:
    """Return a rating of the matrix, with the middle 95% of its values on the resamples."""
    estimate = rating(matrix)
    low, high = np.quantile(list(map(rating, resamples)), [TAIL, 1 - TAIL], axis=0)
    return Estimates(estimate, np.minimum(low, estimate), np.maximum(high, estimate))


def _with_missed_deals(sample: Sample) -> Iterator[Floats]:
    """Yield resamples in which each thin cell has one more deal, which a coin decides.

    A resample cannot hold a kind of deal that the sample has missed. As in Bayes' bootstrap, the
    added deal's weight is random too.
    """
    thin = np.zeros(sample.matrix.shape, bool)
    if sample.deals < DEALS_TO_TIE:  # After so many deals, a cell with no spread is a real tie.
        thin = np.array([sample.means(row).is_thin() for row in sample.wins.swapaxes(0, 1)])
    rows, columns = np.nonzero(np.triu(thin, 1) if sample.players == 2 else thin)
    random = np.random.default_rng(1)
    for matrix in sample.resamples():
        won, weight = random.integers(2, size=len(rows)), random.beta(1, sample.deals, len(rows))
        matrix[rows, columns] += weight * (won - matrix[rows, columns])
        if sample.players == 2:
            matrix[columns, rows] = 1 - matrix[rows, columns]
        yield matrix
