"""Plays every cell of a grid, each strategy against copies of itself."""

from collections.abc import Callable
from functools import partial

import numpy as np

from unolab.engine.drivers.deciders import DecisionFailed
from unolab.engine.drivers.single import play_to_end
from unolab.engine.rules import Rules
from unolab.engine.state import Table
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.storage.ledger import Counts
from unolab.experiments.length.grid import SelfPlayConfig
from unolab.strategies.framework.lineup import Lineup

# Its arguments are the rules, the players, the seed, one strategy, and the deals.
Count = Callable[[Rules, int, int, Lineup, range], Counts]


def play_cells(config: SelfPlayConfig, runner: Runner, count: Count) -> None:
    for cell in config.cells:
        rules = config.rules_for(cell)
        lineup = runner.lineup([cell.strategy], rules, cell.players)
        job = partial(count, rules, cell.players, config.seed, lineup)
        runner.tally(cell.key, job, config.rounds, f"{cell.players} x {cell.hand_size:,} cards")


def drive(
    rules: Rules,
    table: Table,
    lineup: Lineup,
    driver: Callable[..., bool] = play_to_end,
    *more: int,
) -> None:
    """Play on with the lineup's one strategy: to the end, or as far as another driver goes."""
    players = int(table["rules"]["players"])
    with lineup.playing() as deciders:
        if not driver(table, deciders, np.zeros(players, np.int64), *more):
            raise DecisionFailed(rules, table, [[0]] * players)
