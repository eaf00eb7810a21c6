"""Training `learned` or `expert` by gradient descent, with Adam.

A generation is split into batches of rounds. For each batch the strategy practices
(`strategies/networks/practice.py`), which gives a gradient, and Adam takes one step along it. What
differs between the two strategies is in their recipes, and `expert` has a second one for going on
from its weights under `voluntary_draw`. After each generation the optimizer's state goes into the
ledger's notes, from which a run resumes.

A *recipe* holds a strategy's networks and its settings for training. The *ledger* is what a run
stores. The *temperature* is the reward for exploring, which falls as the training goes on.
"""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.engine.drivers.deciders import IS_BOT, DecisionFailed
from unolab.engine.state import NOBODY, new_tables
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.execution.staleness import Stale
from unolab.experiments.framework.execution.workers import Workers
from unolab.experiments.framework.text import listed
from unolab.experiments.learning.config import NETWORKS, Fixture, apportion, draw_fixtures
from unolab.experiments.learning.soap import Axes
from unolab.experiments.learning.trials import Task, seed_for
from unolab.strategies.expert import Expert
from unolab.strategies.framework.base import Strategy
from unolab.strategies.learned import Learned
from unolab.strategies.networks.network import matrix_of
from unolab.strategies.networks.practice import CRITIC, POLICY, Recipe, new_memory, practice

MOMENTUM, MEMORY = 0.9, 0.995  # These are Adam's two betas, for the gradient and for its square.
DECIMALS = 4  # A strategy's weights are rounded to this many decimals.


