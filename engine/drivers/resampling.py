"""Another history of a game, which one player cannot tell from the real one.

`observation/sampling.py` guesses at the hidden hands from a summary of the past, which is quick but
approximate. This finds other cards for the whole past, on a scripted table (see `chance.py`), such
that the player would have perceived exactly the same.

It needs no knowledge of what a move gives away, since it uses the Metropolis algorithm. It proposes
a small change to the cards that the other players got, and replays the game's public moves on them.
The change is refused if a move becomes illegal, or if the hashes of what the player has perceived
come out differently. Otherwise it is accepted according to the chances of the old and the new
cards. In the end each history is about as likely as its cards are. No guess is made at how the
other players choose.
"""

import math

from unolab.engine.compiled.arrays import Ints
from unolab.engine.compiled.jit import allocating_kernel, inline, kernel
from unolab.engine.compiled.native import copy_on_stack, lowest, signed
from unolab.engine.decisions import DECLINE
from unolab.engine.game import is_forced, start, step
from unolab.engine.randomness import below, subkey, uniform
from unolab.engine.state import Table, copy_position

SWEEPS = 100  # A change is proposed this many times for each hidden card.
NEARBY = 30  # A card changes places with one of the next so many hidden cards.
# A public move is the table's `public_hash` and decision before it, and the option that was taken.
Moves = list[tuple[int, int, int]]


@allocating_kernel
def resample(
    origin: Table, seat: int, cards: Ints, hidden: Ints, choices: Ints, faces: Ints, seed: int
) -> Moves:
    """Change the `cards` of a game at the places `hidden`, so that `seat` would not notice.

    The game runs from `origin`, which is its first node or any decision. `choices` has the options
    that were taken where there were several, and `faces` those of the deck. Return the public
    moves, and after them the position at which the game stands.
    """
    table = copy_on_stack(origin)
    _begin(table, origin, cards)
    moves, used = [], 0
    while is_forced(table) or used < len(choices):
        public_hash, decision = table.public_hash, signed(table.decision)
        if is_forced(table):
            option = lowest(table.options)
        else:
            option, used = choices[used], used + 1
        _try_step(table, option)
        if table.public_hash != public_hash:  # Nobody sees a player keep a card, or stop following.
            moves.append((public_hash, decision, option))
    moves.append((table.public_hash, signed(table.decision), DECLINE))
    private_hash, log_chance = table.private_hash[seat], table.script.log_chance
    for trial in range(SWEEPS * len(hidden)):
        key, later, changed = subkey(seed, trial), hidden[trial % len(hidden) :], cards.copy()
        first = later[0]
        if below(key, 0, 3, 3) > 0:
            # Two times in three, two cards change places, so another may be the one still held.
            other = later[below(key, 0, 0, min(len(later), NEARBY))]
            changed[first], changed[other] = cards[other], cards[first]
        else:
            # One card gets another face. Each later card with one of these two faces may get the
            # other, since one card can be dealt several times, as when hands are shuffled.
            old, new = cards[first], faces[below(key, 0, 0, len(faces))]
            for place in later:
                is_either = cards[place] == old or cards[place] == new
                if place == first or (is_either and uniform(key, 1, place) < uniform(key, 0, 1)):
                    changed[place] = old + new - cards[place]
        is_alike = (
            _replays(table, origin, changed, moves) and table.private_hash[seat] == private_hash
        )
        if is_alike and math.log(uniform(key, 0, 2)) < table.script.log_chance - log_chance:
            cards[:], log_chance = changed, table.script.log_chance
    return moves


@allocating_kernel
def _replays(table: Table, origin: Table, cards: Ints, moves: Moves) -> bool:
    """Return whether the public moves can be made with these cards, and end at a real decision."""
    _begin(table, origin, cards)
    for place, (public_hash, decision, option) in enumerate(moves):
        if table.decision != decision:  # With these cards, a player may have to keep or to stop.
            _try_step(table, DECLINE)
        if table.public_hash != public_hash or table.decision != decision:
            return False
        if place + 1 < len(moves) and not _try_step(table, option):
            return False
    return not is_forced(table)


@inline
def _begin(table: Table, origin: Table, cards: Ints) -> None:
    """Go back to `origin`, to take all further cards from this list and to note their chance."""
    copy_position(table, origin)
    script = table.script
    script.size, script.used, script.log_chance, script.is_weighed = len(cards), 0, 0, True
    for place in range(len(cards)):
        script.faces[place] = cards[place]
    if origin.script.next_faces:
        start(table, 0)


@kernel
def _try_step(table: Table, option: int) -> bool:
    """Make a move if it is legal, and return whether it was."""
    is_legal = bool(table.options >> option & 1)
    if is_legal:
        step(table, option)
    return is_legal
