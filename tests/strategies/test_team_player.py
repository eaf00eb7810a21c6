import pytest

import unolab
from support.positions import arranged, moves, play, preferred


def test_it_spares_a_partner_a_color_that_it_drew_on():
    hands = "g2 g8 g9 r4 b1 b2 | g3 y1 y2 y3 | y6 | g4 y7 y8 y9"
    for teams, move in ((True, "r4"), (False, "g8 g9")):
        game = play(arranged(hands, "g5", stock="b9", teams=teams), "g2 g3 decline g4")
        assert preferred("team-player", game) == moves(move)


def test_it_feeds_a_partner_the_color_that_it_named():
    hands = "g2 r4 r9 b4 y1 | g3 y1 y2 y3 | wild b6 | b7 b4 y8 y9"
    for teams, move in ((True, "b4"), (False, "r4")):
        game = arranged(hands, "g5", teams=teams)
        assert preferred("team-player", play(game, "g2 g3 wild blue b4")) == moves(move)


@pytest.mark.parametrize(("partner", "move"), [("b1", "r-skip"), ("b1 b2 b3", "r-skip r7")])
def test_it_passes_the_turn_only_to_a_partner_who_is_as_near_the_end(partner, move):
    game = arranged(f"r-skip r7 | y1 y2 y3 | {partner} | g1", "r5", teams=True)
    assert preferred("team-player", game) == moves(move)


@pytest.mark.parametrize("players", [2, 4])
def test_without_teams_it_is_gaur_4p(players):
    keys = {"players": players, "rules": {"seven_zero": True}, "rounds": 2000, "jobs": 1}
    ours, theirs = (unolab.match(name, "random", **keys) for name in ("team-player", "gaur-4p"))
    assert (ours.win_rates, ours.mean_turns) == (theirs.win_rates, theirs.mean_turns)


def test_with_teams_it_beats_gaur_4p():
    result = unolab.match("team-player", "gaur-4p", rules={"teams": True}, rounds=40_000, jobs=1)
    assert result.win_rates[0].low > 0.5
