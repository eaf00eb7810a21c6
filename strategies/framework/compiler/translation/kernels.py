"""Calls to unolab's numba kernels, which take numbers, tuples and flat arrays."""

from importlib import import_module
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core.registry import cpu_target

from unolab.engine.compiled.cache import digest
from unolab.engine.compiled.jit import Kernel
from unolab.strategies.framework.compiler.codegen.storage import PART_BYTES
from unolab.strategies.framework.compiler.codegen.values import (
    INT64,
    Cells,
    Kind,
    Number,
    Record,
    Value,
    as_number,
    as_tuple,
)
from unolab.strategies.framework.compiler.translation.objects import Objects

TYPES = {Kind.BOOL: types.boolean, Kind.INT: types.int64, Kind.FLOAT: types.float64}
KINDS = {numba_type: kind for kind, numba_type in TYPES.items()}


class Callee(NamedTuple):
    """A kernel, named so that another process can find it."""

    module: str
    name: str
    arguments: tuple[Any, ...]

    @property
    def kernel(self) -> Kernel:
        found: Kernel = getattr(import_module(self.module), self.name)
        return found

    @property
    def compiled(self) -> Any:
        kernel = self.kernel
        return (kernel.routine if kernel.is_inlined else kernel.entry)(self.arguments)

    @property
    def symbol(self) -> str:
        """One that is not inlined has a name of our own, and is not optimized all over again."""
        if self.kernel.is_inlined:
            return str(self.compiled.fndesc.llvm_func_name)
        return f"unolab_{self.name}_{digest(self)}"


def call_kernel(code: Objects, called: Kernel, *given: Value) -> Value:
    context = cpu_target.target_context
    kinds, values = zip(*(_for_numba(code, context, each) for each in given), strict=True)
    kernel = Callee(called.__module__, called.__name__, kinds)
    returned = kernel.compiled.signature.return_type
    if kernel not in code.kernels:
        code.kernels.append(kernel)
        shape = context.call_conv.get_function_type(returned, kinds)
        ir.Function(code.module, shape, kernel.symbol)
    function = code.module.globals[kernel.symbol]
    status, result = context.call_conv.call_function(
        code.builder, function, returned, kinds, values
    )
    code.require(status.is_ok)
    return Number(KINDS[returned], result)


def _for_numba(code: Objects, context: Any, value: Value) -> tuple[Any, Any]:
    if (number := as_number(value)) and number.kind in TYPES:
        return TYPES[number.kind], number.code
    if items := as_tuple(value):
        kinds, values = zip(*(_for_numba(code, context, each) for each in items.items), strict=True)
        kind = types.BaseTuple.from_types(kinds, None if items.cls is tuple else items.cls)
        return kind, context.make_tuple(code.builder, kind, values)
    cells = value.items[0] if isinstance(value, Record) else None
    if not (isinstance(cells, Cells) and isinstance(cells.item, Number)):
        raise code.refusal("a kernel", value)
    assert isinstance(value, Record)
    item = Kind.FLOAT if cells.item.kind > Kind.INT else Kind.INT
    kind = types.Array(TYPES[item], 1, "C")
    array = context.make_array(kind)(context, code.builder)
    start = code.builder.mul(code.index(value.items[1]), INT64(PART_BYTES))
    context.populate_array(
        array,
        data=code.at(cells.code, start, item.llvm),
        shape=[code.index(code.length(value))],
        strides=[INT64(PART_BYTES)],
        itemsize=INT64(PART_BYTES),
        meminfo=None,
    )
    return kind, array._getvalue()
