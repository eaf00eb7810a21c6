"""The figures of tournaments and of other matrices of win rates.

Each public function paints one figure on a `Sheet` (`drawing/sheet.py`), which fits names and
legends to the room that there is. `parts.drawing` turns such a function into a chart.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.experiments.analysis import nash
from unolab.experiments.analysis.intervals import Estimates, Interval
from unolab.experiments.analysis.sample import Sample
from unolab.experiments.framework.report.drawing import marks
from unolab.experiments.framework.report.drawing.style import (
    FAINT,
    GREY,
    MOST_ROWS,
    SKY,
    VERMILION,
    look,
)

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Sheet

MOST_WRITTEN_IN = 12  # A heat map with more columns than this has no numbers in its cells.
MOST_NAMED_CURVES = 6
# The styles of a row's second dot, and of the star on a marked strategy.
SECOND = {"color": GREY, "marker": "s", "markerfacecolor": "white", "markersize": 2.8}
MARKED: dict[str, Any] = {"color": VERMILION, "marker": "*", "markersize": 6.5, "zorder": 3}
OFFSET = 0.17  # Two dots in one row lie this many lines above and below its middle.
CORNERS = np.array([[0.5, 1], [1, 0], [0, 0]])  # These are where the simplex has each strategy.
ORBIT: dict[str, Any] = {"colors": SKY, "linestyles": "-", "linewidths": 0.8, "zorder": 0}
# An arrow of `invasions` is centered between two markers, and a sixth shorter than their distance.
ARROW: dict[str, Any] = {
    "pivot": "mid",
    "angles": "xy",
    "scale_units": "xy",
    "scale": 1.2,
    "width": 0.004,
    "headwidth": 7,
    "headlength": 9,
    "headaxislength": 8,
}


def dots(
    sheet: "Sheet",
    frame: pd.DataFrame,
    columns: Mapping[str, str],
    label: str,
    guide: float,
    marked: Mapping[str, Sequence[str]],
) -> None:
    """Paint a row for each `strategy` of the frame, with a dot and an interval for each column.

    `columns` has one or two columns, each with its entry in the legend. `label` names the x axis,
    and a dotted line stands at `guide`. `marked` has more entries, each with the strategies that
    get a star.
    """
    places = marks.named_rows(sheet, list(frame["strategy"]), guide)
    frame, (first, *second) = frame[: len(places)], columns
    upper = places - OFFSET if second else places
    entries = {columns[first]: marks.dots(sheet, upper, _ends(frame, first))}
    if second:
        entries[columns[second[0]]] = marks.dots(
            sheet, places + OFFSET, _ends(frame, second[0]), **SECOND
        )
    for reason, names in marked.items():
        rows = frame["strategy"].isin(names).to_numpy()
        if rows.any():
            entries[reason] = marks.dots(sheet, upper[rows], _ends(frame[rows], first), **MARKED)
    sheet.x_axis(label, "percent")
    sheet.legend(entries)


def heat_map(sheet: "Sheet", sample: Sample, order: list[int], with_intervals: bool) -> None:
    """Paint the win rates in this order. Hatch the cells whose interval holds the fair share."""
    order = order[: sheet.how_many(len(order), len(order))]
    rates = sample.matrix[np.ix_(order, order)]
    margins = np.zeros_like(rates)
    if with_intervals:
        mean, low, high = sample.cells(order)
        margins = np.maximum(high - mean, mean - low)
    leads, fair = np.abs(rates - sample.fair_share), sample.fair_share
    in_doubt, reach = leads < margins - 1e-12, leads.max() or 0.01
    texts = marks.cell_texts(rates, margins, "percent") if len(order) <= MOST_WRITTEN_IN else []
    values = np.where(in_doubt, np.nan, rates)
    picture = _square(sheet, sample, order, values, texts, vmin=fair - reach, vmax=fair + reach)
    label = "the row wins (hatched: it may be even)" if in_doubt.any() else "the row wins"
    sheet.color_bar(picture, label, "percent")


def cell_sizes(sheet: "Sheet", sample: Sample, order: list[int], rounds: Ints) -> None:
    """Paint the rounds behind each cell, on a logarithmic scale of at least one decade."""
    order = order[: sheet.how_many(len(order), len(order))]
    rounds = rounds[np.ix_(order, order)]
    limits = {"vmin": rounds.min(), "vmax": max(rounds.max(), 10 * rounds.min())}
    picture = _square(sheet, sample, order, rounds, [], cmap="Blues", norm="log", **limits)
    sheet.color_bar(picture, "rounds", "log")


def replicator(sheet: "Sheet", shares: pd.DataFrame) -> None:
    """Paint the largest shares over time. Unless `top` is given, the next ones follow faintly."""
    names = shares.mean().sort_values(ascending=False, kind="stable").index
    named = sheet.top or MOST_NAMED_CURVES
    marks.curves(sheet, {name: (shares.index, shares[name]) for name in names[:named]})
    if len(names) > named and not sheet.top:
        sheet.axes.plot(shares[names[named:MOST_ROWS]], color=FAINT, linewidth=0.6, zorder=1)
    sheet.axes.set(xmargin=0, ylim=(0, None))
    sheet.x_axis("time")
    sheet.y_axis("share of the population", "percent")


def simplex(sheet: "Sheet", rates: pd.DataFrame) -> None:
    """Paint the replicator's flow among three strategies, on the triangle of their mixtures.

    In a zero-sum game of three, the flow conserves a weighted sum of the shares' logarithms, in
    which each weight is the advantage between the other two strategies. So the orbits are that
    sum's contours, and nothing has to be integrated.
    """
    axes, matrix = sheet.axes, rates.to_numpy()
    game, fine, coarse = nash.advantages(matrix), _mixtures(60).clip(1e-3), _mixtures(9)
    conserved = np.log(fine) @ game[[1, 2, 0], [2, 0, 1]]
    levels = np.unique(np.quantile(conserved, np.linspace(0.05, 0.95, 8)))
    x, y = (fine @ CORNERS).T
    axes.tricontour(x, y, conserved, levels, **ORBIT)
    moves = coarse * (coarse @ game.T) @ CORNERS
    # All arrows have one length, except that a point at rest gets none.
    directions = moves.T / np.ma.masked_less(np.hypot(*moves.T), 1e-12)
    axes.quiver(*(coarse @ CORNERS).T, *directions, angles="xy", pivot="mid", scale=22)
    axes.fill(*CORNERS.T, fill=False, linewidth=0.6)
    axes.plot(*nash.equilibrium(matrix).weights @ CORNERS, **MARKED)
    # Each name may take almost half of the axes' width, which is measured in pixels.
    top, right, left = sheet.text.fit(
        list(rates.index), 0.44 * 72 * axes.bbox.width / axes.figure.dpi
    )
    axes.text(0.56, 1, top, va="center", **sheet.text.font)
    axes.text(1, -0.04, right, ha="right", va="top", **sheet.text.font)
    axes.text(0, -0.04, left, va="top", **sheet.text.font)
    axes.axis((-0.04, 1.04, -0.04, 1.04))
    axes.set_axis_off()
    sheet.height = 0.85 * sheet.width


def invasions(sheet: "Sheet", shares: Mapping[str, float], chances: Estimates) -> None:
    """Paint strategies on a circle, with an arrow from each to the mutants that invade it.

    `shares` are those of the time, and `chances` those of fixation, as [mutant, resident].
    """
    axes, angles = sheet.axes, np.linspace(0, 2 * np.pi, len(shares), endpoint=False)
    places, entries = np.array([np.sin(angles), np.cos(angles)]), {}
    for index, (name, share) in enumerate(shares.items()):
        style = look(index)
        style.update(linestyle="", markersize=7)
        entries[f"{name} ({share:.0%})"] = axes.plot(*places[:, index], **style)[0]
    neutral = chances.estimate[0, 0]  # This is the chance of an equal.
    invades = chances.estimate > neutral
    (mutants, residents), most = invades.nonzero(), chances.estimate.max()
    middles = (places[:, mutants] + places[:, residents]) / 2
    spans = places[:, mutants] - places[:, residents]
    arrows = axes.quiver(*middles, *spans, **ARROW)
    colors = np.where(chances.low[invades] > neutral, GREY, FAINT)
    arrows.set(color=colors, linewidth=2 * chances.estimate[invades] / most)
    axes.set(xlim=(-1.1, 1.1), xticks=[], yticks=[], frame_on=False)
    sheet.height = 0.7 * sheet.width
    sheet.x_axis(f"best chance of taking over: {100 * most:.3g}%", None)
    sheet.legend(entries)


def effects(sheet: "Sheet", frame: pd.DataFrame, baseline: str) -> None:
    """Paint a row for each value of each parameter, and join those of one parameter."""
    places = marks.named_rows(sheet, list(frame["parameter"] + " = " + frame["value"]))
    for _, rows in frame[: len(places)].assign(place=places).groupby("parameter"):
        sheet.axes.plot(rows["win_rate"], rows["place"], color=SKY, linewidth=0.8)
    marks.dots(sheet, places, _ends(frame, "win_rate"))
    sheet.x_axis(f"mean win rate against {baseline}", "percent")


def seats(sheet: "Sheet", rates: Sequence[Interval], fair_share: float) -> None:
    """Paint each seat's share of the wins. Seats are not ranked, so `top` cuts none."""
    sheet.top = len(rates)
    names = [f"seat {seat}" for seat in range(len(rates))]
    marks.dots(sheet, marks.named_rows(sheet, names, fair_share), marks.ends(rates))
    sheet.x_axis("share of the wins (dotted: an equal share)", "percent")


def _square(
    sheet: "Sheet", sample: Sample, order: list[int], values: Any, texts: list[str], **colors: Any
) -> Any:
    """Paint a heat map of the strategies in `order`, and return its picture.

    Columns are numbered by rank. Rows have their names too, if there is a line for each.
    """
    picture = marks.cells(sheet, values, **colors)
    if len(order) <= sheet.lines_that_fit():
        names = [sample.names[index] for index in order]
        marks.label_cells(sheet, picture, names, texts, ranked=True)
    else:
        sheet.height = 0.8 * sheet.width
        sheet.y_axis("strategy, by rank", "whole")
    sheet.x_axis("opponent, by rank" if sample.players == 2 else "field, by rank", "whole")
    return picture


def _mixtures(steps: int) -> Floats:
    """Return every mixture of three strategies whose shares are multiples of 1 / steps."""
    high, low = np.tril_indices(steps + 1)
    return np.column_stack([low, high - low, steps - high]) / steps


def _ends(frame: pd.DataFrame, column: str) -> Floats:
    """Return a column's estimates, lows and highs. Without intervals, all three are equal."""
    return np.array(
        [frame.get(column + end, frame[column]) for end in ("", "_low", "_high")], float
    )
