"""Stored counts are used only if they come from the strategies as they now play."""

import json
import re
import runpy
import shutil
from pathlib import Path

import pandas as pd
import pytest

import unolab
from support.folders import contents, interrupted
from unolab import InputError
from unolab.experiments.framework.execution import staleness
from unolab.strategies.framework.catalog.names import Catalog

pytestmark = pytest.mark.usefixtures("here", "no_report")

STORED = Path(__file__).parents[1] / "stored/format-1"
RELEASED = sorted(path for path in STORED.glob("*/*.npz") if path.with_name("config.json").exists())
# No hash can see the file that it reads, whose name it puts together.
READER = """
import functools, pathlib
@functools.cache
def taste():
    return int(pathlib.Path("taste" + ".txt").read_text())
@register
class Reader(Strategy):
    points: float = 0.5
    def score_card(self, view, card):
        return self.points * card.points + taste() * card.is_wild * {when}
@register
class Bystander(Strategy):
    def score_card(self, view, card):
        return card.rank
"""
MATCH = {"experiment": "match", "strategies": ["gaur-2p", "reader"], "rounds": 100}
TRAINING = {
    "strategy": "reader",
    "generations": 2,
    "rounds": 16,
    "test_rounds": 64,
    "population": 4,
}
GRADIENT = {"optimizer": "gradient", "strategy": "learned", "generations": 3, "rounds": 32}
KINDS = {
    "match": MATCH,
    "review": {"experiment": "review", "strategy": "reader", "advisor": "gaur-2p", "rounds": 128},
    "until-decided": MATCH | {"until_decided": True},
    "tournament": {"strategies": ["bystander", "reader"], "players": 3, "rounds": 60},
    "sweep": MATCH | {"sweep": {"strategies": [["random", "gaur-2p"], ["random", "reader"]]}},
    "lengths": {"experiment": "lengths", "strategies": ["random", "reader"], "rounds": 32},
    "draw-odds": {"experiment": "draw-odds", "strategy": "reader", "riffles": [1], "rounds": 32},
    "reproduce": {
        "experiment": "reproduce",
        "claims": ["ticket-to-ride", "draw-odds"],
        "settings": {"strategy": "reader", "rounds": 32},
    },
    "train": {"experiment": "train", **TRAINING},
    "psro": {
        "experiment": "psro",
        "strategies": "random",
        "steps": 1,
        "payoff_rounds": 64,
        **TRAINING,
    },
    "gradient": {"experiment": "train", "against": "reader", "test_rounds": 64, **GRADIENT},
}


def taste(value):
    Path("taste.txt").write_text(str(value))


def numbers(result):
    return result.table.to_csv()


def refused(config, cause, **options):
    before = contents("out")
    with pytest.raises(InputError, match=f": the play of {cause} has changed. Use --overwrite"):
        unolab.run(config, out="out", **options)
    assert contents("out") == before


@pytest.mark.parametrize(
    "finished", [True, pytest.param(False, marks=pytest.mark.slow)], ids=["finished", "unfinished"]
)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow
def test_a_changed_data_file_is_noticed_by_every_experiment(plugin, kind, finished):
    config = KINDS[kind] | {"plugins": plugin(READER.format(when=1))}
    taste(-100)
    calls = []
    first = unolab.run(config, out="out", jobs=1, progress=lambda *call: calls.append(call))
    if not finished:
        shutil.rmtree("out")
        interrupted(config, "out", steps=2 if kind == "gradient" else len(calls) - 9)
    shutil.copytree("out", "same")
    assert numbers(unolab.run(config, out="same")) == numbers(first)
    taste(100)
    refused(config, "reader")
    assert numbers(unolab.run(config, out="out", overwrite=True)) == numbers(unolab.run(config))


def test_a_change_in_a_late_part_is_refused_before_an_early_one_is_extended(plugin):
    config = KINDS["sweep"] | {"plugins": plugin(READER.format(when=1))}
    taste(-100)
    unolab.run(config, out="out")
    taste(100)
    labels = set()
    refused(config, "reader", rounds=200, progress=lambda label, *_: labels.add(label))
    assert not labels


def test_a_change_that_shows_only_against_its_opponents_is_found_by_replaying(plugin):
    # It holds back every Wild Draw Four, so among copies of itself it has none to challenge.
    source = READER.format(when=1) + (
        "@register\nclass Wary(Bystander):\n"
        "    def wants_to_challenge(self, view): return taste() > 0\n"
        "    def wants_to_keep(self, view, card): return card.rank == Rank.WILD_DRAW_FOUR\n"
    )
    config = {"strategies": ["bystander", "wary"], "rounds": 40, "plugins": plugin(source)}
    config |= {"rules": "official"}
    taste(-1)
    unolab.run(config, out="out")
    taste(1)
    digests = stored_digests("out")
    refused(config, "wary")
    unolab.run(config, out="other")
    assert stored_digests("other") == digests


def stored_digests(folder):
    return unolab.load(folder).ledger.digests


def test_a_built_in_is_judged_by_its_play(monkeypatch):
    config = {"strategies": ["card-counter", "keeper"], "rounds": 200}
    unolab.run(config, out="out")
    look_up, other = Catalog.__getitem__, {"keeper": unolab.Heuristic(steer=1)}
    monkeypatch.setattr(Catalog, "__getitem__", lambda c, name: other.get(name) or look_up(c, name))
    refused(config, "keeper")


