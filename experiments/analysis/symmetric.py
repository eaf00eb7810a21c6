"""A symmetric equilibrium of a game of any number of players, for `tables: all`.

`payoffs[own, *others]` has an axis for each player, and the order of the others may matter. In a
symmetric equilibrium every player draws a strategy by the same weights, and its *regret*, the most
that one player gains by doing otherwise, is zero.

With three or more players no linear program finds one. So the solver follows the *logit equilibria*
(McKelvey and Palfrey 1995; Turocy 2005), in which each weight is in proportion to exp(precision *
payoff). At a precision of 0 that is an even mixture, and as the precision grows it tends to a Nash
equilibrium. As soon as the path shows which strategies are played, Newton's method makes those earn
alike. An answer is returned only if its regret is checked to be zero.

Linear equations are solved by least squares, whose shortest solution treats duplicates alike.
"""

from collections.abc import Iterator

import numpy as np
from numpy.linalg import lstsq
from scipy.special import softmax

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.nash import tidy

MAX_REGRET = 1e-9  # This is a share of the range of the payoffs.
LIKELY = 1e-4  # A strategy with more weight than this on the path is taken to be played.
MAX_PRECISION = 1e12  # A path that gets this far without an answer is given up.
# The most paths to try, steps along a path, corrections to a step, and steps to break even.
PATHS, STEPS, CORRECTIONS, NEWTON_STEPS = 20, 2000, 6, 30
MIN_STEP, MAX_STEP = 1e-9, 1.0
# A step counts if it ends this close to the path, its corrections are at most this share of its
# length, and no weight has changed by more than this.
ON_THE_PATH, MAX_DRIFT, MAX_SHIFT = 1e-7, 0.3, 0.15


def against(payoffs: Floats, weights: Floats) -> Floats:
    """Return each strategy's payoff, if each of the others draws a strategy by these weights."""
    while payoffs.ndim > 1:
        payoffs = np.tensordot(payoffs, weights, 1)
    return payoffs


def regret(payoffs: Floats, weights: Floats) -> float:
    """Return the most that one player gains by deviating, if all draw by these weights."""
    values = against(payoffs, weights)
    return max(0.0, float(values.max() - values @ weights))


def symmetric_equilibrium(payoffs: Floats) -> Floats:
    """Return the weights of the first equilibrium that the path reaches, of perhaps several.

    Duplicate strategies share their weight. If the path is lost, as it can be where it forks, the
    search starts again from a random mixture.
    """
    game = np.ascontiguousarray((payoffs - payoffs.mean()) / (np.ptp(payoffs) or 1))
    random, prior = np.random.default_rng(0), np.zeros(len(game))
    for _ in range(PATHS):
        for near in _logit_path(game, prior):
            for weights in _break_even(game, near), near:
                if regret(game, weights := tidy(weights)) <= MAX_REGRET:
                    return weights
        prior = random.normal(size=len(game))  # From almost any start, the path does not fork.
    raise ArithmeticError("the solver found no equilibrium")


def _logit_path(game: Floats, prior: Floats) -> Iterator[Floats]:
    """Yield the weights softmax(prior + precision * payoffs), each time the precision doubles.

    A point on the path is the logits of the weights, followed by the precision. The path can turn
    back, so it is followed by its length (pseudo-arclength continuation): a step along the tangent,
    and then Newton's corrections across it. A step that fails is halved.
    """
    point, last = np.append(prior, 0), np.eye(len(game) + 1)[-1]
    tangent, slopes = last, _logit_system(game, prior, point)[1]
    step, shown = MAX_STEP, 1.0
    for _ in range(STEPS):
        weights = softmax(point[:-1])
        # In measuring a step, the precision counts by its relative growth, and the logit of a rare
        # strategy counts less than that of a common one.
        scale = np.append(np.sqrt(weights), 0) + 1 / (1 + point[-1])
        heading = lstsq(np.vstack([slopes / scale, tangent * scale]), last)[0]
        heading /= np.linalg.norm(heading)
        tangent = heading / scale
        guess = ahead = point + step * tangent
        for _ in range(CORRECTIONS):
            errors, there = _logit_system(game, prior, ahead)
            if is_on := np.abs(errors).max() < ON_THE_PATH + 1e-14 * abs(ahead[-1]):
                break
            change = lstsq(np.vstack([there / scale, heading]), np.append(errors, 0))[0]
            ahead = ahead - change / scale
        # A long correction, or a leap of the weights, may have landed on another path.
        drift = np.linalg.norm((ahead - guess) * scale) / step
        shift = np.abs(softmax(ahead[:-1]) - weights).max()
        if not is_on or drift > MAX_DRIFT or shift > MAX_SHIFT:
            step /= 2
        else:
            point, slopes, step = ahead, there, min(2 * step, MAX_STEP)
        if point[-1] > 2 * shown:
            shown = point[-1]
            yield softmax(point[:-1])
        if step < MIN_STEP or not 0 <= point[-1] < MAX_PRECISION:
            return


def _logit_system(game: Floats, prior: Floats, point: Floats) -> tuple[Floats, Floats]:
    """Return how far a point is from the path, and the Jacobian of that."""
    logits, precision = point[:-1], point[-1]
    weights = softmax(logits)
    values, slopes = _with_slopes(game, weights)
    # Gains over the mixture's own payoff keep the logits of the played small, and so exact.
    gains, slopes = values - weights @ values, slopes - weights @ slopes - values
    by_logit = (slopes - (slopes @ weights)[:, None]) * weights
    errors = logits - prior - precision * gains
    return errors, np.column_stack([np.eye(len(game)) - precision * by_logit, -gains])


def _break_even(game: Floats, near: Floats) -> Floats:
    """Return weights close to `near` at which its likely strategies earn alike.

    This is Newton's method. If it leads to a negative weight, `near` itself is returned.
    """
    played = near > LIKELY
    game, weights = game[np.ix_(*[played] * game.ndim)], tidy(near * played)
    for _ in range(NEWTON_STEPS):
        values, slopes = _with_slopes(game, weights[played])
        system = np.vstack([slopes - slopes.mean(axis=0), np.ones_like(values)])
        change = lstsq(system, np.append(values - values.mean(), 0))[0]
        weights[played] -= change
        if weights.min() < -LIKELY:
            return near
        if np.abs(change).max() < 1e-13:
            break
    return weights


def _with_slopes(payoffs: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Return `against`, and its derivatives [strategy, weight] by the product rule."""
    slopes = payoffs
    while payoffs.ndim > 2:
        payoffs = np.tensordot(payoffs, weights, 1)
        slopes = weights @ slopes + payoffs
    return payoffs @ weights, slopes
