"""The library's replacements for built-in functions, and for some of `math`.

`@replaces(original)` has the translator inline a function wherever `original` is called.

Python's `enumerate`, `zip` and their like take hold of their arguments at once, but read the items
later. So each replacement for those is a plain function, which returns a generator.

This code is translated and never run. Raising any exception in it is a *doubt*, which leaves the
decision to the interpreter, and `refuse` gives up compiling the class. `__init__.py` has the rules.
"""

import collections
import math
import sys
from collections.abc import Iterator
from typing import Any

from unolab.engine.cards import CARDS
from unolab.engine.decisions import each_option
from unolab.engine.observation import history, lazy, view
from unolab.strategies.framework.compiler.library.mappings import (
    Counter,
    DefaultDict,
    Dict,
    Set,
    empty,
    filled,
    in_any_order,
)
from unolab.strategies.framework.compiler.library.primitives import (
    NOT_GIVEN,
    Doubt,
    c_function,
    compare,
    index,
    refuse,
    replaces,
    same,
    to_whole,
    type_name,
)
from unolab.strategies.framework.compiler.library.sequences import (
    Array,
    Range,
    Sequence,
    Tuple,
)
from unolab.strategies.framework.compiler.values import Method

SUM_IS_COMPENSATED = sys.version_info >= (3, 12)
PLAIN = "int", "float", "int or float"  # These are the names of Python's own numbers, but bool.

# Containers


@replaces(list)
def _list(items: Any = (), /) -> Any:
    return [*items]


@replaces(tuple)
def _tuple(items: Any = (), /) -> Any:
    if isinstance(items, Tuple):
        return items
    copy = _list(items)
    return Tuple(copy._buffer, 0, len(copy))


@replaces(range)
def _range(first: int, stop: int = NOT_GIVEN, step: int = 1, /) -> Range:
    if stop is NOT_GIVEN:
        return Range(0, index(first), 1)
    if not step:
        raise ValueError
    return Range(index(first), index(stop), index(step))


@replaces(set)
def _set(items: Any = (), /) -> Any:
    found = empty(Set)
    found.update(items)
    return found


@replaces(dict)
def _dict(pairs: Any = (), /) -> Any:
    return filled(Dict, pairs)


@replaces(dict.fromkeys)
def _from_keys(keys: Any, value: Any = None, /) -> Any:
    return {key: value for key in keys}  # noqa: C420


@replaces(collections.Counter)
def _counter(items: Any = (), /) -> Any:
    if isinstance(items, view.Cards):  # They are counted already.
        pile = items._pile
        return filled(Counter, ((CARDS[f], pile.counts[f]) for f in each_option(pile.faces)))
    if isinstance(items, Dict):
        return filled(Counter, items)
    found = filled(Counter)
    found.update(items)
    return found


@replaces(collections.defaultdict)
def _default_dict(factory: Any, /) -> Any:
    if type_name(factory) not in ("type", "function", "closure"):
        refuse("a defaultdict compiles with a function or a class")
    return empty(DefaultDict, [], factory)


@replaces(sorted)
def _sorted(items: Any, /, *, key: Any = None, reverse: bool = False) -> Any:
    found = _list(in_any_order(items) if key is None else items)
    found.sort(key=key, reverse=reverse)
    return found


# Iterators


@replaces(iter)
def _iter(items: Any, /) -> Any:
    return (item for item in items)


@replaces(next)
def _next(items: Any, default: Any = NOT_GIVEN, /) -> Any:
    if type_name(items) != "generator":
        refuse("next compiles on a generator")
    for item in items:
        return item
    if default is NOT_GIVEN:
        raise StopIteration
    return default


@replaces(reversed)
def _reversed(items: Any, /) -> Any:
    sequence = _indexable(items)
    return _backwards(sequence, len(sequence) - 1)


def _backwards(items: Any, place: int) -> Iterator[Any]:
    while 0 <= place < len(items):
        yield items._at(place)
        place -= 1


@replaces(enumerate)
def _enumerate(iterable: Any, start: int = 0) -> Any:
    return _numbered(iter(iterable), index(start))


def _numbered(items: Any, number: int) -> Iterator[Any]:
    for item in items:
        yield number, item
        number += 1


@replaces(zip)
def _zip(first: Any, second: Any, /, *, strict: bool = False) -> Any:
    """Loop over the first argument, and index the second, since only one generator can run."""
    second = tuple(second) if isinstance(second, view.Cards) else _indexable(second)
    return _side_by_side(iter(first), second, strict)


def _indexable(items: Any) -> Any:
    """Return a sequence as one of the library's. A tuple of a known length or an enum is copied."""
    if isinstance(items, (Sequence, Array)):
        return items
    if not isinstance(items, tuple) and type_name(items) != "EnumType":
        refuse("`reversed` and the second argument of `zip` compile with a tuple or a list")
    return tuple(iter(items))


def _side_by_side(first: Any, second: Any, strict: bool) -> Iterator[Any]:
    place = 0
    for item in first:
        if place >= len(second) and not strict:
            return
        yield item, second[place]  # A strict zip fails here if the second is shorter.
        place += 1
    if strict and place < len(second):
        raise ValueError


@replaces(map)
def _map(function: Any, items: Any, /) -> Any:
    return (function(item) for item in items)


