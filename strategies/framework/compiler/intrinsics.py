"""Functions whose calls are written directly as LLVM code, and not inlined from a source.

There are three sorts. `BUILTINS` are the few of Python's functions that the library cannot replace,
such as `int`. `PRIMITIVES` may be called by unolab's own code only, which keeps to the forms that
are handled here. A *kernel* is one of unolab's numba functions, such as a network's layer.

Each function in the two tables takes the translator, followed by the values of the call.
"""

import ctypes
import operator
from collections.abc import Callable
from dataclasses import fields, replace
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.registry import cpu_target

from unolab.engine import decisions
from unolab.engine.compiled.cache import digest
from unolab.engine.compiled.jit import Kernel
from unolab.engine.drivers.deciders import Reads
from unolab.engine.observation import history, lazy
from unolab.engine.state import EVENT, PUBLIC
from unolab.strategies.framework.compiler.attributes import Attributes, Instance
from unolab.strategies.framework.compiler.library import sequences
from unolab.strategies.framework.compiler.library.primitives import stands_for
from unolab.strategies.framework.compiler.storage import PART_BYTES
from unolab.strategies.framework.compiler.values import (
    ADDRESS,
    BIT,
    DOUBLE,
    INT64,
    Cells,
    Kind,
    Known,
    Memory,
    Number,
    Record,
    Refusal,
    Value,
    as_number,
    as_tuple,
    class_of,
    number_shape,
    tuple_of,
)
from unolab.strategies.framework.plain_function import FunctionStrategy

NUMBA_TYPES = {Kind.BOOL: types.boolean, Kind.INT: types.int64, Kind.FLOAT: types.float64}
KINDS = {numba_type: kind for kind, numba_type in NUMBA_TYPES.items()}


def _int(writer: Attributes, value: Value) -> Value:
    return writer.to_whole(Known("trunc"), replace(writer.number(value, "int"), numpy=False))


def _float(writer: Attributes, value: Value) -> Value:
    return Number(Kind.FLOAT, writer.as_double(writer.number(value, "float")))


def _type(writer: Attributes, value: Value) -> Value:
    if not isinstance(value, Instance):
        raise Refusal("`type` compiles only for the strategy itself")
    return Known(value.cls)


# Each of these compiles with one argument.
BUILTINS: dict[Any, Callable[..., Value]] = {
    bool: Attributes.truth,
    float: _float,
    int: _int,
    len: Attributes.length,
    type: _type,
}


def member_of(writer: Attributes, enum: Any, value: Value) -> Value:
    """Translate a call such as `Color(number)`. A number that is no member is a doubt."""
    number = writer.number(value, enum.__name__)
    if number.enum is enum:
        return number
    if not number_shape(enum):
        raise writer.refusal(enum.__name__, value)
    return writer.switch_on(
        writer.index(number), {int(each): partial(Known, each) for each in enum}
    )


@stands_for(isinstance)
def _isinstance(writer: Attributes, value: Value, classes: Known) -> Value:
    """Tell a value by its class, where any number that is not known counts as an int."""
    kind = class_of(value)
    is_tuple = (kind, classes.value) == (sequences.Tuple, tuple)
    return Known(is_tuple or issubclass(kind, classes.value))


@stands_for(operator.call)
def _call(writer: Attributes, function: Value, *values: Value) -> Value:
    """Call a function. As for any primitive, this is translated for each variant of the values."""
    return writer.call_value(function, *values)


@stands_for(FunctionStrategy.score_card)
def _score_by_function(writer: Attributes, strategy: Instance, *given: Value) -> Value:
    """Call a plain function with its parameters. `**vars(self)` itself would not compile."""
    named = {each.name: writer.attribute(strategy, each.name) for each in fields(strategy.cls)}
    return writer.call_value(writer.attribute(strategy, "_function"), *given, **named)


@stands_for(np.array)
@stands_for(np.asarray)
def _array(writer: Attributes, items: Value) -> Value:
    """Make a flat array for a kernel.

    A tuple of a known length is copied as floats. A list or a parameter is used where it lies.
    """
    if writer.frame.is_library:  # A user has passed `np.array` to `map` or the like.
        raise Refusal("making an array does not compile: use a list")
    stored: Any = writer.stored(items, tuples=True)
    if as_tuple(stored):
        room = writer.local(ir.ArrayType(DOUBLE, len(stored.items)))
        source: Value = Cells(writer.bitcast(room, ADDRESS), Number(Kind.FLOAT))
        start = Known(0)
        for place, item in enumerate(stored.items):
            writer.put(source, Known(place), item)
    else:
        source, start = [*stored.items, Known(0)][:2]  # Only a `Stretch` has a start of its own.
    shape = tuple_of([writer.length(items)])
    return Record(sequences.Array, (writer.cells_of(source), start, shape))


