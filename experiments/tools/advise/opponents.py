"""Plays sampled deals to the end against a strategy of the user's choice."""

from typing import Any

import numpy as np

from unolab.engine.cards import Color
from unolab.engine.compiled.arrays import Floats, Ints
from unolab.engine.compiled.jit import kernel
from unolab.engine.drivers.deciders import Deciders, DecisionFailed
from unolab.engine.drivers.single import play_to_end
from unolab.engine.game import apply, share_of
from unolab.engine.observation.sampling import NO_LEANINGS, known_table, sample_hidden_cards
from unolab.engine.observation.snapshot import with_logs
from unolab.engine.observation.view import View
from unolab.engine.randomness import round_key
from unolab.engine.rules import Rules
from unolab.engine.seats import side_by_seat
from unolab.engine.state import Table
from unolab.strategies.framework.lineup import Lineup


def wins_against(
    view: View, rules: Rules, lineup: Lineup, moves: Ints, seed: int, deals: Ints
) -> Floats:
    """After each move. The lineup's first strategy has seat 0's side, its last the others.

    What `search` believes of hidden hands was fitted to `learned`, so here all are equally likely.
    """
    known, history = known_table(view)
    known["rules"]["target_score"] = 0  # the advice is for this round
    table, wins = with_logs(known, [history]), np.zeros(len(moves))
    seating = np.minimum(side_by_seat(rules, view.players), 1) * (len(lineup.names) - 1)
    with lineup.playing() as deciders:
        if not _play(table, known, NO_LEANINGS, deciders, seating, moves, seed, deals, wins):
            raise DecisionFailed(rules, table, seating[:, None].tolist())
    return wins


@kernel
def _play(
    table: Table,
    known: Table,
    leanings: Any,
    deciders: Deciders,
    seating: Ints,
    moves: Ints,
    seed: int,
    deals: Ints,
    wins: Floats,
) -> bool:
    """False if a strategy failed."""
    for deal in deals:
        for move in range(len(moves)):
            sample_hidden_cards(table, known, round_key(seed, deal, 0), leanings)
            apply(table, moves[move, 0])
            if moves[move, 1] != Color.NONE:
                apply(table, moves[move, 1])
            if not play_to_end(table, deciders, seating):
                return False
            wins[move] += share_of(table, 0)
    return True
