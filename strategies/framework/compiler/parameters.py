"""A strategy's parameters as a record that compiled code reads, noting which it has read.

A strategy is a pure function of the view and its parameters. So another instance that has the same
values for every parameter that was read would take the same path to the same answer, and need not
be asked. In a grid of strategies this spares most of the work.
"""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np

from unolab.engine.compiled.native import CACHE_LINE
from unolab.engine.drivers.deciders import WORD
from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.compiler.codegen import arithmetic, storage
from unolab.strategies.framework.compiler.codegen.values import (
    EXACT,
    INT64,
    Cells,
    Kind,
    Known,
    Memory,
    Number,
    Record,
    Value,
    as_number,
    number_shape,
    signature,
)
from unolab.strategies.framework.compiler.library.sequences import Tuple
from unolab.strategies.framework.compiler.translation.objects import Instance, Objects

BITS = 8  # for noting reads; beyond that many, parameters share bits
SMALL = (-(2**24), 2**24)  # sums and products of a few such need no check for overflow
LONG = 64  # numbers, from which a tuple is taken for weights


@dataclass(frozen=True)
class Held:
    """A parameter that lies in the record: a number, or a tuple of numbers."""

    item: Number
    length: int | None
    bounds: tuple[int, int] | None


@dataclass(frozen=True, eq=False)
class Layout:
    """Instances whose layouts are equal share one compiled function."""

    kind: type[Strategy]
    held: dict[str, Held]
    constants: dict[str, Any]  # the other parameters, which are compiled in

    @cached_property
    def key(self) -> tuple[Any, ...]:
        constants = ((name, signature(value)) for name, value in self.constants.items())
        return self.kind, *self.held.items(), *constants

    @cached_property
    def dtype(self) -> np.dtype[np.void]:
        alike = ("alike", "i8", 1 << min(len(self.held), BITS))  # a mask for each set of reads
        columns: list[Any] = [("interpreter", "i8"), ("place", "i8"), alike]
        for name, held in self.held.items():
            word = "f8" if held.item.kind > Kind.INT else "i8"
            if (held.length or 0) >= LONG:
                columns.append(_gap_after(columns))
            columns += [(f"value {name}", word, (held.length or 1,)), (f"range {name}", word, 2)]
        return np.dtype([*columns, _gap_after(columns)])

    def pack(
        self, strategies: Sequence[Strategy], places: Sequence[int], interpreter: int
    ) -> np.ndarray[Any, Any]:
        """A record for each. `places` are their rows among the deciders; a mask covers one word."""
        block = np.zeros(len(strategies) * self.dtype.itemsize + CACHE_LINE, np.uint8)
        records = np.ndarray(len(strategies), self.dtype, block, -block.ctypes.data % CACHE_LINE)
        records["interpreter"], records["place"] = interpreter, places
        words, bits = np.divmod(places, WORD)
        near = np.where(words[:, None] == words, np.int64(1) << bits, 0)
        alike = records["alike"]
        alike[:] = np.bitwise_or.reduce(near, axis=1, keepdims=True)
        for name in self.held:
            values = records[f"value {name}"]
            for row, strategy in zip(values, strategies, strict=True):
                row[:] = _attributes_of(strategy)[name]
            records[f"range {name}"] = values.min(), values.max()
            seen: dict[bytes, int] = {}
            labels = np.array([seen.setdefault(value.tobytes(), len(seen)) for value in values])
            same = np.bitwise_or.reduce(near * (labels[:, None] == labels), axis=1, keepdims=True)
            alike[:, np.arange(alike.shape[1]) & self.bit_of(name) > 0] &= same
        return records

    def bit_of(self, name: str) -> int:
        return 1 << list(self.held).index(name) % BITS


def layout_of(strategy: Strategy) -> Layout:
    for kind in type(strategy).__mro__:
        for name in (
            name for name, member in vars(kind).items() if type(member) is cached_property
        ):
            with contextlib.suppress(Exception):  # then reading it does not compile
                getattr(strategy, name)
    state = _attributes_of(strategy)
    held = {name: how for name, value in state.items() if (how := _held(value))}
    return Layout(type(strategy), held, {k: v for k, v in state.items() if k not in held})


def _attributes_of(strategy: Strategy) -> dict[str, Any]:
    """Its parameters, and whatever it has worked out from them."""
    names = [field.name for field in fields(strategy) if hasattr(strategy, field.name)]
    return vars(strategy) | {name: getattr(strategy, name) for name in names}


class Parameters(Instance):
    """`self`, in the code of a decider."""

    def __init__(self, code: Objects, layout: Layout, address: Any) -> None:
        self.code, self.layout, self.cls = code, layout, layout.kind
        self.record = Memory(address, layout.dtype)
        self._reads = code.local(INT64, 0)

    def parameter(self, name: str) -> Value | None:
        if name not in self.layout.held:
            return Known(self.layout.constants[name]) if name in self.layout.constants else None
        self._note(INT64(self.layout.bit_of(name)))
        cells, length = self._cells("value", name), self.layout.held[name].length
        if length:
            return Record(Tuple, (cells, Known(0), Known(length)))
        return storage.item_of(self.code, cells, INT64(0))

    def is_threshold(self, name: str) -> bool:
        held = self.layout.held.get(name)
        return bool(held and not held.length and self.is_plain(name))

    def threshold(self, name: str, other: Value) -> Value:
        """A value outside the parameter's range compares alike with every instance: no read."""
        code, bit = self.code, INT64(self.layout.bit_of(name))
        if number := as_number(other):
            for end, symbol in enumerate("<>"):
                bound: Any = storage.item_of(code, self._cells("range", name), INT64(end))
                is_outside = arithmetic.compare(code, symbol, number, bound).code
                bit = code.builder.select(is_outside, INT64(0), bit)
        self._note(bit)
        return storage.item_of(code, self._cells("value", name), INT64(0))

    def alike(self) -> Any:
        """The code for the instances that would have answered the same."""
        masks = storage.field_of(self.code, self.record, "alike")
        return self.code.index(storage.item_of(self.code, masks, self.code.fetch(self._reads)))

    def _note(self, bit: Any) -> None:
        builder = self.code.builder
        builder.store(builder.or_(builder.load(self._reads), bit), self._reads)

    def _cells(self, column: str, name: str) -> Cells:
        place: Any = storage.field_of(self.code, self.record, f"{column} {name}")
        held = self.layout.held[name]
        return Cells(place.code, held.item, (held.bounds,))


def _gap_after(columns: list[Any]) -> Any:
    """Vectors load far faster from the start of a cache line."""
    return f"gap {len(columns)}", "u1", (-np.dtype(columns).itemsize % CACHE_LINE,)


def _held(value: Any) -> Held | None:
    is_tuple = type(value) is tuple
    items = value if is_tuple else (value,)
    shapes = [number_shape(kind) for kind in dict.fromkeys(map(type, items))]
    if not shapes or (item := reduce(_wider, shapes)) is None:
        return None
    wholes = [int(each) for each in items if not isinstance(each, float)] or [0]
    low, high = min(wholes), max(wholes)
    if max(-low, high) >= (EXACT if item.kind == Kind.REAL else 2**63):
        return None
    bounds = SMALL if SMALL[0] <= low <= high <= SMALL[1] else None
    return Held(item, len(items) if is_tuple else None, bounds)


def _wider(first: Number | None, second: Number | None) -> Number | None:
    if not (first and second) or Kind.BOOL in (first.kind, second.kind):
        return None
    kind = first.kind if first.kind == second.kind else Kind.REAL
    return replace(first, kind=kind, enum=None) if first.numpy == second.numpy else None