@stands_for(ctypes.addressof)
def _address(writer: Attributes, record: Memory) -> Value:
    """Give the address of one of the engine's records, for a kernel."""
    return Number(Kind.INT, writer.ptrtoint(record.code, INT64))


@stands_for(decisions.first_option)
def _first_option(writer: Attributes, options: Value) -> Value:
    # `cttz` counts the trailing zeros. The flag promises LLVM that the mask is not 0.
    return Number(Kind.INT, writer.cttz(writer.index(options), BIT(1)))


@stands_for(lazy.copied)
def _copied(writer: Attributes, record: Value, names: Known) -> Value:
    return tuple_of(writer.attribute(record, name) for name in names.value)


@stands_for(history.entries_of)
def _entries_of(writer: Attributes, table: Value) -> Value:
    """Point at this round's events in the table's log, and note that the table must keep one."""
    writer.reads |= Reads.HISTORY | Reads.SURELY
    log = writer.item(writer.attribute(table, "logs"), Known(PUBLIC))
    address = writer.inttoptr(writer.attribute(log, "address").code, ADDRESS)
    offset = writer.mul(writer.attribute(table, "round_start").code, INT64(EVENT.itemsize))
    # The length of 1 is a placeholder. An index into `Memory` is not checked.
    return Memory(writer.at(address, offset), np.dtype((EVENT, (1,))))


@stands_for(history.arrivals_of)
def _arrivals_of(writer: Attributes, table: Value) -> Value:
    """Give the table's `arrivals`, and note that it must keep them."""
    writer.reads |= Reads.RECEIVED | Reads.SURELY
    arrivals: Value = writer.attribute(table, "arrivals")
    return arrivals


class Callee(NamedTuple):
    """A kernel for some types of arguments, named so that another process can find it again."""

    module: str
    name: str
    arguments: tuple[Any, ...]

    @property
    def kernel(self) -> Any:
        """The kernel itself."""
        return getattr(import_module(self.module), self.name)

    @property
    def compiled(self) -> Any:
        """The result of numba's compiling it for these types."""
        return (self.kernel.routine if self.kernel.is_inlined else self.kernel.entry)(
            self.arguments
        )

    @property
    def symbol(self) -> str:
        """The name by which a decider calls it.

        One that is not inlined gets a name of our own, so that it is not optimized all over again.
        """
        if self.kernel.is_inlined:
            return str(self.compiled.fndesc.llvm_func_name)
        return f"unolab_{self.name}_{digest(self)}"


def call_kernel(writer: Attributes, kernel: Kernel, *given: Value) -> Value:
    """Call a kernel that returns a number, in numba's convention. An exception is a doubt."""
    convention = cpu_target.target_context.call_conv
    kinds, values = zip(*(_for_numba(writer, each) for each in given), strict=True)
    callee = Callee(kernel.__module__, kernel.__name__, kinds)
    returned = callee.compiled.signature.return_type
    if callee not in writer.kernels:
        writer.kernels.append(callee)
        ir.Function(writer.module, convention.get_function_type(returned, kinds), callee.symbol)
    function = writer.module.globals[callee.symbol]
    status, result = convention.call_function(writer, function, returned, kinds, values)
    writer.require(status.is_ok)
    return Number(KINDS[returned], result)


def _for_numba(writer: Attributes, value: Any) -> tuple[Any, Any]:
    """Return the numba type and the LLVM value of a number, a tuple or a flat array."""
    context = cpu_target.target_context
    if (number := as_number(value)) and number.kind in NUMBA_TYPES:
        return NUMBA_TYPES[number.kind], number.code
    if items := as_tuple(value):
        kinds, values = zip(*(_for_numba(writer, each) for each in items.items), strict=True)
        kind = types.BaseTuple.from_types(kinds, None if items.cls is tuple else items.cls)
        return kind, context.make_tuple(writer, kind, values)
    cells = value.items[0] if isinstance(value, Record) else None
    if not (
        isinstance(cells, Cells) and isinstance(cells.item, Number) and cells.item.kind > Kind.BOOL
    ):
        raise writer.refusal("a kernel", value)
    item = Kind.FLOAT if cells.item.kind > Kind.INT else Kind.INT
    kind = types.Array(NUMBA_TYPES[item], 1, "C")
    array = context.make_array(kind)(context, writer)
    start = writer.mul(writer.index(value.items[1]), INT64(PART_BYTES))
    context.populate_array(
        array,
        data=writer.at(cells.code, start, item.llvm),
        shape=[writer.index(writer.length(value))],
        strides=[INT64(PART_BYTES)],
        itemsize=INT64(PART_BYTES),
        meminfo=None,
    )
    return kind, array._getvalue()
