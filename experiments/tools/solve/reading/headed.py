"""A matrix under a header: which columns belong to it, and which row each stands for."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from unolab.engine.errors import InputError, brief
from unolab.experiments.framework.text import listed
from unolab.experiments.tools.solve.reading.cells import (
    Line,
    is_gap,
    is_number,
    is_text,
    key,
    number,
    usual_width,
    vocabulary,
    words,
)
from unolab.experiments.tools.solve.reading.grid import Grid, Row, diagonal, is_steady
from unolab.experiments.tools.solve.reading.table import LAYOUTS, require_size

SUMMARIES = vocabulary(
    "total totals tot sum points pts score scores average avg mean overall rank pos position "
    "place no nr id seed elo rating rtg games played wins won losses lost draws drawn w d l win "
    "winrate rate % pct percent sb tb tiebreak buchholz berger perf tier diff note notes remark "
    "remarks comment comments unnamed punkte summe gesamt platz rang puntos punti totale"
)


def headed(header: Line, below: list[Line], at: int) -> Grid:
    """`at` is the place of the row names in a line."""
    below = [line for line in below if line.cells != header.cells and len(line.cells) > at]
    headings, known = header.cells, set(map(key, header.cells[at:]))
    by_name = any(key(line.cells[at]) in known for line in below)
    is_value = is_number if by_name else lambda cell: bool(cell) and not is_text(cell)
    lines = [
        line
        for line in below
        if key(line.cells[at]) in known or any(map(is_value, line.cells[at + 1 :]))
    ]  # the others are notes, unless they are the empty row of a half
    if not lines:
        raise InputError("expected a row of names, and under it a named row for each strategy")
    if _lacks_corner(header, lines, at):
        headings = ["", *headings]  # as R writes it
    lines, totals = _without_totals(lines, headings, at)
    labels = {key(line.cells[at]) for line in lines}
    places = [p for p in range(at + 1, len(headings)) if key(headings[p]) not in totals]
    while places and _is_aside(places[0], headings, lines, labels):
        places.pop(0)
    while places and _is_aside(places[-1], headings, lines, labels, places[:-1]):
        places.pop()
    if not places:
        raise InputError(f"{header.place} names neither the rows, nor a player and an opponent")
    require_size(len(places))
    columns, start, end = [headings[place] for place in places], places[0], places[-1] + 1
    if "" in columns:
        before = brief(headings[places[columns.index("")] - 1] or "the row names")
        raise InputError(f"{header.place}: the column after {before} has no name")
    if len(lines) == len(columns) - 1 and not labels <= set(map(key, columns)):
        lines = _with_empty_row(lines, below, at)

    # Where rows go by number, their names stand beside it.
    texts = (p for p in range(at, start) if all(_is_name(line.cell(p)) for line in lines))
    named_at = next(texts, at)
    rows = rows_of(lines, [line.cell(named_at) for line in lines], start, end, len(headings))
    ids = [[line.cell(p).rstrip(".)") for line in lines] for p in range(start) if p != named_at]
    rows, columns = _with_implied_names(rows, columns)
    order, by = _own_columns(rows, columns, ids)
    if key(rows[-1].name) in ("average", "avg", "mean", "overall"):  # its pairs add up, too
        by.append(f"{brief(rows[-1].name)} as a strategy, having both a row and a column")
    unused = [brief(name) for name in headings[end:] + headings[named_at + 1 : start] if name]
    return Grid(rows, order, [LAYOUTS["named"], *by, *left_out(unused)])


def left_out(columns: list[str]) -> list[str]:
    return [f"{listed(columns)} left out"] * bool(columns)


def rows_of(lines: list[Line], names: list[str], start: int, end: int, width: int) -> list[Row]:
    """The cells from `start` to `end`, of lines that have room for `width`."""
    size, rows = end - start, []
    lengths = [len(line.cells) - start for line in lines]
    # Spaces cannot mark an empty cell, so an upper half slides to the left.
    slid = size > 2 and lengths[0] >= size - 1 and all(np.diff(lengths) == -1)
    slid = slid and lengths[0] <= size and all(all(line.cells[start:]) for line in lines)
    totals = [
        p for p in range(end, width) if sum(is_number(x.cell(p)) for x in lines) >= size - 1 > 0
    ]
    room = usual_width(lines, width)
    for line, name in zip(lines, names, strict=True):
        if is_number(extra := line.cell(width)):
            raise InputError(
                f"{line.place}: the row {brief(name)} has {brief(extra)} after the last column "
                f"({len(line.cells) - start} values for {width - start} columns)"
            )
        if any(map(is_number, line.cells[start:])) and not all(
            is_number(line.cell(p)) for p in totals
        ):
            raise InputError(f"{line.place}: the row {brief(name)} is short of a value")
        cells = line.cells[start:end]
        if line.width >= room:  # then the blanks at its end were written
            cells += [""] * (min(line.width, end) - start - len(cells))
        rows.append(Row(line.place, name, [""] * (size - len(cells)) * slid + cells))
    return rows


def abbreviates(short: str, name: str) -> bool:
    letters, full = (re.sub(r"[\W_]", "", key(text)) for text in (short, name))
    rest = iter(full)
    return bool(letters) and letters[0] == full[:1] and all(letter in rest for letter in letters)


def _is_name(cell: str) -> bool:
    return bool(cell) and not is_number(cell.rstrip(")=").replace("-", "."))


def _lacks_corner(header: Line, lines: list[Line], at: int) -> bool:
    corner = header.cells[0]
    if at or not corner:
        return False
    if any(key(line.cells[0]) == key(corner) for line in lines):
        return True
    is_first = corner in ("0", "1") or abbreviates(corner, lines[0].cells[0])
    named = {key(line.cells[0]) for line in lines}.intersection(map(key, header.cells))
    return is_first and not named and len(header.cells) == len(lines)


def is_summary(heading: str) -> bool:
    return not SUMMARIES.isdisjoint(words(heading)) or (bool(heading) and is_gap(heading))


def _without_totals(lines: list[Line], headings: list[str], at: int) -> tuple[list[Line], set[str]]:
    """Nor are totals a strategy where they have both a row and a column."""
    known, totals = list(map(key, headings)), set()
    while len(lines) > 2 and is_summary(name := key(lines[-1].cells[at])):
        if name in known[at + 1 :]:
            place = known.index(name, at + 1)
            if not _sums_up(place, list(range(at + 1, place)), lines[:-1], means=False):
                break
            totals.add(name)
        elif len(lines) < len(known) and abbreviates(known[len(lines)], name):
            break
        lines = lines[:-1]
    return lines, totals


def _is_aside(
    place: int,
    headings: list[str],
    lines: list[Line],
    labels: set[str],
    matrix: list[int] | None = None,
) -> bool:
    """Is it a column of ranks, totals or remarks, rather than one whose row was lost?"""
    heading, cells = headings[place], [line.cell(place) for line in lines]
    if key(heading) in labels:
        return False
    if sum(map(is_text, cells)) > max(sum(map(is_number, cells)), len(lines) < 2):
        return True
    if is_number(heading):
        return False
    if matrix is None:
        return is_summary(heading) and not abbreviates(heading, lines[0].cells[0])
    if len(matrix) < len(lines):
        return False
    is_numbered = all(is_number(headings[other]) for other in matrix[: len(lines)])
    return is_numbered or is_summary(heading) or _sums_up(place, matrix[: len(lines)], lines)


def _sums_up(place: int, matrix: list[int], lines: list[Line], means: bool = True) -> bool:
    claimed = np.array([number(line.cell(place)) for line in lines])
    if len(lines) < 3 or len(matrix) != len(lines) or not np.ptp(claimed) > 0:
        return False
    values = np.array([[number(line.cell(other)) for other in matrix] for line in lines])
    whole = np.nansum(values, axis=1)
    others = whole - np.nan_to_num(values.diagonal())
    fitting = [whole, others] + [whole / len(lines), others / (len(lines) - 1)] * means
    return any(np.allclose(claimed, sums, rtol=0.002) for sums in fitting)


def _with_empty_row(lines: list[Line], below: list[Line], at: int) -> list[Line]:
    first, last = below.index(lines[0]), below.index(lines[-1])
    if sum(map(is_number, lines[0].cells[at + 1 :])) < sum(
        map(is_number, lines[-1].cells[at + 1 :])
    ):
        return below[max(first - 1, 0) : first] + lines
    return lines + below[last + 1 : last + 2]


def _with_implied_names(rows: list[Row], columns: list[str]) -> tuple[list[Row], list[str]]:
    """A half is often printed without its empty row and its empty column."""
    names, headings = [key(row.name) for row in rows], list(map(key, columns))
    if len(names) == len(headings) > 1 and len({*names, *headings}) > len(names):
        if names[1:] == headings[:-1]:
            rows = [row._replace(cells=["", *row.cells]) for row in rows]
            return [*rows, Row(rows[-1].place, columns[-1], [])], [rows[0].name, *columns]
        if names[:-1] == headings[1:]:
            return [Row(rows[0].place, columns[0], []), *rows], [*columns, rows[-1].name]
    return rows, columns


def require_distinct(rows: list[Row], columns: list[str]) -> None:
    for name, count in Counter(columns).items():
        if count > 1:
            raise InputError(f"two columns are called {brief(name)}")
    same, seen = key if len(set(map(key, columns))) == len(columns) else str, set()
    for row in rows:
        if same(row.name) in seen:
            raise InputError(f"{row.place}: a second row is called {brief(row.name)}")
        seen.add(same(row.name))


def matched(names: list[str], columns: list[str]) -> list[int | None]:
    """For each name, the column of the same name."""
    same = key if len(set(map(key, columns))) == len(columns) else str
    places = {same(name): place for place, name in enumerate(columns)}
    return [places.get(same(name)) for name in names]


def _own_columns(
    rows: list[Row], columns: list[str], ids: list[list[str]]
) -> tuple[list[int], list[str]]:
    require_distinct(rows, columns)
    own = matched([row.name for row in rows], columns)
    found = [place for place in own if place is not None]
    if len(rows) == len(columns):
        if len(found) == len(rows):
            return found, []
        for order, how in _other_orders([row.name for row in rows], columns, ids, own):
            if set(order) == set(range(len(rows))):
                places = [place or 0 for place in order]
                if is_steady(diagonal(rows, places)):
                    return places, [how]
    shape = f". The matrix must be square, but has {len(rows)} rows and {len(columns)} columns"
    hint = shape * (len(rows) != len(columns))
    if not found:
        raise InputError(f"the columns are not named like the rows{hint or ', nor in their order'}")
    for row in (row for row, place in zip(rows, own, strict=True) if place is None):
        raise InputError(f"{row.place}: no column is called {brief(row.name)}{hint}")
    lost = next(name for place, name in enumerate(columns) if place not in found)
    raise InputError(f"the column {brief(lost)} has no row{hint}")


def _other_orders(
    names: list[str], columns: list[str], ids: list[list[str]], own: list[int | None]
) -> Iterator[tuple[list[int | None], str]]:
    for numbers in ids:
        yield matched(numbers, columns), "columns matched to rows by number"
    in_order: list[int | None] = list(range(len(names)))
    if all(map(abbreviates, columns, names)):
        yield in_order, "short names over the columns"
    fits = [[place for place, c in enumerate(columns) if abbreviates(c, name)] for name in names]
    if all(len(places) == 1 for places in fits):
        yield [places[0] for places in fits], "short names over the columns"
    elif own.count(None) == len(own):
        yield in_order, "columns taken in the order of the rows"
