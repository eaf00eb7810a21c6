"""A result folder runs, resumes and extends wherever it is sent, without the sender's files."""

import importlib
import os
import re
import runpy
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import unolab
from support.folders import contents, write_trained

FIRST = """
import json
from pathlib import Path
from tastes.wilds import WEIGHT
BONUS = json.loads((Path(__file__).parent / "data" / "bonus.json").read_text())
@register
def first(view, card):
    return WEIGHT * card.is_wild + BONUS * card.points
"""
SECOND = "@register\ndef second(view, card):\n    return {} * card.points\n"
PLAIN = "experiment: match\nplugins: [mine.py]\nstrategies: [second, random]\nrounds: 64\n"

pytestmark = pytest.mark.usefixtures("no_report")


@pytest.fixture(autouse=True)
def sender(here, clean_imports, monkeypatch):
    """At work in a folder that `sent` deletes."""
    (here / "sender").mkdir()
    monkeypatch.chdir(here / "sender")
    monkeypatch.setattr(sys, "dont_write_bytecode", False)


@pytest.fixture
def sent(here):
    def send(folder="out"):
        for path, content in contents(folder).items():
            assert str(here).encode() not in content, path
        shutil.move(folder, here / "unpacked")
        os.chdir(here)
        shutil.rmtree(here / "sender")
        return here / "unpacked"

    return send


def run(config, **options):
    return unolab.run(config, jobs=1, **options)


def numbers(result):
    return result.summary | {"simulation_seconds": 0}


def test_a_sent_folder_runs_resumes_and_extends(plugin, sent):
    Path("study/tastes").mkdir(parents=True)
    Path("study/data").mkdir()
    Path("study/tastes/wilds.py").write_text("from .base import WEIGHT")
    Path("study/tastes/base.py").write_text("WEIGHT = -90")
    Path("study/data/bonus.json").write_text("2")
    Path("study/private.py").write_text("")
    plugin(FIRST, "study/mine.py"), plugin(SECOND.format(-1), "other/mine.py")
    for folder, value in (("study", 1), ("other", 5)):
        write_trained(Path(folder, "trained.json"), "point-dumper", {"panic_at": value})
    Path("study/study.yaml").write_text(
        "plugins: [mine.py, ../other/mine.py]\nrounds: 200\ndata_files: data/bonus.json\n"
        "strategies: [first, second, {name: trained.json, label: Ours}, ../other/trained.json]"
    )
    played, longer = run("study/study.yaml", out="out"), run("study/study.yaml", rounds=400)
    assert Path(played.config.plugins[0]).is_absolute()
    folder = sent()
    assert not list(folder.rglob("private.py"))
    copies = {path: text for path, text in contents(folder).items() if "plugins" in str(path)}
    unolab.report(folder)
    assert copies.items() <= contents(folder).items()
    assert numbers(run(folder / "config.yaml", out="again")) == numbers(played)
    assert numbers(run("again/config.yaml", out=folder)) == numbers(played)
    os.chdir(folder)
    assert numbers(run("config.yaml", out=".", rounds=400)) == numbers(longer)
    assert copies.keys() <= contents(folder).keys() and not list(folder.rglob("*.pyc"))


@pytest.mark.parametrize("name", ["copies.json", "Copies.JSON"])
def test_a_data_file_with_the_name_of_the_manifest_is_refused(cli, plugin, name):
    Path(name).write_text("2")
    plugin(SECOND.format(1))
    ran = cli(f"match second random --plugin mine.py --data-file {name} --out out")
    assert ran.status == 2 and "rename your file" in ran.err and not Path("out").exists()


def names_in(folder):
    return {path.name for path in Path(folder).glob("plugins*/**/*") if path.is_file()}


@pytest.fixture
def with_secrets(plugin):
    """A plug-in that needs bonus.txt, and names other files in every way that we can think of."""
    for name in ("api_token.txt", "secrets.json", ".env", "keys.py", "account.py", "bonus.txt"):
        Path(name).write_text("2")
    Path("secrets.py").write_text("")  # Python's own module of that name is the one in use.
    importlib.import_module("secrets")
    write_trained(Path("weights.json"), "point-dumper", {"panic_at": 1})
    source = """
import pathlib, secrets
NAMED = "api_token.txt", "secrets.json", ".env", "keys.py", "weights.json"
BONUS = int(pathlib.Path(__file__).with_name("bonus.txt").read_text())
if __name__ == "__main__":
    import account
"""
    plugin(source + SECOND.format("BONUS"))
    Path("study.yaml").write_text(PLAIN)


