"""Fit users' text into a figure: measure it, wrap it, and find fonts that have its letters."""

import contextlib
import logging
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from matplotlib import font_manager, rcParams
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

log = logging.getLogger(__name__)

LINE = 1.25  # This is the step from one line to the next, in sizes of the text.
MOST_LINES = 3  # A name may take so many.
ELLIPSIS, BOX = "\N{HORIZONTAL ELLIPSIS}", "\N{WHITE SQUARE}"
# Each pattern splits a text where a line may end. The coarsest is the best place.
BREAKS = [re.compile(f"[^{ends}]*[{ends}]+|[^{ends}]+") for ends in (" ", " :,;/", " :,;/_-")]
WORDS, LETTERS = BREAKS[-1], re.compile(".")

_missing: set[str] = set()  # These are the letters met so far that no font has.


class Lettering:
    """The text of one figure, at one size. All lengths are in points.

    Text must pass through `fit` before it is drawn with the keywords in `font`, which has by then
    gained the fonts that the text needs. With `boxes`, a letter that no font has is replaced by a
    box. The user's own figure needs that, since matplotlib would warn of each when it is drawn.
    """

    def __init__(self, size: float, boxes: bool) -> None:
        self.size, self.line, self._boxes = size, LINE * size, boxes
        self._families = list(rcParams["font.family"])
        self._usual = tuple(self._families)

    @property
    def font(self) -> dict[str, Any]:
        """Return the keywords for a `Text`, under which dollar signs stay text."""
        plain = {"parse_math": False, "usetex": False}
        return {"fontsize": self.size, "fontfamily": list(self._families), **plain}

    def width(self, text: str) -> float:
        """Return the width of the longest line. A letter from another font counts as a square."""
        lines = text.split("\n")
        return self.size * max(sum(_advance(self._usual, c) or 1 for c in line) for line in lines)

    def height(self, text: str) -> float:
        """Return the height of all the lines."""
        return self.line * (text.count("\n") + 1)

    def wraps_well(self, name: str, room: float, lines: int = MOST_LINES) -> bool:
        """Return whether the whole name fits in so many lines, with no word broken."""
        is_unbroken = all(self.width(word.rstrip()) <= room for word in WORDS.findall(name))
        return is_unbroken and self._wrap(name, room).count("\n") < lines

    def fit(self, names: Sequence[str], room: float, lines: int = MOST_LINES) -> list[str]:
        """Wrap each name to the width `room`, and shorten those that need too many lines.

        These first lose the words that they all share, which keeps what tells them apart.
        """
        fitted = {name: self._wrap(name, room) for name in names}
        long = {name: WORDS.findall(name) for name in fitted if fitted[name].count("\n") >= lines}
        shared = set.intersection(*map(set, long.values())) if len(long) > 1 else set()
        for name, (first, *rest) in long.items():
            text = first + "".join(ELLIPSIS if word in shared else word for word in rest)
            text = re.sub(f"{ELLIPSIS}+", ELLIPSIS, text).replace("\n", " ")
            fitted[name] = self._shortened(text, room, lines)
        return [fitted[name] for name in names]

    def _wrap(self, text: str, room: float) -> str:
        lines = []
        for given in self._printable(text).split("\n"):
            lines.append("")
            for part in self._parts(given, room, *BREAKS, LETTERS):
                if lines[-1] and self.width((lines[-1] + part).rstrip()) > room:
                    lines.append("")
                lines[-1] += part
        return "\n".join(map(str.rstrip, lines))

    def _parts(self, text: str, room: float, *splits: re.Pattern[str]) -> list[str]:
        """Split a text into parts that each fit the room, by the coarsest pattern that does it."""
        if not splits or self.width(text.rstrip()) <= room:
            return [text]
        coarse = splits[0].findall(text)
        return [part for each in coarse for part in self._parts(each, room, *splits[1:])]

    def _shortened(self, text: str, room: float, lines: int) -> str:
        """Drop the middle of a text until it fits, since the names of a grid differ at the end."""
        wrapped, kept = self._wrap(text, room), min(len(text), int(4 * lines * room / self.size))
        while wrapped.count("\n") >= lines and kept > 2:
            kept = int(0.95 * kept)
            wrapped = self._wrap(f"{text[: kept // 3]}{ELLIPSIS}{text[kept // 3 - kept :]}", room)
        return wrapped

    def _printable(self, text: str) -> str:
        """Replace control characters, and add a font for each letter that the usual one lacks."""
        text = "".join(c if c.isprintable() or c == "\n" else " " for c in text.strip("\n"))
        for letter in dict.fromkeys(text.replace("\n", "")):
            if _advance(self._usual, letter) is not None:
                continue
            if not (family := _family_with(letter)):
                _note_missing(letter)
                text = text.replace(letter, BOX if self._boxes else letter)
            elif family not in self._families:
                self._families.append(family)
        return text


@cache
def _advance(families: tuple[str, ...], letter: str) -> float | None:
    """Return a letter's width in sizes of the text, or None if the first family lacks it."""
    font = get_font(findfont(FontProperties(family=list(families))))
    if not font.get_char_index(ord(letter)):
        return None
    font.set_size(100, 72)
    return float(font.load_char(ord(letter)).linearHoriAdvance) / 65536 / 100


def _family_with(letter: str) -> str | None:
    return next((name for name, letters in _installed() if ord(letter) in letters), None)


@cache
def _installed() -> list[tuple[str, set[int]]]:
    """Return the name and the code points of each upright font, the most suitable first.

    That is sans-serif before serif, then TrueType, since matplotlib embeds other outlines in a PDF
    under the wrong type, and then the font with the most letters.
    """
    known = {font.fname for font in fontManager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - known):  # Its list may be stale.
        with contextlib.suppress(Exception):  # matplotlib too skips a file that it cannot read.
            fontManager.addfont(path)
    files = {
        font.fname: font.name
        for font in reversed(fontManager.ttflist)  # Of a collection, the first face is kept.
        if font.style == "normal" and font.weight in (400, 500, "normal", "regular")
        if not font.name.startswith(("Last Resort", ".", "cm"))  # These have stand-in letters.
    }
    fonts = []
    for path, name in files.items():
        with contextlib.suppress(OSError, RuntimeError), Path(path).open("rb") as file:
            letters = set(get_font(path).get_charmap())
            is_truetype = b"glyf" in file.read(1024)
            fonts.append(("Serif" in name, not is_truetype, -len(letters), name, letters))
    return [font[-2:] for font in sorted(fonts)]


def _note_missing(letter: str) -> None:
    """Log one note, for the first letter that no font has."""
    if not _missing:
        log.warning(
            f"no installed font has {letter!r}, so figures show boxes for such letters. Install "
            "one, such as WenQuanYi Micro Hei for Chinese or Japanese, and draw them again.",
            extra={"heading": "Note"},
        )
    _missing.add(letter)
