"""Games with known payoffs, to be settled by the code that settles tournaments."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from unolab.experiments.analysis.settling import (
    SURVEY,
    Evidence,
    answer,
    stages_in_doubt,
    within_cap,
)

TOLERANCE = 0.0005


@dataclass
class KnownPayoffs:
    """A deal is a point on a circle. A cell has an arc on which the row wins one round more than
    its share, and next to it one on which it wins one less. Arcs that overlap covary.
    """

    gains: np.ndarray  # the true ones, [row, column]
    parting: np.ndarray | float  # the two arcs together
    sides: int = 2
    is_correlated: bool = False  # all arcs start at one point

    @cached_property
    def deals(self):
        """Each kind of deal: its chance, and its points [kind, row, column]."""
        size, sides = len(self.gains), self.sides
        parting = self.parting * (1 - np.eye(size))
        ahead = (parting + sides * self.gains) / 2
        assert (ahead >= 0).all() and (ahead <= parting).all()
        starts = np.random.default_rng(0).random((size, size)) * (not self.is_correlated)
        cuts = np.unique([0, 1, *(np.ravel([starts, starts + ahead, starts + parting]) % 1)])
        along = ((cuts[1:] + cuts[:-1])[:, None, None] / 2 - starts) % 1
        surplus = np.select([along < ahead, along < parting], [1, -1])
        if sides == 2:
            surplus = np.triu(surplus) - np.triu(surplus).transpose(0, 2, 1)
        return np.diff(cuts), sides * (1 + surplus)


class Outcome(NamedTuple):
    evidence: Evidence
    weights: np.ndarray
    bound: float
    regret: float  # the true one
    is_false: bool  # the bound is too low, or a field is wrongly called unstable


def settled(game, seed, tolerance=TOLERANCE, cap=10**9):
    chances, points = game.deals
    luck = np.random.default_rng(seed)

    def source(stage, deals):
        counts, cells = luck.multinomial(deals, chances), points[:, *stage.cells]
        return [np.tensordot(counts, x, 1) for x in (cells, stage.squares(cells, game.sides))]

    survey = np.tensordot(luck.multinomial(SURVEY, chances), points, 1) / SURVEY / game.sides**2
    evidence = Evidence(survey, SURVEY, game.sides)
    for stage, deals in within_cap(evidence, stages_in_doubt(evidence, tolerance), cap):
        evidence.add(stage, deals, *source(stage, deals))
    found, weights = answer(evidence, tolerance), np.zeros(evidence.size)
    weights[list(found.support)] = np.divide(found.weights, sum(found.weights))
    bound, regret = evidence.regret_bound(found), (game.gains @ weights).max()
    slandered = any(game.gains[:, field].max() <= 0 for field in evidence.invaded)
    return Outcome(evidence, weights, bound, regret, bool(regret > bound + 1e-12 or slandered))


def steps(*strengths):
    """In tolerances."""
    return TOLERANCE * np.subtract.outer(strengths, strengths)


def ring(*edges):
    """Each beats the next by its edge, and the last the first."""
    beats = np.roll(np.diag(edges), 1, axis=1)
    return beats - beats.T


def with_twins(rare):
    """0 and 1 are twins. 2 parts from them in few deals, and wins every one of those."""
    gains, parting = steps(0, 0, 0, -40), np.full((4, 4), 0.3)
    parting[:3, :3] = 0
    gains[2, :2], gains[:2, 2] = rare, -rare
    parting[2, :2] = parting[:2, 2] = 2 * rare
    return gains, parting


CLOSE = steps(0, 1.1, 2.2, 3.3, 4.4, 5.5)  # whoever is not the best is just too weak
GAMES = {
    "close rivals": KnownPayoffs(CLOSE, 0.1),
    "correlated cells": KnownPayoffs(CLOSE, 0.1, is_correlated=True),
    "a cycle": KnownPayoffs(ring(0.01, 0.02, 0.04), 0.2),
    "twins": KnownPayoffs(*with_twins(1.1 * TOLERANCE)),
    "close fields": KnownPayoffs(CLOSE, 0.1, sides=4),
    "equal fields": KnownPayoffs(np.zeros((5, 5)), 0.1, sides=3, is_correlated=True),
    "a cycle of fields": KnownPayoffs(ring(*[1.1 * TOLERANCE] * 3), 0.1, sides=3),
    "twin fields of ten": KnownPayoffs(
        with_twins(1.1 * TOLERANCE)[0], with_twins(5.5 * TOLERANCE)[1] + 1e-12, sides=10
    ),
}
