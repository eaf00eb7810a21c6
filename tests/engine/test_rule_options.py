"""Each sentence about the optional rules, from a stacked deck."""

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
    preferred,
    scores,
    seats,
    sizes,
    stacked,
)
from unolab import Color, Decision, Game, Heuristic, InputError, Rank, Rules

CHALLENGE = {"wild_draw_four": "challenge"}
BOTH_DRAWS = {"voluntary_draw": True, "draw_until_playable": True}
# A zero and a Skip of each color.
EIGHT_CARDS = NO_CARDS | {"zero": 1, "skip": 1}


def test_the_official_preset():
    rules = unolab.match("random", "random", rules="official", rounds=2, jobs=1).config.rules
    assert rules == Rules(voluntary_draw=True, wild_draw_four="challenge")


class TestWildDrawFour:
    @pytest.mark.parametrize("mode", ["free", "challenge"])
    def test_it_fits_at_any_time(self, mode):
        assert offered(arranged("r1 +4 | y1", "r5", wild_draw_four=mode)) == moves("r1 +4")

    @pytest.mark.parametrize(
        ("mode", "answers"),
        [("restricted", "decline"), ("free", "decline"), ("challenge", "decline challenge")],
    )
    def test_only_one_mode_allows_a_challenge(self, mode, answers):
        game = play(arranged("b1 +4 | y1", "r5", wild_draw_four=mode), "+4 blue")
        assert (game.mover, offered(game)) == (1, moves(answers))
        assert (game.view().previous_color, game.view().penalty) == (Color.RED, 4)

    def test_the_guilty_draw_four_and_the_challenger_takes_a_turn(self):
        game = play(arranged("r1 +4 | b1 y1 | y2", "r5", **CHALLENGE), "+4 blue challenge")
        assert (sizes(game), game.mover, offered(game)) == ([5, 2, 1], 1, moves("b1"))

    @pytest.mark.parametrize("other_card", ["b1", "g5", "wild"])
    def test_only_the_color_before_the_card_makes_guilty(self, other_card):
        game = play(arranged(f"{other_card} +4 | y1 | y2", "r5", **CHALLENGE), "+4 blue challenge")
        assert (sizes(game), game.mover) == ([1, 7, 1], 2)

    def test_guilt_on_a_wild_goes_by_the_named_color(self):
        game = arranged("g1 +4 | y1", "wild", color="green", **CHALLENGE)
        assert sizes(play(game, "+4 blue challenge")) == [5, 1]

    def test_the_right_player_is_accused_when_play_runs_backwards(self):
        game = arranged("rr b1 | y1 | y2 | r1 +4", "r5", **CHALLENGE)
        assert (sizes(play(game, "rr +4 blue challenge")), game.mover) == ([1, 1, 1, 5], 2)

    @pytest.mark.parametrize("other_card", ["r1", "g1"])
    def test_the_card_and_the_color_stand_either_way(self, other_card):
        game = play(arranged(f"{other_card} +4 | y1", "r5", **CHALLENGE), "+4 blue challenge")
        assert (game.view().top.rank, game.view().color) == (Rank.WILD_DRAW_FOUR, Color.BLUE)

    def test_a_last_card_cannot_be_challenged(self):
        assert play(arranged("+4 | y1", "r5", **CHALLENGE), "+4").winner == 0

    def test_a_draw_two_cannot_be_challenged(self):
        game = arranged("r+2 b1 | g+2 y1 | y2", "r5", stacking=True, **CHALLENGE)
        assert offered(play(game, "r+2 g+2")) == moves("decline")  # though four cards are due


