import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence

import unolab
from support.networks import HOUSE, at_random
from support.positions import NO_CARDS
from unolab import Action, InputError, Strategy, StrategyError
from unolab.environment import ACTIONS, DECLINE, gym_env, vector_env

pytestmark = pytest.mark.filterwarnings("error")

TEAMS = {"opponents": ["gaur-4p", "random", "keeper"], "rules": HOUSE | {"teams": True}}
EFFECTS = {rank: {"draw": 50} for rank in range(1, 5)}
EFFECTS |= {0: {"discard": True}, "wild": {"hands": "shuffle"}, "skip": {"hands": "swap"}}


class Grudge(Strategy):
    def score_card(self, view, card):
        draws = sum(event.action == Action.DRAW for event in view.history)
        return (card.face + draws) % 5


class SlowGrudge(Grudge):
    def score_card(self, view, card):
        return int(str(super().score_card(view, card)))  # so it is interpreted


def steps(tables, count, seed=0):
    luck = np.random.default_rng(seed)
    return [tables.step(at_random(tables.action_masks(), luck)) for _ in range(count)]


@pytest.mark.parametrize("table", [{}, TEAMS])
def test_gymnasium_accepts_it_without_a_warning(table):
    check_env(gym_env(**table))


@pytest.mark.parametrize(
    "table",
    [
        {"rules": {"hand_size": 1, "max_turns": 4}},
        TEAMS,
        {"max_episode_steps": 5, "rules": {"hand_size": 4}},
        {"max_episode_steps": 1},
        {"max_episode_steps": -1, "disable_env_checker": True},
        {"opponents": [Grudge, "random"], "rules": {"hand_size": 3, "target_score": 60}},
    ],
)
def test_the_vector_form_is_the_single_one_many_times(table):
    ours = gymnasium.make_vec("unolab/Uno-v0", 3, **table)
    plain = gymnasium.make_vec("unolab/Uno-v0", 3, "sync", **table)
    assert type(ours) is type(vector_env(1))
    assert (ours.observation_space, ours.action_space) == (
        plain.observation_space,
        plain.action_space,
    )
    assert ours.metadata["autoreset_mode"] == plain.metadata["autoreset_mode"]
    luck, ended = np.random.default_rng(0), 0
    some = {"seed": [None, 8, None], "options": {"reset_mask": np.array([True, True, False])}}
    for reset in ({"seed": 5}, {}, some):
        (seen, _), (expected, _) = (each.reset(**copy.deepcopy(reset)) for each in (ours, plain))
        assert (seen == expected).all()
        for _ in range(60):
            actions = at_random(ours.action_masks(), luck)
            actions[0] = actions[0] if luck.random() < 0.95 else ACTIONS - 1
            stepped = ours.step(actions)
            assert data_equivalence(stepped, plain.step(actions), exact=True)
            ended += (stepped[2] | stepped[3]).sum()
    assert ended > 3


def test_an_interpreted_opponent_reads_its_own_tables_history():
    def play(opponent, count):
        tables = vector_env(count, [opponent])
        tables.reset(seed=1)
        return [tables.step(tables.action_masks().argmax(1))[0][0].tolist() for _ in range(40)]

    assert play(SlowGrudge, 4) == play(Grudge, 1)


def test_logs_that_must_grow_change_nothing(monkeypatch):
    def play(room):
        monkeypatch.setattr("unolab.environment.simulator.FIRST_ROOM", room)
        tables = vector_env(6, ["color-reader"], players=5, rules={"target_score": 150})
        tables.reset(seed=1)
        return tuple(steps(tables, 60))

    assert data_equivalence(play(17), play(100_000), exact=True)


def test_seeds_repeat_and_the_seat_rotates():
    table = gym_env(["random"], players=3)
    infos = [table.reset(seed=7 if deal == 0 else None)[1] for deal in range(4)]
    assert [(i["seed"], i["deal"], i["seat"]) for i in infos] == [
        (7, deal, (7 + deal) % 3) for deal in range(4)
    ]
    fourth = table.reset()[0]
    assert (table.reset(seed=7, options={"deal": 4})[0] == fourth).all()
    assert (gym_env().reset()[0] != gym_env().reset()[0]).any()
    unseeded = [seed for _ in range(2) for seed in vector_env(50).reset()[1]["seed"]]
    assert len(set(unseeded)) == 100


def test_an_illegal_action_loses_and_one_out_of_range_changes_nothing():
    table = gym_env(["random"] * 2)
    with pytest.raises(ResetNeeded):
        table.step(0)
    table.reset(seed=1)
    for action in (-1, ACTIONS, 1.5, None):
        with pytest.raises(InputError, match="action must be"):
            table.step(action)
    _, reward, terminated, truncated, info = table.step(table.action_masks().argmin())
    assert (reward, terminated, truncated, info["illegal"]) == (-0.5, True, False, True)
    with pytest.raises(ResetNeeded):
        table.step(DECLINE)
    tables = vector_env(2)
    tables.reset(seed=1)
    for actions in ([0], [0, -1], [0, ACTIONS], [0.5, 1], [[0], [0]]):
        with pytest.raises(InputError, match=r"actions? must be"):
            tables.step(actions)


@pytest.mark.parametrize(
    ("players", "rules"),
    [
        (2, {"max_turns": 3}),
        (10, HOUSE | {"teams": True, "target_score": 30}),
        (3, HOUSE | {"infinite_deck": True, "max_turns": 12}),
        (2, {"infinite_deck": True, "hand_size": 500, "max_turns": 30, "stacking": True}),
        (3, {"deck": {"number": 0}, "stacking": "any", "hand_size": 9, "max_turns": 40}),
        (3, {"effects": EFFECTS, "deck": {"colors": 2}, "reshuffle": False}),
        (2, {"effects": EFFECTS, "stacking": "any", "max_turns": 9, "target_score": 900}),
        (3, {"effects": EFFECTS, "infinite_deck": True, "max_turns": 12, "stacking": "any"}),
    ],
)
def test_observations_keep_within_their_bounds(players, rules):
    tables = vector_env(64, players=players, rules=rules)
    tables.reset(seed=1)
    assert all(stepped[0] in tables.observation_space for stepped in steps(tables, 150))


