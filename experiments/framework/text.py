"""Text files as people save them, lists in a sentence, and text that must stay text."""

import codecs
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from unolab.engine.errors import InputError

BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
MAX_LISTED = 4


def read_text(path: Path, max_bytes: int) -> str:
    """A file in UTF-8, UTF-16 or Windows-1252, with any line ends made `\\n`."""
    try:
        with path.open("rb") as file:
            raw = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(raw) > max_bytes:
        raise InputError(f"{path} is larger than the limit of {max_bytes:,} bytes")
    for encoding in _likely_encodings(raw):
        try:
            text = raw.decode(encoding)
        except UnicodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise InputError(f"{path} is not a text file")


def _likely_encodings(raw: bytes) -> list[str]:
    for mark, encoding in BYTE_ORDER_MARKS:
        if raw.startswith(mark):
            return [encoding]
    if b"\0" in raw[:2]:
        return ["utf-16-be" if raw[0] == 0 else "utf-16-le"]
    return ["utf-8", "cp1252"]


def listed(words: Sequence[str], last: str = "and") -> str:
    """`a, b and c`, cut short if there are many."""
    if len(words) > MAX_LISTED + 1:
        words = [*words[:MAX_LISTED], f"{len(words) - MAX_LISTED} more"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def mixture(weights: Mapping[str, float], style: str = ".1%") -> str:
    """`60.0% a and 40.0% b`; of one name, that alone."""
    return listed([f"{weights[name]:{style}} " * (len(weights) > 1) + name for name in weights])


def needs_extra(what: str, extra: str, packages: str) -> str:
    return (
        f"{what} needs the extra `{extra}`. Install it with `pip install '.[{extra}]'` in a clone "
        f"of unolab, or with `pip install {packages}`"
    )


def one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def at_most(share: float) -> str:
    """An upper bound as a percentage, which rounding must not lower."""
    return f"{math.ceil(round(share * 1e5, 6)) / 1e5:z.3%}"


def spreadsheet_safe(cell: object) -> object:
    """A spreadsheet would run text such as `=1+1`, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def from_spreadsheet_safe(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell
