import json

import numpy as np
import pytest

import unolab
from support.networks import HOUSE, best, random_layers, scores_of
from unolab import Decision, InputError, Policy
from unolab.environment import observation, vector_env
from unolab.strategies.framework.checks.contract import check_contract
from unolab.strategies.networks.arithmetic import tanh

LAYERS = random_layers()
POLICY = Policy.from_layers(LAYERS)
EVERY_DECISION = set(Decision) - {Decision.OVER}


class Tensor:
    """Like torch's, it is no array while it is part of a graph."""

    def __init__(self, numbers):
        self.detach = lambda: numbers

    def __array__(self, *_, **__):
        raise RuntimeError("it requires grad")


@pytest.mark.parametrize(
    ("opponents", "rules", "activation"),
    [
        (["gaur-2p"], {}, "tanh"),
        (["gaur-2p"], {"hand_size": 1, "infinite_deck": True, "max_turns": 3}, "tanh"),
        (["bluffer", "keeper", "gaur-4p"], HOUSE | {"target_score": 40, "max_turns": 90}, "relu"),
        (["bluffer"], HOUSE | {"teams": True, "max_turns": 90}, "relu"),
    ],
)
def test_it_chooses_as_in_the_vector_environment_deal_by_deal(opponents, rules, activation):
    count = 64
    tables = vector_env(count, opponents, rules=rules)
    layers = random_layers(tables.single_observation_space.shape[0])
    policy = Policy.from_layers(layers, activation)
    players = 4 if "stacking" in rules else 2
    seating = ([policy, *opponents] * players)[:players]
    sides = 2 if "teams" in rules else players

    seen, _ = tables.reset(seed=[3] * count, options={"deal": 0})
    for deal in range(1, count):
        seen, _ = tables.reset(options={"deal": deal, "reset_mask": np.arange(count) == deal})
    endings, asked = {}, set()
    while len(endings) < count:
        asked |= {Decision(n) for n in np.flatnonzero(seen[:, 172:178].any(0))}
        asked |= {Decision.FOLLOW} if players == 4 and seen[:, -1].any() else set()
        actions = best(scores_of(layers, seen, activation), tables.action_masks())
        seen, rewards, terminated, truncated, info = tables.step(actions)
        for deal in np.flatnonzero(terminated | truncated).tolist():
            endings.setdefault(deal, (seen[deal], rewards[deal], info["seat"][deal]))
    assert players == 2 or asked >= EVERY_DECISION

    for deal, (last, reward, seat) in endings.items():
        game, shift = unolab.Game(players, rules, seed=3, deal=deal), (3 + deal) % players
        winner = game.play_out(*(seating[(each - shift) % players] for each in range(players)))
        assert observation(game.view(seat)).tolist() == last.tolist()
        loss = -1 / (sides - 1)
        assert reward == (0 if winner is None else loss if (winner - seat) % sides else 1)


def test_its_scores_are_those_of_plain_arithmetic_to_the_last_bit():
    """Fused or reordered sums would depend on the processor."""
    view = unolab.Game(seed=2).view()
    signals = observation(view).tolist()
    for weights, bias in LAYERS:
        sums = np.zeros(len(bias))
        for signal, column in zip(signals, weights.T, strict=True):
            sums += signal * column
        signals = list(map(tanh.py_func, scores := sums + bias))
    assert POLICY.score_options(view, tuple(range(len(scores)))).tolist() == scores.tolist()


def test_it_keeps_the_contract():
    clauses = check_contract("it", POLICY, positions=60)
    assert all(clause.passed for clause in clauses)
    assert clauses[-1].detail.startswith("it compiled")


def test_it_takes_lists_and_tensors():
    single = [(w.astype(np.float32), b.astype(np.float32)) for w, b in LAYERS]
    expected = Policy.from_layers(single)
    assert Policy.from_layers([[w.tolist(), b.tolist()] for w, b in single]) == expected
    assert Policy.from_layers((Tensor(w), Tensor(b)) for w, b in single) == expected != POLICY
    unbiased = Policy.from_layers([(w, 0 * b) for w, b in LAYERS])
    assert Policy.from_layers([(w, None) for w, _ in LAYERS]) == unbiased


