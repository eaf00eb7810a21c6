"""A decider that calls back into Python: for what does not compile, and for every doubt."""

import ctypes
from collections.abc import Sequence
from typing import Any

from unolab.engine.observation.snapshot import snapshot_at
from unolab.engine.observation.view import TableView
from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.watchdog import watched

DECIDER = ctypes.CFUNCTYPE(None, ctypes.POINTER(ctypes.c_int64), *[ctypes.c_int64] * 4)


class Interpreter:
    """In place of the address of its parameters, a strategy has its index in `strategies`."""

    def __init__(self, names: Sequence[str], strategies: Sequence[Strategy]) -> None:
        self.names, self.strategies = names, strategies
        self.error: BaseException | None = None
        self.decisions = 0
        self._callback = DECIDER(self._decide)
        self.address = ctypes.cast(self._callback, ctypes.c_void_p).value or 0

    def pass_on_interrupt(self) -> None:
        """On the main thread, Ctrl-C lands in a callback, which cannot raise it."""
        if isinstance(self.error, KeyboardInterrupt):
            self.error = None
            raise KeyboardInterrupt

    def _decide(self, best: Any, _: int, address: int, index: int, alike: int) -> None:
        try:
            self.decisions += 1
            name, strategy, table = self.names[index], self.strategies[index], snapshot_at(address)
            best[0] = watched(name, strategy, TableView(table), table.options)
        except BaseException as error:  # ctypes would only print it
            self.error = error
