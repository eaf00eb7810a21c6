"""The rules of Uno, written once, as a state machine.

A table always names a decision, the seat that must make it (the *mover*) and a bitmask of its
options. `step` makes one move, and `apply` also makes the forced moves after it. Everything that
plays Uno is a loop round one of those two.

Each kind of move is a function that returns the seat whose turn is next, or ASKED if it has already
put the next question, such as which color is named.

What a card does is data (see `effects.py`), so nothing here knows a Skip from a Draw Two. A card is
carried out in up to four stages, since a question can come between any two: `play_card`,
`move_cards`, `ask_for_color` and `finish_effect`.

A set of cards is a bitmask of *faces*, the numbers of the 54 distinct cards (see `cards.py`). The
fields of a table are described in `state.py`. `seldom(x)` is just `x`, with a hint to the compiler
that it is rarely true, and `signed(x)` is `x` as a 64-bit integer. Some lines multiply by a bool in
place of an `if`, because the processor could not predict that branch.
"""

from numba.extending import register_jitable

from unolab.engine.cards import FACES, WILD, WILD_DRAW_FOUR, Color
from unolab.engine.compiled.jit import inline, kernel, rare
from unolab.engine.compiled.native import keep_out_of_line, lowest, seldom, signed
from unolab.engine.dealing import is_top_given, reset_game, reset_round, shuffle_and_deal, turn_up
from unolab.engine.decisions import CHALLENGE, DECISION_KINDS, DECLINE, Decision, offers_cards
from unolab.engine.effects import PASS, SHUFFLE, SWAP
from unolab.engine.events import Action, log_draw, log_event
from unolab.engine.hands import discard_color, pass_hands, shuffle_hands, swap_hands
from unolab.engine.piles import (
    NOTHING,
    can_draw,
    draw_card,
    draw_cards,
    points_in_hands,
    take,
)
from unolab.engine.randomness import TIE, decision_key, random_bits
from unolab.engine.seats import seat_after, seat_after_card, side_of, sides_at
from unolab.engine.state import (
    COLOR_OF,
    NEVER,
    NOBODY,
    NUMBERS,
    OF_COLOR,
    OF_RANK,
    RANK_OF,
    Hand,
    Table,
)

ASKED = -1
WILDS = OF_COLOR[Color.NONE]
# The faces that fit each [top card, color]: the same color, the same rank, or either wild.
FITS = OF_RANK[RANK_OF][:, None] | OF_COLOR | WILDS

# This lets kernels call `offers_cards`, which must stay plain Python for the view.
register_jitable(forceinline=True, _nrt=False)(offers_cards)


@kernel
def deal(table: Table, number: int) -> None:
    """Start the game with this number, and run to its first decision."""
    start(table, number)
    if is_forced(table):
        apply(table, lowest(table.options))


@kernel
def start(table: Table, number: int) -> None:
    """Start the game with this number, and stop before its first move."""
    reset_game(table, number)
    shuffle_and_deal(table)
    begin_turn(table, open_round(table))


@inline
def apply(table: Table, choice: int) -> None:
    """Make a move, and run to the next decision. A single option is no decision."""
    while True:
        step(table, choice)
        if not is_forced(table):
            return
        choice = lowest(table.options)


@inline
def step(table: Table, choice: int) -> None:
    """Make one move, and put the next question, even if that has only one option."""
    decision = table.decision
    if offers_cards(decision) and choice < FACES:
        # The mask changes nothing, but tells LLVM that the face is small and not negative.
        following = play_card(table, choice & 63)
    elif decision == Decision.PLAY:
        following = draw_for_turn(table)
    elif decision == Decision.COLOR:
        following = name_color(table, choice)
    elif decision == Decision.ANSWER:
        following = challenge(table) if choice == CHALLENGE else take_penalty(table)
    elif decision == Decision.KEEP:
        following = end_drawing(table, 1)
    elif decision == Decision.FOLLOW:
        following = next_seat(table)
    else:
        swap_hands(table, choice)
        following = ask_for_color(table)
    begin_turn(table, following)


@inline
def is_over(table: Table) -> bool:
    """Return whether the game has ended, with a winner, blocked, or at the limit on turns."""
    return bool(table.options == 0)


@inline
def has_won(table: Table, seat: int) -> bool:
    """Return whether this seat or its partner went out."""
    return side_of(table, seat) == side_of(table, table.winner)


