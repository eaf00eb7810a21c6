"""Writing a strategy's parameters as the text after its name, and reading them back.

That text, such as `:danger=3:hold_wilds=true`, is called the strategy's *settings*. It is part of
the canonical name, so each value has one spelling.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import fields
from enum import Enum
from urllib.parse import quote, unquote

from unolab.engine.errors import InputError, brief
from unolab.engine.values import convert, normal, updated
from unolab.strategies.framework.base import Strategy, parameters_of
from unolab.strategies.framework.catalog.registry import instantiate
from unolab.strategies.framework.checks.misnamed import untyped
from unolab.strategies.framework.identity import digest_value

BUILT_IN, OWN = "builtin.", "own."  # Before a name, these say whose strategy is meant.


def spell(value: object) -> str:
    """Return a parameter's value as a user would type it."""
    if isinstance(value, Enum):
        return value.name.lower()
    if isinstance(value, bool) or value is None:
        return str(value).lower()
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, tuple):
        return ",".join(map(spell, value))
    if isinstance(value, str):  # Separators are quoted as in a URL, so `a:b` becomes `a%3Ab`.
        return re.sub(r"[%:,\s]", lambda found: quote(found.group()), value)
    # Any other number, such as one of NumPy's, has the method `is_integer`.
    return str(value) if hasattr(value, "is_integer") or type(value) is int else _mark(value)


def settings_of(strategy: Strategy, default: Strategy) -> str:
    """Return the settings in which a strategy differs from its class's default instance."""
    settings, defaults = "", parameters_of(default)
    for key, value in parameters_of(strategy).items():
        if value is not (usual := defaults[key]):
            # `1,2,3` does not show how tuples nest, so it is clear only in the default's shape.
            is_clear = value is None or _nesting(value) == _nesting(usual)
            text = spell(value) if is_clear else _mark(value)
            if text != spell(usual):
                settings += f":{key}={text}"
    return settings


def with_settings(strategy: Strategy, text: str) -> Strategy:
    """Return a strategy with its parameters changed as the text `NAME:param=value` says."""
    typed: dict[str, str] = {}
    for setting in text.split(":")[1:]:
        key, equals, value = setting.partition("=")
        if not equals or key in typed:
            problem = "is set twice" if equals else "needs a value, as in NAME:param=value"
            raise InputError(f"in {brief(text)}, {brief(key)} {problem}")
        typed[key] = value
    usual = {normal(key): value for key, value in parameters_of(strategy).items()}
    try:
        return changed(strategy, {key: _read(typed[key], usual.get(normal(key))) for key in typed})
    except InputError as error:
        raise InputError(f"in {brief(text)}: {error}") from None


def as_if_typed(strategy: object) -> Strategy:
    """Return an instance for a class, a function or an instance that was given in Python.

    Its parameters are converted as typed ones are, so both ways give the same canonical name.
    """
    instance = instantiate(strategy)
    given = {
        field.name: value
        for field in fields(instance)
        if field.init and (value := getattr(instance, field.name)) is not field.default
    }
    try:
        return changed(instance, given)
    except InputError as error:
        place = ".".join((type(instance).__name__, *map(str, error.key)))
        raise InputError(f"{place}: {error}") from None


def changed(strategy: Strategy, changes: Mapping[str, object]) -> Strategy:
    """Return a strategy with new values for some parameters, or raise InputError."""
    try:
        return updated(strategy, changes, "parameter") if changes else strategy
    except InputError as error:
        if error.key and (note := untyped(strategy).get(normal(error.key[0]))):
            raise InputError(note, error.key) from None
        raise
    except Exception as error:  # The class's own __post_init__ has objected.
        raise InputError(f"{type(strategy).__name__} refuses these parameters: {error}") from None


def _mark(value: object) -> str:
    """Spell an object that cannot be typed by its type and a hash, to tell it from others."""
    return f"{type(value).__name__}-{digest_value(value)[:6]}"


def _nesting(value: object) -> list[object]:
    """Return the shape of a tuple that holds tuples. For any other value it is empty."""
    if not isinstance(value, tuple) or not any(isinstance(item, tuple) for item in value):
        return []
    return [(len(item), _nesting(item)) if isinstance(item, tuple) else None for item in value]


def _read(text: str, usual: object) -> object:
    """Undo the quoting of a typed value, and nest its items as those of the default are."""
    if not isinstance(usual, tuple) or text == "none" or not ("%" in text or _nesting(usual)):
        return unquote(text)
    items = list(map(unquote, text.split(",")))  # A comma within an item is quoted.
    if not _nesting(usual):
        return items
    if len(items) != (count := spell(usual).count(",") + 1):
        raise InputError(f"expected {count} values, nested as in the default, not {brief(text)}")
    return _nested(iter(items), usual)


def _nested(items: Iterator[str], usual: object) -> object:
    """Build a tuple of the default's shape from a flat run of typed items."""
    if isinstance(usual, tuple):
        return tuple(_nested(items, each) for each in usual)
    item = next(items, "")
    return item if isinstance(usual, str) else convert([item], tuple)[0]
