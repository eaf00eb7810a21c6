"""The fit L + c/sqrt(M)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from unolab.experiments.analysis.intervals import Interval, ratio


def fit_limit(
    hand_sizes: Sequence[int], totals: ArrayLike, rounds: ArrayLike
) -> tuple[Interval, Interval]:
    """L and c, from the sums of T/(NM) indexed [hand size, block] and the rounds in each block.

    Least squares, weighted for a variance that falls like 1/M. The hand sizes share their deals,
    so each block is fitted by itself, and the intervals come from the spread between blocks.
    """
    root = np.sqrt(hand_sizes)[:, None]
    limits, slopes = np.linalg.lstsq(
        np.hstack([root, np.ones_like(root)]), root * np.asarray(totals)
    )[0]
    return ratio(limits, rounds), ratio(slopes, rounds)
