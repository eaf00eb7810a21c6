"""A position to start from, in place of the usual deal. `dealing.py` fills in the rest."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, fields
from itertools import chain

from unolab.engine.cards import Card, Color
from unolab.engine.errors import InputError, require_range
from unolab.engine.rules import MAX_DECK, OPENERS, Rules, option


@dataclass(frozen=True)
class Start:
    """With a `top` card, seat 0 moves and the card has no effect."""

    hands: tuple[tuple[Card, ...], ...]  # the known cards of each seat
    hand_sizes: tuple[int, ...]
    top: Card | None = None
    color: Color = Color.NONE

    @property
    def known(self) -> list[Card]:
        """The hands' cards, seat by seat."""
        return list(chain(*self.hands))

    @property
    def placed(self) -> list[Card]:
        return self.known + ([self.top] if self.top else [])

    def __str__(self) -> str:
        parts = []
        for seat, (known, size) in enumerate(zip(self.hands, self.hand_sizes, strict=True)):
            cards = f" ({', '.join(map(str, known))}{', ...' * (len(known) < size)})" * bool(known)
            parts.append(f"seat {seat} holds {size:,} card{'s' * (size > 1)}{cards}")
        if self.top:
            named = f", with {self.color.name.lower()} named" * self.top.is_wild
            parts.append(f"{self.top} is on top{named}")
        return "; ".join(parts)


@dataclass(frozen=True)
class RulesFromStart(Rules):
    """The start travels with the rules, so that whatever deals a table honours it."""

    start: Start = option(Start((), ()), "Of a game's first round.")

    @property
    def largest_hand(self) -> int:
        return max((self.hand_size, *self.start.hand_sizes))

    def _check_cards(self, players: int) -> None:
        if self.target_score:  # the later rounds are dealt as usual
            super()._check_cards(players)
        try:
            self._check_hands(players)
            self._check_deck()
        except InputError as error:
            raise error.under("start") from None

    def _check_hands(self, players: int) -> None:
        start = self.start
        for key, seats in (("hands", len(start.hands)), ("hand_sizes", len(start.hand_sizes))):
            if seats != players:
                raise InputError(
                    f"needs one entry for each of {players} seats, not {seats}", (key,)
                )
        for seat, (known, size) in enumerate(zip(start.hands, start.hand_sizes, strict=True)):
            if size < 1:
                raise InputError(f"seat {seat} needs at least one card", ("hand_sizes", seat))
            if len(known) > size:
                raise InputError(
                    f"seat {seat} has {len(known):,} known cards, but a hand size of {size:,}",
                    ("hands", seat),
                )
        require_range("the number of known cards", len(start.known), 0, MAX_DECK)

    def _check_deck(self) -> None:
        start, rest = self.start, rest_of_deck(self, self.start.placed)
        dealt, limit = sum(start.hand_sizes), self.most_cards_dealt
        if dealt > limit:
            raise InputError(
                f"the hands need {dealt:,} cards, but this deck can deal at most {limit:,}",
                ("hand_sizes",),
            )
        openers = OPENERS[self.opening == "number"]
        if not (start.top or self.infinite_deck or any(openers >> card.face & 1 for card in rest)):
            raise InputError("no card is left that may be turned up first: name the top card")


def with_start(rules: Rules, start: Start | None) -> Rules:
    """The same options, from this start or from none."""
    options = {each.name: getattr(rules, each.name) for each in fields(Rules)}
    return RulesFromStart(**options, start=start) if start else Rules(**options)


def start_of(rules: Rules) -> Start | None:
    return rules.start if isinstance(rules, RulesFromStart) else None


def rest_of_deck(rules: Rules, placed: Iterable[Card]) -> list[Card]:
    """What a finite deck has left, in the order of the faces. Refuses cards that it lacks."""
    copies = Counter(placed)
    for card, count in copies.items():
        in_deck = rules.deck.count(card)
        if count > in_deck and not (rules.infinite_deck and in_deck):
            some = "one copy" if count == 1 else f"{count} copies"
            raise InputError(f"{some} of {card}, but the deck has {in_deck}")
    return [] if rules.infinite_deck else list((Counter(rules.deck.cards) - copies).elements())
