"""What the last release wrote opens, resumes and extends with the same counts.

Each folder of `stored/format-2` was written from its `config.json`, with the plug-in beside the
folders. Its `checkpoint.npz` is of the same run, interrupted half way.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import unolab

pytestmark = pytest.mark.usefixtures("no_report")

STORED = Path(__file__).parents[1] / "stored/format-2"
NAMES = sorted(path.parent.name for path in STORED.glob("*/config.json"))
each_folder = pytest.mark.parametrize("name", NAMES)


@pytest.fixture(autouse=True)
def _released(here):
    shutil.copytree(STORED, here, dirs_exist_ok=True)


def finished(name):
    """Leave the finished run alone in its folder, and return its config."""
    Path(name, "checkpoint.npz").unlink()
    return json.loads(Path(name, "config.json").read_text())


def stored_counts(folder):
    """Read every tally's counts straight from the file, whatever they are filed under."""

    def values(name, array):
        """A tournament's folder once had two of its counts only as totals over the cells."""
        if name in ("turns", "seat_wins") and array.ndim > 2:
            array = array.sum(axis=(-2, -1)).reshape(len(array), -1)
        return array.tolist()

    def tallies(ledger):
        for tally in ledger["tallies"].values():
            named = {"deals": tally["deals"], **tally["counts"]}
            yield sorted((name, values(name, arrays[array])) for name, array in named.items())
        for part in ledger["parts"].values():
            yield from tallies(part)

    with np.load(Path(folder, "store.npz")) as arrays:
        return sorted(tallies(json.loads(arrays["manifest"].tobytes())["ledger"]), key=repr)


def run(config, out):
    """Run a config, and return the labels of what had to be played."""
    played = []
    unolab.run(config, out=out, jobs=1, progress=lambda label, *_: played.append(label))
    return played


@each_folder
def test_a_folder_opens_and_its_report_is_written_again(name):
    finished(name)
    before = json.loads(Path(name, "summary.json").read_text())
    unolab.report(name)
    after = json.loads(Path(name, "summary.json").read_text())
    assert after["format_version"] > before["format_version"]
    for key in ("rounds", "rounds_played", "mean_turns", "seed", "labels", "fingerprint"):
        assert after.get(key) == before.get(key)
    assert stored_counts(name) == stored_counts(STORED / name)


@each_folder
def test_a_finished_run_plays_nothing_again(name):
    assert run(finished(name), name) == []
    assert stored_counts(name) == stored_counts(STORED / name)


@each_folder
def test_a_checkpoint_resumes(name):
    Path("out").mkdir()
    shutil.copy(Path(name, "checkpoint.npz"), "out")
    config = finished(name)
    assert 0 < len(run(config, "out")) < len(run(config, "fresh"))
    assert stored_counts("out") == stored_counts(STORED / name)


@each_folder
def test_a_folder_extends(name):
    config = finished(name)
    if config.get("until_settled"):
        config["tolerance"] = 0.005
    else:
        config["test_rounds" if name == "cma" else "rounds"] = 600
    run(config, name)
    run(config, "fresh")
    assert stored_counts(name) == stored_counts("fresh")


@pytest.mark.parametrize("name", ["plug-in", "trained-file"])
def test_a_folder_extends_from_its_own_copies(name):
    run(finished(name) | {"rounds": 600}, "fresh")
    for original in ("thrifty.py", "worth.py", "taste.json", "trained.json"):
        Path(original).unlink()
    unolab.run(f"{name}/config.yaml", out=name, rounds=600)
    assert stored_counts(name) == stored_counts("fresh")


@pytest.mark.parametrize(
    ("file", "old", "new"), [("worth.py", "card.", "-card."), ("taste.json", "-60", "60")]
)
def test_an_edited_helper_or_data_file_is_noticed(file, old, new):
    Path(file).write_text(Path(file).read_text().replace(old, new))
    with pytest.raises(unolab.InputError, match=r"thrifty (may read, )?has changed"):
        run(finished("plug-in"), "plug-in")


def test_a_matchs_files_of_rounds_extend_without_overwrite():
    for out in ("match-files", "fresh"):
        files = {"records": f"{out}/rounds.csv", "cards": f"{out}/cards.parquet"}
        unolab.match("gaur-2p", "random", rounds=60, out=out, **files)
    for name in ("rounds.csv", "cards.parquet"):
        assert Path("match-files", name).read_bytes() == Path("fresh", name).read_bytes()
    assert not Path("match-files/.recorded.json").exists()


@pytest.mark.parametrize("folder", ["format-1/built-ins", "format-2/labels"])
def test_a_name_may_have_its_defaults_spelled_out(folder):
    result = unolab.load(STORED.parent / folder)
    assert result.win_rate("gaur-2p:steer=0") == result.win_rate("gaur-2p")
