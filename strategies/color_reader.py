"""Reading the next player: what they named and what they drew on tells what they hold."""

__built_in__ = "color_reader"

from unolab import Action, Card, Color, Heuristic, View, register


@register
class ColorReader(Heuristic):
    """Plays as gaur-2p, and steers away from the colors that the next player seems to hold."""

    hold_wilds: bool = True
    actions: int = 1
    best_color: bool = True
    attack_at: int = 2
    weight: float = 0.5  # under 1, it only decides between otherwise equal options
    fade: float = 0.75  # what is left of an impression after each card that they draw

    def score_card(self, view: View, card: Card) -> float:
        return super().score_card(view, card) - self.weight * self.holds(view, card.color)

    def score_color(self, view: View, color: Color) -> float:
        return super().score_color(view, color) - self.weight * self.holds(view, color)

    def holds(self, view: View, color: Color) -> float:
        """From 1, if they have just named this color, to -1, if they have just drawn on it."""
        belief = 0.0
        for event in view.history[-30:]:
            if event.action == Action.SWAP:
                belief = 0.0
            elif event.seat == 1:
                belief *= self.fade**event.count
                if event.color == color and event.action in (Action.COLOR, Action.DRAW):
                    belief = 1.0 if event.action == Action.COLOR else -1.0
        return belief
