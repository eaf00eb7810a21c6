"""Sets of colored cards as bit masks, from which the networks' inputs are worked out.

A *face* is a color with a rank, and has one bit. Each color has a *suit* of 13 adjacent bits.
"""

from unolab.engine.cards import FACES_OF_RANK, RANKS_PER_COLOR, Rank, faces_where
from unolab.engine.compiled.jit import inline
from unolab.engine.compiled.native import count_bits

SUIT = (1 << RANKS_PER_COLOR) - 1
ZEROS = FACES_OF_RANK[Rank.ZERO]
COLORED = faces_where(lambda card: not card.is_wild)
DRAW_TWOS = FACES_OF_RANK[Rank.DRAW_TWO]
# Skips, Reverses and Draw Twos. With two players, whoever plays one moves again.
STOPPERS = faces_where(lambda card: card.is_action and not card.is_wild)

Holding = tuple[int, int]  # These are the faces held at least once, and at least twice.


@inline
def count(hand: Holding, faces: int) -> int:
    """Count the cards of these faces in a hand, up to two of each."""
    return int(count_bits(hand[0] & faces) + count_bits(hand[1] & faces))


@inline
def suit(color: int) -> int:
    """Return all the faces of a color."""
    return SUIT << RANKS_PER_COLOR * color


@inline
def of_rank(rank: int) -> int:
    """Return the colored faces of a rank. A wild's rank has none."""
    return ZEROS << rank if rank < RANKS_PER_COLOR else 0


@inline
def same_color(faces: int) -> int:
    """Return every face that has the color of one of these."""
    found = 0
    for color in range(4):
        found |= suit(color) if faces & suit(color) else 0
    return found


@inline
def same_rank(faces: int) -> int:
    """Return every face that has the rank of one of these."""
    a, b, c, d = _by_color(faces)
    # ZEROS has the lowest bit of each suit, so multiplying by it copies a set of ranks into all
    # four.
    return (a | b | c | d) * ZEROS


@inline
def linked(faces: int) -> int:
    """Return those of the faces that share their rank with another."""
    a, b, c, d = _by_color(faces)
    # The brackets hold the ranks that occur in at least two colors.
    return faces & (a & b | c & d | (a | b) & (c | d)) * ZEROS


@inline
def connected(among: int, start: int) -> int:
    """Return the faces that can be reached from `start` by steps of the same color or rank."""
    found, grown = 0, among & start
    while grown != found:
        found = grown
        grown = among & (same_color(found) | same_rank(found))
    return found


@inline
def _by_color(faces: int) -> tuple[int, int, int, int]:
    """Return the ranks that these faces have in each of the four colors, as 13 bits each."""
    step = RANKS_PER_COLOR
    return faces & SUIT, faces >> step & SUIT, faces >> 2 * step & SUIT, faces >> 3 * step & SUIT
