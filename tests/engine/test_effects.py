"""Small decks, `reshuffle` and `effects`: each sentence of their rules, from a stacked deck."""

from itertools import chain

import numpy as np
import pytest

import unolab
from support.positions import (
    NO_CARDS,
    arranged,
    cards,
    hands,
    moves,
    offered,
    play,
    scores,
    seats,
    sizes,
    stacked,
    stock_of,
)
from unolab import COLORS, Action, Color, Decision, Game, InputError, Rank, Rules

# Red and yellow, 1 to 3.
SIX_CARDS = NO_CARDS | {"colors": 2, "highest": 3, "number": 1}
FOUR = "r5 r1 | y1 y2 | g1 g2 | b1 b2"  # Seat 0 can play a 5, to which a test gives an effect.


def five(effect, table=FOUR, **rules):
    """Play a red 5 that has this effect."""
    return play(arranged(table, "r9", effects={5: effect}, **rules), "r5")


class TestSmallDecks:
    @pytest.mark.parametrize("colors", [2, 3, 4])
    def test_the_first_colors_are_kept_and_only_they_can_be_named(self, colors):
        game = play(arranged("wild r1 | y1", "r5", deck={"colors": colors}), "wild")
        assert {card.color for card in game.view().deck} == {*COLORS[:colors], Color.NONE}
        assert offered(game) == set(COLORS[:colors])

    def test_an_opening_wild_offers_only_those_colors_too(self):
        game = stacked("r1 y1 wild", hand_size=1, deck={"colors": 2})
        assert offered(game) == {Color.RED, Color.YELLOW}

    @pytest.mark.parametrize("highest", [1, 5, 9])
    def test_the_numbers_above_the_highest_are_left_out(self, highest):
        ranks = {card.rank for card in Rules(deck={"highest": highest}).deck.cards}
        assert ranks == {*range(highest + 1), *range(Rank.SKIP, len(Rank))}

    @pytest.mark.parametrize(
        ("key", "value"), [("colors", 1), ("colors", 5), ("highest", 0), ("highest", 10)]
    )
    def test_limits(self, key, value):
        with pytest.raises(InputError, match=key):
            Rules(deck={key: value})


class TestNoReshuffle:
    def table(self, held, **rules):
        rules = {"discards": "r2 y1", "reshuffle": False} | rules
        return arranged(held, "r1", deck=SIX_CARDS, **rules)

    def test_the_discards_never_return_and_a_draw_yields_nothing(self):
        game = play(self.table("y2 | r3 y3"), "decline")
        assert (sizes(game), len(game.view().discards), game.mover) == ([1, 2], 3, 1)
        assert sizes(play(self.table("y2 | r3 y3", reshuffle=True), "decline")) == [2, 2]

    def test_a_penalty_takes_what_is_left(self):
        game = self.table("r3 y3 | y2", discards="r2", effects={3: {"draw": 5}})
        assert sizes(play(game, "r3 decline")) == [1, 2]

    def test_a_round_is_blocked_once_every_player_is_stuck_and_those_turns_count(self):
        game = play(self.table("y2 | y3", discards="r2 r3 y1"), "decline")
        assert not game.is_over
        play(game, "decline")
        assert (game.is_over, game.winner, game.turns) == (True, None, 2)

    def test_a_player_who_draws_the_last_card_was_not_stuck(self):
        deck = SIX_CARDS | {"highest": 4}
        game = arranged("y2 | y3", "r1", discards="r2 r3 r4 y1", deck=deck, reshuffle=False)
        assert not play(game, "decline decline").is_over
        assert (play(game, "decline").is_over, game.turns) == (True, 3)

    def test_the_stuck_turns_must_come_in_a_row(self):
        deck = SIX_CARDS | {"highest": 4}
        game = arranged("y2 | r3 y4", "r1", discards="r2 r4 y1 y3", deck=deck, reshuffle=False)
        assert not play(game, "decline r3 decline").is_over
        assert (play(game, "decline").is_over, game.turns) == (True, 4)

    def test_it_is_unfinished_and_shared_without_a_warning(self):
        rules = {"deck": SIX_CARDS | {"highest": 4}, "hand_size": 3, "reshuffle": False}
        result = unolab.match("random", "random", rules=rules, rounds=400, jobs=1)
        assert result.unfinished > 0 and result.warnings() == []
        assert sum(rate.estimate for rate in result.win_rates) == pytest.approx(1)


