"""Each rule of thumb on a position that it decides, and the win rates that the rules reach."""

import pytest

import unolab
from support.positions import arranged, moves, play, preferred
from unolab import Color

LONG = "y1 y2 y3 y4 y6"
THREE = f"{LONG} | g1 g2 g3 g4 g6 | b1 b2 b3 b4 b6"


def choices(game, rule):
    """What the strategy likes best with all its rules, and without one."""
    return [preferred(f"rules-of-thumb:without={number}", game) for number in (0, rule)]


@pytest.mark.parametrize(
    ("rule", "hands", "with_it", "without_it"),
    [
        (1, "b5 +4 | y1 y2", "+4", "b5"),
        (1, "b5 +4 | y1 y2 y3", "b5", "b5"),
        (2, f"b5 b6 wild | {LONG}", "b5", "wild"),
        (4, f"r1 r2 b5 | {LONG}", "r1 r2", "b5"),
        (4, f"r1 b5 b7 | {THREE}", "b5", "b5"),
        (5, f"r1 r2 b1 | {LONG}", "r2", "r1 r2"),
        (5, f"r1 b1 rskip bskip | {LONG}", "r1", "rskip"),
        (5, f"r2 r7 b7 g5 wild | {LONG}", "r2", "r2 r7"),  # the manual's example
        (6, f"b5 b7 g5 | {LONG}", "g5", "b5 g5"),
        (6, f"b5 b7 g5 | {THREE}", "b5", "b5 g5"),
        (7, f"r1 rreverse | {LONG}", "rreverse", "r1 rreverse"),
        (7, f"r1 rskip rreverse | y1 y2 y3 | {LONG} | b1", "rskip", "r1 rskip rreverse"),
        (7, f"r1 rskip rreverse | y1 y2 y3 | b1 | {LONG}", "rreverse", "r1 rskip rreverse"),
        (7, f"r1 rskip rreverse | {LONG} | b1 | g1 g2", "r1", "r1 rskip rreverse"),
        (8, f"r0 r7 r8 b8 | {THREE}", "r0 r8", "r0 r7 r8"),
        (8, f"r0 r7 | {LONG}", "r0 r7", "r0 r7"),
    ],
)
def test_a_rule_chooses_its_card(rule, hands, with_it, without_it):
    assert choices(arranged(hands, "r5"), rule) == [moves(with_it), moves(without_it)]


def test_it_goes_to_a_color_that_was_drawn_on():
    game = play(arranged("b9 r9 b8 r3 | g1 g2 r8", "b5", stock="y1"), "b9 decline r9 r8")
    assert choices(game, 3) == [moves("b8"), moves("r3")]


def test_it_leaves_a_color_that_was_named():
    game = play(arranged("r1 b3 b4 g7 | wild b7 y1 y2 y3", "r5"), "r1 wild blue b3 b7")
    assert choices(game, 3) == [moves("g7"), moves("b4")]


def test_it_names_a_color_that_it_holds_with_the_fewest_action_cards():
    game = play(arranged(f"wild b1 bskip g1 | {LONG}", "r5"), "wild")
    assert choices(game, 9) == [{Color.GREEN}, {Color.BLUE}]


@pytest.mark.parametrize(("held", "named"), [("bskip", Color.BLUE), ("g2", Color.GREEN)])
def test_it_names_a_color_that_was_drawn_on_only_if_it_holds_it(held, named):
    game = arranged(f"b9 wild g1 {held} | {LONG}", "b5", stock="r1")
    assert preferred("rules-of-thumb", play(game, "b9 decline wild")) == {named}


@pytest.mark.parametrize(
    ("hands", "move"),
    [
        ("wild b1 g1 | y1 y2 y3", "decline"),
        ("wild b1 g1 | y1 y2", "wild"),
        ("wild b1 b2 b3 | y1 y2 y3", "wild"),
        ("wild wild b1 g1 | y1 y2 y3", "wild"),
    ],
)
def test_it_draws_to_save_a_wild_until_it_has_one_for_each_color(hands, move):
    game = arranged(hands, "r5", voluntary_draw=True)
    assert choices(game, 10) == [moves(move), moves("wild")]


def test_it_saves_no_wild_in_a_game_for_points():
    game = arranged("wild b1 g1 | y1 y2 y3", "r5", voluntary_draw=True, target_score=500)
    assert preferred("rules-of-thumb", game) == moves("wild")


def test_it_goes_by_what_a_card_does():
    effects = {1: {"draw": 1}, 2: {"skip": 1}, "draw_two": {}}
    for rival, move in (("y1", "r1"), (LONG, "r2")):
        game = arranged(f"r1 r2 r+2 | {rival}", "r5", effects=effects)
        assert preferred("rules-of-thumb", game) == moves(move)


@pytest.mark.parametrize(("teams", "liked"), [(False, "b1"), (True, "r3 b1")])
def test_a_partner_is_no_opponent(teams, liked):
    hands = "b9 r3 b1 | b1 y1 y2 y3 | g4 g6 g7 | r1 y4 y6 y7"
    game = play(arranged(hands, "b5", stock="y9", teams=teams), "b9 b1 decline r1")
    assert preferred("rules-of-thumb", game) == moves(liked)


def test_only_its_own_rules_can_be_left_out():
    with pytest.raises(unolab.InputError, match="must be from 0 to 10"):
        unolab.match("rules-of-thumb:without=11", "random")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rival", "players", "rules", "least"),
    [
        ("gaur-2p", 2, "paper", 0.56),
        ("gaur-2p", 2, "official", 0.59),
        ("gaur-4p", 4, "paper", 0.26),
    ],
)
def test_it_beats_the_champions_of_the_paper(rival, players, rules, least):
    result = unolab.match("rules-of-thumb", rival, players=players, rules=rules, rounds=1_000_000)
    assert result.win_rates[0].low > least and not result.unfinished
