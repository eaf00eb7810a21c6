"""Plays a tournament on the shared tree.

Strategies are recorded in *cohorts*, in the order in which they joined the folder. A cohort's
tally holds the cells between it and all up to it, so a newcomer costs only its own cells.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from unolab.engine.drivers.lines import Score
from unolab.engine.drivers.tree import play_tree
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.storage.ledger import Counts
from unolab.experiments.tournament.config import TournamentConfig
from unolab.strategies.framework.base import parameters_of
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.catalog.spelling import spell
from unolab.strategies.framework.lineup import Lineup


def play_matrix(config: TournamentConfig, runner: Runner, deals: int, label: str) -> Lineup:
    """Every cell, on the first `deals`. Returns all who have played, in the order of joining."""
    return play_cohorts(config, runner, config.with_baseline, count_fields, deals, label)


def play_cohorts(
    config: TournamentConfig,
    runner: Runner,
    entrants: Sequence[str],
    count: Callable[[TournamentConfig, Lineup, int, range], Counts],
    deals: int,
    label: str,
) -> Lineup:
    """`count` is given all up to a cohort, and how many of them joined before it."""
    notes, catalog = runner.ledger.notes, runner.catalog
    cohorts: list[list[str]] = notes.setdefault("cohorts", [])
    present = {name for cohort in cohorts for name in cohort}
    if newcomers := [name for name in entrants if name not in present]:
        cohorts.append(newcomers)
    notes["profiles"] = {name: _profile(name, catalog) for name in config.with_baseline}
    names: list[str] = []
    for index, cohort in enumerate(cohorts):
        earlier, names = len(names), names + cohort
        # An earlier run's baseline may be in a cohort without being in this config.
        named = [name if name in catalog.named else catalog.name(name) for name in names]
        lineup = runner.lineup(named, config.rules, config.players)
        runner.tally(f"cohort {index}", partial(count, config, lineup, earlier), deals, label)
    return lineup


def count_fields(config: TournamentConfig, lineup: Lineup, earlier: int, deals: range) -> Counts:
    rules, players, seed = config.rules, config.players, config.seed
    everyone = range(len(lineup.names))
    old, new = everyone[:earlier], everyone[earlier:]
    # With two sides, a row in the second seat is the same round as its column in the first.
    seats = range(config.sides if config.sides > 2 else 1)
    with lineup.playing() as deciders:
        scores = [
            play_tree(rules, players, seed, deals, deciders, rows, columns, seats)
            for rows, columns in ((new, everyone), (old, new))
            if rows
        ]
    return Score(*(np.sum(counts, axis=0) for counts in zip(*scores, strict=True)))._asdict()


def _profile(name: str, catalog: Catalog) -> dict[str, object]:
    return {
        "description": catalog.description(name),
        "kind": catalog.class_name(name),
        "parameters": {key: spell(value) for key, value in parameters_of(catalog[name]).items()},
    }
