"""The figures of `large-hands`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from unolab.engine.compiled.arrays import Ints
from unolab.experiments.framework.report.style import literal, new_figure
from unolab.experiments.length.figures import Series, legend, look
from unolab.experiments.length.grid import Cell
from unolab.experiments.length.large_hands.fluid import Fluid
from unolab.experiments.length.rows import Row


def approach(series: Series, limits: Sequence[Row]) -> Figure:
    figure, axes = new_figure()
    for index, ((label, rows), limit) in enumerate(zip(series.items(), limits, strict=True)):
        places = [row["hand_size"] ** -0.5 for row in rows]
        values, errors = ([row[f"turns_per_card{end}"] for row in rows] for end in ("", "_error"))
        color = look(index)["color"]
        axes.errorbar(places, values, errors, fmt=".", color=color, label=literal(label))
        if "limit" in limit:
            ends = np.array([0, max(places)])
            axes.plot(ends, limit["limit"] + limit["slope"] * ends, **look(index))
        if "predicted" in limit:
            axes.plot(0, limit["predicted"], "*", color=color, markersize=9)
    axes.set(xlabel=r"$1/\sqrt{M}$", ylabel="turns per card dealt, T/(NM)")
    legend(figure, axes)
    return figure


def hands(cell: Cell, turns: Ints, sizes: Ints, hoards: Ints, fluid: Fluid) -> Figure:
    def panels(cards: Any, wild_draw_fours: Any) -> dict[str, Any]:
        share = 100 * wild_draw_fours / np.where(cards > 0, cards, np.nan)
        return {"cards": cards, "Wild Draw Fours": wild_draw_fours, "their share, %": share}

    figure = Figure(figsize=(6.5, 6), layout="constrained")
    limits = panels(fluid.sizes * cell.hand_size, fluid.hoards * cell.hand_size)
    rows = figure.subplots(len(limits), sharex=True)
    for axes, (name, values) in zip(rows, panels(sizes, hoards).items(), strict=True):
        for seat in range(cell.players):
            axes.plot(turns, values[:, seat], label=f"seat {seat}", **look(seat))
        curve = fluid.turns * cell.players * cell.hand_size, limits[name]
        axes.plot(*curve, ":", color="black", label="fluid limit")
        axes.set(ylabel=name, ylim=(0, None))
    rows[-1].set(xlabel="turn")
    legend(figure, rows[0])
    return figure