class TestVoluntaryDraw:
    def test_a_player_may_draw_instead_of_playing(self):
        game = arranged("r1 | y1", "r5", stock="g2", voluntary_draw=True)
        assert offered(game) == moves("r1 decline")
        assert (hands(play(game, "decline"))[0], game.mover) == (cards("r1 g2"), 1)

    def test_only_the_drawn_card_may_be_played_and_it_may_be_kept(self):
        game = play(arranged("r1 | y1", "r5", stock="r2", voluntary_draw=True), "decline")
        assert offered(game) == moves("r2 decline")
        assert (hands(play(game, "decline"))[0], game.mover) == (cards("r1 r2"), 1)

    def test_a_drawn_wild_draw_four_is_still_restricted(self):
        game = play(arranged("r1 | y1", "r5", stock="+4", voluntary_draw=True), "decline")
        assert game.mover == 1

    def test_with_nothing_to_draw_a_player_who_can_play_must(self):
        game = arranged("rs g0 b0 | y0 ys gs bs", "r0", deck=EIGHT_CARDS, voluntary_draw=True)
        assert offered(game) == moves("rs g0 b0")
        assert offered(play(game, "g0")) == moves("y0 gs decline")

    def test_a_kept_card_looks_like_one_that_did_not_fit(self):
        kept = arranged("b1 | y1", "r5", stock="r2", voluntary_draw=True)
        unfit = arranged("b1 | y1", "r5", stock="g2", voluntary_draw=True)
        assert play(kept, "decline decline").view() == play(unfit, "decline").view()


class TestStacking:
    def test_a_draw_two_is_answered_only_by_a_draw_two(self):
        game = play(arranged("r+2 b1 | g+2 +4 r1", "r5", stacking=True), "r+2")
        assert offered(game) == moves("g+2 decline")

    def test_a_wild_draw_four_is_always_a_legal_answer_to_its_like(self):
        game = play(arranged("+4 b1 | b+2 +4 b2", "r5", stacking=True), "+4 blue")
        assert offered(game) == moves("+4 decline")

    def test_an_answer_is_not_compulsory(self):
        game = play(arranged("r+2 b1 | g+2 | y1", "r5", stacking=True), "r+2 decline")
        assert (sizes(game), game.mover) == ([1, 3, 1], 2)

    @pytest.mark.parametrize(
        ("stack", "total"), [("r+2 g+2 b+2", 6), ("+4 red +4 red +4 blue", 12)]
    )
    def test_the_total_passes_on_and_costs_the_turn(self, stack, total):
        game = arranged("r+2 +4 | g+2 +4 | b+2 +4 | y1", "r5", stacking=True, wild_draw_four="free")
        assert play(game, stack).view().penalty == total
        assert (sizes(play(game, "decline")), game.mover) == ([1, 1, 1, 1 + total], 0)

    def test_a_challenge_is_open_only_against_the_first_card(self):
        game = arranged("+4 b1 | +4 b2 | +4 y1", "r5", stacking=True, **CHALLENGE)
        assert offered(play(game, "+4 blue")) == moves("+4 decline challenge")
        assert offered(play(game, "+4 red")) == moves("+4 decline")

    def test_the_opening_draw_two_cannot_be_answered(self):
        game = stacked("g+2 y1 r+2", hand_size=1, stacking=True)
        assert (sizes(game), game.mover, game.decision) == ([3, 1], 1, Decision.PLAY)

    def test_without_the_option_nothing_stacks(self):
        assert offered(play(arranged("r+2 b1 | g+2", "r5"), "r+2")) == moves("decline")


class TestDrawUntilPlayable:
    def test_drawing_goes_on_until_a_card_fits(self):
        game = arranged("b1 | y1", "r5", stock="g1 g2 g5 r9", draw_until_playable=True)
        assert offered(play(game, "decline")) == moves("g5")
        assert (hands(play(game, "g5"))[0], game.turns) == (cards("b1 g1 g2"), 2)

    def test_or_until_nothing_is_left(self):
        game = arranged(
            "gs | rs g0 b0 y0", "r0", discards="ys", deck=EIGHT_CARDS, draw_until_playable=True
        )
        assert (hands(play(game, "decline"))[0], game.mover) == (cards("gs ys bs"), 1)


