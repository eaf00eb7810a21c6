"""Plays every seating on the shared tree.

As in any tournament, a cohort's tally holds only the cells that its newcomers brought. A baseline
that is not listed has no place in the seatings: it meets each strategy as a field and as a deviant.
"""

from functools import partial

import numpy as np

from unolab.engine.drivers.lines import Score
from unolab.engine.drivers.tree import play_all_seatings
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.storage.ledger import Counts
from unolab.experiments.tournament.config import TournamentConfig
from unolab.experiments.tournament.run import count_fields, play_cohorts
from unolab.experiments.tournament.tables.cells import first_rotations, rotations, with_newcomers
from unolab.strategies.framework.lineup import Lineup


def play_all_tables(config: TournamentConfig, runner: Runner) -> None:
    names, deals = config.strategies, config.deals
    joined = play_cohorts(config, runner, names, _count, deals, "Playing every seating").names
    if config.baseline not in names:
        lineup = runner.lineup([*joined, config.baseline], config.rules, config.players)
        job = partial(count_fields, config, lineup, len(names))
        runner.tally(baseline_key(config), job, deals, "Playing the baseline")


def baseline_key(config: TournamentConfig) -> str:
    return f"baseline {config.baseline} against {len(config.strategies)}"


def _count(config: TournamentConfig, lineup: Lineup, earlier: int, deals: range) -> Counts:
    everyone, sides = range(len(lineup.names)), config.sides
    old, new = everyone[:earlier], everyone[earlier:]
    # A tree for each side that can be the first to have a newcomer.
    trees = [[old] * side + [new] + [everyone] * (sides - side - 1) for side in range(sides)]
    with lineup.playing() as deciders:
        table = config.rules, config.players, config.seed, deals, deciders
        score = play_all_seatings(*table, trees[0])
        for sets in trees[1:] if old else ():
            score = Score(*map(np.add, score, play_all_seatings(*table, sets)))
    is_new = with_newcomers(len(everyone), sides, earlier)
    counts = {"wins": score.wins[is_new], "seat_wins": score.seat_wins, "turns": score.turns}
    if score.unfinished.any():  # which is rare, and the same for all sides of a seating
        seatings = is_new & first_rotations(len(everyone), sides)
        counts["unfinished"] = np.sum([each[seatings] for each in rotations(score.unfinished)], 0)
    return counts
