"""A tournament's counts as payoffs, block by block."""

from typing import NamedTuple

import numpy as np

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.experiments.analysis.intervals import length, seat_shares
from unolab.experiments.analysis.sample import Sample
from unolab.experiments.framework.config.limits import most_turns
from unolab.experiments.framework.storage.ledger import Ledger, Tally
from unolab.experiments.tournament.config import TournamentConfig


class Profile(NamedTuple):
    """What the report says of a strategy, kept so that it needs no plug-in."""

    description: str
    kind: str  # the name of its class
    parameters: dict[str, str]  # as they are typed

    def is_spelled_out(self, canonical: str, typed: object) -> bool:
        """Whether `typed` is this strategy's name, with some of the defaults that it leaves out."""
        (base, *own), (typed_base, *given) = canonical.split(":"), str(typed).split(":")
        every = {f"{key}={value}" for key, value in self.parameters.items()}
        return bool(given) and base == typed_base and set(own) <= set(given) <= every


def cohort_tallies(ledger: Ledger) -> list[Tally]:
    return [ledger[f"cohort {index}"] for index in range(len(ledger.notes["cohorts"]))]


class Payoffs:
    """Blocks without a deal are left out. An unlisted baseline is the last strategy."""

    def __init__(self, config: TournamentConfig, ledger: Ledger) -> None:
        sides, names = config.sides, config.with_baseline
        joined = [name for cohort in ledger.notes["cohorts"] for name in cohort]
        order = np.array([joined.index(name) for name in names])
        tallies = cohort_tallies(ledger)
        blocks = int(np.count_nonzero(tallies[0].deals))
        deals = tallies[0].deals[:blocks]

        def cells(count: str, block: int) -> Ints:
            total = np.zeros((len(joined), len(joined)), np.int64)
            for tally in tallies:
                size = len(counts := tally.rows(count, block))
                total[:size, :size] += counts
            return total.take(order, axis=0).take(order, axis=1)

        def wins_in(block: int) -> Floats:
            stopped = cells("unfinished", block)
            self.unfinished += int(stopped.sum())
            wins: Floats = cells("wins", block) + stopped / sides
            # With two sides, the row has so far sat only in the first seat.
            return wins + (deals[block] - wins.T) if sides == 2 else wins

        self.unfinished = 0
        wins = np.fromiter(map(wins_in, range(blocks)), (float, (len(names), len(names))), blocks)
        rotations = sides if sides > 2 else 1
        self._summarize(config, ledger, wins, rotations * len(joined) ** 2)
        self.rounds_played = int(deals.sum()) * rotations * len(names) ** 2

    def _summarize(
        self, config: TournamentConfig, ledger: Ledger, wins: Floats, per_deal: int
    ) -> None:
        """From `wins[block, row, column]`, and the rounds that the cohorts played of each deal."""
        sides, names, tallies = config.sides, config.with_baseline, cohort_tallies(ledger)
        deals = tallies[0].deals[: len(wins)]
        played = deals * per_deal
        seats = np.sum([tally["seat_wins"][: len(wins)] for tally in tallies], axis=0)
        turns = np.sum([tally["turns"][: len(wins), 0] for tally in tallies], axis=0)

        noted = ledger.notes["profiles"]
        self.profiles = {name: Profile(*map(noted[name].get, Profile._fields)) for name in names}
        # An unfinished round is worth 1 / sides.
        self.sample = Sample(names, wins, (deals * sides).astype(float), sides, config.naming)
        self.seat_win_rates = seat_shares(seats, played, sides, per_deal)
        self.mean_turns = length(turns, played, per_deal, most_turns(config.rules, config.players))