@pytest.mark.parametrize(
    ("layers", "cause"),
    [
        ([], "a list of pairs"),
        (LAYERS[0], "a list of pairs"),
        ([(w.T, b) for w, b in LAYERS], r"layer 0 .* have the shape \(231, 24\).*\(out, in"),
        (LAYERS[::2], r"layer 1 takes 24 numbers .* shape \(69, 8\)"),
        (LAYERS[1:], r"sizes \(24, 8, 69\) do not lead from an observation \(231"),
        (LAYERS[:2], r"sizes \(231, 24, 8\) do not lead .* to the 69 actions"),
        ([(np.zeros(231), None)], r"weights of the shape \(out, in\)"),
        ([*LAYERS, (1.0, None)], r"layer 3 .* have the shape \(\)"),
        ([(np.zeros((69, 231)), np.full(69, np.nan))], "layer 0 must be finite"),
        ([([[1], [2, 3]], None)], "of real numbers"),
        ([(np.zeros((69, 231), complex), None)], "of real numbers"),
        (random_layers(hidden=[3400]), "the limit is 1,000,000"),
    ],
)
def test_wrong_layers_get_a_message(layers, cause):
    with pytest.raises(InputError, match=cause):
        Policy.from_layers(layers)


def test_another_table_or_activation_gets_a_message():
    with pytest.raises(InputError, match=r"231 numbers of 2 players, but .* 253 of 3 players"):
        unolab.match(POLICY, "random", players=3)
    with pytest.raises(InputError, match="232 of 2 players under multiples"):
        unolab.Game(rules={"multiples": True}).play_out(POLICY)
    with pytest.raises(InputError, match="unknown activation 'gelu'"):
        Policy.from_layers(LAYERS, "gelu")


def test_two_meet_in_a_tournament_as_objects_and_as_files(cli, here):
    other = Policy.from_layers(random_layers(seed=1))
    POLICY.save("a.json"), other.save(here / "b.json")
    objects, files = (
        unolab.run({"strategies": [*pair, "random"], "rounds": 400}, jobs=1).payoffs
        for pair in ((POLICY, other), ("a.json", "b.json"))
    )
    assert objects.to_numpy().tolist() == files.to_numpy().tolist()
    assert objects.iloc[0, 2] != objects.iloc[1, 2]
    assert [len(name) for name in objects.index[:2]] == [len("policy-01234567")] * 2
    assert "Policy" not in cli("strategies").out

    stored = json.loads((here / "a.json").read_text())
    stored["parameters"]["weights"].pop()
    (here / "a.json").write_text(json.dumps(stored))
    assert "these sizes need 6,389 weights, not 6,388" in cli("match a.json random").err
    with pytest.raises(InputError, match=r"must end in \.json"):
        POLICY.save("a.pt")


@pytest.mark.parametrize("given_as", ["object", "file", "name"])
def test_a_folder_notices_the_least_change_of_a_weight(given_as, here, no_report, own_registry):
    def play(layers):
        policy = Policy.from_layers(layers)
        policy.save("it.json")
        if given_as == "name":
            unolab.register(policy, name="it")
        try:
            given = {"object": policy, "file": "it.json", "name": "it"}[given_as]
            unolab.match(given, "random", rounds=20, out="results", jobs=1)
        finally:
            own_registry()

    play(LAYERS), play(LAYERS)
    with pytest.raises(InputError, match="--overwrite"):
        play([*LAYERS[:-1], (LAYERS[-1][0], LAYERS[-1][1] + 1e-12)])


def test_check_finds_the_table_that_a_network_fits(monkeypatch):
    monkeypatch.setattr("unolab.experiments.tools.check.check_contract", lambda *_, own: [])  # slow
    policy = Policy.from_layers([(np.zeros((69, 276)), np.arange(69))])  # 4 players, multiples
    [checkup] = unolab.check(policy, settings={"rounds": 8}, jobs=1)
    assert checkup.passed and checkup.players == 4 and len(checkup.win_rates) == 2
