"""Reading cards from text, and putting options into words.

People write `red 1`, `R1`, `blue skip`, `g+2`, `wild` or `+4`. Other programs write `g-draw_2`,
`7_blue`, or `r-wild` for a wild with red named. All of these are understood.
"""

import re
from collections.abc import Iterable

from unolab.engine.cards import CARDS, COLORS, Card, Color, Rank
from unolab.engine.decisions import CHALLENGE, DECLINE, Decision
from unolab.engine.errors import InputError, brief, errors_under, unknown

_COLOR_WORDS = {word.lower(): color for color in COLORS for word in (color.name, color.name[0])}
_ANY_COLOR = "|".join(_COLOR_WORDS)
_DRAW = "(?:draw|plus|take|d|\\+) ?"
_RANK_PATTERNS = {
    **{Rank(n): f"{n}|{Rank(n).name.lower()}" for n in range(Rank.SKIP)},
    Rank.SKIP: "skip|s",
    Rank.REVERSE: "reverse|rev|r",
    Rank.DRAW_TWO: f"{_DRAW}(?:two|2)",
    Rank.WILD: "wild|w",
    Rank.WILD_DRAW_FOUR: f"(?:(?:wild|w) ?)?{_DRAW}(?:four|4)|w4|wild4",
}
_LONGEST_NAME = 4  # words, as in `red wild draw four`
_COLOR_LAST = re.compile("^(.+) (red|yellow|green|blue)$")
# What it is called to decline each kind of decision.
DECLINES = {
    Decision.PLAY: "draw",
    Decision.KEEP: "keep",
    Decision.ANSWER: "accept",
    Decision.FOLLOW: "stop",
}


def option_in_words(decision: Decision, option: int) -> str:
    """Return the name of an option of this kind of decision, such as "red 5" or "draw"."""
    if decision == Decision.COLOR:
        return Color(option).name.lower()
    if decision == Decision.SWAP:
        return f"seat {option}"
    if option == CHALLENGE:
        return "challenge"
    return DECLINES[decision] if option == DECLINE else str(CARDS[option])


def parse_color(text: str) -> Color:
    """Read one of the four colors, by its name or its initial."""
    if (color := _COLOR_WORDS.get(text.strip().lower())) is None:
        raise unknown("color", text, (color.name.lower() for color in COLORS))
    return color


def parse_card(text: str) -> Card:
    """Read one card. Case does not matter, nor does the space after the color."""
    return _in_hand(_as_written(text))


def parse_top(text: str, named: str | None = None) -> tuple[Card, Color]:
    """Read the top card, and return it with the current color.

    A wild's color is written before it, as in `red wild`, or is given as `named`.
    """
    with errors_under("top"):
        written = _as_written(text)
    with errors_under("color"):
        color = parse_color(named) if named else written.color
    top = _in_hand(written)
    if color == Color.NONE:
        raise InputError(f"the {top} on top needs the color that was named", ("color",))
    if written.color not in (color, Color.NONE):
        raise InputError(
            f"the top card {brief(text)} has another color than {color.name.lower()}: only a wild "
            "has a named color, which goes either before the card or under `color`",
            ("color",),
        )
    return top, color


def parse_cards(text: str) -> list[Card]:
    """Read cards that are separated by commas or spaces.

    `wild +4` is two cards, unless commas set it apart.
    """
    pieces = re.split("[,;]", text)
    cards: list[Card] = []
    for words in map(_words, pieces):
        # Try a piece as one card first, except in a text without commas that ends in `+4`.
        whole = _alone(words) if len(pieces) > 1 or words[-1:] != ["+4"] else None
        cards += [whole] if whole else _cards_in(words)
    return list(map(_in_hand, cards))


def as_text(given: object) -> str:
    """Return cards, colors or numbers from Python as the text that one would type for them."""
    if isinstance(given, Color):
        return given.name
    if isinstance(given, Iterable) and not isinstance(given, str | Card):
        return ", ".join(map(as_text, given))
    return str(given)


def _as_written(text: str) -> Card:
    """Read one card, and leave on a wild any color that was written with it."""
    if (card := _alone(_words(text))) is None:
        raise _not_a_card(text)
    return card


def _in_hand(card: Card) -> Card:
    """Return a card as a hand holds it, which for a wild means without a color."""
    return CARDS[card.face]


def _alone(words: list[str]) -> Card | None:
    """Read words as one card, or return None. A card on its own may have its color last."""
    return _card_named(_COLOR_LAST.sub(r"\2 \1", " ".join(words)))


def _cards_in(words: list[str]) -> list[Card]:
    """Read words as a row of cards, taking the longest name that fits each time."""
    cards, start = [], 0
    while start < len(words):
        for length in range(_LONGEST_NAME, 0, -1):
            name = words[start : start + length]
            is_wild_then_four = name[-2:] in (["wild", "+4"], ["w", "+4"])
            if not is_wild_then_four and (card := _card_named(" ".join(name))):
                break
        else:
            raise _not_a_card(" ".join(words[start : start + 1 + (words[start] in _COLOR_WORDS)]))
        cards.append(card)
        start += len(name)
    return cards


def _words(text: str) -> list[str]:
    """Split text into lower-case words, without brackets, quotes or joining marks."""
    bare = re.sub(r"""[][()'"]""", " ", text.lower())  # a list may be pasted as it was printed
    # `g-+2` becomes `g+2`. After that, `g-draw_2` becomes `g draw 2`, and `7_blue` becomes `7
    # blue`.
    joined = re.sub(r"(?<=[a-z])[-_:](?=\+)", "", bare)
    return re.sub("(?<=[a-z])[-_:](?=[a-z0-9])|(?<=[0-9])[-_:](?=[a-z])", " ", joined).split()


def _card_named(name: str) -> Card | None:
    """Return the card that has this name, with the color first, or None."""
    for rank, pattern in _RANK_PATTERNS.items():
        found = re.fullmatch(f"(?:({_ANY_COLOR}) ?)?(?:{pattern})", name)
        if found and (found[1] or rank >= Rank.WILD):
            return Card(_COLOR_WORDS.get(found[1], Color.NONE), rank)
    return None


def _not_a_card(text: str) -> InputError:
    return InputError(
        f"{brief(text)} is not a card. Write a color and a rank (red 1, R1, blue skip, "
        "y reverse, g+2), or wild, or +4"
    )
