"""Built-in functions. Each takes no form of call that Python's own would refuse."""

import collections
import math
import operator
import sys
from collections.abc import Iterator
from typing import Any

from unolab.engine.observation import history, lazy, view
from unolab.strategies.framework.compiler.library import mappings, sequences
from unolab.strategies.framework.compiler.library.mappings import Dict, Set, in_any_order
from unolab.strategies.framework.compiler.library.primitives import (
    Doubt,
    c_function,
    index,
    is_known,
    refuse,
    same,
    to_digits,
    to_whole,
    type_name,
)
from unolab.strategies.framework.compiler.library.replacing import NOT_GIVEN, REPLACEMENTS, replaces
from unolab.strategies.framework.compiler.library.sequences import (
    Computed,
    Range,
    Tuple,
    new_list,
)

POWERS_OF_TEN = tuple(float(10**digits) for digits in range(23))  # those that a float holds
SUM_IS_COMPENSATED = sys.version_info >= (3, 12)


@replaces(list)
def _list(items: Any = (), /) -> Any:
    found = new_list()
    for item in items:
        found.append(item)
    return found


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
def _set(items: Any = (), /) -> Set:
    found = Set(new_list(), new_list())
    found.update(items)
    return found


@replaces(dict)
def _dict(pairs: Any = (), /) -> Dict:
    found = Dict(new_list(), new_list(), new_list())
    for key, value in pairs.items() if isinstance(pairs, Dict) else pairs:
        found[key] = value
    return found


@replaces(dict.fromkeys)
def _from_keys(keys: Any, value: Any = None, /) -> Any:
    return _dict((key, value) for key in keys)


@replaces(collections.Counter)
def _counter(items: Any = (), /) -> Dict:
    if isinstance(items, Dict):
        return mappings.Counter(list(items._keys), new_list(), list(items._values))
    found = mappings.Counter(new_list(), new_list(), new_list())
    found.update(items)
    return found


@replaces(collections.defaultdict)
def _default_dict(factory: Any, /) -> Dict:
    if type_name(factory) not in ("type", "function", "closure"):
        refuse("a defaultdict compiles with a function or a class")
    return mappings.DefaultDict(new_list(), new_list(), new_list(), factory)


@replaces(sorted)
def _sorted(items: Any, /, *, key: Any = None, reverse: bool = False) -> Any:
    found = _list(in_any_order(items) if key is None else items)
    found.sort(key=key, reverse=reverse)
    return found


@replaces(reversed)
def _reversed(items: Any, /) -> Any:
    return (tuple(iter(items)) if _is_fixed(items) else items).__reversed__()


def _is_fixed(items: Any) -> bool:
    is_tuple = isinstance(items, tuple) and not isinstance(items, Tuple)
    return bool(is_tuple or type_name(items) == "EnumType")


@replaces(iter)
def _iter(items: Any, /) -> Any:
    return (item for item in items)


@replaces(enumerate)
def _enumerate(iterable: Any, start: int = 0) -> Iterator[Any]:
    return _numbered(_iter(iterable), index(start))


def _numbered(items: Any, number: int) -> Iterator[Any]:
    for item in items:
        yield number, item
        number += 1


@replaces(zip)
def _zip(first: Any, /, *others: Any, strict: bool = False) -> Iterator[Any]:
    if len(others) == 1:
        return _side_by_side(_iter(first), _indexable(others[0]), strict)
    if len(others) != 2:
        refuse("zip compiles with two or three sequences")
    pairs = _side_by_side(_iter(first), _indexable(others[0]), strict)
    return ((*pair, last) for pair, last in _side_by_side(pairs, _indexable(others[1]), strict))


def _indexable(items: Any) -> Any:
    if isinstance(items, (sequences.Sequence, sequences.Array)):
        return items
    if _is_fixed(items) or isinstance(items, view.Cards):
        return tuple(_iter(items))
    return refuse("zip compiles with a tuple or a list after its first argument")


def _side_by_side(first: Any, second: Any, strict: bool) -> Iterator[Any]:
    place = 0
    for item in first:
        if place >= len(second):
            if strict:
                raise ValueError
            return
        yield item, second[place]
        place += 1
    if strict and place < len(second):
        raise ValueError


@replaces(map)
def _map(function: Any, items: Any, /) -> Iterator[Any]:
    return _mapped(function, _iter(items))


def _mapped(function: Any, items: Any) -> Iterator[Any]:
    for item in items:
        yield function(item)


@replaces(filter)
def _filter(test: Any, items: Any, /) -> Iterator[Any]:
    return _filtered(bool if test is None else test, _iter(items))


def _filtered(test: Any, items: Any) -> Iterator[Any]:
    for item in items:
        if test(item):
            yield item


@replaces(next)
def _next(items: Any, default: Any = NOT_GIVEN, /) -> Any:
    if type_name(items) != "generator":
        refuse("next compiles on a generator")
    for item in items:
        return item
    if default is NOT_GIVEN:
        raise StopIteration
    return default


