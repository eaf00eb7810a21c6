"""Read a matrix: a table with a row and a column for each strategy.

A *header* is a line whose cells name the rows under it, in full, in short, or by their numbers.
It tells which column is each row's *own*, in which that strategy is the opponent. Any other row or
column must plainly be no strategy, as one of totals is not. Without a header, the matrix is the
square of values in the sheet. Either way the result is a `Table`, whose numbers `rates.py`
interprets. A matrix may be a *half*, with only the cells above the diagonal or only those below it.
"""

import re
from collections.abc import Callable, Sequence

import numpy as np

from unolab.engine.errors import InputError, brief
from unolab.experiments.analysis.intervals import Mask
from unolab.experiments.framework.text import listed
from unolab.experiments.tools.solve.cells import TOP, Sheet, is_gap, key, number, numbers
from unolab.experiments.tools.solve.rates import (
    LAYOUTS,
    MAX_STRATEGIES,
    Options,
    Table,
    left_out,
    require_names,
)

TOTAL = re.compile(r"totals?|sum|average|avg|mean|overall")
# The words by which a row without a column, or a column without a row, is known to be no strategy.
# The last alternative is a whole heading that is blank, or `#`, a sigma, `w`, `l` or `d`.
ASIDE = re.compile(
    rf"\b({TOTAL.pattern}|points|pts|score|rank|no|elo|rating|games|wins?|losses|draws|notes?"
    r"|remarks?|comments?)\b|^[#\u03c3wld]?$"
)
EVEN = (0, 0.5, 5, 50)  # What a strategy gets against itself, on the usual scales.
BLANK = -1  # The index of a sheet's blank row or column, in place of one that a half leaves out.

Cells = dict[int, str]  # The filled cells of one row or one column, by their index in the sheet.


def by_name(names: Cells, headings: Cells) -> dict[int, int]:
    """Match each row to the column of its name, whatever the case, spacing or a leading `vs`."""
    exact = {heading: column for column, heading in headings.items()}
    loose = {re.sub(r"^vs\.? ", "", key(heading)): exact[heading] for heading in exact}
    return {row: c for row, name in names.items() if (c := exact.get(name) or loose.get(key(name)))}


def by_short_name(names: Cells, headings: Cells) -> dict[int, int]:
    """Match the rows to numbered columns, or else to short forms of their names, such as `Hrd`.

    Columns are numbered if their headings count up from 0 or from 1, as in a chess cross table.
    """
    numbered = [column for column in headings if number(headings[column]) >= 0]
    if {number(headings[column]) - place for place, column in enumerate(numbered)} in ({0}, {1}):
        found = dict(zip(names, numbered, strict=False))
    else:
        found, free = {}, {c: key(text) for c, text in headings.items() if text[0].isalpha()}
        for row, name in names.items():
            if column := next((c for c in free if _abbreviates(free[c], key(name))), None):
                found[row] = column
                del free[column]
    return found if len(found) > 1 else {}


def _abbreviates(short: str, name: str) -> bool:
    """Return whether `short` starts like the name, and has only letters of it, in their order."""
    rest = iter(name)
    return short[0] == name[0] and all(letter in rest for letter in short if letter.isalnum())


def named_matrix(
    sheet: Sheet, match: Callable[[Cells, Cells], dict[int, int]], options: Options
) -> Table | None:
    """Return the matrix under the first line that names most rows, or None if no line does.

    Each of the first lines is tried as the header (`top`), with each of the first three columns as
    that of the row names (`names_at`). `match` gives each row's own column, from the rows' names
    and the line's cells. A try succeeds if those rows and columns hold mostly numbers, and the
    matched rows are at least as many as the `others`, which have values but no column.
    """
    if options.layout not in (None, "named") or not sheet.is_number.any():
        return None
    cells, has_values = sheet.cells[: 2 * MAX_STRATEGIES], _has_values(sheet)
    for top, names_at in np.ndindex(cells[:TOP, :3].shape):
        if has_values[top - 1] and np.count_nonzero(cells[top - 1]) > 2:
            break  # The line above is a row of values, so this one is too late for a header.
        header = cells[top]
        names = {row: name for row, name in enumerate(cells[:, names_at]) if row > top and name}
        if names_at == 0 and header[0] in names.values() and not sheet.is_number[top].any():
            header = np.roll(header, 1)  # The language R writes no cell above the row names.
        own = match(names, {c: text for c, text in enumerate(header) if c > names_at and text})
        others = [row for row in range(top + 1, len(cells)) if has_values[row] and row not in own]
        rows, columns = list(own), list(own.values())
        inside = np.ix_(rows + others, columns)
        if not sheet.is_number[inside].any() or sheet.is_text[inside].mean(axis=0).max() > 0.5:
            continue
        # Where names are numbers, a row of values can match the rows under it by chance. So
        # numbers count as names only under a heading in words, or if all match in their order.
        has_corner = names_at == 0 and any(sheet.is_text[top, :2])
        has_words = has_corner or sheet.is_text[rows[0], names_at]
        is_in_order = not header[0] and [row - top for row in rows] == columns and not others
        if (has_words or is_in_order or options.layout) and len(set(columns)) >= len(others):
            return _under_header(sheet, header, names_at, own, others, options)
    return None


