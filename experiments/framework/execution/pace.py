"""How long deals take, and so how many make a chunk. No count depends on this."""

import contextlib
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from typing import Any

from unolab.experiments.framework.execution.workers import on_thread
from unolab.experiments.framework.storage.ledger import Counts

Job = Callable[[range], Counts]

CHUNK_SECONDS = 0.2  # long enough to hide the overhead, short enough for Ctrl-C
PILOT_SECONDS = 0.1


def seconds_per_deal(job: Callable[[range], object], most: int) -> float:
    """On one core, from a short pilot of up to `most` deals."""

    def pilot(limit: int) -> float:
        job(range(1))  # loads whatever is not loaded yet
        played, started = 0, time.perf_counter()
        while played < limit and time.perf_counter() - started < PILOT_SECONDS:
            job(deals := range(played, min(max(1, 2 * played), limit)))
            played = deals.stop
        return (time.perf_counter() - started) / played

    return on_thread(pilot, most)


def in_chunks(
    job: Job, blocks: Iterable[range], share_out: Callable[..., Generator[Any, None, None]]
) -> Generator[tuple[range, Counts], None, None]:
    """Each chunk and its counts. The latest sizes the next. `share_out` maps a task over them."""
    size = 1

    def chunks(waiting: list[range]) -> Iterator[range]:
        while any(waiting):
            for block, rest in enumerate(waiting):
                if chunk := rest[:size]:
                    waiting[block] = rest[len(chunk) :]
                    yield chunk

    with contextlib.closing(share_out(partial(_timed, job), chunks(list(blocks)))) as outcomes:
        for chunk, counts, seconds in outcomes:
            size = max(1, int(len(chunk) * CHUNK_SECONDS / max(seconds, 1e-6)))
            yield chunk, counts


def _timed(job: Job, deals: range) -> tuple[range, Counts, float]:
    started = time.perf_counter()
    return deals, job(deals), time.perf_counter() - started
