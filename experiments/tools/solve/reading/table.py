"""What the stages hand on: the user's choices, a table's numbers, and the win rates they mean."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from unolab.engine.compiled.arrays import Floats
from unolab.engine.errors import InputError, unknown

MAX_STRATEGIES = 1000
LAYOUTS = {
    "named": "a matrix with a header",
    "row-names": "a matrix with row names only",
    "column-names": "a matrix with column names only",
    "no-names": "a matrix with no names",
    "pairs": "a row per pair",
}
WHOLES = {"fractions": 1.0, "percent": 100.0, "payoffs": 0.0}  # what a pair adds up to

Reading = TypeVar("Reading")


class NoTable(InputError):
    """Nothing here looks like a table, not even a damaged one."""


class Unclear(InputError):
    """It can be read, but in two ways. No less likely reading may take its place."""


@dataclass(frozen=True)
class Choices:
    average: bool = False
    unplayed: float | None = None
    values: str | None = None
    layout: str | None = None
    column: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.layout not in (None, *LAYOUTS):
            raise unknown("layout", self.layout, LAYOUTS)
        if self.values not in (None, "counts") and self.whole is None:
            raise unknown("values", self.values, [*WHOLES, "out-of-10", "counts"])
        rate = self.unplayed
        if rate is not None and not (isinstance(rate, int | float) and 0 <= rate <= 1):
            raise InputError(f"--unplayed is a win rate from 0 to 1, such as 0.5, not {rate!r}")

    @property
    def whole(self) -> float | None:
        name = str(self.values)
        games = name.removeprefix("out-of-")
        if games != name and games.isdecimal() and len(games) < 10 and int(games):
            return float(games)
        return WHOLES.get(name)


@dataclass(frozen=True)
class Table:
    """Numbers as they were written, before it is known what they are out of."""

    names: list[str]
    numbers: Floats  # [row, column]; NaN where there is none
    how: list[str]  # the layout, and whatever else was decided, in words
    place: Callable[[int, int], str]  # of a cell, for messages
    wholes: tuple[float, ...] | None = None  # if the file hints at what a pair adds up to
    draws: Floats | None = None  # with these, the numbers are counts of wins


def require_size(strategies: int) -> None:
    if not 1 <= strategies <= MAX_STRATEGIES:
        raise InputError(
            f"a matrix has from 1 to {MAX_STRATEGIES:,} strategies, not {strategies:,}"
        )


def only(readings: Mapping[str, Reading]) -> Reading:
    """The one reading. Each is listed under its words and the flag that chooses it."""
    if len(readings) > 1:
        raise Unclear(f"this can be read {', or '.join(readings)}. Choose with the flag")
    return next(iter(readings.values()))
