"""The figures of `train` and `psro`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.framework.report.drawing.marks import estimates
from unolab.experiments.framework.report.drawing.style import GUIDE, look

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Sheet


def learning_curve(sheet: "Sheet", rates: Sequence[float]) -> None:
    """Draw each generation's win rate."""
    sheet.axes.plot(range(1, len(rates) + 1), rates, **look(0, len(rates)))
    sheet.x_axis("generation", "whole")
    sheet.y_axis("win rate in training", "percent")


def exploitability(sheet: "Sheet", found: Sequence[Interval]) -> None:
    """Draw what the response of each step gains, with its interval."""
    sheet.axes.axhline(0, **GUIDE)
    estimates(sheet.axes, range(1, len(found) + 1), found)
    sheet.x_axis("step", "whole")
    sheet.y_axis("the response's win rate\nabove 50%", "percent")
