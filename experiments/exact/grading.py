"""A strategy's exact chances in a small game, and the positions in which it errs.

All that a view shows follows from the information set, so a strategy is asked once at each. A
compiled one that never names `view.random` is asked by the kernel that grows the tree. Any other is
asked in Python, with a `SymbolicRandom` in place of that number. One that reads `view.received` may
act on the order in which cards came, so it gets the larger tree that keeps this order.

Noise mixes a strategy's chances with those of `random` at each information set. A `Mixture` draws
once for the whole game, so it mixes its members' *plans*: their chances of whole lines of play.
"""

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.errors import InputError
from unolab.engine.events import Action
from unolab.engine.notation import as_text, option_in_words
from unolab.engine.observation.history import not_kept
from unolab.engine.observation.view import View
from unolab.engine.rules import Rules
from unolab.experiments.exact.game_tree import NO_STRATEGY, GameTree
from unolab.experiments.exact.symbolic import SymbolicRandom
from unolab.experiments.framework.report.parts import Row
from unolab.experiments.framework.text import mixture
from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.deliberation import deliberate
from unolab.strategies.framework.interpreter import decide_in_python, decision_lock
from unolab.strategies.framework.lineup import Lineup
from unolab.strategies.framework.reach import reach
from unolab.strategies.framework.seeding import has_drawn
from unolab.strategies.framework.wrappers import members_of
from unolab.strategies.optimal_play import OptimalPlay

MAX_STRETCHES = 1000  # A decision may cut the values of `view.random` into so many pieces.
SLIVER = 1e-13  # So much is skipped after each stretch, where rounding could decide a comparison.
ERRORS_SHOWN = 10
LEAST_COST = 0.01  # A choice counts as an error if it gives away this much of the win.
# This keeps a library from reading the order of the cards unnoticed, on a tree that has only one.
NO_ORDER = {
    "received": not_kept("received", "to be graded, a strategy must name it in its own code")
}
# The words for an event. Any other kind is called by its name.
EVENTS = {
    Action.OPEN: "turn up {card}",
    Action.PLAY: "play {card}",
    Action.COLOR: "name {color}",
    Action.DRAW: "draw {count}",
    Action.PENALTY: "take {count}",
}


class Grade:
    """How one strategy of a lineup does against a best response, and against a solution.

    `figures` has its exploitability, and its win rate against the solution, both over both seats.
    """

    def __init__(
        self,
        lineup: Lineup,
        name: str,
        solution: OptimalPlay,
        rules: Rules,
        progress: Callable[[int, int], None],
    ) -> None:
        # A wrapper's own row is followed by that of `random`, and then by its members' rows.
        rows = [row for row, (each, _) in enumerate(lineup.rows) if each == name]
        members = members_of(lineup.strategies[rows[0]])
        is_ordered = any("received" in _words(each.strategy) for each in members)
        self._new_tree = partial(GameTree, rules, progress, is_ordered)
        self.plan: Any = 0
        for row, (_, share, noise) in zip(rows[-len(members) :], members, strict=True):
            weights, tree = self._weights(lineup, row, asks_all=noise > 0)
            if noise:
                at_random = self.game.shares(self._weights(lineup, rows[1], asks_all=True)[0])
                weights = (1 - noise) * self.game.shares(weights) + noise * at_random
            self.plan += share * self.game.plan(weights)
        self.plan /= self.plan[0]  # The shares are rounded, and so may not add up to 1.
        self.optimal = self.game.plan(chances_in(solution, tree))
        self.figures = {
            "exploitability": self.game.exploitability(self.plan),
            "win_rate_vs_optimal": 0.5 + self.plan @ self.game.gains(self.optimal) / 2,
        }

    def _weights(self, lineup: Lineup, row: int, asks_all: bool) -> tuple[Floats, GameTree]:
        """Walk the tree and set `game`. Return the weights that a row's strategy gives options."""
        name, strategy = lineup.rows[row]
        is_solution = type(strategy) is OptimalPlay and strategy != OptimalPlay()
        in_python = not is_solution and ("random" in _words(strategy) or name in lineup.interpreted)
        deciders = NO_STRATEGY if in_python else lineup.row_deciders[[row]]
        try:
            tree = self._new_tree(deciders, asks_all)
        except InputError as error:
            why = f"it reads view.received, and with every order of the cards {error}"
            raise ungradable(name, why) from None
        with lineup.playing(), decision_lock():
            for position in tree.positions(count() if in_python else ()):
                _integrate(name, strategy, position, tree)
            self.game = tree.whole()
        return chances_in(strategy, tree) if is_solution else tree.sequences["weight"], tree

    def errors(self) -> list[Row]:
        """Describe the likeliest positions in which the strategy errs against the solution.

        An error's cost is what its choice wins less than the best option there, if the player goes
        on as is best after either. The chances count both seats alike.
        """
        game, plan, values = self.game, self.plan, self.game.best_values(self.optimal)
        best = plan[game.sets["parent"]] * game.by_set(np.maximum, values)
        losses, visits = best - game.by_set(np.add, plan * values), game.visits(plan, self.optimal)
        wrong = np.flatnonzero((losses > LEAST_COST * visits) & (visits > 0))
        # Many positions are equally likely, and of those the costlier ones come first.
        ranked = wrong[np.lexsort((-losses[wrong], -visits[wrong].round(12)))][:ERRORS_SHOWN]
        numbers = np.sort(ranked)
        errors = {}
        for number, position in zip(numbers, self._new_tree().positions(numbers), strict=True):
            view, each = position.view(), game.sets[number]
            words = [option_in_words(view.decision, option) for option in position.options]
            own = slice(each["first"], each["first"] + each["size"])
            shares = zip(words, plan[own] / plan[each["parent"]], strict=True)
            errors[number] = {
                "chance": visits[number] / 2,
                "hand": as_text(view.hand),
                "so_far": _story(view),
                "chooses": mixture({word: share for word, share in shares if share}, ".0%"),
                "better": words[values[own].argmax()],
                "cost": losses[number] / visits[number],
            }
        return [errors[number] for number in ranked]


