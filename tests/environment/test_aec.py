import runpy
from pathlib import Path

import numpy as np
import pytest

import unolab
from support.extras import needs_pettingzoo
from unolab.environment import CHALLENGE, DECLINE, FIRST_COLOR, FIRST_SWAP, env, observation

pytestmark = needs_pettingzoo

CARDS = sorted(set(unolab.Rules().deck.cards), key=lambda card: card.face)
EXAMPLE = Path(__file__).parents[2] / "examples/reinforcement.py"
EVERY_OPTION = {
    "preset": "official",
    "stacking": True,
    "seven_zero": True,
    "draw_until_playable": True,
    "target_score": 100,
}
TABLES = [{}, {"players": 4, "rules": EVERY_OPTION, "opponents": {1: "gaur-4p"}}]


# Older versions advise against Dict spaces, which masks need.
@pytest.mark.filterwarnings("ignore:Observation (is not a NumPy|space for each agent probably)")
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("table", TABLES)
def test_pettingzoo_accepts_it(table):
    from pettingzoo.test import api_test, seed_test

    api_test(env(**table), num_cycles=300)
    seed_test(lambda: env(**table), num_cycles=100)


def play(table, policy):
    rewards = {}
    for agent in table.agent_iter():
        seen, rewards[agent], terminated, truncated, _ = table.last()
        table.step(None if terminated or truncated else policy(seen))
    return rewards


def test_an_agent_that_repeats_a_replay_gets_its_result():
    actions = {str(card): card.face for card in CARDS}
    actions |= {color.name.lower(): FIRST_COLOR + color for color in unolab.COLORS}
    table = env(opponents={0: "random"})
    for deal in range(20):
        replay = unolab.replay("random", "gaur-2p", deal=deal, seed=5)
        script = iter(m.choice for m in replay.moves if m.seat == 1 and len(m.options) > 1)
        table.reset(seed=5 if deal == 0 else None)
        rewards = play(table, lambda _, script=script: actions[next(script)])
        assert rewards == {"player_1": 1 if replay.winner == 1 else -1}


def test_every_kind_of_action_is_offered_and_illegal_ones_are_refused():
    table, luck, offered = (
        env(3, rules=EVERY_OPTION | {"max_turns": 300}),
        np.random.default_rng(1),
        set(),
    )

    def at_random(seen):
        legal = np.flatnonzero(seen["action_mask"])
        offered.update(legal)
        return luck.choice(legal)

    for seed in range(3):
        table.reset(seed)
        assert sum(play(table, at_random).values()) == 0
    assert {0, DECLINE, CHALLENGE, FIRST_COLOR, FIRST_SWAP, FIRST_SWAP + 1} <= offered
    table.reset()
    with pytest.raises(unolab.InputError, match="not legal"):
        table.step(FIRST_SWAP + 5)


def released_observation(view):
    numbers = [view.hand.count(card) for card in CARDS]
    numbers += [view.discards.count(card) for card in CARDS]
    numbers += [view.top == card for card in CARDS]
    numbers += [view.color == color for color in unolab.Color]
    numbers += [view.previous_color == color for color in unolab.Color]
    numbers += [view.decision == decision for decision in range(6)]
    numbers += [*view.color_counts, view.penalty, view.stock_size, view.turn, view.direction < 0]
    for seat in view.seats:
        numbers += [seat.hand_size, seat.score, *(seat.named_color == c for c in unolab.Color)]
        numbers += [*seat.drew_on, *seat.drawn_since, *seat.could_hold]
    return numbers


def test_every_agent_sees_the_released_observation_of_its_view():
    rules = EVERY_OPTION | {"hand_size": 2, "target_score": 60, "max_turns": 25}
    table, game = env(3, rules=rules), unolab.Game(3, rules, seed=4)
    table.reset(seed=4)
    while True:
        while len(game.options) == 1:  # The environment makes forced moves by itself.
            game.apply(game.options[0])
        for seat in range(3):
            seen, view = table.observe(f"player_{seat}"), game.view(seat)
            assert seen["observation"].tolist() == released_observation(view)
            assert observation(view.replace()).tolist() == released_observation(view)
            assert seen["action_mask"].sum() == len(game.options) * (seat == game.mover)
        if game.is_over:
            break
        table.step(table.last()[0]["action_mask"].argmax())
        game.apply(game.options[0])
    assert game.turns > 10


def test_a_deal_that_asks_no_agent_takes_one_step_and_keeps_its_result():
    rules, unasked = {"hand_size": 1}, 0
    table = env(rules=rules, opponents={0: "random"})
    for deal in range(30):
        table.reset(seed=2 if deal == 0 else None)
        seen, reward, terminated, truncated, _ = table.last()
        assert not (reward or terminated or truncated)
        if seen["action_mask"].sum() == 1:
            unasked += 1
            winner = unolab.Game(rules=rules, seed=2, deal=deal).play_out("random")
            assert play(table, lambda _: DECLINE) == {"player_1": 1 if winner == 1 else -1}
    assert unasked > 5


def test_partners_win_together_and_max_turns_truncates():
    def first(seen):
        return seen["action_mask"].argmax()

    teams, short = env(6, rules={"teams": True}), env(rules={"max_turns": 2})
    teams.reset(seed=1), short.reset(seed=1)
    rewards = [reward for _, reward in sorted(play(teams, first).items())]
    assert rewards[:3] == rewards[3:] and sorted(rewards[:3]) == [-0.5, -0.5, 1]
    while not short.last()[3]:
        short.step(first(short.last()[0]))
    assert not any(short.terminations.values()) and not any(short.rewards.values())


def test_unseeded_tables_differ_and_human_prints(capsys):
    first, second = env(render_mode="human"), env()
    first.reset(), second.reset()
    printed = capsys.readouterr().out
    assert printed.startswith("top: ") and printed.strip() != second.render()


def test_the_example_learns_and_its_policy_beats_random():
    example = runpy.run_path(str(EXAMPLE))
    table = env()
    table.reset(seed=1)
    seen = table.last()[0]["observation"]
    assert seen[example["COLOR_COUNTS"]].sum() == seen[: len(CARDS)].sum() >= 6
    assert unolab.match(example["train"](600), "random", rounds=20_000).win_rates[0].low > 0.5


def test_an_action_may_be_an_array_of_one_number():
    plain, wrapped = env(), env()
    plain.reset(seed=1), wrapped.reset(seed=1)
    action = int(plain.last()[0]["action_mask"].argmax())
    plain.step(action), wrapped.step(np.array([action]))
    assert np.array_equal(plain.last()[0]["observation"], wrapped.last()[0]["observation"])
