"""A bot in another language: what it is told, how its faults are explained, and that it ends."""

import json
import shutil
import signal
import sys
import time
from pathlib import Path

import psutil
import pytest

import unolab
from support.processes import start
from unolab import Program, Strategy
from unolab.environment import UnoVectorEnv

EXAMPLES = Path(__file__).parents[3] / "examples" / "bots"
pytestmark = [
    pytest.mark.usefixtures("no_report"),
    pytest.mark.skipif(sys.platform == "win32", reason="it has no process groups"),
]

# It starts a child that would outlive it, and notes both process ids.
BOT = """
import json, os, subprocess, sys, time
child = subprocess.Popen(["sleep", "600"], stdout=subprocess.DEVNULL)
print(os.getpid(), child.pid, file=open("pids.log", "a"), flush=True)
for number, line in enumerate(sys.stdin):
    question = json.loads(line)
    {}
    print(json.dumps(question["options"][0]), flush=True)
"""


class First(Strategy):
    def score_options(self, view, options):
        return [-option for option in options]


@pytest.fixture
def program(here, plugin):
    """Writes the program, with one more line, and the plug-in that registers it as `mine`."""

    def write(line="pass", options=""):
        Path("sub").mkdir(exist_ok=True)
        Path("sub/bot.py").write_text(BOT.format(line))
        source = f"register(Program([sys.executable, '-S', 'bot.py']{options}), name='mine')"
        return plugin(f"import sys\nfrom unolab import Program\n{source}", "sub/mine.py")

    return write


def started():
    return [line.split() for line in Path("sub/pids.log").read_text().splitlines()]


def assert_all_ended():
    def is_running(pid):
        try:
            return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 2  # A signal takes a moment to arrive.
    while left := [pid for pids in started() for pid in pids if is_running(pid)]:
        assert time.monotonic() < deadline, left


def test_it_is_started_once_for_each_seat_and_a_flood_cannot_block_it(program):
    file = program("sys.stderr.write('x' * 100_000)")
    result = unolab.match("mine", "random", rounds=40, plugins=file, out="out")
    assert result.mean_turns == unolab.match(First, "random", rounds=40).mean_turns
    assert len(started()) == 2
    assert_all_ended()


def test_it_is_told_each_event_once_and_each_game_apart(program):
    file = program("print(line, end='', file=open('told.log', 'a'))", ", repeatable=False")
    records = unolab.record("mine", "random", rounds=6, plugins=file, jobs=1)
    games = {}
    for question in map(json.loads, Path("sub/told.log").read_text().splitlines()):
        assert len(question["hand"]) == question["hand_sizes"][0] and len(question["options"]) > 1
        games.setdefault(question["game"], []).extend(question["events"])
    rounds = records.events.groupby(["deal", "rotation"])
    for told, (_, events) in zip(games.values(), rounds, strict=True):
        expected = list(zip(events.action, events.card, events.color, strict=True))
        assert [(e["action"], e["card"], e["color"]) for e in told] == expected[: len(told)] != []


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("sys.exit(3)", "ended with status 3 before it answered"),
        ("time.sleep(600)", "gave no answer within 1 s"),
        (
            "print(json.dumps(question['options'][0]), end='', flush=True); continue",
            "gave no answer within 1 s",
        ),
        ("print('\"pink 4\"')", "answered '\"pink 4\"', which is not the JSON string of one of"),
        ("print(question['options'][0])", "which is not the JSON string"),
    ],
)
def test_a_fault_is_told_with_the_end_of_stderr(program, cli, fault, message):
    line = f"if number == 3: print(*range(50), sep='\\n', file=sys.stderr); {fault}"
    file = program(line, ", timeout=1, repeatable=False")
    ran = cli("match mine random --rounds 20 --jobs 1 --plugin", file)
    assert ran.status == 2 and "mine: its program" in ran.err and message in ran.err
    assert "stderr: 49\n" in ran.err and "stderr: 39" not in ran.err and "unolab replay" in ran.err
    assert_all_ended()


def test_the_end_of_one_run_leaves_the_programs_of_another(program):
    def run_another(*_):
        unolab.match("gaur-2p", "random", rounds=2)
        UnoVectorEnv(1).close()

    unolab.match("mine", "random", rounds=40, plugins=program(), jobs=1, progress=run_another)
    assert len(started()) == 2
    assert_all_ended()


def test_a_command_that_cannot_start_is_named():
    with pytest.raises(unolab.StrategyError, match="cannot start no-such-program"):
        unolab.match(Program("no-such-program --fast"), "random", rounds=2)


def test_an_edit_to_its_file_makes_counts_stale_and_a_listed_copy_plays(program, cli):
    command = f"match mine random --out out --plugin {program()} --data-file sub/bot.py --rounds"
    assert cli(command, 4).status == cli(command, 8).status == 0
    program("number += 0")
    assert "the source of mine has changed" in cli(command, 12).err
    shutil.rmtree("sub")
    assert cli("run out/config.yaml --out again --json").json["rounds"] == 8


def test_the_tools_and_the_environments_leave_no_process(program):
    file = program()
    unolab.replay("mine", "random", plugins=file)
    unolab.advise("r1, r2", "r5", against="mine", rounds=4, plugins=file)
    assert_all_ended()
    env = UnoVectorEnv(4, opponents="mine", plugins=file)
    env.reset(seed=1)
    env.step(env.action_masks().argmax(axis=1))
    env.close()
    assert_all_ended()


@pytest.mark.slow
def test_each_worker_process_has_its_own_and_stops_them(program):
    unolab.match(
        "mine", "random", rounds=200, plugins=program(options=", repeatable=False"), jobs=2
    )
    assert 2 <= len(started()) <= 4
    assert_all_ended()


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_ends_a_program_that_hangs(program, jobs):
    file = program("open('asked.log', 'w'); time.sleep(600)", ", timeout=300, repeatable=False")
    process = start("match", "mine", "random", "--plugin", file, "--jobs", str(jobs))
    while not Path("sub/asked.log").exists():
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    assert process.wait(20) == 130
    assert_all_ended()


@pytest.mark.skipif(not shutil.which("node"), reason="it needs Node.js")
def test_the_example_in_javascript_plays_as_its_python_twin():
    class Twin(Strategy):
        def choose_card(self, view):
            return next(card for card in view.received if card in view.playable)

        def score_color(self, view, color):
            return view.color_counts[color], -color

    plugin = EXAMPLES / "javascript.py"
    played = [
        unolab.match(each, "random", rounds=100, plugins=plugin) for each in ("oldest-js", Twin)
    ]
    assert played[0].mean_turns == played[1].mean_turns
