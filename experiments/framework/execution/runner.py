"""The runner, through which an experiment's `play` function gets its counts.

`play` asks for a *lineup*, which is some strategies made ready for a table, and then for *tallies*,
which are sums over deals 0 to N - 1. The runner has the workers play only the deals that a tally
lacks, and adds their counts to the run's ledger. That is all it takes for an experiment to resume
and extend.

The runner also keeps the evidence that strategies still play as they did. It records a *digest* of
each, which is a hash of how it plays a few fixed deals, and it replays a sample of a stored tally
before it adds to it. A cluster's workers must repeat the same digests and samples.
"""

import contextlib
import logging
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self
from weakref import WeakKeyDictionary, WeakSet

from numpy.typing import NDArray

from unolab.engine.drivers.single import play_tables
from unolab.engine.errors import InputError
from unolab.engine.rules import Rules
from unolab.experiments.framework.execution.staleness import (
    Probe,
    Stale,
    blocks_to_replay,
    require_same,
    worker_check,
)
from unolab.experiments.framework.execution.workers import (
    CHUNK_SECONDS,
    Workers,
    on_thread,
    seconds_per_deal,
)
from unolab.experiments.framework.storage.ledger import (
    ByBlock,
    Counts,
    Digest,
    Ledger,
    Tally,
)
from unolab.experiments.framework.text import listed
from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.checks.contract import checked_lineup
from unolab.strategies.framework.lineup import DEBUGGED, Lineup

Progress = Callable[[str, int, int], None]  # It gets a label, the deals done and the deals in all.
Play = Callable[["Runner"], object]  # An experiment's `play`, with its config bound.
Table = tuple[Rules, int]  # Some rules, and a number of players.

WORTH_PROCESSES = 4.0  # Interpreted play of more seconds than this pays for starting processes.
REPLAYED_ON_THREADS = 2000  # A sample of more interpreted deals than this does too.
WORTH_A_WORKER = 512  # Fewer quick deals than this are not shared out among workers.
WHAT_THAT_MEANS = (
    "The same seed may give other counts, replays and records, and stored counts are reused on "
    "trust. The intervals hold unless one game affects another, as through a global or the class."
)

log = logging.getLogger(__name__)