class Descent:
    """The optimizer of one training.

    `state` holds the weights, and Adam's running means of the gradient and of its square.
    """

    def __init__(self, task: Task, runner: Runner, notes: dict[str, Any]) -> None:
        """Take up the state that `notes` hold, or else make the first weights."""
        config, start = task.config, task.start
        # The import is late because it compiles the strategy's inputs.
        recipes = import_module(f"unolab.strategies.{NETWORKS[type(start)]}")
        recipe: Recipe = recipes.RECIPE
        tables = [division.rules for division in task.league] or [config.rules]
        may_draw = all(rules.voluntary_draw for rules in tables)
        if isinstance(start, Expert) and may_draw and not config.from_scratch:
            recipe = recipes.FINE_TUNING
            if task.players == 2:  # Go on from the network that plays at these tables.
                task = task._replace(start=replace(start, duel=start.drawing))
        self.task, self.runner = task, runner
        random, spreads = np.random.default_rng(task.seed), recipe.spreads * math.prod(recipe.shape)
        weights = np.concatenate([random.normal(0, *spread) for spread in spreads])
        weights = weights.reshape(*recipe.shape, -1)
        self.recipe = recipe
        self.state: Floats = np.zeros((3, *weights.shape), recipe.dtype)
        self.state[0] = weights
        if not config.from_scratch:
            for name, kept in self._parameters().items():
                kept[:] = getattr(task.start, name)
        self.state[:] = notes.get("state", self.state)
        self.axes = Axes(self._matrices, self.state[0], notes.get("axes", ()))

    def strategy(self) -> Strategy:
        """Return the strategy with the present weights."""
        rounded = {
            name: tuple(kept.astype(float).round(DECIMALS).tolist())
            for name, kept in self._parameters().items()
        }
        return replace(self.task.start, **rounded)

    def train(self, generation: int) -> float:
        """Take the steps of one generation, and return the win rate during them."""
        config, recipe, (weights, mean, square) = self.task.config, self.recipe, self.state
        play, (hot, cold) = self._session(seed_for(self.task.seed, generation)), recipe.temperatures
        firsts, wins = range(0, config.rounds, recipe.batch), 0.0
        for step, first in enumerate(firsts, generation * len(firsts)):
            done = step / (config.generations * len(firsts))
            deals = range(first, min(first + recipe.batch, config.rounds))
            gradient, won = play(deals, hot + (cold - hot) * done)
            gradient, wins = self.axes.rotate(gradient.reshape(weights.shape)), wins + won
            mean += (1 - MOMENTUM) * (gradient - mean)
            square += (1 - MEMORY) * (np.square(gradient) - square)
            # Both means start at zero, so the first steps would be too long without a warm-up.
            warmth = min(1, (step + 1) * (1 - MEMORY))
            length = config.learning_rate * warmth * (1 - done)
            change = self.axes.rotate_back(length * mean / (np.sqrt(square) + recipe.epsilon))
            weights[CRITIC] += recipe.critic_pace * change[CRITIC]
            if step >= recipe.head_start:
                weights[POLICY] += change[POLICY]
        self.axes.update(mean, square)
        return wins / config.rounds

    def _session(self, seed: int) -> Callable[[range, float], Any]:
        """Set up a generation's tables, and return the function that practices at them.

        That function takes some deals and a temperature, and returns the gradient and the wins.
        """
        task, random, latest = self.task, np.random.default_rng(seed), self.strategy()
        # `learned` has a table for each opponent, and picks one for each round by `odds`. `expert`
        # has FIXTURES equally likely tables, among which the opponents have their shares.
        rules, opponents, names, odds = task.config.rules, task.opponents, [*task.shares], None
        if isinstance(latest, Learned):  # Its self-play is against a copy that does not learn.
            opponents, odds = task.rivals(latest), task.weights
        elif not task.league:
            names = apportion(task.shares.items(), random)
        fixtures = [Fixture(rules, task.players, name) for name in names]
        if task.league:
            fixtures = draw_fixtures(task.league, random)
        lineup = self.runner.lineup(opponents, rules, task.players)
        places = {name: place for place, name in enumerate(lineup.names)}
        rivals = np.array([places.get(fixture.rival, NOBODY) for fixture in fixtures])
        recipe, parts = self.recipe, self.recipe.threads
        # A `Program` cannot keep up two games at once.
        cores = 1 if lineup.deciders[:, IS_BOT].any() else min(parts, self.runner.workers.count)
        # A table's log lies in the array that it was made in, so `made` must outlive the copies.
        made = [[new_tables(*each[:2], seed, logs=1) for each in fixtures] for _ in range(parts)]

        def play(deals: range, temperature: float) -> Any:
            rounds = random.choice(len(fixtures), len(deals), p=odds)

            def play_part(part: int) -> tuple[Floats, float]:
                start, stop = (len(deals) * end // parts for end in (part, part + 1))
                memory, tables = (
                    new_memory(recipe.method, self.state[0]),
                    np.concatenate(made[part]),
                )
                wins, failed = practice(
                    recipe.pupil(latest, memory),
                    tables,
                    rivals,
                    rounds[start:stop],
                    deals[0] + start,
                    lineup.deciders,
                    temperature,
                )
                if failed >= 0:
                    raise lineup.explain(DecisionFailed(tables[failed]))
                return memory.gradient, wins

            # The parts are added up in order, so the number of cores changes nothing.
            return map(sum, zip(*Workers(cores).map(play_part, range(parts)), strict=True))

        return play

    def _parameters(self) -> dict[str, Floats]:
        """Return the weights that the strategy keeps, as views, by the names of its fields."""
        networks = self.state[0].reshape(-1, self.state.shape[-1])
        named = zip(self.recipe.parameters, networks, strict=False)
        return {name: weights[: len(getattr(self.task.start, name))] for name, weights in named}

    def _matrices(self, weights: Floats) -> list[Floats]:
        """Return views of the layers' matrices that get axes of their own."""
        if not self.recipe.uses_soap:
            return []
        return [
            matrix_of(layer, each)
            for network, sizes in zip(self.recipe.method.networks, weights, strict=True)
            for each in sizes
            for layer in network.layers
        ]


def descend(task: Task, runner: Runner) -> Strategy:
    """Train the generations that the ledger lacks, and return the strategy."""
    notes, generations = runner.ledger.notes, task.config.generations
    descent = Descent(task, runner, notes)
    for generation in range(len(notes.setdefault("curve", [])), generations):
        started = time.perf_counter()
        rate = descent.train(generation)
        with runner.recording():
            notes |= {"state": descent.state.tolist(), "axes": descent.axes.stored()}
            notes["curve"] = [*notes["curve"], rate]
            runner.ledger.seconds += time.perf_counter() - started
        runner.advance("Training", generation + 1, generations)
    return descent.strategy()


def confirm_first_generation(task: Task, runner: Runner) -> None:
    """Raise Stale unless the first generation wins as often as the stored one did."""
    curve = runner.ledger.notes.get("curve")
    if curve and Descent(task, runner, {}).train(0) != curve[0]:
        names = dict.fromkeys([task.config.strategy, *task.opponents])
        raise Stale(f"the play of {listed(list(names), 'or')} has changed")
