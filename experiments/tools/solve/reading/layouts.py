"""Where the matrix lies among titles and notes, and which names it has."""

from collections.abc import Callable
from itertools import dropwhile, takewhile

from unolab.engine.errors import InputError
from unolab.experiments.tools.solve.reading.cells import (
    Line,
    Sheet,
    is_number,
    is_text,
    key,
    number,
)
from unolab.experiments.tools.solve.reading.grid import Grid
from unolab.experiments.tools.solve.reading.headed import (
    abbreviates,
    headed,
)
from unolab.experiments.tools.solve.reading.table import (
    MAX_STRATEGIES,
    NoTable,
)
from unolab.experiments.tools.solve.reading.unheaded import (
    is_row,
    reach,
    title_of,
    under_names,
    unheaded,
)

TOP = 50  # lines, among which the header stands
LONGEST = 3 * MAX_STRATEGIES  # lines of a matrix, with its notes
NAME_PLACES = range(3)  # ranks may stand before the names


def grids(sheet: Sheet, wanted: str | None) -> dict[str, Callable[[], Grid]]:
    """The layouts that the cells suggest, likeliest first.

    The looks decide, and not what happens to work: a damaged header must not pass for a title.
    """
    lines = sheet.lines
    full = [index for index, line in enumerate(lines[:TOP]) if is_row(line)]
    plain = plain_header(lines)
    header = _naming_header(lines, 1 + (len(full) > 1)) if plain is None else (plain, 0)
    if not full and not header:
        raise NoTable("expected a row of names, and under it a named row for each strategy")
    first = full[0] if full else 0
    above = next((i for i in reversed(range(first)) if _is_words(lines[i])), None)
    is_bare = bool(full) and not any(is_text(lines[index].cells[0]) for index in full[:2])
    is_bare = is_bare and not is_text(lines[full[-1]].cell(1))
    header = header or _other_header(sheet, first, above)

    found = {
        "named": lambda: _named(lines, *(header or (first if above is None else above, 0))),
        "row-names": lambda: unheaded(lines, 1),
        "column-names": lambda: under_names(lines, first if above is None else above),
        "no-names": lambda: unheaded(lines, 0),
    }
    if wanted:
        likely = [wanted]
    elif header:
        is_numbers = not any(map(is_text, lines[header[0]].cells)) and lines[header[0]].cells[0]
        likely = ["named"] + ["no-names", "column-names"] * bool(is_bare and is_numbers)
    elif not is_bare:
        likely = ["row-names"]
    elif above is not None and _could_name(lines[above], lines[above + 1 :]):
        is_distinct = len(set(lines[above].cells)) == len(lines[above].cells)
        likely = ["column-names"] + ["no-names"] * (sheet.spaced and is_distinct)
    else:
        cells = lines[first].cells
        could_head = _is_numbering(cells) or any(number(cell) > 100 for cell in cells)
        could_name = all(lines[index].cells[0].isdecimal() for index in full)
        could_name &= lines[first - 1].cells != cells[-1:]  # the diagonal of a lower half
        must_name = could_name and any(number(lines[index].cells[0]) > 100 for index in full)
        likely = (
            ["no-names"] * (not must_name)
            + ["row-names"] * could_name
            + ["column-names"] * could_head
        )
        above = None
    return {layout: found[layout] for layout in likely}


def plain_header(lines: list[Line]) -> int | None:
    """The line that names each row under it, and nothing else. It leaves no other reading."""
    rows = [(key(line.cells[0]), any(map(is_number, line.cells[1:]))) for line in lines[:LONGEST]]
    for index, header in enumerate(lines[:TOP]):
        known = [key(cell) for cell in header.cells if cell]
        below = zip(lines[index + 1 :], rows[index + 1 :], strict=False)
        names = [
            name
            for line, (name, has_numbers) in below
            if (has_numbers or name in known) and line.cells != header.cells
        ]
        if names and sorted(names) in (sorted(known), sorted(known[bool(header.cells[0]) :])):
            return None if _is_tail(lines, index, len(names)) else index
    return None


