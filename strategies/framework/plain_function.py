"""Turns a plain function into a strategy class, so that nothing else need know about functions.

The function becomes the class's `score_card`, and its keyword defaults become the parameters.
"""

import inspect
from collections.abc import Callable
from dataclasses import field
from functools import cache
from types import FunctionType
from typing import Any, ClassVar

from unolab.engine.cards import Card
from unolab.engine.observation.view import View
from unolab.strategies.framework.base import METHODS, Score, Strategy, StrategyError, signature_of


class FunctionStrategy(Strategy):
    """The base of the classes that are made from functions."""

    _function: ClassVar[Callable[..., Score]]

    def score_card(self, view: View, card: Card) -> Score:
        """Call the function with this instance's parameters."""
        return type(self)._function(view, card, **vars(self))


def written_as(kind: type[Strategy]) -> Any:
    """Return what the user wrote: the class itself, or the function that it was made from."""
    return kind._function if issubclass(kind, FunctionStrategy) else kind


def class_of(function: FunctionType) -> type[Strategy]:
    """Return a function's class. It stays the same one until an autoreload changes the defaults."""
    return _class_of(function, tuple((p.name, id(p.default)) for p in _parameters(function)))


@cache
def _class_of(function: FunctionType, _defaults: object) -> type[Strategy]:
    """Make a function's class. `_defaults` serves only as a part of the cache's key."""
    parameters = _parameters(function)
    members = {
        "__module__": function.__module__,
        "__qualname__": function.__qualname__,
        "__doc__": function.__doc__,
        "__annotations__": {each.name: _annotation(each) for each in parameters},
        "_function": staticmethod(function),
    }
    defaults = {each.name: _as_default(each.default) for each in parameters}
    return type(function.__name__.strip("<>"), (FunctionStrategy,), members | defaults)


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


def _annotation(parameter: inspect.Parameter) -> Any:
    """Return a parameter's annotation or, if it has none, a type that fits its default."""
    default = parameter.default
    if parameter.annotation is not parameter.empty:
        return parameter.annotation
    if type(default) is tuple and len(kinds := set(map(type, default))) == 1:
        return tuple.__class_getitem__((*kinds, ...))
    return float | None if default is None else type(default)


def _as_default(value: object) -> object:
    """Wrap a list, a dict or an array in a factory, since a dataclass takes no such default."""
    return value if type(value).__hash__ is not None else field(default_factory=lambda: value)
