"""The figures of `large-hands`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from unolab.engine.compiled.arrays import Ints
from unolab.experiments.framework.report.drawing.marks import first_curves, with_errors
from unolab.experiments.framework.report.drawing.style import long_look, look
from unolab.experiments.length.figures import Series
from unolab.experiments.length.grid import Cell
from unolab.experiments.length.large_hands.fluid import Fluid
from unolab.experiments.length.rows import Row

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Sheet


def approach(sheet: "Sheet", series: Series, limits: Sequence[Row]) -> None:
    axes, entries = sheet.axes, {}
    for index, name, rows in first_curves(sheet, series):
        places, limit = [row["hand_size"] ** -0.5 for row in rows], limits[index]
        values, errors = ([row[f"turns_per_card{end}"] for row in rows] for end in ("", "_error"))
        entries[name] = with_errors(sheet, places, values, errors, look(index) | {"linestyle": ""})
        if "limit" in limit:
            ends = np.array([0, max(places)])
            fit = limit["limit"] + limit["slope"] * ends
            [entries[name]] = axes.plot(ends, fit, markevery=[], **look(index))
        if "predicted" in limit:
            hollow: Any = look(index) | {"markersize": 6, "markerfacecolor": "none"}
            axes.plot(0, limit["predicted"], **hollow)
    sheet.x_axis("1/\N{SQUARE ROOT}M")
    sheet.y_axis("turns per card dealt, T/(NM)")
    sheet.legend(entries)


def hands(sheet: "Sheet", cell: Cell, turns: Ints, sizes: Ints, hoards: Ints, fluid: Fluid) -> None:
    def panels(cards: Any, wild_draw_fours: Any) -> dict[str, Any]:
        share = 100 * wild_draw_fours / np.where(cards > 0, cards, np.nan)
        return {"cards": cards, "Wild Draw Fours": wild_draw_fours, "their share, %": share}

    limits, entries = panels(fluid.sizes * cell.hand_size, fluid.hoards * cell.hand_size), {}
    rows = sheet.panels(len(limits), 80)
    for axes, (name, values) in zip(rows, panels(sizes, hoards).items(), strict=True):
        for seat in range(cell.players):
            [entries[f"seat {seat}"]] = axes.plot(turns, values[:, seat], **long_look(seat))
        curve = fluid.turns * cell.players * cell.hand_size, limits[name]
        entries["fluid limit"] = axes.plot(*curve, color="black", linewidth=0.6)[0]
        axes.set_ylim(0, None)
        sheet.y_axis(name, axes=axes)
    sheet.x_axis("turn", axes=rows[-1])
    sheet.legend(entries)
