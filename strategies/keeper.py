"""For `voluntary_draw`: when is a wild worth a drawn card?"""

__built_in__ = "keeper"

from unolab import Card, Color, View, register
from unolab.strategies.heuristic import Heuristic


@register
class Keeper(Heuristic):
    """Plays as gaur-2p, but draws rather than spend a wild while the end is far off."""

    hold_wilds: bool = True
    actions: int = 1
    best_color: bool = True
    attack_at: int = 2
    danger: int = 3  # spend wilds once the next player holds at most this many cards
    finish: int = 2  # or once it holds at most this many colored cards itself

    def wants_to_keep(self, view: View, card: Card) -> bool:
        colored = view.hand_size - view.color_counts[Color.NONE]
        return card.is_wild and view.next_hand_size > self.danger and colored > self.finish
