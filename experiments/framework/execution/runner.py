"""Plays deals in chunks, and keeps their counts in a ledger."""

import contextlib
import logging
import time
from collections.abc import Callable, Generator, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self, TypeVar
from weakref import WeakKeyDictionary, WeakSet

from unolab.engine.rules import Rules
from unolab.experiments.framework.execution.pace import in_chunks, seconds_per_deal
from unolab.experiments.framework.execution.staleness import Probe, blocks_to_replay, require_same
from unolab.experiments.framework.execution.worker_check import worker_check
from unolab.experiments.framework.execution.workers import Workers, on_thread
from unolab.experiments.framework.storage.ledger import (
    BLOCKS,
    ByBlock,
    Counts,
    Digest,
    Ledger,
    Tally,
)
from unolab.experiments.framework.text import listed
from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.checks.comparison import checked_lineup
from unolab.strategies.framework.lineup import Lineup

Outcome = TypeVar("Outcome")
Progress = Callable[[str, int, int], None]  # what is being played, deals done, deals in all

WORTH_PROCESSES = 4.0  # seconds of interpreted play
REPLAYED_ON_THREADS = 2000  # interpreted deals, at most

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
    stored: bool = False  # whether the ledger goes into a folder
    _explained: set[str] = field(default_factory=set)
    _tables: WeakKeyDictionary[Lineup, tuple[Rules, int]] = field(default_factory=WeakKeyDictionary)
    _known_digests: dict[tuple[Rules, int, str, int], str] = field(default_factory=dict)
    _checked_on_cluster: "WeakSet[partial[Counts]]" = field(default_factory=WeakSet)

    def lineup(
        self, strategies: Iterable[str] | Mapping[str, Strategy], rules: Rules, players: int
    ) -> Lineup:
        """Strategies made ready for a table with these rules and this many players.

        They are given by canonical name, or with names of their own. Repeated names count once.
        """
        if not isinstance(strategies, Mapping):
            strategies = {name: self.catalog[name] for name in strategies}
        lineup = checked_lineup(strategies, rules, players, self.interpret)
        self._tables[lineup] = rules, players
        return lineup

    def within(self, part: str) -> Self:
        """A runner for a run within this one."""
        return replace(self, ledger=self.ledger.parts.setdefault(part, Ledger()))

    def apart(self, part: str, play: "Callable[[Runner], object]") -> None:
        """Play a run within this one, on which nothing that follows depends."""
        play(self.within(part))

    def tally(self, key: str, job: "partial[Counts]", deals: int, label: str = "Playing") -> Tally:
        """Bring the tally `key` up to deals 0 to `deals` - 1, playing only those it lacks.

        `job` is a module-level function with every argument bound but the last, a range of deals.
        It returns integer counts, and is called once with an empty range, to compile it.
        """
        tally = self.ledger.tallies.setdefault(key, Tally())
        self.confirm(tally, job, deals)
        if not (missing := tally.lacks(deals)):
            return tally
        waiting = [tally.missing(block, deals) for block in range(BLOCKS)]
        if isinstance(self.prepare(job, deals), ByBlock):
            waiting = [range(deals - missing, deals)]
        outcomes = in_chunks(job, waiting, partial(self.map, job=job, deals=missing))
        last = time.perf_counter()
        with contextlib.closing(outcomes):
            for chunk, counts in outcomes:
                with self.recording():
                    tally.add(chunk, counts)
                    self.ledger.seconds += (now := time.perf_counter()) - last
                last = now
                self.advance(label, int(tally.deals.sum()), deals)
        return tally

    def confirm(self, tally: Tally, job: "partial[Counts]", deals: int) -> None:
        """Raises Stale unless `job` repeats a sample of the tally's stored counts."""
        for lineup in _lineups(job):
            self.track_digests(lineup, deals)
            if tally.checked:
                continue
            probe, replayed = self._probe(lineup), Tally()
            blocks = blocks_to_replay(tally, probe.sample_deals(int(tally.deals.sum())))
            self.prepare(job, deals)
            holds_gil = bool(lineup.interpreted) and sum(map(len, blocks)) > REPLAYED_ON_THREADS
            outcomes = in_chunks(job, blocks, partial(self.workers.map, holds_gil=holds_gil))
            with contextlib.closing(outcomes):
                for chunk, counts in outcomes:
                    replayed.add(chunk, counts)
            require_same(tally, replayed, probe)
        tally.checked = True

    def track_digests(self, lineup: Lineup, deals: int) -> None:
        """Record how each strategy plays, so that a later run can tell which has changed."""
        if self.stored:
            table = self._probe(lineup).label
            self.ledger.digests.setdefault(table, {}).update(self._digests_of(lineup, deals))

    def prepare(self, job: "partial[Counts]", deals: int) -> Counts:
        """Compile a job, and refuse a cluster in which some worker plays it otherwise.

        Returns its counts of no deals.
        """
        nothing = job(range(0))
        if (cluster := self.workers.cluster) and job not in self._checked_on_cluster:
            for lineup in _lineups(job):
                check = partial(
                    worker_check, self._probe(lineup), self._digests_of(lineup, deals), job
                )
                cluster.require(on_thread(check, deals))
            self._checked_on_cluster.add(job)
        return nothing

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
        reasons = {name: why for each in _lineups(job) for name, why in each.interpreted.items()}
        seconds = deals * seconds_per_deal(job, deals) if reasons else 0
        for why in sorted(set(reasons.values()) - self._explained):
            self._explained.add(why)
            names = [name for name in reasons if reasons[name] == why]
            who = f"{listed(names)} {'runs' if len(names) == 1 else 'run'}"
            expected = _duration(seconds / self.workers.count)
            log.warning(f"{who} interpreted ({why}). Expect about {expected}.")
        return self.workers.map(task, chunks, holds_gil=seconds > WORTH_PROCESSES)

    def _probe(self, lineup: Lineup) -> Probe:
        return Probe(lineup, *self._tables[lineup])

    def _digests_of(self, lineup: Lineup, deals: int) -> dict[str, Digest]:
        """Of the strategies that the run names, and not of a training's many candidates."""
        probe, named = self._probe(lineup), filter(self.catalog.named.__contains__, lineup.names)
        return self._digests(probe, {name: probe.digest_deals(name, deals) for name in named})

    def _digests(self, probe: Probe, deals: Mapping[str, int]) -> dict[str, Digest]:
        """For each name, over so many deals. A run works each out once."""
        known = self._known_digests
        keys = {name: (probe.rules, probe.players, name, deals[name]) for name in deals}
        if new := [name for name in deals if keys[name] not in known]:
            probe.digest(new[0], 0)  # compiles
            known |= on_thread(
                lambda names: {keys[n]: probe.digest(n, deals[n]) for n in names}, new
            )
        return {name: (deals[name], known[keys[name]]) for name in deals}


def _lineups(job: "partial[Any]") -> list[Lineup]:
    return [each for each in (*job.args, *job.keywords.values()) if isinstance(each, Lineup)]


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.1f} hours"
