"""A position as a person types it, and the view that a player has in it.

The keys are those of `unolab.advise`. They are read as a config, so that rules, strategies and
numbers are spelled, checked and refused as everywhere else.
"""

from collections import Counter
from dataclasses import replace
from itertools import cycle, islice

from pydantic import Field

from unolab.engine.cards import Card, Color
from unolab.engine.decisions import Decision
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.errors import InputError
from unolab.engine.notation import parse_cards, parse_color, parse_top
from unolab.engine.observation.view import Seat, View
from unolab.engine.rules import MAX_PLAYERS, Rules
from unolab.experiments.framework.config.document import errors_under
from unolab.experiments.framework.config.model import Config
from unolab.experiments.framework.config.strategy_fields import StrategyName
from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.catalog.spelling import BUILT_IN

DEFAULT_ROUNDS, MAX_ROUNDS = 4000, 200_000
MAX_CARDS = 200  # The limit for all hands together.


class Advisors(Config):
    """The strategy that plays on for the viewer, and the one that plays the opponents.

    Both default to `expert`, which was trained under the house rules. Against an opponent who
    ignores them and never challenges, any bluff would look good.
    """

    experiment: str = "advise"
    advisor: StrategyName = f"{BUILT_IN}expert"
    against: StrategyName = f"{BUILT_IN}expert"

    def entrants(self, catalog: Catalog) -> dict[str, Strategy]:
        """Return the advisor and then, if it differs, the opponent, by the names to show."""
        return {self.naming.name(name): catalog[name] for name in (self.advisor, self.against)}


class Position(Advisors):
    """What the player to move knows, and how many deals to sample."""

    hand: str
    top: str
    color: str | None = None
    others: list[int] = Field(min_length=1, max_length=MAX_PLAYERS - 1)
    seen: str
    drew_on: list[str]
    follow: bool
    rules: Rules = Rules()
    rounds: int = Field(DEFAULT_ROUNDS, ge=2, le=MAX_ROUNDS)

    def view(self) -> View:
        """Return the player's view. A position that cannot arise is refused."""
        top, color = parse_top(self.top, self.color)
        self.rules.deck.check_color(color)
        with errors_under("hand"):
            hand = parse_cards(self.hand)
        with errors_under("seen"):
            seen = parse_cards(self.seen)
        with errors_under("drew_on"):
            lacking = set(map(parse_color, self.drew_on))
        if not hand or min(self.others) < 1:
            raise InputError("every hand needs at least one card", ("others" if hand else "hand",))
        hands = [hand, *self._stand_ins([top, *hand, *seen], len(hand))]
        view = ManualGame.arranged(self.rules, hands, top, color=color, discards=seen).view()
        # `lacking` has the colors that the next player is known not to hold.
        if self.rules.last_card == "number" and self.others[0] <= 2:
            lacking = set()  # The draw may have been for a last card that was barred.
        if self.follow:
            view = view.replace(decision=Decision.FOLLOW, playable=self._followers(view))
        seats = (view.seats[0], _after_drawing(view.seats[1], lacking), *view.seats[2:])
        # The turn is not typed, so take the least that the cards played allow.
        played = max(len(seen), sum(max(0, self.rules.hand_size - len(held)) for held in hands))
        turn = min(1 + played, view.rules.max_turns)
        return view.replace(turn=turn, seats=seats, others=seats[1:])

    def _followers(self, view: View) -> tuple[Card, ...]:
        """Return the cards that may follow the top card, under `multiples`.

        The engine is asked: a copy of the top card is played from this hand, at a table of its own.
        """
        if not self.rules.multiples:
            raise InputError(
                "it needs the rule multiples (--set rules.multiples=true)", ("follow",)
            )
        hands = [[view.top, *view.hand], *[[view.top]] * len(self.others)]
        game = ManualGame.arranged(
            replace(self.rules, infinite_deck=True), hands, view.top, color=view.color
        )
        if view.top.face in game.options:  # A Wild Draw Four may be barred by the rest of the hand.
            game.step(view.top.face)
        if game.decision != Decision.FOLLOW:
            raise InputError(f"no card of this hand may follow {view.top}", ("follow",))
        return game.view().playable

    def _stand_ins(self, known: list[Card], held: int) -> list[list[Card]]:
        """Return any unseen cards for the other hands. Only their number reaches the view."""
        deck, hidden = self.rules.deck.cards, sum(self.others)
        require_within_reach(held + hidden)
        unseen = (
            deck if self.rules.infinite_deck else [*(Counter(deck) - Counter(known)).elements()]
        )
        if hidden > len(unseen) and not self.rules.infinite_deck:
            raise InputError(f"{hidden} cards, but only {len(unseen)} are unseen", ("others",))
        supply = cycle(unseen)
        return [list(islice(supply, size)) for size in self.others]


def require_within_reach(cards: int) -> None:
    """Refuse a position whose hands hold too many cards to play it out thousands of times."""
    if cards > MAX_CARDS:
        raise InputError(f"the hands hold {cards:,} cards; the limit for advice is {MAX_CARDS}")


def _after_drawing(seat: Seat, colors: set[Color]) -> Seat:
    """Return the seat as it looks after it has had to draw on each of these colors."""
    drew = tuple(color in colors for color in Color)
    could_hold = tuple(0 if did else seat.hand_size for did in drew)
    return seat._replace(drew_on=drew, drawn_since=tuple(map(int, drew)), could_hold=could_hold)
