"""Helpers for text: reading the files that people save, and wording lists, counts and bounds."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from unolab.engine.cards import Card, Color
from unolab.engine.errors import InputError

# The first that fits is taken. Left to its own ranking, charset-normalizer misreads short files:
# Windows-1252 as other encodings, and UTF-8 with a few symbols as Windows-1252.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
MAX_LISTED = 4  # A long list names so many items, and counts the rest.


def read_text(path: Path, max_bytes: int) -> str:
    """Return the text of a file that a user has saved, unless it is larger than `max_bytes`."""
    return decoded(read_bytes(path, max_bytes), str(path))


def read_bytes(path: Path, max_bytes: int) -> bytes:
    """Return the bytes of a user's file, unless there are more than `max_bytes`."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > max_bytes:
        raise InputError(f"{path} is larger than the limit of {max_bytes:,} bytes")
    return data


def decoded(data: bytes, subject: str) -> str:
    """Return bytes as text whose lines end in a line feed. A refusal begins with `subject`."""
    from charset_normalizer import from_bytes

    readings = from_bytes(
        data, preemptive_behaviour=False, cp_isolation=ENCODINGS, threshold=math.inf
    )
    found = min(readings, key=lambda each: ENCODINGS.index(each.encoding), default=None)
    if found is None or "\0" in (text := str(found)):
        raise InputError(
            f"{subject} is not a text file in UTF-8, Windows-1252, or UTF-16 with a byte-order mark"
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def listed(words: Sequence[str], last: str = "and") -> str:
    """Join words as `a, b and c`. A long list ends with the number of those left out."""
    if len(words) > MAX_LISTED + 1:
        words = [*words[:MAX_LISTED], f"{len(words) - MAX_LISTED} more"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str, plural: str = "") -> str:
    """Return a count with its noun, as in `1 round` or `2,000 rounds`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def mixture(weights: Mapping[str, float], style: str = ".1%") -> str:
    """Put weights into words, as `60.0% a and 40.0% b`. A single name gets no weight."""
    if len(weights) == 1:
        return next(iter(weights))
    return listed([f"{weight:{style}} {name}" for name, weight in weights.items()])


def top_in_words(top: str, color: str) -> str:
    """Return the top card's name. A wild is followed by the color that was named for it."""
    return f"{top} ({color})" if top.startswith("wild") and color != "none" else top


def position_in_words(round_of_game: int, turn: int, top: Card, color: Color, hand: Any) -> str:
    """Say when a decision was made, and on which cards. The game's rounds are counted from 0."""
    when = f"turn {turn} of round {round_of_game + 1}" if round_of_game else f"turn {turn}"
    shown = top_in_words(str(top), color.name.lower())
    return f"At {when}, on {shown}, holding {', '.join(map(str, hand))}"


def needs_extra(what: str, extra: str, packages: str) -> str:
    """Return the message that says how to install the optional packages that `what` needs."""
    return (
        f"{what} needs the extra `{extra}`. Install it with `pip install '.[{extra}]'` in a clone "
        f"of unolab, or with `pip install {packages}`"
    )


def one_line(text: str) -> str:
    """Return the text with each run of spaces and unprintable characters as one space."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def at_most(share: float) -> str:
    """Format an upper bound as a percentage, rounded up so that it is still a bound.

    So 0.0004321 gives `0.044%`. The inner `round` keeps a float's last digit from raising it.
    """
    return f"{math.ceil(round(share * 1e5, 6)) / 1e5:z.3%}"


def spreadsheet_safe(cell: object) -> object:
    """Put an apostrophe before text such as `=1+1`, which a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def from_spreadsheet_safe(cell: str) -> str:
    """Remove the apostrophe that `spreadsheet_safe` has added, if there is one."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell
