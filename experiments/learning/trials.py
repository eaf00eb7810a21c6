"""Measuring some strategies against others on shared deals."""

from collections.abc import Mapping
from functools import partial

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


def trial(
    runner: Runner,
    key: str,
    rules: Rules,
    players: int,
    seed: int,
    rounds: int,
    rows: Strategies,
    columns: Strategies,
) -> Tally:
    """Each row, from every seat, against a table of each column. One name is one strategy."""
    job = trial_job(runner, rules, players, seed, rows, columns)
    return runner.tally(key, job, -(-rounds // players), f"Playing {key}")


def trial_job(
    runner: Runner, rules: Rules, players: int, seed: int, rows: Strategies, columns: Strategies
) -> "partial[Counts]":
    lineup = runner.lineup({**rows, **columns}, rules, players)
    place = {name: index for index, name in enumerate(lineup.names)}
    these, those = ([place[name] for name in side] for side in (rows, columns))
    return partial(_count, rules, players, seed, lineup, these, those)


def win_rates(tally: Tally, players: int) -> Floats:
    """[row, column]"""
    return np.asarray(_wins(tally, players).sum(axis=0) / (players * tally.deals.sum()))


def against_mixture(tally: Tally, players: int, row: int, weights: Floats) -> Interval:
    return share(_wins(tally, players)[:, row] @ weights, players * tally.deals, players)


def _wins(tally: Tally, players: int) -> Floats:
    return np.asarray(tally["wins"] + tally["unfinished"] / players)


def _count(
    rules: Rules,
    players: int,
    seed: int,
    lineup: Lineup,
    rows: list[int],
    columns: list[int],
    deals: range,
) -> Counts:
    with lineup.playing() as deciders:
        score = play_tree(rules, players, seed, deals, deciders, rows, columns, range(players))
    cells = np.ix_(rows, columns)
    return {"wins": score.wins[cells], "unfinished": score.unfinished[cells]}