def _under_header(
    sheet: Sheet,
    header: Sequence[str],
    names_at: int,
    own: dict[int, int],
    others: list[int],
    options: Options,
) -> Table:
    """Return the matrix of the rows in `own`, once all else under the header is accounted for.

    `names_at` is the column of the row names, and `others` are the rows that have no column.
    """
    # If the rows were matched by their numbers, their names are in the next column of text.
    names_at += int(sheet.is_text[list(own), names_at : min(own.values())].all(axis=0).argmax())
    names = sheet.cells[:, names_at]
    # The last row may be one of totals that has a column too.
    totals = max(own) if len(own) > 2 and TOTAL.fullmatch(key(names[max(own)])) else None
    rows = [row for row in own if row != totals and not options.ignores(names[row])]
    columns = [own[row] for row in rows]
    require_names(names[rows])
    # `rest` maps a complaint about each unmatched row or column to its name. The complaint is
    # raised unless the name shows that it is no strategy. `aside` lists the names for a note.
    rest = {
        f"the row {brief(names[x])} ({sheet.places[x]}) has no column": names[x] for x in others
    }
    aside = list(rest.values())
    for column, heading in enumerate(header):
        if column <= names_at or column in columns:
            continue
        aside.append(heading)
        has_number = sheet.is_number[rows, column]
        if not heading and has_number.any():
            row = rows[has_number.argmax()]
            raise InputError(f"{sheet.places[row]}: {sheet.cells[row, column]} is under no heading")
        if options.ignores(heading) or column in own.values():
            continue
        # If just one row lacks a total, it has lost a value, and its total has moved to the left.
        is_short = has_number.sum() == len(rows) - 1 > 1 and column > max(columns)
        if is_short and sheet.is_number[row := rows[has_number.argmin()]].any():
            raise InputError(f"{sheet.places[row]} has no value for {brief(heading)}")
        if sheet.is_text[rows, column].sum() <= has_number.sum():  # Or else it holds remarks.
            rest[f"the column {brief(heading)} has no row"] = heading
    if faults := [x for x in rest if not (ASIDE.search(key(rest[x])) or options.ignores(rest[x]))]:
        raise InputError(f"{listed(faults)}. Add what is missing, or leave out with --ignore NAME")
    notes = [LAYOUTS["named"], *left_out(aside)]
    return _square(sheet, list(names[rows]), rows, columns, notes, options)


