"""A strategy that bluffs and calls bluffs, for the rule `wild_draw_four: challenge`.

It is an example of mixed play. A strategy must be a pure function, so it takes its luck from
`view.random`, and not from Python's `random`.
"""

__built_in__ = "bluffer"

from unolab import View, register
from unolab.engine.errors import require_range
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
    """

    # The first four set the parameters of `Heuristic` to those of gaur-2p.
    hold_wilds: bool = True
    actions: int = 1
    best_color: bool = True
    attack_at: int = 2
    bluff: float = 0.6
    challenge: float = 0.35
    danger: int = 1

    def __post_init__(self) -> None:
        require_range("bluff", self.bluff, 0, 1)
        require_range("challenge", self.challenge, 0, 1)

    def wants_to_bluff(self, view: View) -> bool:
        """Bluff at the set rate, once the next player is close to going out."""
        return view.next_hand_size <= self.danger and view.random < self.bluff

    def wants_to_challenge(self, view: View) -> bool:
        """Challenge at the set rate, whatever the position."""
        return view.random < self.challenge
