"""The default rules, and the situations that Uno programs get wrong, from stacked decks."""

from collections import Counter

import pytest

from support.positions import (
    NO_CARDS,
    arranged,
    cards,
    hands,
    moves,
    offered,
    play,
    sizes,
    stacked,
    stock_of,
)
from unolab import COLORS, Card, Color, Decision, Game, InputError, Rank, Rules

# Four zeros, four Draw Twos and a Wild.
WILD_DRAW_FOUR = Card(Color.NONE, Rank.WILD_DRAW_FOUR)
NINE_CARDS = NO_CARDS | {"zero": 1, "draw_two": 1, "wild": 1}


def opened_with(first_cards, players=3):
    dealt = " ".join(f"g{number + 1}" for number in range(2 * players))
    return stacked(f"{dealt} {first_cards}", players, hand_size=2)


def test_the_deck():
    deck = Rules().deck.cards
    assert (len(deck), len(set(deck))) == (108, 54)
    assert Counter(card.color for card in deck) == dict.fromkeys(COLORS, 25) | {Color.NONE: 8}
    fours = dict.fromkeys([Rank.ZERO, Rank.WILD, Rank.WILD_DRAW_FOUR], 4)
    assert Counter(card.rank for card in deck) == dict.fromkeys(Rank, 8) | fours


@pytest.mark.parametrize(("players", "hand_size"), [(1, 7), (11, 7), (8, 14), (2, 54), (2, 0)])
def test_impossible_deals_are_refused(players, hand_size):
    with pytest.raises(InputError):
        Game(players, {"hand_size": hand_size})


@pytest.mark.parametrize(
    ("first_card", "mover", "direction", "hand_sizes"),
    [
        ("r5", 0, 1, [2, 2, 2]),
        ("red skip", 1, 1, [2, 2, 2]),
        ("red reverse", 2, -1, [2, 2, 2]),
        ("r+2", 1, 1, [4, 2, 2]),
    ],
)
def test_first_card(first_card, mover, direction, hand_sizes):
    game = opened_with(first_card)
    assert (game.mover, game.view().direction, sizes(game)) == (mover, direction, hand_sizes)
    assert (game.decision, game.turns, game.view().color) == (Decision.PLAY, 1, Color.RED)


def test_an_opening_reverse_lets_the_dealer_of_two_start():
    assert opened_with("red reverse", players=2).mover == 1


def test_on_an_opening_wild_seat_0_names_the_color_and_moves():
    game = opened_with("wild")
    assert (game.mover, game.decision) == (0, Decision.COLOR)
    play(game, "green")
    assert (game.mover, game.turns, offered(game)) == (0, 1, moves("g1 g4"))


def test_an_opening_wild_draw_four_goes_to_the_bottom():
    game = opened_with("+4 r5")
    assert (game.view().top, stock_of(game)[-1]) == (Card(Color.RED, Rank.FIVE), WILD_DRAW_FOUR)
    assert (game.mover, sizes(game), len(stock_of(game))) == (0, [2, 2, 2], 101)


@pytest.mark.parametrize(
    ("hand", "top", "legal"),
    [
        ("r1 b5 g2 wild", "r5", "r1 b5 wild"),
        ("bs br b+2", "rs", "bs"),
        ("r1 +4", "r5", "r1"),
        ("b5 +4", "r5", "b5 +4"),
        ("b1 g2", "r5", "decline"),
    ],
)
def test_what_fits_must_be_played(hand, top, legal):
    assert offered(arranged(f"{hand} | y1", top)) == moves(legal)


def test_a_drawn_card_that_fits_must_be_played_in_the_same_turn():
    game = play(arranged("b1 | y1", "r5", stock="r9"), "decline")
    assert (offered(game), game.turns) == (moves("r9"), 1)
    assert (play(game, "r9").mover, game.turns) == (1, 2)


def test_one_card_is_drawn_and_the_turn_counts():
    game = play(arranged("b1 | y1", "r5", stock="g9 r9"), "decline")
    assert (hands(game)[0], game.mover, game.turns) == (cards("b1 g9"), 1, 2)


@pytest.mark.parametrize(
    ("played", "mover", "hand_sizes"),
    [
        ("r1", 1, [5, 1, 1, 1]),
        ("rs", 2, [5, 1, 1, 1]),
        ("rr", 3, [5, 1, 1, 1]),
        ("r+2 decline", 2, [5, 3, 1, 1]),
        ("wild blue", 1, [5, 1, 1, 1]),
    ],
)
def test_effects_and_lost_turns_that_do_not_count(played, mover, hand_sizes):
    game = play(arranged("r1 rs rr r+2 wild b9 | y1 | y2 | y3", "r5"), played)
    assert (game.mover, sizes(game), game.turns) == (mover, hand_sizes, 2)


@pytest.mark.parametrize("last_card", ["r1", "rs", "r+2", "wild", "+4"])
def test_the_round_ends_the_moment_a_hand_is_empty(last_card):
    game = play(arranged(f"{last_card} | y1", "r5"), last_card)
    assert (game.is_over, game.winner, game.turns, sizes(game)) == (True, 0, 1, [0, 1])


def test_the_infinite_deck_deals_any_hand():
    game = Game(3, Rules(hand_size=100_000, infinite_deck=True))
    assert len(game.hand(2)) == 100_000


