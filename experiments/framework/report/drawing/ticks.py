"""Ticks and numbers that keep apart. They decide when drawn, so at any size of the axes."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.text import Text
from matplotlib.ticker import Formatter, Locator, LogLocator, MaxNLocator

Choices = Callable[[float, float], Iterator[Any]]  # of ticks between two limits, the most first
Extent = Callable[[str], float]

MOST_BINS, MOST_WHOLE = 6, 12


class Apart(Locator):
    """The first of the `choices` that gives each label the `extent` that it needs, in points.

    None hangs further than `overhang` over the upper end, where a layout may have left no room.
    """

    axis: Any

    def __init__(
        self, choices: Choices, extent: Extent, space: float, overhang: float = math.inf
    ) -> None:
        self._choices, self._extent, self._space, self._overhang = choices, extent, space, overhang
        self._last: tuple[object, list[float]] = None, []

    def __call__(self) -> list[float]:
        axis = self.axis
        length = axis.axes.bbox.size["xy".index(axis.axis_name)] * 72 / axis.axes.figure.dpi
        if self._last[0] != (asked := (*axis.get_view_interval(), length)):  # as it is many times
            single: list[float] = []
            for ticks in self._fitting(*asked):
                if len(ticks) > 1:
                    break
                single = single or ticks
            else:
                ticks = single
            self._last = asked, ticks
        return self._last[1]

    def nonsingular(self, v0: float, v1: float) -> tuple[float, float]:
        if self.axis.get_scale() == "log" and min(v0, v1) > 0:
            return LogLocator().nonsingular(v0, v1)
        return super().nonsingular(v0, v1)

    def _fitting(self, start: float, end: float, length: float) -> Iterator[list[float]]:
        low, high = sorted((start, end))
        slack, scaled = 1e-9 * (high - low), self.axis.get_transform().transform
        for choice in self._choices(low, high):
            ticks = np.array([tick for tick in choice if low - slack <= tick <= high + slack])
            labels = self.axis.get_major_formatter().format_ticks(ticks)
            halves = np.array(list(map(self._extent, labels))) / 2
            first, *others, last = np.ravel(scaled(np.array([start, *ticks, end])))
            places = (np.array(others) - first) * length / (last - first)
            if (abs(np.diff(places)) >= halves[1:] + halves[:-1] + self._space).all():
                yield list(ticks[places + halves <= length + self._overhang])


def round_numbers(low: float, high: float, whole: bool = False) -> Iterator[Any]:
    if whole and high - low <= MOST_WHOLE:
        yield range(math.ceil(low), math.floor(high) + 1)
    tried: list[list[float]] = []
    for bins in range(MOST_BINS, 0, -1):
        locator = MaxNLocator(bins, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=2)
        ticks = [tick for tick in locator.tick_values(low, high) if not whole or tick % 1 == 0]
        if ticks not in tried:
            tried.append(ticks)
            yield ticks
    yield from some_of([tick for tick in tried[0] if tick >= low])


def powers(low: float, high: float) -> Iterator[Any]:
    exponents = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    if high < 10 * low:
        yield from round_numbers(low, high)
    if high < 100 * low:
        yield [digit * 10.0**exponent for exponent in exponents for digit in (1, 2, 5)]
    for step in range(1, len(exponents)):
        yield [10.0**exponent for exponent in exponents if exponent % step == 0]


def some_of(places: Sequence[float], *_: float) -> Iterator[Any]:
    return (places[::step] for step in range(1, len(places) + 1))


class Numbers(Formatter):
    """Written out, since a raised exponent would be too small to read."""

    def __init__(self, percent: bool, aligned: bool) -> None:
        self._factor, self._unit = (100, "%") if percent else (1, "")
        self._aligned = aligned  # all have as many decimals

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.fix_minus(f"{self._factor * x:z,.12g}{self._unit}")

    def format_ticks(self, values: list[float]) -> list[str]:
        if not self._aligned:
            return list(map(self, values))
        shown = self._factor * np.array(values, float)
        exact = (n for n in range(12) if np.allclose(shown.round(n), shown, 1e-10, 1e-13))
        decimals = next(exact, 12)
        return [self.fix_minus(f"{value:z,.{decimals}f}{self._unit}") for value in shown]


class CellText(Text):
    """Shown while a cell of its heat map, one unit square, has this `room` in points."""

    room = (0.0, 0.0)

    def get_visible(self) -> bool:
        axes: Any = self.axes
        cell = axes.bbox.size / np.abs(axes.viewLim.size) * 72 / axes.figure.dpi
        return super().get_visible() and bool((cell >= self.room).all())
