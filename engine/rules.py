"""Which rules a table plays by. `game.py` is what they do."""

from collections.abc import Collection
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar

from unolab.engine.cards import CARDS, Card, Rank
from unolab.engine.errors import InputError, require_range

Value = TypeVar("Value")

# Raised whenever a seed and deal would give another round than before.
RULES_VERSION = 1

MAX_PLAYERS = 10
MAX_DECK = 512
MAX_TARGET_SCORE = 100_000
# Together these two keep every count of cards within 32 bits.
MAX_CARDS_DEALT = 100_000_000
MAX_TURNS = 500_000_000
HISTORY_HAND_SIZE, HISTORY_TURNS = 1000, 1_000_000  # the most for which events are logged


@dataclass(frozen=True)
class Deck:
    """Copies of each kind of card: per color, and for the two wilds in all."""

    zero: int = 1
    number: int = 2
    skip: int = 2
    reverse: int = 2
    draw_two: int = 2
    wild: int = 4
    wild_draw_four: int = 4

    def __post_init__(self) -> None:
        for kind in fields(self):
            require_range(kind.name, getattr(self, kind.name), 0, MAX_DECK)
        if self.size > MAX_DECK:
            raise InputError(f"the deck has {self.size:,} cards; the limit is {MAX_DECK}")
        if self.size == self.wild + self.wild_draw_four:
            raise InputError("the deck needs some colored cards")

    def count(self, card: Card) -> int:
        is_number = Rank.ONE <= card.rank <= Rank.NINE
        return self.number if is_number else int(getattr(self, Rank(card.rank).name.lower()))

    @property
    def cards(self) -> list[Card]:
        """Every physical card, in the order of the faces."""
        return [card for card in CARDS for _ in range(self.count(card))]

    @property
    def size(self) -> int:
        return sum(map(self.count, CARDS))


def option(default: Value, description: str, **flags: str) -> Any:
    """A bool or an int is read as `rules.NAME`, in game.py and in a view. A choice of words is read
    through `flags`, each of which is true for one of the words.
    """
    return field(default=default, metadata={"description": description, "flags": flags})


@dataclass(frozen=True)
class Rules:
    """A rule set. The defaults are the rules of Gaur's paper.

    An option is declared here alone, after those that exist. The config, its schema, the table's
    record, `view.rules` and the manual's table follow.
    """

    hand_size: int = option(7, "Cards dealt to each player.")
    infinite_deck: bool = option(False, "Every card is an independent sample from the deck.")
    wild_draw_four: Literal["restricted", "free", "challenge"] = option(
        "restricted",
        "`free`: it always fits. `challenge`: it always fits, but may be challenged.",
        restricted="restricted",
        challenge="challenge",
    )
    voluntary_draw: bool = option(
        False, "A player may draw although a card fits, and may keep a drawn card that fits."
    )
    stacking: bool = option(False, "A draw card may be answered with another of its kind.")
    draw_until_playable: bool = option(False, "Drawing goes on until a card fits or none is left.")
    seven_zero: bool = option(
        False,
        "A 7 swaps its player's hand with an opponent's, and a 0 moves all hands one seat.",
    )
    target_score: int | None = option(None, "Rounds are played until someone has this score.")
    max_turns: int | None = option(None, "A round is unfinished after this many turns.")
    deck: Deck = option(Deck(), "The copies of each kind of card.")

    def __post_init__(self) -> None:
        require_range("hand_size", self.hand_size, 1, MAX_CARDS_DEALT // 2)
        if self.max_turns is not None:
            require_range("max_turns", self.max_turns, 1, MAX_TURNS)
        if self.target_score is not None:
            require_range("target_score", self.target_score, 1, MAX_TARGET_SCORE)
            if not any(card.points for card in self.deck.cards):
                raise InputError("no card in this deck scores points", ("target_score",))

    @property
    def keeps_history(self) -> bool:
        return self.hand_size <= HISTORY_HAND_SIZE and (self.max_turns or 0) <= HISTORY_TURNS

    def options_beyond(self, known: Collection[str]) -> list[str]:
        """For code with its own model of the rules: the options in use that it has not heard of."""
        changed = (each.name for each in fields(self) if getattr(self, each.name) != each.default)
        return [name for name in changed if name not in known]

    def settings(self, players: int) -> dict[str, bool | int]:
        """The options as kernels and strategies read them. None is 0."""
        found: dict[str, bool | int] = {}
        for each in fields(self):
            value = getattr(self, each.name)
            found |= {flag: value == word for flag, word in each.metadata["flags"].items()}
            if isinstance(value, int | None):
                found[each.name] = bool(value) if each.type is bool else value or 0
        return found | {"max_turns": self.turn_limit(players)}

    def check_deal(self, players: int) -> None:
        """Refuse a table that cannot be dealt."""
        require_range("players", players, 2, MAX_PLAYERS)
        limit = MAX_CARDS_DEALT if self.infinite_deck else self.deck.size - 1
        if players * self.hand_size > limit:
            deck = "the infinite deck" if self.infinite_deck else f"a deck of {self.deck.size}"
            raise InputError(
                f"{players} hands of {self.hand_size:,} need {players * self.hand_size:,} cards, "
                f"but {deck} can deal at most {limit:,}",
                ("rules", "hand_size"),
            )

    def turn_limit(self, players: int) -> int:
        """`max_turns`, or a default far beyond the reach of forced play."""
        return self.max_turns or min(10_000 + 50 * players * self.hand_size, MAX_TURNS)


SETTINGS = Rules().settings(2)
PRESETS = {
    "paper": Rules(),
    "official": Rules(voluntary_draw=True, wild_draw_four="challenge"),
}
