"""A strategy that counts cards, since those that have been seen cannot be in another hand.

It is an example of adding one term to the scores of a built-in strategy, with `super()`.
"""

__built_in__ = "card_counter"

from unolab import Card, Color, Heuristic, View, register


@register
class CardCounter(Heuristic):
    """Plays like gaur-2p, and leaves the color of which the fewest cards are still unseen.

    Parameters
    ----------
    scarcity
        What each unseen card of a color takes off that color's score.
    """

    # The first four set the parameters of `Heuristic` to those of gaur-2p.
    hold_wilds: bool = True
    actions: int = 1
    best_color: bool = True
    attack_at: int = 2
    scarcity: float = 0.2

    def score_card(self, view: View, card: Card) -> float:
        """Add to gaur-2p's score a liking for colors that the others are unlikely to hold."""
        if card.is_wild:
            return super().score_card(view, card)
        return super().score_card(view, card) - self.scarcity * unseen(view, card.color)

    def score_color(self, view: View, color: Color) -> float:
        """Prefer a color that it holds, and of which few cards are unseen."""
        return super().score_color(view, color) - self.scarcity * unseen(view, color)


def unseen(view: View, color: Color) -> int:
    """Count the cards of a color that are in the stock or in other hands."""
    discarded = 0 if view.rules.infinite_deck else view.discards.count_color(color)
    return view.deck.count_color(color) - discarded - view.color_counts[color]
