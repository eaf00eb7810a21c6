"""Read a matrix: a table with a row and a column for each strategy.

A *header* is a line whose cells name the rows under it, in full, in short, or by their numbers.
It fixes each row's own column, and whatever else stands around those rows and columns must
plainly be no strategy. A matrix without such a header is the square of values in the sheet. Either
way the result is a `Table`, whose numbers `rates.py` interprets. A matrix may be a *half*, with
only the cells above the diagonal or only those below it.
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
    """Match the rows to a cross table's numbered columns, or else to short forms of their names."""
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
    """Return whether `short` has the name's first letter, and then some others in their order."""
    rest = iter(name)
    return short[0] == name[0] and all(letter in rest for letter in short if letter.isalnum())


def named_matrix(
    sheet: Sheet, match: Callable[[Cells, Cells], dict[int, int]], options: Options
) -> Table | None:
    """Return the matrix under the first line that names most rows, or None if no line does.

    `match` gives each row's own column, from the rows' names and the line's cells.
    """
    cells, has_values = sheet.cells[: 2 * MAX_STRATEGIES], _has_values(sheet)
    for top, names_at in np.ndindex(cells[:TOP, :3].shape):
        if has_values[top - 1] and np.count_nonzero(cells[top - 1]) > 2:
            break  # The table has begun.
        header = cells[top]
        names = {row: name for row, name in enumerate(cells[:, names_at]) if row > top and name}
        if names_at == 0 and header[0] in names.values() and not sheet.is_number[top].any():
            header = np.roll(header, 1)  # R writes no cell above the row names.
        own = match(names, {c: text for c, text in enumerate(header) if c > names_at and text})
        others = [row for row in range(top + 1, len(cells)) if has_values[row] and row not in own]
        rows, columns = list(own), list(own.values())
        inside = np.ix_(rows + others, columns)
        if not sheet.is_number[inside].any() or sheet.is_text[inside].mean(axis=0).max() > 0.5:
            continue
        # A row of values can name the rows under it by chance, but hardly all and in their order.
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
    # Where the header goes by the rows' numbers, their names stand beside those.
    names_at += int(sheet.is_text[list(own), names_at : min(own.values())].all(axis=0).argmax())
    names = sheet.cells[:, names_at]
    require_names(names[list(own)])
    # The last row may be one of totals that has a column too.
    totals = max(own) if len(own) > 2 and TOTAL.fullmatch(key(names[max(own)])) else None
    rows = [row for row in own if row != totals and not options.ignores(names[row])]
    columns = [own[row] for row in rows]
    extra = [column for column in range(names_at + 1, len(header)) if column not in columns]
    # A cross table's strategies have numbers, so a column under a word is none of them.
    is_cross_table = header[min(own.values())].isdecimal()
    lone_columns = []
    for column in extra:
        has_number, heading = sheet.is_number[rows, column], header[column]
        if options.ignores(heading) or column in own.values():
            continue
        if not heading and has_number.any():
            row = rows[has_number.argmax()]
            raise InputError(f"{sheet.places[row]}: {sheet.cells[row, column]} is under no heading")
        # If one row alone lacks its total, that total has slipped into the matrix.
        is_short = has_number.sum() == len(rows) - 1 > 1 and column > max(columns)
        if is_short and sheet.is_number[row := rows[has_number.argmin()]].any():
            raise InputError(f"{sheet.places[row]} has no value for {brief(heading)}")
        is_remark = sheet.is_text[rows, column].sum() > has_number.sum()
        is_a_word = is_cross_table and not heading.isdecimal()
        if not (is_remark or ASIDE.search(key(heading)) or is_a_word):
            lone_columns.append(column)
    lone_rows = [
        x for x in others if not (ASIDE.search(key(names[x])) or options.ignores(names[x]))
    ]
    aside = [header[column] for column in extra if column not in lone_columns]
    aside += [names[row] for row in others if row not in lone_rows]
    faults = [
        f"the row {brief(names[row])} ({sheet.places[row]}) has no column" for row in lone_rows
    ]
    faults += [f"the column {brief(header[column])} has no row" for column in lone_columns]
    # A half is often printed without its empty row and its empty column.
    is_pair = len(lone_rows) == len(lone_columns) == 1
    if is_pair and lone_rows[0] < min(own) and lone_columns[0] > max(own.values()):
        rows, columns = [*lone_rows, *rows, BLANK], [BLANK, *columns, *lone_columns]
    elif is_pair and lone_rows[0] > max(own) and lone_columns[0] < min(own.values()):
        rows, columns = [BLANK, *rows, *lone_rows], [*lone_columns, *columns, BLANK]
    elif faults:
        raise InputError(f"{listed(faults)}. Add what is missing, or leave out with --ignore NAME")
    strategies = [names[row] or header[column] for row, column in zip(rows, columns, strict=True)]
    return _square(sheet, strategies, rows, columns, [LAYOUTS["named"], *left_out(aside)], options)


