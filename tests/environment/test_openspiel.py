"""The OpenSpiel game, through OpenSpiel's own interface and algorithms."""

import copy
import json
import math
import pickle
import random
import subprocess
import sys
from collections import Counter, defaultdict
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given

import unolab
from support.extras import NO_OPENSPIEL
from support.rule_sets import examples, seeds, tables
from unolab import InputError
from unolab.engine.cards import CARDS
from unolab.environment import observation

if NO_OPENSPIEL:
    pytest.skip("OpenSpiel needs Python before 3.15", allow_module_level=True)

import pyspiel
from open_spiel.python import policy, rl_environment
from open_spiel.python.algorithms import cfr, exploitability, ismcts, mcts, outcome_sampling_mccfr

import unolab.environment.openspiel

NO_CARDS = dict.fromkeys(("zero", "skip", "reverse", "draw_two", "wild", "wild_draw_four"), 0)
HOUSE = {"preset": "official", "seven_zero": True, "stacking": "any", "multiples": True}


def load(players=2, start="none", **rules):
    keys = {"players": players, "rules": json.dumps(rules), "start": start}
    return pyspiel.load_game("unolab", keys)


def small(highest=2, **cards):
    return NO_CARDS | {"colors": 2, "highest": highest, "number": 1} | cards


def move_on(state, luck):
    if state.is_chance_node():
        state.apply_action(luck.choices(*zip(*state.chance_outcomes(), strict=True))[0])
    else:
        state.apply_action(luck.choice(state.legal_actions()))


def decisions(game, seed):
    """One state, at each decision of a game at random and at its end."""
    state, luck = game.new_initial_state(), random.Random(seed)
    while not state.is_terminal():
        move_on(state, luck)
        if not state.is_chance_node():
            yield state


def walk(state, chance=1.0):
    """Each state of a tree, with the chance of its cards."""
    yield state, chance
    branches = [(action, 1) for action in state.legal_actions()]
    for action, weight in state.chance_outcomes() if state.is_chance_node() else branches:
        yield from walk(state.child(action), chance * weight)


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"preset": "official", "max_turns": 60},
        {"players": 4, "teams": True, "max_turns": 60, **HOUSE},
        {"players": 3, "target_score": 40, "hand_size": 2, "infinite_deck": True},
        {"deck": small(wild=1), "hand_size": 2, "reshuffle": False},
        {"effects": {"wild": {"hands": "shuffle"}, "skip": {"discard": True}}, "max_turns": 40},
        {"start": "{hands: [[r5, wild], [b1]], hand_sizes: [2, 1], top: r3}"},
    ],
)
def test_it_passes_openspiels_random_sim_test(keys):
    pyspiel.random_sim_test(load(**keys), num_sims=2, serialize=True, verbose=False)


def test_its_parameters_survive_in_its_name():
    default = pyspiel.load_game("unolab", {"players": 2, "rules": "official"})
    assert str(default) == "unolab(players=2,rules=official,start=none)"
    game = pyspiel.load_game("unolab", {"rules": "{hand_size: 3,\n stacking: yes, max_turns: 90}"})
    for again in (pyspiel.load_game(str(game)), pickle.loads(pickle.dumps(game))):
        assert str(again) == str(game) and again.max_game_length() == game.max_game_length()
        assert str(next(decisions(again, 1))) == str(next(decisions(game, 1)))
    assert game.max_game_length() < default.max_game_length()


@pytest.mark.parametrize(
    "clone", [lambda s: s.clone(), copy.deepcopy, lambda s: pickle.loads(pickle.dumps(s))]
)
def test_a_copy_goes_on_apart(clone):
    state = next(decisions(load(preset="official"), 1))
    twin, before = clone(state), state.information_state_string()
    assert (twin.history(), twin.information_state_string()) == (state.history(), before)
    twin.apply_action(twin.legal_actions()[0])
    assert state.information_state_string() == before and twin.history() != state.history()


def test_an_observation_is_that_of_the_other_environments():
    start = {"hands": ["r5, b3, wild", "g1, g2"], "hand_sizes": [3, 2], "top": "r3"}
    state, ours = load(start=json.dumps(start)).new_initial_state(), unolab.Game(start=start)
    assert list(map(state.action_to_string, state.legal_actions())) == ours.options
    state.apply_action(state.string_to_action("wild")), ours.apply("wild")
    assert list(map(state.action_to_string, state.legal_actions())) == ours.options
    for seat in (0, 1):
        assert state.observation_tensor(seat) == observation(ours.view(seat)).tolist()
    assert not any(load().new_initial_state().observation_tensor(0))


