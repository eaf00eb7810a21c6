"""Where chunks are played: one thread or, through joblib, threads, processes or a cluster."""

import contextlib
import multiprocessing.resource_tracker
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, field
from multiprocessing.pool import AsyncResult, ThreadPool
from typing import Any, TypeVar

import joblib
from joblib.externals.loky.backend import resource_tracker

from unolab.engine.errors import require_range

Chunk = TypeVar("Chunk")
Outcome = TypeVar("Outcome")

MAX_JOBS = 1024


@dataclass
class Workers:
    """`jobs` defaults to every core. With a `scheduler`, the cluster's workers play instead."""

    jobs: int | None = None
    scheduler: str | None = None
    cluster: Any = field(default=None, repr=False)  # while a `with` block is connected to one

    def __post_init__(self) -> None:
        self.jobs = joblib.cpu_count() if self.jobs in (None, -1) else self.jobs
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
        tasks = (joblib.delayed(job)(chunk) for chunk in chunks)
        if self.cluster:
            try:
                yield from until_closed(self.cluster.run(tasks))
            except Exception as error:
                raise self.cluster.explain(error) from None
            return
        if self.count == 1:
            yield from _on_one_thread(job, chunks)
            return
        options: dict[str, Any] = {"backend": "threading"}
        if holds_gil:
            options = {"backend": "loky", "initializer": _serve, "initargs": (os.getpid(),)}
        parallel = joblib.Parallel(
            n_jobs=self.count,
            batch_size=1,
            return_as="generator",
            **options,
        )
        with _deaf_to_ctrl_c() if holds_gil else contextlib.nullcontext():
            outcomes = parallel(tasks)
        yield from until_closed(outcomes)


def on_thread(job: Callable[[Chunk], Outcome], chunk: Chunk) -> Outcome:
    """One call, made while the main thread stays free for Ctrl-C."""
    (outcome,) = Workers(1).map(job, [chunk])
    return outcome


def _on_one_thread(job: Callable[[Chunk], Outcome], chunks: Iterable[Chunk]) -> Iterator[Outcome]:
    """joblib would use the main thread, which must stay free for Ctrl-C."""
    with ThreadPool(1) as pool:
        queued: deque[AsyncResult[Outcome]] = deque()
        for chunk in chunks:
            queued.append(pool.apply_async(job, (chunk,)))
            if len(queued) > 1:  # one waits behind the other, so that the thread never sleeps
                yield queued.popleft().get()
        yield from (outcome.get() for outcome in queued)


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
    # Starting these would lift the mask.
    resource_tracker.ensure_running()
    multiprocessing.resource_tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(parent: int) -> None:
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
