"""All parallel work, which goes through joblib: on threads, on processes or on a Dask cluster.

A *job* is a function that plays a range of deals, and a *chunk* is one such range. Compiled play
releases the GIL, so it runs on threads. Long interpreted play runs on processes instead. The main
thread never plays: it only takes the outcomes, and so it always hears Ctrl-C at once.

Randomness is keyed by the deal, so no count depends on how the deals are cut or where they run.
"""

import contextlib
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, Self, TypeVar

import joblib
import psutil
from joblib.externals.loky import get_reusable_executor
from joblib.parallel import ThreadingBackend

from unolab.engine.errors import require_range
from unolab.experiments.framework.execution.cluster import Cluster
from unolab.strategies.framework.importing import imports_state
from unolab.strategies.framework.interpreter import halt, holds_decision_lock
from unolab.strategies.framework.program import active_runs, has_programs, stop_programs

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

MAX_JOBS = 1024
AHEAD = 8  # How many outcomes each worker may be ahead of whoever takes them.
CHUNK_SECONDS = 0.2  # This hides the overhead of a chunk, and is little to lose at Ctrl-C.
PILOT_SECONDS = 0.1  # `seconds_per_deal` measures for about this long.


class Workers:
    """The cores of this machine or, inside a `with` block, the workers of a Dask scheduler.

    `jobs` is the number of cores to use, by default all.
    """

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        self.jobs: int = joblib.cpu_count() if jobs is None or jobs == -1 else jobs
        require_range("jobs", self.jobs, 1, MAX_JOBS)
        self.scheduler, self.has_jobs_given = scheduler, jobs is not None
        self.cluster: Cluster | None = None
        self.plays_in_caller = False  # Whether the calling thread plays, as a debugger needs.
        self._has_processes = False

    def __enter__(self) -> Self:
        if self.scheduler:
            self.cluster = Cluster(self.scheduler)
        active_runs.add(self)
        return self

    def __exit__(self, *_: object) -> None:
        active_runs.discard(self)
        stop_programs()
        if self._has_processes and has_programs():  # Each process stops its own as it exits.
            get_reusable_executor(reuse=True).shutdown()
        if self.cluster:
            self.cluster.close()

    @property
    def count(self) -> int:
        """How many chunks can be played at once."""
        return self.cluster.threads if self.cluster else self.jobs

    def play(
        self,
        job: Callable[[range], Outcome],
        ranges: Iterable[range],
        holds_gil: bool = False,
        fullness: Callable[[Outcome], float] = lambda _: 0,
        size: int = 1,
    ) -> Iterator[tuple[range, Outcome]]:
        """Play these ranges of deals in chunks, and yield each chunk with its outcome.

        The ranges take turns, and each is played in order. The first chunks have `size` deals, and
        each later one is sized by the latest outcome to last `CHUNK_SECONDS`. `fullness` gives an
        outcome's size as a multiple of the most that one should have, and can make chunks smaller.
        `holds_gil` says that the job runs in the interpreter, and so needs processes.
        """
        waiting = list(ranges)

        def chunks() -> Iterator[range]:
            while any(waiting):
                for index, rest in enumerate(waiting):
                    if chunk := rest[:size]:
                        waiting[index] = rest[len(chunk) :]
                        yield chunk

        for chunk, outcome, seconds in self.map(partial(_timed, job), chunks(), holds_gil):
            size = max(1, int(len(chunk) / max(seconds / CHUNK_SECONDS, fullness(outcome))))
            yield chunk, outcome

    def map(
        self, task: Callable[[Item], Outcome], items: Iterable[Item], holds_gil: bool = False
    ) -> Iterator[Outcome]:
        """Yield the outcome of `task` for each item, in order.

        joblib starts a new task whenever one ends, however many outcomes are still waiting to be
        taken. So it gets the items in batches, and a batch ends as soon as the workers are too far
        ahead. That bounds the memory. While the caller keeps up there is only one batch, and no
        worker is idle before its end.
        """
        numbered, taken, has_more = enumerate(items, 1), 0, True

        def batch() -> Iterator[Any]:
            nonlocal has_more
            for number, item in numbered:
                yield joblib.delayed(task)(item)
                if number - taken >= AHEAD * self.count:
                    return
            has_more = False

        while has_more:
            outcomes = self._start(batch(), holds_gil)
            try:
                for outcome in outcomes:
                    taken += 1
                    yield outcome
            finally:
                with warnings.catch_warnings(action="ignore"):  # joblib warns of unused outcomes.
                    outcomes.close()

    def _start(self, tasks: Iterator[Any], holds_gil: bool) -> Any:
        """Hand joblib a batch of tasks, and return its generator of their outcomes."""
        parallel = partial(joblib.Parallel, self.count, return_as="generator", batch_size=1)
        if self.plays_in_caller or holds_decision_lock():
            return joblib.Parallel(1, return_as="generator")(tasks)
        if self.cluster:
            return self.cluster.run(tasks)
        if not holds_gil or self.count == 1:
            return parallel(backend=_Threads())(tasks)
        self._has_processes = True
        # joblib reuses its processes until these arguments change.
        arguments = os.getpid(), imports_state()
        with _ctrl_c_blocked():
            return parallel(backend="loky", initializer=_start_process, initargs=arguments)(tasks)


