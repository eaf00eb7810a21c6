"""What the process of one pairing does: load its entrants, and play their cells.

The process may hang or die at any moment. So it keeps a `Status` in shared memory, which says whose
code is running, in which deal, and for how long it may. From that alone the referee can tell whom
to blame, and how to replay the failure.

An entrant's first pairing is its *trial*, in which it is alone. That finds most faults before the
entrant meets anyone, and gives the hash under which its counts are filed.
"""

import builtins
import ctypes
import gc
import math
import os
import random
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numba.core import event

from unolab.engine.cards import Card
from unolab.engine.errors import InputError
from unolab.engine.observation.view import TableView, View
from unolab.engine.rules import MAX_PLAYERS
from unolab.engine.seats import side_by_seat
from unolab.experiments.competition.config import CompetitionConfig
from unolab.experiments.framework.storage.ledger import Counts
from unolab.experiments.tournament.fixed import Submatrix, count_submatrices
from unolab.strategies.framework import shipping
from unolab.strategies.framework.base import BaseStrategy, Strategy, StrategyError
from unolab.strategies.framework.bot import Bot
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.checks.contract import checked_lineup
from unolab.strategies.framework.checks.purity import check_purity
from unolab.strategies.framework.identity import digest_value, identities
from unolab.strategies.framework.importing import UserFiles
from unolab.strategies.framework.interpreter import OBSERVERS
from unolab.strategies.framework.lineup import Lineup
from unolab.strategies.framework.wrappers import members_of

# The seconds for running an entry's file, or for a decision that imports, compiles or starts a
# program; and those for unolab's own work on a pairing before it plays.
LOADING_SECONDS, PREPARING_SECONDS = 20, 120
# These stand in place of a deal while an entry's file runs, and while its source is checked.
LOADING, CHECKING = -1, -2
ASKED_FOR_INPUT = 113  # The process ends with this status at `input()` or `breakpoint()`.
# An entry that replaced a member of one of these would change how its opponents play.
SHARED: Any = (
    builtins,
    math,
    random,
    np,
    np.random,
    Card,
    BaseStrategy,
    Strategy,
    Bot,
    View,
    TableView,
)


class Entrant(NamedTuple):
    """An entry or a house player, as it is sent to a pairing's process.

    Its trial sends it back, with what it has found out in the last three fields.
    """

    name: str  # This is what the results call it.
    typed: str  # A replay calls it this: an entry's file name, or a house player's canonical name.
    source: dict[Path, bytes] | bytes  # The bytes of an entry's modules, or a packed strategy.
    identity: str  # A hash of its files. The trial adds the values that it reads, and its play.
    interpret: bool = False
    is_repeatable: bool = True


class Pairing(NamedTuple):
    """One or two entrants, and the deals that they are to play. Each range is within a block."""

    config: CompetitionConfig
    entrants: list[Entrant]
    deals: list[range]
    is_trial: bool = False


class Status(ctypes.Structure):
    """What a pairing's process is doing. A *step* is some work that has a limit of seconds.

    `suspect` is the entrant whose code ran last, and `seats` has the entrant in each seat.
    """

    _fields_ = (
        ("limit", ctypes.c_double),
        ("seed", ctypes.c_uint64),
        ("seats", ctypes.c_int8 * MAX_PLAYERS),
        *((name, ctypes.c_int64) for name in ("step", "suspect", "deal")),
    )

    def begin(self, limit: float) -> None:
        """Begin a step. Its number changes first, so that its limit never meets an earlier one."""
        self.step += 1
        self.limit = limit

    def allow_loading(self, *_: object) -> None:
        """Give the present step the time to load something."""
        self.limit = max(self.limit, LOADING_SECONDS)


