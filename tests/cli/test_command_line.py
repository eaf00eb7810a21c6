import socket
import subprocess
import sys

import pytest
from rich.console import Console

import unolab
from support.folders import contents
from unolab.cli import output
from unolab.configs import BUNDLED
from unolab.experiments.reproduce.experiment import CLAIMS
from unolab.extending import Table

HEAVY = ("numba", "nashpy", "pandas", "matplotlib")


def test_help_loads_nothing_heavy():
    script = (
        "import sys; from unolab.cli.app import invoke; invoke(['--help']); "
        f"print([name for name in {HEAVY} if name in sys.modules])"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert "reproduce" in ran.stdout
    assert ran.stdout.endswith("[]\n")


def test_a_warm_match_loads_only_what_it_needs():
    unolab.match("gaur-2p", "random", rounds=2)  # compiles
    unneeded = ("numba.np.linalg", "pandas", "scipy.special")
    script = (
        "import sys; from unolab.cli.app import invoke; invoke(['match', 'gaur-2p', 'random']); "
        f"print([name for name in {unneeded} if name in sys.modules])"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert "gaur-2p wins" in ran.stdout
    assert ran.stdout.endswith("[]\n")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run quik", "Did you mean quick?"),
        ("run quick --set round=5", "Did you mean rounds?"),
        ("run quick --set rounds", "KEY=VALUE"),
        ("run quick --rounds 0", "at least 1"),
        ("run quick --jobs 0", "jobs must be from 1"),
        ("run quick --seed -1", "at least 0"),
        ("match gaur random", "gaur-2p"),
        ("match random", "two strategies"),
        ("match random random --players 11", "at most 10"),
        ("match random random random --players 2", "3 seats"),
        ("match random --players 8 --set rules.hand_size=14", "at most 107"),
        ("match random heuristic:steer", "needs a value"),
        ("match random gaur-2p gaur-4p --until-decided", "one other"),
        ("replay random random --deal -1", "deal must be from 0"),
        ("reproduce equilibrum", "Did you mean equilibrium?"),
        ("report .", "no unolab results"),
        ("check missing.py", "cannot read"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(cli, here, line, message):
    ran = cli(line)
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert message in ran.err
    assert list(here.iterdir()) == []


def test_strategies_lists_the_registry(cli):
    listed = cli("strategies --json").json["strategies"]
    assert sum(entry["family"] == "gaur" for entry in listed) == 48
    assert {"name": "hold-first-best-attack-drift", "aliases": ["gaur-2p"]}.items() <= next(
        entry for entry in listed if "gaur-2p" in entry["aliases"]
    ).items()
    assert "attack_at=0" in cli("strategies").out


def test_strategies_begins_with_the_users_own_and_folds_each_family(cli, plugin):
    plugin("""
    register(Heuristic(steer=5), name="mine")
    for n in (6, 7):
        register(Heuristic(steer=n), name=f"steer-{n}", family="steering")
    """)

    def names(flags):
        lines = cli(f"strategies --plugin mine.py {flags}").out.split("\n\n")[0].splitlines()
        return [line.split()[0].rstrip(",") for line in lines if not line.startswith(" ")]

    assert names("")[:6] == ["mine", "family:", "gaur-2p", "gaur-4p", "random", "expert"]
    assert names("")[-1] == "family:" and names("").count("family:") == 2
    assert "family: gaur\n    48 strategies" in cli("strategies").out
    listed = cli("strategies --plugin mine.py --json").json["strategies"]
    assert names("--all") == [[*entry["aliases"], entry["name"]][0] for entry in listed]


def test_help_names_every_claim(cli):
    shown = "".join(cli("reproduce --help").out.split())
    assert all(claim in shown for claim in CLAIMS)


def test_help_names_every_bundled_config_and_cuts_no_summary_short(cli):
    words = cli("run --help").out.replace(",", " ").split()
    assert {*BUNDLED, f"{BUNDLED['quick'].parent}:"} <= set(words)
    for group in ("--help", "odds --help"):
        assert "..." not in cli(group).out.partition("Options:")[2]


@pytest.mark.parametrize("columns", [50, 80])
def test_help_groups_the_commands_by_purpose(cli, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    shown = cli("--help").out
    assert max(map(len, shown.splitlines())) <= columns
    assert "Write a strategy:\n  strategies  List" in shown and "Play Uno:\n  play " in shown
    assert "with their aliases and parameters. new" in " ".join(shown.split())


def test_a_scheduler_without_dask_names_the_extra(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with socket.create_server(("127.0.0.1", 0)) as ours:
        ran = cli(f"run quick --scheduler tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert ran.status == 2 and "pip install '.[dask]'" in ran.err


def test_users_text_stays_text_and_json_stays_alone(cli, plugin):
    plugin("""
    print("chatter")
    @register(name="=[red]x[/red]", description="\\x1b[2J")
    class Mine(Heuristic): pass
    """)
    assert "\x1b" not in cli("strategies --plugin mine.py").out
    assert cli("strategies --plugin mine.py --json").json
    command = "match =[red]x[/red] random --plugin mine.py --rounds 10"
    assert "=[red]x[/red] wins" in cli(command).out
    assert cli(command, "--json", "--records", "r.csv").json["strategies"][0] == "=[red]x[/red]"
    with open("r.csv") as records:  # noqa: PTH123
        assert "0,0,'=[red]x[/red]," in records.read()


def test_a_table_too_wide_for_the_terminal_is_parted_and_breaks_no_number(monkeypatch, capsys):
    monkeypatch.setattr(output, "console", lambda: Console(width=40))
    row = ["first", *(f"{number},453,824" for number in range(8))]
    output.print_table(Table(["run", *"abcdefgh"], [row]))
    words = capsys.readouterr().out.split()
    assert set(row) <= set(words) and words.count("first") == 4


@pytest.mark.parametrize(
    "earlier",
    [
        "run reproduce.yaml",
        "match random random --rounds 10 --out results/reproduce",
        "reproduce ticket-to-ride --set rules.hand_size=5",
    ],
)
def test_reproduce_replaces_nothing_of_the_users_without_the_flag(cli, here, no_report, earlier):
    (here / "reproduce.yaml").write_text("strategies: [random]\nrounds: 10")
    assert cli(earlier).status == 0
    before = contents(here)
    ran = cli("reproduce ticket-to-ride")
    assert ran.status == 2 and "--overwrite" in ran.err and contents(here) == before
    assert cli("reproduce ticket-to-ride --overwrite").status == 0


def test_reproduce_replaces_its_own_last_measurement(cli, no_report):
    for flags in ("--seed 2", "--set rules.hand_size=5", "--set rules.hand_size=5 --seed 3"):
        assert cli(f"reproduce ticket-to-ride {flags}").status == 0
    assert unolab.load("results/reproduce").config.seed == 3
