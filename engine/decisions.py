"""What a player can be asked, and how the options are numbered.

An *option* is a small number: a card's face, DECLINE or CHALLENGE where cards are on offer, and
otherwise a color or a seat. The options of one decision are the bits of one mask.

Two idioms for masks recur throughout the source. `mask & -mask` is the lowest set bit, and `mask &
mask - 1` is the mask without that bit. So the second is 0 if at most one bit is set.
"""

from collections.abc import Iterator
from enum import IntEnum

from unolab.engine.cards import FACES


class Decision(IntEnum):
    """The kind of question that a player is asked.

    Attributes
    ----------
    PLAY
        Play a card, or decline and draw.
    KEEP
        Play the card just drawn, or decline and keep it.
    ANSWER
        Stack a card, challenge, or decline and take the penalty.
    COLOR
        Name a color. The options are colors.
    SWAP
        Swap hands. The options are seats, counted from the mover.
    OVER
        Nothing is left to decide.
    FOLLOW
        Play another card of the number just played, or decline and end the turn.
    """

    PLAY = 0
    KEEP = 1
    ANSWER = 2
    COLOR = 3
    SWAP = 4
    OVER = 5
    FOLLOW = 6


DECLINE = FACES
CHALLENGE = FACES + 1
# The position of a decision's random numbers is turn * DECISION_KINDS + decision. Changing the 6
# would change the rounds of every seed. So FOLLOW and any later kind of decision get a key of their
# own, from `decision_key` in randomness.py.
DECISION_KINDS = 6
# This has a bit for each kind of decision whose options are cards.
_OF_CARDS = sum(1 << Decision[name] for name in ("PLAY", "KEEP", "ANSWER", "FOLLOW"))


def offers_cards(decision: int) -> int:
    """Return 1 if this decision's options are faces, DECLINE and CHALLENGE, and otherwise 0."""
    return _OF_CARDS >> decision & 1


def first_option(options: int) -> int:
    """Return the lowest option in a bitmask."""
    return (options & -options).bit_length() - 1


def each_option(options: int) -> Iterator[int]:
    """Yield the options in a bitmask, lowest first."""
    while options:
        yield first_option(options)
        options &= options - 1
