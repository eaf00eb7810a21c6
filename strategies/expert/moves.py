"""Every option, of any kind of decision, as the position that it leaves."""

from typing import NamedTuple

from unolab.engine.cards import FACES, WILD, Rank
from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.decisions import Decision, offers_cards
from unolab.engine.observation.masks import STOPPERS, Holding, count, suit
from unolab.engine.state import COLOR_OF, RANK_OF
from unolab.strategies.expert.facts import PER_SEAT, Facts

NO_CARD = -1


class Move(NamedTuple):
    """Seats are those of the view."""

    played: int  # a face, or NO_CARD
    rank: int  # of the top card
    acts: int  # the rank that takes effect, or NO_CARD
    hand: Holding
    colors: tuple[int, int, int, int]  # the current one, then the others from the strongest down
    moves_again: bool
    rival: int  # the next opponent or partner to face this color; or the one to swap with
    around: tuple[int, int, int]  # who sits next, who moves after the rival, and who last


@kernel
def holding_of(facts: Facts) -> Holding:
    once = twice = 0
    for face in range(WILD):
        once |= (facts.hand[face] > 0) << face
        twice |= (facts.hand[face] > 1) << face
    return once, twice


@kernel
def move_of(facts: Facts, held: Holding, option: int) -> Move:
    played = option if offers_cards(facts.decision) and option < FACES else NO_CARD
    naming = facts.decision == Decision.COLOR
    rank = int(RANK_OF[facts.top if played == NO_CARD else played])
    acts = rank if played != NO_CARD or (naming and facts.turn > 0) else NO_CARD
    hand, color = held, option if naming else facts.color
    if played >= WILD:
        color = max(_strength(hand, 0), _strength(hand, 1), _strength(hand, 2), _strength(hand, 3))
    elif played != NO_CARD:
        copies, bit, color = facts.hand[played], 1 << played, int(COLOR_OF[played])
        hand = held[0] & ~(bit * (copies < 2)), held[1] & ~(bit * (copies < 3))
    color &= 3
    a, b, c = _strength(hand, color + 1), _strength(hand, color + 2), _strength(hand, color + 3)
    most, least = max(a, b, c), min(a, b, c)
    colors = color, most & 3, (a + b + c - most - least) & 3, least & 3

    players = len(facts.seats) // PER_SEAT
    step = players - 1 if acts == Rank.REVERSE else 1
    skips = acts >= Rank.SKIP and acts != Rank.WILD and (acts != Rank.REVERSE or players == 2)
    rival = option if facts.decision == Decision.SWAP else 2 if skips and players > 2 else step
    later = (rival + step) % players or step
    around = step, later, players - step
    return Move(played, rank, acts, hand, colors, skips and players == 2, rival, around)


@inline
def _strength(hand: Holding, color: int) -> int:
    """A sort key that keeps the color in its last two bits."""
    faces = suit(color & 3)
    return 4 * (8 * count(hand, faces) + count(hand, faces & STOPPERS)) + (color & 3)
