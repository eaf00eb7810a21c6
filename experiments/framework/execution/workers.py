"""Where chunks are played: on threads or, through joblib, on processes or a cluster."""

import contextlib
import math
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from multiprocessing.pool import ThreadPool
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

from unolab.engine.errors import require_range
from unolab.strategies.framework.importing import imports_state

Chunk = TypeVar("Chunk")
Outcome = TypeVar("Outcome")

MAX_JOBS = 1024
AHEAD = 8  # chunks that a thread may finish, while an earlier one is still being played
# A container's share of the processors is a quota and a period, in one file or in two.
QUOTAS = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])
CGROUP = Path("/sys/fs/cgroup")


@dataclass
class Workers:
    """`jobs` defaults to every core. With a `scheduler`, the cluster's workers play instead."""

    jobs: int | None = None
    scheduler: str | None = None
    cluster: Any = field(default=None, repr=False)  # while a `with` block is connected to one

    def __post_init__(self) -> None:
        self.jobs = cores() if self.jobs in (None, -1) else self.jobs
        require_range("jobs", self.count, 1, MAX_JOBS)

    def __enter__(self) -> "Workers":
        if self.scheduler:
            from unolab.experiments.framework.execution.cluster import Cluster

            self.cluster = Cluster(self.scheduler)
        return self

    def __exit__(self, *_: object) -> None:
        if self.cluster:
            self.cluster.close()

    @property
    def count(self) -> int:
        return int(self.cluster.threads if self.cluster else self.jobs or 0)

    def map(
        self, job: Callable[[Chunk], Outcome], chunks: Iterable[Chunk], *, holds_gil: bool = False
    ) -> Generator[Outcome, None, None]:
        """Each chunk's outcome, in order. Chunks are taken only as workers come free."""
        if not (self.cluster or (holds_gil and self.count > 1)):
            yield from _on_threads(job, chunks, self.count)
            return
        import joblib

        tasks = (joblib.delayed(job)(chunk) for chunk in chunks)
        if self.cluster:
            try:
                yield from until_closed(self.cluster.run(tasks))
            except Exception as error:
                raise self.cluster.explain(error) from None
            return
        parallel = joblib.Parallel(
            n_jobs=self.count,
            backend="loky",
            batch_size=1,
            return_as="generator",
            initializer=_serve,
            # Processes are reused until these change.
            initargs=(os.getpid(), imports_state()),
        )
        with _deaf_to_ctrl_c():
            outcomes = parallel(tasks)
        yield from until_closed(outcomes)


def cores() -> int:
    """As `joblib.cpu_count`, whose import would add a tenth to a short match."""
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()]
    with contextlib.suppress(KeyError, ValueError):
        limits.append(max(1, int(os.environ["LOKY_MAX_CPU_COUNT"])))
    for files in QUOTAS:
        with contextlib.suppress(OSError, ValueError):
            quota, period = map(int, " ".join((CGROUP / n).read_text() for n in files).split())
            limits.append(math.ceil(quota / period) if quota > 0 else None)
    return min(filter(None, limits), default=1)


def on_thread(job: Callable[[Chunk], Outcome], chunk: Chunk) -> Outcome:
    """One call, made while the main thread stays free for Ctrl-C."""
    (outcome,) = Workers(1).map(job, [chunk])
    return outcome


def _on_threads(
    job: Callable[[Chunk], Outcome], chunks: Iterable[Chunk], threads: int
) -> Iterator[Outcome]:
    """Never on the main thread, which must stay free for Ctrl-C."""
    endings: SimpleQueue[None] = SimpleQueue()

    def play(chunk: Chunk, outcome: Future[Outcome]) -> None:
        try:
            outcome.set_result(job(chunk))
        except BaseException as error:
            outcome.set_exception(error)
        endings.put(None)

    with ThreadPool(threads) as pool:  # unlike an executor's, its threads do not hold up the exit
        queued: deque[Future[Outcome]] = deque()
        for number, chunk in enumerate(chunks, 1):
            queued.append(Future())
            pool.apply_async(play, (chunk, queued[-1]))
            if number > threads:  # one waits behind the others, so that no thread sleeps
                endings.get()
            while queued and (queued[0].done() or len(queued) > AHEAD * threads):
                yield queued.popleft().result()
        while queued:
            yield queued.popleft().result()


def until_closed(outcomes: Generator[Outcome, None, None]) -> Generator[Outcome, None, None]:
    """joblib's generator, which may be left early without its warning about unused results."""
    try:
        for outcome in outcomes:  # noqa: UP028  (`yield from` would close it, with the warning)
            yield outcome
    finally:
        with contextlib.suppress(_Enough, StopIteration):
            outcomes.throw(_Enough())


class _Enough(Exception):
    pass


@contextlib.contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Processes that start in this block inherit that, and so hold on until `_serve` runs."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    import multiprocessing.resource_tracker

    from joblib.externals.loky.backend import resource_tracker

    # Starting these would lift the mask.
    resource_tracker.ensure_running()
    multiprocessing.resource_tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(parent: int, _imports: int) -> None:
    """A worker process leaves Ctrl-C to its parent, and does not outlive it."""

    def follow_parent() -> None:
        _wait_for_end_of(parent)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()


def _wait_for_end_of(parent: int) -> None:
    if sys.platform == "win32":
        # There getppid never changes, and in a virtual environment it names a launcher.
        import _winapi

        with contextlib.suppress(OSError):  # it has ended already
            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
            _winapi.WaitForSingleObject(handle, _winapi.INFINITE)
        return
    while os.getppid() == parent:
        time.sleep(0.2)
