"""Tuples whose length is not known beforehand, lists, ranges and numpy arrays."""

import math
import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from unolab.strategies.framework.compiler.library.primitives import (
    Doubt,
    index,
    item_of,
    length_of,
    new_buffer,
    place_in,
    push,
    put,
    refuse,
    same,
    shorten,
    type_name,
)


class Sequence:
    """`__contains__`, `index` and `count` also serve tuples of a known length."""

    _called: ClassVar[str]

    def __len__(self) -> int:
        raise NotImplementedError

    def _at(self, place: int) -> Any:
        raise NotImplementedError

    def _slice(self, span: slice) -> Any:
        found = new_list()
        for place in _places(span, len(self)):
            found.append(self._at(place))
        return found

    def __getitem__(self, where: Any) -> Any:
        if isinstance(where, slice):
            return self._slice(where)
        return self._at(place_in(where, len(self)))

    def __iter__(self) -> Iterator[Any]:
        place = 0
        while place < len(self):
            yield self._at(place)
            place += 1

    def __reversed__(self) -> Iterator[Any]:
        return _backwards(self, len(self) - 1)

    def __contains__(self, wanted: Any) -> bool:
        return any(same(item, wanted) for item in self)

    def index(self, wanted: Any, /) -> int:
        for place, item in enumerate(self):
            if same(item, wanted):
                return place
        raise ValueError

    def count(self, wanted: Any, /) -> int:
        return sum(same(item, wanted) for item in self)


@dataclass
class Tuple(Sequence):
    _called = "tuple"
    _source: Any
    _start: int
    _length: int

    def __len__(self) -> int:
        return self._length

    def _at(self, place: int) -> Any:
        return operator.call(_read, self._source, self._start + place)  # for each kind of source

    def _slice(self, span: slice) -> Any:
        if span.step is not None:
            return tuple(Sequence._slice(self, span))
        start = 0 if span.start is None else _clamped(span.start, self._length, 0)
        stop = self._length if span.stop is None else _clamped(span.stop, self._length, 0)
        return Tuple(self._source, self._start + start, max(0, stop - start))


@dataclass
class Computed:
    """A source whose items are worked out when they are read."""

    _function: Any
    _argument: Any


def _read(source: Any, place: int) -> Any:
    if isinstance(source, Computed):
        return source._function(source._argument, place)
    return item_of(source, place)


class AnyList(Sequence):
    _called = "list"

    def copy(self) -> Any:
        return list(self)


@dataclass
class ConstantList(AnyList):
    _items: Tuple

    def __len__(self) -> int:
        return len(self._items)

    def _at(self, place: int) -> Any:
        return self._items._at(place)


@dataclass
class FixedList(AnyList):
    """Of local functions, which cannot be stored."""

    _items: Any

    def __len__(self) -> int:
        return len(self._items)

    def _at(self, place: int) -> Any:
        return self._items[place]

    def __iter__(self) -> Iterator[Any]:
        yield from self._items


