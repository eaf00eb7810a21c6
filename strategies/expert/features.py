"""What the network of `expert` is told about an option, and the score that it gives.

Every option, of any kind of decision, is first made into a `Move`: the position that it leaves.
That is then described in 160 numbers, by one `_put_` function for each group of them. The factors
bring each number to about 1, and the shipped weights depend on every one and on their order.

Sets of cards are masks of faces (`networks/masks.py`). A *stopper* is a Skip, Reverse or
Draw Two. The *rival* is the player who must answer the move. `theirs` has the copies of each face
that the rival is expected to hold, and `unseen` has those of a random hand of five. `1.0 * test`
turns a bool into a float, since numba can index only a tuple whose items have one type.
"""

from typing import Any, NamedTuple

import numpy as np

from unolab.engine.cards import FACES, RANKS_PER_COLOR, WILD, WILD_DRAW_FOUR, Rank
from unolab.engine.compiled.arrays import Floats, Ints
from unolab.engine.compiled.jit import allocating_kernel, inline, kernel
from unolab.engine.compiled.native import lowest
from unolab.engine.decisions import CHALLENGE, DECLINE, Decision, offers_cards
from unolab.engine.state import COLOR_OF, NUMBERS, RANK_OF
from unolab.strategies.expert import clues as clue
from unolab.strategies.expert.clues import IS_PARTNER, NAMED, PER_SEAT, SIZE, Facts
from unolab.strategies.networks.masks import (
    COLORED,
    DRAW_TWOS,
    STOPPERS,
    ZEROS,
    Holding,
    connected,
    count,
    linked,
    same_color,
    same_rank,
    suit,
)
from unolab.strategies.networks.network import (
    Layer,
    Network,
    forward,
    other_colors,
    prefer_first,
    strengths_of,
)

INPUTS, FIRST, SECOND = 160, 96, 32  # The inputs, and the units of the two hidden layers.
# The weights are those of the output, the second layer's biases, its matrix, and from BOTTOM on the
# first layer's matrix. That comes last so that the critic's can have more inputs.
BOTTOM = (2 + FIRST) * SECOND
TOP_LAYER = Layer(FIRST, SECOND, start=2 * SECOND, bias=SECOND)
NETWORK = Network((Layer(INPUTS, FIRST, BOTTOM), TOP_LAYER), head=0)
NO_CARD = -1
# After the faces, a row of expected copies has the sums for each color, and for its stoppers.
OF_COLOR, OF_STOPPERS, ROW = FACES, FACES + 4, FACES + 8


class Move(NamedTuple):
    """The position that an option leaves. Seats are numbered as in the view."""

    played: int  # A face, or NO_CARD.
    rank: int  # The rank of the top card.
    acts: int  # The rank that takes effect, or NO_CARD.
    hand: Holding
    colors: tuple[int, int, int, int]  # The current one, then the others from the strongest down.
    moves_again: bool
    rival: int  # The next seat to face this color, or the one to swap with.
    around: tuple[int, int, int]  # Who sits next, who moves after the rival, and who moves last.


@kernel
def holding_of(facts: Facts) -> Holding:
    """Return the colored faces that the viewer holds, and those that it holds twice or more."""
    once = twice = 0
    for face in range(WILD):
        once |= (facts.hand[face] > 0) << face
        twice |= (facts.hand[face] > 1) << face
    return once, twice


@kernel
def move_of(facts: Facts, held: Holding, option: int) -> Move:
    """Return the position that an option leaves, for a viewer who holds `held`."""
    played = option if offers_cards(facts.decision) and option < FACES else NO_CARD
    naming = facts.decision == Decision.COLOR
    rank = int(RANK_OF[facts.top if played == NO_CARD else played])
    acts = rank if played != NO_CARD or (naming and facts.turn > 0) else NO_CARD
    hand, color = held, option if naming else facts.color
    if played >= WILD:  # It is taken to name the strongest color.
        color = max(strengths_of(held))
    elif played != NO_CARD:
        copies, bit, color = facts.hand[played], 1 << played, int(COLOR_OF[played])
        # The card leaves the first mask if it was the only copy, and the second unless two are
        # left.
        hand = held[0] & ~(bit * (copies < 2)), held[1] & ~(bit * (copies < 3))
    color &= 3  # A strength has its color in the last two bits.
    colors = color, *other_colors(strengths_of(held), color)

    players = len(facts.seats) // PER_SEAT
    step = players - 1 if acts == Rank.REVERSE else 1
    skips = acts >= Rank.SKIP and acts != Rank.WILD and (acts != Rank.REVERSE or players == 2)
    rival = option if facts.decision == Decision.SWAP else 2 if skips and players > 2 else step
    later = (rival + step) % players or step
    around = step, later, players - step
    return Move(played, rank, acts, hand, colors, skips and players == 2, rival, around)


