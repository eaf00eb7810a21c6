"""The one error that means "your input is wrong", and help with wording it."""

import operator
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

Key = tuple[str | int, ...]

LISTED_IN_FULL = 30  # A message lists all the valid names if there are at most this many.


class InputError(ValueError):
    """The error for bad input, whose message names the cause.

    Its `key` is the path to the wrong value in a config, such as `("rules", "hand_size")`.
    """

    def __init__(self, message: str, key: Key = ()) -> None:
        super().__init__(message)
        self.key = key

    def under(self, *parents: str | int) -> "InputError":
        """Return the same error, with these outer keys put before its own."""
        return InputError(str(self), (*parents, *self.key))


def brief(value: object) -> str:
    """Return a user's value as text that is quoted and short enough for a message."""
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    text = repr(value)
    return text if len(text) <= 80 else text[:77] + "..."


def unknown(what: str, typed: object, valid: Iterable[str], key: Key = ()) -> InputError:
    """Return an error for a name that does not exist, which suggests some that do."""
    names, text = list(valid), str(typed)[:200].lower()
    if near := get_close_matches(text, names, n=3, cutoff=0.6):
        hint = f"Did you mean {' or '.join(near)}?"
    elif len(names) > LISTED_IN_FULL:
        hint = "No known name is like it."
    else:
        hint = f"Choose from {', '.join(names)}." if names else "There are none."
    return InputError(f"unknown {what} {brief(typed)}. {hint}", key)


def require_range(name: str, value: float, low: float, high: float) -> None:
    """Refuse a value that is not from `low` to `high`, both included."""
    if not low <= value <= high:
        raise InputError(f"{name} must be from {low:,} to {high:,}, not {value:,}", (name,))


@contextmanager
def errors_under(*parents: str | int) -> Iterator[None]:
    """Put `parents` in front of the key of each `InputError` that the block raises."""
    try:
        yield
    except InputError as error:
        raise error.under(*parents) from None


def checked_int(name: str, value: Any, low: int, high: int) -> int:
    """Return an integer from Python, numpy or a tensor as an `int`, if it is within the bounds."""
    try:
        number = operator.index(value)
    except TypeError:
        raise InputError(f"{name} must be a whole number, not {brief(value)}") from None
    require_range(name, number, low, high)
    return number
