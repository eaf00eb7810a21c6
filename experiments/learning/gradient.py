"""Adam on the gradient from `learned`'s practice rounds. It runs on one core.

The ledger keeps the optimizer's state after the latest generation, from which a run resumes.
"""

import time
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.engine.compiled.deferred import deferred
from unolab.engine.drivers.deciders import DecisionFailed, tables_for
from unolab.engine.rules import Rules
from unolab.engine.state import Table
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.execution.staleness import Stale
from unolab.experiments.framework.text import listed
from unolab.experiments.learning.task import Task
from unolab.experiments.learning.trials import seed_for
from unolab.strategies.framework.base import StrategyError
from unolab.strategies.framework.lineup import Lineup
from unolab.strategies.learned import Learned
from unolab.strategies.learned.network import random_weights

if TYPE_CHECKING:
    from unolab.strategies.learned import practice
else:  # importing it compiles the network's inputs
    practice = deferred("unolab.strategies.learned.practice")

BATCH = 256  # rounds to a step
MOMENTUM, MEMORY = 0.9, 0.995  # Adam's two betas
# The reward for exploring, in chance of winning, at the first step and at the last.
TEMPERATURES = (0.006, 0.001)
DECIMALS = 4


def descend(task: Task, runner: Runner) -> Learned:
    config, notes, start = task.config, runner.ledger.notes, task.start
    assert isinstance(start, Learned)
    if "state" not in notes:
        notes |= {"state": _first_state(task).tolist(), "curve": []}
    state = np.array(notes["state"])
    for generation in range(len(notes["curve"]), config.generations):
        started = time.perf_counter()
        rate = _generation(task, runner, _with_weights(start, state[0]), state, generation)
        with runner.recording():
            notes |= {"state": state.tolist(), "curve": [*notes["curve"], rate]}
            runner.ledger.seconds += time.perf_counter() - started
        runner.advance("Training", generation + 1, config.generations)
    return _with_weights(start, state[0])


def confirm_first_generation(task: Task, runner: Runner) -> None:
    """It leaves no counts, so only its win rate can tell whether the opponents are the same."""
    if curve := runner.ledger.notes.get("curve"):
        assert isinstance(task.start, Learned)
        state = _first_state(task)
        if _generation(task, runner, _with_weights(task.start, state[0]), state, 0) != curve[0]:
            names = [task.config.strategy, *task.opponents]
            raise Stale(f"the play of {listed(list(dict.fromkeys(names)), 'or')} has changed")


def _first_state(task: Task) -> Floats:
    start, random = task.start, np.random.default_rng(task.seed)
    assert isinstance(start, Learned)
    fresh = random_weights(random), random_weights(random)
    weights = np.array(fresh if task.config.from_scratch else (start.policy, start.critic))
    return np.array([weights, *np.zeros((2, *weights.shape))], float)


def _generation(
    task: Task, runner: Runner, latest: Learned, state: Floats, generation: int
) -> float:
    """Moves `state` on, and returns the win rate meanwhile."""
    config, seed = task.config, seed_for(task.seed, generation)
    weights, mean, square = state
    pupil = practice.new_pupil(latest.senses(), weights)
    lineup = runner.lineup(task.rivals(latest), config.rules, task.players)
    table, random = (
        tables_for(lineup.deciders, config.rules, task.players, seed)[0],
        np.random.default_rng(seed),
    )
    firsts, wins = range(0, config.rounds, BATCH), 0.0
    for step, first in enumerate(firsts, generation * len(firsts)):
        done = step / (config.generations * len(firsts))
        temperature = TEMPERATURES[0] + (TEMPERATURES[1] - TEMPERATURES[0]) * done
        size = min(BATCH, config.rounds - first)
        rivals = random.choice(len(lineup.names), size, p=task.weights)
        pupil.gradient[:] = 0
        won = practice.practice(pupil, table, first, lineup.deciders, rivals, temperature)
        if won < 0:
            raise _failure(lineup, int(rivals[table["deal"] - first]), config.rules, table)
        wins += won
        mean += (1 - MOMENTUM) * (pupil.gradient - mean)
        square += (1 - MEMORY) * (np.square(pupil.gradient) - square)
        # Both averages start at zero, so the first steps would be too long without a warm-up.
        warmth = min(1, (step + 1) * (1 - MEMORY))
        weights += config.learning_rate * warmth * (1 - done) * mean / (np.sqrt(square) + 1e-8)
    return wins / config.rounds


def _failure(lineup: Lineup, rival: int, rules: Rules, table: Table) -> StrategyError:
    """It names no deal to replay: the moves that led there were exploration."""
    try:
        with lineup.playing():
            raise DecisionFailed(rules, table, [[rival]] * int(table["rules"]["players"]))
    except StrategyError as error:
        return StrategyError(str(error))


def _with_weights(start: Learned, weights: Floats) -> Learned:
    policy, critic = map(tuple, weights.round(DECIMALS).tolist())
    return replace(start, policy=policy, critic=critic)
