"""The figures of `lengths`."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from unolab.experiments.framework.report.style import literal, new_figure
from unolab.experiments.length.figures import legend, look
from unolab.experiments.length.lengths.histogram import Histogram
from unolab.experiments.length.rows import Row

Curves = Mapping[str, tuple[Row, Histogram]]

MOST_BARS = 150


def histograms(curves: Curves) -> Figure:
    figure, axes = new_figure()
    for index, (label, (row, histogram)) in enumerate(curves.items()):
        first = histogram.quantile(1 / row["rounds"])
        width = 1 + (row["q999"] - first) // MOST_BARS
        edges = np.arange(first, row["q999"] + width + 1, width) - 0.5
        counts, _ = np.histogram(histogram.turns, edges, weights=histogram.counts)
        axes.stairs(counts / row["rounds"] / width, edges, label=literal(label), **look(index))
    axes.set(xlabel="turns (up to the 99.9th percentile)", ylabel="share, per turn of length")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    legend(figure, axes)
    return figure


def survival(curves: Curves) -> Figure:
    figure, axes = new_figure()
    for index, (label, (_, histogram)) in enumerate(curves.items()):
        some = histogram.survival > 0
        turns, shares = histogram.turns[some], histogram.survival[some]
        axes.plot(turns, shares, drawstyle="steps-post", label=literal(label), **look(index))
    axes.set(xlabel="turns, t", ylabel="P(T > t)", yscale="log")
    legend(figure, axes)
    return figure


def seats(curves: Curves) -> Figure:
    figure, axes = new_figure()
    axes.axhline(1, color="black", linewidth=0.5)
    for index, (label, (row, _)) in enumerate(curves.items()):
        rates, errors = np.array([row["seat_win_rates"], row["seat_win_rate_errors"]])
        rates, errors = rates / rates.mean(), errors / rates.mean()
        places = range(row["players"])
        axes.errorbar(places, rates, errors, marker=".", label=literal(label), **look(index))
    axes.set(xlabel="seat", ylabel="wins, over an equal share")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend(figure, axes)
    return figure
