"""What a player may know. The fields of `View` alone decide that.

This is plain Python, on a table whose fields read as attributes. It runs as it stands for an
interpreted strategy, and is compiled together with any other. Either way, a field that is never
read costs nothing.
"""

from collections import namedtuple
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, get_args

from unolab.engine.cards import (
    ALL_FACES,
    CARDS,
    FACES,
    FACES_OF_RANK,
    Card,
    Color,
    Rank,
)
from unolab.engine.compiled.deferred import deferred
from unolab.engine.decisions import Decision, each_option, first_option, offers_cards
from unolab.engine.events import Event
from unolab.engine.observation.history import history_of
from unolab.engine.observation.lazy import copied, has_mark, marked, tabulate
from unolab.engine.rules import SETTINGS, Rules

if TYPE_CHECKING:
    from unolab.engine import randomness
else:
    randomness = deferred("unolab.engine.randomness")

_COLORS, _DECISIONS, _SETTINGS = tuple(Color), tuple(Decision), tuple(SETTINGS)
_WILDS = int(Color.NONE)


@dataclass(frozen=True, slots=True)
class Cards:
    """Some cards, in no telling order. A loop over them visits every copy."""

    _pile: Any  # of the table; or the copies of each of the 54 faces, as a tuple

    def __post_init__(self) -> None:
        if isinstance(self._pile, tuple):
            object.__setattr__(self, "_pile", _pile_of(self._pile))

    def __iter__(self) -> Iterator[Card]:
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

    @property
    def distinct(self) -> tuple[Card, ...]:
        """Each card once, however many copies there are."""
        return cards_in(self._pile.faces)

    def count(self, card: Card) -> int:
        face = card.face
        if not 0 <= face < FACES:
            raise ValueError("no card has this face")
        return int(self._pile.counts[face])

    def count_color(self, color: Color) -> int:
        """How many have this color. `Color.NONE` counts the wilds."""
        return int(self._pile.colors[Color(color)])

    def count_rank(self, rank: Rank) -> int:
        counts, faces = self._pile.counts, self._pile.faces & FACES_OF_RANK[Rank(rank)]
        return int(sum(counts[face] for face in each_option(faces)))


class Seat(NamedTuple):
    """What everyone knows of a player. The tuples have an entry for each `Color`."""

    hand_size: int
    score: int
    named_color: Color  # on its latest wild, or NONE
    drew_on: tuple[bool, ...]  # it drew on this color, and has not played the color since
    drawn_since: tuple[int, ...]  # cards drawn since then, that draw included; else 0
    could_hold: tuple[int, ...]  # the most cards of this color, if it only draws when it must

    @property
    def is_partner(self) -> bool:
        """Under `teams`, whether it is the viewer's."""
        return has_mark(self, Partner)


class Partner(Seat):
    __slots__ = ()


if TYPE_CHECKING:
    field = property

    class HouseRules(Rules, tuple[Any, ...]):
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

else:
    HouseRules = namedtuple("HouseRules", SETTINGS, defaults=SETTINGS.values())
    HouseRules.__doc__ = "The rules in force."

    def _word_from(flags, words):
        """A choice of words, read back from its flags."""
        names = tuple(flags)
        meanings = tuple((word, tuple(word in flags[name] for name in names)) for word in words)

        def chosen(rules):
            return next(word for word, values in meanings if copied(rules, names) == values)

        return property(chosen)

    for _option in fields(Rules):
        if _option.metadata["flags"] and _option.name not in SETTINGS:
            _word = _word_from(_option.metadata["flags"], get_args(_option.type))
            setattr(HouseRules, _option.name, _word)

    class field(cached_property):
        """Worked out when it is first read. Before Python 3.12, its base class takes a lock."""

        def __get__(self, view, owner=None):
            if view is None:
                return self
            value = view.__dict__[self.attrname] = self.func(view)
            return value


