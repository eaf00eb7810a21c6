"""What the payoffs of every seating tell, with intervals from the blocks."""

from dataclasses import dataclass, replace

import numpy as np

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.experiments.analysis.certificate import challenge
from unolab.experiments.analysis.intervals import Interval, gap
from unolab.experiments.analysis.sample import Estimates
from unolab.experiments.analysis.symmetric import against, symmetric_equilibrium
from unolab.experiments.tournament.tables.payoffs import SeatingPayoffs

SOLVED, HELD_OUT = slice(0, None, 2), slice(1, None, 2)  # blocks
AT_A_TIME = 10_000  # seatings


@dataclass(frozen=True)
class HeldOut:
    """An equilibrium of half of the blocks, as it fares on the others."""

    weights: Floats
    rates: Estimates  # of each strategy against it
    regret: Interval
    best_deviant: int | None


def held_out(payoffs: SeatingPayoffs) -> HeldOut:
    """On the blocks that it was solved on, any equilibrium looks perfect, lucky or not."""
    weights, sample = symmetric_equilibrium(payoffs.total(SOLVED)).weights, payoffs.sample
    fair = sample.fair_share  # what each side wins if all play one mixture
    if len(sample.rounds) == 1:
        unknown = Estimates(*(np.full(len(weights), end) for end in (np.nan, 0.0, 1.0)))
        return HeldOut(weights, unknown, Interval(np.nan, 0.0, 1 - fair), None)
    wins = payoffs.by_block(lambda total: against(total, weights))[HELD_OUT]
    sample = replace(sample, wins=sample.wins[HELD_OUT], rounds=sample.rounds[HELD_OUT])
    best = challenge(sample, wins, weights < 1)
    rate = best.win_rate or Interval.exact(fair)
    gain, low, high = (max(0.0, end - fair) for end in rate.to_json().values())
    regret = Interval(gain, low, high, rate.standard_error)
    return HeldOut(weights, sample.shares(wins, exact=weights == 1), regret, best.challenger)


def mean_wins(payoffs: SeatingPayoffs, side: int) -> Floats:
    """[block, strategy]: what side 0 wins if `side` has that strategy, and the rest are random."""
    return payoffs.by_block(
        lambda total: np.moveaxis(total, side, 0).reshape(len(total), -1).mean(axis=1)
    )


def neighbor_effects(payoffs: SeatingPayoffs) -> dict[str, Estimates]:
    """What each strategy, as a neighbor, adds to a player's fair share at a random table."""
    sample = payoffs.sample
    fair = sample.rounds[:, None] / sample.players
    left, right = (mean_wins(payoffs, side) - fair for side in (1, sample.players - 1))

    def gaps(leads: Floats) -> Estimates:
        found = [gap(lead, sample.rounds, sample.players) for lead in leads.T]
        return Estimates(*np.transpose([(each.estimate, each.low, each.high) for each in found]))

    return {"left": gaps(left), "right": gaps(right), "left_minus_right": gaps(left - right)}


def rates_at(payoffs: SeatingPayoffs, seatings: Ints) -> Estimates:
    """Of the first side of each of `seatings[side, seating]`."""
    parts = np.array_split(seatings, -(-seatings.shape[1] // AT_A_TIME), axis=1)
    return Estimates(*np.hstack([payoffs.sample.shares(payoffs.wins_at(part)) for part in parts]))
