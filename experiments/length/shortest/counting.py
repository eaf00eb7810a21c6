"""Lower bounds that only count a hand's cards."""

from unolab.engine.cards import Rank, faces_where
from unolab.engine.compiled.jit import inline
from unolab.engine.compiled.native import lowest, signed
from unolab.engine.state import Table

# With two players, these cards give their player the next turn too.
KEEPS_THE_TURN = faces_where(lambda card: card.is_action and card.rank != Rank.WILD)


@inline
def fewest_turns(players: int, cards: int) -> int:
    """M, or 2M - 1: with three or more players nobody takes two turns running."""
    return cards if players == 2 else 2 * cards - 1


@inline
def turns_needed(table: Table, seat: int) -> int:
    """A bound on the turns until the hand at this seat is empty, the mover's turn included."""
    hand = table.hands[seat].cards
    if table.rules.seven_zero:  # a hand that changes seats can be played from on every turn
        return int(hand.size)
    waits = signed(seat != table.mover)
    if table.rules.players > 2:
        return int(fewest_turns(signed(table.rules.players), hand.size) + waits)
    yielding, rest = hand.size, hand.faces & KEEPS_THE_TURN
    while rest:
        yielding -= hand.counts[lowest(rest)]
        rest &= rest - 1
    return int(hand.size + max(yielding - 1, 0) + waits)
