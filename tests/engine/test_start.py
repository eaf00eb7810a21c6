"""Dealing from a given position."""

from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given
from scipy.stats import chisquare

import unolab
from support.luck import Luck
from support.naive import DECLINE, Hand, NaiveGame
from support.positions import stock_of
from support.rule_sets import examples, seeds, tables
from unolab import COLORS, Color, Rules
from unolab.engine.cards import CARDS
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.notation import parse_card, parse_cards
from unolab.engine.start import Start, with_start
from unolab.engine.state import DRAWN

START = {"hands": ["wild, r5", "b skip", ""], "hand_sizes": [3, 2, 4], "top": "r+2"}
KNOWN, TOP = [parse_cards(hand) for hand in START["hands"]], parse_card(START["top"])
VARIANTS = Rules(stacking="any", opening="number", last_card="number", multiples=True)


class OwnLuck(Random):
    """Shares nothing with the engine's."""

    def new_round(self, number):
        pass

    def shuffled(self, pile):
        return self.sample(pile, len(pile))


class NaiveFromStart(NaiveGame):
    def deal(self):
        self.turn, self.direction, self.penalty, self.round_winner = 0, 1, 0, None
        self.hands, self.history = [Hand(list(known)) for known in KNOWN], []
        rest = list(self.deck)
        for card in sum(KNOWN, [TOP]):
            rest.remove(card)
        self.stock = self.luck.shuffled(rest[::-1])
        for _ in range(max(START["hand_sizes"])):
            for seat, size in enumerate(START["hand_sizes"]):
                self.give(seat, len(self.hands[seat].cards) < size)
        self.discards, self.color, self.previous_color = [TOP], TOP.color, Color.NONE

    def open(self, first):
        yield from ()
        return first


def naive_winner(rules, luck):
    """As `random` plays: any copy of a card that fits, and any color."""
    game = NaiveFromStart(rules, len(KNOWN), luck)
    script, choice = game.play(), None
    while True:
        try:
            seat, kind, options = script.send(choice)
        except StopIteration:
            return game.winner
        cards = [card for card in game.hands[seat].cards if card in options]
        choice = luck.choice(COLORS if kind == "color" else cards or list(options))


@pytest.mark.parametrize("deal", range(10))
@pytest.mark.parametrize("rules", [Rules(), VARIANTS])
def test_with_the_same_luck_it_is_the_naive_games_round(rules, deal):
    game = unolab.Game(3, rules, deal=deal, start=START)
    naive = NaiveFromStart(rules, 3, Luck(1, deal))
    script, choice = naive.play(), None
    while not game.is_over:
        assert script.send(choice).seat == game.mover
        assert [list(game.hand(s)) for s in range(3)] == [sorted(h.cards) for h in naive.hands]
        game.apply(option := game.choice_of("random"))
        choice = option.card or (DECLINE if option.color is None else option.color)


@pytest.mark.slow
def test_win_rates_agree_with_the_naive_game():
    rounds, luck, rules = 1200, OwnLuck(1), Rules()
    naive = Counter(naive_winner(rules, luck) for _ in range(rounds))
    result = unolab.match("random", players=3, start=START, rotate=False, rounds=100_000, jobs=1)
    for seat, rate in enumerate(result.win_rates):
        error = np.sqrt(rate.estimate * (1 - rate.estimate) * (1 / rounds + 1 / result.rounds))
        assert abs(naive[seat] / rounds - rate.estimate) < 3.5 * error


@pytest.mark.parametrize("infinite_deck", [False, True])
def test_unknown_cards_are_uniform_over_the_rest_of_the_deck(infinite_deck):
    rounds, rules = 5000, Rules(infinite_deck=infinite_deck, max_turns=1)
    keys = {"players": 3, "start": START, "rotate": False, "rules": rules, "rounds": rounds}
    dealt = unolab.record("random", **keys, jobs=1).cards.query("source == 'dealt'")
    rest = Counter(rules.deck.cards) - Counter([] if infinite_deck else sum(KNOWN, [TOP]))
    odds = np.array([rest[card] for card in CARDS]) / rest.total()
    for seat, size in enumerate(START["hand_sizes"]):
        faces = dealt.face[dealt.seat == seat].to_numpy().reshape(rounds, size)
        assert (faces[:, : len(KNOWN[seat])] == sorted(card.face for card in KNOWN[seat])).all()
        for unknown in faces.T[len(KNOWN[seat]) :]:
            assert chisquare(np.bincount(unknown, minlength=54), odds * rounds).pvalue > 1e-4


