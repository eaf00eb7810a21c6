"""A folder from before identities is judged by its copies, and keeps its hashed names."""

import json
import runpy
import shutil
from pathlib import Path

import pytest

import unolab

pytestmark = pytest.mark.usefixtures("no_report", "clean_imports")

STORED = Path(__file__).parents[1] / "stored"
RARE = "\n    def score_swap(self, view, seat):\n        return seat\n"  # No sample can show this.


def extend(name, config=None):
    config = config or json.loads(Path(name, "config.json").read_text())
    return unolab.run(config, out=name, rounds=600, jobs=1)


def append(file, text):
    Path(file).write_text(Path(file).read_text() + text)


@pytest.fixture(autouse=True)
def _released(here):
    shutil.copytree(STORED / "format-2", here, dirs_exist_ok=True)
    for checkpoint in here.glob("*/checkpoint.npz"):
        checkpoint.unlink()


def test_a_comment_or_an_unrelated_class_keeps_the_folder_valid(caplog):
    caplog.set_level("INFO", "unolab")
    append("thrifty.py", "# A comment.\nclass Other:\n    pass\n")
    append("worth.py", "def other(): pass\n")
    extend("plug-in")
    assert "Going on from" in caplog.text


@pytest.mark.parametrize("is_reported", [False, True])
@pytest.mark.parametrize("folder", ["", "plug-in/plugins/"], ids=["original", "copy"])
def test_an_edit_that_no_sample_shows_is_refused(folder, is_reported):
    if is_reported:  # That writes the store in the current format.
        unolab.report("plug-in")
    append(f"{folder}thrifty.py", RARE)
    with pytest.raises(unolab.InputError, match="the source of thrifty has changed"):
        extend("plug-in", folder and "plug-in/config.yaml")


def test_data_that_it_copied_is_compared_too():
    Path("taste.json").write_text(Path("taste.json").read_text().replace("{", '{"rare": 1, '))
    with pytest.raises(unolab.InputError, match=r"data in taste\.json, which .* has changed"):
        extend("plug-in")


@pytest.mark.parametrize("version", [1, 2])
def test_strategies_whose_parameters_are_objects_keep_their_counts(version, caplog):
    """Each folder holds 64 rounds that its release played between those of `holders.py`."""
    caplog.set_level("INFO", "unolab")
    strategies = runpy.run_path(str(STORED / "holders/holders.py"), run_name="__main__")[
        "STRATEGIES"
    ]
    shutil.copytree(STORED / f"holders/format-{version}", "out")
    with pytest.raises(unolab.InputError, match=r"the play of holder:held=.* has changed"):
        extend("out", {"strategies": [strategies[k] for k in (0, 1, 3, 2, 4)]})
    extended = extend("out", {"strategies": strategies})
    assert "Going on from" in caplog.text
    assert extended.payoffs.equals(extend("fresh", {"strategies": strategies}).payoffs)
