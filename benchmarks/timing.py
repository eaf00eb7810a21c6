"""Stopwatches. Every rate is measured beside its baseline, since machines drift."""

import contextlib
import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from multiprocessing.queues import Queue
from multiprocessing.synchronize import Event
from statistics import median
from typing import NamedTuple

Row = tuple[str, str, str]  # what, measured, target
Work = Callable[[], float]  # returns how many rounds it played

OURS = (sys.executable, "-m", "unolab")

# A child's peak memory starts from its parent's, so a small process has to be the parent.
LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], capture_output=True, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Process(NamedTuple):
    wall: float
    megabytes: float


def rate(work: Work) -> float:
    """Rounds per CPU second."""
    started = time.process_time()
    rounds = work()
    return rounds / (time.process_time() - started)


@contextlib.contextmanager
def on_one_core() -> Iterator[None]:
    """On a shared machine, two cores can differ in speed by a third."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def side_by_side(work: Work, baseline: Work, pairs: int = 9) -> tuple[float, float]:
    """The median rate of `work`, and the median of its ratios to the baseline's."""
    work(), baseline()  # compiles
    with on_one_core():
        rates = [(rate(work), rate(baseline)) for _ in range(pairs)]
    return median(ours for ours, _ in rates), median(ours / theirs for ours, theirs in rates)


def at_once(work: Work, baseline: Work, runs: int = 1) -> tuple[float, float]:
    """Like `side_by_side`, for long work: a child repeats a short baseline on the same core."""
    forked = multiprocessing.get_context("fork")

    def repeat_baseline(stop: Event, rates: "Queue[float]") -> None:
        started, rounds = time.process_time(), 0.0
        while not stop.is_set():
            rounds += baseline()
        rates.put(rounds / (time.process_time() - started))

    def pair() -> tuple[float, float]:
        stop, rates = forked.Event(), forked.Queue()
        child = forked.Process(target=repeat_baseline, args=(stop, rates), daemon=True)
        child.start()
        ours = rate(work)
        stop.set()
        theirs = rates.get()
        child.join()
        return ours, ours / theirs

    baseline()  # compiles
    with on_one_core():
        speeds, ratios = zip(*(pair() for _ in range(runs)), strict=True)
    return median(speeds), median(ratios)


def command(
    line: str,
    folder: str,
    environment: Mapping[str, str] | None = None,
    program: Sequence[str] = OURS,
) -> Process:
    """One `unolab` command, as a process of its own. It keeps its bytecode, as a user's does."""
    launched = subprocess.run(
        [sys.executable, "-c", LAUNCHER, *program, *line.split()],
        cwd=folder,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | dict(environment or {}),
        stdout=subprocess.PIPE,
        check=True,
    )
    wall, peak = map(float, launched.stdout.split())
    return Process(wall, peak / (1e6 if sys.platform == "darwin" else 1e3))
