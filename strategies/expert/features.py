"""What the network of `expert` is told about an option, and the score that it gives.

Every option, of any kind of decision, is first made into a `Move`: the position that it leaves.
That is then described in 160 numbers, by one function for each group of them. The factors bring
each number to about 1, and the shipped weights depend on every one and on their order.

Sets of cards are masks of faces (`networks/masks.py`). A *stopper* is a Skip, Reverse or
Draw Two. The *rival* is the player who must answer the move. `theirs` is the guess at the rival's
hand (see `clues.py`), and `unseen` is that at a random hand of five.
"""

from typing import Any, NamedTuple

import numpy as np

from unolab.engine.cards import FACES, WILD, WILD_DRAW_FOUR, Rank
from unolab.engine.compiled.arrays import Floats, Ints
from unolab.engine.compiled.jit import allocating_kernel, inline, kernel
from unolab.engine.compiled.native import count_bits, lowest, pointer_to
from unolab.engine.decisions import CHALLENGE, DECLINE, Decision, offers_cards
from unolab.engine.state import COLOR_OF, RANK_OF
from unolab.strategies.expert.clues import (
    CHOSE,
    IF_EAGER,
    IF_LOYAL,
    IF_THRIFTY,
    LIKELY,
    OPEN,
    OPEN_WILD,
    PER_SEAT,
    PLAYED,
    Facts,
    among,
    expect,
    read_history,
)
from unolab.strategies.networks.arithmetic import put
from unolab.strategies.networks.masks import (
    COLORED,
    DRAW_TWOS,
    STOPPERS,
    ZEROS,
    Holding,
    count,
    linked,
    of_rank,
    same_color,
    same_rank,
    suit,
)
from unolab.strategies.networks.network import (
    Layer,
    Network,
    forward,
    prefer_first,
)
from unolab.strategies.networks.own_hand import hand_inputs, other_colors, strengths_of, without

INPUTS, FIRST, SECOND = 160, 96, 32  # The inputs, and the units of the two hidden layers.
# The weights are those of the output, the second layer's biases, its matrix, and from BOTTOM on the
# first layer's matrix. That comes last so that the critic's can have more inputs.
BOTTOM = (2 + FIRST) * SECOND
TOP_LAYER = Layer(FIRST, SECOND, start=2 * SECOND, bias=SECOND)
NETWORK = Network((Layer(INPUTS, FIRST, BOTTOM), TOP_LAYER), head=0)
SIZE = BOTTOM + INPUTS * FIRST
NO_CARD = -1

Inputs = tuple[Any, ...]


class Move(NamedTuple):
    """The position that an option leaves. Seats are numbered as in the view."""

    played: int  # A face, or NO_CARD.
    rank: int  # The rank of the top card.
    acts: int  # The rank that takes effect, or NO_CARD.
    hand: Holding
    color: int
    others: tuple[int, int, int]  # The other colors, from the strongest down.
    switches: int  # The faces that fit the top card by their rank alone.
    moves_again: bool
    rival: int  # The next seat to face this color, or the one to swap with.
    around: tuple[int, int, int]  # Who sits next, who moves after the rival, and who moves last.


@inline
def move_of(facts: Facts, option: int) -> Move:
    """Return the position that an option leaves."""
    played = option if offers_cards(facts.decision) and option < FACES else NO_CARD
    naming = facts.decision == Decision.COLOR
    rank = facts.rank if played == NO_CARD else int(RANK_OF[played])
    acts = rank if played != NO_CARD or (naming and facts.turn > 0) else NO_CARD
    hand, color, strengths = facts.held, option if naming else facts.color, strengths_of(facts.held)
    if played >= WILD:  # It is taken to name the strongest color.
        color = max(strengths)
    elif played != NO_CARD:
        hand, color = without(hand, played, facts.hand[played]), int(COLOR_OF[played])
    color &= 3  # A strength has its color in the last two bits.
    others = other_colors(strengths, color)

    players = len(facts.seats) // PER_SEAT
    step = players - 1 if acts == Rank.REVERSE else 1
    skips = acts >= Rank.SKIP and acts != Rank.WILD and (acts != Rank.REVERSE or players == 2)
    rival = option if facts.decision == Decision.SWAP else 2 if skips and players > 2 else step
    later = (rival + step) % players or step
    around = step, later, players - step
    switches, moves_again = of_rank(rank) & ~suit(color), skips and players == 2
    return Move(played, rank, acts, hand, color, others, switches, moves_again, rival, around)


