"""A matrix whose rows or columns have no names, or neither."""

from itertools import pairwise, takewhile

from unolab.engine.errors import InputError
from unolab.experiments.tools.solve.reading.cells import (
    Line,
    is_gap,
    is_number,
    is_text,
    number,
)
from unolab.experiments.tools.solve.reading.grid import Grid, Row, diagonal, is_steady
from unolab.experiments.tools.solve.reading.headed import (
    is_summary,
    require_distinct,
    rows_of,
)
from unolab.experiments.tools.solve.reading.table import (
    LAYOUTS,
    Unclear,
    require_size,
)

EVEN = (0, 0.5, 5, 50)


def reach(line: Line, start: int) -> int:
    """How far the values reach, before any remark."""
    values = takewhile(lambda cell: not is_text(cell), line.cells[start:])
    return max((place for place, cell in enumerate(values, 1) if cell), default=0)


def is_row(line: Line) -> bool:
    """A title may hold a year, but seldom more values than words."""
    cells = [cell for cell in line.cells[:8] + line.cells[8:][-8:] if cell]
    values = [not is_text(cell) for cell in cells]
    has_two = any(map(all, pairwise(values)))
    return any(map(is_number, cells)) and (has_two or "" in line.cells) and cells[0][0] != "#"


def title_of(lines: list[Line], *more: str) -> str:
    return " ".join([*(cell for line in lines for cell in line.cells), *more])


def under_names(lines: list[Line], header: int) -> Grid:
    columns = lines[header].cells
    grid = unheaded(lines[header + 1 :], 0)
    if any(map(is_text, (line.cell(len(grid.rows)) for line in lines[header + 1 :]))):
        columns = columns[: len(grid.rows)]  # the next one heads remarks
    if len(columns) != len(grid.rows):
        raise InputError(f"{lines[header].place}: {len(columns)} names for {len(grid.rows)} rows")
    rows = [row._replace(name=name) for row, name in zip(grid.rows, columns, strict=True)]
    require_distinct([], columns)
    return Grid(rows, grid.order, [LAYOUTS["column-names"]], title_of(lines[:header]))


def unheaded(lines: list[Line], start: int) -> Grid:
    """`start` is 1 after a name, and 0 without."""
    runs = [reach(line, start) for line in lines]
    full = [index for index, line in enumerate(lines) if runs[index] > 1 and is_row(line)]
    if not full:
        raise InputError("expected a row of values for each strategy")
    first, end = full[0], full[-1] + 1
    size = max(runs[first:end])
    is_lower = (end - first < size + start and runs[first] < size) or end - first == 1 < first + 1
    is_lower = is_lower and first > 0 and runs[first - 1] == runs[first] - 1
    # The short rows of a half look like titles and notes.
    if is_lower:
        first -= 1
        own = [line.cell(start + place) for place, line in enumerate(lines[first:end])]
        first -= start and first and not _is_even(own)
    else:
        end = max(end, first + size)
    for line in lines[max(first - 1, 0) : first] + lines[end : end + 1]:
        values = line.cells[start:]
        is_rule = not any(is_number(cell) or 0 < len(cell) < 3 for cell in values)
        if not is_rule and all(is_gap(c) or number(c) <= 100 for c in values):
            raise InputError(f"{line.place} is too short for a row of this matrix")
    body = [line for line in lines[first:end] if start or not is_text(line.cells[0])]
    if start and len(body) == size + 1 and not is_lower and is_summary(body[-1].cells[0]):
        body.pop()
    size = max(size, len(body)) if is_lower or _ends_early(body, start) else size
    require_size(size)
    names = [line.cells[0] if start else str(place) for place, line in enumerate(body)]
    rows = rows_of(body, names, start, start + size, start + size)
    if (
        not start
        and len(rows) == size - 1
        and not any(r.cells[p] for p, r in enumerate(rows) if r.cells[p:])
    ):
        rows.append(Row(rows[-1].place, str(size - 1), []))  # if it is a half, that row is blank
    if len(rows) != size:
        raise InputError(f"the matrix must be square, but has {len(rows)} rows and {size} columns")
    if not start:
        rows = _with_implied_diagonal(rows)
    require_distinct(rows, [])
    order = list(range(len(rows)))
    if any(map(is_gap, names)) or not is_steady(diagonal(rows, order)):
        raise InputError(
            "without a header, each row needs a name or none does, and all need the same value "
            "against themselves. Is a value lost?"
        )
    how = LAYOUTS["row-names" if start else "no-names"]
    return Grid(rows, order, [how], title_of(lines[:first]))


def _ends_early(lines: list[Line], start: int) -> bool:
    """Is the last cell of the diagonal a blank, in a lower half?"""
    return [reach(line, start) for line in lines] == list(range(len(lines)))


def _is_even(cells: list[str]) -> bool:
    return len(set(cells)) == 1 and (is_gap(cells[0]) or number(cells[0]) in EVEN)


def _with_implied_diagonal(rows: list[Row]) -> list[Row]:
    """A bare half with a blank diagonal has lost its empty row and column with the margins."""
    own, size = diagonal(rows, list(range(len(rows)))), len(rows)
    is_lower = not any(any(row.cells[place + 1 :]) for place, row in enumerate(rows))
    is_upper = not any(any(row.cells[:place]) for place, row in enumerate(rows))
    if is_lower == is_upper or (_is_even(own) and (size > 2 or is_gap(own[0]))):
        return rows
    if is_steady(own) or not all(map(is_number, own)):
        raise Unclear("a half with no names may or may not hold its diagonal: give it a header")
    empty = Row(rows[0].place, "", [])
    rows = (
        [empty, *rows] if is_lower else [*(r._replace(cells=["", *r.cells]) for r in rows), empty]
    )
    return [row._replace(name=str(place)) for place, row in enumerate(rows)]