def unheaded_matrix(sheet: Sheet, options: Options) -> Table:
    """Return the square of values in the sheet, which has names on one side at most.

    First the rows and columns with values are found, from the column `start`, which is 1 if there
    are row names. Then a half gets back the empty row and column that it lacks. Last, the names
    come from the first column, from the line above, or else are the numbers from 0.
    """
    layout, lines = options.layout, np.flatnonzero(_has_values(sheet)).tolist()
    rows = [row for row in lines if not TOTAL.fullmatch(sheet.keys[row, 0])]
    if not rows or layout in ("named", "pairs"):
        raise InputError(
            "found no matrix whose header names its rows, and no list with two columns of names, "
            "headed such as player and opponent"
        )
    start = int(layout == "row-names" if layout else sheet.is_text[rows[0], 0])
    is_entry = sheet.is_entry[rows, start:]
    size = is_entry.nonzero()[1].max(initial=0) + 1  # This leaves out remarks on the right.
    if layout == "column-names" and len(rows) > size:
        del rows[0]  # The names are numbers.
    above, columns = rows[0] - 1, list(range(start, start + size))
    # A half whose diagonal is blank has a row with no values, and perhaps such a column too.
    first, last = (above, rows[-1] + 1) if start else (BLANK, BLANK)
    diagonal = sheet.values[rows, start:].diagonal()
    # If the diagonal is not what strategies get against themselves, it is the edge of such a half.
    if not np.isnan(diagonal).all() and (np.ptp(diagonal) or diagonal[0] not in EVEN):
        if not np.triu(is_entry, 1).any():  # A lower half.
            rows, columns = [first, *rows], [*columns, BLANK]
        elif not is_entry[1:, 0].any():  # An upper half.
            rows, columns = [*rows, last], [BLANK, *columns]
    if len(rows) == size - 1 and not is_entry[0, 0]:  # An upper half that kept its first column.
        rows.append(last)
    size, headings = len(columns), list(filter(None, sheet.cells[above]))
    has_names = len(headings) >= size and all(ASIDE.search(key(x)) for x in headings[size:])
    if start:
        layout, names = "row-names", list(sheet.cells[rows, 0])
    elif set(headings) & set(sheet.cells[rows][sheet.is_text[rows]]):
        raise InputError("the names of the rows must stand to the left of their values")
    elif layout == "column-names" or (has_names and not layout):
        if sheet.is_split_at_spaces and not layout:
            raise InputError(
                f"{sheet.places[above]} may be names (--layout column-names) or a title (--layout "
                "no-names)"
            )
        layout, names = "column-names", headings[:size] if has_names else headings
    else:
        layout, names = "no-names", list(map(str, range(size)))
    if not len(names) == len(rows) == size:
        raise InputError(
            f"a matrix must be square, but this has {len(names)} names, {len(rows)} rows and "
            f"{size} columns. If a line was taken for names, a title or values by mistake, "
            "--layout says where the names are. A list of pairs or games needs a header"
        )
    return _square(sheet, names, rows, columns, [LAYOUTS[layout]], options)


def _square(
    sheet: Sheet,
    names: list[str],
    rows: list[int],
    columns: list[int],
    notes: list[str],
    options: Options,
) -> Table:
    """Return the table in these rows and columns, unless a value is lost or is no number."""
    require_names(names)
    cells, size = sheet.cells[np.ix_(rows, columns)], len(names)
    widths = sheet.widths[rows]
    if all(np.diff(widths) == -1) and size > 2 and BLANK not in columns:
        # Spaces cannot mark an empty cell, so this upper half has slid to the left.
        cells = np.array(list(map(np.roll, cells, max(columns) + 1 - widths)))
    values, top = numbers(cells, options.values == "counts"), max(rows[0], 0)
    table = Table(names, values, np.tile(sheet.places[rows, None], size), notes)
    table.caption = " ".join(sheet.cells[:top, :2].flat)
    table.had_percent_signs = "%" in "".join(cells.flat)
    is_missing, lower = np.isnan(values), np.tri(size, k=-1, dtype=bool)
    # A pair that never met has two gaps, but a row that ends too early has lost a value.
    may_be_gap = is_missing.T & (widths[:, None] > columns)
    for empty in lower, lower.T:  # Either half may be the one that is left empty.
        if options.values == "counts":
            table.draws = np.zeros_like(values)
        elif is_missing[empty].all() and not is_missing[empty.T].all():
            may_be_gap |= empty
            notes.append("one half only")
        elif not values[empty].any() and len(set(values[empty.T])) > 1:
            raise InputError(
                "one half is all zeros. If they stand for blanks, empty them; if these are numbers "
                "of wins, use --values counts"
            )
    is_lost = is_missing & ~(may_be_gap & np.vectorize(is_gap)(cells))
    table.refuse(is_lost & (cells == ""), "expected a number, not an empty cell")
    table.refuse(is_lost, "expected a number, not {!r:.60}", cells)
    # If pairs need not add up, only the diagonal shows that a row's values have moved sideways.
    is_blank = is_missing.diagonal()
    if (options.average or "one half only" in notes) and is_blank.any() != is_blank.all():
        line = sheet.places[rows[np.argmax(is_blank != (is_blank.mean() > 0.5))]]
        raise InputError(f"{line} is unlike the others on the diagonal. Is a value lost?")
    return table


def _has_values(sheet: Sheet) -> Mask:
    """Return which lines look like rows of a matrix, and not like titles or notes.

    Such a line has a number or a mark, and at least as many of those as it has texts after its
    first cell. A year alone, as in a title, is not enough.
    """
    values = sheet.is_entry.sum(axis=1)
    is_year = (values == 1) & (sheet.values > 1900).any(axis=1)
    return np.asarray((values > 0) & ~is_year & (values >= sheet.is_text[:, 1:].sum(axis=1)))
