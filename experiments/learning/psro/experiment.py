"""Each step trains a response to the equilibrium so far, going on from the step before."""

from unolab.engine.errors import InputError
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.learning.psro.config import PLAYERS, PsroConfig
from unolab.experiments.learning.psro.population import TEST, mixture_after, payoffs_key, response
from unolab.experiments.learning.psro.result import PsroResult
from unolab.experiments.learning.task import Task
from unolab.experiments.learning.training import train
from unolab.experiments.learning.trials import Strategies, Trial, seed_for

TRAINING, TESTING = range(2)


def play(config: PsroConfig, runner: Runner) -> None:
    catalog, steps = runner.catalog, range(1, config.steps + 1)
    population = {name: catalog[name] for name in config.strategies}
    for name in population.keys() & set(map(response, steps)):
        raise InputError(f"{name} is the name of a response of this run", ("strategies",))

    def meet(step: int, newcomers: Strategies) -> None:
        trial = Trial(config.rules, PLAYERS, config.seed, config.payoff_rounds)
        trial.play(runner, payoffs_key(step), newcomers, population)

    meet(0, population)
    latest, settings = catalog[config.strategy], config
    for step in steps:
        mixture, part = mixture_after(step - 1, config, runner.ledger), runner.within(str(step))
        part.ledger.notes["mixture"] = mixture
        opponents = {name: population[name] for name in mixture}
        seed = seed_for(config.seed, step, TRAINING)
        latest = train(Task(settings, PLAYERS, seed, latest, opponents, mixture), part)
        settings = config.model_copy(update={"from_scratch": False})
        newcomer = {response(step): latest}
        trial = Trial(
            config.rules, PLAYERS, seed_for(config.seed, step, TESTING), config.test_rounds
        )
        trial.play(part, TEST, newcomer, opponents)
        population |= newcomer
        meet(step, newcomer)


EXPERIMENT = Experiment(PsroConfig, play, PsroResult)
