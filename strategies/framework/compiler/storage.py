"""LLVM instructions that read and write memory: the table, constant tables, and lists.

There are three layouts. `Memory` is laid out as its NumPy dtype says. `Cells` are items of one
shape, side by side, with eight bytes for each of an item's parts (see `shapes.py`). A `Buffer` is
three such words: a list's length, its capacity, and the address of its cells.

Nothing here checks an index. The library does that first.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir

from unolab.strategies.framework.compiler.arithmetic import as_double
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
    as_number,
    number_shape,
)

PART_BYTES = 8
LENGTH, CAPACITY, ITEMS = 0, PART_BYTES, 2 * PART_BYTES  # These are offsets in a buffer.
FIRST_CAPACITY = 16  # A list gets room for this many items when the first is added.
MAX_ARRAY = 1_000_000  # A constant NumPy array with more numbers is refused.


def read(writer: Flow, address: Any, dtype: np.dtype[Any]) -> Value:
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


def field_of(writer: Flow, record: Any, name: str) -> Any:
    """Return a field of a record in `Memory`."""
    dtype, offset, *_ = record.dtype.fields[name]
    return read(writer, writer.at(record.code, offset), dtype)


def item_of(writer: Flow, source: Value, index: Any) -> Any:
    """Return an item of an array in `Memory`, of some `Cells` or of a `Buffer`."""
    builder = writer.builder
    if isinstance(source, Memory):
        dtype = np.dtype((source.dtype.base, source.dtype.shape[1:]))
        offset = builder.mul(index, INT64(dtype.itemsize))
        return read(writer, writer.at(source.code, offset), dtype)
    cells = cells_of(writer, source)
    if cells.counts_up:
        return from_parts(cells.item, iter([index]))
    pointers = _pointers(writer, cells, index)
    words = map(writer.fetch, pointers, cells.bounds or [None] * len(pointers))
    parts = [
        builder.trunc(word, BIT) if kind == BIT else word
        for word, kind in zip(words, part_types(cells.item), strict=True)
    ]
    return from_parts(cells.item, iter(parts))


def put(writer: Flow, target: Value, index: Any, value: Value) -> None:
    """Set an item of some `Cells` or of a `Buffer`."""
    if isinstance(target, Buffer):
        writer.shapes.hold(target, value)
    builder, cells = writer.builder, cells_of(writer, target)
    parts = to_parts(writer, value, cells.item)
    for pointer, part in zip(_pointers(writer, cells, index), parts, strict=True):
        builder.store(builder.zext(part, INT64) if part.type == BIT else part, pointer)


def put_float(writer: Flow, target: Memory, index: Any, value: Value) -> None:
    """Set an item of an array of float32 or float64, such as a network's inputs."""
    if (number := as_number(value)) is None:
        raise Refusal("an array of floats takes only numbers")
    builder, size, code = writer.builder, target.dtype.base.itemsize, as_double(writer, number)
    code = code if size == PART_BYTES else builder.fptrunc(code, ir.FloatType())
    builder.store(code, writer.at(target.code, builder.mul(index, INT64(size)), code.type))


def constants(writer: Flow, items: list[Value]) -> Value:
    """Store known values beside the function as `Cells`. No values give an empty `Buffer`."""
    if not items:
        empty = writer.constant(ir.Constant.literal_array([INT64(0)] * 3))
        return Buffer(empty, writer.place_of(()))
    shape, block = reduce(writer.shapes.join, items), writer.builder.block
    rows = [[_widened(part) for part in to_parts(writer, item, shape)] for item in items]
    if writer.builder.block is not block:  # Converting an item has written a check.
        raise Refusal(f"a constant mixes floats with ints above {EXACT:,}")
    contents = ir.Constant.literal_array(list(map(ir.Constant.literal_struct, rows)))
    bounds = tuple(map(_bounds, zip(*rows, strict=True)))
    counts_up = all(row == [INT64(index)] for index, row in enumerate(rows))
    counts_up &= part_types(shape) == [INT64]
    return Cells(writer.constant(contents), shape, bounds, counts_up)


