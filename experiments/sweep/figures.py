"""The figures of a sweep: one for each column of numbers in its table.

A sweep knows nothing of what its runs measure, so it works that out from their rows. A *measure*
is one column of numbers as a function of the keys that vary: first the swept ones, and then any
columns that tell a run's own rows apart. It is drawn as lines over one swept key of numbers, as
dots for one key of words, and as a heat map for several keys.
"""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.intervals import NO_ESTIMATE, Interval, Z
from unolab.experiments.framework.report.drawing import marks
from unolab.experiments.framework.report.parts import Chart, drawing
from unolab.experiments.sweep.config import as_typed

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Scale, Sheet

Row = dict[str, Any]
Place = tuple[tuple[str, str], ...]  # Each key that varies, with one of its values as text.

MOST_CHARTS = 8
# The bounds of a column `x` are in `x_low`, `x_high` or `x_error`. They may also be in columns with
# the plain names `low`, `high` or `standard_error`, if those come right after `x`.
BOUNDS = {"low": "_low", "high": "_high", "standard_error": "_error"}


class Run(NamedTuple):
    """What one run adds to the comparison."""

    point: dict[str, str]  # The swept keys and their values.
    rows: list[Row]
    result: Any  # An attribute of this may have the interval of the column with its name.


class Measure(NamedTuple):
    """One column of numbers, as a function of the `swept` keys and of any that tell rows apart."""

    name: str
    swept: list[str]
    values: dict[Place, Interval]  # Bounds that are not known are NaN.

    @property
    def title(self) -> str:
        """The column's name in words."""
        return self.name.replace("_", " ")

    @property
    def scale(self) -> "Scale":
        """How its numbers are written on an axis."""
        is_share = re.search("win_rate|regret|probability|unfinished_share", self.name)
        return "percent" if is_share else "linear"

    def levels(self, key: str) -> list[str]:
        """Return a key's values, by size if they are numbers, and else in the order given."""
        levels = list(dict.fromkeys(dict(place)[key] for place in self.values))
        return sorted(levels, key=partial(as_typed, key)) if self.is_numeric(key) else levels

    def is_numeric(self, key: str) -> bool:
        """Return whether all of a key's values are numbers."""
        return all(type(as_typed(key, dict(place)[key])) in (int, float) for place in self.values)

    def along(self, key: str) -> dict[str, Floats]:
        """Return a series over a key's `levels` for each combination of the other keys, by name.

        A series has three rows, as `marks.ends` gives them.
        """
        levels, found = self.levels(key), defaultdict[str, dict[str, Interval]](dict)
        for place, value in self.values.items():
            found[_describe(place, without=key)][dict(place)[key]] = value
        return {
            name: marks.ends([series.get(level, NO_ESTIMATE) for level in levels])
            for name, series in found.items()
        }


def charts(runs: Sequence[Run]) -> list[Chart]:
    """Return a chart for each of the first measures, named like its column with dashes."""
    found: dict[str, Chart] = {}
    for measure in measures(runs)[:MOST_CHARTS]:
        name = "-".join(re.findall("[a-z0-9]+", measure.name.lower()))[:60] or "figure"
        if name in found:
            name += f"-{len(found) + 1}"
        key, *more_keys = measure.swept
        if more_keys:
            paint, bounds = _heat_map, "half the width of its 95% interval where there is room"
        elif measure.is_numeric(key) and len(measure.levels(key)) > 1:
            paint, bounds = _lines, "its 95% interval as a band"
        else:
            paint, bounds = _dots, "95% intervals"
        caption = f"The {measure.title} by {' and '.join(measure.swept)}"
        if any(math.isfinite(value.low) for value in measure.values.values()):
            caption += f", with {bounds}"
        found[name] = Chart(name, drawing(paint, measure), f"{caption}.")
    return list(found.values())


def measures(runs: Sequence[Run]) -> list[Measure]:
    """Return a measure for each column of fractional numbers that are not all zero."""
    every_key = list(runs[0].point)
    swept = [key for key in every_key if len({run.point[key] for run in runs}) > 1] or every_key
    own, found = _identifying_columns(runs), dict[str, dict[Place, Interval]]()
    for run in runs:
        for row in run.rows:
            place = (*((k, run.point[k]) for k in swept), *((k, str(row.get(k))) for k in own))
            others = {*own, *BOUNDS, *(key + ending for key in row for ending in BOUNDS.values())}
            for key, value in row.items():
                if isinstance(value, Interval | float) and key not in others:
                    found.setdefault(key, {})[place] = _interval(key, row, run)
    return [
        Measure(name, swept, values)
        for name, values in found.items()
        if any(each.estimate and math.isfinite(each.estimate) for each in values.values())
    ]