class TestSevenZero:
    def test_a_seven_swaps_with_a_chosen_opponent(self):
        game = play(arranged("r7 b1 | y1 | g1 g2", "r5", seven_zero=True), "r7 2")
        assert (hands(game), game.mover) == ([cards("g1 g2"), cards("y1"), cards("b1")], 1)

    def test_a_zero_passes_every_hand_along(self):
        game = play(arranged("r0 b1 | y1 | g1", "r5", seven_zero=True), "r0")
        assert (hands(game), game.mover) == ([cards("g1"), cards("b1"), cards("y1")], 1)

    def test_backwards_too(self):
        game = play(arranged("rr b1 | y1 | r0 g1", "r5", seven_zero=True), "rr r0")
        assert (hands(game), game.mover) == ([cards("y1"), cards("g1"), cards("b1")], 1)

    @pytest.mark.parametrize("card", ["r7", "r0"])
    def test_as_a_last_card_either_wins(self, card):
        game = play(arranged(f"{card} | y1", "r5", seven_zero=True), card)
        assert (game.winner, sizes(game)) == (0, [0, 1])

    def test_the_memory_moves_with_the_hand(self):
        game = arranged("wild b1 | y1 | g7 g1", "r5", stock="y2", seven_zero=True)
        first, second, third = seats(play(game, "wild green decline g7 2"))
        assert (first.named_color, third.drew_on[Color.GREEN]) == (Color.GREEN, True)
        assert not any(second.drew_on)


class TestTargetScore:
    def test_the_winner_scores_the_cards_left(self):
        game = play(arranged("r1 | g9 g0 bs br | b+2 wild +4", "r5", target_score=169), "r1")
        assert (game.winner, scores(game)) == (0, [169, 0, 0])

    def test_short_of_the_target_the_next_round_is_dealt(self):
        game = play(arranged("r1 | g9", "r5", target_score=10), "r1")
        assert (game.is_over, scores(game), min(sizes(game))) == (False, [9, 0], 1)

    def test_the_deal_moves_one_seat_each_round(self):
        only_ones_to_nines = NO_CARDS | {"number": 2}
        game = Game(3, Rules(hand_size=2, target_score=500, deck=only_ones_to_nines), seed=0)
        starters = []
        while len(starters) < 7:
            if (game.view().turn, game.view().decision) == (1, Decision.PLAY):
                starters.append(game.mover)
            game.apply(game.options[0])
        assert starters == [0, 1, 2, 0, 1, 2, 0]

    @pytest.mark.parametrize(("card", "score"), [("r+2", 1 + 5), ("+4", 1 + 14)])
    def test_a_last_draw_card_is_drawn_and_scored_first(self, card, score):
        game = arranged(f"{card} | y1", "r5", stock="g2 g3 g4 g5", target_score=1)
        assert scores(play(game, card)) == [score, 0]


class TestDeckAndTurnLimit:
    def test_copies_are_per_color_but_wilds_are_in_all(self):
        assert Rules(deck={"wild": 8}).deck.size == 112
        copies = dict(zip(NO_CARDS, [2, 1, 3, 0, 4, 5, 6], strict=True))
        deck = Game(rules={"deck": copies}).view().deck
        words = ("r0", "g5", "bs", "yr", "r+2", "wild", "+4")
        counts = [deck.count(*cards(word)) for word in words]
        assert counts == [2, 1, 3, 0, 4, 5, 6]

    def test_a_round_that_reaches_the_limit_is_unfinished(self):
        game = play(arranged("r1 r2 | r3 r4", "r5", max_turns=2), "r1 r3")
        assert (game.is_over, game.winner, game.turns) == (True, None, 2)

    def test_the_last_turn_allowed_can_still_win(self):
        assert play(arranged("r1 r2 | r3", "r5", max_turns=2), "r1 r3").winner == 1

    def test_an_answer_cannot_pass_the_limit(self):
        game = play(arranged("r+2 r2 | g+2", "r5", max_turns=1, stacking=True), "r+2")
        assert offered(game) == moves("decline")

    def test_the_default_grows_with_the_cards_dealt(self):
        rules = Rules(hand_size=10**6, infinite_deck=True)
        assert Rules().turn_limit(2) < rules.turn_limit(2) < rules.turn_limit(4)


