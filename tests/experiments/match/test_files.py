"""With a result folder, files resume and extend, and end as those of an unbroken run."""

import os
import signal
from pathlib import Path

import pandas as pd
import pytest

import unolab
from support.folders import contents
from support.processes import start, wait_until
from unolab.experiments.match import file_formats, frames as rows

DUEL = ("gaur-2p", "random")
CHAMPION = "hold-first-best-attack-drift"
FRAMES = ("records", "events", "cards")
each_format = pytest.mark.parametrize("kind", ["csv", "parquet"])

pytestmark = pytest.mark.usefixtures("here", "no_report")


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(file_formats, "ROW_GROUP", 3000)
    monkeypatch.setattr(rows, "CHUNK_ROWS", 1500)


@pytest.fixture
def played(monkeypatch):
    """The deals that are played for files."""
    found, play = [], rows._play
    monkeypatch.setattr(rows, "_play", lambda *args: found.extend(args[-1]) or play(*args))
    return found


def run(kind, rounds, frames=FRAMES, prefix="", **keys):
    files = {frame: Path(f"{prefix}{frame}.{kind}") for frame in frames}
    unolab.match(*DUEL, rounds=rounds, **files, **{"out": "out", "jobs": 1} | keys)
    return [path.read_bytes() for path in files.values()]


def unbroken(kind, rounds, **keys):
    return run(kind, rounds, prefix="plain-", out=None, overwrite=True, **keys)


def interrupt(label, done, total):
    if label == "Recording" and done >= 30:
        raise KeyboardInterrupt


@each_format
def test_files_resume_and_extend(here, played, kind):
    short, long = unbroken(kind, 120), unbroken(kind, 200)
    with pytest.raises(KeyboardInterrupt):
        run(kind, 120, progress=interrupt)
    assert not Path(f"events.{kind}").exists()
    for draft in here.glob(".*.partial"):  # as after a kill, which leaves more than was noted
        draft.write_bytes(draft.read_bytes() + b"half a ro")
    played.clear()
    assert run(kind, 120) == short
    assert min(played) >= 30
    played.clear()
    assert (run(kind, 120), played) == (short, [])
    assert (run(kind, 200, jobs=3), sorted(played)) == (long, list(range(60, 100)))
    assert not list(here.glob(".*"))


