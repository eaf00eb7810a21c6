"""Tuples that cost nothing when compiled, where an item is worked out only if it is read."""

from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar

Item = TypeVar("Item")
Named = TypeVar("Named", bound=tuple[Any, ...])
_getter: Any = cache(attrgetter)


def tabulate(
    item: Callable[[Any, int], Item], source: Any, start: int, stop: int
) -> tuple[Item, ...]:
    return tuple([item(source, index) for index in range(start, stop)])


def marked(items: Named, subclass: type[Named], is_marked: bool) -> Named:
    """A named tuple that knows one fact more than its items, and still unpacks into those."""
    return subclass(*items) if is_marked else items


def has_mark(items: Named, subclass: type[Named]) -> bool:
    return isinstance(items, subclass)


def copied(record: Any, names: tuple[str, ...]) -> tuple[Any, ...]:
    found = _getter(*names)(record)
    return found if len(names) > 1 else (found,)
