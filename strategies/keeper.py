"""A strategy that draws by choice to save its wilds, for the rule `voluntary_draw`.

It is an example of a `wants_` method, which answers a question that only a house rule asks.
"""

__built_in__ = "keeper"

from unolab import Card, Color, View, register
from unolab.strategies.heuristic import Heuristic


@register
class Keeper(Heuristic):
    """Plays as gaur-2p, but draws rather than spend a wild while the end is far off.

    Parameters
    ----------
    danger
        It spends wilds once the next player holds at most this many cards.
    finish
        It also does once it holds at most this many colored cards itself.
    """

    # The first four set the parameters of `Heuristic` to those of gaur-2p.
    hold_wilds: bool = True
    actions: int = 1
    best_color: bool = True
    attack_at: int = 2
    danger: int = 3
    finish: int = 2

    def wants_to_keep(self, view: View, card: Card) -> bool:
        """Hold a wild back while neither it nor the next player is close to going out."""
        colored = view.hand_size - view.color_counts[Color.NONE]
        return card.is_wild and view.next_hand_size > self.danger and colored > self.finish
