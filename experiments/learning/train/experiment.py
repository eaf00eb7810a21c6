"""Trains a strategy, and then tests it on deals that it has never seen."""

from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.learning.task import Task
from unolab.experiments.learning.train.config import TrainConfig
from unolab.experiments.learning.train.result import TEST, UNCHANGED, TrainResult
from unolab.experiments.learning.training import is_unchanged, train
from unolab.experiments.learning.trials import Trial


def play(config: TrainConfig, runner: Runner) -> None:
    catalog = runner.catalog
    start, opponents = catalog[config.strategy], {name: catalog[name] for name in config.opponents}
    rivals = opponents | {name: catalog[name] for each in config.league for name in each.against}
    task = Task(config, config.players, config.seed, start, rivals, config.shares, config.league)
    trained = train(task, runner)
    runner.ledger.notes[UNCHANGED] = is_unchanged(task, runner.ledger.notes["parameters"])
    rows = {f"{config.strategy} (trained)": trained, config.strategy: start}
    # Generations take seeds derived from this one, so its own deals are unseen.
    trial = Trial(config.rules, config.players, config.seed, config.test_rounds)
    trial.play(runner, TEST, rows, opponents)


EXPERIMENT = Experiment(TrainConfig, play, TrainResult)
