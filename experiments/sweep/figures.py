"""The figures of a sweep: one for each column of numbers in its table.

A sweep knows nothing of what its runs measure, so it works that out from their rows. A *measure*
is one column of numbers as a function of the keys that vary: the swept ones, and any columns that
tell a run's own rows apart. One swept key runs *across* the figure, and each combination of the
other keys is a *series* along it. A series is a line if only one key of numbers is swept, and a row
of a heat map if several keys are. With one key of words nothing runs across, and a series is a dot.
"""

import re
from collections.abc import Sequence
from itertools import takewhile
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.intervals import Interval, Z
from unolab.experiments.framework.report.drawing import marks
from unolab.experiments.framework.report.frames import heading
from unolab.experiments.framework.report.parts import Chart, Row, drawing
from unolab.experiments.framework.text import listed
from unolab.experiments.sweep.config import as_typed

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Sheet

Measure = dict[str, Floats]  # Each series by its name, as `marks.ends` gives it. Gaps are NaN.

MOST_CHARTS = 8
# The bounds of a column `x` are in `x_low`, `x_high` or `x_error`. They may also be in columns with
# the plain names `low`, `high` or `standard_error`, if those come right after `x`.
BOUNDS = {"low": "_low", "high": "_high", "standard_error": "_error"}


class Run(NamedTuple):
    """What one run adds to the comparison."""

    point: dict[str, str]  # The swept keys and their values.
    rows: list[Row]
    result: Any  # An attribute of this may have the interval of the column with its name.


class Key(NamedTuple):
    """A swept key. Its `levels` are its values as text, and `numbers` is empty if any is a word."""

    name: str
    levels: list[str]
    numbers: list[float]


def charts(runs: Sequence[Run]) -> list[Chart]:
    """Return a chart for each of the first measures, named like its column with dashes."""
    keys = [_key(name, runs) for name in runs[0].point]
    keys = [key for key in keys if len(key.levels) > 1] or keys
    # The narrow columns of a heat map suit numbers best, then short words, and then many values.
    across = min(keys, key=lambda k: (not k.numbers, max(*map(len, k.levels), 5), -len(k.levels)))
    paint = _heat_map if len(keys) > 1 else _lines
    if len(keys) == 1 and len(across.numbers) < 2:
        paint, across = _dots, Key("", [""], [])
    swept = [key.name for key in keys]
    found: dict[str, Chart] = {}
    for column, measure in list(measures(runs, swept, across).items())[:MOST_CHARTS]:
        name = "-".join(re.findall("[a-z0-9]+", column.lower()))[:60] or "figure"
        if name in found:
            name += f"-{len(found) + 1}"
        title = heading(column)
        is_share = re.search("win_rate|regret|probability|unfinished_share", column)
        draw = drawing(paint, measure, across, (title, "percent" if is_share else "linear"))
        caption = f"The column “{title}”, by {listed(swept)}. Any intervals are at 95%."
        found[name] = Chart(name, draw, caption)
    return list(found.values())


def measures(runs: Sequence[Run], swept: list[str], across: Key) -> dict[str, Measure]:
    """Return a measure for each column of fractional numbers that are not all zero."""
    own, found = _identifying_columns(runs), dict[str, Measure]()
    for run in runs:
        level = across.levels.index(run.point.get(across.name, ""))
        for row in run.rows:
            words = [_describe(key, run.point[key]) for key in swept if key != across.name]
            name = ", ".join(words + [_describe(key, str(row.get(key))) for key in own])
            others = {*own, *BOUNDS, *(key + ending for key in row for ending in BOUNDS.values())}
            for key, value in row.items():
                if isinstance(value, Interval | float) and key not in others:
                    gaps = np.full((3, len(across.levels)), np.nan)
                    series = found.setdefault(key, {}).setdefault(name, gaps)
                    series[:, level] = _ends(key, row, run)
                    series[np.isinf(series)] = np.nan
    return {
        column: measure
        for column, measure in found.items()
        if any((abs(series[0]) > 0).any() for series in measure.values())
    }


def _key(name: str, runs: Sequence[Run]) -> Key:
    """Return a swept key, with numbers in the order of their size and words in the order given."""
    values = {run.point[name]: as_typed(name, run.point[name]) for run in runs}
    if all(type(value) in (int, float) for value in values.values()):
        return Key(name, sorted(values, key=values.__getitem__), sorted(values.values()))
    return Key(name, list(values), [])


def _identifying_columns(runs: Sequence[Run]) -> list[str]:
    """Return the first columns that between them tell the rows of each run apart."""

    def distinct(rows: list[Row], keys: list[str]) -> int:
        return len({str(list(map(row.get, keys))) for row in rows})

    keys: list[str] = []
    for _, rows, _ in runs:
        for key in dict.fromkeys(key for row in rows for key in row):
            if distinct(rows, [*keys, key]) > distinct(rows, keys):
                keys.append(key)
    return keys


def _ends(key: str, row: Row, run: Run) -> Sequence[Any]:
    """Return a number with the bounds that its row has, or else those that its result has."""
    value = row[key]
    if isinstance(value, Interval):
        return value.numbers
    plain = set(takewhile(BOUNDS.__contains__, list(row)[list(row).index(key) + 1 :]))
    low, high, error = (row.get(x if x in plain else key + end) for x, end in BOUNDS.items())
    if isinstance(low, Real) and isinstance(high, Real):
        return value, low, high
    if isinstance(error, Real):
        return value, value - Z * error, value + Z * error
    own = getattr(run.result, key, None)
    if isinstance(own, Interval) and own.estimate == value:
        return own.numbers
    return value, np.nan, np.nan


def _describe(key: str, text: str) -> str:
    """Name the value of a key. A word speaks for itself, but a number needs its key."""
    return text if as_typed(key, text) == text else f"{key.removeprefix('rules.')}={text}"


def _lines(sheet: "Sheet", measure: Measure, across: Key, axis: marks.Axis) -> None:
    """Paint each series as a line, with its interval as a band."""
    xs = across.numbers
    lines = {name: (xs, series[0]) for name, series in measure.items()}
    marks.curves(sheet, lines, across.name, *axis, marks.scale_for(xs))
    for name, line in sheet.legend.items():
        sheet.axes.fill_between(xs, *measure[name][1:], color=line.get_color(), alpha=0.25, lw=0)


def _dots(sheet: "Sheet", measure: Measure, across: Key, axis: marks.Axis) -> None:
    """Paint a row for each series, since a line between words would mean nothing."""
    marks.dots(sheet, list(measure), {"": np.hstack(list(measure.values()))}, axis)


def _heat_map(sheet: "Sheet", measure: Measure, across: Key, axis: marks.Axis) -> None:
    """Paint a row for each series that fits, and a column for each value of the key."""
    text, names = sheet.text, list(measure)[: sheet.top or sheet.lines_that_fit()]
    width = marks.heat_map(sheet, np.stack([measure[name] for name in names], axis=1), names, axis)
    sheet.how_many(len(measure), len(names))
    # Numbers are thinned out if they would touch, and words are turned upright.
    headings = text.fit(across.levels, sheet.names_room, np.clip(int(width / text.line), 1, 3))
    is_upright = not across.numbers and max(map(text.width, headings)) > 0.8 * width
    sheet.x_axis(across.name, dict(enumerate(headings, 1)), rotation=90 if is_upright else 0)
