"""The figures of `draw-odds`."""

from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from unolab.engine.compiled.arrays import Ints
from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.framework.report.drawing.marks import ends
from unolab.experiments.framework.report.drawing.style import BLUE, GUIDE, SKY, VERMILION, look
from unolab.experiments.odds.exact.blind import BlindDraws
from unolab.experiments.odds.exact.draws import DrawLaw
from unolab.experiments.odds.runs import MEASURES, Shuffle

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from unolab.experiments.framework.report.drawing.sheet import Sheet

SHOWN_SHARE = 0.999  # of the law, in the histogram


def draws(sheet: "Sheet", law: DrawLaw, counts: Ints) -> None:
    axes, shown = sheet.axes, int(np.searchsorted(law.probabilities.cumsum(), SHOWN_SHARE)) + 1
    places, edges = np.arange(1, shown + 1), np.arange(shown + 1) + 0.5
    entries = {
        "simulated": axes.stairs(counts[:shown] / counts.sum(), edges, fill=True, color=SKY),
        "exact": axes.plot(places, law.probabilities[:shown], "o", color="black", ms=2.5)[0],
        "geometric": axes.plot(places, law.geometric[:shown], "--", color=VERMILION, lw=1)[0],
    }
    sheet.x_axis("draws until the first match", "whole")
    sheet.y_axis("probability")
    sheet.legend(entries)


def quantiles(sheet: "Sheet", law: DrawLaw, counts: Ints) -> None:
    exact, simulated = law.probabilities.cumsum()[:-1], counts.cumsum()[:-1] / counts.sum()
    # Even in the body and geometric in the tail, down to the last trial.
    tail = np.geomspace(0.01, min(0.01, 0.5 / counts.sum()), 200)
    levels = np.concatenate([np.linspace(0.005, 0.995, 100), 1 - tail])
    points = (np.searchsorted(cdf, levels) + 1 for cdf in (exact, simulated))
    sheet.axes.axline((1, 1), slope=1, **GUIDE)
    sheet.axes.plot(*points, "o", color=BLUE, markersize=2.5)
    sheet.height = 0.8 * sheet.width
    sheet.x_axis("quantile of the exact law (draws)", "whole")
    sheet.y_axis("simulated quantile (draws)", "whole")


def shuffles(sheet: "Sheet", measured: Sequence[Shuffle], at_least: int, enough: float) -> None:
    *riffled, perfect = measured
    panels = sheet.panels(2 * len(MEASURES), 65, titled=True)
    for axes, (when, statistic) in zip(panels, product(MEASURES, (0, 1)), strict=True):
        points = {each.riffles or 0: getattr(each, when)[statistic] for each in riffled}
        entries = _against_perfect(axes, points, getattr(perfect, when)[statistic])
        entries[f"1.5 log2(n) = {enough:.2f}"] = axes.axvline(enough, **GUIDE)
        what = f"{at_least:,} draws or more" if statistic else "mean draws"
        sheet.title(axes, f"{MEASURES[when]}: {what}")
        sheet.number_ticks(axes.yaxis, "percent" if statistic else "linear")
    sheet.x_axis("riffles", "whole", panels[-1])
    sheet.legend(entries)


def blind_draws(sheet: "Sheet", blind: BlindDraws) -> None:
    upper, lower = sheet.panels(2, 85)
    choices = blind.by_useful_colors()
    independent = [1 - each.independent[0] for each in choices]
    upper.plot([each.expected_useful for each in choices], **look(0))
    entries = {
        "blind draws": lower.plot([each.at_least_one for each in choices], **look(0))[0],
        "if independent": lower.plot(independent, "x", color=VERMILION)[0],
        "the sure card": upper.axhline(1, color="black", linestyle="--", linewidth=0.8),
        "one half": lower.axhline(0.5, **GUIDE),
    }
    for axes, label in ((upper, "useful cards,\non average"), (lower, "chance of\nat least one")):
        axes.set_ylim(0, None)
        sheet.y_axis(label, axes=axes)
    sheet.x_axis("useful colors", "whole", lower)
    sheet.legend(entries)


def _against_perfect(
    axes: "Axes", points: dict[int, Interval], perfect: Interval
) -> dict[str, Any]:
    riffles, (estimates, lows, highs) = list(points), ends(list(points.values()))
    axes.vlines(riffles, lows, highs, color=BLUE, linewidth=0.9)
    if np.isfinite(perfect.high - perfect.low):
        axes.axhspan(perfect.low, perfect.high, color=VERMILION, alpha=0.15, linewidth=0)
    return {
        "riffled": axes.plot(riffles, estimates, **look(0))[0],
        "a perfect shuffle": axes.axhline(perfect.estimate, color=VERMILION, ls="--", lw=0.8),
    }
