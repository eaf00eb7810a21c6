"""The state of a table: one fixed-size record, whatever the hands hold.

Fields that index arrays are unsigned, so that the compiler drops its check for negative indexes.
"""

from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from unolab.engine.cards import CARDS, FACES, Color, Rank, faces_where
from unolab.engine.compiled.jit import inline
from unolab.engine.compiled.native import address_of, copy_bytes
from unolab.engine.rules import MAX_DECK, MAX_PLAYERS, Rules
from unolab.engine.seats import seat_tables

# Records of the dtypes below. mypy cannot see into them.
Table: TypeAlias = Any
Pile: TypeAlias = Any
Hand: TypeAlias = Any

NOBODY = -1
NEVER = -1

COLOR_OF = np.array([card.color for card in CARDS], np.uint8)
RANK_OF = np.array([card.rank for card in CARDS], np.uint8)
POINTS_OF = np.array([card.points for card in CARDS])
OF_COLOR = np.array([faces_where(lambda card: card.color == color) for color in Color])  # noqa: B023
OF_RANK = np.array([faces_where(lambda card: card.rank == rank) for rank in Rank])  # noqa: B023


def _record(*fields: Any) -> np.dtype[np.void]:
    return np.dtype(list(fields), align=True)


PILE = _record(
    ("faces", "i8"),  # the faces present, as a mask
    ("size", "i8"),
    ("colors", "i4", len(Color)),
    ("counts", "i4", FACES),
)

# A hand with what everyone remembers of it, which goes along when hands are swapped.
HAND = _record(
    ("cards", PILE),
    ("drawn", "i4"),  # cards drawn since the deal
    ("drew_at", "i4", len(Color)),  # `drawn` when it drew on each color, or NEVER
    ("kept", "i4"),  # cards dealt, or drawn and not played at once
    ("ruled_out", "i4", len(Color)),  # how many of `kept` cannot be in the hand as each color
    ("named", "u1"),
)

RULES = _record(
    ("players", "u1"),
    ("infinite_deck", "?"),
    ("restricted", "?"),  # a Wild Draw Four does not fit while the color is held
    ("challenge", "?"),
    ("voluntary_draw", "?"),
    ("stacking", "?"),
    ("draw_until_playable", "?"),
    ("seven_zero", "?"),
    ("seat_at", "u1", 3 * MAX_PLAYERS),  # these two are explained in seats.py
    ("after_card", "u1", (MAX_PLAYERS, 2, FACES)),
    ("hand_size", "i8"),
    ("target_score", "i8"),  # 0 for single rounds
    ("max_turns", "i8"),
    ("deck", PILE),
    ("deck_faces", "u1", MAX_DECK),
)

TABLE = _record(
    ("rules", RULES),
    ("scratch", "u2", MAX_DECK),  # for shuffling; a copy leaves out this and the rules
    ("seed", "i8"),
    ("deal", "i8"),
    ("round", "i8"),  # of the game, from 0
    ("key", "i8"),  # of this round's randomness
    ("shuffled", "i8"),  # random numbers that the stock has used
    ("turn", "i8"),  # of the round, from 1
    ("earlier_turns", "i8"),  # in the game's earlier rounds
    ("options", "i8"),
    ("penalty", "i8"),
    ("winner", "i8"),
    ("direction", "i8"),
    ("stock_size", "u4"),
    ("decision", "u1"),
    ("mover", "u1"),
    ("top", "u1"),
    ("color", "u1"),
    ("previous_color", "u1"),
    ("scores", "i8", MAX_PLAYERS),
    ("stock", "u1", MAX_DECK),  # drawn from the end
    ("discards", PILE),  # the top card included
    ("hands", HAND, MAX_PLAYERS),  # last, so that a copy can leave out the empty seats
)

POSITION_START, HAND_BYTES = RULES.itemsize + TABLE["scratch"].itemsize, HAND.itemsize
HANDS_START = TABLE.itemsize - MAX_PLAYERS * HAND_BYTES
# For Python, which reads a ctypes structure far faster than a numpy record, and as plain numbers.
_Readable: Any = np.ctypeslib.as_ctypes_type(TABLE)  # type: ignore[arg-type]


def readable(table: bytes) -> Table:
    """A copy of a table, whose fields are attributes."""
    return _Readable.from_buffer_copy(table)


def new_tables(rules: Rules, players: int, seed: int, count: int = 1) -> np.ndarray[Any, Any]:
    """Tables that are ready to be dealt."""
    tables = np.zeros(count, TABLE)
    tables["seed"], tables["rules"] = seed, _packed(rules, players)
    return tables


@lru_cache(maxsize=64)
def _packed(rules: Rules, players: int) -> np.ndarray[Any, Any]:
    rules.check_deal(players)
    packed = np.zeros((), RULES)
    for name in set(RULES.names or ()) & set(vars(rules)) - {"deck", "max_turns"}:
        packed[name] = getattr(rules, name) or 0
    packed["players"] = players
    packed["seat_at"], packed["after_card"] = seat_tables(players)
    packed["restricted"] = rules.wild_draw_four == "restricted"
    packed["challenge"] = rules.wild_draw_four == "challenge"
    packed["max_turns"] = rules.turn_limit(players)

    counts = np.array([rules.deck.count(card) for card in CARDS])
    packed["deck_faces"][: counts.sum()] = np.repeat(np.arange(FACES), counts)
    present = sum(1 << face for face in range(FACES) if counts[face])
    packed["deck"] = (present, counts.sum(), np.bincount(COLOR_OF, counts), counts)
    return packed


@inline
def copy_position(target: Table, source: Table) -> None:
    """Make `target` a copy of `source`. Both already have the same rules."""
    size = HANDS_START + source.rules.players * HAND_BYTES - POSITION_START
    copy_bytes(address_of(target) + POSITION_START, address_of(source) + POSITION_START, size)
