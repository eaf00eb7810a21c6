"""What happens in a game, event by event. A table logs it only if it has been given room to."""

from enum import IntEnum
from typing import NamedTuple

from unolab.engine.cards import Card, Color


class Action(IntEnum):
    """What an `Event` was."""

    OPEN = 0  # the first card is turned up; the seat is the dealer's
    PLAY = 1  # a card is played, also after a draw or as an answer
    COLOR = 2  # a color is named
    DRAW = 3  # a player draws on their own turn
    PENALTY = 4  # a player takes `count` cards
    CHALLENGE = 5  # `seat` challenges `other`; the PENALTY that follows shows who was right
    SWAP = 6  # `seat` swaps hands with `other`; after a 0 all hands move, and `other` is -1
    RESHUFFLE = 7  # the discards become the stock, for the DRAW or PENALTY that follows


class Event(NamedTuple):
    """Something that all players saw."""

    turn: int
    seat: int  # who acted or suffered
    action: Action
    card: Card  # on top, afterwards
    color: Color  # current, afterwards
    count: int  # type: ignore[assignment]  # cards drawn, else 0
    hand_size: int  # that seat's, afterwards
    other: int  # a second seat, else -1
