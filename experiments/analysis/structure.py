"""The structure of a game: dominated strategies and cycles.

Dominance and cycles are reported only where the sample leaves no doubt of them.
"""

from bisect import bisect
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components, shortest_path

from unolab.experiments.analysis.intervals import Mask
from unolab.experiments.analysis.sample import Sample

MAX_CYCLES = 10


def dominated(sample: Sample) -> pd.DataFrame:
    """Return a row for each strategy that another surely outdoes against every opponent.

    The `margin` is the other's smallest gain over all opponents. Each strategy is tested against
    the one rival for which that is largest, and the largest margin comes first.
    """
    least_gains = np.array([(sample.matrix - row).min(axis=1) for row in sample.matrix])
    names, rivals = np.array(sample.names, object), least_gains.argmax(axis=1)
    columns = {"strategy": names, "dominated_by": names[rivals], "margin": least_gains.max(axis=1)}
    found = pd.DataFrame(columns)[sample.surely_outdone(rivals)]
    return found.sort_values("margin", ascending=False, kind="stable", ignore_index=True)


def cycles(sample: Sample) -> pd.DataFrame:
    """Return a row for each of the strongest cycles that share no link.

    A *link* is a sure win of one strategy over another, and a cycle's `margin` is how far above the
    fair share its weakest link lies. Bisection finds the largest margin at which the links that
    reach it still close a cycle. A link with just that margin, and the shortest way back from its
    loser to its winner, make the cycle. Its links are then removed, and the search repeats.
    """
    margins = np.where(sample.surely_wins(), sample.matrix - sample.fair_share, 0)
    found: list[tuple[Any, float]] = []
    while len(found) < MAX_CYCLES and (levels := np.unique(margins[_on_a_cycle(margins > 0)])).size:
        level = levels[bisect(levels, False, key=lambda x: not _on_a_cycle(margins >= x).any()) - 1]
        winner, loser = np.argwhere(_on_a_cycle(margins >= level) & (margins == level))[0]
        _, before = shortest_path(margins >= level, indices=loser, return_predecessors=True)
        ring = [winner]
        while ring[0] != loser:
            ring.insert(0, before[ring[0]])
        margins[ring, np.roll(ring, -1)] = 0
        names = tuple(sample.names[index] for index in np.roll(ring, -np.argmin(ring)))
        found.append((names, level))
    return pd.DataFrame(found, columns=["strategies", "margin"])


def _on_a_cycle(links: Mask) -> Mask:
    """Return the links that lie on some cycle: those within a strongly connected component."""
    _, component = connected_components(csr_matrix(links, dtype=np.int8), connection="strong")
    return links & np.equal.outer(component, component)
