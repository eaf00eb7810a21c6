"""What several figures draw on a sheet: dots in named rows, curves, and the cells of a heat map."""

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
)

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Sheet

Data = TypeVar("Data")

DOT: dict[str, Any] = {"color": BLUE, "marker": "o", "markersize": 3.4, "markeredgewidth": 0.7}


def ends(intervals: Sequence[Interval]) -> Floats:
    """The estimates, the lows and the highs. An endless interval has no ends to draw."""
    values = np.array([(each.estimate, each.low, each.high) for each in intervals], float).T
    return np.where(np.isfinite(values), values, np.nan)


def named_rows(sheet: "Sheet", names: Sequence[str], guide: float | None = None) -> Floats:
    """The places of as many as are shown, with lines that lead the eye."""
    axes, places = sheet.axes, sheet.rows(names)
    axes.hlines(places, 0, 1, FAINT, lw=0.3, zorder=0, transform=axes.get_yaxis_transform())
    if guide is not None:
        axes.axvline(guide, **GUIDE)
    return places


def dots(sheet: "Sheet", places: Floats, values: Floats, **look: Any) -> Any:
    """The first of the `ends` in `values`, one for each of `places`."""
    estimates, lows, highs = values[:, : len(places)]
    look = DOT | look
    sheet.axes.hlines(places, lows, highs, look["color"], linewidth=0.9)
    return sheet.axes.plot(estimates, places, linestyle="", **look)[0]


def first_curves(sheet: "Sheet", curves: Mapping[str, Data]) -> Iterator[tuple[int, str, Data]]:
    """As many as a legend can tell apart, each with its index and name."""
    shown = sheet.how_many(len(curves), min(MOST_CURVES, sheet.lines_that_fit() // 2))
    return ((index, name, curves[name]) for index, name in enumerate(list(curves)[:shown]))


def with_errors(sheet: "Sheet", places: Any, values: Any, errors: Any, look: Any) -> Any:
    """A curve, with a bar of its error to each side."""
    bars = np.where(np.isfinite(errors), errors, np.nan)
    sheet.axes.vlines(places, values - bars, values + bars, look["color"], linewidth=0.9)
    return sheet.axes.plot(places, values, **look)[0]


def cells(sheet: "Sheet", values: Floats, cmap: str = COLOR_MAP, **colors: Any) -> Any:
    """A heat map, whose rows and columns count from 1. A cell with no value is hatched."""
    axes, (rows, columns) = sheet.axes, values.shape
    left, right, bottom, top = extent = 0.5, columns + 0.5, rows + 0.5, 0.5
    if np.isnan(values).any():
        hatch: Any = {"facecolor": "white", "edgecolor": "#cccccc", "hatch": "////", "lw": 0}
        axes.fill_between([left, right], top, bottom, zorder=-1, **hatch)
    axes.spines[:].set_visible(False)
    axes.grid(False)
    shape: Any = {"aspect": "auto", "interpolation": "none", "origin": "upper", "extent": extent}
    return axes.imshow(values, cmap, **shape, **colors)


def cell_width(sheet: "Sheet", texts: Any) -> float:
    """That which the widest of these needs."""
    return max(map(sheet.text.width, np.ravel(texts))) + sheet.text.size / 5


def write_in(sheet: "Sheet", picture: Any, texts: Any) -> None:
    """A text in each of the `cells`, for as long as all have room."""
    from unolab.experiments.framework.report.drawing.ticks import CellText

    room = cell_width(sheet, texts), max(map(sheet.text.height, np.ravel(texts)))
    is_dark = np.ma.filled(picture.norm(picture.get_array().ravel()) < 0.499, False)
    for ((row, column), words), dark in zip(np.ndenumerate(texts), is_dark, strict=True):
        look: Any = {"color": "white" if dark else "black", "ha": "center", "va": "center_baseline"}
        text = CellText(column + 1, row + 1, words, in_layout=False, **look, **sheet.text.font)
        text.room = room
        sheet.axes.add_artist(text)
