"""A position to start from, in place of the usual deal.

A starting position is stored in the rules record, so every driver supports it with no code of its
own. It may leave cards unknown, and `dealing.py` deals those from the rest of the deck.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, fields
from itertools import chain

from unolab.engine.cards import Card, Color
from unolab.engine.errors import InputError, errors_under, require_range
from unolab.engine.rules import MAX_DECK, MAX_HAND_SIZE, OPENERS, Rules, option


@dataclass(frozen=True)
class Start:
    """A starting position. With a `top` card, seat 0 moves first and that card has no effect."""

    hands: tuple[tuple[Card, ...], ...]  # the known cards of each seat
    hand_sizes: tuple[int, ...]
    top: Card | None = None
    color: Color = Color.NONE

    @property
    def known(self) -> list[Card]:
        """The known cards of all hands, seat by seat."""
        return list(chain(*self.hands))

    @property
    def placed(self) -> list[Card]:
        """Every card that the position names, the top card included."""
        return self.known + ([self.top] if self.top else [])

    def __str__(self) -> str:
        parts = []
        for seat, (known, size) in enumerate(zip(self.hands, self.hand_sizes, strict=True)):
            part = f"seat {seat} holds {size:,} {'cards' if size > 1 else 'card'}"
            if known:
                part += f" ({', '.join(map(str, known))}{', ...' if len(known) < size else ''})"
            parts.append(part)
        if top := self.top:
            named = f", with {self.color.name.lower()} named" if top.is_wild else ""
            parts.append(f"{top} is on top{named}")
        return "; ".join(parts)


@dataclass(frozen=True)
class RulesFromStart(Rules):
    """A rule set together with the position from which each game's first round starts."""

    start: Start = option(Start((), ()), "The position of a game's first round.")

    @property
    def largest_hand(self) -> int:
        """The size of the largest hand that is dealt, in the first round or a later one."""
        return max((self.hand_size, *self.start.hand_sizes))

    def _check_cards(self, players: int) -> None:
        if self.target_score:  # the later rounds are dealt as usual
            super()._check_cards(players)
        start, openers = self.start, OPENERS[self.opening == "number"]
        with errors_under("start"):
            self._check_hands(players)
            rest = rest_of_deck(self, start.placed)
            self.deck.check_color(start.color)
            self._check_dealt("the hands", sum(start.hand_sizes), ("hand_sizes",))
            can_open = self.infinite_deck or any(openers >> card.face & 1 for card in rest)
            if not (start.top or can_open):
                raise InputError("no card is left that may be turned up first: name the top card")

    def _check_hands(self, players: int) -> None:
        start = self.start
        for key, seats in (("hands", len(start.hands)), ("hand_sizes", len(start.hand_sizes))):
            if seats != players:
                raise InputError(
                    f"needs one entry for each of {players} seats, not {seats}", (key,)
                )
        for seat, (known, size) in enumerate(zip(start.hands, start.hand_sizes, strict=True)):
            if not 1 <= size <= MAX_HAND_SIZE:
                raise InputError(
                    f"seat {seat} needs at least one card and at most {MAX_HAND_SIZE:,}, "
                    f"not {size:,}",
                    ("hand_sizes", seat),
                )
            if len(known) > size:
                raise InputError(
                    f"seat {seat} has {len(known):,} known cards, but a hand size of {size:,}",
                    ("hands", seat),
                )
        require_range("the number of known cards", len(start.known), 0, MAX_DECK)


def with_start(rules: Rules, start: Start | None) -> Rules:
    """Return the same options with this starting position, or with the usual deal for None."""
    options = {each.name: getattr(rules, each.name) for each in fields(Rules)}
    return RulesFromStart(**options, start=start) if start else Rules(**options)


def start_of(rules: Rules) -> Start | None:
    """Return the starting position of a rule set, or None if it deals as usual."""
    return rules.start if isinstance(rules, RulesFromStart) else None


def rest_of_deck(rules: Rules, placed: Iterable[Card]) -> list[Card]:
    """Return what a finite deck has left once these cards are placed, in the order of the faces.

    Cards that the deck lacks are refused. An infinite deck has no rest, so it gives an empty list.
    """
    copies = Counter(placed)
    for card, count in copies.items():
        in_deck = rules.deck.count(card)
        if count > in_deck and not (rules.infinite_deck and in_deck):
            some = "one copy" if count == 1 else f"{count} copies"
            raise InputError(f"{some} of {card}, but the deck has {in_deck}")
    return [] if rules.infinite_deck else list((Counter(rules.deck.cards) - copies).elements())
