"""The fluid limit of random play: one endless hand, as amounts of the 15 ranks.

The top card changes far faster than the hand does, so it is a Markov chain in its stationary law.
Each rank drains at its rate of play, and refills from penalties in the deck's proportions.
"""

from dataclasses import dataclass

import numpy as np
from scipy.integrate import solve_ivp

from unolab.engine.cards import COLORS, Rank
from unolab.engine.compiled.arrays import Floats
from unolab.engine.rules import Rules
from unolab.experiments.length.theory import PENALTIES, hoards, share_of

NOTHING_LEFT = 1e-7


@dataclass(frozen=True)
class Fluid:
    """A hand's path until nothing playable is left. All is per card dealt to it."""

    turns: Floats
    sizes: Floats
    hoards: Floats


def fluid_limit(rules: Rules) -> Fluid:
    """The rules must have a `growth` below 1."""
    shares = np.array([float(share_of(rules.deck, rank)) for rank in Rank])
    penalties = np.array([PENALTIES.get(rank, 0) for rank in Rank])
    fits = _fitting_shares(rules)
    playable = fits.any(axis=0)

    def change(_: float, state: Floats) -> Floats:
        # Time is slowed in step with the hand, which keeps the equations tame as it empties.
        amounts = np.maximum(state[:-1], 0)
        played = _stationary(fits * amounts)
        rates = np.append(shares * (played @ penalties) - played, 1)
        return np.asarray(rates * (amounts @ playable))

    def left(_: float, state: Floats) -> float:
        return float(state[:-1] @ playable) - NOTHING_LEFT

    left.terminal = True  # type: ignore[attr-defined]
    start = np.append(shares, 0)
    steps = solve_ivp(change, (0, np.inf), start, events=left, rtol=1e-8, atol=1e-14, max_step=0.1)
    path = steps.y
    return Fluid(path[-1], path[:-1].sum(axis=0), path[Rank.WILD_DRAW_FOUR])


def _fitting_shares(rules: Rules) -> Floats:
    """[top, rank]: the share of a rank's cards that fit on a top card of that rank."""
    fits = np.full((len(Rank), len(Rank)), 1 / len(COLORS))
    np.fill_diagonal(fits, 1)
    fits[:, Rank.WILD] = 1
    fits[:, Rank.WILD_DRAW_FOUR] = not hoards(rules)
    return fits


def _stationary(weights: Floats) -> Floats:
    """The long-run law of a chain that moves in proportion to each row."""
    moves = weights / weights.sum(axis=1, keepdims=True)
    equations = moves.T - np.eye(len(moves))
    equations[-1] = 1
    return np.asarray(np.linalg.solve(equations, np.eye(len(moves))[-1]), float)
