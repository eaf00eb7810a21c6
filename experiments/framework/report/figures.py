"""The figures of tournaments and of other matrices of win rates.

Each public function paints one figure on a `Sheet` (`drawing/sheet.py`), which fits names and
legends to the room that there is. `parts.drawing` turns such a function into a chart.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.experiments.analysis import nash
from unolab.experiments.analysis.intervals import Estimates, Interval
from unolab.experiments.analysis.sample import Sample
from unolab.experiments.framework.report.drawing import marks
from unolab.experiments.framework.report.drawing.style import (
    FAINT,
    GREY,
    MOST_ROWS,
    SKY,
    VERMILION,
    look,
)

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Sheet

MOST_SHARES = 6  # `replicator` names so many strategies, unless `top` is given.
STAR: dict[str, Any] = {"color": VERMILION, "marker": "*", "markersize": 7, "linestyle": ""}
CORNERS = np.array([[0.5, 1], [1, 0], [0, 0]])  # These are where the simplex has each strategy.
# An arrow is centered on its place, and its direction is in the units of the axes.
ARROW: dict[str, Any] = {"pivot": "mid", "angles": "xy", "scale_units": "xy"}


def dots(
    sheet: "Sheet",
    frame: pd.DataFrame,
    columns: Mapping[str, str],
    label: str,
    guide: float | None,
    marked: Mapping[str, Sequence[str]],
) -> Floats:
    """Paint a row for each `strategy` of the frame, with a dot and any interval for each column.

    `columns` has one or two columns, each with its entry in the legend. `label` names the x axis,
    and a dotted line stands at `guide`. `marked` has more entries, each with the strategies that
    get a star. The places of the rows that fit are returned.
    """
    series = {
        entry: np.array([frame.get(column + end, frame[column]) for end in ("", "_low", "_high")])
        for column, entry in columns.items()
    }
    places = marks.dots(sheet, list(frame["strategy"]), series, (label, "percent"), guide)
    values = next(iter(series.values()))[0]
    for entry, names in marked.items():
        if len(rows := np.flatnonzero(frame["strategy"][: len(places)].isin(names))):
            [sheet.legend[entry]] = sheet.axes.plot(values[rows], places[rows], **STAR)
    return places


def effects(sheet: "Sheet", frame: pd.DataFrame, baseline: str) -> None:
    """Paint a row for each value of each parameter, and join those of one parameter."""
    named = frame.assign(strategy=frame["parameter"] + " = " + frame["value"])
    places = dots(sheet, named, {"win_rate": ""}, f"mean win rate against {baseline}", None, {})
    for _, rows in frame[: len(places)].assign(place=places).groupby("parameter"):
        sheet.axes.plot(rows["win_rate"], rows["place"], color=SKY, linewidth=0.8, zorder=1)


def seats(sheet: "Sheet", rates: Sequence[Interval], fair_share: float) -> None:
    """Paint each seat's share of the wins. Seats are not ranked, so `top` cuts none."""
    sheet.top = len(rates)
    names = [f"seat {seat}" for seat in range(len(rates))]
    label = "share of the wins (dotted: an equal share)"
    marks.dots(sheet, names, {"": marks.ends(rates)}, (label, "percent"), fair_share)


def heat_map(sheet: "Sheet", sample: Sample, order: list[int], with_intervals: bool) -> None:
    """Paint the win rates in this order. Hatch the cells whose interval holds the fair share."""
    order, fair = order[: sheet.top], sample.fair_share
    rates = sample.matrix[np.ix_(order, order)]
    cells = np.array(sample.cells(order) if with_intervals else [rates] * 3)
    in_doubt, reach = (cells[1] < fair) & (fair < cells[2]), abs(rates - fair).max() or 0.01
    label = "the row wins (hatched: it may be even)" if in_doubt.any() else "the row wins"
    limits = {"vmin": fair - reach, "vmax": fair + reach}
    _square(sheet, sample, order, cells, (label, "percent"), hatched=in_doubt, **limits)


def cell_sizes(sheet: "Sheet", sample: Sample, order: list[int], rounds: Ints) -> None:
    """Paint the rounds behind each cell, on a logarithmic scale."""
    order = order[: sheet.top]
    cells = np.array([rounds[np.ix_(order, order)]] * 3, float)
    _square(sheet, sample, order, cells, ("rounds", "log"), norm="log")


