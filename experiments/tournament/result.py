"""What every tournament's result can tell, and the analysis of a two-player one.

A result holds a source of counts (see the package's docstring), which it asks for win rates. It
turns the names that users give into rows and columns, and the answers into frames and a report.
"""

import warnings
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from unolab.engine.errors import InputError
from unolab.experiments.analysis import nash
from unolab.experiments.analysis.certificate import (
    Certificate,
    certify,
    shortfall,
    support_frequency,
    verdict,
)
from unolab.experiments.analysis.effects import effects
from unolab.experiments.analysis.intervals import Estimates, Interval
from unolab.experiments.framework.report import figures
from unolab.experiments.framework.report.export.gambit import NormalForm
from unolab.experiments.framework.report.matrix import PairFindings, ranked, records, square_frame
from unolab.experiments.framework.report.parts import Chart, Section, Table, drawing
from unolab.experiments.framework.report.result import PlayedResult, unfinished_warning
from unolab.experiments.framework.storage.formats import data_of, to_csv
from unolab.experiments.framework.text import mixture
from unolab.experiments.tournament.config import ADVICE, TournamentConfig
from unolab.experiments.tournament.fixed import Cells, FixedCounts
from unolab.experiments.tournament.settled import CAVEAT, OwnTable, SettledCounts

Opponents = str | Iterable[str] | Mapping[str, float] | None

WIN_RATE = ["win_rate", "win_rate_low", "win_rate_high"]
CHANGE = ["change", "change_low", "change_high"]
CHAMPION_COLUMN = "gaur_2p_win_rate_vs_equilibrium"


