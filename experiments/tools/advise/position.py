"""A position as a person types it, made into the view that they have."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle, islice
from typing import TypeVar

from pydantic import Field

from unolab.engine.cards import Card, Color
from unolab.engine.decisions import Decision
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.errors import InputError
from unolab.engine.notation import parse_cards, parse_color, parse_top
from unolab.engine.observation.view import Seat, View
from unolab.engine.rules import MAX_PLAYERS, Rules
from unolab.experiments.framework.config.model import Config
from unolab.experiments.framework.config.strategy_fields import StrategyName
from unolab.strategies.search.rollouts import MAX_CARDS

Parsed = TypeVar("Parsed")

DEFAULT_ROUNDS, MAX_ROUNDS = 4000, 200_000


class Position(Config):
    experiment: str = "advise"
    hand: str
    top: str
    color: str | None = None
    others: list[int] = Field([7], min_length=1, max_length=MAX_PLAYERS - 1)
    seen: str = ""
    drew_on: list[str] = Field([])
    follow: bool = False
    advisor: StrategyName | None = None
    against: StrategyName | None = None
    rules: Rules = Rules()
    rounds: int = Field(DEFAULT_ROUNDS, ge=2, le=MAX_ROUNDS)

    def view(self) -> View:
        hand, (top, color) = _read("hand", parse_cards, self.hand), parse_top(self.top, self.color)
        seen = _read("seen", parse_cards, self.seen)
        lacking = {_read("drew_on", parse_color, color) for color in self.drew_on}
        if not hand or min(self.others) < 1:
            raise InputError("every hand needs at least one card", ("others" if hand else "hand",))
        hands = [hand, *self._stand_ins([top, *hand, *seen], len(hand))]
        view = ManualGame.arranged(self.rules, hands, top, color=color, discards=seen).view()
        if self.rules.last_card == "number" and self.others[0] <= 2:
            lacking = set()  # the draw may have been for a last card that was barred
        if self.follow:
            view = view.replace(decision=Decision.FOLLOW, playable=self._followers(view))
        seats = (view.seats[0], _after_drawing(view.seats[1], lacking), *view.seats[2:])
        # The turn is not typed, so take the least that the cards played allow.
        played = max(len(seen), sum(max(0, self.rules.hand_size - len(held)) for held in hands))
        turn = min(1 + played, view.rules.max_turns)
        return view.replace(turn=turn, seats=seats, others=seats[1:])

    def _followers(self, view: View) -> tuple[Card, ...]:
        """The engine's own answer: what it offers once the top card is played on its twin."""
        if not self.rules.multiples:
            raise InputError(
                "it needs the rule multiples (--set rules.multiples=true)", ("follow",)
            )
        hands = [[view.top, *view.hand], *[[view.top]] * len(self.others)]
        game = ManualGame.arranged(
            replace(self.rules, infinite_deck=True), hands, view.top, color=view.color
        )
        if view.top.face in game.options:  # a Wild Draw Four may not be
            game.step(view.top.face)
        if game.decision != Decision.FOLLOW:
            raise InputError(f"no card of this hand may follow {view.top}", ("follow",))
        return game.view().playable

    def _stand_ins(self, known: list[Card], held: int) -> list[list[Card]]:
        """Any cards for the other hands: only their number reaches the view."""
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
    if cards > MAX_CARDS:
        raise InputError(f"the hands hold {cards:,} cards; the limit for advice is {MAX_CARDS}")


def _after_drawing(seat: Seat, colors: set[Color]) -> Seat:
    drew = tuple(color in colors for color in Color)
    could_hold = tuple(0 if did else seat.hand_size for did in drew)
    return seat._replace(drew_on=drew, drawn_since=tuple(map(int, drew)), could_hold=could_hold)


def _read(key: str, parse: Callable[[str], Parsed], text: str) -> Parsed:
    try:
        return parse(text)
    except InputError as error:
        raise error.under(key) from None