@inline
def share_of(table: Table, seat: int) -> float:
    """Return what a game that is over is worth to a seat. With no winner, all sides share it."""
    return float(1 / sides_at(table) if table.winner == NOBODY else 1.0 * has_won(table, seat))


@inline
def is_forced(table: Table) -> bool:
    """Return whether the mover has exactly one option."""
    return bool(table.options & table.options - 1 == 0 and table.options != 0)


@inline
def break_tie(table: Table, tied: int) -> int:
    """Pick one of the tied options at random, a card in proportion to the copies held."""
    return break_tie_by(table, tied, tie_bits(table))


@inline
def tie_bits(table: Table) -> int:
    """Return the 32 random bits that break a tie at this decision.

    The hottest loops fetch them before they ask a strategy, so that the two can overlap.
    """
    key = decision_key(table.key, table.turn, table.decision, table.hands[table.mover].cards.size)
    return random_bits(key, TIE, table.turn * DECISION_KINDS + table.decision)


@inline
def break_tie_by(table: Table, tied: int, bits: int) -> int:
    """Pick one of the tied options by the bits from `tie_bits`.

    The first loop adds up the options' weights, and `bits` is scaled to a place below that total.
    The second loop takes the weights off again, and keeps the option within which that place lies.
    """
    if tied & tied - 1 == 0:
        return int(lowest(tied))
    total, rest = 0, tied
    while rest:
        total += tie_weight(table, lowest(rest))
        rest &= rest - 1
    place = bits * total >> 32
    chosen, rest = 0, tied
    while rest:
        chosen = lowest(rest) if place >= 0 else chosen
        place -= tie_weight(table, lowest(rest))
        rest &= rest - 1
    return chosen


@inline
def tie_weight(table: Table, option: int) -> int:
    """Return an option's weight in a tie: the copies held of a card, and 1 for anything else."""
    is_card = offers_cards(table.decision) & (option < FACES)
    return int(signed(table.hands[table.mover].cards.counts[option]) if is_card else 1)


@inline
def next_seat(table: Table) -> int:
    """Return the seat after the mover's, in the direction of play."""
    return seat_after(table, table.mover, 1)


@inline
def ask(table: Table, decision: Decision, options: int) -> int:
    """Put a question to the mover, and return ASKED."""
    table.decision = decision.value
    table.options = options
    return ASKED


@inline
def all_colors(table: Table) -> int:
    """Return the options when a color is named: one bit for each color of the deck."""
    return int((1 << table.rules.colors) - 1)


@inline
def other_seats(table: Table) -> int:
    """Return the options when hands are swapped: all seats but the mover's own, which is bit 0."""
    return int((1 << table.rules.players) - 2)


@inline
def fitting(table: Table, hand: Hand) -> int:
    """Return the faces that this hand may put on the top card, whether it holds them or not."""
    # Under `restricted`, a hand that holds the current color loses the bit of the Wild Draw Four.
    blocked = table.rules.restricted & (hand.cards.faces & OF_COLOR[table.color] != 0)
    return int(FITS[table.top, table.color] ^ signed(blocked) << WILD_DRAW_FOUR)


@inline
def usable(table: Table, hand: Hand) -> int:
    """Return the faces in a hand, without a last card that the rules do not allow to be played."""
    if seldom(table.rules.no_wild_last) and hand.cards.size == 1:
        return int(hand.cards.faces & (NUMBERS if table.rules.number_last else ~WILDS))
    return int(hand.cards.faces)


@kernel
def open_round(table: Table) -> int:
    """Carry out the effect of the card that was turned up, and return the seat that plays first."""
    table.mover = table.round % table.rules.players
    log_event(table, Action.OPEN, seat_after(table, table.mover, -1), NOBODY)
    if is_top_given(table):
        return int(signed(table.mover))
    if table.top == WILD:
        return ask(table, Decision.COLOR, all_colors(table))
    effect = table.rules.effects[table.top]
    if not effect.when_first:
        return int(signed(table.mover))
    # The first player loses the turn. After a Reverse, that leaves the dealer to begin.
    table.direction = effect.turns_by
    if effect.draw:
        draw_cards(table, signed(table.mover), signed(effect.draw))
    return next_seat(table)


@inline
def begin_turn(table: Table, seat: int) -> None:
    """Ask a seat to play, unless the turns have run out. Do nothing if `seat` is ASKED."""
    if seat < 0:
        return
    table.mover = seat
    if seldom(table.turn >= table.rules.max_turns):
        end_game(table, NOBODY)
        return
    table.turn += 1
    hand = table.hands[seat]
    options = usable(table, hand) & fitting(table, hand)
    if seldom(options == 0) or (seldom(table.rules.voluntary_draw) and can_draw(table)):
        options |= 1 << DECLINE
    ask(table, Decision.PLAY, options)