class TournamentResult(PlayedResult[TournamentConfig]):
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
    """

    def __init__(self, counts: FixedCounts) -> None:
        """Hold the counts. `_staged` is the same object if the run was until settled."""
        super().__init__(counts.config, counts.ledger)
        self._counts, self._sample = counts, counts.sample
        self._staged = counts if isinstance(counts, SettledCounts) else None
        self.baseline = self.config.naming.name(self.config.baseline)
        self.rounds_played, self.unfinished = counts.rounds_played, counts.unfinished
        self.seat_win_rates, self.mean_turns = counts.seat_win_rates, counts.mean_turns

    def win_rate(
        self, strategy: str, against: Opponents = None, *, table: Iterable[str] | None = None
    ) -> Interval:
        """Return how often `strategy` wins.

        `against` is a name, weights by name, or a list, in which a repeat counts again. By default
        it is all the other strategies, which gives the ranking's `mean_win_rate`. With three or
        more players each opponent is a field of its own, and the rates are averaged.

        In its place, `table` names the other seats in the order of play; with teams, the other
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
        kinds: dict[str, dict[int, Any]] = defaultdict(dict)
        for index, name in enumerate(self.config.strategies):
            profile = self.ledger.notes["profiles"][name]
            kinds[profile["kind"]][index] = profile["parameters"]
        counts = self._wins_vs_baseline(), self._sample.rounds, self.config.sides
        rows = [
            (kind, parameter, value, count, *rate.to_json().values(), *change.to_json().values())
            for kind, members in kinds.items()
            for parameter, value, rate, change, count in effects(members, *counts)
        ]
        columns = ["kind", "parameter", "value", "strategies", *WIN_RATE, *CHANGE]
        return pd.DataFrame(rows, columns=columns)

    @property
    def regret_bound(self) -> float:
        """The most that a listed strategy gains against the answer of a run until settled.

        It holds with 95% confidence, and is NaN if every field is shown to be unstable.
        """
        return self._only_until_settled.regret_bound

    @property
    def rivals(self) -> pd.DataFrame:
        """What each strategy gains against the answer of a run until settled, with its bound."""
        return self._only_until_settled.rivals

    @property
    def cell_rounds(self) -> pd.DataFrame:
        """The rounds behind each cell of `payoffs`, in a run until settled."""
        return self._only_until_settled.cell_rounds

    @property
    def stages(self) -> pd.DataFrame:
        """What a run until settled played after its survey. `rounds` are those of one cell."""
        return self._only_until_settled.stages

    @property
    def own_table(self) -> OwnTable | None:
        """The main strategy of the answer of a run until settled, among copies of itself."""
        return self._only_until_settled.own_table

    @property
    @abstractmethod
    def settled(self) -> bool:
        """Whether the rounds played are enough to be sure of the answer."""

    def warnings(self) -> list[str]:
        """Warn of rounds that reached `max_turns`."""
        return unfinished_warning(self.unfinished, self.rounds_played)

    def details(self) -> dict[str, Any]:
        """Return the keys of the summary that do not depend on the number of players."""
        details = {
            "baseline": self.baseline,
            "players": self.config.players,
            "rounds": self._sample.total_rounds,
            "rounds_played": self.rounds_played,
            "unfinished": self.unfinished,
            "mean_turns": self.mean_turns.estimate,
            "seat_win_rates": self.seat_win_rates,
        } | records(effects=self.effects)
        if self._staged:
            details |= records(rivals=self.rivals, stages=self.stages) | {
                "settled": self.settled,
                "regret_bound": self.regret_bound,
                "tolerance": self.config.tolerance,
                "own_table": self.own_table and self.own_table._asdict(),
            }
        return details

    def _overview(self, answer: str, weights: Mapping[str, float]) -> list[dict[str, Any]]:
        """Return this run's row in a sweep, given its answer in words and as a mixture."""
        row: dict[str, Any] = {"equilibrium": answer, "settled": self.settled}
        if weights:
            row["win_rate_vs_baseline"] = self._mixture_vs_baseline(weights)
        if weights and self.config.champion:
            row[CHAMPION_COLUMN] = self._counts.share(self._cells(self.config.champion, weights))
        if not self._staged:
            return [row | {"mean_turns": self.mean_turns.estimate}]
        if own := self.own_table:
            row["own_table_mean_turns"] = own.mean_turns.estimate
            row["own_table_seat_0_win_rate"] = own.seat_win_rates[0]
        return [row | {"regret_bound": self.regret_bound, "rounds_played": self.rounds_played}]

    def _interval_of(self, column: str) -> object:
        if column == "own_table_mean_turns" and self.own_table:
            return self.own_table.mean_turns
        return super()._interval_of(column)

    def _extra_files(self) -> dict[str, str]:
        frames = {"payoffs.csv": square_frame(self._sample, self._sample.matrix)}
        if self._staged:
            frames["rounds.csv"] = self.cell_rounds
        return {name: to_csv(frame, index=True) for name, frame in frames.items()}

    @property
    def _only_until_settled(self) -> SettledCounts:
        if not self._staged:
            raise AttributeError("only a tournament that was played until_settled has this")
        return self._staged

    def _index(self, strategy: object) -> int:
        """Return the row of a strategy, which may be given in any spelling."""
        names = self._counts.with_baseline.names
        return names.index(self.config.naming.find(strategy, names))

    def _cells(self, strategy: str, against: Opponents) -> dict[tuple[int, int], float]:
        """Return the cells in which a strategy meets these opponents, with weights adding to 1."""
        own, weights = self._index(strategy), defaultdict[int, float](float)
        if against is None:  # A strategy meets itself only if it is listed alone.
            others = [index for index in range(len(self._sample.names)) if index != own]
            weights.update(Counter(others or [own]))
        elif isinstance(against, Mapping):
            for name, weight in against.items():
                weights[self._index(name)] += weight
        else:
            weights.update(Counter(map(self._index, _as_list(against))))
        total = sum(weights.values())
        if not 0 < total < np.inf or min(weights.values()) < 0:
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
        return self._counts.with_baseline.wins[:, : len(self._sample.names), column]

    def _rates_vs_baseline(self) -> Estimates:
        is_baseline = np.array(self._sample.names) == self.baseline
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

    def _effects_sections(self) -> list[Section]:
        """Return a list with the section on parameters, or an empty one if none varies."""
        frame = self.effects
        if frame.empty:
            return []
        if frame["kind"].nunique() > 1:
            frame = frame.assign(parameter=frame["kind"] + ": " + frame["parameter"])
        rates = frame.groupby("parameter", sort=False)["win_rate"]
        largest = (rates.max() - rates.min()).idxmax()
        values = frame[frame["parameter"] == largest].sort_values("win_rate")
        worst, best = values.iloc[0], values.iloc[-1]
        text = (
            f"The largest effect is that of {largest}: the mean win rate against "
            f"{self.baseline} goes from {worst['win_rate']:.1%} at {worst['value']} to "
            f"{best['win_rate']:.1%} at {best['value']}."
        )
        rows = [
            (
                row["parameter"],
                row["value"],
                f"{Interval(*row[WIN_RATE]):.2%}",
                f"{Interval(*row[CHANGE]):+.2%}" if row["is_later"] else "",
            )
            for _, row in frame.assign(is_later=frame["parameter"].duplicated()).iterrows()
        ]
        columns = ("parameter", "value", f"against {self.baseline}", "change from the first value")
        caption = "Means over strategies that differ in nothing else, with 95% intervals."
        chart = Chart("effects", drawing(figures.effects, frame, self.baseline), caption)
        return [Section("Parameter effects", text, Table(columns, rows), [chart])]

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
        caption = "Each seat's share of the wins over all cells, with 95% intervals."
        chart = Chart("seats", drawing(figures.seats, rates, self._sample.fair_share), caption)
        return Section("Seat advantage", text, charts=[chart])


