"""How the instances of a class share one decider, and often its answers too.

Parameters that are numbers, or tuples of numbers, are not compiled in. Each instance has a record
that holds them, and the decider is given its address. So a grid of 48 strategies compiles once.

The decider also notes which parameters it reads. A strategy is a pure function of the view and its
parameters, so any instance with the same values for those would take the same path to the same
answer. The decider reports such instances as *alike*, and the shared tree does not ask them. Each
record has that set worked out in advance, for every combination of parameters that may be read.
"""

import contextlib
import inspect
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np

from unolab.engine.compiled.native import CACHE_LINE
from unolab.engine.drivers.deciders import WORD
from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.compiler.attributes import Attributes, Instance
from unolab.strategies.framework.compiler.library.sequences import Tuple
from unolab.strategies.framework.compiler.shapes import Shapes
from unolab.strategies.framework.compiler.storage import PART_BYTES
from unolab.strategies.framework.compiler.values import (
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
    content_key,
    number_shape,
)

BITS = 8  # Each parameter notes its reads in one of this many bits. A ninth shares the first.
DTYPES = "?", "i8", "f8", "f8"  # The record holds the numbers of each `Kind` as these.
LONG = 64  # A tuple of this many numbers is taken for weights, and aligned for vector loads.


class Held(NamedTuple):
    """The type of a parameter that lies in the record."""

    item: Number
    length: int | None  # It is None for a single number.


@dataclass(frozen=True, eq=False)
class Layout:
    """A class, with the types of the parameters in its record and the values of all the others."""

    kind: type[Strategy]
    held: dict[str, Held]
    constants: dict[str, Any]

    @cached_property
    def key(self) -> tuple[Any, ...]:
        """A key that is equal for the instances that can share one decider."""
        return self.kind, *self.held.items(), content_key(self.constants)

    @cached_property
    def dtype(self) -> np.dtype[np.void]:
        """The type of an instance's record.

        It has the interpreter's address and the instance's place among the deciders, for doubts.
        Then come the instances that are alike, as a mask for each set of reads. For each parameter
        it has the value, and the range of that parameter over all the instances.
        """
        alike = ("alike", "i8", 1 << min(len(self.held), BITS))
        columns: list[Any] = [("interpreter", "i8"), ("place", "i8"), alike]
        for name, held in self.held.items():
            word, length = DTYPES[held.item.kind], held.length or 1
            columns.append(_gap_after(columns, CACHE_LINE if length >= LONG else PART_BYTES))
            columns += [(f"value {name}", word, (length,)), (f"range {name}", word, 2)]
        return np.dtype([*columns, _gap_after(columns, CACHE_LINE)])

    def pack(
        self, strategies: Sequence[Strategy], places: Sequence[int], interpreter: int
    ) -> np.ndarray[Any, Any]:
        """Return a record for each of some instances, which have these places among the deciders.

        A mask has a bit for each of 64 places, so only instances in the same word count as alike.
        """
        block = np.zeros(len(strategies) * self.dtype.itemsize + CACHE_LINE, np.uint8)
        # The offset makes the records start at the edge of a cache line.
        records = np.ndarray(len(strategies), self.dtype, block, -block.ctypes.data % CACHE_LINE)
        records["interpreter"], records["place"] = interpreter, places
        words, bits = np.divmod(places, WORD)
        # near[i, j] is the bit of instance j, if that is in the same word as instance i.
        near = np.where(words[:, None] == words, np.int64(1) << bits, 0)
        alike = records["alike"]
        alike[:] = np.bitwise_or.reduce(near, axis=1, keepdims=True)
        for name in self.held:
            values = records[f"value {name}"]
            for row, strategy in zip(values, strategies, strict=True):
                row[:] = _attributes_of(strategy)[name]
            records[f"range {name}"] = values.min(), values.max()
            labels = np.array([value.tobytes() for value in values])
            same = np.bitwise_or.reduce(near * (labels[:, None] == labels), axis=1, keepdims=True)
            # In each set of reads that has this parameter, keep only those with the same value.
            alike[:, np.arange(alike.shape[1]) & self.bit_of(name) > 0] &= same
        return records

    def bit_of(self, name: str) -> int:
        """Return the bit that notes a read of this parameter."""
        return 1 << list(self.held).index(name) % BITS


