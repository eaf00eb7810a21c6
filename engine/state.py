"""The state of a table: one NumPy record of a fixed size, whatever the hands hold.

A pile of cards is a count for each face, so the cost of a turn is bounded by the 54 faces, with
seven cards in a hand or ten million. The record begins with the rules, which never change. The rest
is the *position*, which `copy_position` copies as plain bytes.

The record has three types with one layout. TABLE only plays. LOGGING_TABLE also keeps the past (see
`events.py`). SCRIPTED_TABLE does that too, and takes its random cards from a list that its caller
gives, called a *script* (see `drivers/chance.py`).

Fields that index arrays are unsigned, so that numba drops its check for negative indexes. Those
that every move writes and reads back have 32 bits, which is quicker than 8.
"""

import zlib
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numba.extending import register_jitable

from unolab.engine.cards import CARDS, FACES, FACES_OF_RANK, WILD, Color, Rank, faces_where
from unolab.engine.compiled.jit import inline
from unolab.engine.compiled.native import address_of, copy_bytes, has_field
from unolab.engine.effects import HANDS_MOVES, SHUFFLE, Effect
from unolab.engine.rules import MAX_DECK, MAX_PLAYERS, RULES_VERSION, SETTINGS, Rules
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
    ("mark", "u2"),  # tells its cards from those of other hands in the table's `arrivals`
)

# The fields of an `Effect` at this size of table, and two that spare the main loop some work.
EFFECT = _record(
    *((name, "?" if default is False else "u1") for name, default in Effect()._asdict().items()),
    ("turns_by", "i1"),  # what the direction is multiplied by
    ("only_moves_on", "?"),  # it is no wild, and at most skips or reverses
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
    ("seat_at", "u1", 3 * MAX_PLAYERS),  # explained in seats.py
    ("effects", EFFECT, FACES),
    ("after_card", "u1", (MAX_PLAYERS, 2, FACES)),  # see `seat_after_card` in seats.py
    ("has_discard", "?"),  # some card's effect has the part `discard`
    ("deck", PILE),
    ("deck_faces", "u1", MAX_DECK),
    ("start", START),
    ("fingerprint", "i8"),  # see `fingerprint_of`
)

# The fields of `events.Event`, with the table's own seats, and the round of the game.
EVENT = _record(
    *((name, "i4") for name in ("round", "turn", "count", "hand_size")),
    *((name, "i1") for name in ("seat", "other")),
    *((name, "u1") for name in ("action", "card", "color")),
)
LOG = _record(("address", "i8"), ("room", "i8"))  # an array of events; 0 if none are kept
PUBLIC, DRAWN, LOGS = range(3)  # what everyone sees, and the cards that are dealt or drawn
MAX_ARRIVALS = 1024  # The order of the cards is kept while all hands hold at most this many.
MARK_STEP = 64  # A hand's mark is a multiple of this, so that a face can be added to it.
MAX_SCRIPT = 1024  # A scripted move can take this many cards.

# The move that a scripted table is making, and the cards that it gets. See `drivers/chance.py`.
SCRIPT = _record(
    ("move", "i8"),  # an option, or DEAL
    ("size", "i8"),  # of `faces`
    ("used", "i8"),  # cards that the move has taken, which may be more than the script has
    # If `is_weighed`, this adds up the logarithm of each card's chance, and is minus infinity if a
    # card was not there. It leaves out the factors that are the same whichever cards come.
    ("log_chance", "f8"),
    ("is_weighed", "?"),
    # The next five describe the first card that the script lacks.
    ("next_faces", "i8"),  # the faces that it can have, as a mask; 0 if the move is complete
    ("chances", "f8", FACES),
    ("seat", "i8"),  # who gets it, or NOBODY if it is turned up
    ("action", "i8"),  # the `Action` by which it comes, as in the log DRAWN
    ("batch", "i8"),  # see `batch_of` in events.py
    ("faces", "u1", MAX_SCRIPT),
)

TABLE = _record(
    ("rules", RULES),
    ("history_only", "?"),  # it has a log, but keeps neither `arrivals` nor the hashes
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
    ("game_id", "i8"),  # 0 when dealt; the interpreter sets it to find this game's bots again
    ("logged", "i4", LOGS),  # the length of each log
    ("round_start", "i4"),  # where this round begins in the public log
    ("arrivals_size", "i4"),  # above MAX_ARRIVALS once `arrivals` has overflowed
    ("idle_turns", "i4"),  # turns in a row with nothing to play and nothing to draw
    ("last_idle_turn", "i4"),  # the latest such turn
    ("stock_size", "u4"),
    ("decision", "u4"),
    ("mover", "u4"),
    ("top", "u4"),
    ("color", "u4"),
    ("previous_color", "u4"),
    ("is_bluff", "?"),  # whoever played the top card held the color before it
    ("quiet", "u1"),  # only this field's name matters: see LOGGING_TABLE
    ("unscripted", "u1"),  # likewise: see SCRIPTED_TABLE
    ("scores", "i8", MAX_PLAYERS),
    ("stock", "u1", MAX_DECK),  # drawn from the end
    ("discards", PILE),  # the top card included
    ("hands", HAND, MAX_PLAYERS),  # late, so that a copy can leave out the empty seats
    # The next four are kept only if the table `has_perfect_recall`, which `events.py` explains.
    ("public_hash", "i8"),
    ("private_hash", "i8", MAX_PLAYERS),
    ("ordered_hash", "i8", MAX_PLAYERS),
    # The cards in all hands, oldest first, each as its hand's mark plus its face.
    ("arrivals", "u2", MAX_ARRIVALS),
    ("pool", PILE),  # room for the cards of all hands while they are shuffled
    ("script", SCRIPT),
)


