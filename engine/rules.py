"""The options that a table plays by. `game.py` says what each of them does.

An option is declared once, as a field of `Rules`. The config key, its schema, the table's record,
`view.rules` and the manual's list all follow from that field. Kernels cannot read words, so an
option that is a choice of words reaches them as one or more boolean *flags*.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, get_args

from unolab.engine.cards import CARDS, COLORS, Card, Color, Rank, faces_where
from unolab.engine.effects import EVERYONE, RANKS, SEVEN_ZERO, USUAL, Effect, read_effects
from unolab.engine.errors import InputError, Key, require_range
from unolab.engine.values import convert

# Increase this whenever a change makes some seed and deal give a different round.
RULES_VERSION = 1

MAX_PLAYERS = 10
MAX_DECK = 512
MAX_TARGET_SCORE = 100_000
# Together these two keep every count of cards within 32 bits.
MAX_CARDS_DEALT = 100_000_000
MAX_TURNS = 500_000_000
MAX_HAND_SIZE = MAX_CARDS_DEALT // 2
MAX_SHUFFLED_HAND = 1000  # Each shuffle of the hands moves every card.
# Events are logged only if `hand_size` and `max_turns` are within these limits.
HISTORY_HAND_SIZE, HISTORY_TURNS = 1000, 1_000_000
# The faces that may be turned up first: without the flag `number_first`, and with it.
OPENERS = (
    faces_where(lambda card: card.rank != Rank.WILD_DRAW_FOUR),
    faces_where(lambda card: not card.is_action),
)


def _read_as_typed(record: Any) -> None:
    """Check and convert a record's fields, as those of a config are."""
    for each in fields(record):
        typed = getattr(record, each.name)
        try:
            value = read_effects(typed) if each.name == "effects" else convert(typed, each.type)
            object.__setattr__(record, each.name, value)
        except InputError as error:
            key = (each.name, *error.key)
            raise InputError(f"{'.'.join(map(str, key))}: {error}", key) from None


@dataclass(frozen=True)
class Deck:
    """The number of copies of each kind of card: in each color, and for the two wilds in all.

    `colors` says how many of red, yellow, green and blue the deck has, in that order. Its numbers
    go up to `highest`.
    """

    zero: int = 1
    number: int = 2
    skip: int = 2
    reverse: int = 2
    draw_two: int = 2
    wild: int = 4
    wild_draw_four: int = 4
    colors: int = 4
    highest: int = 9

    def __post_init__(self) -> None:
        _read_as_typed(self)
        require_range("colors", self.colors, 2, len(COLORS))
        require_range("highest", self.highest, 1, Rank.NINE.value)
        for kind in fields(self):
            require_range(kind.name, getattr(self, kind.name), 0, MAX_DECK)
        if self.size > MAX_DECK:
            raise InputError(f"the deck has {self.size:,} cards; the limit is {MAX_DECK}")
        if self.size == self.wild + self.wild_draw_four:
            raise InputError("the deck needs some colored cards")

    def count(self, card: Card) -> int:
        """Return how many copies of a card the deck has."""
        if card.color >= self.colors and not card.is_wild:
            return 0
        if Rank.ONE <= card.rank <= Rank.NINE:
            return self.number if card.rank <= self.highest else 0
        return int(getattr(self, Rank(card.rank).name.lower()))

    def check_color(self, color: Color) -> None:
        """Refuse a current color that the deck lacks."""
        if color in COLORS[self.colors :]:
            raise InputError(f"this deck has no {color.name.lower()}", ("color",))

    @property
    def cards(self) -> list[Card]:
        """Every physical card, in the order of the faces."""
        return [card for card in CARDS for _ in range(self.count(card))]

    @property
    def size(self) -> int:
        """The number of cards in the deck."""
        return len(self.cards)


def option(default: object, description: str, **flags: list[Any]) -> Any:
    """Declare a field of `Rules`, with the description that the manual and the schema show.

    A bool or an int is read as `rules.NAME`, in game.py and in a view. A choice of words is read
    through `flags`, each of which is true for the words that it lists.
    """
    return field(default=default, metadata={"description": description, "flags": flags})


