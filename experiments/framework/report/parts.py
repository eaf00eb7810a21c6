"""The parts that a report is made of, and their form as HTML.

A result describes itself once, as a headline and a list of `Section`s of plain text. The terminal,
`report.html` and a notebook all show that same description. Values that are no `Result`, such as a
game or a certificate, use the same parts in a notebook, through `shows`.
"""

from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, NamedTuple, ParamSpec, TypeVar

import jinja2

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from unolab.experiments.framework.report.drawing.sheet import Sheet

Summary = dict[str, Any]  # What `--json` prints, or some of its keys.
Row = dict[str, Any]  # A row of a frame, by the names of its columns.

Data = ParamSpec("Data")
Describe = TypeVar("Describe", bound="Callable[[Any], Shown]")

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True
)


class Table(NamedTuple):
    """A table whose headings and cells are plain text, as it is shown."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]

    def __bool__(self) -> bool:
        """Return whether there is a row. A section shows no table that has none."""
        return len(self.rows) > 0


class Link(str):
    """A table's cell that holds the path of a file in the result folder. The page links to it."""

    is_link = True


class Chart(NamedTuple):
    """A figure that is drawn only when it is asked for.

    `name` names its files, and selects it in `Result.plot`. `draw` returns a matplotlib figure, and
    is given the `ax` and `top` of `plot` if it has such arguments. `options` names any further
    keyword arguments that `plot` may pass on. If the chart is `wide` and `draw` has the argument
    `on_page`, the report draws it a second time, at the width of its page.
    """

    name: str
    draw: "Callable[[], Figure]"
    caption: str = ""
    options: Sequence[str] = ()
    wide: bool = True


@dataclass(frozen=True)
class Section:
    """A part of a report. The terminal and a notebook show only those that are `brief`.

    `command` is a line to paste into a shell, so it is never wrapped.
    """

    title: str
    text: str = ""
    table: Table | None = None
    charts: Sequence[Chart] = ()
    brief: bool = False
    command: str = ""


class Shown(NamedTuple):
    """What a notebook shows of a value. In plain text or in a list, only the headline appears."""

    headline: str
    sections: Sequence[Section] = ()


def table(columns: Sequence[str], rows: Sequence[Sequence[str]], title: str = "") -> Section:
    """Return a section that holds only a table."""
    return Section(title, table=Table(columns, rows))


def drawing(
    paint: "Callable[Concatenate[Sheet, Data], object]", *data: Data.args, **more: Data.kwargs
) -> "Callable[..., Figure]":
    """Return a chart's `draw`, which calls `paint(sheet, *data, **more)` on a new `Sheet`.

    matplotlib is loaded only when the chart is drawn. A chart's `options` go to `paint` too.
    """

    def draw(
        ax: "Axes | None" = None, top: int | None = None, on_page: bool = False, **options: Any
    ) -> "Figure":
        from unolab.experiments.framework.report.drawing.sheet import Sheet

        sheet = Sheet(ax, top, on_page)
        partial(paint, **options)(sheet, *data, **more)
        return sheet.finish()

    return draw


def shows(kind: Any) -> Callable[[Describe], Describe]:
    """Decorate a function that describes values of the class `kind`, so that notebooks use it.

    The hooks are set on the class, and its `repr` stays as it is. A base class would not do: named
    tuples take none, and IPython prefers a dataclass's own `repr` to an inherited hook.
    """

    def attach(describe: Describe) -> Describe:
        kind._repr_html_ = lambda value: to_html(**describe(value)._asdict(), fragment=True)
        kind._repr_pretty_ = lambda value, printer, _: printer.text(describe(value).headline)
        return describe

    return attach


def to_html(**contents: Any) -> str:
    """Fill in `report.html.j2`, which lists the contents that it takes. All text is escaped."""
    return TEMPLATES.get_template("report.html.j2").render(contents, base64=b64encode)
