"""The library's dicts and sets.

The keys lie in a list, which keeps a dict's order for free. To shorten the search for one, each key
belongs to one of a few *slots*, and for each slot the dict knows where its first key is. A search
starts there. Every card, color and rank has a slot to itself, so it is found at the first try.

A set's order in Python depends on its hash table, which is not copied here. So a loop over a set
compiles only where the order is certain, or makes no difference.

This code is translated and never run. Raising any exception in it is a *doubt*, which leaves the
decision to the interpreter, and `refuse` gives up compiling the class. `__init__.py` has the rules.
"""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from types import NoneType
from typing import Any

import numpy as np

from unolab.strategies.framework.compiler.library.primitives import (
    NOT_GIVEN,
    SLOTS,
    Doubt,
    index,
    item_of,
    new_starts,
    put,
    refuse,
    same,
    type_name,
)

ABSENT = -1
SPREAD = 49  # With this factor, no two cards share a slot.
LARGE = 2**53  # A number of this size or more, such as infinity, goes into slot 0.


@dataclass
class Keyed:
    """What dicts and sets share: a list of keys.

    `_starts` has, for each slot, the least place at which one of its keys was added. Each removal
    may since have moved that key forward by one.

    `_removals` gets an entry whenever a key is removed. With the length, that tells whether the
    keys have changed during a loop, for which Python raises an exception.
    """

    _keys: Any
    _starts: Any
    _removals: Any

    def __len__(self) -> int:
        return len(self._keys)

    def __contains__(self, key: Any) -> bool:
        return self._find(key) != ABSENT

    def _find(self, wanted: Any) -> int:
        start = index(item_of(self._starts, operator.call(slot_of, wanted)))
        place = max(0, start - len(self._removals))
        while place < len(self):
            if same(self._keys._at(place), wanted):
                return place
            place += 1
        return ABSENT

    def _add(self, key: Any) -> None:
        """Add a key that is not there."""
        slot = operator.call(slot_of, key)
        self._keys.append(key)
        put(self._starts, slot, min(item_of(self._starts, slot), len(self) - 1))

    def _state(self) -> tuple[int, int]:
        return len(self), len(self._removals)

    def _while_unchanged(self, items: Any, state: tuple[int, int]) -> Iterator[Any]:
        """Yield items, but leave the decision to Python if the keys change meanwhile."""
        for item in items:
            if self._state() != state:
                break
            yield item
        if self._state() != state:
            raise Doubt


@dataclass
class Dict(Keyed):
    """A dict. One that is a constant has lists that cannot be changed."""

    _shown_as = "dict"
    _values: Any

    def __iter__(self) -> Iterator[Any]:
        return self._while_unchanged(self._keys, self._state())

    def __getitem__(self, key: Any) -> Any:
        place = self._find(key)
        return self._missing(key) if place == ABSENT else self._values[place]

    def _missing(self, key: Any) -> Any:
        raise KeyError

    def __setitem__(self, key: Any, value: Any) -> None:
        if (place := self._find(key)) == ABSENT:
            self._add(key)
            self._values.append(value)
        else:
            self._values[place] = value

    def get(self, key: Any, default: Any = None, /) -> Any:
        """Return a key's value, or the default."""
        place = self._find(key)
        return default if place == ABSENT else self._values[place]

    def setdefault(self, key: Any, default: Any = None, /) -> Any:
        """Return a key's value, after setting it to the default if it has none."""
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self, key: Any, default: Any = NOT_GIVEN, /) -> Any:
        """Remove a key and return its value, or else return the default."""
        if (place := self._find(key)) != ABSENT:
            self._keys.pop(place)
            self._removals.append(False)
            return self._values.pop(place)
        if default is NOT_GIVEN:
            raise KeyError
        return default

    def copy(self) -> Any:
        """Return a new dict of the same class, with the same items."""
        if isinstance(self, DefaultDict):
            refuse("a defaultdict is copied with dict(...)")
        return filled(Counter if isinstance(self, Counter) else Dict, self)

    def keys(self) -> "DictView":
        """Return a view of the keys."""
        return DictView(self, "keys")

    def values(self) -> "DictView":
        """Return a view of the values."""
        return DictView(self, "values")

    def items(self) -> "DictView":
        """Return a view of the pairs of a key and its value."""
        return DictView(self, "items")


@dataclass
class DictView:
    """The keys, the values or the items of a dict."""

    _shown_as = "view of a dict"
    _dict: Dict
    _part: str

    def __iter__(self) -> Iterator[Any]:
        items = self._dict._values if self._part == "values" else self._dict._keys
        if self._part == "items":
            items = zip(items, self._dict._values, strict=False)
        return self._dict._while_unchanged(items, self._dict._state())


