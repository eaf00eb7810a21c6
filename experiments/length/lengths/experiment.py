"""Plays rounds, and counts them by length and by the winner's seat."""

import numpy as np

from unolab.engine.rules import Rules
from unolab.engine.state import NOBODY
from unolab.experiments.framework.execution.runner import Runner, play_seatings
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.framework.storage.ledger import Counts
from unolab.experiments.length.lengths.config import LengthsConfig
from unolab.experiments.length.lengths.histogram import bin_of
from unolab.experiments.length.lengths.result import LengthsResult
from unolab.experiments.length.self_play import play_cells
from unolab.strategies.framework.lineup import Lineup


def play(config: LengthsConfig, runner: Runner) -> None:
    play_cells(config, runner, count)


def count(rules: Rules, players: int, seed: int, lineup: Lineup, deals: range) -> Counts:
    outcomes = play_seatings(lineup, [lineup.names * players], rules, seed, deals).ravel()
    bins, finished = bin_of(outcomes["turns"]), outcomes["winner"] != NOBODY
    lengths = np.bincount(bins)
    return {
        "turns": outcomes["turns"].sum(),
        "lengths": lengths,
        "finished_lengths": np.bincount(bins[finished], minlength=len(lengths)),
        "seat_wins": np.bincount(outcomes["winner"][finished], minlength=players),
        "unfinished": np.count_nonzero(~finished),
    }


EXPERIMENT = Experiment(LengthsConfig, play, LengthsResult)