def test_with_two_players_a_reverse_lets_the_same_player_move_again():
    assert play(arranged("rr r1 | r2", "r5"), "rr").mover == 0


def test_a_wild_draw_four_played_off_the_stock_still_costs_four_cards_and_a_turn():
    game = play(arranged("b1 | y1 | y2", "r5", stock="+4"), "decline +4 yellow decline")
    assert (sizes(game), game.mover) == ([1, 5, 1], 2)


def test_a_named_color_stays_while_players_draw_and_pass():
    game = arranged("wild r1 b2 | y1 | y2", "r5", stock="g1 g2")
    play(game, "wild blue decline decline")
    assert (game.mover, game.view().color, offered(game)) == (0, Color.BLUE, moves("b2"))


def test_a_played_wild_returns_to_the_stock_with_no_color():
    game = arranged("wild g0 g+2 | b0 y0 | y+2 r+2 b+2", "r0", deck=NINE_CARDS)
    play(game, "wild blue b0 b+2 decline")  # seat 0 draws two of the three discards
    assert sorted([*game.hand(0), *stock_of(game)]) == cards("g0 g+2 r0 b0 wild")
    assert Card(Color.NONE, Rank.WILD) in [*game.hand(0), *stock_of(game)]


@pytest.mark.parametrize(("named", "legal"), [("blue", "b1"), ("green", "+4")])
def test_a_wild_draw_four_on_a_wild_is_judged_against_the_named_color(named, legal):
    game = play(arranged("wild y1 | +4 b1 r1", "r5"), f"wild {named}")
    assert offered(game) == moves(legal)


def test_only_the_four_colors_can_be_named():
    game = play(arranged("wild y1 | b1", "r5"), "wild")
    assert offered(game) == set(COLORS)
    with pytest.raises(ValueError, match="not among the options"):
        game.step(Color.NONE)


def test_the_opening_card_is_never_a_wild_draw_four():
    rules = Rules(hand_size=10, deck=NO_CARDS | {"zero": 1, "wild_draw_four": 18})
    assert {Game(2, rules, deal=deal).view().top.rank for deal in range(200)} == {Rank.ZERO}


def test_a_deal_that_leaves_only_wild_draw_fours_is_dealt_again():
    order = ", ".join(map(str, Rules().deck.cards))  # the four of them lie last
    game = stacked(order, hand_size=52)
    assert game.view().top.rank != Rank.WILD_DRAW_FOUR
    assert any(WILD_DRAW_FOUR in hand for hand in hands(game))


def test_the_reshuffle_leaves_the_top_card():
    game = arranged("r+2 b0 | g0", "r0", discards="y0 y+2 g+2 b+2 wild", deck=NINE_CARDS)
    view = play(game, "r+2 decline").view()
    assert (view.top, list(view.discards)) == (Card(Color.RED, Rank.DRAW_TWO), cards("r+2"))
    assert sorted([*game.hand(1), *stock_of(game)]) == cards("g0 r0 y0 y+2 g+2 b+2 wild")
    assert (sizes(game), view.stock_size) == ([1, 3], 4)


def test_a_victim_draws_what_there_is_and_the_round_goes_on():
    game = arranged("r+2 b0 y0 wild | g0 y+2 g+2 b+2", "r0", deck=NINE_CARDS)
    play(game, "r+2 decline")
    assert (hands(game)[1], stock_of(game)) == (cards("g0 y+2 g+2 b+2 r0"), [])
    assert (game.mover, game.view().penalty, offered(game)) == (0, 0, moves("wild"))


def test_with_nothing_to_draw_the_turn_passes():
    game = play(arranged("g+2 | g0 b0 y0 wild y+2 r+2 b+2", "r0", deck=NINE_CARDS), "decline")
    assert (sizes(game), game.mover) == ([1, 7], 1)


def test_hidden_cards_do_not_change_the_view():
    one = arranged("r1 r2 b3 | g4 g2 | r3 y4", "r5", stock="y9 b9")
    other = arranged("r1 r2 b3 | b7 ys | r3 +4", "r5", stock="g8 r8")
    assert one.view() == other.view()
    assert play(one, "r1 decline r3").view() == play(other, "r1 decline r3").view()


def test_the_view_remembers_a_draw_until_the_color_is_played():
    game = arranged("r1 r+2 r2 r3 b9 | g4 g6", "r5", stock="y9 r8 b8")
    seat = play(game, "r1 decline").view().others[0]
    assert (seat.drew_on, seat.drawn_since) == ((True, False, False, False, False), (1, 0, 0, 0, 0))
    assert seat.could_hold == (0, 3, 3, 3, 3)
    seat = play(game, "r+2 decline").view().others[0]
    assert (seat.drawn_since[Color.RED], seat.could_hold[Color.RED]) == (3, 2)
    seat = play(game, "r2 r8").view().others[0]
    assert (any(seat.drew_on), any(seat.drawn_since), seat.could_hold[Color.RED]) == (0, 0, 1)


def test_a_copy_plays_on_alone():
    game = arranged("r1 r2 | b1 b2", "r5")
    play(game.copy(), "r1 b1")
    assert sizes(game) == [2, 2]