@examples(25)
@given(tables(), seeds)
def test_a_start_that_says_nothing_is_the_usual_deal(table, seed):
    rules, players = table
    nothing = Start(((),) * players, (rules.hand_size,) * players)
    usual, started = (
        ManualGame.dealt(with_start(rules, s), players, seed) for s in (None, nothing)
    )
    assert (usual.view(), stock_of(usual)) == (started.view(), stock_of(started))
    assert usual.events(DRAWN) == started.events(DRAWN)


@pytest.mark.parametrize("top", ["r skip", "r reverse", "r+2", "r-wild", "r-wild_draw_4"])
def test_a_given_top_card_has_no_effect(top):
    view = unolab.Game(3, "official", start={"top": top, "hand_sizes": [2, 3, 4]}).view()
    assert (view.turn, view.direction, view.penalty, view.color) == (1, 1, 0, Color.RED)
    assert [seat.hand_size for seat in view.seats] == [2, 3, 4]
    assert [seat.could_hold[Color.RED] for seat in view.seats] == [2, 3, 4]
    assert view.history == ((0, 2, unolab.Action.OPEN, view.top, Color.RED, 0, 4, -1),)


def test_the_only_number_that_is_left_is_turned_up():
    rules = {"opening": "number", "deck": {"number": 0}}
    start = {"hands": ["r0 y0 g0", ""], "hand_sizes": [3, 32]}  # which leaves one card in all
    for deal in range(5):
        assert str(unolab.Game(rules=rules, start=start, deal=deal).view().top) == "blue 0"


def test_under_a_target_score_it_is_the_first_rounds():
    keys = {"players": 3, "start": START, "rules": {"target_score": 300}, "rounds": 30}
    dealt = unolab.record("random", **keys, jobs=1).cards.query("source == 'dealt'")
    sizes = dealt.groupby(["round", "deal", "rotation", "seat"]).size().unstack()
    assert (sizes.loc[0] == [3, 2, 4]).all(axis=None)
    assert len(sizes.loc[1:]) and (sizes.loc[1:] == 7).all(axis=None)


@pytest.mark.parametrize(
    ("start", "rules", "message"),
    [
        ({"hands": ["r5 r5", "r5"]}, {}, "3 copies of red 5, but the deck has 2"),
        ({"hands": ["r0", ""], "top": "r0"}, {}, "2 copies of red 0"),
        ({"top": "b-wild"}, {"infinite_deck": True, "deck": {"wild": 0}}, "one copy of wild"),
        ({"top": "wild"}, {}, "start.color: the wild on top needs the color"),
        ({"top": "r3", "color": "blue"}, {}, "only a wild has a named color"),
        ({"color": "blue"}, {}, "a color needs a wild as the top card"),
        ({"hands": ["", "r1 r2"], "hand_sizes": [7, 1]}, {}, "seat 1 has 2 known cards, but a"),
        ({"hands": ["r1"]}, {}, "start.hands: needs one entry for each of 2 seats, not 1"),
        ({"hand_sizes": [1, 2, 3]}, {}, "start.hand_sizes: needs one entry for each of 2 seats"),
        ({"hand_sizes": [1, 0]}, {}, "seat 1 needs at least one card"),
        ({"hand_sizes": [50_000_001, 1]}, {"infinite_deck": True}, "at most 50,000,000"),
        ({"hand_sizes": [100, 8]}, {}, "108 cards, but this deck can deal at most 107"),
        ({"hands": ["r1, pink 2", ""]}, {}, "start.hands: 'pink' is not a card"),
        ({"hands": "r1"}, {}, "expected a list by seat"),
        ({"hand": ["r1", ""]}, {}, "Did you mean hands"),
        (
            {"hands": ["r0 y0", "g0 b0"], "hand_sizes": [2, 2]},
            {"opening": "number", "deck": {"number": 0}},
            "no card is left that may be turned up",
        ),
    ],
)
def test_an_impossible_position_is_named(start, rules, message):
    with pytest.raises(unolab.InputError, match=message):
        unolab.Game(start=start, rules=rules)
