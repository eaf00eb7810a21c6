"""Competitions among files such as a class hands in."""

import json
import shlex
import shutil
import signal
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

import unolab
from support.folders import interrupted
from support.processes import start, wait_until
from unolab.experiments.analysis.ratings import ranks
from unolab.experiments.analysis.sample import Sample
from unolab.experiments.competition import referee

pytestmark = pytest.mark.usefixtures("clean_imports")


def strategy(body="return card.points", top="", name="Mine", mark="@register"):
    """Return a file whose `top` is in line 2, and whose `body` starts in line 6."""
    lines = "".join(f"        {line}\n" for line in body.split("\n"))
    return (
        f"from unolab import Strategy, register\n{top}\n{mark}\nclass {name}(Strategy):\n"
        f"    def score_card(self, view, card):\n{lines}"
    )


def hand_in(files, folder="entries"):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name if "." in name else f"{name}.py").write_text(text, "utf-8")
    return folder


def numbers(result):
    return result.summary | {"simulation_seconds": 0, "disqualified": 0, "headline": 0}


def reasons(result):
    return {each["entry"]: each["reason"] for each in result.disqualified}


@pytest.fixture
def played(monkeypatch):
    """The entrants of each pairing that is started. A trial has "trial" as its first."""
    pairs, play = [], referee.Referee.play

    def noting(self, pairings):
        for each in pairings:
            names = tuple(entrant.name for entrant in each.entrants)
            pairs.append(("trial", *names) if each.is_trial else names)
        return play(self, pairings)

    monkeypatch.setattr(referee.Referee, "play", noting)
    return pairs


def pairs_in(played):
    pairs = {pair for pair in played if pair[0] != "trial"}
    played.clear()
    return pairs


GOOD = {"high": strategy(), "low": strategy("return -card.points", mark="")}
BROKEN = {
    "syntax": ("def f(:", "syntax.py, line 1: syntax error"),
    "missing": (strategy(top="import no_such_thing"), "No module named 'no_such_thing'"),
    "empty": ("", "registers no strategy"),
    "two": (strategy() + strategy(name="Other"), "several strategies (mine, other)"),
    "leaves": (strategy(top="import sys; sys.exit(0)"), "line 2: SystemExit"),
    "recurses": (strategy("return self.score_card(view, card)"), "raised RecursionError"),
    "rare": (strategy("return 1 / (view.hand_size - 11)"), "ZeroDivisionError at rare.py, line 6"),
    "nothing": (strategy("pass"), "returned None"),
    "remembers": (strategy("self.last = card"), "keeps state"),
    "opens": (strategy(top="open(__file__ + '.txt')"), "such file or directory: 'opens.py.txt'"),
}
FATAL = {
    "asks": (strategy(top="input('Ready?')"), "asked for input"),
    "debugs": (strategy("breakpoint()"), "asked for input"),
    "stubborn": (
        strategy("while True:\n try:\n  while True: pass\n except BaseException: print(1)"),
        "time limit of 0.3 s for a decision",
    ),
    "compiles": (strategy("n = 0\nwhile n < 9: n = (n + 1) % 7\nreturn n"), "time limit"),
    "in-c": (strategy("sum(itertools.repeat(1))", "import itertools"), "time limit"),
    "sleeps": (strategy("time.sleep(99)", "import time"), "time limit"),
    "vanishes": (strategy("os._exit(0)", "import os"), "exited with status 0"),
    "crashes": (strategy("ctypes.string_at(0)", "import ctypes"), "Segmentation fault"),
    "patches": (strategy(top="import random; random.seed = 1"), "replaces random.seed"),
    "interrupts": (strategy("raise KeyboardInterrupt"), "KeyboardInterrupt"),
}


