"""Tick labels that never overlap.

matplotlib chooses ticks without measuring their labels. The locator here measures when the figure
is drawn, so it holds at any size of the axes. Sizes are in points.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from matplotlib.ticker import FixedLocator, Locator, LogLocator, MaxNLocator

from unolab.experiments.framework.report.drawing.lettering import Lettering
from unolab.experiments.framework.report.drawing.style import PAD

# This says how an axis is marked: with numbers, of which `whole` allows no fractions, or with names
# from `Lettering.fit`, by their places.
Scale = Literal["linear", "whole", "percent", "log"] | dict[float, str]


def set_ticks(axis: Any, scale: Scale, text: Lettering, rotation: float = 0) -> None:
    """Put as many round numbers on an axis as have room, or of its names every nth."""
    candidates: list[Locator] = [
        MaxNLocator(bins, steps=[1, 2, 5], integer=scale == "whole", min_n_ticks=1)
        for bins in range(12 if scale == "whole" else 6, 0, -1)
    ]
    formatter: Any = partial(_number, scale == "percent")
    if scale == "log":
        axis.axes.set(**{f"{axis.axis_name}scale": "log"})
        decades = [LogLocator(numticks=count) for count in range(9, 1, -1)]
        candidates = [LogLocator(subs=(1, 2, 5), numticks=4), *decades, *candidates]
        formatter = "{x:,.12g}"
    elif isinstance(scale, dict):
        candidates = [FixedLocator(list(scale)[::step]) for step in range(1, len(scale) + 2)]
        formatter = scale.get
        axis.set_ticks_position("none")
        axis.get_major_ticks(len(scale))  # This makes them now, so that each gets the font below.
    axis.set_major_formatter(formatter)
    axis.set_major_locator(SpacedLocator(candidates, text, axis.axis_name == "y" or rotation > 0))
    axis.minorticks_off()
    axis.set_tick_params(length=PAD, pad=PAD, rotation=rotation)
    for tick in axis.majorTicks:  # Later ticks copy the first one's font.
        tick.label1.update(text.font)
        tick.label2.update(text.font)


@dataclass
class SpacedLocator(Locator):
    """A locator that takes its ticks from the first of several whose labels do not touch.

    Labels stand side by side, unless they are `stacked` one line over the other.
    """

    candidates: Sequence[Locator]
    text: Lettering
    stacked: bool

    def __call__(self) -> list[float]:
        """Return the first candidate's ticks that number two or more and fit, or the last one's."""
        axis: Any = self.axis
        # The height of a line includes some air, so stacked labels may come a little closer.
        extent, gap = (self.text.height, -0.7) if self.stacked else (self.text.width, 3)
        low, high = sorted(axis.get_view_interval())
        for candidate in self.candidates:
            ticks = [tick for tick in candidate.tick_values(low, high) if low <= tick <= high]
            sizes = np.array(list(map(extent, axis.get_major_formatter().format_ticks(ticks))))
            pixels = axis.axes.transData.transform(np.column_stack([ticks, ticks]))
            steps = abs(np.diff(pixels[:, "xy".index(axis.axis_name)])) * 72 / axis.figure.dpi
            if len(ticks) > 1 and (steps >= (sizes[1:] + sizes[:-1]) / 2 + gap).all():
                break
        return ticks


def _number(is_percent: bool, value: float, _: int | None) -> str:
    """Write a tick's number out, since a raised exponent would be too small to read."""
    label = f"{round(100 * value, 10):z,.12g}%" if is_percent else f"{round(value, 12):z,.12g}"
    return label.replace("-", "\N{MINUS SIGN}")
