"""Runs strategies as plain Python.

`Interpreter` is the decider for a class that does not compile, and for each decision in which
compiled code cannot be sure of Python's answer. A *decider* is the function by which the engine's
loops ask a strategy for its best options (see `engine/drivers/deciders.py`).

Every such decision goes through `decide_in_python`, which seeds the global generators, finds a
seat's bot, and names a strategy whose decision never returns. All threads share those generators,
so a thread decides only while it holds the *decision lock*. It takes that for a whole call of a
driver if some strategy is interpreted, and otherwise for one decision. Little is lost by this,
since the GIL would keep the threads waiting anyway.

Decisions can nest, since a strategy may play games of its own while it decides. Each level takes
the lock again, so that it gets the generators back as it left them.
"""

import contextlib
import ctypes
import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, lru_cache
from threading import get_ident
from typing import Any
from weakref import WeakSet, ref

from unolab.engine.observation.snapshot import Fields, snapshot_at
from unolab.engine.observation.view import TableView, View
from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.bot import BotFactory, bot_at
from unolab.strategies.framework.choosing import best_options
from unolab.strategies.framework.seeding import borrowed_generators, has_drawn, seed_generators

DECIDER = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 4)  # It leaves out the last argument, `alike`.
PATIENCE = 30  # A warning is logged once a decision has taken this many seconds.

log = logging.getLogger(__name__)
# The drivers ask about the same few addresses again and again.
_table_at: Any = lru_cache(Fields.from_address)
_answer_at = lru_cache(ctypes.c_int64.from_address)
# Each of these is called with a strategy's name and its view as a decision starts, and with None in
# place of the view as it ends. A competition times decisions in this way.
OBSERVERS: list[Callable[[str, View | None], None]] = []
may_be_slow: set[str] = set()  # These strategies get no warning of a slow decision, or no more.
always_seeded: set[str] = set()  # These are not first asked without a seed.
_lock = threading.RLock()
_holder: int | None = None  # This is the thread that holds the lock.
_depth = 0  # So many decisions were under way when it last took the lock.
# This has the strategy's name and the seconds so far, for the running decision and any that are
# nested in it. Looking at the other threads' stacks instead can crash Python 3.11.
_deciding: list[list[Any]] = []
_halted: WeakSet[threading.Thread] = WeakSet()  # See `halt`.


class _Failed(threading.local):
    """The latest exception in each thread, and the index of the strategy that raised it."""

    error: BaseException = RuntimeError("it chose no option")
    index = 0


class Interpreter:
    """A decider at `address` that calls back into Python, for any strategy of a lineup.

    Where a compiled decider is given the address of its parameters, this one is given the
    strategy's index. An exception cannot pass through machine code, so it is kept in `failed`, and
    the driver sees only that no option was chosen.
    """

    def __init__(self, rows: Sequence[tuple[str, Strategy]]) -> None:
        self.rows = rows  # These are the lineup's strategies, each with its name.
        self.failed = _Failed()
        self.decisions = 0
        self._callback = DECIDER(self._decide)
        self.address = ctypes.cast(self._callback, ctypes.c_void_p).value or 0

    def pass_on_interrupt(self) -> None:
        """Raise a Ctrl-C that landed in the callback, which could not raise it itself."""
        if isinstance(self.failed.error, KeyboardInterrupt):
            del self.failed.error
            raise KeyboardInterrupt

    def _decide(self, best: int, _: int, address: int, index: int) -> None:
        """Write the mask of the best options to `best`, for the table at `address`.

        The view reads the table itself, since a copy would take as long as a simple strategy does.
        Only a view that someone still holds after the decision, as a bot may, gets a snapshot.
        """
        try:
            self.decisions += 1
            name, strategy = self.rows[index]
            held = ref(view := TableView(table := _table_at(address)))
            try:
                _answer_at(best).value = decide_in_python(name, strategy, view, table.options)
            finally:
                del view
                if kept := held():
                    vars(kept)["_table"] = snapshot_at(address)
        except BaseException as error:
            self.failed.error, self.failed.index = error, index


def decide_in_python(
    name: str, strategy: Strategy, view: View, options: int, witness: Any = None
) -> int:
    """Return `best_options`, and log a warning with this name if that takes very long.

    All of a user's Python that runs in play is called from here. Seeding takes a fifth as long as
    a simple decision. So a pure strategy is asked without it, and asked again if it turns out to
    have drawn. A bot may not be asked twice, and is always seeded.

    A `witness` is asked in the strategy's place. It passes each call on to its attribute `asked`,
    which this function sets.
    """
    if _holder != get_ident() or _depth != len(_deciding):
        with decision_lock():
            return decide_in_python(name, strategy, view, options, witness)
    _deciding.append([name, 0])
    try:
        for observe in OBSERVERS:
            observe(name, view)
        asked: Any = strategy
        is_bot = isinstance(asked, BotFactory)
        if not (is_bot or witness or name in always_seeded):
            try:
                best = best_options(asked, view, options)
                if not has_drawn():
                    return best
            except (Exception, SystemExit):
                if not has_drawn():
                    raise
            always_seeded.add(name)
        seed_generators(view._table)
        if is_bot:
            asked = bot_at(view._table, name, asked)
        if witness:
            witness.asked, asked = asked, witness
        return best_options(asked, view, options)
    finally:
        _deciding.pop()
        for observe in OBSERVERS:
            observe(name, None)


@contextlib.contextmanager
def decision_lock() -> Iterator[None]:
    """Wait until no other thread is deciding, and keep them from it while the block lasts."""
    global _holder, _depth
    _start_watching()
    with _lock:
        if threading.current_thread() in _halted:
            raise KeyboardInterrupt
        outer = _holder, _depth
        _holder, _depth = get_ident(), len(_deciding)
        try:
            with borrowed_generators():
                yield
        finally:
            _holder, _depth = outer


def holds_decision_lock() -> bool:
    """Return whether this thread holds the lock, so that no other one could make a decision."""
    return _holder == get_ident()


def halt(threads: Collection[threading.Thread]) -> None:
    """Interrupt the decision that one of these threads is making, and all their later ones.

    Otherwise they would play on after their run has ended. One in an endless loop would even keep
    the lock from every later run.
    """
    global _holder
    _halted.update(threads)
    if (holder := _holder) and holder in [each.ident for each in threads]:
        _holder = None  # It must now ask for the lock at its next decision.
        if _deciding:
            interrupt = ctypes.py_object(KeyboardInterrupt)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(holder), interrupt)
        if _lock.acquire(timeout=1):  # By then it has put the caller's generators back.
            _lock.release()


@cache
def _start_watching() -> None:
    threading.Thread(target=_watch, daemon=True).start()


def _watch() -> None:
    """Count the seconds of each running decision, and warn once about each slow strategy."""
    while True:
        time.sleep(1)
        for decision in _deciding.copy():
            name, seconds = decision
            decision[1] += 1
            if seconds == PATIENCE and name not in may_be_slow:
                may_be_slow.add(name)
                log.warning(
                    f"{name} has been at one decision for {PATIENCE} s, and may be in an endless "
                    "loop. Ctrl-C ends the run."
                )
