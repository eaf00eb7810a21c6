"""The operations that the library is built on, which cannot be written in Python.

A *primitive* writes LLVM code for its call. Its definition takes the translator, `writer`, and then
a `Value` for each argument. The library calls it without the first: `index(number)` there makes the
translator run `index(writer, number)` here.

A *doubt* leaves one decision to the interpreter. A *buffer* is the storage of a list that can grow.
"""

from collections.abc import Callable
from typing import Any

from unolab.engine.cards import Color
from unolab.strategies.framework.compiler.storage import PART_BYTES, Storage
from unolab.strategies.framework.compiler.values import (
    Cells,
    Kind,
    Known,
    Number,
    Refusal,
    Value,
    as_number,
    describe,
)

SLOTS = 64  # A dict or a set sorts its keys into this many slots.
NOT_GIVEN: Any = object()  # This is the default of an argument for which None has a meaning.
PRIMITIVES: dict[Any, Any] = {}  # This has what writes the code for a call of each function.
REPLACEMENTS: dict[Any, Any] = {}  # This has what is inlined in place of each function.


class Doubt(Exception):
    """The library is not sure of Python's answer. Any other exception has the same effect."""


def replaces(original: Any) -> Callable[[Any], Any]:
    """Return a decorator for the function that is inlined in place of `original`."""
    return lambda function: REPLACEMENTS.setdefault(original, function)


def stands_for(original: Any) -> Callable[[Any], Any]:
    """Return a decorator for the primitive that writes the code for a call of `original`."""
    return lambda write: PRIMITIVES.setdefault(original, write)


def primitive(write: Any) -> Any:
    """Declare a primitive that the library calls by its own name."""
    return stands_for(write)(write)


@primitive
def refuse(writer: Any, reason: Known) -> None:
    """Have the class interpreted, if the translation reaches this call."""
    raise Refusal(reason.value)


@primitive
def type_name(writer: Any, item: Value) -> Value:
    """Return the name that messages give a value's type, such as `numpy.float`.

    An enum's member gives `Color` or `enum`, even if it is a member on some paths only.
    """
    number = as_number(item)
    if number and number.enum:
        return Known("Color" if number.enum is Color else "enum")
    return Known(describe(number or item))


@primitive
def index(writer: Any, number: Value) -> Value:
    """Return a plain int, for anything that Python accepts as an index."""
    code = writer.index(number)
    return Known(int(number.value)) if isinstance(number, Known) else Number(Kind.INT, code)


@primitive
def new_starts(writer: Any) -> Value:
    """Return an int for each slot of a dict, all of them larger than any length."""
    return Cells(writer.filled(SLOTS * PART_BYTES, 1), Number(Kind.INT))


c_function = primitive(Storage.c_function)
to_whole = primitive(Storage.to_whole)
from_start = primitive(Storage.from_start)
item_of = primitive(Storage.item_of)
length_of = primitive(Storage.length_of)
push = primitive(Storage.push)
put = primitive(Storage.put)
shorten = primitive(Storage.set_length)
compare = primitive(lambda writer, symbol, *sides: writer.compare(symbol.value, *sides))
same = primitive(lambda writer, *sides: writer.same(*sides))