def _is_tail(lines: list[Line], header: int, rows: int) -> bool:
    """The last lines of a larger table may look like a small one, by chance."""
    cells = lines[header].cells
    if rows > 1 and not any(map(is_number, cells)):
        return False
    return any(
        not {*line.cells}.isdisjoint(filter(None, cells)) or (rows == 1 and is_row(line))
        for line in lines[:header]
        if rows == 1 or (len(line.cells) == len(cells) and not is_text(line.cells[0]))
    )


def _is_words(line: Line) -> bool:
    """A name and a remark are not enough."""
    return sum(map(is_text, line.cells[1:])) >= min(2, len(line.cells) - 1) > 0


def _naming_header(lines: list[Line], least: int) -> tuple[int, int] | None:
    """The line that names the most rows, and the place of their names."""
    best, found = least - 1, None
    for at in NAME_PLACES:
        labels = [line.cell(at) if not at or is_text(line.cell(at)) else "" for line in lines]
        last = {key(label): index for index, label in enumerate(labels) if label}
        for index, line in enumerate(lines[:TOP]):
            cells = line.cells[at + 1 :]
            named = {name for name in map(key, cells) if last.get(name, 0) > index}
            values = [cell for cell in cells if cell and not is_text(cell)]
            # A row of values may hold some names by chance, but not one in each of its cells.
            is_header = len(named) == len(values) and all(map(is_number, values))
            if len(named) > max(best, bool(at)) and (is_header or any(map(is_text, named))):
                best, found = len(named), (index, at)
    return found


def _other_header(sheet: Sheet, first: int, above: int | None) -> tuple[int, int] | None:
    """Numbers or short names, over rows that have names of their own."""
    lines = sheet.lines
    rows = [line for line in lines[first : first + TOP] if is_row(line)]
    at = next((at for at in NAME_PLACES if rows and is_text(rows[-1].cell(at))), None)
    if at is None:
        return None
    headings = [] if above is None else lines[above].cells
    short = sum(any(abbreviates(h, row.cell(at)) for row in rows) for h in headings[:TOP])
    if above is not None and short >= max(2, min(len(rows), len(headings)) - 1):
        return above, at
    cells = lines[first].cells
    numbers = list(takewhile(is_number, dropwhile(is_text, cells[at + 1 :])))
    if _is_numbering(numbers) and len(numbers) == sum(map(is_number, cells[at + 1 :])):
        return first, at
    is_wide = len(headings) >= max(reach(row, at + 1) for row in rows) and not sheet.spaced
    return (above, at) if above is not None and is_wide and not _is_prose(headings) else None


def _is_numbering(cells: list[str]) -> bool:
    steps = {number(cell) - place for place, cell in enumerate(cells)}
    return len(cells) > 1 and steps in ({0}, {1})


def _is_prose(cells: list[str]) -> bool:
    is_sentence = cells[0][:1].isupper() and cells[1][:1].islower() and " " in cells[0] + cells[1]
    return is_sentence or cells[0].startswith("#") or any(cell.endswith(":") for cell in cells)


def _could_name(line: Line, below: list[Line]) -> bool:
    size = max(reach(row, 0) for row in below[:TOP] + below[-TOP:])
    is_title = _is_prose(line.cells) or any(map(is_number, line.cells))
    is_title = is_title or (line.cells[0][:1].isupper() and all(map(str.islower, line.cells[1:])))
    return len(line.cells) - size in (0, 1, 2) and all(line.cells) and not is_title


def _named(lines: list[Line], header: int, at: int) -> Grid:
    grid = headed(lines[header], lines[header + 1 :], at)
    if len(grid.rows) == 1 and plain_header(lines) != header:
        raise InputError(f"{lines[header].place} does not fit the lines around it")
    return grid._replace(title=title_of(lines[:header], *lines[header].cells[: at + 1]))
