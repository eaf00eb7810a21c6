"""Everything that a run has counted. Results are worked out from this alone."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from unolab.engine.compiled.arrays import Ints

Counts = Mapping[str, ArrayLike]
Digest = tuple[int, str]  # some deals, and a hash of how a strategy plays them

BLOCKS = 64  # a deal belongs to block `deal % BLOCKS`
RECORDS = "records"
LARGE = 1 << 22  # counts in one array, from which each takes only the bytes that it needs


class ByBlock(dict[str, Ints]):
    """Counts with a row for each block.

    A job that returns these is given consecutive deals, and so is called far less often.
    """

    @classmethod
    def of(cls, deals: range, counts: Mapping[str, Ints]) -> Self:
        """From counts with a row for each of these deals."""
        period = BLOCKS // math.gcd(deals.step, BLOCKS)
        blocks = (deals.start + deals.step * np.arange(period)) % BLOCKS
        passes, rest = divmod(len(deals), period)
        found = cls()
        for name, rows in counts.items():
            whole = rows[: passes * period].reshape(passes, period, *rows.shape[1:])
            found[name] = np.zeros((BLOCKS, *rows.shape[1:]), np.int64)
            found[name][blocks] = whole.sum(axis=0)
            found[name][blocks[:rest]] += rows[passes * period :]
        return found


@dataclass
class Tally:
    """Integer sums per block of deals, so the order of the work cannot change them.

    `tally[name]` has a row for each block. Arrays of different shapes, such as histograms, are
    padded with zeros. Rows that a job returns as RECORDS are kept instead of summed.
    """

    deals: Ints = field(default_factory=lambda: np.zeros(BLOCKS, np.int64))
    counts: dict[str, Any] = field(default_factory=dict)  # see `held_as`
    checked: bool = True  # stored counts are not, until a sample of them has been played again

    def __getitem__(self, name: str) -> Ints:
        return np.asarray(self.counts[name], np.int64)

    def rows(self, name: str, blocks: Any) -> Ints:
        """`tally[name][blocks]`, which for a large tally takes far less memory."""
        return np.asarray(self.counts[name][blocks], np.int64)

    @property
    def records(self) -> Ints:
        """The rows that were kept, sorted: let the first column be the deal."""
        return np.unique(self.counts[RECORDS], axis=0)

    def missing(self, block: int, deals: int) -> range:
        """The deals of a block, among the first `deals`, that are still to be played."""
        return range(block + BLOCKS * int(self.deals[block]), deals, BLOCKS)

    def lacks(self, deals: int) -> int:
        return sum(len(self.missing(block, deals)) for block in range(BLOCKS))

    def add(self, deals: range, counts: Counts) -> None:
        if isinstance(counts, ByBlock):
            for name, rows in counts.items():
                self._add(name, slice(None), rows.shape[1:], rows)
            numbers = np.arange(deals.start, deals.stop, deals.step)
            self.deals += np.bincount(numbers % BLOCKS, minlength=BLOCKS)
            return
        block = deals.start % BLOCKS
        for name, value in counts.items():
            new = np.asarray(value).astype(np.int64, casting="safe", copy=False)
            if name == RECORDS:
                self.counts[name] = np.concatenate([self.counts.get(name, new[:0]), new])
            else:
                self._add(name, block, new.shape, new)
        self.deals[block] += len(deals)

    def _add(self, name: str, blocks: int | slice, shape: tuple[int, ...], new: Ints) -> None:
        if name not in self.counts:
            self.counts[name] = np.zeros((BLOCKS, *shape), held_as(BLOCKS * math.prod(shape), 0))
        held = self.counts[name]
        padding = [(0, max(0, new - old)) for new, old in zip(shape, held.shape[1:], strict=True)]
        if any(after for _, after in padding):
            held = np.pad(held, [(0, 0), *padding])
        corner = (blocks, *map(slice, shape))
        if held.dtype == np.int64:
            held[corner] += new
        elif new.any():  # zeros that were never written take no memory
            total = held[corner] + new
            held = held.astype(np.promote_types(held.dtype, held_as(held.size, total)), copy=False)
            held[corner] = total
        self.counts[name] = held


def held_as(size: int, values: ArrayLike) -> np.dtype[Any]:
    """The type of an array of so many counts, such as these. A large one is kept narrow."""
    if size < LARGE or np.min(values) < 0 or np.max(values) >= 2**32:
        return np.dtype(np.int64)
    return np.min_scalar_type(np.max(values))


@dataclass
class Ledger:
    tallies: dict[str, Tally] = field(default_factory=dict)
    notes: dict[str, Any] = field(default_factory=dict)  # anything else a result needs, as JSON
    parts: dict[str, "Ledger"] = field(default_factory=dict)  # of runs within this one
    seconds: float = 0.0  # spent playing
    digests: dict[str, dict[str, Digest]] = field(default_factory=dict)  # by table and strategy
    memo: dict[str, Any] = field(default_factory=dict)  # not stored

    def __getitem__(self, key: str) -> Tally:
        return self.tallies[key]

    def walk(self) -> Iterator["Ledger"]:
        yield self
        for part in self.parts.values():
            yield from part.walk()
