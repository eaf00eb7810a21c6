"""Chance as a player: a table that gets each random card from its caller.

A *scripted* table (`SCRIPTED_TABLE`) stands at a decision, at its end, or at a *chance node*, where
one card is to come. Its *branches* are the mover's options, or the faces that this card can have.

The rules cannot stop in the middle of a move. So a move is tried with a *script*, which lists the
cards that it gets. If it takes more than those, it runs on with random ones and is then undone. The
table is left at the position before the move, and holds the move, the script, and the chances of
the first card that was lacking. Taking a branch there adds that face to the script, and tries the
move again. The chances are exactly those with which a match deals.
"""

from unolab.engine.cards import FACES
from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.compiled.native import lowest
from unolab.engine.dealing import is_from_start, is_top_given, may_open
from unolab.engine.events import Action
from unolab.engine.game import is_forced, start, step
from unolab.engine.state import NOBODY, Table, copy_position

DEAL = 62  # This is the one branch of a new table. It is neither an option nor a face.
DEALT = Action.OPEN.value


@kernel
def take_branch(target: Table, source: Table, branch: int) -> None:
    """Make `target` the node after one of the branches of `source`, and after any forced moves.

    The two must be different tables, with the same rules and the same past in their logs. The
    caller must see to it that the branch exists, and that the script is shorter than MAX_SCRIPT.
    """
    script, before = target.script, source.script
    script.move, script.size, script.used, script.next_faces = branch, 0, 0, 0
    if before.next_faces:
        script.move, script.size = before.move, before.size + 1
        for place in range(before.size):
            script.faces[place] = before.faces[place]
        script.faces[before.size] = branch
    copy_position(target, source)
    move = script.move
    while True:
        if move == DEAL:
            start(target, 0)
        else:
            step(target, move)
        if script.used > script.size:
            _work_out_chances(target)
            copy_position(target, source)
            return
        if not is_forced(target):
            return
        move = lowest(target.options)


@inline
def _work_out_chances(table: Table) -> None:
    """Turn the copies that the script has noted into chances, and into the mask `next_faces`."""
    script, chances, total = table.script, table.script.chances, 0.0
    if script.action == DEALT and not is_top_given(table):
        _require_a_first_card(table)
    for face in range(FACES):
        total += chances[face]
        script.next_faces |= (chances[face] > 0) << face
    for face in range(FACES):
        chances[face] /= total


@inline
def _require_a_first_card(table: Table) -> None:
    """Condition the chances of a dealt card on the deal's leaving a card that may open the round.

    A match shuffles again until the hands leave such a card, and puts back any other that is turned
    up. The same distribution results if each face is weighed by the chance that a deal which goes
    on with it leaves one. `others` counts the cards that may not open, and `left` is how many cards
    the whole deal leaves.
    """
    rules, chances, cards, others = table.rules, table.script.chances, 0.0, 0.0
    left = rules.deck.size
    for seat in range(rules.players):
        left -= rules.start.hand_sizes[seat] if is_from_start(table) else rules.hand_size
    for face in range(FACES):
        cards += chances[face]
        others += chances[face] * (not may_open(table, face))
    for face in range(FACES):
        if table.script.seat == NOBODY:
            chances[face] *= may_open(table, face)
        elif chances[face] and not rules.infinite_deck:
            # This is the chance that all the cards which the hands leave are among the others.
            stuck, other_cards = 1.0, others - (not may_open(table, face))
            for drawn in range(min(left, int(other_cards) + 1)):
                stuck *= (other_cards - drawn) / (cards - 1 - drawn)
            chances[face] *= 1 - stuck
