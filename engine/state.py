"""The state of a table: one NumPy record of a fixed size, whatever the hands hold.

A pile of cards is a count for each face, so the cost of a turn is bounded by the 54 faces, with
seven cards in a hand or ten million. The record begins with the rules, which never change. The rest
is the *position*, which one memcpy copies.

Fields that index arrays are unsigned, so that numba drops its check for negative indexes. Those
that every move writes and reads back have 32 bits, which is quicker than 8.
"""

from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from unolab.engine.cards import CARDS, FACES, FACES_OF_RANK, Color, faces_where
from unolab.engine.compiled.jit import inline
from unolab.engine.compiled.native import address_of, copy_bytes
from unolab.engine.rules import MAX_DECK, MAX_PLAYERS, SETTINGS, Rules
from unolab.engine.seats import seat_tables
from unolab.engine.start import Start, rest_of_deck, start_of

# Records of the dtypes below. mypy cannot see into them.
Table: TypeAlias = Any
Pile: TypeAlias = Any
Hand: TypeAlias = Any

NOBODY = -1  # This stands for no seat, or for no strategy.
NEVER = -1  # In `drew_at`, this says that the player has not drawn on a color since playing it.

# Facts by face, and masks of faces by color and by rank, as arrays that kernels can index.
COLOR_OF = np.array([card.color for card in CARDS], np.uint8)
RANK_OF = np.array([card.rank for card in CARDS], np.uint8)
POINTS_OF = np.array([card.points for card in CARDS], np.uint8)
OF_COLOR = np.array([faces_where(lambda card: card.color == color) for color in Color])  # noqa: B023
NUMBERS = faces_where(lambda card: not card.is_action)
OF_RANK = np.array(FACES_OF_RANK)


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
    ("named", "u1"),  # the color that its player last named
)

START = _record(
    ("is_given", "?"),
    ("top", "i1"),  # or NOBODY, if it is turned up as usual
    ("color", "u1"),
    ("rest", "i2"),  # how many cards a finite deck has left besides the known ones
    ("known", "i2", MAX_PLAYERS),
    ("hand_sizes", "i4", MAX_PLAYERS),
    ("faces", "u1", MAX_DECK),  # the known cards, seat by seat, and then the rest
)

RULES = _record(
    ("players", "u1"),
    *((name, "?" if isinstance(value, bool) else "i8") for name, value in SETTINGS.items()),
    ("seat_at", "u1", 3 * MAX_PLAYERS),  # these two are explained in seats.py
    ("after_card", "u1", (MAX_PLAYERS, 2, FACES)),
    ("deck", PILE),
    ("deck_faces", "u1", MAX_DECK),
    ("start", START),
)

# The fields of `events.Event`, with the table's own seats, and the round of the game.
EVENT = _record(
    *((name, "i4") for name in ("round", "turn", "count", "hand_size")),
    *((name, "i1") for name in ("seat", "other")),
    *((name, "u1") for name in ("action", "card", "color")),
)
LOG = _record(("address", "i8"), ("room", "i8"))  # an array of events; 0 if none are kept
PUBLIC, DRAWN, LOGS = range(3)  # what everyone sees, and the cards that are dealt or drawn

TABLE = _record(
    ("rules", RULES),
    ("logs", LOG, LOGS),  # `copy_position` copies only the fields after this one
    ("seed", "i8"),
    ("deal", "i8"),
    ("round", "i8"),  # of the game, from 0
    ("key", "i8"),  # of this round's randomness
    ("shuffled", "i8"),  # random numbers that the stock has used
    ("turn", "i8"),  # of the round, from 1
    ("earlier_turns", "i8"),  # in the game's earlier rounds
    ("options", "i8"),  # the mover's, as a mask
    ("penalty", "i8"),  # cards that are still to be drawn
    ("winner", "i8"),  # the seat that went out, or NOBODY
    ("direction", "i8"),
    ("logged", "i4", LOGS),  # the length of each log
    ("round_start", "i4"),  # where this round begins in the public log
    ("stock_size", "u4"),
    ("decision", "u4"),
    ("mover", "u4"),
    ("top", "u4"),
    ("color", "u4"),
    ("previous_color", "u4"),
    ("quiet", "u1"),  # only this field's name matters: see LOGGING_TABLE
    ("scores", "i8", MAX_PLAYERS),
    ("stock", "u1", MAX_DECK),  # drawn from the end
    ("discards", PILE),  # the top card included
    ("hands", HAND, MAX_PLAYERS),  # last, so that a copy can leave out the empty seats
)

