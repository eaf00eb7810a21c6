"""`tables: all`, the tournament of every seating: how it is played and read.

Here a *cell* is a seating as one side sees it: its own strategy, and then the others in the order
of play. So an array of cells has an axis for each side, and the cells of one seating are each
other's rotations.

As in `fixed.py`, a cohort's tally holds only the cells that its newcomers brought, here as a flat
list. A baseline that is not listed has no place in the seatings. It meets each strategy as a field
and as a lone deviant, in a tally of its own.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.engine.drivers.lines import Score
from unolab.engine.drivers.tree import play_all_seatings
from unolab.engine.errors import InputError
from unolab.experiments.analysis.intervals import Interval, Mask, share
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.storage.ledger import Counts
from unolab.experiments.tournament.config import TournamentConfig
from unolab.experiments.tournament.fixed import FixedCounts, count_fields, play_cohorts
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
    """Play these deals in every seating with a strategy after the lineup's first `earlier`."""
    everyone, sides = range(len(lineup.names)), config.sides
    old, new = everyone[:earlier], everyone[earlier:]
    # One shared tree is played for each side that can be the first to have a newcomer.
    trees = [[old] * side + [new] + [everyone] * (sides - side - 1) for side in range(sides)]
    with lineup.playing() as deciders:
        table = config.rules, config.players, config.seed, deals, deciders
        scores = [play_all_seatings(*table, sets) for sets in trees if all(sets)]
    score = Score._make(map(sum, zip(*scores, strict=True)))
    is_new = _has_newcomer(len(everyone), sides, earlier)
    counts = {"wins": score.wins[is_new], "seat_wins": score.seat_wins, "turns": score.turns}
    if score.unfinished.any():  # These are rare, and are kept once for all sides of a seating.
        seatings = is_new & first_rotations(len(everyone), sides)
        counts["unfinished"] = np.sum(_rotations(score.unfinished), axis=0)[seatings]
    return counts


class SeatingCounts(FixedCounts):
    """The win rates of every seating. Its `sample` is the part with lone deviants in fields.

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
        if len(set(seating[1:])) > 1:
            raise InputError(
                f"the baseline {self.with_baseline.names[-1]} is not among the strategies, "
                "so it sat at no mixed table: list it, or use unolab.match"
            )
        return super().share_at(seating)

    def at_random_table(self, side: int) -> Floats:
        """Return side 0's mean wins when `side` has a given strategy, as [block, strategy]."""
        others = [axis for axis in range(1, self.wins.ndim) if axis != side + 1]
        return np.asarray(self.wins.mean(axis=tuple(others)))

    def _read_wins(self) -> tuple[Floats, int]:
        config, blocks, listed = self.config, len(self._deals), len(self._joined)
        sides, order = config.sides, list(map(self._joined.index, config.strategies))
        wins, stopped = np.zeros((2, blocks, *[listed] * sides))  # In the order of joining.
        size = 0
        for cohort, tally in zip(self._cohorts, self._tallies, strict=True):
            earlier, size = size, size + len(cohort)
            is_new = _has_newcomer(size, sides, earlier)
            wins[:, *is_new.nonzero()] = tally["wins"][:blocks]
            if "unfinished" in tally.counts:
                seatings = np.nonzero(is_new & first_rotations(size, sides))
                for side in range(sides):
                    stopped[:, *np.roll(seatings, side, axis=0)] = tally["unfinished"][:blocks]
        in_order = np.ix_(range(blocks), *[order] * sides)
        self.wins: Floats = (wins + stopped / sides)[in_order]
        self.unfinished_by_cell = stopped[in_order].sum(axis=0, dtype=np.int64)
        self.unfinished = int(stopped.sum()) // sides
        self.rounds_played = int(self._deals.sum()) * listed**sides

        rows, columns = np.indices((listed, listed))
        fields = self.wins[:, rows, *[columns] * (sides - 1)]
        if config.baseline not in config.strategies:
            tally = self.ledger[_baseline_key(config)]
            own = (tally["wins"] + tally["unfinished"] / sides)[:blocks]
            order.append(listed)
            fields = np.pad(fields, [(0, 0), (0, 1), (0, 1)]) + own[:, order][:, :, order]
            self.rounds_played += int(self._deals.sum()) * sides * (2 * listed + 1)
            self.unfinished += int(tally["unfinished"].sum())
        return np.ascontiguousarray(fields), listed**sides


def first_rotations(strategies: int, sides: int) -> Mask:
    """Mark one cell of each seating: the one that comes first in the order of the strategies."""
    cells = np.arange(strategies**sides).reshape([strategies] * sides)
    return np.asarray(cells == np.min(_rotations(cells), axis=0))


def _rotations(cells: Ints) -> list[Ints]:
    """Return an array of cells as each side in turn sees it."""
    axes = np.arange(cells.ndim)
    return [cells.transpose(np.roll(axes, side)) for side in axes]


def _has_newcomer(strategies: int, sides: int, earlier: int) -> Mask:
    """Mark the cells that are not among the first `earlier` strategies alone."""
    return np.asarray(np.indices((strategies,) * sides).max(axis=0) >= earlier)


def _baseline_key(config: TournamentConfig) -> str:
    """Return the key of the baseline's tally, which starts anew when the run gains strategies."""
    return f"baseline {config.baseline} against {len(config.strategies)}"