def test_a_blocked_round_terminates_with_no_reward():
    deck = NO_CARDS | {"colors": 2, "highest": 4, "number": 1}
    tables = vector_env(64, rules={"deck": deck, "hand_size": 3, "reshuffle": False})
    tables.reset(seed=1)
    _, rewards, terminated, truncated, _ = zip(*steps(tables, 20), strict=True)
    assert 0 in np.array(rewards)[np.array(terminated)] and not np.any(truncated)


def test_closing_stops_programs_and_marks_the_tables_closed(monkeypatch):
    stopped = []
    monkeypatch.setattr("unolab.environment.simulator.stop_programs", lambda: stopped.append(1))
    table, tables = gym_env(), vector_env(2)
    table.close(), tables.close()
    assert len(stopped) == 2 and tables.closed


def test_the_bounds_of_cards_are_the_decks():
    most = gym_env().observation_space.high
    assert most[:54].sum() == most[54:108].sum() == most[178:183].sum() == 108


def test_under_teams_the_learner_plays_both_seats_unless_a_partner_is_named():
    def seats(opponents):
        tables = vector_env(1, opponents, rules={"teams": True})
        tables.reset(seed=1)
        infos = [stepped[4] for stepped in steps(tables, 30)]
        return {int(info["seat"][0]) for info in infos if info["deal"][0] == 0}

    assert seats(["random"]) == {1, 3}
    assert seats(["random"] * 3) == {1}


def test_a_copy_goes_on_apart_with_its_own_history():
    tables = vector_env(4, [Grudge])
    tables.reset(seed=1)
    steps(tables, 5)
    copies = [copy.deepcopy(tables), pickle.loads(pickle.dumps(tables))]
    expected = steps(tables, 20)
    assert all(data_equivalence(tuple(steps(each, 20)), tuple(expected)) for each in copies)


def test_an_opponent_that_raises_gets_its_usual_message(plugin):
    source = """
        @register
        def brittle(view, card):
            return 1 / (view.turn < 20)
    """
    tables = vector_env(8, ["brittle"], plugins=[plugin(source)])
    tables.reset(seed=1)
    with pytest.raises(StrategyError, match=r"brittle raised ZeroDivisionError at .*line 4"):
        steps(tables, 50)
    with pytest.raises(ResetNeeded):
        steps(tables, 1)
    assert tables.reset(seed=1)[0] in tables.observation_space


def test_it_renders_as_text_or_prints(capsys):
    quiet, loud = gym_env(render_mode="ansi"), gym_env(render_mode="human")
    quiet.reset(seed=1)
    assert not capsys.readouterr().out
    loud.reset(seed=1)
    assert capsys.readouterr().out.strip() == quiet.render()
    assert "seat 1 to move" in quiet.render()


def test_the_id_takes_the_render_mode_that_stable_baselines_passes():
    table = gymnasium.make("unolab.environment:unolab/Uno-v0", render_mode="rgb_array")
    table.reset(seed=1)
    first = table.render()
    table.step(table.unwrapped.action_masks().argmax())
    assert (first.dtype, first.ndim, first.shape[2]) == (np.uint8, 3, 3)
    assert table.render().shape == first.shape and (table.render() != first).any()


def test_the_id_collects_renderings():
    table = gymnasium.make("unolab/Uno-v0", render_mode="ansi_list")
    table.reset(seed=1)
    table.step(table.unwrapped.action_masks().argmax())
    assert [text[:5] for text in table.render()] == ["top: "] * 2


def test_a_generator_that_is_put_in_decides_the_deals():
    for make in (gym_env, lambda: vector_env(3)):
        first, second = make(), make()
        first.reset(seed=1)
        first.np_random, second.np_random = np.random.default_rng(5), np.random.default_rng(5)
        assert data_equivalence(first.reset(), second.reset())


@pytest.mark.parametrize(
    ("missing", "printed"),
    [("gymnasium", ""), ("pettingzoo", "(231,) (2, 231)\n")],
)
def test_only_what_needs_a_missing_library_asks_for_it(missing, printed):
    script = f"""
import sys
sys.modules[{missing!r}] = None
from unolab.environment import *
print(gym_env().reset()[0].shape, vector_env(2).reset()[0].shape)
env()
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ran.stdout == printed
    assert "pip install '.[rl]'" in ran.stderr.splitlines()[-1]
    assert missing in ran.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"num_envs": 0}, "num_envs must be from 1 to 65,536"),
        ({"opponents": []}, "opponents must be from 1 to 9"),
        ({"opponents": {1: "random"}}, "opponents are a list"),
        ({"opponents": ["rnadom"]}, "Did you mean random"),
        ({"opponents": ["random"] * 2, "players": 2}, "do not fit 2 seats"),
        (
            {"opponents": ["random"] * 2, "players": 4, "rules": {"teams": True}},
            "neither one for each team",
        ),
        ({"render_mode": "video"}, "unknown render_mode"),
        ({"max_episode_steps": 0}, "max_episode_steps must be from 1"),
        ({"opponents": [Grudge], "rules": {"max_turns": 10**7}}, "reads view.history"),
    ],
)
def test_bad_arguments_get_a_message(arguments, cause):
    with pytest.raises(unolab.InputError, match=cause):
        vector_env(**{"num_envs": 2} | arguments)
