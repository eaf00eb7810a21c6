"""The few machine operations that numba does not offer. Only kernels can call them.

Each is a numba intrinsic. Callers leave out its first argument, `typing`, and the inner function
`emit` writes its LLVM code.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as numba_intrinsic

CACHE_LINE = 64  # bytes

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = numba_intrinsic

# This widens a number to 64 signed bits. Without it, numba turns the sum of an unsigned and a
# signed integer into a float.
signed: Callable[[Any], Any] = np.int64


@intrinsic
def lowest(typing: Any, mask: Any) -> Any:
    """Return the place of the lowest set bit of a mask, or 64 if there is none."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), emit


@intrinsic
def count_bits(typing: Any, mask: Any) -> Any:
    """Return how many bits of a mask are set."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.int64), emit


@intrinsic
def pointer_to(typing: Any, array: Any) -> Any:
    """Return a bare pointer to an array's first element, which is indexed with no checks."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.make_array(array)(context, builder, args[0]).data

    return types.CPointer(array.dtype)(array), emit


@intrinsic
def new_cell(typing: Any) -> Any:
    """Return a pointer to a zero on the stack, which is valid until the calling kernel returns."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.alloca_once_value(builder, ir.IntType(64)(0))

    return types.CPointer(types.int64)(), emit


@intrinsic
def keep_out_of_line(typing: Any) -> Any:
    """Stop the calling kernel from being inlined, where it would crowd a hot loop's registers."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.function.attributes.add("noinline")

    return types.void(), emit


@intrinsic
def seldom(typing: Any, condition: Any) -> Any:
    """Return a condition unchanged, and tell LLVM to lay the code that it guards out of the way."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # LLVM drops the hint of an empty branch, so this one gets a call that does nothing.
        with builder.if_then(args[0], likely=False):
            shape = ir.FunctionType(ir.VoidType(), [])
            builder.call(builder.module.declare_intrinsic("llvm.sideeffect", fnty=shape), [])
        return args[0]

    return types.boolean(types.boolean), emit


@intrinsic
def has_field(typing: Any, record: Any, name: Any) -> Any:
    """Return whether a record has a field. This is settled when compiling, so it costs nothing."""
    if not isinstance(name, types.StringLiteral):
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.bool_t(name.literal_value in record.fields)

    return types.boolean(record, name), emit


@intrinsic
def address_of(typing: Any, record: Any) -> Any:
    """Return the address of a record."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ptrtoint(args[0], cgutils.intp_t)

    return types.intp(record), emit


@intrinsic
def record_at(typing: Any, address: Any, like: Any) -> Any:
    """Return the record at an address. `like` is its dtype, or an array of that dtype."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], context.get_value_type(like.dtype))

    return like.dtype(types.intp, like), emit


@intrinsic
def copy_bytes(typing: Any, target: Any, source: Any, size: Any) -> Any:
    """Copy `size` bytes from one address to another."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        to, origin = (builder.inttoptr(address, cgutils.voidptr_t) for address in args[:2])
        cgutils.raw_memcpy(builder, to, origin, args[2], 1)

    return types.void(types.intp, types.intp, types.intp), emit


@intrinsic
def prefetch(typing: Any, address: Any) -> Any:
    """Start to bring the memory at an address into the processor's cache."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # The three hints mean: for reading, to be kept in every level of cache, and data, not code.
        place, hints = builder.inttoptr(args[0], cgutils.voidptr_t), map(cgutils.int32_t, (0, 3, 1))
        shape = ir.FunctionType(ir.VoidType(), [place.type, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [place.type], shape)
        builder.call(function, [place, *hints])

    return types.void(types.intp), emit


@intrinsic
def swap_records(typing: Any, first: Any, second: Any) -> Any:
    """Exchange the contents of two records of one type."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        spare = cgutils.alloca_once(builder, args[0].type.pointee)
        for target, source in ((spare, args[0]), args, (args[1], spare)):
            cgutils.raw_memcpy(builder, target, source, cgutils.intp_t(first.size), 1)

    return types.void(first, second), emit


@intrinsic
def copy_on_stack(typing: Any, record: Any) -> Any:
    """Return a copy of a record, which is valid until the calling kernel returns."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # numba's `alloca_once` would also fill it with zeros, which takes LLVM seconds to compile.
        with builder.goto_entry_block():
            copy = builder.alloca(args[0].type.pointee)
        copy.align = CACHE_LINE
        cgutils.raw_memcpy(builder, copy, args[0], cgutils.intp_t(record.size), 1)
        return copy

    return record(record), emit


@intrinsic
def call_address(typing: Any, address: Any, arguments: Any) -> Any:
    """Call the C function at an address with a tuple of arguments, and ignore what it returns."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = cgutils.unpack_tuple(builder, args[1])
        shape = ir.FunctionType(ir.VoidType(), [value.type for value in values])
        builder.call(builder.inttoptr(args[0], shape.as_pointer()), values)

    return types.void(types.intp, arguments), emit
