"""The figures of tournaments and of other matrices of win rates.

Each public function paints one figure on a `Sheet` (`drawing/sheet.py`), which fits names and
legends to the room that there is. `parts.drawing` turns such a function into a chart.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.analysis.sample import Sample
from unolab.experiments.framework.report.drawing import marks
from unolab.experiments.framework.report.drawing.style import (
    FAINT,
    GREY,
    MOST_ROWS,
    SKY,
    VERMILION,
)

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Sheet

MOST_WRITTEN_IN = 12  # A heat map with more columns than this has no numbers in its cells.
MOST_NAMED_CURVES = 6
# The styles of a row's second dot, and of the star on a marked strategy.
SECOND = {"color": GREY, "marker": "s", "markerfacecolor": "white", "markersize": 2.8}
MARKED = {"color": VERMILION, "marker": "*", "markersize": 6.5, "zorder": 3}
OFFSET = 0.17  # Two dots in one row lie this many lines above and below its middle.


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
        rows = (sample.shares(sample.wins[:, row, order]) for row in order)
        margins = np.array([np.maximum(high - mean, mean - low) for mean, low, high in rows])
        np.fill_diagonal(margins, 0)
    leads, fair = np.abs(rates - sample.fair_share), sample.fair_share
    in_doubt, reach = leads < margins - 1e-12, leads.max() or 0.01
    texts = list(map(_cell, rates.flat, margins.flat)) if len(order) <= MOST_WRITTEN_IN else []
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


def _ends(frame: pd.DataFrame, column: str) -> Floats:
    """Return a column's estimates, lows and highs. Without intervals, all three are equal."""
    return np.array(
        [frame.get(column + end, frame[column]) for end in ("", "_low", "_high")], float
    )


def _cell(rate: float, margin: float) -> str:
    return f"{100 * rate:.1f}\n±{100 * margin:.1f}" if margin else f"{100 * rate:.1f}"
