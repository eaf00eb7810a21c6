"""`expert` practises in a league: at tables of many sizes, rules and opponents."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import reduce
from typing import cast

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.engine.rules import MAX_PLAYERS
from unolab.engine.state import NOBODY, new_tables
from unolab.experiments.learning.gradient.coach import Coach, Lesson, as_parameter, failure
from unolab.experiments.learning.league import ITSELF, Fixture, draw_fixtures, spread
from unolab.strategies.expert import Expert, practice
from unolab.strategies.expert.network import layers_of, random_weights
from unolab.strategies.expert.practice import CRITIC, POLICY, POLICY_SIZE
from unolab.strategies.expert.secrets import WITH_SECRETS

FIXTURES = 200  # drawn anew for each generation
SHARDS = 2  # of a batch. They are added up in order, so the number of threads changes nothing.


class ExpertCoach(Coach):
    BATCH, TEMPERATURES, EPSILON = 1000, (0.005, 0.0005), 5e-4

    def layers(self, weights: Floats) -> list[Floats]:
        networks = *weights[POLICY, :, :POLICY_SIZE], *weights[CRITIC]
        return [layer for network in networks for layer in layers_of(network)]

    def first_weights(self, random: np.random.Generator) -> Floats:
        """A strategy keeps no critic, so that always starts afresh."""
        start = cast(Expert, self.task.start)
        fresh = [random_weights(WITH_SECRETS, random) for _ in range(4)]
        weights = np.array(fresh, np.float32).reshape(2, 2, -1)
        if not self.task.config.from_scratch:
            weights[POLICY, :, :POLICY_SIZE] = start.duel, start.crowd
        return cast(Floats, weights)

    def lesson(self, weights: Floats, seed: int) -> Lesson:
        task, random = self.task, np.random.default_rng(seed)
        if task.league:
            fixtures = draw_fixtures(task.league, FIXTURES, random)
        else:
            names = spread(list(task.shares), task.weights, FIXTURES, random)
            fixtures = [Fixture(task.config.rules, task.players, name) for name in names]
        lineup = self.runner.lineup(task.opponents, task.config.rules, task.players)
        rivals = [NOBODY if f.rival == ITSELF else lineup.names.index(f.rival) for f in fixtures]
        seatings = np.repeat(rivals, MAX_PLAYERS).reshape(-1, MAX_PLAYERS)
        for seating, (rules, players, _) in zip(seatings, fixtures, strict=True):
            seating[:: rules.sides(players)] = NOBODY
        # A table's log lies in the array that it was made in, which must live on.
        made = [[new_tables(*f[:2], seed, logs=1) for f in fixtures] for _ in range(SHARDS)]
        tables = [(np.concatenate(each), each) for each in made]
        pupils = [practice.new_pupil(weights) for _ in made]
        threads = ThreadPoolExecutor(min(SHARDS, self.runner.workers.count))

        def play(deals: range, temperature: float) -> tuple[Floats, float]:
            places = random.integers(FIXTURES, size=len(deals))

            def shard(index: int) -> float:
                start, stop = (len(deals) * end // SHARDS for end in (index, index + 1))
                pupil, (own, _) = pupils[index], tables[index]
                pupil.gradient[:] = 0
                rounds = seatings, places[start:stop], deals[0] + start
                wins, failed = practice.practice(pupil, own, *rounds, lineup.deciders, temperature)
                if failed >= 0:
                    raise failure(lineup, rivals[failed], fixtures[failed].rules, own[failed])
                return wins

            wins = sum(threads.map(shard, range(SHARDS)))
            return reduce(np.add, (pupil.gradient for pupil in pupils)), wins

        return play

    def trained(self, weights: Floats) -> Expert:
        duel, crowd = map(as_parameter, weights[POLICY, :, :POLICY_SIZE])
        return replace(cast(Expert, self.task.start), duel=duel, crowd=crowd)


COACH = ExpertCoach
