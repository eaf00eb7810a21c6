"""Simulates a draw question, and runs the shuffle study."""

from functools import partial

from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.odds.config import DrawOddsConfig
from unolab.experiments.odds.result import DrawOddsResult
from unolab.experiments.odds.shuffling import count_runs
from unolab.experiments.odds.simulation import count_draws


def play(config: DrawOddsConfig, runner: Runner) -> None:
    runner.tally("draws", partial(count_draws, config.law(), config.seed), config.rounds, "Drawing")
    if config.riffles:
        lineup = runner.lineup([config.strategy], config.rules, config.players)
        job = partial(count_runs, config, lineup)
        runner.tally("shuffles", job, config.rounds, "Gathering, riffling and dealing")


EXPERIMENT = Experiment(DrawOddsConfig, play, DrawOddsResult)
