"""The lineup: the strategies of a run, compiled where possible and ready for the drivers.

A *driver* is one of the engine's loops that play games. It knows a strategy only as a row of
`Lineup.deciders`, which has the address of a function to call (see `engine/drivers/deciders.py`).
The lineup owns the memory behind those addresses, and turns a failure in play back into a message.
It is pickled as its strategies, and each worker that gets it loads the compiled code for itself.
"""

import contextlib
import logging
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from unolab.engine.drivers.deciders import COLUMNS, Deciders, DecisionFailed, Reads
from unolab.engine.drivers.manual import ManualGame
from unolab.strategies.framework import shipping
from unolab.strategies.framework.base import Failure, Strategy, StrategyError, is_indifferent
from unolab.strategies.framework.compiler.calls import NotCompilable
from unolab.strategies.framework.compiler.decider import compile_decider
from unolab.strategies.framework.compiler.parameters import Layout, layout_of
from unolab.strategies.framework.interpreter import Interpreter, deliberate, describe_exception
from unolab.strategies.framework.introspection import is_built_in
from unolab.strategies.framework.reach import reach
from unolab.strategies.framework.source import place_of

log = logging.getLogger(__name__)


class Lineup:
    """Some named strategies, numbered in the order given. Those in `interpret` are not compiled.

    This does not check them. A run gets its lineup from `checks.contract.checked_lineup`.
    """

    def __init__(self, entrants: Mapping[str, Strategy], interpret: Collection[str] = ()) -> None:
        self.names, self.strategies = list(entrants), list(entrants.values())
        self.interpreted: dict[str, str] = {}  # This says why, for each name that is not compiled.
        self.deciders: Deciders = np.zeros((len(self.names), COLUMNS), np.int64)
        self.interpreter = Interpreter(self.names, self.strategies)
        self._records: list[np.ndarray[Any, Any]] = []  # The deciders point into these.
        # Instances with the same layout, which is a class with the types of its parameters, are
        # compiled together.
        groups: dict[object, tuple[Layout, list[int]]] = {}
        for index, (name, strategy) in enumerate(entrants.items()):
            if name in interpret:
                self.interpret([index], "as asked")
            else:
                layout = layout_of(strategy)
                groups.setdefault(layout.key, (layout, []))[1].append(index)
        for layout, members in groups.values():
            self._compile(members, layout)

    def interpret(self, members: list[int], why: str) -> None:
        """Have the strategies with these numbers played by the interpreter."""
        self.interpreted |= {self.names[index]: why for index in members}
        self.deciders[members] = [
            (self.interpreter.address, index, Reads.PERHAPS, False) for index in members
        ]

    @contextlib.contextmanager
    def playing(self) -> Iterator[Deciders]:
        """Give the deciders for a call of a driver, and explain a strategy's failure in it."""
        try:
            yield self.deciders
        except DecisionFailed as failure:
            self.interpreter.pass_on_interrupt()
            raise self._diagnose(failure) from None

    def without_replay(self, failure: DecisionFailed) -> StrategyError:
        """Explain a failure that came after moves or shuffles that no replay could repeat."""
        self.interpreter.pass_on_interrupt()
        return StrategyError(str(self._diagnose(failure)))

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
        strategies, reads = [self.strategies[index] for index in members], decider.reads
        # Compiled code may leave a decision to Python, which could then read the history on a path
        # that was never translated. So look for those words anywhere in the user's code.
        if not is_built_in(layout.kind):
            for word in reach(layout.kind, strategies).words & {"history", "received"}:
                reads |= Reads[word.upper()]
        self._records.append(records := layout.pack(strategies, members, self.interpreter.address))
        for place, member in enumerate(members):
            parameters = records.ctypes.data + place * records.itemsize
            indifferent = is_indifferent(strategies[place])
            self.deciders[member] = decider.address, parameters, reads, indifferent

    def _diagnose(self, failure: DecisionFailed) -> StrategyError:
        """Ask again in plain Python, where the failure has a traceback, and return its error.

        In the shared tree several strategies may sit in the failing seat, so each is asked.
        """
        game = ManualGame(failure.table)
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
            if cause := self.interpreter.error:
                error = describe_exception(name, strategy, cause)
        # A replay needs one strategy in each seat. Any of those on the failing line will do for the
        # other seats.
        seating = [culprit if side == suspects else side[0] for side in failure.seating]
        names = tuple(self.names[index] for index in seating)
        deal, seed = int(failure.table["deal"]), int(failure.table["seed"])
        error.failure = Failure(names, deal, seed, failure.rules)
        return error


@lru_cache(maxsize=4)
def _rebuild(parcel: bytes) -> Lineup:
    """Make the lineup again in a worker, once for all the chunks that it is sent with."""
    entrants, interpret = shipping.unpack(parcel)
    lineup = Lineup(entrants, interpret)
    for name in lineup.interpreted.keys() - interpret:
        log.warning(f"A worker interprets {name} ({lineup.interpreted[name]}).")
    return lineup
