"""What several figures paint on a sheet: dots in named rows, curves, and heat maps."""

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
    GUIDE,
    MOST_CURVES,
    look,
)

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Scale, Sheet

DOT: dict[str, Any] = {"color": BLUE, "marker": "o", "markersize": 3.4, "markeredgewidth": 0.7}


def ends(intervals: Iterable[Interval]) -> Floats:
    """Return three rows: the estimates, the lows and the highs, with NaN for an infinite one."""
    values = np.array([each.numbers for each in intervals], float).T
    return np.where(np.isfinite(values), values, np.nan)


def named_rows(sheet: "Sheet", names: Sequence[str], guide: float | None = None) -> Floats:
    """Draw a faint row for each name that is shown, and return their places on the y axis.

    `guide` is the x value of a dotted vertical line.
    """
    axes, places = sheet.axes, sheet.rows(names)
    axes.hlines(places, 0, 1, FAINT, lw=0.3, zorder=0, transform=axes.get_yaxis_transform())
    if guide is not None:
        axes.axvline(guide, **GUIDE)
    return places


def dots(sheet: "Sheet", places: Floats, values: Floats, **style: Any) -> Any:
    """Draw a dot with its interval at each of the places, and return the dots' artist.

    `values` comes from `ends`. Those beyond the number of places are left out.
    """
    middles, lows, highs = values[:, : len(places)]
    style = DOT | style
    sheet.axes.hlines(places, lows, highs, style["color"], linewidth=0.9)
    return sheet.axes.plot(middles, places, linestyle="", **style)[0]


def curves(sheet: "Sheet", data: Mapping[str, Sequence[Any]], **style: Any) -> dict[str, Any]:
    """Draw as many named curves as their legend can tell apart, and return each one's line.

    A curve is its x values, its y values and, for error bars, the errors of y.
    """
    lines, shown = {}, sheet.how_many(len(data), min(MOST_CURVES, sheet.lines_that_fit() // 2))
    for index, name in enumerate(list(data)[:shown]):
        x, y, *errors = data[name]
        own = look(index, len(x)) | style
        if errors:
            sheet.axes.errorbar(x, y, errors[0], fmt="none", ecolor=own["color"], elinewidth=0.9)
        [lines[name]] = sheet.axes.plot(x, y, **own)
    if any(lines):  # A lone curve may have no name.
        sheet.legend(lines)
    return lines


def estimates(axes: Any, x: Sequence[float], intervals: Iterable[Interval]) -> Any:
    """Draw a curve with an interval at each of its points, and return its line."""
    values, lows, highs = ends(intervals)
    axes.vlines(x, lows, highs, BLUE, linewidth=0.9)
    return axes.plot(x, values, **look(0))[0]


def cells(sheet: "Sheet", values: Floats, cmap: str = COLOR_MAP, **colors: Any) -> Any:
    """Draw a heat map whose rows and columns count from 1, and return its image.

    A cell with no value is hatched.
    """
    axes, (rows, columns) = sheet.axes, values.shape
    left, right, bottom, top = extent = 0.5, columns + 0.5, rows + 0.5, 0.5
    if np.isnan(values).any():
        axes.fill_between(
            [left, right], top, bottom, fc="w", ec="0.8", hatch="////", lw=0, zorder=-1
        )
    axes.spines[:].set_visible(False)
    axes.grid(False)
    return axes.imshow(
        values, cmap, aspect="auto", interpolation="none", origin="upper", extent=extent, **colors
    )


def cell_texts(values: Floats, margins: Floats, scale: "Scale") -> list[str]:
    """Write each value over any margin, with the decimals that give the largest three digits."""
    fewest = 0
    if scale == "percent":
        values, margins, fewest = 100 * values, 100 * margins, 1
    decimals = max(2 - math.floor(math.log10(np.nanmax(abs(values), initial=0) or 1)), fewest)

    def cell(value: float, margin: float) -> str:
        shown = "" if math.isnan(value) else f"{value:z,.{decimals}f}"
        return f"{shown}\n±{margin:,.{decimals}f}" if margin > 0 else shown

    return list(map(cell, values.flat, margins.flat))


def label_cells(
    sheet: "Sheet", picture: Any, names: Sequence[str], texts: Sequence[str], ranked: bool = False
) -> float:
    """Name the rows of a heat map, write in its cells, and return about how wide a cell is.

    `texts` has the text of each cell, row by row. They are left out unless all fit, and the names
    give up half of their room for that. With `ranked`, each name is followed by its row's number.
    """
    text, (rows, columns) = sheet.text, picture.get_array().shape
    # The names and the cells share `width`, which leaves out the margins and the rows' numbers.
    width = sheet.width - 4.5 * text.size
    # `spare` is what the names would get if every cell were a tenth wider than the widest text.
    spare = width - 1.1 * columns * max(map(text.width, texts), default=0)
    room = min(spare, sheet.names_room) if spare > sheet.names_room / 2 else sheet.names_room
    lines = sheet.lines_that_fit() // rows  # One row may take so many lines of text.
    names = text.fit(names, room, np.clip(lines, 1, 3))
    names_width, row_height = max(map(text.width, names)), max(map(text.height, names))
    text_height = max(map(text.height, texts), default=np.inf)
    if names_width <= spare and text_height <= lines * text.line:
        row_height = max(row_height, text_height + text.size / 2)
        shades = picture.norm(picture.get_array()).filled(1)  # A hatched cell is light.
        for ((row, column), shade), words in zip(np.ndenumerate(shades), texts, strict=True):
            label = sheet.axes.text(column + 1, row + 1, words, ha="center", va="center_baseline")
            label.set(color="white" if shade < 0.499 else "black", **text.font)
    if ranked:  # A browser would show two plain spaces as one.
        names = [f"{name} \N{NO-BREAK SPACE}{rank}" for rank, name in enumerate(names, 1)]
    sheet.name_ticks(sheet.axes.yaxis, np.arange(1.0, rows + 1), names)
    sheet.height = max(rows * row_height, 5 * text.line)
    return float((width - names_width) / columns)
