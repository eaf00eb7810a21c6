"""Lower bounds on the turns that one seat, the *runner*, needs to get rid of its cards.

The solver drops a position as soon as these show that no seat can go out in time. There are three,
each stronger and slower than the last. The first only counts the runner's cards. The other two
solve an easier game exactly. Any real sequence of moves can be matched there in as few turns, so
what cannot be done in an easier game cannot be done at all.

In the *any-card game*, every card fits on every other. Only the order of play is left: who has
which Skips, Reverses and draw cards, and where more of them lie in the stock. Drawn cards join no
hand but a *pool*, from which anyone may play. So drawing never hurts, and the other seats draw in
place of playing a plain card. A great many real positions share one position of this game, and
most answers come from the transposition table. A *plain* card is a number or an ordinary Wild.

The *matching game* puts some of the colors back. The runner's cards, and everyone's Skips,
Reverses and draw cards, must match the top card. After any other turn, everything matches. This
game is larger, so the any-card game prunes its search, as the matching game prunes the real one.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from unolab.engine.cards import ALL_FACES, CARDS, FACES, WILD, Rank, faces_where
from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.compiled.native import lowest, signed
from unolab.engine.game import FITS
from unolab.engine.randomness import subkey
from unolab.engine.rules import MAX_PLAYERS, Rules
from unolab.engine.state import COLOR_OF, Table

# With two players, these cards give their player the next turn too.
KEEPS_THE_TURN = faces_where(lambda card: card.is_action and card.rank != Rank.WILD)

# A move of the any-card game plays one of five kinds of card, or draws. A move of the matching
# game is a face, or one of the same two ways to draw, numbered on from the last face.
REVERSE, SKIP, DRAW_TWO, DRAW_FOUR, PLAIN, DRAW_AND_PLAY, DRAW = range(7)
RANKS = (Rank.REVERSE, Rank.SKIP, Rank.DRAW_TWO, Rank.WILD_DRAW_FOUR)
KIND_OF = np.array(
    [*(RANKS.index(c.rank) if c.rank in RANKS else PLAIN for c in CARDS), DRAW_AND_PLAY, DRAW]
)
NOT_PLAIN = faces_where(lambda card: card.rank in RANKS)
POOL = MAX_PLAYERS  # The pool is kept like the hand of one more seat.

# Positions are hashed by adding up a random number for each card held, as in Zobrist hashing.
KIND_KEYS = np.random.default_rng(0).integers(1 << 56, size=(POOL + 1, PLAIN + 1))
FACE_KEYS = np.random.default_rng(1).integers(1 << 56, size=(POOL + 1, FACES))

# This is what the two games have in common. Plain cards are `held` only by the runner, which has
# `left` cards in all. `drawn` cards have been taken from the stock.
ORDER_OF_PLAY = np.dtype(
    [
        ("held", "i2", KIND_KEYS.shape),
        ("held_key", "i8"),
        *((name, "i2") for name in ("runner", "players", "left", "drawn", "mover", "direction")),
    ],
    align=True,
)
# A step of a search is a position, with its hash and the bitmask of its untried moves.
STEP = [("order", ORDER_OF_PLAY), ("key", "i8"), ("untried", "i8")]
ANY_CARD_STEP = np.dtype(STEP, align=True)
MATCHING_STEP = np.dtype(
    [
        *STEP,
        ("matches", "i8"),  # This is the bitmask of the faces that may be played.
        ("faces", "i8", POOL + 1),
        ("faces_key", "i8"),
        ("counts", "i2", FACE_KEYS.shape),
    ],
    align=True,
)

# Each game has a transposition table of facts: so many turns are `too_few` to end the round from
# a position, and so many are `enough`. Facts from another `search` are void, so nothing is cleared.
FACT = np.dtype([("key", "i8"), ("search", "i4"), ("too_few", "i2"), ("enough", "i2")])
SLOTS, UNKNOWN = 1 << 21, 1 << 14  # UNKNOWN stands for `enough` until a way to end is found.


@inline
def recall(facts: Any, search: int, key: int) -> Any:
    """Return what is known of a position. That is nothing if another has taken its slot."""
    fact = facts[key & SLOTS - 1]
    if fact.key != key or fact.search != search:
        fact.key, fact.search, fact.too_few, fact.enough = key, search, 0, UNKNOWN
    return fact


@inline
def fewest_turns(players: int, cards: int) -> int:
    """Return the fewest turns in which a hand of so many cards can be played.

    With three or more players nobody has two turns in a row, so another turn lies between any two.
    """
    return cards if players == 2 else 2 * cards - 1


@inline
def turns_by_counting(table: Table, seat: int) -> int:
    """Return a lower bound on the turns until this seat's hand is empty, the mover's included."""
    hand = table.hands[seat].cards
    if table.rules.seven_zero:  # A hand that changes seats can be played from on every turn.
        return int(hand.size)
    waits = signed(seat != table.mover)  # This is 1 if another seat moves first.
    if table.rules.players > 2:
        return int(fewest_turns(signed(table.rules.players), hand.size) + waits)
    # Each card that gives up the turn, but for the last, costs one of the opponent's turns.
    yielding, rest = hand.size, hand.faces & KEEPS_THE_TURN
    while rest:
        yielding -= hand.counts[lowest(rest)]
        rest &= rest - 1
    return int(hand.size + max(yielding - 1, 0) + waits)


def easier_games_apply(rules: Rules, players: int) -> bool:
    """Return whether the two easier games bound the real one.

    The other options let colors decide who draws what, or move the hands.
    """
    known = {"hand_size", "infinite_deck", "restricted", "voluntary_draw", "max_turns", "deck"}
    return players > 2 and not rules.options_beyond(known | {"reshuffle"})


@kernel
def could_go_out(table: Table, runner: int, turns: int, drawn: int, work: Any) -> bool:
    """Return whether the runner could go out within so many turns, in the matching game.

    `drawn` cards of `work.stock` are gone already. `work` is the solver's `Workspace`.
    """
    path = work.matching_path
    path[0] = path[-1]  # No search reaches the last step, so it is blank.
    here, order = path[0], path[0].order
    order.runner, order.players, order.drawn = runner, table.rules.players, drawn
    order.mover, order.direction = table.mover, table.direction
    here.matches = FITS[table.top, table.color]
    for seat in range(table.rules.players):
        hand = table.hands[seat].cards
        rest = hand.faces if seat == runner else hand.faces & NOT_PLAIN
        while rest:
            face = lowest(rest)
            _give_kind(order, seat, KIND_OF[face], hand.counts[face])
            _give_face(here, seat, face, hand.counts[face])
            rest &= rest - 1
    return _search_matching(path, work.matching_facts, turns, work)


def _depth_first(
    list_moves: Callable[..., None],
    is_hopeless: Callable[..., bool],
    make_move: Callable[..., None],
) -> Callable[..., bool]:
    """Make the search of one of the easier games, from the three kernels in which they differ.

    `list_moves` sets a step's `key` and `untried`, `is_hopeless` may rule it out by a cheaper
    bound, and `make_move` changes it in place. The search keeps its own stack, `path`, with a step
    for each turn.

    The search returns whether the runner can go out from `path[0]` within so many turns. Once the
    solver's limit of nodes is passed it returns True, since it has then proved nothing.
    """

    @kernel
    def search(path: Any, facts: Any, turns: int, work: Any) -> bool:
        progress, depth, is_new = work.progress[0], 0, True
        while depth >= 0:
            here, order, left = path[depth], path[depth].order, turns - depth
            if is_new:
                is_new = False
                progress.nodes += 1
                if fewest_turns(order.players, order.left) + (order.mover != order.runner) > left:
                    depth -= 1
                    continue
                list_moves(here, work.stock)
                fact = recall(facts, progress.search, here.key)
                needed = fact.enough if order.left else 0
                if needed <= left:  # Then each earlier position can end in one turn more.
                    for earlier in range(depth):
                        fact = recall(facts, progress.search, path[earlier].key)
                        fact.enough = min(fact.enough, needed + depth - earlier)
                    return True
                if fact.too_few >= left:
                    depth -= 1
                    continue
                if is_hopeless(here, left, work):
                    here.untried = 0
            if progress.nodes > progress.node_limit:
                return True
            if here.untried:
                move = lowest(here.untried & NOT_PLAIN or here.untried)  # Action cards go first.
                here.untried ^= 1 << move
                depth, is_new = depth + 1, True
                path[depth] = here
                make_move(path[depth], move, work.stock)
            else:
                recall(facts, progress.search, here.key).too_few = left
                depth -= 1
        return False

    return search


# The any-card game


@inline
def _list_any_card_moves(here: Any, stock: Any) -> None:
    order = here.order
    here.key, here.untried = _key_of(order), 1 << DRAW
    for kind in range(PLAIN + 1):
        if order.held[order.mover, kind] + order.held[POOL, kind]:
            here.untried |= 1 << kind
    if _next_kind(order, stock) != PLAIN:
        here.untried |= 1 << DRAW_AND_PLAY


@inline
def _never(here: Any, turns: int, work: Any) -> bool:
    """Rule out nothing, since the any-card game has no easier game to ask."""
    return False


@inline
def _make_any_card_move(here: Any, move: int, stock: Any) -> None:
    order = here.order
    _take_turn(order, move, move <= PLAIN and order.held[order.mover, move] > 0, stock)


@inline
def _take_turn(order: Any, move: int, is_own: bool, stock: Any) -> None:
    """Make a move. A card that is played comes from the mover's hand or else from the pool."""
    played = _next_kind(order, stock) if move == DRAW_AND_PLAY else move
    if move > PLAIN:
        _draw(order, stock)
    if move != DRAW:
        _give_kind(order, order.mover if is_own else POOL, played, -1)
    if played == REVERSE:
        order.direction = -order.direction
    elif played < PLAIN:  # The next seat is skipped, and perhaps draws.
        _pass_on(order)
        for _ in range(2 * (played - SKIP)):  # That is none, two or four.
            _draw(order, stock)
    _pass_on(order)