@dataclass
class Runner:
    """Plays deals for an experiment, and keeps their counts in a ledger."""

    catalog: Catalog
    workers: Workers
    ledger: Ledger = field(default_factory=Ledger)
    progress: Progress | None = None
    # This wraps every change to the ledger, so that a checkpoint is saved only between changes.
    recording: Callable[[], contextlib.AbstractContextManager[Any]] = contextlib.nullcontext
    interpret: bool = False  # Whether to interpret every class that is not built in.
    stored: bool = False  # Whether the ledger goes into a folder.
    _explained: set[str] = field(default_factory=set)  # The reasons to interpret, once reported.
    # The table that each lineup was made for.
    _tables: WeakKeyDictionary[Lineup, Table] = field(default_factory=WeakKeyDictionary)
    # For each table, the digests by a strategy's name and a number of deals.
    _known_digests: dict[Table, dict[tuple[str, int], str]] = field(default_factory=dict)
    # A job may fill its tally in many steps, and the workers are checked only before the first.
    _checked_on_cluster: WeakSet[Any] = field(default_factory=WeakSet)

    def lineup(
        self, strategies: Iterable[str] | Mapping[str, Strategy], rules: Rules, players: int
    ) -> Lineup:
        """Make strategies ready for a table with these rules and this many players.

        They are given by canonical name, or with names of their own. Repeated names count once.
        """
        if not isinstance(strategies, Mapping):
            strategies = {name: self.catalog[name] for name in strategies}
        lineup = checked_lineup(strategies, rules, players, self.interpret)
        self._tables[lineup] = rules, players
        self.workers.plays_in_caller |= lineup.is_debugged
        return lineup

    def within(self, part: str) -> Self:
        """Return a runner for a run within this one, which has a ledger of its own."""
        return replace(self, ledger=self.ledger.parts.setdefault(part, Ledger()))

    def apart(self, part: str, play: Play) -> None:
        """Play a run within this one, as `within` does, where nothing later needs its counts.

        A `Verifier` can then check each such run separately, even if an earlier one is unfinished.
        """
        play(self.within(part))

    def tally(self, key: str, job: "partial[Counts]", deals: int, label: str = "Playing") -> Tally:
        """Bring the tally `key` up to deals 0 to `deals` - 1, playing only those that it lacks.

        `job` is a module-level function with every argument bound but the last, a range of deals.
        It returns integer counts, and is called once with an empty range, to compile it.
        """
        tally = self.ledger.tallies.setdefault(key, Tally())
        self.confirm(tally, job, deals)
        if not (missing := tally.lacks(deals)):
            return tally
        # Each block's deals are a range of their own, unless the job sorts deals into blocks
        # itself.
        waiting, size = tally.missing(deals), 1
        if isinstance(self.prepare(job, deals), ByBlock):
            waiting, size = [range(deals - missing, deals)], self._first_chunk(missing)
        started = time.perf_counter() - self.ledger.seconds
        holds_gil = self.needs_processes(job, missing)
        for chunk, counts in self.workers.play(job, waiting, holds_gil, size=size):
            with self.recording():
                tally.add(chunk, counts)
                self.ledger.seconds = time.perf_counter() - started
            self.advance(label, int(tally.deals.sum()), deals)
        return tally

    def confirm(self, tally: Tally, job: "partial[Counts]", deals: int) -> None:
        """Raise Stale unless `job` repeats a sample of the tally's stored counts."""
        for lineup in _lineups(job):
            self.track_digests(lineup, deals)
            if tally.checked or lineup.unrepeatable:
                continue
            probe, replayed = self._probe(lineup), Tally()
            blocks = blocks_to_replay(tally, probe.sample_deals(int(tally.deals.sum())))
            self.prepare(job, deals)
            holds_gil = bool(lineup.interpreted) and sum(map(len, blocks)) > REPLAYED_ON_THREADS
            for chunk, counts in self.workers.play(job, blocks, holds_gil):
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

        Return the job's counts for no deals, which show their form.
        """
        nothing = job(range(0))
        if (cluster := self.workers.cluster) and job not in self._checked_on_cluster:
            for lineup in _lineups(job):
                probe, digests = self._probe(lineup), self._digests_of(lineup, deals)
                cluster.require(on_thread(worker_check, probe, digests, job, deals))
            self._checked_on_cluster.add(job)
        return nothing

    def advance(self, label: str, done: int, total: int) -> None:
        """Report progress, if anyone listens."""
        if self.progress:
            self.progress(label, done, total)

    def needs_processes(self, job: "partial[Any]", deals: int) -> bool:
        """Return whether these deals take long in the interpreter, where threads do not help.

        The user is told once which strategies are interpreted, why, and how long that will take.
        Where no pilot may measure that, there are processes only if the user has asked for jobs.
        """
        lineups = _lineups(job)
        reasons = {name: why for each in lineups for name, why in each.interpreted.items()}
        is_timed = all(each.allows_dry_runs for each in lineups)
        seconds = deals * seconds_per_deal(job, deals) if reasons and is_timed else 0
        for why in sorted(set(reasons.values()) - self._explained - {DEBUGGED}):
            self._explained.add(why)
            names = [name for name in reasons if reasons[name] == why]
            note = f"{'runs' if len(names) == 1 else 'run'} interpreted ({why})."
            if any(names[0] in each.unrepeatable for each in lineups):
                note = f"cannot be repeated ({why}). {WHAT_THAT_MEANS}"
            if is_timed:
                note += f" Expect about {_duration(seconds / self.workers.count)}."
            log.warning(f"{listed(names)} {note}")
        return seconds > WORTH_PROCESSES if is_timed else self.workers.has_jobs_given

    def _first_chunk(self, deals: int) -> int:
        """Return a chunk's size at the run's pace so far, if that shares these deals out.

        Feeling the way from single deals would take as long as playing a short tally.
        """
        played = sum(tally.deals.sum() for tally in self.ledger.tallies.values())
        size = CHUNK_SECONDS * played / (self.ledger.seconds or 1)
        return int(min(size, max(deals / self.workers.count, WORTH_A_WORKER))) + 1

    def _probe(self, lineup: Lineup) -> Probe:
        """Return the `Probe` that plays a lineup's digests and samples, at the lineup's table."""
        return Probe(lineup, *self._tables[lineup])

    def _digests_of(self, lineup: Lineup, deals: int) -> dict[str, Digest]:
        """Return digests of the strategies that the run names, not of a training's candidates."""
        probe, named = self._probe(lineup), filter(self.catalog.named.__contains__, lineup.names)
        return self._digests(probe, {name: probe.digest_deals(name, deals) for name in named})

    def _digests(self, probe: Probe, deals: Mapping[str, int]) -> dict[str, Digest]:
        """Return each strategy's digest over its number of deals. A run works each out once."""
        known = self._known_digests.setdefault((probe.rules, probe.players), {})
        deals = {name: deals[name] for name in deals if name not in probe.lineup.unrepeatable}
        if new := [each for each in deals.items() if each not in known]:
            probe.digest(new[0][0], 0)  # This compiles the kernel.
            known |= on_thread(lambda: {each: probe.digest(*each) for each in new})
        return {name: (count, known[name, count]) for name, count in deals.items()}