@allocating_kernel
def score(packed: Ints, facts: Facts, scores: Floats) -> int:
    """Replace each option in `scores` by its score.

    `packed` has three networks: for two players, for two under `voluntary_draw`, and for more.
    """
    network = 2 if len(facts.seats) > 2 * PER_SEAT else int(facts.rules.voluntary_draw)
    options = 0
    for option in scores:
        options |= 1 << int(option)
    units = np.empty((len(scores), INPUTS + FIRST + SECOND), np.float32)
    describe(facts, read_history(facts), options, units)
    forward(NETWORK, packed.view(np.float32)[network * SIZE :], units, scores)
    return prefer_first(scores)


@kernel
def describe(facts: Facts, guesses: Any, options: int, inputs: Any) -> None:
    """Write the inputs for each option of the mask into a row of `inputs`."""
    # The viewer's own guess has no clues, and serves for the unseen cards. The others are completed
    # when an option first needs them, and `known` is the mask of those.
    unseen, known, table = guesses[0], 0, _table(facts, len(guesses))
    expect(unseen, 5, facts.unseen)
    for row in range(count_bits(options)):
        move = move_of(facts, lowest(options))
        theirs = guesses[move.rival]
        if not known >> move.rival & 1:
            expect(theirs, theirs.size, facts.unseen)
            known |= 1 << move.rival
        place = put(pointer_to(inputs[row]), table + _kind(facts, move, lowest(options)))
        place = put(place, _own(facts, move, unseen.size))
        place = put(place, _rival(move, theirs, unseen))
        # A loop over a tuple would cost a jump that is hard to predict.
        current, (strongest, middle, weakest) = move.color, move.others
        place = put(place, _color(move, current, strongest, theirs, unseen))
        place = put(place, _color(move, strongest, current, theirs, unseen))
        place = put(place, _color(move, middle, current, theirs, unseen))
        place = put(place, _color(move, weakest, current, theirs, unseen))
        put(place, _others(move, guesses))
        options &= options - 1


@inline
def _table(facts: Facts, players: int) -> Inputs:
    """Return the inputs on the table and its rules."""
    rules = facts.rules
    return (
        1,
        4 / players - 1,
        players == 3,
        10 / (10 + facts.turn),
        10 / (10 + facts.stock_size),
        min(facts.penalty, 16) / 4,
        rules.voluntary_draw,
        rules.draw_until_playable,
        not rules.restricted,
        rules.challenge,
        rules.stacking,
        rules.stacking_upward,
        rules.seven_zero,
        rules.no_wild_last,
        rules.number_last,
        rules.multiples,
        rules.teams,
    )


@inline
def _kind(facts: Facts, move: Move, option: int) -> Inputs:
    """Return the inputs that say what kind of move it is."""
    decision, acts, swaps = facts.decision, move.acts, facts.rules.seven_zero
    naming, answering = decision == Decision.COLOR, decision == Decision.ANSWER
    before = facts.previous_color if naming or answering else facts.color
    return (
        acts >= Rank.SKIP and acts != Rank.WILD,
        acts == Rank.REVERSE,
        acts == Rank.DRAW_TWO,
        acts == Rank.WILD,
        acts == Rank.WILD_DRAW_FOUR,
        acts == Rank.SEVEN and swaps,
        acts == Rank.ZERO and swaps,
        move.played == WILD_DRAW_FOUR and not answering and facts.held[0] & suit(facts.color) != 0,
        move.color == before,
        naming,
        decision == Decision.SWAP,
        option == DECLINE and decision == Decision.PLAY,
        option == DECLINE and decision == Decision.KEEP,
        option == DECLINE and answering,
        option == DECLINE and decision == Decision.FOLLOW,
        option == CHALLENGE,
    )


@inline
def _own(facts: Facts, move: Move, size_before: int) -> Inputs:
    """Return the inputs on the own hand after the move."""
    hand, switches, size = move.hand, move.switches, size_before - (move.played >= 0)
    wilds = facts.hand[WILD] - (move.played == WILD)
    fours = facts.hand[WILD_DRAW_FOUR] - (move.played == WILD_DRAW_FOUR)
    own = hand_inputs(hand, size, wilds, fours, move.color, switches, True)
    of_size, of_wilds, kinds, twins, lone_stoppers, is_stuck, run = own
    return (
        *of_size,
        size == 0,
        size == 1,
        size == 2,
        *of_wilds,
        2 / (1 + max(0, size - wilds - fours)),
        *kinds,
        twins,
        lone_stoppers,
        0.5 * count(hand, switches),
        0.5 * count(hand, switches & ~suit(move.others[0])),
        is_stuck,
        is_stuck & move.moves_again,
        *run,
        count((hand[0], 0), ZEROS | ZEROS << Rank.SEVEN.value) * facts.rules.seven_zero,
    )


