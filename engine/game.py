"""The rules of Uno, written once, as a state machine.

A table always names a decision, the seat that must make it (the *mover*) and a bitmask of its
options. `step` makes one move, and `apply` also makes the forced moves after it. Everything that
plays Uno is a loop round one of those two.

Each kind of move is a function that returns the seat whose turn is next, or ASKED if it has already
put the next question, such as which color is named.

A set of cards is a bitmask of *faces*, the numbers of the 54 distinct cards (see `cards.py`). The
fields of a table are described in `state.py`. `seldom(x)` is just `x`, with a hint to the compiler
that it is rarely true, and `signed(x)` is `x` as a 64-bit integer. Some lines multiply by a bool in
place of an `if`, because the processor could not predict that branch.
"""

from numba.extending import register_jitable

from unolab.engine.cards import FACES, WILD, WILD_DRAW_FOUR, Color, Rank
from unolab.engine.compiled.jit import inline, kernel, rare
from unolab.engine.compiled.native import lowest, seldom, signed, swap_records
from unolab.engine.dealing import is_top_given, reset_game, reset_round, shuffle_and_deal, turn_up
from unolab.engine.decisions import CHALLENGE, DECLINE, Decision, offers_cards
from unolab.engine.events import Action, log_draw, log_event
from unolab.engine.piles import (
    NOTHING,
    can_draw,
    draw_card,
    draw_cards,
    points_in_hands,
    remove,
)
from unolab.engine.randomness import tie_break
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
ANY_COLOR = 0b1111  # These are the options when a color is named: one bit for each.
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
        log_event(table, Action.SWAP, signed(table.mover), seat_after(table, table.mover, choice))
        following = next_seat(table)
    begin_turn(table, following)


@inline
def is_over(table: Table) -> bool:
    """Return whether the game has ended, with a winner or at the limit on turns."""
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
    """Pick one of the tied options at random, a card in proportion to the copies held.

    The first loop adds up the options' weights, and a random `place` is drawn below that total. The
    second loop takes the weights off again, and keeps the option within which that place lies.
    """
    if tied & tied - 1 == 0:
        return int(lowest(tied))
    cards, are_cards = table.hands[table.mover].cards, offers_cards(table.decision)
    total, rest = 0, tied
    while rest:
        total += cards.counts[lowest(rest)] if are_cards else 1
        rest &= rest - 1
    place = tie_break(table.key, table.turn, table.decision, cards.size, total)
    chosen, rest = 0, tied
    while rest:
        chosen = lowest(rest) if place >= 0 else chosen
        place -= cards.counts[lowest(rest)] if are_cards else 1
        rest &= rest - 1
    return chosen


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
    rank = RANK_OF[table.top]
    if rank == Rank.WILD:
        return ask(table, Decision.COLOR, ANY_COLOR)
    if rank == Rank.REVERSE:
        table.direction = -1
    if rank == Rank.DRAW_TWO:
        draw_cards(table, signed(table.mover), 2)
    return next_seat(table) if rank >= Rank.SKIP else int(signed(table.mover))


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
            following = end_drawing(table, 0)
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
    hand = table.hands[table.mover]
    following = seat_after_card(table, face)
    remove(hand.cards, face)
    hand.drew_at[COLOR_OF[face]] = NEVER
    # One fewer of the kept cards can now have this color. A card that was just drawn was never
    # counted as kept.
    hand.ruled_out[COLOR_OF[face]] += table.decision != Decision.KEEP
    if seldom(table.decision == Decision.ANSWER):
        table.turn += 1
    table.previous_color = table.color
    turn_up(table, face)
    log_event(table, Action.PLAY, signed(table.mover), NOBODY)

    rank = RANK_OF[face]
    if seldom(rank >= Rank.DRAW_TWO):
        table.penalty += 2 * (rank == Rank.DRAW_TWO) + 4 * (rank == Rank.WILD_DRAW_FOUR)
        if seldom(hand.cards.size == 0):
            return go_out(table)
        return ask(table, Decision.COLOR, ANY_COLOR) if face >= WILD else threaten(table)
    if seldom(hand.cards.size == 0):
        return go_out(table)
    if seldom(table.rules.seven_zero):
        if rank == Rank.SEVEN:
            # The options are all seats but the mover's own, which is bit 0.
            return ask(table, Decision.SWAP, (1 << table.rules.players) - 2)
        if rank == Rank.ZERO:
            pass_hands(table)
            return following
    if seldom(table.rules.multiples) and rank < Rank.SKIP and table.decision != Decision.KEEP:
        return offer_to_follow(table)
    table.direction *= 1 - 2 * (rank == Rank.REVERSE)
    return following


