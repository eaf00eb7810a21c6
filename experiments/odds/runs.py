"""What a histogram of draws says."""

from typing import NamedTuple, Self

import numpy as np

from unolab.engine.compiled.arrays import Ints
from unolab.experiments.analysis.intervals import Interval, length, share
from unolab.experiments.framework.report.parts import Shown, shows

MEASURES = {"opening": "At the opening", "in_play": "In play"}


class Runs(NamedTuple):
    mean: Interval
    probability: Interval  # of a long run

    @classmethod
    def of(cls, histograms: Ints, at_least: int, deals: int) -> Self:
        """`histograms[block, draws - 1]` counts runs."""
        runs, draws = histograms.sum(axis=1), np.arange(1, histograms.shape[1] + 1)
        long_runs = histograms[:, at_least - 1 :].sum(axis=1)
        per_deal = max(runs.sum() / deals, 1)  # the runs of one deal share its shuffle
        return cls(length(histograms @ draws, runs, per_deal), share(long_runs, runs, per_deal))


class Shuffle(NamedTuple):
    riffles: int | None  # None for a perfect shuffle
    opening: Runs  # for the card turned up after the deal
    in_play: Runs  # whenever a player draws in the round that follows


@shows(Runs)
def _runs(runs: Runs) -> Shown:
    return Shown(f"{runs.mean:.3f} draws on average, and {runs.probability:.2%} long runs")


@shows(Shuffle)
def _shuffle(shuffle: Shuffle) -> Shown:
    how = "A perfect shuffle" if shuffle.riffles is None else f"Riffles: {shuffle.riffles}"
    found = (
        f"{title}: {_runs(getattr(shuffle, when)).headline}" for when, title in MEASURES.items()
    )
    return Shown(f"{'. '.join([how, *found])}.")
