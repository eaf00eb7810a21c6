"""Where paths meet, their values take one shape, which is held as a flat list of *parts*."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from llvmlite import ir

from unolab.strategies.framework.compiler.codegen.arithmetic import as_double
from unolab.strategies.framework.compiler.codegen.machine import Machine
from unolab.strategies.framework.compiler.codegen.values import (
    ADDRESS,
    INT64,
    LOST,
    Buffer,
    Cells,
    Either,
    Fleeting,
    Kind,
    Known,
    Number,
    Pointer,
    Record,
    Refusal,
    Value,
    as_number,
    as_tuple,
)

MAX_VARIANTS, MAX_MEMBERS = 64, 400


@dataclass
class Shapes:
    """What has been found out about loops and lists. It only ever widens.

    A place is a number for a point in the source together with the calls that led there.
    """

    places: dict[object, int] = field(default_factory=dict)
    carried: dict[int, dict[Any, Value]] = field(default_factory=dict)  # by loop and variable
    _items: dict[int, Value] = field(default_factory=dict)  # by the place that makes a list
    _same_as: dict[int, int] = field(default_factory=dict)
    _used: set[int] = field(default_factory=set)
    is_settled: bool = False  # no list has changed its shape since code was written for it

    def restart(self) -> None:
        self.is_settled = True
        self._used.clear()

    def item(self, buffer: Buffer) -> Value | None:
        """None if nothing is ever put in."""
        self._used.add(site := self._site(buffer))
        return self._items.get(site)

    def hold(self, buffer: Buffer, value: Value) -> None:
        site = self._site(buffer)
        before = self._items.get(site)
        wider = bounded(self.join(before or value, value))
        if wider != before:
            self._items[self._site(buffer)] = wider
            self.is_settled &= site not in self._used

    def join(self, first: Value, second: Value) -> Value:
        """The narrowest shape that holds both. It equals `first` if that will do."""
        variants = list(_variants(first))
        if first is second and isinstance(first, Fleeting) and first.is_lasting:
            return first
        if any(each is LOST or isinstance(each, Fleeting) for each in (first, second)):
            return LOST
        for variant in _variants(second):
            index = next((i for i, each in enumerate(variants) if _mix(each, variant)), None)
            if index is None:
                variants.append(variant)
            else:
                variants[index] = self._mixed(variants[index], variant)
        if len(variants) > MAX_VARIANTS:
            raise Refusal("a value can be too many different things")
        return variants[0] if len(variants) == 1 else Either(tuple(variants))

    def _mixed(self, first: Value, second: Value) -> Value:
        if isinstance(first, Known) and first == second:
            return first
        if (a := as_number(first)) and (b := as_number(second)):
            enum = a.enum if a.enum is b.enum else None
            return Number(a.kind if a.kind == b.kind else Kind.REAL, None, enum, a.numpy)
        if (ours := _as_record(first)) and (theirs := _as_record(second)):
            return Record(ours.cls, tuple(map(self.join, ours.items, theirs.items)))
        if isinstance(first, Buffer) and isinstance(second, Buffer):
            self._unite(first, second)
        return (
            Cells(first.code, first.item) if isinstance(first, Cells) and first != second else first
        )

    def _site(self, buffer: Buffer) -> int:
        site = buffer.site
        while site in self._same_as:
            site = self._same_as[site]
        return site

    def _unite(self, first: Buffer, second: Buffer) -> None:
        if (kept := self._site(first)) != (dropped := self._site(second)):
            self._same_as[dropped], self.is_settled = kept, False
            if item := self._items.pop(dropped, None):
                self.hold(first, item)


def bounded(shape: Value) -> Value:
    waiting = [shape]
    for each in waiting:
        waiting += _members(each)
        if len(waiting) > MAX_MEMBERS:
            raise Refusal("a tuple grows with every step of a loop: use a list")
    return shape


def part_types(shape: Value) -> list[Any]:
    if isinstance(shape, Number | Pointer):
        return [shape.kind.llvm if isinstance(shape, Number) else ADDRESS]
    tag = [INT64] if isinstance(shape, Either) else []
    return tag + [kind for member in _members(shape) for kind in part_types(member)]


def from_parts(shape: Value, parts: Iterator[Any]) -> Value:
    if isinstance(shape, Number | Pointer):
        return replace(shape, code=next(parts))
    if isinstance(shape, Either):
        tag = next(parts)
        return Either(tuple(from_parts(variant, parts) for variant in shape.variants), tag)
    if isinstance(shape, Record):
        return Record(shape.cls, tuple(from_parts(item, parts) for item in shape.items))
    return shape


def to_parts(machine: Machine, value: Value, shape: Value) -> list[Any]:
    """`shape` holds the value. A constant gives constants, and writes no code."""
    if isinstance(shape, Either):
        return _as_either(machine, value, shape)
    if isinstance(shape, Number) and (number := as_number(value)):
        return [number.code if number.kind == shape.kind else as_double(machine, number)]
    if isinstance(shape, Record) and (record := _as_record(value)):
        pairs = zip(record.items, shape.items, strict=True)
        return [part for item, wanted in pairs for part in to_parts(machine, item, wanted)]
    return [value.code] if isinstance(shape, Pointer) and isinstance(value, Pointer) else []


def contains(value: Value, kind: Any) -> bool:
    return isinstance(value, kind) or any(contains(member, kind) for member in _members(value))


def _as_either(machine: Machine, value: Value, shape: Either) -> list[Any]:
    """The variants that are not in use hold zeros."""
    parts: list[Any] = []
    for index, variant in enumerate(_variants(value)):
        tag = next(i for i, wanted in enumerate(shape.variants) if _mix(wanted, variant))
        these = [INT64(tag)]
        for each, wanted in enumerate(shape.variants):
            zeros = [ir.Constant(kind, None) for kind in part_types(wanted)]
            these += to_parts(machine, variant, wanted) if each == tag else zeros
        if isinstance(value, Either) and parts:
            builder = machine.builder
            is_it = builder.icmp_signed("==", value.code, INT64(index))
            these = [builder.select(is_it, *pair) for pair in zip(these, parts, strict=True)]
        parts = these
    return parts


def _mix(first: Value, second: Value) -> bool:
    """Whether two values can share their parts. A bool stays a bool, and numpy's stay numpy's."""
    if (a := as_number(first)) and (b := as_number(second)):
        return a.numpy == b.numpy and (a.kind == Kind.BOOL) == (b.kind == Kind.BOOL)
    if (ours := _as_record(first)) and (theirs := _as_record(second)):
        # What is held for a function fits only that function.
        is_for_one = getattr(ours.cls, "__match_args__", ())[:1] == ("_function",)
        is_alike = ours.cls is theirs.cls and len(ours.items) == len(theirs.items)
        return is_alike and not (is_for_one and ours.items[0] != theirs.items[0])
    if isinstance(first, Cells) and isinstance(second, Cells):
        return first.item == second.item
    return first == second or (isinstance(first, Buffer) and isinstance(second, Buffer))


def _as_record(value: Value) -> Record | None:
    return value if isinstance(value, Record) else as_tuple(value)


def _variants(value: Value) -> tuple[Value, ...]:
    return value.variants if isinstance(value, Either) else (value,)


def _members(value: Value) -> tuple[Value, ...]:
    if isinstance(value, Record):
        return value.items
    return value.variants if isinstance(value, Either) else ()