def constant_array(writer: Flow, array: np.ndarray[Any, Any]) -> Cells:
    """Store a copy of a NumPy array beside the function."""
    shape = number_shape(array.dtype.type)
    if shape is None:
        raise Refusal(f"it uses an array of {array.dtype}: make it int64, float64 or bool")
    if array.size > MAX_ARRAY:
        raise Refusal(f"it uses an array of more than {MAX_ARRAY:,} numbers")
    data = bytearray(array.astype(np.float64 if shape.kind == Kind.FLOAT else np.int64).tobytes())
    return Cells(writer.constant(ir.ArrayType(ir.IntType(8), len(data))(data)), shape)


def floats_on_stack(writer: Flow, items: Sequence[Value]) -> Cells:
    """Put some numbers side by side as floats, so that a kernel can read them as an array."""
    room = writer.builder.bitcast(writer.local(DOUBLE, count=len(items)), ADDRESS)
    cells = Cells(room, Number(Kind.FLOAT))
    for index, item in enumerate(items):
        put(writer, cells, INT64(index), item)
    return cells


def new_buffer(writer: Flow, site: int) -> Buffer:
    """Allocate an empty list."""
    buffer = Buffer(writer.allocate(INT64(3 * PART_BYTES)), site)
    for offset, zero in ((LENGTH, INT64(0)), (CAPACITY, INT64(0)), (ITEMS, ADDRESS(None))):
        writer.builder.store(zero, writer.at(buffer.code, offset, zero.type))
    return buffer


def length_of(writer: Flow, buffer: Buffer) -> Number:
    """Return the length of a list."""
    return Number(Kind.INT, writer.fetch(writer.at(buffer.code, LENGTH, INT64), (0, 2**32)))


def set_length(writer: Flow, buffer: Buffer, length: Any) -> None:
    """Set the length of a list, within its capacity."""
    writer.builder.store(length, writer.at(buffer.code, LENGTH, INT64))


def push(writer: Flow, buffer: Buffer, value: Value) -> None:
    """Append to a list. A full one first moves to cells of over twice the size."""
    builder, length = writer.builder, length_of(writer, buffer).code
    writer.shapes.hold(buffer, value)
    capacity = writer.at(buffer.code, CAPACITY, INT64)

    def grow() -> None:
        old = cells_of(writer, buffer)
        size = INT64(PART_BYTES * len(part_types(old.item)))
        more = builder.add(builder.add(length, length), INT64(FIRST_CAPACITY))
        new = writer.allocate(builder.mul(more, size))
        writer.external("memcpy", ADDRESS, new, old.code, builder.mul(length, size))
        builder.store(new, writer.at(buffer.code, ITEMS, ADDRESS))
        builder.store(more, capacity)

    is_full = builder.icmp_signed("==", length, builder.load(capacity))
    writer.branch(Number(Kind.BOOL, is_full), grow)
    put(writer, buffer, length, value)
    set_length(writer, buffer, builder.add(length, INT64(1)))


def cells_of(writer: Flow, source: Any) -> Any:
    """Return the `Cells` of a `Buffer`, or any other value as it is.

    If nothing is ever put into the list, reading it can only be an error, and so is a doubt.
    """
    if not isinstance(source, Buffer):
        return source
    item = writer.shapes.item(source) or writer.doubt()
    return Cells(writer.builder.load(writer.at(source.code, ITEMS, ADDRESS)), item)


def _pointers(writer: Flow, cells: Cells, index: Any) -> list[Any]:
    """Return a pointer to each part of an item."""
    kinds = [INT64 if kind == BIT else kind for kind in part_types(cells.item)]
    # With typed rows, LLVM can turn a test of a constant's item into a test of its index.
    rows = writer.builder.bitcast(cells.code, ir.LiteralStructType(kinds).as_pointer())
    parts = map(ir.IntType(32), range(len(kinds)))
    return [writer.builder.gep(rows, [index, part], inbounds=True) for part in parts]


def _widened(part: Any) -> Any:
    """Return a constant part as a whole word."""
    return INT64(int(part.constant or 0)) if part.type == BIT else part


def _bounds(column: Any) -> tuple[int, int] | None:
    """Return the least and the greatest of some constant parts, if they are integers."""
    if column[0].type != INT64:
        return None
    numbers = [part.constant or 0 for part in column]
    return min(numbers), max(numbers)
