"""Compares compiled with interpreted choices, and tries users' strategies on sample positions.

How much is tried depends on the strategies and the table alone, and never on the clock.
"""

import logging
import sys
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import zip_longest
from typing import Any

import numpy as np

from unolab.engine.decisions import Decision
from unolab.engine.drivers.deciders import FAILED, READS_HISTORY, Deciders, Reads, preference
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.drivers.positions import sample_positions
from unolab.engine.observation.history import HISTORY_LIMIT
from unolab.engine.observation.view import View
from unolab.engine.rules import Rules
from unolab.strategies.framework.answers import Deliberation, deliberate
from unolab.strategies.framework.base import Strategy, StrategyError, misfit
from unolab.strategies.framework.checks.purity import check_purity
from unolab.strategies.framework.introspection import is_built_in
from unolab.strategies.framework.lineup import Lineup
from unolab.strategies.framework.source import place_of
from unolab.strategies.framework.watchdog import watched

DECISIONS_SEEN = 3000
FEWEST, LINES_PER_POSITION = 20, 1500  # a strategy that runs more lines is tried less often
# Positions on which a class's first instance is checked, each of its others, and its repeatability.
FIRST, OTHERS, REPEATED = 600, 200, 150
OFTEN = 0.2  # of the decisions, to be worth a note when compiled code leaves them to Python
DIFFERS = "its compiled form chooses differently. That is a fault of unolab's: please report it"

log = logging.getLogger(__name__)


class Position(ManualGame):
    @cached_property
    def seen(self) -> View:
        return self.view()


def checked_lineup(
    entrants: Mapping[str, Strategy], rules: Rules, players: int, interpret: bool = False
) -> Lineup:
    """Every instance that is not built in is tried on positions of this table.

    A class whose compiled form differs is interpreted. Other processes take that over.
    """
    users: dict[type[Strategy], list[int]] = {}
    for index, (name, strategy) in enumerate(entrants.items()):
        if why := misfit(strategy, players, rules.multiples):
            raise StrategyError(f"{name}: {why}")
        if not is_built_in(type(strategy)):
            users.setdefault(type(strategy), []).append(index)
    for kind in users:
        check_purity(kind)
    lineup = Lineup(entrants, [n for n in entrants if interpret and type(entrants[n]) in users])
    for name, reads in zip(entrants, lineup.deciders[:, READS_HISTORY], strict=True):
        if reads == Reads.SURELY and not rules.keeps_history:
            raise StrategyError(f"{name} reads view.history, but {HISTORY_LIMIT}")
    if users:
        movers = [index for index, name in enumerate(entrants) if name not in lineup.interpreted]
        positions = positions_at(rules, players, lineup.deciders, movers, FIRST)
        lineup.interpreter.pass_on_interrupt()
        for members in users.values():
            _check_class(lineup, members, positions)
    return lineup


def agrees(lineup: Lineup, index: int, positions: Sequence[Position]) -> bool:
    """Whether a compiled strategy chooses, and fails, exactly where Python does."""
    name, strategy, doubts = lineup.names[index], lineup.strategies[index], 0
    for position in positions:
        before = lineup.interpreter.decisions
        compiled = preference(lineup.deciders, index, position.table)
        lineup.interpreter.pass_on_interrupt()
        if compiled != choice(name, strategy, position):
            return False
        doubts += bool(compiled) and lineup.interpreter.decisions > before
    if doubts > OFTEN * len(positions):
        _note_doubts(place_of(type(strategy)))
    return True


def positions_at(
    rules: Rules, players: int, deciders: Deciders, movers: list[int], most: int
) -> list[Position]:
    """Ordered so that any first few have late turns, large hands and each kind of decision."""
    tables = sample_positions(rules, players, deciders, movers, max(most, DECISIONS_SEEN))
    held = tables["hands"]["cards"]["size"][np.arange(len(tables)), tables["mover"]]
    mixed = np.random.default_rng(0).permutation(len(tables))
    extremes = (-tables["turn"], -held, held, tables["stock_size"], -tables["scores"].max(axis=1))
    rankings: list[Any] = [
        range(len(tables))[-1:],  # where a strategy failed, if one did
        *(mixed[np.argsort(extreme[mixed], kind="stable")] for extreme in extremes),
        *(mixed[tables["decision"][mixed] == kind] for kind in Decision),
        *np.array_split(mixed, 4),
    ]
    rows = zip_longest(*(ranking[:most] for ranking in rankings))
    chosen = dict.fromkeys(int(index) for row in rows for index in row if index is not None)
    return [Position(tables[index]) for index in list(chosen)[:most]]


def affordable(name: str, strategy: Strategy, positions: Sequence[Position]) -> int:
    """How many of these positions to try, by the lines of Python that the first few take."""
    lines, first = 0, positions[:5]

    def count(*_: Any) -> Any:
        nonlocal lines
        lines += 1
        return count

    for position in first:  # whatever is loaded or cached on first use does not count
        choice(name, strategy, position)
    tracer = sys.gettrace()
    sys.settrace(count)
    try:
        for position in first:
            choice(name, strategy, position)
    finally:
        sys.settrace(tracer)
    share = LINES_PER_POSITION * len(first) / max(lines, 1)
    return max(FEWEST, int(len(positions) * min(1, share)))


def choice(name: str, strategy: Strategy, position: Position) -> int:
    """The best options according to Python, or FAILED."""
    try:
        return int(watched(name, strategy, position.seen, position.option_mask))
    except (Exception, SystemExit):
        return FAILED


def answers(name: str, strategy: Strategy, position: Position) -> Deliberation | StrategyError:
    try:
        return deliberate(name, strategy, position.seen, position.option_mask)
    except StrategyError as error:
        return error


def repeats_itself(name: str, strategy: Strategy, positions: Sequence[Position]) -> bool:
    """Whether the same positions, met again in reverse order, get the same answers."""

    def said(position: Position) -> object:
        found = answers(name, strategy, position)
        return str(found) if isinstance(found, StrategyError) else found

    return list(map(said, positions)) == list(map(said, reversed(positions)))[::-1]


def _check_class(lineup: Lineup, members: list[int], positions: list[Position]) -> None:
    name, strategy = lineup.names[members[0]], lineup.strategies[members[0]]
    place, tried = place_of(type(strategy)), positions[: affordable(name, strategy, positions)]
    if not repeats_itself(name, strategy, tried[:REPEATED]):
        raise StrategyError(
            f"{place} answered the same position in two ways, so it keeps state or has hidden "
            "randomness. Use view.history for memory, and view.random for mixed play"
        )
    fewer = tried[: max(FEWEST, len(tried) * OTHERS // FIRST)]
    compiled = [index for index in members if lineup.names[index] not in lineup.interpreted]
    if not all(agrees(lineup, i, tried if i == compiled[0] else fewer) for i in compiled):
        lineup.interpret(members, f"{place}: {DIFFERS}")


@lru_cache(maxsize=16)
def _note_doubts(place: str) -> None:
    log.info(
        f"{place} is compiled, but leaves many decisions to Python, which is slower. A caught "
        "exception does that, as do deep recursion, integers past 64 bits and very long lists."
    )
