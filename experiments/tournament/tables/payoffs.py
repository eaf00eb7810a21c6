"""The counts of every seating as payoffs, block by block."""

from collections.abc import Callable
from typing import Any

import numpy as np

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.experiments.framework.storage.ledger import Ledger, Tally
from unolab.experiments.tournament.config import TournamentConfig
from unolab.experiments.tournament.payoffs import Payoffs, cohort_tallies
from unolab.experiments.tournament.tables.cells import (
    first_rotations,
    numbered,
    rotations,
    with_newcomers,
)
from unolab.experiments.tournament.tables.run import baseline_key


class SeatingPayoffs(Payoffs):
    """Its `sample` is the part that any tournament has: lone deviants in fields."""

    def __init__(self, config: TournamentConfig, ledger: Ledger) -> None:
        cohorts, tallies, sides = ledger.notes["cohorts"], cohort_tallies(ledger), config.sides
        deals = tallies[0].deals[tallies[0].deals > 0]
        joined = [name for cohort in cohorts for name in cohort]
        order = [joined.index(name) for name in config.strategies]

        # The cells are many, so their counts are kept in as few bytes as will do.
        self._cells, self._sides = numbered(len(order), sides), sides
        shape, small = (len(deals), self._cells.size), np.min_scalar_type(deals[0] * sides)
        self._wins, self._unfinished = np.zeros(shape, small), np.zeros(shape, small)
        as_joined, size = self._cells[np.ix_(*[np.argsort(order)] * sides)], 0
        for cohort, tally in zip(cohorts, tallies, strict=True):
            earlier, size = size, size + len(cohort)
            self._take(tally, as_joined[(slice(size),) * sides], earlier)

        self._summarize(config, ledger, self._field_wins(config, ledger, order), self._cells.size)
        self.rounds_played = int(deals.sum()) * self._cells.size
        self.unfinished = int(self._unfinished.sum()) // sides
        if config.baseline not in config.strategies:
            self.rounds_played += int(deals.sum()) * sides * (2 * len(order) + 1)
            self.unfinished += int(ledger[baseline_key(config)]["unfinished"].sum())

    def wins_at(self, seatings: Any) -> Floats:
        """[block, ...]: what the first side won. `seatings` has the strategies of each side."""
        cells = self._cells[tuple(seatings)]
        return np.asarray(self._wins[:, cells] + self._unfinished[:, cells] / self._sides)

    def unfinished_at(self, seatings: Any) -> Ints:
        return np.asarray(self._unfinished[:, self._cells[tuple(seatings)]].sum(0, np.int64))

    def total(self, blocks: slice) -> Floats:
        """The wins of every cell in these blocks together, with an axis for each side."""
        wins, unfinished = (each[blocks].sum(axis=0) for each in (self._wins, self._unfinished))
        return np.asarray(wins + unfinished / self._sides).reshape(self._cells.shape)

    def by_block(self, summary: Callable[[Floats], Any]) -> Floats:
        """[block, ...]: a summary of each block's `total`."""
        return np.array([summary(self.total(slice(b, b + 1))) for b in range(len(self._wins))])

    def _take(self, tally: Tally, cells: Ints, earlier: int) -> None:
        """A cohort's counts. `cells` has our number for each of its own."""
        is_new, blocks = with_newcomers(len(cells), self._sides, earlier), len(self._wins)
        self._wins[:, cells[is_new]] = tally["wins"][:blocks]
        if "unfinished" in tally.counts:
            seatings = is_new & first_rotations(len(cells), self._sides)
            for turned in rotations(cells):
                self._unfinished[:, turned[seatings]] = tally["unfinished"][:blocks]

    def _field_wins(self, config: TournamentConfig, ledger: Ledger, order: list[int]) -> Floats:
        listed, size = len(order), len(config.with_baseline)
        wins = np.zeros((len(self._wins), size, size))
        if size > listed:
            tally = ledger[baseline_key(config)]
            cells = np.ix_(range(len(wins)), [*order, listed], [*order, listed])
            wins += tally["wins"][cells] + tally["unfinished"][cells] / self._sides
        rows, columns = np.indices((listed, listed))
        wins[:, :listed, :listed] = self.wins_at([rows, *[columns] * (self._sides - 1)])
        return wins
