"""`Bot`, a player that is an ordinary object with any state, and how its instances are kept apart.

The rest of unolab never holds a bot. The catalog turns its class into a *factory*: a frozen
strategy whose fields are the arguments of the bot's `__init__`. So a bot is named, hashed, tuned
and sent to workers as any strategy is.

Only the interpreter makes bots, through `bot_at`. Dealing clears a table's `game_id`. At the first
question to a bot in that game, the table is given a new id, under which the bots of its seats are
kept. So every driver gets new bots for each game, and needs no code for that.
"""

import contextlib
import inspect
from abc import ABCMeta
from collections.abc import Hashable
from copy import deepcopy
from functools import cached_property
from itertools import count
from typing import Any, ClassVar

import joblib

from unolab.engine.observation.snapshot import Snapshot
from unolab.engine.state import Table
from unolab.engine.values import updated
from unolab.strategies.framework.base import (
    BaseStrategy,
    Strategy,
    StrategyError,
    annotations_of,
    make_dataclass,
    note_methods,
    parameters_of,
    signature_of,
)
from unolab.strategies.framework.introspection import Owner, owner_of
from unolab.strategies.framework.plain_function import StandIn, stand_in

NO_DEFAULT = ...  # A factory has this for an argument that it does not pass to `__init__`.

_game_ids = count(1)
# For each table's address, this has the id of its latest game, and the bots by seat and name.
_games: dict[int, tuple[int, dict[tuple[int, str], "Bot"]]] = {}


class _NotesArguments(ABCMeta):
    """Notes how a user has made a bot, so that the same can be done again for each game."""

    def __call__(cls, *arguments: Any, **keywords: Any) -> Any:
        bot = super().__call__(*arguments, **keywords)
        vars(bot)["_made_"] = arguments, keywords, _state_of(bot)
        return bot


class Bot(BaseStrategy, metaclass=_NotesArguments):
    """A way to play that has the methods of `Strategy`, on an ordinary object with any state.

    A new one is made for each seat in each game. The keyword defaults of `__init__` are its
    parameters. Without an `__init__` they are its annotated attributes, as in a `Strategy`. Set
    `repeatable = False` in the class if it depends on something outside, such as a language model.
    It is then asked only for the moves that count.

    Examples
    --------
    >>> class Alternator(unolab.Bot):
    ...     def __init__(self, high=True):
    ...         self.high = high
    ...
    ...     def choose_card(self, view):
    ...         self.high = not self.high
    ...         return view.playable[-1 if self.high else 0]
    >>> unolab.match(Alternator(high=False), "random", rounds=10).strategies[0]
    'alternator:high=false'
    """

    repeatable: ClassVar[bool] = True
    _made_ = None  # An instance that a user has made has its arguments here, and its state's hash.

    # In `class Mine(Bot, Heuristic)`, these take the place of those of a frozen dataclass.
    __setattr__, __delattr__ = object.__setattr__, object.__delattr__
    __eq__, __hash__ = object.__eq__, object.__hash__

    def __init_subclass__(cls) -> None:
        """Note how the game is to ask a subclass, and give it an `__init__` if it has none."""
        # A worker rebuilds a class as an empty one, which must not gain an `__init__`.
        has_members = not all(name.startswith("__") for name in vars(cls))
        note_methods(cls)
        owner = next(base for base in cls.__mro__ if "__init__" in vars(base))
        is_generated = owner is not cls and "__dataclass_fields__" in vars(owner)
        if has_members and (owner is object or is_generated):
            # An attribute such as `seen: list = []` is memory, and no parameter.
            cls.__annotations__ = {
                name: kind
                for name, kind in annotations_of(cls).items()
                if isinstance(getattr(cls, name, []), Hashable)
            }
            make_dataclass(cls, frozen=issubclass(cls, Strategy), eq=False)


class BotFactory(StandIn):
    """The base of the classes that are made from bots. An instance says how to make one."""

    @cached_property
    def _originals(self) -> list[list[tuple[str, Any, bool]]]:
        """The class's *memory* and the arguments, each as a name, a value and whether to copy it.

        The memory is the members that could be changed in place. Constants are not copied, and nor
        is what refuses to be, such as a network client.
        """
        members = inspect.getmembers_static(self._function, _may_be_memory)
        memory = [each for each in members if not each[0].startswith("__")]
        arguments = [each for each in parameters_of(self).items() if each[1] is not NO_DEFAULT]
        return [[(*each, _has_copies(each[1])) for each in part] for part in (memory, arguments)]

    def _make(self) -> Bot:
        """Return a new bot, with its own copy of all that could change."""
        copies: dict[int, Any] = {}
        memory, arguments = (
            {name: deepcopy(value, copies) if to_copy else value for name, value, to_copy in part}
            for part in self._originals
        )
        bot: Any = self._function.__new__(self._function)
        bot.__dict__.update(memory)
        bot.__init__(**arguments)
        return bot  # type: ignore[no-any-return]


def factory_for(bot: Any) -> Strategy:
    """Return the factory for a bot's class, or for an instance with the arguments it was given."""
    kind = bot if isinstance(bot, type) else type(bot)
    signature = signature_of(kind.__init__)  # type: ignore[misc]
    parameters = []
    for each in list(signature.parameters.values())[1:]:
        # A dataclass shows a default factory as `<factory>`, and calls it if it gets no argument.
        lacks_default = each.default is each.empty or repr(each.default) == "<factory>"
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            parameters.append(each.replace(default=NO_DEFAULT) if lacks_default else each)
    factory = stand_in(kind, BotFactory, parameters)()
    if bot is kind:
        return factory
    arguments, keywords, state = bot._made_
    if state != _state_of(bot):
        raise StrategyError(
            f"this {kind.__name__} has changed since it was made, but each game makes a new one. "
            "Pass what it has to know as arguments of __init__"
        )
    _, *given = signature.bind_partial(bot, *arguments).arguments.items()
    return updated(factory, dict(given) | keywords, "parameter")


def is_repeatable(strategy: Strategy) -> bool:
    """Return False for a bot whose class has `repeatable = False`."""
    return not isinstance(strategy, BotFactory) or bool(strategy._function.repeatable)


def bot_at(table: Table, name: str, factory: BotFactory) -> Bot:
    """Return the bot in the mover's seat of a table's game, making it at its first question."""
    game_id, bots = _games.get(table.address) or (None, {})
    # The ids differ for a new game, and for a table that was copied here from another address.
    if game_id != table.game_id:
        game_id = Snapshot.from_address(table.address).game_id = next(_game_ids)
        bots = {}
        _games[table.address] = game_id, bots
    if (key := (table.mover, name)) not in bots:
        bots[key] = factory._make()
    return bots[key]


def _may_be_memory(member: object) -> bool:
    """Return whether a member of a class is a container, or an object of a class of the user's."""
    is_helper = owner_of(type(member)) is Owner.USER and not hasattr(member, "__get__")
    return is_helper or isinstance(member, tuple) or not isinstance(member, Hashable)


def _has_copies(value: object) -> bool:
    """Return whether a value can be copied, and is not its own copy as a constant is."""
    with contextlib.suppress(Exception):
        return deepcopy(value) is not value
    return False


def _state_of(bot: Bot) -> object:
    """Return a hash of a bot's attributes, or None if they cannot be pickled."""
    with contextlib.suppress(Exception):
        return joblib.hash(vars(bot) | {"_made_": None})
    return None