@inline
def offer_to_follow(table: Table) -> int:
    """Offer the mover's other cards of the number just played, if there are any."""
    alike = table.hands[table.mover].cards.faces & OF_RANK[RANK_OF[table.top]]
    return ask(table, Decision.FOLLOW, alike | 1 << DECLINE) if alike else next_seat(table)


@inline
def name_color(table: Table, color: int) -> int:
    """Make a color current after a wild, and pass on the penalty if there is one."""
    table.color = table.hands[table.mover].named = color
    log_event(table, Action.COLOR, signed(table.mover), NOBODY)
    if table.turn == 0:  # The round opened with a wild, and whoever names its color plays first.
        return int(signed(table.mover))
    return threaten(table) if table.penalty else next_seat(table)


@inline
def threaten(table: Table) -> int:
    """Put the pending penalty to the next player, who may be able to stack or to challenge."""
    table.mover = next_seat(table)
    options = 1 << DECLINE
    if seldom(table.rules.stacking) and table.turn < table.rules.max_turns:
        options |= usable(table, table.hands[table.mover]) & answering(table)
    if seldom(table.rules.challenge) and table.top == WILD_DRAW_FOUR and table.penalty == 4:
        options |= 1 << CHALLENGE
    return ask(table, Decision.ANSWER, options)


@inline
def answering(table: Table) -> int:
    """Return the faces that may be stacked on the draw card on top."""
    faces = OF_RANK[RANK_OF[table.top]] | signed(table.rules.stacking_upward) << WILD_DRAW_FOUR
    if table.rules.stacking_downward:
        faces |= OF_RANK[Rank.DRAW_TWO.value] & OF_COLOR[table.color]
    return int(faces)


@inline
def take_penalty(table: Table) -> int:
    """Make the mover draw the pending penalty and lose the turn."""
    draw_cards(table, signed(table.mover), table.penalty)
    table.penalty = 0
    return next_seat(table)


@rare
def challenge(table: Table) -> int:
    """Settle a challenge: a bluffer takes the four cards, and a wrong challenger takes six."""
    accused = seat_after(table, table.mover, -1)
    log_event(table, Action.CHALLENGE, signed(table.mover), accused)
    if table.hands[accused].cards.colors[table.previous_color] == 0:
        table.penalty += 2
        return take_penalty(table)
    draw_cards(table, accused, table.penalty)
    table.penalty = 0
    return int(signed(table.mover))


@rare
def swap_hands(table: Table, steps: int) -> None:
    """Swap the mover's hand with that of the seat so many steps along."""
    swap_records(table.hands[table.mover], table.hands[seat_after(table, table.mover, steps)])


@rare
def pass_hands(table: Table) -> None:
    """Move every hand one seat along the direction of play."""
    for steps in range(1, table.rules.players):
        swap_hands(table, steps)
    log_event(table, Action.SWAP, signed(table.mover), NOBODY)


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
        if table.scores[winner] < table.rules.target_score:
            table.round += 1
            table.earlier_turns += table.turn
            reset_round(table)
            shuffle_and_deal(table)
            return open_round(table)
    return end_game(table, int(winner))


@inline
def end_game(table: Table, winner: int) -> int:
    """End the game with this winner, who is NOBODY if the turns ran out."""
    table.winner = winner
    table.penalty = 0
    return ask(table, Decision.OVER, 0)
