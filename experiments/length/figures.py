"""The figure of `large-hands`. The other figures on length are plain `marks.curves`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from unolab.experiments.framework.report.drawing.marks import Curve, curves

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Sheet


def turns_per_card(sheet: "Sheet", points: Mapping[str, Curve], limits: list[Any]) -> None:
    """Plot T/(NM) against 1/sqrt(M), with each fit as a line and each prediction at zero."""
    labels = "1/\N{SQUARE ROOT}M", "turns per card dealt, T/(NM)"
    curves(sheet, points, *labels, x_scale="linear", linestyle="")
    for line, limit in zip(sheet.legend.values(), limits, strict=False):
        if "limit" in limit:
            ends = np.array([0, max(line.get_xdata())])
            sheet.axes.plot(ends, limit["limit"] + limit["slope"] * ends, c=line.get_color(), lw=1)
        if "predicted" in limit:
            sheet.axes.plot(0, limit["predicted"], "o", c=line.get_color(), fillstyle="none")
