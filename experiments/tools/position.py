"""A position as a person types it, and the view that a player has in it.

The keys are those of `unolab.advise`. They are read as a config, so that rules, strategies and
numbers are spelled, checked and refused as everywhere else.
"""

import math
from collections.abc import Callable
from itertools import chain, starmap, zip_longest
from operator import gt
from typing import Annotated, Any

from pydantic import Field, PlainValidator

from unolab.engine.cards import CARDS, COLORS, Card, Color
from unolab.engine.decisions import Decision
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.errors import InputError
from unolab.engine.notation import as_text, parse_card, parse_cards, parse_color, parse_top
from unolab.engine.observation.view import Cards, Seat, View
from unolab.engine.rules import MAX_PLAYERS, Rules
from unolab.engine.start import Start, rest_of_deck, with_start
from unolab.experiments.framework.config.model import Config
from unolab.experiments.framework.config.strategy_fields import StrategyName
from unolab.experiments.framework.execution.runner import require_repeatable
from unolab.experiments.framework.text import counted, listed
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.catalog.spelling import BUILT_IN
from unolab.strategies.framework.checks.contract import checked_lineup
from unolab.strategies.framework.lineup import Lineup

MAX_CARDS = 200  # The limit for all hands together.
# Each of these keys asks for another decision than that of an ordinary turn.
DECISIONS = {
    "penalty": Decision.ANSWER,
    "drawn": Decision.KEEP,
    "follow": Decision.FOLLOW,
    "name_color": Decision.COLOR,
    "swap": Decision.SWAP,
}


def _read_by(parse: Callable[[str], Any]) -> PlainValidator:
    """Return a validator that parses text. Cards and colors from Python count as their text."""
    return PlainValidator(lambda given: parse(as_text(given)))


Text = Annotated[str, _read_by(str)]
CardList = Annotated[Any, _read_by(parse_cards)]
NamedColor = Annotated[Any, _read_by(parse_color)]


class Advisors(Config):
    """The strategy that plays on for the viewer, and the one that plays the opponents.

    Both default to `expert`, which was trained under the house rules. Against an opponent who
    ignores them and never challenges, any bluff would look good.
    """

    experiment: str = "advise"
    advisor: StrategyName = f"{BUILT_IN}expert"
    against: StrategyName = f"{BUILT_IN}expert"
    rules: Rules = Rules()

    def lineup(self, catalog: Catalog, players: int) -> Lineup:
        """Make the advisor and then, if it differs, the opponent ready, under the names to show."""
        entrants = {self.naming.name(name): catalog[name] for name in (self.advisor, self.against)}
        lineup = checked_lineup(entrants, self.rules, players, self.interpret)
        require_repeatable(lineup, entrants, "advice comes from thousands of imagined rounds")
        return lineup


