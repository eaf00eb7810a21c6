"""The functions whose code is written directly: a few built-ins, and the library's primitives."""

import math
import operator
from collections.abc import Callable
from dataclasses import fields
from functools import partial, reduce
from typing import Any

import numpy as np

from unolab.engine import decisions
from unolab.engine.cards import Color
from unolab.engine.drivers.deciders import Reads
from unolab.engine.observation import history, lazy
from unolab.engine.state import EVENT, PUBLIC
from unolab.strategies.framework.compiler.codegen import arithmetic, storage
from unolab.strategies.framework.compiler.codegen.values import (
    ADDRESS,
    BIT,
    INT64,
    Buffer,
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
    describe,
    tuple_of,
)
from unolab.strategies.framework.compiler.library import primitives, sequences
from unolab.strategies.framework.compiler.translation.objects import (
    Instance,
    Objects,
    has_plain_values,
)
from unolab.strategies.framework.compiler.translation.operators import OPERATORS
from unolab.strategies.framework.plain_function import FunctionStrategy

Builtin = Callable[..., Value | None]

BUILTINS: dict[Any, Builtin] = {}
OURS: dict[Any, Builtin] = {}  # for unolab's own code, which keeps to the forms that these know
KEEP_WHOLE = (primitives.put, primitives.push)  # they take a value of several shapes as it is

# Pure, and with a result that cannot be changed. On constants, Python works them out at once.
FOLDED = {abs, all, any, bool, divmod, float, frozenset, int, len, max, min, pow, range, round}
FOLDED |= {
    operator.attrgetter,
    operator.itemgetter,
    str,
    sum,
    tuple,
    *filter(callable, vars(math).values()),
}


def _writes(table: dict[Any, Builtin], function: Any) -> Callable[[Builtin], Builtin]:
    return lambda builtin: table.setdefault(function, builtin)


def number_of(code: Objects, what: str, value: Value) -> Number:
    if (number := as_number(value)) is None:
        raise code.refusal(what, value)
    return number


def member_of(code: Objects, enum: Any, value: Value) -> Value:
    """`Color(number)`"""
    number = number_of(code, enum.__name__, value)
    if number.enum is enum:
        return number
    if as_number(Known(next(iter(enum), None))) is None or not has_plain_values(enum):
        raise code.refusal(enum.__name__, value)
    whole = code.index(number)
    matches = (code.builder.icmp_signed("==", whole, INT64(int(member))) for member in enum)
    code.require(reduce(code.builder.or_, matches))
    return Number(Kind.INT, whole, enum)


BUILTINS[len] = lambda code, items: code.length(items)
BUILTINS[bool] = lambda code, value: code.truth(value)
BUILTINS[abs] = lambda code, number: code.unary("abs", number)
for _symbol in ("<", "<=", ">", ">="):
    BUILTINS[OPERATORS[_symbol]] = partial(lambda s, code, a, b: code.compare(s, a, b), _symbol)
BUILTINS[operator.getitem] = lambda code, items, index: code.item(items, index)


@_writes(BUILTINS, int)
def _int(code: Objects, value: Value) -> Value:
    number = number_of(code, "int", value)
    return arithmetic.to_whole(code, "trunc", Number(number.kind, number.code))


@_writes(BUILTINS, float)
def _float(code: Objects, value: Value) -> Value:
    return Number(Kind.FLOAT, arithmetic.as_double(code, number_of(code, "float", value)))


@_writes(BUILTINS, getattr)
def _getattr(code: Objects, owner: Value, name: Value) -> Value:
    if not (isinstance(name, Known) and isinstance(name.value, str)):
        raise code.refusal("getattr", name)
    return code.attribute(owner, name.value)


@_writes(BUILTINS, type)
def _type(code: Objects, value: Value) -> Value:
    if not isinstance(value, Instance):
        raise Refusal("`type` compiles only for the strategy itself")
    return Known(value.cls)


@_writes(OURS, isinstance)
def _isinstance(code: Objects, value: Value, classes: Known) -> Value:
    kind = value.cls if isinstance(value, Record) else type(getattr(value, "value", None))
    return Known(
        issubclass(kind, classes.value) or (kind, classes.value) == (sequences.Tuple, tuple)
    )


@_writes(OURS, operator.call)
def _call(code: Objects, function: Value, *values: Value) -> Value:
    return code.call(function, *values)  # like any of these, it is written for each shape


@_writes(OURS, FunctionStrategy.score_card)
def _score_by_function(code: Objects, strategy: Instance, *given: Value) -> Value:
    named = {each.name: code.attribute(strategy, each.name) for each in fields(strategy.cls)}
    return code.call(code.attribute(strategy, "_function"), *given, **named)