@allocating_kernel
def score(packed: Ints, facts: Facts, scores: Floats) -> int:
    """Replace each option in `scores` by its score.

    `packed` has three networks: for two players, for two under `voluntary_draw`, and for more.
    """
    network = 2 if len(facts.seats) > 2 * PER_SEAT else int(facts.rules.voluntary_draw)
    weights, options = packed.view(np.float32).reshape(3, -1)[network], 0
    for option in scores:
        options |= 1 << int(option)
    units = np.empty((len(scores), INPUTS + FIRST + SECOND), np.float32)
    describe(facts, options, units)
    for row in range(len(scores)):
        scores[row] = forward(NETWORK, weights, units[row])
    return prefer_first(scores)


@allocating_kernel
def describe(facts: Facts, options: int, inputs: Any) -> None:
    """Write the inputs for each option of the mask into a row of `inputs`."""
    clues, held = clue.read_history(facts), holding_of(facts)
    # Row 0 of `expected` is for a hand of five random unseen cards. The other seats' rows are
    # filled when an option first needs them, and `known` is the mask of those.
    expected, known, row = np.empty((len(clues), ROW), np.float32), 1, 0
    _expect(facts, clues[0], 5, expected[0])
    while options:
        move = move_of(facts, held, lowest(options))
        if not known >> move.rival & 1:
            _expect(facts, clues[move.rival], _size(facts, move.rival), expected[move.rival])
            known |= 1 << move.rival
        numbers, theirs = inputs[row], expected[move.rival]
        at = _put_table(facts, numbers)
        at = _put_kind(facts, move, lowest(options), held[0], numbers, at)
        at = _put_own(facts, move, numbers, at)
        at = _put_rival(facts, move, clues[move.rival], theirs, expected[0], numbers, at)
        for color in move.colors:
            at = _put_color(facts, move, color, clues[move.rival], theirs, expected[0], numbers, at)
        _put_others(facts, move, clues, numbers, at)
        options &= options - 1
        row += 1


@inline
def put(numbers: Any, at: int, values: tuple[float, ...]) -> int:
    """Write values into `numbers` from a place on, and return the place after them."""
    for place in range(len(values)):
        numbers[np.uint64(at + place)] = values[place]
    return at + len(values)


@kernel
def _expect(facts: Facts, clues: Any, size: int, expected: Any) -> None:
    """Write the row of expected copies for a hand of this size with these clues."""
    clue.expect_cards(clues, size, facts.unseen, expected)
    for color in range(4):
        expected[OF_COLOR + color] = _among(expected, suit(color))
        expected[OF_STOPPERS + color] = _among(expected, suit(color) & STOPPERS)


@inline
def _among(expected: Any, faces: int) -> float:
    """Sum the expected copies of these faces."""
    total = 0.0
    while faces:
        total += expected[lowest(faces)]
        faces &= faces - 1
    return total


@inline
def _size(facts: Facts, seat: int) -> int:
    """Return the size of a seat's hand."""
    return int(facts.seats[seat * PER_SEAT + SIZE])


@kernel
def _put_table(facts: Facts, numbers: Any) -> int:
    """Write the inputs on the table and its rules."""
    rules, players = facts.rules, len(facts.seats) // PER_SEAT
    at = put(numbers, 0, (1.0, 4 / players - 1, 1.0 * (players == 3), 10 / (10 + facts.turn)))
    at = put(numbers, at, (10 / (10 + facts.stock_size), min(facts.penalty, 16) / 4))
    draws = rules.voluntary_draw, rules.draw_until_playable, not rules.restricted, rules.challenge
    at = put(numbers, at, draws + (rules.stacking, rules.stacking_upward, rules.seven_zero))  # noqa: RUF005
    return put(numbers, at, (rules.no_wild_last, rules.number_last, rules.multiples, rules.teams))


