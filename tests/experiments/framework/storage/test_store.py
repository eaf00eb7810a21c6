"""Result folders: reusing, extending, resuming and refusing."""

import errno
import json
import os
import re
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest

import unolab
from support.folders import contents
from support.processes import start, wait_until
from unolab.experiments.framework.execution import runner
from unolab.experiments.framework.storage import store
from unolab.experiments.framework.storage.ledger import Ledger, Tally
from unolab.experiments.framework.storage.store import Archive
from unolab.experiments.tournament import fixed as tournament

CONFIG = {"strategies": ["gaur-2p", "gaur-4p"], "rounds": 1000}
MATCH = {"experiment": "match", "strategies": ["gaur-2p", "random"], "rounds": 1000}
STORED = Path(__file__).parents[1] / "stored"
FINISHED = sorted(path.parent for path in STORED.glob("format-1/*/store.npz"))


@pytest.fixture
def cells_played(monkeypatch):
    """How many (deal, row, column) the tree is asked for, apart from checks of stored counts."""
    played, play_tree, confirm = [], tournament.play_tree, runner.Runner.confirm

    def not_counting(*arguments):
        before = len(played)
        confirm(*arguments)
        del played[before:]

    def counting(rules, players, seed, deals, deciders, rows, columns, *more):
        played.append(len(deals) * len(rows) * len(columns))
        return play_tree(rules, players, seed, deals, deciders, rows, columns, *more)

    monkeypatch.setattr(tournament, "play_tree", counting)
    monkeypatch.setattr(runner.Runner, "confirm", not_counting)
    return played


@pytest.mark.parametrize("players", [2, 3])
def test_extending_plays_only_what_is_new_and_equals_one_run(
    here, cells_played, no_report, players
):
    config = CONFIG | {"players": players, "rounds": 600}
    deals, more = 600 // players, ["heuristic:steer=1", *CONFIG["strategies"]]
    for changes, new_cells in [
        ({}, deals * 9),
        ({}, 0),
        ({"rounds": 1200}, deals * 9),
        ({"rounds": 1200, "strategies": more}, 2 * deals * 7),
        ({"rounds": 1800, "strategies": more}, deals * 16),
    ]:
        cells_played.clear()
        extended = unolab.run(config | changes, out="out")
        assert sum(cells_played) == new_cells
    at_once = unolab.run("out/config.yaml", out="other", jobs=1)
    assert Path("out/payoffs.csv").read_bytes() == Path("other/payoffs.csv").read_bytes()
    assert extended.summary | {"simulation_seconds": 0} == at_once.summary | {
        "simulation_seconds": 0
    }


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seed": 2}, "its seed is 1, not 2"),
        ({"rules": {"stacking": True}}, "its rules.stacking is False, not True"),
        ({"rounds": 500}, "it has 1,000 rounds"),
        ({"strategies": ["gaur-2p"]}, "its strategies include hold-neutral-best-attack-steer"),
        (MATCH, "its experiment is 'tournament'"),
    ],
)
def test_other_results_are_replaced_only_with_overwrite(here, no_report, change, cause):
    unolab.run(CONFIG, out="out")
    Path("out/notes.txt").write_text("mine")
    before = contents("out")
    with pytest.raises(unolab.InputError, match=cause):
        unolab.run(CONFIG | change, out="out")
    assert contents("out") == before
    replaced = unolab.run(CONFIG | change, out="out", overwrite=True)
    assert replaced.table.equals(unolab.run(CONFIG | change).table)
    assert Path("out/notes.txt").read_text() == "mine"
    assert Path("out/payoffs.csv").exists() == (change is not MATCH)


def test_a_changed_source_is_noticed_and_the_report_needs_no_plugin(cli, plugin):
    source = """
    WEIGHT = {}
    @register
    class Mine(Strategy):
        def score_card(self, view, card):
            return WEIGHT * card.is_wild
    """
    command = "match mine random --plugin mine.py --rounds 500 --out out"
    plugin(source.format(1))
    assert cli(command).status == 0
    plugin(source.format("1  # a comment changes nothing"))
    assert cli(command).status == 0
    plugin(source.format(-1))
    assert "the source of mine has changed" in cli(command).err

    plugin("raise SystemExit('imported')")
    report = Path("out/report.html").read_bytes()
    Path("out/report.html").unlink()
    assert cli("report out").status == 0
    assert Path("out/report.html").read_bytes() == report


def test_finished_results_stay_whole_while_an_extension_is_unfinished(here, no_report):
    def interrupt(label, done, total):
        raise KeyboardInterrupt

    finished = unolab.run(MATCH, out="out")
    with pytest.raises(KeyboardInterrupt):
        unolab.run(MATCH, rounds=2000, out="out", progress=interrupt)
    assert unolab.load("out").summary == finished.summary
    with pytest.raises(unolab.InputError, match="unfinished run: it has 2,000 rounds"):
        unolab.run(MATCH, rounds=1500, out="out")
    assert (
        unolab.run(MATCH, rounds=2000, out="out").win_rates
        == unolab.run(MATCH, rounds=2000).win_rates
    )
    assert not Path("out/checkpoint.npz").exists()


def test_a_folder_of_other_files_is_never_touched(here):
    Path("out").mkdir()
    Path("out/results.csv").write_text("mine")
    with pytest.raises(unolab.InputError, match=r"did not write, such as results\.csv"):
        unolab.run(MATCH, out="out", overwrite=True)
    assert contents("out") == {Path("out/results.csv"): b"mine"}


