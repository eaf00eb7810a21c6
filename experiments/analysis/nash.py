"""The equilibrium of a symmetric two-player game, from its win rates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from nashpy.linalg.minimax import linear_program
from scipy.linalg import orth
from scipy.optimize import linprog, minimize
from scipy.special import softmax

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.intervals import Mask

Name = TypeVar("Name")

FIRST_TRIED = 8
LARGE = 150  # strategies; from here on, the simplex method takes seconds
NEWTON_STEPS = 100

# Both are shares of the game's largest advantage.
MAX_EXPLOITABILITY = 1e-6
NEGLIGIBLE = 1e-9


@dataclass(frozen=True)
class Equilibrium:
    weights: Floats
    exploitability: float  # how far above one half the best reply wins
    unique: bool  # otherwise the weights are those of the equilibrium with the most entropy

    @property
    def support(self) -> list[int]:
        """The strategies that are played, heaviest first."""
        return list(by_weight(range(len(self.weights)), self.weights))


def by_weight(names: Sequence[Name], weights: Floats) -> dict[Name, float]:
    """Those that are played, heaviest first."""
    order = np.argsort(-weights.round(9), kind="stable")
    return {names[index]: float(weights[index]) for index in order.tolist() if weights[index] > 0}


def advantages(win_rates: Floats) -> Floats:
    """How far above one half each row wins. Halves that were sampled apart are averaged."""
    return (win_rates - win_rates.T) / 2


def equilibrium(win_rates: Floats, likely: Mask | None = None) -> Equilibrium:
    """Solve the game in which the row beats the column with the given chance.

    `likely` marks the support in a similar game, which only saves time.
    """
    if not np.isfinite(win_rates).all():
        raise ValueError("a win rate is missing")
    gains = advantages(win_rates)
    game = _rescaled(gains)
    worst = (game + np.eye(len(game))).min(axis=1)
    # Most strategies never matter, so start with few and let in those that hold their own.
    inside = worst >= np.sort(worst)[-min(len(game), FIRST_TRIED)]
    if likely is not None:
        if worst.max() > 0:  # one strategy beats every other
            return Equilibrium((worst > 0).astype(float), 0.0, unique=True)
        inside |= likely
    while True:
        weights = np.zeros(len(game))
        weights[inside], unique = _solve(game[np.ix_(inside, inside)])
        newcomers = ~inside & (game @ weights > -NEGLIGIBLE)
        if not newcomers.any():
            break
        inside |= newcomers
        inside |= inside.sum() > LARGE
    if not _exploitability(game, weights) <= MAX_EXPLOITABILITY:
        raise ArithmeticError("the solver's answer is no equilibrium")
    return Equilibrium(weights, _exploitability(gains, weights), unique)


def _solve(game: Floats) -> tuple[Floats, bool]:
    """The equilibrium with the most entropy, and whether it is the only one."""
    if not game.any():
        return np.full(len(game), 1 / len(game)), len(game) == 1
    game = _rescaled(game)
    if len(game) > LARGE:
        return _solve_large(game)
    vertex = _tidy(linear_program(game))
    if _is_only(game, vertex):
        return vertex, True
    widest = _most_entropy(game, _ever_played(game) | (vertex > 0))
    # An exact tie cannot be told from a gap at the solvers' precision. Then nashpy decides.
    if _exploitability(game, widest) > MAX_EXPLOITABILITY / 2 or np.allclose(widest, vertex):
        return vertex, True
    return widest, False


def _solve_large(game: Floats) -> tuple[Floats, bool]:
    near, shortfalls = _central_path(game)
    played = near > shortfalls
    among, exact = game[np.ix_(played, played)], np.where(played, near, 0)
    exact[played] -= np.linalg.lstsq(among, among @ near[played], rcond=NEGLIGIBLE)[0]
    found = [_tidy(weights) for weights in (exact, near) if weights.sum() > 0.5]
    weights = min(found, key=lambda weights: max(_exploitability(game, weights), NEGLIGIBLE))
    if _is_only(game, weights):
        return weights, True
    widest = _most_entropy(game, played, steps=15_000)
    is_sound = _exploitability(game, widest) <= MAX_EXPLOITABILITY / 2
    return (widest, False) if is_sound else (weights, True)


def _central_path(game: Floats) -> tuple[Floats, Floats]:
    """Nearly an equilibrium that plays all that any does, and how far each falls short against it.

    An interior-point method: Newton steps take each weight times its shortfall evenly to zero.
    SciPy's solvers are made for sparse programs, and take ten times as long on a full matrix.
    """
    size = len(game)
    weights, ones = np.full(size, 1 / size), np.ones((size, 1))
    shortfalls = 2 - game @ weights
    system = np.block([[game, -ones], [ones.T, 0]])
    for _ in range(NEWTON_STEPS):
        if (gap := weights @ shortfalls) < NEGLIGIBLE / 100:
            break
        system[range(size), range(size)] = -shortfalls / weights
        step = np.linalg.solve(system, np.append(shortfalls - 0.2 * gap / size / weights, 0))
        moves, changes = step[:-1], step[-1] - game @ step[:-1]
        length = 0.9 / max(0.9, (-moves / weights).max(), (-changes / shortfalls).max())
        weights, shortfalls = weights + length * moves, shortfalls + length * changes
    return weights, shortfalls


def _is_only(game: Floats, weights: Floats) -> bool:
    """Does it beat all that it does not play, and no other mixture of the rest break even?"""
    played = weights > 0
    if (game @ weights)[~played].max(initial=-1) >= -NEGLIGIBLE:
        return False
    rank = np.linalg.matrix_rank(game[np.ix_(played, played)], tol=NEGLIGIBLE)
    return bool(rank >= played.sum() - 1)


def _ever_played(game: Floats) -> Mask:
    """The strategies that some equilibrium plays.

    By Tucker's theorem one equilibrium x plays all of them and beats all the others, so that
    x - game @ x is positive throughout. This finds it by maximizing the smallest entry.
    """
    size = len(game)
    found = linprog(
        c=np.append(np.zeros(size), -1),
        A_ub=np.block([[game, np.zeros((size, 1))], [game - np.eye(size), np.ones((size, 1))]]),
        b_ub=np.zeros(2 * size),
        A_eq=np.append(np.ones(size), 0)[None],
        b_eq=[1],
    )
    if found.x is None:
        return np.zeros(size, np.bool_)
    return np.asarray(found.x[:-1] > np.maximum(-game @ found.x[:-1], NEGLIGIBLE))


def _most_entropy(game: Floats, played: Mask, steps: int = 1000) -> Floats:
    """Maximize entropy while the played break even and the others gain nothing.

    The dual is smooth and has only bounds: the weights are a softmax of priced constraints.
    """
    even = orth(game[np.ix_(played, played)].T, rcond=NEGLIGIBLE).T
    beaten = [_rescaled(row) for row in game[np.ix_(~played, played)]]
    constraints = np.vstack([even, *beaten, np.zeros(played.sum())])

    def dual(prices: Floats) -> tuple[float, Floats]:
        logits = -prices @ constraints
        total = np.logaddexp.reduce(logits)
        return float(total), -constraints @ np.exp(logits - total)

    prices = minimize(
        dual,
        np.zeros(len(constraints)),
        jac=True,
        method="L-BFGS-B",
        bounds=[(None, None)] * len(even) + [(0, None)] * (len(beaten) + 1),
        options={"ftol": 0, "gtol": 1e-12, "maxfun": steps},
    ).x
    weights = np.zeros(len(game))
    weights[played] = softmax(-prices @ constraints)
    return _tidy(weights)


def _exploitability(game: Floats, weights: Floats) -> float:
    return max(0.0, float((game @ weights).max()))


def _rescaled(values: Floats) -> Floats:
    """To a largest entry of 1, because the solvers' tolerances are absolute."""
    return values / (float(np.abs(values).max()) or 1)


def _tidy(weights: Floats) -> Floats:
    kept = np.where(weights > NEGLIGIBLE, weights, 0)
    return np.asarray(kept / kept.sum())