def serve(pairing: Pairing, status: Status, pipe: Any) -> None:
    """Be a pairing's process, and send the referee all that `_play` yields.

    The last message is None, or the text of an error. The process then waits to be killed, so that
    the referee can still find the programs that it has started.
    """
    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    builtins.input = sys.breakpointhook = lambda *_, **__: os._exit(ASKED_FOR_INPUT)

    def on_audit(name: str, _: object) -> None:
        if name in ("import", "subprocess.Popen"):
            status.allow_loading()

    sys.addaudithook(on_audit)
    on_compiling: Any = event.RecordingListener()
    on_compiling.on_start = on_compiling.on_end = status.allow_loading
    event.register("numba:compiler_lock", on_compiling)
    try:
        for message in _play(pairing, status):
            pipe.send(message)
        pipe.send(None)
    except BaseException as error:
        pipe.send(str(error) if isinstance(error, InputError) else f"It raised {error!r}")
    pipe.recv()


def _play(pairing: Pairing, status: Status) -> Iterator[Entrant | tuple[range, Counts]]:
    """Yield each block's deals with their counts or, in a trial, the entrant as it was found."""
    config, names = pairing.config, [each.name for each in pairing.entrants]
    before = [dict(vars(each)) for each in SHARED]
    catalog, strategies, limit, depth = Catalog(), {}, config.time_limit, 0
    status.seed = config.seed
    for index, entrant in enumerate(pairing.entrants):
        status.suspect, status.deal, status.seats[:] = index, LOADING, [index] * MAX_PLAYERS
        status.begin(max(limit, LOADING_SECONDS))
        if isinstance(entrant.source, bytes):
            strategies[entrant.name] = shipping.unpack(entrant.source)
        else:
            catalog.user_files = UserFiles(entrant.source)
            path = Path(config.entries, entrant.typed)
            strategies[entrant.name] = catalog[catalog.name(str(path))]
    status.deal = CHECKING
    _refuse_changes(before)
    status.begin(PREPARING_SECONDS)
    if pairing.is_trial:
        for member in members_of(*strategies.values()):
            check_purity(member.strategy)
        identity = identities(strategies, catalog.user_files)
    status.deal = 0
    lineup = Lineup(strategies, [each.name for each in pairing.entrants if each.interpret])
    gc.freeze()  # No decision is then held up by a walk through all that was loaded.

    def observe(name: str, view: Any) -> None:
        """Time a decision, but not those of any games that the entrant plays within it."""
        nonlocal depth
        depth += 1 if view else -1
        if not depth:
            status.begin(math.inf)
        elif view and depth == 1:
            status.begin(limit)
            status.suspect = names.index(name)
            status.seed, status.deal = view._table.seed, view._table.deal

    def seatings() -> Iterator[Submatrix]:
        """Yield one seating at a time, so that the status always tells who sits where."""
        for row, lone in product(range(len(names)), range(tournament.seats_played)):
            column = len(names) - 1 - row  # This is the other of two entrants, or the only one.
            for seat, side in enumerate(side_by_seat(config.rules, config.players)):
                status.seats[seat] = row if side == lone else column
            status.begin(math.inf)
            yield [row], [column], [lone]

    def played() -> Iterator[tuple[range, Counts]]:
        """Play the pairing's deals, and yield those of each block with their counts."""
        for deals in filter(None, pairing.deals):
            yield deals, count_submatrices(tournament, lineup, seatings(), deals, by_cell=True)

    OBSERVERS.append(observe)
    tournament = config.tournament(names)
    if not pairing.is_trial:
        yield from played()
        return
    # The trial's deals are played twice, unless the entrant may be asked only what counts.
    sample = digest_value([*played()]) if lineup.allows_dry_runs else None
    if sample and sample != digest_value([*played()]):
        sample = None
    _refuse_changes(before)
    if not lineup.interpreted:  # This compares the compiled form with Python, which is slower.
        limit = max(limit, LOADING_SECONDS)
        lineup = checked_lineup(strategies, config.rules, config.players)
    yield entrant._replace(
        identity=digest_value([entrant.identity, identity, sample]),
        interpret=bool(lineup.interpreted),
        is_repeatable=bool(sample),
    )


def _refuse_changes(before: list[dict[str, Any]]) -> None:
    """Raise StrategyError unless each of `SHARED` still has the members that it had before."""
    for owner, members in zip(SHARED, before, strict=True):
        for name, member in members.items():
            if vars(owner).get(name) is not member:
                raise StrategyError(f"It replaces {owner.__name__}.{name}, which all entries share")
