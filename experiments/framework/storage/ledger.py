"""Everything that a run has counted. A result is worked out from this and the config alone.

A *tally* holds integer sums over deals, kept apart for 64 *blocks*: deal d belongs to block d % 64.
Deals are independent, so the spread between the blocks gives every interval. The sums are integers,
so the order of the work cannot change them. A block's deals are played in order, so their number
says exactly which are done. A *ledger* is all the tallies of a run, with its notes.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from unolab.engine.compiled.arrays import Ints

Counts = Mapping[str, ArrayLike]  # What a job returns for some deals of one block.
Digest = tuple[int, str]  # A number of deals, and a hash of how a strategy plays them.

BLOCKS = 64
RECORDS = "records"  # A count of this name holds rows, which are kept instead of summed.
# One of this name holds rows that begin with a key and a deal. Each key's earliest row is kept.
EXAMPLES = "examples"


def earliest(rows: Ints) -> Ints:
    """Return, for each key in the first column, the first row of the lowest deal in the second."""
    rows = rows[np.argsort(rows[:, 1], kind="stable")]
    return rows[np.unique(rows[:, 0], return_index=True)[1]]


class ByBlock(dict[str, Ints]):
    """Counts with a row for each block.

    A job that returns these is given consecutive deals, which span the blocks. So it is called far
    less often, which matters when a tally is short.
    """

    @classmethod
    def of(cls, deals: range, counts: Mapping[str, Ints]) -> Self:
        """Add up counts that have a row for each of these deals."""
        # After `period` of these deals, the same blocks come round again.
        period, sums = BLOCKS // math.gcd(deals.step, BLOCKS), cls()
        for name, rows in counts.items():
            sums[name] = np.zeros((BLOCKS, *rows.shape[1:]), np.int64)
            for index, deal in enumerate(deals[:period]):
                sums[name][deal % BLOCKS] = rows[index::period].sum(axis=0)
        return sums


@dataclass
class Tally:
    """Integer sums for each block of deals, by name.

    `tally[name]` has a row for each block. Counts of different shapes, such as histograms, are
    padded with zeros.
    """

    deals: Ints = field(default_factory=lambda: np.zeros(BLOCKS, np.int64))  # Those done, by block.
    # Arrays from a store keep their narrow types until they are added to.
    counts: dict[str, Any] = field(default_factory=dict)
    checked: bool = True  # Stored counts are unchecked until a sample has been played again.

    def __getitem__(self, name: str) -> Ints:
        return np.asarray(self.counts[name], np.int64)

    def rows(self, name: str, blocks: Any) -> Ints:
        """Return `tally[name][blocks]`, without widening all of a large stored array."""
        return np.asarray(self.counts[name][blocks], np.int64)

    @property
    def records(self) -> Ints:
        """The rows that jobs returned as `RECORDS`, sorted by their first column, the deal."""
        return np.unique(self.counts[RECORDS], axis=0)

    def missing(self, deals: int) -> list[range]:
        """Return, for each block, those of the first `deals` that are still to be played."""
        firsts = enumerate(self.deals.tolist())
        return [range(block + BLOCKS * done, deals, BLOCKS) for block, done in firsts]

    def lacks(self, deals: int) -> int:
        """Return how many of the first `deals` are still to be played."""
        return sum(map(len, self.missing(deals)))

    def add(self, deals: range, counts: Counts) -> None:
        """Add a job's counts for these deals, which lie in one block unless they are `ByBlock`."""
        if isinstance(counts, ByBlock):
            for name, rows in counts.items():
                self.add_rows(name, slice(None), rows.shape[1:], rows)
            numbers = np.arange(deals.start, deals.stop, deals.step)
            self.deals += np.bincount(numbers % BLOCKS, minlength=BLOCKS)
            return
        block = deals.start % BLOCKS
        for name, value in counts.items():
            new = np.asarray(value).astype(np.int64, casting="safe", copy=False)
            if name in (RECORDS, EXAMPLES):
                rows = np.concatenate([self.counts.get(name, new[:0]), new])
                self.counts[name] = rows if name == RECORDS else earliest(rows)
            else:
                self.add_rows(name, block, new.shape, new)
        self.deals[block] += len(deals)

    def add_rows(self, name: str, blocks: Any, shape: tuple[int, ...], new: Ints) -> None:
        """Add to the rows of these blocks, and first pad every row to at least this shape."""
        if name not in self.counts:
            self.counts[name] = np.zeros((BLOCKS, *shape), np.int64)
        growth = np.maximum(0, np.subtract((BLOCKS, *shape), self.counts[name].shape))
        if growth.any():
            self.counts[name] = np.pad(self.counts[name], [(0, more) for more in growth])
        if new.any():  # Zeros that were never written take no memory.
            self.counts[name] = self[name]
            self.counts[name][blocks, *map(slice, shape)] += new


@dataclass
class Ledger:
    """The tallies of a run by key, and all else that its result needs. A checkpoint saves it."""

    tallies: dict[str, Tally] = field(default_factory=dict)
    notes: dict[str, Any] = field(default_factory=dict)  # Any values that JSON can hold.
    parts: dict[str, "Ledger"] = field(default_factory=dict)  # One for each run within this one.
    seconds: float = 0.0  # The time spent playing.
    digests: dict[str, dict[str, Digest]] = field(default_factory=dict)  # By table and strategy.
    memo: dict[str, Any] = field(default_factory=dict, repr=False)  # A cache, which is not saved.

    def __getitem__(self, key: str) -> Tally:
        return self.tallies[key]

    def walk(self) -> Iterator["Ledger"]:
        """Yield this ledger and those of all the runs within it."""
        yield self
        for part in self.parts.values():
            yield from part.walk()
