"""The figure of a match."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.framework.report.style import GREY, literal, new_figure


def win_rates(names: Sequence[str], rates: Sequence[Interval]) -> Figure:
    figure, axes = new_figure(height=1 + 0.35 * len(names))
    places = range(len(names))
    axes.axvline(1 / len(names), color=GREY, linestyle=":", linewidth=1)
    axes.hlines(places, [rate.low for rate in rates], [rate.high for rate in rates])
    axes.plot([rate.estimate for rate in rates], places, "o", markersize=4)
    axes.set_yticks(places, map(literal, names))
    axes.set(xlabel="win rate (dotted: an equal share)", ylim=(len(names) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure
