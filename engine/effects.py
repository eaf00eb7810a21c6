"""What cards do, as data. `game.py` carries it out.

Every rank has an *effect*, which is made of up to five *parts*. The usual Skip, Reverse and draw
cards are entries of the same form as those that a config lists under `effects`.
"""

from typing import Any, Literal, NamedTuple, get_args

from unolab.engine.cards import Rank
from unolab.engine.errors import InputError, errors_under, require_range
from unolab.engine.values import NOTHING, convert, normal, pick, pick_name, require_mapping

MAX_COUNT = 50  # This limits `draw` and `skip`.
EVERYONE = 9  # `skip: all` skips this many, which is all the others at the largest table.

HandsMove = Literal["swap", "pass", "shuffle"]
# Kernels cannot read words, so they know the part `hands` by its place in this tuple.
HANDS_MOVES = (None, *get_args(HandsMove))
STAY, SWAP, PASS, SHUFFLE = range(len(HANDS_MOVES))

# The word for each rank. A config names a number card by its digit.
RANKS = tuple(rank.name.lower() if rank >= Rank.SKIP else str(rank.value) for rank in Rank)
_SPELLINGS = {word: rank for rank in Rank for word in (RANKS[rank], rank.name.lower())}
PARTS = {"draw": int, "skip": int, "reverse": bool, "discard": bool, "hands": HandsMove}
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


def read_effects(typed: object) -> Effects:
    """Check the value of `effects`, as a config or a caller wrote it. Errors end with the FORM."""
    entries = {}
    try:
        for key, entry in require_mapping({} if typed is None else typed, "rank").items():
            word = str(getattr(key, "name", key))  # A `Rank` goes by its name.
            with errors_under(word):
                rank = pick("rank", word, _SPELLINGS)
                if rank in entries:
                    raise InputError(f"the rank {RANKS[rank]} is listed twice")
                entries[rank] = _read_entry(entry)
                if rank >= Rank.WILD and "discard" in entries[rank]:
                    raise InputError("a wild has no color, so it cannot `discard`", ("discard",))
    except InputError as error:
        sentence = str(error) if str(error).endswith((".", "?")) else f"{error}."
        raise InputError(f"{sentence} {FORM}", error.key) from None
    return Effects({RANKS[rank]: entries[rank] for rank in sorted(entries)})


def _read_entry(typed: object) -> dict[str, Any]:
    """Check the parts of one rank's entry."""
    entry: dict[str, Any] = {}
    for key, value in require_mapping(typed, "part").items():
        with errors_under(str(key)):
            part = pick_name("part", key, PARTS)
            if part == "skip" and normal(value) == "all":
                entry[part] = "all"
            elif normal(value) not in NOTHING:
                entry[part] = convert(value, PARTS[part])
        if type(entry.get(part)) is int:
            require_range(part, entry[part], 1 if part == "draw" else 0, MAX_COUNT)
    return {part: entry[part] for part in PARTS if entry.get(part)}
