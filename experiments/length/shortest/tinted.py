"""A stronger bound still: the colorblind game with some of the colors put back.

The runner's cards, and everyone's Skips, Reverses and draw cards, must fit on one another. Any
other turn leaves a top card that everything fits. This is a larger game, so the colorblind one
prunes its search, as it prunes the real one's.
"""

from typing import Any

import numpy as np

from unolab.engine.cards import ALL_FACES, FACES, WILD
from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.compiled.native import lowest, signed
from unolab.engine.game import FITS
from unolab.engine.randomness import subkey
from unolab.engine.state import COLOR_OF, Table
from unolab.experiments.length.shortest import colorblind
from unolab.experiments.length.shortest.colorblind import KIND_OF, NOT_PLAIN, POOL, RELAXED
from unolab.experiments.length.shortest.memory import note_success, recall

# A move is a face, or one of these.
DRAW_AND_PLAY, DRAW = FACES, FACES + 1

TINTED = np.dtype(
    [
        ("relaxed", RELAXED),
        ("faces", "i8", POOL + 1),
        ("faces_key", "i8"),
        ("key", "i8"),
        ("untried", "i8"),
        ("counts", "i2", (POOL + 1, FACES)),
    ],
    align=True,
)
FACE_KEYS = np.random.default_rng(1).integers(1 << 56, size=(POOL + 1, FACES))


@kernel
def could_go_out(table: Table, runner: int, turns: int, drawn: int, work: Any) -> bool:
    """Whether the runner could go out within `turns` turns, in the easier game."""
    path, progress, players = work.tinted, work.progress[0], signed(table.rules.players)
    _set_up(path[0], table, runner, drawn)
    _offer_moves(path[0], FITS[table.top, table.color], runner, work.stock)
    depth, arrived = 0, True
    while depth >= 0:
        here, left = path[depth], turns - depth
        if arrived:
            arrived = False
            progress.nodes += 1
            if colorblind.is_too_late(here.relaxed, runner, players, left):
                depth -= 1
                continue
            fact = recall(work.tinted_facts, progress.search, here.key)
            needed = fact.enough if here.relaxed.left else 0
            if needed <= left:
                note_success(work.tinted_facts, progress.search, path, depth, needed)
                return True
            if fact.too_few >= left:
                depth -= 1
                continue
            if not colorblind.could_go_out(here.relaxed, runner, players, left, work):
                here.untried = 0
        if progress.nodes > progress.node_limit:
            return True
        if here.untried == 0:
            recall(work.tinted_facts, progress.search, here.key).too_few = left
            depth -= 1
            continue
        move = lowest(here.untried & NOT_PLAIN or here.untried)
        here.untried ^= 1 << move
        depth, arrived = depth + 1, True
        path[depth] = here
        _take_turn(path[depth], move, runner, players, work.stock)
    return False


@inline
def _set_up(here: Any, table: Table, runner: int, drawn: int) -> None:
    relaxed = here.relaxed
    colorblind.clear(relaxed)
    relaxed.mover, relaxed.direction, relaxed.drawn = table.mover, table.direction, drawn
    for holder in range(POOL + 1):
        while here.faces[holder]:
            here.counts[holder, lowest(here.faces[holder])] = 0
            here.faces[holder] &= here.faces[holder] - 1
    here.faces_key = 0
    for seat in range(table.rules.players):
        hand = table.hands[seat].cards
        rest = hand.faces if seat == runner else hand.faces & NOT_PLAIN
        while rest:
            face = lowest(rest)
            colorblind.give(relaxed, seat, KIND_OF[face], hand.counts[face], runner)
            _give(here, seat, face, hand.counts[face])
            rest &= rest - 1


@inline
def _give(here: Any, holder: int, face: int, copies: int) -> None:
    here.counts[holder, face] += copies
    here.faces_key += copies * FACE_KEYS[holder, face]
    is_held = signed(here.counts[holder, face] > 0)
    here.faces[holder] = here.faces[holder] & ~(1 << face) | is_held << face


@inline
def _offer_moves(here: Any, fitting: int, runner: int, stock: Any) -> None:
    """The top card matters only for these moves, so they take its place in the key."""
    relaxed = here.relaxed
    here.untried = (here.faces[relaxed.mover] | here.faces[POOL]) & fitting | 1 << DRAW
    if relaxed.drawn < len(stock) and (fitting & NOT_PLAIN) >> signed(stock[relaxed.drawn]) & 1:
        here.untried |= 1 << DRAW_AND_PLAY
    here.key = subkey(subkey(colorblind.key_of(relaxed, runner), here.faces_key), here.untried)


@inline
def _take_turn(here: Any, move: int, runner: int, players: int, stock: Any) -> None:
    relaxed = here.relaxed
    mover, drawn = relaxed.mover, relaxed.drawn
    is_own = move < FACES and here.counts[mover, move] > 0
    kind = KIND_OF[move] if move < FACES else move - DRAW + colorblind.DRAW
    colorblind.take_turn(relaxed, kind, is_own, runner, players, stock)
    for place in range(drawn, relaxed.drawn):
        if NOT_PLAIN >> signed(stock[place]) & 1:
            _give(here, POOL, signed(stock[place]), 1)
    face = signed(stock[drawn]) if move == DRAW_AND_PLAY else move
    if move != DRAW:
        _give(here, mover if is_own else POOL, face, -1)
    _offer_moves(here, FITS[face, COLOR_OF[face]] if face < WILD else ALL_FACES, runner, stock)
