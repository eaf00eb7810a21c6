"""How a notebook shows what is not a `Result`: in the parts of a report. `repr` stays as it is."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from unolab.experiments.framework.report.parts import Section, Table

Kind = TypeVar("Kind")
Describe = Callable[[Kind], "Shown"]


class Shown(NamedTuple):
    headline: str  # all that there is in plain text, and for an item of a list
    sections: Sequence[Section] = ()

    def warnings(self) -> list[str]:
        return []


def shows(kind: type[Kind]) -> Callable[[Describe[Kind]], Describe[Kind]]:
    """Decorates the function that describes a `kind` of value.

    A base class would not do: named tuples take none, and IPython prefers a dataclass's own `repr`.
    """

    def attach(describe: Describe[Kind]) -> Describe[Kind]:
        def html(value: Kind) -> str:
            from unolab.experiments.framework.report.page import notebook_html

            shown = describe(value)
            return notebook_html(shown, shown.sections, folded=False)

        def text(value: Kind, printer: Any, _: bool) -> None:
            printer.text(describe(value).headline)

        shown: Any = kind
        shown._repr_html_, shown._repr_pretty_ = html, text
        return describe

    return attach


def table(columns: Sequence[str], rows: Sequence[Sequence[str]], title: str = "") -> Section:
    return Section(title, table=Table(columns, rows))
