"""How seatings are numbered.

A *cell* is a seating as one side sees it: its own strategy, and then the others in the order of
play. So the cells of one seating are each other's rotations.
"""

from collections.abc import Iterator

import numpy as np

from unolab.engine.compiled.arrays import Ints
from unolab.experiments.analysis.intervals import Mask


def rotations(counts: Ints) -> Iterator[Ints]:
    """`counts[cell]`, with the cell begun from each of its sides."""
    axes = np.arange(counts.ndim)
    return (counts.transpose(np.roll(axes, side)) for side in axes)


def numbered(strategies: int, sides: int) -> Ints:
    return np.arange(strategies**sides).reshape((strategies,) * sides)


def first_rotations(strategies: int, sides: int) -> Mask:
    """One cell of each seating: the first in the order of the strategies."""
    cells = numbered(strategies, sides)
    return np.asarray(np.all([cells <= turned for turned in rotations(cells)], axis=0))


def with_newcomers(strategies: int, sides: int, earlier: int) -> Mask:
    """The cells that are not among the first `earlier` strategies alone."""
    is_new = np.ones((strategies,) * sides, np.bool_)
    is_new[(slice(earlier),) * sides] = False
    return is_new
