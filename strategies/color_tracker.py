"""A strategy that remembers draws, since a player who had to draw on a color has none of it.

It is an example of the memory that each seat of the view offers, which needs no history.
"""

__built_in__ = "color_tracker"

from unolab import Card, Color, Strategy, View, register


@register
class ColorTracker(Strategy):
    """Steers toward colors on which the next player had to draw.

    Parameters
    ----------
    weight
        What it is worth, in own cards of a color, that the next player lacks that color.
    fade
        The share of that worth that is left after each further card that they draw.
    """

    weight: float = 6.0
    fade: float = 0.75

    def score_card(self, view: View, card: Card) -> float:
        """Keep wilds for last and play action cards first, in the best color."""
        if card.is_wild:
            return -100.0
        return self.score_color(view, card.color) + 10 * card.is_action

    def score_color(self, view: View, color: Color) -> float:
        """Score a color by how many of it are held, and how surely the next player lacks it."""
        rival = view.others[0]
        lacks = self.fade ** (rival.drawn_since[color] - 1) if rival.drew_on[color] else 0.0
        return view.color_counts[color] + self.weight * lacks
