"""How a population of players evolves, if they meet in pairs and the better strategies spread.

An infinite population follows the *replicator* equation. In a finite one, players imitate each
other and chance matters. A lone *mutant* among *residents* then either dies out or takes over,
which is called *fixation*. If mutants are rare, the population jumps from one strategy to the next,
in a Markov chain whose *stationary* distribution is each strategy's share of the time. Alpha-Rank,
in `ratings.py`, is that chain for one size of population and one strength of selection.

A *game* here is a matrix of advantages: how far above one half the row wins against the column.
"""

import warnings
from typing import Any

import numpy as np
from scipy.integrate import ODEintWarning, odeint
from scipy.special import exprel, softmax

from unolab.engine.compiled.arrays import Floats


def takeover(edge: Floats, population: int) -> Floats:
    """Return the chance that one mutant takes over: (1 - exp(-edge)) / (1 - exp(-population edge)).

    This is the gambler's ruin. `edge` is the log odds that the mutants next gain a player and do
    not lose one, and must be the same however many they are.
    """
    # This form of the chance neither overflows nor divides 0 by 0.
    chance = exprel(-np.abs(edge)) / exprel(-population * np.abs(edge)) / population
    return np.asarray(chance * np.exp((population - 1) * np.minimum(edge, 0)))


def fixation(game: Floats, population: int, selection: float) -> Floats:
    """Return the chance that one player of the row takes over a population of the column.

    By Fermi's rule, a player copies another with log odds of `selection` times the other's lead in
    payoff. A payoff is the mean win rate against the N - 1 other players. With k mutants who have
    the advantage u, theirs is 1/2 + u (N - k) / (N - 1), and the residents' is 1/2 - u k / (N - 1).
    The lead is u N / (N - 1) for every k, so the usual sum over k has a closed form.
    """
    return takeover(selection * population / (population - 1) * game, population).clip(max=1)


def stationary(chances: Floats) -> Floats:
    """Return each strategy's share of the time, from the `fixation` chances [mutant, resident].

    This is the elimination of Grassmann, Taksar and Heyman (1985). It takes the last strategy out
    of the chain and reroutes the flows that passed through it, until one is left. Since it never
    subtracts, even a share of 1e-200 has all its digits, where a linear solver gives only noise.

    It needs a way from every strategy to the first, although many chances may have underflowed to
    0. But of each two strategies, one takes over the other with a chance of at least 1/N. The
    strategy that does so most often is reached from any other in two such steps, so it goes first.
    """
    order = np.argsort((chances < chances.T).sum(axis=1))
    flows, shares = chances[np.ix_(order, order)], np.ones(len(order))
    for last in range(len(order) - 1, 0, -1):
        flows[last, :last] /= flows[:last, last].sum()
        flows[:last, :last] += np.outer(flows[:last, last], flows[last, :last])
    for last in range(1, len(order)):
        shares[last] = flows[last, :last] @ shares[:last]
    return np.asarray(shares[order.argsort()] / shares.sum())


def replicator(game: Floats, start: Floats, mutation: float, times: Floats) -> Floats:
    """Return the shares [time, strategy] of a population that begins with the shares `start`.

    Players have offspring at their win rate against the population. With the chance `mutation`, an
    offspring draws its strategy evenly from all n. So x' = (1 - m) x (game @ x) + m (1/n - x) / 2.

    This integrates the logarithms of the shares, which keeps them positive and lets a share come
    back from any depth. nashpy integrates the shares themselves, and goes astray once one of them
    is below its tolerance. Every share of `start` must be positive, unless there is mutation.
    """

    def growth(logs: Floats, _: float) -> Any:
        logs = logs - np.logaddexp.reduce(logs)
        rates = game.dot(np.exp(logs))
        if not mutation:  # A cycle then never slows down, and may take millions of these calls.
            return rates
        # Only a trial step that is far too long reaches the cap, which keeps it from overflowing.
        inflow = np.exp(np.minimum(np.log(mutation / len(game)) - logs, 50))
        return (1 - mutation) * rates + (inflow - mutation) / 2

    # A share of 0 has no logarithm, so it starts with what mutation gives it in an instant.
    first = np.log(np.maximum(start, 1e-12 * mutation / len(game)))
    with warnings.catch_warnings(action="error", category=ODEintWarning):
        logs = odeint(growth, first, times, rtol=1e-11, atol=1e-11, mxstep=10**6)
    return softmax(logs, axis=1)


def time_to_settle(game: Floats, start: Floats, mutation: float, equilibrium: Floats) -> float:
    """Return a time that is long enough to show where `replicator` leads.

    That is when the equilibrium's nearest rival has shrunk by a factor of e^6, and by more if the
    start is uneven; or a mixed equilibrium has been circled by about 60 radians; or mutation has
    erased the start. It is at most 2,000 divided by the largest advantage.
    """
    played = equilibrium > 0
    # `fading` and `circling` are rates.
    fading = 0 if played.all() else -(game @ equilibrium)[~played].max()
    circling = np.abs(game[np.ix_(played, played)]).max()
    shrinkage = 6 - np.log(len(start) * start.min() + mutation)
    slowest = (np.abs(game).max() or 1) / 2000
    return float(1 / max(fading / shrinkage, circling / 60, mutation / 12, slowest))