class View(Sequence[Any]):
    """The table as the player who must decide sees it. It is read-only.

    To try a strategy on a position of your own, give the fields as to a named tuple.
    """

    _fields: ClassVar[tuple[str, ...]]
    _table: Any

    @field
    def decision(self) -> Decision:
        return _DECISIONS[int(self._table.decision)]

    @field
    def players(self) -> int:
        return int(self._table.rules.players)

    @field
    def turn(self) -> int:
        """From 1; 0 while the color of an opening wild is named."""
        return int(self._table.turn)

    @field
    def direction(self) -> int:
        """1, or -1 after an odd number of Reverses."""
        return int(self._table.direction)

    @field
    def color(self) -> Color:
        """NONE while a color is being named."""
        return _COLORS[int(self._table.color)]

    @field
    def previous_color(self) -> Color:
        """Before the top card was played."""
        return _COLORS[int(self._table.previous_color)]

    @field
    def top(self) -> Card:
        return CARDS[int(self._table.top)]

    @field
    def penalty(self) -> int:
        """Cards that a pending Draw Two or Wild Draw Four stands for."""
        return int(self._table.penalty)

    @field
    def stock_size(self) -> int:
        rules = self._table.rules
        return int(rules.deck.size if rules.infinite_deck else self._table.stock_size)

    @field
    def hand_size(self) -> int:
        return len(self.hand)

    @field
    def next_hand_size(self) -> int:
        return int(self._table.hands[_seat_number(self._table, 1)].cards.size)

    @field
    def color_counts(self) -> tuple[int, ...]:
        """Of the own hand; NONE counts the wilds."""
        return tuple(self._table.hands[self._table.mover].cards.colors[:])

    @field
    def hand(self) -> Cards:
        return Cards(self._table.hands[self._table.mover].cards)

    @field
    def playable(self) -> tuple[Card, ...]:
        """The cards on offer, each once."""
        table = self._table
        return cards_in(table.options & ALL_FACES if offers_cards(table.decision) else 0)

    @field
    def discards(self) -> Cards:
        """Since the last reshuffle, the top card included."""
        return Cards(self._table.discards)

    @field
    def deck(self) -> Cards:
        """The whole deck."""
        return Cards(self._table.rules.deck)

    @field
    def seats(self) -> tuple[Seat, ...]:
        """In the order of play; `seats[0]` is the own."""
        return tabulate(_seat, self._table, 0, self.players)

    @field
    def others(self) -> tuple[Seat, ...]:
        """`seats[1:]`"""
        return tabulate(_seat, self._table, 1, self.players)

    @field
    def rules(self) -> HouseRules:
        return HouseRules(*copied(self._table.rules, _SETTINGS))

    @field
    def random(self) -> float:
        """In [0, 1), one number for the whole decision."""
        table = self._table
        held = table.hands[table.mover].cards.size
        return randomness.mixed_play(table.key, table.turn, table.decision, held)

    @field
    def history(self) -> tuple[Event, ...]:
        """All that everyone saw in this round, oldest first. Seats are indexes into `seats`."""
        return history_of(self._table)

    def __init__(self, *values: Any, **named: Any) -> None:
        given = {"history": ()} | dict(zip(self._fields, values, strict=False), **named)
        if wrong := given.keys() ^ set(self._fields):
            raise TypeError(f"these fields are missing or unknown: {', '.join(sorted(wrong))}")
        vars(self).update(given)

    def _asdict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._fields}

    def _replace(self, **changes: Any) -> "View":
        return View(**self._asdict() | changes)

    def __len__(self) -> int:
        return len(self._fields)

    def __getitem__(self, index: Any) -> Any:
        return tuple(self._asdict().values())[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._asdict().values())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return View, tuple(self)

    def __repr__(self) -> str:
        return f"View({', '.join(f'{name}={value!r}' for name, value in self._asdict().items())})"

    def __setattr__(self, name: str, value: object = None) -> None:
        raise AttributeError(f"the view is read-only, so view.{name} cannot be changed")

    __delattr__ = __setattr__


View._fields = tuple(name for name, member in vars(View).items() if isinstance(member, field))


class TableView(View):
    """The mover's view of a table, which must not change afterwards."""

    __match_args__ = ("_table",)

    def __init__(self, table: Any) -> None:
        self.__dict__["_table"] = table


def cards_in(faces: int) -> tuple[Card, ...]:
    return tuple([CARDS[face] for face in each_option(faces)])


def could_hold(memory: Any, color: int) -> int:
    """From a hand's size, its `kept` and its `ruled_out`."""
    size, kept, ruled_out = memory
    most: int = size if color == _WILDS else kept - ruled_out[color]
    return 0 if most < 0 else most if most < size else size


def _drew_on(drew_at: Any, color: int) -> bool:
    return drew_at[color] >= 0  # type: ignore[no-any-return]


def _drawn_since(memory: Any, color: int) -> int:
    drawn, drew_at = memory
    return drawn - drew_at[color] if drew_at[color] >= 0 else 0


def _seat_number(table: Any, steps: int) -> int:
    seat_at = table.rules.seat_at
    return int(seat_at[table.mover + steps * table.direction + len(seat_at) // 3])


def _seat(table: Any, steps: int) -> Seat:
    number = _seat_number(table, steps)
    hand, colors = table.hands[number], len(_COLORS)
    size, drew_at = hand.cards.size, hand.drew_at
    seat = Seat(
        size,
        table.scores[number],
        _COLORS[hand.named],
        tabulate(_drew_on, drew_at, 0, colors),
        tabulate(_drawn_since, (hand.drawn, drew_at), 0, colors),
        tabulate(could_hold, (size, hand.kept, hand.ruled_out), 0, colors),
    )
    return marked(seat, Partner, table.rules.teams and 2 * steps == table.rules.players)


def _pile_of(counts: tuple[int, ...]) -> Any:
    held = [(card, copies) for card, copies in zip(CARDS, counts, strict=True) if copies]
    return SimpleNamespace(
        counts=list(counts),
        size=sum(counts),
        faces=sum(1 << card.face for card, _ in held),
        colors=[sum(copies for card, copies in held if card.color == color) for color in Color],
    )
