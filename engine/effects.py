"""What cards do, as data. `game.py` carries it out.

Every rank has an *effect*, which is made of up to five *parts*. The usual Skip, Reverse and draw
cards are entries of the same form as those that a config lists under `effects`.
"""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, get_args

from unolab.engine.cards import Rank
from unolab.engine.errors import InputError, brief, errors_under, require_range
from unolab.engine.values import NOTHING, convert, normal, pick, pick_name

MAX_COUNT = 50  # This limits `draw` and `skip`.
EVERYONE = 9  # `skip: all` skips this many, which is all the others at the largest table.

HandsMove = Literal["swap", "pass", "shuffle"]
# Kernels cannot read words, so they know the part `hands` by its place in this tuple.
HANDS_MOVES = (None, *get_args(HandsMove))
STAY, SWAP, PASS, SHUFFLE = range(len(HANDS_MOVES))

# A config names a number card by its digit, and any other by its word.
RANKS = {rank.name.lower() if rank >= Rank.SKIP else str(rank.value): rank for rank in Rank}
PARTS = ("draw", "skip", "reverse", "discard", "hands")
FORM = (
    "Write it as `effects: {skip: {skip: all}, 0: {discard: true}}`. The ranks are 0 to 9, skip, "
    "reverse, draw_two, wild and wild_draw_four. The parts are `draw: N`, `skip: N` or `all`, "
    "`reverse: true`, `discard: true`, and `hands: swap`, `pass` or `shuffle`; `{}` means none"
)


class Effect(NamedTuple):
    """What a card does when it is played.

    Attributes
    ----------
    draw
        The number of cards that the next player draws.
    skip
        The number of players who lose their turn, starting with the next one.
    reverse
        Whether the direction of play changes.
    discard
        Whether the player's other cards of its color go under it.
    hands
        How the hands move, which is "swap", "pass" or "shuffle", or None if they stay.
    when_first
        Whether it also acts if it is turned up as the first card of a round.
    """

    draw: int = 0
    skip: int = 0
    reverse: bool = False
    discard: bool = False
    hands: HandsMove | None = None
    when_first: bool = False

    def among(self, players: int) -> "Effect":
        """Return the effect as it acts at a table of this size."""
        acts_as_skip = self.reverse and players == 2 and not self.draw
        return self._replace(skip=1 if acts_as_skip else min(self.skip, players - 1))


USUAL = {
    Rank.SKIP: Effect(skip=1, when_first=True),
    Rank.REVERSE: Effect(reverse=True, when_first=True),
    Rank.DRAW_TWO: Effect(draw=2, skip=1, when_first=True),
    Rank.WILD_DRAW_FOUR: Effect(draw=4, skip=1),
}
SEVEN_ZERO = {Rank.SEVEN: Effect(hands="swap"), Rank.ZERO: Effect(hands="pass")}


class Effects(dict[str, dict[str, Any]]):
    """The entries that a config lists, in the one spelling in which they are stored and compared.

    Ranks and parts are in their usual order, and parts that do nothing are left out.
    """

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(repr(self))


def by_rank(entries: Mapping[str, Mapping[str, Any]]) -> dict[Rank, Effect]:
    """Return the effect that each checked entry stands for."""
    effects = {}
    for word, entry in entries.items():
        parts = {**entry, "skip": EVERYONE} if entry.get("skip") == "all" else entry
        effects[RANKS[word]] = Effect(**parts)
    return effects


def read_effects(typed: object) -> Effects:
    """Check the value of `effects`, as a config or a caller wrote it."""
    entries = {}
    for key, entry in _as_mapping({} if typed is None else typed, "ranks").items():
        with errors_under(str(getattr(key, "name", key))):  # A `Rank` goes by its name.
            word = _word_for(key)
            if word in entries:
                raise InputError(f"the rank {word} is listed twice")
            entries[word] = _read_entry(entry)
            if RANKS[word] >= Rank.WILD and "discard" in entries[word]:
                raise InputError("a wild has no color, so it cannot have `discard`", ("discard",))
    return Effects({word: entries[word] for word in RANKS if word in entries})


def _word_for(key: object) -> str:
    """Return the word for a rank, which may be given as a digit, as a name or as a `Rank`."""
    spellings = RANKS | {rank.name.lower(): rank for rank in Rank}
    try:
        rank = key if isinstance(key, Rank) else pick("rank", key, spellings)
    except InputError:
        raise InputError(f"there is no such rank. {FORM}") from None
    return list(RANKS)[rank]


def _read_entry(typed: object) -> dict[str, Any]:
    """Check the parts of one rank's entry."""
    entry = {}
    for key, value in _as_mapping(typed, "parts").items():
        try:
            part = pick_name("part", key, PARTS)
        except InputError:
            raise InputError(f"unknown part {brief(key)}. {FORM}", (str(key),)) from None
        try:
            entry[part] = None if normal(value) in NOTHING else _read_part(part, value)
        except InputError as error:
            sentence = str(error) if str(error).endswith((".", "?")) else f"{error}."
            raise InputError(f"{sentence} {FORM}", (str(key),)) from None
    return {part: entry[part] for part in PARTS if entry.get(part)}


def _read_part(part: str, value: object) -> Any:
    if part == "hands":
        return convert(value, HandsMove)
    if part in ("reverse", "discard"):
        return convert(value, bool)
    if part == "skip" and normal(value) == "all":
        return "all"
    number = convert(value, int)
    require_range(part, number, 1 if part == "draw" else 0, MAX_COUNT)
    return number


def _as_mapping(typed: object, of_what: str) -> Mapping[Any, Any]:
    if not isinstance(typed, Mapping):
        raise InputError(f"expected a mapping of {of_what}, not {brief(typed)}. {FORM}")
    return typed
