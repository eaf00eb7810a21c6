"""Measuring some strategies against others on shared deals."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.engine.drivers.tree import play_tree
from unolab.engine.rules import Rules
from unolab.experiments.analysis.intervals import Interval, share
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.storage.ledger import Counts, Tally
from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.lineup import Lineup

Strategies = Mapping[str, Strategy]


def seed_for(seed: int, *purpose: int) -> int:
    """A seed of its own for each purpose, so that no two meet the same deals."""
    return int(np.random.SeedSequence(seed, spawn_key=purpose).generate_state(1, np.uint64)[0] >> 1)


class Trial(NamedTuple):
    """Each row, from every side, against a table of each column. One name is one strategy."""

    rules: Rules
    players: int
    seed: int
    rounds: int

    @property
    def sides(self) -> int:
        return self.rules.sides(self.players)

    def play(self, runner: Runner, key: str, rows: Strategies, columns: Strategies) -> Tally:
        deals = -(-self.rounds // self.sides)
        return runner.tally(key, self.job(runner, rows, columns), deals, f"Playing {key}")

    def job(self, runner: Runner, rows: Strategies, columns: Strategies) -> "partial[Counts]":
        lineup = runner.lineup({**rows, **columns}, self.rules, self.players)
        these, those = (list(map(lineup.names.index, side)) for side in (rows, columns))
        return partial(_count, self, lineup, these, those)


def win_rates(tally: Tally, sides: int) -> Floats:
    """[row, column]"""
    return np.asarray(_wins(tally, sides).sum(axis=0) / (sides * tally.deals.sum()))


def against_mixture(tally: Tally, sides: int, row: int, weights: Floats) -> Interval:
    return share(_wins(tally, sides)[:, row] @ weights, sides * tally.deals, sides)


def _wins(tally: Tally, sides: int) -> Floats:
    return np.asarray(tally["wins"] + tally["unfinished"] / sides)


def _count(
    trial: Trial, lineup: Lineup, rows: list[int], columns: list[int], deals: range
) -> Counts:
    rules, players, seed, _ = trial
    with lineup.playing() as deciders:
        score = play_tree(rules, players, seed, deals, deciders, rows, columns, range(trial.sides))
    cells = np.ix_(rows, columns)
    return {"wins": score.wins[cells], "unfinished": score.unfinished[cells]}
