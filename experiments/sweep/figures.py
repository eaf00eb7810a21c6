"""The figures of a sweep: one for each number in its table."""

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.framework.report.drawing import marks
from unolab.experiments.framework.report.drawing.style import look
from unolab.experiments.framework.report.parts import Chart, drawing
from unolab.experiments.sweep.measures import Measure, Point, number

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Scale, Sheet

MOST_CHARTS, MOST_MARKED, MOST_WRITTEN_IN = 8, 25, 12
MISSING = Interval(math.nan, math.nan, math.nan)


def charts(measures: Sequence[Measure]) -> list[Chart]:
    found: dict[str, Chart] = {}
    for measure in measures[:MOST_CHARTS]:
        name = "-".join(re.findall("[a-z0-9]+", measure.name.lower()))[:60] or "figure"
        name += f"-{len(found) + 1}" * (name in found)
        if measure.swept > 1:
            paint, how = heat_map, "half the width of its 95% interval where there is room"
        elif measure.is_numeric(0) and len(measure.levels(0)) > 1:
            paint, how = lines, "its 95% interval as a band"
        else:
            paint, how = dots, "95% intervals"
        has_bounds = np.isfinite(marks.ends(list(measure.values.values()))[1]).any()
        by = " and ".join(measure.keys[: measure.swept])
        caption = f"The {_title(measure)} by {by}{f', with {how}' * bool(has_bounds)}."
        found[name] = Chart(name, drawing(paint, measure), caption)
    return list(found.values())


def lines(sheet: "Sheet", measure: Measure) -> None:
    """Over one key of numbers, with a line for each row that a run has."""
    levels, entries = measure.levels(0), {}
    places, others = np.array(list(map(number, levels))), range(1, len(measure.keys))
    curves = {_named(measure, others, point[1:]): point[1:] for point in measure.values}
    for index, name, rest in marks.first_curves(sheet, curves):
        values, lows, highs = marks.ends([measure.values.get((x, *rest), MISSING) for x in levels])
        style: Any = look(index) | ({"markevery": 0.1} if len(levels) > MOST_MARKED else {})
        sheet.axes.fill_between(places, lows, highs, color=style["color"], alpha=0.25, linewidth=0)
        [entries[name]] = sheet.axes.plot(places, values, **style)
    scale: Scale = "linear" if (places % 1).any() else "whole"
    sheet.x_axis(measure.keys[0], "log" if 0 < 100 * places[0] <= places[-1] else scale)
    sheet.y_axis(_title(measure), _scale(measure))
    if others:
        sheet.legend(entries)


def dots(sheet: "Sheet", measure: Measure) -> None:
    """Over one key of words, between which a line would mean nothing."""
    names = [_named(measure, range(len(measure.keys)), point) for point in measure.values]
    marks.dots(sheet, marks.named_rows(sheet, names), marks.ends(list(measure.values.values())))
    sheet.x_axis(_title(measure), _scale(measure))


def heat_map(sheet: "Sheet", measure: Measure) -> None:
    """One key gives the columns, and each combination of the others a row."""
    text, across = sheet.text, _column_key(measure)
    down = [key for key in range(len(measure.keys)) if key != across]
    columns, met = measure.levels(across), {_without(across, p) for p in measure.values}
    orders = list(map(measure.levels, down))
    rows = sorted(met, key=lambda row: list(map(list.index, orders, row)))
    is_plain = len(down) == 1  # the axis names the key, and the rows need not
    room = sheet.names_room * (0.75 if is_plain else 0.85)
    names = text.fit([row[0] if is_plain else _named(measure, down, row) for row in rows], room)
    pitch = max(map(text.height, names))
    shown = sheet.how_many(len(rows), int((sheet.lines_that_fit() - 2) * text.line / pitch))
    cells = [(*row[:across], x, *row[across:]) for row in rows[:shown] for x in columns]
    ends = marks.ends([measure.values.get(cell, MISSING) for cell in cells])
    values, lows, highs = ends.reshape(3, shown, len(columns))
    picture = marks.cells(sheet, values)
    each = (sheet.width - max(map(text.width, names)) - 4 * text.size) / len(columns)
    if len(columns) <= MOST_WRITTEN_IN:
        texts = _texts(measure, values, np.maximum(highs - values, values - lows))
        marks.write_in(sheet, picture, texts)
        if marks.cell_width(sheet, texts) < each + text.size:
            pitch = max(pitch, max(map(text.height, texts.flat)) + text.size / 2)
    sheet.height = max(shown * pitch, 7 * text.line)
    sheet.name_ticks(sheet.axes.yaxis, np.arange(1.0, shown + 1), names[:shown])
    if measure.is_numeric(across):
        heads, turn = text.fit(columns, sheet.width), 0
    elif all(text.wraps_well(column, each - text.size / 2) for column in columns):
        heads, turn = text.fit(columns, each - text.size / 2), 0
    else:
        deep = min(max(int(each / text.line), 1), 3)
        heads, turn = text.fit(columns, sheet.names_room, deep), 90
    sheet.name_ticks(sheet.axes.xaxis, np.arange(1.0, len(columns) + 1), heads, turn)
    sheet.x_axis(measure.keys[across], None)
    if is_plain:
        sheet.y_axis(measure.keys[down[0]], None)
    sheet.color_bar(picture, _title(measure), _scale(measure))


def _column_key(measure: Measure) -> int:
    """Of the swept keys, that with the shortest values, since columns are narrow."""

    def breadth(key: int) -> tuple[bool, int, int]:
        levels = measure.levels(key)
        return not measure.is_numeric(key), max(*map(len, levels), 5), -len(levels)

    return min(range(measure.swept), key=breadth)


def _texts(measure: Measure, values: np.ndarray, margins: np.ndarray) -> np.ndarray:
    factor, largest = 100 if measure.is_share else 1, np.nanmax(np.abs(values), initial=0)
    decimals = max(2 - math.floor(math.log10(factor * largest or 1)), 0)

    def cell(value: float, margin: float) -> str:
        shown = "" if math.isnan(value) else f"{factor * value:z,.{decimals}f}"
        return shown + ("" if math.isnan(margin) else f"\n±{factor * margin:,.{decimals}f}")

    return np.asarray(np.vectorize(cell, [object])(values, margins))


def _named(measure: Measure, keys: Sequence[int], values: Point) -> str:
    """A name, such as a strategy's, speaks for itself; a number or `true` needs its key."""
    return ", ".join(
        f"{measure.keys[key].removeprefix('rules.')}={value}"
        if math.isfinite(number(value)) or value.lower() in ("true", "false", "none")
        else value
        for key, value in zip(keys, values, strict=True)
    )


def _without(key: int, point: Point) -> Point:
    return point[:key] + point[key + 1 :]


def _title(measure: Measure) -> str:
    return measure.name.replace("_", " ")


def _scale(measure: Measure) -> "Scale":
    return "percent" if measure.is_share else "linear"