@each_format
def test_a_file_stays_whole_until_its_extension_is(kind, monkeypatch):
    short = run(kind, 20)
    with pytest.raises(KeyboardInterrupt):
        run(kind, 120, progress=interrupt)
    assert [Path(f"{frame}.{kind}").read_bytes() for frame in FRAMES] == short
    replace = Path.replace

    def stop_before_the_file_appears(draft, target):
        if target.name == f"events.{kind}":
            raise KeyboardInterrupt
        return replace(draft, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", stop_before_the_file_appears)
        run(kind, 120)
    assert run(kind, 120) == unbroken(kind, 120)


def test_a_file_may_join_late_and_one_that_is_left_out_is_named(caplog):
    run("csv", 40, ["records"])
    run("csv", 80, ["events"])
    assert "records.csv lacks the later rounds" in caplog.text
    caplog.clear()
    assert run("csv", 100) == unbroken("csv", 100)
    assert "lacks" not in caplog.text


def test_a_draft_that_is_damaged_or_of_another_run_is_begun_again(here):
    with pytest.raises(KeyboardInterrupt):
        run("csv", 120, progress=interrupt)
    draft = here / ".events.csv.partial"
    draft.write_bytes(draft.read_bytes().replace(b"play", b"draw"))
    assert run("csv", 120) == unbroken("csv", 120)
    with pytest.raises(KeyboardInterrupt):
        run("csv", 200, progress=interrupt)
    assert run("csv", 200, seed=2, overwrite=True) == unbroken("csv", 200, seed=2)


def test_a_file_that_was_edited_or_is_another_runs_is_left_alone():
    (first,) = run("csv", 40, ["records"])
    Path("records.csv").write_bytes(first.replace(b"0,0,", b"1,0,"))
    with pytest.raises(unolab.InputError, match="exists already"):
        run("csv", 80, ["records"])
    assert unolab.load("out").rounds == 40
    Path("records.csv").write_bytes(first)
    run("csv", 40, [], seed=2, overwrite=True)
    with pytest.raises(unolab.InputError, match="exists already"):
        run("csv", 80, ["records"], seed=2)
    assert Path("records.csv").read_bytes() == first


@pytest.mark.slow
@each_format
def test_files_resume_after_a_kill(kind, played, monkeypatch):
    monkeypatch.setattr(file_formats, "ROW_GROUP", 1 << 20)
    monkeypatch.setattr(rows, "CHUNK_ROWS", 100_000)
    # It saves after every chunk, and hangs after the third.
    first = """
import time, unolab.experiments.match.files as r, unolab.experiments.framework.storage.store as s
s.CHECKPOINT_SECONDS, s.CHECKPOINT_SHARE, append, done = 0, 1e9, r._Draft.append, []
hang = lambda: (open("hangs", "w"), time.sleep(999))
def append_three(*piece):
    done.append(append(*piece) if len(done) < 3 else hang())
    return done[-1]
r._Draft.append = append_three
"""
    line = f"match gaur-2p random --rounds 2000 --out out --events events.{kind}"
    with start(*line.split(), first=first) as process:
        wait_until(Path("hangs").exists)
        os.kill(process.pid, signal.SIGKILL)
    resumed = run(kind, 2000, ["events"])
    assert min(played) > 0
    assert resumed == unbroken(kind, 2000, frames=["events"])


def test_a_file_that_is_left_behind_is_named_after_a_move_and_by_run(caplog):
    unolab.match(*DUEL, rounds=40, out="out", records=Path("out/rounds.csv").resolve(), jobs=1)
    Path("out").rename("moved")
    unolab.run("moved/config.yaml", out="moved", rounds=80, jobs=1)
    assert "rounds.csv lacks the later rounds" in caplog.text
    unolab.match(*DUEL, rounds=80, seed=2, out="moved", overwrite=True, jobs=1)
    assert "rounds.csv holds the rounds of a match that has been replaced" in caplog.text


@pytest.mark.parametrize("name", ["results.csv", "Results.CSV"])
def test_a_file_cannot_be_one_of_the_folders_own(name):
    with pytest.raises(unolab.InputError, match="the result folder has a file of that name"):
        unolab.match(*DUEL, rounds=2, out="out", records=f"out/{name}", overwrite=True)
    assert not Path("out").exists()


def test_a_file_may_take_the_name_of_a_result_that_is_replaced():
    unolab.run({"strategies": DUEL, "rounds": 20}, out="out")
    unolab.match(*DUEL, rounds=20, out="out", records="out/payoffs.csv", overwrite=True)
    unolab.report("out")
    assert [Path("out/payoffs.csv").read_bytes()] == unbroken("csv", 20, frames=["records"])


def test_a_file_is_written_again_when_its_strategies_are_spelled_otherwise():
    run("csv", 20, ["records"])
    unolab.match(CHAMPION, "random", rounds=40, out="out", records="records.csv")
    rounds = pd.read_csv("records.csv")
    assert (len(rounds), set(rounds.winner)) == (40, {CHAMPION, "random"})


@pytest.mark.parametrize("function", [unolab.match, unolab.record])
@pytest.mark.parametrize("rounds", [20, 1500, 4000], ids=["fewer", "between", "more"])
def test_a_refusal_names_all_that_overwrite_would_replace(function, rounds):
    run("csv", 1000, ["events"])
    with pytest.raises(KeyboardInterrupt):
        run("csv", 2000, ["cards"], progress=interrupt)
    for name in ("old.csv", "cards.csv"):
        Path(name).write_text("mine")
    before = contents(".")
    files = {"records": "old.csv", "events": "events.csv", "cards": "cards.csv"}
    with pytest.raises(unolab.InputError) as refusal:
        function(*DUEL, rounds=rounds, out="out", **files)
    assert contents(".") == before
    replaced = str(refusal.value).partition("Use --overwrite to replace")[2]
    for thing in ("the results in out (match, 1,000 rounds)", *files.values()):
        assert thing in replaced
    assert ("the unfinished run in out (match, 2,000 rounds)" in replaced) == (rounds < 2000)


def test_a_refusal_of_a_file_alone_leaves_no_folder(cli):
    Path("old.csv").write_text("mine")
    ran = cli("match gaur-2p random --rounds 1e12 --out new --records old.csv --events e.csv")
    assert ran.status == 2 and "Use --overwrite to replace old.csv, or" in ran.err
    assert list(Path().iterdir()) == [Path("old.csv")]


@each_format
@pytest.mark.parametrize("out", [None, "out"])
@pytest.mark.parametrize("frame", FRAMES)
def test_a_second_match_cannot_write_a_file_that_is_being_written(here, kind, out, frame):
    refused = set()

    def second_match(label, done, total):
        if label not in refused:
            for other in ({}, {"out": "other", "overwrite": True}):
                with pytest.raises(unolab.InputError, match=f"{frame}.{kind} is busy"):
                    unolab.match(*DUEL, rounds=2, seed=2, events=here / f"{frame}.{kind}", **other)
            refused.add(label)

    assert run(kind, 60, out=out, progress=second_match) == unbroken(kind, 60)
    assert refused == {"Playing the match", "Recording"}
    assert not list(here.glob(".*")) and not Path("other").exists()


def test_a_file_of_one_frame_is_not_replaced_by_another_without_the_flag():
    (events,) = run("csv", 20, ["events"])
    with pytest.raises(unolab.InputError, match=r"events\.csv exists already"):
        unolab.match(*DUEL, rounds=40, out="out", cards="events.csv")
    assert Path("events.csv").read_bytes() == events
