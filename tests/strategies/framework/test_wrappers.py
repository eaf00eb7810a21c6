"""Mixtures and noisy strategies: how they play, and how they are named, stored and refused."""

import json
import pickle
import shlex
import shutil
from math import sqrt
from pathlib import Path

import pytest

import unolab
from unolab import Bot, Heuristic, InputError, Mixture, Noisy, Strategy
from unolab.engine.drivers.single import play_tables
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.lineup import Lineup

HOUSE = {
    "preset": "official",
    "stacking": "any",
    "seven_zero": True,
    "multiples": True,
    "max_turns": 200,
}
PLUGIN = """
from unolab import Noisy, Strategy, register

@register(name="big")
class HighCard(Strategy):
    sign: int = 1

    def score_card(self, view, card):
        return self.sign * card.points

register(Noisy("big", 0.5), name="sloppy")
"""
ASKED = []


class Oldest(Strategy):
    def choose_card(self, view):
        cards = [card for card in view.received if card in view.playable]
        return cards[0] if view.random < 0.5 or len(view.history) % 2 else cards[-1]


class Wordy(Strategy):
    def score_card(self, view, card):
        return len(str(card))


class Alternator(Bot):
    high: bool = True

    def choose_card(self, view):
        self.high = not self.high
        return view.playable[-1 if self.high else 0]


class Witness(Bot):
    """Notes each of its decisions to play a card."""

    repeatable = False

    def choose_card(self, view):
        table = view._table
        ASKED.append((table.deal, table.mover, table.round, view.random))
        return view.playable[0]


def rounds_of(*strategies, rounds=60, **keys):
    frame = unolab.record(*strategies, rounds=rounds, rotate=False, jobs=1, **keys).rounds
    return frame[["winner_seat", "turns"]].to_numpy().tolist()


def names_of(*entries, **keys):
    return unolab.run({"strategies": list(entries), "rounds": 2, **keys}, jobs=1).strategies


@pytest.fixture
def plugin(here):
    Path("mine.py").write_text(PLUGIN)
    return ["mine.py"]


@pytest.mark.parametrize(
    "member",
    [
        *("keeper", "bluffer:danger=9", Oldest, Wordy, Alternator),
        *(Noisy("keeper", 0.3), Mixture({"keeper": 1, Oldest: 1})),
        *(pytest.param(name, marks=pytest.mark.slow) for name in ("expert", "search:budget=2")),
    ],
)
def test_a_member_plays_as_it_would_alone(member):
    keys = {"rules": HOUSE, "players": 3, "rounds": 30}
    alone = rounds_of(member, "bluffer", **keys)
    assert rounds_of(Noisy(member, 0), "bluffer", **keys) == alone
    assert rounds_of(Mixture({member: 3, "random": 0}), "bluffer", **keys) == alone
    assert rounds_of(Noisy(member, 0.2), "bluffer", **keys) != alone


@pytest.mark.parametrize("rules", ["paper", HOUSE])
def test_full_noise_plays_as_random(rules):
    keys = {"rules": rules, "players": 4, "rounds": 200}
    noisy = Noisy("bluffer:bluff=1:challenge=1:danger=9", 1)
    assert rounds_of(noisy, "bluffer", **keys) == rounds_of("random", "bluffer", **keys)


def test_a_mixture_wins_the_weighted_mean_of_its_members():
    members = {"gaur-2p": 0.5, "random": 0.3, "heuristic:actions=-1": 0.2}
    inner = Mixture({"gaur-2p": 5, "random": 3})
    nested = {"mix": {inner: 0.8, "heuristic:actions=-1": 0.2}, "label": "nested"}
    entries = [*members, {"mix": members, "label": "flat"}, nested]
    result = unolab.run({"strategies": entries, "rounds": 200_000}, jobs=1)
    for name in ("flat", "nested"):
        for rival in members:
            rate = result.win_rate(name, rival)
            mean = sum(w * result.win_rate(each, rival).estimate for each, w in members.items())
            assert rate.estimate == pytest.approx(mean, abs=4 * rate.standard_error)


