"""Rounds with large hands, stopped on the way to look at them."""

from collections import Counter
from functools import partial

import numpy as np

from unolab.engine.cards import WILD_DRAW_FOUR
from unolab.engine.compiled.arrays import Ints
from unolab.engine.compiled.jit import kernel
from unolab.engine.drivers.deciders import FAILED, Deciders, preference
from unolab.engine.game import apply, break_tie, deal, is_over
from unolab.engine.rules import MAX_TURNS, Rules
from unolab.engine.state import NOBODY, Table, new_tables
from unolab.experiments.framework.storage.ledger import Counts
from unolab.experiments.length.self_play import drive
from unolab.strategies.framework.lineup import Lineup

ONLY_THE_HOARD = 1 << WILD_DRAW_FOUR
NO_STOP = -1
SNAPSHOTS = 400


@kernel
def play_until(table: Table, deciders: Deciders, seating: Ints, turn: int, faces: int) -> bool:
    """`play_out`, but it stops after that turn, or at a mover who holds just those faces."""
    while not is_over(table) and table.turn <= turn:
        if table.hands[table.mover].cards.faces == faces:
            break
        best = preference(deciders, seating[table.mover], table)
        if best == FAILED:
            return False
        apply(table, break_tie(table, best))
    return True


def count(rules: Rules, players: int, seed: int, lineup: Lineup, deals: range) -> dict[str, int]:
    """The main phase ends when a hand is down to its Wild Draw Fours, or else with the round."""
    table = new_tables(rules, players, seed)[0]
    hands, counts = table["hands"]["cards"][:players], Counter[str]()
    play_on = partial(drive, rules, table, lineup, play_until, MAX_TURNS)
    play_on(NO_STOP)  # a bare table has nothing to play, but this compiles
    for number in deals:
        deal(table, number)
        play_on(ONLY_THE_HOARD)
        counts["main_turns"] += int(table["turn"])
        counts["hoarded"] += int(hands["counts"][:, WILD_DRAW_FOUR].sum())
        play_on(NO_STOP)
        counts["turns"] += int(table["turn"])
        counts["left"] += int(hands["size"].sum())
        counts["unfinished"] += int(table["winner"] == NOBODY)
    return counts


def trace(rules: Rules, players: int, seed: int, lineup: Lineup, deals: range) -> Counts:
    """For a single deal: every hand's size and hoard, at evenly spaced turns."""
    if not deals:
        return {}
    length = count(rules, players, seed, lineup, deals)["turns"]
    table = new_tables(rules, players, seed)[0]
    hands, turns, sizes, hoards = table["hands"]["cards"][:players], [], [], []
    deal(table, deals[0])
    for turn in np.linspace(0, length, SNAPSHOTS):
        drive(rules, table, lineup, play_until, int(turn), NO_STOP)
        turns.append(int(table["turn"]))
        sizes.append(hands["size"].tolist())
        hoards.append(hands["counts"][:, WILD_DRAW_FOUR].tolist())
    return {"turns": turns, "sizes": sizes, "hoards": hoards}
