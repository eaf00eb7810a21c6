"""Everything that the commands print: text, tables, results, notes and the progress bar.

Results go to stdout, and all else to stderr. Users' text, such as a label, is never read as markup,
and its control characters never reach the screen.
"""

import contextlib
import json
import logging
import re
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.markup import escape
from rich.padding import Padding
from rich.progress import Progress
from rich.table import Column, Table as Grid
from rich.text import Text

if TYPE_CHECKING:
    from unolab.experiments.framework.report.parts import Shown, Table
    from unolab.experiments.framework.report.result import Result

FAILED = 1  # the exit status when a check or a claim fails
PIPE_WIDTH = 10_000  # Output that goes to no terminal is this wide, so that nothing is wrapped.
ROWS_SHOWN = 60  # A table is cut to so many rows if the report has it whole.
GAP = 3  # The characters between two columns.
LONGEST_NUMBER = 15  # A longer word is a name, which may be broken across lines.
CARD_STYLES = {
    "red": "red",
    "yellow": "yellow",
    "green": "green",
    "blue": "bright_blue",
    "wild": "magenta",
}
# This matches what may follow a color in a card's name, as in "red 5" or "wild draw four".
RANK = r"( (\d|skip|reverse|draw two|draw four))?"

_bars: list[Progress] = []  # This has the latest progress bar, once there has been one.


def printable(text: str) -> str:
    """Replace control characters, apart from tabs and line breaks, with their escapes."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: ascii(found.group())[1:-1], text)


def console() -> Console:
    """Return a console for stdout that takes all text literally."""
    # In a pipe or a file nothing is wrapped, so that names can be searched for and copied.
    width = None if sys.stdout.isatty() else PIPE_WIDTH
    return Console(markup=False, highlight=False, emoji=False, width=width)


def say(text: str) -> None:
    """Print a note or an error on stderr."""
    print(printable(text), file=sys.stderr, flush=True)


class Notes(logging.Handler):
    """Prints the messages of the `unolab` logger, each only once however often it is logged."""

    def __init__(self) -> None:
        """Begin with nothing said."""
        super().__init__()
        self._say_once = cache(say)

    def emit(self, record: logging.LogRecord) -> None:
        """Print a message as a note or a warning, or under the record's own `heading`."""
        if hasattr(record, "needs_terminal"):
            for bar in _bars:
                bar.stop()
        usual = "Note" if record.levelno < logging.WARNING else "Warning"
        self._say_once(f"{getattr(record, 'heading', usual)}: {record.getMessage()}")


def print_json(value: Any) -> None:
    """Print a value as strict JSON."""
    print(json.dumps(value, indent=2, allow_nan=False))


def print_text(text: str, style: str = "") -> None:
    """Print plain text in one of rich's styles."""
    console().print(printable(text), style=style)


def print_entry(name: str, details: str, description: str) -> None:
    """Print a name, and indented below it a description and any details."""
    print_text(name, "bold")
    for text, style in ((description, ""), (details, "dim")):
        if text:
            console().print(Padding.indent(Text(printable(text), style), 4))


def print_cards(text: str) -> None:
    """Print text with cards and colors in their own color, but not the `wild` of `wild-saver`."""
    colored = Text(printable(text))
    for word, style in CARD_STYLES.items():
        colored.highlight_regex(rf"(?<![\w-]){word}{RANK}(?![\w-])", style)
    console().print(colored)


def print_table(table: "Table", limit: int | None = None) -> None:
    """Print up to `limit` rows. A table that is too wide is split, so that no number breaks."""
    head, *rows = (list(map(printable, row)) for row in (table.columns, *table.rows[:limit]))
    widths = [max(map(len, column)) for column in zip(head, *rows, strict=True)]
    for number, part in enumerate(_column_groups(widths, console().width)):
        columns = [Column(head[index], overflow="fold") for index in part]
        grid = Grid(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for row in rows:
            grid.add_row(*(row[index] for index in part))
        if number:
            print()
        console().print(grid)
    if limit and len(table.rows) > limit:
        print_text(f"... and {len(table.rows) - limit:,} more rows, in the report", "dim")


def _column_groups(widths: list[int], room: int) -> list[list[int]]:
    """Split the columns' indexes into groups that fit the `room`. Each begins with column 0.

    `widths` has each column's longest cell. rich narrows the widest columns first, so no number
    breaks as long as the group would fit with all its columns cut to `LONGEST_NUMBER`.
    """
    parts = [[0]]
    for index in range(1, len(widths)):
        wider = [*parts[-1], index]
        needed = sum(min(widths[each], LONGEST_NUMBER) + GAP for each in wider) - GAP
        if len(wider) > 2 and needed > room:
            parts.append([0])
        parts[-1].append(index)
    return parts


def print_shown(shown: "Shown", limit: int | None = None) -> None:
    """Print an answer's sections, with up to `limit` rows of each table, and then its headline."""
    for section in shown.sections:
        if section.title:
            print_text(section.title, "bold")
        if section.text:
            print_text(section.text)
        if section.command:
            print(printable(section.command))
        if section.table:
            print_table(section.table, limit)
        print()
    print_text(shown.headline, "bold")


def print_result(result: "Result[Any]", as_json: bool, folder: Path | str | None = None) -> None:
    """Print a result's brief sections, and last its headline, so that it stays on the screen."""
    from unolab.experiments.framework.report.parts import Shown

    if as_json:
        print_json(result.summary)
        return
    # Examples to paste come first, so that they do not push a table off the screen.
    brief = [section for section in result.sections() if section.brief]
    brief.sort(key=lambda section: not section.command)
    print_shown(Shown(result.headline, brief), ROWS_SHOWN if folder else None)
    if folder:
        print_text(f"Report: {Path(folder, 'report.html')}")


@contextlib.contextmanager
def working() -> Iterator[Callable[[str, int, int], None] | None]:
    """Show a progress bar if stderr is a terminal, and yield the function that advances it.

    What strategies print meanwhile goes to stderr, so that it cannot mix with the results.
    """
    with contextlib.redirect_stdout(sys.stderr):
        if not sys.stderr.isatty():
            yield None
            return
        with Progress(console=Console(stderr=True), transient=True, refresh_per_second=5) as bar:
            _bars[:] = [bar]
            task = bar.add_task("Getting ready", total=None)

            def advance(label: str, done: int, total: int) -> None:
                if done < bar.tasks[0].completed or total != bar.tasks[0].total:
                    bar.reset(task, total=total)
                bar.update(task, description=escape(printable(label)), completed=done)

            yield advance