def replicator(sheet: "Sheet", shares: pd.DataFrame) -> None:
    """Paint the largest shares over time. Unless `top` is given, the next ones follow faintly."""
    names = shares.mean().sort_values(ascending=False, kind="stable").index
    paths = {name: (shares.index, shares[name]) for name in names[: sheet.top or MOST_SHARES]}
    marks.curves(sheet, paths, "time", "share of the population", "percent", "linear")
    if len(names) > MOST_SHARES and not sheet.top:
        sheet.axes.plot(shares[names[MOST_SHARES:MOST_ROWS]], color=FAINT, linewidth=0.6, zorder=1)


def simplex(sheet: "Sheet", rates: pd.DataFrame) -> None:
    """Paint the replicator's flow among three strategies, on the triangle of their mixtures.

    In a zero-sum game of three, the flow conserves a weighted sum of the shares' logarithms, in
    which each weight is the advantage between the other two strategies. So the orbits are that
    sum's contours, and nothing has to be integrated.
    """
    axes, matrix = sheet.axes, rates.to_numpy()
    game, fine, coarse = nash.advantages(matrix), _mixtures(60).clip(1e-3), _mixtures(9)
    conserved = np.log(fine) @ game[[1, 2, 0], [2, 0, 1]]
    levels = np.unique(np.quantile(conserved, np.linspace(0.05, 0.95, 8)))
    x, y = (fine @ CORNERS).T
    axes.tricontour(x, y, conserved, levels, colors=SKY, linestyles="-", linewidths=0.8, zorder=0)
    moves = coarse * (coarse @ game.T) @ CORNERS
    # All arrows have one length, except that a point at rest gets none.
    directions = moves.T / np.ma.masked_less(np.hypot(*moves.T), 1e-12)
    axes.quiver(*(coarse @ CORNERS).T, *directions, scale=20, **ARROW)
    axes.fill(*CORNERS.T, fill=False, linewidth=0.6)
    axes.plot(*nash.equilibrium(matrix).weights @ CORNERS, zorder=3, **STAR)
    _nodes(sheet, dict(zip(rates.index, CORNERS, strict=True)))
    axes.axis((-0.04, 1.04, -0.04, 1.04))


def invasions(sheet: "Sheet", shares: Mapping[str, float], chances: Estimates) -> None:
    """Paint strategies on a circle, with an arrow from each to the mutants that invade it.

    `shares` are those of the time, and `chances` those of fixation, as [mutant, resident].
    """
    angles = np.linspace(0, 2 * np.pi, len(shares), endpoint=False)
    places = np.array([np.sin(angles), np.cos(angles)])
    neutral, most = chances.estimate[0, 0], chances.estimate.max()  # The first is an equal's.
    invades = chances.estimate > neutral
    heads, tails = (places[:, side] for side in invades.nonzero())
    # An arrow is a sixth shorter than the distance between its two markers.
    arrows = sheet.axes.quiver(
        *(heads + tails) / 2, *heads - tails, scale=1.2, headwidth=5, **ARROW
    )
    colors = np.where(chances.low[invades] > neutral, GREY, FAINT)
    arrows.set(color=colors, linewidth=2 * chances.estimate[invades] / most)
    _nodes(sheet, {f"{name} ({shares[name]:.0%})": places[:, n] for n, name in enumerate(shares)})
    sheet.axes.set_xlim(-1.1, 1.1)
    sheet.x_axis(f"thickest arrow: a {100 * most:.3g}% chance", {})


def _square(
    sheet: "Sheet", sample: Sample, order: list[int], cells: Floats, bar: marks.Axis, **more: Any
) -> None:
    """Paint a heat map of the strategies in `order`, whose columns are numbered by rank."""
    marks.heat_map(sheet, cells, [sample.names[each] for each in order], bar, ranked=True, **more)
    sheet.how_many(len(sample.names), len(order))
    sheet.x_axis("opponent, by rank" if sample.players == 2 else "field, by rank", "whole")


def _nodes(sheet: "Sheet", places: Mapping[str, Floats]) -> None:
    """Paint a marker for each name at its place, in nearly square axes without a frame."""
    for index, (name, place) in enumerate(places.items()):
        style: Any = look(index) | {"linestyle": "", "markersize": 7}
        [sheet.legend[name]] = sheet.axes.plot(*place, **style)
    sheet.axes.set(xticks=[], yticks=[], frame_on=False)
    sheet.height = 0.8 * sheet.width


def _mixtures(steps: int) -> Floats:
    """Return every mixture of three strategies whose shares are multiples of 1 / steps."""
    high, low = np.tril_indices(steps + 1)
    return np.column_stack([low, high - low, steps - high]) / steps
