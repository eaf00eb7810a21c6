"""What can be done with a value: its operators and items, and loops over it."""

import operator
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, EnumType
from functools import partial
from types import FunctionType
from typing import Any

from unolab.strategies.framework.compiler.codegen import arithmetic, storage
from unolab.strategies.framework.compiler.codegen.flow import Flow
from unolab.strategies.framework.compiler.codegen.shapes import Shapes
from unolab.strategies.framework.compiler.codegen.values import (
    FALSE,
    INT64,
    LOST,
    NONE,
    Fleeting,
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
    is_tuple_class,
    tuple_of,
)
from unolab.strategies.framework.compiler.library import functions, sequences
from unolab.strategies.framework.compiler.translation import constants

Body = Callable[[Value], object]

OPERATORS: dict[str, Any] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv},
    **{"//": operator.floordiv, "%": operator.mod, "**": operator.pow},
    **{"&": operator.and_, "|": operator.or_, "^": operator.xor},
    **{"<<": operator.lshift, ">>": operator.rshift, "==": operator.eq, "!=": operator.ne},
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
}
UNARY: dict[str, Any] = {"-": operator.neg, "+": operator.pos, "~": operator.invert, "abs": abs}
OF_MAPPINGS = {"+": "__add__", "&": "__and__", "|": "__or__", "-": "__sub__"}
LONGEST_UNROLLED = 3  # of constant tuples


@dataclass(eq=False)
class Generator(Fleeting):
    """Its code is written where it is consumed, with the consumer's code at each `yield`."""

    run: Callable[[Body], object]
    loop: object  # the innermost in which it was made
    is_used: bool = False