@dataclass
class List(AnyList):
    _buffer: Any

    def __len__(self) -> int:
        return int(length_of(self._buffer))

    def _at(self, place: int) -> Any:
        return item_of(self._buffer, place)

    def __setitem__(self, where: int, item: Any) -> None:
        put(self._buffer, place_in(where, len(self)), item)

    def __delitem__(self, where: int) -> None:
        self.pop(where)

    def __iadd__(self, items: Any) -> "List":
        if type_name(items).startswith("numpy"):
            refuse("it adds an array to a list")
        self.extend(items)
        return self

    def append(self, item: Any, /) -> None:
        push(self._buffer, item)

    def extend(self, items: Any, /) -> None:
        # A list may be extended by itself.
        for item in tuple(items) if isinstance(items, List) else items:
            push(self._buffer, item)

    def insert(self, where: int, item: Any, /) -> None:
        place, last = _clamped(where, len(self), 0), len(self)
        push(self._buffer, item)
        for above in range(last, place, -1):
            put(self._buffer, above, self._at(above - 1))
        put(self._buffer, place, item)

    def pop(self, where: int = -1, /) -> Any:
        place = place_in(where, len(self))
        item = self._at(place)
        for above in range(place + 1, len(self)):
            put(self._buffer, above - 1, self._at(above))
        shorten(self._buffer, len(self) - 1)
        return item

    def remove(self, item: Any, /) -> None:
        self.pop(self.index(item))

    def clear(self) -> None:
        shorten(self._buffer, 0)

    def reverse(self) -> None:
        for place in range(len(self) // 2):
            self[place], self[~place] = self[~place], self[place]

    def sort(self, *, key: Any = None, reverse: bool = False) -> None:
        """By insertion, which keeps ties in their order as Python does."""
        items, ranks, is_down = tuple(self), new_list(), index(reverse) != 0
        shorten(self._buffer, 0)  # as a key function would find it
        for item in items:
            ranks.append(item if key is None else key(item))
        if self:
            raise ValueError
        for last, item in enumerate(items):
            rank, place = ranks._at(last), last
            same(rank, rank)
            self.append(item)
            while place and (ranks[place - 1] < rank if is_down else rank < ranks[place - 1]):
                ranks[place], self[place] = ranks[place - 1], self[place - 1]
                place -= 1
            ranks[place], self[place] = rank, item


@dataclass
class Range(Sequence):
    _called = "range"
    _start: int
    _stop: int
    _step: int

    def __len__(self) -> int:
        return max(0, -((self._start - self._stop) // self._step))

    def _at(self, place: int) -> int:
        return self._start + place * self._step

    def _slice(self, span: slice) -> Any:
        refuse("it slices a range")

    def __iter__(self) -> Iterator[int]:
        number = self._start
        while number < self._stop if self._step > 0 else number > self._stop:
            yield number
            number += self._step


@dataclass
class Array:
    """A numpy array, for reading single numbers."""

    _called = "numpy.ndarray"
    _cells: Any
    _start: int
    _shape: tuple[int, ...]

    def __len__(self) -> int:
        return self._shape[0]

    def __bool__(self) -> bool:
        return bool(refuse("it takes an array for true or false"))

    def __iter__(self) -> Iterator[Any]:
        for place in range(len(self)):
            yield self._row(place)

    def __getitem__(self, where: Any) -> Any:
        if not isinstance(where, tuple):
            return self._row(where)
        found = self
        for each in where:
            found = found._row(each)
        return found

    def _row(self, where: int) -> Any:
        if type_name(where) in ("bool", "slice"):
            refuse("it takes more than a number from an array")
        inner = self._shape[1:]
        start = self._start + place_in(where, len(self)) * math.prod(inner)
        return Array(self._cells, start, inner) if inner else item_of(self._cells, start)


def new_list() -> List:
    return List(new_buffer())


def concatenated(first: Any, second: Any) -> Any:
    found = [*first, *second]
    return found if isinstance(first, AnyList) else tuple(found)


def repeated(items: Any, times: int) -> Any:
    found = [item for _ in range(times if items else 0 * index(times)) for item in items]
    return found if isinstance(items, AnyList) else tuple(found)


def columns(rows: Any) -> Any:
    """What `zip(*rows)` unpacks to."""
    rows = tuple(rows)
    if len(rows[0]) not in (2, 3):
        refuse("zip(*rows) compiles for tuples of two or three")
    first, second = tuple(row[0] for row in rows), tuple(row[1] for row in rows)
    return (first, second) if len(rows[0]) == 2 else (first, second, tuple(row[2] for row in rows))


def several(items: Any) -> Any:
    """For `max(*items)`, which means something else for a single item."""
    if len(items := tuple(items)) < 2:
        raise Doubt
    return items


def ordered(first: Any, second: Any, test: Any) -> Any:
    """`test` on the first items that differ, or else on the lengths."""
    for ours, theirs in zip(first, second, strict=False):
        if not same(ours, theirs):
            return test(ours, theirs)
    return test(len(first), len(second))


def equal(first: Any, second: Any) -> bool:
    pairs = zip(first, second, strict=False)
    return len(first) == len(second) and all(same(ours, theirs) for ours, theirs in pairs)


def _backwards(items: Sequence, place: int) -> Iterator[Any]:
    while 0 <= place < len(items):
        yield items._at(place)
        place -= 1


def _clamped(end: int, length: int, least: int) -> int:
    place: int = index(end)
    return max(least, place + length) if place < 0 else min(place, length + least)


def _places(span: slice, length: int) -> range:
    step = 1 if span.step is None else index(span.step)
    least = -(step < 0)
    first, last = (length - 1, -1) if step < 0 else (0, length)
    start = first if span.start is None else _clamped(span.start, length, least)
    return range(start, last if span.stop is None else _clamped(span.stop, length, least), step)
