"""A strategy that chains its turns: with two players, a Skip, Reverse or Draw Two moves again."""

__built_in__ = "turn_chainer"

from unolab import Card, Strategy, View, register


@register
class TurnChainer(Strategy):
    """Plays a card that keeps the turn only if another card can follow it."""

    def score_card(self, view: View, card: Card) -> float:
        """Keep wilds for last, and play an action card first only if another card fits on it."""
        if card.is_wild:
            return -100.0
        if not (view.effect(card).skip or view.effect(card).reverse):
            return 0.0
        # The card fits on itself, so it counts too.
        fitting = sum(other.color == card.color or other.rank == card.rank for other in view.hand)
        return 10.0 if fitting > 1 else -10.0
