"""A real Dask cluster on this machine's loopback address."""

import contextlib
import inspect
import json
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from distributed import Client

import unolab
from support.processes import wait_until
from unolab.experiments.framework.execution.cluster import Cluster
from unolab.experiments.match.sequential import FIRST_LOOK

DASK = [sys.executable, "-m", "dask"]
LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
PLUGIN = """
BONUS = 7
@register
class Shipped(Strategy):
    def score_card(self, view, card):
        return BONUS * card.is_action - 20 * card.is_wild
"""
OTHER_WAYS = """
@register
def ranked(view, card, sign=1):
    return not card.is_wild, sign * card.points
@register
class Chooser(Heuristic):
    def choose_card(self, view):
        return min(view.playable)
"""
READER = """
import pathlib
@register
class Reader(Strategy):
    def score_card(self, view, card):
        return card.is_wild and int(pathlib.Path("taste.txt").read_text())
"""
MATCH = {"experiment": "match", "strategies": ["reader", "gaur-2p"], "rounds": 200}
LOOK_AT = """
from unolab.experiments.framework.execution import staleness
from unolab.strategies import heuristic
heuristic.__file__ = {!r}
staleness._hash_module.cache_clear()
"""


@pytest.fixture
def launch(tmp_path):
    processes = []

    def start(*arguments, cwd="/", **variables):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(tmp_path)} | variables
        processes.append(
            subprocess.Popen([*DASK, *arguments, *LOCAL], cwd=cwd, env=environment, **quiet)
        )
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


@pytest.fixture
def address(launch, tmp_path):
    """The scheduler picks its own port, since any process could take one that was picked for it."""
    file = tmp_path / "scheduler.json"
    launch("scheduler", "--port", "0", "--scheduler-file", str(file))
    wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("\n}"))
    return json.loads(file.read_text())["address"]