# This is the same record with one field renamed, so numba takes it for another type and compiles
# each kernel separately for it. Only those versions contain the code that writes events, so a table
# without a log pays nothing for logging.
LOGGING_TABLE = _record(*(("logging" if n == "quiet" else n, TABLE[n]) for n in TABLE.names or ()))

POSITION_START = RULES.itemsize + TABLE["logs"].itemsize
TABLE_BYTES, HAND_BYTES, EVENT_BYTES = TABLE.itemsize, HAND.itemsize, EVENT.itemsize
HANDS_START = TABLE_BYTES - MAX_PLAYERS * HAND_BYTES
# A log has room for this many events in each turn, and for this many from a game's earlier rounds.
EVENTS_PER_TURN, EVENTS_OF_EARLIER_ROUNDS = 8, 2_000_000


def new_tables(
    rules: Rules, players: int, seed: int, count: int = 1, logs: int = 0
) -> np.ndarray[Any, Any]:
    """Return an array of tables that are ready to be dealt.

    `logs` is how many logs they keep: none, PUBLIC alone, or both. The tables share those logs, and
    keep none under rules whose games are too long to log.
    """
    packed = _packed(rules, players)
    room = log_room(packed, players * rules.largest_hand)
    if not rules.keeps_history:
        logs = 0
    # One block holds all, so the logs live as long as any table. Unused room takes no memory.
    size = count * TABLE_BYTES
    block = np.empty(size + logs * room * EVENT_BYTES, np.uint8)
    block[:size] = 0
    tables = block[:size].view(LOGGING_TABLE if logs else TABLE)
    tables["seed"], tables["rules"] = seed, packed
    for log in range(logs):
        tables["logs"][:, log] = block.ctypes.data + size + log * room * EVENT_BYTES, room
    return tables


def log_room(rules: Any, cards_dealt: int) -> int:
    """Return how many entries a log needs for the longest game under these packed rules."""
    room = EVENTS_PER_TURN * (int(rules["max_turns"]) + 1) + cards_dealt + MAX_DECK
    if rules["multiples"]:  # a turn can play several cards
        room *= 2
    return room + EVENTS_OF_EARLIER_ROUNDS if rules["target_score"] else room


@lru_cache(maxsize=64)
def _packed(rules: Rules, players: int) -> np.ndarray[Any, Any]:
    """Return a rule set as the record that kernels read."""
    rules.check_deal(players)
    packed = np.zeros((), RULES)
    for name, value in rules.settings(players).items():
        packed[name] = value
    packed["players"] = players
    packed["seat_at"], packed["after_card"] = seat_tables(players)

    counts = np.array([rules.deck.count(card) for card in CARDS])
    packed["deck_faces"][: counts.sum()] = np.repeat(np.arange(FACES), counts)
    present = sum(1 << face for face in range(FACES) if counts[face])
    packed["deck"] = (present, counts.sum(), np.bincount(COLOR_OF, counts), counts)
    if start := start_of(rules):
        _pack_start(packed["start"], start, rules)
    return packed


def _pack_start(packed: Any, start: Start, rules: Rules) -> None:
    players, rest = len(start.hands), rest_of_deck(rules, start.placed)
    packed["is_given"], packed["rest"] = True, len(rest)
    packed["top"], packed["color"] = start.top.face if start.top else NOBODY, start.color
    packed["known"][:players] = list(map(len, start.hands))
    packed["hand_sizes"][:players] = start.hand_sizes
    faces = [card.face for card in (*start.known, *rest)]
    packed["faces"][: len(faces)] = faces


@inline
def copy_position(target: Table, source: Table) -> None:
    """Make `target` a copy of `source`. Both must already have the same rules."""
    size = HANDS_START + source.rules.players * HAND_BYTES - POSITION_START
    copy_bytes(address_of(target) + POSITION_START, address_of(source) + POSITION_START, size)
