"""A match's table: each deal is played once from every rotation of the seats, or just once."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from unolab.engine.state import NOBODY
from unolab.experiments.framework.execution.runner import play_seatings
from unolab.experiments.framework.storage.ledger import Counts
from unolab.experiments.match.config import MatchConfig
from unolab.strategies.framework.lineup import Lineup


@dataclass(frozen=True)
class Rounds:
    """Arrays are indexed [deal, rotation]. In rotation r, the first name sits in seat r."""

    deals: range
    outcomes: np.ndarray[Any, Any]

    def winners(self, players: int, sides: int) -> np.ndarray[Any, Any]:
        """The winning side's place in the order given; one past the last, if unfinished."""
        seats = self.outcomes["winner"]
        # A look-up table, since NOBODY is -1 and so takes its last row.
        places = (np.arange(players + 1)[:, None] - np.arange(players)) % sides
        places[NOBODY] = sides
        return np.stack([places[won, turn] for turn, won in enumerate(seats.T)], axis=1)


def play_rounds(config: MatchConfig, lineup: Lineup, deals: range) -> Rounds:
    outcomes = play_seatings(lineup, config.rotations, config.rules, config.seed, deals)
    return Rounds(deals, outcomes)


def count(config: MatchConfig, lineup: Lineup, deals: range) -> Counts:
    rounds = play_rounds(config, lineup, deals)
    players, sides = len(config.seating), config.sides
    winners = rounds.winners(players, sides)
    wins = np.bincount(winners.ravel(), minlength=sides + 1)
    went_out = np.bincount(rounds.outcomes["winner"].ravel() - NOBODY, minlength=players + 1)
    counts = {
        "wins": wins[:sides],
        "unfinished": wins[sides],
        "seat_wins": went_out[1:],
        "turns": rounds.outcomes["turns"].sum(),
        "rounds_in_games": rounds.outcomes["rounds"].sum(),
    }
    if config.sample_deals:
        samples = np.arange(deals.start, deals.stop, deals.step) // config.sample_deals
        counts["sample_wins"] = np.bincount(samples[np.nonzero(winners == 0)[0]])
    if config.until_decided and config.rotate:
        # By deal, in units of 1 / sides of a round: what the first name won.
        won = sides * (winners == 0).sum(axis=1) + (winners == sides).sum(axis=1)
        counts["deals_by_points"] = np.bincount(won, minlength=sides * winners.shape[1] + 1)
    return counts
