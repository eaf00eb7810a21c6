"""The library's lists, ranges and NumPy arrays, and its tuples of a length that is not known.

A tuple whose length is known needs none of this: the translator holds a value for each item.

This code is translated and never run. Raising any exception in it is a *doubt*, which leaves the
decision to the interpreter, and `refuse` gives up compiling the class. `__init__.py` has the rules.
"""

import math
import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from unolab.strategies.framework.compiler.library.primitives import (
    compare,
    from_start,
    index,
    item_of,
    length_of,
    push,
    put,
    refuse,
    same,
    shorten,
    type_name,
)
from unolab.strategies.framework.compiler.values import Method


class Sequence:
    """What all sequences share. A subclass gives `__len__`, and `_at` for an unchecked item.

    The translator also uses `__contains__`, `index` and `count` for tuples of a known length.
    """

    __len__: Any
    _at: Any

    def __getitem__(self, where: Any) -> Any:
        if not isinstance(where, slice):
            return self._at(from_start(where, len(self)))
        if isinstance(self, Range):
            refuse("it slices a range")
        if where.step is not None:
            if (where.start, where.stop, index(where.step)) != (None, None, -1):
                refuse("the only slice with a step that compiles is [::-1]")
            return _like(self, list(reversed(self)))
        start, stop = self._clamped(where.start, 0), self._clamped(where.stop, len(self))
        if isinstance(self, Tuple):  # It cannot change, so nothing need be copied.
            return Tuple(self._source, self._start + start, max(0, stop - start))
        return [self._at(place) for place in range(start, stop)]

    def _clamped(self, end: int | None, default: int) -> int:
        """Return where an end of a slice lies, from 0 to the length."""
        place: int = default if end is None else index(end)
        return max(0, place + len(self)) if place < 0 else min(place, len(self))

    def __iter__(self) -> Iterator[Any]:
        place = 0
        while place < len(self):
            yield self._at(place)
            place += 1

    def __contains__(self, wanted: Any) -> bool:
        return any(same(item, wanted) for item in self)

    def index(self, wanted: Any, /) -> int:
        """Return the place of the first item that equals `wanted`."""
        return next(place for place, item in enumerate(self) if same(item, wanted))

    def count(self, wanted: Any, /) -> int:
        """Return how many items equal `wanted`."""
        return sum(same(item, wanted) for item in self)


@dataclass
class Stretch(Sequence):
    """A stretch of items that cannot be changed.

    They lie in memory, or else their source is a `Method` that works one out when it is read, as in
    `view.seats`.
    """

    _source: Any
    _start: int
    _length: int

    def __len__(self) -> int:
        return self._length

    def _at(self, place: int) -> Any:
        # `call` translates `_read` once for each type that the source can have.
        return operator.call(_read, self._source, self._start + place)


class Tuple(Stretch):
    """A tuple whose length is not known, or which is too long to hold a value for each item."""

    _shown_as = "tuple"


class AnyList(Sequence):
    """A list, whether or not compiled code can change it."""

    _shown_as = "list"

    def copy(self) -> Any:
        """Return a new list of the same items."""
        return list(self)


class ConstantList(AnyList, Stretch):
    """A list that is a global or a parameter. Changing it is refused, since that would be state."""


