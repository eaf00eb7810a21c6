"""What a report is made of. The terminal, the page and a notebook all show these."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Concatenate, NamedTuple, ParamSpec

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from unolab.experiments.framework.report.drawing.sheet import Sheet

Data = ParamSpec("Data")


class Table(NamedTuple):
    """Cells as they are shown: plain text."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


class Chart(NamedTuple):
    name: str  # of its files, and for `Result.plot`
    draw: "Callable[[], Figure]"  # it is given the `ax` and `top` of `plot`, if it takes them
    caption: str = ""


def drawing(
    paint: "Callable[Concatenate[Sheet, Data], None]", *data: Data.args, **more: Data.kwargs
) -> "Callable[..., Figure]":
    """A chart's `draw`, from a function that paints on a sheet. Only drawing loads matplotlib."""

    def draw(ax: "Axes | None" = None, top: int | None = None) -> "Figure":
        from unolab.experiments.framework.report.drawing.sheet import Sheet

        paint(sheet := Sheet(ax, top), *data, **more)
        return sheet.finish()

    return draw


@dataclass(frozen=True)
class Section:
    """A part of the report, in plain text. The terminal shows those marked `brief` too."""

    title: str
    text: str = ""
    table: Table | None = None
    charts: Sequence[Chart] = ()
    brief: bool = False
