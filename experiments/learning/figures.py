"""The figures of training."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.framework.report.style import GREY, new_figure


def learning_curve(rates: Sequence[float]) -> Figure:
    figure, axes = new_figure(height=3.2)
    axes.plot(range(1, len(rates) + 1), rates, marker="." if len(rates) <= 60 else "")
    _label(axes, "generation", "win rate in training")
    return figure


def exploitability(found: Sequence[Interval]) -> Figure:
    figure, axes = new_figure(height=3.2)
    steps = range(1, len(found) + 1)
    axes.axhline(0, color=GREY, linestyle=":", linewidth=1)
    axes.vlines(steps, [gain.low for gain in found], [gain.high for gain in found])
    axes.plot(steps, [gain.estimate for gain in found], "o-", markersize=4, linewidth=1)
    _label(axes, "step", "the response's win rate above 50%")
    return figure


def _label(axes: Axes, across: str, up: str) -> None:
    axes.set(xlabel=across, ylabel=up)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
