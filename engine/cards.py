"""Cards, and the 54 faces that the engine knows them by.

A *face* is the number of a distinct card, however many copies the deck has of it. Faces 0 to 51 are
`color * 13 + rank`, and 52 and 53 are the wilds. A set of faces is one bitmask.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple


class Color(IntEnum):
    """The color of a card. A wild has the color NONE."""

    RED = 0
    YELLOW = 1
    GREEN = 2
    BLUE = 3
    NONE = 4


class Rank(IntEnum):
    """The number or symbol on a card."""

    ZERO = 0
    ONE = 1
    TWO = 2
    THREE = 3
    FOUR = 4
    FIVE = 5
    SIX = 6
    SEVEN = 7
    EIGHT = 8
    NINE = 9
    SKIP = 10
    REVERSE = 11
    DRAW_TWO = 12
    WILD = 13
    WILD_DRAW_FOUR = 14


COLORS = (Color.RED, Color.YELLOW, Color.GREEN, Color.BLUE)
RANKS_PER_COLOR = 13
WILD, WILD_DRAW_FOUR = 52, 53
FACES = 54
# These are plain numbers, since looking up an enum's member takes most of an interpreted `is_wild`.
_FIRST_ACTION, _FIRST_WILD = int(Rank.SKIP), int(Rank.WILD)


class Card(NamedTuple):
    """A card of the deck. Two copies of one card are equal.

    Attributes
    ----------
    color
        Its `Color`, which is NONE for a wild.
    rank
        Its `Rank`, the number or symbol on it.
    """

    color: Color
    rank: Rank

    @property
    def is_wild(self) -> bool:
        """Whether the card is a Wild or a Wild Draw Four."""
        return self.rank >= _FIRST_WILD

    @property
    def is_action(self) -> bool:
        """Whether the card is anything but a number, wilds included."""
        return self.rank >= _FIRST_ACTION

    @property
    def points(self) -> int:
        """The points that the card gives the winner if it is left in a hand."""
        return 50 if self.is_wild else 20 if self.is_action else int(self.rank)

    @property
    def face(self) -> int:
        """The card's number among the 54 faces."""
        color, rank = self
        if 0 <= rank < _FIRST_WILD and 0 <= color < len(COLORS):
            return color * RANKS_PER_COLOR + rank
        if not _FIRST_WILD <= rank < len(Rank):
            raise ValueError("no card has this color and rank")
        return WILD + rank - _FIRST_WILD

    def __str__(self) -> str:
        rank = Rank(self.rank).name.lower().replace("_", " ") if self.is_action else int(self.rank)
        return f"{rank}" if self.is_wild else f"{Color(self.color).name.lower()} {rank}"


CARDS = (
    *(Card(color, Rank(rank)) for color in COLORS for rank in range(RANKS_PER_COLOR)),
    Card(Color.NONE, Rank.WILD),
    Card(Color.NONE, Rank.WILD_DRAW_FOUR),
)
ALL_FACES = (1 << FACES) - 1


def faces_where(test: Callable[[Card], object]) -> int:
    """Return the bitmask of the faces whose cards pass a test."""
    return sum(1 << face for face, card in enumerate(CARDS) if test(card))


FACES_OF_RANK = tuple(faces_where(lambda card: card.rank == rank) for rank in Rank)  # noqa: B023
