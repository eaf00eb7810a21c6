"""The kernel of the shared tree, which `tree.py` introduces.

A *line* is a table with a set of strategies in each seat. It stands for every *cell*, a pick of one
strategy from each set. Each deal begins as one line on a stack. `_follow` plays the top line while
the mover's set agrees. Where it does not, `_branch` replaces the line by one for each choice, with
the set split among them. `_credit` counts a finished line for all of its cells.

Lines are taken up last in, first out, so they can all share one log of events.

A set of strategies is a bitset (see `deciders.py`). These are a tournament's hottest loops, so they
index through `pointer_to` or with `np.uint64`, which spares numba's test for a negative index.
"""

from typing import Any, NamedTuple

import numpy as np

from unolab.engine.compiled.arrays import Ints
from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.compiled.native import count_bits, keep_out_of_line, lowest, pointer_to, seldom
from unolab.engine.drivers.deciders import (
    FAILED,
    WORD,
    Deciders,
    consult,
)
from unolab.engine.game import apply, break_tie_by, deal, is_over, tie_bits
from unolab.engine.state import NOBODY, Table, copy_position

JUST_DEALT = -1  # In place of a choice, this marks a line that has no move to make first.
FINISHED = -1  # This is returned once a line, or the last of the deals, has ended.

# A group is some strategies that make the same choice. They all lie in one 64-bit word of a set.
GROUP = np.dtype([("word", "i8"), ("members", "i8"), ("choice", "i8")])


class Score(NamedTuple):
    """The counts over all deals. Cells have an axis for each set, indexed like the deciders."""

    wins: Ints  # [cell], with the winner's set first and the others after it in a ring
    unfinished: Ints  # [cell]
    seat_wins: Ints  # [seat that went out, cell], or without `cell` the total over all cells
    turns: Ints  # [cell], or [1] for the total


class Root(NamedTuple):
    """The sets of strategies that sit down to each deal."""

    sets: Ints  # [set, word]
    set_at: Ints  # [seat]
    credited: int  # wins are counted for so many of the sets, from the first


class Trace(NamedTuple):
    """Some cells, whose counts are moved out of the score after each deal."""

    cells: Ints  # where each lies in a flat score
    wins: Ints  # [deal, cell]
    unfinished: Ints  # [deal, cell]


NO_TRACE = Trace(np.zeros(0, np.int64), np.zeros((0, 0), np.int64), np.zeros((0, 0), np.int64))


class Lines(NamedTuple):
    """The stack of lines that wait to be played, and arrays to work in."""

    tables: Any
    sets: Ints  # [line, set, word]
    choices: Ints  # [line]: the move it goes on with
    groups: Any  # the GROUPs of the latest decision
    seated: Ints  # [seat]: the first word of its set, which is quicker to reach here
    members: Ints  # room for the strategies of one set
    rows: Ints  # room for the cells of the product of all sets but one


@kernel
def play_deals(
    lines: Lines,
    deals: tuple[int, int, int],
    root: Root,
    deciders: Deciders,
    score: Score,
    trace: Trace,
) -> int:
    """Add the deals `range(*deals)` to the score.

    Return FINISHED, or the line on which a strategy failed.
    """
    set_at, seated = pointer_to(root.set_at), pointer_to(lines.seated)
    for place, number in enumerate(range(*deals)):
        deal(lines.tables[0], number)
        lines.choices[0] = JUST_DEALT
        for word in range(root.sets.size):
            pointer_to(lines.sets)[word] = pointer_to(root.sets)[word]
        line = 0
        while line >= 0:
            top = np.uint64(line)
            table, sets = lines.tables[top], lines.sets[top]
            seat = 0
            while seat < len(lines.seated):  # `while`, since short loops lose by being vectorized
                seated[seat] = pointer_to(sets)[set_at[seat] * sets.shape[1]]
                seat += 1
            groups = _follow(
                table, lines.choices[top], sets, set_at, seated, deciders, lines.groups
            )
            if groups == FAILED:
                return line
            if groups == FINISHED:
                _credit(table, sets, root, lines, score)
                line -= 1
            else:
                line = _branch(lines, line, set_at[table.mover], groups)
        for index, cell in enumerate(trace.cells):
            trace.wins[place, index] += score.wins[cell]
            trace.unfinished[place, index] += score.unfinished[cell]
            score.wins[cell] = score.unfinished[cell] = 0
    return FINISHED


