"""What the figures share, and the one of a measurement against the hand size."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from unolab.experiments.framework.report.style import PALETTE, literal, new_figure
from unolab.experiments.length.rows import Row, error_of

Series = Mapping[str, Sequence[Row]]

MOST_IN_A_LEGEND = 16


def look(index: int) -> dict[str, Any]:
    """A curve's color, and its dashes once the colors have run out."""
    lap, place = divmod(index, len(PALETTE))
    return {"color": PALETTE[place], "linestyle": ("-", "--", ":", "-.")[lap % 4], "linewidth": 1.2}


def legend(figure: Figure, axes: Axes) -> None:
    handles, labels = axes.get_legend_handles_labels()
    title = f"first {MOST_IN_A_LEGEND} curves" if len(labels) > MOST_IN_A_LEGEND else None
    shown = slice(MOST_IN_A_LEGEND)
    figure.legend(handles[shown], labels[shown], title=title, loc="outside right upper")


def against_hand_size(
    series: Series, key: str, title: str, hand: str = "cards dealt to each player"
) -> Figure:
    figure, axes = new_figure()
    for index, (label, rows) in enumerate(series.items()):
        errors = [error_of(row, key) for row in rows]
        sizes, values = ([row[name] for row in rows] for name in ("hand_size", key))
        axes.errorbar(sizes, values, errors, marker=".", label=literal(label), **look(index))
    every_size = [row["hand_size"] for rows in series.values() for row in rows]
    if max(every_size) >= 100 * min(every_size):
        axes.set_xscale("log")
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel=hand, ylabel=title)
    legend(figure, axes)
    return figure
