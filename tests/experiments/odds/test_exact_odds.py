"""The exact laws against enumeration, and situations counted from the deck."""

from collections import Counter
from itertools import combinations, permutations

import numpy as np
import pytest
from scipy import stats

from unolab import Card, Color, InputError, Rank, odds

approx = pytest.approx


@pytest.mark.parametrize(
    ("cards", "matches"), [(n, k) for n in range(1, 8) for k in range(1, n + 1)]
)
def test_draws_equal_enumeration(cards, matches):
    orders = permutations([True] * matches + [False] * (cards - matches))
    draws = np.array([order.index(True) + 1 for order in orders])
    law = odds.draws(cards, matches)
    assert law.probabilities == approx(np.bincount(draws)[1:] / len(draws))
    assert (law.mean, law.variance, law.longest) == approx((draws.mean(), draws.var(), draws.max()))
    for least in range(1, cards + 3):
        assert law.at_least(least) == approx((draws >= least).mean())


def test_the_largest_deck_keeps_its_precision_in_the_tail():
    law = odds.draws(10_000, 40)
    assert law.probabilities.sum() == approx(1, abs=1e-12)
    assert law.at_least(9001) == approx(stats.hypergeom.pmf(0, 10_000, 40, 9000), rel=1e-6, abs=0)


def test_the_geometric_approximation_and_its_error():
    law, rough = odds.draws(4, 2), stats.geom(0.5)
    assert law.geometric == approx(rough.pmf([1, 2, 3]))
    expected = {"mean": rough.mean(), "probability": rough.sf(2), "largest_error": 1 / 3 - 1 / 4}
    assert law.summary(at_least=3)["geometric"] == approx(expected)


def test_whittemores_question():
    law = odds.draws(top="red 1", deck=112, action_cards=False)
    assert (law.cards, law.matches) == (111, 36)
    assert (round(law.mean, 2), round(law.at_least(7), 4)) == (3.03, 0.0889)


@pytest.mark.parametrize(
    ("situation", "cards", "matches"),
    [
        ({"top": "R1"}, 107, 24 + 6 + 8),
        ({"top": Card(Color.RED, Rank.ZERO)}, 107, 24 + 3 + 8),
        ({"top": "blue skip"}, 107, 24 + 6 + 8),
        ({"top": "blue skip", "action_cards": False}, 107, 19 + 8),
        ({"top": "+4", "color": "green"}, 107, 25 + 7),
        ({"top": "r1", "hand": "b2 g3", "seen": ["r9", "wild", "+4", "y5"]}, 101, 38 - 3),
        ({"top": "r-wild"}, 107, 25 + 7),
        ({"top": "r1", "hand": "r2"}, 106, 38 - 1 - 4),  # no Wild Draw Four on a color held
    ],
)
def test_situations(situation, cards, matches):
    assert odds.draws(**situation) == odds.DrawLaw(cards, matches)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"cards": 10, "matches": 0}, "no match among the 10 cards"),
        ({"cards": 10, "matches": 11}, "matches must be from 1 to 10, not 11"),
        ({"cards": 10, "matches": -1}, "matches must be from 1 to 10"),
        ({"cards": 10.5, "matches": 1}, "whole number"),
        ({"cards": 10**9, "matches": 1}, "cards must be from 1 to 10,000"),
        ({"cards": 10}, "both cards and matches"),
        ({"cards": 10, "matches": 1, "top": "r1"}, "not both"),
        ({"top": "r1", "hand": "r1", "seen": "r1"}, "3 copies of red 1, but the deck has 2"),
        ({"top": "wild"}, "needs the color"),
        ({"top": "r1", "color": "blue"}, "only a wild has a named color"),
        ({"top": "r1", "deck": 110}, "unknown deck 110"),
    ],
)
def test_impossible_questions(question, message):
    with pytest.raises(InputError, match=message):
        odds.draws(**question)


@pytest.mark.parametrize("useful_colors", [0, 1, 2])
@pytest.mark.parametrize("draws", [1, 2, 4])
def test_blind_draws_equal_enumeration(useful_colors, draws):
    deck = Counter({0: 3, 1: 3, 2: 3, "wild": 2}) - Counter({"wild": 1, 2: 2})
    is_useful = [card in ("wild", *range(useful_colors)) for card in deck.elements()]
    found = np.array([sum(hand) for hand in combinations(is_useful, draws)])
    blind = odds.ticket_to_ride(
        useful_colors, colors=3, per_color=3, wilds=2, face_up=3, draws=draws
    )
    assert blind.probabilities == approx(np.bincount(found, minlength=draws + 1) / len(found))
    assert (blind.expected_useful, blind.variance) == approx((found.mean(), found.var()))
    assert blind.at_least_one == approx((found > 0).mean())
    assert blind.independent == approx(stats.binom.pmf(range(draws + 1), draws, np.mean(is_useful)))


def test_ticket_to_ride():
    blind = odds.ticket_to_ride(4)
    assert (blind.break_even_colors, round(blind.expected_useful, 4)) == (4, 1.1619)
    assert odds.ticket_to_ride(4, draws=1).break_even_colors is None


@pytest.mark.parametrize(
    ("colors", "deck", "message"),
    [
        (9, {}, "useful_colors must be from 0 to 8"),
        (8, {}, "too few cards for 5 to lie face up"),
        (4, {"wilds": 0}, "wilds must be from 1"),
        (4, {"draws": 0}, "draws must be from 1"),
        (4, {"wild": 3}, "Did you mean wilds"),
        (0, {"colors": 1, "per_color": 4, "wilds": 1}, "must be left to draw"),
    ],
)
def test_impossible_blind_draws(colors, deck, message):
    with pytest.raises(InputError, match=message):
        odds.ticket_to_ride(colors, **deck)
