"""Tick labels and cell labels that never overlap.

matplotlib chooses ticks without measuring their labels. These classes measure when the figure is
drawn, so they hold at any size of the axes. Sizes are in points.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.text import Text
from matplotlib.ticker import Formatter, Locator


class SpacedLocator(Locator):
    """A locator that takes its ticks from the first of several whose labels do not touch.

    `extent` measures a label along the axis, and `gap` is the least room between two labels. A
    label that would hang further than `overhang` over the end of the axis is left out, since a
    layout may have left no room there.
    """

    axis: Any

    def __init__(
        self,
        candidates: Sequence[Locator],
        extent: Callable[[str], float],
        gap: float,
        overhang: float,
    ) -> None:
        self._candidates, self._extent, self._gap = candidates, extent, gap
        self._overhang = overhang

    def __call__(self) -> list[float]:
        """Return the ticks: two or more, if so many fit."""
        axes, side = self.axis.axes, "xy".index(self.axis.axis_name)
        low, high = sorted(self.axis.get_view_interval())
        single: list[float] = []
        for candidate in self._candidates:
            ticks = np.array(
                [tick for tick in candidate.tick_values(low, high) if low <= tick <= high]
            )
            labels = self.axis.get_major_formatter().format_ticks(ticks)
            halves = np.array(list(map(self._extent, labels))) / 2
            pixels = axes.transData.transform(np.column_stack([ticks, ticks])) - axes.bbox.p1
            places = pixels[:, side] * 72 / axes.figure.dpi  # The axis ends at 0.
            if (abs(np.diff(places)) >= halves[1:] + halves[:-1] + self._gap).all():
                shown = list(ticks[places + halves <= self._overhang])
                if len(shown) > 1:
                    return shown
                single = single or shown
        return single


class PlainNumbers(Formatter):
    """A formatter that writes numbers out, since a raised exponent would be too small to read."""

    def __init__(self, percent: bool) -> None:
        self._type = "%" if percent else "f"

    def __call__(self, x: float, pos: int | None = None) -> str:
        """Return the label of a single number."""
        return self.format_ticks([x])[0]

    def format_ticks(self, values: list[float]) -> list[str]:
        """Return labels that all have as many decimals as the longest one needs."""
        fractions = (f"{value:.10{self._type}}".partition(".")[2].rstrip("0%") for value in values)
        decimals = max(map(len, fractions), default=0)
        return [self.fix_minus(f"{value:z,.{decimals}{self._type}}") for value in values]


class CellText(Text):
    """A text in a heat map, which is shown only while a cell has the `room` that it needs."""

    room = (0.0, 0.0)

    def get_visible(self) -> bool:
        """Return whether a cell, which is one unit square, is now wide and high enough."""
        axes: Any = self.axes
        cell = axes.bbox.size / np.abs(axes.viewLim.size) * 72 / axes.figure.dpi
        return super().get_visible() and bool((cell >= self.room).all())