@inline
def _rival(move: Move, theirs: Any, unseen: Any) -> Inputs:
    """Return the inputs on the rival's hand, and on how it can answer."""
    size, faces, color, switches = theirs.size, move.hand[0], move.color, move.switches
    lacking = COLORED & ~same_color(faces)
    # The share of its cards of a color that this hand lacks, but of a rank that it has.
    bridged = among(theirs, same_rank(faces) & lacking) / size
    exposed = -bridged  # The share of its cards that only a wild could answer.
    for each in range(4):
        exposed += theirs.of_color[each] / size * (lacking & suit(each) != 0)
    switching = among(theirs, switches)
    answers = theirs.of_color[color] + switching
    return (
        min(size, 20) / 5,
        2 / size,
        size == 1,
        size == 2,
        theirs.is_partner,
        theirs.clues[OPEN_WILD] / size,
        2 * min(theirs.copies[WILD], 2),
        2 * min(theirs.copies[WILD_DRAW_FOUR], 2),
        2 * min(among(theirs, DRAW_TWOS), 2),
        4.0 * (unseen.copies[WILD] + unseen.copies[WILD_DRAW_FOUR]) - 1.5,
        2 / (1 + answers) ** 2,
        min(answers, 4) / 2,
        4 * min(switching, 1),
        4 * min(among(theirs, switches & lacking), 1),
        4 * among(unseen, switches),
        3 * exposed,
        10 * bridged,
        4 * among(theirs, suit(color) & same_rank(faces)) / size,
        among(unseen, same_rank(faces) & lacking) * 2,
    )


@inline
def _color(move: Move, color: int, other: int, theirs: Any, unseen: Any) -> Inputs:
    """Return the inputs on a color in both hands, and on the ranks that it shares with `other`."""
    hand, faces, lacks = move.hand, suit(color), theirs.lacks[color:]
    return (
        0.5 * count(hand, faces),
        hand[0] & faces == 0,
        0.5 * count(hand, faces & STOPPERS),
        count(hand, faces & DRAW_TWOS),
        0.5 * count(hand, faces & linked(hand[0])),
        0.5 * count(hand, faces & same_rank(hand[0] & suit(other))),
        count(hand, faces & of_rank(move.rank)),
        4 * among(theirs, faces & same_rank(hand[0] & ~faces)) / theirs.size,
        2.0 * unseen.of_color[color] - 2.3,
        min(theirs.of_color[color], 4) / 2,
        2 * min(theirs.stoppers[color], 1),
        lacks[OPEN],
        lacks[LIKELY],
        lacks[IF_THRIFTY],
        lacks[IF_LOYAL],
        lacks[IF_EAGER],
        _fondness(theirs, color),
    )


@inline
def _fondness(guess: Any, color: int) -> float:
    """Return how strongly a seat has shown that it likes a color."""
    return float(guess.clues[CHOSE + color] + 0.1 * (guess.named == color))


@inline
def _others(move: Move, guesses: Any) -> Inputs:
    """Return the inputs on the other seats. The leader is the one with the smallest hand."""
    players, color, step = len(guesses), move.color, move.around[0]
    leader = step
    for steps in range(2, players):
        seat = steps * step % players
        leader = seat if guesses[seat].size < guesses[leader].size else leader
    distance = leader if step == 1 else players - leader
    return (
        2 / distance,
        leader == move.rival,
        guesses[leader].is_partner,
        guesses[move.rival].clues[PLAYED + color],
        *_seat(guesses[step], color),
        *_seat(guesses[move.around[1]], color),
        *_seat(guesses[move.around[2]], color),
        *_seat(guesses[leader], color),
    )


@inline
def _seat(guess: Any, color: int) -> Inputs:
    """Return the inputs on another seat's hand, and on its cards of the current color."""
    lacks = 1 - guess.clues[LIKELY + color] / guess.size
    return 2 / guess.size, lacks, _fondness(guess, color)