@pytest.mark.slow
def test_broken_entries_are_disqualified_as_if_they_had_never_entered(cli):
    clean = unolab.compete(hand_in(GOOD, "clean"), rounds=200, time_limit=0.3, jobs=1)
    hand_in(GOOD | {name: text for name, (text, _) in (BROKEN | FATAL).items()})
    before = set(psutil.Process().children(recursive=True))
    result = unolab.compete("entries", rounds=200, time_limit=0.3, out="out")
    assert set(psutil.Process().children(recursive=True)) <= before
    assert numbers(result) == numbers(clean)
    assert reasons(result).keys() == (BROKEN | FATAL).keys()
    for name, (_, cause) in (BROKEN | FATAL).items():
        assert cause in reasons(result)[name] and "\n" not in reasons(result)[name]
    assert reasons(result)["rare"].startswith("It raised ZeroDivisionError")
    assert reasons(result)["remembers"].startswith("remembers.py, line")
    shown = {name for name, reason in reasons(result).items() if "To see it" in reason}
    assert "rare" in shown and shown.isdisjoint({"syntax", "remembers"})
    for each in result.disqualified:
        if each["entry"] in BROKEN:
            ran = cli("", *shlex.split(each["replay"])[1:])
            shown = ran.err.replace(str(Path("entries").resolve()) + "/", "")
            assert ran.status == 2 and BROKEN[each["entry"]][1] in shown
    page = Path("out/report.html").read_text()
    assert "unolab replay" in page and "time limit" in page and str(Path.cwd()) not in page
    assert unolab.report("out").summary == result.summary
    assert Path("out/report.html").read_text() == page


@pytest.mark.parametrize(
    "table", [{}, pytest.param({"players": 3, "rules": {"max_turns": 40}}, marks=pytest.mark.slow)]
)
def test_the_numbers_are_those_of_an_ordinary_tournament(table):
    keys = table | {"rounds": 300, "seed": 5}
    hand_in({"high": GOOD["high"]})
    result = unolab.compete("entries", strategies=["gaur-2p"], **keys)
    names = ["gaur-2p", "entries/high.py"]
    plain = unolab.run({"strategies": names, "baseline": "gaur-2p", **keys})
    np.testing.assert_array_equal(result.payoffs, plain.payoffs)
    assert result.tournament.mean_turns == plain.mean_turns
    assert result.tournament.seat_win_rates == plain.seat_win_rates
    assert result.warnings() == plain.warnings()
    row = next(row for row in result.summary["leaderboard"] if row["entry"] == "high")
    assert row["win_rate"] == pytest.approx(plain.win_rate(names[1]).to_json())
    assert row["best_opponent"] == row["worst_opponent"] == "gaur-2p"


@pytest.mark.slow
def test_names_and_helpers_do_not_clash_and_nothing_printed_gets_out():
    def with_helper(folder):
        top = (
            f"import sys; sys.path.append(__file__[:-3] + '_files'); import own; print({folder!r})"
        )
        return strategy("print(card)\nreturn own.SIGN * card.points", top)

    files = {
        "random": strategy(mark="@register(name='gaur-2p')"),
        "json": strategy("return shared.worth(card)", "import json, colorsys, shared; json.dumps"),
        "shared": "def worth(card): return card.points",
        "colorsys": strategy(top="import colorsys; colorsys.rgb_to_hls"),
        "<b>José (1)": strategy() + "import unolab\nunolab.match('mine', 'random', rounds=2)",
        "up": with_helper("up"),
        "up_files/own.py": "SIGN = 1",
        "down": with_helper("down"),
        "down_files/own.py": "SIGN = -1",
        "._hidden.py": "\0",
    }
    flags = "--strategies random --rounds 200 --json --out ../out"
    out, err = start(
        "compete", ".", *flags.split(), cwd=hand_in(files), first="import sys; sys.path.pop(0)"
    ).communicate()
    summary = json.loads(out)
    rows = {row.pop("entry"): row for row in summary["leaderboard"]}
    alike = ["random.py", "json", "colorsys", "<b>José (1)", "up"]
    assert rows.keys() == {*alike, "down", "random"} and not summary["disqualified"] and not err
    assert len({(rows[name]["rank"], rows[name]["win_rate"]["estimate"]) for name in alike}) == 1
    assert rows["down"]["win_rate"] != rows["up"]["win_rate"] != rows["random"]["win_rate"]
    page = Path("out/report.html").read_text()
    assert "&lt;b&gt;José" in page and "<b>" not in page


