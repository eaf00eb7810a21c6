"""Products of small matrices on vector instructions.

Each sum is taken in one fixed order, with no fused operations, so every processor gives the same
bits. A BLAS would not.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from unolab.engine.compiled.jit import kernel
from unolab.engine.compiled.native import intrinsic, pointer_to

STRIP_BYTES = 128  # of a row. Two strips of sums and one of factors fill the registers of AVX2.


@kernel
def add_product(target: Any, left: Any, right: Any) -> None:
    """`target += left @ right`, for rows of whole strips. Only `left` may be strided."""
    rows, width = target.shape
    sums, factors = pointer_to(target), pointer_to(right)
    for start in range(0, width, STRIP_BYTES // target.itemsize):
        for row in range(0, rows, 2):
            twin = min(row + 1, rows - 1)
            upper, lower = _load(sums, row * width + start), _load(sums, twin * width + start)
            for inner in range(len(right)):
                strip = _load(factors, inner * width + start)
                upper = _add_scaled(upper, strip, left[row, inner])
                lower = _add_scaled(lower, strip, left[twin, inner])
            _store(sums, row * width + start, upper)
            _store(sums, twin * width + start, lower)


class _Strip(types.Type):  # type: ignore[misc]
    def __init__(self, item: Any) -> None:
        super().__init__(f"Strip({item})")
        self.item, self.size = item, STRIP_BYTES * 8 // item.bitwidth


@register_model(_Strip)
class _StripModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, strip: _Strip) -> None:
        item = manager.lookup(strip.item).get_value_type()
        super().__init__(manager, strip, ir.VectorType(item, strip.size))


@intrinsic
def _load(typing: Any, numbers: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        return builder.load(_place(builder, args, vector), align=4)

    return _Strip(numbers.dtype)(numbers, types.int64), emit


@intrinsic
def _store(typing: Any, numbers: Any, start: Any, strip: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _place(builder, args, args[2].type), align=4)

    return types.void(numbers, types.int64, _Strip(numbers.dtype)), emit


@intrinsic
def _add_scaled(typing: Any, sums: Any, strip: Any, factor: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        one = builder.insert_element(args[0].type(None), args[2], cgutils.int32_t(0))
        all_ = builder.shuffle_vector(one, one, ir.VectorType(cgutils.int32_t, sums.size)(None))
        return builder.fadd(args[0], builder.fmul(all_, args[1]))

    return sums(sums, sums, sums.item), emit


def _place(builder: Any, args: Any, vector: Any) -> Any:
    return builder.bitcast(builder.gep(args[0], [args[1]]), vector.as_pointer())