class Verified(Exception):
    """Ends the verification of a run, since all that follows in it is still to be played."""


@dataclass
class Verifier(Runner):
    """A runner that adds no counts, and raises Stale where a strategy no longer plays as it did.

    It is given to the experiment's own `play` before a stored ledger is taken over. So every kind
    of experiment is checked alike, and all the parts of a run are checked before any is extended.
    """

    run: Ledger = field(default_factory=Ledger)  # The one being verified; `ledger` may be a part.

    def apart(self, part: str, play: Play) -> None:
        """Check a run within this one, if it was begun."""
        if part in self.ledger.parts:
            verify(self, play, self.ledger.parts[part])

    def track_digests(self, lineup: Lineup, deals: int) -> None:
        """Compare each strategy's digest with the stored one."""
        probe = self._probe(lineup)
        stored = self.ledger.digests.get(probe.label, {})
        now = self._digests(probe, {n: stored[n][0] for n in lineup.names if n in stored})
        if changed := [name for name in now if now[name][1] != stored[name][1]]:
            raise Stale(f"the play of {listed(changed)} has changed")

    def tally(self, key: str, job: "partial[Counts]", deals: int, label: str = "Playing") -> Tally:
        """Replay a sample of a stored tally, and return the tally as it is."""
        tally = self.ledger.tallies.get(key, Tally())
        if tally.deals.any():
            self.confirm(tally, job, deals)
        unchecked = (not t.checked for part in self.run.walk() for t in part.tallies.values())
        if tally.lacks(deals) and not any(unchecked):
            raise Verified
        return tally


def verify(runner: Runner, play: Play, ledger: Ledger) -> None:
    """Check a ledger's counts, by going through `play` with a `Verifier` set up like the runner."""
    with contextlib.suppress(Verified):
        play(replace(Verifier(**vars(runner)), ledger=ledger, run=ledger))


def play_seatings(
    lineup: Lineup, seatings: Iterable[Sequence[str]], rules: Rules, seed: int, deals: range
) -> NDArray[Any]:
    """Play each deal once for each seating, which names a strategy of the lineup for every seat.

    Outcomes are indexed [deal, seating]. Their fields are `winner` (the seat that went out, or
    -1 if the round reached `max_turns`), `turns`, `rounds` and `points_left` (of the losers).
    Under `teams`, the winner's partner has won too: see `Rules.sides`.
    """
    numbered = [list(map(lineup.names.index, names)) for names in seatings]
    with lineup.playing() as deciders:
        return play_tables(rules, seed, deals, deciders, numbered)


def require_repeatable(lineup: Lineup, names: Iterable[str], why: str) -> None:
    """Refuse any of these strategies that may not play a deal twice, and say `why` it must."""
    for name in names:
        if name in lineup.unrepeatable:
            raise InputError(f"{name} cannot be repeated ({lineup.interpreted[name]}), but {why}")


def _lineups(job: "partial[Any]") -> list[Lineup]:
    """Return the lineups among a job's arguments."""
    return [each for each in (*job.args, *job.keywords.values()) if isinstance(each, Lineup)]


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.1f} hours"
