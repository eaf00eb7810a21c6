"""A Dask cluster as a joblib back end. Chunks carry their plug-ins with them.

They travel as bytes, which a worker opens only once it has shown to run the same software: another
version of Python would crash on a plug-in's bytecode.
"""

import asyncio
import logging
import multiprocessing
import pickle
import re
import sys
import uuid
import warnings
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from functools import lru_cache
from typing import Any, NamedTuple

import cloudpickle
import joblib

from unolab.engine.compiled.cache import ENGINE, source_digest
from unolab.engine.errors import InputError, brief
from unolab.experiments.framework.text import needs_extra

CONNECT_SECONDS = 3
FIRST_WORKER_SECONDS = 5
CHUNK_TIMEOUT_SECONDS = 600  # a worker may have to compile the kernel first
ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[\da-f:]+\]):\d{1,5}", re.IGNORECASE)


class Version(NamedTuple):
    unolab: str
    engine: str
    python: str = ""  # an older unolab does not say


class Cluster:
    def __init__(self, address: str) -> None:
        if not ADDRESS.fullmatch(address):
            raise InputError(f"a scheduler's address is tcp://HOST:PORT, not {brief(address)}")
        try:
            from distributed import Client
            from distributed.versions import VersionMismatchWarning
        except ImportError:
            raise InputError(needs_extra("--scheduler", "dask", "'dask[distributed]'")) from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self.address = address
        self.check: bytes | None = None  # the latest, for workers that join later
        try:
            # A mismatch that matters gets a message of ours.
            with warnings.catch_warnings(action="ignore", category=VersionMismatchWarning):
                self.client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError):
            raise InputError(f"no Dask scheduler answers at {address}") from None
        try:
            self.threads = self._check_workers()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.client.close(timeout=CONNECT_SECONDS)

    def require(self, check: Callable[[], str | None]) -> None:
        """Refuse the cluster if `check`, run on any worker, says what is wrong there."""
        # Each is new to the workers, since a file that a strategy reads can change between runs.
        self.check = cloudpickle.dumps((uuid.uuid4(), check))
        answers = self.client.run(_admit_aside, tuple(our_version()), self.check, on_error="return")
        for answer in answers.values():
            if isinstance(answer, InputError):  # a worker with another error is on its way out
                raise answer

    def run(self, tasks: Iterable[Any]) -> Generator[Any, None, None]:
        """What joblib gives for these tasks. Dask gives a dead worker's tasks to another."""
        parallel = joblib.Parallel(
            backend=_Backend(self),
            n_jobs=max(2, self.threads),  # with one, joblib would do the work here
            batch_size=1,
            return_as="generator",
            timeout=CHUNK_TIMEOUT_SECONDS,
        )
        outcomes: Generator[Any, None, None] = parallel(tasks)
        return outcomes

    def explain(self, error: Exception) -> Exception:
        from distributed import KilledWorker

        if isinstance(error, ImportError):
            try:
                self._check_workers()  # names the one that joined later, and says what it lacks
            except InputError as refusal:
                return refusal
        lost = (KilledWorker, CancelledError, TimeoutError, multiprocessing.TimeoutError)
        if not isinstance(error, lost):
            return error
        return InputError(f"the cluster at {self.address} lost its work ({type(error).__name__})")

    def _check_workers(self) -> int:
        try:
            self.client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
        except TimeoutError:
            hint = f"start one with `dask worker {self.address}`"
            raise InputError(f"the scheduler has no workers: {hint}") from None

        ours = our_version()
        versions: Any = self.client.get_versions()
        for worker, software in versions["workers"].items():
            python = ".".join(software["host"]["python"].split(".")[:2])
            _require_same(worker, ours._replace(python=python), ours)
        for worker, theirs in self.client.run(our_version, on_error="return").items():
            if isinstance(theirs, Exception):
                raise InputError(f"the worker {worker} lacks unolab version {ours[0]}: {theirs}")
            _require_same(worker, Version(*theirs), ours)
        return int(sum(self.client.nthreads().values()))


class _Backend(joblib.ParallelBackendBase):  # type: ignore[misc]
    """joblib's own Dask back end never hears of a task that Dask gave up on, and hangs."""

    supports_retrieve_callback = True

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(nesting_level=0)
        self.client, self.check, self.version = cluster.client, cluster.check, our_version()

    def effective_n_jobs(self, n_jobs: int) -> int:
        return n_jobs

    def submit(self, func: Callable[[], Any], callback: Any = None) -> Any:
        chunk = _Chunk((cloudpickle.dumps(func), self.check), tuple(self.version))
        # A worker dies of a task that names a module which it lacks, but not of this one.
        future = self.client.submit(pickle.loads, pickle.dumps(chunk), pure=False)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Any) -> Any:
        return future.result()


class _Chunk(NamedTuple):
    """Unpickling it plays it."""

    work: tuple[bytes, bytes | None]
    version: tuple[str, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return _on_worker, tuple(self)


def _on_worker(work: tuple[bytes, bytes | None], version: tuple[str, ...]) -> Any:
    from distributed import get_worker

    task, check = work
    _admit(get_worker().address, version, check)
    return pickle.loads(task)()


async def _admit_aside(version: tuple[str, ...], check: bytes, dask_worker: Any) -> None:
    """On a thread, so that the worker answers its scheduler while it compiles."""
    await asyncio.to_thread(_admit, dask_worker.address, version, check)


@lru_cache(maxsize=8)
def _admit(worker: str, version: tuple[str, ...], check: bytes | None) -> None:
    _require_same(worker, our_version(), Version(*version))
    try:
        failure = check and pickle.loads(check)[1]()
    except Exception as error:  # a plug-in may lack a file or a library there
        failure = f"cannot play these strategies ({type(error).__name__}: {error})"
    if failure:
        raise InputError(f"the worker {worker} {failure}: give it the same code and data files")


def our_version() -> Version:
    python = "{}.{}".format(*sys.version_info)
    return Version(sys.modules["unolab"].__version__, source_digest(ENGINE), python)


def _require_same(worker: str, theirs: Version, ours: Version) -> None:
    if theirs[:2] != ours[:2]:
        there, here = ("{} (engine {})".format(*version) for version in (theirs, ours))
        problem = f"has unolab version {there}, but this is {here}"
    elif theirs.python != ours.python:
        problem = (
            f"has Python {theirs.python or 'of an unknown version'}, but this is {ours.python}"
        )
    else:
        return
    raise InputError(f"the worker {worker} {problem}: install the same")