class TestEntries:
    def test_an_entry_replaces_the_usual_effect_whole(self):
        game = arranged("r+2 r1 | y1 | g1", "r9", effects={"draw_two": {"draw": 3}})
        assert (sizes(play(game, "r+2 decline")), game.mover) == ([1, 4, 1], 1)

    @pytest.mark.parametrize(
        ("rank", "played"),
        [("skip", "rs"), ("reverse", "rr"), ("draw_two", "r+2"), ("wild_draw_four", "+4 red")],
    )
    def test_an_empty_entry_means_no_effect(self, rank, played):
        game = arranged(f"{played.split()[0]} b1 | y1 | g1", "r9", effects={rank: {}})
        play(game, played)
        assert (game.mover, game.decision, sizes(game)) == (1, Decision.PLAY, [1, 1, 1])

    def test_what_fits_what_is_wild_and_the_points_do_not_change(self):
        effects = {"skip": {}, "wild": {"skip": 1}, "wild_draw_four": {}, 5: {"draw": 4}}
        game = arranged("bs b5 wild +4 r1 | y1", "rs", effects=effects)
        assert offered(game) == moves("bs wild r1")
        game = arranged("r1 | bs b5 wild", "rs", effects=effects, target_score=1)
        assert scores(play(game, "r1")) == [20 + 5 + 50, 0]

    def test_the_usual_effects_written_out_give_the_usual_rounds(self):
        usual = {"skip": {"skip": 1}, "reverse": {"reverse": True}}
        usual |= {"draw_two": {"draw": 2, "skip": 1}, "wild_draw_four": {"draw": 4, "skip": 1}}
        rules = {"opening": "number", "stacking": "any", "wild_draw_four": "challenge"}
        for players in (2, 3):
            assert endings(players, **rules, effects=usual) == endings(players, **rules)

    def test_seven_zero_is_short_for_two_entries(self):
        entries = {7: {"hands": "swap"}, 0: {"hands": "pass"}}
        assert endings(3, effects=entries) == endings(3, seven_zero=True) != endings(3)

    def test_an_entry_wins_over_seven_zero(self):
        game = play(arranged("r7 r1 | y1 y2", "r9", seven_zero=True, effects={7: {}}), "r7")
        assert (game.mover, sizes(game)) == (1, [1, 2])


def endings(players, **rules):
    games = [Game(players, rules, deal=deal) for deal in range(30)]
    return [(game.play_out("random"), game.turns) for game in games]


class TestDiscard:
    def test_the_other_cards_of_its_color_go_under_it_face_up_without_effect(self):
        game = five({"discard": True}, "r5 r+2 rs r1 r1 b5 wild | y1 | g1")
        assert (hands(game)[0], game.mover, sizes(game)) == (cards("b5 wild"), 1, [2, 1, 1])
        assert [game.view().top] == cards("r5")
        assert list(game.view().discards) == cards("r9 r5 r+2 rs r1 r1")
        under = [e for e in game.events() if e.action == Action.DISCARD]
        assert [e.card for e in under] == cards("r1 r1 rs r+2")
        assert [e.hand_size for e in under] == [5, 4, 3, 2]

    def test_everyone_then_knows_that_the_color_is_gone(self):
        game = five({"discard": True}, "r5 r1 b1 b2 b3 | y1")
        assert seats(game)[0].could_hold[Color.RED] == 0

    @pytest.mark.parametrize("rank", ["wild", "wild_draw_four"])
    def test_it_is_refused_for_a_wild(self, rank):
        with pytest.raises(InputError, match="discard"):
            Rules(effects={rank: {"discard": True}})


class TestGoingOut:
    def test_a_hand_that_the_discard_empties_wins_before_hands_move(self):
        game = five({"discard": True, "hands": "pass", "draw": 2})
        assert (game.winner, sizes(game)) == (0, [0, 2, 2, 2])

    def test_under_a_target_score_the_next_player_still_draws_and_that_scores(self):
        effect = {"draw": 3, "reverse": True}
        game = five(effect, "r5 | y1 | g1", target_score=1, stock="b2 b3 b4")
        assert (sizes(game), scores(game)) == ([0, 4, 1], [11, 0, 0])


