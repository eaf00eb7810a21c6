"""Counting cards: what has been seen tells what the others can hold."""

__built_in__ = "card_counter"

from unolab import Card, Color, Heuristic, View, register


@register
class CardCounter(Heuristic):
    """Plays like gaur-2p, and leaves the color of which the fewest cards are still unseen."""

    hold_wilds: bool = True
    actions: int = 1
    best_color: bool = True
    attack_at: int = 2
    scarcity: float = 0.2  # what each unseen card of a color costs

    def score_card(self, view: View, card: Card) -> float:
        if card.is_wild:
            return super().score_card(view, card)
        return super().score_card(view, card) - self.scarcity * unseen(view, card.color)

    def score_color(self, view: View, color: Color) -> float:
        return super().score_color(view, color) - self.scarcity * unseen(view, color)


def unseen(view: View, color: Color) -> int:
    """Cards of this color in the stock or in other hands."""
    discarded = 0 if view.rules.infinite_deck else view.discards.count_color(color)
    return view.deck.count_color(color) - discarded - view.color_counts[color]
