"""Turn the numbers of a table into win rates.

`matrix.py`, `pairs.py` and `gambit.py` each give a `Table` of numbers as they were written. This
module works out their *total*, which is what the two numbers of a pair of strategies add up to:
1 for fractions, 100 for percentages, 10 for wins out of ten, and 0 for zero-sum payoffs. It then
checks the numbers, fills in the missing half, and scales them to win rates from 0 to 1.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.engine.errors import InputError, brief, unknown
from unolab.experiments.analysis.intervals import Mask
from unolab.experiments.analysis.nash import advantages
from unolab.experiments.framework.text import counted, listed
from unolab.experiments.tools.solve.cells import key

MAX_STRATEGIES = 1000
TOLERANCE = 0.02  # A pair may miss its total by this share of it, as rounded numbers do.
TOTALS = {"fractions": 1.0, "percent": 100.0, "payoffs": 0.0}
USUAL_TOTALS = (1, 10, 100)
LAYOUTS = {
    "named": "a matrix with a header",
    "row-names": "a matrix with row names only",
    "column-names": "a matrix with column names only",
    "no-names": "a matrix with no names",
    "pairs": "a row per pair",
}


@dataclass(frozen=True)
class Options:
    """The user's answers to what a table leaves open. `solve` describes each."""

    average: bool
    unplayed: float | None
    values: str | None
    layout: str | None
    column: str | None
    sheet: str | None
    ignore: Collection[str]

    def __post_init__(self) -> None:
        if self.layout not in (None, *LAYOUTS):
            raise unknown("layout", self.layout, LAYOUTS)
        if self.values not in (None, "counts") and self.total is None:
            raise unknown("values", self.values, [*TOTALS, "out-of-10", "counts"])
        rate = self.unplayed
        if rate is not None and not (isinstance(rate, int | float) and 0 <= rate <= 1):
            raise InputError(f"--unplayed is a win rate from 0 to 1, such as 0.5, not {rate!r}")

    @property
    def total(self) -> float | None:
        """What a pair adds up to, if `values` says so."""
        games = re.fullmatch(r"out-of-([1-9]\d{0,8})", str(self.values))
        return float(games[1]) if games else TOTALS.get(str(self.values))

    def ignores(self, name: str) -> bool:
        """Return whether the user has asked to leave out the row or column of this name."""
        return key(name) in map(key, self.ignore)


@dataclass
class Table:
    """A square of numbers as they were written, before their total is known."""

    names: list[str]
    numbers: Floats  # [row, column], with NaN where there is none.
    notes: list[str]  # How it was read. Each step adds what it has decided.
    place: Callable[[int, int], str]  # Names a cell in a message.
    caption: str = ""  # A title or a heading, which may tell what the numbers are.
    is_signed: bool = False  # Whether they had percent signs, and so are fractions by now.
    draws: Floats | None = None  # If these are given, the numbers are counts of wins.

    def refuse(self, faulty: Mask, problem: str) -> None:
        """Raise an error about the first faulty cell off the diagonal, if there is one.

        `problem` may have fields for the cell's number, and for that of its mirror image.
        """
        if (cells := np.argwhere(faulty & ~np.eye(len(faulty), dtype=bool))).size:
            row, column = cells[0]
            problem = problem.format(self.numbers[row, column], self.numbers[column, row])
            raise InputError(f"{self.place(row, column)}: {problem}")


def require_names(names: Collection[object]) -> None:
    """Refuse a table with no strategies, with too many, or whose names do not tell them apart."""
    if not 1 <= len(names) <= MAX_STRATEGIES:
        raise InputError(f"a table has 1 to {MAX_STRATEGIES:,} strategies, not {len(names):,}")
    name, times = Counter(names).most_common()[0]
    if times > 1:
        raise InputError(f"two strategies are called {brief(name)}")
    if not all(names):
        raise InputError("a row has no name")


def left_out(names: list[str]) -> list[str]:
    """Return the note on the rows and columns that were not read, if there are any."""
    quoted = [brief(name) for name in dict.fromkeys(names) if name]
    return [f"{listed(quoted)} left out"] if quoted else []


def win_rates(table: Table, options: Options) -> Floats:
    """Return the chance that each row beats each column, with a draw as half a win."""
    if table.draws is None:
        rates = _scaled(table, options)
    else:
        wins = np.nan_to_num(table.numbers)
        table.refuse((wins < 0) | (wins > 1e15), "{:g} is no count of games")
        games = wins + wins.T + table.draws
        rates = (wins + table.draws / 2) / np.where(games, games, np.nan)
        table.notes.append("counts of " + counted(round(np.triu(games, 1).sum()), "game"))
    np.fill_diagonal(rates, 0.5)
    rows, columns = np.nonzero(np.triu(np.isnan(rates)))
    if rows.size:
        pairs = counted(rows.size, "unplayed pair")
        if options.unplayed is None:
            raise InputError(
                f"{table.place(rows[0], columns[0])}: there is no result "
                f"({pairs}). If no value is lost and no name misspelled, --unplayed 0.5 makes "
                "that even"
            )
        rates[rows, columns], rates[columns, rows] = options.unplayed, 1 - options.unplayed
        table.notes.append(f"{pairs} at {100 * options.unplayed:g}% for the one named first")
    return rates


