"""Playing games with a record of all that happened in them.

The table's logs are pointed at the output arrays, so recording is just playing. If an array turns
out to be too small, the deals are played again with a larger one.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from unolab.engine.compiled.arrays import Ints
from unolab.engine.compiled.jit import kernel
from unolab.engine.drivers.deciders import IS_BOT, Deciders, DecisionFailed, Reads, read_by
from unolab.engine.drivers.single import OUTCOME, note_outcome, play_to_end
from unolab.engine.errors import InputError
from unolab.engine.events import move_log_on
from unolab.engine.game import deal
from unolab.engine.observation.snapshot import copy_of
from unolab.engine.rules import Rules
from unolab.engine.state import EVENT, LOGS, Table, new_tables

USUAL_ENTRIES = 128  # The first attempt leaves this much room for each game, in each log.
MAX_ENTRIES = 20_000_000  # A log may grow to this, for all games together.
FINISHED, NO_ROOM = -1, -2


def record_tables(
    rules: Rules, seed: int, deals: range, deciders: Deciders, seatings: Sequence[Sequence[int]]
) -> tuple[Any, Ints, list[Any]]:
    """Play as `play_tables` does, and keep the logs. The rules must keep a history.

    Return the outcomes, the lengths [deal, seating, log], and both logs. Each of those has the
    EVENTs of all games, one game after another.
    """
    seats = np.array(seatings, np.int64)
    table = new_tables(rules, seats.shape[1], seed, logs=LOGS)[0]
    table["history_only"] = Reads.RECEIVED not in read_by(deciders)
    outcomes = np.empty((len(deals), len(seats)), OUTCOME)
    lengths = np.zeros((*outcomes.shape, LOGS), np.int64)
    room = min(USUAL_ENTRIES * (outcomes.size + 1), MAX_ENTRIES)
    if deciders[:, IS_BOT].any():  # It may not be asked twice. Unused room takes no memory.
        room = MAX_ENTRIES
    while True:
        logs = [np.empty(room, EVENT) for _ in range(LOGS)]
        table["logs"] = [(log.ctypes.data, room) for log in logs]
        ending = _record(table, np.array(deals, np.int64), deciders, seats, outcomes, lengths)
        if ending == FINISHED:
            used = lengths.sum(axis=(0, 1))
            return outcomes, lengths, [logs[n][: used[n]] for n in range(LOGS)]
        if ending != NO_ROOM:
            raise DecisionFailed(copy_of(table), rules, [[each] for each in seatings[ending]])
        if room == MAX_ENTRIES:
            raise InputError(
                f"deal {table['deal']} is too long to record: the limit is {MAX_ENTRIES:,} events "
                "or cards at a time"
            )
        room = min(4 * room, MAX_ENTRIES)


@kernel
def _record(
    table: Table, deals: Ints, deciders: Deciders, seatings: Ints, outcomes: Any, lengths: Ints
) -> int:
    """Fill in the outcomes and logs. Return FINISHED, NO_ROOM, or the seating that failed."""
    for index, number in enumerate(deals):
        for seating in range(len(seatings)):
            deal(table, number)
            has_ended = play_to_end(table, deciders, seatings[seating])
            for log in range(LOGS):
                if table.logged[log] > table.logs[log].room:
                    return NO_ROOM  # This comes first, since a full log can make a strategy fail.
            if not has_ended:
                return seating
            note_outcome(outcomes[index, seating], table)
            for log in range(LOGS):
                lengths[index, seating, log] = table.logged[log]
                move_log_on(table, log)
    return FINISHED
