"""The structure of a game: dominance, cycles and replicator dynamics."""

import warnings
from bisect import bisect
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import nashpy
import numpy as np
from scipy.integrate import ODEintWarning
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components, shortest_path

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.intervals import Mask
from unolab.experiments.analysis.nash import advantages
from unolab.experiments.analysis.sample import Sample

MAX_CYCLES = 10
ROUNDING = 1e-12


class Dominance(NamedTuple):
    strategy: str
    dominated_by: str
    margin: float  # the smallest gain, over all opponents


class Cycle(NamedTuple):
    strategies: tuple[str, ...]  # each beats the next, and the last beats the first
    margin: float  # of the weakest link, above the fair share


def dominated(sample: Sample) -> list[Dominance]:
    """Strategies that another one outdoes against every opponent."""
    found, critical = [], sample.critical(len(sample.names) - 1)
    for index, name in enumerate(sample.names):
        gains = sample.matrix - sample.matrix[index]
        better = int(gains.min(axis=1).argmax())
        errors = sample.cautious_errors(sample.wins[:, better] - sample.wins[:, index])
        if (gains[better] > critical * errors + ROUNDING).all():
            found.append(Dominance(name, sample.names[better], float(gains[better].min())))
    return sorted(found, key=lambda each: -each.margin)


def cycles(sample: Sample) -> list[Cycle]:
    """The strongest cycles that share no link. All links are significant together."""
    size = len(sample.names)
    margins = sample.matrix - sample.fair_share
    tests = size * (size - 1) // (2 if sample.players == 2 else 1)
    doubt = sample.critical(tests) * sample.cautious_errors(sample.wins) + ROUNDING
    return [
        Cycle(tuple(sample.names[index] for index in ring), margin)
        for ring, margin in islice(_rings(np.where(margins > doubt, margins, 0)), MAX_CYCLES)
    ]


def _rings(margins: Floats) -> Iterator[tuple[list[int], float]]:
    while (levels := np.unique(margins[_on_a_cycle(margins > 0)])).size:
        # The highest level at which the links that reach it still close a cycle.
        closing = bisect(levels, False, key=lambda level: not _on_a_cycle(margins >= level).any())
        level = float(levels[closing - 1])
        links = margins >= level
        winner, loser = map(int, np.argwhere(_on_a_cycle(links) & (margins == level))[0])
        _, before = shortest_path(links, indices=loser, return_predecessors=True)
        ring = [winner]
        while ring[0] != loser:
            ring.insert(0, int(before[ring[0]]))
        margins[ring, np.roll(ring, -1)] = 0
        first = ring.index(min(ring))
        yield ring[first:] + ring[:first], level


def _on_a_cycle(links: Mask) -> Mask:
    _, component = connected_components(csr_matrix(links, dtype=np.int8), connection="strong")
    return np.asarray(links & np.equal.outer(component, component))


STEPS = 400


def replicator(win_rates: Floats, equilibrium: Floats) -> tuple[Floats, Floats]:
    """Times, and the shares [time, strategy] of a population that starts out even."""
    gains = advantages(win_rates)
    scale = float(np.abs(gains).max()) or 1
    times = np.linspace(0, _horizon(gains / scale, equilibrium), STEPS)
    with warnings.catch_warnings(action="ignore", category=ODEintWarning):
        shares = nashpy.Game(gains / scale).replicator_dynamics(timepoints=times)
    # The integrator can push a vanishing share below zero, and what follows that means nothing.
    sound = np.logical_and.accumulate((shares.min(axis=1) > -1e-4) & (shares.sum(axis=1) > 0.99))
    return times[sound] / scale, shares[sound].clip(0, 1)


def _horizon(game: Floats, equilibrium: Floats) -> float:
    """Long enough for the nearest rival to fade, unless a mixture circles often before that."""
    played = equilibrium > 0
    fading = 0 if played.all() else -(game @ equilibrium)[~played].max()
    circling = np.abs(game[np.ix_(played, played)]).max()
    return float(1 / max(fading / 6, circling / 60, 1 / 2000))
