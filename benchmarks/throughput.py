"""Rounds per CPU second, through the public functions, beside the yardstick.

With UNOLAB_BESIDE set to the `unolab` of another installation, its two main figures follow ours.
"""

import json
import os
import subprocess
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import yardstick
from timing import Row, Work, at_once

import unolab

GAUR = {"family": "gaur"}


class Hoarder(unolab.Strategy):
    danger: int = 2

    def score_card(self, view: unolab.View, card: unolab.Card) -> float:
        if card.is_wild:
            return 100.0 if view.next_hand_size <= self.danger else -100.0
        return view.color_counts[card.color]


def stick(rounds: int = 20_000) -> int:
    yardstick.smart_wins(np.zeros(1, yardstick.TABLE)[0], np.zeros(2, yardstick.SEAT), rounds)
    return rounds


def tournament(strategies: list[object], rounds: int, players: int = 2) -> int:
    config = {"strategies": strategies, "rounds": rounds, "players": players}
    return unolab.run(config, jobs=1).rounds_played


def the_48() -> int:
    return tournament([GAUR], 80_000)


def match(first: object, rounds: int, **options: bool) -> int:
    return unolab.match(first, "random", rounds=rounds, jobs=1, **options).rounds


def table_at_a_time() -> int:
    # Late, since another installation runs this file too, and may keep these elsewhere.
    from unolab.engine.drivers.single import play_tables
    from unolab.engine.rules import Rules
    from unolab.strategies.framework.catalog.names import Catalog
    from unolab.strategies.framework.lineup import Lineup

    catalog = Catalog()
    lineup = Lineup({name: catalog[name] for name in catalog.family("gaur")})
    return play_tables(
        Rules(), 1, range(300), lineup.deciders, [*product(range(48), repeat=2)]
    ).size


def rlcard_rounds(rounds: int = 200) -> int:
    """Its bare game, without the environment's encoding. Its rules differ a little."""
    from rlcard.games.uno.game import UnoGame

    game, luck = UnoGame(), np.random.default_rng(1)
    for _ in range(rounds):
        game.init_game()
        while not game.is_over():
            actions = game.get_legal_actions()
            game.step(actions[luck.integers(len(actions))])
    return rounds


def against_stick(what: str, work: Work, target: str = "", runs: int = 1) -> Row:
    speed, ratio = at_once(work, stick, runs)
    return what, f"{speed:,.0f} rounds/s, {ratio:.3g} x yardstick", target


def main_figures() -> Iterator[Row]:
    tournament([GAUR], 2), match("gaur-2p", 2)  # compiles
    yield against_stick("tournament of the 48", the_48, "at least 15 x; the goal is 35", 3)
    long_match = partial(match, "gaur-2p", 3 * 10**6)
    yield against_stick("match gaur-2p random", long_match, "the goal is 1.0 x", 3)


def measure() -> Iterator[Row]:
    yield from main_figures()
    if other := os.environ.get("UNOLAB_BESIDE"):
        rows = subprocess.check_output([Path(other).with_name("python"), __file__])
        yield from ((f"{what}, beside", measured, "") for what, measured, _ in json.loads(rows))
    tournament([GAUR, Hoarder], 2), rlcard_rounds(1)
    yield against_stick("the 48, a table at a time", table_at_a_time)
    yield against_stick("RLCard's Uno, random play", rlcard_rounds)
    _, ratio = at_once(partial(tournament, [GAUR, Hoarder], 80_000), the_48)
    yield "the 48 and a plug-in / the 48", f"{ratio:.2f} x", "at least 0.7 x"

    some = [{"name": "gaur-2p", "grid": {"actions": [-1, 0, 1], "steer": [0, 3]}}, "random"]
    many = [{"family": "gaur", "grid": {"attack_at": list(range(20))}}]
    yield against_stick("tournament of 7", partial(tournament, some, 100_000))
    yield against_stick("tournament of 480", partial(tournament, many, 2000))
    for players in (3, 4, 10):
        work = partial(tournament, [GAUR], 3000, players)
        yield against_stick(f"tournament of the 48, {players} players", work)


if __name__ == "__main__":
    print(json.dumps(list(main_figures())))
