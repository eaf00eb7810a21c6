"""The shared tree, which plays each deal once for many seatings.

Strategies are pure functions of the view, and luck is keyed. So all strategies that have chosen
alike so far stand in the same position, and can share one *line* of play. A line is a table with a
set of strategies in each seat. At a decision the mover's whole set is asked, and the table is
copied only if the answers differ. A finished line counts for every *cell*, which is a pick of one
strategy from each set. For the paper's 48 strategies a deal has about 120 lines, in place of 2,304
rounds.

A bot remembers its game, so nothing that it does can be shared. Its cells are played one by one.

This is not the game tree of `walker.py`, since it has only the choices that some strategy makes.
This file says which sets sit where and makes room for the counts. `lines.py` follows the lines.
"""

import math
from collections.abc import Sequence
from itertools import chain, product
from typing import Any

import numpy as np

from unolab.engine.compiled.arrays import Ints
from unolab.engine.drivers.deciders import (
    IS_BOT,
    WORD,
    Deciders,
    DecisionFailed,
    tables_for,
)
from unolab.engine.drivers.lines import (
    FINISHED,
    GROUP,
    NO_TRACE,
    Lines,
    Root,
    Score,
    Trace,
    play_deals,
    spell_out,
)
from unolab.engine.rules import Rules
from unolab.engine.seats import side_by_seat


def play_tree(
    rules: Rules,
    players: int,
    seed: int,
    deals: range,
    deciders: Deciders,
    rows: Sequence[int],
    columns: Sequence[int],
    lone_seats: Sequence[int],
    by_cell: bool = False,
) -> Score:
    """Play each strategy of `rows` against a table that is full of each strategy of `columns`.

    The row's strategy sits alone, on each side of `lone_seats` in turn. A cell is [row, column],
    and only the row's wins are counted. With `by_cell`, the turns and each seat's wins are counted
    for each cell too, and not as totals.
    """
    sets = [rows, columns]
    return play_all_seatings(rules, players, seed, deals, deciders, sets, lone_seats, by_cell)


def play_tree_by_deal(
    rules: Rules, players: int, seed: int, deals: range, deciders: Deciders, *sets: Sequence[int]
) -> Ints:
    """Play the two `sets` as the rows and the columns of `play_tree`, with the row on each side.

    Return each deal's counts apart, as [wins or unfinished, deal, place in rows, place in columns].
    """
    cells = np.ravel_multi_index(np.ix_(*sets), (len(deciders),) * 2)
    counts = np.zeros((2, len(deals), *cells.shape), np.int64)
    trace = Trace(cells.ravel(), *counts.reshape(2, -1, cells.size))
    lone_seats = range(rules.sides(players))
    play_all_seatings(rules, players, seed, deals, deciders, sets, lone_seats, trace=trace)
    return counts


def play_all_seatings(
    rules: Rules,
    players: int,
    seed: int,
    deals: range,
    deciders: Deciders,
    sets: Sequence[Sequence[int]],
    lone_seats: Sequence[int] | None = None,
    by_cell: bool = False,
    trace: Trace = NO_TRACE,
) -> Score:
    """Play every way to give each side a strategy from its own one of `sets`.

    With `lone_seats` there are only two sets, which sit and are counted as in `play_tree`.
    """
    # A layout says which of the sets sits in each seat.
    side_at = side_by_seat(rules, players)
    layouts, credited = [side_at], len(sets)
    if lone_seats is not None:
        layouts, credited = [np.where(side_at == lone, 0, 1) for lone in lone_seats], 1
    strategies = len(deciders)
    words = -(-strategies // WORD)  # This division rounds up.
    cells = (strategies,) * len(sets)
    totals = [(players, *cells), cells] if by_cell else [(players,), (1,)]
    score = Score(*(np.zeros(shape, np.int64) for shape in (cells, cells, *totals)))
    # With flat views of the counts, one compiled kernel serves any number of sets.
    flat = Score(*(counts.reshape(-1) for counts in score))
    numbers = (deals.start, deals.stop, deals.step)
    for trees in _trees(sets, deciders):
        # Tables keep a log only if someone at them reads it, so bots do not slow down the others.
        seated = deciders[np.unique(np.concatenate([*chain(*trees)]))]
        # The stack cannot grow deeper, since each waiting line has taken at least one strategy out
        # of a set.
        sizes = sorted(map(len, trees[0]))
        depth = sum(sizes)
        lines = Lines(
            tables=tables_for(seated, rules, players, seed, count=depth),
            sets=np.zeros((depth, len(sets), words), np.int64),
            choices=np.zeros(depth, np.int64),
            groups=np.zeros(strategies, GROUP),
            seated=np.zeros(players, np.int64),
            members=np.zeros(strategies, np.int64),
            rows=np.zeros(math.prod(sizes[1:]), np.int64),
        )
        for tree, set_at in product(trees, layouts):
            present = [np.bincount(each, minlength=words * WORD) for each in tree]
            bitsets = np.packbits(present, axis=1, bitorder="little").view("<i8")
            root = Root(bitsets, set_at, credited)
            if (line := play_deals(lines, numbers, root, deciders, flat, trace)) != FINISHED:
                members = lines.members
                left = [members[: spell_out(each, members)].tolist() for each in lines.sets[line]]
                raise DecisionFailed(lines.tables[line], rules, [left[index] for index in set_at])
    return score


def _trees(sets: Sequence[Sequence[int]], deciders: Deciders) -> list[list[Any]]:
    """Return the trees that cover the sets' cells, in up to two lists of trees of one size.

    A tree is given by its sets. The first list has one tree, for all the cells without a bot. The
    second has a tree for each other cell, with one strategy in each set, so it never branches.
    """
    bots = set(np.flatnonzero(deciders[:, IS_BOT]).tolist())
    pure = [[member for member in each if member not in bots] for each in sets]
    cells = product(*sets) if bots else ()
    shared = [pure] if all(pure) else []
    alone = [[[member] for member in cell] for cell in cells if not bots.isdisjoint(cell)]
    return [trees for trees in (shared, alone) if trees]