LAZY = """
import functools, pathlib
HERE = pathlib.Path(__file__).parent
@functools.cache
def read(name):
    return int((HERE / name).read_text())
{}
@register
class Lazy(Strategy):
    {}
    def score_card(self, view, card):
        return {} if view.hand_size > 90 else card.points
@register
class Unrelated(Strategy):
    def score_card(self, view, card):
        return read("other.txt")
"""
RARELY = {"experiment": "match", "strategies": ["lazy", "random"], "rounds": 64}
WAYS_TO_READ = [
    ("", "", "read('taste.txt')"),
    ("", "sign = functools.cached_property(lambda self: read('taste.txt'))", "self.sign"),
    ("FILE = HERE / ('taste' + '.txt')", "", "read(FILE)"),
    ("", "file: str = 'taste.txt'", "read(self.file)"),
]


@pytest.mark.usefixtures("own_registry")
@pytest.mark.parametrize("as_script", [False, True], ids=["plug-in", "script"])
@pytest.mark.parametrize("way", WAYS_TO_READ)
def test_an_edit_to_data_that_is_read_late_and_rarely_is_refused(plugin, way, as_script):
    path = str(Path(plugin(LAZY.format(*way))).absolute())

    def play():
        lazy = runpy.run_path(path, run_name="__main__")["Lazy"] if as_script else "lazy"
        plugins = [] if as_script else [path]
        unolab.match(lazy, "random", rounds=8, plugins=plugins, out="out", jobs=1, interpret=True)

    taste(1)
    for other in "12":
        Path("other.txt").write_text(other)
        play()
    taste(2)
    with pytest.raises(InputError, match=r"the data in taste\.txt, which lazy may read, has"):
        play()


@pytest.mark.parametrize("folder", [".", "far"])
def test_a_checkpoint_is_refused_after_an_edit_to_such_data(plugin, folder):
    config = RARELY | {"plugins": plugin(LAZY.format(*WAYS_TO_READ[0]), "far/mine.py")}
    Path(folder, "taste.txt").write_text("1")
    interrupted(config, "out", steps=1)
    Path(folder, "taste.txt").write_text("2")
    with pytest.raises(InputError, match=r"unfinished run: the data in taste\.txt"):
        unolab.run(config, out="out")


def test_a_folder_is_extended_without_such_data_and_still_knows_it(plugin):
    config = RARELY | {"plugins": plugin(LAZY.format(*WAYS_TO_READ[0]))}
    taste(1)
    first = unolab.run(config, out="out", jobs=1)
    Path("taste.txt").unlink()
    assert unolab.run(config, jobs=1).summary["fingerprint"] == first.summary["fingerprint"]
    assert unolab.run("out/config.yaml", out="out", rounds=128, jobs=1).rounds == 128
    taste(2)
    with pytest.raises(InputError, match=r"the data in taste\.txt"):
        unolab.run(config, out="out", rounds=128)


def test_a_log_that_a_plug_in_writes_is_no_data(plugin):
    way = "with open('my.log', 'a') as log: log.write('.')", "", "0"
    config = RARELY | {"plugins": plugin(LAZY.format(*way))}
    assert numbers(unolab.run(config, out="out", jobs=1)) == numbers(unolab.run(config, out="out"))


def test_an_edited_trained_file_is_named():
    config = MATCH | {"strategies": ["mine.json", "random"]}
    stored = {"unolab_strategy_format": 1, "strategy": "heuristic"}
    Path("mine.json").write_text(json.dumps(stored | {"parameters": {"attack_at": 90}}))
    unolab.run(config, out="out")
    Path("mine.json").write_text(json.dumps(stored | {"parameters": {"attack_at": 91}}))
    with pytest.raises(InputError, match=r"the source of mine\.json has changed"):
        unolab.run(config, out="out")


def test_without_a_folder_nothing_is_checked(monkeypatch):
    monkeypatch.delattr(staleness.Probe, "digest")
    assert unolab.match("gaur-2p", "random", rounds=100).rounds == 100


def released(path):
    """The config of a store or checkpoint of format 1, which is now in `out`."""
    Path("out").mkdir()
    Path("out/.lock").touch()
    shutil.copy(path, "out")
    for name in ("thrifty.py", "taste.json"):
        shutil.copy(STORED / name, name)
    return json.loads(path.with_name("config.json").read_text())


def short(path):
    return f"{path.parent.name}-{path.stem}"


@pytest.mark.parametrize("path", RELEASED, ids=short)
def test_format_1_resumes_and_extends_with_the_same_numbers(path):
    config, labels = released(path), []
    unolab.run(config, out="out", jobs=1, progress=lambda label, *_: labels.append(label))
    assert not Path("out/checkpoint.npz").exists()
    assert bool(labels) == (path.stem == "checkpoint")
    if "generations" in config:
        assert "Playing generation 1" not in labels or config["experiment"] == "psro"
    extended = config | {"test_rounds" if "generations" in config else "rounds": 1000}
    as_released = pd.read_csv(path.with_name("results.csv")).select_dtypes("number")
    measured = [key for key in as_released if not re.search("low|high|error", key)]
    pd.testing.assert_frame_equal(pd.read_csv("out/results.csv")[measured], as_released[measured])
    assert numbers(unolab.run(extended, out="out")) == numbers(unolab.run(extended))


@pytest.mark.parametrize("path", [p for p in RELEASED if p.parent.name != "built-ins"], ids=short)
def test_format_1_is_refused_after_an_edit(path):
    config = released(path)
    Path("taste.json").write_text('{"wild": 60}')
    if (
        short(path) == "cma-checkpoint"
    ):  # It needs no refusal, since its generations are played again.
        assert numbers(unolab.run(config, out="out")) == numbers(unolab.run(config))
        return
    trained = {"cma": r"thrifty \(trained\) or thrifty", "psro": r"responses/step-1\.json"}
    refused(config, f"({trained.get(path.parent.name, 'learned or thrifty')}|thrifty)")
