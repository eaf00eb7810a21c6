"""A Dask cluster as a joblib back end, for `--scheduler`.

A task carries the user's plug-ins with it, so workers need only unolab. It travels as bytes, and a
worker opens those only after it has been *admitted*: it must have the same unolab and the same
Python, since another Python would crash on a plug-in's bytecode, and it must pass the run's latest
check that it plays as this machine does. Every task repeats the admission, so a worker that joins
later is examined too. A worker remembers that it has passed.
"""

import asyncio
import contextlib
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
from typing import Any

import cloudpickle
import joblib

from unolab.engine.compiled.cache import ENGINE, source_digest
from unolab.engine.errors import InputError, brief
from unolab.experiments.framework.text import needs_extra
from unolab.strategies.framework.program import has_programs, stop_programs

CONNECT_SECONDS = 3
FIRST_WORKER_SECONDS = 5
CHUNK_TIMEOUT_SECONDS = 600  # A worker may have to compile the kernel first.
# This matches `tcp://host:8786`, `host:8786` and `tls://[::1]:8786`.
ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[\da-f:]+\]):\d{1,5}", re.IGNORECASE)

Software = tuple[str, str]  # The versions of unolab and of Python, in words.


class Cluster(joblib.ParallelBackendBase):  # type: ignore[misc]
    """A connection to a scheduler whose workers have the same software as this machine.

    joblib's own back end for Dask never hears of a task that Dask has given up on, and hangs.
    """

    supports_retrieve_callback = True

    def __init__(self, address: str) -> None:
        super().__init__(nesting_level=0)
        if not ADDRESS.fullmatch(address):
            raise InputError(f"a scheduler's address is tcp://HOST:PORT, not {brief(address)}")
        try:
            from distributed import Client
            from distributed.versions import VersionMismatchWarning
        except ImportError:
            raise InputError(needs_extra("--scheduler", "dask", "'dask[distributed]'")) from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self.address, self.software = address, _software()
        self.check: bytes | None = None  # The latest one, for workers that join later.
        try:
            # A mismatch that matters gets a message of ours.
            with warnings.catch_warnings(action="ignore", category=VersionMismatchWarning):
                self.client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError):
            raise InputError(f"no Dask scheduler answers at {address}") from None
        try:
            self._admit_all()
            self.threads: int = sum(self.client.nthreads().values())
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Stop the programs that bots have started on the workers, and disconnect."""
        if has_programs():
            with contextlib.suppress(OSError):
                self.client.run(stop_programs, on_error="ignore")
        self.client.close(timeout=CONNECT_SECONDS)

    def require(self, check: Callable[[], str | None]) -> None:
        """Refuse the cluster if `check`, run on any worker, says what is wrong there."""
        # Each check is new to the workers, since a strategy's data file can change between runs.
        self.check = cloudpickle.dumps((uuid.uuid4(), check))
        self._admit_all(may_leave=True)

    def run(self, tasks: Iterable[Any]) -> Generator[Any, None, None]:
        """Yield the outcomes of joblib's tasks. Dask gives a dead worker's tasks to another."""
        from distributed import KilledWorker

        parallel = joblib.Parallel(
            backend=self, batch_size=1, return_as="generator", timeout=CHUNK_TIMEOUT_SECONDS
        )
        try:
            yield from parallel(tasks)
        except (ImportError, AttributeError):
            self._admit_all()  # This names a worker that has joined without this unolab.
            raise
        except (KilledWorker, CancelledError, TimeoutError, multiprocessing.TimeoutError) as error:
            cause = type(error).__name__
            raise InputError(f"the cluster at {self.address} lost its work ({cause})") from None

    def effective_n_jobs(self, n_jobs: int) -> int:
        """Tell joblib how many tasks run at once. With one, it would run them on this machine."""
        return max(2, self.threads)

    def submit(self, func: Callable[[], Any], callback: Any = None) -> Any:
        """Send one of joblib's tasks to the scheduler."""
        call = _Call(self.software, self.check, cloudpickle.dumps(func))
        future = self.client.submit(pickle.loads, pickle.dumps(call), pure=False)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Any) -> Any:
        """Give joblib the outcome of a task that has ended."""
        return future.result()

    def _admit_all(self, may_leave: bool = False) -> None:
        """Raise InputError unless the scheduler has workers, and each of them is admitted.

        A worker that cannot even be asked lacks our code. With `may_leave`, it is taken to be on
        its way out instead.
        """
        try:
            self.client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
        except TimeoutError:
            hint = f"start one with `dask worker {self.address}`"
            raise InputError(f"the scheduler has no workers: {hint}") from None
        answers = self.client.run(_admit_on_thread, self.software, self.check, on_error="return")
        for worker, answer in answers.items():
            if isinstance(answer, InputError):
                raise answer
            if answer and not may_leave:
                raise InputError(f"the worker {worker} lacks {self.software[0]}: {answer}")


class _Call:
    """A call of `_run_task` with these arguments, which is made by unpickling it.

    So the task that Dask sees is only `pickle.loads`. A worker without unolab fails that task in
    the ordinary way, whereas a task that itself names a missing module would kill the worker.
    """

    def __init__(self, *arguments: object) -> None:
        self.arguments = arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return _run_task, self.arguments


def _run_task(software: Software, check: bytes | None, task: bytes) -> Any:
    """On a worker, go through the admission, and then open and run a task."""
    from distributed import get_worker

    _admit(get_worker().address, software, check)
    return pickle.loads(task)()


async def _admit_on_thread(software: Software, check: bytes | None, dask_worker: Any) -> None:
    """Run the admission on a thread, so that the worker answers its scheduler as it compiles."""
    await asyncio.to_thread(_admit, dask_worker.address, software, check)


@lru_cache(maxsize=8)
def _admit(worker: str, software: Software, check: bytes | None) -> None:
    """On a worker, raise InputError unless it has this software and passes this check."""
    for theirs, ours in zip(_software(), software, strict=True):
        if theirs != ours:
            problem = f"has {theirs}, but this is {ours}"
            raise InputError(f"the worker {worker} {problem}: install the same")
    try:
        failure = check and pickle.loads(check)[1]()
    except Exception as error:  # A plug-in may lack a file or a library there.
        failure = f"cannot play these strategies ({type(error).__name__}: {error})"
    if failure:
        raise InputError(f"the worker {worker} {failure}: give it the same code and data files")


def _software() -> Software:
    unolab = f"unolab version {sys.modules['unolab'].__version__} (engine {source_digest(ENGINE)})"
    return unolab, "Python {}.{}".format(*sys.version_info)
