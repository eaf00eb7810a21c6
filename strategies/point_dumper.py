"""A strategy for games to a `target_score`, where the cards left in a hand score for the winner."""

__built_in__ = "point_dumper"

from unolab import Card, Strategy, View, register


@register
class PointDumper(Strategy):
    """Gets rid of its costliest cards, and of its wilds too once anyone is nearly out.

    Parameters
    ----------
    panic_at
        It plays its wilds first once any other player holds at most this many cards.
    """

    panic_at: int = 2

    def score_card(self, view: View, card: Card) -> float:
        """Score a card by its points, but keep a wild until someone may go out."""
        if not card.is_wild:
            return card.points
        for other in view.others:
            if other.hand_size <= self.panic_at:
                return card.points
        return -1
