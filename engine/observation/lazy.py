"""Tuples that cost nothing when compiled, where an item is worked out only if it is read."""

from collections.abc import Callable
from typing import Any, TypeVar

Item = TypeVar("Item")


def tabulate(
    item: Callable[[Any, int], Item], source: Any, start: int, stop: int
) -> tuple[Item, ...]:
    return tuple([item(source, index) for index in range(start, stop)])


def copied(record: Any, names: tuple[str, ...]) -> tuple[Any, ...]:
    return tuple([getattr(record, name) for name in names])
