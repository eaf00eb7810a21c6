"""A strategy that a person can learn: the ten rules of docs/how-to/play-uno-well.md.

The rules have the same numbers here as there. Rules 1 to 8 choose a card. Each is one entry of a
tuple, so a rule decides only between the cards that the earlier ones like equally well. Rule 9
names a color, and rule 10 draws by choice. All other decisions are left to the defaults: it never
bluffs or challenges, and it stacks and follows whenever it may.
"""

__built_in__ = "rules_of_thumb"

from unolab import COLORS, Card, Color, Strategy, View, register
from unolab.engine.errors import require_range

NEARLY_OUT = 2  # A player who holds at most this many cards is about to go out.


@register
class RulesOfThumb(Strategy):
    """Follows ten rules that a person can remember and apply at a table; `without=N` skips rule N.

    Parameters
    ----------
    without
        The number of a rule to leave out, which shows what it is worth. With 0 it follows all.
    """

    without: int = 0

    def __post_init__(self) -> None:
        require_range("without", self.without, 0, 10)

    def rule(self, number: int, liking: int) -> int:
        """Return how much a rule likes an option, or 0 if that rule is left out."""
        return 0 if number == self.without else liking

    def score_card(self, view: View, card: Card) -> tuple[int, ...]:
        """Rank a card by rules 1 to 8, in that order."""
        effect, two_players = view.effect(card), view.players == 2
        of_color, of_rank = view.color_counts[card.color], view.hand.count_rank(card.rank)
        is_paired = of_rank > view.hand.count(card)  # Its rank is held in another color too.
        steps = 1 + effect.skip
        moves_next = (-steps if effect.reverse else steps) % view.players  # Its own seat is 0.
        return (
            # When the next player is down to two cards, make them draw.
            self.rule(1, effect.draw > 0 and view.next_hand_size <= NEARLY_OUT),
            # Play a wild only when nothing else fits.
            self.rule(2, not card.is_wild),
            # Go to a color on which opponents have drawn, and avoid one that they have named.
            self.rule(3, weakness(view, card.color)),
            # With two players, stay in the color that is on the table.
            self.rule(4, two_players and card.color == view.color),
            # With two players, keep your pairs, above all pairs of action cards.
            self.rule(5, -(1 + card.is_action) if two_players and is_paired else 0),
            # Play from your shortest color with two players, and from your longest with more.
            self.rule(6, -of_color if two_players else of_color),
            # Give the next turn to yourself, or else to whoever holds the most cards.
            self.rule(7, moves_next == 0),
            self.rule(7, view.seats[moves_next].hand_size),
            # With three or more players, play a 0, or a number that you hold more than once.
            self.rule(8, not (two_players or card.is_action) and (card.rank == 0 or of_rank > 1)),
        )

    def score_color(self, view: View, color: Color) -> tuple[int, ...]:
        """Name a color that you hold: by rule 3, or else the one with your fewest action cards.

        This is rule 9. Without it, the color held most is named, as most people do.
        """
        if self.without == 9:
            return view.color_counts[color], 0, 0
        actions = sum(card.is_action and card.color == color for card in view.hand)
        return view.color_counts[color] > 0, self.rule(3, weakness(view, color)), -actions

    def wants_to_keep(self, view: View, card: Card) -> bool:
        """Draw rather than play a wild, until you have a wild for each color that you hold.

        This is rule 10. It gives way once the next player is down to two cards. It does not hold in
        a game for points, where each wild left in a losing hand costs 50.
        """
        if self.without == 10 or view.rules.target_score or not card.is_wild:
            return False
        colors = sum(view.color_counts[color] > 0 for color in COLORS)
        return view.color_counts[Color.NONE] < colors and view.next_hand_size > NEARLY_OUT


def weakness(view: View, color: Color) -> int:
    """Count the opponents who have drawn on a color, less those who named it on their last wild."""
    if color == Color.NONE:
        return 0
    return sum(
        seat.drew_on[color] - (seat.named_color == color)
        for seat in view.others
        if not seat.is_partner
    )
