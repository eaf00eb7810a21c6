"""A settled run's counts: what they prove, and as one sample whose cells differ in size."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.intervals import Interval, length, seat_shares
from unolab.experiments.analysis.sample import Sample
from unolab.experiments.analysis.settling import covered
from unolab.experiments.framework.config.limits import most_turns
from unolab.experiments.framework.report.display import Shown, shows, table
from unolab.experiments.framework.storage.ledger import Ledger
from unolab.experiments.tournament.config import TournamentConfig
from unolab.experiments.tournament.payoffs import Payoffs
from unolab.experiments.tournament.settled import record


class OwnTable(NamedTuple):
    """A strategy among copies of itself."""

    strategy: str
    rounds: int
    mean_turns: Interval
    seat_win_rates: list[Interval]


class Part(NamedTuple):
    """Cells that were played on the same deals."""

    rows: Any
    columns: Any
    wins: Floats  # [block, cell]
    rounds: Floats  # [block]


class PooledPayoffs(Payoffs):
    """`mean_turns` and `seat_win_rates` stay those of the survey, where all cells weigh alike."""

    def __init__(self, config: TournamentConfig, ledger: Ledger) -> None:
        super().__init__(config, ledger)
        self.survey, self.evidence = self.sample, record.surveyed(config, self)
        sides, names = config.sides, config.with_baseline
        stages = list(record.played(ledger, record.STAGE, names))
        for stage, tally in stages:
            self.evidence.add(stage, int(tally.deals.sum()), *record.totals(tally))
        self.stage_deals = [int(tally.deals.sum()) for _, tally in stages]

        self.parts: list[Part] = []
        self.rounds = np.full(self.survey.matrix.shape, self.survey.total_rounds)  # [row, column]
        stopped = 0
        for stage, tally in [*stages, *record.played(ledger, record.MEASURE, names)]:
            rounds, fills = sides * tally.deals.astype(float), []
            for cells, taken, sign in covered(stage, sides):
                wins = tally["points"][:, taken] / sides
                fills.append((*cells, wins if sign > 0 else rounds[:, None] - wins))
                self.rounds[cells] += int(rounds.sum())
                stopped += int(tally["unfinished"][:, taken].sum())
            rows, columns, wins = (np.concatenate(each, -1) for each in zip(*fills, strict=True))
            self.parts.append(Part(rows, columns, wins, rounds))
        self.sample = self._pooled()

        copies = 2 if sides == 2 else 1  # a cell and its mirror image are the same rounds
        self.rounds_played = int(self.rounds.sum()) // copies
        self.unfinished += stopped // copies
        self.own_table: OwnTable | None = None
        if own := ledger.tallies.get(record.OWN_TABLE):
            played, longest = own.deals[own.deals > 0], most_turns(config.rules, config.players)
            seats, turns = own["seat_wins"][: len(played)], own["turns"][: len(played), 0]
            self.own_table = OwnTable(
                ledger.notes[record.OWN_TABLE][0],
                int(played.sum()),
                length(turns, played, most=longest),
                seat_shares(seats, played, sides),
            )
            self.rounds_played += int(played.sum())
            self.unfinished += int(played.sum() - seats.sum())

    def shared(self, rows: Collection[int], columns: Collection[int]) -> tuple[Floats, Floats]:
        """Wins [block, row, column] and rounds [block], on the deals that all these cells have."""
        wins = self.survey.wins[:, list(rows)][:, :, list(columns)]
        rounds, size = self.survey.rounds.copy(), len(self.rounds)
        wanted = np.add.outer(size * np.array(rows), np.array(columns))
        for part in self.parts:
            places = {cell: place for place, cell in enumerate(size * part.rows + part.columns)}
            if all(cell in places for cell in wanted.flat):
                wins += part.wins[:, np.vectorize(places.get)(wanted)]
                rounds += part.rounds
        return wins, rounds

    def _pooled(self) -> Sample:
        """Every cell scaled to the survey's rounds, with the mean and the error of all its own.

        A block keeps its surplus over the mean in each cell, so cells covary as they truly do.
        """
        survey = self.survey
        totals = survey.wins.sum(axis=0)
        for part in self.parts:
            totals[part.rows, part.columns] += part.wins.sum(axis=0)
        rates = totals / self.rounds
        expected = np.multiply.outer(survey.rounds, rates)
        wins = survey.wins - expected
        for rows, columns, won, rounds in self.parts:
            wins[:, rows, columns] += won - np.outer(rounds, rates[rows, columns])
        wins *= survey.total_rounds / self.rounds
        wins += expected
        return replace(survey, wins=wins)


@shows(OwnTable)
def _own_table(own: OwnTable) -> Shown:
    seats = [(str(seat), f"{rate:.2%}") for seat, rate in enumerate(own.seat_win_rates)]
    return Shown(
        f"Among copies of itself, {own.strategy} takes {own.mean_turns:.1f} turns on average, "
        f"in {own.rounds:,} rounds.",
        [table(("seat", "win rate (95%)"), seats)],
    )
