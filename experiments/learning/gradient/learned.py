"""`learned` practises at one table, on one core."""

from dataclasses import replace
from typing import cast

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.engine.drivers.deciders import tables_for
from unolab.experiments.learning.gradient.coach import Coach, Lesson, as_parameter, failure
from unolab.strategies.learned import Learned, practice
from unolab.strategies.learned.network import random_weights


class LearnedCoach(Coach):
    BATCH, TEMPERATURES = 256, (0.006, 0.001)

    def first_weights(self, random: np.random.Generator) -> Floats:
        start = cast(Learned, self.task.start)
        fresh = random_weights(random), random_weights(random)
        weights = fresh if self.task.config.from_scratch else (start.policy, start.critic)
        return np.array(weights, float)

    def lesson(self, weights: Floats, seed: int) -> Lesson:
        task, rules, latest = self.task, self.task.config.rules, self.trained(weights)
        pupil, random = practice.new_pupil(latest.senses(), weights), np.random.default_rng(seed)
        lineup = self.runner.lineup(task.rivals(latest), rules, task.players)
        table = tables_for(lineup.deciders, rules, task.players, seed)[0]

        def play(deals: range, temperature: float) -> tuple[Floats, float]:
            rivals = random.choice(len(lineup.names), len(deals), p=task.weights)
            pupil.gradient[:] = 0
            won = practice.practice(pupil, table, deals[0], lineup.deciders, rivals, temperature)
            if won < 0:
                raise failure(lineup, int(rivals[table["deal"] - deals[0]]), rules, table)
            return pupil.gradient, won

        return play

    def trained(self, weights: Floats) -> Learned:
        policy, critic = map(as_parameter, weights)
        return replace(cast(Learned, self.task.start), policy=policy, critic=critic)


COACH = LearnedCoach
