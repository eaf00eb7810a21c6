"""Printing. Users' text is never read as markup, and control characters never reach the screen."""

import contextlib
import logging
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import Console

    from unolab.experiments.framework.report.parts import Section, Table
    from unolab.experiments.framework.report.result import Result

UNLIMITED = 10_000
ROWS_SHOWN = 60
GAP, LONGEST_KEPT = 3, 15  # between columns; and a longer word is a name, which may be broken


def printable(text: str) -> str:
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: ascii(found.group())[1:-1], text)


def console() -> "Console":
    from rich.console import Console

    # In a pipe or a file nothing is wrapped, so that names can be searched for and copied.
    width = None if sys.stdout.isatty() else UNLIMITED
    return Console(markup=False, highlight=False, emoji=False, width=width)


def say(text: str) -> None:
    """A note or an error, on stderr."""
    print(printable(text), file=sys.stderr, flush=True)


class Notes(logging.Handler):
    """Says each thing once, however many parts of a command come upon it."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        usual = "Note" if record.levelno < logging.WARNING else "Warning"
        text = f"{getattr(record, 'heading', usual)}: {record.getMessage()}"
        if text not in self._said:
            self._said.add(text)
            say(text)


def print_json(value: Any) -> None:
    import json

    print(json.dumps(value, indent=2, allow_nan=False))


def print_text(text: str, style: str = "") -> None:
    console().print(printable(text), style=style)


def print_table(table: "Table", limit: int | None = None) -> None:
    from rich import box
    from rich.table import Column, Table as Grid

    head, *rows = (list(map(printable, row)) for row in (table.columns, *table.rows[:limit]))
    words = [" ".join(column).split() for column in zip(head, *rows, strict=True)]
    needs = [min(max(map(len, each), default=0), LONGEST_KEPT) for each in words]
    widths = [max(map(len, column)) for column in zip(head, *rows, strict=True)]
    for number, part in enumerate(_parts(needs, widths, console().width)):
        columns = [Column(head[index], overflow="fold") for index in part]
        grid = Grid(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for row in rows:
            grid.add_row(*(row[index] for index in part))
        if number:
            print()
        console().print(grid)
    if limit and len(table.rows) > limit:
        print_text(f"... and {len(table.rows) - limit:,} more rows, in the report", "dim")


def _parts(needs: list[int], widths: list[int], width: int) -> list[list[int]]:
    """Groups of columns that fit with no number broken. Each begins with the first column."""
    parts = [[0]]
    for index in range(1, len(needs)):
        wider = [*parts[-1], index]
        # rich narrows the widest columns to one width, which has to hold the longest word.
        least = max(needs[each] for each in wider)
        if len(wider) > 2 and sum(min(widths[each], least) + GAP for each in wider) > width + GAP:
            parts.append([0])
        parts[-1].append(index)
    return parts


def print_section(section: "Section", limit: int | None = None) -> None:
    print_text(section.title, "bold")
    if section.text:
        print_text(section.text)
    if section.table:
        print_table(section.table, limit)
    print()


def print_result(result: "Result[Any]", as_json: bool, folder: Path | None = None) -> None:
    """The brief sections, and then the finding, which so stays on screen."""
    if as_json:
        print_json(result.summary)
        return
    for section in result.sections():
        if section.brief:
            print_section(section, ROWS_SHOWN if folder else None)
    print_text(result.headline, "bold")
    if folder:
        print_text(f"Report: {folder / 'report.html'}")


@contextlib.contextmanager
def working() -> Iterator[Callable[[str, int, int], None] | None]:
    """A progress bar on a terminal. What strategies print meanwhile stays out of the results."""
    with contextlib.redirect_stdout(sys.stderr):
        if not sys.stderr.isatty():
            yield None
            return
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, refresh_per_second=5) as bar:
            task = bar.add_task("Getting ready", total=None)

            def advance(label: str, done: int, total: int) -> None:
                if done < bar.tasks[0].completed or total != bar.tasks[0].total:
                    bar.reset(task, total=total)
                bar.update(task, description=escape(printable(label)), completed=done)

            yield advance
