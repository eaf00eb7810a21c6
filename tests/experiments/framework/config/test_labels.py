"""A label or a typed alias is a strategy's one name in a result, and changes no count."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import unolab
from unolab.experiments.framework.loading import plan
from unolab.experiments.framework.storage.ledger import Tally
from unolab.extending import Runner

CHAMPION = "hold-first-best-attack-drift"
GRID = {"name": "point-dumper", "grid": {"panic_at": [1, 5]}, "label": "Dumper {panic_at}"}
ONE, FIVE = "point-dumper:panic_at=1", "point-dumper:panic_at=5"
STORED = Path(__file__).parents[1] / "stored/format-1"


def labels(*entries, **keys):
    return plan({"strategies": list(entries), **keys}).config.naming.labels


@pytest.fixture
def no_play(monkeypatch):
    """Call it, and from then on only a sample that checks stored counts may be played."""
    tally = Runner.tally

    def stored(runner, key, job, deals, *more):
        assert not runner.ledger.tallies.get(key, Tally()).lacks(deals)
        return tally(runner, key, job, deals, *more)

    return lambda: monkeypatch.setattr(Runner, "tally", stored)


@pytest.mark.parametrize(
    ("template", "label"),
    [
        ("Steer {steer:.2f}, {Attack-At:03d}", "Steer 3.00, 002"),
        ("{hold_wilds} {hold_wilds:>6}", "true   true"),
        ("{{steer}} {{{steer}}}", "{steer} {3}"),
        (" 囤牌 é ", "囤牌 é"),
        (7, "7"),
        ("Gaur-4p", "Gaur-4p"),
        ("Expert", "Expert"),
    ],
)
def test_a_label_is_filled_in(template, label):
    assert list(labels({"name": "gaur-4p", "label": template}).values()) == [label]


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ([GRID | {"label": "{panic}"}], "unknown parameter 'panic'. Did you mean panic_at"),
        ([GRID | {"label": "{panic_at.real}"}], "unknown parameter"),
        ([GRID | {"label": "{}"}], "unknown parameter ''"),
        ([GRID | {"label": "a { b"}], "lone brace"),
        ([GRID | {"label": "{panic_at:q}"}], "does not suit panic_at = 1"),
        ([GRID | {"label": "{panic_at:9999999999}"}], "wider than the limit"),
        ([GRID | {"label": {"panic_at": None}}], "in quotes"),
        ([GRID | {"label": "Dumper"}], "both labelled 'Dumper'"),
        ([GRID, {"name": ONE, "label": "Other"}], "two labels"),
        ([GRID | {"label": " "}], "empty"),
        ([GRID | {"label": None}], "empty"),
        ([GRID | {"label": "x" * 81}], "the limit is 80"),
        ([GRID | {"label": "a\nb"}], "control characters"),
        ([GRID | {"label": "\x1b[31m"}], "control characters"),
        ([GRID | {"label": "a\u202eb"}], "control characters"),
        (["gaur-2p", {"name": ONE, "label": "Gaur 2P"}], f"is a name of {CHAMPION}"),
        ([{"name": ONE, "label": "keeper"}, "keeper"], "is a name of keeper"),
        ([{"name": ONE, "label": "Random"}], "which also plays"),
    ],
)
def test_a_bad_label_is_refused(entries, message):
    with pytest.raises(unolab.InputError, match=message):
        labels(*entries)


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"until_settled": True},
        {"players": 3},
        {"players": 3, "tables": "all"},
        {"players": 3, "until_settled": True},
    ],
    ids=str,
)
def test_a_tournament_shows_labels_and_takes_them(keys):
    config = {"strategies": [GRID, "gaur-2p"], "baseline": "Dumper 1", "rounds": 600}
    result = unolab.run(config | keys, jobs=1)
    assert result.baseline == "Dumper 1"
    assert list(result.payoffs) == result.strategies == ["Dumper 1", "Dumper 5", "gaur-2p"]
    assert result.win_rate("Dumper 5", "gaur-2p") == result.win_rate(FIVE, CHAMPION)
    assert result.difference("Dumper 5", "Dumper 1") == result.difference(FIVE, ONE)
    matrix = result.matrix()
    assert list(matrix) == list(matrix.index) == list(result.ranking["label"])
    assert matrix.loc["Dumper 5", "gaur-2p"] == pytest.approx(
        result.win_rate(FIVE, CHAMPION).estimate
    )
    assert result.matrix(top=2).equals(matrix.iloc[:2, :2])
    shown = repr([(each.text, each.table) for each in result.sections()]) + result.headline
    assert "Dumper 5" in shown and "panic_at=" not in shown
    assert result.summary["labels"] == {ONE: "Dumper 1", FIVE: "Dumper 5"}
    with pytest.raises(unolab.InputError, match="top must be at least 1"):
        result.matrix(top=0)


@pytest.mark.parametrize(
    "config",
    [
        {"experiment": "match", "strategies": [GRID]},
        {"experiment": "lengths", "strategies": [GRID], "players": 2},
        {"experiment": "train", "strategy": "point-dumper", "against": GRID}
        | {"generations": 1, "test_rounds": 64},
    ],
    ids=lambda config: config["experiment"],
)
def test_other_kinds_show_labels(config):
    result = unolab.run(config | {"rounds": 64}, jobs=1)
    shown = repr([each.table for each in result.sections()]) + repr(result.overview())
    assert "Dumper 1" in result.headline and "Dumper 5" in shown and "panic_at=" not in shown


TYPED = [{"name": ONE, "label": "Dumper"}, "gaur-2p", "random"]
SIZES = {"strategies": TYPED, "players": 2, "hand_sizes": 5}
TRAINING = {"generations": 1, "test_rounds": 32}


@pytest.mark.parametrize(
    "config",
    [
        {"strategies": TYPED},
        {"strategies": TYPED, "until_settled": True, "rounds": 3000, "tolerance": 0.03},
        {"strategies": TYPED, "players": 3, "until_settled": True, "rounds": 3000},
        {"strategies": TYPED, "players": 3, "tables": "all"},
        {"strategies": TYPED, "sweep": {"baseline": ["gaur-4p", ONE]}},
        {"experiment": "match", "strategies": TYPED},
        {"experiment": "lengths", **SIZES},
        {"experiment": "large-hands", **SIZES},
        {"experiment": "endgame", **SIZES},
        {"experiment": "draw-odds", "strategy": "gaur-2p", "riffles": [1]},
        {"experiment": "train", "strategy": TYPED[0], "against": TYPED[1:], **TRAINING},
        {"experiment": "psro", "strategy": "point-dumper", "strategies": TYPED, **TRAINING}
        | {"steps": 1, "payoff_rounds": 32},
    ],
    ids=lambda config: config.get("experiment", "tournament"),
)
def test_no_kind_of_result_shows_a_second_name(here, no_report, config):
    unolab.run({"rounds": 32} | config, out="out", jobs=1)
    result = unolab.load("out")
    texts = [path.read_text() for path in Path("out").rglob("*.csv")]
    texts.append(re.sub(r'"labels": {.*?}', "", json.dumps(result.summary)))
    texts.append(repr([(each.text, each.table) for each in result.sections()]))
    assert not re.findall(r"\S*(?:-attack-|-calm-|panic_at=1)\S*", " ".join(texts))


def test_members_of_a_family_keep_their_five_words():
    result = unolab.run({"strategies": [{"family": "gaur"}], "rounds": 4000}, jobs=1)
    assert not {"gaur-2p", "random"} & {*result.ranking["strategy"], result.baseline}
    assert "loose-neutral-random-calm-drift (random)" in result.headline
    frequencies = result.certificate.support_frequency
    assert frequencies["gaur-2p"] == dict(frequencies)[CHAMPION]
    assert result.equilibrium.get("gaur-2p", 0) == dict(result.equilibrium)[CHAMPION]


def test_every_alias_is_a_name(plugin):
    mine = plugin(
        "@register(aliases=['one', 'two'])\ndef mine(view, card):\n    return card.points"
    )
    result = unolab.run({"strategies": ["mine", "random"], "rounds": 64}, plugins=mine, jobs=1)
    assert result.win_rate("two") == result.win_rate("one") == result.win_rate("mine")
    assert "label" not in result.ranking and "labels" not in result.summary


def test_a_label_replays_nothing_and_stays_text(cli, no_report, no_play):
    def run(label):
        entry = {"name": ONE} | ({"label": label} if label else {})
        return unolab.run({"strategies": [entry, "random"], "rounds": 200}, out="out", jobs=1)

    first = run(None).summary
    no_play()
    run("Early")
    run("=[red]<b>{{x}}")
    assert "=[red]<b>{x}" in cli("report out").out
    assert "'=[red]<b>{x}" in list(pd.read_csv("out/results.csv")["label"])
    assert "&lt;b&gt;" in unolab.load("out")._repr_html_()
    assert cli("run out/config.yaml --out out --json").json["labels"] == {ONE: "=[red]<b>{x}"}
    assert run(None).summary == first == json.loads(Path("out/summary.json").read_text())


def test_a_released_folder_takes_labels(here, no_report, no_play):
    shutil.copytree(STORED / "tournament", "out")
    before = unolab.load("out")
    assert CHAMPION in before.matrix() and "gaur-2p" in before.equilibrium
    entries = [{"name": name, "label": f"No. {i}"} for i, name in enumerate(before.strategies)]
    no_play()
    unolab.run(before.config.stored(), strategies=entries, out="out", jobs=1)
    after = unolab.load("out")
    assert (
        after.payoffs.to_numpy() == before.payoffs.to_numpy()
    ).all() and "No. 0" in after.matrix()


def test_a_sweep_replays_nothing_for_a_label(here, no_report, no_play):
    def run(word):
        mine = {"name": "point-dumper", "label": f"{word} {{panic_at}}"}
        sweep = {
            "strategies.0.with.panic_at": [1, 5],
            "baseline": [{"name": "keeper", "label": f"{word} keeper"}, f"{word} champion"],
        }
        entries = [mine, {"name": "gaur-2p", "label": f"{word} champion"}]
        return unolab.run({"strategies": entries, "rounds": 64, "sweep": sweep}, out="out", jobs=1)

    run("Old")
    no_play()
    assert list(run("New").table["baseline"]) == ["New keeper", "New champion"] * 2
    again = unolab.run("out/config.yaml", out="out", jobs=1)
    assert "New 5" in list(again.runs.values())[-1].matrix()


def test_a_result_knows_a_name_with_its_defaults_spelled_out():
    entry = {"name": "keeper", "grid": {"danger": [2, 3], "finish": [2, 5]}}
    result = unolab.run({"strategies": [entry], "rounds": 200, "rules": "official"}, jobs=1)
    for typed, name in {"danger=3": "", "finish=5:danger=3": ":finish=5"}.items():
        assert result.win_rate(f"keeper:{typed}", "random") == result.win_rate(
            f"keeper{name}", "random"
        )
    with pytest.raises(unolab.InputError, match="unknown strategy"):
        result.win_rate("keeper:danger=4")
