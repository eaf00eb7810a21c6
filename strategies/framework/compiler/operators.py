"""The layer of the translator that applies Python's operators to values, and loops over them.

Each operation tries the same three ways in turn. If all its operands are known, Python works it out
at once, which is called *folding*. Numbers go to `arithmetic.py`, and tuples of a known length are
handled item by item. Anything else must be an object of one of unolab's classes, such as the list
of `library/` or the view's `Cards`, and its special method is inlined.

An `Either` is a value whose type shows only in play (see `values.py`). Unless a docstring says
otherwise, an operand is never one, because the caller has used `split` to take each type in turn.
A *doubt* leaves one decision to the interpreter, and a *refusal* gives up compiling the class.
"""

import collections
import operator
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, EnumType
from functools import cached_property, partial
from types import FunctionType, NoneType
from typing import Any

import numpy as np

from unolab.strategies.framework.compiler.library import functions, mappings, sequences
from unolab.strategies.framework.compiler.shapes import sort_of
from unolab.strategies.framework.compiler.storage import Storage
from unolab.strategies.framework.compiler.values import (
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
    class_of,
    describe,
    is_plain,
    is_tuple_class,
    tuple_of,
)

Body = Callable[[Value], object]  # It translates the body of a loop, for one item.

OPERATORS = "+ - * / // % ** & | ^ << >> == != < <= > >=".split()  # noqa: SIM905
# On a number, each unary operator is this binary one with this right operand.
UNARY = {"-": ("*", -1), "+": ("*", 1), "~": ("^", -1)}

DICTS: dict[type, type] = {dict: mappings.Dict, collections.Counter: mappings.Counter}
CONTAINERS = (list, set, frozenset, range, np.ndarray, *DICTS)
COUNTERS = collections.Counter, mappings.Counter
LONGEST_UNROLLED = 3  # A loop over a longer constant tuple reads its items from a table.
LONGEST_ROW = 4  # A longer tuple within a table is pointed to, so that it is not read whole.
# Compiling larger constants takes seconds. Compiled code also has few slots to look a key up by, so
# with more keys the interpreter is faster.
MAX_CONSTANT_ITEMS, MAX_CONSTANT_KEYS = 20_000, 2_000


@dataclass(eq=False)
class Generator(Fleeting):
    """A generator, which is translated at the loop that consumes it.

    `run` translates its code, with the loop's body in place of each `yield`. That is right only if
    it is consumed once, so `iterate` refuses a second use, and a use within a loop other than the
    `loop` in which it was made.
    """

    run: Callable[[Body], object]
    loop: object
    is_used: bool = False


