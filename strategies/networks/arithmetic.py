"""The product of a vector and a matrix, exp and tanh, with the same bits on every processor.

A seed must give the same rounds on any machine, and one bit of a score can change a move. A BLAS
orders and fuses its operations to suit the processor, and the last bit of `math.exp` depends on the
platform. So every sum here is taken in one fixed order, and the functions are plain arithmetic.
"""

from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.compiled.native import intrinsic, lowest, pointer_to, signed

STRIP = 32  # A *strip* is this many adjacent sums, which are kept in vector registers together.
WIDE = 3  # A layer of this many strips, such as the first of `expert`, still fits the registers.
MASK_BITS = 64  # One mask says which of this many inputs are not zero.
SATURATED = 20.0  # From here on, tanh is 1 to the last bit.
# `tanh` halves its argument this many times, and then sums this many terms of a Taylor series.
HALVINGS, TERMS = 8, 11


@inline
def add_product(sums: Any, inputs: Any, matrix: Any) -> None:
    """Add `inputs @ matrix` to `sums`. The matrix is flat, with a row for each input.

    Half of a network's inputs are zero, so their rows are skipped, which changes no sum. The
    others are found 64 at a time, as a mask, and are added to one strip of the sums after another.
    """
    width, whole = len(sums), len(sums) // STRIP * STRIP
    for first in range(0, len(inputs), MASK_BITS):
        factors, rows, mask = pointer_to(inputs[first:]), matrix[first * width :], 0
        for row in range(min(MASK_BITS, len(inputs) - first)):
            mask |= signed(factors[row] != 0) << row
        if width == WIDE * STRIP:
            _add_rows(pointer_to(sums), pointer_to(rows), width, factors, mask, WIDE)
            continue
        for start in range(0, whole, STRIP):
            _add_rows(pointer_to(sums[start:]), pointer_to(rows[start:]), width, factors, mask, 1)
        while mask and whole < width:  # The last sums do not fill a strip.
            row = lowest(mask)
            rest, weights = sums[whole:], rows[row * width + whole :]
            for unit in range(len(rest)):
                rest[unit] += factors[row] * weights[unit]
            mask &= mask - 1


@kernel
def add_products(sums: Any, inputs: Any, matrix: Any) -> None:
    """Call `add_product` for each row of `sums` and `inputs`."""
    for row in range(len(sums)):
        add_product(sums[row], inputs[row], matrix)


@intrinsic
def _add_rows(
    typing: Any, sums: Any, rows: Any, width: Any, factors: Any, mask: Any, strips: Any
) -> Any:
    """Add `factors[n] * rows[n * width:]` to some strips of `sums`, for each bit n of the mask.

    It is written as LLVM code, because numba's own loop would not keep the sums in registers. The
    number of `strips` must be a constant.
    """
    if not isinstance(strips, types.IntegerLiteral):
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums, rows, width, factors, mask, _ = args
        strip = ir.VectorType(sums.type.pointee, STRIP)

        def strips_at(start: Any) -> list[Any]:
            first = builder.bitcast(start, strip.as_pointer())
            return [cgutils.gep(builder, first, each) for each in range(strips.literal_value)]

        # The floats have 32 or 64 bits. `align=4` holds for both, and keeps LLVM from assuming that
        # a strip is aligned as a whole vector would be.
        load, variable = partial(builder.load, align=4), partial(cgutils.alloca_once_value, builder)
        totals, rest = [variable(load(target)) for target in strips_at(sums)], variable(mask)
        with cgutils.for_range(builder, builder.ctpop(mask)):
            bits = load(rest)
            builder.store(builder.and_(bits, builder.sub(bits, bits.type(1))), rest)
            bit = builder.cttz(bits, cgutils.true_bit)
            # Put the factor into the first lane of a vector, and copy lane 0 to every lane. A
            # vector type that is called with None gives a vector of zeros.
            factor = load(builder.gep(factors, [bit]))
            lane = builder.insert_element(strip(None), factor, cgutils.int32_t(0))
            copies = builder.shuffle_vector(lane, lane, ir.VectorType(cgutils.int32_t, STRIP)(None))
            row = strips_at(builder.gep(rows, [builder.mul(bit, width)]))
            for total, weights in zip(totals, row, strict=True):
                builder.store(builder.fadd(load(total), builder.fmul(copies, load(weights))), total)
        for total, target in zip(totals, strips_at(sums), strict=True):
            builder.store(load(total), target, align=4)

    return types.void(sums, sums, types.int64, sums, types.int64, strips), emit


@intrinsic
def put(typing: Any, pointer: Any, values: Any) -> Any:
    """Write a tuple of any numbers from a pointer on, and return the pointer after them.

    A loop would not do, since numba can index only a tuple whose items have one type.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        place = args[0]
        for value, kind in zip(cgutils.unpack_tuple(builder, args[1]), values, strict=True):
            builder.store(context.cast(builder, value, kind, pointer.dtype), place)
            place = cgutils.gep(builder, place, 1)
        return place

    return pointer(pointer, values), emit


@inline
def rough_exp(x: float) -> float:
    """Return (1 + x / 1024) ** 1024, which is near enough to e ** x for probabilities."""
    # The floor keeps the base positive. The result has already underflowed to 0 at -700.
    power = 1 + max(x, -700.0) / 1024
    for _ in range(10):  # Ten squarings raise it to the power 1024.
        power *= power
    return power


@inline
def logistic(log_odds: float) -> float:
    """Return the probability that has these log odds."""
    return 1 / (1 + rough_exp(-log_odds))


@inline
def tanh(x: float) -> float:
    """Return the hyperbolic tangent, to within a few units of the last place.

    With m = e ** (-2|x|) - 1, tanh |x| is -m / (m + 2). To find m, the exponent is halved until a
    short Taylor series is exact. Each step m * (m + 2) then doubles the exponent again.
    """
    small = (SATURATED if abs(x) > SATURATED else abs(x)) * (-2 / 2**HALVINGS)
    series = 1.0
    for term in range(TERMS, 1, -1):
        series = 1 + series * small * (1 / term)
    less_one: float = series * small
    for _ in range(HALVINGS):
        less_one *= less_one + 2
    return (less_one if x < 0 else -less_one) / (less_one + 2)
