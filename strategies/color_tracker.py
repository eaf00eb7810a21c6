"""Remembering: a player who had to draw on a color has none of it."""

__built_in__ = "color_tracker"

from unolab import Card, Color, Strategy, View, register


@register
class ColorTracker(Strategy):
    """Steers toward colors on which the next player had to draw."""

    weight: float = 6.0
    fade: float = 0.75  # each card that they have drawn since may be of that color

    def score_card(self, view: View, card: Card) -> float:
        if card.is_wild:
            return -100.0
        return self.score_color(view, card.color) + 10 * card.is_action

    def score_color(self, view: View, color: Color) -> float:
        rival = view.others[0]
        lacks = self.fade ** (rival.drawn_since[color] - 1) if rival.drew_on[color] else 0.0
        return view.color_counts[color] + self.weight * lacks
