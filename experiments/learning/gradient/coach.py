"""What gradient descent needs to know of a network."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.engine.drivers.deciders import DecisionFailed
from unolab.engine.rules import Rules
from unolab.engine.state import Table
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.learning.task import Task
from unolab.strategies.framework.base import Strategy, StrategyError
from unolab.strategies.framework.lineup import Lineup

DECIMALS = 4
# Plays some deals at a temperature, with the weights as they then are. Gives the gradient and wins.
Lesson = Callable[[range, float], tuple[Floats, float]]


@dataclass
class Coach(ABC):
    task: Task
    runner: Runner

    BATCH: ClassVar[int]  # rounds to a step
    # The reward for exploring, in chance of winning, at the first step and at the last.
    TEMPERATURES: ClassVar[tuple[float, float]]
    EPSILON: ClassVar[float] = 1e-8  # Adam takes a smaller gradient for noise

    def layers(self, weights: Floats) -> list[Floats]:
        """Views of the matrices that get `Axes` of their own."""
        return []

    @abstractmethod
    def first_weights(self, random: np.random.Generator) -> Floats: ...

    @abstractmethod
    def lesson(self, weights: Floats, seed: int) -> Lesson:
        """For one generation."""

    @abstractmethod
    def trained(self, weights: Floats) -> Strategy: ...


def as_parameter(weights: Floats) -> tuple[float, ...]:
    return tuple(weights.astype(float).round(DECIMALS).tolist())


def failure(lineup: Lineup, rival: int, rules: Rules, table: Table) -> StrategyError:
    seating = [[rival]] * int(table["rules"]["players"])
    return lineup.without_replay(DecisionFailed(rules, table, seating))
