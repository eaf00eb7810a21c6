"""Telling whether strategies play as they once did, or as they do on another machine.

Stored counts are *stale* if a strategy has changed since they were played. `edits_since` finds
edits to its source and its data, by its *identity* (see `identity.py`). It cannot see a new
library, or a file whose name is worked out in play. But the same strategies repeat a deal exactly,
so two samples of play can show those:

    digest  a hash of how a few deals end when one strategy has every seat; it says who changed
    replay  some of the run's own deals, played again and compared with the stored counts

The workers of a cluster must give the same two answers before their counts are believed. Only
outcomes are compared, which a release keeps however it arranges its code. No sample's size comes
from the clock.
"""

import contextlib
import hashlib
import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from unolab.engine.compiled.cache import digest, source_digest
from unolab.engine.drivers.single import play_tables
from unolab.engine.errors import InputError
from unolab.engine.rules import Rules
from unolab.experiments.framework.storage.ledger import BLOCKS, EXAMPLES, Counts, Digest, Tally
from unolab.experiments.framework.text import listed
from unolab.strategies.framework.base import StrategyError
from unolab.strategies.framework.catalog import trained
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.identity import edited_data, identities, is_edited
from unolab.strategies.framework.importing import UserFiles
from unolab.strategies.framework.introspection import is_built_in
from unolab.strategies.framework.lineup import Lineup
from unolab.strategies.framework.wrappers import Wrapper
from unolab.strategies.search import Search

# *Work* is an estimate of time, counted in ordinary rounds between compiled strategies. These are
# the most that a replay and that one digest may take.
SAMPLE_WORK, DIGEST_WORK = 20_000, 8000
SLOW = 200  # the work of a round that is interpreted, or searched
# An ordinary round deals so many cards, and brings a game about so many points nearer its target.
CARDS_IN_A_ROUND, POINTS_IN_A_ROUND = 14, 50
DIGEST_DEALS = 128
SLOW_DIGEST_SHARE = 16  # A slow strategy's digest plays at most 1/16 as many deals as the run.
# These must never change, since that would make every stored digest wrong.
DIGEST_SEED, DIGEST_TURNS = 0, 1000


class Stale(InputError):
    """Raised when stored counts do not come from the strategies as they now play."""


def identities_of(catalog: Catalog, files: UserFiles | None = None) -> dict[str, str]:
    """Return the identity of each strategy that a user has written, named, trained or mixed."""
    own = {entry.name for entry in catalog.entries if not entry.built_in} | catalog.by_path.keys()
    strategies = {
        name: strategy
        for name, strategy in catalog.named.items()
        if not is_built_in(type(strategy))
        or name in own
        or trained.is_named(name)
        or isinstance(strategy, Wrapper)
    }
    return identities(strategies, files or catalog.user_files)


def edits_since(stored: Mapping[str, str], run: Catalog, changed: dict[Path, bytes]) -> str | None:
    """Say what the user has edited since a run stored these identities, if anything.

    `run` is the catalog of the present run. `changed` has the earlier bytes of each copied file
    that now differs, which shows an edit to data. A folder of an older format has "" for an
    identity, and that is then worked out from those earlier bytes.
    """
    catalog = run.scratch()
    for name in stored:  # Some strategies join a run only as it is played.
        with contextlib.suppress(InputError):
            catalog.name(name)
    catalog.named |= run.named
    now = identities_of(catalog)
    as_copied = identities_of(catalog, UserFiles(changed)) if "" in stored.values() else {}
    if edited := [n for n in now if n in stored and is_edited(stored[n] or as_copied[n], now[n])]:
        note = " (a trained file's source includes its class)"
        is_trained = any(map(trained.is_named, edited))
        return f"the source of {listed(edited)} has changed{note if is_trained else ''}"
    # A trained file with a stored identity has passed above, so only its formatting can differ.
    judged = {file.path for file in catalog.files.values() if stored.get(file.name)}
    data = [file.name for file in changed if file.suffix != ".py" and file not in judged]
    data = data or sorted({file for n in now for file in edited_data(stored.get(n, ""), now[n])})
    if not data:
        return None
    readers = f", which {listed(list(now))} may read," if now else ""
    return f"the data in {listed(data)}{readers} has changed"