class Position(Advisors):
    """What the player to move knows, which decision that is, and how many deals to sample."""

    hand: CardList
    top: Text
    color: Text | None = None
    others: list[int] = Field(min_length=1, max_length=MAX_PLAYERS - 1)
    seen: CardList
    drew_on: list[NamedColor]
    known: list[CardList]
    previous_color: NamedColor | None = None
    penalty: int = Field(0, ge=0, le=MAX_CARDS)
    drawn: CardList = ""
    follow: bool
    name_color: bool
    swap: bool
    rounds: int = Field(4000, ge=2, le=200_000)

    def view(self) -> View:
        """Return the player's view, as far as an outline reads it. Refuse one that cannot arise."""
        # A wild that was just played has no color yet. Until the view is made, red stands in.
        is_unnamed = (self.name_color or self.swap) and parse_card(self.top).is_wild
        top, color = parse_top(self.top, "red" if is_unnamed else self.color)
        rules, others = self.rules, self.others
        rules.deck.check_color(color)
        self._check_hands(top)

        def view_with(cards: list[Card]) -> View:
            hands = (tuple(cards), *[()] * len(others))
            start = Start(hands, (len(cards), *others), top, color)
            return ManualGame.dealt(with_start(rules, start), len(hands)).view()

        view = view_with(self.hand + self.drawn)
        own, following, *later = view.seats
        # The turn is not typed, so take the least that the cards played allow.
        shed = sum(max(0, rules.hand_size - seat.hand_size) for seat in view.seats)
        view = view.replace(
            turn=min(1 + max(len(self.seen), shed), view.rules.max_turns),
            color=Color.NONE if is_unnamed else color,
            discards=Cards(tuple(map([top, *self.seen].count, CARDS))),
            history=(),
            seats=(own, self._after_drawing(following), *later),
        )
        return self._asked(view, had_to_play=bool(view_with(self.hand).playable))

    def _check_hands(self, top: Card) -> None:
        """Refuse hands that are empty or too large, or for which the deck lacks the cards."""
        rules, others, placed = self.rules, self.others, [top, *self.hand, *self.drawn, *self.seen]
        if not self.hand or min(others) < 1:
            raise InputError("every hand needs at least one card: see hand and others")
        require_within_reach(len(self.hand) + sum(others))
        if any(starmap(gt, zip_longest(map(len, self.known), others, fillvalue=0))):
            raise InputError(f"these cards do not fit into hands of {others}", ("known",))
        rest_of_deck(rules, chain(placed, *self.known))  # This refuses more copies than there are.
        unseen = rules.deck.size - len(placed)
        if sum(others) > unseen and not rules.infinite_deck:
            raise InputError(f"{sum(others)} cards, but only {unseen} are unseen", ("others",))
        rules.check_deal(1 + len(others))

    def _after_drawing(self, seat: Seat) -> Seat:
        """Return the next player's seat as it looks after the draws of `drew_on`."""
        if self.rules.last_card == "number" and seat.hand_size <= 2:
            return seat  # The draw may have been for a last card that was barred.
        if self.known and any(card.color in self.drew_on for card in self.known[0]):
            raise InputError("the next player cannot hold a color of drew_on", ("known",))
        drew = tuple(color in self.drew_on for color in Color)
        could_hold = tuple(0 if did else seat.hand_size for did in drew)
        return seat._replace(drew_on=drew, drawn_since=drew, could_hold=could_hold)

    def _asked(self, view: View, had_to_play: bool) -> View:
        """Turn the view of an ordinary turn into that of the decision that a key asks for."""
        keys = tuple(key for key in DECISIONS if getattr(self, key))
        if not keys:
            return view
        if len(keys) > 1:
            raise InputError(f"{listed(keys)} are different decisions: give one of them")
        top, effect, rules, drawn = view.top, view.effect(view.top), view.rules, self.drawn
        if self.penalty not in (0, effect.draw) and not self._can_be_stacked(view):
            why = f"{top} cannot aim {counted(self.penalty, 'card')} at you in this game"
        elif drawn and (len(drawn) > 1 or drawn[0] not in view.playable):
            why = f"it must be one card that fits on {top}, since any other leaves no choice"
        elif drawn and had_to_play and not rules.voluntary_draw:
            why = "a card of your hand fits, so a draw needs the rule voluntary_draw"
        elif self.follow and not rules.multiples:
            why = "it needs the rule multiples (--set rules.multiples=true)"
        elif self.follow and (top.is_action or any(effect) or not view.hand.count_rank(top.rank)):
            why = f"no card of this hand may follow {top}"
        elif self.name_color and (self.color or not top.is_wild):
            why = "it needs a wild on top, and no color"
        elif self.swap and effect.hands != "swap":
            why = f"{top} does not swap hands under these rules"
        elif drawn:
            return view.replace(decision=Decision.KEEP, playable=drawn)
        else:
            return view.replace(
                decision=DECISIONS[keys[0]],
                penalty=self.penalty or effect.draw,
                previous_color=self._previous_color(view),
            )
        raise InputError(why, keys)

    def _can_be_stacked(self, view: View) -> bool:
        """Return whether the penalty could be a stack of cards that are not in the own hand."""
        own, rules = view.effect(view.top).draw, view.rules
        draws = [
            view.effect(card).draw
            for card in rest_of_deck(self.rules, self.hand) or view.deck
            if card.rank == view.top.rank
            or rules.stacking_downward
            or (rules.stacking_upward and view.effect(card).draw < own)
        ]
        is_sum = rules.stacking and self.penalty > own > 0 and self.penalty % math.gcd(*draws) == 0
        return is_sum and (rules.infinite_deck or self.penalty <= sum(draws))

    def _previous_color(self, view: View) -> Any:
        """Return the color before the top card. Unless given, it is one that changes little."""
        if self.previous_color is not None:
            self.rules.deck.check_color(self.previous_color)
            return self.previous_color
        may_challenge = self.penalty and view.top.is_wild and view.rules.challenge
        if may_challenge and (self.known or self.drew_on):
            raise InputError("with known or drew_on, a challenge needs it", ("previous_color",))
        others = (color for color in COLORS[: view.rules.colors] if color != view.color)
        return min(others, key=view.hand.count_color)


def require_within_reach(cards: int) -> None:
    """Refuse a position whose hands hold too many cards to play it out thousands of times."""
    if cards > MAX_CARDS:
        raise InputError(f"the hands hold {cards:,} cards; the limit for advice is {MAX_CARDS}")