class Operators(Storage):
    """Adds Python's operators, indexing and iteration to the translator."""

    call_value: Callable[..., Value]  # The layer in `calls.py` has this method.
    _constant_items = 0

    @cached_property
    def _tables(self) -> dict[int, tuple[Any, Value]]:
        """The stored constants, by id. Each is kept alive here, so that its id is not reused."""
        return {}

    def fold(self, function: Any, *values: Any, **named: Any) -> Value:
        """Call a function on known values now. If it raises an exception, this path is a doubt."""
        try:
            with warnings.catch_warnings(action="ignore"):
                keywords = {name: each.value for name, each in named.items()}
                return Known(function(*(each.value for each in values), **keywords))
        except Exception:
            self.doubt()

    def fold_operator(self, symbol: str, *operands: Value) -> Value:
        """Have Python apply a unary or a binary operator to known values now."""
        expression = f"{symbol}a" if len(operands) == 1 else f"a {symbol} b"
        return self.fold(lambda a, b=None: eval(expression), *operands)

    def inline(self, function: Any, *given: Value) -> Value:
        """Translate a call of a Python function, such as `list` or one of the library's."""
        return self.call_value(Known(function), *given)

    def stored(self, value: Value, tuples: bool = False) -> Value:
        """Return a known container as one of the library's, so that it can be read during play.

        With `tuples`, a tuple or an enum's class counts too. Any other value is returned as it is.
        """
        if not isinstance(value, Known):
            return value
        held, kind = value.value, type(value.value)
        if kind in CONTAINERS or (tuples and (is_tuple_class(kind) or kind is EnumType)):
            if id(held) not in self._tables:
                self._tables[id(held)] = held, self._container(held)
            return self._tables[id(held)][1]
        return value

    def special(self, value: Value, name: str, what: str, *given: Value) -> Value:
        """Inline a special method, such as `__len__`. Without one, `what` is refused."""
        # An enum's class is a tuple only to a loop. Its `in` and `[]` mean something else.
        value = self.stored(value, tuples=not given or class_of(value) is not EnumType)
        method = getattr(value.cls, name, None) if isinstance(value, Record) else None
        if not isinstance(method, FunctionType):
            raise self.refusal(what, value)
        return self.inline(method, value, *given)

    def truth(self, value: Value) -> Value:
        """Translate `bool(value)`, for an `Either` too."""

        def of(value: Value) -> Value:
            if isinstance(value, Known):
                return self.fold(bool, value)
            if isinstance(value, Number):
                if value.kind != Kind.BOOL:
                    value = self.compare_numbers("!=", value, Number(Kind.INT, INT64(0)))
                return Number(Kind.BOOL, value.code)  # It is Python's bool, and not NumPy's.
            if isinstance(value, Record) and hasattr(value.cls, "__bool__"):
                return self.special(value, "__bool__", "a test")
            if isinstance(value, Generator):
                raise Refusal("a generator always counts as true: write any(...)")
            return self.truth(self.length(value))

        return self.split(of, value)

    def negated(self, value: Value) -> Value:
        """Translate `not value`, for an `Either` too."""
        value = self.truth(value)
        if isinstance(value, Number):
            return Number(Kind.BOOL, self.not_(value.code))
        return self.fold(operator.not_, value)

    def short_circuit(self, is_or: bool, operands: Sequence[Callable[[], Value]]) -> Value:
        """Translate `a or b or ...`, or else `a and b and ...`, from an action for each operand."""
        first = operands[0]()
        if len(operands) == 1:
            return first
        # A bool that ends the chain can only be True for `or`, and False for `and`.
        ending = Known(is_or) if first == Number(Kind.BOOL) else first
        stop, go_on = lambda: ending, partial(self.short_circuit, is_or, operands[1:])
        return self.branch_on(self.truth(first), *((stop, go_on) if is_or else (go_on, stop)))

    def length(self, value: Value) -> Value:
        """Translate `len(value)`."""
        if isinstance(value, Known):
            return self.fold(len, value)
        if isinstance(value, Memory):
            return Known(value.dtype.shape[0])
        items = as_tuple(value)
        return Known(len(items.items)) if items else self.special(value, "__len__", "len")

    def unary(self, symbol: str, value: Value) -> Value:
        """Translate `-value`, `+value` or `~value`."""
        binary, operand = UNARY[symbol]
        if isinstance(value, Known):
            return self.fold_operator(symbol, value)
        number = self.number(value, f"`{symbol}`")
        if number.kind == Kind.BOOL and number.numpy:
            raise Refusal(f"`{symbol}` means something else for numpy's bools: use bool()")
        return self.binary(binary, number, Known(operand))

    def binary(self, symbol: str, left: Value, right: Value) -> Value:
        """Translate an arithmetic or bitwise operator, on numbers, tuples or lists."""
        if isinstance(left, Known) and isinstance(right, Known):
            return self.fold_operator(symbol, left, right)
        a, b = as_number(left), as_number(right)
        if a and b:
            if symbol == "**" and max(a.kind, b.kind) <= Kind.INT and not (a.numpy or b.numpy):
                return self.inline(functions.whole_power, left, right)
            return self.calculate(symbol, a, b)
        if symbol == "+" and (ours := as_tuple(left)) and (theirs := as_tuple(right)):
            return tuple_of(ours.items + theirs.items)
        if symbol == "+" and _family(left) == _family(right) in (tuple, list):
            return self.inline(sequences.concatenated, left, right)
        if symbol in "+-" and class_of(left) in COUNTERS and class_of(right) in COUNTERS:
            return self.inline(mappings.combined, left, right, Known(symbol == "+"))
        for items, times in ((left, right), (right, left)):
            if symbol == "*" and _family(items) in (tuple, list) and _family(times) is float:
                return self.inline(sequences.repeated, items, times)
        raise self.refusal(f"`{symbol}`", left, right)

    def in_place(self, symbol: str, left: Value, right: Value) -> Value:
        """Translate `left += right` and the like, and return what is then assigned."""
        if as_number(left) or _family(left) in (tuple, object):
            return self.binary(symbol, left, right)
        if symbol != "+" or _family(left) is not list:
            refusal = self.refusal(f"`{symbol}=`", left)
            raise Refusal(f"{refusal}: write `a = a {symbol} b`")
        return self.special(left, "__iadd__", "`+=`", right)

    def compare(self, symbol: str, left: Value, right: Value) -> Value:
        """Translate `==`, `<` and the like, on numbers, tuples or lists."""
        if isinstance(left, Known) and isinstance(right, Known):
            return self.fold_operator(symbol, left, right)
        if (a := as_number(left)) and (b := as_number(right)):
            return self.compare_numbers(symbol, a, b)
        if symbol == "!=":
            return self.negated(self.compare("==", left, right))
        families = {_family(left), _family(right)}
        if symbol == "==" and len(families) == 2 and None not in families:
            return FALSE
        if symbol == "==" and NONE in (left, right):
            raise Refusal("comparing with None does not compile here: write `is None`")
        if families not in ({tuple}, {list}):
            raise self.refusal("a comparison", left, right)
        if (ours := as_tuple(left)) and (theirs := as_tuple(right)):
            return self._compare_items(symbol, ours.items, theirs.items)
        return self.inline(sequences.compared, left, right, Known(symbol))

    def same(self, left: Value, right: Value) -> Value:
        """Test equality as containers do. They find a NaN by its identity, so a NaN is a doubt."""
        if (number := as_number(left)) and number.kind > Kind.INT:
            self.require(self.fcmp_ordered("==", number.code, number.code))
        return self.truth(self.compare("==", left, right))

    def identical(self, left: Value, right: Value) -> Value:
        """Translate `left is right`, where the answer does not depend on CPython's caches."""
        a, b = as_number(left), as_number(right)
        are_alike = a and b and not (a.numpy or b.numpy) and sort_of(a) == sort_of(b)
        if (_is_unique(left) or _is_unique(right)) and LOST not in (left, right):
            if isinstance(left, Known) and isinstance(right, Known):
                return Known(left.value is right.value)
            if not are_alike:
                return FALSE
        if a and b and are_alike and (a.kind == Kind.BOOL or (a.is_member and a.enum is b.enum)):
            return self.compare_numbers("==", a, b)
        raise Refusal(f"`is` does not compile for {describe(left)}: write `==`")

    def contains(self, items: Value, wanted: Value) -> Value:
        """Translate `wanted in items`."""
        if isinstance(items, Known) and isinstance(wanted, Known):
            return self.fold(operator.contains, items, wanted)
        if as_tuple(items) or isinstance(items, Generator):
            return self.inline(sequences.Sequence.__contains__, items, wanted)
        return self.truth(self.special(items, "__contains__", "`in`", wanted))

    def item(self, items: Value, index: Value) -> Value:
        """Translate `items[index]`, for a slice too."""
        is_slice = class_of(index) is slice
        is_copy = is_slice and _family(items) is list  # A list's copy may be changed later.
        if isinstance(items, Known) and isinstance(index, Known) and not is_copy:
            return self.fold(operator.getitem, items, index)
        if isinstance(items, Memory):  # Only our code sees it, and that slices only with `[:]`.
            if is_slice:
                return Record(sequences.Tuple, (items, Known(0), self.length(items)))
            return self.item_of(items, index)
        if not (isinstance(items, Record) and as_tuple(items)):
            return self.special(items, "__getitem__", "`[]`", index)
        if isinstance(index, Known):
            picked: Any = self.fold(operator.getitem, Known(items.items), index)
            return tuple_of(picked.value) if is_slice else picked.value
        if is_slice:  # It is one whose ends are not known.
            return self.item(self.inline(tuple, items), index)
        cases = {place: lambda each=each: each for place, each in enumerate(items.items)}
        return self.switch_on(self.from_start(index, Known(len(cases))).code, cases)

    def iterator(self, items: Value) -> Any:
        """Translate `iter(items)`. It gives a `Generator`, or a tuple whose loop is unrolled."""
        short = as_tuple(items)
        if short and (short is items or len(short.items) <= LONGEST_UNROLLED):
            return short
        return items if isinstance(items, Generator) else self.special(items, "__iter__", "a loop")

    def iterate(self, items: Value, body: Body) -> None:
        """Translate a loop over some items, which may be an `Either`."""

        def over(items: Value) -> None:
            source, place = self.iterator(items), self.place
            if isinstance(source, Generator):
                if source.is_used or source.loop is not self.innermost_loop:
                    raise Refusal("a generator may be used twice: make it a list")
                source.is_used = True
                source.run(body)
                return
            for index, item in enumerate(source.items):
                self.place = self.place_of(index)  # Each copy of the body has types of its own.
                try:
                    body(item)
                finally:
                    self.place = place

        self.split(over, items)

    def _compare_items(self, symbol: str, ours: Any, theirs: Any) -> Value:
        """Compare two tuples of known lengths, by their first items that differ."""
        if not ours or not theirs:
            return self.compare(symbol, Known(len(ours)), Known(len(theirs)))

        def differ() -> Value:
            if symbol == "==":
                return FALSE
            return self.split(partial(self.compare, symbol), ours[0], theirs[0])

        rest = partial(self._compare_items, symbol, ours[1:], theirs[1:])
        return self.branch_on(self.split(self.same, ours[0], theirs[0]), rest, differ)

    def _container(self, held: Any) -> Value:
        """Store a constant container, and return the library's read-only form of it."""
        kind = type(held)
        if kind is range:
            return Record(sequences.Range, tuple(map(Known, (held.start, held.stop, held.step))))
        if kind is np.ndarray:
            cells = self.constant_array(held)
            return Record(sequences.Array, (cells, Known(0), Known(held.shape)))
        if kind not in CONTAINERS:
            return self._table(held)
        if kind is list:
            return self._table(held, sequences.ConstantList)
        if len(held) > MAX_CONSTANT_KEYS:
            raise Refusal(f"a constant has more than {MAX_CONSTANT_KEYS:,} keys: use a NumPy array")
        starts: Any = self.fold(mappings.starts_for, Known(held))
        keyed = self._table(held), self.constant_array(starts.value), Known(())
        if kind in DICTS:
            return Record(DICTS[kind], (*keyed, self._table(held.values())))
        return Record(mappings.ConstantSet, keyed)

    def _table(self, items: Any, kind: type = sequences.Tuple) -> Value:
        """Store constant items, and return them as the library's tuple, or as another `Stretch`."""
        cells = self.constants(list(map(self._table_item, items)))
        return Record(kind, (cells, Known(0), Known(len(items))))

    def _table_item(self, item: Any) -> Value:
        self._constant_items += 1
        if self._constant_items > MAX_CONSTANT_ITEMS:
            raise Refusal(f"constants hold over {MAX_CONSTANT_ITEMS:,} items: use a NumPy array")
        if type(item) is tuple and len(item) <= LONGEST_ROW:
            return tuple_of(map(self._table_item, item))
        return self._container(item) if type(item) in (tuple, *CONTAINERS) else Known(item)


def _is_unique(value: Value) -> bool:
    """Return whether a value is known, and is the only object that equals it, as None is."""
    kind = class_of(value)
    return kind is object or issubclass(kind, bool | Enum | type | NoneType)


def _family(value: Value) -> type | None:
    """Return a value's family. Values of two different families are never equal.

    The families are `float` for Python's numbers, `tuple`, `list`, and `object` for strings, plain
    enums and None. Anything else has no family, because it could equal anything.
    """
    if number := as_number(value):
        return None if number.numpy else float
    kind = class_of(value)
    if is_tuple_class(kind) or kind is sequences.Tuple:
        return tuple
    if kind is list or issubclass(kind, sequences.AnyList):
        return list
    is_enum = issubclass(kind, Enum) and kind.__eq__ in (object.__eq__, str.__eq__)
    return object if kind in (str, NoneType) or (is_enum and is_plain(kind)) else None