def test_a_member_is_drawn_once_for_each_seat_and_game():
    ASKED.clear()
    mixture, games = Mixture({Witness: 1, "random": 1}), 200
    rounds_of(mixture, mixture, rounds=games, rules={"target_score": 150, "seven_zero": True})
    assert max(each[2] for each in ASKED) > 1
    assert len(set(ASKED)) == len(ASKED)  # It cannot be repeated, so nothing was asked twice.
    # With a draw for each round, or one that followed a hand, it would turn up in most games.
    first, second = ({each[0] for each in ASKED if each[1] == seat} for seat in (0, 1))
    for found in (first, second, first ^ second):
        assert len(found) == pytest.approx(games / 2, abs=2 * sqrt(games))


def test_noise_has_its_rate_and_its_own_luck():
    start = {"hands": ["r1 r2", "b7"], "hand_sizes": [2, 1], "top": "r5"}
    ASKED.clear()
    deals, noisy = 1500, Noisy(Noisy(Witness, 0.5), 0.2)
    rounds_of(noisy, "random", rounds=deals, start=start, rules={"max_turns": 1})
    assert len(ASKED) / deals == pytest.approx(0.4, abs=4 * sqrt(0.24 / deals))
    luck = [each[-1] for each in ASKED]
    assert sum(luck) / len(luck) == pytest.approx(0.5, abs=4 * sqrt(1 / 12 / len(luck)))


def test_the_tree_a_match_a_replay_and_a_game_agree(caplog):
    wrappers = [Noisy(Mixture({"keeper": 2, Oldest: 1, "gaur-4p": 1}), 0.2), Noisy("gaur-2p", 0.4)]
    result = unolab.run({"strategies": [*wrappers, "keeper"], "rounds": 400, "rules": HOUSE})
    match = unolab.match(*wrappers, rounds=400, rules=HOUSE, jobs=1)
    assert result.win_rate(*match.strategies).estimate == match.win_rates[0].estimate
    assert "interpreted" not in caplog.text
    for deal, played in enumerate(rounds_of(*wrappers, rounds=8)):
        replay, game = unolab.replay(*wrappers, deal=deal), unolab.Game(deal=deal)
        assert [replay.winner, replay.turns] == [game.play_out(*wrappers), game.turns] == played


def test_a_member_that_does_not_compile_gets_the_usual_note(caplog):
    unolab.match(Mixture({Wordy: 1, "gaur-2p": 1}), "random", rounds=10)
    assert "mix:gaur-2p@0.5+wordy@0.5 runs interpreted (" in caplog.text


@pytest.mark.parametrize(
    ("entry", "name"),
    [
        ({"name": "gaur-2p", "noise": "10%"}, "noisy:gaur-2p@0.1"),
        ({"mix": {"random": 30, "Gaur 2p": "70"}}, "mix:gaur-2p@0.7+random@0.3"),
        ({"mix": {"gaur-2p": "70%", "random": "30 %", "keeper": 0}}, "mix:gaur-2p@0.7+random@0.3"),
        ({"mix": {"random": 1, "heuristic": 1, "keeper": 2}}, "mix:keeper@0.5+random@0.5"),
        (
            {"mix": {"keeper": 0.333, "bluffer": 0.333, "random": 0.333}},
            "mix:bluffer@0.333333+keeper@0.333333+random@0.333333",
        ),
        ({"mix": {"keeper:finish=-1": 1}, "noise": 0}, "noisy:mix:keeper:finish=-1@1@0"),
        (
            Mixture({Mixture({"keeper": 1, "random": 1}): 1, Noisy(Heuristic(), 0.1): 3}),
            "mix:mix:keeper@0.5%2Brandom@0.5@0.25+noisy:random@0.1@0.75",
        ),
    ],
)
def test_a_name_parses_back(entry, name):
    assert names_of(entry) == names_of(name) == [name]


def test_noise_applies_to_any_entry():
    grid = {"name": "keeper", "grid": {"danger": [1, 2]}, "noise": [0, 0.5]}
    labelled = grid | {"label": "Keeper {danger}, {noise:.0%}"}
    assert names_of(labelled, {"mix": {"Keeper 1, 50%": 1}}) == [
        *("Keeper 1, 0%", "Keeper 1, 50%", "Keeper 2, 0%", "Keeper 2, 50%"),
        "mix:noisy:keeper:danger=1@0.5@1",
    ]
    assert len(names_of({"family": "gaur", "noise": [0.1, 0.2]})) == 96


