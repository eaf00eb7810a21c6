"""The three kinds of figure that most painters draw: dots in named rows, curves, and heat maps."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.framework.report.drawing.style import (
    BLUE,
    COLOR_MAP,
    FAINT,
    GREY,
    GUIDE,
    MOST_CURVES,
    MOST_ROWS,
    look,
)

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Sheet
    from unolab.experiments.framework.report.drawing.ticks import Scale

Axis = tuple[str, "Scale"]  # This is the label of an axis, and how it is marked.
Curve = Sequence[Any]  # It holds the x values, the y values and perhaps the errors of y.

MOST_WRITTEN_IN = 12  # A heat map with more columns than this has no numbers in its cells.
# These are a row's first and second dot: how many lines below its middle, the color, and the rest.
DOTS: Any = (0, BLUE, {"marker": "o"}), (0.3, GREY, {"marker": "s", "markerfacecolor": "white"})


def ends(intervals: Iterable[Interval]) -> Floats:
    """Return three rows: the estimates, the lows and the highs. An infinite one is not drawn."""
    return np.array([each.numbers for each in intervals], float).T


def dots(
    sheet: "Sheet",
    names: Sequence[str],
    series: Mapping[str, Floats],
    x: Axis,
    guide: float | None = None,
) -> Floats:
    """Paint a row for each name that fits, and return the rows' places on the y axis.

    A row has a dot with its interval from each of one or two `series`, which are as `ends` gives
    them, by their entries in the legend. A dotted line stands at `guide`.
    """
    axes, places = sheet.axes, sheet.rows(names)
    axes.grid(axis="y", color=FAINT, linewidth=0.3)
    if guide is not None:
        axes.axvline(guide, **GUIDE)
    for entry, (shift, color, style) in zip(series, DOTS, strict=False):
        middles, lows, highs = series[entry][:, : len(places)]
        axes.hlines(places + shift, lows, highs, color, linewidth=0.9)
        [sheet.legend[entry]] = axes.plot(middles, places + shift, c=color, ls="", ms=3.2, **style)
    sheet.x_axis(*x)
    return places


def curves(
    sheet: "Sheet",
    /,
    data: Mapping[str, Curve],
    x_label: str,
    y_label: str,
    y_scale: "Scale" = "linear",
    x_scale: "Scale" = "whole",
    guide: float | None = None,
    **style: Any,
) -> None:
    """Paint as many named curves as their legend can tell apart, and a dotted line at `guide`.

    Afterwards `sheet.legend` has the line of each curve that is shown.
    """
    shown = sheet.how_many(len(data), min(MOST_CURVES, sheet.lines_that_fit() // 2))
    for index, name in enumerate(list(data)[:shown]):
        xs, ys, *errors = data[name]
        own = look(index, len(xs)) | style
        [sheet.legend[name]] = sheet.axes.plot(xs, ys, **own)
        if errors:
            sheet.axes.errorbar(xs, ys, errors[0], fmt="none", ecolor=own["color"], elinewidth=0.9)
    if guide is not None:
        sheet.axes.axhline(guide, **GUIDE)
    sheet.x_axis(x_label, x_scale)
    sheet.y_axis(y_label, y_scale)


def estimates(xs: Sequence[float], intervals: Iterable[Interval]) -> Curve:
    """Return a curve whose error bars are these intervals."""
    values = ends(intervals)
    return xs, values[0], abs(values[1:] - values[0])


def scale_for(values: Sequence[float]) -> "Scale":
    """Return the scale for an x axis. Positive values that span a factor of 100 get `log`."""
    if 0 < 100 * min(values) <= max(values):
        return "log"
    return "linear" if any(value % 1 for value in values) else "whole"


def heat_map(
    sheet: "Sheet",
    cells: Floats,
    names: Sequence[str],
    bar: Axis,
    hatched: Any = False,
    ranked: bool = False,
    **colors: Any,
) -> float:
    """Paint a heat map whose rows and columns count from 1, and return about how wide a cell is.

    `cells` has three matrices: the estimates, the lows and the highs. `bar` describes the color
    bar. A cell has no color if the mask `hatched` marks it, or if it has no value.

    The numbers are written in only if all fit, and the rows' `names` give up half of their room for
    that. With `ranked`, each name is followed by its row's number, and only the numbers are shown
    if there is no line for each name.
    """
    axes, text, (_, rows, columns) = sheet.axes, sheet.text, cells.shape
    values, extent = np.where(hatched, np.nan, cells[0]), (0.5, columns + 0.5, rows + 0.5, 0.5)
    picture: Any = axes.imshow(
        values, COLOR_MAP, aspect="auto", interpolation="none", extent=extent, **colors
    )
    axes.patch.set(hatch="////" if np.isnan(values).any() else "", edgecolor="0.8")
    axes.grid(False)

    # The names and the cells share `width`, which leaves out the margins and the rows' numbers.
    width, lines = sheet.width - 4.5 * text.size, sheet.lines_that_fit() // rows
    texts = _cell_texts(cells, bar[1]) if columns <= MOST_WRITTEN_IN else []
    # `spare` is what the names would get if every cell were a tenth wider than the widest text.
    spare = width - 1.1 * columns * max(map(text.width, texts), default=0)
    least = min(sheet.names_room / 2, max(map(text.width, names[:MOST_ROWS])))
    if spare < least or any(each.count("\n") >= lines for each in texts):
        texts, spare = [], width
    shades = picture.norm(picture.get_array()).filled(1)  # A hatched cell is light.
    for ((row, column), shade), words in zip(np.ndenumerate(shades), texts, strict=False):
        color = "white" if shade < 0.499 else "black"
        axes.text(column + 1, row + 1, words, c=color, ha="center", va="center", **text.font)

    if ranked and not lines:
        sheet.height = 0.8 * sheet.width
        sheet.y_axis("strategy, by rank", "whole")
    else:
        names = text.fit(names, min(spare, sheet.names_room), np.clip(lines, 1, 3))
        width -= max(map(text.width, names))
        if ranked:  # A browser would show two plain spaces as one.
            names = [f"{name} \N{NO-BREAK SPACE}{rank}" for rank, name in enumerate(names, 1)]
        sheet.y_axis("", dict(enumerate(names, 1)))
        heights = [*map(text.height, names), *(text.height(each) + 3 for each in texts)]
        sheet.height = max(rows * max(heights), 5 * text.line)
    sheet.color_bar(picture, *bar)
    return float(width / columns)


def _cell_texts(cells: Floats, scale: "Scale") -> list[str]:
    """Write each value over any margin, with the decimals that give the largest three digits."""
    values, lows, highs = cells.reshape(3, -1) * (100 if scale == "percent" else 1)
    largest = np.nanmax(abs(values), initial=0) or 1
    style = f"z,.{max(2 - math.floor(math.log10(largest)), int(scale == 'percent'))}f"
    texts = ["" if math.isnan(value) else f"{value:{style}}" for value in values]
    return [
        f"{text}\n±{margin:{style}}" if 0 < margin < math.inf else text
        for text, margin in zip(texts, np.maximum(highs - values, values - lows), strict=True)
    ]
