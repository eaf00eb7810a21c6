"""The lineup: the strategies of a run, compiled where possible and ready for the drivers.

A *driver* is one of the engine's loops that play games. It knows a strategy only as a row of
`Lineup.deciders`, which has the address of a function to call (see `engine/drivers/deciders.py`).
The lineup owns the memory behind those addresses, and turns a failure in play back into a message.
It is pickled as its strategies, and each worker that gets it loads the compiled code for itself.

A *wrapper* leaves its decisions to other strategies, its *members* (see `wrappers.py`). Those get
rows too, which `row_deciders` has after the ones that the drivers see. They go by the wrapper's
name, so whatever is noted or reported of a member is said of the strategy that the user has listed.
"""

import contextlib
import logging
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from unolab.engine.drivers.deciders import (
    COLUMNS,
    DECIDER,
    IS_BOT,
    PARAMETERS,
    READS,
    Deciders,
    DecisionFailed,
    Reads,
)
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.errors import require_range
from unolab.strategies.framework import shipping
from unolab.strategies.framework.base import Failure, Strategy, StrategyError, is_indifferent
from unolab.strategies.framework.bot import BotFactory, is_repeatable
from unolab.strategies.framework.compiler.calls import NotCompilable
from unolab.strategies.framework.compiler.decider import compile_decider
from unolab.strategies.framework.compiler.parameters import Layout, layout_of
from unolab.strategies.framework.deliberation import deliberate, describe_exception
from unolab.strategies.framework.interpreter import Interpreter, decision_lock
from unolab.strategies.framework.introspection import is_built_in
from unolab.strategies.framework.reach import reach
from unolab.strategies.framework.source import place_of
from unolab.strategies.framework.wrappers import Wrapper, decider_address, delegates

DEBUGGED = "it calls breakpoint()"  # This is one of the reasons to interpret a strategy.
MAX_ROWS = 5000

Row = tuple[str, Strategy]

log = logging.getLogger(__name__)


def rows_of(entrants: Mapping[str, Strategy]) -> list[Row]:
    """Return the entrants, followed by the `delegates` of each wrapper under that one's name."""
    rows = list(entrants.items())
    for name, strategy in entrants.items():
        if isinstance(strategy, Wrapper):
            rows += [(name, each) for each in delegates(strategy)[0]]
            require_range("the number of strategies and their members", len(rows), 1, MAX_ROWS)
    return rows