@inline
def draw_for_turn(table: Table) -> int:
    """Draw in place of playing, and offer the drawn card if it fits."""
    seat, hand, discards = signed(table.mover), table.hands[table.mover], table.discards.size
    fits, before = fitting(table, hand), hand.drawn
    hand.drew_at[table.color] = before
    while True:
        face = draw_card(table, seat, Action.DRAW)
        if seldom(face == NOTHING):
            following = run_out_of_cards(table, hand.drawn - before)
            break
        if fits >> face & 1:
            rule_out_color(table, hand)
            may_keep = signed(table.rules.voluntary_draw) << DECLINE
            following = ask(table, Decision.KEEP, 1 << face | may_keep)
            break
        if not seldom(table.rules.draw_until_playable):
            following = end_drawing(table, 1)
            break
        hand.kept += 1
    log_draw(table, Action.DRAW, seat, hand.drawn - before, discards)
    return following


@rare
def run_out_of_cards(table: Table, drawn: int) -> int:
    """End a turn on which the stock gave out after so many cards.

    With no `reshuffle`, the round is *blocked* once every player in a row has got no card at all.
    """
    keep_out_of_line()
    following = end_drawing(table, 0)
    if drawn or table.rules.reshuffle:
        return following
    table.idle_turns = table.idle_turns + 1 if table.last_idle_turn == table.turn - 1 else 1
    table.last_idle_turn = table.turn
    return end_game(table, NOBODY) if table.idle_turns == table.rules.players else following


@inline
def end_drawing(table: Table, cards_kept: int) -> int:
    """End a turn of drawing. Onlookers cannot tell a kept card from one that did not fit."""
    hand = table.hands[table.mover]
    hand.kept += cards_kept
    rule_out_color(table, hand)
    return next_seat(table)


@inline
def rule_out_color(table: Table, hand: Hand) -> None:
    """Note for the other players that a hand which had to draw holds none of the current color.

    Under `last_card: number`, a player with one card may have had to draw although it has that
    color. Such a draw shows nothing.
    """
    held_before = hand.cards.size - hand.drawn + hand.drew_at[table.color]
    if not (seldom(table.rules.number_last) and held_before == 1):
        hand.ruled_out[table.color] = hand.kept


@inline
def play_card(table: Table, face: int) -> int:
    """Move a card from the mover's hand to the discards, and carry out its effect."""
    hand, effect = table.hands[table.mover], table.rules.effects[face]
    following = seat_after_card(table, face)
    take(table, hand, face)
    hand.drew_at[COLOR_OF[face]] = NEVER
    # One fewer of the kept cards can now have this color. A card that was just drawn was never
    # counted as kept.
    hand.ruled_out[COLOR_OF[face]] += table.decision != Decision.KEEP
    if seldom(table.decision == Decision.ANSWER):
        table.turn += 1
    table.previous_color = table.color
    turn_up(table, face)
    log_event(table, Action.PLAY, signed(table.mover), NOBODY)

    if seldom(not effect.only_moves_on or hand.cards.size == 0):
        return move_cards(table)
    # The rest is a short way through the other stages, for the commonest cards.
    if seldom(table.rules.multiples):
        is_plain_number = NUMBERS >> face & 1 and not (effect.skip or effect.reverse)
        if is_plain_number and table.decision != Decision.KEEP:
            return offer_to_follow(table)
    table.direction *= effect.turns_by
    return following


@inline
def move_cards(table: Table) -> int:
    """Carry out the top card's `discard` and `hands`, unless it leaves its player with no card."""
    effect = table.rules.effects[table.top]
    table.penalty += effect.draw
    if seldom(table.rules.challenge):
        note_bluff(table, signed(table.mover))
    if seldom(effect.discard):
        discard_color(table)
    if seldom(table.hands[table.mover].cards.size == 0):
        return go_out(table)
    if seldom(effect.hands):
        if effect.hands == SWAP:
            return ask(table, Decision.SWAP, other_seats(table))
        if effect.hands == PASS:
            pass_hands(table)
        if effect.hands == SHUFFLE:
            shuffle_hands(table)
    return ask_for_color(table)