def _identifying_columns(runs: Sequence[Run]) -> list[str]:
    """Return the first columns that between them tell the rows of each run apart."""

    def distinct(rows: list[Row], keys: list[str]) -> int:
        return len({tuple(str(row.get(key)) for key in keys) for row in rows})

    keys: list[str] = []
    for run in runs:
        for key in dict.fromkeys(key for row in run.rows for key in row):
            if distinct(run.rows, [*keys, key]) > distinct(run.rows, keys):
                keys.append(key)
    return keys


def _interval(key: str, row: Row, run: Run) -> Interval:
    """Return a number with the bounds that its row has, or else those that its result has."""
    value = row[key]
    if isinstance(value, Interval):
        return value
    plain = set(takewhile(BOUNDS.__contains__, list(row)[list(row).index(key) + 1 :]))
    low, high, error = (row.get(x if x in plain else key + end) for x, end in BOUNDS.items())
    if isinstance(low, int | float) and isinstance(high, int | float):
        return Interval(value, low, high)
    if isinstance(error, int | float):
        return Interval(value, value - Z * error, value + Z * error)
    own = getattr(run.result, key, None)
    if isinstance(own, Interval) and own.estimate == value:
        return own
    return Interval(value, math.nan, math.nan)


def _describe(place: Place, without: str = "") -> str:
    """Name the values of a place's keys. A word speaks for itself, but a number needs its key."""
    return ", ".join(
        text if as_typed(key, text) == text else f"{key.removeprefix('rules.')}={text}"
        for key, text in place
        if key != without
    )


def _lines(sheet: "Sheet", measure: Measure) -> None:
    """Paint a line over the swept key, for each row that a run has."""
    [key] = measure.swept
    xs = np.array([as_typed(key, level) for level in measure.levels(key)], float)
    series = measure.along(key)
    lines = marks.curves(sheet, {name: (xs, ends[0]) for name, ends in series.items()})
    for name, line in lines.items():
        sheet.axes.fill_between(xs, *series[name][1:], color=line.get_color(), alpha=0.25, lw=0)
    scale: Scale = "linear" if (xs % 1).any() else "whole"
    # Positive values that span a factor of 100 get a logarithmic axis.
    sheet.x_axis(key, "log" if 0 < 100 * xs[0] <= xs[-1] else scale)
    sheet.y_axis(measure.title, measure.scale)


def _dots(sheet: "Sheet", measure: Measure) -> None:
    """Paint a row for each value, since a line between words would mean nothing."""
    places = marks.named_rows(sheet, list(map(_describe, measure.values)))
    marks.dots(sheet, places, marks.ends(measure.values.values()))
    sheet.x_axis(measure.title, measure.scale)


def _heat_map(sheet: "Sheet", measure: Measure) -> None:
    """Paint a column for each value of one key, and a row for each combination of the others."""

    def breadth(key: str) -> tuple[bool, int, int]:
        """Rank the keys for the narrow columns: numbers, then short words, then many values."""
        levels = measure.levels(key)
        return not measure.is_numeric(key), max(*map(len, levels), 5), -len(levels)

    text, key = sheet.text, min(measure.swept, key=breadth)
    columns, rows = measure.levels(key), measure.along(key)
    row_height = max(map(text.height, text.fit(list(rows), sheet.names_room)))
    shown = sheet.how_many(len(rows), int((sheet.lines_that_fit() - 2) * text.line / row_height))
    names = list(rows)[:shown]
    values, lows, highs = np.stack([rows[name] for name in names], axis=1)
    picture = marks.cells(sheet, values)
    texts = marks.cell_texts(values, np.maximum(highs - values, values - lows), measure.scale)
    width = marks.label_cells(sheet, picture, names, texts)

    # Numbers are thinned out if they would touch, and words are turned upright.
    headings = text.fit(columns, sheet.names_room, np.clip(int(width / text.line), 1, 3))
    is_upright = not measure.is_numeric(key) and max(map(text.width, headings)) > 0.8 * width
    angle = 90 if is_upright else 0
    sheet.name_ticks(sheet.axes.xaxis, np.arange(1.0, len(columns) + 1), headings, angle)
    sheet.x_axis(key, None)
    sheet.color_bar(picture, measure.title, measure.scale)
