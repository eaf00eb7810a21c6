"""Tuples that cost nothing when compiled, where an item is worked out only if it is read."""

from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar

Item = TypeVar("Item")
_getter: Any = cache(attrgetter)


def tabulate(
    item: Callable[[Any, int], Item], source: Any, start: int, stop: int
) -> tuple[Item, ...]:
    return tuple([item(source, index) for index in range(start, stop)])


def copied(record: Any, names: tuple[str, ...]) -> tuple[Any, ...]:
    return _getter(*names)(record)  # type: ignore[no-any-return]
