"""The situations into which a review sorts the disagreements between a strategy and its advisor.

A *situation* is the kind of move that the strategy made, the kind that the advisor would have made,
and one detail. So each disagreement is in exactly one. Between two kinds of move on an ordinary
turn, the detail is how near the next player is to going out. Between two moves of one kind, it is
how their colors differ: in the cards held, and in whether the next player has drawn on them.

Counts are stored under the situations' numbers, so a change to those is a change of format.
"""

import re

import numpy as np

from unolab.engine.cards import WILD, WILD_DRAW_FOUR
from unolab.engine.compiled.jit import inline
from unolab.engine.decisions import CHALLENGE, DECLINE, Decision
from unolab.engine.game import next_seat
from unolab.engine.state import COLOR_OF, NEVER, NUMBERS, Table

MOVES = (
    "played a number",
    "played an action card",
    "named a color",
    "played a Wild",
    "played a Wild Draw Four",
    "bluffed with a Wild Draw Four",
    "challenged",
    "swapped with a player",
    "stacked a card",
    "followed with a card",
    "drew",
    "kept the drawn card",
    "took the penalty",
    "ended the turn",
)
NUMBER, ACTION, COLOR, WILD_CARD, FOUR, BLUFF, CHALLENGED = range(7)
SWAPPED, STACKED, FOLLOWED, DREW, KEPT, TOOK, STOPPED = range(7, len(MOVES))
# These two give a place in MOVES for each `Decision`: that of declining it, and that of taking any
# of its other options. They have 0 where there is no such move, or where it depends on the card.
DECLINED = DREW, KEPT, TOOK, 0, 0, 0, STOPPED
TAKEN = 0, 0, STACKED, COLOR, SWAPPED, 0, FOLLOWED
DETAILS = (
    "",
    ", with the next player on one or two cards",
    ", with the next player on three or four cards",
    ", with the next player on five cards or more",
    ", in the same color",
    " that the next player had not drawn on, unlike the advisor's",
    " of which it held fewer cards than of the advisor's",
    " of which it held as many cards as of the advisor's",
    " of which it held more cards than of the advisor's",
)
SAME_COLOR, DRAWN_ON, AS_MANY = 4, 5, 7  # These are places in DETAILS.
SHAPE = len(MOVES), len(MOVES), len(DETAILS)


@inline
def situation_of(table: Table, chosen: int, advised: int) -> int:
    """Return the number of the situation in which one option was chosen and another advised.

    It is never 0, since two numbers always have a detail.
    """
    own, other, detail = _kind(table, chosen), _kind(table, advised), 0
    following = table.hands[next_seat(table)]
    if own == other and own <= COLOR:
        if own != COLOR:  # From here on, the two stand for colors.
            chosen, advised = COLOR_OF[chosen], COLOR_OF[advised]
        held, drew_at = table.hands[table.mover].cards.colors, following.drew_at
        more = max(-1, min(held[chosen] - held[advised], 1))
        if chosen == advised:
            detail = SAME_COLOR
        elif more >= 0 and drew_at[chosen] == NEVER and drew_at[advised] != NEVER:
            detail = DRAWN_ON
        else:
            detail = AS_MANY + more
    elif table.decision == Decision.PLAY:
        detail = min((following.cards.size + 1) // 2, 3)
    return (own * SHAPE[1] + other) * SHAPE[2] + detail


@inline
def _kind(table: Table, option: int) -> int:
    """Return an option's place in `MOVES`. A number that has an effect counts as an action card."""
    decision = table.decision
    if option >= DECLINE:
        return CHALLENGED if option == CHALLENGE else DECLINED[decision]
    if TAKEN[decision]:
        return TAKEN[decision]
    if option == WILD:
        return WILD_CARD
    if option == WILD_DRAW_FOUR:
        holds_color = table.hands[table.mover].cards.colors[table.color]
        return BLUFF if table.rules.challenge and holds_color else FOUR
    effect = table.rules.effects[option]
    is_plain = effect.only_moves_on and not (effect.skip or effect.reverse)
    return NUMBER if is_plain and NUMBERS >> option & 1 else ACTION


def situation_in_words(situation: int) -> str:
    """Return what the strategy did in the situation with this number."""
    own, other, detail = np.unravel_index(situation, SHAPE)
    if detail >= DRAWN_ON:
        return MOVES[own] + ("" if own == COLOR else " in a color") + DETAILS[detail]
    if own == other:
        return f"{re.sub(' an? ', ' another ', MOVES[own])} than the advisor did{DETAILS[detail]}"
    return f"{MOVES[own]} where the advisor {MOVES[other]}{DETAILS[detail]}"
