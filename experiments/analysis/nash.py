"""The Nash equilibrium of a symmetric two-player game, from its win rates.

Such a game is zero-sum in the *advantages*, which are the win rates less one half. An equilibrium
is a mixture of strategies against which no strategy has an advantage, and its *support* is the
strategies that it plays.

nashpy's linear program finds one. Most strategies never matter, so it is first given only a few,
and then the best outsiders that hold their own against the answer, until none does. If it is not
the only equilibrium, it is replaced by the one with the most entropy, which is unique and splits
weight evenly between duplicates. Every answer is checked against the whole matrix.

Intervals need the equilibria of hundreds of similar games, and setting up a linear program takes
far longer than solving a small one. So those games are first tried as least squares.
"""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from nashpy.linalg.minimax import linear_program
from scipy.optimize import linprog, minimize, nnls
from scipy.special import softmax

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.intervals import Mask

# The first linear program gets so many strategies, and each later one adds at most so many.
FIRST_TRIED, MOST_ADDED = 8, 50
MANY = 75  # Once the answer plays more distinct strategies, one program over all is the quickest.
ROUNDING = 1e-15  # An advantage below this share of the largest win rate is a tie.
# An answer is accepted if no reply gains more than the first of these, and less than the second
# counts as zero. Both are shares of the game's largest advantage.
MAX_EXPLOITABILITY, NEGLIGIBLE = 1e-6, 1e-9


@dataclass(frozen=True)
class Equilibrium:
    """A mixture of strategies that no strategy beats."""

    weights: Floats
    exploitability: float  # How far above one half the best reply wins.
    unique: bool  # If not, the weights are those of the equilibrium with the most entropy.


def by_weight(names: Sequence[str], weights: Floats) -> dict[str, float]:
    """Return the weights of the strategies that are played, by name and heaviest first."""
    order = np.argsort(-weights.round(9), kind="stable")
    return {names[index]: float(weights[index]) for index in order if weights[index] > 0}


def advantages(win_rates: Floats) -> Floats:
    """Return how far above one half each row wins. A cell is averaged with its mirror image."""
    return (win_rates - win_rates.T) / 2


def equilibrium(win_rates: Floats, likely: Mask | None = None) -> Equilibrium:
    """Solve the game in which each row beats each column with the given chance.

    `likely` marks the support in a similar game. It saves time. The answer is an equilibrium either
    way, though in a nearly tied game its weights may differ slightly.
    """
    if not np.isfinite(win_rates).all():
        raise ValueError("a win rate is missing")
    game = advantages(win_rates)
    game = _rescaled(np.where(np.abs(game) > ROUNDING * np.abs(win_rates).max(), game, 0))
    worst = (game + np.eye(len(game))).min(axis=1)  # Each strategy's worst result against another.
    # `inside` marks the strategies that the linear program gets. The others are the *outsiders*.
    inside = worst >= np.sort(worst)[-min(len(game), FIRST_TRIED)]
    solve = linear_program
    if likely is not None:
        if worst.max() > 0:  # One strategy beats every other.
            return Equilibrium((worst > 0).astype(float), 0.0, unique=True)
        inside, solve = inside | likely, _by_least_squares
    while True:
        part, weights = _rescaled(game[np.ix_(inside, inside)]), np.zeros(len(game))
        weights[inside] = vertex = tidy(solve(part))
        if (game @ weights).max() <= MAX_EXPLOITABILITY:  # Until then, ties are not worth solving.
            weights[inside], unique = _among_ties(part, vertex)
        gains = np.where(inside, -1, game @ weights)
        newcomers = np.argsort(-gains, kind="stable")[: np.sum(gains > -NEGLIGIBLE)]
        if not newcomers.size:
            break
        inside[newcomers[:MOST_ADDED]] = True
        if len({row.tobytes() for row in game[weights > 0]}) > MANY:
            inside[:] = True
    if not (game @ weights).max() <= MAX_EXPLOITABILITY:
        raise ArithmeticError("the solver's answer is no equilibrium")
    return Equilibrium(weights, max(0.0, float((advantages(win_rates) @ weights).max())), unique)


