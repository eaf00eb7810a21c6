"""What a player may know. The fields of `View` alone decide that.

This is plain Python, on a table whose fields read as attributes. It runs as it stands for an
interpreted strategy, and the compiler inlines it into any other. So both see the same, and a field
that is never read costs nothing. The compiler looks through the caches, which serve only Python,
and for it a table is never a `ctypes.Structure`.

No field's value refers to the table. So a strategy may keep one while play goes on.
"""

import ctypes
from collections import namedtuple
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

import numpy as np

from unolab.engine.cards import (
    ALL_FACES,
    CARDS,
    FACES,
    FACES_OF_RANK,
    Card,
    Color,
    Rank,
)
from unolab.engine.decisions import Decision, each_option, first_option, offers_cards
from unolab.engine.effects import HANDS_MOVES, Effect
from unolab.engine.events import Event
from unolab.engine.observation.history import history_of, received_of
from unolab.engine.observation.lazy import copied, tabulate
from unolab.engine.randomness import mixed_play
from unolab.engine.rules import SETTINGS, Rules
from unolab.engine.state import COLOR_OF, PILE

_COLORS, _DECISIONS, _SETTINGS = tuple(Color), tuple(Decision), tuple(SETTINGS)
_WILDS = int(Color.NONE)
_FACE_OF_RANK = tuple(map(first_option, FACES_OF_RANK))  # Any face of a rank has its effect.
_Pile: Any = np.ctypeslib.as_ctypes_type(PILE)  # type: ignore[arg-type]
_CARD_ARRAY = np.fromiter(CARDS, object)
# These refuse a number that is no color or rank. Calling the enum would take Python far longer.
_color, _rank = cache(Color), cache(Rank)
MOST_LISTED = 1000  # Python loops over more cards than this without making a list of them.

if TYPE_CHECKING:
    field = property
else:

    class field(cached_property):
        """A field that is worked out when it is first read.

        This overrides `cached_property` because that takes a lock before Python 3.12.
        """

        def __get__(self, owner, kind=None):
            if owner is None:
                return self
            value = owner.__dict__[self.attrname] = self.func(owner)
            return value


@dataclass(frozen=True, init=False)
class Cards:
    """Some cards, in no telling order. A loop over them visits every copy."""

    _pile: Any

    def __init__(self, pile: Any) -> None:
        """Copy a table's pile, or make one from a tuple with the copies of each of the 54 faces."""
        if isinstance(pile, tuple):
            faces = sum(1 << face for face in range(FACES) if pile[face])
            pile = _Pile(faces, sum(pile), tuple(np.bincount(COLOR_OF, pile).astype(int)), pile)
        self.__dict__["_pile"] = _Pile.from_buffer_copy(pile)

    def __iter__(self) -> Iterator[Card]:
        # Python mostly loops over the same cards for each option, and so keeps a list of them.
        if isinstance(self._pile, ctypes.Structure) and self._pile.size <= MOST_LISTED:
            return iter(self._listed)
        return self._one_by_one()

    @field
    def _listed(self) -> list[Card]:
        return _CARD_ARRAY.repeat(np.frombuffer(self._pile.counts, np.int32)).tolist()  # type: ignore[no-any-return]

    def _one_by_one(self) -> Iterator[Card]:
        counts, faces = self._pile.counts, self._pile.faces
        while faces:
            face = first_option(faces)
            for _ in range(counts[face]):
                yield CARDS[face]
            faces &= faces - 1

    def __len__(self) -> int:
        return int(self._pile.size)

    def __contains__(self, card: Card) -> bool:
        return self.count(card) > 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cards) and self._pile.counts[:] == other._pile.counts[:]

    def __hash__(self) -> int:
        return hash(tuple(self._pile.counts))

    def __reduce__(self) -> tuple[Any, ...]:
        return Cards, (tuple(self._pile.counts),)

    def __repr__(self) -> str:
        return f"Cards({', '.join(f'{self.count(card)} x {card}' for card in self.distinct)})"

    @field
    def distinct(self) -> tuple[Card, ...]:
        """A tuple with each card once, however many copies there are."""
        return cards_in(self._pile.faces)

    def count(self, card: Card) -> int:
        """Return how many copies of a card there are."""
        face = card.face
        if not 0 <= face < FACES:
            raise ValueError("no card has this face")
        return int(self._pile.counts[face])

    def count_color(self, color: Color) -> int:
        """Return how many cards have this color. `Color.NONE` counts the wilds."""
        return int(self._pile.colors[_color(color)])

    def count_rank(self, rank: Rank) -> int:
        """Return how many cards have this rank, in any color."""
        counts, faces = self._pile.counts, self._pile.faces & FACES_OF_RANK[_rank(rank)]
        copies = 0
        while faces:
            copies += counts[first_option(faces)]
            faces &= faces - 1
        return copies


