"""`Mixture` and `Noisy`, the strategies that leave each of their decisions to another one.

However such *wrappers* are nested, they come to the same thing: a list of *members*, each with its
share of the games and its noise. Two keyed random numbers then say who makes a decision. One
belongs to the seat and the game, and draws the member. The other belongs to the decision, and says
whether `random` makes it instead. Nothing else uses either number, so a member plays as it would
alone. A wrapper is as pure as its members, and shares the tree.

The compiler never sees a wrapper. A lineup makes each member ready like any other strategy, and the
wrapper's decider only passes the question on. `catalog/wrapping.py` gives wrappers their names.
"""

from dataclasses import field
from typing import Any, NamedTuple, final

import numpy as np
from numba import types

from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.compiled.native import call_address, new_cell, record_at, signed
from unolab.engine.errors import InputError, brief, require_range
from unolab.engine.randomness import mixed_play, round_key, subkey, uniform
from unolab.engine.state import LOGGING_TABLE
from unolab.engine.values import convert
from unolab.strategies.framework.base import Strategy

# A wrapper's parameters are an array of these, with one for each of its `delegates`. A member is
# drawn if the game's random number is below its `end`, and below no earlier member's.
DELEGATE = np.dtype([("end", "f8"), ("noise", "f8"), ("decider", "i8"), ("parameters", "i8")])
DELEGATE_BYTES = DELEGATE.itemsize
OWN_POSITION = -1  # A wrapper's random numbers have this position, which no round or turn has.


@final
class Noisy(Strategy):
    """Plays as another strategy, but at some decisions chooses as `random` would.

    Parameters
    ----------
    strategy
        A name, a class, an instance or a function, as in `match`.
    noise
        The chance at each decision that `random` makes it. The strategy is then not asked.

    Examples
    --------
    >>> unolab.match(unolab.Noisy("gaur-2p", 0.1), "random", rounds=10).strategies[0]
    'noisy:gaur-2p@0.1'
    """

    strategy: Any
    noise: Any

    def __post_init__(self) -> None:
        vars(self)["noise"] = convert(self.noise, float)
        require_range("noise", self.noise, 0, 1)


@final
class Mixture(Strategy):
    """Draws one of several strategies for each seat and game, and plays that game as it would.

    Parameters
    ----------
    weights
        A weight for each strategy, such as a result's `equilibrium`. Only their ratios count.

    Examples
    --------
    >>> mixture = unolab.Mixture({"gaur-2p": 70, "random": 30})
    >>> unolab.match(mixture, "random", rounds=10).strategies[0]
    'mix:gaur-2p@0.7+random@0.3'
    """

    weights: Any  # It is kept as pairs, since a mapping could not be hashed.
    # If the weights come from a result, this is its `Naming`, which knows what their names mean.
    naming: Any = field(default=None, repr=False)

    def __post_init__(self) -> None:
        given = self.weights
        try:
            typed = [(a, b) for a, b in (given.items() if hasattr(given, "items") else given)]
        except (TypeError, ValueError):
            typed = []
        pairs = tuple((member, convert(weight, float)) for member, weight in typed)
        for member, weight in pairs:
            if weight < 0:
                raise InputError(f"the weight of {brief(member)} is negative")
            if weight > 1 and any("%" in str(text) for _, text in typed):
                raise InputError("write all weights as percentages of at most 100%, or none")
        if not any(weight for _, weight in pairs):
            raise InputError("a mixture needs a weight above 0, as in {gaur-2p: 7, random: 3}")
        vars(self).update(weights=pairs, naming=getattr(given, "naming", self.naming))


Wrapper = Noisy | Mixture


class AtRandom(Strategy):
    """Chooses exactly as `random` does, whose class the framework may not import."""

    def score_card(self, view: Any, card: Any) -> int:
        """Like all cards alike, and all colors."""
        return 0

    score_color = score_card  # type: ignore[assignment]


class Member(NamedTuple):
    """A strategy that wraps no other, with the share of the games that it plays, and its noise."""

    strategy: Strategy
    share: float
    noise: float


def members_of(strategy: Strategy, share: float = 1, noise: float = 0) -> list[Member]:
    """Return the members of a wrapper. Any other strategy is its own only member.

    The wrapper must have come from a catalog, which replaces the members' names by instances. Each
    level of wrapping acts independently. So shares multiply, and so do the chances of
    escaping the noise.
    """
    if isinstance(strategy, Noisy):
        return members_of(strategy.strategy, share, noise + (1 - noise) * strategy.noise)
    if isinstance(strategy, Mixture):
        return [m for each, part in strategy.weights for m in members_of(each, share * part, noise)]
    return [Member(strategy, share, noise)]


def delegates(wrapper: Strategy) -> tuple[list[Strategy], Any]:
    """Return `random` and then a wrapper's members, with a `DELEGATE` for each.

    A lineup fills in the addresses.
    """
    strategies, shares, noises = zip(Member(AtRandom(), 0, 0), *members_of(wrapper), strict=True)
    records, ends = np.zeros(len(shares), DELEGATE), np.cumsum(shares)
    records["end"], records["noise"] = ends / ends[-1], noises
    return list(strategies), records


def delegate_at(address: int, strategy: Strategy) -> Strategy:
    """Return who makes a strategy's decision, for the table at an address."""
    if not isinstance(strategy, Wrapper):
        return strategy
    strategies, records = delegates(strategy)
    return strategies[_draw(address, records.ctypes.data)]


def decider_address() -> int:
    """Return the address of the decider that all wrappers share."""
    compiled = _decide.entry((types.int64,) * 3)  # type: ignore[attr-defined]
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


@kernel
def _decide(table: int, records: int, alike: int) -> int:
    """Be the decider of a wrapper, and return the best options of the delegate that is drawn.

    The delegate's `alike` is dropped, since it says nothing about who answers as the wrapper does.
    """
    asked = record_at(records + DELEGATE_BYTES * _draw(table, records), DELEGATE)
    best = new_cell()
    call_address(asked.decider, (best, new_cell(), table, asked.parameters, new_cell()))
    return best[0]  # type: ignore[no-any-return]


@inline
def _draw(address: int, records: int) -> int:
    """Return the place among the `delegates` of the one who makes the decision at a table."""
    table, member, place = record_at(address, LOGGING_TABLE), record_at(records, DELEGATE), 0
    for_member = uniform(round_key(table.seed, table.deal, OWN_POSITION), 0, signed(table.mover))
    while member.end <= for_member:
        place += 1
        member = record_at(records + DELEGATE_BYTES * place, DELEGATE)
    held = table.hands[table.mover].cards.size
    for_noise = mixed_play(subkey(table.key, OWN_POSITION), table.turn, table.decision, held)
    return 0 if for_noise < member.noise else place
