"""Checking a stored ledger before a run takes it over.

This goes through the experiment's own `play`, so it serves every kind alike. It adds no counts.
"""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.execution.staleness import Stale
from unolab.experiments.framework.storage.ledger import Counts, Ledger, Tally
from unolab.experiments.framework.text import listed
from unolab.strategies.framework.lineup import Lineup


class Verified(Exception):
    """All that follows in this run is still to be played."""


@dataclass
class Verifier(Runner):
    """Raises Stale where a strategy no longer plays as it did."""

    run: Ledger = field(default_factory=Ledger)  # that is being verified; `ledger` may be a part

    def verify(self, play: Callable[[Runner], object]) -> None:
        with contextlib.suppress(Verified):
            play(replace(self, run=self.ledger))

    def apart(self, part: str, play: Callable[[Runner], object]) -> None:
        if part in self.ledger.parts:
            self.within(part).verify(play)

    def track_digests(self, lineup: Lineup, deals: int) -> None:
        probe = self._probe(lineup)
        stored = self.ledger.digests.get(probe.label, {})
        now = self._digests(probe, {n: stored[n][0] for n in lineup.names if n in stored})
        if changed := [name for name in now if now[name] != stored[name]]:
            raise Stale(f"the play of {listed(changed)} has changed")

    def tally(self, key: str, job: "partial[Counts]", deals: int, label: str = "Playing") -> Tally:
        tally = self.ledger.tallies.get(key, Tally())
        if tally.deals.any():
            self.confirm(tally, job, deals)
        unchecked = (not t.checked for part in self.run.walk() for t in part.tallies.values())
        if tally.lacks(deals) and not any(unchecked):
            raise Verified
        return tally
