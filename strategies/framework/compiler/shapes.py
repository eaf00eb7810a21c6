"""How values of different types are merged, where paths meet or where a list holds them.

After `x = card if test else None`, compiled code must hold either in the same place. `Shapes.join`
finds a *shape* that covers both, here an `Either`. An int and a float are joined into one number of
the kind `REAL`, and two tuples of the same length are joined item by item.

A value of some shape is held as a flat list of LLVM values, its *parts*. A number or a pointer is
one part, and a known value none. A record has the parts of all its items. An `Either` has the index
of the variant that is in use, followed by the parts of every variant.

A list's *site* is the point in the program that made it. All lists from one site hold items of one
shape.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import IntEnum
from itertools import chain
from typing import Any

from unolab.strategies.framework.compiler.arithmetic import Arithmetic
from unolab.strategies.framework.compiler.values import (
    ADDRESS,
    INT64,
    LOST,
    Buffer,
    Either,
    Fleeting,
    Kind,
    Known,
    Method,
    Number,
    Pointer,
    Record,
    Refusal,
    Value,
    as_number,
    as_tuple,
)

# An `Either` may have this many variants, and a shape this many values nested within it.
MAX_VARIANTS, MAX_MEMBERS = 64, 400


class Shapes:
    """What has been found out about the types in a program's loops and lists.

    A list may be read on one line, and get a new type of item on a later one. So the whole program
    is translated again and again, keeping this object, until a pass leaves it `is_settled`. That
    ends, because shapes only ever widen.

    A *place* is a number for a point in the source together with the calls that led there. It is
    the same in every pass.
    """

    is_settled = False

    def __init__(self) -> None:
        self.places: dict[object, int] = {}
        # For the place of each loop, this has the shapes of the variables that the loop changes.
        self.carried: dict[int, dict[Any, Value]] = {}
        self._items: dict[int, Value] = {}  # This has the shape of the items of each site's lists.
        self._same_as: dict[int, int] = {}  # Sites whose lists meet in one variable are united.
        self._used: set[int] = set()  # This pass has written code for these sites' items.

    def restart(self) -> None:
        """Begin another pass of translation."""
        self.is_settled = True
        self._used.clear()

    def item(self, buffer: Buffer) -> Value | None:
        """Return the shape of a list's items, or None if nothing is ever put into it."""
        self._used.add(site := self._site(buffer))
        return self._items.get(site)

    def hold(self, buffer: Buffer, value: Value) -> None:
        """Widen the shape of a list's items so that it covers a value."""
        site = self._site(buffer)
        before = self._items.get(site)
        wider = bounded(self.join(before or value, value))
        if wider != before:
            self._items[self._site(buffer)] = wider  # The join may have united this site.
            self.is_settled &= site not in self._used

    def join(self, first: Value, second: Value) -> Value:
        """Return the narrowest shape that covers both. It equals `first` if that will do."""
        if any(each is LOST or isinstance(each, Fleeting) for each in (first, second)):
            return LOST
        variants = list(_variants(first))
        for variant in _variants(second):
            for index, each in enumerate(variants):
                if sort_of(each) == sort_of(variant):
                    variants[index] = self._merged(each, variant)
                    break
            else:
                variants.append(variant)
        if len(variants) > MAX_VARIANTS:
            raise Refusal("a value can be too many different things")
        return variants[0] if len(variants) == 1 else Either(tuple(variants))

    def _merged(self, first: Value, second: Value) -> Value:
        """Join two shapes that can share their parts."""
        if isinstance(first, Known) and first == second:
            return first
        if (a := as_number(first)) and (b := as_number(second)):
            enum = a.enum if a.enum is b.enum else IntEnum
            return Number(a.kind if a.kind == b.kind else Kind.REAL, None, enum, a.numpy)
        if (ours := _as_record(first)) and (theirs := _as_record(second)):
            return Record(ours.cls, tuple(map(self.join, ours.items, theirs.items)))
        if isinstance(first, Buffer) and isinstance(second, Buffer):
            kept, dropped = self._site(first), self._site(second)
            if kept != dropped:
                self._same_as[dropped], self.is_settled = kept, False
                if item := self._items.pop(dropped, None):
                    self.hold(first, item)
        return first

    def _site(self, buffer: Buffer) -> int:
        """Return the site that stands for all those with which a list's site has been united."""
        site = buffer.site
        while site in self._same_as:
            site = self._same_as[site]
        return site


