"""The walker, which visits every node of a small two-player game, depth first.

It keeps a stack of scripted tables (see `chance.py`), one for each depth, and beside each a *frame*
with the branches that are still to be taken. `next_node` goes one node further, so a caller can
stop and go on as it likes.

Cards that a player gets together, as in a deal or a penalty, lead to the same game in any order. So
unless a walk `is_ordered`, it takes them only in rising order, with the chance of all their orders.
With hands of three cards, that makes the tree 36 times smaller.
"""

from typing import Any, NamedTuple

import numpy as np

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.compiled.native import lowest
from unolab.engine.drivers.chance import DEAL, take_branch
from unolab.engine.events import Action
from unolab.engine.randomness import uniform
from unolab.engine.rules import Rules
from unolab.engine.state import SCRIPTED_TABLE, Table, new_tables

MAX_DEPTH = 500  # A line of play may have this many decisions and random cards.
FINISHED, TOO_DEEP = 0, -1  # `next_node` returns these in place of a depth.
SAMPLED = 2000  # The larger this is, the more nodes of each depth an estimate visits.
DRAWN_ON_TURN = Action.DRAW.value

FRAME = np.dtype(
    [
        ("branches", "i8"),  # those still to be taken, as a mask
        ("chance", "f8"),  # of all the cards on the way here
        # This numbers each seat's latest choice. At a decision, the mover's entry goes up by one
        # for each option in turn. So if a caller sets it to n there, the first option is n + 1.
        ("sequences", "i4", 2),
    ]
)


class Walk(NamedTuple):
    """The state of a walk. Depth 0 is the table before the deal."""

    tables: Any
    frames: Any
    depth: Ints  # a single number: that of the latest node
    is_ordered: bool


def new_walk(rules: Rules, is_ordered: bool) -> Walk:
    """Return a walk that stands before the deal."""
    frames = np.zeros(MAX_DEPTH, FRAME)
    frames[0] = 1 << DEAL, 1, (0, 1)
    tables = new_tables(rules, 2, 0, MAX_DEPTH, logs=1).view(SCRIPTED_TABLE)
    return Walk(tables, frames, np.zeros(1, np.int64), is_ordered)


@kernel
def next_node(walk: Walk) -> int:
    """Go to the next node. Return its depth, or FINISHED or TOO_DEEP."""
    depth = walk.depth[0]
    while not walk.frames[depth].branches:
        if depth == 0:
            return FINISHED
        depth -= 1
    if depth + 1 == MAX_DEPTH:
        return TOO_DEEP
    parent, above = walk.tables[depth], walk.frames[depth]
    table, frame = walk.tables[depth + 1], walk.frames[depth + 1]
    branch = lowest(above.branches)
    above.branches &= above.branches - 1
    take_branch(table, parent, branch)
    frame.branches, frame.chance = table.script.next_faces or table.options, above.chance
    if parent.script.next_faces:
        frame.chance *= parent.script.chances[branch]
    elif depth:
        above.sequences[parent.mover] += 1
    frame.sequences[0], frame.sequences[1] = above.sequences
    # A player who draws on a turn goes on or stops according to each card, so their order matters.
    if table.script.next_faces and table.script.action != DRAWN_ON_TURN and not walk.is_ordered:
        _keep_rising(walk, depth + 1)
    walk.depth[0] = depth + 1
    return int(depth + 1)


@inline
def _keep_rising(walk: Walk, depth: int) -> None:
    """Leave a chance node only the faces that are not below the earlier cards of its batch.

    A batch of n cards has n! orders, divided by k! for each face that it has k times. Its nth card
    contributes the factor n to that, and the kth copy of a face the divisor k.
    """
    script, frame = walk.tables[depth].script, walk.frames[depth]
    earlier = copies = last = 0
    for place in range(script.size):
        if walk.tables[depth - script.size + place].script.batch == script.batch:
            copies = copies + 1 if script.faces[place] == last else 1
            earlier, last = earlier + 1, script.faces[place]
    frame.branches &= -1 << last
    frame.chance *= earlier + 1
    script.chances[last] /= copies + 1


@inline
def is_counted(table: Table) -> bool:
    """Return whether a node counts toward the size, where one move's cards are one chance node."""
    return bool(not (table.script.next_faces and table.script.size))


@kernel
def estimate_nodes(walk: Walk, limit: int, weights: Floats, widths: Floats) -> float:
    """Return about how many nodes a game has, or infinity if it is too deep. Stop past `limit`.

    This walks a thinned tree. A node's *weight* is the number of nodes that it stands for, and a
    depth's *width* is the sum of those so far. Once a depth is wide, its nodes are cut off at
    random, and those that remain weigh more in proportion. The estimate has no bias, and is usually
    right to a tenth. The two arrays have an entry for each depth, and must begin as ones.
    """
    nodes, visits = 0.0, 0
    while nodes <= limit:
        depth = next_node(walk)
        if depth <= FINISHED:
            return nodes if depth == FINISHED else np.inf
        weight, visits = weights[depth - 1], visits + 1
        nodes += weight * is_counted(walk.tables[depth])
        widths[depth] += weight
        weights[depth] = max(weight, widths[depth] / SAMPLED)
        if uniform(0, 0, visits) * weights[depth] > weight:
            walk.frames[depth].branches = 0
    return nodes