class Operators(Flow):
    def __init__(self, arguments: Sequence[Any], shapes: Shapes) -> None:
        super().__init__(arguments, shapes)
        self._tables: dict[int, tuple[Any, Value]] = {}

    def call(self, callee: Value, /, *given: Value, **named: Value) -> Value:
        raise NotImplementedError

    @property
    def is_ours(self) -> bool:
        """Whether the code at hand is unolab's own, which may use private names."""
        raise NotImplementedError

    @property
    def is_library(self) -> bool:
        raise NotImplementedError

    def fold(self, function: Any, *values: Any, **named: Any) -> Value:
        """Let Python itself work out what is known beforehand."""
        try:
            with warnings.catch_warnings(action="ignore"):
                keywords = {name: each.value for name, each in named.items()}
                return Known(function(*(each.value for each in values), **keywords))
        except Exception:
            self.doubt()

    def refusal(self, what: str, *values: Value) -> Refusal:
        if any(value == NONE for value in values):  # on a path that may never be taken
            self.doubt()
        return Refusal(f"{what} does not compile for {' and '.join(map(describe, values))}")

    def stored(self, value: Value, tuples: bool = False) -> Value:
        """A constant container as one of the library's."""
        if not isinstance(value, Known):
            return value
        held, kind = value.value, type(value.value)
        is_table = tuples and (is_tuple_class(kind) or kind is EnumType)
        if not is_table and kind not in constants.CONTAINERS:
            return value
        if id(held) not in self._tables:
            make = constants.table if is_table else constants.container
            self._tables[id(held)] = held, make(self, held)
        return self._tables[id(held)][1]

    def special(self, value: Value, name: str, what: str, *given: Value) -> Value:
        """Call a special method of one of our classes."""
        value = self.stored(value, tuples=True)
        method = getattr(value.cls, name, None) if isinstance(value, Record) else None
        if not isinstance(method, FunctionType):
            raise self.refusal(what, value)
        return self.call(Known(method), value, *given)

    def truth(self, value: Value) -> Value:
        def of(value: Value) -> Value:
            if isinstance(value, Known):
                return self.fold(bool, value)
            if isinstance(value, Number):
                return arithmetic.truth(self, value)
            if isinstance(value, Record) and hasattr(value.cls, "__bool__"):
                return self.special(value, "__bool__", "a test")
            return self.truth(self.length(value))

        return self.split(of, value)

    def negated(self, value: Value) -> Value:
        value = self.truth(value)
        if isinstance(value, Number):
            return Number(Kind.BOOL, self.builder.not_(value.code))
        return self.fold(operator.not_, value)

    def length(self, value: Value) -> Value:
        if isinstance(value, Known):
            return self.fold(len, value)
        if isinstance(value, Memory):
            return Known(value.dtype.shape[0])
        items = as_tuple(value)
        return Known(len(items.items)) if items else self.special(value, "__len__", "len")

    def unary(self, symbol: str, value: Value) -> Value:
        if isinstance(value, Known):
            return self.fold(UNARY[symbol], value)
        if not isinstance(value, Number):
            raise self.refusal(f"`{symbol}`", value)
        return arithmetic.unary(self, symbol, value)

    def binary(self, symbol: str, left: Value, right: Value) -> Value:
        if isinstance(left, Known) and isinstance(right, Known):
            return self.fold(OPERATORS[symbol], left, right)
        a, b = as_number(left), as_number(right)
        if a and b:
            if symbol == "**" and max(a.kind, b.kind) <= Kind.INT and not (a.numpy or b.numpy):
                return self.call(Known(functions.whole_power), left, right)
            return arithmetic.binary(self, symbol, a, b)
        if symbol == "+" and (ours := as_tuple(left)) and (theirs := as_tuple(right)):
            return tuple_of(ours.items + theirs.items)
        if symbol == "+" and _family(left) == _family(right) in (tuple, list):
            return self.call(Known(sequences.concatenated), left, right)
        for items, times in ((left, right), (right, left)):
            if symbol == "*" and _family(items) in (tuple, list) and _family(times) is float:
                return self.call(Known(sequences.repeated), items, times)
        if symbol in OF_MAPPINGS and not (a or b) and not as_tuple(left):
            return self.special(left, OF_MAPPINGS[symbol], f"`{symbol}`", right)
        raise self.refusal(f"`{symbol}`", left, right)

    def in_place(self, symbol: str, left: Value, right: Value) -> Value:
        if as_number(left) or _family(left) in (tuple, object):
            return self.binary(symbol, left, right)
        if symbol == "|" and isinstance(left, Record) and hasattr(left.cls, "__ior__"):
            return self.special(left, "__ior__", "`|=`", right)
        if symbol != "+" or _family(left) is not list:
            raise Refusal(
                f"`{symbol}=` does not compile for {describe(left)}: write `a = a {symbol} b`"
            )
        return self.special(left, "__iadd__", "`+=`", right)

    def compare(self, symbol: str, left: Value, right: Value) -> Value:
        if isinstance(left, Known) and isinstance(right, Known):
            return self.fold(OPERATORS[symbol], left, right)
        if (a := as_number(left)) and (b := as_number(right)):
            return arithmetic.compare(self, symbol, a, b)
        families = {_family(left), _family(right)}
        if symbol in ("==", "!=") and len(families) == 2 and None not in families:
            return Known(symbol == "!=")
        if symbol in ("==", "!=") and NONE in (left, right):
            raise Refusal(f"`{symbol} None` does not compile here: write `is None`")
        if families not in ({tuple}, {list}):
            raise self.refusal(f"`{symbol}`", left, right)
        if (ours := as_tuple(left)) and (theirs := as_tuple(right)):
            return self._compare_items(symbol, ours.items, theirs.items)
        if symbol not in ("==", "!="):
            return self.call(Known(sequences.ordered), left, right, Known(OPERATORS[symbol]))
        is_equal = self.call(Known(sequences.equal), left, right)
        return is_equal if symbol == "==" else self.negated(is_equal)

    def same(self, left: Value, right: Value) -> Value:
        """Equality as containers test it."""
        if (number := as_number(left)) and number.kind > Kind.INT:
            self.require(self.builder.fcmp_ordered("==", number.code, number.code))
        return self.truth(self.compare("==", left, right))

    def hashable(self, item: Value) -> None:
        if isinstance(item, Known):
            self.fold(hash, item)
        elif items := as_tuple(item):
            for each in items.items:
                self.split(self.hashable, each)
        elif _family(item) is tuple:
            self.iterate(item, partial(self.split, self.hashable))
        elif not isinstance(item, Number):
            raise self.refusal("a key", item)

    def identical(self, left: Value, right: Value) -> Value:
        for one, other in ((left, right), (right, left)):
            if not (isinstance(one, Known) and _is_unique(one.value)) or other == LOST:
                continue
            if isinstance(other, Known):
                return Known(one.value is other.value)
            a, b = as_number(one), as_number(other)
            if not (a and b) or b.numpy or (a.kind == Kind.BOOL) != (b.kind == Kind.BOOL):
                return FALSE
        if (a := as_number(left)) and (b := as_number(right)) and not (a.numpy or b.numpy):  # noqa: SIM102
            if a.kind == b.kind == Kind.BOOL or (a.enum and a.enum is b.enum):
                return arithmetic.compare(self, "==", a, b)
        raise Refusal(f"`is` does not compile for {describe(left)}: write `==`")

    def contains(self, items: Value, wanted: Value) -> Value:
        if isinstance(items, Known) and isinstance(wanted, Known):
            return self.fold(operator.contains, items, wanted)
        if as_tuple(items) or isinstance(items, Generator):
            return self.call(Known(sequences.Sequence.__contains__), items, wanted)
        if isinstance(items, Known) and isinstance(items.value, type):
            raise self.refusal("`in`", items)
        return self.truth(self.special(items, "__contains__", "`in`", wanted))

    def index(self, value: Value) -> Any:
        """The code of an int."""
        number = as_number(value)
        if not number or (number.numpy and number.kind == Kind.BOOL):
            raise self.refusal("an index", value)
        return arithmetic.as_int(self, number)

    def place_in(self, index: Value, length: Any) -> Any:
        builder, code = self.builder, self.index(index)
        is_from_end = builder.icmp_signed("<", code, INT64(0))
        code = builder.select(is_from_end, builder.add(code, length), code)
        self.require(builder.icmp_unsigned("<", code, length))
        return code

    def item(self, items: Value, index: Value) -> Value:
        is_copy = _family(items) is list and type(getattr(index, "value", None)) is slice
        if isinstance(items, Known) and isinstance(index, Known) and not is_copy:
            return self.fold(operator.getitem, items, index)
        if isinstance(items, Memory):  # our own code keeps within the engine's arrays
            if isinstance(index, Known) and index.value == slice(None):
                return Record(sequences.Tuple, (items, Known(0), self.length(items)))
            return storage.item_of(self, items, self.index(index))
        if isinstance(items, Known) and isinstance(items.value, type):
            raise self.refusal("`[]`", items)
        if not (isinstance(items, Record) and as_tuple(items)):
            return self.special(items, "__getitem__", "`[]`", index)
        if isinstance(index, Known):
            found: Any = self.fold(operator.getitem, Known(items.items), index)
            return tuple_of(found.value) if isinstance(found.value, tuple) else found.value
        if isinstance(index, Record):
            return self.item(self.call(Known(tuple), items), index)
        cases = {place: partial(_itself, each) for place, each in enumerate(items.items)}
        return self.switch(self.place_in(index, INT64(len(cases))), {**cases})

    def iterator(self, items: Value) -> Value:
        """A generator, or a tuple that is taken item by item."""
        short = as_tuple(items)
        is_unrolled = short and (short is items or len(short.items) <= LONGEST_UNROLLED)
        if is_unrolled or isinstance(items, Generator):
            return items
        return self.special(items, "__iter__", "a loop")

    def iterate(self, items: Value, body: Body) -> None:
        def over(items: Value) -> None:
            source = self.iterator(items)
            if isinstance(source, Generator):
                if source.is_used or source.loop is not self.innermost_loop:
                    raise Refusal("a generator may be used twice: make it a list")
                source.is_used = True
                source.run(body)
                return
            place = self.place
            try:
                for index, item in enumerate((as_tuple(source) or Record(tuple, ())).items):
                    self.place = self.place_of(index)
                    body(item)
                    self.place = place
            finally:
                self.place = place

        self.split(over, items)

    def _compare_items(self, symbol: str, ours: Any, theirs: Any) -> Value:
        if not ours or not theirs:
            return Known(OPERATORS[symbol](len(ours), len(theirs)))

        def differ() -> Value:
            if symbol in ("==", "!="):
                return Known(symbol == "!=")
            return self.split(partial(self.compare, symbol), ours[0], theirs[0])

        rest = partial(self._compare_items, symbol, ours[1:], theirs[1:])
        return self.branch(self.split(self.same, ours[0], theirs[0]), rest, differ)


def _itself(value: Value) -> Value:
    return value


def _is_unique(value: object) -> bool:
    """Whether `is` means the same in every implementation."""
    return value is None or type(value) is object or isinstance(value, bool | Enum | type)


def _family(value: Value) -> type | None:
    """Values of two families are never equal. Python's numbers are `float`; None is no family."""
    if number := as_number(value):
        return None if number.numpy else float
    if isinstance(value, Record):
        if is_tuple_class(value.cls) or value.cls is sequences.Tuple:
            return tuple
        return list if issubclass(value.cls, sequences.AnyList) else None
    kind = type(value.value) if isinstance(value, Known) else Value
    if is_tuple_class(kind) or kind is list:
        return list if kind is list else tuple
    is_plain_enum = issubclass(kind, Enum) and kind.__eq__ in (object.__eq__, str.__eq__)
    return object if kind in (str, type(None)) or is_plain_enum else None
