"""Every feature, through each interface, on a small and a large input.

A row's ratio is the time of the large input over that of the bare work in it, such as the same
rounds in a plain match. The rows come worst first, so the top one is the next to profile.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median
from typing import NamedTuple

import nashpy
import numpy as np
import pandas as pd
from throughput import Hoarder
from timing import Row, command

import unolab
from unolab.environment import gym_env, vector_env

FOLDER = tempfile.TemporaryDirectory()
NUMBERS = count()


class Feature(NamedTuple):
    what: str
    work: Callable[[int], object]
    small: int
    large: int
    bare: Callable[[int], object]  # the work that it cannot do without


class First(unolab.Bot):
    def choose_card(self, view):
        return view.playable[0]


def new_path(ending=""):
    return Path(FOLDER.name, f"{next(NUMBERS)}{ending}")


def run(config, **options):
    return unolab.run(config, jobs=1, **options).summary


def match(rounds, first="gaur-2p", **options):
    return unolab.match(first, "random", rounds=rounds, jobs=1, **options)


def tournament(strategies, rounds=20_000, **keys):
    grid = {"attack_at": list(range(strategies // 5)), "steer": [0, 1, 2, 4, 8]}
    return {"strategies": [{"name": "gaur-2p", "grid": grid}], "rounds": rounds, **keys}


def play(strategies, **keys):
    """A tournament's rounds, without its analysis."""
    return unolab.run(tournament(strategies, **keys), jobs=1)


def sweep(runs, **options):
    return run(tournament(5, sweep={"seed": list(range(runs))}), **options)


def random_game(strategies):
    noise = np.random.default_rng(5).uniform(-0.2, 0.2, (strategies, strategies))
    return 0.5 + noise - noise.T


def log_of_games(games):
    path, luck = Path(FOLDER.name, f"log-{games}.csv"), np.random.default_rng(1)
    if not path.exists():
        winners = luck.integers(30, size=games)
        losers = (winners + luck.integers(1, 30, size=games)) % 30
        sides = pd.DataFrame({"winner": winners, "loser": losers})
        sides.map("Player {}".format).to_csv(path, index=False)
    return path


def train(generations):
    sizes = {"generations": generations, "rounds": 20_000, "test_rounds": 1000}
    return unolab.run({"experiment": "train", "strategy": "keeper", **sizes}, jobs=1)


def episodes(number):
    table = gym_env(players=4, rules="official", opponents=["gaur-4p"])
    for _ in range(number):
        table.reset()
        while not any(table.step(table.action_masks().argmax())[2:4]):
            pass


def vector_steps(tables):
    together = vector_env(tables)
    together.reset(seed=1)
    for _ in range(100):
        together.step(together.action_masks().argmax(1))


def by_hand(games):
    for deal in range(games):
        game = unolab.Game(deal=deal)
        while not game.is_over:
            game.apply(game.options[0])


FEATURES = (
    Feature("match, official rules", partial(match, rules="official"), 1000, 300_000, match),
    Feature("match of a plug-in", partial(match, first=Hoarder), 1000, 300_000, match),
    Feature("match with files", lambda n: match(n, out=new_path()), 1000, 300_000, match),
    Feature("rounds to CSV", lambda n: match(n, records=new_path(".csv")), 1000, 300_000, match),
    Feature(
        "events to CSV",
        lambda n: match(n, events=new_path(".csv")),
        100,
        10_000,
        lambda n: unolab.record("gaur-2p", "random", rounds=n, jobs=1),
    ),
    Feature("tournament with its summary", lambda n: run(tournament(n)), 5, 200, play),
    Feature("tournament with files", lambda n: run(tournament(n), out=new_path()), 5, 200, play),
    Feature(
        "four players with files",
        lambda n: run(tournament(n, players=4), out=new_path()),
        5,
        100,
        partial(play, players=4),
    ),
    Feature("sweep", sweep, 2, 10, lambda n: play(5, rounds=20_000 * n)),
    Feature(
        "sweep with files",
        lambda n: sweep(n, out=new_path()),
        2,
        10,
        lambda n: play(5, rounds=20_000 * n),
    ),
    Feature(
        "solve a matrix",
        lambda n: unolab.solve(random_game(n)).summary,
        5,
        300,
        lambda n: nashpy.Game(random_game(n)).linear_program(),
    ),
    Feature(
        "solve a log of games",
        lambda n: unolab.solve(log_of_games(n)).summary,
        3000,
        100_000,
        lambda n: pd.read_csv(log_of_games(n), engine="python").value_counts(),
    ),
    Feature(
        "review",
        lambda n: unolab.review("gaur-4p", rounds=n, jobs=1).summary,
        200,
        10_000,
        partial(match, first="expert"),
    ),
    Feature(
        "review of a bot",
        lambda n: unolab.review(First, rounds=n, advisor="gaur-2p", jobs=1).summary,
        200,
        5000,
        partial(match, first=First),
    ),
    Feature(
        "advise on four options",
        lambda n: unolab.advise("r7 rs b5 b9 r1", "r5", rounds=n),
        200,
        4000,
        lambda n: match(4 * n, "expert"),
    ),
    Feature("train by CMA", train, 2, 10, lambda n: match(n * 8 * 20_000, "keeper")),
    Feature(
        "lengths, twenty cells",
        lambda n: run("lengths", rounds=n),
        100,
        20_000,
        lambda n: match(20 * n, "random"),
    ),
    Feature(
        "gym_env, four players",
        episodes,
        10,
        3000,
        by_hand,
    ),
    Feature("vector_env, 100 steps", vector_steps, 4, 4096, lambda n: match(20 * n)),
)

COMMANDS = (
    "strategies",
    "schema",
    "odds draws --cards 111 --matches 36",
    "replay gaur-2p random",
    "advise --hand r7,b5,wild --top r5",
    "review gaur-4p",
    "check hoarder.py",
    "run quick --out quick",
    "report quick",
    "solve quick",
    "export quick table.tex --overwrite",
    "run exact --out exact",
)


def seconds(work: Callable[[int], object], size: int) -> float:
    started = time.process_time()
    work(size)
    return time.process_time() - started


def timed(feature: Feature) -> tuple[float, str, str]:
    what, work, small, large, bare = feature
    work(small), bare(small)  # compiles
    short = median(seconds(work, small) for _ in range(3))
    needed, long = seconds(bare, large), seconds(work, large)
    return long / needed, what, f"{small:,}: {short:.2f} CPU s; {large:,}: {long:.2f} CPU s"


def measure() -> Iterator[Row]:
    for ratio, what, times in sorted(map(timed, FEATURES), reverse=True):
        yield what, f"{times}; {ratio:.1f} x the bare work", ""
    command("new hoarder", FOLDER.name)
    for line in COMMANDS:
        first, again = (command(line, FOLDER.name).wall for _ in range(2))
        yield f"unolab {line}", f"{first:.2f} s, and again {again:.2f} s", ""