@pytest.mark.slow
@pytest.mark.usefixtures("no_report")
def test_running_again_plays_only_what_is_new_or_changed(played, caplog):
    def again(**keys):
        keys = {"rounds": 40, "time_limit": 0.3} | keys
        result, trials = unolab.compete("entries", out="out", **keys), set(played)
        pairs = pairs_in(played)
        fresh = unolab.compete("entries", **keys, jobs=1)
        assert numbers(result) == numbers(fresh)
        assert reasons(result) == reasons(fresh) and pairs_in(played)
        return pairs, ("trial", "sleeps") in trials

    helped = strategy("return worth.SIGN * card.rank", "import worth")
    hand_in(GOOD | {"sleeps": FATAL["sleeps"][0]})
    assert again() == ({("high",), ("low",), ("high", "low")}, True)
    hand_in({"new": helped, "worth": "SIGN = 1"})
    own = {("new",), ("high", "new"), ("low", "new")}
    assert again() == (own, False)
    hand_in({"worth": "SIGN = -1"})
    with caplog.at_level("INFO", "unolab"):
        assert again() == (own, False)
    assert "New or changed since the last run, and so played: new." in caplog.text
    Path("entries/low.py").unlink()
    assert again(time_limit=0.4) == (set(), True)
    assert len(again(time_limit=0.4, rounds=200)[0]) == 3
    assert len(again(rounds=200)[0]) == 3
    shutil.move("entries", "moved")
    with pytest.raises(unolab.InputError, match="its entries is"):
        unolab.compete("moved", out="out", rounds=200, time_limit=0.3)
    unolab.compete("moved", out="out", rounds=200, time_limit=0.3, overwrite=True)
    assert not pairs_in(played)


@pytest.mark.slow
@pytest.mark.usefixtures("no_report")
def test_an_interrupted_competition_goes_on(played):
    config = {"experiment": "competition", "entries": hand_in(GOOD), "rounds": 200}
    interrupted(config, "out", "competition")
    played.clear()
    resumed = unolab.run(config, out="out")
    assert pairs_in(played) == {("high", "low")}
    assert numbers(resumed) == numbers(unolab.run(config))


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3])
def test_a_fault_counts_only_against_an_opponent_that_stays_in(players):
    def naming(color, fails_at):
        """Return an entry that always names one color, and exits when another is named."""
        body = f"if view.top.is_wild and view.color == {fails_at}: os._exit(7)\nreturn 0"
        return strategy(body, "import os") + (
            f"    def score_color(self, view, color): return color == {color}\n"
        )

    hand_in({"a": naming(0, 1), "b": naming(1, 2), "c": naming(2, 3)})
    result = unolab.compete("entries", rounds=60, players=players)
    assert reasons(result).keys() == {"b"} and sorted(result.strategies) == ["a", "c"]
    replay = start(*shlex.split(result.disqualified[0]["replay"])[1:])
    assert replay.communicate() and replay.returncode == 7


@pytest.mark.slow
def test_the_best_opponent_is_the_one_that_is_beaten_most():
    hand_in({"HIGH.PY": GOOD["high"]})  # Some systems save a name like this.
    result = unolab.compete("entries", strategies=["gaur-2p", "random"], rounds=2000)
    row = result.leaderboard.set_index("entry").loc["HIGH"]
    assert (row["best_opponent"], row["worst_opponent"]) == ("random", "gaur-2p")


def test_too_few_entries_get_a_message_with_the_reasons(cli):
    ran = cli("compete", hand_in({"syntax": "def f(:"}), "--json")
    assert ran.status == 2 and not ran.out
    assert "needs two" in ran.err and "syntax: syntax.py, line 1" in ran.err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("nowhere", "cannot read the entries"),
        ("many", "has 201 Python files; the limit is 200"),
        ("many --time-limit 0", "must be at least 0.01"),
        ("many --strategies gaur2", "Did you mean"),
        ("many --rules oficial", "Did you mean official"),
    ],
)
def test_bad_input_is_refused(cli, flags, cause):
    hand_in(dict.fromkeys(map(str, range(201)), ""), "many")
    ran = cli(f"compete {flags}")
    assert ran.status == 2 and cause in ran.err and not Path("results").exists()


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_command(ending):
    top = "import subprocess; subprocess.Popen(['sleep', '99'], start_new_session=True)"
    hand_in({"spins": strategy(top=f"{top}; open('began', 'w')\nwhile True: pass")})
    command = start("compete", "entries")
    wait_until(Path("began").exists)
    family = psutil.Process(command.pid).children(recursive=True)
    command.send_signal(ending)
    command.communicate()
    assert len(family) == 3

    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(lambda: all(map(is_gone, family)), seconds=10)


