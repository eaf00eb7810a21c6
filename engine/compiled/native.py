"""The few machine operations that numba does not offer. Only kernels can call them.

Most are declared with `@operation`. Such a function writes LLVM code: it takes the `builder`, which
callers leave out, and then the LLVM value of each argument. The last three need numba's types of
their arguments too, and so are written out as numba intrinsics.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import boolean, int64, intp, types, void
from numba.core import cgutils
from numba.extending import intrinsic as numba_intrinsic

CACHE_LINE = 64  # bytes

Declaration = Callable[[Callable[..., Any]], Callable[..., Any]]
intrinsic: Declaration = numba_intrinsic

# This widens a number to 64 signed bits. Without it, numba turns the sum of an unsigned and a
# signed integer into a float.
signed: Callable[[Any], Any] = np.int64


def operation(signature: Any) -> Declaration:
    """Return a decorator that makes a numba intrinsic of a function that writes LLVM code.

    With a signature such as `int64(int64)`, the arguments are converted to those types. In its
    place may stand a function from the arguments' types to a signature. A bare result type, such as
    `void`, is such a function, and leaves the arguments as they are.
    """

    def declare(write: Any) -> Any:
        @functools.wraps(write)
        def typed(typing: Any, *kinds: Any) -> Any:
            chosen = signature(*kinds) if callable(signature) else signature
            return chosen, lambda context, builder, _, args: write(builder, *args)

        return intrinsic(typed)

    return declare


@operation(int64(int64))
def lowest(builder: Any, mask: Any) -> Any:
    """Return the place of the lowest set bit of a mask, or 64 if there is none."""
    return builder.cttz(mask, cgutils.false_bit)


@operation(int64(int64))
def count_bits(builder: Any, mask: Any) -> Any:
    """Return how many bits of a mask are set."""
    return builder.ctpop(mask)


@operation(types.CPointer(int64))
def new_cell(builder: Any) -> Any:
    """Return a pointer to a zero on the stack, which is valid until the calling kernel returns."""
    return cgutils.alloca_once_value(builder, ir.IntType(64)(0))


@operation(void)
def keep_out_of_line(builder: Any) -> None:
    """Stop the calling kernel from being inlined, where it would crowd a hot loop's registers."""
    builder.function.attributes.add("noinline")


@operation(boolean(boolean))
def seldom(builder: Any, condition: Any) -> Any:
    """Return a condition unchanged, and tell LLVM to lay the code that it guards out of the way."""
    # LLVM drops the hint of an empty branch, so this one gets a call that does nothing.
    with builder.if_then(condition, likely=False):
        builder.call(builder.module.declare_intrinsic("llvm.sideeffect", fnty=_taking([])), [])
    return condition


@operation(intp)
def address_of(builder: Any, record: Any) -> Any:
    """Return the address of a record."""
    return builder.ptrtoint(record, cgutils.intp_t)


@operation(void(intp, intp, intp))
def copy_bytes(builder: Any, target: Any, source: Any, size: Any) -> None:
    """Copy `size` bytes from one address to another."""
    to, origin = (builder.inttoptr(address, cgutils.voidptr_t) for address in (target, source))
    cgutils.raw_memcpy(builder, to, origin, size, 1)


@operation(void(intp))
def prefetch(builder: Any, address: Any) -> None:
    """Start to bring the memory at an address into the processor's cache."""
    # The three hints mean: for reading, to be kept in every level of cache, and data, not code.
    values = [builder.inttoptr(address, cgutils.voidptr_t), *map(cgutils.int32_t, (0, 3, 1))]
    fetch = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], _taking(values))
    builder.call(fetch, values)


@operation(void)
def swap_records(builder: Any, first: Any, second: Any) -> None:
    """Exchange the contents of two records of one type."""
    spare = _spare_copy(builder, first)
    _copy_record(builder, first, second)
    _copy_record(builder, second, spare)


@operation(lambda record: record(record))
def copy_on_stack(builder: Any, record: Any) -> Any:
    """Return a copy of a record, which is valid until the calling kernel returns."""
    return _spare_copy(builder, record)


@operation(lambda _, arguments: void(intp, arguments))
def call_address(builder: Any, address: Any, arguments: Any) -> None:
    """Call the C function at an address with a tuple of arguments, and ignore what it returns."""
    values = cgutils.unpack_tuple(builder, arguments)
    builder.call(builder.inttoptr(address, _taking(values).as_pointer()), values)


@intrinsic
def pointer_to(typing: Any, array: Any) -> Any:
    """Return a bare pointer to an array's first element, which is indexed with no checks."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.make_array(array)(context, builder, args[0]).data

    return types.CPointer(array.dtype)(array), emit


@intrinsic
def has_field(typing: Any, record: Any, name: Any) -> Any:
    """Return whether a record has a field. This is settled when compiling, so it costs nothing."""
    if not isinstance(name, types.StringLiteral):
        return None
    return boolean(record, name), lambda *_: cgutils.bool_t(name.literal_value in record.fields)


@intrinsic
def record_at(typing: Any, address: Any, like: Any) -> Any:
    """Return the record at an address. `like` is its dtype, or an array of that dtype."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], context.get_value_type(like.dtype))

    return like.dtype(intp, like), emit


def _taking(values: list[Any]) -> Any:
    """Return the type of a function that takes these values and returns nothing."""
    return ir.FunctionType(ir.VoidType(), [value.type for value in values])


def _spare_copy(builder: Any, record: Any) -> Any:
    """Copy a record to the stack."""
    # numba's `alloca_once` would also fill it with zeros, which takes LLVM seconds to compile.
    with builder.goto_entry_block():
        copy = builder.alloca(record.type.pointee)
    copy.align = CACHE_LINE
    _copy_record(builder, copy, record)
    return copy


def _copy_record(builder: Any, target: Any, source: Any) -> None:
    """Copy a record, which to LLVM is an array of bytes."""
    cgutils.raw_memcpy(builder, target, source, cgutils.intp_t(source.type.pointee.count), 1)