@kernel
def _put_kind(facts: Facts, move: Move, option: int, held: int, numbers: Any, at: int) -> int:
    """Write the inputs that say what kind of move it is."""
    decision, acts, swaps = facts.decision, move.acts, facts.rules.seven_zero
    naming, answering = decision == Decision.COLOR, decision == Decision.ANSWER
    before = facts.previous_color if naming or answering else facts.color
    kinds = (
        acts >= Rank.SKIP and acts != Rank.WILD,
        acts == Rank.REVERSE,
        acts == Rank.DRAW_TWO,
        acts == Rank.WILD,
        acts == Rank.WILD_DRAW_FOUR,
        acts == Rank.SEVEN and swaps,
        acts == Rank.ZERO and swaps,
        move.played == WILD_DRAW_FOUR and not answering and held & suit(facts.color) != 0,
        move.colors[0] == before,
        naming,
        decision == Decision.SWAP,
        option == DECLINE and decision == Decision.PLAY,
        option == DECLINE and decision == Decision.KEEP,
        option == DECLINE and answering,
        option == DECLINE and decision == Decision.FOLLOW,
        option == CHALLENGE,
    )
    return put(numbers, at, kinds)


@kernel
def _put_own(facts: Facts, move: Move, numbers: Any, at: int) -> int:
    """Write the inputs on the own hand after the move."""
    hand, faces, color = move.hand, move.hand[0], move.colors[0]
    size, once = _size(facts, 0) - (move.played >= 0), (faces, 0)
    wilds = facts.hand[WILD] - (move.played == WILD)
    fours = facts.hand[WILD_DRAW_FOUR] - (move.played == WILD_DRAW_FOUR)
    switches = switches_of(move)
    fitting = faces & (suit(color) | switches)
    # With two players, a run of stoppers is played off without a break.
    run = connected(faces & STOPPERS, fitting)
    has_ending = faces & NUMBERS & (same_color(run) | fitting) != 0 or wilds > 0
    after_run = size - count(hand, run) - has_ending - fours
    own = (
        min(size, 20) / 5,
        2 / max(1, size),
        1.0 * (size == 0),
        1.0 * (size == 1),
        1.0 * (size == 2),
        1.0 * min(wilds, 4),
        1.0 * min(fours, 4),
        1.0 * (wilds + fours > 0),
        2 / (1 + max(0, size - wilds - fours)),
        0.5 * count(hand, DRAW_TWOS),
        0.5 * count(hand, STOPPERS),
        2 / (1 + count(hand, NUMBERS)),
        0.5 * count(once, linked(faces) & NUMBERS),
        0.5 * count(once, linked(faces) & STOPPERS),
        0.5 * count((0, hand[1]), NUMBERS),
        0.5 * count(hand, STOPPERS & ~same_color(faces & NUMBERS)),
        0.5 * count(hand, switches),
        0.5 * count(hand, switches & ~suit(move.colors[1])),
        1.0 * (fitting == 0),
        1.0 * (fitting == 0 and move.moves_again),
        0.5 * count(hand, run),
        1.0 * (after_run <= 0),
        2 / (1 + max(0, after_run)),
        1.0 * count(once, (ZEROS | ZEROS << Rank.SEVEN.value) * facts.rules.seven_zero),
    )
    return put(numbers, at, own)


@inline
def switches_of(move: Move) -> int:
    """Return the faces that fit the top card by their rank alone."""
    return ZEROS << move.rank & ~suit(move.colors[0]) if move.rank < RANKS_PER_COLOR else 0


