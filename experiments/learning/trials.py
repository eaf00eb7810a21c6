"""What an optimizer is given, and how it measures strategies against each other on shared deals.

A *tally* holds counts that are summed over deals, in 64 *blocks* whose spread gives the intervals.
A *side* is a player, or a team under `teams`.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.engine.drivers.tree import play_tree
from unolab.engine.rules import Rules
from unolab.experiments.analysis.intervals import Interval, share
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.storage.ledger import Counts, Tally
from unolab.experiments.learning.config import ITSELF, Division, TrainingConfig
from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.lineup import Lineup

Strategies = Mapping[str, Strategy]


class Task(NamedTuple):
    """One training: where it starts, and whom it is to beat."""

    config: TrainingConfig
    players: int
    seed: int
    start: Strategy
    opponents: Strategies
    shares: Mapping[str, float]  # Each opponent's share of the rounds. ITSELF may have one too.
    league: Sequence[Division] = ()  # If there is one, it takes the place of the one table.

    @property
    def weights(self) -> Floats:
        """The shares as an array that sums to 1."""
        shares = np.array(list(self.shares.values()), float)
        return np.asarray(shares / shares.sum())

    def rivals(self, latest: Strategy) -> Strategies:
        """Return the opponents that have a share, with the latest generation as ITSELF."""
        return {name: latest if name == ITSELF else self.opponents[name] for name in self.shares}


def seed_for(seed: int, *purpose: int) -> int:
    """Derive a seed for a purpose, such as a generation, so that no two meet the same deals."""
    # The shift drops a bit, so that the seed fits a signed 64-bit integer.
    return int(np.random.SeedSequence(seed, spawn_key=purpose).generate_state(1, np.uint64)[0] >> 1)


class Trial(NamedTuple):
    """The rounds in which some strategies, the *rows*, meet others, the *columns*.

    Each row plays from every side of a table whose other sides are all one column. A name that is
    both a row and a column must mean one strategy.
    """

    rules: Rules
    players: int
    seed: int
    rounds: int  # Each row plays this many against each column.

    @property
    def sides(self) -> int:
        """The players or teams at the table, and so the rounds that a pair plays on one deal."""
        return self.rules.sides(self.players)

    def play(self, runner: Runner, key: str, rows: Strategies, columns: Strategies) -> Tally:
        """Bring the tally `key` up to this trial's rounds, and return it."""
        lineup = runner.lineup({**rows, **columns}, self.rules, self.players)
        these, those = (list(map(lineup.names.index, side)) for side in (rows, columns))
        deals = -(-self.rounds // self.sides)  # This division rounds up.
        job = partial(_count, self, lineup, these, those)
        return runner.tally(key, job, deals, f"Playing {key}")


def win_rates(tally: Tally, sides: int) -> Floats:
    """Return a trial's win rates, as an array [row, column]."""
    return np.asarray(_wins(tally, sides).sum(axis=0) / (sides * tally.deals.sum()))


def against_mixture(tally: Tally, sides: int, row: int, weights: Floats) -> Interval:
    """Return a row's win rate against the columns, mixed with these weights."""
    return share(_wins(tally, sides)[:, row] @ weights, sides * tally.deals, sides)


def _wins(tally: Tally, sides: int) -> Floats:
    """Return the wins [block, row, column]. An unfinished round is shared among all sides."""
    return np.asarray(tally["wins"] + tally["unfinished"] / sides)


def _count(
    trial: Trial, lineup: Lineup, rows: list[int], columns: list[int], deals: range
) -> Counts:
    """Play some deals of a trial on the shared tree. Rows and columns are places in the lineup."""
    rules, players, seed, _ = trial
    with lineup.playing() as deciders:
        score = play_tree(rules, players, seed, deals, deciders, rows, columns, range(trial.sides))
    cells = np.ix_(rows, columns)
    return {"wins": score.wins[cells], "unfinished": score.unfinished[cells]}
