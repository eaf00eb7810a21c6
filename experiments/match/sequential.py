"""The test behind `until_decided`, which stays valid however often one looks at the counts.

It is a confidence sequence by betting. A deal, played from every seat, gives the first strategy a
share X in [0, 1]. If its true mean were m, the wealth prod(1 + stake * (X - m)) would be a
martingale for any fixed stake, and so would an average over stakes. By Ville's inequality that ever
reaches 1 / ALPHA with probability at most ALPHA. The means not yet refuted are the interval. See
Waudby-Smith and Ramdas, *Estimating means of bounded random variables by betting* (2024).
"""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from unolab.experiments.analysis.intervals import CONFIDENCE, Interval

Verdict = Literal["better", "worse", "equal", "undecided"]

ALPHA = 1 - CONFIDENCE
STAKES = 0.95 * 0.5 ** np.arange(12)
FIRST_LOOK, GROWTH = 128, 1.25


def next_look(deals: int) -> int:
    """Return the next number of deals, after this one, at which the match looks for a verdict.

    The numbers are fixed, so that the verdict does not depend on the number of jobs.
    """
    look = FIRST_LOOK
    while look <= deals:
        look = round(look * GROWTH)
    return look


def confidence_sequence(deals_by_points: NDArray[np.int64]) -> Interval:
    """Return the mean share of a deal, with an interval that holds at every look at once.

    `deals_by_points` counts the deals that gave each of some evenly spaced shares from 0 to 1.
    """
    shares = np.linspace(0, 1, len(deals_by_points))
    mean = float(np.average(shares, weights=deals_by_points))

    def limit(edge: float, stakes: NDArray[np.float64]) -> float:
        """Bisect towards `edge` for the nearest mean that these bets refute."""
        held, refuted = mean, edge
        for _ in range(50):
            middle = (held + refuted) / 2
            wealth = np.log1p(np.outer(stakes, shares - middle)) @ deals_by_points
            if np.logaddexp.reduce(wealth) >= np.log(2 * len(stakes) / ALPHA):
                refuted = middle
            else:
                held = middle
        return refuted

    return Interval(mean, limit(0.0, STAKES), limit(1.0, -STAKES))


def verdict(win_rate: Interval, fair: float, margin: float) -> Verdict:
    """Compare a win rate's interval with the `fair` share. Within `margin` of it is equal."""
    if win_rate.low > fair:
        return "better"
    if win_rate.high < fair:
        return "worse"
    return (
        "equal" if fair - margin < win_rate.low and win_rate.high < fair + margin else "undecided"
    )