class TestHands:
    def test_swap_is_with_a_chosen_opponent(self):
        game = five({"hands": "swap"})
        assert (game.decision, offered(game)) == (Decision.SWAP, {1, 2, 3})
        assert hands(play(game, "2")) == list(map(cards, ["g1 g2", "y1 y2", "r1", "b1 b2"]))
        assert game.mover == 1

    def test_pass_goes_along_the_direction_of_play_before_it_changes(self):
        game = five({"hands": "pass", "reverse": True})
        assert hands(game) == list(map(cards, ["b1 b2", "r1", "y1 y2", "g1 g2"]))
        assert game.mover == 3

    def test_shuffle_deals_all_hands_again_starting_with_the_next_player(self):
        table = "r5 r1 r2 r3 r4 r6 | y1 | g1 g2 | b1 b2"
        dealt = set()
        for seed in range(5):
            game = five({"hands": "shuffle", "reverse": True}, table, seed=seed)
            assert (sizes(game), game.mover) == ([2, 3, 3, 2], 3)
            assert sorted(chain(*hands(game))) == cards(table.replace("|", "")[2:])
            dealt.add(str(hands(game)))
        assert len(dealt) == 5
        told = [(e.seat, e.hand_size) for e in game.events() if e.action == Action.SHUFFLE]
        assert told == [(1, 3), (2, 3), (3, 2), (0, 2)]

    def test_a_shuffle_is_fair(self):
        games = (five({"hands": "shuffle"}, "r5 r1 | y1 y2 | g1 g2", seed=s) for s in range(600))
        holders = [[cards("r1")[0] in hand for hand in hands(game)] for game in games]
        expected = np.array([1, 2, 2]) / 5
        assert np.abs(np.mean(holders, axis=0) - expected).max() < 4 * np.sqrt(0.24 / 600)

    def test_after_a_shuffle_nothing_known_of_colors_holds(self):
        effects = {5: {"hands": "shuffle"}}
        game = arranged("wild r5 b1 b2 | y1 y2", "g9", stock="y3", effects=effects)
        play(game, "wild red decline")
        assert seats(game)[1].could_hold[Color.RED] == 0
        for seat in seats(play(game, "r5")):
            assert seat.could_hold == (seat.hand_size,) * 5 and not any(seat.drew_on)
            assert seat.named_color == Color.NONE

    @pytest.mark.parametrize(("how", "choice"), [("swap", "1"), ("pass", "")])
    def test_after_a_wild_the_color_is_named_with_the_new_hand(self, how, choice):
        game = arranged("wild r1 | b1 b2", "r9", effects={"wild": {"hands": how}})
        play(game, f"wild {choice}")
        assert (game.mover, game.decision, hands(game)[0]) == (0, Decision.COLOR, cards("b1 b2"))
        assert (play(game, "blue").mover, game.view().color) == (1, Color.BLUE)


class TestReverseDrawAndSkip:
    def test_the_direction_changes_after_the_color_is_named(self):
        game = arranged("wild r1 | y1 | g1", "r9", effects={"wild": {"reverse": True}})
        assert play(game, "wild").view().direction == 1
        assert (play(game, "red").view().direction, game.mover) == (-1, 2)

    def test_with_two_players_a_reverse_skips_unless_it_draws(self):
        assert five({"reverse": True}, "r5 r1 | y1").mover == 0
        assert five({"reverse": True, "skip": 1}, "r5 r1 | y1").mover == 0
        game = play(five({"reverse": True, "draw": 1}, "r5 r1 | y1"), "decline")
        assert (game.mover, sizes(game)) == (1, [1, 2])

    def test_the_player_who_is_next_after_the_reverse_draws(self):
        game = play(five({"reverse": True, "draw": 3, "skip": 1}), "decline")
        assert (sizes(game), game.mover) == ([1, 2, 2, 5], 2)

    def test_a_draw_is_from_1_to_50(self):
        assert sizes(play(five({"draw": 50}), "decline"))[1] == 52
        for count in (-1, 0, 51):
            with pytest.raises(InputError, match="draw"):
                Rules(effects={5: {"draw": count}})

    @pytest.mark.parametrize(("skip", "mover"), [(1, 2), (2, 3), (3, 0), (4, 0), ("all", 0)])
    def test_so_many_players_lose_their_turn_and_at_most_all_others(self, skip, mover):
        assert (five({"skip": skip}).mover, five({"skip": skip}).turns) == (mover, 2)
        game = play(five({"skip": skip, "draw": 1}), "decline")
        assert (game.mover, sizes(game)) == (mover, [1, 3, 2, 2])
        assert five({"skip": skip, "reverse": True}).mover == -mover % 4


