"""Adam on the gradient from a network's practice rounds.

The ledger keeps the optimizer's state after the latest generation, from which a run resumes.
"""

import time
from importlib import import_module

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.execution.staleness import Stale
from unolab.experiments.framework.text import listed
from unolab.experiments.learning.config import NETWORKS
from unolab.experiments.learning.gradient.axes import Axes
from unolab.experiments.learning.gradient.coach import Coach
from unolab.experiments.learning.task import Task
from unolab.experiments.learning.trials import seed_for
from unolab.strategies.framework.base import Strategy

MOMENTUM, MEMORY = 0.9, 0.995  # Adam's two betas


def descend(task: Task, runner: Runner) -> Strategy:
    config, notes, coach = task.config, runner.ledger.notes, _coach(task, runner)
    state = _first_state(coach)
    state[:] = notes.get("state", state)
    axes = Axes(coach.layers, state[0], notes.get("axes", ()))
    for generation in range(len(notes.setdefault("curve", [])), config.generations):
        started = time.perf_counter()
        rate = _generation(coach, state, axes, generation)
        with runner.recording():
            notes |= {"state": state.tolist(), "axes": axes.stored()}
            notes["curve"] = [*notes["curve"], rate]
            runner.ledger.seconds += time.perf_counter() - started
        runner.advance("Training", generation + 1, config.generations)
    return coach.trained(state[0])


def confirm_first_generation(task: Task, runner: Runner) -> None:
    """It leaves no counts, so only its win rate can tell whether the opponents are the same."""
    if curve := runner.ledger.notes.get("curve"):
        coach = _coach(task, runner)
        state = _first_state(coach)
        if _generation(coach, state, Axes(coach.layers, state[0]), 0) != curve[0]:
            names = [task.config.strategy, *task.opponents]
            raise Stale(f"the play of {listed(list(dict.fromkeys(names)), 'or')} has changed")


def _coach(task: Task, runner: Runner) -> Coach:
    # Imported late: that compiles the network's inputs.
    module = import_module(f"{__package__}.{NETWORKS[type(task.start)]}")
    coach: Coach = module.COACH(task, runner)
    return coach


def _first_state(coach: Coach) -> Floats:
    weights = coach.first_weights(np.random.default_rng(coach.task.seed))
    return np.array([weights, np.zeros_like(weights), np.zeros_like(weights)])


def _generation(coach: Coach, state: Floats, axes: Axes, generation: int) -> float:
    """Moves `state` and `axes` on, and returns the win rate meanwhile."""
    config, (weights, mean, square) = coach.task.config, state
    lesson = coach.lesson(weights, seed_for(coach.task.seed, generation))
    firsts, wins = range(0, config.rounds, coach.BATCH), 0.0
    for step, first in enumerate(firsts, generation * len(firsts)):
        done = step / (config.generations * len(firsts))
        temperature = coach.TEMPERATURES[0] + (coach.TEMPERATURES[1] - coach.TEMPERATURES[0]) * done
        gradient, won = lesson(range(first, min(first + coach.BATCH, config.rounds)), temperature)
        gradient, wins = axes.along(gradient), wins + won
        mean += (1 - MOMENTUM) * (gradient - mean)
        square += (1 - MEMORY) * (np.square(gradient) - square)
        # Both averages start at zero, so the first steps would be too long without a warm-up.
        warmth = min(1, (step + 1) * (1 - MEMORY))
        length = config.learning_rate * warmth * (1 - done)
        weights += axes.back(length * mean / (np.sqrt(square) + coach.EPSILON))
    axes.turn(mean, square)
    return wins / config.rounds
