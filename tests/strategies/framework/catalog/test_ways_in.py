"""Plug-in files, entry points, scripts and the strategies folder; and what names mean."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import unolab
from support.processes import start
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.checks.contract import check_contract

# Written from the paper's description, without Heuristic.
COPY_OF_GAUR = """
@register
class Copy(Strategy):
    def score_card(self, view, card):
        score = -100 * card.is_wild + 10 * card.is_action
        if view.next_hand_size <= 2:
            if card.rank in (Rank.DRAW_TWO, Rank.WILD_DRAW_FOUR):
                score += 300
            elif card.rank == Rank.SKIP or (card.rank == Rank.REVERSE and view.players == 2):
                score += 250
        return score
"""
INTERPRETED = """
WORTH = {"wild": -1, "colored": 1}
class Slow(Strategy):
    def score_card(self, view, card):
        return WORTH["wild" if card.is_wild else "colored"]
"""
SAME_AS_SLOW = "hold-neutral-best-calm-drift"


def test_a_copy_of_the_champion_scores_exactly_what_it_scores(plugin):
    config = {"strategies": [{"family": "gaur"}, "copy"], "rounds": 600}
    payoffs = unolab.run(config, plugins=[plugin(COPY_OF_GAUR)], jobs=2).payoffs
    assert payoffs.loc["copy", "hold-first-best-attack-drift"] == 0.5
    assert (payoffs.loc["copy"] == payoffs.loc["hold-first-best-attack-drift"]).all()


def test_an_edited_plugin_or_helper_takes_effect(cli, plugin):
    plugin("import a_helper\n@register\nclass Mine(Heuristic):\n    best_color: bool = a_helper.ON")
    rates = []
    for value in (False, True):
        plugin(f"ON = {value}", "a_helper.py")
        rates.append(
            cli("match mine random --plugin mine.py --rounds 2000 --json").json["win_rates"]
        )
    assert rates[0][0]["estimate"] == 0.5 < rates[1][0]["low"]


def test_worker_processes_get_a_plugin_and_the_module_beside_it(cli, plugin, monkeypatch):
    monkeypatch.setattr("unolab.experiments.framework.execution.runner.WORTH_PROCESSES", 0)
    plugin(INTERPRETED, "my folder/beside_the_plugin.py")
    path = plugin(
        "import beside_the_plugin\n@register\nclass Mine(beside_the_plugin.Slow): pass",
        "my folder/é.py",
    )
    ours = cli("match mine random --rounds 500 --jobs 2 --json --plugin", path).json
    theirs = cli(f"match {SAME_AS_SLOW} random --rounds 500 --json").json
    assert ours["win_rates"] == theirs["win_rates"]


def test_worker_processes_get_a_helper_that_is_used_as_a_module(cli, plugin, monkeypatch):
    monkeypatch.setattr("unolab.experiments.framework.execution.runner.WORTH_PROCESSES", 0)
    plugin("WORTH = {'wild': -1, 'colored': 1}", "used_as_a_module.py")
    source = INTERPRETED.replace("WORTH[", "used_as_a_module.WORTH[")
    plugin(f"import used_as_a_module\n{source}register(Slow)")
    ours = cli("match slow random --rounds 500 --jobs 2 --json --interpret --plugin mine.py").json
    theirs = cli(f"match {SAME_AS_SLOW} random --rounds 500 --json").json
    assert ours["win_rates"] == theirs["win_rates"]


def test_a_class_in_a_script_plays_on_two_processes(plugin):
    plugin(
        INTERPRETED
        + "import unolab.experiments.framework.execution.runner as runner\n"
        + "runner.WORTH_PROCESSES = 0\n"
        + "print(match(Slow(), 'random', rounds=500, jobs=2).win_rates[0].estimate)"
    )
    ran = subprocess.run([sys.executable, "mine.py"], capture_output=True, text=True, check=True)
    assert (
        float(ran.stdout) == unolab.match(SAME_AS_SLOW, "random", rounds=500).win_rates[0].estimate
    )


@pytest.mark.parametrize(
    "source", ["class Theirs(Heuristic):\n    steer: int = 1", "def Theirs(view, card): return 1"]
)
def test_an_installed_package_adds_strategies_by_entry_point(plugin, here, source):
    plugin(source, "site/their_package.py")
    info = here / "site/their_package-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: their-package\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[unolab.strategies]\ntheirs = their_package:Theirs\n")
    environment = os.environ | {"PYTHONPATH": str(here / "site")}
    out, err = start("match", "theirs", "random", "--jobs", 2, env=environment).communicate()
    assert "theirs wins" in out, err


def test_every_file_in_the_strategies_folder_is_registered():
    modules = {type(entry.strategy).__module__.split(".")[2] for entry in built_in()}
    files = {path.stem for path in Path(unolab.strategies.__path__[0]).iterdir()}
    assert modules == files - {"__init__", "__pycache__", "framework", "networks"}


def test_a_users_copy_of_a_built_in_is_checked_hashed_and_copied(here):
    """It lies in `strategies/` beside the original, and still has that one's `__built_in__`."""
    source = Path(unolab.strategies.__path__[0], "point_dumper.py").read_text()
    source = source.replace("PointDumper", "Mine")
    add_folder = f"import unolab.strategies as s; s.__path__.append({str(here)!r})"

    def play(text):
        Path("mine.py").write_text(text)
        command = ["match", "mine", "random", "--rounds", 8, "--out", "out", "--jobs", 1]
        return " ".join(start(*command, first=add_folder).communicate()[1].split())

    assert "Copied into the result folder: plugins/mine.py" in play(source)
    assert "the source of mine has changed" in play(source + "    UNUSED = 1\n")
    impure = "    def score_color(self, view, color):\n        global kept\n        return 0\n"
    Path("out").rename("earlier")
    assert "keeps state" in play(source + impure)


