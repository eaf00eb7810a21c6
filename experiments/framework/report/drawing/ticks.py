"""Tick labels that never overlap.

matplotlib chooses ticks without measuring their labels. The locator here measures when the figure
is drawn, so it holds at any size of the axes. Sizes are in points.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import Formatter, Locator

from unolab.experiments.framework.report.drawing.lettering import Lettering


class SpacedLocator(Locator):
    """A locator that takes its ticks from the first of several whose labels do not touch.

    Labels stand side by side, unless they are `stacked` one line over the other.
    """

    axis: Any

    def __init__(self, candidates: Sequence[Locator], text: Lettering, stacked: bool) -> None:
        self._candidates = candidates
        # The height of a line includes some air, so stacked labels may come a little closer.
        self._extent = text.height if stacked else text.width
        self._gap = -0.7 if stacked else 3

    def __call__(self) -> list[float]:
        """Return the first candidate's ticks that number two or more and fit, or the last one's."""
        axes, side = self.axis.axes, "xy".index(self.axis.axis_name)
        low, high = sorted(self.axis.get_view_interval())
        for candidate in self._candidates:
            ticks = [tick for tick in candidate.tick_values(low, high) if low <= tick <= high]
            labels = self.axis.get_major_formatter().format_ticks(ticks)
            halves = (np.array(list(map(self._extent, labels))) + self._gap) / 2
            pixels = axes.transData.transform(np.column_stack([ticks, ticks]))[:, side]
            steps = abs(np.diff(pixels)) * 72 / axes.figure.dpi
            if len(ticks) > 1 and (steps >= halves[1:] + halves[:-1]).all():
                break
        return ticks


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
