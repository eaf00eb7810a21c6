"""A strategy that guesses the next player's colors from what they named and drew on.

It is an example of remembering without keeping state: it reads `view.history` at each decision.
"""

__built_in__ = "color_reader"

from unolab import Action, Card, Color, Heuristic, View, register


@register
class ColorReader(Heuristic):
    """Plays as gaur-2p, and steers away from the colors that the next player seems to hold.

    Parameters
    ----------
    weight
        How much a guess counts. Under 1, it only decides between options that are otherwise equal.
    fade
        The share of a guess that is left after each card that the next player draws.
    """

    # The first four set the parameters of `Heuristic` to those of gaur-2p.
    hold_wilds: bool = True
    actions: int = 1
    best_color: bool = True
    attack_at: int = 2
    weight: float = 0.5
    fade: float = 0.75

    def score_card(self, view: View, card: Card) -> float:
        """Lower gaur-2p's score of a card if the next player seems to hold its color."""
        return super().score_card(view, card) - self.weight * self.holds(view, card.color)

    def score_color(self, view: View, color: Color) -> float:
        """Lower gaur-2p's score of a color if the next player seems to hold it."""
        return super().score_color(view, color) - self.weight * self.holds(view, color)

    def holds(self, view: View, color: Color) -> float:
        """Guess from the last 30 events whether the next player holds a color.

        The guess runs from 1, if they have just named it, to -1, if they have just drawn on it.
        """
        belief = 0.0
        for event in view.history[-30:]:
            if event.action in (Action.SWAP, Action.SHUFFLE):
                belief = 0.0
            elif event.seat == 1:
                belief *= self.fade**event.count
                if event.color == color and event.action in (Action.COLOR, Action.DRAW):
                    belief = 1.0 if event.action == Action.COLOR else -1.0
        return belief
