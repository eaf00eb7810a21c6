"""Episodes per CPU second with random legal actions, beside the yardstick and RLCard."""

import time
from collections.abc import Iterator
from functools import partial
from statistics import median

import numpy as np
from throughput import rlcard_rounds, stick
from timing import Row, on_one_core, rate, side_by_side

import unolab
from unolab.environment import ACTIONS, env, gym_env, vector_env

luck = np.random.default_rng(1)


def pick(mask: np.ndarray) -> int:
    legal = mask.nonzero()[0]
    return legal[luck.integers(len(legal))]


def vector_rate(tables, steps: int = 200) -> float:
    """Counting the time in `step`."""
    episodes, seconds = 0, 0.0
    for _ in range(steps):
        actions = (luck.random((tables.num_envs, ACTIONS)) + tables.action_masks()).argmax(1)
        started = time.process_time()
        _, _, terminated, truncated, _ = tables.step(actions)
        seconds += time.process_time() - started
        episodes += (terminated | truncated).sum()
    return episodes / seconds


def gym_episodes(table, episodes: int = 500) -> int:
    for _ in range(episodes):
        table.reset()
        while not any(table.step(pick(table.action_masks()))[2:4]):
            pass
    return episodes


def aec_episodes(table, episodes: int = 200) -> int:
    for _ in range(episodes):
        table.reset()
        for _ in table.agent_iter():
            seen, _, terminated, truncated, _ = table.last()
            table.step(None if terminated or truncated else pick(seen["action_mask"]))
    return episodes


def measure() -> Iterator[Row]:
    tables = vector_env(1024)
    tables.reset(seed=1)
    vector_rate(tables), stick(), rlcard_rounds(1)  # compiles, and spreads the episodes' ends
    with on_one_core():
        rates = [(vector_rate(tables), rate(stick), rate(rlcard_rounds)) for _ in range(9)]
    speed = median(row[0] for row in rates)
    to_stick, to_rlcard = (median(row[0] / row[other] for row in rates) for other in (1, 2))
    yield "vector_env of 1,024 / yardstick", f"{speed:,.0f}/s, {to_stick:.3f} x", "at least 0.1 x"
    yield "the same / RLCard's bare game", f"{to_rlcard:.0f} x", ""
    for what, work, target in (
        ("gym_env", partial(gym_episodes, gym_env()), ""),
        ("env with two agents", partial(aec_episodes, env()), "over 1 x"),
    ):
        speed, ratio = side_by_side(work, rlcard_rounds)
        yield f"{what} / RLCard's bare game", f"{speed:,.0f}/s, {ratio:.2f} x", target

    shapes = ((64, 231), (64, 64), (ACTIONS, 64))
    policy = unolab.Policy.from_layers([(luck.normal(0, 0.1, shape), None) for shape in shapes])
    speed, _ = side_by_side(
        lambda: unolab.match(policy, "gaur-2p", rounds=30_000, jobs=1).rounds, stick, 3
    )
    yield "a Policy of 64 x 64 against gaur-2p", f"{speed:,.0f} rounds/s", ""
