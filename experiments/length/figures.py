"""The figures of the four experiments on length. Each function paints one on a `Sheet`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from unolab.experiments.framework.report.drawing.marks import curves
from unolab.experiments.framework.report.drawing.style import look
from unolab.experiments.length.rows import Row, error_of

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Sheet

Curve = Sequence[Any]  # It holds the x values, the y values and perhaps the errors of y.
Curves = Mapping[str, Curve]
Series = Mapping[str, Sequence[Row]]  # It holds the rows of each curve, one for each hand size.


def by_hand_size(
    sheet: "Sheet", series: Series, key: str, label: str, hand: str = "cards dealt to each player"
) -> None:
    """Plot one key of the rows against the hand size, with its standard error."""
    points = _points(series, key, power=1)
    curves(sheet, points)
    sizes = np.concatenate([x for x, *_ in points.values()])
    sheet.x_axis(hand, "log" if sizes.max() >= 100 * sizes.min() else "whole")
    sheet.y_axis(label)


def distributions(sheet: "Sheet", shares: Curves, x_label: str, y_label: str) -> None:
    """Plot the share of the rounds that has each length."""
    curves(sheet, shares)
    sheet.axes.set_ylim(0, None)
    sheet.x_axis(x_label, "whole")
    sheet.y_axis(y_label, "percent")


def survival(sheet: "Sheet", shares: Curves) -> None:
    """Plot the share of rounds that outlast each length, on which an exponential tail is a line."""
    curves(sheet, shares, drawstyle="steps-post")
    sheet.x_axis("turns, t")
    sheet.y_axis("P(T > t)", "log")


def seats(sheet: "Sheet", wins: Curves) -> None:
    """Plot each seat's wins, as a multiple of an equal share."""
    sheet.axes.axhline(1, color="black", linewidth=0.5)
    curves(sheet, wins)
    sheet.x_axis("seat", "whole")
    sheet.y_axis("wins, over an equal share")


def turns_per_card(sheet: "Sheet", series: Series, limits: Sequence[Row]) -> None:
    """Plot T/(NM) against 1/sqrt(M), with each fit as a line and each prediction at zero."""
    lines = curves(sheet, _points(series, "turns_per_card", power=-0.5), linestyle="")
    for index, (line, limit) in enumerate(zip(lines.values(), limits, strict=False)):
        if "limit" in limit:
            ends = np.array([0, max(line.get_xdata())])
            style: Any = look(index) | {"marker": ""}
            sheet.axes.plot(ends, limit["limit"] + limit["slope"] * ends, **style)
        if "predicted" in limit:
            [mark] = sheet.axes.plot(0, limit["predicted"], **look(index))
            mark.set(fillstyle="none", markersize=6)
    sheet.x_axis("1/\N{SQUARE ROOT}M")
    sheet.y_axis("turns per card dealt, T/(NM)")


def hands(sheet: "Sheet", played: Curve, fluid: Curve) -> None:
    """Plot the hands of one round over time, beside the fluid limit of `theory.py`.

    Each of the two curves has the turns, the sizes of the hands, and their Wild Draw Fours.
    """

    def quantities(_: Any, cards: Any, fours: Any) -> list[Any]:
        return [cards, fours, 100 * fours / np.where(cards > 0, cards, np.nan)]

    panels, labels = sheet.panels(3, 70), ("cards", "Wild Draw Fours", "their share, %")
    entries = {}
    for axes, label, seats, limit in zip(
        panels, labels, quantities(*played), quantities(*fluid), strict=True
    ):
        for seat, values in enumerate(seats.T):
            [entries[f"seat {seat}"]] = axes.plot(played[0], values, **look(seat, len(values)))
        [entries["fluid limit"]] = axes.plot(fluid[0], limit, color="black", linewidth=0.6)
        axes.set_ylim(0, None)
        sheet.y_axis(label, axes=axes)
    sheet.x_axis("turn", axes=panels[-1])
    sheet.legend(entries)


def _points(series: Series, key: str, power: float) -> Curves:
    """Make a curve of each series: a power of the hand size, one key's value, and its error."""
    return {
        name: np.transpose(
            [(row["hand_size"] ** power, row[key], error_of(row, key)) for row in rows]
        ).tolist()
        for name, rows in series.items()
    }
