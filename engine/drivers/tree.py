"""The shared tree: each deal is played once for all pairs of strategies.

Strategies are pure functions of the view, so two that have chosen alike so far stand in the same
position. A *line* is a table with two sets of strategies: the rows that may sit in the lone seat,
and the columns that may fill all the others. A line is copied only where a set disagrees.
Lines are taken up last in, first out, so each one's history is a prefix of one log.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from unolab.engine.compiled.arrays import Ints
from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.compiled.native import count_bits, keep_out_of_line, lowest, pointer_to, signed
from unolab.engine.drivers.deciders import (
    FAILED,
    WORD,
    Deciders,
    DecisionFailed,
    as_set,
    consult,
    tables_for,
)
from unolab.engine.game import apply, break_tie, deal, is_over
from unolab.engine.rules import Rules
from unolab.engine.state import NOBODY, Table, copy_position

ROWS, COLUMNS = 0, 1
JUST_DEALT = -1
FINISHED = -1

# Strategies in one word of a set that make the same choice.
GROUP = np.dtype([("word", "i8"), ("members", "i8"), ("choice", "i8")])


class Score(NamedTuple):
    """Counts over all deals. The matrices are indexed by the deciders's strategies."""

    wins: Ints  # [row, column]: the row won from the lone seat
    unfinished: Ints  # [row, column]
    seat_wins: Ints  # [seat], over all pairs
    turns: Ints  # [1], over all pairs


class Lines(NamedTuple):
    """A stack of lines that wait to be played, and room to work in."""

    tables: Any
    sets: Ints  # [line, ROWS or COLUMNS, word]
    choices: Ints  # [line]: the move it goes on with
    groups: Any  # of the latest decision
    members: Ints  # a set, spelled out


def play_tree(
    rules: Rules,
    players: int,
    seed: int,
    deals: range,
    deciders: Deciders,
    rows: Sequence[int],
    columns: Sequence[int],
    lone_seats: Sequence[int],
) -> Score:
    """Play every row, from each of `lone_seats`, against a table full of every column."""
    strategies = len(deciders)
    words = -(-strategies // WORD)
    depth = len(rows) + len(columns)  # each waiting line has taken a strategy from a set
    lines = Lines(
        tables=tables_for(deciders, rules, players, seed, count=depth),
        sets=np.zeros((depth, 2, words), np.int64),
        choices=np.zeros(depth, np.int64),
        groups=np.zeros(strategies, GROUP),
        members=np.zeros(strategies, np.int64),
    )
    square = (strategies, strategies)
    score = Score(*(np.zeros(shape, np.int64) for shape in (square, square, players, 1)))
    root = np.array([as_set(rows, words), as_set(columns, words)])
    numbers = (deals.start, deals.stop, deals.step)
    for lone in lone_seats:
        if (line := _play_deals(lines, numbers, lone, root, deciders, score)) != FINISHED:
            members = lines.members
            sides = [members[: _spell_out(side, members)].tolist() for side in lines.sets[line]]
            seating = [sides[seat != lone] for seat in range(players)]
            raise DecisionFailed(rules, lines.tables[line], seating)
    return score


@kernel
def _play_deals(
    lines: Lines,
    deals: tuple[int, int, int],
    lone: int,
    root: Ints,
    deciders: Deciders,
    score: Score,
) -> int:
    """Returns FINISHED, or the line on which a strategy failed."""
    for number in range(*deals):
        deal(lines.tables[0], number)
        lines.choices[0] = JUST_DEALT
        for word in range(root.shape[1]):
            lines.sets[0, ROWS, word] = root[ROWS, word]
            lines.sets[0, COLUMNS, word] = root[COLUMNS, word]
        line = 0
        while line >= 0:
            table, sets = lines.tables[line], lines.sets[line]
            groups = _follow(table, lines.choices[line], sets, lone, deciders, lines.groups)
            if groups == FAILED:
                return line
            if groups == FINISHED:
                _credit(table, sets, lone, lines.members, score)
                line -= 1
            else:
                line = _branch(lines, line, signed(table.mover != lone), groups)
    return FINISHED


@kernel
def _follow(
    table: Table, choice: int, sets: Ints, lone: int, deciders: Deciders, groups: Any
) -> int:
    """Play on while the mover's set agrees. Returns its number of groups, FINISHED or FAILED."""
    keep_out_of_line()
    words, asked = sets.shape[1], pointer_to(sets)
    while True:
        if choice != JUST_DEALT:
            apply(table, choice)
        if is_over(table):
            return FINISHED
        first_word = 0 if table.mover == lone else words
        word, rest = 0, asked[first_word]
        count, liked, chosen = 0, 0, 0
        while True:
            if rest:
                best, alike = consult(deciders, word * WORD + lowest(rest), table)
                if best == FAILED:
                    return FAILED
                if best != liked:
                    liked, choice = best, break_tie(table, best)
                    chosen |= 1 << choice
                members = rest & (alike | -rest)
                group = groups[np.uint64(count)]
                group.word, group.members, group.choice = word, members, choice
                count += 1
                rest ^= members
            elif word + 1 < words:
                word += 1
                rest = asked[first_word + word]
            else:
                break
        if chosen & chosen - 1:
            return count


@inline
def _branch(lines: Lines, line: int, side: int, groups: int) -> int:
    """Give each choice that the side makes a line of its own. Returns the new top line."""
    sets, top = lines.sets, line - 1
    for index in range(groups):
        group, target = lines.groups[index], line
        while target <= top and lines.choices[target] != group.choice:
            target += 1
        if target > top:
            top = target
            lines.choices[top] = group.choice
            if top > line:
                copy_position(lines.tables[top], lines.tables[line])
            word = 0
            while word < sets.shape[2]:
                sets[top, side, word] = 0
                sets[top, 1 - side, word] = sets[line, 1 - side, word]
                word += 1
        sets[target, side, group.word] |= group.members
    return top


@inline
def _credit(table: Table, sets: Ints, lone: int, members: Ints, score: Score) -> None:
    """Count a finished line for every pair in the product of its sets."""
    pairs = _size(sets[ROWS]) * _size(sets[COLUMNS])
    score.turns[0] += pairs * (table.earlier_turns + table.turn)
    if table.winner != NOBODY:
        score.seat_wins[table.winner] += pairs
        if table.winner != lone:
            return
    cells = score.unfinished if table.winner == NOBODY else score.wins
    columns, column_at = _spell_out(sets[COLUMNS], members), pointer_to(members)
    for word in range(sets.shape[1]):
        rest = sets[ROWS, word]
        while rest:
            row = pointer_to(cells[word * WORD + lowest(rest)])
            for place in range(columns):
                row[column_at[place]] += 1
            rest &= rest - 1


@inline
def _size(words: Ints) -> int:
    size = 0
    for word in range(len(words)):
        size += count_bits(words[word])
    return size


@inline
def _spell_out(words: Ints, members: Ints) -> int:
    """Write a set's strategies to `members`, and return how many there are."""
    size = 0
    for word in range(len(words)):
        rest = words[word]
        while rest:
            members[size] = word * WORD + lowest(rest)
            size += 1
            rest &= rest - 1
    return size
