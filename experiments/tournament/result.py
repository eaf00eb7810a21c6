"""What the results of all tournaments share."""

import warnings
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from unolab.engine.compiled.arrays import Floats
from unolab.engine.errors import InputError
from unolab.engine.values import normal
from unolab.experiments.analysis.certificate import verdict
from unolab.experiments.analysis.intervals import Interval, gap, share
from unolab.experiments.analysis.sample import Estimates
from unolab.experiments.framework.report.matrix.findings import MatrixFindings
from unolab.experiments.framework.report.matrix.sections import heat_map_section
from unolab.experiments.framework.report.parts import Chart, Section, drawing
from unolab.experiments.framework.report.result import PlayedResult, unfinished_warning
from unolab.experiments.framework.storage.formats import to_csv
from unolab.experiments.framework.storage.ledger import Ledger
from unolab.experiments.tournament import figures
from unolab.experiments.tournament.config import TournamentConfig
from unolab.experiments.tournament.parameters import effects_frame, effects_sections
from unolab.experiments.tournament.payoffs import Payoffs

Opponents = str | Iterable[str] | Mapping[str, float] | None


class TournamentResult(MatrixFindings, PlayedResult[TournamentConfig]):
    COUNTS: ClassVar[type[Payoffs]] = Payoffs
    _DYNAMICS_CAVEAT = ""

    def __init__(self, config: TournamentConfig, ledger: Ledger) -> None:
        super().__init__(config, ledger)
        self._counts = self.COUNTS(config, ledger)
        self._with_baseline = self._counts.sample
        self._sample = self._with_baseline.first(len(config.strategies))

    @property
    def baseline(self) -> str:
        return self.config.baseline

    @property
    def rounds_played(self) -> int:
        return self._counts.rounds_played

    @property
    def unfinished(self) -> int:
        return self._counts.unfinished

    @property
    def seat_win_rates(self) -> list[Interval]:
        """Over all cells."""
        return self._counts.seat_win_rates

    @property
    def mean_turns(self) -> Interval:
        """Over all cells; of a round or, under `target_score`, of a whole game."""
        return self._counts.mean_turns

    @cached_property
    def effects(self) -> pd.DataFrame:
        """For each value of each parameter that varies: the mean win rate against the baseline."""
        profiles = [self._counts.profiles[name] for name in self.strategies]
        return effects_frame(
            profiles, self._wins(self.baseline), self._sample.rounds, self.config.sides
        )

    def win_rate(
        self, strategy: str, against: Opponents = None, *, table: Iterable[str] | None = None
    ) -> Interval:
        """How often `strategy` wins.

        `against` is a name, a list, or weights by name; by default, all the strategies.
        With three or more players each is a field of its own, and the rates are averaged.
        In its place, `table` names the other seats in the order of play; with teams, the other
        teams. A mixed one needs `tables: all`.
        """
        if table is not None:
            if against is not None:
                raise InputError("give `against` or `table`, not both")
            is_many = isinstance(table, Iterable) and not isinstance(table, str)
            seating = list(map(self._index, [strategy, *(table if is_many else [table])]))
            if len(seating) != self.config.sides:
                others = "teams" if self.config.sides < self.config.players else "seats"
                raise InputError(
                    f"`table` needs a name for each of the other {others}: "
                    f"{self.config.sides - 1}, not {len(seating) - 1}"
                )
            return self._rate_at(seating)
        own, weights = self._index(strategy), self._weights(against)
        self._warn_of_averaging(against, weights)
        return self._share(1.0 * (np.arange(len(weights)) == own), weights)

    def difference(self, first: str, second: str, against: Opponents = None) -> Interval:
        """How much more often `first` wins than `second`, `against` the same on the same deals."""
        ahead, behind, weights = self._index(first), self._index(second), self._weights(against)
        self._warn_of_averaging(against, weights)
        if ahead == behind:
            return Interval.exact(0.0)
        wins = self._with_baseline.wins @ weights
        return gap(wins[:, ahead] - wins[:, behind], self._sample.rounds, self.config.sides)

    def overview(self) -> list[dict[str, Any]]:
        return self.overview_following("")

    def overview_following(self, strategy: str) -> list[dict[str, Any]]:
        row, equilibrium = self._equilibrium_row()
        if equilibrium and self._has(strategy, self._with_baseline.names):
            row[f"{normal(strategy)}_win_rate_vs_equilibrium"] = self.win_rate(
                strategy, equilibrium
            )
        return [row | {"mean_turns": self.mean_turns.estimate}]

    def warnings(self) -> list[str]:
        return unfinished_warning(self.unfinished, self.rounds_played)

    def details(self) -> dict[str, Any]:
        return {
            "strategies": self.strategies,
            "baseline": self.baseline,
            "players": self.config.players,
            "rounds": self._sample.total_rounds,
            "rounds_played": self.rounds_played,
            "unfinished": self.unfinished,
            "mean_turns": self.mean_turns.estimate,
            "seat_win_rates": self.seat_win_rates,
            "ranking": self.table.to_dict("records"),
            "effects": self.effects.to_dict("records"),
            **self._relations(),
        }

    def _extra_files(self) -> Mapping[str, str | bytes]:
        return {"payoffs.csv": to_csv(self.payoffs, index=True)}

    def _verdict(self, rounds_needed: int) -> str:
        return verdict(rounds_needed).replace("round", self._unit)

    @abstractmethod
    def _equilibrium_row(self) -> tuple[dict[str, Any], Mapping[str, float]]:
        """The first columns of the overview, and the weights of the equilibrium that they show."""

    def _index(self, name: str) -> int:
        names = self._with_baseline.names
        if name not in names:
            profiles = self._counts.profiles
            spelled_out = (each for each in names if profiles[each].is_spelled_out(each, name))
            name = next(spelled_out, None) or self.config.naming.find(name, names)
        return names.index(name)

    def _has(self, alias: str, among: Iterable[str]) -> bool:
        return any(alias in self.config.naming.aliases.get(name, ()) for name in among)

    def _wins(self, against: Opponents) -> Floats:
        """[block, strategy], against a mixture of opponents or, with 3+ players, of fields."""
        return np.asarray(self._with_baseline.wins @ self._weights(against))

    def _weights(self, against: Opponents) -> Floats:
        if against is None or isinstance(against, str):
            against = self.strategies if against is None else [against]
        if not isinstance(against, Mapping):
            against = dict.fromkeys(against, 1.0)
        weights = np.zeros(len(self._with_baseline.names))
        for name, weight in against.items():
            weights[self._index(name)] += weight
        if not 0 < weights.sum() < np.inf or weights.min() < 0:
            raise InputError("`against` needs at least one opponent, and no negative weight")
        return np.asarray(weights / weights.sum())

    def _warn_of_averaging(self, against: Opponents, weights: Floats) -> None:
        fields, others = np.count_nonzero(weights), self.config.sides - 1
        if against is not None and fields > 1 and others > 1:
            warnings.warn(
                f"`against` does not seat these at one table: this is the mean over {fields} "
                f"fields, each of {others} copies of one strategy. For one mixed table, use "
                "unolab.match, or `table` with `tables: all`",
                stacklevel=3,
            )

    def _rate_at(self, seating: Sequence[int]) -> Interval:
        """Of the first of these strategies."""
        own, *others = (self._with_baseline.names[index] for index in seating)
        if len(set(others)) > 1:
            raise InputError("this run played no mixed table: use `tables: all`, or unolab.match")
        return self.win_rate(own, others[0])

    def _share(self, rows: Floats, columns: Floats) -> Interval:
        """Of one mixture against another. A strategy's against itself is exact, by symmetry."""
        wins = self._with_baseline.wins[:, rows > 0] @ columns @ rows[rows > 0]
        rate = share(wins, self._sample.rounds, self.config.sides)
        return Interval.exact(rate.estimate) if rows @ columns == 1 else rate

    def _rates_vs_baseline(self) -> Estimates:
        wins = self._wins(self.baseline)[:, : len(self.strategies)]
        return self._sample.shares(wins, exact=np.array(self.strategies) == self.baseline)

    def _describe(self, name: str) -> str:
        return self._counts.profiles[name].description

    def _effects_sections(self) -> list[Section]:
        return effects_sections(self.effects, self._sample.short(self.baseline))

    def _matrix_sections(self, ranking: pd.DataFrame) -> list[Section]:
        return [heat_map_section(self._sample, ranking)]

    def _seats_text(self) -> str:
        rates = self.seat_win_rates
        return (
            f"Seat 0, which moves first, wins {rates[0]:.2%} of all {self._unit}s, and the dealer "
            f"{rates[-1]:.2%}{', each with a partner' * self.config.rules.teams}. "
            f"A {self._unit} takes {self.mean_turns:.1f} turns on average."
        )

    def _seats_section(self) -> Section:
        caption = "Each seat's share of the wins over all cells, with 95% intervals."
        rates, fair = self.seat_win_rates, self._sample.fair_share
        chart = Chart("seats", drawing(figures.seats, rates, fair), caption)
        return Section("Seat advantage", self._seats_text(), charts=[chart])
