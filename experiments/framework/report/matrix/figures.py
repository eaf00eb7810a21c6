"""The figures of a matrix of win rates."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.framework.report.style import (
    BLUE,
    GREY,
    PALETTE,
    VERMILION,
    literal,
    new_figure,
)

MAX_RANKED, MAX_NAMED, MAX_WRITTEN_IN, MAX_TRACED = 60, 240, 12, 6
MAX_LABEL = 80
FAINT = "#dddddd"


def shortened(label: str) -> str:
    """A label that leaves room for the plot. Names in a grid differ at the end."""
    if len(label) > MAX_LABEL:
        label = f"{label[: MAX_LABEL // 4]}\N{HORIZONTAL ELLIPSIS}{label[-MAX_LABEL * 3 // 4 :]}"
    return literal("".join(letter if letter.isprintable() else " " for letter in label))


def dots(axes: Axes, frame: pd.DataFrame, column: str, colors: Sequence[str] | str = BLUE) -> None:
    """A column's rates from the top down, with their intervals if the frame has them."""
    places = np.arange(len(frame))
    if f"{column}_low" in frame:
        axes.hlines(places, frame[f"{column}_low"], frame[f"{column}_high"], colors=colors)
    axes.scatter(frame[column], places, s=12, c=colors, linewidths=0, zorder=3)
    axes.set_ylim(len(frame) - 0.4, -0.6)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(_percent)
    axes.grid(axis="x", color=FAINT, linewidth=0.5)
    axes.set_axisbelow(True)


def ranking(
    frame: pd.DataFrame,
    labels: Sequence[str],
    panels: Mapping[str, str],
    marked: Sequence[bool],
    fair_share: float,
) -> Figure:
    """`panels` gives the title of each column to draw."""
    frame, count = frame.head(MAX_RANKED), min(len(frame), MAX_RANKED)
    size = (4.8 + _room_for(labels[:count]), 0.9 + count * (0.15 if count > 15 else 0.25))
    figure = Figure(figsize=size, layout="constrained")
    row = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, (column, title) in zip(row, panels.items(), strict=True):
        axes.hlines(range(count), 0, 1, "#f0f0f0", lw=0.6, transform=axes.get_yaxis_transform())
        axes.axvline(fair_share, color=GREY, linestyle=":", linewidth=1)
        dots(axes, frame, column, [VERMILION if mark else BLUE for mark in marked[:count]])
        axes.set(xlabel=title, yticks=[])
    _name_rows(row[0], labels[:count])
    return figure


def heat_map(
    matrix: Floats,
    labels: Sequence[str],
    fair_share: float,
    column: str,
    widths: Floats | None = None,
) -> Figure:
    """With the half `widths` of their intervals, cells that may be even are left grey."""
    gaps = np.abs(matrix - fair_share)
    reach = float(gaps.max()) or 0.01
    is_unclear = np.zeros(matrix.shape, bool) if widths is None else gaps < widths - 1e-12
    figure, axes, scale = square(
        np.ma.masked_array(matrix, is_unclear),
        labels,
        column,
        "the row wins",
        cmap=colormaps["RdBu"].with_extremes(bad="#bbbbbb"),
        vmin=fair_share - reach,
        vmax=fair_share + reach,
    )
    if len(labels) <= MAX_WRITTEN_IN:
        for cell, rate in np.ndenumerate(matrix):
            ink = "white" if gaps[cell] > 0.6 * reach and not is_unclear[cell] else "black"
            text = f"{100 * rate:.1f}"
            if widths is not None and widths[cell]:
                text += f"\n±{100 * widths[cell]:.1f}"
            axes.text(cell[1] + 1, cell[0] + 1, text, ha="center", va="center", color=ink)
    scale.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    scale.set_major_formatter(_percent)
    return figure


def square(
    values: Any, labels: Sequence[str], column: str, title: str, **colors: Any
) -> tuple[Figure, Axes, Axis]:
    """Rows are named, and columns numbered in the same order. Last comes the color bar's axis."""
    count = len(labels)
    if count > MAX_NAMED:
        figure, axes = new_figure(7.5, 7.5)
        axes.set_ylabel("strategy, by rank")
    else:
        side = float(np.clip(0.5 * count, 2.5, 5.6))
        figure, axes = new_figure(side + 0.3 + _room_for(labels), 1.1 + max(side, 0.12 * count))
        _name_rows(axes, labels, first=1)
    extent = (0.5, count + 0.5, count + 0.5, 0.5)
    picture = axes.imshow(values, aspect="auto", interpolation="none", extent=extent, **colors)
    axes.xaxis.set_major_locator(MaxNLocator(12, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axes.set_xlabel(f"{column}, by rank")
    axes.spines[:].set_visible(False)
    bar = figure.colorbar(
        picture, location="top", aspect=40, pad=0.1 / figure.get_figheight(), label=title
    )
    return figure, axes, bar.ax.xaxis


def replicator(shares: pd.DataFrame, labels: Sequence[str]) -> Figure:
    figure, axes = new_figure(7, 4.2)
    times, values = shares.index.to_numpy(), shares.to_numpy()
    order = np.argsort(-values.mean(axis=0), kind="stable")
    if len(order) > MAX_TRACED:
        axes.plot(times, values[:, order[MAX_TRACED:MAX_RANKED]], color=FAINT, linewidth=0.6)
    for index, color, dashes in zip(order[:MAX_TRACED], PALETTE, ["-", "--"] * 3, strict=False):
        axes.plot(times, values[:, index], dashes, color=color, label=shortened(labels[index]))
    axes.set(xlabel="time", ylabel="share of the population", ylim=(0, None))
    axes.margins(x=0)
    axes.yaxis.set_major_formatter(_percent)
    columns = 2 if _room_for([labels[index] for index in order[:MAX_TRACED]]) < 3.2 else 1
    figure.legend(loc="outside lower center", ncols=columns, fontsize=8)
    return figure


def _name_rows(axes: Axes, labels: Sequence[str], first: int = 0) -> None:
    ranked = [f"{shortened(label)}  {rank}" for rank, label in enumerate(labels, 1)]
    axes.set_yticks(range(first, first + len(labels)), ranked, size=7 if len(labels) > 15 else 8)
    axes.tick_params(axis="y", length=0)


def _percent(value: float, _: float) -> str:
    return f"{round(100 * value, 6):zg}%"


def _room_for(labels: Sequence[str]) -> float:
    """In inches."""
    return 0.4 + 0.055 * min(max(map(len, labels)), MAX_LABEL)