@_writes(OURS, np.array)
@_writes(OURS, np.asarray)
def _array(code: Objects, items: Value) -> Value:
    """For a kernel. Floats from a tuple, or what a list or a parameter holds, without a copy."""
    if code.is_library:  # then it was a user who passed the function
        raise Refusal("making an array does not compile: use a list")
    start: Value = Known(0)
    if isinstance(items, Record) and as_tuple(items):
        source: Value = storage.floats_on_stack(code, items.items)
    elif isinstance(stored := code.stored(items, tuples=True), Record):
        source, start = (*stored.items, start)[:2]
    cells = storage.cells_of(code, source) if isinstance(source, Buffer) else source
    if not (isinstance(cells, Cells) and isinstance(cells.item, Number)):
        raise code.refusal("an array", items)
    return Record(sequences.Array, (cells, start, tuple_of([code.length(items)])))


@_writes(OURS, np.zeros)
def _zeros(code: Objects, length: Value) -> Value:
    """Floats on the stack, for a kernel to fill."""
    if code.is_library or not isinstance(length, Known):
        raise Refusal("making an array does not compile: use a list")
    cells = storage.floats_on_stack(code, (Known(0.0),) * length.value)
    return Record(sequences.Array, (cells, Known(0), tuple_of([length])))


@_writes(OURS, decisions.first_option)
def _first_option(code: Objects, options: Value) -> Value:
    return Number(Kind.INT, code.builder.cttz(code.index(options), BIT(1)))


@_writes(OURS, lazy.copied)
def _copied(code: Objects, record: Value, names: Known) -> Value:
    return tuple_of(code.attribute(record, name) for name in names.value)


@_writes(OURS, lazy.marked)
def _marked(code: Objects, items: Record, subclass: Known, is_marked: Value) -> Value:
    return Record(items.cls, (*items.items, is_marked))


@_writes(OURS, lazy.has_mark)
def _has_mark(code: Objects, items: Record, subclass: Known) -> Value:
    mark = items.items[len(items.cls._fields) :]
    return mark[0] if mark else Known(issubclass(items.cls, subclass.value))


@_writes(OURS, history.entries_of)
def _entries_of(code: Objects, table: Value) -> Value:
    code.reads_history = Reads.SURELY
    log = code.item(code.attribute(table, "logs"), Known(PUBLIC))
    address = code.builder.inttoptr(code.index(code.attribute(log, "address")), ADDRESS)
    first = code.index(code.attribute(table, "round_start"))
    offset = code.builder.mul(first, INT64(EVENT.itemsize))
    return Memory(code.at(address, offset), np.dtype((EVENT, (1,))))


@_writes(OURS, primitives.refuse)
def _refuse(code: Objects, reason: Known) -> None:
    raise Refusal(reason.value)


@_writes(OURS, primitives.type_name)
def _type_name(code: Objects, item: Value) -> Value:
    number = as_number(item)
    return Known("Color" if number and number.enum is Color else describe(number or item))


@_writes(OURS, primitives.c_function)
def _c_function(code: Objects, name: Known, *values: Value) -> Value:
    doubles = [arithmetic.as_double(code, number_of(code, name.value, each)) for each in values]
    return Number(Kind.FLOAT, arithmetic.from_c(code, name.value, *doubles))


@_writes(OURS, primitives.to_whole)
def _to_whole(code: Objects, how: Known, value: Value) -> Value:
    return arithmetic.to_whole(code, how.value, number_of(code, "rounding", value))


@_writes(OURS, primitives.to_digits)
def _to_digits(code: Objects, value: Value, scale: Value) -> Value:
    number = number_of(code, "round", value)
    if number.kind <= Kind.INT:
        return Number(Kind.INT, code.index(number))
    return arithmetic.to_digits(code, number, number_of(code, "round", scale).code)


def _whole(code: Any) -> Value:
    return Number(Kind.INT, code)


OURS |= {
    primitives.index: lambda code, n: (
        Known(int(n.value)) if code.index(n) and isinstance(n, Known) else _whole(code.index(n))
    ),
    primitives.place_in: lambda code, n, length: _whole(code.place_in(n, code.index(length))),
    primitives.item_of: lambda code, source, n: storage.item_of(code, source, code.index(n)),
    primitives.new_buffer: lambda code: storage.new_buffer(code, code.place),
    primitives.length_of: lambda code, buffer: _whole(storage.length_of(code, buffer)),
    primitives.shorten: lambda code, buffer, n: storage.set_length(code, buffer, code.index(n)),
    primitives.put: lambda code, buffer, n, item: storage.put(code, buffer, code.index(n), item),
    primitives.push: storage.push,
    primitives.is_known: lambda code, item: Known(isinstance(item, Known)),
    primitives.hashable: lambda code, item: code.hashable(item),
    primitives.same: lambda code, first, second: code.same(first, second),
}
