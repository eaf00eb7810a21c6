"""How `expert` is trained: its pupil, its critic's extra inputs, and its settings.

The trainer is `networks/practice.py`. The *pupil* makes the moves during training, the *policy* is
the network that scores them, and the *critic* is the network that guesses who will win. Besides the
policy's inputs, the critic is told *secrets* about the other hands. That makes its guesses less
noisy, and is fair since it never makes a move.
"""

from typing import Any, NamedTuple

import numpy as np

from unolab.engine.cards import WILD, WILD_DRAW_FOUR, Color
from unolab.engine.compiled.jit import allocating_kernel, inline, kernel
from unolab.engine.compiled.native import (
    address_of,
    count_bits,
    lowest,
    pointer_to,
    record_at,
    signed,
)
from unolab.engine.decisions import CHALLENGE
from unolab.engine.game import break_tie
from unolab.engine.observation.view import TableView
from unolab.engine.seats import seat_after
from unolab.engine.state import TABLE, Pile, Table
from unolab.strategies.expert.clues import Facts, facts_of, read_history
from unolab.strategies.expert.features import (
    BOTTOM,
    FIRST,
    INPUTS,
    NETWORK,
    SECOND,
    TOP_LAYER,
    Move,
    describe,
    move_of,
)
from unolab.strategies.framework.compiler.decider import for_kernels
from unolab.strategies.networks.arithmetic import put
from unolab.strategies.networks.masks import (
    COLORED,
    DRAW_TWOS,
    STOPPERS,
    connected,
    count,
    linked,
    same_color,
    same_rank,
    suit,
)
from unolab.strategies.networks.network import Layer, Network
from unolab.strategies.networks.practice import (
    Memory,
    Method,
    Recipe,
    explore,
    is_to_decide,
    reserve,
)

WITH_SECRETS = INPUTS + 32  # The critic has this many inputs.
ROWS = np.dtype([("units", "f4", (CHALLENGE + 1, WITH_SECRETS + FIRST + SECOND))])


class Pupil(NamedTuple):
    """The recorder that plays for `expert` while it practices."""

    memory: Memory

    @allocating_kernel
    def on_move(self, table: Table, best: int) -> int:
        """Explore among all options of a learning seat, and leave other moves as they are."""
        if not is_to_decide(self.memory, table):
            return break_tie(table, best)
        rows = signed(reserve(self.memory, table, best).ctypes.data)
        # The table is passed twice: once to be read as a view, and once as a bare address for the
        # secrets.
        if _compiled_describe(address_of(table), address_of(table), rows) < 0:
            raise ValueError("the position cannot be described")
        return explore(self.memory, table, best)


def _describe(table: Table, table_address: int, rows_address: int) -> int:
    """Write the inputs for all options. Only translated Python can make facts from a table."""
    return _describe_at(facts_of(TableView(table)), table_address, rows_address)


@allocating_kernel
def _describe_at(facts: Facts, table_address: int, rows_address: int) -> int:
    """Write the inputs and the secrets for all options, and return those that are left: none."""
    table, rows = record_at(table_address, TABLE), record_at(rows_address, ROWS).units
    options = table.options
    describe(facts, read_history(facts), options, rows[:])
    for row in range(count_bits(options)):
        _put_secrets(pointer_to(rows[row, INPUTS:]), table, move_of(facts, lowest(options)))
        options &= options - 1
    return int(options)


@kernel
def _put_secrets(place: Any, table: Table, move: Move) -> None:
    """Write the inputs on the real hands of the rival and of the seats around."""
    pile, own = _cards_of(table, move.rival), move.hand[0]
    faces, wilds = pile.faces & COLORED, pile.colors[Color.NONE.value]
    hand, fits = (faces, 0), suit(move.color) | move.switches
    for each in (move.color, *move.others):
        held, stoppers = pile.colors[each], count(hand, suit(each) & STOPPERS)
        place = put(place, (0.5 * min(held, 8), held == 0, 0.5 * stoppers))
    run = count(hand, connected(faces & STOPPERS, faces & fits))
    rival = (
        min(pile.counts[WILD], 3),
        min(pile.counts[WILD_DRAW_FOUR], 3),
        count(hand, DRAW_TWOS),
        faces & fits == 0,
        faces & fits == 0 and wilds == 0,
        faces & fits & ~same_color(own) & ~same_rank(own) != 0,
        0.5 * count(hand, linked(faces)),
        0.5 * count(hand, same_rank(own) & ~same_color(own)),
        0.5 * count((own, 0), same_rank(faces) & ~same_color(faces)),
        2 / max(1, pile.size - run - wilds),
        _cards_of(table, -1).colors[table.previous_color] > 0 and table.penalty > 0,
    )
    place = put(place, rival)
    for seat in move.around:
        other = _cards_of(table, seat)
        wilds = other.colors[Color.NONE.value]
        place = put(place, (other.faces & fits == 0, wilds, wilds / other.size))


@inline
def _cards_of(table: Table, steps: int) -> Pile:
    """Return the cards of the seat so many steps after the mover."""
    return table.hands[seat_after(table, table.mover, steps)].cards


_compiled_describe = for_kernels(_describe, TABLE, int, int)

RECIPE = Recipe(
    Method(
        (NETWORK, Network((Layer(WITH_SECRETS, FIRST, BOTTOM), TOP_LAYER), head=0)),
        capacity=2048,
        trust=0.5,
        curiosity=0.02,
        negligible=(2e-4, 2e-4),
        seats_apart=True,
        newest_first=False,
        cools_in_crowds=True,
    ),
    pupil=lambda expert, memory: Pupil(memory),
    shape=(2, 2),
    parameters=("duel", "crowd"),  # The critics are not kept, so each training makes new ones.
    dtype=np.float32,
    spreads=((0.04, SECOND), (0, SECOND), (0.12, FIRST * SECOND), (0.1, WITH_SECRETS * FIRST)),
    batch=1000,
    threads=2,
    temperatures=(0.005, 0.0005),
    epsilon=5e-4,
    uses_soap=True,
)

# This is for going on from trained weights under `voluntary_draw`. A round then has some fifty
# decisions, most of which matter less than a new critic errs, and RECIPE would undo the policy
# within thirty steps. So the critic learns first and faster, its guesses count for less against
# what really happened, and the policy explores little.
FINE_TUNING = RECIPE._replace(
    method=RECIPE.method._replace(trust=0.85, curiosity=0.01),
    batch=250,
    temperatures=(0.0005, 0.0005),
    head_start=160,
    critic_pace=5,
)
