"""For `wild_draw_four: challenge`: how often to bluff, and how often to call a bluff."""

__built_in__ = "bluffer"

from unolab import View, register
from unolab.engine.errors import require_range
from unolab.strategies.heuristic import Heuristic


@register
class Bluffer(Heuristic):
    """Plays as gaur-2p, but bluffs with a Wild Draw Four and challenges one, each at a set rate."""

    hold_wilds: bool = True
    actions: int = 1
    best_color: bool = True
    attack_at: int = 2
    bluff: float = 0.6  # the chance, on each turn on which it could
    challenge: float = 0.35
    danger: int = 1  # bluff only while the next player holds at most this many cards

    def __post_init__(self) -> None:
        require_range("bluff", self.bluff, 0, 1)
        require_range("challenge", self.challenge, 0, 1)

    def wants_to_bluff(self, view: View) -> bool:
        return view.next_hand_size <= self.danger and view.random < self.bluff

    def wants_to_challenge(self, view: View) -> bool:
        return view.random < self.challenge