def test_only_source_and_trained_files_are_copied_unasked(cli, with_secrets):
    note = " ".join(cli("run study.yaml --out out").err.split())
    assert names_in("out") == {"mine.py", "weights.json", "copies.json"}
    assert "Copied into the result folder: plugins/mine.py, plugins/weights.json." in note
    assert "would lack .env, api_token.txt, bonus.txt, keys.py, secrets.json: " in note


@pytest.mark.parametrize("way", ["key", "flag", "flag of match", "argument", "sweep"])
def test_data_is_copied_if_it_is_listed(cli, with_secrets, sent, way):
    if way == "argument":
        run("study.yaml", out="out", data_files="bonus.txt")
    elif way == "flag":
        cli("run study.yaml --out out --data-file bonus.txt")
    elif way == "flag of match":
        cli("match second random --rounds 64 --plugin mine.py --out out --data-file bonus.txt")
    else:
        sweep = "sweep: {seed: [1, 2]}" if way == "sweep" else ""
        Path("study.yaml").write_text(f"{PLAIN}data_files: [bonus.txt]\n{sweep}")
        cli("run study.yaml --out out")
    folder = sent()
    assert names_in(folder) == {"mine.py", "weights.json", "bonus.txt", "copies.json"}
    for config in folder.rglob("config.yaml"):
        assert cli(f"run {config} --out again --overwrite").status == 0
        assert names_in("again") == names_in(folder)


@pytest.mark.parametrize("entry", ["lost.txt", ".", "*.txt", "3", "large.bin"])
def test_data_that_cannot_be_copied_is_refused_before_the_play(cli, with_secrets, entry):
    with Path("large.bin").open("wb") as file:
        file.truncate(30_000_001)
    Path("study.yaml").write_text(f"{PLAIN}data_files: ['{entry}']")
    ran = cli("run study.yaml --out out")
    assert ran.status == 2 and "line 5: data_files: " in ran.err and not Path("out").exists()
    assert ("limit of 30,000,000" if entry == "large.bin" else "is not a file") in ran.err


def test_an_edit_to_listed_data_is_refused_though_no_sample_shows_it(cli, with_secrets):
    command = "run study.yaml --out out --data-file secrets.json"
    assert cli(command).status == cli(command).status == 0
    Path("secrets.json").write_text("3")
    assert "the data in secrets.json, which" in " ".join(cli(command).err.split())


def test_data_that_a_folder_already_holds_spreads_no_further(cli, with_secrets):
    """An earlier release copied all that a plug-in named, and its config has no `data_files`."""
    cli("run study.yaml --out old --data-file api_token.txt --data-file bonus.txt")
    config = Path("old/config.yaml")
    config.write_text(re.sub(r"data_files:.*\n(\s*- .*\n)*", "", config.read_text()))
    for _ in range(2):
        ran = cli("run old/config.yaml --out old --rounds 128")
        assert "holds plugins/api_token.txt, plugins/bonus.txt, which" in " ".join(ran.err.split())
    assert cli("run old/config.yaml --out new").status == 0
    assert "api_token.txt" in names_in("old") - names_in("new")
    assert cli("run study.yaml --out old --rounds 128").status == 0
    assert names_in("old") == names_in("new")


def test_a_helper_from_another_folder_is_named_as_lacking(cli, plugin):
    Path("far").mkdir()
    Path("far/afar.py").write_text("SIGN = 1")
    plugin(
        "import sys; sys.path.append('far'); import afar\n" + SECOND.format("afar.SIGN"), "p/a.py"
    )
    assert (
        "no copy of afar.py" in cli("match second random --plugin p/a.py --out out --rounds 9").err
    )


def test_a_sweep_and_each_of_its_runs_are_sent(plugin, sent):
    write_trained(Path("models/a.json"), "point-dumper", {"panic_at": 1})
    write_trained(Path("models/b.json"), "point-dumper", {"panic_at": 5})
    entries = ["second", str(Path("models/a.json").resolve())]
    config = {"strategies": entries, "rounds": 64, "sweep": {"baseline": ["./models/b.json"]}}
    played = run(config, plugins=plugin(SECOND.format(-1)), out="out")
    folder = sent()
    assert run(folder / "config.yaml", out=folder).table.equals(played.table)
    [inner], [its_result] = folder.glob("runs/*/config.yaml"), played.runs.values()
    assert run(inner).payoffs.equals(its_result.payoffs)


