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
# The bets to average over. Large ones refute a distant mean soon, and small ones a near one.
STAKES = 0.95 * 0.5 ** np.arange(12)
# The counts are first tested after this many deals, and then each time they grow by this factor.
# These numbers are fixed, so that the verdict does not depend on the number of jobs.
FIRST_LOOK, GROWTH = 128, 1.25


def confidence_sequence(deals_by_points: NDArray[np.int64]) -> Interval:
    """Return the mean share of a deal, with an interval that holds at every look at once.

    `deals_by_points` counts the deals that gave each of some evenly spaced shares from 0 to 1.
    """
    shares = np.linspace(0, 1, len(deals_by_points))
    mean = float(np.average(shares, weights=deals_by_points))

    def limit(edge: float, stakes: NDArray[np.float64]) -> float:
        """Bisect towards `edge` for the nearest mean that these bets refute."""
        held, refuted = mean, edge
        for _ in range(50):  # That many halvings reach the precision of a float.
            middle = (held + refuted) / 2
            log_wealth = np.log1p(np.outer(stakes, shares - middle)) @ deals_by_points
            # The mean over the stakes must reach 2 / ALPHA, since each end has half the risk.
            if np.logaddexp.reduce(log_wealth) >= np.log(2 * len(stakes) / ALPHA):
                refuted = middle
            else:
                held = middle
        return refuted

    return Interval(mean, limit(0.0, STAKES), limit(1.0, -STAKES))


def verdict(win_rate: Interval, fair: float, margin: float) -> Verdict:
    """Compare a win rate's interval with the `fair` share.

    The verdict is "equal" if the interval holds that share, and lies within `margin` of it.
    """
    if win_rate.low > fair:
        return "better"
    if win_rate.high < fair:
        return "worse"
    return (
        "equal" if fair - margin < win_rate.low and win_rate.high < fair + margin else "undecided"
    )
