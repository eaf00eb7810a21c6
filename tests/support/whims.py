"""Strategies that exist to exercise the engine."""

from unolab import Card, Color, Strategy, View


def whim(view: View, salt: int, about: int) -> float:
    """A number in [0, 1) that changes with the decision, the salt and the option."""
    return view.random * (1 + 7 * salt) * (3 + 11 * about) % 1.0


class Whimsical(Strategy):
    """Uses every optional decision, and leaves some ties."""

    salt: int = 0
    keeps: float = 0.15

    def score_card(self, view: View, card: Card) -> float:
        return int(3 * whim(view, self.salt, card.face))

    def score_color(self, view: View, color: Color) -> float:
        return int(2 * whim(view, self.salt, int(color)))

    def wants_to_keep(self, view: View, card: Card) -> bool:
        return whim(view, self.salt, 60 + card.face) < self.keeps

    def wants_to_bluff(self, view: View) -> bool:
        return whim(view, self.salt, 120) < 0.5

    def wants_to_challenge(self, view: View) -> bool:
        return whim(view, self.salt, 121) < 0.5

    def wants_to_stack(self, view: View, card: Card) -> bool:
        return whim(view, self.salt, 130 + card.face) < 0.7

    def wants_to_follow(self, view: View, card: Card) -> bool:
        return whim(view, self.salt, 190 + card.face) < 0.7

    def score_swap(self, view: View, seat: int) -> float:
        return int(2 * whim(view, self.salt, seat))