class TestStacks:
    EFFECTS = {5: {"draw": 3}, 1: {"draw": 1}, 6: {"draw": 3}, "draw_two": {}}  # noqa: RUF012

    @pytest.mark.parametrize(
        ("stacking", "answers"),
        [(False, ""), ("same", "b5"), ("upward", "b5 +4"), ("any", "b5 +4 r1 r6")],
    )
    def test_what_answers_a_draw_card(self, stacking, answers):
        table = "r5 r2 | b5 +4 r1 b1 r6 b6 r+2 r2"
        game = play(arranged(table, "r9", effects=self.EFFECTS, stacking=stacking), "r5")
        assert offered(game) == moves(f"decline {answers}")

    def test_upward_takes_any_card_that_draws_more_than_the_top_one(self):
        table = "r1 r2 | b1 b2 | g5 g+2 g2"
        game = play(arranged(table, "r9", effects=self.EFFECTS, stacking="upward"), "r1 b1")
        assert offered(game) == moves("decline g5")

    def test_a_card_without_a_draw_is_not_answered(self):
        game = arranged("r+2 r2 | b+2 b1", "r9", effects=self.EFFECTS, stacking="any")
        assert play(game, "r+2").decision == Decision.PLAY

    def test_an_answer_has_its_whole_effect(self):
        effects = {5: {"draw": 3, "discard": True, "reverse": True, "hands": "swap"}}
        game = arranged("r+2 r2 | b5 b1 y1 | g1 g2", "r9", effects=effects, stacking="upward")
        play(game, "r+2 b5 1")
        assert (hands(game), game.mover) == (list(map(cards, ["r2", "g1 g2", "y1"])), 0)
        assert (sizes(play(game, "decline")), game.mover) == ([6, 2, 1], 0)

    @pytest.mark.parametrize(("played", "mover"), [("r+2 r5", 2), ("r5 r+2", 3)])
    def test_the_last_card_of_a_stack_decides_who_is_skipped(self, played, mover):
        table = "r+2 r5 | r+2 r5 | g1 | b1"
        game = arranged(table, "r9", effects={5: {"draw": 1}}, stacking="any")
        assert (play(game, f"{played} decline").mover, sizes(game)) == (mover, [1, 1, 4, 1])


class TestChallenges:
    def four(self, own, effect, others="y1 | g1 | b1"):
        effects = {"wild_draw_four": effect}
        game = arranged(f"+4 {own} | {others}", "r9", effects=effects, wild_draw_four="challenge")
        return play(game, "+4 blue")

    def test_only_a_wild_draw_four_that_has_a_draw_is_challenged(self):
        assert offered(self.four("r1", {"draw": 1})) == moves("decline challenge")
        assert self.four("r1", {"skip": 1}).decision == Decision.PLAY
        game = arranged(
            "wild r1 | y1", "r9", effects={"wild": {"draw": 4}}, wild_draw_four="challenge"
        )
        assert offered(play(game, "wild blue")) == moves("decline")

    def test_a_guilty_player_draws_that_many_and_nobody_is_skipped(self):
        game = play(self.four("r1", {"draw": 6, "skip": 2}), "challenge")
        assert (sizes(game), game.mover) == ([7, 1, 1, 1], 1)

    @pytest.mark.parametrize(("effect", "mover"), [({}, 1), ({"skip": 1}, 2), ({"skip": 2}, 3)])
    def test_a_wrong_challenger_draws_two_more(self, effect, mover):
        game = play(self.four("b2", {"draw": 6} | effect), "challenge")
        assert (sizes(game), game.mover) == ([1, 9, 1, 1], mover)

    def test_after_a_reverse_the_other_neighbor_challenges(self):
        game = play(self.four("r1", {"draw": 3, "reverse": True}), "challenge")
        assert (sizes(game), game.mover) == ([4, 1, 1, 1], 3)

    @pytest.mark.parametrize(("own", "other", "held"), [("r1", "y1", [5, 1]), ("y1", "r1", [1, 7])])
    def test_guilt_goes_by_the_hand_that_played_it(self, own, other, held):
        assert sizes(play(self.four(own, {"draw": 4, "hands": "pass"}, other), "challenge")) == held

    def test_an_answer_is_not_challenged_whatever_the_stack_adds_up_to(self):
        effects = {"wild_draw_four": {"draw": 2}}
        rules = {"effects": effects, "wild_draw_four": "challenge", "stacking": True}
        game = play(arranged("+4 r1 | +4 b1", "r9", **rules), "+4 blue +4 red")
        assert offered(game) == moves("decline")