@dataclass(frozen=True)
class Probe:
    """Takes small samples of how a lineup, the strategies of a run, plays at one table."""

    lineup: Lineup
    rules: Rules
    players: int

    @property
    def label(self) -> str:
        """The name under which this table's digests are stored, apart from those of others."""
        return f"{self.players} players, {self.rules.hand_size} cards, {self._turns} turns"

    def digest(self, name: str, deals: int) -> str:
        """Return a hash of how the first deals end when this strategy has every seat.

        A strategy meets nobody else here, so a changed digest says who has changed.
        """
        rules = replace(self.rules, max_turns=self._turns)
        seating = [[self.lineup.names.index(name)] * self.players]
        try:
            with self.lineup.playing() as deciders:
                outcomes = play_tables(rules, DIGEST_SEED, range(deals), deciders, seating)
        except StrategyError:  # The run itself may never meet that position.
            return "fails"
        return _hash_of(outcomes[key] for key in ("winner", "turns", "rounds", "points_left"))

    def digest_deals(self, name: str, deals: int) -> int:
        """Return how many deals a strategy's digest plays, in a run of so many.

        That is 0 if the hands are so large that even one deal is too much.
        """
        most = math.ceil(deals / SLOW_DIGEST_SHARE) if self._is_slow(name) else DIGEST_DEALS
        return min(most, DIGEST_WORK // self._work(name))

    def sample_deals(self, deals: int) -> int:
        """Return how many of a run's deals to replay, which is more if a user's class plays."""
        if self.lineup.unrepeatable:
            return 0
        affordable = SAMPLE_WORK // (self.players * sum(map(self._work, self.lineup.names)))
        return min(affordable, deals if self._users else deals // BLOCKS)

    def suspects(self, cells: Sequence[Any] = ()) -> str:
        """Name the strategies that may have changed, given the cells of a matrix that differ.

        Those in every such cell are preferred, and then those that a user wrote.
        """
        names = self.lineup.names
        rows_and_columns = [{names[row], names[column]} for row, column in cells] or [set(names)]
        involved = set.intersection(*rows_and_columns) or set.union(*rows_and_columns)
        likely = involved & self._users or involved
        return listed([name for name in names if name in likely], "or")

    @property
    def _users(self) -> set[str]:
        return {name for name, strategy in self.lineup.rows if not is_built_in(type(strategy))}

    @property
    def _turns(self) -> int:
        return min(self.rules.max_turns or DIGEST_TURNS, DIGEST_TURNS)

    def _is_slow(self, name: str) -> bool:
        searches = any(n == name and isinstance(each, Search) for n, each in self.lineup.rows)
        return name in self.lineup.interpreted or searches

    def _work(self, name: str) -> int:
        """Estimate the work of one of a strategy's games, in ordinary compiled rounds."""
        length = max(1, self.players * self.rules.largest_hand // CARDS_IN_A_ROUND)
        rounds = 1 + (self.rules.target_score or 0) // POINTS_IN_A_ROUND
        return length * rounds * (SLOW if self._is_slow(name) else 1)


def blocks_to_replay(tally: Tally, deals: int) -> list[range]:
    """Return the deals of as many blocks as `deals` allows, and of at least one.

    A tally stores only the sum of each block, so no smaller part can be compared. Block b has the
    deals b, b + BLOCKS, b + 2 * BLOCKS and so on.
    """
    blocks: list[range] = []
    for block, played in enumerate(tally.deals.tolist()):
        deals -= played
        if any(blocks) and deals < 0:
            break
        blocks.append(range(block, block + BLOCKS * played, BLOCKS))
    return blocks


def require_same(stored: Tally, replayed: Tally, probe: Probe) -> None:
    """Raise Stale unless the blocks that were replayed have the counts that are stored.

    It subtracts the stored counts from `replayed`. A count that only one tally has is skipped.
    """
    blocks, masks = np.flatnonzero(replayed.deals), []
    for name in stored.counts.keys() & replayed.counts.keys() - {EXAMPLES}:
        rows = stored.rows(name, blocks)
        replayed.add_rows(name, blocks, rows.shape[1:], -rows)
        masks.append(replayed.rows(name, blocks).any(axis=0))
    if any(map(np.any, masks)):
        square = (len(probe.lineup.names),) * 2
        cells = [cell for mask in masks if mask.shape == square for cell in np.argwhere(mask)]
        raise Stale(f"the play of {probe.suspects(cells)} has changed")


def _hash_of(arrays: Iterable[Any]) -> str:
    numbers = b"".join(np.asarray(array, "<i8").tobytes() for array in arrays)
    return hashlib.sha256(numbers).hexdigest()[:16]


def worker_check(
    probe: Probe, digests: Mapping[str, Digest], job: Callable[[range], Counts], deals: int
) -> Callable[[], str | None]:
    """Return a function that a cluster's worker runs before its counts are believed.

    The function returns None, or else says how that worker differs from this process.
    """
    sample = range(probe.sample_deals(deals))

    def counts() -> str:
        return _hash_of(job(sample).values()) if sample else ""

    our_code, our_counts = _built_in_code(probe.lineup), counts()

    def difference() -> str | None:
        if names := sorted(dict(_built_in_code(probe.lineup) ^ our_code)):
            return f"has other code for {listed(names)}, in its strategies folder"
        if names := [n for n, (played, d) in digests.items() if probe.digest(n, played) != d]:
            return f"plays {listed(names)} differently"
        return f"plays {probe.suspects()} differently" if counts() != our_counts else None

    return difference


def _built_in_code(lineup: Lineup) -> set[tuple[str, str]]:
    """Pair each name with the hashes of its built-in classes, which are not sent to a worker."""
    return {
        (name, _hash_module(kind.__module__))
        for name, each in lineup.rows
        for kind in filter(is_built_in, type(each).__mro__)
    }


@cache
def _hash_module(name: str) -> str:
    """Hash a module's source, with the rest of its folder if it is a package."""
    file = Path(sys.modules[name].__file__ or "")
    return source_digest(file.parent) if file.stem == "__init__" else digest(file.read_bytes())
