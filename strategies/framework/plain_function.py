"""Turns a plain function into a strategy class, so that nothing else need know about functions.

The function becomes the class's `score_card`, and its keyword defaults become the parameters. A
bot's class is given such a *stand-in* in the same way (see `bot.py`).
"""

import inspect
from dataclasses import field
from types import FunctionType
from typing import Any, ClassVar

from unolab.engine.cards import Card
from unolab.engine.observation.view import View
from unolab.engine.values import Untyped
from unolab.strategies.framework.base import METHODS, Score, Strategy, StrategyError, signature_of

_made: dict[object, type["StandIn"]] = {}


class StandIn(Strategy):
    """A class that is made for a user's function or bot class, which it keeps as `_function`.

    Its fields are the arguments with which that is called.
    """

    _function: ClassVar[Any]


class FunctionStrategy(StandIn):
    """The base of the classes that are made from functions."""

    def score_card(self, view: View, card: Card) -> Score:
        """Call the function with this instance's parameters."""
        return type(self)._function(view, card, **vars(self))


def written_as(kind: type[Any]) -> Any:
    """Return what the user wrote: the class itself, or the function or bot that it stands for."""
    return kind._function if issubclass(kind, StandIn) else kind


def played_by(kind: type[Any]) -> Any:
    """Return the class whose methods the game calls: the bot that it stands for, or else itself."""
    return written if isinstance(written := written_as(kind), type) else kind


def class_of(function: FunctionType) -> type[Strategy]:
    """Return a function's class."""
    return stand_in(function, FunctionStrategy, _parameters(function))


def stand_in(
    written: Any, base: type[StandIn], parameters: list[inspect.Parameter]
) -> type[StandIn]:
    """Return the class for a function or a bot. It changes only if their defaults do."""
    key = written, *((each.name, id(each.default)) for each in parameters)
    if key not in _made:
        members = {
            "__module__": written.__module__,
            "__qualname__": written.__qualname__,
            "__doc__": written.__doc__,
            "__annotations__": {each.name: _annotation(each, base) for each in parameters},
            "_function": staticmethod(written),
        }
        defaults = {each.name: _as_default(each.default) for each in parameters}
        _made[key] = type(written.__name__.strip("<>"), (base,), members | defaults)
    return _made[key]


def _parameters(function: FunctionType) -> list[inspect.Parameter]:
    """Return the arguments after the view and the card, or refuse a function of another form."""
    name, code = function.__name__, inspect.unwrap(function).__code__
    place = f"{name} ({code.co_filename}, line {code.co_firstlineno})"
    arguments = list(signature_of(function).parameters.values())
    given = [a for a in arguments[:2] if a.kind <= a.POSITIONAL_OR_KEYWORD and a.default is a.empty]
    if len(given) < 2:
        raise StrategyError(f"{place} must score a card: its first two arguments are (view, card)")
    for each in arguments[2:]:
        if each.default is each.empty or each.kind == each.POSITIONAL_ONLY:
            raise StrategyError(
                f"{place}: after the view and the card, {each.name} must be a keyword with a "
                "default, as in `danger=2`"
            )
        if each.name in (*METHODS, "_function"):
            raise StrategyError(f"{place}: a parameter cannot be called {each.name}")
    return arguments[2:]


def _annotation(parameter: inspect.Parameter, base: type[StandIn]) -> Any:
    """Return a parameter's annotation or, if it has none, a type that fits its default."""
    default = parameter.default
    if parameter.annotation is not parameter.empty:
        return parameter.annotation
    if type(default) is tuple and len(kinds := set(map(type, default))) == 1:
        return tuple.__class_getitem__((*kinds, ...))
    if default is None:
        return float | None if base is FunctionStrategy else Untyped | None
    return type(default)


def _as_default(value: object) -> object:
    """Wrap a list, a dict or an array in a factory, since a dataclass takes no such default."""
    return value if type(value).__hash__ is not None else field(default_factory=lambda: value)
