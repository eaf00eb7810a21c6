"""A simple bot beside RLCard, and what one bot costs a tournament of the 48."""

from collections.abc import Iterator
from functools import partial

from throughput import GAUR, match, rlcard_rounds, tournament
from timing import Row, at_once, rate

import unolab

ROUNDS = 400  # for each pair, in both seatings together


class Grudge(unolab.Bot):
    def __init__(self, patience: int = 3) -> None:
        self.patience, self.asked = patience, 0

    def choose_card(self, view: unolab.View) -> unolab.Card:
        self.asked += 1
        return view.playable[-1 if self.asked > self.patience else 0]


def rlcard_agents(rounds: int = 100) -> int:
    """Its environment with two random agents, as its manual plays it."""
    import rlcard
    from rlcard.agents.random_agent import RandomAgent

    env = rlcard.make("uno", config={"seed": 1})
    env.set_agents([RandomAgent(env.num_actions)] * 2)
    for _ in range(rounds):
        env.run()
    return rounds


def seconds(work: partial[int]) -> float:
    return 1 / rate(lambda: bool(work()))


def measure() -> Iterator[Row]:
    (
        match(Grudge, 2),
        tournament([GAUR], 2),
        tournament([GAUR, Grudge], 2),
        rlcard_agents(1),
    )  # compiles
    for peer, work in (("random agents", rlcard_agents), ("bare game", rlcard_rounds)):
        speed, ratio = at_once(partial(match, Grudge, 60_000), work)
        measured = f"{speed:,.0f} rounds/s, {ratio:.1f} x"
        yield f"a simple bot against random / RLCard's {peer}", measured, "at least 5 x"

    # The bot meets the 48 and itself. Its own cell has half the rounds, but it has both seats.
    own_cells = seconds(partial(match, Grudge, 49 * ROUNDS))
    apart = seconds(partial(tournament, [GAUR], ROUNDS)) + own_cells
    ratio = seconds(partial(tournament, [GAUR, Grudge], ROUNDS)) / apart
    yield "the 48 and a bot / the 48, and its rounds as a match", f"{ratio:.2f} x", "under 1.3 x"
