"""Plays deals in chunks, and keeps their counts in a ledger."""

import contextlib
import logging
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from unolab.engine.rules import Rules
from unolab.experiments.common.ledger import BLOCKS, Counts, Ledger, Tally
from unolab.experiments.common.workers import Workers, on_thread
from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.catalog import Catalog
from unolab.strategies.framework.compiler import is_built_in
from unolab.strategies.framework.lineup import Lineup

Outcome = TypeVar("Outcome")
Progress = Callable[[str, int, int], None]  # what is being played, deals done, deals in all

CHUNK_SECONDS = 0.2  # long enough to hide the overhead, short enough for Ctrl-C
PILOT_SECONDS = 0.1
WORTH_PROCESSES = 4.0  # seconds of interpreted play

log = logging.getLogger(__name__)


@dataclass
class Runner:
    catalog: Catalog
    workers: Workers
    ledger: Ledger = field(default_factory=Ledger)
    progress: Progress | None = None
    # Wraps every change to the ledger, so that a store can save between changes.
    recording: Callable[[], contextlib.AbstractContextManager[Any]] = contextlib.nullcontext
    interpret: bool = False  # every class that is not built in
    _explained: set[str] = field(default_factory=set)

    def lineup(
        self, strategies: Iterable[str] | Mapping[str, Strategy], rules: Rules, players: int
    ) -> Lineup:
        """Strategies made ready for a table with these rules and this many players.

        They are given by canonical name, or with names of their own. Repeated names count once.
        """
        if not isinstance(strategies, Mapping):
            strategies = {name: self.catalog[name] for name in strategies}
        users = [name for name, each in strategies.items() if not is_built_in(type(each))]
        return Lineup(strategies, interpret=users if self.interpret else ())

    def within(self, part: str) -> "Runner":
        """A runner for a run within this one."""
        return replace(self, ledger=self.ledger.parts.setdefault(part, Ledger()))

    def tally(self, key: str, job: "partial[Counts]", deals: int, label: str = "Playing") -> Tally:
        """Bring the tally `key` up to deals 0 to `deals` - 1, playing only those it lacks.

        `job` is a module-level function with every argument bound but the last, a range of deals.
        It returns integer counts, and is called once with an empty range, to compile it.
        """
        tally = self.ledger.tallies.setdefault(key, Tally())
        missing = sum(len(tally.missing(block, deals)) for block in range(BLOCKS))
        if missing == 0:
            return tally
        job(range(0))
        pace = _Pace()
        outcomes = self.map(partial(_timed, job), pace.chunks(tally, deals), job, missing)
        last = time.perf_counter()
        with contextlib.closing(outcomes):
            for chunk, counts, seconds in outcomes:
                pace.learn(len(chunk), seconds)
                with self.recording():
                    tally.add(chunk, counts)
                    self.ledger.seconds += (now := time.perf_counter()) - last
                last = now
                self.advance(label, int(tally.deals.sum()), deals)
        return tally

    def advance(self, label: str, done: int, total: int) -> None:
        if self.progress:
            self.progress(label, done, total)

    def map(
        self,
        task: Callable[[range], Outcome],
        chunks: Iterable[range],
        job: "partial[Any]",
        deals: int,
    ) -> Generator[Outcome, None, None]:
        """Each chunk's outcome, in order and not recorded. `task` plays `job`, on about `deals`."""
        lineups = [a for a in (*job.args, *job.keywords.values()) if isinstance(a, Lineup)]
        reasons = {why: name for lineup in lineups for name, why in lineup.interpreted.items()}
        seconds = self._estimate(job, deals) if reasons else 0
        for why in reasons.keys() - self._explained:
            self._explained.add(why)
            expected = _duration(seconds / self.workers.count)
            log.warning(f"{reasons[why]} runs interpreted ({why}). Expect about {expected}.")
        return self.workers.map(task, chunks, holds_gil=seconds > WORTH_PROCESSES)

    def _estimate(self, job: "partial[Any]", deals: int) -> float:
        def pilot(limit: int) -> float:
            job(range(1))  # loads whatever is not loaded yet
            played, started = 0, time.perf_counter()
            while played < limit and time.perf_counter() - started < PILOT_SECONDS:
                more = max(1, played)
                job(range(played, min(played + more, limit)))
                played = min(played + more, limit)
            return (time.perf_counter() - started) / played * limit

        return on_thread(pilot, deals)


class _Pace:
    """Sizes chunks by how long the latest one took."""

    size = 1

    def learn(self, deals: int, seconds: float) -> None:
        self.size = max(1, int(deals * CHUNK_SECONDS / max(seconds, 1e-6)))

    def chunks(self, tally: Tally, deals: int) -> Iterator[range]:
        waiting = [tally.missing(block, deals) for block in range(BLOCKS)]
        while any(waiting):
            for block, rest in enumerate(waiting):
                if rest:
                    size = self.size
                    waiting[block] = rest[size:]
                    yield rest[:size]


def _timed(job: Callable[[range], Counts], deals: range) -> tuple[range, Counts, float]:
    started = time.perf_counter()
    return deals, job(deals), time.perf_counter() - started


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.1f} hours"
