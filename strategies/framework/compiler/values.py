"""What the translator knows about each value of the program that it is compiling.

A `Value` describes a Python object. `Known` holds the object itself. The others give its type, and
their `code` is the LLVM value that will hold its content during play.

`code` does not count for equality. So a value also serves as its own *shape*, which is all that is
known of it before play. Two values are equal if the same instructions would suit both.

The *translator* is the part of the compiler that walks a strategy's source and writes LLVM code.
`__init__.py` explains how it works.
"""

from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache, cached_property
from typing import Any

import numpy as np
from llvmlite import ir

BIT, INT64, DOUBLE = ir.IntType(1), ir.IntType(64), ir.DoubleType()
ADDRESS = ir.IntType(8).as_pointer()
EXACT = 2**53  # A float holds every integer up to here.
LONGEST_OPENED = 128  # A longer constant tuple is a table in memory, and not a value for each item.

# The special names that an enum or a named tuple may define, and still act as its base class does.
HARMLESS = """__annotate__ __annotate_func__ __class_getitem__ __dict__ __doc__ __format__
    __getnewargs__ __init__ __new__ __reduce_ex__ __replace__ __repr__ __str__
    __weakref__""".split()  # noqa: SIM905


class Refusal(Exception):
    """The program uses something that does not compile. The text says what."""


class Kind(IntEnum):
    """The type of a number. Arithmetic on two kinds mostly gives the later one.

    FLOAT is surely a float in Python. REAL is an int on some paths and a float on others, as `x` is
    after `x = 1 if test else 0.5`. Both are held as floats, but a REAL needs checks that no int has
    been rounded.
    """

    BOOL = 0
    INT = 1
    REAL = 2
    FLOAT = 3

    @property
    def llvm(self) -> Any:
        """The LLVM type that holds such a number."""
        return (BIT, INT64, DOUBLE, DOUBLE)[self]


class Value:
    """The base class of all descriptions."""


@dataclass(frozen=True, eq=False)
class Known(Value):
    """A Python object that is the same in every decision, such as a literal or a global."""

    value: Any

    @cached_property
    def _key(self) -> object:
        return content_key(self.value)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Known) or type(self.value) is not type(other.value):
            return False
        return self.value is other.value or self._key == other._key


@dataclass(frozen=True)
class Number(Value):
    """A bool, an int or a float that is computed during play.

    `enum` is the class of which the number is surely a member, as for `card.color`. It is `IntEnum`
    itself if the number is a member on some paths only. `numpy` marks an item of a NumPy array,
    since NumPy's scalars follow rules of their own.
    """

    kind: Kind
    code: Any = field(default=None, compare=False)
    enum: type[IntEnum] | None = None
    numpy: bool = False

    @property
    def is_member(self) -> bool:
        """Whether it is a member of one and the same enum on every path."""
        return self.enum not in (None, IntEnum)


@dataclass(frozen=True)
class Record(Value):
    """A tuple of a known length, or an object of one of unolab's classes, as a value for each item.

    It takes no memory, and cannot be changed. An object's attributes are in the order of its
    class's `__match_args__`, which for a dataclass is that of the fields.

    Despite the name, this is not a NumPy record. Those are described by `Memory`.
    """

    cls: Any
    items: tuple[Value, ...]


@dataclass(frozen=True)
class Either(Value):
    """One of several shapes, such as a card or None. During play, `code` is the index of which."""

    variants: tuple[Value, ...]
    code: Any = field(default=None, compare=False)


@dataclass(frozen=True)
class Pointer(Value):
    """Something that lies in memory, at the address in `code`."""

    code: Any = field(compare=False)


@dataclass(frozen=True)
class Memory(Pointer):
    """A NumPy record, such as the engine's table, or an array within one."""

    dtype: np.dtype[Any]


@dataclass(frozen=True)
class Cells(Pointer):
    """Values of the shape `item`, side by side, such as the items of a constant list."""

    item: Value


@dataclass(frozen=True)
class Buffer(Pointer):
    """The storage of a list that can grow.

    `site` is the place in the program that made it. All the lists that one site makes hold items of
    the same shape, which the class `Shapes` in `shapes.py` finds out.
    """

    site: int


class Fleeting(Value):
    """Something that exists only during translation, such as a local function or a generator.

    It can be passed to a function. It has no form in memory, so it cannot be put in a list or
    picked by an `if`.
    """


@dataclass
class Method:
    """A function that is bound to its first argument. It exists only as the class of a `Record`."""

    _function: Any
    _owner: Any


@dataclass(frozen=True)
class Marker(Value):
    """What a variable holds when it has no value that can be used."""

    name: str