@dataclass(frozen=True)
class Rules:
    """A rule set. The defaults are the rules of Gaur's paper.

    `Rules(hand_size=5, stacking=True)` checks its values as a config does.
    """

    hand_size: int = option(7, "Cards dealt to each player.")
    infinite_deck: bool = option(False, "Every card is an independent sample from the deck.")
    wild_draw_four: Literal["restricted", "free", "challenge"] = option(
        "restricted",
        "`free`: it always fits. `challenge`: it always fits, but may be challenged.",
        restricted=["restricted"],
        challenge=["challenge"],
    )
    voluntary_draw: bool = option(
        False, "A player may draw although a card fits, and may keep a drawn card that fits."
    )
    stacking: Literal[False, True, "same", "upward", "any"] = option(
        False,
        "`true` or `same`: a draw card may be answered with another of its kind. `upward`: a Wild "
        "Draw Four also answers a Draw Two. `any`: as `upward`, and a Draw Two of the named color "
        "also answers a Wild Draw Four.",
        stacking=[True, "upward", "any"],
        stacking_upward=["upward", "any"],
        stacking_downward=["any"],
    )
    draw_until_playable: bool = option(False, "Drawing goes on until a card fits or none is left.")
    seven_zero: bool = option(
        False,
        "A 7 swaps its player's hand with an opponent's, and a 0 moves all hands one seat.",
    )
    target_score: int | None = option(None, "Rounds are played until someone has this score.")
    max_turns: int | None = option(None, "A round is unfinished after this many turns.")
    deck: Deck = option(Deck(), "The copies of each kind of card.")
    opening: Literal["any", "number"] = option(
        "any",
        "`number`: any other first card goes back into the stock.",
        number_first=["number"],
    )
    last_card: Literal["any", "no_wild", "number"] = option(
        "any",
        "`no_wild`: a player may not go out with a wild. `number`: only with a number card.",
        no_wild_last=["no_wild", "number"],
        number_last=["number"],
    )
    multiples: bool = option(
        False, "A number card from the hand may be followed by more of that number."
    )
    teams: bool = option(False, "Players who sit opposite are partners, and win together.")
    reshuffle: bool = option(
        True, "`false`: the discards never return, and a round ends once nobody can play or draw."
    )
    effects: Mapping[Any, Any] = option(
        None, "What the cards of some ranks do, in place of their usual effect."
    )

    def __init_subclass__(cls) -> None:
        """Refuse a user's subclass, since kernels would know nothing of its fields or methods."""
        if not cls.__module__.startswith("unolab.engine."):
            raise InputError(
                f"{cls.__name__} cannot extend Rules, since the engine plays only the options that "
                "it knows. Set those in an instance, as in Rules(hand_size=5, stacking=True)"
            )

    def __post_init__(self) -> None:
        _read_as_typed(self)
        if self.stacking == "same":
            object.__setattr__(self, "stacking", True)
        require_range("hand_size", self.hand_size, 1, MAX_HAND_SIZE)
        if self.max_turns is not None:
            require_range("max_turns", self.max_turns, 1, MAX_TURNS)
        if self.target_score is not None:
            require_range("target_score", self.target_score, 1, MAX_TARGET_SCORE)
            if not any(card.points for card in self.deck.cards):
                raise InputError("no card in this deck scores points", ("target_score",))
        for name in ("opening", "last_card"):
            if getattr(self, name) == "number" and not (self.deck.zero or self.deck.number):
                raise InputError(f"{name}: number needs a deck that has number cards", (name,))
        shuffles = any(entry.get("hands") == "shuffle" for entry in self.effects.values())
        if shuffles and self.largest_hand > MAX_SHUFFLED_HAND:
            raise InputError(
                f"`hands: shuffle` needs hands of at most {MAX_SHUFFLED_HAND:,} cards", ("effects",)
            )

    def effect(self, card: Card | Rank) -> Effect:
        """Return what a card, or any card of a rank, does. See also `Effect.among`."""
        rank = card.rank if isinstance(card, Card) else card
        if (entry := self.effects.get(RANKS[rank])) is None:
            return (USUAL | SEVEN_ZERO if self.seven_zero else USUAL).get(rank, Effect())
        return Effect(**entry | {"skip": EVERYONE} if entry.get("skip") == "all" else entry)

    @property
    def largest_hand(self) -> int:
        """The size of the largest hand that is dealt."""
        return self.hand_size

    @property
    def keeps_history(self) -> bool:
        """Whether games are short enough for their events to be logged."""
        return self.largest_hand <= HISTORY_HAND_SIZE and (self.max_turns or 0) <= HISTORY_TURNS

    def options_beyond(self, known: Collection[str]) -> list[str]:
        """Return the options in use that are not among the `known` options and flags.

        Code that has its own model of the rules calls this to refuse what it has not heard of. It
        knows a choice of words by its flags, so a new word is unknown to it too.
        """
        beyond = []
        for each in fields(self):
            value, flags = getattr(self, each.name), each.metadata["flags"]
            usual = getattr(PRESETS["paper"], each.name, None)
            changed = [f for f, words in flags.items() if (value in words) != (usual in words)]
            if value != usual and not set(changed or [each.name]) <= set(known):
                beyond.append(each.name)
        return beyond

    def settings(self, players: int) -> dict[str, bool | int]:
        """Return the options as kernels and strategies read them, with 0 in place of None."""
        found: dict[str, bool | int] = {}
        for each in fields(self):
            value = getattr(self, each.name)
            if flags := each.metadata["flags"]:
                found |= {flag: value in words for flag, words in flags.items()}
            elif isinstance(value, int | None):
                found[each.name] = bool(value) if each.type is bool else value or 0
        # Two flags say what the cards really do, however that was asked for.
        found["seven_zero"] = all(self.effect(rank) == SEVEN_ZERO[rank] for rank in SEVEN_ZERO)
        found["challenge"] &= self.effect(Rank.WILD_DRAW_FOUR).draw > 0
        return found | {"max_turns": self.turn_limit(players), "colors": self.deck.colors}

    def check_deal(self, players: int) -> None:
        """Refuse a number of players that cannot be dealt under these rules."""
        require_range("players", players, 2, MAX_PLAYERS)
        if self.teams and (players < 4 or players % 2):
            raise InputError(
                f"teams need an even number of players from 4, not {players}", ("rules", "teams")
            )
        self._check_cards(players)

    def _check_cards(self, players: int) -> None:
        hands = f"{players} hands of {self.hand_size:,}"
        self._check_dealt(hands, players * self.hand_size, ("rules", "hand_size"))

    def _check_dealt(self, hands: str, cards: int, key: Key) -> None:
        """Refuse more cards than the deck can deal. `hands` says in words what needs them."""
        limit = MAX_CARDS_DEALT if self.infinite_deck else self.deck.size - 1
        if cards > limit:
            raise InputError(
                f"{hands} need {cards:,} cards, but this deck can deal at most {limit:,}", key
            )

    def sides(self, players: int) -> int:
        """Return how many players or teams compete. Seat `s` plays for side `s % sides`."""
        return players // 2 if self.teams else players

    def turn_limit(self, players: int) -> int:
        """Return `max_turns`, or a default that forced play is far from ever reaching."""
        return self.max_turns or min(10_000 + 50 * players * self.largest_hand, MAX_TURNS)


# This has the name and the default of each flag and number that kernels read.
SETTINGS = Rules().settings(2)
# The values of each option that is a switch or a word. `same` is another spelling of true.
CHOICES: dict[str, list[Any]] = {
    each.name: [value for value in get_args(each.type) or (False, True) if value != "same"]
    for each in fields(Rules)
    if each.type is bool or each.metadata["flags"]
}
PRESETS = {
    "paper": Rules(),
    "official": Rules(voluntary_draw=True, wild_draw_four="challenge"),
}