class Seat(NamedTuple):
    """What everyone knows of a player. The tuples have an entry for each `Color`.

    Attributes
    ----------
    hand_size
        The number of cards that the player holds.
    score
        The points of the player or the team, under `target_score`.
    named_color
        The color that it named on its latest wild, or NONE.
    drew_on
        Whether it drew on this color, and has not played the color since.
    drawn_since
        The cards that it has drawn since then, that draw included, or else 0.
    could_hold
        The most cards of this color that it can hold, if it only draws when it must.
    is_partner
        Whether it is the viewer's partner, under `teams`.
    """

    hand_size: int
    score: int
    named_color: Color
    drew_on: tuple[bool, ...]
    drawn_since: tuple[int, ...]
    could_hold: tuple[int, ...]
    is_partner: bool = False


if TYPE_CHECKING:

    class HouseRules(Rules, tuple[Any, ...]):
        """The rules in force, as a type checker is to see them."""

        restricted: bool
        challenge: bool
        stacking: bool
        stacking_upward: bool
        stacking_downward: bool
        number_first: bool
        no_wild_last: bool
        number_last: bool
        target_score: int
        max_turns: int
        colors: int

else:
    HouseRules = namedtuple("HouseRules", SETTINGS, defaults=SETTINGS.values())
    HouseRules.__doc__ = "The rules in force."

    def _word_from(flags, words):
        """Return a property that reads an option's word back from its flags."""
        names = tuple(flags)
        meanings = tuple((word, tuple(word in flags[name] for name in names)) for word in words)

        def chosen(rules):
            return next(word for word, values in meanings if copied(rules, names) == values)

        return property(chosen)

    # The table stores an option such as `opening` only as flags. This lets a strategy read it as a
    # word too.
    for _option in fields(Rules):
        if _option.metadata["flags"] and _option.name not in SETTINGS:
            _word = _word_from(_option.metadata["flags"], get_args(_option.type))
            setattr(HouseRules, _option.name, _word)


class View:
    """The table as the player who must decide sees it. It is read-only.

    To try a strategy on a position of your own, take a view from a `Game` and `replace` some of its
    fields.
    """

    _table: Any

    @field
    def decision(self) -> Decision:
        """The kind of question that is asked."""
        return _DECISIONS[int(self._table.decision)]

    @field
    def players(self) -> int:
        """The number of seats."""
        return int(self._table.rules.players)

    @field
    def turn(self) -> int:
        """The turn of the round, from 1. It is 0 while the color of an opening wild is named."""
        return int(self._table.turn)

    @field
    def direction(self) -> int:
        """The direction of play: 1, or -1 after an odd number of Reverses."""
        return int(self._table.direction)

    @field
    def color(self) -> Color:
        """The current color, or NONE while a color is being named."""
        return _COLORS[int(self._table.color)]

    @field
    def previous_color(self) -> Color:
        """The color that was current before the top card was played."""
        return _COLORS[int(self._table.previous_color)]

    @field
    def top(self) -> Card:
        """The top card of the discards."""
        return CARDS[int(self._table.top)]

    @field
    def penalty(self) -> int:
        """The number of cards that a pending draw card, or a stack of them, stands for."""
        return int(self._table.penalty)

    @field
    def stock_size(self) -> int:
        """The cards left to draw before a reshuffle, or the deck's size if it is infinite."""
        rules = self._table.rules
        return int(rules.deck.size if rules.infinite_deck else self._table.stock_size)

    @field
    def hand_size(self) -> int:
        """The number of cards in the player's own hand."""
        return int(self._table.hands[self._table.mover].cards.size)

    @field
    def next_hand_size(self) -> int:
        """The number of cards that the next player holds."""
        return int(self._table.hands[_seat_number(self._table, 1)].cards.size)

    @field
    def color_counts(self) -> tuple[int, ...]:
        """The player's own cards of each color. The entry for NONE counts the wilds."""
        return tuple(self._table.hands[self._table.mover].cards.colors[:])

    @field
    def hand(self) -> Cards:
        """The player's own cards."""
        return Cards(self._table.hands[self._table.mover].cards)

    @field
    def playable(self) -> tuple[Card, ...]:
        """The cards on offer, each once."""
        table = self._table
        return cards_in(table.options & ALL_FACES if offers_cards(table.decision) else 0)

    @field
    def discards(self) -> Cards:
        """The cards played since the last reshuffle, the top card included."""
        return Cards(self._table.discards)

    @field
    def deck(self) -> Cards:
        """The whole deck."""
        return Cards(self._table.rules.deck)

    @field
    def seats(self) -> tuple[Seat, ...]:
        """What everyone knows of each player, in the order of play. The viewer comes first."""
        return tabulate(_seat, self._table, 0, self.players)

    @field
    def others(self) -> tuple[Seat, ...]:
        """The `seats` of the other players, the next one first."""
        return tabulate(_seat, self._table, 1, self.players)

    @field
    def rules(self) -> HouseRules:
        """The rules in force, with each option under its name."""
        return HouseRules(*copied(self._table.rules, _SETTINGS))

    @field
    def random(self) -> float:
        """A number in [0, 1) for mixed play, which is the same throughout one decision."""
        table = self._table
        held = table.hands[table.mover].cards.size
        return mixed_play(table.key, table.turn, table.decision, held)

    @field
    def history(self) -> tuple[Event, ...]:
        """All that everyone saw in this round, oldest first. Seats are indexes into `seats`."""
        return history_of(self._table)

    @field
    def received(self) -> tuple[Card, ...]:
        """The player's own cards, oldest first. Of two like cards, the older one is played."""
        return received_of(self._table)

    @field
    def effects(self) -> tuple[Effect, ...]:
        """What the cards of each `Rank` do at this table."""
        return tabulate(_effect, self._table, 0, len(_FACE_OF_RANK))

    def effect(self, card: Card) -> Effect:
        """Return what a card does at this table, where `skip` counts at most all the others."""
        return self.effects[card.rank]

    def __init__(self, **values: Any) -> None:
        if wrong := values.keys() ^ set(VIEW_FIELDS):
            raise TypeError(f"these fields are missing or unknown: {', '.join(sorted(wrong))}")
        vars(self).update(values)

    def replace(self, **changes: Any) -> "View":
        """Return a view with these fields changed, and all others as they are."""
        return View(**self._values() | changes)

    def _values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in VIEW_FIELDS}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and self._values() == other._values()

    def __hash__(self) -> int:
        return hash(tuple(self._values().values()))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(View, **self._values()), ()

    def __repr__(self) -> str:
        return f"View({', '.join(f'{name}={value!r}' for name, value in self._values().items())})"

    def __setattr__(self, name: str, value: object = None) -> None:
        raise AttributeError(f"the view is read-only, so view.{name} cannot be changed")

    __delattr__ = __setattr__