def built_in():
    return [entry for entry in Catalog().entries if entry.origin.startswith("unolab.")]


@pytest.mark.parametrize("entry", built_in(), ids=lambda entry: entry.name)
def test_everything_registered_keeps_the_contract_and_compiles(entry):
    clauses = check_contract(entry.name, entry.strategy, positions=600 if entry.is_class else 60)
    assert [clause for clause in clauses if not clause.passed] == []
    assert clauses[-1].detail.startswith("it compiled")
    assert entry.description


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("heuristic", "loose-neutral-random-calm-drift"),
        ("Gaur_2P", "hold-first-best-attack-drift"),
        ("gaur-2p:steer=3", "hold-first-best-attack-steer"),
        ("heuristic:attack_at=3:Hold-Wilds=yes", "heuristic:hold_wilds=true:attack_at=3"),
        ("heuristic:best_colour=on", "loose-neutral-best-calm-drift"),
        ("ColourTracker:weight=6.0:fade=5e-1", "color-tracker:fade=0.5"),
    ],
)
def test_a_strategy_has_one_name_which_can_be_typed_back(typed, canonical):
    catalog = Catalog()
    assert catalog.name(typed) == canonical == catalog.name(canonical)


def test_new_writes_a_strategy_that_passes_its_check(cli, here):
    assert cli("new MyIdea --json").json == {"name": "my-idea", "file": "my_idea.py"}
    (checkup,) = cli("check my_idea.py --rounds 4000 --json").json["strategies"]
    assert checkup["passed"]
    assert checkup["compiled"]
    assert checkup["win_rates"]["random"]["low"] > 0.5 > checkup["win_rates"]["gaur-2p"]["high"]
    (here / "my_idea.py").write_text("edited")
    assert cli("new my-idea").status == cli("new random").status == cli("new 9").status == 2
    assert (here / "my_idea.py").read_text() == "edited"
