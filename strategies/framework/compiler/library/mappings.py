"""Dicts and sets. A hand is small, so they are lists that are searched from the start."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from unolab.strategies.framework.compiler.library.primitives import (
    Doubt,
    hashable,
    index,
    refuse,
    same,
    type_name,
)
from unolab.strategies.framework.compiler.library.replacing import NOT_GIVEN
from unolab.strategies.framework.compiler.library.sequences import new_list

ABSENT = -1


@dataclass
class Keyed:
    _keys: Any
    _gaps: Any  # an entry for each removal, which leaves a gap in Python's own table

    def __len__(self) -> int:
        return len(self._keys)

    def __contains__(self, key: Any) -> bool:
        return self._find(key) != ABSENT

    def _find(self, wanted: Any) -> int:
        hashable(wanted)
        for place, key in enumerate(self._keys):
            if same(key, wanted):
                return place
        return ABSENT

    def _while_unchanged(self, items: Any) -> Iterator[Any]:
        return self._guarded(items, (len(self), len(self._gaps)))

    def _guarded(self, items: Any, before: tuple[int, int]) -> Iterator[Any]:
        for item in items:
            if (len(self), len(self._gaps)) != before:
                break
            yield item
        if (len(self), len(self._gaps)) != before:
            raise Doubt


@dataclass
class Dict(Keyed):
    _called = "dict"
    _values: Any

    def __iter__(self) -> Iterator[Any]:
        return self._while_unchanged(self._keys)

    def __getitem__(self, key: Any) -> Any:
        place = self._find(key)
        return self._missing(key) if place == ABSENT else self._values[place]

    def _missing(self, key: Any) -> Any:
        raise KeyError

    def __setitem__(self, key: Any, value: Any) -> None:
        if (place := self._find(key)) == ABSENT:
            self._keys.append(key)
            self._values.append(value)
        else:
            self._values[place] = value

    def get(self, key: Any, default: Any = None, /) -> Any:
        place = self._find(key)
        return default if place == ABSENT else self._values[place]

    def setdefault(self, key: Any, default: Any = None, /) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def __delitem__(self, key: Any) -> None:
        self.pop(key)

    def pop(self, key: Any, default: Any = NOT_GIVEN, /) -> Any:
        if (place := self._find(key)) != ABSENT:
            self._keys.pop(place)
            self._gaps.append(False)
            return self._values.pop(place)
        if default is NOT_GIVEN:
            raise KeyError
        return default

    def copy(self) -> Any:
        return Dict(list(self._keys), new_list(), list(self._values))

    def keys(self) -> "DictView":
        return DictView(self, "keys")

    def values(self) -> "DictView":
        return DictView(self, "values")

    def items(self) -> "DictView":
        return DictView(self, "items")


@dataclass
class DictView:
    _called = "view of a dict"
    _dict: Dict
    _part: str

    def __len__(self) -> int:
        return len(self._dict)

    def __iter__(self) -> Iterator[Any]:
        keys, values = self._dict._keys, self._dict._values
        if self._part == "items":
            return self._dict._while_unchanged(zip(keys, values, strict=False))
        return self._dict._while_unchanged(keys if self._part == "keys" else values)

    def __contains__(self, wanted: Any) -> bool:
        if self._part == "items":
            refuse("it looks for a pair among a dict's items")
        return wanted in (self._dict if self._part == "keys" else self._dict._values)


@dataclass
class DefaultDict(Dict):
    _called = "defaultdict"
    _factory: Any

    def copy(self) -> Any:
        return DefaultDict(list(self._keys), new_list(), list(self._values), self._factory)

    def _missing(self, key: Any) -> Any:
        self[key] = value = self._factory()
        return value


@dataclass
class Counter(Dict):
    _called = "Counter"

    def _missing(self, key: Any) -> int:
        return 0

    def copy(self) -> Any:
        return Counter(list(self._keys), new_list(), list(self._values))

    def __delitem__(self, key: Any) -> None:
        self.pop(key, None)

    def __add__(self, other: Any) -> Any:
        return self._combined(other, 1)

    def __sub__(self, other: Any) -> Any:
        return self._combined(other, -1)

    def _combined(self, other: Any, sign: int) -> Any:
        """Only the counts above zero are kept."""
        if not isinstance(other, Counter):
            refuse("it combines a Counter with no Counter")
        found = Counter(new_list(), new_list(), new_list())
        for key, count in self.items():
            if (total := count + other[key] if sign > 0 else count - other[key]) > 0:
                found[key] = total
        for key, count in other.items():
            if key not in self and (count > 0 if sign > 0 else count < 0):
                found[key] = count if sign > 0 else 0 - count
        return found

    def update(self, items: Any, /) -> None:
        if isinstance(items, Dict):
            refuse("a Counter's update compiles for items, not for counts")
        for item in items:
            self[item] += 1

    def subtract(self, items: Any, /) -> None:
        if isinstance(items, Dict):
            refuse("a Counter's subtract compiles for items, not for counts")
        for item in items:
            self[item] -= 1

    def total(self) -> Any:
        return sum(self._values)

    def most_common(self, n: int | None = None) -> Any:
        ranked = sorted(self.items(), key=lambda pair: pair[1], reverse=True)
        return ranked if n is None else ranked[: max(0, index(n))]


@dataclass
class ConstantSet(Keyed):
    _called = "set"

    def __iter__(self) -> Iterator[Any]:
        yield from self._keys

    def __and__(self, other: Any) -> Any:
        if len(_a_set(other)) > len(self):  # of two equal items, Python keeps the smaller set's
            return {item for item in self._keys if item in other}
        return {item for item in other._keys if item in self}

    def __sub__(self, other: Any) -> Any:
        return {item for item in self._keys if item not in _a_set(other)}

    def __or__(self, other: Any) -> Any:
        return {*self._keys, *_a_set(other)._keys}


@dataclass
class Set(ConstantSet):
    def __iter__(self) -> Iterator[Any]:
        if any(self._gaps):  # an item may have gone into another's gap
            raise Doubt
        return self._while_unchanged(map(_in_known_order, sorted(self._keys)))

    def __ior__(self, other: Any) -> "Set":
        self.update(_a_set(other))
        return self

    def add(self, item: Any, /) -> None:
        if item not in self:
            self._keys.append(item)
            if self._gaps:
                self._gaps.append(True)

    def update(self, items: Any, /) -> None:
        for item in in_any_order(items):
            self.add(item)

    def remove(self, item: Any, /) -> None:
        hashable(item)
        self._keys.remove(item)
        self._gaps.append(False)

    def clear(self) -> None:
        self._keys.clear()
        self._gaps.append(False)

    def discard(self, item: Any, /) -> None:
        if item in self:
            self.remove(item)


def in_any_order(items: Any) -> Any:
    """For where the order makes no difference."""
    return items._keys if isinstance(items, Set) else items


def _a_set(other: Any) -> Any:
    return other if isinstance(other, ConstantSet) else refuse("it combines a set with no set")


def _in_known_order(item: Any) -> Any:
    """Python keeps numbers under 8 in rising order, and others in one of its own."""
    if type_name(item) not in ("Color", "bool"):
        refuse("a set's order is Python's own: loop over sorted(...) of it")
    return item
