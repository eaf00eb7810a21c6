"""Calls to unolab's numba kernels, which take numbers, tuples and flat arrays."""

import hashlib
from importlib import import_module
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core.registry import cpu_target

from unolab.strategies.framework.compiler.codegen.storage import WORD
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


class Kernel(NamedTuple):
    """Named so that another process can find it."""

    module: str
    name: str
    arguments: tuple[Any, ...]

    @property
    def dispatcher(self) -> Any:
        return getattr(import_module(self.module), self.name)

    @property
    def compiled(self) -> Any:
        self.dispatcher.compile(self.arguments)
        return self.dispatcher.overloads[self.arguments]

    @property
    def is_inlined(self) -> bool:
        return bool(self.dispatcher.targetoptions.get("forceinline"))

    @property
    def symbol(self) -> str:
        """Any other is called by a name of our own, and so is not optimized all over again."""
        if self.is_inlined:
            return str(self.compiled.fndesc.llvm_func_name)
        return f"unolab_{self.name}_{hashlib.sha256(repr(self).encode()).hexdigest()[:12]}"


def call_kernel(code: Objects, dispatcher: Any, *given: Value) -> Value:
    context = cpu_target.target_context
    kinds, values = zip(*(_for_numba(code, context, each) for each in given), strict=True)
    kernel = Kernel(dispatcher.__module__, dispatcher.__name__, kinds)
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
    start = code.builder.mul(code.index(value.items[1]), INT64(WORD))
    context.populate_array(
        array,
        data=code.at(cells.code, start, item.llvm),
        shape=[code.index(code.length(value))],
        strides=[INT64(WORD)],
        itemsize=INT64(WORD),
        meminfo=None,
    )
    return kind, array._getvalue()