class Lineup:
    """Some named strategies, numbered in the order given. Those in `interpret` are not compiled.

    Of a wrapper in `interpret`, the built-in members are compiled all the same.

    This does not check them. A run gets its lineup from `checks.contract.checked_lineup`.
    """

    def __init__(self, entrants: Mapping[str, Strategy], interpret: Collection[str] = ()) -> None:
        self.names, self.strategies = list(entrants), list(entrants.values())
        self.interpreted: dict[str, str] = {}  # This says why, for each name that is not compiled.
        # These names may play a deal differently the second time, because they say so or because
        # the checks have found it. No sample of their play is compared with a stored one.
        self.unrepeatable: set[str] = set()
        self.rows = rows_of(entrants)
        self.row_deciders: Deciders = np.zeros((len(self.rows), COLUMNS), np.int64)
        self.deciders = self.row_deciders[: len(entrants)]
        self.interpreter = Interpreter(self.rows)
        self._wrappers: dict[int, Any] = {}  # This has each wrapper's parameters, by its row.
        self._records: list[np.ndarray[Any, Any]] = []  # The deciders point into these.
        # Instances with the same layout, which is a class with the types of its parameters, are
        # compiled together.
        groups: dict[object, tuple[Layout, list[int]]] = {}
        for index, (name, strategy) in enumerate(self.rows):
            if isinstance(strategy, Wrapper):
                self._wrappers[index] = delegates(strategy)[1]
            elif not is_repeatable(strategy):
                self.cannot_repeat([index], "it has repeatable = False")
            elif isinstance(strategy, BotFactory):
                self.interpret([index], "a Bot is never compiled")
            elif name in interpret and (index < len(entrants) or not is_built_in(type(strategy))):
                self.interpret([index], "as asked")
            else:
                layout = layout_of(strategy)
                groups.setdefault(layout.key, (layout, []))[1].append(index)
        for layout, members in groups.values():
            self._compile(members, layout)
        self.link()

    def link(self) -> None:
        """Point each wrapper at its members' deciders. Call it again if any of those changes."""
        first = len(self.names)
        for index, records in self._wrappers.items():
            theirs = self.row_deciders[first : first + len(records)]
            first += len(records)
            records["decider"], records["parameters"] = theirs[:, DECIDER], theirs[:, PARAMETERS]
            reads, is_bot = np.bitwise_or.reduce(theirs)[[READS, IS_BOT]]
            self.deciders[index] = decider_address(), records.ctypes.data, reads, False, is_bot

    def interpret(self, members: list[int], why: str) -> None:
        """Have the strategies with these numbers played by the interpreter."""
        for index in members:
            name, strategy = self.rows[index]
            self.interpreted[name], is_bot = why, isinstance(strategy, BotFactory)
            self.row_deciders[index] = self.interpreter.address, index, Reads.PERHAPS, False, is_bot

    def cannot_repeat(self, members: list[int], why: str) -> None:
        """Note that these strategies are not to play any deal twice, and have them interpreted."""
        self.unrepeatable.update(self.rows[index][0] for index in members)
        self.interpret(members, why)

    @property
    def is_debugged(self) -> bool:
        """Whether a strategy may stop at a debugger's prompt."""
        return DEBUGGED in self.interpreted.values()

    @property
    def allows_dry_runs(self) -> bool:
        """Whether the strategies may play deals that do not count, such as those of a pilot."""
        return not self.is_debugged and self.is_repeatable

    @property
    def is_repeatable(self) -> bool:
        """Whether no bot declares `repeatable = False`. `unrepeatable` may still have names."""
        return all(is_repeatable(strategy) for _, strategy in self.rows)

    def locked(self) -> contextlib.AbstractContextManager[None]:
        """Return a block that holds the decision lock, if any strategy is interpreted."""
        return decision_lock() if self.interpreted else contextlib.nullcontext()

    @contextlib.contextmanager
    def playing(self) -> Iterator[Deciders]:
        """Give the deciders for a call of a driver, and explain a strategy's failure in it."""
        try:
            with self.locked():
                yield self.deciders
        except DecisionFailed as failure:
            raise self.explain(failure) from None

    def explain(self, failure: DecisionFailed) -> StrategyError:
        """Return the error for a failure, from the exception that the interpreter has kept.

        Compiled code leaves each failing decision to the interpreter, so that knows who failed. A
        pure strategy is asked again, in the careful way that can tell what is wrong with an answer.
        """
        self.interpreter.pass_on_interrupt()
        game, culprit = ManualGame(failure.table), self.interpreter.failed.index
        name, strategy = self.rows[culprit]
        error = describe_exception(name, strategy, self.interpreter.failed.error)
        if not isinstance(strategy, BotFactory) and name not in self.unrepeatable:
            try:
                deliberate(name, strategy, game.view(), game.option_mask)
            except StrategyError as found:
                error = found
        if failure.rules:
            # A replay needs one strategy in each seat, and in the shared tree a seat may have
            # several. Any of those will do for the other seats.
            suspects = failure.seating[game.mover]
            seating = [culprit if side == suspects else side[0] for side in failure.seating]
            names = tuple(self.rows[index][0] for index in seating)
            error.failure = Failure(names, game.fields.deal, game.fields.seed, failure.rules)
        return error

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (self._parcel,)

    @cached_property
    def _parcel(self) -> bytes:
        entrants = dict(zip(self.names, self.strategies, strict=True))
        return shipping.pack((entrants, set(self.interpreted)))

    def _compile(self, members: list[int], layout: Layout) -> None:
        """Compile the strategies that share a layout, or else have them interpreted."""
        try:
            decider = compile_decider(layout)
        except NotCompilable as reason:
            # A refusal outside the user's code, as of what a method returns, has no line yet.
            where = "" if ", line " in str(reason) else f"{place_of(layout.kind)}: "
            self.interpret(members, f"{where}{reason}")
            return
        except Exception as error:  # Python can still play it.
            self.interpret(members, f"the compiler failed with {error!r}: please report that")
            return
        strategies, reads = [self.rows[index][1] for index in members], decider.reads
        # Compiled code may leave a decision to Python, which could then read the history on a path
        # that was never translated. So look for those words anywhere in the user's code.
        if not is_built_in(layout.kind):
            for word in reach(layout.kind, strategies).words & {"history", "received"}:
                reads |= Reads[word.upper()]
        self._records.append(records := layout.pack(strategies, members, self.interpreter.address))
        for place, member in enumerate(members):
            parameters = records.ctypes.data + place * records.itemsize
            indifferent = is_indifferent(strategies[place])
            self.row_deciders[member] = decider.address, parameters, reads, indifferent, False


@lru_cache(maxsize=4)
def _rebuild(parcel: bytes) -> Lineup:
    """Make the lineup again in a worker, once for all the chunks that it is sent with."""
    entrants, interpret = shipping.unpack(parcel)
    lineup = Lineup(entrants, interpret)
    for name in lineup.interpreted.keys() - interpret:
        log.warning(f"A worker interprets {name} ({lineup.interpreted[name]}).")
    return lineup
