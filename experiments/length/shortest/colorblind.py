"""A far stronger lower bound: the same deal, solved as an easier game in which every card fits.

One seat, the runner, tries to play the cards that it holds. Only the order of play is left: who
has which Skips, Reverses and draw cards, and where more of them lie in the stock. Drawn cards join
no hand, but a pool that anyone may play from; so drawing never hurts, and the other seats draw in
place of playing a plain card. Every real line of play has a line here that is no longer, so what
cannot be done here cannot be done at all. A great many real positions share one *relaxed*
position, and most answers come from memory.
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

RELAXED = np.dtype(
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
    known = {"hand_size", "infinite_deck", "restricted", "voluntary_draw", "max_turns", "deck"}
    return players > 2 and not rules.options_beyond(known)


@kernel
def could_go_out(start: Any, runner: int, players: int, turns: int, work: Any) -> bool:
    """Whether the runner could go out within `turns` turns, if every card fitted."""
    path, progress = work.relaxed, work.progress[0]
    path[0] = start
    depth, arrived = 0, True
    while depth >= 0:
        relaxed = path[depth]
        if arrived:
            arrived = False
            progress.nodes += 1
            if is_too_late(relaxed, runner, players, turns - depth):
                depth -= 1
                continue
            relaxed.key, relaxed.next_move = key_of(relaxed, runner), 0
            fact = recall(work.relaxed_facts, progress.search, relaxed.key)
            needed = fact.enough if relaxed.left else 0
            if needed <= turns - depth:
                note_success(work.relaxed_facts, progress.search, path, depth, needed)
                return True
            if fact.too_few >= turns - depth:
                depth -= 1
                continue
        if progress.nodes > progress.node_limit:
            return True
        move = relaxed.next_move
        relaxed.next_move += 1
        if move == MOVES:
            recall(work.relaxed_facts, progress.search, relaxed.key).too_few = turns - depth
            depth -= 1
        elif _is_open(relaxed, move, work.stock):
            depth, arrived = depth + 1, True
            path[depth] = relaxed
            is_own = move <= PLAIN and relaxed.held[relaxed.mover, move] > 0
            take_turn(path[depth], move, is_own, runner, players, work.stock)
    return False


@inline
def is_too_late(relaxed: Any, runner: int, players: int, turns: int) -> bool:
    return bool(fewest_turns(players, relaxed.left) + (relaxed.mover != runner) > turns)


@inline
def clear(relaxed: Any) -> None:
    relaxed.held_key = relaxed.left = 0
    for holder in range(POOL + 1):
        for kind in range(KINDS):
            relaxed.held[holder, kind] = 0


@inline
def key_of(relaxed: Any, runner: int) -> int:
    place = ((relaxed.drawn * 16 + runner) * 16 + relaxed.mover) * 2 + (relaxed.direction > 0)
    return subkey(relaxed.held_key, place)


@inline
def give(relaxed: Any, holder: int, kind: int, copies: int, runner: int) -> None:
    relaxed.held[holder, kind] += copies
    relaxed.held_key += copies * CARD_KEYS[holder, kind]
    relaxed.left += copies * (holder == runner)


@inline
def _next_kind(relaxed: Any, stock: Any) -> int:
    return int(KIND_OF[stock[relaxed.drawn]]) if relaxed.drawn < len(stock) else PLAIN


@inline
def _is_open(relaxed: Any, move: int, stock: Any) -> bool:
    if move <= PLAIN:
        return bool(relaxed.held[relaxed.mover, move] + relaxed.held[POOL, move] > 0)
    return move == DRAW or _next_kind(relaxed, stock) != PLAIN


@inline
def take_turn(relaxed: Any, move: int, is_own: bool, runner: int, players: int, stock: Any) -> None:
    played = _next_kind(relaxed, stock) if move == DRAW_AND_PLAY else move
    if move > PLAIN:
        _draw(relaxed, runner, stock)
    if move != DRAW:
        give(relaxed, relaxed.mover if is_own else POOL, played, -1, runner)
    if played == REVERSE:
        relaxed.direction = -relaxed.direction
    elif played < PLAIN:
        _pass_on(relaxed, players)
        for _ in range(2 * (played == DRAW_TWO) + 4 * (played == DRAW_FOUR)):
            _draw(relaxed, runner, stock)
    _pass_on(relaxed, players)


@inline
def _draw(relaxed: Any, runner: int, stock: Any) -> None:
    kind = _next_kind(relaxed, stock)
    relaxed.drawn += relaxed.drawn < len(stock)
    give(relaxed, POOL, kind, kind != PLAIN, runner)


@inline
def _pass_on(relaxed: Any, players: int) -> None:
    seat = relaxed.mover + relaxed.direction
    relaxed.mover = seat + players * (seat < 0) - players * (seat == players)
