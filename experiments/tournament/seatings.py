"""`tables: all`, the tournament of every seating: how it is played and read.

A *side* is a player or a team, and a *seating* gives each side a strategy. Here a *cell* is a
seating as one side sees it: its own strategy, and then the others in the order of play. So an array
of cells has an axis for each side. The seating (a, b, c) has the cells (a, b, c), (b, c, a) and (c,
a, b), which are each other's *rotations*. A cell such as (a, b, b) has the lone *deviant* a in a
*field* of b.

A later run can add strategies to a result folder. Those that one run adds are its *newcomers*, and
form a *cohort*. Each cohort has a tally, which holds only the cells that have one of its newcomers
and nobody who joined later. They are stored as a flat list, in the order of `_has_newcomer`'s mask.

The *baseline* is the strategy that results are measured against. If the config does not list it, it
has no place in the seatings, and meets the others only as a field and as a lone deviant, in a tally
of its own.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.engine.drivers.tree import play_all_seatings
from unolab.experiments.analysis.intervals import Interval, Mask, share
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.storage.ledger import Counts
from unolab.experiments.tournament.config import TournamentConfig
from unolab.experiments.tournament.fixed import (
    FixedCounts,
    added,
    count_fields,
    play_cohorts,
    with_a_newcomer,
)
from unolab.strategies.framework.lineup import Lineup


def play_every_seating(config: TournamentConfig, runner: Runner) -> None:
    """Play every seating of the listed strategies, and then a baseline that is not listed."""
    names, deals = config.strategies, config.deals
    joined = play_cohorts(config, runner, names, _count, deals, "Playing every seating").names
    if config.baseline not in names:
        lineup = runner.lineup([*joined, config.baseline], config.rules, config.players)
        job = partial(count_fields, config, lineup, len(names))
        runner.tally(_baseline_key(config), job, deals, "Playing the baseline")


def _count(config: TournamentConfig, lineup: Lineup, earlier: int, deals: range) -> Counts:
    """Play these deals in every seating that has a newcomer, and return the cohort's counts.

    The lineup's first `earlier` strategies joined before this cohort, and the rest are its
    newcomers. `SeatingCounts._read_wins` reads what this returns.
    """
    size, sides = len(lineup.names), config.sides
    with lineup.playing() as deciders:
        counts = added(
            play_all_seatings(config.rules, config.players, config.seed, deals, deciders, sets)
            for sets in with_a_newcomer(size, earlier, sides)
        )
    is_new = _has_newcomer(size, sides, earlier)
    counts["wins"], unfinished = counts["wins"][is_new], counts.pop("unfinished")
    if unfinished.any():  # These are rare, and are kept once for all sides of a seating.
        seatings = is_new & first_rotations(size, sides)
        counts["unfinished"] = np.sum(_rotations(unfinished), axis=0)[seatings]
    return counts


class SeatingCounts(FixedCounts):
    """The win rates of every seating.

    The attribute `sample`, which it inherits, has only the cells with a lone deviant in a field.
    Deals are counted in blocks (see `framework/storage/ledger.py`).

    Attributes
    ----------
    wins
        The wins of each cell, as [block, own, next, ..., previous].
    unfinished_by_cell
        The unfinished rounds of each cell, over all blocks.
    """

    def share_at(self, seating: Sequence[Any]) -> Interval:
        """Return the win rate of the first of these strategies, which are one for each side."""
        if max(seating) < len(self.config.strategies):
            return share(self.wins[:, *seating], self.sample.rounds, self.config.sides)
        return super().share_at(seating)

    def at_random_table(self, side: int) -> Floats:
        """Return side 0's wins for each strategy that `side` may have, as [block, strategy].

        They are averaged over every way to fill the remaining sides.
        """
        others = [axis for axis in range(1, self.wins.ndim) if axis != side + 1]
        return np.asarray(self.wins.mean(axis=tuple(others)))

    def _rounds_per_deal(self) -> int:
        """Return the number of seatings, with rotations counted apart. Each plays a deal once."""
        return int(len(self._joined) ** self.config.sides)

    def _read_wins(self) -> Floats:
        """Read all the tallies, and return the wins of lone deviants as [block, deviant, field].

        `FixedCounts.__init__` calls this once, and makes `sample` of what it returns. On the way it
        sets `wins` and `unfinished_by_cell`, and the run's totals `rounds_played` and `unfinished`.
        It undoes the flattening in `_count`, so the two must use the same masks.
        """
        config, sides, blocks = self.config, self.config.sides, len(self._deals)
        # Tallies number the strategies as they joined. These are their places in the config's list.
        places = np.array(list(map(config.strategies.index, self._joined)))
        wins, unfinished = np.zeros((2, blocks, *[len(places)] * sides))
        joined = 0
        for cohort, tally in zip(self._cohorts, self._tallies, strict=True):
            earlier, joined = joined, joined + len(cohort)
            is_new = _has_newcomer(joined, sides, earlier)
            wins[:, *places[np.argwhere(is_new).T]] = tally["wins"][:blocks]
            if "unfinished" in tally.counts:
                # Only one cell of each seating was stored. Copy it to all of its rotations.
                stored = places[np.argwhere(is_new & first_rotations(joined, sides)).T]
                for steps in range(sides):
                    unfinished[:, *np.roll(stored, steps, axis=0)] = tally["unfinished"][:blocks]

        # An unfinished round is worth an equal share to each side, and is in each side's cell.
        self.wins: Floats = wins + unfinished / sides
        self.unfinished_by_cell = unfinished.sum(axis=0, dtype=np.int64)
        self.unfinished = int(unfinished.sum()) // sides
        deals = int(self._deals.sum())
        self.rounds_played = deals * self._rounds_per_deal()

        # Pick out the cells (deviant, field, field, ...).
        deviant, field = np.indices((joined, joined))
        matrix = np.ascontiguousarray(self.wins[:, deviant, *[field] * (sides - 1)])
        if config.baseline not in config.strategies:
            # Its tally is a whole matrix, which is zero outside the last row and column.
            tally, places = self.ledger[_baseline_key(config)], np.append(places, joined)
            matrix = np.pad(matrix, [(0, 0), (0, 1), (0, 1)])
            won = tally["wins"] + tally["unfinished"] / sides
            matrix[:, places[:, None], places] += won[:blocks]
            self.rounds_played += deals * sides * (2 * joined + 1)
            self.unfinished += int(tally["unfinished"].sum())
        return matrix


def first_rotations(strategies: int, sides: int) -> Mask:
    """Mark one cell of each seating: the first of its rotations in dictionary order.

    Of (0, 2, 1), (2, 1, 0) and (1, 0, 2), only (0, 2, 1) is marked.
    """
    cells = np.arange(strategies**sides).reshape([strategies] * sides)
    return np.asarray(cells == np.min(_rotations(cells), axis=0))


def _rotations(cells: Ints) -> list[Ints]:
    """Return the array once for each rotation of its axes. No caller depends on their order."""
    axes = np.arange(cells.ndim)
    return [cells.transpose(np.roll(axes, side)) for side in axes]


def _has_newcomer(strategies: int, sides: int, earlier: int) -> Mask:
    """Mark the cells in which some side has a newcomer: a strategy from number `earlier` on."""
    return np.asarray(np.indices((strategies,) * sides).max(axis=0) >= earlier)


def _baseline_key(config: TournamentConfig) -> str:
    """Return the key of the baseline's tally, which starts anew when the run gains strategies."""
    return f"baseline {config.baseline} against {len(config.strategies)}"
