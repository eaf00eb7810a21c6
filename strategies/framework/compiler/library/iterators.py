"""From `itertools` and `statistics`."""

import itertools
import statistics
from collections.abc import Iterator
from typing import Any

from unolab.strategies.framework.compiler.library.primitives import index, refuse, type_name
from unolab.strategies.framework.compiler.library.replacing import replaces


@replaces(itertools.takewhile)
def _take_while(test: Any, items: Any, /) -> Iterator[Any]:
    return _taken(test, iter(items))


def _taken(test: Any, items: Any) -> Iterator[Any]:
    for item in items:
        if not test(item):
            return
        yield item


@replaces(itertools.islice)
def _first(items: Any, count: int, /) -> Iterator[Any]:
    if index(count) < 0:
        raise ValueError
    return _counted(iter(items), index(count))


def _counted(items: Any, left: int) -> Iterator[Any]:
    if left:
        for item in items:
            yield item
            left -= 1
            if not left:
                return


@replaces(itertools.chain)
def _chain(*several: Any) -> Iterator[Any]:
    for items in several:
        yield from items


@replaces(itertools.product)
def _product(first: Any, second: Any, /) -> Iterator[Any]:
    return _each_with_each(tuple(first), tuple(second))


def _each_with_each(first: Any, second: Any) -> Iterator[Any]:
    for ours in first:
        for theirs in second:
            yield ours, theirs


@replaces(itertools.combinations)
def _combinations(iterable: Any, r: int) -> Iterator[Any]:
    if index(r) != 2:
        refuse("combinations compiles for pairs")
    return _pairs(tuple(iterable))


def _pairs(items: Any) -> Iterator[Any]:
    for place, first in enumerate(items):
        for second in items[place + 1 :]:
            yield first, second


@replaces(itertools.pairwise)
def _pairwise(items: Any, /) -> Iterator[Any]:
    return _neighbors(iter(items))


def _neighbors(items: Any) -> Iterator[Any]:
    is_first, before = True, None
    for item in items:
        if not is_first:
            yield before, item
        is_first, before = False, item


@replaces(statistics.mean)
def _mean(data: Any) -> Any:
    total = count = 0
    for number in data:
        if type_name(number) not in ("int", "bool"):
            refuse("the exact mean of floats does not compile: write sum(...) / len(...)")
        total, count = total + number, count + 1
    return total / count if total % count else total // count
