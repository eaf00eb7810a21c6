"""A strategy that plays for its partner, since under `teams` either may win the round for both.

The partner sits opposite, and `view.seats` shows what it has drawn on and named.
"""

__built_in__ = "team_player"

from unolab import Card, Color, Heuristic, Seat, View, register


@register
class TeamPlayer(Heuristic):
    """Plays as gaur-4p, but spares and feeds a partner who holds no more cards than it does.

    Parameters
    ----------
    spares
        What it costs to leave a color on which the partner has drawn.
    feeds
        What it gains to leave the color that the partner has named.
    passes
        What it gains to play a card that gives the partner the turn.
    """

    # The first four set the parameters of `Heuristic` to those of gaur-4p.
    hold_wilds: bool = True
    best_color: bool = True
    attack_at: int = 2
    steer: int = 3
    spares: float = 30
    feeds: float = 30
    passes: float = 5

    def score_card(self, view: View, card: Card) -> float:
        """Add to gaur-4p's score what the card does for the partner."""
        score = super().score_card(view, card) + self.liking(view, card.color)
        # The partner sits opposite, so the direction of play does not matter.
        if leads(view, view.seats[(1 + view.effect(card).skip) % view.players]):
            score += self.passes
        return score

    def score_color(self, view: View, color: Color) -> float:
        """Add to gaur-4p's score how well the color suits the partner."""
        return super().score_color(view, color) + self.liking(view, color)

    def score_swap(self, view: View, seat: int) -> float:
        """Take the smallest hand, but never that of the partner."""
        score: float = super().score_swap(view, seat)
        return score - 1000 * view.seats[seat].is_partner

    def liking(self, view: View, color: Color) -> float:
        """Return how well a color suits the partner, or 0 if the partner is not ahead."""
        partner = view.seats[view.players // 2]
        if color == Color.NONE or not leads(view, partner):
            return 0
        if partner.drew_on[color]:
            return -self.spares
        return self.feeds * (partner.named_color == color)


def leads(view: View, seat: Seat) -> bool:
    """Return whether a seat is the partner's, and holds no more cards than the viewer."""
    return seat.is_partner and seat.hand_size <= view.hand_size
