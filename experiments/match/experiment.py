"""Playing a match, for a number of rounds or until it is decided.

Each deal is played once in each *rotation* of the seats, so that every strategy meets the same
cards. A *side* is whoever wins together: one seat, or under `teams` a pair of them.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unolab.engine.errors import InputError
from unolab.engine.state import NOBODY
from unolab.experiments.framework.config.document import Data, given
from unolab.experiments.framework.execution.runner import Runner, play_seatings
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.framework.loading import Paths, Plan, plan
from unolab.experiments.framework.storage.ledger import Counts
from unolab.experiments.match.config import MatchConfig
from unolab.experiments.match.result import MatchResult
from unolab.experiments.match.sequential import FIRST_LOOK, GROWTH
from unolab.strategies.framework.catalog.names import StrategyLike
from unolab.strategies.framework.lineup import Lineup


def plan_table(
    strategies: Sequence[StrategyLike],
    settings: Data | None = None,
    plugins: Paths = (),
    data_files: Paths = (),
    **keys: Any,
) -> Plan[MatchConfig]:
    """Plan a match from a function's arguments. `keys` are config keys, or None for the default."""
    planned = plan(
        given(experiment="match", strategies=list(strategies), **keys),
        settings,
        plugins,
        data_files,
    )
    if not isinstance(planned.config, MatchConfig):
        raise InputError(
            "this is for one table: use `unolab run` for a sweep or another experiment"
        )
    return planned


def play(config: MatchConfig, runner: Runner) -> None:
    """Fill the tally `match`. Under `until_decided`, stop as soon as there is a verdict.

    A *look* is a number of deals after which the counts are tested. The ledger notes the next one.
    """
    lineup = runner.lineup(config.strategies, config.rules, len(config.seating))
    job = partial(count, config, lineup)
    if not config.until_decided:
        runner.tally("match", job, config.deals, "Playing the match")
        return
    notes = runner.ledger.notes
    while True:
        look = notes.setdefault("look", FIRST_LOOK)
        runner.tally("match", job, min(look, config.deals), "Playing until decided")
        if look >= config.deals or MatchResult(config, runner.ledger).verdict != "undecided":
            return
        notes["look"] = round(look * GROWTH)


def play_rounds(config: MatchConfig, lineup: Lineup, deals: range) -> NDArray[Any]:
    """Return the outcomes of these deals, indexed [deal, rotation]."""
    return play_seatings(lineup, config.rotations, config.rules, config.seed, deals)


def count(config: MatchConfig, lineup: Lineup, deals: range) -> Counts:
    """Play these deals, and return the sums from which the result is worked out."""
    return counts_of(config, play_rounds(config, lineup, deals), deals)


def counts_of(config: MatchConfig, outcomes: NDArray[Any], deals: range) -> Counts:
    """Return the sums of some deals' outcomes."""
    players, sides = len(config.seating), config.sides
    # In rotation r, the first side sits in seat r. So the winning seat less r is the winning side,
    # in the order given. An unfinished round gets the number `sides`, after the last side.
    seats = outcomes["winner"]
    winners = np.where(seats == NOBODY, sides, (seats - np.arange(seats.shape[1])) % sides)
    wins = np.bincount(winners.ravel(), minlength=sides + 1)
    # NOBODY is -1, so this counts the unfinished rounds first, and then each seat's wins.
    went_out = np.bincount(seats.ravel() - NOBODY, minlength=players + 1)
    counts = {
        "wins": wins[:sides],
        "unfinished": wins[sides],
        "seat_wins": went_out[1:],
        "turns": outcomes["turns"].sum(),
        "rounds_in_games": outcomes["rounds"].sum(),
    }
    if config.sample_deals:
        won = np.array(deals, int)[np.nonzero(winners == 0)[0]]  # A deal for each win.
        counts["sample_wins"] = np.bincount(won // config.sample_deals)
    if config.until_decided and config.rotate:
        # In each deal, the first side gets `sides` points for a win and 1 for an unfinished round.
        points = sides * (winners == 0).sum(axis=1) + (winners == sides).sum(axis=1)
        counts["deals_by_points"] = np.bincount(points, minlength=sides * winners.shape[1] + 1)
    return counts


EXPERIMENT = Experiment(MatchConfig, play, MatchResult)
