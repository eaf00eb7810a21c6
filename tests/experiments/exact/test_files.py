"""The folder of `exact`, its solution as a strategy, and its tree in other programs."""

import json
import pickle
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import unolab
from support.small_games import small, solved
from unolab import InputError, Rules
from unolab.experiments.exact import experiment

RULES = small(2, {"wild": 1}, max_turns=8)
FILE = "run/solution.json"

pytestmark = pytest.mark.usefixtures("no_report", "here")


@pytest.fixture
def result(here, no_report):
    return solved(RULES, "random", out="run")


@pytest.fixture
def flags(result):
    return shlex.split(result.solution.flags)


def test_a_folder_loads_and_reports_without_solving(result, cli, monkeypatch):
    monkeypatch.delattr(experiment, "approach_equilibrium")
    assert unolab.load("run").summary == result.summary == cli("report run --json").json
    assert unolab.load("run").solution == result.solution
    assert Path("run", result.summary["file"]).is_file()
    assert "exploitability" in result.export("grades.tex").read_text()


def test_a_later_run_grades_only_what_is_new(result, monkeypatch):
    fresh = solved(RULES, "random", "gaur-2p").summary
    monkeypatch.delattr(experiment, "approach_equilibrium")
    more = solved(RULES, "random", "gaur-2p", out="run").summary
    assert (more["strategies"], more["errors"]) == (fresh["strategies"], fresh["errors"])
    monkeypatch.delattr(experiment, "Grade")
    assert solved(RULES, "random", "gaur-2p", out="run").summary == more
    for keys in ({"tolerance": 0.01}, {"start": {"top": "r1"}}):
        with pytest.raises(InputError, match="holds the results of another run"):
            solved(RULES, "random", "gaur-2p", out="run", **keys)


def test_an_edited_strategy_is_graded_again_on_the_old_solution(plugin, monkeypatch, clean_imports):
    config = {"experiment": "exact", "rules": RULES, "strategies": ["mine"], "plugins": "mine.py"}
    plugin("@register\ndef mine(view, card):\n    return card.is_wild")
    before = unolab.run(config, out="run").table
    plugin("@register\ndef mine(view, card):\n    return not card.is_wild")
    fresh = unolab.run(config).table
    with pytest.raises(InputError, match="the source of mine has changed"):
        unolab.run(config, out="run")
    with monkeypatch.context() as patch:
        patch.delattr(experiment, "approach_equilibrium")
        assert unolab.run(config, out="run", overwrite=True).table.equals(fresh)
    assert not fresh.equals(before)
    other = config | {"rules": RULES | {"max_turns": 3}}
    assert unolab.run(other, out="run", overwrite=True).value == unolab.run(other).value


def test_the_solver_says_when_it_gives_up(monkeypatch):
    monkeypatch.setattr(experiment, "MAX_ITERATIONS", 3)
    result = solved(RULES)
    assert result.exploitability > 1e-5 and "limit of iterations" in result.warnings()[0]


@pytest.mark.slow
def test_commands_take_the_file_under_its_rules(result, flags, cli, monkeypatch):
    played = cli(f"match random {FILE} --rounds 100000 --json --out played", *flags).json
    again = cli("run played/config.yaml --json --out again").json
    rate, exact = played["win_rates"][0], result.table["win_rate_vs_optimal"][0]
    assert again["win_rates"] == played["win_rates"] and rate["low"] < exact < rate["high"]
    assert cli(f"replay {FILE} random", *flags).status == 0
    assert cli(f"check {FILE} --set rounds=100", *flags).status == 0
    config = {"rules": RULES, "strategies": [FILE, "random", "gaur-2p"], "rounds": 20_000}
    assert list(unolab.run(config).equilibrium) == [FILE]
    games = (unolab.Game(rules=RULES, seed=seed) for seed in range(30))
    assert {game.play_out(FILE, "random") for game in games} >= {0, 1}


def test_other_rules_are_refused_with_the_right_ones(result, flags, cli):
    for more in (["--set", "rules.max_turns=7"], ["--start", "{top: r1}"]):
        ran = cli(f"match random {FILE}", *flags, *more)
        assert ran.status == 2 and "solves another game" in ran.err
        assert "--set rules.max_turns=8" in ran.err and "--set rules=FOLDER" in ran.err
    assert cli(f"replay {FILE} random --set rules={Path(FILE).parent}").status == 0
    assert cli(f"match random {FILE}").status == 2
    with pytest.raises(InputError, match="only whole rounds from the deal"):
        for seed in range(30):
            unolab.Game(rules=RULES | {"max_turns": 7}, seed=seed).play_out(FILE, FILE)


