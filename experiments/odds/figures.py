"""The figures of `draw-odds`. Each function paints one on a `Sheet`."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from unolab.engine.compiled.arrays import Ints
from unolab.experiments.framework.report.drawing.marks import ends, estimates
from unolab.experiments.framework.report.drawing.style import BLUE, GUIDE, SKY, VERMILION, look
from unolab.experiments.odds.blind import BlindDraws
from unolab.experiments.odds.draws import DrawLaw

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Sheet

SHOWN_SHARE = 0.999  # The histogram covers this share of the exact law.


def draws(sheet: "Sheet", law: DrawLaw, counts: Ints) -> None:
    """Plot the histogram of the simulated draws, with the exact law and the geometric one."""
    axes, shown = sheet.axes, np.searchsorted(law.probabilities.cumsum(), SHOWN_SHARE) + 1
    places, edges = np.arange(shown) + 1, np.arange(shown + 1) + 0.5
    entries = {
        "simulated": axes.stairs(counts[:shown] / counts.sum(), edges, fill=True, color=SKY),
        "exact": axes.plot(places, law.probabilities[:shown], "ko", ms=2.5)[0],
        "geometric": axes.plot(places, law.geometric[:shown], "--", color=VERMILION, lw=1)[0],
    }
    sheet.x_axis("draws until the first match", "whole")
    sheet.y_axis("probability")
    sheet.legend(entries)


def quantiles(sheet: "Sheet", law: DrawLaw, counts: Ints) -> None:
    """Plot the quantiles of the simulated draws against those of the exact law."""
    exact, simulated = law.probabilities.cumsum()[:-1], counts.cumsum()[:-1] / counts.sum()
    # The levels are even in the body and geometric in the tail, down to the last trial.
    tail = np.geomspace(0.01, min(0.01, 0.5 / counts.sum()), 200)
    levels = np.append(np.linspace(0.005, 0.995, 100), 1 - tail)
    points = (np.searchsorted(cdf, levels) + 1 for cdf in (exact, simulated))
    sheet.axes.axline((1, 1), slope=1, **GUIDE)
    sheet.axes.plot(*points, "o", color=BLUE, markersize=2.5)
    sheet.height = 190
    sheet.x_axis("quantile of the exact law (draws)", "whole")
    sheet.y_axis("simulated quantile (draws)", "whole")


def shuffles(
    sheet: "Sheet", found: Sequence[Mapping[str, Any]], at_least: int, enough: float
) -> None:
    """Plot each measure of the study against the riffles, with a perfect shuffle as a band.

    `found` is the result's `shuffles`, and `enough` the riffles that mix the deck in theory.
    """
    *riffled, perfect = found
    riffles, panels = [each["riffles"] for each in riffled], sheet.panels(4, 60)
    moments = {"opening": "At the opening", "in_play": "In play"}
    measures = {"mean": "mean draws", "probability": f"{at_least:,} draws or more"}
    for axes, (when, what) in zip(panels, product(moments, measures), strict=True):
        [fair], [low], [high] = ends([perfect[when][what]])
        axes.axhspan(low, high, color=VERMILION, alpha=0.15, linewidth=0)
        entries = {
            "riffled": estimates(axes, riffles, [each[when][what] for each in riffled]),
            "a perfect shuffle": axes.axhline(fair, color=VERMILION, ls="--", lw=0.8),
            f"1.5 log2(n) = {enough:.2f}": axes.axvline(enough, **GUIDE),
        }
        axes.set_title(f"{moments[when]}: {measures[what]}", loc="left", pad=3, **sheet.text.font)
        sheet.number_ticks(axes.yaxis, "linear" if what == "mean" else "percent")
    sheet.x_axis("riffles", "whole", panels[-1])
    sheet.legend(entries)


def blind_draws(sheet: "Sheet", blind: BlindDraws) -> None:
    """Plot the mean of the useful cards, and the chance of one, against the useful colors."""
    upper, lower = sheet.panels(2, 70)
    choices = blind.by_useful_colors()
    upper.plot([each.expected_useful for each in choices], **look(0))
    entries = {
        "blind draws": lower.plot([each.at_least_one for each in choices], **look(0))[0],
        "if independent": lower.plot([1 - c.independent[0] for c in choices], "x", c=VERMILION)[0],
        "the sure card": upper.axhline(1, color="black", linestyle="--", linewidth=0.8),
        "one half": lower.axhline(0.5, **GUIDE),
    }
    for axes, label in ((upper, "useful cards,\non average"), (lower, "chance of\nat least one")):
        axes.set_ylim(0, None)
        sheet.y_axis(label, axes=axes)
    sheet.x_axis("useful colors", "whole", lower)
    sheet.legend(entries)
