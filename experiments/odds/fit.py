"""Whether counts follow a law: Pearson's chi-squared test."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.experiments.framework.report.parts import Shown, shows

FEWEST_EXPECTED = 5  # in a bin, for the statistic to have its chi-squared law


class Fit(NamedTuple):
    statistic: float
    degrees_of_freedom: int
    p_value: float  # NaN if there are too few counts for a test

    def __str__(self) -> str:
        if not self.degrees_of_freedom:
            return "too few trials or outcomes for a test"
        p_value = f"p = {self.p_value:.2g}" if self.p_value >= 1e-6 else "p < 0.000001"
        freedom = f"{self.degrees_of_freedom} degrees of freedom"
        return f"chi-squared {self.statistic:.1f} on {freedom}, {p_value}"


def goodness_of_fit(counts: Ints, probabilities: Floats) -> Fit:
    """Rare neighbors share a bin. The last one also takes what `probabilities` leave over."""
    trials = counts.sum()
    starts, filled, left = [0], 0.0, float(trials)
    for index, expected in enumerate(trials * probabilities[:-1], 1):
        filled, left = filled + expected, left - expected
        if min(filled, left) >= FEWEST_EXPECTED:
            starts.append(index)
            filled = 0.0
    seen, due = np.add.reduceat(counts, starts), np.add.reduceat(trials * probabilities, starts)
    due[-1] += trials - due.sum()
    statistic, freedom = float((np.square(seen - due) / due).sum()), len(starts) - 1
    return Fit(statistic, freedom, float(chdtrc(freedom, statistic)) if freedom else math.nan)


@shows(Fit)
def _fit(fit: Fit) -> Shown:
    return Shown(str(fit))
