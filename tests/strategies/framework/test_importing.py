"""A plug-in and its modules play as they now stand on the disk, whoever imported them before."""

import importlib
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

import unolab

MINE = """
{top}
@register
class {name}(Strategy):
    def score_card(self, view, card):
        {late}
        return {weight} * card.is_wild
"""
CHILD = "from mine import Mine\n@register\nclass Child(Mine):\n    pass\n"
ON_PATH = "import sys; sys.path.insert(0, {!r}); from taste import WILD"

# Where the weight lies, and how the plug-in gets it.
WAYS = {
    "beside": ("p/taste.py", {"top": "from taste import WILD"}),
    "in a bare folder": (
        "p/lib/taste.py",
        {"top": "from lib import taste", "weight": "taste.WILD"},
    ),
    "late": ("p/taste.py", {"late": "from taste import WILD"}),
    "below, on the path": ("p/lib/taste.py", {"top": ON_PATH.format("p/lib")}),
    "elsewhere, on the path": ("far/taste.py", {"top": ON_PATH.format("far")}),
}


@pytest.fixture(autouse=True, params=[False, True], ids=["with bytecode", "without"])
def notebook(request, clean_imports, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", request.param)


def mine(name="Mine", top="", late="", weight="WILD"):
    return MINE.format(name=name, top=top, late=late, weight=weight)


def save(path, text):
    """A second after the last time."""
    path = Path(path)
    before = path.stat().st_mtime if path.exists() else 1e9
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    os.utime(path, (before + 1, before + 1))


def imported(name, folder):
    sys.path.insert(0, str(Path(folder).resolve()))
    importlib.invalidate_caches()
    return importlib.import_module(name)


def rate(strategy, plugins=(), **options):
    options = {"jobs": 1} | options
    return unolab.match(strategy, "random", rounds=200, plugins=plugins, **options).win_rates[0]


@cache
def expected(wild):
    return rate(lambda view, card, wild=wild: wild * card.is_wild)


def test_the_weight_shows_in_the_rate():
    assert expected(-1) != expected(1)


@pytest.mark.parametrize("way", WAYS)
def test_an_edited_helper_plays(plugin, way):
    helper, how = WAYS[way]
    plugin(mine(**how), "p/mine.py")
    for wild in (-1, 1, -1):
        save(helper, f"WILD = {wild:+}")
        assert rate("mine", "p/mine.py") == expected(wild)


def test_an_edit_within_the_same_second_plays(plugin):
    plugin(mine(top="from taste import WILD"))
    for wild in (-1, 1):
        Path("taste.py").write_text(f"WILD = {wild:+}")
        os.utime("taste.py", (1e9, 1e9))
        assert rate("mine", "mine.py") == expected(wild)


@pytest.mark.parametrize("runs_before", [0, 1])
def test_a_helper_that_the_script_imported_is_read_again(plugin, runs_before):
    plugin(mine(top="from taste import WILD"))
    save("taste.py", "from flavor import WILD"), save("flavor.py", "WILD = -1")
    taste = imported("taste", ".")
    for _ in range(runs_before):
        assert rate("mine", "mine.py") == expected(-1)
    save("flavor.py", "WILD = +1")
    assert rate("mine", "mine.py") == expected(1)
    assert sys.modules["taste"] is taste


def test_a_helper_that_the_script_imported_reads_an_edited_data_file(plugin):
    plugin(mine(top="from taste import WILD"))
    save("taste.py", "from pathlib import Path\nWILD = int(Path('wild.txt').read_text())")
    for wild in (-1, 1):
        save("wild.txt", str(wild))
        imported("taste", ".")
        assert rate("mine", "mine.py") == expected(wild)


@pytest.mark.parametrize("is_unolab_first", [False, True])
@pytest.mark.parametrize("edited", ["taste.py", "wild.txt", None])
@pytest.mark.slow
def test_an_edit_between_a_scripts_import_and_its_first_run_is_refused(
    plugin, no_report, edited, is_unolab_first
):
    plugin(mine(top="import taste", weight="(taste.WILD if view.hand_size > 90 else 1)"))
    Path("wild.txt").write_text("11")
    Path("taste.py").write_text("WILD = 11 * int(open('wild.txt').read())")
    rate("mine", "mine.py", out="out")
    script = f"""
{"from unolab import register" if is_unolab_first else ""}
import pathlib, taste
if {edited!r}:
    file = pathlib.Path({edited!r})
    file.write_text(file.read_text().replace("11", "22"))
import unolab
unolab.match("mine", "random", rounds=200, plugins="mine.py", out="out", jobs=1)
"""
    flags = ["-B"] if sys.dont_write_bytecode else []
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    command = [sys.executable, *flags, "-c", script]
    ran = subprocess.run(command, capture_output=True, text=True, env=environment)
    err = ran.stderr
    assert ran.returncode == bool(edited), err
    assert ("the source of mine has changed" in err) == ("run again" in err) == bool(edited), err


def test_what_is_hashed_and_copied_is_what_plays(plugin, no_report):
    edit = "import pathlib; pathlib.Path('taste.py').write_text('WILD = +1')"
    plugin(mine(top=f"import taste\nif taste.WILD < 0: {edit}", weight="taste.WILD"))
    save("taste.py", "WILD = -1")
    assert rate("mine", "mine.py", out="out") == expected(-1)
    assert Path("out/plugins/taste.py").read_text() == "WILD = -1"
    with pytest.raises(unolab.InputError, match="the source of mine has changed"):
        rate("mine", "mine.py", out="out")


def test_what_the_script_has_set_in_an_unedited_helper_counts(plugin):
    plugin(mine(top="import taste", weight="taste.WILD"))
    save("taste.py", "WILD = 0")
    taste = imported("taste", ".")
    for taste.WILD in (-1, 1):
        assert rate("mine", "mine.py") == expected(taste.WILD)
    save("taste.py", "WILD = 2")
    importlib.reload(taste).WILD = -1
    assert rate("mine", "mine.py") == expected(-1)


@pytest.mark.parametrize("importer", ["the script", "another plug-in"])
def test_an_edited_plug_in_plays_though_it_was_imported(plugin, importer):
    plugin(mine(weight=-1))
    if importer == "the script":
        imported("mine", ".")
    else:
        assert rate("child", plugin(CHILD, "child.py")) == expected(-1)
    plugin(mine(weight="+1"))
    assert rate("mine", "mine.py") == expected(1)


@pytest.mark.parametrize("order", [1, -1])
def test_one_plug_in_may_import_another(plugin, order):
    plugins = [plugin(mine(weight=-1)), plugin(CHILD, "child.py")][::order]
    assert rate("mine", plugins) == rate("child", plugins) == expected(-1)


def test_two_files_of_one_name_are_still_two(plugin):
    plugins = [plugin(mine(weight=wild), f"{wild}/mine.py") for wild in (-1, 1)]
    with pytest.raises(unolab.StrategyError, match="duplicate name"):
        unolab.list_strategies(plugins=plugins)


def test_the_helper_beside_it_plays_and_not_the_scripts_of_that_name(plugin):
    plugin(mine(top="import taste", weight="taste.WILD"), "p/mine.py")
    save("p/taste.py", "WILD = -1"), save("taste.py", "WILD = 1")
    taste = imported("taste", ".")
    assert rate("mine", "p/mine.py") == expected(-1)
    assert sys.modules["taste"] is taste and taste.WILD == 1


def test_a_late_import_that_would_give_another_folders_helper_is_refused(plugin):
    for name, wild in (("A", -1), ("B", 1)):
        plugin(mine(name, late="from taste import WILD"), f"{name}/mine.py")
        save(f"{name}/taste.py", f"WILD = {wild}")
    assert rate("a", ["A/mine.py", "B/mine.py"]) == expected(-1)
    with pytest.raises(unolab.StrategyError, match=r"line 5: .*A.taste\.py.* top of the file"):
        rate("b", ["A/mine.py", "B/mine.py"])


@pytest.mark.slow
def test_worker_processes_play_an_edit_of_a_late_import(plugin, monkeypatch):
    monkeypatch.setattr("unolab.experiments.framework.execution.runner.WORTH_PROCESSES", 0)
    plugin(mine(late="from taste import WILD"))
    for wild in (-1, 1):
        save("taste.py", f"WILD = {wild:+}")
        assert rate("mine", "mine.py", jobs=2) == expected(wild)


def test_a_functions_new_default_plays():
    def weighted(view, card, wild=-1):
        return wild * card.is_wild

    assert rate(weighted) == expected(-1)
    weighted.__defaults__ = (1,)  # as a notebook's autoreload does it
    assert rate(weighted) == expected(1)


def test_a_default_that_is_set_on_a_class_gets_a_warning(caplog):
    class Weighted(unolab.Strategy):
        wild: int = -1

        def score_card(self, view, card):
            return self.wild * card.is_wild

    rate(Weighted)
    assert not caplog.messages
    Weighted.wild = 1
    assert rate(Weighted) == expected(-1)
    assert "wild was set to 1 on the class, but its default is still -1" in caplog.text