@replaces(filter)
def _filter(test: Any, items: Any, /) -> Any:
    return (item for item in items if (item if test is None else test(item)))


# Reductions


@replaces(any)
def _any(items: Any, /) -> bool:
    for item in in_any_order(items):  # noqa: SIM110
        if item:
            return True
    return False


@replaces(all)
def _all(items: Any, /) -> bool:
    return not any(not item for item in in_any_order(items))


@replaces(sum)
def _sum(items: Any, /, start: Any = 0) -> Any:
    """Add up items as this version of Python does.

    From 3.12, Python keeps what is `lost` in rounding and adds it at the end, by Neumaier's method.
    It surely does so between two floats. What it does at an int, or once it has met an enum, one of
    NumPy's numbers or a bool as the start, varies. A loss in any of those cases is a doubt.
    """
    # The unary plus rejects a start that is not a number, and turns a bool into an int.
    total, lost = +start, 0.0
    has_float, is_plain = _is_float(start), type_name(start) in PLAIN
    for item in items:
        before, total = total, total + item
        if SUM_IS_COMPENSATED:
            if type_name(item) not in ("bool", *PLAIN):
                is_plain = False
            if type_name(total) in ("float", "int or float"):
                big, small = (before, item) if abs(before) >= abs(item) else (item, before)
                if error := (float(big) - total) + small:
                    if not (has_float and _is_float(item)):
                        raise Doubt
                    lost += error
                has_float = has_float or _is_float(item)
            if lost and not is_plain:
                raise Doubt
    return total + lost if lost and math.isfinite(lost) else total


def _is_float(number: Any) -> Any:
    """Return whether a number is surely one of Python's floats."""
    name = type_name(number)
    return name == "float" or (name == "int or float" and abs(number) % 1 != 0)


def _extreme(beats: str) -> Any:
    """Return a function that finds the first item that no later one beats, by `>` or `<`."""

    def max_or_min(first: Any, /, *more: Any, key: Any = None, default: Any = NOT_GIVEN) -> Any:
        if more and default is not NOT_GIVEN:
            raise TypeError
        if more and key is None:
            for item in more:
                first = item if compare(beats, item, first) else first
            return first
        items = (first, *more) if more else in_any_order(first) if key is None else first
        is_empty = True
        for item in items:
            rank = item if key is None else key(item)
            if isinstance(first, Set):
                same(rank, rank)  # This is a doubt for a NaN, with which the order would matter.
            if is_empty or compare(beats, rank, top):  # type: ignore[has-type]  # noqa: F821
                best, top, is_empty = item, rank, False  # noqa: F841
        if not is_empty:
            return best
        if default is NOT_GIVEN:
            raise ValueError
        return default

    return max_or_min


replaces(max)(_extreme(">"))
replaces(min)(_extreme("<"))


@replaces(math.prod)
def _prod(items: Any, /, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


# Numbers


@replaces(abs)
def _abs(number: Any, /) -> Any:
    return -number if number < 0 else number + 0  # Adding 0 makes -0.0 positive, and True an int.


@replaces(round)
def _round(number: Any) -> Any:
    return to_whole("rint", number)


@replaces(divmod)
def _divmod(first: Any, second: Any, /) -> Any:
    return first // second, first % second


@replaces(pow)
def _pow(base: Any, exp: Any) -> Any:
    return base**exp


def whole_power(base: int, exponent: int) -> Any:
    """Return `base ** exponent` for two ints, by repeated squaring."""
    if exponent < 0:
        return float(base) ** float(exponent)
    result, base = 1, +base
    while exponent:
        result *= base if exponent & 1 else 1
        exponent >>= 1
        base *= base if exponent else 1
    return result


@replaces(math.log)
def _log(number: Any, base: Any = NOT_GIVEN, /) -> Any:
    natural = c_function("log", number)
    return natural if base is NOT_GIVEN else natural / c_function("log", base)


@replaces(math.comb)
def _comb(n: int, k: int, /) -> Any:
    n, k, ways = index(n), index(k), 1
    if n < 0 or k < 0:
        raise ValueError
    for taken in range(min(k, n - k)):
        ways = ways * (n - taken) // (taken + 1)
    return ways if k <= n else 0


def _replace_in_math(names: str, write: Any) -> None:
    """Replace functions of one number by a primitive that is told the function's name."""

    def replacement(name: str) -> Any:
        return lambda number, /: write(name, number)

    for name in names.split():
        replaces(getattr(math, name))(replacement(name))


_replace_in_math("acos asin atan cos exp expm1 log10 log1p log2 sin sqrt tan tanh", c_function)
_replace_in_math("ceil floor trunc", to_whole)
replaces(math.pow)(lambda base, exponent, /: c_function("pow", base, exponent))
replaces(math.fabs)(lambda number, /: abs(float(+number)))
replaces(math.isfinite)(lambda number, /: math.fabs(number) < math.inf)

# The view


@replaces(lazy.tabulate)
def _tabulate(item: Any, source: Any, start: int, stop: int) -> Tuple:
    return Tuple(Method(item, source), start, stop - start)


@replaces(history.not_kept)
def _not_kept(field: str, limit: str) -> None:
    raise Doubt