def layout_of(strategy: Strategy) -> Layout:
    """Return an instance's layout. Its cached properties are worked out, as more parameters."""
    for name, member in inspect.getmembers_static(type(strategy)):
        if type(member) is cached_property:
            with contextlib.suppress(Exception):  # Reading it is then refused.
                getattr(strategy, name)
    state = _attributes_of(strategy)
    held = {name: how for name, value in state.items() if (how := _held(value))}
    return Layout(type(strategy), held, {k: v for k, v in state.items() if k not in held})


class Parameters(Instance):
    """The value of `self` while a decider is translated. It writes the code that notes reads."""

    def __init__(self, writer: Attributes, layout: Layout, address: Any) -> None:
        self.writer, self.layout, self.cls = writer, layout, layout.kind
        self.record = Memory(address, layout.dtype)
        self._reads = writer.local(INT64, 0)

    def parameter(self, name: str) -> Any:
        """Read a parameter. Return None if there is none of that name."""
        if name not in self.layout.held:
            return Known(self.layout.constants[name]) if name in self.layout.constants else None
        return self._read(name, INT64(self.layout.bit_of(name)))

    def is_threshold(self, name: str) -> bool:
        """Return whether a name is that of a single number in the record."""
        held = self.layout.held.get(name)
        return bool(held and not held.length and self.is_plain(name))

    def threshold(self, name: str, other: Value) -> Any:
        """Read a parameter that is only compared with `other`, by `<` or the like.

        If `other` lies outside the parameter's range over all instances, every instance gets the
        same result. The parameter then does not count as read.
        """
        writer, bit = self.writer, INT64(self.layout.bit_of(name))
        if number := as_number(other):
            # Test whether `other` is below the range's lower end, and then whether it is above the
            # upper one.
            for end, symbol in enumerate("<>"):
                bound: Any = writer.item_of(self._cells("range", name), Known(end))
                is_outside = writer.compare_numbers(symbol, number, bound).code
                bit = writer.select(is_outside, INT64(0), bit)
        return self._read(name, bit)

    def alike(self) -> Value:
        """Return the mask of the instances that would have given the same answer."""
        reads = Number(Kind.INT, self.writer.load(self._reads))
        return self.writer.item_of(self.writer.field_of(self.record, "alike"), reads)

    def _read(self, name: str, bit: Any) -> Any:
        writer, cells = self.writer, self._cells("value", name)
        writer.store(writer.or_(writer.load(self._reads), bit), self._reads)
        if length := self.layout.held[name].length:
            return Record(Tuple, (cells, Known(0), Known(length)))
        return writer.item_of(cells, Known(0))

    def _cells(self, column: str, name: str) -> Cells:
        place = self.writer.field_of(self.record, f"{column} {name}")
        return Cells(place.code, self.layout.held[name].item)


def _attributes_of(strategy: Strategy) -> dict[str, Any]:
    """Return a strategy's parameters, and whatever it has worked out from them."""
    names = [field.name for field in fields(strategy) if hasattr(strategy, field.name)]
    return vars(strategy) | {name: getattr(strategy, name) for name in names}


def _gap_after(columns: list[Any], size: int) -> Any:
    """Return a column that pads these to a multiple of some size, so that the next is aligned."""
    return f"gap {len(columns)}", "u1", (-np.dtype(columns).itemsize % size,)


def _held(value: Any) -> Held | None:
    """Return how a parameter's value is held in the record, or None if it must be compiled in."""
    is_tuple = type(value) is tuple
    items = value if is_tuple else (value,)
    shapes: list[Any] = [number_shape(kind) for kind in dict.fromkeys(map(type, items))]
    if not (shapes and all(shapes) and isinstance(item := reduce(Shapes().join, shapes), Number)):
        return None
    limit = EXACT if item.kind == Kind.REAL else 2**63
    if any(not isinstance(each, float) and abs(int(each)) >= limit for each in items):
        return None
    return Held(item, len(items) if is_tuple else None)