def _scaled(table: Table, options: Options) -> Floats:
    """Return the win rates of a table that holds no counts. Unplayed pairs stay NaN."""
    total, numbers = total_of(table, options), _off_diagonal(table)
    table.notes.append(_describe(total)[0])
    if total:
        table.refuse(
            (numbers < 0) | (numbers > total), f"{{:g}} is no win rate from 0 to {total:g}"
        )
        rates, tolerance = numbers / total, TOLERANCE * total
    else:
        if options.unplayed == 0:
            raise InputError("--unplayed is a win rate, even among payoffs: 0.5 is an even pair")
        largest = np.nan_to_num(np.abs(numbers)).max()
        rates, tolerance = 0.5 + numbers / max(largest, 1) / 2, 2 * TOLERANCE * largest
        table.notes[-1] += f", with {max(largest, 1):g} as a sure win"
    disagrees = np.abs(numbers + numbers.T - total) > tolerance * (1 + 1e-9)
    if not options.average:
        table.refuse(
            disagrees,
            f"{{:g}} and the opposite {{:g}} do not add up to {total:g}. A draw is half a win. "
            "If each side kept its own record, --average averages the two; for numbers of wins, "
            "use --values counts",
        )
    elif disagrees.any():
        table.notes.append(f"{counted(disagrees.sum() // 2, 'pair')} averaged")
    rates = np.where(np.isnan(rates), 1 - rates.T, rates)
    # Pairs that add up stay untouched, because averaging would round the tiniest leads away.
    return np.where(np.abs(rates + rates.T - 1) > 1e-12, 0.5 + advantages(rates), rates)


def total_of(table: Table, options: Options) -> float:
    """Return what the two numbers of a pair add up to, from the flag or from the table."""
    if options.total is not None:
        return options.total
    numbers = _off_diagonal(table)
    given, sums = numbers[~np.isnan(numbers)], numbers + numbers.T
    if not (sums := sums[~np.isnan(sums)]).size:
        return _total_of_half(table, given) if given.size else 1
    middle = np.median(sums)
    if not given.any() or (given.min() < 0 and abs(middle) < np.abs(given).max() / 2):
        return 0
    usual = min(USUAL_TOTALS, key=lambda total: abs(middle / total - 1))
    miss = abs(middle / usual - 1)
    if miss > TOLERANCE and sums.size > 2 and np.allclose(sums, round(middle), rtol=1e-4):
        return float(round(middle))
    if miss > 0.25:  # Halves that merely disagree still add up to about their total.
        raise InputError(
            f"the pairs have no common total: they add up to {sums.min():g} to {sums.max():g}. "
            "Say what the numbers are with --values counts (of the row's wins), fractions, "
            "percent, payoffs or out-of-N"
        )
    return usual


def _total_of_half(table: Table, given: Floats) -> float:
    """Return the total of a table with no pair to add up, by its diagonal, caption and range."""
    diagonal, high = set(2 * table.numbers.diagonal()), given.max()
    is_rate = re.search(r"win[\W_]*rate|%", table.caption, re.IGNORECASE)
    if len(diagonal) == 1 and diagonal <= set(USUAL_TOTALS):
        return float(diagonal.pop())
    if given.min() < 0 and "rate" not in table.caption.lower():
        return 0
    if table.is_signed or (high <= 1 and is_rate):
        return 1
    if high > 50 or (high > 1 and "%" in table.caption) or (high > 10 and is_rate):
        return 100
    totals = (1, 0) if high <= 1 else (10 * np.ceil(high / 10), 100)
    readings = ("as {} (--values {})".format(*_describe(total)) for total in totals)
    raise InputError(f"this can be read {', or '.join(readings)}. Choose with the flag")


def _off_diagonal(table: Table) -> Floats:
    return np.where(np.eye(len(table.names)), np.nan, table.numbers)


def _describe(total: float) -> tuple[str, str]:
    """Return the words for numbers with this total, and the value of `--values` that means it."""
    known: dict[float, tuple[str, str]] = {
        0: ("zero-sum payoffs", "payoffs"),
        1: ("win rates from 0 to 1", "fractions"),
        100: ("win rates in percent", "percent"),
    }
    return known.get(total, (f"wins out of {total:g}", f"out-of-{total:g}"))
