"""Two ways to build a tuple, which the strategy compiler recognizes and makes lazy.

In Python they build the whole tuple. In compiled code an item is worked out only when it is read,
so a strategy that reads one seat's hand size does not pay for all of `view.seats`.
"""

from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar

Item = TypeVar("Item")
_getter: Any = cache(attrgetter)


def tabulate(
    item: Callable[[Any, int], Item], source: Any, start: int, stop: int
) -> tuple[Item, ...]:
    """Return the tuple of `item(source, index)` for each index from `start` up to `stop`."""
    return tuple([item(source, index) for index in range(start, stop)])


def copied(record: Any, names: tuple[str, ...]) -> tuple[Any, ...]:
    """Return the tuple of a record's attributes with these names."""
    found = _getter(*names)(record)
    return found if len(names) > 1 else (found,)