@kernel
def _follow(
    table: Table, choice: int, sets: Ints, set_at: Any, seated: Any, deciders: Deciders, groups: Any
) -> int:
    """Make a choice, and play on while the mover's set agrees.

    Return FINISHED, FAILED, or the number of `groups` into which the set has fallen.

    At each decision, `rest` holds the strategies of the current word that have not yet answered.
    The lowest of them is asked, and its answer also counts for those that its decider reports as
    `alike`. Together they make one group. `chosen` collects a bit for each distinct choice, and
    `liked` is the latest answer, whose tie need not be broken again.
    """
    keep_out_of_line()
    words, asked = sets.shape[1], pointer_to(sets)
    while True:
        if not seldom(choice == JUST_DEALT):
            apply(table, choice)
        if seldom(is_over(table)):
            return FINISHED
        word, rest = 0, seated[table.mover]
        count, liked, chosen, bits = 0, 0, 0, tie_bits(table)
        while True:
            if rest:
                best, alike = consult(deciders, word * WORD + lowest(rest), table)
                if seldom(best == FAILED):
                    return FAILED
                if best != liked:
                    liked, choice = best, break_tie_by(table, best, bits)
                    chosen |= 1 << choice
                # `rest & -rest` is the strategy that was asked, which is always a member.
                members = rest & (alike | -rest)
                group = groups[np.uint64(count)]
                group.word, group.members, group.choice = word, members, choice
                count += 1
                rest ^= members
            elif seldom(word + 1 < words):
                word += 1
                rest = asked[set_at[table.mover] * words + word]
            else:
                break
        if chosen & chosen - 1:  # More than one choice was made.
            return count


@inline
def _branch(lines: Lines, line: int, split: int, groups: int) -> int:
    """Give each choice that the set `split` makes a line of its own. Return the new top line.

    The first choice reuses the present line, and each other one gets a copy above it on the stack.
    A new line keeps the other sets whole. Its set `split` starts empty, and then takes in every
    group that made its choice.
    """
    top, words = line - 1, lines.sets.shape[2]
    first, size = split * words, lines.sets.shape[1] * words
    sets, choices = pointer_to(lines.sets), pointer_to(lines.choices)
    for index in range(groups):
        group, target = lines.groups[np.uint64(index)], line
        while target <= top and choices[target] != group.choice:
            target += 1
        if target > top:
            top = target
            choices[top] = group.choice
            if top > line:
                copy_position(lines.tables[top], lines.tables[line])
            word = 0
            while word < size:
                is_kept = word < first or word >= first + words
                sets[top * size + word] = sets[line * size + word] if is_kept else 0
                word += 1
        sets[target * size + first + group.word] |= group.members
    return top


@inline
def _credit(table: Table, sets: Ints, root: Root, lines: Lines, score: Score) -> None:
    """Count a finished line for every cell in the product of its sets."""
    turns = table.earlier_turns + table.turn
    if table.winner == NOBODY:
        first, counts = 0, score.unfinished
    else:
        first, counts = root.set_at[table.winner], score.wins
    if len(score.turns) > 1:
        _count_by_cell(score, sets, lines, table.winner, turns, counts, first < root.credited)
        return
    cells = 1
    for index in range(len(sets)):
        cells *= _size(sets[index])
    score.turns[0] += cells * turns
    if table.winner != NOBODY:
        score.seat_wins[table.winner] += cells
    if first < root.credited:
        _count_product(counts, sets, first, lines)


@inline
def _count_by_cell(
    score: Score, sets: Ints, lines: Lines, winner: int, turns: int, counts: Ints, credit: bool
) -> None:
    """Add a line's turns, its winning seat and its `credit` to each cell of its two sets."""
    rows, columns = spell_out(sets[0], lines.rows), spell_out(sets[1], lines.members)
    for row in range(rows):
        for column in range(columns):
            cell = pointer_to(lines.rows)[row] * len(lines.members)
            cell += pointer_to(lines.members)[column]
            pointer_to(counts)[cell] += credit
            pointer_to(score.turns)[cell] += turns
            if winner != NOBODY:
                pointer_to(score.seat_wins)[winner * len(score.turns) + cell] += 1


@inline
def _count_product(counts: Ints, sets: Ints, first: int, lines: Lines) -> None:
    """Add one to each cell of the sets' product, whose axes go round from the set `first`.

    `lines.rows` holds the flat index of each combination of the sets that have been taken so far.
    Each further set multiplies these by its members. The last set is not stored, but is looped over
    while counting.
    """
    strategies, last = len(lines.members), (first or len(sets)) - 1
    row_at, member_at = pointer_to(lines.rows), pointer_to(lines.members)
    rows, index = spell_out(sets[first], lines.rows), first
    while True:
        index = index + 1 if index + 1 < len(sets) else 0
        size = spell_out(sets[index], lines.members)
        if index == last:
            break
        for row in range(rows - 1, -1, -1):  # backwards, since the rows multiply in place
            start = row_at[row] * strategies
            for place in range(size):
                row_at[row * size + place] = start + member_at[place]
        rows *= size
    for row in range(rows):
        cells = pointer_to(counts[np.uint64(row_at[row] * strategies) :])
        for place in range(size):
            cells[member_at[place]] += 1


@inline
def _size(words: Ints) -> int:
    """Return how many strategies a set holds."""
    size = 0
    for word in range(len(words)):
        size += count_bits(words[word])
    return size


@inline
def spell_out(words: Ints, members: Ints) -> int:
    """Write the strategies of a bitset to `members`, and return how many there are."""
    size = 0
    for word in range(len(words)):
        rest = words[word]
        while rest:
            pointer_to(members)[size] = word * WORD + lowest(rest)
            size += 1
            rest &= rest - 1
    return size
