"""Find the fewest turns in which a deal can end, when all cards are known and everyone cooperates.

The solver deepens iteratively. For a limit of 1, 2, 3... turns it searches depth first for a
*line*, a sequence of moves, that ends the round in time. The first limit that has one is the
answer. Moves are made by the engine itself, on a stack of copies of its table, so the rules are
not written twice. The discards are never reshuffled, though, so the stock is known in advance.

Two things keep the search small. A position is dropped once `bounds.py` shows that no seat could go
out in time, and a transposition table remembers for each position how many turns were too few.

Each position visited is a *node*. If the limit of nodes is passed, the limit of turns reached is
a lower bound, and searches with turns to spare give an upper one.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unolab.engine import dealing, game, piles
from unolab.engine.cards import FACES, faces_where
from unolab.engine.compiled.arrays import Ints
from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.compiled.native import lowest, signed
from unolab.engine.decisions import Decision
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.events import Action
from unolab.engine.randomness import subkey
from unolab.engine.rules import Rules
from unolab.engine.state import NOBODY, RANK_OF, Table, copy_position, new_tables
from unolab.experiments.length.shortest.bounds import (
    CARD_KEYS,
    FACT,
    POSITION,
    SLOTS,
    could_go_out,
    easier_game_applies,
    recall,
    turns_by_counting,
)

Records = NDArray[np.void]

NODE_LIMIT = 500_000_000
LEAST_TRY = 200_000  # Each try at an upper bound may take at least so many nodes.
LONGEST_LINE = 250  # No line of more turns than this is looked for.
MOVES_PER_TURN = 4  # A turn may draw, play the drawn card, name a color, and be answered.
IMPOSSIBLE, GAVE_UP = 0, -1  # A search returns these in place of the number of a line's moves.
TRIED_FIRST = faces_where(lambda card: card.is_action and not card.is_wild)

# A frame belongs to a table on the stack. It has the bitmask of its `untried` options, the `choice`
# that is being tried, the bitmask of the `runners` (seats that may still go out), and its hash.
FRAME = [(name, "i8") for name in ("untried", "choice", "runners", "key")]
# `search` numbers the positions that are solved, so that the facts of earlier ones can be ignored.
PROGRESS = [(name, "i8") for name in ("search", "nodes", "node_limit")]


class Workspace(NamedTuple):
    """All the memory that a search uses, since a kernel allocates none.

    `tables[0]` is the position to solve, and `facts` the transposition table. The last three are
    for the easier game of `bounds.py`: `path` is its stack, and `stock` has every face that can be
    drawn, in order.
    """

    tables: Records
    frames: Records
    facts: Records
    progress: Records
    path: Records
    has_easier_game: bool
    stock: Ints


class Solution(NamedTuple):
    """What is proved of a deal. It is solved if the two bounds meet.

    No line ends in fewer than `lower` turns. `line`, if one was found, ends in `upper`. It has the
    option that is chosen at every move, forced ones too.
    """

    lower: int
    upper: int | None
    line: list[int]
    nodes: int


class Solver:
    """A solver for any number of deals under the same rules, on one thread."""

    def __init__(self, rules: Rules, players: int, seed: int = 0) -> None:
        self._longest = min(LONGEST_LINE, rules.turn_limit(players))
        depth = MOVES_PER_TURN * (self._longest + 2)
        self._work = Workspace(
            new_tables(rules, players, seed, depth),
            np.zeros(depth, FRAME),
            np.zeros(SLOTS, FACT),
            np.zeros(1, PROGRESS),
            np.zeros(depth, POSITION),
            easier_game_applies(rules, players),
            np.zeros(4 * LONGEST_LINE, np.int64),  # This allows for four cards drawn a turn.
        )

    def deal(self, number: int) -> ManualGame:
        """Return the engine's deal of that number, but with an opening Wild Draw Four put back.

        The engine returns that card to a random place. Here it goes to the bottom of the stock.
        """
        table = self._work.tables[0].copy()
        _deal(table, number)
        return ManualGame(table)

    def solve(self, position: ManualGame, node_limit: int = NODE_LIMIT) -> Solution:
        """Solve a fresh deal. Past the limit of nodes, the solution has bounds that do not meet."""
        cards = _set_up(self._work, position.table)
        work = self._work._replace(stock=self._work.stock[:cards])
        progress = work.progress[0]
        progress["search"] += 1
        progress["nodes"], progress["node_limit"] = 0, node_limit
        lower, moves = _deepen(work, self._longest)
        limit, slack = lower, 1
        while moves <= 0 and limit < self._longest:  # With turns to spare, a line is found fast.
            limit, slack = min(lower + slack, self._longest), 2 * slack
            progress["node_limit"] = progress["nodes"] + max(LEAST_TRY, node_limit // 100)
            moves = _end_within(work, limit)
        line = work.frames["choice"][: max(moves, 0)].tolist()
        upper = int(work.tables[moves]["turn"]) if line else None
        return Solution(lower, upper, line, int(progress["nodes"]))


@kernel
def move(table: Table, choice: int) -> None:
    """Make one of the engine's moves, with the discards put away so that nothing is reshuffled."""
    if choice >= FACES:  # It plays no card, so it may make somebody draw.
        piles.clear(table.discards)
        piles.add(table.discards, table.top, 1)
    game.step(table, choice)


