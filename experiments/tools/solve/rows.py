"""The rows of a list, matched to their strategies and added up into a `Table`.

`headings.py` finds a list's header. `pairs.py` and `games.py` then work out one value, or the wins,
losses and draws, for each of these rows.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from unolab.engine.compiled.arrays import Floats
from unolab.engine.errors import InputError, brief
from unolab.experiments.tools.solve.cells import Sheet, is_gap, numbers
from unolab.experiments.tools.solve.headings import Header
from unolab.experiments.tools.solve.rates import Options, Table, left_out, require_names


class Rows:
    """The lines under a header that name a strategy. Any other line is a note or a total.

    A strategy is whatever is named in a line that has both its names and a result.

    Attributes
    ----------
    cells, keys, is_number
        The rows' cells, what they are compared by, and which are numbers, as arrays [column, row].
    names
        The strategies as they were first spelled, indexed by their keys.
    met
        The place in `names` of each row's player and opponent, as an array [side, row].
    """

    def __init__(self, sheet: Sheet, header: Header, options: Options) -> None:
        self.header, self.options = header, options
        sides, results, top = header.sides, list(header.results.values()), sheet.cells[header.line]
        is_row = (sheet.cells != top).any(axis=1)  # The header may be repeated.
        is_row[: header.line] = False
        # Names are compared without case and spacing, unless a row has such as `Ant` against `ant`.
        is_clash = np.equal(*sheet.keys.T[sides]) & np.not_equal(*sheet.cells.T[sides])
        keys = sheet.cells if is_clash.any() else sheet.keys
        has_result = sheet.is_number[:, results]
        if "winner" in header.results or not has_result.any():
            has_result = keys[:, results] != ""
        is_full = is_row & (keys[:, sides] != "").all(axis=1) & has_result.any(axis=1)
        if not is_full.any():
            raise InputError(f"no row has two names and a value for {header.called(results)}")
        full = np.ix_(is_full, sides)
        self.names = (
            pd.Series(sheet.cells[full].flat).groupby(keys[full].ravel(), sort=False).first()
        )
        require_names(self.names)
        is_row &= pd.DataFrame(keys).isin(self.names.index).any(axis=1)
        self.cells, self.keys = sheet.cells[is_row].T, keys[is_row].T
        self.is_number, self.lines = sheet.is_number[is_row].T, sheet.places[is_row]
        self.met = np.array(list(map(self.names.index.get_indexer, self.keys[sides])))
        is_unheaded = (sheet.is_number & (top == ""))[is_row, max(sides + results) :]
        self.refuse(is_unheaded.any(axis=1), "the row has a value under no heading")
        is_short = (sheet.widths[is_row] <= max(results)) | (self.met < 0).any(axis=0)
        self.refuse(is_short, f"the row lacks a name, or a value for {header.called(results)}")

    def refuse(self, is_faulty: Any, problem: str) -> None:
        """Raise an error about the first row that the mask marks as faulty, if there is one."""
        if is_faulty.any():
            raise InputError(f"{self.lines[is_faulty.argmax()]}: {problem}")

    def numbers(self, column: int, are_counts: bool = False) -> Floats:
        """Return a column's numbers, with NaN for a gap and for a strategy against itself."""
        cells = np.where(np.equal(*self.met), "", self.cells[column])
        values = numbers(cells, are_counts)
        is_faulty = np.isnan(values) & ~np.vectorize(is_gap)(cells)
        self.refuse(is_faulty, f"expected a number, not {brief(cells[is_faulty.argmax()])}")
        return values

    def summed(self, values: Any) -> Floats:
        """Return the matrix [player, opponent] of the rows' values, added up for each pair."""
        totals = np.zeros((len(self.names),) * 2)
        np.add.at(totals, tuple(self.met), np.nan_to_num(values))
        np.fill_diagonal(totals, 0)
        return totals

    def counted(self, results: Iterable[Floats], unit: str, rounding: float = 1e-12) -> Table:
        """Return the table of counts from each row's wins, losses and draws.

        Rows add up. But if the rows of `a` against `b` mirror those of `b` against `a` throughout,
        to within `rounding`, they are the same games seen from both sides, and count once. With a
        `rounding` of 0 they are never taken so. `unit` says what a row is: a pair or a game.

        `is_twice` starts as the pairs that are listed both ways. Without --average it is then
        dropped unless most of those mirror each other, or all would but for draws. A pair that
        is left in it and does not mirror is refused.
        """
        wins, losses, draws = map(self.summed, results)
        games = wins + losses + draws
        is_twice = (games * games.T > 0) & (rounding > 0 and self.options.values != "counts")
        if not self.options.average:
            rates = (wins + draws / 2) / np.where(is_twice, games, np.nan)
            excess, is_as_many = rates + rates.T - 1, np.isclose(games, games.T)
            mirrored = is_as_many & (abs(excess) <= rounding)
            # The same games look different from their two sides if draws have passed for losses.
            may_hide_draws = is_as_many & (excess <= 0) & (draws == 0)
            is_twice &= 2 * mirrored.sum() > is_twice.sum() or may_hide_draws[is_twice].all()
            self.refuse(
                (is_twice & ~mirrored)[*self.met],
                "the two rows of this pair disagree, but may tell of the same games. "
                "--average averages the two; --values counts adds all rows up, as different games",
            )
        table = self.table((wins + losses.T) / (1 + is_twice), unit)
        if is_twice.any():
            table.notes.append("the two sides' rows as the same games")
        return replace(table, draws=(draws + draws.T) / (1 + is_twice))

    def table(self, values: Floats, unit: str) -> Table:
        """Return the table of these values, with a note on the columns that were read."""
        header, lines = self.header, np.full(values.shape, "", object)
        # A message about either of a pair's two cells names its row, and the cell's own if it can.
        lines[*self.met[::-1]] = lines[*self.met] = self.lines
        results = header.results.values()
        unused = [text for c, text in header.headings.items() if c not in (*header.sides, *results)]
        sides = header.called(header.sides, "against")
        note = f"a row per {unit}, {sides}, with results in {header.called(results)}"
        return Table(list(self.names), values, lines, [note, *left_out(unused)])