def test_the_first_card_has_the_chances_of_the_deck():
    chances = dict(load(infinite_deck=True).new_initial_state().chance_outcomes())
    assert chances == pytest.approx({c.face: unolab.Rules().deck.count(c) / 108 for c in CARDS})


def test_partners_share_a_win_and_an_unfinished_game_is_worth_nothing():
    *_, end = decisions(load(4, teams=True), 1)
    assert end.returns() in ([0.5, -0.5] * 2, [-0.5, 0.5] * 2)
    *_, end = decisions(load(3, max_turns=2), 1)
    assert end.returns() == [0, 0, 0]


def test_random_play_wins_as_often_as_in_a_match():
    rules = {"deck": small(wild=1), "hand_size": 1, "max_turns": 4}
    game = load(**rules)
    exact = (
        0.5
        + pyspiel.expected_returns(
            game.new_initial_state(), pyspiel.UniformRandomPolicy(game), -1, True
        )[0]
    )
    played = unolab.match("random", "random", rules=rules, rounds=100_000, jobs=1)
    first, second = (rate.estimate for rate in played.seat_win_rates)
    assert abs((1 + first - second) / 2 - exact) < 4 * 0.5 / math.sqrt(played.rounds)


def test_information_states_recall_the_past_and_show_no_other_hand():
    """Players may keep a card that fits, which nobody else can tell from one that does not."""
    start = "{hands: [[r1], []], hand_sizes: [1, 2], top: r2}"
    game = load(start=start, deck=small(wild=1, zero=1), voluntary_draw=True, max_turns=3)
    pasts, states = defaultdict(set), defaultdict(set)

    def visit(state, past):
        """`past` is what seat 0 has been shown and has done, and the cards that seat 1 played."""
        if state.is_chance_node():
            for action, _ in state.chance_outcomes():
                visit(state.child(action), past)
        elif not state.is_terminal():
            if state.current_player() == 0:
                past = (*past, tuple(state.observation_tensor(0)))
                pasts[state.information_state_string()].add(past)
                states[past].add(state.information_state_string())
            for action in state.legal_actions():
                visit(state.child(action), (*past, action) if state.current_player() == 0 else past)

    visit(game.new_initial_state(), ())
    assert len(pasts) > 10
    assert {len(each) for each in (*pasts.values(), *states.values())} == {1}


@examples(12)
@given(tables(), seeds)
def test_a_resampled_state_has_a_true_history_that_the_player_cannot_tell_apart(table, seed):
    rules, players = table
    game = load(players, **json.loads(json.dumps(asdict(rules), default=dict)) | {"max_turns": 12})
    for number, state in zip(range(1 + seed % 9), decisions(game, seed), strict=False):  # noqa: B007
        pass
    seat = seed % players
    other = state.resample_from_infostate(seat, random.Random(seed).random)
    again = game.new_initial_state()
    for action in other.history():
        again.apply_action(action)
    assert str(again) == str(other) and other.current_player() == state.current_player()
    assert other.information_state_string(seat) == state.information_state_string(seat)
    assert other.observation_tensor(seat) == state.observation_tensor(seat)


def test_a_game_of_more_cards_than_a_script_holds_is_resampled():
    game = load(infinite_deck=True, hand_size=510, voluntary_draw=True)
    state = next(s for s in decisions(game, 1) if s.node.turns > 150)
    other = state.resample_from_infostate(0, random.Random(1).random)
    assert other.information_state_string(0) == state.information_state_string(0)
    assert other.node.hand(1) != state.node.hand(1)


def test_resampling_keeps_the_scores_of_earlier_rounds():
    game = load(target_score=60, hand_size=2)
    state = next(s for s in decisions(game, 3) if s.node.fields.round)
    for seat in (0, 1):  # The winner has seen only the sum of the other's cards.
        other = state.resample_from_infostate(seat, random.Random(1).random)
        assert other.observation_tensor(seat) == state.observation_tensor(seat)


