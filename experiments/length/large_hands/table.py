"""Rounds with large hands, stopped on the way to look at them."""

from collections import Counter
from functools import partial
from typing import NamedTuple

import numpy as np

from unolab.engine.cards import WILD_DRAW_FOUR
from unolab.engine.compiled.arrays import Ints
from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.drivers.deciders import Deciders, tables_for
from unolab.engine.drivers.single import STOP, play_out
from unolab.engine.game import break_tie, deal, is_forced
from unolab.engine.rules import MAX_TURNS, Rules
from unolab.engine.state import NOBODY, Table
from unolab.experiments.framework.storage.ledger import Counts
from unolab.experiments.length.self_play import drive
from unolab.strategies.framework.lineup import Lineup

ONLY_THE_HOARD = 1 << WILD_DRAW_FOUR
NO_STOP = -1
SNAPSHOTS = 400


class Until(NamedTuple):
    """A recorder that stops at a decision after that turn, or of one who holds just those faces."""

    turn: int
    faces: int

    @inline
    def on_move(self, table: Table, best: int) -> int:
        is_there = table.turn > self.turn or table.hands[table.mover].cards.faces == self.faces
        return STOP if is_there and not is_forced(table) else break_tie(table, best)


@kernel
def play_until(table: Table, deciders: Deciders, seating: Ints, turn: int, faces: int) -> bool:
    return bool(play_out(table, deciders, seating, Until(turn, faces)))


def count(rules: Rules, players: int, seed: int, lineup: Lineup, deals: range) -> dict[str, int]:
    """The main phase ends when a hand is down to its Wild Draw Fours, or else with the round."""
    table = tables_for(lineup.deciders, rules, players, seed)[0]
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
    table = tables_for(lineup.deciders, rules, players, seed)[0]
    hands, turns, sizes, hoards = table["hands"]["cards"][:players], [], [], []
    deal(table, deals[0])
    for turn in np.linspace(0, length, SNAPSHOTS):
        drive(rules, table, lineup, play_until, int(turn), NO_STOP)
        turns.append(int(table["turn"]))
        sizes.append(hands["size"].tolist())
        hoards.append(hands["counts"][:, WILD_DRAW_FOUR].tolist())
    return {"turns": turns, "sizes": sizes, "hoards": hoards}