def _words(strategy: Strategy) -> set[str]:
    """Return the names that a strategy's code uses."""
    return reach(type(strategy), [strategy]).words


def _integrate(name: str, strategy: Strategy, position: ManualGame, tree: GameTree) -> None:
    """Work out a strategy's chance of each option at a position, over all values of `view.random`.

    The tree's last sequences belong to these options. Their weights come in as those by which a
    tie is broken, and are replaced by the chances.
    """
    options, listed, low = position.option_mask, np.array(position.options), 0.0
    own = tree.sequences["weight"][-len(listed) :]
    if not own.any():  # Its own play never leads here.
        return
    ties, own[:] = own.copy(), 0
    why = "it uses view.random in other ways than in sums, products and comparisons with numbers"
    for _ in range(MAX_STRETCHES):
        number, view = SymbolicRandom([low, 1.0]), position.view()
        vars(view).update({} if tree.is_ordered else NO_ORDER, random=number)
        try:
            best = decide_in_python(name, strategy, view, options)
        except (Exception, SystemExit):
            # If it fails on a true view too, this raises the error that says where.
            deliberate(name, strategy, position.view(), options)
            break
        if has_drawn():
            why = "it draws on random or numpy.random. For mixed play, compare view.random"
            break
        tied, high = ties * (best >> listed & 1), number.stretch[1]
        own += (high - low) * tied / tied.sum()
        if (low := high + SLIVER) >= 1:
            return
    raise ungradable(name, why)


def ungradable(name: str, why: str) -> InputError:
    """Return the error for a strategy whose chances cannot be known."""
    return InputError(f"{name} cannot be graded exactly, since {why}. A match can estimate it")


def chances_in(solution: Any, tree: GameTree) -> Floats:
    """Return a solution's chance for each sequence of a whole tree."""
    entries, keys = solution.entries, tree.sequences["key"]
    order, chances = np.argsort(keys), np.empty(len(keys))  # Sorted keys are found far sooner.
    chances[order] = entries["chance"][np.searchsorted(entries["key"], keys[order])]
    return chances


def _story(view: View) -> str:
    """Put the public events of a round into words."""
    return ", ".join(
        f"{'they' if event.seat else 'you'} "
        + EVENTS.get(event.action, event.action.name.lower()).format(
            card=event.card, color=event.color.name.lower(), count=event.count
        )
        for event in view.history
    )
