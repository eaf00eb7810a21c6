"""What a player can be asked, and how the options are numbered."""

from collections.abc import Iterator
from enum import IntEnum

from unolab.engine.cards import FACES


class Decision(IntEnum):
    """The first three offer faces, DECLINE and CHALLENGE as their options."""

    PLAY = 0  # play a card, or decline and draw
    KEEP = 1  # play the card just drawn, or decline and keep it
    ANSWER = 2  # stack a card, challenge, or decline and take the penalty
    COLOR = 3  # the options are colors
    SWAP = 4  # the options are seats, counted from the mover
    OVER = 5  # nothing is left to decide


DECLINE = FACES
CHALLENGE = FACES + 1
# A decision's random numbers lie at turn * DECISION_KINDS + decision. Every seed's rounds depend on
# that, so it stays 6: a further kind of decision takes a purpose of its own in randomness.py.
DECISION_KINDS = 6


def first_option(options: int) -> int:
    return (options & -options).bit_length() - 1


def each_option(options: int) -> Iterator[int]:
    """The options in a bitmask, lowest first."""
    while options:
        yield first_option(options)
        options &= options - 1
