"""LLVM instructions that read and write memory: the table, constant tables, and lists.

There are three layouts. `Memory` is laid out as its NumPy dtype says. `Cells` are items of one
shape, side by side, each as a C struct of its parts (see `shapes.py`). A `Buffer` is three words of
eight bytes: a list's length, its capacity, and the address of its cells.

Nothing here checks an index. The library does that first, and calls most of these as primitives.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np
from llvmlite import ir

from unolab.strategies.framework.compiler.arithmetic import as_double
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
    Known,
    Memory,
    Number,
    Refusal,
    Value,
    number_shape,
)
from unolab.strategies.framework.compiler.writer import INT32

if TYPE_CHECKING:
    from unolab.strategies.framework.compiler.operators import Operators

PART_BYTES = 8
LENGTH, CAPACITY, ITEMS = 0, PART_BYTES, 2 * PART_BYTES  # These are offsets in a buffer.
FIRST_CAPACITY = 16  # A list gets room for this many items when the first is added.
MAX_ARRAY = 1_000_000  # A constant NumPy array with more numbers is refused.


def read(writer: Operators, address: Any, dtype: np.dtype[Any]) -> Value:
    """Return what lies at an address: a record or an array as `Memory`, or else a plain number."""
    if dtype.kind == "V":  # NumPy gives this kind to records, and to arrays within them.
        return Memory(address, dtype)
    builder = writer.builder
    if dtype.kind == "f":
        return Number(Kind.FLOAT, builder.load(writer.at(address, 0, DOUBLE)))
    code = builder.load(writer.at(address, 0, ir.IntType(8 * dtype.itemsize)))
    if dtype.kind == "b":
        return Number(Kind.BOOL, builder.trunc(code, BIT))
    return Number(Kind.INT, (builder.sext if dtype.kind == "i" else builder.zext)(code, INT64))


def field_of(writer: Operators, record: Any, name: str) -> Any:
    """Return a field of a record in `Memory`."""
    dtype, offset, *_ = record.dtype.fields[name]
    return read(writer, writer.at(record.code, offset), dtype)


def item_of(writer: Operators, source: Value, index: Value) -> Any:
    """Return an item of an array in `Memory`, of some `Cells` or of a `Buffer`."""
    builder = writer.builder
    if isinstance(source, Memory):
        dtype = np.dtype((source.dtype.base, source.dtype.shape[1:]))
        offset = builder.mul(writer.index(index), INT64(dtype.itemsize))
        return read(writer, writer.at(source.code, offset), dtype)
    cells = cells_of(writer, source)
    return from_parts(cells.item, map(builder.load, _pointers(writer, cells, index)))


def put(writer: Operators, target: Value, index: Value, value: Value) -> None:
    """Set an item of some `Cells` or of a `Buffer`."""
    if isinstance(target, Buffer):
        writer.shapes.hold(target, value)
    builder, cells = writer.builder, cells_of(writer, target)
    parts = to_parts(writer, value, cells.item)
    for pointer, part in zip(_pointers(writer, cells, index), parts, strict=True):
        builder.store(part, pointer)


def put_float(writer: Operators, target: Memory, index: Value, value: Value) -> None:
    """Set an item of an array of float32 or float64, such as a network's inputs."""
    builder, size = writer.builder, target.dtype.base.itemsize
    code = as_double(writer, writer.number(value, "an array of floats"))
    code = code if size == PART_BYTES else builder.fptrunc(code, ir.FloatType())
    offset = builder.mul(writer.index(index), INT64(size))
    builder.store(code, writer.at(target.code, offset, code.type))


def constants(writer: Operators, items: list[Value]) -> Value:
    """Store known values beside the function as `Cells`. No values give an empty `Buffer`."""
    if not items:
        empty = writer.constant(ir.Constant.literal_array([INT64(0)] * 3))
        return Buffer(empty, writer.place_of(()))
    shape, block = reduce(writer.shapes.join, items), writer.builder.block
    rows = [ir.Constant.literal_struct(to_parts(writer, item, shape)) for item in items]
    if writer.builder.block is not block:  # Converting an item has written a check.
        raise Refusal(f"a constant mixes floats with ints above {EXACT:,}")
    return Cells(writer.constant(ir.Constant.literal_array(rows)), shape)


