"""Strategies as they were first written, by a model that had read only the README and the view."""

import pytest

from unolab import Card, Rules, Strategy, View
from unolab.engine.drivers.single import play_tables
from unolab.strategies.framework.lineup import Lineup


def follows(a, b):
    return b.is_wild or a.is_wild or a.color == b.color or a.rank == b.rank


def longest_chain(card, rest, depth):
    if depth == 0:
        return 0
    best = 0
    for i, other in enumerate(rest):
        if follows(card, other):
            best = max(best, 1 + longest_chain(other, rest[:i] + rest[i + 1 :], depth - 1))
    return best


class Planner(Strategy):
    depth: int = 3

    def score_card(self, view, card):
        rest = list(view.hand)
        rest.remove(card)
        return longest_chain(card, rest, self.depth) - 2 * card.is_wild


class TwoPly(Strategy):
    """How likely is it that I can answer whatever they reply?"""

    def score_card(self, view: View, card: Card) -> float:
        mine = [c for c in view.hand if c != card]

        def unseen(c):
            return view.deck.count(c) - view.discards.count(c) - view.hand.count(c)

        replies = [(c, unseen(c)) for c in view.deck.distinct if follows(card, c) and not c.is_wild]
        if (total := sum(n for _, n in replies)) == 0:
            return 1.0
        good = sum(n for reply, n in replies if any(follows(reply, c) for c in mine))
        return good / total - card.is_wild


@pytest.mark.parametrize("kind", [Planner, TwoPly])
def test_it_compiles_whole_and_plays_as_python_does(kind):
    compiled, interpreted = (Lineup({"it": kind()}, interpret) for interpret in ([], ["it"]))
    ours, theirs = (
        play_tables(Rules(), 1, range(20), lineup.deciders, [[0, 0]])
        for lineup in (compiled, interpreted)
    )
    assert compiled.interpreter.decisions == 0 < interpreted.interpreter.decisions
    assert (ours == theirs).all()