def test_ranks_admit_ties_and_hold_the_true_rank():
    random, rounds = np.random.default_rng(0), np.full(64, 100.0)
    true = np.array([0.7, 0.5, 0.5, 0.5, 0.3])
    held = []
    for _ in range(200):
        wins = random.binomial(100, true[:, None], (64, 5, 5)).astype(float)
        rank, low, high = ranks(Sample("abcde", wins, rounds))
        assert (rank[0], low[0], high[0], low[4], high[4]) == (1, 1, 1, 5, 5)
        held.append((low[1], high[1]) == (2, 4))
    assert np.mean(held) > 0.95 - 3 * (0.95 * 0.05 / 200) ** 0.5
    assert list(ranks(Sample("abc", np.full((64, 3, 3), 50.0), rounds))[0]) == [1, 1, 1]


def bot(body="pass", top="", members=""):
    return (
        f"import os, random, time, unolab\n{top}\nclass Mine(unolab.Bot):\n    {members}\n"
        f"    def choose_card(self, view):\n        {body}\n"
        "        return random.choice(view.playable)\n"
    )


PROGRAM = """
import json, sys, time
for line in sys.stdin:
    {}
    print(json.dumps(json.loads(line)["options"][0]), flush=True)
"""


@pytest.mark.slow
@pytest.mark.usefixtures("no_report")
def test_bots_and_programs_compete(played):
    def program(name, line):
        entry = f"import sys, unolab\nBot = unolab.Program([sys.executable, '{name}.txt'])"
        return {name: entry, f"{name}.txt": PROGRAM.format(line)}

    rollout = "unolab.Game().play_out('random', 'random'); time.sleep(0.6)"
    hand_in(
        {"plain": bot(), "reseeds": bot("random.seed(1)", "random.seed(2)"), "plans": bot(rollout)}
        | {"asks": bot(members="repeatable = False"), "dice": bot("random.seed(os.urandom(8))")}
        | {"unborn": bot(members="def __init__(self): time.sleep(99)")}
        | program("fine", "pass")
        | program("quits", "sys.exit('a secret')")
        | program("dawdles", "time.sleep(0.6)")
    )
    keys = {"rounds": 130, "time_limit": 0.3, "out": "out"}
    result = unolab.compete("entries", **keys)
    assert reasons(result).keys() == {"plans", "unborn", "quits", "dawdles"}
    assert "limit of 0.3 s" in reasons(result)["unborn"]
    assert "status 1" in reasons(result)["quits"] and "secret" not in reasons(result)["quits"]
    assert "asks and dice cannot be repeated" in result.warnings()[0]
    pair = ["entries/plain.py", "entries/reseeds.py"]
    alone = unolab.match(*pair, rounds=130, jobs=1).win_rates[0].estimate
    assert result.payoffs.loc["plain", "reseeds"] == pytest.approx(alone)
    played.clear()
    hand_in(program("fine", "time.time()"))
    unolab.compete("entries", **keys)
    pairs = pairs_in(played)
    assert len(pairs) == 5 and all("fine" in pair for pair in pairs)


@pytest.mark.slow
@pytest.mark.usefixtures("no_report")
def test_neither_a_busy_machine_nor_an_import_counts_against_the_time_limit():
    """Each entry computes for half of the limit, but takes four times as long by the clock."""
    top = (
        "def think(done=[]):\n    end = time.process_time() + 0.2 * (not done); done.append(1)\n"
        "    while time.process_time() < end: pass"
    )
    hand_in({"thinks": bot("think()", top), "imports": bot("import slow")})
    hand_in({"slow": "import time; time.sleep(0.6)"})
    process = psutil.Process()
    cores = process.cpu_affinity()
    process.cpu_affinity(cores[:1])
    rivals = []

    def crowd(label, *_):
        while label == "Playing each alone" and len(rivals) < 3:
            # Linux may share a core evenly among sessions, and only then among their processes.
            spin = [sys.executable, "-c", "while True: pass"]
            rivals.append(psutil.Popen(spin, start_new_session=True))

    try:
        result = unolab.compete("entries", rounds=2, time_limit=0.4, progress=crowd)
    finally:
        process.cpu_affinity(cores)
        for rival in rivals:
            rival.kill()
            rival.wait()
    assert rivals and not result.disqualified
