"""What a report is made of. The terminal, the page and a notebook all show these."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Table(NamedTuple):
    """Cells as they are shown: plain text."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


class Chart(NamedTuple):
    name: str  # of its files, and for `Result.plot`
    draw: "Callable[[], Figure]"
    caption: str = ""


@dataclass(frozen=True)
class Section:
    """A part of the report, in plain text. The terminal shows those marked `brief` too."""

    title: str
    text: str = ""
    table: Table | None = None
    charts: Sequence[Chart] = ()
    brief: bool = False
