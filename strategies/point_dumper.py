"""Dumping points: in a game to 500, the cards left in a hand go to the winner."""

__built_in__ = "point_dumper"

from unolab import Card, Strategy, View, register


@register
class PointDumper(Strategy):
    """Gets rid of its costliest cards, and of its wilds too once anyone is nearly out."""

    panic_at: int = 2

    def score_card(self, view: View, card: Card) -> float:
        if not card.is_wild:
            return card.points
        for other in view.others:
            if other.hand_size <= self.panic_at:
                return card.points
        return -1
