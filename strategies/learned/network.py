"""One hidden layer of rectified units, and its gradient.

The weights are flat: a row of HIDDEN numbers for each input, and a last row for the output. Whole
rows are added at once and in a fixed order, so every processor gives the same bits. Half of
the inputs are zero, and to skip their rows gains more than to take several options at a time.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from unolab.engine.compiled.arrays import Floats
from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.compiled.native import intrinsic, lowest, pointer_to, signed

INPUTS, HIDDEN = 64, 32
LAST_ROW = INPUTS * HIDDEN
SIZE = LAST_ROW + HIDDEN
ROW = ir.VectorType(ir.DoubleType(), HIDDEN)


def random_weights(random: np.random.Generator) -> Floats:
    return np.concatenate([random.normal(0, 0.12, LAST_ROW), random.normal(0, 0.04, HIDDEN)])


@intrinsic
def _zero_row(typing: Any) -> Any:
    """A row on the stack, valid until the function returns."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        row = cgutils.alloca_once_value(builder, ROW(None))
        return builder.bitcast(row, ir.DoubleType().as_pointer())

    return types.CPointer(types.float64)(), emit


@intrinsic
def _add_row(typing: Any, target: Any, at: Any, source: Any, start: Any, factor: Any) -> Any:
    """`target[at:] += factor * source[start:]`, for one row. As a loop it is far slower."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        to, origin = (
            builder.bitcast(builder.gep(args[first], [args[first + 1]]), ROW.as_pointer())
            for first in (0, 2)
        )
        one = builder.insert_element(ROW(None), args[4], cgutils.int32_t(0))
        factors = builder.shuffle_vector(one, one, ir.VectorType(cgutils.int32_t, HIDDEN)(None))
        scaled = builder.fmul(factors, builder.load(origin, align=8))
        builder.store(builder.fadd(builder.load(to, align=8), scaled), to, align=8)

    return types.void(target, types.int64, source, types.int64, types.float64), emit


@inline
def _forward(weights: Floats, inputs: Floats, hidden: Any) -> float:
    sums, total, rows = _zero_row(), 0.0, 0
    for row in range(INPUTS):
        rows |= signed(inputs[row] != 0) << row
    while rows:
        row = lowest(rows)
        rows &= rows - 1
        _add_row(sums, 0, pointer_to(weights), row * HIDDEN, inputs[row])
    for unit in range(HIDDEN):
        hidden[unit] = max(sums[unit], 0.0)
        total += hidden[unit] * weights[LAST_ROW + unit]
    return total


@kernel
def output(weights: Floats, inputs: Floats) -> float:
    return _forward(weights, inputs, _zero_row())


@kernel
def forward(weights: Floats, inputs: Floats, hidden: Floats) -> float:
    """`output`, which also leaves in `hidden` what `backward` needs."""
    return _forward(weights, inputs, hidden)


@kernel
def backward(weights: Floats, inputs: Floats, hidden: Floats, push: float, total: Floats) -> None:
    """Add `push` times the gradient of the output to `total`."""
    pushes = _zero_row()
    for unit in range(HIDDEN):
        pushes[unit] = push * weights[LAST_ROW + unit] * (hidden[unit] > 0)
    for row in range(INPUTS):
        _add_row(pointer_to(total), row * HIDDEN, pushes, 0, inputs[row])
    _add_row(pointer_to(total), LAST_ROW, pointer_to(hidden), 0, push)
