"""Parallel work: through joblib, off the main thread, and never far ahead of its consumer."""

import os
import signal
import subprocess
import sys
import threading
import time
from itertools import count, islice
from pathlib import Path

import joblib
import pytest

import unolab
from support.processes import start, wait_until
from unolab.experiments.framework.execution import runner
from unolab.experiments.framework.execution.workers import AHEAD, Workers

ENDLESS = """
import pathlib, threading, time
@register
class Stuck(Strategy):
    def score_card(self, view, card):
        if threading.current_thread() is not threading.main_thread():
            pathlib.Path("stuck").touch()
            time.sleep(999)
        return card.points
"""


class Points(unolab.Strategy):
    def score_card(self, view, card):
        return card.points


@pytest.fixture
def batches(monkeypatch):
    """The back end of each batch that joblib is given."""
    found, call = [], joblib.Parallel.__call__

    def noting(parallel, tasks):
        found.append(parallel._backend)
        return call(parallel, tasks)

    monkeypatch.setattr(joblib.Parallel, "__call__", noting)
    return found


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_tournament_runs_on_joblibs_threads(batches, jobs):
    unolab.run({"strategies": ["gaur-2p"], "rounds": 100}, jobs=jobs)
    assert batches and all(backend.uses_threads for backend in batches)


@pytest.mark.slow
def test_processes_give_the_same_counts(batches, monkeypatch):
    monkeypatch.setattr(runner, "WORTH_PROCESSES", 0)
    on_processes = unolab.match(Points, "random", rounds=300, jobs=2, interpret=True)
    assert type(batches[-1]).__name__ == "LokyBackend"
    assert on_processes.win_rates == unolab.match(Points, "random", rounds=300).win_rates


@pytest.mark.parametrize("jobs", [1, 2, 5])
def test_it_uses_as_many_threads_as_jobs_and_never_the_main_one(jobs):
    together = threading.Barrier(jobs)

    def meet(_):
        together.wait(60)
        return threading.current_thread()

    threads = set(Workers(jobs).map(meet, range(3 * jobs)))
    assert len(threads) == jobs and threading.main_thread() not in threads


def test_workers_wait_for_a_slow_consumer():
    started = []
    outcomes = Workers(2).map(lambda item: started.append(item) or item, count())
    for taken, outcome in enumerate(islice(outcomes, 40)):
        time.sleep(0.005)
        assert outcome == taken and len(started) <= taken + 1 + 2 * AHEAD
    outcomes.close()


def test_a_consumer_that_keeps_up_needs_one_batch(batches):
    turns = threading.Semaphore(2)
    for _ in Workers(1).map(lambda _: turns.acquire(timeout=60), range(10 * AHEAD)):
        turns.release()
    assert len(batches) == 1


def test_the_first_failure_in_order_is_raised_after_the_outcomes_before_it():
    def task(item):
        time.sleep(0.1 if item < 2 else 0)
        if item:
            raise ValueError(f"item {item}")
        return "fine"

    outcomes = Workers(3).map(task, range(3))
    assert next(outcomes) == "fine"
    with pytest.raises(ValueError, match="item 1"):
        next(outcomes)


@pytest.mark.slow
def test_ctrl_c_does_not_wait_for_the_chunk_of_a_single_job(plugin):
    line = f"match stuck random --plugin {plugin(ENDLESS)} --interpret --jobs 1"
    with start(*line.split()) as process:
        try:
            wait_until(Path("stuck").exists)
            os.killpg(process.pid, signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()


def test_a_worker_process_ends_with_its_parent_even_if_nobody_has_waited_for_that():
    sleep = "import time; time.sleep(120)"
    with subprocess.Popen([sys.executable, "-c", sleep]) as parent:
        follow = f"import {Workers.__module__} as w; w._start_process({parent.pid}, None)"
        command = [sys.executable, "-c", f"{follow}; print(flush=True); {sleep}"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as worker:
            assert worker.stdout.readline() and worker.poll() is None
            parent.kill()
            assert worker.wait(60) == 1