def test_a_users_file_with_the_name_of_a_new_result_is_kept(here, no_report):
    unolab.run(MATCH, out="out")
    Path("out/payoffs.csv").write_text("mine")
    with pytest.raises(unolab.InputError, match=r"payoffs\.csv is in the way"):
        unolab.run(CONFIG, out="out", overwrite=True)
    assert Path("out/payoffs.csv").read_text() == "mine"
    assert unolab.load("out").config.experiment == "match"


def test_a_busy_folder_is_refused(here):
    with store.Store(Path("out")).locked(), pytest.raises(unolab.InputError, match="busy"):
        unolab.run(MATCH, out="out")


@pytest.mark.parametrize("harm", ["cut", "flipped", "empty", "newer", "pickled"])
def test_a_damaged_or_newer_store_is_left_as_it_is(here, no_report, monkeypatch, harm):
    with monkeypatch.context() as patch:
        patch.setattr(store, "FORMAT_VERSION", store.FORMAT_VERSION + (harm == "newer"))
        unolab.run(MATCH, out="out")
    path = Path("out/store.npz")
    data = path.read_bytes()
    flipped = data[:400] + bytes([data[400] ^ 1]) + data[401:]
    path.write_bytes({"cut": data[:-99], "flipped": flipped, "empty": b""}.get(harm, data))
    if harm == "pickled":
        np.savez(path, manifest=np.array([print], object))
    before = contents("out")
    for attempt in (
        lambda: unolab.run(MATCH, out="out", overwrite=True),
        lambda: unolab.load("out"),
    ):
        with pytest.raises(unolab.InputError, match="newer" if harm == "newer" else "damaged"):
            attempt()
    assert contents("out") == before


def test_after_a_full_disk_the_same_command_goes_on(here, no_report, monkeypatch, cells_played):
    write, saved = Archive.write, []

    def fill_up(self, file):
        saved.append(self)
        if len(saved) > 20:
            file.write(b"half")
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        write(self, file)

    with monkeypatch.context() as patch:
        patch.setattr(store, "CHECKPOINT_SECONDS", 0)
        patch.setattr(store, "CHECKPOINT_SHARE", 1e9)
        patch.setattr(Archive, "write", fill_up)
        with pytest.raises(unolab.InputError, match="No space left"):
            unolab.run(CONFIG, out="out")
    with pytest.raises(unolab.InputError, match="unfinished"):
        unolab.load("out")
    cells_played.clear()
    resumed = unolab.run(CONFIG, out="out")
    assert 0 < sum(cells_played) < 500 * 9
    assert resumed.payoffs.equals(unolab.run(CONFIG).payoffs)


@pytest.mark.slow
def test_ctrl_c_and_kill_lose_nothing(here):
    def deals_done():
        path = Path("out/checkpoint.npz")
        return path.exists() and int(Archive.read(path).ledger["match"].deals.sum())

    often = "from unolab.experiments.framework.storage import store; store.CHECKPOINT_SECONDS = 0"
    command = "match gaur-2p random --rounds 2e6 --out out --jobs 1"
    done = 0
    for sent, status in ((signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)):
        process = start(*command.split(), first=often)
        wait_until(lambda done=done: deals_done() > done)
        os.killpg(process.pid, sent)
        assert "Traceback" not in process.communicate()[1]
        assert process.returncode == status
        done = deals_done()
    resumed = unolab.match("gaur-2p", "random", rounds=2_000_000, out="out")
    assert resumed.win_rates == unolab.match("gaur-2p", "random", rounds=2_000_000).win_rates


@pytest.mark.parametrize("folder", FINISHED, ids=lambda path: path.name)
def test_folders_of_every_released_format_open_whole(here, folder):
    shutil.copytree(folder, "old")
    stored = json.loads(Path("old/summary.json").read_text())
    now = unolab.load("old").summary
    for key in (
        "strategies",
        "rounds_played",
        "rounds",
        "unfinished",
        "fingerprint",
        "equilibrium",
        "stable_fields",
    ):
        assert now.get(key) == stored.get(key)
    # Two headlines were wrong: one called undecided fields stable, one trusted a thin sample.
    if folder.name == "psro":
        for ours, theirs in zip(now["steps"], stored["steps"], strict=True):
            new, old = ours["exploitability"], theirs["exploitability"]
            assert new["low"] <= old["low"] and old["high"] <= new["high"]
            assert new["estimate"] == pytest.approx(old["estimate"])
    elif folder.name != "three-players":
        # The note on ties is now worded differently, and a sweep's finding follows what it said.
        old = with_aliases(stored["headline"]).partition("equilibria tie")
        headline = with_aliases(now["headline"]).replace("the result folder's ", "")
        assert headline.replace("it needs ", "").startswith(old[0] + old[1])


def with_aliases(headline):
    """Replace canonical names by their aliases, which older headlines gave alone."""
    headline = re.sub(r"(?:\w+-){4}\w+ \(([\w-]+)\)", r"\1", headline)
    return headline.replace("hold-first-best-attack-drift", "gaur-2p")


def test_counts_that_were_stored_in_narrow_types_never_wrap_round(here):
    tally, plain = Tally(), np.zeros((64, 3), np.int64)
    for number, counts in enumerate([[0, 0], [200, 1], [56, 0, 7], [2**16], [2**32], [0, -9]]):
        tally.add(range(64 * number, 64 * number + 1), {"wins": counts})
        plain[0, : len(counts)] += counts
        with (here / "store.npz").open("wb") as file:
            Archive({}, Ledger({"it": tally}), 1, {}).write(file)
        tally = Archive.read(here / "store.npz").ledger["it"]
        assert tally["wins"].dtype == np.int64
        assert (tally["wins"] == plain[:, : tally["wins"].shape[1]]).all()