@inline
def _key_of(order: Any) -> int:
    """Hash a position of the any-card game. A seat's number is below 16, so it takes four bits."""
    place = ((order.drawn * 16 + order.runner) * 16 + order.mover) * 2 + (order.direction > 0)
    return subkey(order.held_key, place)


@inline
def _give_kind(order: Any, holder: int, kind: int, copies: int) -> None:
    """Give a seat or the pool some copies of a kind of card, or take them if `copies` is -1."""
    order.held[holder, kind] += copies
    order.held_key += copies * KIND_KEYS[holder, kind]
    if holder == order.runner:
        order.left += copies


@inline
def _next_kind(order: Any, stock: Any) -> int:
    return KIND_OF[stock[order.drawn]] if order.drawn < len(stock) else PLAIN


@inline
def _draw(order: Any, stock: Any) -> None:
    """Move the stock's next card to the pool, which has no use for a plain one."""
    kind = _next_kind(order, stock)
    order.drawn = min(order.drawn + 1, len(stock))
    _give_kind(order, POOL, kind, kind != PLAIN)


@inline
def _pass_on(order: Any) -> None:
    seat = order.mover + order.direction
    order.mover = order.players - 1 if seat < 0 else 0 if seat == order.players else seat


_search_any_card = _depth_first(_list_any_card_moves, _never, _make_any_card_move)


