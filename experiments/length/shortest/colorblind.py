"""A far stronger lower bound: the same deal, solved as an easier game in which every card fits.

One seat, the runner, tries to play the cards that it holds. Only the order of play is left: who
has which Skips, Reverses and draw cards, and where more of them lie in the stock. Drawn cards join
no hand, but a pool that anyone may play from; so drawing never hurts, and the other seats draw in
place of playing a plain card. Every real line of play has a line here that is no longer, so what
cannot be done here cannot be done at all. A great many real positions share one *sketch* of this
kind, and most answers come from memory.
"""

from typing import Any

import numpy as np

from unolab.engine.cards import CARDS, Rank, faces_where
from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.randomness import subkey
from unolab.engine.rules import MAX_PLAYERS, Rules
from unolab.experiments.length.shortest.counting import fewest_turns
from unolab.experiments.length.shortest.memory import note_success, recall

# A move plays one of the first five kinds of card, or draws.
REVERSE, SKIP, DRAW_TWO, DRAW_FOUR, PLAIN, DRAW_AND_PLAY, DRAW, MOVES = range(8)
RANKS = (Rank.REVERSE, Rank.SKIP, Rank.DRAW_TWO, Rank.WILD_DRAW_FOUR)
KIND_OF = np.array([RANKS.index(card.rank) if card.rank in RANKS else PLAIN for card in CARDS])
NOT_PLAIN = faces_where(lambda card: card.rank in RANKS)
KINDS = PLAIN + 1
POOL = MAX_PLAYERS

SKETCH = np.dtype(
    [
        ("held", "i2", (POOL + 1, KINDS)),  # plain cards are counted for the runner alone
        ("held_key", "i8"),
        ("key", "i8"),
        ("left", "i2"),  # in the runner's hand
        ("drawn", "i2"),
        ("mover", "i2"),
        ("direction", "i2"),
        ("next_move", "i2"),
    ],
    align=True,
)
CARD_KEYS = np.random.default_rng(0).integers(1 << 56, size=(POOL + 1, KINDS))


def applies_to(rules: Rules, players: int) -> bool:
    """The other options let colors decide who draws what, or move the hands."""
    return players > 2 and not (
        rules.wild_draw_four == "challenge"
        or rules.stacking
        or rules.draw_until_playable
        or rules.seven_zero
    )


@kernel
def could_go_out(start: Any, runner: int, players: int, turns: int, work: Any) -> bool:
    """Whether the runner could go out within `turns` turns, if every card fitted."""
    sketches, progress = work.sketches, work.progress[0]
    sketches[0] = start
    depth, arrived = 0, True
    while depth >= 0:
        sketch = sketches[depth]
        if arrived:
            arrived = False
            progress.nodes += 1
            if is_too_late(sketch, runner, players, turns - depth):
                depth -= 1
                continue
            sketch.key, sketch.next_move = key_of(sketch, runner), 0
            fact = recall(work.sketch_facts, progress.search, sketch.key)
            needed = fact.enough if sketch.left else 0
            if needed <= turns - depth:
                note_success(work.sketch_facts, progress.search, sketches, depth, needed)
                return True
            if fact.too_few >= turns - depth:
                depth -= 1
                continue
        if progress.nodes > progress.node_limit:
            return True
        move = sketch.next_move
        sketch.next_move += 1
        if move == MOVES:
            recall(work.sketch_facts, progress.search, sketch.key).too_few = turns - depth
            depth -= 1
        elif _is_open(sketch, move, work.stock):
            depth, arrived = depth + 1, True
            sketches[depth] = sketch
            is_own = move <= PLAIN and sketch.held[sketch.mover, move] > 0
            take_turn(sketches[depth], move, is_own, runner, players, work.stock)
    return False


@inline
def is_too_late(sketch: Any, runner: int, players: int, turns: int) -> bool:
    return bool(fewest_turns(players, sketch.left) + (sketch.mover != runner) > turns)


@inline
def clear(sketch: Any) -> None:
    sketch.held_key = sketch.left = 0
    for holder in range(POOL + 1):
        for kind in range(KINDS):
            sketch.held[holder, kind] = 0


@inline
def key_of(sketch: Any, runner: int) -> int:
    place = ((sketch.drawn * 16 + runner) * 16 + sketch.mover) * 2 + (sketch.direction > 0)
    return subkey(sketch.held_key, place)


@inline
def give(sketch: Any, holder: int, kind: int, copies: int, runner: int) -> None:
    sketch.held[holder, kind] += copies
    sketch.held_key += copies * CARD_KEYS[holder, kind]
    sketch.left += copies * (holder == runner)


@inline
def _next_kind(sketch: Any, stock: Any) -> int:
    return int(KIND_OF[stock[sketch.drawn]]) if sketch.drawn < len(stock) else PLAIN


@inline
def _is_open(sketch: Any, move: int, stock: Any) -> bool:
    if move <= PLAIN:
        return bool(sketch.held[sketch.mover, move] + sketch.held[POOL, move] > 0)
    return move == DRAW or _next_kind(sketch, stock) != PLAIN


@inline
def take_turn(sketch: Any, move: int, is_own: bool, runner: int, players: int, stock: Any) -> None:
    played = _next_kind(sketch, stock) if move == DRAW_AND_PLAY else move
    if move > PLAIN:
        _draw(sketch, runner, stock)
    if move != DRAW:
        give(sketch, sketch.mover if is_own else POOL, played, -1, runner)
    if played == REVERSE:
        sketch.direction = -sketch.direction
    elif played < PLAIN:
        _pass_on(sketch, players)
        for _ in range(2 * (played == DRAW_TWO) + 4 * (played == DRAW_FOUR)):
            _draw(sketch, runner, stock)
    _pass_on(sketch, players)


@inline
def _draw(sketch: Any, runner: int, stock: Any) -> None:
    kind = _next_kind(sketch, stock)
    sketch.drawn += sketch.drawn < len(stock)
    give(sketch, POOL, kind, kind != PLAIN, runner)


@inline
def _pass_on(sketch: Any, players: int) -> None:
    seat = sketch.mover + sketch.direction
    sketch.mover = seat + players * (seat < 0) - players * (seat == players)
