"""The rows of a list of pairs, checked and matched to their strategies."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.engine.errors import InputError, brief
from unolab.experiments.analysis.intervals import Mask
from unolab.experiments.tools.solve.reading.cells import (
    counts_of,
    is_gap,
    is_number,
    key,
    number,
    usual_width,
)
from unolab.experiments.tools.solve.reading.grid import with_bare_percentages
from unolab.experiments.tools.solve.reading.headed import left_out
from unolab.experiments.tools.solve.reading.headings import PairList
from unolab.experiments.tools.solve.reading.table import LAYOUTS, Table, require_size


@dataclass
class Pairs:
    listing: PairList
    names: list[str]
    players: list[int]  # of each row
    opponents: list[int]
    used: set[int] = field(default_factory=set)  # the columns that have been read

    @classmethod
    def of(cls, listing: PairList) -> Self:
        _require_whole_rows(listing)
        met = [tuple(line.cells[place] for place in listing.sides) for line in listing.rows]
        keys = {name: key(name) for name in dict.fromkeys(name for pair in met for name in pair)}
        if any(one != other and keys[one] == keys[other] for one, other in met):
            keys = {name: name for name in keys}  # only the spelling tells them apart
        spelled: dict[str, str] = {}
        for name, same in keys.items():
            spelled.setdefault(same, name)
        require_size(len(spelled))
        index = {same: place for place, same in enumerate(spelled)}
        players, opponents = ([index[keys[pair[side]]] for pair in met] for side in (0, 1))
        return cls(listing, list(spelled.values()), players, opponents)

    def column(self, place: int, counted: bool = False) -> Floats:
        """NaN for a gap, and against oneself."""
        self.used.add(place)
        cells = [line.cell(place) for line in self.listing.rows]
        values = np.array(counts_of(cells) if counted else list(map(number, cells)))
        is_own = np.equal(self.players, self.opponents)
        for index in np.flatnonzero(np.isnan(values) & ~is_own):
            if not is_gap(cells[index]):
                raise self.fault(int(index), f"expected a number, not {brief(cells[index])}")
        values[is_own] = np.nan
        signed = np.array([cell.endswith("%") for cell in cells])
        return with_bare_percentages(values, signed, ~np.isnan(values))

    def is_signed(self, place: int) -> bool:
        return any(line.cell(place).endswith("%") for line in self.listing.rows)

    def summed(self, values: Floats | Mask) -> Floats:
        """[player, opponent], with the rows of one pair added up."""
        totals = np.zeros((len(self.names), len(self.names)))
        np.add.at(totals, (self.players, self.opponents), np.nan_to_num(values))
        return totals

    def refuse(self, faulty: Mask, problem: str) -> None:
        if faulty.any():
            raise self.fault(int(faulty.argmax()), problem)

    def fault(self, index: int, problem: str) -> InputError:
        return InputError(f"{self._place(index)}: {problem}")

    def called(self, place: int) -> str:
        heading = self.listing.headings[place]
        return brief(heading) if heading else f"column {place + 1}"

    def table(self, numbers: Floats, how: list[str]) -> Table:
        headings, sides = self.listing.headings, self.listing.sides
        layout = f"{LAYOUTS['pairs']}, {' against '.join(map(self.called, sides))}"
        unused = [p for p, name in enumerate(headings) if name and p not in {*self.used, *sides}]

        def place(player: int, opponent: int) -> str:
            met = list(zip(self.players, self.opponents, strict=True))
            return self._place(met.index(min({(player, opponent), (opponent, player)} & {*met})))

        how = [layout, *how, *left_out(list(map(self.called, unused)))]
        return Table(self.names, numbers, how, place)

    def _place(self, index: int) -> str:
        player, opponent = (self.names[side[index]] for side in (self.players, self.opponents))
        return f"{self.listing.rows[index].place}, {brief(player)} against {brief(opponent)}"


def _require_whole_rows(listing: PairList) -> None:
    rows, width = listing.rows, len(listing.headings)
    numeric = [place for place in range(width) if any(is_number(r.cell(place)) for r in rows[:2])]
    needed, room = max([*numeric, *listing.sides]) + 1, usual_width(rows, width)
    for line in rows:
        if (len(line.cells) < needed and line.width < room) or (
            len(line.cells) > width and is_number(line.cells[width])
        ):
            raise InputError(f"{line.place} has {len(line.cells)} values for {width} columns")
        if not all(map(line.cell, listing.sides)):
            raise InputError(f"{line.place}: a name is missing")
