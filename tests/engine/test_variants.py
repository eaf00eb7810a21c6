"""Wider stacks, first and last cards, multiples and teams: each sentence, from a stacked deck."""

import numpy as np
import pytest

import unolab
from support.positions import (
    arranged,
    cards,
    moves,
    offered,
    play,
    preferred,
    scores,
    seats,
    sizes,
    stacked,
    stock_of,
)
from support.whims import Whimsical
from unolab import Color, Decision, Game, Heuristic, InputError, Rules, Strategy

NO_NUMBERS = {"zero": 0, "number": 0}


class TestWiderStacks:
    @pytest.mark.parametrize(
        ("stacking", "answers"),
        [(False, ""), (True, "b+2"), ("same", "b+2"), ("upward", "b+2 +4"), ("any", "b+2 +4")],
    )
    def test_what_answers_a_draw_two(self, stacking, answers):
        game = play(arranged("r+2 r1 | b+2 +4 r2", "r5", stacking=stacking), "r+2")
        assert offered(game) == moves(f"decline {answers}")
        assert game.view().rules.stacking is bool(stacking)

    @pytest.mark.parametrize(
        ("stacking", "answers"), [(True, "+4"), ("upward", "+4"), ("any", "+4 b+2")]
    )
    def test_what_answers_a_wild_draw_four(self, stacking, answers):
        game = play(arranged("+4 b1 | b+2 r+2 +4", "r5", stacking=stacking), "+4 blue")
        assert offered(game) == moves(f"decline {answers}")

    def test_what_may_answer_depends_on_the_top_card_alone(self):
        game = arranged("r+2 g+2 b+2 | +4 y+2 y1", "r5", stacking="any")
        assert offered(play(game, "r+2 +4 green")) == moves("decline g+2")
        assert offered(play(game, "g+2")) == moves("decline y+2")
        assert sizes(play(game, "decline")) == [1, 2 + 8]

    def test_a_wild_draw_four_that_answers_cannot_be_challenged(self):
        game = arranged("r+2 r1 | +4 r2", "r5", stacking="upward", wild_draw_four="challenge")
        assert offered(play(game, "r+2 +4 blue")) == moves("decline")

    @pytest.mark.parametrize("typed", [True, "true", "Yes", "on", 1, "same", "SAME"])
    def test_every_spelling_of_true_is_one_rule_set(self, typed):
        result = unolab.match("random", "random", rules={"stacking": typed}, rounds=2, jobs=1)
        assert result.config.rules.stacking is True


class TestOpening:
    @pytest.mark.parametrize("first", ["rs", "rr", "r+2", "wild", "+4"])
    def test_what_is_no_number_goes_back_into_the_stock(self, first):
        game = stacked(f"g1 y1 {first} b0", hand_size=1, opening="number")
        assert ([game.view().top], game.mover, sizes(game)) == (cards("b0"), 0, [1, 1])
        assert [stock_of(game)[-1]] == cards(first)

    def test_a_deal_that_leaves_no_number_is_dealt_again(self):
        rules = Rules(hand_size=17, opening="number", deck={"number": 0})
        assert {Game(2, rules, deal=deal).view().top.rank for deal in range(50)} == {0}


class TestLastCard:
    @pytest.mark.parametrize(
        ("rule", "barred"),
        [("any", ""), ("no_wild", "wild +4"), ("number", "wild +4 rs rr r+2")],
    )
    @pytest.mark.parametrize("card", ["r1", "rs", "rr", "r+2", "wild", "+4"])
    def test_which_only_card_fits(self, rule, barred, card):
        game = arranged(f"{card} | y1", "r5", last_card=rule)
        assert offered(game) == moves("decline" if card in barred.split() else card)

    def test_two_such_cards_both_fit(self):
        assert offered(arranged("rs wild | y1", "r5", last_card="number")) == moves("rs wild")

    @pytest.mark.parametrize(
        ("rule", "card", "may"),
        [
            ("any", "+4", True),
            ("no_wild", "+4", False),
            ("no_wild", "b+2", True),
            ("number", "b+2", False),
        ],
    )
    def test_it_answers_nothing(self, rule, card, may):
        game = play(arranged(f"r+2 r1 | {card}", "r5", last_card=rule, stacking="upward"), "r+2")
        assert offered(game) == moves(f"decline {card * may}")

    def test_only_the_drawn_card_may_then_be_played_and_it_is_not_the_only_one(self):
        game = play(arranged("wild | y1", "r5", stock="rs", last_card="number"), "decline")
        assert offered(game) == moves("rs")

    def test_such_a_draw_rules_out_no_color(self):
        for rule, most in (("number", 2), ("no_wild", 0)):
            game = play(arranged("wild | y1", "r5", stock="b1", last_card=rule), "decline")
            assert seats(game)[0].could_hold[Color.RED] == most

    @pytest.mark.parametrize("rule", ["last_card", "opening"])
    def test_a_deck_of_no_numbers_is_refused(self, rule):
        with pytest.raises(InputError, match=f"{rule}: number needs a deck that has number cards"):
            Rules(deck=NO_NUMBERS, **{rule: "number"})

    def test_the_mean_length_is_that_of_an_independent_implementation(self):
        result = unolab.match("random", "random", rounds=100_000, rules={"last_card": "number"})
        turns = result.mean_turns
        assert abs(turns.estimate - 58.72) < 3 * np.hypot(turns.standard_error, 0.07)