UNSET = Marker("a variable without a value")
LOST = Marker("a function or a generator that depends on the path taken")
NONE, TRUE, FALSE = Known(None), Known(True), Known(False)


def content_key(value: Any) -> object:
    """Return a key that is equal for two objects only if reading them cannot tell them apart."""
    kind = type(value)
    if kind in (bool, int, float, str, range):
        return kind, value.hex() if kind is float else value
    if kind in (list, set, frozenset, dict) or is_tuple_class(kind):
        return kind, *map(content_key, value.items() if kind is dict else value)
    if kind is np.ndarray and value.dtype != object:
        return kind, value.dtype.str, value.shape, value.tobytes()
    return id(value)


def as_number(value: Value) -> Number | None:
    """Return a value as a `Number`, or None if it is not one that fits in 64 bits."""
    if not isinstance(value, Known):
        return value if isinstance(value, Number) else None
    kind: Any = type(value.value)
    shape = number_shape(kind)
    if shape is None or (shape.kind == Kind.INT and not -(2**63) <= value.value < 2**63):
        return None
    plain = float(value.value) if shape.kind == Kind.FLOAT else int(value.value)
    return Number(shape.kind, shape.kind.llvm(plain), shape.enum, shape.numpy)


@cache
def number_shape(kind: Any) -> Number | None:
    """Return the shape of a class's numbers, or None if they do not compile.

    NumPy's types of under 64 bits are left out, because they wrap round or lose digits. So is an
    enum with a member that is not equal to its own `value`.
    """
    if kind in (bool, np.bool_):
        return Number(Kind.BOOL, numpy=kind is not bool)
    if kind in (int, np.int64):
        return Number(Kind.INT, numpy=kind is not int)
    if kind in (float, np.float64):
        return Number(Kind.FLOAT, numpy=kind is not float)
    is_enum = issubclass(kind, IntEnum) and is_plain(kind)
    if is_enum and all(type(member.value) is int and member.value == member for member in kind):
        return Number(Kind.INT, enum=kind)
    return None


def is_tuple_class(kind: Any) -> bool:
    """Return whether a class is `tuple`, or a named tuple that acts exactly like one."""
    # `__dictoffset__` is 0 unless instances have a `__dict__`, in which they could hold more than
    # their items.
    is_named = issubclass(kind, tuple) and hasattr(kind, "_fields") and not kind.__dictoffset__
    return kind is tuple or (is_named and is_plain(kind))


@cache
def is_plain(kind: Any) -> bool:
    """Return whether a subclass of a built-in type adds no special method that could matter.

    Compiled code treats an enum or a named tuple as its base type, so it would ignore an `__iadd__`
    or a `__getattr__`. Any special name that is not known to be harmless therefore counts, unless
    it holds mere data, as `__module__` does. None is not mere data: `__hash__ = None` switches an
    operation off.
    """
    return all(
        name in HARMLESS or not (member is None or callable(member) or hasattr(member, "__get__"))
        for base in kind.__mro__
        if base.__module__ not in ("builtins", "enum", "typing")
        for name, member in vars(base).items()
        if name.startswith("__")
    )


def class_of(value: Value) -> Any:
    """Return the class of a known object, a `Record` or the strategy. Others give `int`."""
    return type(value.value) if isinstance(value, Known) else getattr(value, "cls", int)


def as_tuple(value: Value) -> Record | None:
    """Return a tuple of a known length as a `Record`, or None for any other value."""
    if isinstance(value, Known) and is_tuple_class(kind := type(value.value)):
        is_short = len(value.value) <= LONGEST_OPENED
        return Record(kind, tuple(map(Known, value.value))) if is_short else None
    return value if isinstance(value, Record) and is_tuple_class(value.cls) else None


def tuple_of(items: Any, cls: Any = tuple) -> Value:
    """Return a tuple, or a named tuple, of these values. It is `Known` if all of them are."""
    items = tuple(items)
    if all(isinstance(item, Known) for item in items):
        return Known(tuple.__new__(cls, [item.value for item in items]))
    return Record(cls, items)


def describe(value: Value) -> str:
    """Return the name of a value's type, for a message."""
    if isinstance(value, Number):
        name = ("bool", "int", "int or float", "float")[value.kind]
        return f"numpy.{name}" if value.numpy else name
    if isinstance(value, Marker):
        return value.name
    if not isinstance(value, Known | Record):
        return type(value).__name__.lower()
    if (kind := class_of(value)) is int and as_number(value) is None:
        return "an int of more than 64 bits"
    # A class of `library/` gives the name of the Python type that it stands in for.
    return str(getattr(kind, "_shown_as", kind.__name__))
