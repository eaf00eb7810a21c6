"""The shortcuts that make a view quick for Python, against the plain ways."""

import math
from itertools import product

import numpy as np
import pytest

import unolab
from unolab import Bot, Cards, Game, Strategy
from unolab.engine.cards import CARDS
from unolab.engine.observation import history
from unolab.engine.observation.view import MOST_LISTED
from unolab.strategies.framework.choosing import best_options

TABLE = {"players": 3, "rules": "official", "rounds": 3, "jobs": 1}


def play(method, note):
    """Play a few rounds with a bot that calls `note` with each view."""

    def score_card(self, view, card):
        note(view)
        return card.points

    def choose_card(self, view):
        note(view)
        return view.playable[0]

    unolab.match(type("Noter", (Bot,), {method: locals()[method]}), "random", "random", **TABLE)


@pytest.mark.parametrize("method", ["score_card", "choose_card"])
def test_a_view_that_is_kept_unread_still_shows_its_own_decision(method):
    kept, read = [], []
    play(method, kept.append)
    play(method, lambda view: read.append(view.replace()))
    assert len(kept) > 20 and kept[-20:] == read[-20:]


def test_cards_that_are_kept_without_their_view_stay_as_they_were():
    kept = []
    play("score_card", lambda view: kept.append((view.hand, view.discards, view.color_counts)))
    assert len({discards for _, discards, _ in kept}) > 20
    for hand, _, counts in kept:
        assert tuple(map(hand.count_color, range(5))) == counts


def test_a_history_that_is_continued_equals_one_that_is_read_whole():
    games, views = [Game(3, "official", deal=deal) for deal in range(2)], []
    for game, _ in product(games * 4, range(6)):
        if not game.is_over:
            views.append((game.view().history, game.view()))
            game.apply(game.choice_of("random"))
    for continued, view in views:
        history._latest.clear()
        assert continued == view.history


@pytest.mark.parametrize("most", [2, MOST_LISTED])
def test_a_loop_visits_every_copy_in_order_each_time(most):
    copies = tuple(np.random.default_rng(0).integers(most, size=len(CARDS)).tolist())
    cards = Cards(copies)
    expected = [card for card, count in zip(CARDS, copies, strict=True) for _ in range(count)]
    assert list(cards) == list(cards) == expected


def test_scores_of_any_type_rank_as_numbers_do():
    view = Game(start={"hands": ["r1 r2 r3", ""], "hand_sizes": [3, 7], "top": "r9"}).view()

    class Given(Strategy):
        scores: tuple = ()

        def score_card(self, view, card):
            return self.scores[card.rank - 1]

    for scores in product([-1, 0, True, 1.0, np.float32(1), np.True_, 2**70, -0.5], repeat=3):
        best = sum(
            2 << place for place in range(3) if float(scores[place]) == max(map(float, scores))
        )
        assert best_options(Given(scores), view, 0b1110) == best
    for bad, place in product([math.nan, math.inf, -math.inf, (1,), None], range(3)):
        with pytest.raises((ValueError, TypeError)):
            best_options(Given((*[0] * place, bad, 0, 0)), view, 0b1110)
