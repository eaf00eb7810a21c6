"""The layer of the translator that reads and writes memory: the table, constant tables, and lists.

There are three layouts. `Memory` is laid out as its NumPy dtype says. `Cells` are items of one
shape, side by side, each as a C struct of its parts (see `shapes.py`). A `Buffer` is three words of
eight bytes: a list's length, its capacity, and the address of its cells.

Nothing here checks an index. The library does that first, and calls most of these as primitives.
"""

from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir

from unolab.strategies.framework.compiler.flow import Flow
from unolab.strategies.framework.compiler.shapes import from_parts, part_types, to_parts
from unolab.strategies.framework.compiler.values import (
    ADDRESS,
    BIT,
    DOUBLE,
    EXACT,
    INT64,
    Buffer,
    Cells,
    Kind,
    Memory,
    Number,
    Refusal,
    Value,
    number_shape,
)
from unolab.strategies.framework.compiler.writer import INT32

PART_BYTES = 8
LENGTH, CAPACITY, ITEMS = 0, PART_BYTES, 2 * PART_BYTES  # These are offsets in a buffer.
FIRST_CAPACITY = 16  # A list gets room for this many items when the first is added.
MAX_ARRAY = 1_000_000  # A constant NumPy array with more numbers is refused.


class Storage(Flow):
    """Adds memory to the translator."""

    frame: Any  # This is the `Frame` of the call that is being translated (see `calls.py`).

    def read(self, address: Any, dtype: np.dtype[Any]) -> Value:
        """Return what lies at an address: a record or an array as `Memory`, or else a number."""
        if dtype.kind == "V":  # NumPy gives this kind to records, and to arrays within them.
            return Memory(address, dtype)
        if dtype.kind == "f":
            return Number(Kind.FLOAT, self.load(self.at(address, 0, DOUBLE)))
        code = self.load(self.at(address, 0, ir.IntType(8 * dtype.itemsize)))
        if dtype.kind == "b":
            return Number(Kind.BOOL, self.trunc(code, BIT))
        return Number(Kind.INT, (self.sext if dtype.kind == "i" else self.zext)(code, INT64))

    def field_of(self, record: Any, name: str) -> Any:
        """Return a field of a record in `Memory`."""
        dtype, offset, *_ = record.dtype.fields[name]
        return self.read(self.at(record.code, offset), dtype)

    def item_of(self, source: Value, index: Value) -> Value:
        """Return an item of an array in `Memory`, of some `Cells` or of a `Buffer`."""
        if isinstance(source, Memory):
            dtype = np.dtype((source.dtype.base, source.dtype.shape[1:]))
            offset = self.mul(self.index(index), INT64(dtype.itemsize))
            return self.read(self.at(source.code, offset), dtype)
        cells = self.cells_of(source)
        return from_parts(cells.item, map(self.load, self._pointers(cells, index)))

    def put(self, target: Value, index: Value, value: Value) -> None:
        """Set an item of some `Cells` or of a `Buffer`."""
        if isinstance(target, Buffer):
            self.shapes.hold(target, value)
        cells = self.cells_of(target)
        parts = to_parts(self, value, cells.item)
        for pointer, part in zip(self._pointers(cells, index), parts, strict=True):
            self.store(part, pointer)

    def put_float(self, target: Memory, index: Value, value: Value) -> None:
        """Set an item of an array of float32 or float64, such as a network's inputs."""
        kind = DOUBLE if target.dtype.base == np.float64 else ir.FloatType()
        code = self.fptrunc(self.as_double(self.number(value, "an array of floats")), kind)
        self.store(code, self.gep(self.at(target.code, 0, kind), [self.index(index)]))

    def constants(self, items: list[Value]) -> Value:
        """Store known values beside the function as `Cells`. No values give an empty `Buffer`."""
        if not items:
            empty = self.constant(ir.Constant.literal_array([INT64(0)] * 3))
            return Buffer(empty, self.place_of(()))
        shape, block = reduce(self.shapes.join, items), self.block
        rows = [ir.Constant.literal_struct(to_parts(self, item, shape)) for item in items]
        if self.block is not block:  # Converting an item has written a check.
            raise Refusal(f"a constant mixes floats with ints above {EXACT:,}")
        return Cells(self.constant(ir.Constant.literal_array(rows)), shape)

    def constant_array(self, array: np.ndarray[Any, Any]) -> Cells:
        """Store a copy of a NumPy array beside the function."""
        shape = number_shape(array.dtype.type)
        if shape is None:
            raise Refusal(f"it uses an array of {array.dtype}: make it int64, float64 or bool")
        if array.size > MAX_ARRAY:
            raise Refusal(f"it uses an array of more than {MAX_ARRAY:,} numbers")
        # The conversion gives it this machine's byte order.
        data = bytearray(array.astype(array.dtype.type).tobytes())
        return Cells(self.constant(ir.ArrayType(ir.IntType(8), len(data))(data)), shape)

    def new_buffer(self) -> Buffer:
        """Allocate an empty list. Its site is the node of the source that is being translated."""
        return Buffer(self.filled(3 * PART_BYTES, 0), self.place_of(self.frame.node))

    def length_of(self, buffer: Buffer) -> Number:
        """Return the length of a list."""
        return Number(Kind.INT, self.load(self.at(buffer.code, LENGTH, INT64)))

    def set_length(self, buffer: Buffer, length: Value) -> None:
        """Set the length of a list, within its capacity."""
        self.store(self.index(length), self.at(buffer.code, LENGTH, INT64))

    def push(self, buffer: Buffer, value: Value) -> None:
        """Append to a list. A full one first moves to cells of over three times the size."""
        length = self.length_of(buffer)
        self.shapes.hold(buffer, value)
        capacity = self.at(buffer.code, CAPACITY, INT64)
        with self.if_then(self.icmp_signed("==", length.code, self.load(capacity))):
            old = self.cells_of(buffer)
            size = INT64(PART_BYTES * len(part_types(old.item)))  # No part takes more than a word.
            more = self.add(self.mul(length.code, INT64(3)), INT64(FIRST_CAPACITY))
            new = self.allocate(self.mul(more, size))
            self.external("memcpy", ADDRESS, new, old.code, self.mul(length.code, size))
            self.store(new, self.at(buffer.code, ITEMS, ADDRESS))
            self.store(more, capacity)
        self.put(buffer, length, value)
        self.set_length(buffer, Number(Kind.INT, self.add(length.code, INT64(1))))

    def cells_of(self, source: Any) -> Any:
        """Return the `Cells` of a `Buffer`, or any other value as it is.

        If nothing is ever put into the list, reading it can only be an error, and so is a doubt.
        """
        if not isinstance(source, Buffer):
            return source
        item = self.shapes.item(source) or self.doubt()
        return Cells(self.load(self.at(source.code, ITEMS, ADDRESS)), item)

    def _pointers(self, cells: Cells, index: Value) -> list[Any]:
        """Return a pointer to each part of an item."""
        kinds = part_types(cells.item)
        # With typed rows, LLVM can turn a test of a constant's item into a test of its index.
        rows = self.bitcast(cells.code, ir.LiteralStructType(kinds).as_pointer())
        parts, row = map(INT32, range(len(kinds))), self.index(index)
        return [self.gep(rows, [row, part], inbounds=True) for part in parts]
