"""The values of a function that is being translated.

`code` is where a value lies when the function runs. It does not count for equality, so a value
also stands for its *shape*: all that is known of it beforehand.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache, cached_property
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir

Found = TypeVar("Found")

BIT, INT64, DOUBLE = ir.IntType(1), ir.IntType(64), ir.DoubleType()
ADDRESS = ir.IntType(8).as_pointer()
EXACT = 2**53  # a float holds every integer up to here
LONGEST_OPENED = 128  # items of a constant tuple that are still handled one by one


_per_type: Callable[[Callable[[Any], Found]], Callable[[Any], Found]] = cache


class Refusal(Exception):
    """Something is not on the list of what compiles. The text says what."""


class Kind(IntEnum):
    BOOL = 0
    INT = 1
    REAL = 2  # an int or a float, depending on the path taken; it is held as a float
    FLOAT = 3

    @property
    def llvm(self) -> Any:
        return (BIT, INT64, DOUBLE, DOUBLE)[self]


class Value:
    pass


@dataclass(frozen=True, eq=False)
class Known(Value):
    """A Python object that is the same in every call."""

    value: Any

    @cached_property
    def _signature(self) -> object:
        return signature(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Known) and (
            self.value is other.value or self._signature == other._signature
        )


@dataclass(frozen=True)
class Number(Value):
    kind: Kind
    code: Any = field(default=None, compare=False)
    enum: type[IntEnum] | None = None  # of which it surely is a member
    numpy: bool = False  # numpy's scalars have rules of their own


@dataclass(frozen=True)
class Record(Value):
    """A tuple, or an object of one of our own classes, whose `__match_args__` name the items."""

    cls: Any
    items: tuple[Value, ...]


@dataclass(frozen=True)
class Either(Value):
    """One of some shapes that do not mix, such as a card and None. `code` is its index."""

    variants: tuple[Value, ...]
    code: Any = field(default=None, compare=False)


@dataclass(frozen=True)
class Pointer(Value):
    code: Any = field(compare=False)


@dataclass(frozen=True)
class Memory(Pointer):
    """A numpy record, or an array within one."""

    dtype: np.dtype[Any]


@dataclass(frozen=True)
class Cells(Pointer):
    """Read-only values of one shape, side by side."""

    item: Value
    # For each part of an item, its least and greatest value: LLVM drops the checks that these meet.
    bounds: tuple[tuple[int, int] | None, ...] = ()
    counts_up: bool = False  # each item is its index, as the members of most enums are


@dataclass(frozen=True)
class Buffer(Pointer):
    """The items of a list. All that are made at one place in the source hold the same shape."""

    site: int


class Fleeting(Value):
    """A local function or a generator: it can be passed on, but not stored or chosen."""

    is_lasting = False  # it is the same throughout the call


@dataclass(frozen=True)
class Marker(Value):
    name: str


UNSET = Marker("a variable without a value")
LOST = Marker("a function or a generator that depends on the path taken")
NONE, TRUE, FALSE = Known(None), Known(True), Known(False)


def signature(value: Any) -> object:
    """Equal for two objects only if no program can tell them apart by reading them."""
    kind = type(value)
    if kind in (bool, int, str, range):
        return kind, value
    if kind is float:
        return kind, value.hex()
    if kind in (list, set, frozenset) or is_tuple_class(kind):
        return kind, *map(signature, value)
    if kind is dict:
        return kind, *map(signature, value.items())
    if kind is np.ndarray and value.dtype != object:
        return kind, value.dtype.str, value.shape, value.tobytes()
    return id(value)


def as_number(value: Value) -> Number | None:
    if not isinstance(value, Known):
        return value if isinstance(value, Number) else None
    shape = number_shape(type(value.value))
    if shape is None or (shape.kind == Kind.INT and not -(2**63) <= value.value < 2**63):
        return None
    plain = float(value.value) if shape.kind == Kind.FLOAT else int(value.value)
    return Number(shape.kind, shape.kind.llvm(plain), shape.enum, shape.numpy)


@_per_type
def number_shape(kind: Any) -> Number | None:
    """numpy's narrower types wrap round or lose digits, and are not listed."""
    for numpy, kinds in enumerate(((bool, int, float), (np.bool_, np.int64, np.float64))):
        if kind in kinds:
            return Number((Kind.BOOL, Kind.INT, Kind.FLOAT)[kinds.index(kind)], numpy=bool(numpy))
    if issubclass(kind, IntEnum) and _behaves_like(kind, int):
        return Number(Kind.INT, enum=kind)
    return None


@_per_type
def is_tuple_class(kind: Any) -> bool:
    is_named = issubclass(kind, tuple) and hasattr(kind, "_fields") and not kind.__dictoffset__
    return kind is tuple or (is_named and _behaves_like(kind, tuple))


def _behaves_like(kind: type, base: type) -> bool:
    """Whether a subclass leaves every operator as it is."""
    harmless = {"class", "class_getitem", "dir", "doc", "format", "getnewargs", "init"}
    harmless |= {"init_subclass", "new", "reduce_ex", "repr", "str", "subclasshook"}
    special = {name for name in (*dir(int), *dir(tuple)) if name.startswith("__")}
    return all(
        getattr(kind, name, None) is getattr(base, name, None)
        for name in special - {f"__{name}__" for name in harmless}
        if any(name in vars(each) for each in kind.__mro__)
    )


def as_tuple(value: Value) -> Record | None:
    """A tuple whose length is known."""
    if isinstance(value, Known) and is_tuple_class(type(value.value)):
        is_short = len(value.value) <= LONGEST_OPENED
        return Record(type(value.value), tuple(map(Known, value.value))) if is_short else None
    if not (isinstance(value, Record) and is_tuple_class(value.cls)):
        return None
    size = len(getattr(value.cls, "_fields", value.items))  # `lazy.marked` adds one that is no item
    return value if size == len(value.items) else Record(value.cls, value.items[:size])


def tuple_of(items: Any, cls: Any = tuple) -> Value:
    items = tuple(items)
    if all(isinstance(item, Known) for item in items):
        return Known(tuple.__new__(cls, [item.value for item in items]))
    return Record(cls, items)


def describe(value: Value) -> str:
    """What a value is, for a message."""
    if isinstance(value, Number):
        name = ("bool", "int", "int or float", "float")[value.kind]
        return f"numpy.{name}" if value.numpy else name
    if isinstance(value, Record):
        return str(getattr(value.cls, "_called", value.cls.__name__))
    if not isinstance(value, Known):
        return value.name if isinstance(value, Marker) else type(value).__name__.lower()
    if type(value.value) is int and as_number(value) is None:
        return "an int of more than 64 bits"
    return type(value.value).__name__
