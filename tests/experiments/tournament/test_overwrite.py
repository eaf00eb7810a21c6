"""`--overwrite` keeps the cells that a change does not touch, and equals a fresh run."""

import shutil
from pathlib import Path

import pytest

import unolab
from support.folders import interrupted, write_trained
from unolab.experiments.framework.execution import runner
from unolab.experiments.tournament import fixed

pytestmark = pytest.mark.usefixtures("clean_imports", "no_report")

SOURCE = """
import pathlib, helper
class Base(Strategy):
    def score_color(self, view, color):
        return {base} * view.color_counts[color]
@register
class Child(Base):
    def score_card(self, view, card):
        return helper.worth(card)
@register
class Sibling(Base):
    def score_card(self, view, card):
        return {sibling} * card.rank
@register
class Reader(Strategy):
    def score_card(self, view, card):
        return int(pathlib.Path("taste.txt").read_text()) if view.hand_size > 90 else card.points
"""
STRATEGIES = ["child", "gaur-2p", "sibling", "reader", "keeper", "mine.json"]
CONFIG = {"strategies": STRATEGIES, "rounds": 12, "plugins": ["mine.py"]}


@pytest.fixture
def write(plugin):
    def write(base=1, sibling=1, helper=1, taste=1, trained=1, listed=1):
        plugin(SOURCE.format(base=base, sibling=sibling))
        Path("helper.py").write_text(f"def worth(card):\n    return {helper} * card.points\n")
        Path("taste.txt").write_text(str(taste))
        Path("listed.txt").write_text(str(listed))
        write_trained("mine.json", "heuristic", {"attack_at": 3 + trained})

    write()
    return write


@pytest.fixture
def played(monkeypatch):
    """The cells that are played, by name, apart from the checks of stored counts."""
    cells, count_submatrices, confirm = [], fixed.count_submatrices, runner.Runner.confirm

    def counting(config, lineup, trees, deals, by_cell):
        for rows, columns, _ in trees if deals else ():
            cells.extend((lineup.names[r], lineup.names[c]) for r in rows for c in columns)
        return count_submatrices(config, lineup, trees, deals, by_cell)

    def not_counting(*arguments):
        before = len(cells)
        confirm(*arguments)
        del cells[before:]

    monkeypatch.setattr(fixed, "count_submatrices", counting)
    monkeypatch.setattr(runner.Runner, "confirm", not_counting)
    return cells


def overwrite(config, played):
    """Run over `out`, compare with a fresh run, and return whose own cells were played."""
    played.clear()
    result = unolab.run(config, out="out", overwrite=True, jobs=1)
    anew = {row for row, column in played if row == column}
    assert all(anew.intersection(cell) for cell in played)
    fresh, timeless = unolab.run(config, jobs=1), {"simulation_seconds": 0}
    assert result.summary | timeless == fresh.summary | timeless
    assert result.mean_turns == fresh.mean_turns and result.payoffs.equals(fresh.payoffs)
    return anew


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edit", "touched"),
    [
        ("sibling", {"sibling"}),
        ("base", {"child", "sibling"}),
        ("helper", {"child"}),
        ("taste", {"reader"}),
        ("trained", {"mine.json"}),
        ("listed", {"child", "sibling", "reader", "mine.json"}),
    ],
)
def test_only_the_cells_that_an_edit_touches_are_played(write, played, edit, touched):
    config = CONFIG | {"data_files": ["listed.txt"]}
    unolab.run(config, out="out", jobs=1)
    write(**{edit: -1})
    assert overwrite(config, played) == touched


@pytest.mark.parametrize(
    "table", [{"players": 3, "rules": {"max_turns": 30}}, {"players": 4, "rules": {"teams": True}}]
)
def test_a_folder_can_lose_and_gain_strategies_again_and_again(played, table):
    config = table | {"strategies": ["keeper", "card-counter", "heuristic"], "rounds": 300}
    unolab.run(config, out="out")
    config["strategies"] = ["heuristic:steer=1", "card-counter", "heuristic"]
    assert overwrite(config, played) == {"heuristic:steer=1"}
    config["strategies"] = ["heuristic", "heuristic:steer=1"]
    assert overwrite(config, played) == set()
    config |= {"strategies": ["heuristic:steer=1"], "baseline": "keeper"}
    assert overwrite(config, played) == {"keeper"}
    assert len(overwrite(config | {"strategies": ["heuristic"], "seed": 2}, played)) == 2


@pytest.mark.slow
def test_an_unfinished_run_is_salvaged_and_so_is_its_salvage(write, played):
    interrupted(CONFIG, "out", steps=3)
    write(sibling=-1)
    interrupted(CONFIG, "out", steps=4, overwrite=True)
    write(sibling=-1, helper=-1)
    assert overwrite(CONFIG, played) == {"sibling", "child"}


def test_a_tally_that_has_only_totals_is_played_again(monkeypatch, played):
    monkeypatch.setattr(fixed, "MAX_BY_CELL", 2)
    config = {"strategies": ["keeper"], "rounds": 100}
    unolab.run(config, out="out")
    unolab.run(config, out="out", strategies=["keeper", "gaur-2p", "card-counter"])
    config["strategies"] = ["keeper", "card-counter"]
    assert overwrite(config, played) == {"card-counter"}


def test_an_older_folder_is_played_again(played):
    shutil.copytree(Path(__file__).parents[1] / "framework/stored/format-2/labels", "out")
    config = unolab.load("out").config.stored()
    assert len(overwrite(config | {"strategies": ["random"], "plugins": []}, played)) == 1


@pytest.mark.slow
def test_a_change_that_only_the_play_shows_keeps_nothing(write, played):
    source = Path("mine.py").read_text().replace("> 90", "> 0").replace('"taste.', '"taste" + ".')
    Path("mine.py").write_text(source.replace("read_text())", "read_text()) * card.rank"))
    unolab.run(CONFIG, out="out", jobs=1)
    Path("taste.txt").write_text("-1")
    assert len(overwrite(CONFIG | {"strategies": STRATEGIES[1:]}, played)) == 6