class TwoPlayerResult(PairFindings, TournamentResult):
    """A tournament of two players or two teams, analyzed as a zero-sum game.

    In a run until settled, the equilibrium is the candidate that the stages tried, and not a
    solution of the final matrix, most of whose cells are rough.
    """

    @property
    def settled(self) -> bool:
        """Whether the equilibrium is certain enough that more rounds should not change it."""
        return self._staged.is_certified if self._staged else self.certificate.settled

    @cached_property
    def certificate(self) -> Certificate:
        """How sure the equilibrium is. Its `margin` is the nearest rival's ordinary interval."""
        if not self._staged:
            return certify(self._sample, self._solved)
        rivals = self.rivals.sort_values("gain", ascending=False, kind="stable")
        outside = (
            name for name in rivals["strategy"][~rivals["tied"]] if name not in self.equilibrium
        )
        nearest = next(outside, None)
        return Certificate(
            verdict=verdict(self._staged.more_rounds),
            settled=self.settled,
            more_rounds=self._staged.more_rounds,
            support_frequency=support_frequency(self._sample, self._solved),
            regret_bound=self.regret_bound,
            nearest_rival=nearest,
            margin=nearest and shortfall(self.win_rate(nearest, self.equilibrium)),
        )

    @property
    def win_rate_vs_baseline(self) -> Interval:
        """The equilibrium's win rate against the baseline, with its weights taken as exact."""
        return self._mixture_vs_baseline(self.equilibrium)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """A row for each strategy, by its win rate against the equilibrium.

        In a run until settled the equilibrium's own strategies come first, since others may look
        better in their few `rounds`.
        """
        frame = self._ranking(win_rate_vs_baseline=self._rates_vs_baseline())
        if not self._staged:
            return frame
        frame = self._staged.against_answer(frame, "win_rate_vs_equilibrium")
        return ranked(frame, ["equilibrium_weight", "win_rate_vs_equilibrium"])

    @property
    def headline(self) -> str:
        """The equilibrium, its win rate against the baseline, and how sure it is."""
        lead = f"With {self.config.competitors}, the" if self.config.rules.teams else "The"
        answer = "best candidate" if self._staged and not self.settled else "equilibrium"
        baseline = self.config.naming.with_alias(self.baseline)
        finding = (
            f"{lead} {answer} is {self._equilibrium_in_words()}, which wins "
            f"{self.win_rate_vs_baseline:.1%} against {baseline}."
        )
        if self._staged:
            return f"{finding} {self._staged.proof_in_words('against it')}"
        return (
            f"{finding} At {self._sample.total_rounds:,} {self.config.unit}s a pair this is "
            f"{self._verdict(self.certificate.more_rounds)}."
            f"{'' if self.settled else ADVICE}{self._tie_note()}"
        )

    def sections(self) -> list[Section]:
        """Return the parts of the report."""
        stages = [self._staged.stages_section(self._order)] if self._staged else []
        return [
            self._ranking_section(),
            self._certificate_section(),
            *stages,
            self._heat_map_section(with_intervals=bool(stages)),
            *self._effects_sections(),
            self._dynamics_section(CAVEAT if stages else ""),
            self._seats_section(),
            *self._relations_sections(),
            self._ratings_section(),
        ]

    def overview(self) -> list[dict[str, Any]]:
        """Return this run's row in the table of a sweep."""
        return self._overview(mixture(self.equilibrium, ".0%"), self.equilibrium)

    def details(self) -> dict[str, Any]:
        """Return the tournament's keys of the summary."""
        return {
            "win_rate_vs_baseline": self.win_rate_vs_baseline,
            "certificate": data_of(self.certificate),
            **self._matrix_details(),
            **super().details(),
        }

    @cached_property
    def _solved(self) -> nash.Equilibrium:
        solved = nash.equilibrium(self._sample.matrix)
        if not self._staged:
            return solved
        weights = self._staged.weights
        best_reply = max(0.0, float((nash.advantages(self._sample.matrix) @ weights).max()))
        return nash.Equilibrium(weights, best_reply, solved.unique and not any(self.rivals["tied"]))

    def _certificate_section(self) -> Section:
        if self._staged:
            return self._staged.proof_section()
        return self._sureness(self.certificate, self._verdict(self.certificate.more_rounds))

    def _game(self) -> NormalForm:
        if not self._staged:
            return super()._game()
        note = (
            f"Played until settled, some cells rest on only {self._sample.total_rounds:,} "
            f"{self.config.unit}s, so this game's equilibrium may differ from the result's."
        )
        return super()._game()._replace(notes=[note])


def _as_list(names: object) -> list[Any]:
    """Return several names as a list, and put anything else into a list of its own."""
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