class TestMultiples:
    def test_each_card_is_a_decision_of_one_turn_and_the_last_sets_the_color(self):
        game = play(arranged("r3 b3 b3 g3 r4 | y1", "r5", multiples=True), "r3")
        assert (game.decision, offered(game)) == (Decision.FOLLOW, moves("b3 g3 decline"))
        assert (offered(play(game, "b3")), game.turns) == (moves("b3 g3 decline"), 1)
        play(game, "g3 decline")
        assert (game.mover, game.turns, sizes(game)) == (1, 2, [2, 1])
        assert game.view().color == Color.GREEN

    def test_the_round_can_end_on_it(self):
        game = play(arranged("r3 b3 | y1", "r5", multiples=True), "r3 b3")
        assert (game.winner, game.turns) == (0, 1)

    def test_a_card_just_drawn_is_not_followed(self):
        game = play(arranged("b3 g1 | y1", "r5", stock="r3", multiples=True), "decline r3")
        assert game.mover == 1

    @pytest.mark.parametrize(
        ("hand", "made"), [("rs bs g1", "rs"), ("rr br g1", "rr"), ("wild wild g1", "wild red")]
    )
    def test_only_numbers_are_followed(self, hand, made):
        assert play(arranged(f"{hand} | y1 | y2", "r5", multiples=True), made).mover != 0

    @pytest.mark.parametrize(("number", "made"), [(7, "r7 1"), (0, "r0")])
    def test_under_seven_zero_a_7_or_a_0_is_not_followed(self, number, made):
        hands = f"r{number} b{number} | g{number} y1"
        assert play(arranged(hands, "r5", multiples=True, seven_zero=True), made).mover == 1

    def test_a_strategy_follows_with_its_best_card_unless_it_says_otherwise(self):
        class Choosy(Heuristic):
            def wants_to_follow(self, view, card):
                return card.color == view.hand_size - 3

        game = play(arranged("r3 b3 g3 g1 y1 | y2", "r5", multiples=True), "r3")
        assert preferred(Heuristic(steer=3), game) == moves("g3")
        assert preferred(Choosy(), game) == moves("decline")

    def test_each_decision_of_a_turn_has_its_own_luck(self):
        game = arranged("r3 b3 g3 y3 y1 | y2", "r5", multiples=True)
        assert len({play(game, card).view().random for card in ("r3", "b3", "g3")}) == 3


class TestTeams:
    @pytest.mark.parametrize("players", [2, 3, 5, 9])
    def test_they_need_an_even_table_from_four(self, players):
        with pytest.raises(InputError, match="even number of players from 4"):
            Game(players, Rules(teams=True))

    @pytest.mark.parametrize("players", [4, 6, 10])
    def test_the_partner_sits_opposite(self, players):
        for teams in (False, True):
            view = Game(players, Rules(teams=teams)).view()
            partners = [steps for steps, seat in enumerate(view.seats) if seat.is_partner]
            assert partners == [players // 2] * teams

    def test_a_compiled_strategy_finds_its_partner(self):
        class Reader(Strategy):
            def score_card(self, view, card):
                partner = max(view.others, key=lambda seat: seat.is_partner)
                return card.rank == partner.hand_size + 7

        game = arranged("r7 r8 r9 | y1 | y2 y3 | y4", "r5", teams=True)
        assert preferred(Reader(), game) == moves("r9")

    def test_both_score_the_other_teams_hands_only(self):
        game = arranged("r1 | y2 | wild | rs", "r5", teams=True, target_score=20)
        assert (scores(play(game, "r1")), game.is_over) == ([22, 0, 22, 0], True)

    def test_a_partners_hand_stays_hidden(self):
        one, other = (arranged(f"r1 | y2 | {card} | rs", "r5", teams=True) for card in ("b1", "g2"))
        assert one.view() == other.view()

    def test_strategies_that_ignore_partners_play_the_same_rounds(self):
        seated = [Whimsical(), Heuristic()] * 2
        house = {"seven_zero": True, "stacking": "any", "multiples": True}
        keys = {"rounds": 300, "rotate": False, "jobs": 1}
        alone, teamed = (
            unolab.record(*seated, rules=Rules(teams=teams, **house), **keys).rounds
            for teams in (False, True)
        )
        assert alone[["winner_seat", "turns"]].equals(teamed[["winner_seat", "turns"]])
        assert teamed.winner_seat.notna().all()


def test_a_view_names_each_choice_of_words():
    class Reader(Strategy):
        def score_card(self, view, card):
            return card.rank == 1 + (view.rules.last_card == "no_wild")

    for rule, best in (("any", "r1"), ("no_wild", "r2"), ("number", "r1")):
        game = arranged("r1 r2 | y1", "r5", last_card=rule, wild_draw_four="free")
        assert preferred(Reader(), game) == moves(best)
        rules = game.view().rules
        assert (rules.last_card, rules.opening, rules.wild_draw_four) == (rule, "any", "free")