@kernel
def _put_rival(
    facts: Facts, move: Move, clues: Any, theirs: Any, unseen: Any, numbers: Any, at: int
) -> int:
    """Write the inputs on the rival's hand, and on how it can answer."""
    size, faces, color = _size(facts, move.rival), move.hand[0], move.colors[0]
    lacking, switches = COLORED & ~same_color(faces), switches_of(move)
    # The share of its cards of a color that this hand lacks, but of a rank that it has.
    bridged = _among(theirs, same_rank(faces) & lacking) / size
    exposed = -bridged  # The share of its cards that only a wild could answer.
    for each in range(4):
        exposed += theirs[OF_COLOR + each] / size * (lacking & suit(each) != 0)
    answers = theirs[OF_COLOR + color] + _among(theirs, switches)
    rival = (
        min(size, 20) / 5,
        2 / size,
        1.0 * (size == 1),
        1.0 * (size == 2),
        1.0 * facts.seats[move.rival * PER_SEAT + IS_PARTNER],
        clues[clue.OPEN_WILD] / size,
        2.0 * min(theirs[WILD], 2),
        2.0 * min(theirs[WILD_DRAW_FOUR], 2),
        2.0 * min(_among(theirs, DRAW_TWOS), 2),
        4.0 * (unseen[WILD] + unseen[WILD_DRAW_FOUR]) - 1.5,
        2 / (1 + answers) ** 2,
        min(answers, 4.0) / 2,
        4 * min(_among(theirs, switches), 1.0),
        4 * min(_among(theirs, switches & lacking), 1.0),
        4 * _among(unseen, switches),
        3 * exposed,
        10 * bridged,
        4 * _among(theirs, suit(color) & same_rank(faces)) / size,
        _among(unseen, same_rank(faces) & lacking) * 2,
    )
    return put(numbers, at, rival)


@kernel
def _put_color(
    facts: Facts,
    move: Move,
    color: int,
    clues: Any,
    theirs: Any,
    unseen: Any,
    numbers: Any,
    at: int,
) -> int:
    """Write the inputs on one color, in the own hand and in the rival's."""
    hand, faces, size = move.hand, suit(color), _size(facts, move.rival)
    other = move.colors[1] if color == move.colors[0] else move.colors[0]
    in_color = (
        0.5 * count(hand, faces),
        1.0 * (hand[0] & faces == 0),
        0.5 * count(hand, faces & STOPPERS),
        1.0 * count(hand, faces & DRAW_TWOS),
        0.5 * count(hand, faces & linked(hand[0])),
        0.5 * count(hand, faces & same_rank(hand[0] & suit(other))),
        1.0 * count(hand, faces & ZEROS << move.rank) * (move.rank < RANKS_PER_COLOR),
        4 * _among(theirs, faces & same_rank(hand[0] & ~faces)) / size,
        2.0 * unseen[OF_COLOR + color] - 2.3,
        min(theirs[OF_COLOR + color], 4) / 2,
        2.0 * min(theirs[OF_STOPPERS + color], 1),
        1 - clues[clue.OPEN + color] / size,
        1 - clues[clue.LIKELY + color] / size,
        1 - clues[clue.IF_THRIFTY + color] / size,
        1 - clues[clue.IF_LOYAL + color] / size,
        1 - clues[clue.IF_EAGER + color] / size,
        _fondness(facts, move.rival, clues, color),
    )
    return put(numbers, at, in_color)


@inline
def _fondness(facts: Facts, seat: int, clues: Any, color: int) -> float:
    """Return how strongly a seat has shown that it likes a color."""
    named = facts.seats[seat * PER_SEAT + NAMED] == color
    return float(clues[clue.CHOSE + color] + 0.1 * named)


@kernel
def _put_others(facts: Facts, move: Move, clues: Any, numbers: Any, at: int) -> int:
    """Write the inputs on the other seats. The leader is the one with the smallest hand."""
    players, color, step = len(clues), move.colors[0], move.around[0]
    leader = step
    for steps in range(2, players):
        seat = steps * step % players
        leader = seat if _size(facts, seat) < _size(facts, leader) else leader
    distance = leader if step == 1 else players - leader
    at = put(numbers, at, (2 / distance, 1.0 * (leader == move.rival)))
    at = put(numbers, at, (1.0 * facts.seats[leader * PER_SEAT + IS_PARTNER],))
    at = put(numbers, at, (clues[move.rival, clue.PLAYED + color],))
    for seat in (move.around[0], move.around[1], move.around[2], leader):
        size = _size(facts, seat)
        lacks = 1 - clues[seat, clue.LIKELY + color] / size
        at = put(numbers, at, (2 / size, lacks, _fondness(facts, seat, clues[seat], color)))
    return at
