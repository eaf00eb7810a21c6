"""A sweep's values keep their types, and its counts follow its runs whatever they are called."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import unolab
from support.folders import write_trained

pytestmark = pytest.mark.usefixtures("no_report")

MATCH = {"experiment": "match", "strategies": ["gaur-2p", "random"], "rounds": 64}
STORED = Path(__file__).parents[1] / "framework/stored"


def typed(values):
    return [(type(value), value) for value in values]


@pytest.mark.parametrize(
    ("key", "written", "values"),
    [
        ("rules.hand_size", "[12, 3, 05]", [12, 3, 5]),
        ("rounds", "[1e2, '1,000', 2_0]", [100, 1000, 20]),
        ("rules.stacking", "[Yes, false]", [True, False]),
        ("strategies.0.with.steer", "[-3, 10, 2]", [-3, 10, 2]),
        ("strategies.1.with.bluff", "[.5, 0.25]", [0.5, 0.25]),
        ("rules", "[official, {hand_size: 3}]", ["official", "hand_size=3"]),
        ("start.top", "[r4, g2]", ["r4", "g2"]),
    ],
)
def test_swept_values_are_as_they_were_typed(cli, key, written, values):
    Path("sweep.yaml").write_text(
        "experiment: match\nstrategies: [gaur-2p, bluffer]\nrounds: 20\n"
        f"sweep:\n  {key}: {written}\n"
    )
    summary = cli("run sweep.yaml --out out --json --jobs 1").json
    assert typed(row[key] for row in summary["rows"]) == typed(values)
    assert typed(run["settings"][key] for run in summary["runs"]) == typed(values)
    assert typed(pd.read_csv("out/results.csv")[key].tolist()) == typed(values)
    table = unolab.load("out").table
    assert typed(table.sort_values(key)[key].tolist()) == typed(sorted(values))
    from_python = unolab.run("sweep.yaml", settings={"sweep": {key: values[:1]}}, jobs=1)
    assert typed(from_python.table[key].tolist()) == typed(values[:1])


def test_nothing_is_null_and_a_word_stays_a_word(plugin):
    file = plugin("@register\ndef agent(view, card, code='', sizes=(1, 2)):\n    return 0")
    sweep = {
        "rules.target_score": [None, 30],
        "strategies.0.with.code": ["007"],
        "strategies.0.with.sizes": [(1, 200)],
    }
    config = MATCH | {"strategies": ["agent", "random"], "rounds": 2, "sweep": sweep}
    runs = unolab.run(config, plugins=file, jobs=1).summary["runs"]
    found = [list(run["settings"].values()) for run in runs]
    assert found == [[None, "007", "1 200"], [30, "007", "1 200"]]


def test_a_runs_own_rows_say_which_item_of_a_swept_list_they_have():
    config = {"experiment": "lengths", "hand_sizes": 3, "rounds": 4, "sweep": {"players": [[2, 3]]}}
    result = unolab.run(config, jobs=1)
    assert list(result.table["players"]) == [2, 3]
    assert [row[0] for row in result.sections()[0].table.rows] == ["2", "3"]


def played(config, out="out"):
    """Run a config, and return its result and whether it played any new deal."""
    labels = []
    result = unolab.run(config, out=out, jobs=1, progress=lambda label, *_: labels.append(label))
    return result, bool(labels)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"rules.hand_size": [3, 12]}, {"rules.hand_size": ["12", "03"]}),
        ({"rules.hand_size": [3, 12]}, {"rules": [{"hand_size": 12}, {"hand_size": 3}]}),
        ({"seed": [1, 2], "players": [2, 3]}, {"players": [3, 2], "seed": [1, 2]}),
        ({"strategies.0": ["gaur-2p"]}, {"strategies.0": [{"name": "gaur-2p", "label": "G"}]}),
    ],
)
def test_counts_follow_their_runs_into_any_order_or_spelling(here, before, after):
    played(MATCH | {"sweep": before})
    result, has_played = played(MATCH | {"sweep": after})
    assert not has_played
    pd.testing.assert_frame_equal(result.table, unolab.run(MATCH | {"sweep": after}, jobs=1).table)
    pd.testing.assert_frame_equal(result.table, unolab.load("out").table)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"rules.hand_size": [5]}, {"rules.hand_size": [3, 5, 7]}),
        ({"rounds": [200, 100]}, {"rounds": [200, 300]}),
        ({"baseline": ["keeper", "random"]}, {"baseline": ["random", "bluffer", "keeper"]}),
        (
            {"strategies": [["gaur-2p"], ["keeper"]]},
            {"strategies": [["keeper"], ["gaur-2p", "bluffer"]]},
        ),
    ],
)
def test_an_extended_sweep_equals_a_fresh_one(here, before, after):
    config = {"strategies": ["gaur-2p", "gaur-4p"], "rounds": 64}
    played(config | {"sweep": before})
    longer = config | {"rounds": 200, "sweep": after}
    pd.testing.assert_frame_equal(played(longer)[0].table, unolab.run(longer, jobs=1).table)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sweep": {"rules.hand_size": [3, 7]}}, "it has a run with rules.hand_size=12"),
        ({"rounds": 10}, "it has 64 rounds, more than 10"),
    ],
)
def test_a_run_whose_counts_would_be_lost_is_refused(here, change, message):
    config = MATCH | {"sweep": {"rules.hand_size": [3, 12]}}
    played(config)
    with pytest.raises(unolab.InputError, match=message):
        played(config | change)


def test_a_swept_trained_file_goes_by_its_name_and_travels_with_the_folder(here):
    write_trained("mine.json", "keeper", {"danger": 2})
    result, _ = played(MATCH | {"sweep": {"strategies.0": [str(here / "mine.json")]}})
    assert list(result.table["strategies.0"]) == list(result.table["strategy"]) == ["mine.json"]
    assert str(here) not in Path("out/config.yaml").read_text()
    Path("mine.json").unlink()
    assert not played("out/config.yaml")[1]


def test_an_earlier_releases_sweep_has_numbers_and_gains_values(here):
    [folder] = [
        path.parent for path in STORED.glob("*/*/config.json") if "rules.deck" in path.read_text()
    ]
    shutil.copytree(folder, "out", ignore=shutil.ignore_patterns("checkpoint.npz"))
    assert typed(unolab.load("out").table["rules.hand_size"].tolist()) == typed([3, 3, 12, 12])
    config = json.loads(Path("out/config.json").read_text())
    config["sweep"]["rules.hand_size"] = [12, 3]
    assert not played(config)[1]
    config["sweep"]["rules.hand_size"] = [5, 12, 3]
    pd.testing.assert_frame_equal(played(config)[0].table, unolab.run(config, jobs=1).table)


def test_the_headline_names_the_champions():
    config = {"rounds": 2000, "sweep": {"strategies": [["gaur-2p", "random"], ["keeper"]]}}
    result = unolab.run(config, jobs=1)
    assert "are gaur-2p (strategies=gaur-2p random) and keeper (strategies=keeper)." in repr(result)
    comparison = result.sections()[0]
    assert comparison.table.columns[1:3] == ["champion", "settled"]
    assert comparison.table.rows[0][1:3] == ["gaur-2p", "yes"]
    assert "champion is" in comparison.text and "self-play" not in comparison.text
    config = {"strategies": ["gaur-2p", "random"], "rounds": 2000, "sweep": {"seed": [1, 2]}}
    assert unolab.run(config, jobs=1).headline.endswith("The champion is always gaur-2p.")


def test_the_headline_of_matches_has_the_lowest_and_the_highest_win_rate():
    result = unolab.run(MATCH | {"sweep": {"players": [2, 6, 3]}}, jobs=1)
    high, low, _ = result.table["win_rate"]
    assert result.headline.endswith(f"from {low:.1%} (players=6) to {high:.1%} (players=2).")