@replaces(any)
def _any(items: Any, /) -> bool:
    for item in in_any_order(items):  # noqa: SIM110
        if item:
            return True
    return False


@replaces(all)
def _all(items: Any, /) -> bool:
    return not _any(not item for item in in_any_order(items))


@replaces(sum)
def _sum(items: Any, /, start: Any = 0) -> Any:
    """Since Python 3.12, what is lost between two floats is made up for, by Neumaier's method."""
    total, lost, has_float = +start, 0.0, SUM_IS_COMPENSATED and _is_float(start)
    for item in items:
        before, total = total, total + item
        if SUM_IS_COMPENSATED and type_name(total) != "int":
            if type_name(total).startswith("numpy"):
                if lost:
                    raise Doubt
                continue
            big, small = (before, item) if abs(before) >= abs(item) else (item, before)
            if error := (float(big) - total) + small:
                if not (has_float and _is_float(item)):
                    raise Doubt
                lost += error
            has_float = has_float or _is_float(item)
    return total + lost if lost and math.isfinite(lost) else total


def _is_float(number: Any) -> bool:
    name = type_name(number)
    return bool(name == "float" or (name == "int or float" and number % 1 != 0))


@replaces(max)
def _max(first: Any, /, *more: Any, key: Any = None, default: Any = NOT_GIVEN) -> Any:
    return _extreme(operator.gt, first, more, key, default)


@replaces(min)
def _min(first: Any, /, *more: Any, key: Any = None, default: Any = NOT_GIVEN) -> Any:
    return _extreme(operator.lt, first, more, key, default)


def _extreme(beats: Any, first: Any, more: Any, key: Any, default: Any) -> Any:
    if more and default is not NOT_GIVEN:
        raise TypeError
    if more and key is None:
        for item in more:
            first = item if beats(item, first) else first
        return first
    items = (first, *more) if more else in_any_order(first) if key is None else first
    is_empty = True
    for item in items:
        rank = item if key is None else key(item)
        if isinstance(first, Set):
            same(rank, rank)
        if is_empty or beats(rank, top):  # type: ignore[has-type]  # noqa: F821
            best, top, is_empty = item, rank, False  # noqa: F841
    if not is_empty:
        return best
    if default is NOT_GIVEN:
        raise ValueError
    return default


@replaces(round)
def _round(number: Any, ndigits: int | None = None) -> Any:
    if ndigits is None:
        return to_whole("rint", number)
    if type_name(number).startswith("numpy"):
        refuse("numpy rounds to digits in its own way: use float() first")
    if not 0 <= index(ndigits) < len(POWERS_OF_TEN):
        if is_known(ndigits):
            refuse("round compiles for 0 to 22 digits")
        raise Doubt
    return to_digits(number, POWERS_OF_TEN[ndigits])


@replaces(divmod)
def _divmod(first: Any, second: Any, /) -> Any:
    return first // second, first % second


@replaces(pow)
def _pow(base: Any, exp: Any) -> Any:
    return base**exp


def whole_power(base: int, exponent: int) -> Any:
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


@replaces(math.prod)
def _product(items: Any, /, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


@replaces(math.comb)
def _combinations(n: int, k: int, /) -> Any:
    n, k, ways = index(n), index(k), 1
    if n < 0 or k < 0:
        raise ValueError
    for taken in range(min(k, n - k)):  # in two steps, so that only the result need fit
        whole, rest = divmod(ways, taken + 1)
        ways = whole * (n - taken) + rest * (n - taken) // (taken + 1)
    return ways * (k <= n)


@replaces(math.factorial)
def _factorial(n: int, /) -> Any:
    if index(n) < 0:
        raise ValueError
    return _product(range(2, n + 1))


def _add_math() -> None:
    def in_c(name: str) -> Any:
        return lambda number, /: c_function(name, number)

    def whole(name: str) -> Any:
        return lambda number, /: to_whole(name, number)

    names = "acos asin atan cos exp expm1 log10 log1p log2 sin sqrt tan tanh"
    REPLACEMENTS.update({getattr(math, name): in_c(name) for name in names.split()})
    REPLACEMENTS.update({getattr(math, name): whole(name) for name in ("ceil", "floor", "trunc")})


_add_math()
replaces(math.pow)(lambda base, exponent, /: c_function("pow", base, exponent))
replaces(math.fabs)(lambda number, /: abs(float(+number)))
replaces(math.isfinite)(lambda number, /: abs(float(+number)) < math.inf)
replaces(math.isinf)(lambda number, /: abs(float(+number)) == math.inf)
replaces(math.isnan)(lambda number, /: float(+number) != float(number))


@replaces(lazy.tabulate)
def _tabulate(item: Any, source: Any, start: int, stop: int) -> Tuple:
    return Tuple(Computed(item, source), start, stop - start)


@replaces(history.not_kept)
def _not_kept() -> None:
    raise Doubt