class TestFirstCard:
    @pytest.mark.parametrize(
        ("rank", "first"), [("skip", "rs"), ("reverse", "rr"), ("draw_two", "r+2"), (5, "r5")]
    )
    def test_a_listed_rank_has_no_effect(self, rank, first):
        effects = {rank: {"draw": 2, "skip": 1, "reverse": True, "hands": "pass"}}
        game = stacked(f"g1 y1 b1 {first}", 3, hand_size=1, effects=effects)
        assert (game.mover, game.view().direction) == (0, 1)
        assert hands(game) == list(map(cards, ["g1", "y1", "b1"]))

    def test_that_holds_for_its_usual_effect_too_and_not_for_other_ranks(self):
        assert stacked("g1 y1 rs", hand_size=1, effects={"skip": {"skip": 1}}).mover == 0
        assert stacked("g1 y1 rs", hand_size=1, effects={"reverse": {}}).mover == 1

    def test_a_wild_still_lets_seat_0_name_the_color(self):
        effects = {"wild": {"draw": 2, "skip": 1, "reverse": True, "hands": "swap"}}
        game = play(stacked("g1 y1 b1 wild", 3, hand_size=1, effects=effects), "green")
        assert (game.mover, game.view().direction, offered(game)) == (0, 1, moves("g1"))

    def test_a_wild_draw_four_still_goes_back(self):
        game = stacked("g1 y1 +4 r5", hand_size=1, effects={"wild_draw_four": {}})
        assert ([game.view().top], [stock_of(game)[-1]]) == (cards("r5"), cards("+4"))


class TestMultiples:
    @pytest.mark.parametrize(
        "effect",
        [{"skip": 1}, {"reverse": True}, {"draw": 1}, {"discard": True}, {"hands": "pass"}],
    )
    def test_a_card_that_has_an_effect_is_not_followed(self, effect):
        assert five(effect, "r5 b5 b1 | y5 | g5", multiples=True).decision != Decision.FOLLOW

    def test_a_number_whose_entry_is_empty_is_followed_and_a_symbol_is_not(self):
        assert five({}, "r5 b5 b1 | y1", multiples=True).decision == Decision.FOLLOW
        game = arranged("rs bs b1 | y1", "r9", multiples=True, effects={"skip": {}})
        assert play(game, "rs").mover == 1


MAU_MAU = NO_CARDS | {"highest": 5, "number": 1, "skip": 1, "draw_two": 1, "wild": 4}


@pytest.mark.parametrize(
    ("players", "rules", "turns", "error"),
    [
        (4, {"effects": {"skip": {"skip": "all"}, 0: {"discard": True}}}, 46.73, 0.04),
        (3, {"hand_size": 5, "stacking": "same", "deck": MAU_MAU}, 23.66, 0.02),
    ],
)
def test_random_play_is_as_long_as_in_an_independent_implementation(players, rules, turns, error):
    keys = {"players": players, "rules": rules, "rounds": 100_000, "rotate": False, "jobs": 1}
    length = unolab.match("random", "random", **keys).mean_turns
    assert abs(length.estimate - turns) < 4 * np.hypot(length.standard_error, error)


@pytest.mark.parametrize("word", ["sideways", "swop"])
def test_the_form_follows_a_whole_sentence(word):
    with pytest.raises(ValueError, match=r"\w[.?] Write it as"):
        Rules(effects={7: {"hands": word}})
