"""Fit users' text into a figure: measure it, wrap it, and find fonts that have its letters."""

import contextlib
import logging
import re
import textwrap
from collections.abc import Container, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from matplotlib import font_manager, rcParams
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.textpath import text_to_path

log = logging.getLogger(__name__)

LINE = 1.25  # This is the step from one line to the next, as a multiple of the font size.
MOST_LINES = 3  # A name is shortened if it would take more lines than this.
ELLIPSIS, BOX = "\N{HORIZONTAL ELLIPSIS}", "\N{WHITE SQUARE}"
# A word keeps the punctuation that follows it, so `my-bot:x=2` is `my-`, `bot:` and `x=2`.
WORDS = re.compile("[^ :,;/_-]*[ :,;/_-]+|.+")


class _NameWrapper(textwrap.TextWrapper):
    """A wrapper that also breaks a line after punctuation, as in `hoarder:danger=2`."""

    wordsep_re = re.compile("( +|(?<=[:,;/-]))")


class Lettering:
    """The text of one figure, at one size. All lengths are in points.

    Users' text must pass through `fit` before it is measured or drawn.

    Attributes
    ----------
    size, line
        The size of the text, and the height of a line.
    font
        The keywords for a `Text`, under which dollar signs stay text. `fit` adds the font families
        that matplotlib must fall back on.
    """

    def __init__(self, size: float) -> None:
        self.size, self.line = size, LINE * size
        self._families = list(rcParams["font.family"])
        self._widths: dict[str, float] = {}
        self.font: dict[str, Any] = {
            "fontsize": size,
            "fontfamily": self._families,
            "parse_math": False,
            "usetex": False,
        }

    def width(self, text: str) -> float:
        """Return the width of the longest line."""
        if text not in self._widths:  # Labels are measured again whenever ticks are placed.
            font = FontProperties(family=self._families, size=self.size)
            measure = text_to_path.get_text_width_height_descent
            self._widths[text] = max(measure(line, font, False)[0] for line in text.split("\n"))
        return self._widths[text]

    def height(self, text: str) -> float:
        """Return the height of all the lines."""
        return self.line * (text.count("\n") + 1)

    def fit(self, names: Sequence[str], room: float, lines: int = MOST_LINES) -> list[str]:
        """Wrap each name to the width `room`, and shorten those that need too many lines.

        Long names with the same first word lose the other words that they all share, which keeps
        what tells them apart. If that is not enough, a name loses its middle, since names with
        parameters differ at the end. An ellipsis marks each cut.
        """
        names = list(map(self._drawable, names))
        fitted = {name: self._wrap(name, room) for name in names}
        long = {name: WORDS.findall(name) for name in fitted if fitted[name].count("\n") >= lines}
        for name, (first, *rest) in long.items():
            alike = [set(words) for words in long.values() if words[0] == first]
            shared = set.intersection(*alike) if len(alike) > 1 else set()
            text = first + "".join(ELLIPSIS if word in shared else word for word in rest)
            text = re.sub(f"{ELLIPSIS}+", ELLIPSIS, text).replace("\n", " ")
            while (wrapped := self._wrap(text, room)).count("\n") >= lines:
                cut = len(text) // 3
                text = text[:cut] + ELLIPSIS + text[cut + cut // 4 + 2 :]
            fitted[name] = wrapped
        return [fitted[name] for name in names]

    def _wrap(self, text: str, room: float) -> str:
        """Wrap a text to ever fewer letters a line, until it is no wider than the room."""
        wrapped = text
        while (width := self.width(wrapped)) > room:
            letters = max(map(len, wrapped.split("\n")))
            if letters == 1:
                break
            wrapper = _NameWrapper(int(letters * room / width) or 1)
            wrapped = "\n".join(map(wrapper.fill, text.split("\n")))
        return wrapped

    def _drawable(self, text: str) -> str:
        """Return the text with spaces for control characters, and boxes for what no font has."""
        usual = get_font(findfont(FontProperties(family=self._families)))
        for letter in dict.fromkeys(text.replace("\n", "")):
            if not letter.isprintable():
                text = text.replace(letter, " ")
            elif not usual.get_char_index(ord(letter)):
                family = next((name for name, has in _installed() if ord(letter) in has), None)
                if family is None:
                    _note_missing_letters()
                    text = text.replace(letter, BOX)
                    family = "DejaVu Sans"  # This comes with matplotlib, and has the box.
                if family not in self._families:
                    self._families.append(family)
        return text.strip("\n")


@cache
def _installed() -> list[tuple[str, Container[int]]]:
    """Return the family and the code points of each upright font, the most suitable first.

    That is sans-serif before serif, then TrueType, since matplotlib embeds other outlines in a PDF
    under the wrong type, and then the font with the most letters.
    """
    fonts = {}
    # matplotlib's own list may be stale. Like matplotlib, this skips a file that it cannot read.
    for path in sorted({*font_manager.findSystemFonts(), *(f.fname for f in fontManager.ttflist)}):
        with contextlib.suppress(Exception), Path(path).open("rb") as file:
            # A TrueType file lists the table `glyf` in its first bytes.
            font, is_truetype = get_font(path), b"glyf" in file.read(1024)
            name, letters = font.family_name, font.get_charmap()
            # Last Resort, the system's hidden fonts and TeX's `cm` have stand-ins for letters.
            if not re.search(r"Bold|Italic|Oblique|Last ?Resort|^\.|^cm", font.postscript_name):
                fontManager.addfont(path)
                # The key is the font's rank, in the order that the docstring gives.
                fonts["Serif" in name, not is_truetype, -len(letters), name] = name, letters
    return [fonts[rank] for rank in sorted(fonts)]


@cache
def _note_missing_letters() -> None:
    """Log the note on letters that no font has. The cache makes it appear only once."""
    log.warning(
        "no installed font has all the letters of a name, so figures show boxes for some. Install "
        "one, such as WenQuanYi Micro Hei for Chinese or Japanese, and draw them again.",
        extra={"heading": "Note"},
    )
