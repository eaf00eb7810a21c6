"""Turn the numbers of a table into win rates.

`matrix.py`, `pairs.py` and `gambit.py` each give a `Table` of numbers as they were written. This
module works out their *total*, which is what the two numbers of a pair of strategies add up to:
1 for fractions, 100 for percentages, 10 for wins out of ten, and 0 for zero-sum payoffs. It then
checks the numbers, fills in the missing half, and scales them to win rates from 0 to 1.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.engine.errors import InputError, brief, unknown
from unolab.experiments.analysis.intervals import Mask
from unolab.experiments.analysis.nash import advantages
from unolab.experiments.framework.text import counted, listed
from unolab.experiments.tools.solve.cells import key

MAX_STRATEGIES = 1000
TOLERANCE = 0.02  # A pair may miss its total by this share of it, as rounded numbers do.
TOTALS = {"fractions": 1.0, "percent": 100.0, "payoffs": 0.0}  # The key is what --values says.
USUAL_TOTALS = (1, 10, 100)
# These two give the words for the note on how a table was read, by its total and by --layout.
SCALES = {1.0: "win rates from 0 to 1", 100.0: "win rates in percent"}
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
    lines: Any  # [row, column]: where the source has each number, such as `line 3`, or "".
    notes: list[str]  # How it was read. Each step adds what it has decided.
    caption: str = ""  # A title or a heading, which may tell what the numbers are.
    had_percent_signs: bool = False  # If so, the numbers have been divided by 100.
    draws: Floats | None = None  # If these are given, the numbers are counts of wins.

    def refuse(self, faulty: Mask, problem: str, *cells: Any) -> None:
        """Raise an error about the first faulty cell off the diagonal, if there is one.

        `problem` has a field for each of the arrays in `cells`, to show that cell of it.
        """
        if (found := np.argwhere(faulty & ~np.eye(len(faulty), dtype=bool))).size:
            at = tuple(found[0])
            pair = " against ".join(brief(self.names[index]) for index in at)
            problem = problem.format(*(array[at] for array in cells))
            raise InputError(f"{self.lines[at]}, {pair}: {problem}".removeprefix(", "))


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
        table.refuse((wins < 0) | (wins > 1e15), "{:g} is no count of games", wins)
        games = wins + wins.T + table.draws
        rates = (wins + table.draws / 2) / np.where(games, games, np.nan)
        table.notes.append("counts of " + counted(round(np.triu(games, 1).sum()), "game"))
    np.fill_diagonal(rates, 0.5)
    is_unplayed = np.triu(np.isnan(rates))
    pairs = counted(is_unplayed.sum(), "unplayed pair")
    if options.unplayed is None:
        table.refuse(
            is_unplayed,
            f"there is no result ({pairs}). If no value is lost and no name misspelled, "
            "--unplayed 0.5 makes that even",
        )
    elif is_unplayed.any():
        rates[is_unplayed], rates[is_unplayed.T] = options.unplayed, 1 - options.unplayed
        table.notes.append(f"{pairs} at {100 * options.unplayed:g}% for the one named first")
    return rates


def _scaled(table: Table, options: Options) -> Floats:
    """Return the win rates of a table that holds no counts. Unplayed pairs stay NaN."""
    total, numbers = total_of(table, options), _off_diagonal(table)
    if total:
        is_outside = (numbers < 0) | (numbers > total)
        table.refuse(is_outside, f"{{:g}} is no win rate from 0 to {total:g}", numbers)
        rates, tolerance = numbers / total, TOLERANCE * total
        table.notes.append(SCALES.get(total, f"wins out of {total:g}"))
    else:
        if options.unplayed == 0:
            raise InputError("--unplayed is a win rate, even among payoffs: 0.5 is an even pair")
        largest = np.nan_to_num(abs(numbers)).max()
        rates, tolerance = 0.5 + numbers / max(largest, 1) / 2, 2 * TOLERANCE * largest
        table.notes.append(f"zero-sum payoffs, with {max(largest, 1):g} as a sure win")
    disagrees = abs(numbers + numbers.T - total) > tolerance * (1 + 1e-9)
    if not options.average:
        problem = (
            f"{{:g}} and the opposite {{:g}} do not add up to {total:g}. A draw is half a win. "
            "If each side kept its own record, --average averages the two; for numbers of wins, "
            "use --values counts"
        )
        table.refuse(disagrees, problem, numbers, numbers.T)
    elif disagrees.any():
        table.notes.append(f"{counted(disagrees.sum() // 2, 'pair')} averaged")
    rates = np.where(np.isnan(rates), 1 - rates.T, rates)
    # Pairs that add up stay untouched, because averaging would round the tiniest leads away.
    return np.where(abs(rates + rates.T - 1) > 1e-12, 0.5 + advantages(rates), rates)


def total_of(table: Table, options: Options) -> float:
    """Return what the two numbers of a pair add up to, from the flag or from the table."""
    if options.total is not None:  # Numbers with percent signs are fractions by now.
        return min(options.total, 1) if table.had_percent_signs else options.total
    numbers = _off_diagonal(table)
    given, sums = (x[~np.isnan(x)] for x in (numbers, numbers + numbers.T))
    if not given.size:
        return 1
    total = _total_of_pairs(given, sums) if sums.size else _total_of_half(table, given)
    if total is None:
        raise InputError(
            f"the numbers, from {given.min():g} to {given.max():g}, do not show their scale. Say "
            "what they are with --values counts (of the row's wins), --values fractions, "
            "--values percent, --values payoffs, or --values out-of-10 with any number"
        )
    return total


def _total_of_pairs(given: Floats, sums: Floats) -> float | None:
    """Return the total that most pairs add up to, or None if that is unclear.

    `given` are all the numbers, and `sums` those of the pairs that are given both ways. Negative
    numbers whose sums are near zero are payoffs. Otherwise the total is the nearest usual one,
    unless several pairs agree exactly on another whole number, as in wins out of 20.
    """
    middle = np.median(sums)
    if not given.any() or (given.min() < 0 and abs(middle) < abs(given).max() / 2):
        return 0
    usual = min(USUAL_TOTALS, key=lambda total: abs(middle / total - 1))
    miss = abs(middle / usual - 1)
    if miss > TOLERANCE and sums.size > 2 and np.allclose(sums, round(middle), rtol=1e-4):
        return float(round(middle))
    return usual if miss <= 0.25 else None  # Two records that disagree may miss it by a quarter.


def _total_of_half(table: Table, given: Floats) -> float | None:
    """Return the total of a table that gives each pair only one way, or None if that is unclear.

    The clues, from the surest, are a diagonal of even results such as 50, negative numbers, percent
    signs, a caption that speaks of win rates, and numbers too large for any scale but percent.
    """
    diagonal, high = 2 * table.numbers.diagonal(), given.max()
    is_rate = re.search(r"win[\W_]*rate|%", table.caption, re.IGNORECASE)
    if diagonal[0] in USUAL_TOTALS and not np.ptp(diagonal):
        return float(diagonal[0])
    if given.min() < 0 and "rate" not in table.caption.lower():
        return 0
    if table.had_percent_signs or (high <= 1 and is_rate):
        return 1
    return 100 if high > 50 or "%" in table.caption or (high > 10 and is_rate) else None


def _off_diagonal(table: Table) -> Floats:
    return np.where(np.eye(len(table.names)), np.nan, table.numbers)
