"""The four-player tree beside play at one table, and the cost of analysis and a report."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import product
from resource import RUSAGE_CHILDREN, getrusage

import numpy as np

import unolab
from unolab.engine.drivers.single import play_tables
from unolab.engine.drivers.tree import play_tree
from unolab.engine.rules import Rules
from unolab.experiments.analysis.evolution import fixation, stationary
from unolab.experiments.analysis.sample import Sample
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.lineup import Lineup

PLAYERS = 4


def measure() -> list[tuple[str, str, str]]:
    return [
        ("four-player matrix: tree / a table at a time", f"{_speedup():.1f} x", "at least 10 x"),
        ("`unolab report` for 48 strategies", f"{_report_seconds():.1f} CPU s", "under 10 s"),
        (
            "`stationary`, 1,000 strategies and a million players",
            _stationary_seconds(),
            "under 1 s",
        ),
        ("the equilibria of 200 resamples of 30 strategies", _resamples_seconds(), "under 0.2 s"),
    ]


def _speedup() -> float:
    catalog = Catalog()
    lineup = Lineup({name: catalog[name] for name in catalog.family("gaur")})
    everyone, seats = range(len(lineup.names)), range(PLAYERS)
    seatings = [
        [deviant if seat == lone else field for seat in seats]
        for deviant, field, lone in product(everyone, everyone, seats)
    ]
    deciders = lineup.deciders
    tree = _seconds(
        lambda deals: play_tree(Rules(), PLAYERS, 1, deals, deciders, everyone, everyone, seats)
    )
    return _seconds(lambda deals: play_tables(Rules(), 1, deals, deciders, seatings)) / tree


def _seconds(play: Callable[[range], object]) -> float:
    play(range(1))  # compiles
    start = time.process_time()
    play(range(150))
    return time.process_time() - start


def _report_seconds() -> float:
    """In a new process, imports included. The rounds change only how close the race is."""
    with tempfile.TemporaryDirectory() as folder:
        unolab.run("quick", out=folder)
        before = getrusage(RUSAGE_CHILDREN)
        command = [sys.executable, "-m", "unolab", "report", folder]
        subprocess.run(command, check=True, capture_output=True)
        after = getrusage(RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def _stationary_seconds() -> str:
    noise = np.random.default_rng(0).uniform(-0.25, 0.25, (1000, 1000))
    start = time.process_time()
    stationary(fixation(noise - noise.T, 10**6, 1))
    return f"{time.process_time() - start:.2f} CPU s"


def _resamples_seconds() -> str:
    noise = np.random.default_rng(0).normal(0, 0.1, (64, 30, 30))
    sample = Sample(list(map(str, range(30))), 0.5 + noise - noise.swapaxes(1, 2), np.ones(64))
    start = time.process_time()
    assert len(sample.equilibria) == 200
    return f"{time.process_time() - start:.2f} CPU s"
