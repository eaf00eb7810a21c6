"""The built-in strategies that use the optional decisions, and the configs that enter them."""

from math import sqrt

import numpy as np
import pytest

import unolab
from support.positions import arranged, moves, play, preferred
from unolab.experiments.framework.loading import plan

OFFICIAL = {"voluntary_draw": True, "wild_draw_four": "challenge"}


@pytest.mark.parametrize(
    ("position", "move"),
    [
        ("wild b1 b2 b3 | y1 y2 y3 y4", "decline"),
        ("wild r1 b2 b3 | y1 y2 y3 y4", "r1"),
        ("wild b1 b2 b3 | y1 y2 y3", "wild"),
        ("wild wild b1 b2 | y1 y2 y3 y4", "wild"),
    ],
)
def test_the_keeper_draws_for_a_wild_only_while_the_end_is_far(position, move):
    assert preferred("keeper", arranged(position, "r5", **OFFICIAL)) == moves(move)


@pytest.mark.parametrize(("drawn", "move"), [("wild", "decline"), ("r9", "r9")])
def test_the_keeper_keeps_a_drawn_wild(drawn, move):
    game = arranged("b1 b2 b3 | y1 y2 y3 y4", "r5", stock=drawn, **OFFICIAL)
    assert preferred("keeper", play(game, "decline")) == moves(move)


@pytest.mark.parametrize(("rival", "move"), [("y1", "+4"), ("y1 y2", "r1")])
def test_the_bluffer_bluffs_only_in_danger(rival, move):
    game = arranged(f"r1 +4 | {rival}", "r5", **OFFICIAL)
    assert preferred("bluffer:bluff=1", game) == moves(move)


@pytest.mark.parametrize("rate", [0.0, 0.3, 1.0])
def test_the_bluffer_keeps_to_its_rates(rate):
    trials, bluffer = 400, f"bluffer:bluff={rate}:challenge={1 - rate}"
    start = {"hands": ["r1 +4", "y1"], "hand_sizes": [2, 1], "top": "r5"}
    bluffs, challenges = [], []
    for seed in range(trials):
        game = unolab.Game(rules=OFFICIAL, seed=seed, start=start)
        bluffs.append(game.choice_of(bluffer).card.is_wild)
        game.apply("+4")
        game.apply("red")
        challenges.append(game.choice_of(bluffer) == "challenge")
    tolerance = 4 * sqrt(rate * (1 - rate) / trials)
    assert np.mean(bluffs) == pytest.approx(rate, abs=tolerance)
    assert np.mean(challenges) == pytest.approx(1 - rate, abs=tolerance)


@pytest.mark.parametrize(
    ("position", "cell"),
    [
        ("r1 +4 | y1", 0),
        ("r1 r2 r3 +4 | y1", 1),
        ("r1 +4 | y1 y2 y3", 2),
        ("r1 r2 +4 | y1 y2", 3),
    ],
)
def test_both_choices_can_depend_on_the_hands(position, cell):
    for chosen in range(4):
        table = ",".join("01"[each == chosen] for each in range(4))
        name = f"bluffer:bluff=1:challenge=1:danger=9:bluff_by_hands={table}"
        name += f":challenge_by_hands={table}"
        game = arranged(position, "r5", **OFFICIAL)
        assert (preferred(name, game) == moves("+4")) == (chosen == cell)
        answer = preferred(name, play(play(game, "+4"), "red"))
        assert (answer == moves("challenge")) == (chosen == cell)


@pytest.mark.parametrize("table", ["1,1", "-1", ""])
def test_a_table_by_hands_is_square_and_not_negative(table):
    with pytest.raises(unolab.InputError, match="1, 4, 9"):
        unolab.match(f"bluffer:bluff_by_hands={table}", "random")


def test_the_bundled_studies_of_bluffs_and_mistakes_can_be_planned():
    assert plan("bluffing").config.tolerance <= 0.001
    assert len(plan("mistakes").config.runs) > 2


@pytest.mark.parametrize("setting", ["bluff=1.5", "challenge=-0.1"])
def test_a_rate_must_be_a_probability(setting):
    with pytest.raises(unolab.InputError, match="must be from 0 to 1"):
        unolab.match(f"bluffer:{setting}", "random")


@pytest.mark.parametrize("name", ["keeper", "bluffer"])
def test_they_are_gaur_2p_except_under_their_rule(name):
    for rules, alike in (({"stacking": True}, True), ("official", False)):
        keys = {"rules": rules, "rounds": 500, "rotate": False, "jobs": 1}
        ours, theirs = (
            unolab.record(first, "gaur-2p", **keys).rounds[["winner_seat", "turns"]]
            for first in (name, "gaur-2p")
        )
        assert ours.equals(theirs) == alike


def test_keeping_wilds_beats_gaur_2p_under_the_official_rules():
    result = unolab.match("keeper", "gaur-2p", rules="official", rounds=20_000, jobs=1)
    assert result.win_rates[0].low > 0.5
    assert result.unfinished == 0


def test_keepers_that_never_spend_a_wild_are_reported_as_unfinished():
    only_wilds = {"zero": 1, "number": 0, "skip": 0, "reverse": 0, "draw_two": 0, "wild": 200}
    rules = {"preset": "official", "infinite_deck": True, "max_turns": 50, "deck": only_wilds}
    result = unolab.match("keeper:finish=-1", players=2, rules=rules, rounds=100, jobs=1)
    assert result.unfinished == 100
    assert "100 of 100 rounds reached max_turns" in result.warnings()[0]


@pytest.mark.parametrize("config", ["official", "to-500"])
def test_the_bundled_tournaments_run(config):
    summary = unolab.run(config, rounds=128, jobs=1).summary
    assert sum(summary["equilibrium"].values()) == pytest.approx(1)
    assert summary["unfinished"] == 0


def test_the_house_rules_sweep_has_a_row_for_each_rule_set():
    table = unolab.run("house-rules", rounds=2000, strategies=["gaur-2p", "random"], jobs=1).table
    assert len(table) == 8
    assert table["mean_turns"].nunique() == 7  # for these two, `official` is `paper`
    assert {"equilibrium", "win_rate_vs_baseline", "gaur_2p_win_rate_vs_equilibrium"} < set(table)
