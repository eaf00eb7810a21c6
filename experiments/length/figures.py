"""The figures of the experiments on length and on odds. Each function paints one on a `Sheet`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from unolab.experiments.framework.report.drawing.marks import curves

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Scale, Sheet

Curves = Mapping[str, Any]  # A curve is its x values, its y values and perhaps the errors of y.


def lines(
    sheet: "Sheet",
    data: Curves,
    x_label: str,
    y_label: str,
    y_scale: "Scale" = "linear",
    x_scale: "Scale" = "whole",
) -> None:
    """Plot some named curves, and nothing else."""
    curves(sheet, data)
    sheet.x_axis(x_label, x_scale)
    sheet.y_axis(y_label, y_scale)


def turns_per_card(sheet: "Sheet", points: Curves, limits: list[Any]) -> None:
    """Plot T/(NM) against 1/sqrt(M), with each fit as a line and each prediction at zero."""
    drawn = curves(sheet, points, linestyle="")
    for line, limit in zip(drawn.values(), limits, strict=False):
        if "limit" in limit:
            ends = np.array([0, max(line.get_xdata())])
            sheet.axes.plot(ends, limit["limit"] + limit["slope"] * ends, c=line.get_color(), lw=1)
        if "predicted" in limit:
            sheet.axes.plot(0, limit["predicted"], "o", c=line.get_color(), fillstyle="none")
    sheet.x_axis("1/\N{SQUARE ROOT}M")
    sheet.y_axis("turns per card dealt, T/(NM)")
