"""Bounds on a mean that hold however often one looks, and however seldom the values differ from 0.

Let psi(s) = -log(1 - s) - s. For x >= -1 and a stake s in [0, 1), exp(s x - psi(s) x^2) <= 1 + s x.
So if independent gains G are at most b and have the mean m, then

    exp(s sum(m - G) / b - psi(s) sum(G^2) / b^2)

is a supermartingale, and so is its average over stakes. By Ville's inequality that ever reaches
1 / risk with a chance of at most `risk`. The means that it has not refuted lie under the bound.
This is the empirical Bernstein form of the bet that a match uses, and needs only two sums.
"""

from typing import TypeAlias

import numpy as np

from unolab.engine.compiled.arrays import Floats

Moments: TypeAlias = Floats  # on the first axis: the deals, their gains' sum, and that of squares

STAKES = 0.9 * 0.4 ** np.arange(14)
PSI = -np.log1p(-STAKES) - STAKES


def upper_bound(moments: Moments, most: float, risk: float) -> Floats:
    """For gains of at most `most`. Without a deal, that is the bound."""
    deals, total, squares = moments
    costs, goal = np.multiply.outer(squares / most**2, PSI), np.log(len(STAKES) / risk)
    # The best stake alone gives a valid bound. The logarithm of the sum is convex, so Newton's
    # steps lower it towards that of the average, and never pass it.
    surplus = ((goal + costs) / STAKES).min(axis=-1)
    for _ in range(2):
        wealth = np.exp(np.multiply.outer(surplus, STAKES) - costs - goal)
        together = wealth.sum(axis=-1)
        surplus = surplus - np.log(together) * together / (wealth @ STAKES)
    return np.asarray(np.minimum((total + most * surplus) / np.maximum(deals, 1), most))


def lower_bound(moments: Moments, least: float, risk: float) -> Floats:
    """For gains of at least `least`, which is negative."""
    deals, total, squares = moments
    return -upper_bound(np.array([deals, -total, squares]), -least, risk)
