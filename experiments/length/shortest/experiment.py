"""Solves random deals, and plays the constructed ones."""

import threading
from functools import partial

import numpy as np

from unolab.engine.rules import Rules
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.framework.storage.ledger import RECORDS, Counts
from unolab.experiments.length.shortest.config import ShortestConfig
from unolab.experiments.length.shortest.constructions import (
    endless_round,
    fastest_deal,
    largest_hand,
)
from unolab.experiments.length.shortest.narration import narrate
from unolab.experiments.length.shortest.result import DEAL_COLUMNS, NO_LINE, ShortestResult
from unolab.experiments.length.shortest.solver import Solver, verify

HELD_OPEN = 1000  # turns
EXAMPLE_NODES = 2_000_000

_of_this_thread = threading.local()


def play(config: ShortestConfig, runner: Runner) -> None:
    for cell in config.cells:
        job = partial(count, config.rules_for(cell), cell.players, config.seed, config.node_limit)
        runner.tally(cell.key, job, config.rounds, f"Solving {cell.players} x {cell.hand_size}")
    runner.ledger.notes |= {
        "example": _example(config),
        "constructed": [_constructed(players) for players in config.players],
        "held_open": {"for_turns": HELD_OPEN, "ended_on": endless_round(HELD_OPEN).turns},
    }


def count(rules: Rules, players: int, seed: int, node_limit: int, deals: range) -> Counts:
    solver = _solver(rules, players, seed)
    if not deals:
        solver.solve(solver.deal(0), node_limit=1)  # compiles
    records = np.zeros((len(deals), len(DEAL_COLUMNS)), np.int64)
    for record, deal in zip(records, deals, strict=True):
        solution = solver.solve(solver.deal(deal), node_limit)
        record[:] = deal, solution.lower, solution.upper or NO_LINE, solution.nodes
    return {"turns": records[:, DEAL_COLUMNS.index("lower")].sum(), RECORDS: records}


def _solver(rules: Rules, players: int, seed: int) -> Solver:
    """Setting up a solver's memory takes longer than most chunks, so each thread keeps its last."""
    if getattr(_of_this_thread, "table", None) != (rules, players, seed):
        _of_this_thread.solver = Solver(rules, players, seed)
        _of_this_thread.table = rules, players, seed
    solver: Solver = _of_this_thread.solver
    return solver


def _example(config: ShortestConfig) -> dict[str, object] | None:
    cell = config.cells[0]
    solver = Solver(config.rules_for(cell), cell.players, config.seed)
    position = solver.deal(0)
    solution = solver.solve(position, min(config.node_limit, EXAMPLE_NODES))
    story = narrate(position, solution.line)
    return {"is_exact": solution.is_exact, "story": story} if solution.line else None


def _constructed(players: int) -> dict[str, int]:
    size = largest_hand(players)
    return {"players": players, "hand_size": size, "turns": verify(*fastest_deal(players, size))}


EXPERIMENT = Experiment(ShortestConfig, play, ShortestResult)
