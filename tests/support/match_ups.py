"""Writes a random game as people publish tables: in a random shape, and a random dialect."""

import csv
import io
from dataclasses import dataclass, field

import numpy as np

NAMES = [
    ["ant", "bee", "cat", "dog", "eel", "fox", "gnu"],
    ["Ant queen", "Bee keeper", "Cat, the burglar", "Dög", 'Eel "E"', "Fox 2", "Gnu; old"],
    ["100", "200", "350", "1000", "2024", "64", "128"],
    ["2024-01-05", "2024-02-05", "2024-03-01", "1-Mar", "v1.2", "3/4", "1e5x"],
    ["points", "random", "total war", "Elo", "wins", "a", "b"],
]
SIDES = [("deck", "opponent"), ("Player 1", "Player 2"), ("a", "b"), ("white", "black")]
TITLES = ["Results, spring 2026", "Our league", "# made by hand", "Table 1: match-ups"]
REMARKS = ["solid", "", "weak in 2 match-ups", "new"]
MATRICES = ("named", "row names", "no names", "column names", "short names", "cross table")
SHAPES = (*MATRICES, "long", "counts")


@dataclass
class Written:
    """Cells are text, numbers, or `Percent`."""

    names: list[str]
    rates: np.ndarray
    shape: str
    rows: list[list]
    body: int = 1  # the first row after the header
    flags: dict = field(default_factory=dict)  # those that the table needs
    values: str | None = None  # for a half, which may not show its scale


class Percent(float):
    pass


def pick(random, options):
    return options[random.integers(len(options))]


def written(random, shape=None):
    shape, size = shape or pick(random, SHAPES), int(random.integers(3, 8))
    names = pick(random, NAMES[:2] if shape in ("short names", "cross table") else NAMES)[:size]
    leads = np.triu(random.integers(-9, 10, (size, size)), 1) / 20
    table = Written(names, 0.5 + leads - leads.T, shape, [])
    unplayed = set()
    if random.random() < 0.2:
        one, other = map(int, random.choice(size, 2, replace=False))
        unplayed = {(one, other), (other, one)}
        table.rates[one, other] = table.rates[other, one] = table.flags["unplayed"] = 0.5
    {"long": _long, "counts": _counts}.get(shape, _matrix)(random, table, unplayed)
    if shape != "no names" and random.random() < 0.2:
        for place, row in enumerate(table.rows):
            row.append(
                pick(random, REMARKS) if place >= table.body else pick(random, ["Notes", ""])
            )
    return table


def _scale(random, table):
    kind = pick(random, ["fractions", "percent", "signed", "out-of-10", "payoffs"])
    table.values = "fractions" if kind == "signed" else kind
    factor, shift = {"percent": (100, 0), "out-of-10": (10, 0), "payoffs": (2, -1)}.get(
        kind, (1, 0)
    )
    return lambda rate: (Percent if kind == "signed" else float)(round(rate * factor + shift, 6))


def _matrix(random, table, unplayed):
    names, size, shape, scaled = table.names, len(table.names), table.shape, _scale(random, table)
    half, rates = pick(random, [0, 0, 0, 1, -1]), table.rates.copy()
    if not half and (0, 1) not in unplayed and random.random() < 0.2:
        rates[0, 1], rates[1, 0] = rates[0, 1] + 0.03, rates[1, 0] + 0.03
        table.flags["average"] = True
    own, gap = pick(random, [scaled(0.5), "", "-", "X"]), pick(random, ["", "N/A", "-", "?"])

    def cell(row, column):
        if row == column or (column - row) * half < 0:
            return own if row == column else ""
        return gap if (row, column) in unplayed else scaled(rates[row, column])

    is_shuffled = shape in ("named", "short names") and random.random() < 0.3
    order = random.permutation(size) if is_shuffled else range(size)
    rows = [[cell(row, column) for column in order] for row in range(size)]
    header = [
        names[column][:2].upper() if shape == "short names" else names[column] for column in order
    ]
    if shape == "cross table":
        header = [str(place + 1) for place in range(size)]
    if shape in ("named", "short names", "cross table") and random.random() < 0.4:
        header.append(pick(random, ["Total", "Points", "Avg", "Pts."]))
        for row in rows:
            row.append(round(sum(cell for cell in row if not isinstance(cell, str)), 6))
    if shape not in ("no names", "column names"):
        header = [pick(random, ["", "Deck", "vs"]), *header]
        rows = [[name, *row] for name, row in zip(names, rows, strict=True)]
    if shape in ("named", "cross table") and random.random() < (0.7 if shape != "named" else 0.1):
        header = [pick(random, ["No", "#", "Rank"]), *header]
        rows = [[place, *row] for place, row in enumerate(rows, 1)]
    if shape == "no names":
        table.names = list(map(str, range(size)))
    table.body = int(shape not in ("no names", "row names"))
    table.rows = [header] * table.body + rows