@inline
def note_bluff(table: Table, seat: int) -> None:
    """Note whether the top card's player holds the color before it, since the hand may move."""
    table.is_bluff = table.hands[seat].cards.colors[table.previous_color] > 0


@inline
def ask_for_color(table: Table) -> int:
    """Have the color named if the top card is a wild, and otherwise go on to the last stage."""
    if table.top >= WILD:
        return ask(table, Decision.COLOR, all_colors(table))
    return finish_effect(table)


@inline
def finish_effect(table: Table) -> int:
    """Carry out the top card's `reverse`, and then its `draw` or else its `skip`."""
    following = seat_after_card(table, table.top)
    table.direction *= table.rules.effects[table.top].turns_by
    return threaten(table) if table.penalty else following


@inline
def offer_to_follow(table: Table) -> int:
    """Offer the mover's other cards of the number just played, if there are any."""
    alike = table.hands[table.mover].cards.faces & OF_RANK[RANK_OF[table.top]]
    return ask(table, Decision.FOLLOW, alike | 1 << DECLINE) if alike else next_seat(table)


@inline
def name_color(table: Table, color: int) -> int:
    """Make a color current after a wild, and carry out the rest of its effect."""
    table.color = table.hands[table.mover].named = color
    log_event(table, Action.COLOR, signed(table.mover), NOBODY)
    if table.turn == 0:  # The round opened with a wild, and whoever names its color plays first.
        return int(signed(table.mover))
    return finish_effect(table)


@inline
def threaten(table: Table) -> int:
    """Put the pending penalty to the next player, who may be able to stack or to challenge."""
    table.mover = next_seat(table)
    options = 1 << DECLINE
    if seldom(table.rules.stacking) and table.turn < table.rules.max_turns:
        options |= answering(table, usable(table, table.hands[table.mover]))
    if seldom(table.rules.challenge) and is_lone_draw_four(table):
        options |= 1 << CHALLENGE
    return ask(table, Decision.ANSWER, options)


@inline
def is_lone_draw_four(table: Table) -> bool:
    """Return whether the pending penalty is that of one Wild Draw Four, and not of a stack."""
    draw = table.rules.effects[WILD_DRAW_FOUR].draw
    return bool(table.top == WILD_DRAW_FOUR and table.penalty == draw)


@rare
def answering(table: Table, held: int) -> int:
    """Return those of the faces `held` that may be stacked on the draw card on top."""
    keep_out_of_line()
    rules, faces = table.rules, held & OF_RANK[RANK_OF[table.top]]
    while held:
        face = lowest(held)
        draw = rules.effects[face].draw
        if rules.stacking_upward and draw > rules.effects[table.top].draw:
            faces |= 1 << face
        if rules.stacking_downward and draw and COLOR_OF[face] == table.color:
            faces |= 1 << face
        held &= held - 1
    return int(faces)


@inline
def take_penalty(table: Table) -> int:
    """Make the mover draw the pending penalty, and then carry out the top card's `skip`."""
    draw_cards(table, signed(table.mover), table.penalty)
    table.penalty = 0
    return seat_after(table, table.mover, signed(table.rules.effects[table.top].skip))


@rare
def challenge(table: Table) -> int:
    """Settle a challenge: a bluffer takes the penalty, and a wrong challenger two cards more."""
    accused = seat_after(table, table.mover, -1)
    log_event(table, Action.CHALLENGE, signed(table.mover), accused)
    if not table.is_bluff:
        table.penalty += 2
        return take_penalty(table)
    draw_cards(table, accused, table.penalty)
    table.penalty = 0
    return int(signed(table.mover))


@rare
def go_out(table: Table) -> int:
    """End the round with the mover as winner, and deal the next if a score is still to reach."""
    winner = table.winner = signed(table.mover)
    if table.rules.target_score:
        if table.penalty:
            draw_cards(table, next_seat(table), table.penalty)
        for seat in range(table.rules.players):
            if has_won(table, seat):
                table.scores[seat] += points_in_hands(table)
        # Everyone learns the score, though it is no event.
        table.public_hash += table.scores[winner]
        if table.scores[winner] < table.rules.target_score:
            table.round += 1
            table.earlier_turns += table.turn
            reset_round(table)
            shuffle_and_deal(table)
            return open_round(table)
    return end_game(table, int(winner))


@inline
def end_game(table: Table, winner: int) -> int:
    """End the game with this winner, who is NOBODY if it is unfinished."""
    table.winner = winner
    table.penalty = 0
    return ask(table, Decision.OVER, 0)
