"""Users' text in a figure: in a font that has its letters, and in the room that there is."""

import contextlib
import logging
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from matplotlib import font_manager, rcParams
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

log = logging.getLogger(__name__)

LINE = 1.25  # from one line to the next, in sizes of the text
MOST_LINES = 3  # of a name
CUT, BOX = "\N{HORIZONTAL ELLIPSIS}", "\N{WHITE SQUARE}"
# Where a line may end, the best places first.
BREAKS = [re.compile(f"[^{ends}]*[{ends}]+|[^{ends}]+") for ends in (" ", " :,;/", " :,;/_-")]
PIECES, LETTERS = BREAKS[-1], re.compile(".")

_noted: set[str] = set()  # the letters that no font has


class Lettering:
    """With `boxes`, a letter that no font has is replaced, or matplotlib would warn of each."""

    def __init__(self, size: float, boxes: bool) -> None:
        self.size, self.line, self._boxes = size, LINE * size, boxes
        self._families = list(rcParams["font.family"])
        self._first = tuple(self._families)

    @property
    def font(self) -> dict[str, Any]:
        """For any text that `wrap` or `fit` has seen."""
        plain = {"parse_math": False, "usetex": False}
        return {"fontsize": self.size, "fontfamily": list(self._families), **plain}

    def width(self, text: str) -> float:
        lines = text.split("\n")
        return self.size * max(sum(_advance(self._first, c) or 1 for c in line) for line in lines)

    def height(self, text: str) -> float:
        return self.line * (text.count("\n") + 1)

    def wrap(self, text: str, room: float) -> str:
        lines = []
        for given in self._printable(text).split("\n"):
            lines.append("")
            for part in self._parts(given, room, *BREAKS, LETTERS):
                if lines[-1] and self.width((lines[-1] + part).rstrip()) > room:
                    lines.append("")
                lines[-1] += part
        return "\n".join(map(str.rstrip, lines))

    def wraps_well(self, name: str, room: float, lines: int = MOST_LINES) -> bool:
        """Can it be had in full, with no word broken?"""
        widest = max((self.width(piece.rstrip()) for piece in PIECES.findall(name)), default=0)
        return widest <= room and self.wrap(name, room).count("\n") < lines

    def fit(self, names: Sequence[str], room: float, lines: int = MOST_LINES) -> list[str]:
        """Each in so many lines. Those that are too long lose first what they all share."""
        fitted = {name: self.wrap(name, room) for name in names}
        long = [name for name, text in fitted.items() if text.count("\n") >= lines]
        counts = Counter(piece for name in long for piece in set(PIECES.findall(name)))
        shared = {piece for piece, count in counts.items() if count == len(long) > 1}
        for name in long:
            first, *rest = PIECES.findall(name)
            text = first + "".join(CUT if piece in shared else piece for piece in rest)
            fitted[name] = self._cut(re.sub(f"{CUT}+", CUT, text).replace("\n", " "), room, lines)
        return [fitted[name] for name in names]

    def _parts(self, text: str, room: float, *splits: re.Pattern[str]) -> list[str]:
        """Split no finer than it takes."""
        if not splits or self.width(text.rstrip()) <= room:
            return [text]
        coarse = splits[0].findall(text)
        return [part for each in coarse for part in self._parts(each, room, *splits[1:])]

    def _cut(self, text: str, room: float, lines: int) -> str:
        """In the middle, since the names of a grid differ at the end."""
        wrapped, kept = self.wrap(text, room), min(len(text), int(4 * lines * room / self.size))
        while wrapped.count("\n") >= lines and kept > 2:
            kept = int(0.95 * kept)
            wrapped = self.wrap(f"{text[: kept // 3]}{CUT}{text[kept // 3 - kept :]}", room)
        return wrapped

    def _printable(self, text: str) -> str:
        text = "".join(c if c.isprintable() or c == "\n" else " " for c in text.strip("\n"))
        for letter in dict.fromkeys(text.replace("\n", "")):
            if _advance(self._first, letter) is not None:
                continue
            if not (family := _family_with(letter)):
                _note(letter)
                text = text.replace(letter, BOX if self._boxes else letter)
            elif family not in self._families:
                self._families.append(family)
        return text


@cache
def _advance(families: tuple[str, ...], letter: str) -> float | None:
    """In sizes of the text; None if the first font that is there lacks the letter."""
    font = get_font(findfont(FontProperties(family=list(families))))
    if not font.get_char_index(ord(letter)):
        return None
    font.set_size(100, 72)
    return float(font.load_char(ord(letter)).linearHoriAdvance) / 65536 / 100


@cache
def _family_with(letter: str) -> str | None:
    return next((name for name, has in _installed() if ord(letter) in has), None)


@cache
def _installed() -> list[tuple[str, set[int]]]:
    """The upright fonts with their letters: the fullest first, of those that suit a figure best."""
    known = {font.fname for font in fontManager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - known):  # its list may be stale
        with contextlib.suppress(Exception):  # a file that it cannot read, as it would itself
            fontManager.addfont(path)
    files = {
        font.fname: font.name
        for font in reversed(fontManager.ttflist)  # of a collection, the first face
        if font.style == "normal" and font.weight in (400, 500, "normal", "regular")
        if not font.name.startswith(("Last Resort", ".", "cm"))  # these have stand-ins for letters
    }
    fonts = []
    for path, name in files.items():
        with contextlib.suppress(OSError, RuntimeError):
            letters = set(get_font(path).get_charmap())
            fonts.append(("Serif" in name, not _is_truetype(path), -len(letters), name, letters))
    return [font[-2:] for font in sorted(fonts)]


def _is_truetype(path: str) -> bool:
    """matplotlib embeds other outlines in a PDF under the wrong type, of which readers warn."""
    with Path(path).open("rb") as file:
        return b"glyf" in file.read(1024)  # in the list of tables


def _note(letter: str) -> None:
    if not _noted:
        log.warning(
            f"no installed font has {letter!r}, so figures show boxes for such letters. Install "
            "one, such as WenQuanYi Micro Hei for Chinese or Japanese, and draw them again.",
            extra={"heading": "Note"},
        )
    _noted.add(letter)
