"""Playing for two: under `teams`, a round is won by whichever partner goes out."""

__built_in__ = "team_player"

from unolab import Card, Color, Heuristic, Rank, Seat, View, register


@register
class TeamPlayer(Heuristic):
    """Plays as gaur-4p, but spares and feeds a partner who holds no more cards than it does."""

    hold_wilds: bool = True
    best_color: bool = True
    attack_at: int = 2
    steer: int = 3
    spares: float = 30  # against a color that the partner has drawn on
    feeds: float = 30  # for the color that it has named
    passes: float = 5  # for a card that gives it the turn

    def score_card(self, view: View, card: Card) -> float:
        score = super().score_card(view, card) + self.liking(view, card.color)
        passes_one = card.rank in (Rank.SKIP, Rank.DRAW_TWO, Rank.WILD_DRAW_FOUR)
        if passes_one and view.players > 2 and leads(view, view.seats[2]):
            score += self.passes
        return score

    def score_color(self, view: View, color: Color) -> float:
        return super().score_color(view, color) + self.liking(view, color)

    def score_swap(self, view: View, seat: int) -> float:
        score: float = super().score_swap(view, seat)
        return score - 1000 * view.seats[seat].is_partner

    def liking(self, view: View, color: Color) -> float:
        """How well a color suits the partner."""
        partner = view.seats[view.players // 2]
        if color == Color.NONE or not leads(view, partner):
            return 0
        if partner.drew_on[color]:
            return -self.spares
        return self.feeds * (partner.named_color == color)


def leads(view: View, seat: Seat) -> bool:
    return seat.is_partner and seat.hand_size <= view.hand_size
