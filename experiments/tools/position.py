"""A position as a person types it, and the view that a player has in it.

The keys are those of `unolab.advise`. They are read as a config, so that rules, strategies and
numbers are spelled, checked and refused as everywhere else.
"""

import math
from collections.abc import Callable
from itertools import chain, zip_longest
from typing import Any

from pydantic import Field

from unolab.engine.cards import CARDS, COLORS, Card, Color
from unolab.engine.decisions import Decision
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.errors import InputError, errors_under
from unolab.engine.notation import parse_card, parse_cards, parse_color, parse_top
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

DEFAULT_ROUNDS, MAX_ROUNDS = 4000, 200_000
MAX_CARDS = 200  # The limit for all hands together.
# Each of these keys asks for another decision than that of an ordinary turn.
DECISIONS = {
    "penalty": Decision.ANSWER,
    "drawn": Decision.KEEP,
    "follow": Decision.FOLLOW,
    "name_color": Decision.COLOR,
    "swap": Decision.SWAP,
}

Hands = list[list[Card]]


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

    hand: str
    top: str
    color: str | None = None
    others: list[int] = Field(min_length=1, max_length=MAX_PLAYERS - 1)
    seen: str
    drew_on: list[str]
    known: list[str]
    previous_color: str | None = None
    penalty: int = Field(0, ge=0, le=MAX_CARDS)
    drawn: str = ""
    follow: bool
    name_color: bool
    swap: bool
    rounds: int = Field(DEFAULT_ROUNDS, ge=2, le=MAX_ROUNDS)

    def view(self) -> tuple[View, Hands]:
        """Return the player's view, and the known cards of each other seat.

        A position that cannot arise is refused.
        """
        # A wild that was just played has no color yet. Until the view is made, red stands in.
        is_unnamed = (self.name_color or self.swap) and self._read("top", parse_card).is_wild
        top, color = parse_top(self.top, "red" if is_unnamed else self.color)
        self.rules.deck.check_color(color)
        hand, seen, drawn = (self._read(key, parse_cards) for key in ("hand", "seen", "drawn"))
        known = self._read("known", lambda hands: list(map(parse_cards, hands)))
        # These are the colors that the next player is known not to hold.
        lacking = self._read("drew_on", lambda colors: set(map(parse_color, colors)))
        if self.rules.last_card == "number" and self.others[0] <= 2:
            lacking = set()  # The draw may have been for a last card that was barred.
        if not hand or min(self.others) < 1:
            raise InputError("every hand needs at least one card", ("others" if hand else "hand",))
        if known and any(card.color in lacking for card in known[0]):
            raise InputError("the next player cannot hold a color of drew_on", ("known",))
        self._check_hands([top, *hand, *drawn, *seen], known, len(hand))
        self.rules.check_deal(1 + len(self.others))

        def view_with(cards: list[Card]) -> View:
            hands = (tuple(cards), *(() for _ in self.others))
            rules = with_start(self.rules, Start(hands, (len(cards), *self.others), top, color))
            return ManualGame.dealt(rules, len(hands)).view()

        view = view_with(hand + drawn)
        # A starting position has no cards under the top one, and the past is not known.
        view = view.replace(discards=Cards(tuple(map([top, *seen].count, CARDS))), history=())
        if not self.rules.infinite_deck:
            view = view.replace(stock_size=view.stock_size - len(seen))
        if is_unnamed:
            view = view.replace(color=Color.NONE)
        view = self._asked(view, drawn, had_to_play=bool(view_with(hand).playable))
        seats = (view.seats[0], _after_drawing(view.seats[1], lacking), *view.seats[2:])
        # The turn is not typed, so take the least that the cards played allow.
        shed = sum(max(0, self.rules.hand_size - seat.hand_size) for seat in seats)
        turn = min(1 + max(len(seen), shed), view.rules.max_turns)
        return view.replace(turn=turn, seats=seats, others=seats[1:]), known

    def _read(self, key: str, parse: Callable[[Any], Any]) -> Any:
        """Parse a key's value, and name that key in any error."""
        with errors_under(key):
            return parse(getattr(self, key))

    def _asked(self, view: View, drawn: list[Card], had_to_play: bool) -> View:
        """Turn the view of an ordinary turn into that of the decision that a key asks for."""
        keys = [key for key in DECISIONS if getattr(self, key)]
        if not keys:
            return view
        if len(keys) > 1:
            raise InputError(f"{listed(keys)} are different decisions: give one of them")
        top, effect, rules = view.top, view.effect(view.top), view.rules
        why = ""
        if self.penalty and not self._can_be_stacked(view):
            why = f"{top} cannot aim {counted(self.penalty, 'card')} at you under these rules"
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
        if why:
            raise InputError(why, (keys[0],))
        view = view.replace(decision=DECISIONS[keys[0]])
        if drawn:
            return view.replace(playable=drawn)
        previous = self._previous_color(view)
        return view.replace(penalty=self.penalty or effect.draw, previous_color=previous)

    def _can_be_stacked(self, view: View) -> bool:
        """Return whether the penalty is the top card's own, or a sum of such penalties."""
        own, rules = view.effect(view.top).draw, view.rules
        step = math.gcd(*(each.draw for each in view.effects)) if rules.stacking_upward else own
        is_stack = rules.stacking and self.penalty > own > 0 and self.penalty % step == 0
        return self.penalty == own or is_stack

    def _previous_color(self, view: View) -> Color:
        """Return the color before the top card. Unless given, it is one that changes little."""
        if self.previous_color:
            color: Color = self._read("previous_color", parse_color)
            self.rules.deck.check_color(color)
            return color
        may_challenge = self.penalty and view.top.is_wild and view.rules.challenge
        if may_challenge and (self.known or self.drew_on):
            raise InputError("with known or drew_on, a challenge needs it", ("previous_color",))
        others = (color for color in COLORS[: view.rules.colors] if color != view.color)
        return min(others, key=view.hand.count_color)

    def _check_hands(self, placed: list[Card], known: Hands, held: int) -> None:
        """Refuse other hands that the known cards do not fit, or the unseen ones cannot fill."""
        hidden = sum(self.others)
        require_within_reach(held + hidden)
        sizes = zip_longest(map(len, known), self.others, fillvalue=0)
        if any(cards > size for cards, size in sizes):
            raise InputError(f"these cards do not fit into hands of {self.others}", ("known",))
        rest_of_deck(self.rules, chain(placed, *known))  # This refuses more copies than there are.
        unseen = rest_of_deck(self.rules, placed)
        if hidden > len(unseen) and not self.rules.infinite_deck:
            raise InputError(f"{hidden} cards, but only {len(unseen)} are unseen", ("others",))


def require_within_reach(cards: int) -> None:
    """Refuse a position whose hands hold too many cards to play it out thousands of times."""
    if cards > MAX_CARDS:
        raise InputError(f"the hands hold {cards:,} cards; the limit for advice is {MAX_CARDS}")


def _after_drawing(seat: Seat, colors: set[Color]) -> Seat:
    """Return the seat as it looks after it has had to draw on each of these colors."""
    drew = tuple(color in colors for color in Color)
    could_hold = tuple(0 if did else seat.hand_size for did in drew)
    return seat._replace(drew_on=drew, drawn_since=tuple(map(int, drew)), could_hold=could_hold)