@pytest.mark.slow
def test_a_cluster_gives_the_same_results_though_a_worker_dies(launch, address, plugin, here):
    workers = [launch("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
    strategies = ["shipped", "ranked:sign=-1", "chooser", "gaur-2p"]
    config = {"strategies": strategies, "rounds": 20_000, "plugins": plugin(PLUGIN + OTHER_WAYS)}
    expected = unolab.run(config).payoffs

    def kill_a_worker(label, done, total):
        if done > total / 10:
            workers[0].kill()
            (here / "mine.py").unlink(missing_ok=True)

    with Client(address, timeout=120, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        result = unolab.run(config, scheduler=address, progress=kill_a_worker)
        assert workers[0].wait(timeout=60) < 0
        assert result.payoffs.equals(expected)

        wait_until(lambda: len(client.nthreads()) == 1)
        client.run(exec, "import unolab; unolab.__version__ = '0.0.1'")
        with pytest.raises(unolab.InputError, match=r"has unolab version 0\.0\.1"):
            unolab.match("gaur-2p", "random", scheduler=address)


@pytest.fixture
def cluster(launch, address):
    """A client of a scheduler, and a function that adds a worker and returns its address."""
    with Client(address, timeout=120, set_as_default=False) as client:

        def join(**options):
            before = set(client.nthreads())
            launch("worker", address, "--nthreads", "1", "--no-nanny", **options)
            client.wait_for_workers(len(before) + 1, timeout=120)
            (worker,) = set(client.nthreads()) - before
            return worker

        yield client, join


def test_a_worker_that_would_play_otherwise_is_refused_by_name(cluster, plugin, here):
    client, join = cluster
    for folder in (here, here / "far"):
        folder.mkdir(exist_ok=True)
        (folder / "taste.txt").write_text("-100")
    config = MATCH | {"plugins": plugin(READER)}
    worker = join(cwd=here / "far")

    def run():
        return unolab.run(config, scheduler=client.scheduler.address, progress=note, out="out")

    def note(*step):
        steps.append(step)

    def refused(cause):
        with pytest.raises(unolab.InputError, match=re.escape(f"the worker {worker} {cause}")):
            run()
        assert not steps
        assert not Path("out").exists()

    steps = []
    Path("far/taste.txt").write_text("100")
    refused("plays reader differently")
    Path("far/taste.txt").unlink()
    refused("plays reader differently")
    shutil.copy("taste.txt", "far")

    # An edit to a built-in that no sample would show.
    source, edited = inspect.getfile(unolab.Heuristic), here / "heuristic.py"
    edited.write_text(Path(source).read_text() + "\nRARE = 1\n")
    client.run(exec, LOOK_AT.format(str(edited)))
    refused("has other code for hold-first-best-attack-drift")
    client.run(exec, LOOK_AT.format(source))

    client.run(exec, "import sys; sys.real, sys.version_info = sys.version_info, (3, 99, 0)")
    refused("has Python 3.99")
    client.run(exec, "import sys; sys.version_info = sys.real")
    assert run().win_rates == unolab.run(config).win_rates


@pytest.mark.slow
@pytest.mark.parametrize("cause", ["plays reader differently", "lacks unolab"])
def test_a_worker_that_joins_later_is_examined_too(cluster, plugin, here, cause):
    client, join = cluster
    for folder, taste in ((here, "-100"), (here / "far", "100")):
        folder.mkdir(exist_ok=True)
        (folder / "taste.txt").write_text(taste)
    workers = [join(cwd=here)]
    if cause == "lacks unolab":
        Path("far/unolab.py").write_text("raise ImportError('not installed')")

    def swap_workers(*_):
        if len(workers) == 1:
            workers.append(join(cwd=here / "far"))
            client.retire_workers(workers[:1])

    config = MATCH | {"plugins": plugin(READER), "rounds": 10**6}
    with pytest.raises(unolab.InputError, match=cause) as refusal:
        unolab.run(config, scheduler=client.scheduler.address, progress=swap_workers)
    assert workers[1] in str(refusal.value)


@pytest.mark.slow
def test_a_match_until_decided_checks_the_workers_once(cluster, monkeypatch):
    client, join = cluster
    join()
    checks, require = [], Cluster.require
    monkeypatch.setattr(Cluster, "require", lambda *given: checks.append(require(*given)))
    keys = {"until_decided": True, "margin": 0.0001, "rounds": 4 * FIRST_LOOK}
    result = unolab.match("random", "random", scheduler=client.scheduler.address, **keys)
    assert result.rounds == keys["rounds"] and len(checks) == 1


def test_an_unreachable_scheduler_gets_a_message(cli, here):
    with contextlib.closing(socket.socket()) as held:
        held.bind(("127.0.0.1", 0))  # ours, and not listening
        ran = cli(f"run quick --scheduler tcp://127.0.0.1:{held.getsockname()[1]}")
    assert (ran.status, ran.err.count("no Dask scheduler answers")) == (2, 1)
    assert "tcp://HOST:PORT" in cli("run quick --scheduler nonsense").err
    assert not (here / "results").exists()


@pytest.mark.slow
def test_bots_and_programs_play_on_a_cluster_and_leave_no_process(cluster, plugin):
    client, join = cluster
    join()
    Path("first.py").write_text(
        "import json, sys\n"
        "for line in sys.stdin: print(json.dumps(json.loads(line)['options'][0]), flush=True)"
    )
    file = plugin("""
        import random, sys
        from unolab import Bot, Program
        register(Program([sys.executable, "first.py"]))
        @register
        class Moody(Bot):
            def __init__(self): self.luck = random.Random(random.random())
            def choose_card(self, view): return self.luck.choice(view.playable)
    """)
    here, there = (
        unolab.match("first", "moody", rounds=100, plugins=file, scheduler=address).mean_turns
        for address in (None, client.scheduler.address)
    )
    assert here == there
    children = (
        "[p.name() for p in __import__('psutil').Process().children() if 'first.py' in p.cmdline()]"
    )
    assert list(client.run(eval, children, {}).values()) == [[]]
