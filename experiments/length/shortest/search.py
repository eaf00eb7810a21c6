"""Depth-first search, on the engine's own tables, for an end within a given number of turns."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unolab.engine.cards import FACES, faces_where
from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.compiled.native import lowest, signed
from unolab.engine.decisions import Decision
from unolab.engine.game import is_over, step
from unolab.engine.piles import add, clear
from unolab.engine.randomness import subkey
from unolab.engine.state import NOBODY, RANK_OF, Table, copy_position
from unolab.experiments.length.shortest.counting import turns_needed
from unolab.experiments.length.shortest.memory import recall
from unolab.experiments.length.shortest.tinted import could_go_out

IMPOSSIBLE, GAVE_UP = 0, -1
TRIED_FIRST = faces_where(lambda card: card.is_action and not card.is_wild)

FRAME = np.dtype(
    [
        ("untried", "i8"),
        ("choice", "i8"),
        ("runners", "i8"),  # the seats that no bound has ruled out yet, as a mask
        ("key", "i8"),
    ]
)
PROGRESS = np.dtype(
    [("search", "i8"), ("nodes", "i8"), ("node_limit", "i8"), ("colorblind", "?")], align=True
)


class Workspace(NamedTuple):
    """All the memory that a search uses. `tables[0]` is the position to solve."""

    tables: NDArray[np.void]
    frames: NDArray[np.void]
    facts: NDArray[np.void]
    tinted: NDArray[np.void]
    tinted_facts: NDArray[np.void]
    relaxed: NDArray[np.void]
    relaxed_facts: NDArray[np.void]
    progress: NDArray[np.void]
    stock: NDArray[np.uint8]  # every face that can still be drawn, in order


@kernel
def move(table: Table, choice: int) -> None:
    """The engine's `step`, with the discards put away so that nothing is reshuffled."""
    if choice >= FACES:
        put_discards_away(table)
    step(table, choice)


@inline
def put_discards_away(table: Table) -> None:
    clear(table.discards)
    add(table.discards, table.top, 1)


@kernel
def end_within(work: Any, limit: int) -> int:
    """The number of moves in a line that ends by turn `limit`, or IMPOSSIBLE, or GAVE_UP.

    The line is left in the frames' `choice`, and its last position in the table after them.
    """
    tables, frames, progress = work.tables, work.frames, work.progress[0]
    frames[0].runners = (1 << tables[0].rules.players) - 1
    depth = 0 if _is_promising(work, 0, limit) else -1
    while depth >= 0:
        table, frame = tables[depth], frames[depth]
        if frame.untried == 0:
            if table.decision == Decision.PLAY:
                recall(work.facts, progress.search, frame.key).too_few = limit - table.turn + 1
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
        if is_over(following) and following.winner != NOBODY:
            return depth + 1
        frames[depth + 1].runners = frame.runners
        depth += _is_promising(work, depth + 1, limit)
    return IMPOSSIBLE


@kernel
def _is_promising(work: Any, depth: int, limit: int) -> bool:
    """Set up a frame. Bounds and memory are consulted only at the start of a turn."""
    table, frame, progress = work.tables[depth], work.frames[depth], work.progress[0]
    frame.untried = table.options
    if table.decision != Decision.PLAY:
        return True
    turns, drawn = limit - table.turn + 1, _cards_drawn(table) - _cards_drawn(work.tables[0])
    if table.rules.seven_zero:  # a hopeless seat may since have been passed a better hand
        frame.runners = (1 << table.rules.players) - 1
    while frame.runners:
        seat = lowest(frame.runners)
        if turns_needed(table, seat) <= turns and (
            not progress.colorblind or could_go_out(table, seat, turns, drawn, work)
        ):
            frame.key = _key(table, drawn)
            return bool(recall(work.facts, progress.search, frame.key).too_few < turns)
        frame.runners ^= 1 << seat
    return False


@inline
def _cards_drawn(table: Table) -> int:
    drawn = 0
    for seat in range(table.rules.players):
        drawn += table.hands[seat].drawn
    return drawn


@inline
def _key(table: Table, drawn: int) -> int:
    """A hash of all that the rest of the round depends on."""
    key = subkey(subkey(drawn, table.direction), signed(table.mover))
    key = subkey(key, RANK_OF[table.top] * 8 + signed(table.color))
    for seat in range(table.rules.players):
        hand = table.hands[seat].cards
        rest = hand.faces
        while rest:
            key += hand.counts[lowest(rest)] * subkey(seat, lowest(rest))
            rest &= rest - 1
    return key
