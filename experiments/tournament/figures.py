"""The figures that only a tournament has."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.analysis.sample import Sample
from unolab.experiments.framework.report.drawing import marks
from unolab.experiments.framework.report.drawing.style import BLUE, GREY, SKY, VERMILION
from unolab.experiments.framework.report.matrix.figures import ends_of, ranking, square
from unolab.experiments.framework.report.parts import Chart, drawing

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Sheet


def effects(sheet: "Sheet", frame: pd.DataFrame, baseline: str) -> None:
    axes, parameters, rates = sheet.axes, list(frame["parameter"]), list(frame["win_rate"])
    names = [f"{name} = {value}" for name, value in zip(parameters, frame["value"], strict=True)]
    places = marks.named_rows(sheet, names)
    for row in range(1, len(places)):
        pair = slice(row - 1, row + 1)
        if parameters[row] == parameters[row - 1]:
            axes.plot(rates[pair], places[pair], color=SKY, linewidth=0.8)
        else:
            axes.axhline(places[pair].mean(), color=GREY, linewidth=0.4)
    marks.dots(sheet, places, ends_of(frame, "win_rate"))
    sheet.x_axis(f"mean win rate against {baseline}", "percent")


def seats(sheet: "Sheet", rates: Sequence[Interval], fair_share: float) -> None:
    sheet.top = len(rates)  # seats are not ranked
    names = [f"seat {seat}" for seat in range(len(rates))]
    marks.dots(sheet, marks.named_rows(sheet, names, fair_share), marks.ends(rates))
    sheet.x_axis("share of the wins (dotted: an equal share)", "percent")


def fields(sheet: "Sheet", frame: pd.DataFrame, sample: Sample) -> None:
    names, columns = list(map(sample.short, frame["field"])), {"deviant_win_rate": "invaded"}
    marked = {"not invaded": list(frame["stable"] | ~frame["settled"])}
    label = "win rate of the field's best deviant"
    ranking(sheet, frame, names, columns, label, sample.fair_share, marked)


def rounds_chart(sample: Sample, rounds: pd.DataFrame, order: list[str]) -> Chart:
    def paint(sheet: "Sheet") -> None:
        shown = order[: sheet.how_many(len(order), len(order))]
        counts, names = rounds.loc[shown, shown].to_numpy(), list(map(sample.short, shown))
        limits = {"vmin": counts.min(), "vmax": max(counts.max(), 10 * counts.min())}
        colors = {"cmap": "Blues", "norm": "log", **limits}
        picture = square(sheet, counts, names, sample.column, None, **colors)
        sheet.color_bar(picture, "rounds", "log")

    return Chart("rounds", drawing(paint), "The size of each cell, in the order of the ranking.")


def samples(
    sheet: "Sheet", rates: Sequence[float], rounds: int, measured: float, published: Interval
) -> None:
    """Our samples of the paper's size, and where the paper's own fell."""
    axes, error = sheet.axes, published.standard_error
    _, edges, bars = axes.hist(rates, "auto", color=SKY, rwidth=0.94)
    grid = np.linspace(measured - 4 * error, measured + 4 * error, 200)
    density = np.exp(-(((grid - measured) / error) ** 2) / 2) / (error * np.sqrt(2 * np.pi))
    expected = density * len(rates) * (edges[1] - edges[0])
    entries = {
        "our samples": bars,
        "the paper's standard error": axes.plot(grid, expected, color=GREY, linewidth=0.8)[0],
        f"measured, {measured:.2%}": axes.axvline(measured, color=BLUE, linewidth=1.8),
        f"published, {published.estimate:.1%}": axes.axvline(
            published.estimate, color=VERMILION, linestyle="--"
        ),
    }
    sheet.x_axis(f"win rate against random in {rounds:,} rounds", "percent")
    sheet.y_axis("samples", "whole")
    sheet.legend(entries)
