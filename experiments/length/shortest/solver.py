"""The fewest turns in which a deal can end, when all is known and everyone cooperates."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from unolab.engine import dealing, game
from unolab.engine.compiled.jit import kernel
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.piles import NOTHING, take_from_stock
from unolab.engine.rules import Rules
from unolab.engine.state import NOBODY, Table, copy_position, new_tables
from unolab.experiments.length.shortest import colorblind, memory, search, tinted
from unolab.experiments.length.shortest.config import NODE_LIMIT

LONGEST_LINE = 250  # turns
MOVES_PER_TURN = 4  # draw, play the drawn card, name a color, answer
STOCK_IN_REACH = 4 * LONGEST_LINE
LEAST_TRY = 200_000  # nodes, for each try at an upper bound


@dataclass(frozen=True)
class Solution:
    """No line ends in fewer than `lower` turns. `line`, if one was found, ends in `upper`."""

    lower: int
    upper: int | None
    line: tuple[int, ...]  # the option chosen at every move, forced ones too
    nodes: int

    @property
    def is_exact(self) -> bool:
        return self.lower == self.upper


class Solver:
    """Iterative deepening. One solver serves many deals, on one thread."""

    def __init__(self, rules: Rules, players: int, seed: int = 0) -> None:
        self._longest = min(LONGEST_LINE, rules.turn_limit(players))
        depth = MOVES_PER_TURN * (self._longest + 2)
        self._start = new_tables(rules, players, seed)[0]
        self._stock = np.zeros(STOCK_IN_REACH, np.uint8)
        self._work = search.Workspace(
            tables=new_tables(rules, players, seed, depth),
            frames=np.zeros(depth, search.FRAME),
            facts=np.zeros(memory.SLOTS, memory.FACT),
            tinted=np.zeros(depth, tinted.TINTED),
            tinted_facts=np.zeros(memory.SLOTS, memory.FACT),
            relaxed=np.zeros(depth, colorblind.RELAXED),
            relaxed_facts=np.zeros(memory.SLOTS, memory.FACT),
            progress=np.zeros(1, search.PROGRESS),
            stock=self._stock,
        )
        self._work.progress["colorblind"] = colorblind.applies_to(rules, players)

    def deal(self, number: int) -> ManualGame:
        """The engine's deal of that number, but an opening Wild Draw Four goes to the bottom."""
        table = self._start.copy()
        _deal(table, number)
        return ManualGame(table)

    def solve(self, position: ManualGame, node_limit: int = NODE_LIMIT) -> Solution:
        """Past the node limit, the solution has bounds that do not meet."""
        cards = _begin(self._work.tables, position.table, self._stock)
        work = self._work._replace(stock=self._stock[:cards])
        progress = work.progress[0]
        progress["search"] += 1
        progress["nodes"], progress["node_limit"] = 0, node_limit
        lower, moves = _deepen(work, self._longest)
        limit, slack = lower, 1
        while moves <= 0 and limit < self._longest:  # with turns to spare, a line is found fast
            limit, slack = min(lower + slack, self._longest), 2 * slack
            progress["node_limit"] = progress["nodes"] + max(LEAST_TRY, node_limit // 100)
            moves = search.end_within(work, limit)
        line = work.frames["choice"][: max(moves, 0)].copy()
        upper = verify(position, line) if len(line) else None
        return Solution(lower, upper, tuple(line.tolist()), int(progress["nodes"]))


def verify(position: ManualGame, line: Any) -> int:
    """The turn on which a line ends the round, as the engine plays it."""
    turns = _replay(position.table.copy(), np.asarray(line, np.int64))
    if turns < 0:
        raise ValueError("this line breaks the rules, or does not end the round")
    return turns


@kernel
def _deal(table: Table, number: int) -> None:
    game.start(table, number)
    if table.rules.infinite_deck:
        return
    dealing.reset_round(table)
    dealing.shuffle_deck(table)
    dealing.deal_from_stock(table, True)
    game.begin_turn(table, game.open_round(table))


@kernel
def _begin(tables: Any, position: Table, stock: Any) -> int:
    """Set the position up and write its stock out. Returns the number of cards written."""
    copy_position(tables[0], position)
    copy_position(tables[1], position)
    search.put_discards_away(tables[1])
    for place in range(len(stock)):
        face = take_from_stock(tables[1])
        if face == NOTHING:
            return place
        stock[place] = face
    return len(stock)


@kernel
def _deepen(work: Any, longest: int) -> tuple[int, int]:
    """The first limit that is not proved impossible, and what the search made of it."""
    for limit in range(1, longest + 1):
        moves = search.end_within(work, limit)
        if moves != search.IMPOSSIBLE:
            return limit, moves
    return longest + 1, search.IMPOSSIBLE


@kernel
def _replay(table: Table, line: Any) -> int:
    for choice in line:
        if not (0 <= choice < 63 and table.options >> choice & 1):
            return -1
        search.move(table, choice)
    return -1 if table.winner == NOBODY else int(table.turn)
