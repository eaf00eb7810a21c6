"""What each decision of a strategy costs, by letting an advisor take over there.

Let W(k) be the outcome of a game in which the strategy makes its first k decisions and the advisor
the rest, on the same keyed luck. Decision k costs W(k - 1) - W(k). That is 0 wherever the two
agree, so only a *disagreement* needs a game of its own, which is called a *branch*. The costs of a
game telescope: they add up to the advisor's outcome less the strategy's.

The strategy first plays the game, exactly as in a match, and all moves are recorded. It is asked
nothing else. Each branch then starts again from the deal, and repeats the recorded moves up to
the next disagreement. That is nearly as quick as copying a table, and it gives a branch new bots,
whose memory is rebuilt by asking them their earlier questions again. An advisor that is a bot has
thus been asked at each earlier decision, but its advice was not always taken.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from unolab.engine.cards import FACES
from unolab.engine.compiled.arrays import Ints
from unolab.engine.compiled.jit import inline
from unolab.engine.decisions import Decision
from unolab.engine.drivers.deciders import (
    FAILED,
    IS_BOT,
    Deciders,
    DecisionFailed,
    preference,
    tables_for,
)
from unolab.engine.drivers.single import STOP, play_out, play_to_end
from unolab.engine.errors import InputError
from unolab.engine.game import break_tie, has_won, is_forced, start, step
from unolab.engine.observation.snapshot import by_address
from unolab.engine.rules import Rules
from unolab.engine.seats import seat_after, sides_at
from unolab.engine.state import NOBODY, Table
from unolab.experiments.review.situations import situation_of
from unolab.strategies.framework.lineup import Lineup

MAX_MOVES = 100_000  # The work grows with the square of a game's length.
# These are the columns of a row. From HAND on, it has the copies of each face in the hand. A cost
# is counted in *points*: a win is worth as many as there are sides, and an unfinished game 1.
DEAL, ROTATION, COST, SITUATION = range(4)
ROUND, TURN, TOP, COLOR, DECISION, CHOSEN, ADVISED, HAND = range(4, 12)
# Each game ends with a row of this situation, whose COST is the points that the strategy got.
END = 0


def disagreements(lineup: Lineup, seatings: Ints, rules: Rules, seed: int, deals: range) -> Ints:
    """Play each deal in each rotation, and return a row for each disagreement and each game's end.

    `seatings[r]` is a pair: the seating with the strategy in seat r, and that with the advisor.
    """
    tables = tables_for(lineup.deciders, rules, seatings.shape[-1], seed)
    moves = np.empty(MAX_MOVES + 1, np.int64)
    rows = np.empty((len(moves), HAND + FACES), np.int64)
    address, found = tables.ctypes.data, [rows[:0]]
    with lineup.playing() as deciders:
        for deal, (rotation, (own, advised)) in product(deals, enumerate(seatings)):
            if not _record_moves(address, deal, deciders, own, moves):
                raise DecisionFailed(tables[0], rules, own[:, None].tolist())
            if moves[0] > MAX_MOVES:
                raise InputError(f"deal {deal} is too long to review: over {MAX_MOVES:,} moves")
            count = _play_branches(address, rotation, deciders, own, advised, moves, rows)
            if not count:
                raise DecisionFailed(tables[0])
            rows[:count, :COST] = deal, rotation
            found.append(rows[:count].copy())
    return np.concatenate(found)


class MoveRecorder(NamedTuple):
    """A recorder that writes the nth move into `moves[n]`, and their number into `moves[0]`."""

    moves: Ints

    @inline
    def on_move(self, table: Table, best: int) -> int:
        """Choose as a match would, and write that down."""
        self.moves[0] += 1
        if self.moves[0] > MAX_MOVES:
            return STOP
        choice = self.moves[self.moves[0]] = break_tie(table, best)
        return choice


@by_address
@inline
def _record_moves(table: Table, deal: int, deciders: Deciders, seating: Ints, moves: Ints) -> bool:
    """Play a deal, and record its moves. Return False if a strategy failed."""
    moves[0] = 0
    start(table, deal)
    return play_out(table, deciders, seating, MoveRecorder(moves))


@by_address
@inline
def _play_branches(
    table: Table, seat: int, deciders: Deciders, own: Ints, advised: Ints, moves: Ints, rows: Ints
) -> int:
    """Fill in the rows of the deal just played. Return their number, or 0 if a strategy failed.

    `seat` is one of the strategy's. Each pass repeats the moves through the one at `settled`, which
    was the previous pass's disagreement. The last pass finds none, and so ends as the game did.
    """
    settled = count = 0
    while True:
        start(table, table.deal)
        row = rows[count]
        row[SITUATION] = END
        for move in range(1, moves[0] + 1):
            choice, player = moves[move], advised[table.mover]
            # The advisor may take over where it has the strategy's seat.
            is_open = move > settled and player != own[table.mover]
            if (is_open or deciders[player, IS_BOT]) and not is_forced(table):
                best = preference(deciders, player, table)
                if best == FAILED:
                    return 0
                advice = break_tie(table, best)
                if is_open and advice != choice:
                    _describe(row, table, choice, advice)
                    step(table, advice)
                    settled = move
                    break
            step(table, choice)
        if not play_to_end(table, deciders, advised):
            return 0
        row[COST] = points = 1 if table.winner == NOBODY else sides_at(table) * has_won(table, seat)
        if count:
            rows[count - 1, COST] -= points
        count += 1
        if row[SITUATION] == END:
            return count


@inline
def _describe(row: Ints, table: Table, chosen: int, advised: int) -> None:
    """Write a disagreement's situation and position into its row."""
    row[SITUATION] = situation_of(table, chosen, advised)
    if table.decision == Decision.SWAP:  # A replay names the seats as the table numbers them.
        chosen = seat_after(table, table.mover, chosen)
        advised = seat_after(table, table.mover, advised)
    row[ROUND], row[TURN], row[TOP], row[COLOR] = table.round, table.turn, table.top, table.color
    row[DECISION], row[CHOSEN], row[ADVISED] = table.decision, chosen, advised
    for face in range(FACES):
        row[HAND + face] = table.hands[table.mover].cards.counts[face]
