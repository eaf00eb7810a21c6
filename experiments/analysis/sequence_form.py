"""Two-player zero-sum games in sequence form, and their solution by regret minimization.

A *sequence* is one option at one information set, and stands for all the player's choices that lead
there. Sequences 0 and 1 are the two seats' empty ones. A (realization) *plan* has, for each
sequence of both seats, the chance that its player makes all those choices, if the cards and the
other player allow it. The outcome is linear in each seat's plan, so the whole tree comes down to
one sparse matrix.

The solver is counterfactual regret minimization, in its predictive and discounted form (PDCFR+).
The seats take turns. Each adds to an option's *regret* how much better that would have done than
its present play. Regrets never go below 0, and early ones fade. The seat then plays in proportion
to the regrets that it would have if the same happened once more. A weighted average of the plans
converges to an equilibrium, and a best response tells exactly how near it is.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.engine.compiled.jit import kernel

# At iteration t, regrets are multiplied by 1 / (1 + t**-FADING), and the plan enters the average
# with the weight t**RECENCY. On small decks this needs a quarter of the iterations of plain
# discounting to reach 0.00001, or fewer.
FADING, RECENCY = 2.3, 5.0


@dataclass(frozen=True)
class SequenceForm:
    """A game, in which a seat's payoff is its share of the win less one half.

    Attributes
    ----------
    sets
        A record for each information set, with its `seat`, the `parent` sequence that leads to it,
        and the `first` of its `size` sequences. They are in the order of `first`, parents first.
    chances
        For a sequence of seat 0 and one of seat 1, the chance of the cards with which the game ends
        after just those choices.
    payoffs
        The same, with each ending weighted by seat 0's payoff.
    """

    sets: Any
    chances: Any
    payoffs: Any

    def plan(self, weights: Floats) -> Floats:
        """Return the plan of choosing among each set's options in proportion to these weights."""
        plan = np.ones(len(weights))
        _fill_plan(self.sets, np.array(weights, float), plan)
        return plan

    def gains(self, plan: Floats) -> Floats:
        """Return what the endings right after each sequence pay its player against a plan."""
        return np.asarray(self.payoffs @ plan - plan @ self.payoffs)

    def best_values(self, plan: Floats) -> Floats:
        """Return what each sequence pays against a plan, if its player then goes on as is best."""
        _back_up(self.sets, values := self.gains(plan), True)
        return values

    def exploitability(self, plan: Floats) -> float:
        """Return what a best response wins above one half, as a mean over the two seats."""
        return max(0.0, float(self.best_values(plan)[:2].mean()))

    def visits(self, plan: Floats, other: Floats) -> Floats:
        """Return the chance of each set, if its player follows `plan` and the opponent `other`."""
        _back_up(self.sets, ends := plan * (self.chances @ other + other @ self.chances), False)
        return self.by_set(np.add, ends)

    def by_set(self, operation: np.ufunc, values: Floats) -> Floats:
        """Reduce the values of each set's sequences to one, for example with `np.add`."""
        return operation.reduceat(values, self.sets["first"])

    def shares(self, weights: Floats) -> Floats:
        """Return each sequence's share of the weights of its set."""
        _fill_plan(self.sets, shares := np.array(weights, float), np.ones(len(weights)))
        return shares


def approach_equilibrium(game: SequenceForm) -> Iterator[tuple[int, float, Floats]]:
    """Iterate without end. Now and then yield the iterations, the exploitability and the plan."""
    game = replace(game, payoffs=game.payoffs.tocsr())
    seats = [game.sets[game.sets["seat"] == seat] for seat in (0, 1)]
    shares, regrets, average = np.zeros((3, game.payoffs.shape[0]))
    plan, matrices, due = np.ones_like(shares), (game.payoffs, -game.payoffs.T), 1
    _fill_plan(game.sets, shares, plan)
    for iteration in count(1):
        for sets, matrix in zip(seats, matrices, strict=True):
            _update_regrets(sets, matrix @ plan, regrets, shares, 1 / (1 + iteration**-FADING))
            _fill_plan(sets, shares, plan)
        average += iteration**RECENCY * plan
        if iteration == due:
            due += 1 + iteration // 8
            found = average / average[0]
            yield iteration, game.exploitability(found), found


@kernel
def _update_regrets(
    sets: Any, values: Floats, regrets: Floats, shares: Floats, kept: float
) -> None:
    """Update one seat's regrets from the last set back, and put the predicted ones in `shares`."""
    for each in sets[::-1]:
        options, mean = range(each.first, each.first + each.size), 0.0
        for option in options:
            mean += shares[option] * values[option]
        values[each.parent] += mean
        for option in options:
            gain = values[option] - mean
            regrets[option] = max(regrets[option] + gain, 0.0) * kept
            shares[option] = max(regrets[option] + gain, 0.0)


@kernel
def _fill_plan(sets: Any, shares: Floats, plan: Floats) -> None:
    """Scale each set's shares to a sum of 1, or make them equal if all are 0. Fill in the plan."""
    for each in sets:
        options, total = range(each.first, each.first + each.size), 0.0
        for option in options:
            total += shares[option]
        for option in options:
            shares[option] = shares[option] / total if total else 1 / each.size
            plan[option] = plan[each.parent] * shares[option]


@kernel
def _back_up(sets: Any, values: Floats, takes_best: bool) -> None:
    """Add to each sequence's value the best, or else the sum, of each set that follows it."""
    for each in sets[::-1]:
        found = values[each.first]
        for option in range(each.first + 1, each.first + each.size):
            found = max(found, values[option]) if takes_best else found + values[option]
        values[each.parent] += found