VIEW_FIELDS = tuple(name for name, member in vars(View).items() if isinstance(member, field))


class TableView(View):
    """The mover's view of a table, which must not change while the view is in use."""

    __match_args__ = ("_table",)

    def __init__(self, table: Any) -> None:
        self.__dict__["_table"] = table

    def effect(self, card: Card) -> Effect:
        """Return what a card does at this table, without working out the other ranks."""
        return _effect(self._table, card.rank)


def cards_in(faces: int) -> tuple[Card, ...]:
    """Return the cards of a mask of faces, each once."""
    return tuple([CARDS[face] for face in each_option(faces)])


def could_hold(memory: Any, color: int) -> int:
    """Return the most cards of a color in a hand, given its size, `kept` and `ruled_out`.

    `kept` counts the cards that the player was dealt, or drew and did not play at once.
    `ruled_out[color]` is how many of those are known not to be in the hand with this color, because
    the player drew on it or has played them.
    """
    size, kept, ruled_out = memory
    most: int = size if color == _WILDS else kept - ruled_out[color]
    return 0 if most < 0 else most if most < size else size


def _effect(table: Any, rank: int) -> Effect:
    """Return the effect of a rank, from the table's record of it."""
    each = table.rules.effects[_FACE_OF_RANK[rank]]
    hands = HANDS_MOVES[each.hands]
    return Effect(each.draw, each.skip, each.reverse, each.discard, hands, each.when_first)


def _drew_on(drew_at: Any, color: int) -> bool:
    return drew_at[color] >= 0  # type: ignore[no-any-return]


def _drawn_since(memory: Any, color: int) -> int:
    drawn, drew_at = memory
    return drawn - drew_at[color] if drew_at[color] >= 0 else 0


def _seat_number(table: Any, steps: int) -> int:
    """Return the table's number for the seat so many steps after the mover."""
    seat_at = table.rules.seat_at
    # `seat_at` repeats the seats round the table, and seat 0 lies a third of the way in (see
    # seats.py).
    return int(seat_at[table.mover + steps * table.direction + len(seat_at) // 3])


def _seat(table: Any, steps: int) -> Seat:
    """Return what everyone knows of the seat so many steps after the mover."""
    number = _seat_number(table, steps)
    hand, colors = table.hands[number], len(_COLORS)
    size, drew_at = hand.cards.size, hand.drew_at
    return Seat(
        size,
        table.scores[number],
        _COLORS[hand.named],
        tabulate(_drew_on, drew_at, 0, colors),
        tabulate(_drawn_since, (hand.drawn, drew_at), 0, colors),
        tabulate(could_hold, (size, hand.kept, hand.ruled_out), 0, colors),
        table.rules.teams and 2 * steps == table.rules.players,
    )
