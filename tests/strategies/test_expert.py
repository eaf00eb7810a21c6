"""What `expert` reads from the history, its network, and how well it plays."""

from math import sqrt

import numpy as np
import pytest
from hypothesis import given

import unolab
from support.endings import endings
from support.positions import arranged, moves, play, preferred
from support.rule_sets import examples, seeds, tables
from unolab import Color, InputError, Rank
from unolab.engine.drivers.single import play_tables
from unolab.engine.notation import parse_card
from unolab.strategies.expert import Expert, clues
from unolab.strategies.expert.clues import facts_of
from unolab.strategies.expert.features import INPUTS, describe
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.checks.contract import varied_positions
from unolab.strategies.framework.lineup import Lineup


@pytest.mark.parametrize(
    ("rival", "players", "rules", "published"),
    [
        ("gaur-2p", 2, "paper", 0.6255),
        ("gaur-4p", 4, "paper", 0.2924),
        ("gaur-2p", 2, "official", 0.786),
    ],
)
def test_it_wins_what_the_manual_says(rival, players, rules, published):
    rounds = 12_000 if rules == "paper" else 2000  # those last long
    result = unolab.match("expert", rival, players=players, rules=rules, rounds=rounds, seed=8)
    assert result.win_rates[0].estimate > published - 3 * sqrt(0.25 / rounds)


def test_it_beats_its_untuned_self_under_the_official_rules():
    rules = {"preset": "official", "max_turns": 1000}
    result = unolab.match("expert", "expert:fine_tuned=false", rules=rules, rounds=1500, seed=8)
    assert result.win_rates[0].low > 0.52


@pytest.mark.parametrize(
    ("players", "rules", "duel", "differs"),
    [
        (2, {"voluntary_draw": True}, Expert.duel, True),
        (2, {"voluntary_draw": True}, Expert.crowd, False),
        (2, {"wild_draw_four": "challenge"}, Expert.duel, False),
        (3, {"voluntary_draw": True}, Expert.duel, False),
    ],
    ids=["drawing", "other weights", "no drawing", "three players"],
)
def test_fine_tuning_is_only_for_two_who_may_draw_by_choice(players, rules, duel, differs):
    rules = unolab.Rules(**rules, max_turns=60)
    plain, tuned = (
        [endings([Expert(duel, fine_tuned=flag)] * players, rules, seed) for seed in range(4)]
        for flag in (False, True)
    )
    assert all(compiled == interpreted for compiled, interpreted in tuned)
    assert (plain != tuned) == differs


def test_it_plays_a_run_that_wins_at_once_in_the_right_order():
    assert preferred(Expert(), arranged("r skip, b skip, b5 | y1", "r5")) == moves("rskip")


def test_it_swaps_a_large_hand_for_the_smallest():
    game = arranged(
        "r7 b1 b2 g3 g4 y5 | y1 y2 y3 y4 y6 y8 | b9 | g1 g2 g6 g8 g9", "r5", seven_zero=True
    )
    assert preferred(Expert(), play(game, "r7")) == {2}


def test_a_draw_closes_the_color_the_rank_and_the_wilds_to_all_but_later_cards():
    game = arranged("r1 r+2 r3 b1 | y3 y4", "r5", stock="y9 g1 g2")
    seen = clues.read_history(facts_of(play(game, "r1 decline r+2 decline").view()))[1]["clues"]
    closed = clues.OPEN + Color.RED, clues.OPEN_RANK + Rank.ONE, clues.OPEN_WILD
    assert seen[list(closed)].tolist() == [2, 2, 2]
    assert seen[clues.OPEN + Color.BLUE] == seen[clues.OPEN_RANK + Rank.TWO] == 5


def expected_of_the_rival(game):
    facts = facts_of(game.view())
    guess = clues.read_history(facts)[1]
    clues.expect(guess, len(game.hand(1)), facts.unseen)
    expected = guess["copies"]
    assert expected.sum() == pytest.approx(len(game.hand(1)))
    return lambda card: expected[parse_card(card).face]


def test_a_card_that_fitted_and_stayed_is_less_likely():
    expected = expected_of_the_rival(play(arranged("r1 b1 b2 | r2 y3 y4 g6", "r5"), "r1 r2"))
    assert expected("r8") / expected("g8") == pytest.approx(clues.STAYS)
    assert expected("y1") / expected("y8") == pytest.approx(clues.STAYS)


def test_whoever_plays_a_wild_has_left_that_color_for_a_better_one():
    game = play(arranged("r1 b1 b2 | wild y3 y4 g6", "r5"), "r1 wild yellow")
    expected = expected_of_the_rival(game)
    assert expected("r8") / expected("g8") == pytest.approx(clues.STAYS_FOR_WILD)
    assert expected("y8") > 2 * expected("g8")


def write_inputs(game, rows):
    facts = facts_of(game.view())
    describe(facts, clues.read_history(facts), game.option_mask, rows)


def test_hidden_cards_change_no_input():
    def inputs(rival, stock):
        game = play(arranged(f"r1 r7 b5 g7 +4 | r2 {rival}", "r5", stock=stock), "r1 r2")
        rows = np.zeros((len(game.options), INPUTS), np.float32)
        write_inputs(game, rows)
        return rows.tolist()

    assert inputs("y1 y2", "r9") == inputs("wild g+2", "b8") != inputs("y1", "r9")


def test_every_input_is_written_and_none_past_the_end():
    for game in varied_positions(400):
        rows = np.full((len(game.options), INPUTS + 1), np.nan, np.float32)
        write_inputs(game, rows)
        assert np.abs(rows[:, :INPUTS]).max() < 20
        assert np.isnan(rows[:, INPUTS]).all()


@examples(25)
@given(tables(), seeds)
def test_it_plays_any_table_to_the_same_end_compiled_and_interpreted(table, seed):
    rules, players = table
    compiled, interpreted = endings([Expert()] * players, rules, seed)
    assert compiled == interpreted


@pytest.mark.parametrize(
    ("players", "rules", "turns"),
    [
        (2, {"voluntary_draw": True, "wild_draw_four": "challenge"}, 5276),
        (4, {"seven_zero": True, "stacking": "any", "teams": True, "multiples": True}, 3516),
        (3, {"effects": {0: {"discard": True}, "wild": {"hands": "shuffle"}}}, 4033),
    ],
)
def test_a_seed_keeps_its_rounds(players, rules, turns):
    with Lineup({"expert": Expert()}).playing() as deciders:
        outcomes = play_tables(unolab.Rules(**rules), 3, range(100), deciders, [[0] * players])
    assert outcomes["turns"].sum() == turns


def test_it_advises():
    advice = unolab.advise("r skip, r7", top="r5", others=1, advisor="expert", rounds=64)
    assert (advice.options[0].name, advice.options[0].win_chance.estimate) == ("red skip", 1)
    position = {"hand": "r1 r7 b5 b9 wild", "top": "r5", "rounds": 64}
    assert unolab.advise(**position, advisor="expert") == unolab.advise(**position)
    assert unolab.advise(**position, advisor="learned").options != unolab.advise(**position).options


def test_weights_of_the_wrong_length_are_refused():
    with pytest.raises(InputError, match="18,496 weights"):
        Catalog().name("expert:duel=1,2,3")
