"""A result folder changes all at once or not at all."""

import errno
import os
import shutil
from itertools import count
from pathlib import Path

import pytest

import unolab
from support.folders import contents

pytestmark = pytest.mark.usefixtures("here", "no_report")

MATCH = {"experiment": "match", "strategies": ["gaur-2p", "random"], "rounds": 100}
SWEEP = MATCH | {"sweep": {"seed": [1]}}
CHANGES = {
    "extending": (MATCH, MATCH | {"rounds": 200}, False),
    "more files": (MATCH, SWEEP, True),
    "fewer files": (SWEEP, MATCH, True),
}


def visible(folder):
    found = {str(path.relative_to(folder)): data for path, data in contents(folder).items()}
    return {name: data for name, data in found.items() if name[0] != "." and "checkp" not in name}


def begin(config):
    unolab.run(config, out="out")
    Path("out/runs").mkdir(exist_ok=True)
    Path("out/runs/notes.txt").write_text("mine")
    return visible("out")


@pytest.mark.parametrize("call", ["fsync", "replace"])
@pytest.mark.parametrize("change", CHANGES)
def test_a_full_disk_leaves_the_folder_as_it_was(monkeypatch, change, call):
    first, second, overwrite = CHANGES[change]
    before, real = begin(first), getattr(os, call)
    for failing in count():
        calls = count()

        def fill_up(*arguments, calls=calls, failing=failing):
            if next(calls) == failing:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return real(*arguments)

        Path("out/checkpoint.npz").unlink(missing_ok=True)
        monkeypatch.setattr(os, call, fill_up)
        try:
            result = unolab.run(second, out="out", overwrite=overwrite)
            break
        except unolab.InputError as error:
            message = str(error)
        assert "No space left" in message
        assert visible("out") == before
        assert not Path("out/.publishing").exists()
    assert failing > 4
    assert visible("out").keys() == {*dict(result.files()), "store.npz", "runs/notes.txt"}


@pytest.mark.parametrize("change", CHANGES)
def test_a_kill_never_mixes_two_runs_and_the_next_command_undoes_it(monkeypatch, change):
    first, second, overwrite = CHANGES[change]
    before, replace, killed = begin(first), os.replace, []

    def copy_as_a_kill_would_leave_it(*arguments):
        replace(*arguments)
        killed.append(shutil.copytree("out", f"killed-{len(killed)}"))

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", copy_as_a_kill_would_leave_it)
        unolab.run(second, out="out", overwrite=overwrite)
    after = visible("out")
    assert len(killed) > 6
    for folder in killed:
        files = visible(folder).items() - {("store.npz", before["store.npz"])}
        assert files <= before.items() or files <= after.items()
        unolab.load(folder)
        assert visible(folder) == (after if folder == killed[-1] else before)
        assert not Path(folder, ".publishing").exists()


def test_a_users_folder_in_the_way_of_a_file_is_kept():
    begin(MATCH)
    Path("out/payoffs.csv").mkdir()
    Path("out/payoffs.csv/notes.txt").write_text("mine")
    before = visible("out")
    with pytest.raises(unolab.InputError, match="cannot write out"):
        unolab.run({"strategies": "gaur-2p", "rounds": 100}, out="out", overwrite=True)
    assert visible("out") == before