def on_thread(task: Callable[..., Outcome], *arguments: object) -> Outcome:
    """Make one call on another thread, so that the main one stays free for Ctrl-C."""
    (outcome,) = Workers(1).map(lambda _: task(*arguments), [None])
    return outcome


def seconds_per_deal(job: Callable[[range], object], most: int) -> float:
    """Measure how long a deal takes on one core, in a short pilot of up to `most` deals."""

    def pilot() -> float:
        job(range(1))  # This loads whatever is not loaded yet.
        played, started = 0, time.perf_counter()
        while played < most and time.perf_counter() - started < PILOT_SECONDS:
            job(deals := range(played, min(max(1, 2 * played), most)))
            played = deals.stop
        return (time.perf_counter() - started) / played

    return on_thread(pilot)


def _timed(job: Callable[[range], Outcome], deals: range) -> tuple[range, Outcome, float]:
    started = time.perf_counter()
    return deals, job(deals), max(time.perf_counter() - started, 1e-6)


class _Threads(ThreadingBackend):  # type: ignore[misc]
    """joblib's threads, with three changes.

    A single job gets a thread too, where joblib would run it on the main one. And the caller waits
    for each outcome, where joblib would look for it every 10 ms. That would slow down experiments
    that play many short stages, and report whichever failure came first by the clock. Last,
    the threads stop deciding once a task has failed or the caller has given up.
    """

    supports_retrieve_callback = False
    supports_return_generator = True

    def configure(self, n_jobs: int, parallel: joblib.Parallel, **_: object) -> int:
        self.parallel, self._n_jobs = parallel, n_jobs
        self._threads: set[threading.Thread] = set()
        return max(2, n_jobs)

    def submit(self, func: Callable[[], Any], callback: Any = None) -> Any:
        threads = self._threads

        def run() -> Any:
            threads.add(thread := threading.current_thread())
            try:
                return func()
            except BaseException:
                halt([thread])  # It would take up the next task before the caller hears of this.
                raise

        return super().submit(run, callback)

    def abort_everything(self, ensure_ready: bool = True) -> None:
        halt(self._threads.copy())
        super().abort_everything(ensure_ready)

    def retrieve_result(self, out: Any, timeout: float | None = None) -> Any:
        return self.retrieve_result_callback(out.get())


@contextlib.contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    """Block SIGINT, so that processes which start meanwhile survive it until they ignore it."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    import multiprocessing.resource_tracker

    from joblib.externals.loky.backend import resource_tracker

    # Starting these later would lift the block.
    resource_tracker.ensure_running()
    multiprocessing.resource_tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_process(parent: int, _imports: object) -> None:
    """Make a worker process leave Ctrl-C to its parent, and end when its parent ends."""

    def follow_parent() -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        stop_programs()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()