def tidy(weights: Floats) -> Floats:
    """Return the weights without those that are only a solver's rounding, and with a sum of 1."""
    kept = np.where(weights > NEGLIGIBLE, weights, 0)
    return np.asarray(kept / kept.sum())


def _by_least_squares(game: Floats) -> Floats:
    """Return an equilibrium as `linear_program` does, but in a small part of the time.

    Weights x are an equilibrium if they add up to 1 and `game @ x + slack` is zero, where neither x
    nor the slack is negative. Non-negative least squares solves that, unless the game is badly
    conditioned. Then it is left to the linear program.
    """
    size = len(game)
    system = np.block([[game, np.eye(size)], [np.ones(size), np.zeros(size)]])
    with contextlib.suppress(RuntimeError, np.linalg.LinAlgError):
        weights = tidy(nnls(system, np.eye(size + 1)[-1])[0][:size])
        if (game @ weights).max() < NEGLIGIBLE:
            return weights
    return np.asarray(linear_program(game))


def _among_ties(game: Floats, vertex: Floats) -> tuple[Floats, bool]:
    """Return the equilibrium with the most entropy, and whether it is the only one.

    `vertex` is the equilibrium that the linear program has found.
    """
    if not game.any():
        return tidy(np.ones(len(game))), len(game) == 1
    played = vertex > 0
    if ((game @ vertex)[~played] >= -NEGLIGIBLE).any():  # Some outsider breaks even.
        played |= _ever_played(game)
    # In every equilibrium all of these break even. If that fixes their weights, there is only one.
    _, sizes, directions = np.linalg.svd(game[np.ix_(played, played)])
    equations = directions[sizes > NEGLIGIBLE]
    if len(equations) >= played.sum() - 1:
        return vertex, True
    widest = _most_entropy(game, played, equations)
    # At the solvers' precision, a tiny gap can pass for a tie. Then nashpy's answer stands.
    return (vertex, True) if (game @ widest).max() > MAX_EXPLOITABILITY / 2 else (widest, False)


def _ever_played(game: Floats) -> Mask:
    """Return the strategies that some equilibrium plays, by one more linear program.

    By Tucker's theorem, one equilibrium x plays all of them and beats all the others, so that
    `x - game @ x` is positive throughout. The program maximizes the smallest entry of that.
    """
    size = len(game)
    found = linprog(
        c=np.append(np.zeros(size), -1),
        A_ub=np.column_stack([np.vstack([game, game - np.eye(size)]), np.repeat([0, 1], size)]),
        b_ub=np.zeros(2 * size),
        A_eq=[np.append(np.ones(size), 0)],
        b_eq=[1],
        method="highs-ipm" if size > 2 * MANY else "highs",
    ).x
    if found is None:
        return np.zeros(size, np.bool_)
    return np.asarray(found[:-1] > np.maximum(-game @ found[:-1], NEGLIGIBLE))


def _most_entropy(game: Floats, played: Mask, equations: Floats) -> Floats:
    """Return the mixture of the `played` with the most entropy that is an equilibrium.

    Its weights must make the `equations` zero, and give no outsider an advantage. This solves the
    dual problem, which is smooth and has only bounds: each constraint has a price, which is not
    negative for an outsider's, and the weights are the softmax of minus the priced constraints.
    """
    outsiders = [_rescaled(row) for row in game[np.ix_(~played, played)]]
    constraints = np.vstack([equations, *outsiders, np.zeros(played.sum())])  # Never empty.

    def dual(prices: Floats) -> tuple[float, Floats]:
        logits = -prices @ constraints
        return np.logaddexp.reduce(logits), -constraints @ softmax(logits)

    prices = minimize(
        dual,
        np.zeros(len(constraints)),
        jac=True,
        method="L-BFGS-B",
        bounds=[(None, None)] * len(equations) + [(0, None)] * (len(outsiders) + 1),
        options={"ftol": 0, "gtol": 1e-12, "maxfun": 1000 + 15 * len(game)},
    ).x
    weights = np.zeros(len(game))
    weights[played] = softmax(-prices @ constraints)
    return tidy(weights)


def _rescaled(values: Floats) -> Floats:
    """Scale the values to a largest entry of 1, because the solvers' tolerances are absolute."""
    return values / (float(np.abs(values).max()) or 1)
