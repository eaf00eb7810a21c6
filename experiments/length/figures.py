"""The figure of a measurement against the hand size."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from unolab.experiments.framework.report.drawing.marks import first_curves, with_errors
from unolab.experiments.framework.report.drawing.style import look
from unolab.experiments.length.rows import Row, error_of

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Sheet

Series = Mapping[str, Sequence[Row]]


def against_hand_size(
    sheet: "Sheet", series: Series, key: str, title: str, hand: str = "cards dealt to each player"
) -> None:
    entries = {}
    for index, name, rows in first_curves(sheet, series):
        errors = [error_of(row, key) for row in rows]
        sizes, values = ([row[column] for row in rows] for column in ("hand_size", key))
        entries[name] = with_errors(sheet, sizes, values, errors, look(index))
    every_size = [row["hand_size"] for rows in series.values() for row in rows]
    sheet.x_axis(hand, "log" if max(every_size) >= 100 * min(every_size) else "whole")
    sheet.y_axis(title)
    sheet.legend(entries)