@dataclass
class List(AnyList):
    """A list that was made during this decision."""

    _buffer: Any

    def __len__(self) -> Any:
        return length_of(self._buffer)

    def _at(self, place: int) -> Any:
        return item_of(self._buffer, place)

    def __setitem__(self, where: int, item: Any) -> None:
        put(self._buffer, from_start(where, len(self)), item)

    def __iadd__(self, items: Any) -> "List":
        if type_name(items).startswith("numpy"):
            refuse("it adds an array to a list")
        self.extend(items)
        return self

    def append(self, item: Any, /) -> None:
        """Add an item at the end."""
        push(self._buffer, item)

    def extend(self, items: Any, /) -> None:
        """Add items at the end. A list is copied first, because it may be this very one."""
        for item in tuple(items) if isinstance(items, List) else items:
            self.append(item)

    def pop(self, where: int = -1, /) -> Any:
        """Remove the item at some place, and return it."""
        place = from_start(where, len(self))
        item = self._at(place)
        for above in range(place + 1, len(self)):
            put(self._buffer, above - 1, self._at(above))
        shorten(self._buffer, len(self) - 1)
        return item

    def remove(self, item: Any, /) -> None:
        """Remove the first item that equals this one."""
        self.pop(self.index(item))

    def clear(self) -> None:
        """Remove all items."""
        shorten(self._buffer, 0)

    def reverse(self) -> None:
        """Reverse the order of the items."""
        for place in range(len(self) // 2):
            self[place], self[~place] = self[~place], self[place]

    def sort(self, *, key: Any = None, reverse: bool = False) -> None:
        """Sort by insertion, which suits short lists and keeps ties in order, as Python does."""
        items, is_down = tuple(self), index(reverse) != 0
        self.clear()  # In Python too, a key function finds the list empty, and must leave it so.
        ranks = [item if key is None else key(item) for item in items]
        if self:
            raise ValueError
        for last, item in enumerate(items):
            rank, place = ranks[last], last
            same(rank, rank)  # This is a doubt for a NaN, whose place depends on the algorithm.
            self.append(item)
            while place and (ranks[place - 1] < rank if is_down else rank < ranks[place - 1]):
                ranks[place], self[place] = ranks[place - 1], self[place - 1]
                place -= 1
            ranks[place], self[place] = rank, item


@dataclass
class Range(Sequence):
    """A range of integers."""

    _shown_as = "range"
    _start: int
    _stop: int
    _step: int

    def __len__(self) -> int:
        span = self._stop - self._start
        return max(0, -((-span if self._step > 0 else span) // abs(self._step)))

    def _at(self, place: int) -> int:
        return self._start + place * self._step

    def __iter__(self) -> Iterator[int]:
        number = self._start
        while number < self._stop if self._step > 0 else number > self._stop:
            yield number
            number += self._step


@dataclass
class Array:
    """A NumPy array, from which only rows and single numbers can be read."""

    _shown_as = "numpy.ndarray"
    _cells: Any
    _start: int
    _shape: tuple[int, ...]

    def __len__(self) -> int:
        return self._shape[0]

    def __bool__(self) -> Any:
        refuse("it takes an array for true or false")

    __iter__ = Sequence.__iter__

    def __getitem__(self, where: Any) -> Any:
        if not isinstance(where, tuple):
            return self._at(where)
        found = self
        for each in where:
            found = found._at(each)
        return found

    def _at(self, where: int) -> Any:
        if type_name(where) in ("bool", "slice"):
            refuse("it takes more than a number from an array")
        inner = self._shape[1:]
        start = self._start + from_start(where, len(self)) * math.prod(inner)
        return Array(self._cells, start, inner) if inner else item_of(self._cells, start)


def concatenated(first: Any, second: Any) -> Any:
    """Return `first + second`, for two lists or two tuples."""
    return _like(first, [*first, *second])


def repeated(items: Any, times: int) -> Any:
    """Return `items * times`, for a list or a tuple."""
    times = index(times)
    return _like(items, [item for _ in range(times if items else 0) for item in items])


def compared(first: Any, second: Any, symbol: str) -> Any:
    """Apply a comparison to the first items that differ in two sequences, or to their lengths."""
    for ours, theirs in zip(first, second, strict=False):
        if not same(ours, theirs):
            return symbol != "==" and compare(symbol, ours, theirs)
    return compare(symbol, len(first), len(second))


def _read(source: Any, place: int) -> Any:
    return source(place) if isinstance(source, Method) else item_of(source, place)  # type: ignore[operator]


def _like(model: Any, items: list[Any]) -> Any:
    """Return a new list as it is if the model is a list, and otherwise as a tuple."""
    return items if isinstance(model, AnyList) else tuple(items)
