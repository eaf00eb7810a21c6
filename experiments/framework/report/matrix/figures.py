"""The figures of a matrix of win rates."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.framework.report.drawing import marks
from unolab.experiments.framework.report.drawing.style import (
    FAINT,
    GREY,
    MOST_ROWS,
    VERMILION,
    long_look,
)

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Sheet

MOST_WRITTEN_IN, MOST_TRACED = 12, 6
SECOND = {"color": GREY, "marker": "s", "markerfacecolor": "white", "markersize": 2.8}
MARKED = {"color": VERMILION, "marker": "*", "markersize": 6.5, "zorder": 3}
APART = 0.17  # of a line, from the middle of a row to each of its two dots


def ends_of(frame: pd.DataFrame, column: str) -> Floats:
    """As `marks.ends`. The frame need not have intervals."""
    columns = (frame.get(f"{column}{end}", frame[column]) for end in ("", "_low", "_high"))
    return np.array(list(columns), float)


def ranking(
    sheet: "Sheet",
    frame: pd.DataFrame,
    names: Sequence[str],
    columns: Mapping[str, str],
    label: str,
    fair_share: float,
    marked: Mapping[str, Sequence[bool]],
) -> None:
    """One or two `columns`, with their names. Rows can be `marked`, for the reason given."""
    places, entries = marks.named_rows(sheet, names, fair_share), {}
    first, *second = columns
    values, upper = ends_of(frame, first)[:, : len(places)], places - APART * len(second)
    entries[columns[first]] = marks.dots(sheet, upper, values)
    for column in second:
        values_too = ends_of(frame, column)
        entries[columns[column]] = marks.dots(sheet, places + APART, values_too, **SECOND)
    for reason, rows in marked.items():
        if (chosen := np.array(rows[: len(places)], bool)).any():
            entries[reason] = marks.dots(sheet, upper[chosen], values[:, chosen], **MARKED)
    sheet.x_axis(label, "percent")
    sheet.legend(entries)


def heat_map(
    sheet: "Sheet",
    matrix: Floats,
    names: Sequence[str],
    fair_share: float,
    column: str,
    widths: Floats | None = None,
) -> None:
    """With the half `widths` of their intervals, cells that may be even are left out."""
    shown = slice(sheet.how_many(len(names), len(names)))
    matrix, names = matrix[shown, shown], names[shown]
    margins = np.zeros_like(matrix) if widths is None else widths[shown, shown]
    gaps = np.abs(matrix - fair_share)
    reach, texts = float(gaps.max()) or 0.01, None
    if len(names) <= MOST_WRITTEN_IN:
        texts = np.vectorize(_cell, [object])(matrix, margins)
    clear = np.where(gaps < margins - 1e-12, np.nan, matrix)
    limits = {"vmin": fair_share - reach, "vmax": fair_share + reach}
    picture = square(sheet, clear, names, column, texts, **limits)
    hatched = " (hatched: it may be even)" * bool(np.isnan(clear).any())
    sheet.color_bar(picture, f"the row wins{hatched}", "percent")


def square(
    sheet: "Sheet", values: Floats, names: Sequence[str], column: str, texts: Any, **colors: Any
) -> Any:
    """Rows are named if there is room, and columns numbered in the same order."""
    picture, count, text = marks.cells(sheet, values, **colors), len(names), sheet.text
    rank_room = text.width(f"  {count}")
    each = min(sheet.lines_that_fit() // count, 3)  # lines, at most
    room, lines = sheet.names_room + rank_room, 1.0
    if texts is not None:
        marks.write_in(sheet, picture, texts)
        spare = sheet.width - count * marks.cell_width(sheet, texts) - 2 * text.size
        if spare > room or all(text.wraps_well(name, spare - rank_room, each) for name in names):
            room, lines = min(room, spare), 0.6 + max(map(text.height, texts.flat)) / text.line
    fitted = text.fit(names, room - rank_room, each) if each > 0 else []
    if fitted and len(set(fitted)) == len(set(names)):
        ranked = [f"{name}  {rank}" for rank, name in enumerate(fitted, 1)]
        sheet.name_ticks(sheet.axes.yaxis, np.arange(1.0, count + 1), ranked)
        sheet.height = count * max(lines * text.line, *map(text.height, fitted))
    else:
        sheet.height = 0.8 * sheet.width
        sheet.y_axis("strategy, by rank", "whole")
    sheet.x_axis(f"{column}, by rank", "whole")
    return picture


def replicator(sheet: "Sheet", shares: pd.DataFrame, names: Sequence[str]) -> None:
    """The largest shares are named, and unless `top` limits them, the next ones follow faintly."""
    axes, times, values = sheet.axes, shares.index.to_numpy(), shares.to_numpy()
    order = np.argsort(-values.mean(axis=0), kind="stable")
    named, entries = sheet.top or max(min(MOST_TRACED, sheet.lines_that_fit() // 3), 1), {}
    if len(order) > named and not sheet.top:
        axes.plot(times, values[:, order[named:MOST_ROWS]], color=FAINT, linewidth=0.6)
    for place, index in enumerate(order[:named]):
        [entries[names[index]]] = axes.plot(times, values[:, index], **long_look(place))
    axes.margins(x=0)
    axes.set_ylim(0, None)
    sheet.x_axis("time")
    sheet.y_axis("share of the population", "percent")
    sheet.legend(entries)


def _cell(rate: float, margin: float) -> str:
    return f"{100 * rate:.1f}" + f"\n±{100 * margin:.1f}" * bool(margin)