def test_a_class_may_have_a_parameter_called_noise():
    def shaky(view, card, noise=0.0):
        return noise * card.points

    assert names_of({"name": shaky, "grid": {"noise": [0, 2]}}) == ["shaky", "shaky:noise=2"]


def test_labels_in_a_mix_are_taken_letter_for_letter(here):
    grid = {"name": "heuristic", "grid": {"steer": [-1, 1]}, "label": "S {steer}"}
    mix = {"mix": {"S -1": 3, "S 1": 1}}
    expected = "mix:heuristic:steer=-1@0.75+heuristic:steer=1@0.25"
    assert names_of(grid, mix)[-1] == expected
    Path("run.yaml").write_text(json.dumps({"strategies": [grid, mix], "rounds": 2}))
    assert unolab.run("run.yaml").strategies[-1] == expected
    changed = unolab.run("run.yaml", settings={"strategies.1.mix": {"S -1": 1}})
    assert changed.strategies[-1] == "mix:heuristic:steer=-1@1"


@pytest.mark.parametrize("entry", [{"mix": {"Keeper": 1}}, {"name": "Keeper", "noise": 0.1}])
def test_a_member_that_is_both_a_label_and_another_name_is_refused(entry):
    with pytest.raises(InputError, match=r"the label 'Keeper' of .* is a name of keeper"):
        names_of({"name": "gaur-2p", "label": "Keeper"}, entry)
    assert len(names_of({"name": "keeper", "label": "Keeper"}, entry)) == 2


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"mix": {"keeper": -1, "random": 2}}, "weight of 'keeper' is negative"),
        ({"mix": {}}, "needs a weight above 0"),
        ({"mix": {"keeper": 0}}, "needs a weight above 0"),
        ({"mix": ["keeper", "random"]}, "needs a weight above 0"),
        ({"mix": {"keeper": "70%", "random": 30}}, "percentages"),
        ({"mix": {"keper": 0, "random": 1}}, "unknown strategy 'keper'"),
        ({"mix": {"keeper": "much"}}, "expected a number"),
        ({"mix": {"keeper": 1}, "with": {"danger": 1}}, "in its name"),
        ({"mix": {"keeper": 1}, "name": "keeper"}, "needs either"),
        ({"name": "keeper", "noise": 10}, "noise must be from 0 to 1"),
        ({"name": "keeper", "noise": []}, "has 0 strategies"),
        ({"name": "keeper", "grid": {"noise": [0, 0.1]}}, "its entry the key `noise:`"),
        ({"family": "gaur", "with": {"noise": 0.1}}, "its entry the key `noise:`"),
        ({"mix": {"keeper": 1}, "grid": {"noise": [0.1]}}, "`noise:` beside `mix:`"),
        ("mix:keeper@1+random", "write noisy:NAME"),
        ("noisy:keeper", "write noisy:NAME"),
        ("noisy:" * 999 + "keeper" + "@0" * 999, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_entries_are_refused(entry, message):
    with pytest.raises(InputError, match=message):
        names_of(entry)


def test_noise_reaches_the_effects_and_the_means(tmp_path):
    entries = ["gaur-2p", {"name": "gaur-2p", "noise": [0.5, 1]}]
    unolab.run({"strategies": entries, "rounds": 20_000}, out=tmp_path)
    result = unolab.load(tmp_path)
    assert list(result.effects["value"]) == ["0", "0.5", "1"]
    assert set(result.effects["parameter"]) == {"noise"}
    assert result.parameter_means["noise"].estimate == 0

    mix = {"mix": {"noisy:keeper:danger=1@0.5": 1, "keeper:danger=5": 3}, "noise": [0.2, 1]}
    result = unolab.run({"strategies": [mix], "rounds": 20_000})
    assert list(result.effects["value"]) == ["0.2", "1"]
    assert result.parameter_means["danger"].estimate == pytest.approx(4)
    assert result.parameter_means["noise"].estimate == pytest.approx(0.6 / 4 + 0.2 * 3 / 4)


@pytest.mark.slow
def test_a_folder_copies_a_member_resumes_and_notices_an_edit(plugin):
    Path("My-File.json").write_text(
        '{"unolab_strategy_format": 1, "strategy": "keeper", "parameters": {"danger": 1}}'
    )
    Path("run.yaml").write_text(
        "plugins: mine.py\nrounds: 200\nstrategies:\n  - sloppy\n"
        "  - {mix: {'big:sign=-1': 1, My-File.json: 1}, noise: 0.1, label: Both}\n"
    )
    first = unolab.run("run.yaml", out="out")
    assert first.config.strategies == ["sloppy", "noisy:mix:My-File.json@0.5+big:sign=-1@0.5@0.1"]
    Path("mine.py").write_text(PLUGIN.replace("card.points", "card.points + 0"))
    with pytest.raises(InputError, match=r"the source of .*big.* has changed"):
        unolab.run("run.yaml", out="out")
    Path("mine.py").unlink()
    Path("My-File.json").unlink()
    assert unolab.run("out/config.yaml", out="again").payoffs.equals(first.payoffs)
    assert unolab.run("out/config.yaml", out="out", rounds=400).strategies == ["sloppy", "Both"]


@pytest.mark.slow
def test_an_equilibrium_can_be_played(plugin):
    entries = [{"name": "big:sign=-1", "label": "Low"}]
    result = unolab.run({"strategies": entries, "rounds": 20}, plugins=plugin, out="out")
    expected = rounds_of("big:sign=-1", "random", plugins=plugin)
    for each in (result, unolab.load("out")):
        assert rounds_of(Mixture(each.equilibrium), "random") == expected
        assert names_of({"mix": each.equilibrium}, plugins=plugin) == ["mix:big:sign=-1@1"]
    assert pickle.loads(pickle.dumps(result.equilibrium)) == {"Low": 1}
    unregistered = unolab.run({"strategies": [Oldest], "rounds": 2}).equilibrium
    assert rounds_of(Mixture(unregistered), "random") == rounds_of(Oldest, "random")


@pytest.mark.slow
@pytest.mark.parametrize("entry", ["big:sign=-1", "sloppy", "mix:big@1+random@1"])
def test_the_folder_of_a_played_equilibrium_is_whole(plugin, entry, caplog):
    result = unolab.run({"strategies": [entry], "rounds": 2}, plugins=plugin, out="out")
    loaded = unolab.load("out")
    first = unolab.match(Mixture(result.equilibrium), "random", rounds=200, out="a")
    assert "were run" not in caplog.text
    second = unolab.match(Mixture(loaded.equilibrium), "random", rounds=200, out="b")
    assert caplog.text.count("were run") == 1 and "no copy" not in caplog.text
    assert first.strategies == second.strategies and entry.split("@")[0] in first.strategies[0]
    given = unolab.match(Mixture(loaded.equilibrium), "random", rounds=200, plugins=plugin)
    assert (given.strategies, given.win_rates) == (first.strategies, first.win_rates)
    Path("mine.py").unlink()
    shutil.rmtree("out")
    for folder in "ab":
        assert unolab.run(f"{folder}/config.yaml").win_rates == first.win_rates


def test_a_failing_member_gives_a_command_that_shows_it(plugin, cli):
    Path("mine.py").write_text(PLUGIN.replace("card.points", "1 / (view.turn - 9)"))
    with pytest.raises(InputError, match="ZeroDivisionError") as caught:
        unolab.match("mix:big@1+keeper@1", "random", plugins=plugin)
    command = str(caught.value).partition("To see that deal: unolab ")[2]
    shown = cli(*shlex.split(command))
    assert "mix:big@0.5+keeper@0.5 raised ZeroDivisionError" in shown.out + shown.err


def test_a_wrapper_is_sent_to_workers():
    catalog = Catalog()
    name = catalog.name(Noisy(Mixture({Wordy: 1, Alternator: 1, Oldest: 1, "keeper": 1}), 0.2))
    ours = Lineup({name: catalog[name]})
    outcomes = []
    for lineup in (ours, pickle.loads(pickle.dumps(ours))):
        with lineup.playing() as deciders:
            outcomes.append(play_tables(unolab.Rules(), 1, range(40), deciders, [[0, 0]]).tolist())
    assert outcomes[0] == outcomes[1]
