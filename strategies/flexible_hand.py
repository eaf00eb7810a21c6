"""A strategy that keeps its hand varied: the more top cards it can answer, the less it draws."""

__built_in__ = "flexible_hand"

from unolab import Card, Strategy, View, register


@register
class FlexibleHand(Strategy):
    """Plays the card whose color and rank the rest of its hand covers best.

    Parameters
    ----------
    last_of_color
        What it costs to play the last card of a color.
    last_of_rank
        What it costs to play the last card of a rank.
    """

    last_of_color: float = 4.0
    last_of_rank: float = 1.0

    def score_card(self, view: View, card: Card) -> float:
        """Keep wilds for last, and avoid giving up a color or a rank."""
        if card.is_wild:
            return -100.0
        loses_color = view.color_counts[card.color] == 1
        loses_rank = view.hand.count_rank(card.rank) == 1
        return -self.last_of_color * loses_color - self.last_of_rank * loses_rank