def unheaded_matrix(sheet: Sheet, options: Options) -> Table:
    """Return the square of values in the sheet, which has names on one side at most."""
    found = map(int, np.flatnonzero(_has_values(sheet)))
    rows = [row for row in found if not TOTAL.fullmatch(sheet.keys[row, 0])]
    layout = options.layout
    if not rows or layout in ("named", "pairs"):
        raise InputError(
            "found no matrix whose header names its rows, and no list with two columns of names, "
            "headed such as player and opponent"
        )
    start = int(layout == "row-names" if layout else sheet.is_text[rows[0], 0])
    # How far each row's values reach, which leaves out remarks.
    is_value = (sheet.cells[rows] != "") & ~sheet.is_text[rows]
    reaches = (is_value * np.arange(1, is_value.shape[1] + 1)).max(axis=1) - start
    size = reaches.max()
    if layout == "column-names" and len(rows) > size:
        del rows[0]  # The names are numbers.
    above, columns = rows[0] - 1, list(range(start, start + size))
    # A half whose diagonal is blank has a row with no values, and perhaps such a column too.
    diagonal = sheet.values[rows, start:].diagonal()
    is_diagonal = np.isnan(diagonal).all() or (not np.ptp(diagonal) and diagonal[0] in EVEN)
    if not is_diagonal and all(reaches <= np.arange(len(reaches)) + 1):
        rows, columns = [above if start else BLANK, *rows], [*columns, BLANK]
    elif not is_diagonal and not is_value[1:, start].any():
        rows, columns = [*rows, rows[-1] + 1 if start else BLANK], [BLANK, *columns]
    elif len(rows) == size - 1 and not is_value[0, start]:
        rows.append(rows[-1] + 1 if start else BLANK)
    if (size := len(columns)) != len(rows):
        raise InputError(
            f"the matrix must be square, but has {len(rows)} rows and {size} columns. If a line "
            "was taken for names, a title or values by mistake, --layout says where the names are"
        )
    headings = [cell for cell in sheet.cells[above] if cell]
    if not start and set(headings) & set(sheet.cells[rows][sheet.is_text[rows]]):
        raise InputError("the names of the rows must stand to the left of their values")
    has_names = len(headings) >= size and all(ASIDE.search(key(x)) for x in headings[size:])
    if start:
        layout, names = "row-names", list(sheet.cells[rows, 0])
    elif layout == "no-names" or not (has_names or layout):
        layout, names = "no-names", list(map(str, range(size)))
    elif sheet.is_split_at_spaces and not layout:
        raise InputError(
            f"{sheet.places[above]} may be names (--layout column-names) or a title (--layout "
            "no-names)"
        )
    else:
        layout, names = "column-names", headings[:size]
        if not has_names:
            raise InputError(f"{sheet.places[above]} has {len(headings)} names for {size} rows")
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
    are_counts = options.values == "counts"
    values = numbers(cells, are_counts)

    def place(row: int, column: int) -> str:
        return f"{sheet.places[rows[row]]}, {brief(names[row])} against {brief(names[column])}"

    is_missing, lower = np.isnan(values), np.tri(size, k=-1, dtype=bool)
    # A pair that never met has two gaps, but a row that ends too early has lost a value.
    may_be_gap = is_missing.T & (widths[:, None] > columns)
    for empty in [] if are_counts else [lower, lower.T]:
        if is_missing[empty].all() and not is_missing[empty.T].all():
            may_be_gap |= empty
            notes.append("one half only")
        elif not values[empty].any() and len(set(values[empty.T])) > 1:
            raise InputError(
                "one half is all zeros. If they stand for blanks, empty them; if these are numbers "
                "of wins, use --values counts"
            )
    for row, column in np.argwhere(is_missing & (lower | lower.T)):
        if not (is_gap(cell := cells[row, column]) and may_be_gap[row, column]):
            found = brief(cell) if cell else "an empty cell"
            raise InputError(f"{place(row, column)}: expected a number, not {found}")
    # Without sums that must add up, only the diagonal shows that a row's values have slipped.
    own = is_missing.diagonal()
    if (options.average or "one half only" in notes) and own.any() != own.all():
        row = int(np.argmax(own != (own.mean() > 0.5)))
        raise InputError(f"{place(row, row)} is unlike the rest of the diagonal. Is a value lost?")
    top = min(row for row in rows if row != BLANK)
    caption = " ".join([*sheet.titles[:top], *sheet.cells[:top, :2].flat])
    draws = np.zeros_like(values) if are_counts else None
    return Table(names, values, notes, place, caption, "%" in "".join(cells.flat), draws)


def _has_values(sheet: Sheet) -> Mask:
    """Return which lines look like rows of a matrix, and not like titles or notes.

    Such a line has at least as many numbers and marks as it has texts after its first cell, and
    more than just a year.
    """
    values = ((sheet.cells != "") & ~sheet.is_text).sum(axis=1)
    is_year = (values == 1) & (sheet.values > 1900).any(axis=1)
    return np.asarray((values > is_year) & (values >= sheet.is_text[:, 1:].sum(axis=1)))