def test_a_network_from_python_is_sent(sent):
    policy = unolab.Policy.from_layers([(np.zeros((69, 231)), np.arange(69))])
    played = unolab.match(policy, "random", rounds=64, out="out", jobs=1)
    folder = sent()
    assert numbers(run(folder / "config.yaml", out=folder)) == numbers(played)


def test_no_edit_goes_unnoticed(cli, plugin):
    plugin(SECOND.format(-1))
    Path("study.yaml").write_text(PLAIN)
    assert cli("run study.yaml --out out").status == 0
    plugin(SECOND.format("-1 * 1"))
    assert "the source of second has changed" in cli("run study.yaml --out out").err
    for _ in range(2):
        assert "mine.py has changed since" in cli("run out/config.yaml --out out").err
    assert cli("run study.yaml --out out --overwrite").status == 0
    assert Path("out/plugins/mine.py").read_text() == Path("mine.py").read_text()

    plugin(SECOND.format(-1), "out/plugins/mine.py")
    assert "the source of second has changed" in cli("run out/config.yaml --out out").err
    assert "Lost or edited since the run in out: plugins/mine.py" in cli("report out").err
    assert "-1 * card" in Path("out/plugins/mine.py").read_text()


def test_copies_go_with_their_run_but_a_users_file_stays(cli, plugin):
    plugin(SECOND.format(-1))
    Path("study.yaml").write_text(PLAIN)
    cli("run study.yaml --out out")
    plugin(SECOND.format(-1).replace("second", "third"), "out/plugins/added.py")
    assert cli("run out/config.yaml --out out --plugin out/plugins/added.py").status == 0
    assert cli("match random gaur-2p --rounds 64 --out out --overwrite").status == 0
    assert [path.name for path in Path("out/plugins").iterdir()] == ["added.py"]


def test_an_imported_module_is_sent_unless_it_was_edited_since(plugin, sent, caplog, own_registry):
    sys.path.insert(0, str(Path(plugin(SECOND.format(-1), "imported.py")).resolve().parent))
    importlib.import_module("imported")
    played = unolab.match("second", "random", rounds=64, out="out", jobs=1)
    assert numbers(run("out/config.yaml", out="out")) == numbers(played)
    assert "no copy" not in caplog.text
    plugin(SECOND.format(1), "imported.py")
    unolab.match("second", "random", rounds=64, out="stale", jobs=1)
    assert "no copy of the strategy second" in caplog.text
    del sys.modules["imported"]
    own_registry()
    assert numbers(run(sent() / "config.yaml")) == numbers(played)


def test_a_scripts_class_is_never_taken_for_the_built_in_of_its_name(cli, plugin, caplog):
    Path("script.py").write_text("def keeper(view, card):\n    return -1 * card.points")
    keeper = runpy.run_path("script.py", run_name="__main__")["keeper"]
    unolab.match(keeper, "random", rounds=64, out="out", jobs=1)
    assert "no copy of the strategy keeper" in caplog.text
    assert "this folder has no copy of 'keeper'" in cli("run out/config.yaml").err
    mine = plugin(SECOND.format(-1).replace("second", "keeper"))
    assert cli(f"run out/config.yaml --out out --plugin {mine}").status == 0
    assert cli("run out/config.yaml").status == 0


def test_the_command_that_shows_a_failure_runs_there_too(cli, plugin, sent):
    write_trained(Path("a.json"), "point-dumper", {"panic_at": 1})
    source = "@register\ndef second(view, card):\n    return 1 // (view.rules.hand_size - 5)\n"
    unolab.match("second", "a.json", plugins=plugin(source), rounds=64, out="out", jobs=1)
    failed = cli(f"run {sent()}/config.yaml --set rules.hand_size=5").err
    assert "ZeroDivisionError" in cli(failed.partition("To see that deal: unolab")[2]).err


@pytest.mark.parametrize("text", ["", "[]", '{"unolab_copies_format": 2}', '{"trained": {"a": 1}}'])
def test_a_damaged_list_is_named(cli, text):
    Path("copies.json").write_text(text)
    Path("config.yaml").write_text("strategies: [random]\ncopied_files: copies.json")
    assert "line 2: copied_files: copies.json is damaged" in cli("run config.yaml").err
