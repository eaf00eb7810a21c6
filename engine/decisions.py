"""What a player can be asked, and how the options are numbered."""

from collections.abc import Iterator
from enum import IntEnum

from unolab.engine.cards import FACES


class Decision(IntEnum):
    """What a player is asked."""

    PLAY = 0  # play a card, or decline and draw
    KEEP = 1  # play the card just drawn, or decline and keep it
    ANSWER = 2  # stack a card, challenge, or decline and take the penalty
    COLOR = 3  # the options are colors
    SWAP = 4  # the options are seats, counted from the mover
    OVER = 5  # nothing is left to decide
    FOLLOW = 6  # play another card of the number just played, or decline and end the turn


DECLINE = FACES
CHALLENGE = FACES + 1
# A decision's random numbers lie at turn * DECISION_KINDS + decision. Every seed's rounds depend on
# that, so it stays 6: further kinds of decision take a key of their own in randomness.py.
DECISION_KINDS = 6
_OF_CARDS = sum(1 << Decision[name] for name in ("PLAY", "KEEP", "ANSWER", "FOLLOW"))


def offers_cards(decision: int) -> int:
    """Whether the options are faces, DECLINE and CHALLENGE."""
    return _OF_CARDS >> decision & 1


def first_option(options: int) -> int:
    return (options & -options).bit_length() - 1


def each_option(options: int) -> Iterator[int]:
    """The options in a bitmask, lowest first."""
    while options:
        yield first_option(options)
        options &= options - 1
