"""The tree is the game that a match plays, with the information that its players have."""

import math

import numpy as np
import pytest

import unolab
from support.small_games import random_game, small, solved
from unolab import InputError, Rules
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.drivers.walker import new_walk, next_node
from unolab.engine.observation.history import information_set_of
from unolab.experiments.exact.game_tree import GameTree, expected_nodes
from unolab.experiments.framework.loading import plan

ROUNDS = 40_000


def quietly(*_):
    pass


@pytest.mark.parametrize(
    ("rules", "value", "of_random"),
    [
        (small(2, {"wild": 1}, max_turns=8), 0.680754, 0.075364),
        (small(3, {"wild": 1, "skip": 1}, reshuffle=False), 0.542063, 0.152726),
        (small(2, {"wild_draw_four": 1}, reshuffle=False, preset="official"), 0.604762, 0.113690),
    ],
)
def test_values_are_those_of_an_independent_linear_program(rules, value, of_random):
    summary = solved(rules, "random", tolerance=1e-7).summary
    assert summary["value"] == pytest.approx(value, abs=8e-7)
    assert summary["strategies"][0]["exploitability"] == pytest.approx(of_random, abs=5e-7)
    assert summary["exploitability"] < 1.2e-7


@pytest.mark.parametrize(
    "seed", [*range(8), *(pytest.param(n, marks=pytest.mark.slow) for n in range(8, 40))]
)
def test_exact_win_rates_are_those_of_a_match(seed):
    keys, _ = random_game(seed, 1000, 100_000)
    result = solved(keys["rules"], "random", "gaur-2p", "bluffer", start=keys.get("start"))
    error = 4.5 * 0.5 / math.sqrt(ROUNDS / 2)  # The two rounds of a deal are not independent.
    for name, _, exact in result.table.to_numpy():
        played = unolab.match(name, result.solution, rounds=ROUNDS, **keys)
        assert played.win_rates[0].estimate == pytest.approx(exact, abs=error), (name, keys)
    played = unolab.match(*[result.solution] * 2, rounds=ROUNDS, rotate=False, **keys)
    assert played.win_rates[0].estimate == pytest.approx(result.value, abs=error), keys


@pytest.mark.parametrize("seed", range(100, 124))
def test_taking_cards_in_one_order_changes_no_figure(seed):
    keys, rules = random_game(seed, 300, 100_000)
    found = []
    for is_ordered in (False, True):
        game = (tree := GameTree(rules, quietly, is_ordered)).whole()
        # This is a strategy with no symmetry at all.
        plan = game.plan(1.0 + tree.sequences["key"] % 7)
        assert game.chances @ plan @ plan == pytest.approx(1, abs=1e-12), keys
        found.append((game.payoffs @ plan @ plan, game.exploitability(plan)))
    assert found[0] == pytest.approx(found[1], abs=1e-12), keys


@pytest.mark.parametrize(
    "seed", [pytest.param(n, marks=pytest.mark.slow if n > 202 else ()) for n in range(200, 212)]
)
def test_players_forget_nothing_and_their_views_show_no_more(seed):
    keys, rules = random_game(seed, 300, 3000)
    walk, met, path = new_walk(rules, True), {}, {}
    while (depth := next_node(walk)) > 0:
        game, path[depth] = ManualGame(walk.tables[depth]), None
        if not game.fields.script.next_faces and not game.is_over:
            key, view = information_set_of(game.fields), game.view()
            in_order = key, game.fields.ordered_hash[game.mover]
            # What is left of a frame's branches tells which option has been taken.
            own = [d for d in range(1, depth) if path[d] and path[d][0] == game.mover]
            past = [(path[d][1], walk.frames["branches"][d]) for d in own]
            known = past, game.option_mask, view.replace(random=0, received=())
            assert met.setdefault(key, known) == known, keys
            assert met.setdefault(in_order, view.received) == view.received, keys
            path[depth] = game.mover, key


def test_a_player_remembers_the_hand_that_was_swapped_away():
    start = {"hands": ["r1", ""], "hand_sizes": [2, 1], "top": "r2"}
    rules = small(effects={1: {"hands": "swap"}}, voluntary_draw=True, max_turns=3)
    rules = plan({"experiment": "exact", "rules": rules, "start": start}).config.rules
    views = [
        game.view().replace(random=0)
        for game in GameTree(rules, quietly).positions(range(10**6))
        if game.mover == 0 and game.turns == 3 and game.view().history[1].card.rank == 1
    ]
    assert len(views) > len(set(views)) > 0


@pytest.mark.parametrize(
    ("rules", "advice"),
    [
        ("paper", "Shrink the deck"),
        ({"hand_size": 1, "max_turns": 3, "voluntary_draw": True}, "rules.max_turns"),
        (small(2, {"wild": 1}), "`reshuffle: false`"),
        (small(1, infinite_deck=True), "`infinite_deck: false`"),
        (small(1, infinite_deck=True, draw_until_playable=True, max_turns=1), "for ever"),
        (small(1000, infinite_deck=True, max_turns=1), "rules.hand_size"),
        (small(10**7, infinite_deck=True, max_turns=1), "hand_size of up to 1,000"),
        (small(4, {"highest": 7}, reshuffle=False), "rules.hand_size"),
        (small(2, max_turns=4, target_score=5), "target_score: only a single round"),
    ],
)
def test_a_game_past_the_limit_is_refused_with_what_to_shrink(rules, advice):
    with pytest.raises(InputError, match=advice):
        solved(rules)


def test_the_estimate_of_the_nodes_is_near_the_truth():
    rules = Rules(**small(3, {"wild": 1, "skip": 1}, reshuffle=False))
    (tree := GameTree(rules, quietly)).whole()
    assert expected_nodes(rules, False) == pytest.approx(tree.counts["nodes"], rel=0.25)


def test_a_game_with_no_decision_has_its_value():
    result = solved(small(1, {"highest": 2}, max_turns=1), "random")
    # Seat 0's card fits in two cases of three. Otherwise it draws, and the round is cut off.
    assert result.value == pytest.approx(2 / 3 + 1 / 6)
    assert result.summary["information_sets"] == 0 and np.isfinite(result.summary["mixed_share"])