@kernel
def _deal(table: Table, number: int) -> None:
    dealing.reset_game(table, number)
    if not table.rules.infinite_deck:
        dealing.shuffle_deck(table)
    dealing.deal_from_stock(table, True)  # True keeps the stock in its order.
    game.begin_turn(table, game.open_round(table))


@kernel
def _set_up(work: Any, position: Table) -> int:
    """Put the position on the stack, write its stock out, and return how many cards that has."""
    spare = work.tables[1]
    copy_position(work.tables[0], position)
    copy_position(spare, position)
    for place in range(len(work.stock)):
        face = piles.take_from_stock(spare, NOBODY, Action.DRAW)
        if face == piles.NOTHING:
            return place
        work.stock[place] = face
    return len(work.stock)


@kernel
def _deepen(work: Any, longest: int) -> tuple[int, int]:
    """Return the first limit of turns that is not proved impossible, and its search's answer."""
    for limit in range(1, longest + 1):
        moves = _end_within(work, limit)
        if moves != IMPOSSIBLE:
            return limit, moves
    return longest + 1, IMPOSSIBLE


@kernel
def _end_within(work: Any, limit: int) -> int:
    """Search for a line that ends by turn `limit`, and leave it in the frames' `choice`.

    The table after its last move is left on the stack too. Return its number of moves, or
    `IMPOSSIBLE`, or `GAVE_UP`.
    """
    tables, frames, progress = work.tables, work.frames, work.progress[0]
    depth = 0 if _enter(work, 0, limit) else -1
    while depth >= 0:
        table, frame = tables[depth], frames[depth]
        if frame.untried == 0:
            if table.decision == Decision.PLAY:
                recall(work, frame.key).too_few = limit - table.turn + 1
            depth -= 1
            continue
        progress.nodes += 1
        if progress.nodes > progress.node_limit:
            return GAVE_UP
        frame.choice = lowest(frame.untried & TRIED_FIRST or frame.untried)
        frame.untried ^= 1 << frame.choice
        following = tables[depth + 1]
        copy_position(following, table)
        move(following, frame.choice)
        if following.turn > limit:
            continue
        if following.winner != NOBODY:
            return depth + 1
        if _enter(work, depth + 1, limit):
            depth += 1
    return IMPOSSIBLE


@kernel
def _enter(work: Any, depth: int, limit: int) -> bool:
    """Set up the frame of a new position, and return whether it is worth searching.

    The bounds and the transposition table are consulted only at the start of a turn.
    """
    table, frame = work.tables[depth], work.frames[depth]
    frame.untried = table.options
    # A seat that is ruled out stays so, unless it may since have been passed a better hand.
    is_open = depth == 0 or table.rules.seven_zero
    frame.runners = (1 << table.rules.players) - 1 if is_open else work.frames[depth - 1].runners
    if table.decision != Decision.PLAY:
        return True
    turns, drawn = limit - table.turn + 1, 0
    for seat in range(table.rules.players):
        drawn += table.hands[seat].drawn - work.tables[0].hands[seat].drawn
    while frame.runners:
        seat = lowest(frame.runners)
        if turns_by_counting(table, seat) <= turns and (
            not work.has_easier_game or could_go_out(table, seat, turns, drawn, work)
        ):
            frame.key = _key_of(table, drawn)
            return bool(recall(work, frame.key).too_few < turns)
        frame.runners ^= 1 << seat
    return False


@inline
def _key_of(table: Table, drawn: int) -> int:
    """Hash all that the rest of the round depends on."""
    key = subkey(subkey(drawn, table.direction), signed(table.mover))
    key = subkey(key, RANK_OF[table.top] * 8 + signed(table.color))
    for seat in range(table.rules.players):
        for face in range(FACES):
            key += table.hands[seat].cards.counts[face] * CARD_KEYS[seat, face]
    return key