class TestWhereOptionsMeet:
    def test_nothing_stacks_after_a_challenge(self):
        game = arranged("+4 b1 | +4 y1 | +4 g1", "r5", stacking=True, **CHALLENGE)
        play(game, "+4 green challenge")
        assert (game.mover, game.decision, game.view().penalty) == (2, Decision.PLAY, 0)

    @pytest.mark.parametrize(
        ("reply", "turn"), [("decline", 2), ("challenge", 2), ("+4 red decline", 3)]
    )
    def test_only_an_answer_counts_as_a_turn(self, reply, turn):
        game = arranged("+4 b1 | +4 y1 | g1", "r5", stacking=True, **CHALLENGE)
        assert play(game, f"+4 green {reply}").turns == turn

    def test_a_last_card_cannot_be_answered(self):
        assert play(arranged("r+2 | g+2", "r5", stacking=True), "r+2").winner == 0

    def test_its_victim_draws_the_whole_stack_before_the_scoring(self):
        game = arranged(
            "r+2 b1 | g+2 | b+2", "r5", stock="g2 g3 g4 g5", stacking=True, target_score=1
        )
        assert (scores(play(game, "r+2 g+2")), sizes(game)) == ([0, 1 + 20 + 14, 0], [1, 0, 5])

    def test_with_both_draw_options_drawing_stops_at_a_card_that_may_be_kept(self):
        game = play(arranged("r1 | y1", "r5", stock="g1 r2 r3", **BOTH_DRAWS), "decline")
        assert offered(game) == moves("r2 decline")
        assert (hands(play(game, "decline"))[0], game.mover) == (cards("r1 g1 r2"), 1)

    def test_a_swap_is_compulsory(self):
        game = arranged("r7 b1 | y1 | g1", "r5", seven_zero=True, voluntary_draw=True)
        assert offered(play(game, "r7")) == {1, 2}

    @pytest.mark.parametrize("card", ["r7", "r0"])
    def test_an_opening_seven_or_zero_does_nothing(self, card):
        game = stacked(f"g1 y1 {card}", hand_size=1, seven_zero=True)
        assert hands(game) == [cards("g1"), cards("y1")]
        assert (game.mover, game.decision) == (0, Decision.PLAY)

    def test_an_unfinished_round_ends_the_game(self):
        game = play(arranged("r1 r2 | r3", "r5", max_turns=1, target_score=500), "r1")
        assert (game.is_over, game.winner, scores(game)) == (True, None, [0, 0])


class TestAStrategyThatSaysNothing:
    def test_it_never_draws_by_choice(self):
        game = arranged("wild b1 | y1", "r5", stock="wild", voluntary_draw=True)
        assert preferred(Heuristic(hold_wilds=True), game) == moves("wild")
        assert preferred(Heuristic(hold_wilds=True), play(game, "decline")) == moves("wild")

    def test_it_never_bluffs(self):
        game = arranged("r1 +4 | y1", "r5", **CHALLENGE)
        assert preferred(Heuristic(actions=1), game) == moves("r1")

    def test_a_free_wild_draw_four_is_no_bluff(self):
        game = arranged("r1 +4 | y1", "r5", wild_draw_four="free")
        assert preferred(Heuristic(actions=1), game) == moves("+4")

    def test_it_never_challenges(self):
        game = play(arranged("r1 +4 | y1", "r5", **CHALLENGE), "+4 red")
        assert preferred(Heuristic(), game) == moves("decline")

    def test_it_stacks_its_best_scored_answer(self):
        game = play(arranged("r+2 b1 | g+2 b+2 b2", "r5", stacking=True), "r+2")
        assert preferred(Heuristic(steer=3), game) == moves("b+2")

    def test_it_stacks_a_wild_draw_four_although_it_holds_the_color(self):
        game = play(arranged("+4 b1 | +4 b2", "r5", stacking=True, **CHALLENGE), "+4 blue")
        assert preferred(Heuristic(hold_wilds=True), game) == moves("+4")

    @pytest.mark.parametrize(
        ("position", "played", "steps"),
        [
            ("r7 b1 | y1 y2 | g1 | g2", "r7", 2),
            ("r7 b1 | y1 y2 | g1 g3 | g2", "r7", 3),
            ("rr b1 b2 | y1 | g1 | r7 g2", "rr r7", 1),
        ],
    )
    def test_it_swaps_with_the_nearest_of_the_smallest_hands(self, position, played, steps):
        game = play(arranged(position, "r5", seven_zero=True), played)
        assert preferred(Heuristic(), game) == {steps}


@pytest.mark.parametrize("body", [{"jump_in": True}, {"hand_size": 5}, {"sides": lambda *_: 1}])
def test_a_subclass_of_rules_is_refused_since_the_engine_would_ignore_it(body):
    with pytest.raises(InputError, match=r"House cannot extend Rules.*Rules\(hand_size=5"):
        type("House", (Rules,), body)