def _renamed(**names: str) -> np.dtype[np.void]:
    """Return the record of a table, with other names for some of its fields."""
    return _record(*((names.get(name, name), TABLE[name]) for name in TABLE.names or ()))


# This is the same record with one field renamed, so numba takes it for another type and compiles
# each kernel separately for it. Only those versions contain the code that writes events, so a table
# without a log pays nothing for logging.
LOGGING_TABLE = _renamed(quiet="logging")
# In the same way, only the kernels for this type contain the code that takes cards from a script.
SCRIPTED_TABLE = _renamed(quiet="logging", unscripted="scripted")

TABLE_BYTES, HAND_BYTES, EVENT_BYTES = TABLE.itemsize, HAND.itemsize, EVENT.itemsize
_PLACES: Any = TABLE.fields
POSITION_START, HANDS_START, HASHES_START, ARRIVALS_START = (
    _PLACES[name][1] for name in ("seed", "hands", "public_hash", "arrivals")
)
# A log has room for this many events in each turn. It has the spare room too if a game has several
# rounds, or if one card can move many others.
EVENTS_PER_TURN, SPARE_EVENTS = 8, 2_000_000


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
    effects = rules["effects"]
    moves_many = effects["discard"] | (effects["hands"] == SHUFFLE) | (effects["draw"] > 4)
    return room + SPARE_EVENTS if rules["target_score"] or moves_many.any() else room


@lru_cache(maxsize=64)
def _packed(rules: Rules, players: int) -> np.ndarray[Any, Any]:
    """Return a rule set as the record that kernels read."""
    rules.check_deal(players)
    packed = np.zeros((), RULES)
    for name, value in rules.settings(players).items():
        packed[name] = value
    packed["players"], packed["fingerprint"] = players, fingerprint_of(rules, players)
    packed["seat_at"] = np.arange(-MAX_PLAYERS, 2 * MAX_PLAYERS) % players
    effects = [as_numbers(rules.effect(rank).among(players)) for rank in Rank]
    set_effects(packed, np.array(effects))

    faces = [card.face for card in rules.deck.cards]
    counts, present = np.bincount(faces, minlength=FACES), faces_where(rules.deck.count)
    packed["deck_faces"][: len(faces)] = faces
    packed["deck"] = (present, len(faces), np.bincount(COLOR_OF, counts), counts)
    if start := start_of(rules):
        _pack_start(packed["start"], start, rules)
    return packed


def fingerprint_of(rules: Rules, players: int) -> int:
    """Return a hash of the game that these rules make, however they were spelled.

    The file of an exact solution stores it. It leaves out the options that are off, so a new one
    does not change it.
    """
    options = sorted(rules.settings(players).items() - SETTINGS.items())
    cards = [(card.face, as_numbers(rules.effect(card))) for card in rules.deck.cards]
    return zlib.crc32(repr((RULES_VERSION, players, options, cards, start_of(rules))).encode())


def as_numbers(effect: Effect) -> tuple[int, ...]:
    """Return an effect's fields as the numbers that `set_effects` takes."""
    draw, skip, reverse, discard, hands, when_first = effect
    return draw, skip, int(reverse), int(discard), HANDS_MOVES.index(hands), int(when_first)


@register_jitable  # type: ignore[untyped-decorator]
def set_effects(rules: Any, numbers: Any) -> None:
    """Fill in a rules record's effects, from a row of `as_numbers` for each rank."""
    rules["has_discard"] = False
    for face in range(FACES):
        draw, skip, reverse, discard, hands, when_first = numbers[RANK_OF[face]]
        effect = rules["effects"][face]
        effect["draw"], effect["skip"], effect["reverse"] = draw, skip, reverse
        effect["discard"], effect["hands"], effect["when_first"] = discard, hands, when_first
        effect["turns_by"] = turns_by = -1 if reverse else 1
        effect["only_moves_on"] = not (draw or discard or hands or face >= WILD)
        for seat in range(rules["players"]):
            for backwards, direction in enumerate((turns_by, -turns_by)):
                place = MAX_PLAYERS + seat + direction * (1 + skip)
                rules["after_card"][seat, backwards, face] = rules["seat_at"][place]
        if discard:
            rules["has_discard"] = True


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
    _copy(target, source, POSITION_START, HANDS_START + source.rules.players * HAND_BYTES)
    if has_field(source, "logging"):
        arrivals = min(source.arrivals_size, MAX_ARRIVALS)  # Each has two bytes.
        _copy(target, source, HASHES_START, ARRIVALS_START + 2 * arrivals)


@inline
def _copy(target: Table, source: Table, start: int, stop: int) -> None:
    copy_bytes(address_of(target) + start, address_of(source) + start, stop - start)
