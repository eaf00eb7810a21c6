"""The ordinary tournament, in which every cell has the same rounds: how it is played and read.

A *cell* of the matrix is one strategy, the row, at a table whose other sides all play the column.
With three or more sides the row is called a *deviant*, and the column its *field*. All cells play
the same deals, from every side, on the shared tree (`engine/drivers/tree.py`). Their wins are
summed in blocks of deals, and every interval comes from how the blocks differ.

A later run can add strategies to a result folder. Those that one run adds are its *newcomers*, and
form a *cohort*. A cohort's tally holds the cells between its strategies and all that joined no
later. Newcomers thus cost only their own cells, and the sum of the tallies is the whole matrix.

Under `--overwrite` a folder can also lose strategies: `salvage` cuts out the row and the column of
each that has changed or left. A changed one then joins again, as a newcomer. For this, even the
counts that a result shows only as totals are stored *by cell*.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.engine.drivers.lines import Score
from unolab.engine.drivers.tree import play_tree
from unolab.engine.errors import InputError
from unolab.experiments.analysis.intervals import Interval, gap, length, seat_shares, share
from unolab.experiments.analysis.sample import Sample
from unolab.experiments.framework.config.labels import shown_parameters
from unolab.experiments.framework.config.start import most_turns
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.storage.ledger import BLOCKS, Counts, Ledger, Tally
from unolab.experiments.tournament.config import TournamentConfig
from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.catalog.spelling import spell
from unolab.strategies.framework.lineup import Lineup
from unolab.strategies.framework.wrappers import Noisy, members_of

Cells = Mapping[tuple[int, int], float]  # A weight for each of some (row, column) pairs.
# These are some rows, some columns, and the seats in which the row plays.
Submatrix = tuple[Sequence[int], Sequence[int], Sequence[int]]

MAX_BY_CELL = 200  # The tally of a larger lineup has only totals, since cells take much memory.


def play_matrix(config: TournamentConfig, runner: Runner, deals: int, label: str) -> Lineup:
    """Play every cell on the first `deals`, and return all who played, in the order of joining."""
    notes = runner.ledger.notes  # A ledger that began with totals has to go on with them.
    by_cell = notes.setdefault("by cell", runner.stored and "cohorts" not in notes)
    count = partial(count_fields, by_cell=by_cell)
    return play_cohorts(config, runner, config.with_baseline, count, deals, label)


def play_cohorts(
    config: TournamentConfig,
    runner: Runner,
    entrants: Sequence[str],
    count: Callable[..., Counts],
    deals: int,
    label: str,
) -> Lineup:
    """Make a cohort of the entrants that are new, and bring each cohort's tally up to `deals`.

    `count` has the arguments of `count_fields`. The lineup of the last cohort is returned.
    """
    notes, catalog = runner.ledger.notes, runner.catalog
    cohorts: list[list[str]] = notes.setdefault("cohorts", [])
    present = {name for cohort in cohorts for name in cohort}
    if newcomers := [name for name in entrants if name not in present]:
        cohorts.append(newcomers)
    has_noise = any(isinstance(each, Noisy) for each in catalog.named.values())
    notes["profiles"] = {name: _profile(name, catalog, has_noise) for name in config.with_baseline}
    names: list[str] = []
    for index, cohort in enumerate(cohorts):
        earlier = len(names)
        # An earlier run's baseline may be in a cohort without being in this config.
        names += [name if name in catalog.named else catalog.name(name) for name in cohort]
        lineup = runner.lineup(list(names), config.rules, config.players)
        runner.tally(f"cohort {index}", partial(count, config, lineup, earlier), deals, label)
    return lineup


def salvage(
    config: TournamentConfig, earlier: TournamentConfig, ledger: Ledger, edited: Collection[str]
) -> bool:
    """Cut an earlier run's ledger down to the cells that this run would play in the same way.

    Return False, and leave it as it is, unless the two differ only in their strategies.
    """
    is_ordinary = ledger.notes.get("by cell") and not config.until_settled
    if not is_ordinary or config.conflict(earlier.model_copy(update={"strategies": []})):
        return False
    staying = set(config.with_baseline).difference(edited)
    cohorts: list[list[str]] = []
    tallies, stays = {}, []
    for index, cohort in enumerate(ledger.notes["cohorts"]):
        stays += [name in staying for name in cohort]
        tally = ledger.tallies.get(f"cohort {index}", Tally())
        if len(stays) <= MAX_BY_CELL:
            cells = np.ix_(stays, stays)
            tally.counts = {name: counts[..., *cells] for name, counts in tally.counts.items()}
        elif not all(stays):
            tally = Tally()
        if rest := [name for name in cohort if name in staying]:
            tallies[f"cohort {len(cohorts)}"] = tally
            cohorts.append(rest)
    ledger.tallies, ledger.notes["cohorts"] = tallies, cohorts
    return True


def count_fields(
    config: TournamentConfig, lineup: Lineup, earlier: int, deals: range, by_cell: bool = False
) -> Counts:
    """Play these deals in every cell whose row or column is a newcomer, and return the counts.

    The lineup's first `earlier` strategies joined before, and the rest are the newcomers.
    """
    size, seats = len(lineup.names), range(config.seats_played)
    parts = [(rows, columns, seats) for rows, columns in with_a_newcomer(size, earlier, 2)]
    return count_submatrices(config, lineup, parts, deals, by_cell and size <= MAX_BY_CELL)


def with_a_newcomer(strategies: int, earlier: int, places: int) -> list[list[range]]:
    """Return lists of a set for each place, whose products hold once each pick with a newcomer.

    The picks are grouped by the first place that has one. With three places the groups are (new,
    everyone, everyone), (old, new, everyone) and (old, old, new). The first cohort has no old ones.
    """
    everyone, old, new = range(strategies), range(earlier), range(earlier, strategies)
    firsts = range(places if old else 1)
    return [[old] * first + [new] + [everyone] * (places - first - 1) for first in firsts]


def count_submatrices(
    config: TournamentConfig,
    lineup: Lineup,
    parts: Iterable[Submatrix],
    deals: range,
    by_cell: bool,
) -> Counts:
    """Play these deals in each of some parts of the matrix, and return the sum of their counts."""
    with lineup.playing() as deciders:
        return added(
            play_tree(config.rules, config.players, config.seed, deals, deciders, *part, by_cell)
            for part in parts
        )


def added(scores: Iterable[Score]) -> dict[str, Any]:
    """Add up the scores of several trees, field by field."""
    return Score._make(map(sum, zip(*scores, strict=True)))._asdict()


def _profile(name: str, catalog: Catalog, has_noise: bool) -> dict[str, object]:
    """Return what a report says of a strategy, which is stored so that it needs no plug-in.

    A mixture is a kind of its own, at any noise. It also has its members' profiles and shares.
    """

    def profile(kind: str, strategy: Strategy) -> dict[str, object]:
        shown = shown_parameters(strategy, has_noise)
        return {"kind": kind, "parameters": {key: spell(value) for key, value in shown.items()}}

    members = [
        (share, profile(catalog.class_name(each), Noisy(each, noise) if noise else each))
        for each, share, noise in members_of(catalog[name])
    ]
    whole = members[0][1]
    if len(members) > 1:  # The kind of a mixture is its name without the noise.
        whole = profile(re.sub("^noisy:(.*)@.*", r"\1", name), catalog[name]) | {"members": members}
    return {"description": catalog.description(name)} | whole


class FixedCounts:
    """The win rates of an ordinary tournament. The other sources of counts extend it.

    Strategies are numbered as in `config.with_baseline`. An unfinished round is worth an equal
    share to each side.

    Attributes
    ----------
    with_baseline
        The wins of every cell, block by block. A baseline that is not listed comes last.
    rounds
        The size of each of those cells. They differ only in `SettledCounts`.
    rounds_played, unfinished
        The totals of the run.
    seat_win_rates, mean_turns
        The means over all cells.
    """

    def __init__(self, config: TournamentConfig, ledger: Ledger) -> None:
        """Read the tallies of the cohorts. Blocks without a deal are left out."""
        self.config, self.ledger = config, ledger
        self._cohorts: list[list[str]] = ledger.notes["cohorts"]
        self._joined = [name for cohort in self._cohorts for name in cohort]
        self._tallies = [ledger[f"cohort {index}"] for index in range(len(self._cohorts))]
        self._deals = np.trim_zeros(self._tallies[0].deals)
        wins, per_deal = self._read_wins(), self._rounds_per_deal()

        names, sides = config.naming.names(config.with_baseline), config.sides
        rounds = sides * self._deals.astype(float)
        self.with_baseline = Sample(names, wins, rounds, sides, config.naming)
        self.rounds = np.full(wins.shape[1:], self.with_baseline.total_rounds)
        played, longest = self._deals * per_deal, most_turns(config.rules, config.players)
        seats, turns = self._total("seat_wins", config.players), self._total("turns", 1)
        self.seat_win_rates = seat_shares(seats, played, sides, per_deal)
        self.mean_turns = length(turns[:, 0], played, per_deal, longest)

    @cached_property
    def sample(self) -> Sample:
        """The game among the listed strategies alone."""
        return self.with_baseline.first(len(self.config.strategies))

    def share(self, cells: Cells) -> Interval:
        """Return the mean win rate of these cells, whose weights add up to 1."""
        sample = self.with_baseline  # It is scaled to the size of the smallest of the cells.
        scale = min(self.rounds[cell] for cell in cells) / sample.total_rounds
        rate = share(scale * weighted(sample.wins, cells), scale * sample.rounds, sample.players)
        # A strategy among copies of itself wins its fair share, by symmetry.
        is_exact = all(row == column for row, column in cells)
        return Interval.exact(rate.estimate) if is_exact else rate

    def lead(self, cells: Cells) -> Interval:
        """Return a difference of win rates, where the cells to subtract have negative weights."""
        sample = self.with_baseline
        return gap(weighted(sample.wins, cells), sample.rounds, sample.players)

    def share_at(self, seating: Sequence[int]) -> Interval:
        """Return the win rate of the first of these strategies, which are one for each side."""
        own, *others = seating
        if len(set(others)) > 1:
            raise InputError(
                "this run did not play that mixed table: use `tables: all` with each of its "
                "strategies listed, even the baseline, or use unolab.match"
            )
        return self.share({(own, others[0]): 1})

    def _total(self, count: str, width: int) -> Ints:
        """Return a count as [block, width], summed over all cohorts and over any cells."""
        parts = (tally[count].reshape(BLOCKS, width, -1).sum(axis=2) for tally in self._tallies)
        return np.asarray(sum(parts))[: len(self._deals)]

    def _rounds_per_deal(self) -> int:
        """Return how often each deal was played, over the cells of all cohorts."""
        return self.config.seats_played * len(self._joined) ** 2

    def _read_wins(self) -> Floats:
        """Return wins[block, row, column], and set the totals `rounds_played` and `unfinished`.

        It works a block at a time, since with a thousand strategies each whole array takes half a
        gigabyte.
        """
        sides, joined = self.config.sides, len(self._joined)
        # Tallies number the strategies as they joined, and results as the config lists them.
        order = list(map(self._joined.index, self.config.with_baseline))
        wins, self.unfinished = np.empty((len(self._deals), len(order), len(order))), 0
        for block, deals in enumerate(self._deals):
            totals = np.zeros((2, joined, joined), np.int64)
            for tally in self._tallies:
                part = tally.rows("wins", block)
                totals[:, : len(part), : len(part)] += part, tally.rows("unfinished", block)
            won, unfinished = totals[:, order][:, :, order]
            self.unfinished += int(unfinished.sum())
            wins[block] = won + unfinished / sides
            if sides == 2:  # From the second seat, the row won what its column lost in the first.
                wins[block] += deals - wins[block].T
        self.rounds_played = int(self._deals.sum()) * self.config.seats_played * len(order) ** 2
        return wins


def weighted(wins: Floats, cells: Cells) -> Floats:
    """Return the weighted sum of some cells of wins[block, row, column], for each block."""
    rows, columns = zip(*cells, strict=True)
    return np.asarray(wins[:, rows, columns] @ list(cells.values()))
