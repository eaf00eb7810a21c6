"""The figure of `shortest`."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from unolab.experiments.framework.report.style import new_figure
from unolab.experiments.length.figures import legend, look


def distributions(deals: pd.DataFrame) -> Figure:
    figure, axes = new_figure()
    for index, ((players, size), cell) in enumerate(deals.groupby(["players", "hand_size"])):
        shares = cell["lower"][cell["solved"]].value_counts().sort_index() / len(cell)
        axes.plot(shares, marker=".", label=f"{players} players, {size} cards", **look(index))
    axes.set(xlabel="fewest turns", ylabel="share of deals")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    legend(figure, axes)
    return figure
