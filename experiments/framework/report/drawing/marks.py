"""What several figures paint on a sheet: dots in named rows, curves, and heat maps."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.framework.report.drawing.style import (
    BLUE,
    COLOR_MAP,
    FAINT,
    GUIDE,
    MOST_CURVES,
    long_look,
    look,
)

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Sheet

Data = TypeVar("Data")

DOT: dict[str, Any] = {"color": BLUE, "marker": "o", "markersize": 3.4, "markeredgewidth": 0.7}
MOST_MARKED = 30  # A curve with more points gets only a few markers.


def ends(intervals: Sequence[Interval]) -> Floats:
    """Return three rows: the estimates, the lows and the highs, with NaN for an infinite one."""
    values = np.array([(each.estimate, each.low, each.high) for each in intervals], float).T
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
    estimates, lows, highs = values[:, : len(places)]
    style = DOT | style
    sheet.axes.hlines(places, lows, highs, style["color"], linewidth=0.9)
    return sheet.axes.plot(estimates, places, linestyle="", **style)[0]


def first_curves(sheet: "Sheet", data: Mapping[str, Data]) -> Iterator[tuple[int, str, Data]]:
    """Yield the index, name and data of as many curves as a legend can tell apart."""
    shown = sheet.how_many(len(data), min(MOST_CURVES, sheet.lines_that_fit() // 2))
    return ((index, name, data[name]) for index, name in enumerate(list(data)[:shown]))


def curves(sheet: "Sheet", data: Mapping[str, Sequence[Any]], **style: Any) -> int:
    """Draw named curves with their legend, and return how many are shown.

    A curve is its x values, its y values and, for error bars, the errors of y.
    """
    entries = {}
    for index, name, (x, y, *errors) in first_curves(sheet, data):
        own = (long_look if len(x) > MOST_MARKED else look)(index) | style
        if errors:
            sheet.axes.errorbar(x, y, errors[0], fmt="none", ecolor=own["color"], elinewidth=0.9)
        [entries[name]] = sheet.axes.plot(x, y, **own)
    sheet.legend(entries)
    return len(entries)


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


def cell_width(sheet: "Sheet", texts: Any) -> float:
    """Return the width that a cell needs for the widest of these texts."""
    return max(map(sheet.text.width, np.ravel(texts))) + sheet.text.size / 5


def write_in(sheet: "Sheet", picture: Any, texts: Any) -> None:
    """Write a text in each cell of a heat map. They are shown only while all have room."""
    from unolab.experiments.framework.report.drawing.ticks import CellText

    room = cell_width(sheet, texts), max(map(sheet.text.height, np.ravel(texts)))
    is_dark = np.ma.filled(picture.norm(picture.get_array().ravel()) < 0.499, False)
    for ((row, column), words), dark in zip(np.ndenumerate(texts), is_dark, strict=True):
        text = CellText(column + 1, row + 1, words, in_layout=False, **sheet.text.font)
        text.set(color="white" if dark else "black", ha="center", va="center_baseline")
        text.room = room
        sheet.axes.add_artist(text)