@pytest.mark.parametrize("command", ["replay random", "play", "check", "play random random"])
@pytest.mark.parametrize("name", [FILE, f"noisy:{FILE}@0.1"])
def test_other_rules_are_refused_before_the_deal_is_shown(result, cli, command, name):
    ran = cli(command, name)
    assert ran.status == 2 and "solves another game" in ran.err and not ran.out


def test_the_wrong_export_names_the_right_one(result):
    with pytest.raises(InputError, match=r"\.efg"):
        result.export("tree.nfg")


def test_rules_that_are_spelled_otherwise_are_the_same_game(result):
    same = RULES | {"effects": {"skip": {"skip": 2}, 1: {}}}  # The deck has no Skip.
    rates = [
        unolab.match(FILE, "random", rules=each, rounds=500).win_rates for each in (RULES, same)
    ]
    assert rates[0] == rates[1]


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 2}, "has format 2"), ({"encoded": "AAAA"}, "refuses these parameters")],
)
def test_a_newer_or_damaged_file_is_refused(result, change, message):
    stored = json.loads(Path(FILE).read_text())
    stored["parameters"] |= change
    Path("other.json").write_text(json.dumps(stored))
    with pytest.raises(InputError, match=f"other.json: .*{message}"):
        unolab.match("other.json", "random", rules=RULES)


def test_a_stored_solution_keeps_playing_as_it_did():
    """The hashes of the information sets are part of the format."""
    file = str(Path(__file__).with_name("solution-format-1.json"))
    rules = small(2, {"highest": 2, "wild": 1}, effects={1: {"hands": "swap"}}, max_turns=4)
    [(_, exploitability, _)] = solved(rules, file).table.to_numpy()
    assert exploitability < 1e-5 < solved(rules, "random").table["exploitability"][0]
    assert unolab.match(file, "random", rules=rules, rounds=2000).rounds == 2000


def test_a_solution_plays_in_another_process(result):
    rules = Rules(**RULES)
    rate = unolab.match(result.solution, "random", rules=rules, rounds=500).win_rates[0].estimate
    Path("sent").write_bytes(pickle.dumps((result.solution, rules)))
    program = (
        "import pickle, unolab; it, rules = pickle.load(open('sent', 'rb')); "
        "print(unolab.match(it, 'random', rules=rules, rounds=500).win_rates[0].estimate)"
    )
    assert float(subprocess.check_output([sys.executable, "-c", program])) == rate


def test_a_sweep_compares_values():
    config = {"experiment": "exact", "rules": RULES, "sweep": {"rules.max_turns": [2, 8]}}
    sweep = unolab.run(config | {"strategies": ["random"]})
    assert sweep.table["value"][1] == pytest.approx(0.680754, abs=2e-5) and sweep.sections()


def test_openspiel_finds_our_exploitability_in_the_tree(result, cli):
    pyspiel = pytest.importorskip("pyspiel")
    from open_spiel.python import policy
    from open_spiel.python.algorithms import exploitability

    assert cli("export run game.efg").status == cli("export run game.efg").status == 0
    text = Path("game.efg").read_text()
    assert text.count("\n") - 2 == result.summary["nodes"]
    # Under these rules, and with one copy of each card, `random` takes all options alike.
    game = pyspiel.load_efg_game(text)
    found = exploitability.exploitability(game, policy.UniformRandomPolicy(game))
    assert found == pytest.approx(result.table["exploitability"][0], abs=1e-9)


def test_gambit_finds_our_value_in_the_tree():
    gambit = pytest.importorskip("pygambit", minversion="17.0.0b2")
    start = {"hands": ["r1", ""], "hand_sizes": [3, 2], "top": "r2"}
    result = solved(small(deck={"wild": 1}, reshuffle=False), start=start, tolerance=1e-7)
    game = gambit.read_efg(result.export("game.efg"))
    found = gambit.nash.lp_solve(game, rational=False).equilibrium
    assert game.is_perfect_recall and game.is_const_sum
    assert found.payoffs["Seat 0"] == pytest.approx(result.value, abs=1e-6)


def test_other_exports_are_refused(result, monkeypatch):
    with pytest.raises(InputError, match="is for one run of `exact`, not of match"):
        unolab.match("random", "random", rounds=2).export("game.efg")
    monkeypatch.setattr("unolab.experiments.exact.result.MAX_EXPORTED", 1000)
    with pytest.raises(InputError, match="12,913 nodes; the limit is 1,000"):
        result.export("game.efg")
    assert not Path("game.efg").exists()
