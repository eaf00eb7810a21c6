"""The result of a match: win rates with their intervals, and the report that shows them.

It is worked out from the tally `match`, whose counts are made in `experiment.count`. A *side* is
whoever wins together: one seat, or under `teams` a pair of them.
"""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from unolab.engine.compiled.arrays import Ints
from unolab.engine.start import start_of
from unolab.experiments.analysis.intervals import Interval, length, seat_shares
from unolab.experiments.framework.config.model import rule_settings
from unolab.experiments.framework.config.start import most_turns
from unolab.experiments.framework.report.parts import Chart, Row, Section, Summary, Table, drawing
from unolab.experiments.framework.report.result import (
    PlayedResult,
    unfinished_note,
    unfinished_warning,
)
from unolab.experiments.match import figures
from unolab.experiments.match.config import MatchConfig
from unolab.experiments.match.sequential import Verdict, confidence_sequence, verdict

if TYPE_CHECKING:
    import pandas as pd

RELATIONS = {
    "better": "is better than",
    "worse": "is worse than",
    "equal": "is equal, to within {:.2%}, to",
    "undecided": "is still undecided against",
}


class MatchResult(PlayedResult[MatchConfig]):
    """How often each strategy and each seat won at one table."""

    @property
    def strategies(self) -> list[str]:
        """The strategy in each seat, in the order given, by its label or as it was typed."""
        return self.config.naming.names(self.config.seating)

    @property
    def rounds(self) -> int:
        """The number of rounds played, or under `target_score` the number of games."""
        return int(self._rounds.sum())

    @property
    def unfinished(self) -> int:
        """The number of rounds that were blocked, or reached `max_turns`."""
        return int(self._total("unfinished"))

    @cached_property
    def win_rates(self) -> list[Interval]:
        """The win rate of each of `strategies`, or under `teams` that of its team.

        After `until_decided`, the intervals allow for the early stop.
        """
        return self._side_rates * (len(self.strategies) // self.config.sides)

    @property
    def seat_win_rates(self) -> list[Interval]:
        """The win rate of each seat, whoever sat there."""
        return self._shares("seat_wins")

    @property
    def mean_turns(self) -> Interval:
        """The mean number of turns in a round, or under `target_score` in a whole game."""
        most = most_turns(self.config.rules, len(self.strategies))
        return length(self.ledger["match"]["turns"], self._rounds, self._per_deal, most)

    @property
    def verdict(self) -> Verdict | None:
        """How the first strategy compares with its rival, or None without `until_decided`."""
        if not self.config.until_decided:
            return None
        return verdict(self.win_rates[0], 1 / self.config.sides, self.config.margin)

    @property
    def sample_win_rates(self) -> list[float]:
        """The first strategy's share of wins in each full sample of `sample_rounds`."""
        size = self.config.sample_deals
        if not size:
            return []
        full = self.rounds // self._per_deal // size
        # The counts end at the last sample with a win, so any later ones are filled in as zeros.
        wins = np.pad(self._total("sample_wins"), (0, full))[:full]
        return list(map(float, wins / (size * self._per_deal)))

    @property
    def headline(self) -> str:
        """The first strategy's win rate or verdict, in words."""
        config = self.config
        first, *others = self._side_names(config.naming.with_alias)
        rivals = " and ".join(dict.fromkeys(others))
        if len(others) > 1 and len(set(others)) == 1:
            rivals = f"{len(others)} {'teams of' if config.rules.teams else 'x'} {rivals}"
        if not config.rotate:
            first += f", in seats 0 and {config.sides}," if config.rules.teams else ", in seat 0,"
        rate = f"wins {self.win_rates[0]:.2%} of {self.rounds:,} {self._unit}s"
        finding = f"{first} {rate} against {rivals}."
        if self.verdict:
            relation = RELATIONS[self.verdict].format(config.margin)
            finding = f"{first} {relation} {rivals}: it {rate}."
        if config.start and config.rotate:
            finding += " The hands rotate: each strategy plays the start from every seat."
        return finding

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each of `strategies`, with its win rate and the ends of the interval."""
        import pandas as pd

        rows = [
            (name, *rate.numbers)
            for name, rate in zip(self.strategies, self.win_rates, strict=True)
        ]
        frame = self.config.naming.labelled(
            pd.DataFrame(rows, columns=["strategy", "win_rate", "low", "high"])
        )
        return (
            frame.assign(team=frame.index % self.config.sides) if self.config.rules.teams else frame
        )

    def sections(self) -> list[Section]:
        """Return the report: what is unusual about the table, the strategies, and the seats."""
        names = self._side_names(self.config.naming.name)
        side = "team" if self.config.rules.teams else "strategy"
        rates = [(name, f"{rate:.2%}") for name, rate in zip(names, self._side_rates, strict=True)]
        seats = [(str(seat), f"{rate:.2%}") for seat, rate in enumerate(self.seat_win_rates)]
        draw = drawing(figures.win_rates, names, self._side_rates)
        chart = Chart("win-rates", draw, "Win rates with 95% intervals.")
        length = f"A {self._unit} takes {self.mean_turns:.2f} turns on average."
        length += unfinished_note(self.unfinished, self.rounds)
        sections = [
            Section("Strategies", "", Table((side, "win rate (95%)"), rates), [chart], brief=True),
            Section("Seats", length, Table(("seat", "win rate (95%)"), seats), brief=True),
        ]
        if unusual := self._table_in_words():
            sections.insert(0, Section("Table", unusual, brief=True))
        return sections

    def overview(self) -> list[Row]:
        """Return the one row that stands for this match in a sweep."""
        return [
            {
                "strategy": self.strategies[0],
                "win_rate": self.win_rates[0],
                "mean_turns": self.mean_turns.estimate,
                "unfinished_share": self.unfinished / self.rounds,
            }
        ]

    def warnings(self) -> list[str]:
        """Return a warning if any round reached `max_turns`."""
        return unfinished_warning(self.unfinished, self.rounds, self.config.rules)

    def details(self) -> Summary:
        """Return the match's own keys of the summary."""
        findings = {
            "strategies": self.strategies,
            "win_rates": self.win_rates,
            "seat_win_rates": self.seat_win_rates,
            "mean_turns": self.mean_turns.estimate,
            "mean_turns_interval": self.mean_turns,
            "rounds": self.rounds,
            "unfinished": self.unfinished,
        }
        if self.config.rules.target_score:
            findings["mean_rounds_per_game"] = self._total("rounds_in_games") / self.rounds
        if self.config.sample_rounds:
            findings["sample_win_rates"] = self.sample_win_rates
        if self.verdict:
            findings |= {"verdict": self.verdict, "margin": self.config.margin}
        return findings

    def _main_table(self, top: int | None) -> tuple[Table, str]:
        """Return the table to export, in the order given or, with `top`, best first."""
        table, caption = super()._main_table(None)
        order = figures.order_shown(self._side_rates, top)
        return Table(table.columns, [table.rows[side] for side in order[:top]]), caption

    @property
    def _rounds(self) -> Ints:
        """The number of rounds in each block of deals."""
        return self.ledger["match"].deals * self._per_deal

    @property
    def _per_deal(self) -> int:
        return len(self.config.rotations)

    @cached_property
    def _side_rates(self) -> list[Interval]:
        """The win rate of each side."""
        if not self.config.until_decided:
            return self._shares("wins")
        sides, finished = self.config.sides, self.rounds - self.unfinished
        if not self.config.rotate:
            # A deal is one round. A loss gives 0 points, an unfinished round 1, and a win `sides`.
            outcomes = ([finished - wins, self.unfinished, wins] for wins in self._total("wins"))
            return [confidence_sequence(np.bincount([0, 1, sides], each)) for each in outcomes]
        first = confidence_sequence(self._total("deals_by_points"))
        # The other sides all play one strategy, so they share the remaining wins equally.
        rest = Interval(*((1 - x) / (sides - 1) for x in (first.estimate, first.high, first.low)))
        return [first] + [rest] * (sides - 1)

    def _total(self, name: str) -> Any:
        """Return a count, summed over all blocks."""
        return self.ledger["match"][name].sum(axis=0)

    def _shares(self, name: str) -> list[Interval]:
        return seat_shares(
            self.ledger["match"][name], self._rounds, self.config.sides, self._per_deal
        )

    def _table_in_words(self) -> str:
        """Describe the rules, the start and the seating, where they are not the usual ones."""
        config, sentences = self.config, []
        if changes := rule_settings(config.rules):
            sentences += [f"Rules: {', '.join(changes)}."]
        if start := start_of(config.rules):
            sentences += [f"Start: {start}."]
        if start and config.rotate:
            sentences += ["To keep each strategy in the seat given, use --no-rotate."]
        if config.rules.teams:
            sentences += ["Partners sit opposite, and a seat's win rate is its team's."]
        if not config.rotate:
            sentences += ["Each strategy stays in its seat, so its win rate is that seat's."]
        return " ".join(sentences)

    def _side_names(self, name_of: Callable[[str], str]) -> list[str]:
        return [" + ".join(map(name_of, side)) for side in self.config.names_by_side]
