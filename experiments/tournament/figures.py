"""The figures that only a tournament has."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.analysis.sample import Sample
from unolab.experiments.framework.report.matrix.figures import (
    MAX_RANKED,
    dots,
    ranking,
    shortened,
    square,
)
from unolab.experiments.framework.report.parts import Chart
from unolab.experiments.framework.report.style import BLUE, GREY, SKY, VERMILION, new_figure


def effects(frame: pd.DataFrame, baseline: str) -> Figure:
    frame = frame.head(MAX_RANKED)
    parameters = list(frame["parameter"])
    figure, axes = new_figure(height=0.8 + 0.22 * len(frame))
    dots(axes, frame, "win_rate")
    labels = [f"{name} = {value}" for name, value in zip(parameters, frame["value"], strict=True)]
    axes.set_yticks(range(len(frame)), map(shortened, labels))
    for place in range(1, len(frame)):
        if parameters[place] == parameters[place - 1]:
            axes.plot(frame["win_rate"][place - 1 : place + 1], [place - 1, place], c=SKY, lw=0.8)
        else:
            axes.axhline(place - 0.5, color=GREY, linewidth=0.4)
    axes.set_xlabel(f"mean win rate against {shortened(baseline)}")
    return figure


def seats(rates: Sequence[Interval], fair_share: float) -> Figure:
    figure, axes = new_figure(height=0.8 + 0.25 * len(rates))
    bounds = [rate.to_json().values() for rate in rates]
    axes.axvline(fair_share, color=GREY, linestyle=":", linewidth=1)
    dots(axes, pd.DataFrame(map(list, bounds), columns=["rate", "rate_low", "rate_high"]), "rate")
    axes.set_yticks(range(len(rates)), [f"seat {seat}" for seat in range(len(rates))])
    axes.set_xlabel("share of the wins (dotted: an equal share)")
    return figure


def fields(frame: pd.DataFrame, labels: Sequence[str], sample: Sample) -> Figure:
    panels = {"deviant_win_rate": "win rate of the field's best deviant"}
    return ranking(
        frame, labels, panels, list(frame["stable"] | ~frame["settled"]), sample.fair_share
    )


def rounds_chart(sample: Sample, rounds: pd.DataFrame, order: list[str]) -> Chart:
    def draw() -> Figure:
        counts, labels = rounds.loc[order, order].to_numpy(), list(map(sample.label, order))
        norm = LogNorm(counts.min(), max(counts.max(), 10 * counts.min()))
        figure, _, _ = square(counts, labels, sample.column, "rounds", cmap="Blues", norm=norm)
        return figure

    return Chart("rounds", draw, "The size of each cell, in the order of the ranking.")


def samples(rates: Sequence[float], rounds: int, measured: float, published: Interval) -> Figure:
    """Our samples of the paper's size, and where the paper's own fell."""
    figure, axes = new_figure(height=3.4)
    error = published.standard_error
    _, edges, _ = axes.hist(rates, "auto", color=SKY, rwidth=0.94, label="our samples")
    grid = np.linspace(measured - 4 * error, measured + 4 * error, 200)
    density = np.exp(-(((grid - measured) / error) ** 2) / 2) / (error * np.sqrt(2 * np.pi))
    expected = density * len(rates) * (edges[1] - edges[0])
    axes.plot(grid, expected, color=GREY, linewidth=1, label="the paper's standard error")
    axes.axvline(measured, color=BLUE, label=f"measured, {measured:.2%}")
    axes.axvline(
        published.estimate, color=VERMILION, ls="--", label=f"published, {published.estimate:.1%}"
    )
    axes.set(xlabel=f"win rate against random in {rounds:,} rounds", ylabel="samples")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=1))
    axes.legend(loc="upper left", fontsize=8)
    return figure