def _listed(random, table, unplayed, columns, cells):
    size, both = len(table.names), random.random() < 0.5
    met = [(i, j) for i in range(size) for j in range(size) if i < j or (both and i != j)]
    met = [pair[:: 1 if both else pick(random, [1, -1])] for pair in met if pair not in unplayed]
    rows = [[table.names[i], table.names[j], *row] for i, j in met for row in cells(i, j, both)]
    header = [*pick(random, SIDES), *columns]
    order = random.permutation(len(header)) if random.random() < 0.5 else range(len(header))
    rows = [header, *(rows[place] for place in random.permutation(len(rows)))]
    table.rows = [[row[place] for place in order] for row in rows]


def _long(random, table, unplayed):
    scaled = _scale(random, table)
    heading = (
        "payoff" if table.values == "payoffs" else pick(random, ["win rate", "value", "winRate"])
    )
    _listed(random, table, unplayed, [heading], lambda i, j, _: [[scaled(table.rates[i, j])]])


def _counts(random, table, unplayed):
    kinds = pick(random, ["wld", "wdl", "wl", "wg", "wdg", "wldg", "rg"])
    headings = pick(random, [("wins", "losses", "draws", "games"), ("W", "L", "D", "N")])
    headings = dict(zip("wldgr", [*headings, "win rate"], strict=True))

    def cells(i, j, both):
        games = 20 * (1 + (i + j) % 4) * (1 + 30 * (i * j % 2))
        draws = 2 * ("d" in kinds)
        wins = round(table.rates[i, j] * games) - draws // 2
        row = {"w": wins, "l": games - wins - draws, "d": draws, "g": games}
        return [[row.get(kind, round(table.rates[i, j], 6)) for kind in kinds]] * (1 + (i + j == 3))

    _listed(random, table, unplayed, [headings[kind] for kind in kinds], cells)


def saved(random, table, folder):
    """The path of the table, in a random dialect."""
    style = pick(random, [",", ",", ";", "\t", "|", " ", "markdown", "xlsx"])
    titles = [[pick(random, TITLES)], []][: random.integers(3)]
    notes = [[], ["Source: our club"]] * (random.random() < 0.3)
    if style == "xlsx":
        return _workbook(random, titles + table.rows + notes, folder / "table.xlsx")
    mark = pick(random, ".,")

    def shown(cell):
        if isinstance(cell, str):
            return cell
        text = f"{cell * 100:g}%" if isinstance(cell, Percent) else f"{cell:g}"
        return text.replace(".", mark)

    rows, text = [list(map(shown, row)) for row in table.rows], io.StringIO()
    if style == "markdown":
        rows.insert(table.body, ["---"] * len(rows[0]))
        lines = [*map("".join, titles), *(f"| {' | '.join(row)} |" for row in rows)]
        text.write("\n".join([*lines, *map("".join, notes)]))
    else:
        quoting = csv.QUOTE_ALL if style == " " and any("" in row for row in rows) else 0
        quoting = pick(random, [quoting, quoting, csv.QUOTE_ALL])
        writer = csv.writer(text, delimiter=style, quoting=quoting, lineterminator="\n")
        text.write("".join(f"{''.join(title)}\n" for title in titles))
        writer.writerows([*rows, *notes])
    ends, encoding = (
        pick(random, ["\n", "\r\n", "\n\n"]),
        pick(random, ["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    )
    (path := folder / "table.csv").write_bytes(text.getvalue().replace("\n", ends).encode(encoding))
    return path


def _workbook(random, rows, path):
    from openpyxl import Workbook

    book, margin = Workbook(), int(random.integers(1, 3))
    for line, row in enumerate(rows, margin):
        for place, value in enumerate(row, margin):
            cell = book.active.cell(line, place, None if value == "" else value)
            cell.number_format = "0%" if isinstance(value, Percent) else "General"
    book.create_sheet("About", int(random.integers(2))).append(["Collected in", 2026])
    book.save(path)
    return path


def damaged(random, table):
    """Loses a value from a row, or doubles a name. False if the row has no value to lose."""
    row = table.rows[place := int(random.integers(table.body, len(table.rows)))]
    if table.shape in MATRICES and table.names[0] != "0" and random.random() < 0.3:
        lost, twin = (table.names[index] for index in random.choice(len(table.names), 2, False))
        rows = table.rows[table.body :] if table.shape != "column names" else table.rows[:1]
        for row in rows:
            row[:] = [twin if cell == lost else cell for cell in row]
        return True
    values = [
        at
        for at, cell in enumerate(row)
        if isinstance(cell, float) or (isinstance(cell, int) and table.shape == "counts")
    ]
    if values:
        del table.rows[place][pick(random, values)]
    return bool(values)
