"""Builds a game's sequence form as the engine's walker goes through its tree.

`analysis/sequence_form.py` explains that form, and the word *sequence*. An *ending* is a leaf.

The nodes themselves are not kept. A decision is looked up by the hash of what its mover has
perceived, and makes an information set if that is new. An ending adds its chance to the cell of the
two seats' latest choices. Hashes have 64 bits, so even among ten million sets, two are mistaken for
one in only three games of a million.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numba.extending import register_jitable
from scipy.sparse import coo_array

from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.compiled.native import count_bits, lowest, signed
from unolab.engine.decisions import CHALLENGE
from unolab.engine.drivers.deciders import COLUMNS, FAILED, Deciders, DecisionFailed, preference
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.drivers.walker import (
    FINISHED,
    MAX_DEPTH,
    TOO_DEEP,
    Walk,
    estimate_nodes,
    is_counted,
    new_walk,
    next_node,
)
from unolab.engine.errors import InputError
from unolab.engine.game import is_over, share_of, tie_weight
from unolab.engine.observation.history import information_set_of
from unolab.engine.rules import Rules
from unolab.engine.state import Table
from unolab.experiments.analysis.sequence_form import SequenceForm

MAX_NODES = 100_000_000
TOO_LARGE = (
    "this game is too large to solve. Its deck has {} cards, and about a dozen can be solved. "
    "Shrink the deck or rules.hand_size. In rules.deck, each kind of card that you do not mention "
    "keeps its usual copies: zero, number, skip, reverse, draw_two, wild and wild_draw_four. Keep "
    "rounds short with a low rules.max_turns, or with `reshuffle: false` and `infinite_deck: "
    "false`. On the infinite deck, draw_until_playable can go on for ever. The limit is a tree of "
    f"about {MAX_NODES:,} nodes, in which no round has more than {MAX_DEPTH} steps (decisions made "
    "and cards dealt or drawn)"
)
BATCH = 1 << 14  # The kernel goes through at most this many nodes at a time.
UNDECIDED = -2  # It returns this if the strategy has failed.
NO_STRATEGY = np.zeros((0, COLUMNS), np.int64)

# The sets whose keys fall into one slot of the hash table form a list, which is linked by `next`.
# A link is a set's number plus 1. See `SequenceForm` for the other fields.
SET = np.dtype([("key", "i8"), *((n, "u4") for n in ("next", "parent", "first", "size", "seat"))])
# A sequence's key is the hash of its set, without the order of the cards, xor its option.
SEQUENCE = np.dtype([("key", "i8"), ("weight", "f8")])
ENDING = np.dtype([("sequences", "i4", 2), ("chance", "f8"), ("payoff", "f8")])
COUNTS = np.dtype([(name, "i8") for name in ("nodes", "sets", "sequences", "endings")])

register_jitable(information_set_of)


@lru_cache(maxsize=16)
def expected_nodes(rules: Rules, is_ordered: bool) -> int:
    """Return about how many nodes a game has, or refuse it as too large."""
    nodes = estimate_nodes(new_walk(rules, is_ordered), MAX_NODES, *np.ones((2, MAX_DEPTH)))
    if nodes > MAX_NODES:
        raise InputError(TOO_LARGE.format(rules.deck.size))
    return int(nodes)


class GameTree:
    """The sequence form of a game, which grows as the game is walked.

    `progress` is told the nodes so far, and those expected. If `deciders` has a strategy, it is
    asked once at each information set that its own play can lead to. A sequence's `weight` is then
    its weight in the tie among that strategy's best options, and 0 for any other. With no strategy,
    all options tie. With `asks_all` it is asked at every set, since noise may lead it anywhere.
    """

    def __init__(
        self,
        rules: Rules,
        progress: Callable[[int, int], None],
        is_ordered: bool = False,
        deciders: Deciders = NO_STRATEGY,
        asks_all: bool = False,
    ) -> None:
        self._rules, self._progress, self._deciders = rules, progress, deciders
        self.is_ordered, self._asks_all = is_ordered, asks_all
        self._expected = expected_nodes(rules, is_ordered)
        self._walk = new_walk(rules, is_ordered)
        self._slots = np.zeros(self._expected // 2 + 1, np.uint32)
        # The sequences begin with the two empty ones, whose weight is 1.
        self._arrays = [np.ones(2, kind) for kind in (SET, SEQUENCE, ENDING)]
        self.counts: Any = np.array([(0, 0, 2, 0)], COUNTS)[0]

    @property
    def sequences(self) -> Any:
        """The sequences so far. Growing the tree leaves this array behind."""
        return self._arrays[1][: self.counts["sequences"]]

    def positions(self, numbers: Iterable[int]) -> Iterator[ManualGame]:
        """Grow the tree, and stop at the first position of each information set with these numbers.

        The numbers must rise. That set's sequences are then the last of `sequences`.
        """
        for number in numbers:
            while self.counts["sets"] <= number:
                self._make_room()
                asking = self._deciders, self._asks_all
                depth = _grow(self._walk, *asking, number, self.counts, self._slots, *self._arrays)
                table = self._walk.tables[self._walk.depth[0]]
                if depth == FINISHED:
                    return
                if depth == UNDECIDED:
                    raise DecisionFailed(table)
                if depth == TOO_DEEP or self.counts["nodes"] > 2 * MAX_NODES:
                    raise InputError(TOO_LARGE.format(self._rules.deck.size))
                self._progress(min(int(self.counts["nodes"]), self._expected), self._expected)
            yield ManualGame(table)

    def whole(self) -> SequenceForm:
        """Grow the rest of the tree, and return the game."""
        next(self.positions([2 * MAX_NODES + BATCH]), None)  # No set has so high a number.
        sets, _, endings = self._arrays
        endings = endings[: self.counts["endings"]]
        cells, shape = tuple(endings["sequences"].T.copy()), (len(self.sequences),) * 2
        matrices = (
            coo_array((endings[name].copy(), cells), shape) for name in ("chance", "payoff")
        )
        self._arrays[2] = np.zeros(0, ENDING)
        return SequenceForm(sets[: self.counts["sets"]], *matrices)

    def _make_room(self) -> None:
        """Make each array long enough for another batch of nodes."""
        for place, length in enumerate(self.counts.item()[1:]):
            if len(array := self._arrays[place]) < (needed := length + BATCH * (CHALLENGE + 1)):
                self._arrays[place] = np.zeros(2 * needed, array.dtype)  # Unused room is free.
                self._arrays[place][:length] = array[:length]


@kernel
def _grow(
    walk: Walk,
    deciders: Deciders,
    asks_all: bool,
    last_set: int,
    counts: Any,
    slots: Any,
    sets: Any,
    sequences: Any,
    endings: Any,
) -> int:
    """Add a batch of nodes, or fewer if `last_set` is reached. Return as `next_node` does."""
    for _ in range(BATCH):
        depth = next_node(walk)
        if depth <= FINISHED:
            break
        table, frame = walk.tables[depth], walk.frames[depth]
        counts.nodes += is_counted(table)
        if table.script.next_faces:
            continue
        if is_over(table):
            _add_ending(counts, endings, frame, share_of(table, 0) - 0.5)
            continue
        key = information_set_of(table)
        if walk.is_ordered:
            key ^= table.ordered_hash[table.mover]
        slot = key % len(slots)
        link = signed(slots[slot])
        while link and sets[link - 1].key != key:
            link = signed(sets[link - 1].next)
        each = sets[link - 1 if link else counts.sets]
        if not link:
            counts.sets += 1
            each.key, each.next, slots[slot] = key, slots[slot], counts.sets
            each.seat, each.parent = table.mover, frame.sequences[table.mover]
            each.first, each.size = counts.sequences, count_bits(table.options)
            best = table.options if asks_all or sequences[each.parent].weight > 0 else 0
            if best and len(deciders):
                best = preference(deciders, 0, table)
                if best == FAILED:
                    return UNDECIDED
            _add_sequences(counts, sequences, table, best)
        frame.sequences[table.mover] = each.first - 1  # The walker adds 1 for each option.
        if counts.sets > last_set:
            break
    return depth


@inline
def _add_sequences(counts: Any, sequences: Any, table: Table, best: int) -> None:
    """Add a sequence for each of the mover's options."""
    rest = table.options
    while rest:
        sequence, option = sequences[counts.sequences], lowest(rest)
        sequence.key = information_set_of(table) ^ option
        sequence.weight = (best >> option & 1) * tie_weight(table, option)
        counts.sequences += 1
        rest &= rest - 1


@inline
def _add_ending(counts: Any, endings: Any, frame: Any, payoff: float) -> None:
    """Add an ending. It joins the one before if only chance tells them apart."""
    first, second = frame.sequences
    ending = endings[max(counts.endings - 1, 0)]
    if ending.sequences[0] != first or ending.sequences[1] != second:
        ending = endings[counts.endings]
        ending.sequences[0], ending.sequences[1] = first, second
        counts.endings += 1
    ending.chance += frame.chance
    ending.payoff += frame.chance * payoff
