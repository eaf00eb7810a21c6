"""What the result of every tournament can tell, whatever the number of players.

A result holds a source of counts (see the package's docstring), which it asks for win rates. It
turns the names that users give into rows and columns, and the answers into frames and a report.

A *cell* is one strategy, the row, at a table whose other sides all play the column. The *answer* is
the equilibrium or, with three or more sides, the safest table of copies of one strategy, which is
called a *field*. `settling.py` explains the *survey* and the *stages* of a run until settled.
"""

import warnings
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from unolab.engine.compiled.arrays import Floats
from unolab.engine.errors import InputError
from unolab.engine.values import convert
from unolab.experiments.analysis.certificate import (
    MIN_BLOCKS,
    verdict,
)
from unolab.experiments.analysis.effects import effects, parameter_means
from unolab.experiments.analysis.intervals import Estimates, Interval
from unolab.experiments.analysis.sample import DEALS_TO_TIE
from unolab.experiments.framework.report import figures
from unolab.experiments.framework.report.frames import (
    attributes,
    tabulate,
)
from unolab.experiments.framework.report.matrix import MatrixFindings
from unolab.experiments.framework.report.parts import Chart, Row, Section, Summary, Table, drawing
from unolab.experiments.framework.report.result import (
    PlayedResult,
    unfinished_note,
    unfinished_warning,
)
from unolab.experiments.framework.storage.formats import to_csv
from unolab.experiments.tournament.config import TournamentConfig
from unolab.experiments.tournament.fixed import Cells, FixedCounts
from unolab.experiments.tournament.settled import SettledCounts

Opponents = str | Iterable[str] | Mapping[str, float] | None

CHAMPION_COLUMN = "gaur_2p_win_rate_vs_equilibrium"


