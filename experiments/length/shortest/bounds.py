"""Lower bounds on the turns that one seat, the *runner*, needs to get rid of its cards.

The solver drops a position as soon as these show that no seat can go out in time. The first bound
only counts the runner's cards. The second, which is far stronger and slower, solves an *easier
game* exactly. Any real sequence of moves can be matched there in as few turns, so what cannot be
done in the easier game cannot be done at all.

The easier game keeps the runner's hand, and everyone's *special* cards: the Skips, Reverses and
draw cards, which change the order of play. These must match the top card as usual, but after a
wild or a draw everything matches. Drawn cards join no hand but a *pool*, from which anyone may
play. So drawing never hurts, and the other seats draw in place of playing a card that is not
special. A great many real positions share one position of this game, and most answers come from
the transposition table.
"""

from typing import Any

import numpy as np

from unolab.engine.cards import ALL_FACES, CARDS, FACES, WILD, Rank, faces_where
from unolab.engine.compiled.arrays import Ints
from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.compiled.native import lowest, signed
from unolab.engine.game import FITS
from unolab.engine.randomness import subkey
from unolab.engine.rules import MAX_PLAYERS, Rules
from unolab.engine.state import COLOR_OF, RANK_OF, Table
from unolab.experiments.length.theory import PENALTIES

# With two players, the special cards are also those that give their player the next turn.
SPECIAL = faces_where(lambda card: card.is_action and card.rank != Rank.WILD)
# In the easier game no number is played on a number, so the zero of a color stands for them all.
STAND_IN = np.array([card.face if card.is_action else card.face - card.rank for card in CARDS])
PENALTY_OF = np.array([PENALTIES.get(card.rank, 0) for card in CARDS])
# The easier game bounds the real one under these options. The others let colors decide who draws
# what, or move the hands.
MODELLED = {
    "hand_size",
    "infinite_deck",
    "restricted",
    "voluntary_draw",
    "max_turns",
    "deck",
    "reshuffle",
}
DRAW_AND_PLAY, DRAW = FACES, FACES + 1  # Any other move of the easier game is a face to play.
POOL = MAX_PLAYERS  # The pool is kept like the hand of one more seat.
# Positions are hashed by adding up a random number for each card held, as in Zobrist hashing.
CARD_KEYS = np.random.default_rng(1).integers(1 << 56, size=(POOL + 1, FACES))

# A position of the easier game. The runner has `left` cards, and `drawn` have left the stock.
# `matches` is the bitmask of the faces that may be played, and `untried` that of the moves which
# the search has yet to try. `faces` and `counts` say what each seat and the pool hold, `cards_key`
# is the hash of that, and `key` the hash of the whole position.
POSITION = np.dtype(
    [
        *((name, "i8") for name in ("matches", "untried", "cards_key", "key")),
        *((name, "i2") for name in ("runner", "players", "left", "drawn", "mover", "direction")),
        ("faces", "i8", POOL + 1),
        ("counts", "i2", CARD_KEYS.shape),
    ],
    align=True,
)

# The transposition table serves both games. A fact in it says that so many turns are `too_few` to
# end the round from a position. Facts from another `search` are void, so nothing is ever cleared.
FACT = np.dtype([("key", "i8"), ("search", "i4"), ("too_few", "i4")])
SLOTS = 1 << 22


@inline
def recall(work: Any, key: int) -> Any:
    """Return what is known of a position. That is nothing if another has taken its slot."""
    fact, search = work.facts[key & SLOTS - 1], work.progress[0].search
    if fact.key != key or fact.search != search:
        fact.key, fact.search, fact.too_few = key, search, 0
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
    yielding = hand.size
    for face in range(FACES):
        yielding -= hand.counts[face] * (SPECIAL >> face & 1)
    return int(hand.size + max(yielding - 1, 0) + waits)


def easier_game_applies(rules: Rules, players: int) -> bool:
    """Return whether the easier game bounds the real one."""
    return players > 2 and not rules.options_beyond(MODELLED)


