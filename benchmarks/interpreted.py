"""Strategies that run as plain Python, beside the yardstick and beside their own code alone."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from plugins import Reader
from throughput import GAUR, Hoarder, against_stick, match
from timing import Row, rate

import unolab
from unolab import Card, Game, Strategy, View

ROUNDS = 20_000


class Counting(Strategy):
    def score_card(self, view: View, card: Card) -> tuple[int, int]:
        held, gone = (Counter(each.color for each in cards) for cards in (view.hand, view.discards))
        return held[card.color], gone[card.color]


def floor(strategy: Strategy, rounds: int = 300) -> float:
    """Rounds per CPU second if only `score_card` took time, on views whose fields are all ready."""
    views = []
    for deal in range(rounds):
        game = Game(deal=deal)
        while not game.is_over:
            if game.mover == 0 and len(game.options) > 1:
                views.append(game.view().replace())
            game.apply(game.choice_of("random" if game.mover else strategy))

    def score_all() -> int:
        for view in views:
            for card in view.playable:
                strategy.score_card(view, card)
        return rounds

    return max(rate(score_all) for _ in range(5))


def beside_the_48(rounds: int) -> int:
    config = {"strategies": [GAUR, Hoarder], "rounds": rounds, "interpret": True}
    unolab.run(config, jobs=1)
    return 49 * rounds  # Only its own cells count.


def measure() -> Iterator[Row]:
    for kind, target in ((Hoarder, 0.019), (Counting, 0.004), (Reader, 0.005)):
        work = partial(match, kind, interpret=True)
        work(2)  # compiles
        what = f"{kind.__name__}, interpreted, against random"
        yield against_stick(what, partial(work, ROUNDS), f"at least {target} x")
        yield f"{kind.__name__}, its own code alone", f"{floor(kind()):,.0f} rounds/s", ""
    beside_the_48(2)  # compiles
    yield against_stick("Hoarder, interpreted, beside the 48", partial(beside_the_48, 2000))