@pytest.mark.parametrize(
    "rules",
    [
        {"deck": small(1, number=2, zero=1, wild_draw_four=1), "voluntary_draw": True},
        {"deck": small(1, number=2, wild=2), "effects": {"wild": {"hands": "shuffle"}}},
    ],
)
def test_resampled_hands_are_as_likely_as_chance_makes_them(rules):
    game = load(start="{hands: [[r1, y1], []], hand_sizes: [2, 2]}", max_turns=3, **rules)
    sets = defaultdict(list)
    for state, chance in walk(game.new_initial_state()):
        if state.current_player() >= 0:
            sets[state.current_player(), state.information_state_string(0)].append((state, chance))
    luck, samples = random.Random(1), 300
    by_size = sorted(sets.values(), key=lambda each: len({str(state) for state, _ in each}))
    for members in (*by_size[-2:], max(by_size, key=len)):
        exact, total = Counter(), sum(chance for _, chance in members)
        for state, chance in members:
            exact[str(state)] += chance / total
        real = members[0][0]
        found = Counter(str(real.resample_from_infostate(0, luck.random)) for _ in range(samples))
        assert found.keys() <= exact.keys() and len(exact) > 1
        for hands, chance in exact.items():
            assert abs(found[hands] / samples - chance) < 4 * math.sqrt(chance / samples)


def test_a_resampled_hand_has_no_more_of_the_real_one_than_any_other_has():
    """A sample of a sample stands for a hand that is drawn without regard to the real one."""
    luck, gains = random.Random(1), []

    def hand(state):
        return Counter(state.node.hand(1))

    for seed in range(80):
        state = next((s for s in decisions(load(), seed) if s.node.turns > 8), None)
        near, far = (state.resample_from_infostate(0, luck.random) for _ in range(2))
        for _ in range(2):
            far = far.resample_from_infostate(0, luck.random)
        gains.append((hand(near) & hand(state)).total() - (hand(far) & hand(state)).total())
    assert np.mean(gains) < 3 * np.std(gains) / math.sqrt(len(gains))


def test_searches_find_a_sure_win():
    start = "{hands: [[r skip, r7], []], hand_sizes: [2, 1], top: r5}"
    game, luck = load(start=start, max_turns=20), np.random.RandomState(1)
    state, evaluator = next(decisions(game, 1)), mcts.RandomRolloutEvaluator(1, luck)
    blind = ismcts.ISMCTSBot(game, evaluator, 1, 100, random_state=luck)
    blind.set_resampler(lambda state, seat: state.resample_from_infostate(seat, luck.uniform))
    for bot in (blind, mcts.MCTSBot(game, 1, 100, evaluator, random_state=luck)):
        assert state.action_to_string(bot.step(state)) == "red skip"


def test_cfr_solves_a_small_deck_and_sampling_runs_on_the_full_one():
    start = "{hands: [[r1], []], hand_sizes: [2, 1], top: r2}"
    game = load(start=start, deck=small(wild=1), voluntary_draw=True, max_turns=4)
    solver = cfr.CFRPlusSolver(game)
    for _ in range(20):
        solver.evaluate_and_update_policy()
    uniform = exploitability.exploitability(game, policy.UniformRandomPolicy(game))
    assert exploitability.exploitability(game, solver.average_policy()) < uniform / 20

    np.random.seed(1)
    sampler = outcome_sampling_mccfr.OutcomeSamplingSolver(game := load(max_turns=60))
    sampler.iteration()
    assert rl_environment.Environment(game).reset().observations["info_state"][0]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: load(11), "players: must be at most 10"),
        (lambda: load(hand_sise=3), "Did you mean hand_size"),
        (lambda: pyspiel.load_game("unolab", {"rules": "{hand_size"}), "rules"),
        (lambda: load().new_initial_state().apply_action(54), "54 is not among the legal actions"),
        (lambda: next(decisions(load(), 1)).apply_action(-2), "not among the legal actions"),
        (lambda: load().new_initial_state().resample_from_infostate(0, random.random), "chance"),
        (lambda: next(decisions(load(), 1)).resample_from_infostate(2, random.random), "seat"),
        (lambda: next(decisions(load(hand_size=513, infinite_deck=True), 1)), "at most 1,024"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


@pytest.mark.parametrize("missing", ["pyspiel", "gymnasium"])
def test_without_its_libraries_it_names_the_extra(missing):
    script = f"import sys; sys.modules[{missing!r}] = None; import unolab.environment.openspiel"
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "needs the extra `openspiel`" in ran.stderr.splitlines()[-1]


def test_chance_nodes_with_other_cards_print_differently():
    root = load().new_initial_state()
    assert str(root.child(1)) != str(root.child(2))