def constant_array(writer: Operators, array: np.ndarray[Any, Any]) -> Cells:
    """Store a copy of a NumPy array beside the function."""
    shape = number_shape(array.dtype.type)
    if shape is None:
        raise Refusal(f"it uses an array of {array.dtype}: make it int64, float64 or bool")
    if array.size > MAX_ARRAY:
        raise Refusal(f"it uses an array of more than {MAX_ARRAY:,} numbers")
    data = bytearray(array.astype(array.dtype.type).tobytes())  # It gets this machine's byte order.
    return Cells(writer.constant(ir.ArrayType(ir.IntType(8), len(data))(data)), shape)


def floats_on_stack(writer: Operators, items: Sequence[Value]) -> Cells:
    """Put some numbers side by side as floats, so that a kernel can read them as an array."""
    room = writer.builder.bitcast(writer.local(DOUBLE, count=len(items)), ADDRESS)
    cells = Cells(room, Number(Kind.FLOAT))
    for index, item in enumerate(items):
        put(writer, cells, Known(index), item)
    return cells


def new_buffer(writer: Operators) -> Buffer:
    """Allocate an empty list. Its site is the node of the source that is being translated."""
    return Buffer(writer.filled(3 * PART_BYTES, 0), writer.place_of(writer.frame.node))


def length_of(writer: Operators, buffer: Buffer) -> Number:
    """Return the length of a list."""
    return Number(Kind.INT, writer.builder.load(writer.at(buffer.code, LENGTH, INT64)))


def set_length(writer: Operators, buffer: Buffer, length: Value) -> None:
    """Set the length of a list, within its capacity."""
    writer.builder.store(writer.index(length), writer.at(buffer.code, LENGTH, INT64))


def push(writer: Operators, buffer: Buffer, value: Value) -> None:
    """Append to a list. A full one first moves to cells of over three times the size."""
    builder, length = writer.builder, length_of(writer, buffer)
    writer.shapes.hold(buffer, value)
    capacity = writer.at(buffer.code, CAPACITY, INT64)

    def grow() -> None:
        old = cells_of(writer, buffer)
        size = INT64(PART_BYTES * len(part_types(old.item)))  # No part takes more than a word.
        more = builder.add(builder.mul(length.code, INT64(3)), INT64(FIRST_CAPACITY))
        new = writer.allocate(builder.mul(more, size))
        writer.external("memcpy", ADDRESS, new, old.code, builder.mul(length.code, size))
        builder.store(new, writer.at(buffer.code, ITEMS, ADDRESS))
        builder.store(more, capacity)

    writer.branch(writer.compare("==", length, Number(Kind.INT, builder.load(capacity))), grow)
    put(writer, buffer, length, value)
    set_length(writer, buffer, Number(Kind.INT, builder.add(length.code, INT64(1))))


def cells_of(writer: Operators, source: Any) -> Any:
    """Return the `Cells` of a `Buffer`, or any other value as it is.

    If nothing is ever put into the list, reading it can only be an error, and so is a doubt.
    """
    if not isinstance(source, Buffer):
        return source
    item = writer.shapes.item(source) or writer.doubt()
    return Cells(writer.builder.load(writer.at(source.code, ITEMS, ADDRESS)), item)


def _pointers(writer: Operators, cells: Cells, index: Value) -> list[Any]:
    """Return a pointer to each part of an item."""
    kinds = part_types(cells.item)
    # With typed rows, LLVM can turn a test of a constant's item into a test of its index.
    rows = writer.builder.bitcast(cells.code, ir.LiteralStructType(kinds).as_pointer())
    parts, row = map(INT32, range(len(kinds))), writer.index(index)
    return [writer.builder.gep(rows, [row, part], inbounds=True) for part in parts]