@dataclass
class DefaultDict(Dict):
    """A `collections.defaultdict`."""

    _shown_as = "defaultdict"
    _factory: Any

    def _missing(self, key: Any) -> Any:
        self[key] = value = self._factory()
        return value


@dataclass
class Counter(Dict):
    """A `collections.Counter`."""

    _shown_as = "Counter"

    def _missing(self, key: Any) -> int:
        return 0

    def update(self, items: Any, /) -> None:
        """Count each of some items once more."""
        self._count(items, 1)

    def subtract(self, items: Any, /) -> None:
        """Count each of some items once less."""
        self._count(items, -1)

    def _count(self, items: Any, step: int) -> None:
        if isinstance(items, Dict):
            refuse("a Counter compiles with items to count, but not with a dict of counts")
        for item in items:
            self[item] += step

    def total(self) -> Any:
        """Return the sum of the counts."""
        return sum(self._values)

    def most_common(self, n: int | None = None) -> Any:
        """Return the keys with their counts, highest first."""
        ranked = sorted(self.items(), key=lambda pair: pair[1], reverse=True)
        return ranked if n is None else ranked[: max(0, index(n))]


@dataclass
class ConstantSet(Keyed):
    """A set that is a global or a parameter. Its keys were copied in Python's own order."""

    _shown_as = "set"

    def __iter__(self) -> Iterator[Any]:
        yield from self._keys


@dataclass
class Set(ConstantSet):
    """A set that was made during this decision.

    Python keeps numbers under 8 in rising order, so a loop over a set of colors or bools compiles.
    That order is lost if an item is added after a removal, since it may fill the other's slot. Such
    an addition puts True among `_removals`.
    """

    def __iter__(self) -> Iterator[Any]:
        if any(self._removals):
            raise Doubt
        return self._while_unchanged(map(_in_known_order, sorted(self._keys)), self._state())

    def add(self, item: Any, /) -> None:
        """Add an item, unless an equal one is there."""
        if item not in self:
            self._add(item)
            if self._removals:
                self._removals.append(True)

    def update(self, items: Any, /) -> None:
        """Add each of some items."""
        for item in in_any_order(items):
            self.add(item)

    def remove(self, item: Any, /) -> None:
        """Remove an item, which must be there."""
        operator.call(slot_of, item)  # Only a key has a slot.
        self._keys.remove(item)
        self._removals.append(False)

    def discard(self, item: Any, /) -> None:
        """Remove an item, if it is there."""
        if item in self:
            self.remove(item)


def slot_of(key: Any) -> int:
    """Return a key's slot, which is the same for equal keys. What cannot be a key is refused.

    Python runs this too, for the keys of constants.
    """
    if isinstance(key, tuple):
        slot = 0
        for item in key:
            slot = (slot * SPREAD + operator.call(slot_of, item)) & SLOTS - 1
        return slot
    if isinstance(key, (str, Enum, NoneType)) and not isinstance(key, (int, float)):
        return 0
    return int(key) & SLOTS - 1 if -LARGE < key < LARGE else 0


def starts_for(keys: Any) -> Any:
    """Return the `_starts` of a constant, as an array. Python runs this: it is not translated."""
    starts = np.full(SLOTS, len(keys))
    try:
        for place, slot in enumerate(map(slot_of, keys)):
            starts[slot] = min(starts[slot], place)
    except TypeError:  # A key has no slot, as a strategy has none. Each search then reads all keys.
        starts[:] = 0
    return starts


def empty(kind: Any, *more: Any) -> Any:
    """Return an empty set or dict. `more` are the fields that its class adds to `Keyed`."""
    return kind([], new_starts(), [], *more)


def filled(kind: Any, pairs: Any = ()) -> Any:
    """Return a new `Dict` or `Counter`, with the items of another or with some pairs."""
    found = empty(kind, [])
    for key, value in pairs.items() if isinstance(pairs, Dict) else pairs:
        found[key] = value
    return found


def combined(first: Counter, second: Counter, adds: bool) -> Any:
    """Return the sum or the difference of two counters, which has only the counts above zero."""
    found = filled(Counter)
    for key, count in first.items():
        if (total := count + second[key] if adds else count - second[key]) > 0:
            found[key] = total
    for key, count in second.items():
        if key not in first and (total := count if adds else 0 - count) > 0:
            found[key] = total
    return found


def in_any_order(items: Any) -> Any:
    """Return items to loop over where their order makes no difference, so that any set will do."""
    return items._keys if isinstance(items, Set) else items


def _in_known_order(item: Any) -> Any:
    if type_name(item) not in ("Color", "bool"):
        refuse("a set's order is Python's own: loop over sorted(...) of it")
    return item
