"""Values in memory: the table's records, constant tables, and the items of lists.

An item takes eight bytes for each of its parts. Indexes have been checked by the caller.
"""

from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir

from unolab.strategies.framework.compiler.codegen.arithmetic import as_double
from unolab.strategies.framework.compiler.codegen.flow import Flow
from unolab.strategies.framework.compiler.codegen.shapes import from_parts, part_types, to_parts
from unolab.strategies.framework.compiler.codegen.values import (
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
LENGTH, CAPACITY, ITEMS = 0, PART_BYTES, 2 * PART_BYTES  # the head of a buffer
FIRST_CAPACITY = 16
MAX_ARRAY = 1_000_000
BYTE = ir.IntType(8)


def read(flow: Flow, address: Any, dtype: np.dtype[Any]) -> Value:
    """What lies at an address, as ctypes would give it."""
    if dtype.kind == "V":
        return Memory(address, dtype)
    builder = flow.builder
    if dtype.kind == "f":
        return Number(Kind.FLOAT, builder.load(flow.at(address, 0, DOUBLE)))
    code = builder.load(flow.at(address, 0, ir.IntType(8 * dtype.itemsize)))
    if dtype.kind == "b":
        return Number(Kind.BOOL, builder.trunc(code, BIT))
    return Number(Kind.INT, (builder.sext if dtype.kind == "i" else builder.zext)(code, INT64))


def field_of(flow: Flow, record: Memory, name: str) -> Value:
    assert record.dtype.fields
    dtype, offset, *_ = record.dtype.fields[name]
    return read(flow, flow.at(record.code, offset), dtype)


def item_of(flow: Flow, source: Value, index: Any) -> Value:
    if isinstance(source, Memory):
        base, shape = source.dtype.base, source.dtype.shape
        dtype = np.dtype((base, shape[1:])) if shape[1:] else base
        offset = flow.builder.mul(index, INT64(dtype.itemsize))
        return read(flow, flow.at(source.code, offset), dtype)
    cells = cells_of(flow, source) if isinstance(source, Buffer) else source
    assert isinstance(cells, Cells)
    if cells.counts_up:
        return from_parts(cells.item, iter([index]))
    pointers = _pointers(flow, cells, index)
    bounds = cells.bounds or [None] * len(pointers)
    words = map(flow.fetch, pointers, bounds)
    kinds = part_types(cells.item)
    parts = [
        flow.builder.trunc(w, BIT) if k == BIT else w for w, k in zip(words, kinds, strict=True)
    ]
    return from_parts(cells.item, iter(parts))


def put(flow: Flow, target: Value, index: Any, value: Value) -> None:
    if isinstance(target, Buffer):
        flow.shapes.hold(target, value)
        target = cells_of(flow, target)
    assert isinstance(target, Cells)
    parts = to_parts(flow, value, target.item)
    for pointer, part in zip(_pointers(flow, target, index), parts, strict=True):
        flow.builder.store(flow.builder.zext(part, INT64) if part.type == BIT else part, pointer)


def put_float(flow: Flow, target: Memory, index: Any, value: Value) -> None:
    """Into an array of float32 or float64."""
    if (number := as_number(value)) is None:
        raise Refusal("an array of floats takes only numbers")
    builder, size, code = flow.builder, target.dtype.base.itemsize, as_double(flow, number)
    code = code if size == PART_BYTES else builder.fptrunc(code, ir.FloatType())
    builder.store(code, flow.at(target.code, builder.mul(index, INT64(size)), code.type))


def constants(flow: Flow, items: list[Value]) -> Value:
    """Cells that hold these constants; an empty buffer if there are none."""
    if not items:
        return Buffer(flow.constant(ir.Constant.literal_array([INT64(0)] * 3)), flow.place_of(()))
    shape, block = reduce(flow.shapes.join, items), flow.builder.block
    rows = [[_widened(part) for part in to_parts(flow, item, shape)] for item in items]
    if flow.builder.block is not block:
        raise Refusal(f"a constant mixes floats with ints above {EXACT:,}")
    bounds = tuple(
        (min(numbers), max(numbers))
        if column[0].type == INT64 and (numbers := [part.constant or 0 for part in column])
        else None
        for column in zip(*rows, strict=True)
    )
    contents = ir.Constant.literal_array(list(map(ir.Constant.literal_struct, rows)))
    counts_up = all(row == [INT64(index)] for index, row in enumerate(rows))
    return Cells(flow.constant(contents), shape, bounds, counts_up and part_types(shape) == [INT64])


def constant_array(flow: Flow, array: np.ndarray[Any, Any]) -> Cells:
    shape = number_shape(array.dtype.type)
    if shape is None:
        raise Refusal(f"it uses an array of {array.dtype}: make it int64, float64 or bool")
    if array.size > MAX_ARRAY:
        raise Refusal(f"it uses an array of more than {MAX_ARRAY:,} numbers")
    data = bytearray(array.astype(np.float64 if shape.kind == Kind.FLOAT else np.int64).tobytes())
    return Cells(flow.constant(ir.ArrayType(BYTE, len(data))(data)), shape)


def floats_on_stack(flow: Flow, items: tuple[Value, ...]) -> Cells:
    room = flow.builder.bitcast(flow.local(DOUBLE, count=len(items)), ADDRESS)
    cells = Cells(room, Number(Kind.FLOAT))
    for index, number in enumerate(map(as_number, items)):
        assert number
        put(flow, cells, INT64(index), Number(Kind.FLOAT, as_double(flow, number)))
    return cells


def new_buffer(flow: Flow, site: int) -> Buffer:
    buffer = Buffer(flow.allocate(INT64(3 * PART_BYTES)), site)
    for offset, zero in ((LENGTH, INT64(0)), (CAPACITY, INT64(0)), (ITEMS, ADDRESS(None))):
        flow.builder.store(zero, flow.at(buffer.code, offset, zero.type))
    return buffer


def length_of(flow: Flow, buffer: Buffer) -> Any:
    return flow.fetch(flow.at(buffer.code, LENGTH, INT64), (0, 2**32))


def set_length(flow: Flow, buffer: Buffer, length: Any) -> None:
    flow.builder.store(length, flow.at(buffer.code, LENGTH, INT64))


def push(flow: Flow, buffer: Buffer, value: Value) -> None:
    builder, length = flow.builder, length_of(flow, buffer)
    flow.shapes.hold(buffer, value)
    capacity = flow.at(buffer.code, CAPACITY, INT64)

    def grow() -> None:
        old = cells_of(flow, buffer)
        size = INT64(PART_BYTES * len(part_types(old.item)))
        more = builder.add(builder.add(length, length), INT64(FIRST_CAPACITY))
        new = flow.allocate(builder.mul(more, size))
        flow.external("memcpy", ADDRESS, new, old.code, builder.mul(length, size))
        builder.store(new, flow.at(buffer.code, ITEMS, ADDRESS))
        builder.store(more, capacity)

    is_full = builder.icmp_signed("==", length, builder.load(capacity))
    flow.branch(Number(Kind.BOOL, is_full), grow, lambda: None)
    put(flow, buffer, length, value)
    set_length(flow, buffer, builder.add(length, INT64(1)))


def cells_of(flow: Flow, buffer: Buffer) -> Cells:
    if (item := flow.shapes.item(buffer)) is None:
        flow.doubt()
    return Cells(flow.builder.load(flow.at(buffer.code, ITEMS, ADDRESS)), item)


def _pointers(flow: Flow, cells: Cells, index: Any) -> list[Any]:
    kinds = [INT64 if kind == BIT else kind for kind in part_types(cells.item)]
    # As rows of a type, for LLVM to turn a test on a constant's item into one on its index.
    rows = flow.builder.bitcast(cells.code, ir.LiteralStructType(kinds).as_pointer())
    parts = map(ir.IntType(32), range(len(kinds)))
    return [flow.builder.gep(rows, [index, part], inbounds=True) for part in parts]


def _widened(part: Any) -> Any:
    return INT64(int(part.constant or 0)) if part.type == BIT else part
