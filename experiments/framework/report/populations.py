"""What a two-player result says about populations that play its matrix and evolve.

This module reads the user's arguments, and makes the frames and the report's sections. The
mathematics, and the words *mutant*, *resident* and *fixation*, are in `analysis/evolution.py`.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from unolab.engine.compiled.arrays import Floats
from unolab.engine.errors import InputError, require_range
from unolab.engine.values import convert
from unolab.experiments.analysis import evolution, nash
from unolab.experiments.analysis.intervals import Estimates, Interval
from unolab.experiments.framework.report import figures
from unolab.experiments.framework.report.frames import LEADERS, square_frame
from unolab.experiments.framework.report.matrix import PairFindings
from unolab.experiments.framework.report.parts import Chart, Section, Summary, Table, drawing

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Sheet

POPULATION, SELECTION = 100, 1
LARGEST = 10**12  # This is the limit of `population`, of `selection`, and of a share in `start`.
LONGEST = 500_000  # The limit of `time` is this, divided by the largest advantage.
TIME_STEPS = 400  # The number of rows that `evolve` returns.
MOST_NODES = 7  # `invasions` shows so many strategies, unless `top` is given.


class PopulationFindings(PairFindings):
    """The findings of a two-player matrix, with those on how populations evolve."""

    def evolve(
        self,
        start: Mapping[str, float] | Iterable[float] | None = None,
        mutation: float = 0,
        time: float | None = None,
    ) -> pd.DataFrame:
        """Return each strategy's share under replicator dynamics, at 400 evenly spaced times.

        A share grows at the rate by which its win rate against the population exceeds one half.

        Parameters
        ----------
        start
            The first shares, by name or in the order of `strategies`. They are scaled to add up to
            1, and a strategy that is left out has none. By default they are even.
        mutation
            The chance that an offspring draws its strategy evenly from all, in place of inheriting
            it. Without mutation, a strategy that is absent stays so.
        time
            The time of the last row. By default that is when the equilibrium's nearest rival has
            faded, a mixed equilibrium has been circled a few times, or mutation has erased the
            start.
        """
        shares, mutation = self._shares(start), _checked("mutation", mutation, float, 0, 1)
        present = shares + mutation > 0
        shares, rates = shares[present], self._sample.matrix[np.ix_(present, present)]
        game = nash.advantages(rates)
        if time is None:
            solved = self._solved if present.all() else nash.equilibrium(rates)
            time = evolution.time_to_settle(game, shares, mutation, solved.weights)
        time = _checked("time", time, float, 0, int(LONGEST / (np.abs(game).max() or 0.5)))
        times = np.linspace(0, time, TIME_STEPS)
        path = np.zeros((TIME_STEPS, len(present)))
        path[:, present] = evolution.replicator(game, shares, mutation, times)
        return pd.DataFrame(path, pd.Index(times, name="time"), self.strategies)

    @cached_property
    def dynamics(self) -> pd.DataFrame:
        """Each strategy's share over time, under replicator dynamics from an even start."""
        return self.evolve()

    def fixation(self, population: int = POPULATION, selection: float = SELECTION) -> pd.DataFrame:
        """Return the chance that one player of the row takes over a population of the column.

        At each step, a random player copies another with the chance 1 / (1 + exp(-d)), where d is
        `selection` times the other's lead in mean win rate against all the other players.
        `population` includes the mutant. Between equals, as on the diagonal, the chance is
        1 / population.
        """
        game = nash.advantages(self._sample.matrix)
        return square_frame(self._sample, _fixation(game, population, selection))

    def fixation_intervals(
        self, population: int = POPULATION, selection: float = SELECTION
    ) -> dict[str, pd.DataFrame]:
        """Return `fixation` with its 95% intervals, as the frames "estimate", "low" and "high".

        `population` and `selection` are as there. For a matrix that comes without counts, the three
        frames are equal.
        """
        ends = self._fixation_among(range(len(self.strategies)), population, selection)._asdict()
        return {end: square_frame(self._sample, ends[end]) for end in ends}

    def stationary(
        self, population: int = POPULATION, selection: float = SELECTION
    ) -> dict[str, float]:
        """Return the share of the time for which each strategy fills the population, largest first.

        Mutants are drawn evenly from all the strategies, and so rarely that each has taken over or
        died out before the next appears. `population` and `selection` are as in `fixation`.
        """
        shares = evolution.stationary(self.fixation(population, selection).to_numpy())
        names, order = self.strategies, np.argsort(-shares, kind="stable")
        return self._sample.naming.mapping({names[each]: float(shares[each]) for each in order})

    def _shares(self, start: Any) -> Floats:
        """Return the argument `start` as a share for each strategy."""
        shares = np.zeros(len(self.strategies))
        if start is None:
            return shares + 1 / len(shares)
        if not isinstance(start, Mapping | pd.Series):
            if np.array(start, object).shape != shares.shape:
                raise InputError(f"start must map names to shares, or list {len(shares):,} shares")
            start = dict(zip(self.strategies, start, strict=True))
        for name, share in start.items():
            shares[self._place(name)] += _checked(f"start[{name!r}]", share, float, 0, LARGEST)
        if not shares.any():
            raise InputError("start needs a share above 0")
        return np.asarray(shares / shares.sum())

    def _place(self, strategy: object) -> int:
        """Return the row of a listed strategy, which may be given in any spelling."""
        return self._sample.naming.index(strategy, self._sample.names)

    def _fixation_among(
        self, order: Sequence[int], population: int = POPULATION, selection: float = SELECTION
    ) -> Estimates:
        """Return the fixation chances among some strategies, with their intervals.

        A chance grows with one win rate alone, so the ends of that rate's interval give its own.
        """
        rates = self._sample.cells(order)
        games = nash.advantages(rates.estimate) + (rates - rates.estimate)
        return Estimates(*_fixation(games, population, selection))

    def _matrix_details(self) -> Summary:
        return super()._matrix_details() | {"stationary": self.stationary()}

    def _population_sections(self, caveat: str = "") -> list[Section]:
        """Show the replicator dynamics, and then the invasions in a finite population."""
        caption = (
            "Replicator dynamics: from an even start, each strategy's share grows at the rate by "
            "which it wins more than half its rounds against the population."
        )
        flows = [Chart("dynamics", drawing(figures.replicator, self.dynamics), caption)]
        if len(self.strategies) > 2:
            caption = (
                "A population of only the best three strategies. Each point is a mixture of them, "
                "and moves along a curve as the arrows show. The star is their equilibrium."
            )
            draw = drawing(self._paint_simplex)
            flows.append(Chart("simplex", draw, caption, ["strategies"], wide=False))
        return [Section("Dynamics", caveat, charts=flows), self._invasions_section(caveat)]

    def _invasions_section(self, caveat: str) -> Section:
        """Show who rules longest, and each one's chance of taking over from the first."""
        shares, chances = self._rulers(LEADERS)
        text = (
            f"Imagine {POPULATION} players who tend to copy whoever wins more. Now and then one of "
            "them tries another strategy, which either dies out or takes over. The last column is "
            f"its chance of taking over from {next(iter(shares))}, and an equally good strategy "
            f"has 1 in {POPULATION}. {caveat}"
        )
        rows = [
            (name, f"{shares[name]:.1%}", _percent(*ends[0]))
            for name, ends in zip(shares, np.dstack(chances), strict=True)
        ]
        table = Table(("strategy", "share of the time that all play it", "takes over"), rows)
        caption = (
            "The strategies that last longest, clockwise from the top, with their shares of the "
            "time. An arrow leads from a strategy to one that is good at taking over from it. A "
            "faint arrow may be due to luck."
        )
        draw = drawing(self._paint_invasions)
        chart = Chart("invasions", draw, caption, ["population", "selection"], wide=False)
        return Section("Invasions", text.strip(), table, [chart])

    def _rulers(self, count: int, **process: Any) -> tuple[dict[str, float], Estimates]:
        """Return the largest `stationary` shares, and the fixation chances among their holders."""
        shares = dict(list(self.stationary(**process).items())[:count])
        return shares, self._fixation_among(list(map(self._place, shares)), **process)

    def _paint_simplex(self, sheet: "Sheet", strategies: Any = None) -> None:
        """Paint the flow among the three strategies that the user names, or else the best three."""
        three = self._order[:3]
        if strategies is not None:
            three = list(map(self._place, np.array(strategies, object).flat))
        if not len(three) == len(set(three)) == 3:
            raise InputError("strategies must be a list of three different names")
        figures.simplex(sheet, self.payoffs.iloc[three, three])

    def _paint_invasions(self, sheet: "Sheet", /, **process: Any) -> None:
        """Paint the invasions among those that rule longest. `process` is as in `fixation`."""
        count = sheet.how_many(len(self.strategies), MOST_NODES)
        figures.invasions(sheet, *self._rulers(count, **process))


def _fixation(game: Floats, population: int, selection: float) -> Floats:
    """Return `evolution.fixation`, after checking the user's arguments."""
    population = _checked("population", population, int, 2, LARGEST)
    return evolution.fixation(game, population, _checked("selection", selection, float, 0, LARGEST))


def _checked(name: str, value: Any, kind: type, low: int, high: int) -> Any:
    """Return an argument as a number of this kind, or refuse it by its name."""
    try:
        value = convert(value, kind)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    require_range(name, value, low, high)
    return value


def _percent(estimate: float, low: float, high: float) -> str:
    """Format a chance, with its interval unless it is exact."""
    return f"{Interval(estimate, low, high) if low < high else estimate:.2%}"
