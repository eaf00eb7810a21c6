"""Plays large hands, the endgames that their limits need, and one round to be drawn."""

from dataclasses import replace
from functools import partial
from itertools import product

from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.length.endgame.table import count as count_endgames
from unolab.experiments.length.grid import Cell
from unolab.experiments.length.large_hands.config import LargeHandsConfig
from unolab.experiments.length.large_hands.result import HOARD, LargeHandsResult
from unolab.experiments.length.large_hands.table import count, trace
from unolab.experiments.length.self_play import play_cells

ENDGAME_ROUNDS = 8


def play(config: LargeHandsConfig, runner: Runner) -> None:
    play_cells(config, runner, count)
    for name, players in product(config.strategy_names, config.needs_endgame):
        cell = Cell(name, players, HOARD)
        rules = replace(config.rules_for(cell), max_turns=None)
        lineup = runner.lineup([name], rules, players)
        job = partial(count_endgames, rules, players, config.seed, lineup)
        runner.tally(f"endgame of {cell.key}", job, ENDGAME_ROUNDS, f"Endgame, {players} players")
    cell = config.traced
    rules = config.rules_for(cell)
    lineup = runner.lineup([cell.strategy], rules, cell.players)
    job = partial(trace, rules, cell.players, config.seed, lineup)
    runner.tally(f"trace of {cell.key}", job, 1, "One round to draw")


EXPERIMENT = Experiment(LargeHandsConfig, play, LargeHandsResult)
