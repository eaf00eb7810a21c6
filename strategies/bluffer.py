"""A strategy that bluffs and calls bluffs, for the rule `wild_draw_four: challenge`.

It is an example of mixed play. It takes its luck from `view.random`, and not from Python's
`random`, so that it compiles.
"""

__built_in__ = "bluffer"

import math

from unolab import View, register
from unolab.engine.errors import InputError, require_range
from unolab.strategies.heuristic import Heuristic


@register
class Bluffer(Heuristic):
    """Plays as gaur-2p, but bluffs with a Wild Draw Four and challenges one, each at a set rate.

    Parameters
    ----------
    bluff
        The chance that it bluffs, on each turn on which it could.
    challenge
        The chance that it challenges a Wild Draw Four.
    danger
        It bluffs only while the next player holds at most this many cards.
    bluff_by_hands, challenge_by_hands
        Square tables of factors for the two chances, given row by row. The rows are for a victim
        with 1, 2, ... cards, and the columns for the cards that the Wild Draw Four leaves its
        player. The last row and the last column also stand for all larger hands.
    """

    # The first four set the parameters of `Heuristic` to those of gaur-2p.
    hold_wilds: bool = True
    actions: int = 1
    best_color: bool = True
    attack_at: int = 2
    bluff: float = 0.6
    challenge: float = 0.35
    danger: int = 1
    bluff_by_hands: tuple[float, ...] = (1.0,)
    challenge_by_hands: tuple[float, ...] = (1.0,)

    def __post_init__(self) -> None:
        require_range("bluff", self.bluff, 0, 1)
        require_range("challenge", self.challenge, 0, 1)
        for table in (self.bluff_by_hands, self.challenge_by_hands):
            if not table or math.sqrt(len(table)) % 1 or min(table) < 0:
                raise InputError("a table by hands has 1, 4, 9, ... factors, and none below 0")

    def wants_to_bluff(self, view: View) -> bool:
        """Bluff at the rate for these hands, once the next player is close to going out."""
        factor = _entry(self.bluff_by_hands, view.next_hand_size, view.hand_size - 1)
        return view.next_hand_size <= self.danger and view.random < self.bluff * factor

    def wants_to_challenge(self, view: View) -> bool:
        """Challenge at the rate for these hands."""
        factor = _entry(self.challenge_by_hands, view.hand_size, view.seats[-1].hand_size)
        return view.random < self.challenge * factor


def _entry(table: tuple[float, ...], victim: int, player: int) -> float:
    """Return a square table's entry for the sizes of two hands."""
    side = int(math.sqrt(len(table)))
    return table[(min(victim, side) - 1) * side + min(player, side) - 1]