@kernel
def could_go_out(table: Table, runner: int, turns: int, drawn: int, work: Any) -> bool:
    """Return whether the runner could go out within so many turns, in the easier game.

    `drawn` cards of `work.stock` are gone already. `work` is the solver's `Workspace`. The search
    is depth first, on the stack `work.path`, which has a position for each turn. Once the solver's
    limit of nodes is passed it returns True, since it has then proved nothing.
    """
    path, progress = work.path, work.progress[0]
    path[0] = path[-1]  # No search reaches the last position, so it is blank.
    here = path[0]
    here.runner, here.players, here.drawn = runner, table.rules.players, drawn
    here.mover, here.direction = table.mover, table.direction
    here.matches = FITS[table.top, table.color]
    for seat in range(here.players):
        hand = table.hands[seat].cards
        rest = hand.faces if seat == runner else hand.faces & SPECIAL
        while rest:
            face = lowest(rest)
            _give(here, seat, STAND_IN[face], hand.counts[face])
            # The real top card may be a number, which others match by their rank.
            here.matches |= (here.matches >> face & 1) << STAND_IN[face]
            rest &= rest - 1

    depth = 0 if _enter(here, turns, work) else -1
    while depth >= 0:
        here = path[depth]
        if here.left == 0 or progress.nodes > progress.node_limit:
            return True
        if here.untried:
            move = lowest(here.untried & SPECIAL or here.untried)  # Special cards go first.
            here.untried ^= 1 << move
            path[depth + 1] = here
            _make_move(path[depth + 1], move, work.stock)
            if _enter(path[depth + 1], turns - depth - 1, work):
                depth += 1
        else:
            recall(work, here.key).too_few = turns - depth
            depth -= 1
    return False


@inline
def _enter(here: Any, turns: int, work: Any) -> bool:
    """List the moves of a new position, and return whether so many turns may be enough for it."""
    work.progress[0].nodes += 1
    if fewest_turns(here.players, here.left) + (here.mover != here.runner) > turns:
        return False
    here.untried = (here.faces[here.mover] | here.faces[POOL]) & here.matches | 1 << DRAW
    if here.drawn < len(work.stock) and (here.matches & SPECIAL) >> work.stock[here.drawn] & 1:
        here.untried |= 1 << DRAW_AND_PLAY
    # A seat's number takes four bits. The top card matters only for which moves there are.
    place = ((here.drawn * 16 + here.runner) * 16 + here.mover) * 2 + (here.direction > 0)
    here.key = subkey(subkey(here.cards_key, place), here.untried)
    return bool(here.left == 0 or recall(work, here.key).too_few < turns)


@inline
def _make_move(here: Any, move: int, stock: Ints) -> None:
    """Take the mover's turn. A card comes from its own hand if it can, and else from the pool."""
    # A draw alone acts like a Wild: the next seat moves, and everything matches.
    face = WILD if move == DRAW else stock[here.drawn] if move == DRAW_AND_PLAY else move
    if move != DRAW:
        _give(here, here.mover if here.counts[here.mover, face] else POOL, face, -1)
    here.matches = FITS[face, COLOR_OF[face]] if face < WILD else ALL_FACES
    steps = 1 + (SPECIAL >> face & 1)  # Every special card but a Reverse skips the next seat.
    if RANK_OF[face] == Rank.REVERSE:
        here.direction, steps = -here.direction, 1
    here.mover = (here.mover + steps * here.direction) % here.players
    # The mover's own draw and the next seat's penalty both go to the pool.
    for card in stock[here.drawn : here.drawn + (move >= FACES) + PENALTY_OF[face]]:
        here.drawn += 1
        if SPECIAL >> card & 1:  # The pool has no use for any other card.
            _give(here, POOL, card, 1)


@inline
def _give(here: Any, holder: int, face: int, copies: int) -> None:
    """Give a seat or the pool some copies of a face, or take one if `copies` is -1."""
    here.counts[holder, face] += copies
    here.cards_key += copies * CARD_KEYS[holder, face]
    is_held = signed(here.counts[holder, face] > 0)
    here.faces[holder] = here.faces[holder] & ~(1 << face) | is_held << face
    if holder == here.runner:
        here.left += copies