# The matching game


@inline
def _list_matching_moves(here: Any, stock: Any) -> None:
    """List the moves, of which `FACES` is to draw and play, and `FACES + 1` only to draw.

    The top card matters only for which moves there are, so those take its place in the key.
    """
    order = here.order
    here.untried = (here.faces[order.mover] | here.faces[POOL]) & here.matches | 1 << FACES + 1
    if _next_kind(order, stock) != PLAIN and here.matches >> signed(stock[order.drawn]) & 1:
        here.untried |= 1 << FACES
    here.key = subkey(subkey(_key_of(order), here.faces_key), here.untried)


@inline
def _is_lost_with_any_card(here: Any, turns: int, work: Any) -> bool:
    work.any_card_path[0].order = here.order
    return not _search_any_card(work.any_card_path, work.any_card_facts, turns, work)


@inline
def _make_matching_move(here: Any, move: int, stock: Any) -> None:
    order, kind = here.order, KIND_OF[move]
    mover, drawn = order.mover, order.drawn
    is_own = move < FACES and here.counts[mover, move] > 0
    _take_turn(order, kind, is_own, stock)
    for place in range(drawn, order.drawn):
        if KIND_OF[stock[place]] != PLAIN:
            _give_face(here, POOL, signed(stock[place]), 1)
    face = signed(stock[drawn]) if kind == DRAW_AND_PLAY else move
    if kind != DRAW:
        _give_face(here, mover if is_own else POOL, face, -1)
    here.matches = FITS[face, COLOR_OF[face]] if face < WILD else ALL_FACES


@inline
def _give_face(here: Any, holder: int, face: int, copies: int) -> None:
    """Do as `_give_kind` does, for a face in the matching game."""
    here.counts[holder, face] += copies
    here.faces_key += copies * FACE_KEYS[holder, face]
    is_held = signed(here.counts[holder, face] > 0)
    here.faces[holder] = here.faces[holder] & ~(1 << face) | is_held << face


_search_matching = _depth_first(_list_matching_moves, _is_lost_with_any_card, _make_matching_move)
