"""The figures of `lengths`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from unolab.experiments.framework.report.drawing.marks import first_curves, with_errors
from unolab.experiments.framework.report.drawing.style import long_look, look
from unolab.experiments.length.lengths.histogram import Histogram
from unolab.experiments.length.rows import Row

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Sheet

Curves = Mapping[str, tuple[Row, Histogram]]

MOST_BARS = 80


def histograms(sheet: "Sheet", curves: Curves) -> None:
    entries = {}
    for index, name, (row, histogram) in first_curves(sheet, curves):
        first = histogram.quantile(1 / row["rounds"])
        width = 1 + (row["q999"] - first) // MOST_BARS
        edges = np.arange(first, row["q999"] + width + 1, width) - 0.5
        counts, _ = np.histogram(histogram.turns, edges, weights=histogram.counts)
        middles, shares = edges[1:] - width / 2, counts / row["rounds"] / width
        [entries[name]] = sheet.axes.plot(middles, shares, **long_look(index))
    sheet.axes.set_ylim(0, None)
    sheet.x_axis("turns (up to the 99.9th percentile)")
    sheet.y_axis("share, per turn of length", "percent")
    sheet.legend(entries)


def survival(sheet: "Sheet", curves: Curves) -> None:
    entries = {}
    for index, name, (_, histogram) in first_curves(sheet, curves):
        some = histogram.survival > 0
        steps = histogram.turns[some], histogram.survival[some]
        [entries[name]] = sheet.axes.plot(*steps, drawstyle="steps-post", **long_look(index))
    sheet.x_axis("turns, t")
    sheet.y_axis("P(T > t)", "log")
    sheet.legend(entries)


def seats(sheet: "Sheet", curves: Curves) -> None:
    entries = {}
    sheet.axes.axhline(1, color="black", linewidth=0.5)
    for index, name, (row, _) in first_curves(sheet, curves):
        rates, errors = np.array([row["seat_win_rates"], row["seat_win_rate_errors"]])
        rates, errors = rates / rates.mean(), errors / rates.mean()
        entries[name] = with_errors(sheet, range(row["players"]), rates, errors, look(index))
    sheet.x_axis("seat", "whole")
    sheet.y_axis("wins, over an equal share")
    sheet.legend(entries)
