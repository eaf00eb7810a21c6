"""The figures of `draw-odds`."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from unolab.engine.compiled.arrays import Ints
from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.framework.report.style import BLUE, GREY, SKY, VERMILION, new_figure
from unolab.experiments.odds.exact.blind import BlindDraws
from unolab.experiments.odds.exact.draws import DrawLaw
from unolab.experiments.odds.runs import MEASURES, Shuffle

SHOWN_SHARE = 0.999  # of the law, in the histogram


def draws(law: DrawLaw, counts: Ints) -> Figure:
    figure, axes = new_figure(height=3.5)
    shown = int(np.searchsorted(law.probabilities.cumsum(), SHOWN_SHARE)) + 1
    places = np.arange(1, shown + 1)
    edges = np.arange(shown + 1) + 0.5
    axes.stairs(counts[:shown] / counts.sum(), edges, fill=True, color=SKY, label="simulated")
    axes.plot(places, law.probabilities[:shown], "o", color="black", markersize=3, label="exact")
    axes.plot(places, law.geometric[:shown], "--", color=VERMILION, linewidth=1, label="geometric")
    axes.set(xlabel="draws until the first match", ylabel="probability")
    _whole_numbers(axes)
    axes.legend()
    return figure


def quantiles(law: DrawLaw, counts: Ints) -> Figure:
    figure, axes = new_figure(4.2, 4)
    exact, simulated = law.probabilities.cumsum()[:-1], counts.cumsum()[:-1] / counts.sum()
    # Even in the body and geometric in the tail, down to the last trial.
    tail = np.geomspace(0.01, min(0.01, 0.5 / counts.sum()), 200)
    levels = np.concatenate([np.linspace(0.005, 0.995, 100), 1 - tail])
    axes.axline((1, 1), slope=1, color=GREY, linestyle=":", linewidth=1)
    axes.plot(*(np.searchsorted(cdf, levels) + 1 for cdf in (exact, simulated)), "o", markersize=3)
    axes.set(xlabel="quantile of the exact law (draws)", ylabel="simulated quantile (draws)")
    _whole_numbers(axes)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def shuffles(measured: Sequence[Shuffle], at_least: int, enough: float) -> Figure:
    *riffled, perfect = measured
    figure = Figure(figsize=(8, 5.6), layout="constrained")
    labels = ("mean draws", f"{at_least:,} draws or more")
    for (when, title), panels in zip(MEASURES.items(), figure.subplots(2, 2), strict=True):
        for statistic, axes in enumerate(panels):
            points = {each.riffles or 0: getattr(each, when)[statistic] for each in riffled}
            _against_perfect(axes, points, getattr(perfect, when)[statistic])
            axes.axvline(enough, color=GREY, linestyle=":", label=f"1.5 log2(n) = {enough:.2f}")
            axes.set(title=title, xlabel="riffles", ylabel=labels[statistic])
            _whole_numbers(axes)
        panels[1].yaxis.set_major_formatter(PercentFormatter(1, decimals=1))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


def blind_draws(blind: BlindDraws) -> Figure:
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    left, right = figure.subplots(1, 2)
    choices = blind.by_useful_colors()
    left.plot([each.expected_useful for each in choices], "o-", markersize=4, label="blind draws")
    left.axhline(1, color=GREY, linestyle=":", label="the sure card")
    left.set_ylabel("useful cards, on average")
    right.plot([each.at_least_one for each in choices], "o-", markersize=4, label="exact")
    right.plot([1 - each.independent[0] for each in choices], "x", label="independent draws")
    right.axhline(0.5, color=GREY, linestyle=":", label="one half")
    right.set_ylabel("chance of at least one")
    for axes in (left, right):
        axes.set(xlabel="useful colors", ylim=(0, None))
        _whole_numbers(axes)
        axes.legend(loc="lower right")
    return figure


def _against_perfect(axes: Axes, points: dict[int, Interval], perfect: Interval) -> None:
    riffles, intervals = list(points), points.values()
    axes.plot(riffles, [x.estimate for x in intervals], "o-", markersize=3, label="riffled")
    axes.vlines(riffles, [x.low for x in intervals], [x.high for x in intervals], color=BLUE)
    axes.axhline(perfect.estimate, color=VERMILION, linewidth=0.8, label="a perfect shuffle")
    if np.isfinite(perfect.high - perfect.low):
        axes.axhspan(perfect.low, perfect.high, color=VERMILION, alpha=0.15, linewidth=0)


def _whole_numbers(axes: Axes) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
