"""Some named strategies, made ready for the drivers: compiled where possible."""

import contextlib
import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from unolab.engine.drivers.manual import Game
from unolab.engine.drivers.roster import DecisionFailed, Roster, preference
from unolab.engine.rules import Rules
from unolab.strategies.framework import audit, shipping
from unolab.strategies.framework.answers import deliberate, describe_exception
from unolab.strategies.framework.base import Failure, Strategy, StrategyError, is_built_in
from unolab.strategies.framework.compiler.decider import NotCompilable, compile_decider
from unolab.strategies.framework.compiler.parameters import Layout, layout_of
from unolab.strategies.framework.interpreter import Interpreter
from unolab.strategies.framework.purity import check_purity
from unolab.strategies.framework.source import place_of

# Positions on which a class's first instance is checked, each of its others, and its repeatability.
FIRST, OTHERS, REPEATED = 600, 200, 150
OFTEN = 0.2  # of the decisions, to be worth a note when compiled code leaves them to Python
DIFFERS = "its compiled form chooses differently. That is a fault of unolab's: please report it"

log = logging.getLogger(__name__)


class Lineup:
    """Strategies are numbered in the order given. Those in `interpret` are not compiled."""

    def __init__(self, entrants: Mapping[str, Strategy], interpret: Collection[str] = ()) -> None:
        self.names, self.strategies = list(entrants), list(entrants.values())
        self.interpreted: dict[str, str] = {}  # name: why it is not compiled
        self.roster: Roster = np.zeros((len(self.names), 2), np.int64)
        self._interpreter = Interpreter(self.names, self.strategies)
        self._records: list[np.ndarray[Any, Any]] = []  # the roster points into these
        self._users: dict[type[Strategy], list[int]] = {}  # the instances that are not built in
        groups: dict[object, tuple[Layout, list[int]]] = {}
        for index, (name, strategy) in enumerate(entrants.items()):
            if not is_built_in(type(strategy)):
                self._users.setdefault(type(strategy), []).append(index)
            if name in interpret:
                self._interpret([index], "as asked")
            else:
                layout = layout_of(strategy)
                groups.setdefault(layout.key, (layout, []))[1].append(index)
        for kind in self._users:
            check_purity(kind)
        for layout, members in groups.values():
            self._compile(members, layout)

    def checked(self, rules: Rules, players: int) -> Self:
        """Try every instance that is not built in on positions of this table.

        A class whose compiled form differs is interpreted. Other processes take that over.
        """
        if not self._users:
            return self
        movers = [index for index, name in enumerate(self.names) if name not in self.interpreted]
        positions = audit.positions_at(rules, players, self.roster, movers, FIRST)
        self._interpreter.pass_on_interrupt()
        for kind, members in self._users.items():
            name, strategy = self.names[members[0]], self.strategies[members[0]]
            tried = positions[: audit.affordable(name, strategy, positions)]
            if not audit.repeats_itself(name, strategy, tried[:REPEATED]):
                raise StrategyError(
                    f"{place_of(kind)} answered the same position in two ways, so it keeps state "
                    "or has hidden randomness. Use the view, and view.random for mixed play"
                )
            fewer = tried[: max(audit.FEWEST, len(tried) * OTHERS // FIRST)]
            compiled = [index for index in members if index in movers]
            if not all(self.agrees(i, tried if i == compiled[0] else fewer) for i in compiled):
                self._interpret(members, f"{place_of(kind)}: {DIFFERS}")
        return self

    def agrees(self, index: int, positions: Sequence[audit.Position]) -> bool:
        """Whether a compiled strategy chooses, and fails, exactly where Python does."""
        name, strategy, doubts = self.names[index], self.strategies[index], 0
        for position in positions:
            before = self._interpreter.decisions
            compiled = preference(self.roster, index, position.table)
            self._interpreter.pass_on_interrupt()
            if compiled != audit.choice(name, strategy, position):
                return False
            doubts += bool(compiled) and self._interpreter.decisions > before
        if doubts > OFTEN * len(positions):
            _note_doubts(place_of(type(strategy)))
        return True

    @contextlib.contextmanager
    def playing(self) -> Iterator[Roster]:
        """Wrap each call to a driver in this, so that a strategy's failure is explained."""
        try:
            yield self.roster
        except DecisionFailed as failure:
            self._interpreter.pass_on_interrupt()
            raise self._diagnose(failure) from None

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (self._parcel,)

    @cached_property
    def _parcel(self) -> bytes:
        entrants = dict(zip(self.names, self.strategies, strict=True))
        return shipping.pack((entrants, set(self.interpreted)), set(map(type, self.strategies)))

    def _compile(self, members: list[int], layout: Layout) -> None:
        try:
            self.roster[members, 0] = compile_decider(layout)
        except NotCompilable as reason:
            self._interpret(members, str(reason))
            return
        strategies = [self.strategies[index] for index in members]
        self._records.append(records := layout.pack(strategies, members, self._interpreter.address))
        self.roster[members, 1] = records.ctypes.data + records.itemsize * np.arange(len(members))

    def _interpret(self, members: list[int], why: str) -> None:
        self.interpreted |= {self.names[index]: why for index in members}
        self.roster[members] = [(self._interpreter.address, index) for index in members]

    def _diagnose(self, failure: DecisionFailed) -> StrategyError:
        """Ask again in plain Python, where the failure has a traceback."""
        game = Game(failure.table)
        suspects = failure.seating[game.mover]
        for culprit in suspects:
            name, strategy = self.names[culprit], self.strategies[culprit]
            try:
                deliberate(name, strategy, game.view(), game.option_mask)
            except StrategyError as found:
                error = found
                break
        else:
            error = StrategyError(f"{name} failed once, but not when it was asked again")
            if cause := self._interpreter.error:
                error = describe_exception(name, strategy.score_card, cause)
        seating = [culprit if side == suspects else side[0] for side in failure.seating]
        names = tuple(self.names[index] for index in seating)
        deal, seed = int(failure.table["deal"]), int(failure.table["seed"])
        error.failure = Failure(names, deal, seed, failure.rules)
        return error


@lru_cache(maxsize=16)
def _note_doubts(place: str) -> None:
    log.info(
        f"{place} is compiled, but leaves many decisions to Python, which is slower. Integers of "
        "more than 64 bits do that, and so do lists of many thousand items."
    )


@lru_cache(maxsize=4)
def _rebuild(parcel: bytes) -> Lineup:
    entrants, interpret = shipping.unpack(parcel)
    lineup = Lineup(entrants, interpret)
    for name in lineup.interpreted.keys() - interpret:
        log.warning(f"A worker interprets {name} ({lineup.interpreted[name]}).")
    return lineup
