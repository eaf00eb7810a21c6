"""The randomness has the right law, and random play has the published lengths."""

from collections import Counter
from math import sqrt

import numpy as np
import pytest
from scipy import stats

from support.positions import arranged, play, stock_of
from unolab import Heuristic, Rules
from unolab.engine.cards import CARDS
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.drivers.single import play_tables
from unolab.engine.notation import parse_cards
from unolab.engine.rules import Deck
from unolab.strategies.framework.lineup import Lineup

SIGNIFICANCE = 1e-4
FOUR_ZEROS = Deck(1, 0, 0, 0, 0, 0, 0)

# Gaur, "How long is a game of Uno?" (arXiv:2610.14076; data under the MIT licence): players, hand
# size, mean turns, their deviation, and the first and the last seat's share of wins.
PUBLISHED_ROUNDS = 400_000
PUBLISHED = [
    (2, 1, 15.86, 27.52, 0.5286, 0.4714),
    (2, 7, 46.69, 33.86, 0.5041, 0.4959),
    (3, 7, 46.49, 26.15, 0.3401, 0.3284),
    (4, 7, 50.11, 24.44, 0.2602, 0.2428),
    (10, 1, 3.02, 3.37, 0.2773, 0.0447),
    (10, 10, 120.80, 34.97, 0.1089, 0.0943),
]


def assert_follows(samples, weights):
    seen = Counter(samples)
    assert seen.keys() == weights.keys()
    expected = np.array(list(weights.values())) * seen.total() / sum(weights.values())
    assert stats.chisquare([seen[key] for key in weights], expected).pvalue > SIGNIFICANCE


def assert_uniform(samples, outcomes):
    assert len(set(samples)) == outcomes
    assert_follows(samples, dict.fromkeys(samples, 1))


def test_ties_are_uniform_over_physical_cards():
    games = (arranged("r5 r5 b5 wild wild wild g1 | y1", "y5", seed=seed) for seed in range(1500))
    chosen = [CARDS[game.break_tie(game.option_mask)] for game in games]
    assert_follows(chosen, Counter(parse_cards("r5 r5 b5 wild wild wild")))


def test_a_tied_color_is_uniform_and_independent_of_the_tied_card():
    pairs = []
    for seed in range(1000):
        game = arranged("wild +4 r1 r1 | y1", "y5", seed=seed)
        game.step(card := game.break_tie(game.option_mask))
        pairs.append((card, game.break_tie(game.option_mask)))
    assert_uniform(pairs, 2 * 4)


def test_every_order_of_a_small_deck_is_equally_likely():
    games = (
        ManualGame.dealt(Rules(hand_size=1, deck=FOUR_ZEROS), 2, 1, deal) for deal in range(2400)
    )
    assert_uniform([(*game.hand(0), *game.hand(1), *stock_of(game)) for game in games], 24)


def test_every_order_of_a_reshuffle_is_equally_likely():
    deck, orders = Deck(1, 0, 1, 0, 0, 0, 0), []
    for seed in range(600):
        game = arranged("gs | rs g0 b0", "r0", discards="ys bs y0", deck=deck, seed=seed)
        orders.append(tuple(stock_of(play(game, "decline"))))
    assert_uniform(orders, 6)


def test_every_place_in_the_stock_holds_any_card():
    rules = Rules(hand_size=1, deck=Deck(wild_draw_four=0, draw_two=0))
    stocks = [stock_of(ManualGame.dealt(rules, 2, 1, deal)) for deal in range(2000)]
    for place in (0, 1, 46, -2, -1):
        assert_follows([stock[place] for stock in stocks], Counter(rules.deck.cards))


def test_the_infinite_deck_has_the_proportions_of_the_deck():
    hand = ManualGame.dealt(Rules(hand_size=200_000, infinite_deck=True), 2, seed=1).hand(1)
    assert_follows(hand, Counter(Deck().cards))


def test_the_number_for_mixed_play_is_uniform():
    numbers = [ManualGame.dealt(Rules(), 2, 1, deal).view().random for deal in range(1000)]
    assert stats.kstest(numbers, "uniform").pvalue > SIGNIFICANCE


@pytest.mark.parametrize(("players", "hand_size", "mean", "deviation", "first", "last"), PUBLISHED)
def test_random_play_agrees_with_the_paper(players, hand_size, mean, deviation, first, last):
    rounds, lineup = 100_000, Lineup({"random": Heuristic()})
    rules = Rules(hand_size=hand_size)
    outcomes = play_tables(rules, 1, range(rounds), lineup.deciders, [[0] * players])
    four_errors = 4 * sqrt(1 / rounds + 1 / PUBLISHED_ROUNDS)
    assert outcomes["turns"].mean() == pytest.approx(mean, abs=four_errors * deviation + 0.005)
    for seat, share in ((0, first), (players - 1, last)):
        tolerance = four_errors * sqrt(share * (1 - share)) + 0.00005
        assert (outcomes["winner"] == seat).mean() == pytest.approx(share, abs=tolerance)