def bounded(shape: Value) -> Value:
    """Return a shape as it is, or refuse it if it seems to be nested without end."""
    for count, _ in enumerate(walk(shape)):
        if count > MAX_MEMBERS:
            raise Refusal("a tuple grows with every step of a loop: use a list")
    return shape


def walk(value: Value) -> Iterator[Value]:
    """Yield a value, and then all the items and variants within it, in the order of their parts."""
    yield value
    if isinstance(value, Record | Either):
        for member in value.items if isinstance(value, Record) else value.variants:
            yield from walk(member)


def holds(values: Iterable[Value], kinds: Any) -> bool:
    """Return whether any of the values is of these classes, or has such a value within it."""
    return any(isinstance(each, kinds) for value in values for each in walk(value))


def part_types(shape: Value) -> list[Any]:
    """Return the LLVM type of each of a shape's parts."""
    kinds = []
    for each in walk(shape):
        if isinstance(each, Number):
            kinds.append(each.kind.llvm)
        elif isinstance(each, Either | Pointer):
            kinds.append(INT64 if isinstance(each, Either) else ADDRESS)
    return kinds


def from_parts(shape: Value, parts: Iterator[Any]) -> Value:
    """Return the value of some shape that these parts hold."""
    if isinstance(shape, Number | Pointer):
        return replace(shape, code=next(parts))
    if isinstance(shape, Either):
        tag = next(parts)
        return Either(tuple(from_parts(variant, parts) for variant in shape.variants), tag)
    if isinstance(shape, Record):
        return Record(shape.cls, tuple(from_parts(item, parts) for item in shape.items))
    return shape


def to_parts(writer: Arithmetic, value: Value, shape: Value) -> list[Any]:
    """Return the parts of a value in a shape that covers it. A known value gives constants."""
    if isinstance(shape, Either):
        return _as_either(writer, value, shape)
    if isinstance(shape, Number) and (number := as_number(value)):
        return [number.code if number.kind == shape.kind else writer.as_double(number)]
    if isinstance(shape, Record) and (record := _as_record(value)):
        pairs = zip(record.items, shape.items, strict=True)
        return [part for item, wanted in pairs for part in to_parts(writer, item, wanted)]
    return [value.code] if isinstance(shape, Pointer) and isinstance(value, Pointer) else []


def _as_either(writer: Arithmetic, value: Value, shape: Either) -> list[Any]:
    """Return a value's parts as an `Either`. The variants that it cannot be hold zeros."""
    sorts = list(map(sort_of, shape.variants))
    parts = [[kind(None) for kind in part_types(each)] for each in shape.variants]
    tag = None
    for index, variant in enumerate(_variants(value)):
        place = sorts.index(sort_of(variant))
        parts[place] = to_parts(writer, variant, shape.variants[place])
        if tag and isinstance(value, Either):
            is_it = writer.icmp_signed("==", value.code, INT64(index))
            tag = writer.select(is_it, INT64(place), tag)
        else:
            tag = INT64(place)
    return [tag, *chain(*parts)]


def sort_of(value: Value) -> object:
    """Return something that is equal for two shapes if they can share their parts.

    Bools are kept apart from other numbers, and NumPy's numbers from Python's. Methods are kept
    apart by their function, since what one is bound to would fit no other.
    """
    if number := as_number(value):
        return number.numpy, number.kind == Kind.BOOL
    if record := _as_record(value):
        return record.cls, len(record.items), record.cls is Method and record.items[0]
    return Buffer if isinstance(value, Buffer) else value


def _as_record(value: Value) -> Record | None:
    return value if isinstance(value, Record) else as_tuple(value)


def _variants(value: Value) -> tuple[Value, ...]:
    return value.variants if isinstance(value, Either) else (value,)