class TournamentResult(MatrixFindings, PlayedResult[TournamentConfig]):
    """The win rates of a tournament, for any number of players.

    Attributes
    ----------
    baseline
        The strategy that `win_rate_vs_baseline` and `effects` are measured against.
    rounds_played, unfinished
        The totals over all cells.
    seat_win_rates
        Each seat's share of the wins, over all cells.
    mean_turns
        The mean length of a round or, under `target_score`, of a whole game, over all cells.
    regret_bound
        Only until settled: the most that a listed strategy gains against the answer, with 95%
        confidence. It is NaN if every field is shown to be unstable.
    rivals, stages, cell_rounds
        Only until settled: frames of what each strategy gains against the answer, of what was
        played after the survey, and of the rounds behind each cell of `payoffs`.
    own_table
        Only until settled: the answer's main strategy among copies of itself.
    """

    def __init__(self, counts: FixedCounts) -> None:
        """Hold the counts. In a run until settled `_staged` has them too, and else it is None."""
        super().__init__(counts.config, counts.ledger)
        self._counts, self._sample = counts, counts.sample
        self._staged = counts if isinstance(counts, SettledCounts) else None
        self.baseline = self.config.naming.name(self.config.baseline)
        self.rounds_played, self.unfinished = counts.rounds_played, counts.unfinished
        self.seat_win_rates, self.mean_turns = counts.seat_win_rates, counts.mean_turns
        if staged := self._staged:
            self.regret_bound, self.own_table = staged.regret_bound, staged.own_table
            self.rivals, self.stages = staged.rivals, staged.stages
            self.cell_rounds = staged.cell_rounds

    def win_rate(
        self, strategy: str, against: Opponents = None, *, table: Iterable[str] | None = None
    ) -> Interval:
        """Return how often `strategy` wins.

        `against` is a name, weights by name, or a list, in which a repeat counts again. By default
        it is all the other strategies, which gives the ranking's `mean_win_rate`. With three or
        more players each opponent is a field of its own, and the rates are averaged.

        In place of that, `table` names the other seats in the order of play; with teams, the other
        teams. A mixed table needs `tables: all`.
        """
        if table is None:
            cells = self._cells(strategy, against)
            self._warn_of_averaging(against, cells)
            return self._counts.share(cells)
        if against is not None:
            raise InputError("give `against` or `table`, not both")
        seating = list(map(self._index, [strategy, *_as_list(table)]))
        if len(seating) != self.config.sides:
            others = "teams" if self.config.rules.teams else "seats"
            raise InputError(
                f"`table` needs a name for each of the other {others}: "
                f"{self.config.sides - 1}, not {len(seating) - 1}"
            )
        return self._counts.share_at(seating)

    def difference(self, first: str, second: str, against: Opponents = None) -> Interval:
        """Return the `win_rate` of `first` less that of `second`, paired on the same deals.

        `against` is as in `win_rate`. In a run until settled, the deals are those that all the
        cells share, which may be only those of the survey.
        """
        if against is not None and not isinstance(against, Mapping):
            against = _as_list(against)  # An iterator could be read only once.
        ahead, behind = self._cells(first, against), self._cells(second, against)
        self._warn_of_averaging(against, ahead)
        if ahead == behind:
            return Interval.exact(0.0)
        return self._counts.lead(ahead | {cell: -weight for cell, weight in behind.items()})

    @cached_property
    def effects(self) -> pd.DataFrame:
        """The mean win rate against the baseline, for each value of each parameter that varies."""
        return effects(self._sample, self._wins_vs_baseline(), self._profiles)

    @cached_property
    def parameter_means(self) -> dict[str, Interval]:
        """Each numeric parameter's mean under the equilibrium, or in the safest stable field.

        False and true count as 0 and 1. A mean is over those of the equilibrium's strategies that
        have the parameter. If it plays several classes, each class also has keys of its own, such
        as `bluffer.danger`.
        """
        sample, (weights, others) = self._sample, self._mixtures()
        # Twins that have played alike on a few deals may yet differ, but no resample shows that.
        has_twins = pd.DataFrame(sample.matrix[weights > 0]).duplicated().any()
        if len(sample.rounds) < MIN_BLOCKS or (has_twins and sample.deals < DEALS_TO_TIE):
            others = np.zeros_like(others)  # A mixture of nobody allows any listed value.
        return parameter_means(self._profiles, np.vstack([weights, others]))

    @property
    @abstractmethod
    def settled(self) -> bool:
        """Whether the rounds played are enough to be sure of the answer."""

    def warnings(self) -> list[str]:
        """Warn of rounds that reached `max_turns`."""
        return unfinished_warning(self.unfinished, self.rounds_played, self.config.rules)

    def details(self) -> Summary:
        """Return the keys of the summary that do not depend on the number of players."""
        details = self._matrix_details() | {
            "players": self.config.players,
            "rounds": self._sample.total_rounds,
            "mean_turns": self.mean_turns.estimate,
            **attributes(self, "baseline", "rounds_played", "unfinished", "seat_win_rates"),
            **attributes(self, "parameter_means", "effects"),
        }
        if self._staged:
            details |= attributes(self, "settled", "regret_bound", "rivals", "stages") | {
                "tolerance": self.config.tolerance,
                "own_table": self.own_table and self.own_table._asdict(),
            }
        return details

    @property
    def _profiles(self) -> list[dict[str, Any]]:
        """What was stored of each listed strategy: its class, parameters and description."""
        return [self.ledger.notes["profiles"][name] for name in self.config.strategies]

    @abstractmethod
    def _mixtures(self) -> tuple[Floats, Floats]:
        """Return the answer's weights, and a row of weights for each answer that chance allows."""

    def _overview(self, answer: str, weights: Mapping[str, float]) -> list[Row]:
        """Return this run's row in a sweep, given its answer in words and as a mixture."""
        row: Row = {"equilibrium": answer, "settled": self.settled}
        if weights:
            row["win_rate_vs_baseline"] = self._mixture_vs_baseline(weights)
            if self.config.champion:
                row[CHAMPION_COLUMN] = self._counts.share(
                    self._cells(self.config.champion, weights)
                )
        if not self._staged:
            row["mean_turns"] = self.mean_turns.estimate
            row["unfinished_share"] = self.unfinished / self.rounds_played
            return [row | {"seat_0_win_rate": self.seat_win_rates[0]}]
        if own := self.own_table:
            row["own_table_mean_turns"] = own.mean_turns
            row["own_table_unfinished_share"] = own.unfinished / own.rounds
            row["own_table_seat_0_win_rate"] = own.seat_win_rates[0]
        return [row | {"regret_bound": self.regret_bound, "rounds_played": self.rounds_played}]

    def _extra_files(self) -> dict[str, str]:
        frames = {"payoffs.csv": self.payoffs}
        if self._staged:
            frames["rounds.csv"] = self.cell_rounds
        return {name: to_csv(frame, index=True) for name, frame in frames.items()}

    def _index(self, strategy: object) -> int:
        """Return the row of a strategy, which may be given by its name, an alias or its label."""
        return self.config.naming.index(strategy, self._counts.with_baseline.names)

    def _cells(self, strategy: str, against: Opponents) -> dict[tuple[int, int], float]:
        """Return the cells in which a strategy meets these opponents, with weights adding to 1."""
        own, weights = self._index(strategy), defaultdict[int, float](float)
        if against is None:  # A strategy meets itself only if it is listed alone.
            others = [name for index, name in enumerate(self.strategies) if index != own]
            against = others or strategy
        for name in _as_list(against):
            weight = convert(against[name], float) if isinstance(against, Mapping) else 1
            weights[self._index(name)] += weight
        total = sum(weights.values())
        if not total or min(weights.values()) < 0:
            raise InputError("`against` needs at least one opponent, and no negative weight")
        return {(own, other): weight / total for other, weight in weights.items() if weight}

    def _warn_of_averaging(self, against: Opponents, cells: Cells) -> None:
        """Warn a caller who may have meant several opponents to share one table."""
        if against is not None and len(cells) > 1 and self.config.sides > 2:
            warnings.warn(
                f"`against` does not seat these at one table: this is the mean over {len(cells)} "
                f"fields, each of {self.config.sides - 1} copies of one strategy. For one mixed "
                "table, use unolab.match, or `table` with `tables: all`",
                stacklevel=3,
            )

    def _wins_vs_baseline(self) -> Any:
        """Return the listed strategies' wins against the baseline, as [block, strategy]."""
        column = self._index(self.baseline)
        return self._counts.with_baseline.wins[:, : len(self.strategies), column]

    def _rates_vs_baseline(self) -> Estimates:
        is_baseline = np.array(self.strategies) == self.baseline
        return self._sample.shares(self._wins_vs_baseline(), exact=is_baseline)

    def _mixture_vs_baseline(self, weights: Mapping[str, float]) -> Interval:
        column = self._index(self.baseline)
        return self._counts.share({(self._index(name), column): weights[name] for name in weights})

    def _describe(self, strategy: str) -> str:
        """Return the description that a strategy was registered with."""
        profile = self.ledger.notes["profiles"][self.config.naming.canonical(strategy)]
        return str(profile["description"])

    def _verdict(self, rounds_needed: int) -> str:
        """Say whether the run is settled, or how many more rounds or games it needs."""
        return verdict(rounds_needed).replace("round", self.config.unit)

    def _matrix_sections(self) -> list[Section]:
        """Show the heat map, and then any `effects` and `parameter_means`."""
        sections = [self._heat_map_section(with_intervals=bool(self._staged))]
        if not self.effects.empty:
            sections.append(self._effects_section(self.effects))
        if rows := [(name, f"{mean:.4g}") for name, mean in self.parameter_means.items()]:
            answer = "equilibrium" if hasattr(self, "equilibrium") else "safest stable field"
            text = (
                f"Each parameter's mean over the strategies of the {answer} that have it. False is "
                "0 and true is 1. An interval spans all listed values if the run is too short."
            )
            table = Table(("parameter", "mean (95% interval)"), rows)
            sections.append(Section("Parameter means", text, table))
        return sections

    def _effects_section(self, frame: pd.DataFrame) -> Section:
        if frame["kind"].nunique() > 1:
            frame = frame.assign(parameter=frame["kind"] + ": " + frame["parameter"])
        largest = frame.sort_values("change", key=abs).iloc[-1]
        text = (
            f"Against {self.baseline}, the largest change from a parameter's first value is "
            f"{largest['change']:+.1%}, at {largest['parameter']} = {largest['value']}."
        )
        table = tabulate(frame, "parameter", "value", win_rate=".2%", change="+.2%")
        caption = "Means over strategies that differ in nothing else, with 95% intervals."
        chart = Chart("effects", drawing(figures.effects, frame, self.baseline), caption)
        return Section("Parameter effects", text, table, [chart])

    def _seats_section(self) -> Section:
        rates, unit = self.seat_win_rates, self.config.unit
        partners = ", each with a partner" if self.config.rules.teams else ""
        text = (
            f"Seat 0, which moves first, wins {rates[0]:.2%} of all {unit}s, and the dealer "
            f"{rates[-1]:.2%}{partners}. A {unit} takes {self.mean_turns:.1f} turns on average."
        )
        if self._staged:
            text = f"In the survey: {text}"
            if own := self.own_table:
                text += (
                    f" At a table of {own.strategy} alone, seat 0 wins "
                    f"{own.seat_win_rates[0]:.2%}, in {own.mean_turns:.1f} turns."
                )
        text += unfinished_note(self.unfinished, self.rounds_played)
        caption = "Each seat's share of all the wins, with 95% intervals."
        chart = Chart("seats", drawing(figures.seats, rates, self._sample.fair_share), caption)
        return Section("Seat advantage", text, charts=[chart])


def _as_list(names: object) -> list[Any]:
    """Return several names as a list, and put anything else into a list of its own."""
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
