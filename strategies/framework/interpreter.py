"""Runs strategies as plain Python: in play, and to find out what they answered or what went wrong.

`Interpreter` is the decider for a class that does not compile, and for each decision in which
compiled code cannot be sure of Python's answer. A *decider* is the function by which the engine's
loops ask a strategy for its best options (see `engine/drivers/deciders.py`).

`deliberate` is the slow and careful way to ask: it notes and checks every answer, for replays,
checks and error messages. Both go through `watched`, which seeds the global generators, finds a
seat's bot, and names a strategy whose decision never returns. The generators are shared, so a
thread decides only while it *has the floor*. It takes that for a whole call of a driver if some
strategy is interpreted, and otherwise for one decision. Python's own lock would allow little more.
"""

import contextlib
import ctypes
import logging
import math
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from numbers import Real
from threading import get_ident
from traceback import walk_tb
from types import FrameType
from typing import Any, NamedTuple
from weakref import WeakSet

import numpy as np

from unolab.engine.cards import CARDS, Card
from unolab.engine.errors import InputError, brief
from unolab.engine.observation.snapshot import snapshot_at
from unolab.engine.observation.view import TableView, View
from unolab.strategies.framework.base import Strategy, StrategyError
from unolab.strategies.framework.bot import Recipe, bot_at
from unolab.strategies.framework.chance import borrowed_generators, has_drawn, seed_generators
from unolab.strategies.framework.choosing import best_options, keep_best
from unolab.strategies.framework.introspection import Owner, home_of, is_built_in, owner_of
from unolab.strategies.framework.program import ProgramError
from unolab.strategies.framework.reach import methods_of
from unolab.strategies.framework.wrappers import delegate_at

DECIDER = ctypes.CFUNCTYPE(None, ctypes.POINTER(ctypes.c_int64), *[ctypes.c_int64] * 4)
PATIENCE = 30  # A warning is logged once a decision has taken this many seconds.

log = logging.getLogger(__name__)
# Each of these is called with a strategy's name and its view as a decision starts, and with None in
# place of the view as it ends. A competition times decisions in this way.
OBSERVERS: list[Callable[[str, View | None], None]] = []
unwatched: set[str] = set()  # The names of the strategies that get no such warning, or no more.
always_seeded: set[str] = set()  # The names of those that are not first tried without a seed.
_floor = threading.RLock()
_holder: int | None = None  # This is the thread that has the floor.
_depth = 0  # It took the floor within so many decisions. One that is nested deeper takes it again.
# This has the strategy's name and the seconds so far, for the running decision and any that are
# nested in it. Looking at the other threads' stacks instead can crash Python 3.11.
_deciding: list[list[Any]] = []
_halted: WeakSet[threading.Thread] = WeakSet()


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
        self.rows = rows
        self.failed = _Failed()
        self.decisions = 0
        self._callback = DECIDER(self._decide)
        self.address = ctypes.cast(self._callback, ctypes.c_void_p).value or 0

    def pass_on_interrupt(self) -> None:
        """Raise a Ctrl-C that landed in the callback, which could not raise it itself."""
        if isinstance(self.failed.error, KeyboardInterrupt):
            del self.failed.error
            raise KeyboardInterrupt

    def _decide(self, best: Any, _: int, address: int, index: int, alike: int) -> None:
        """Write the mask of the best options to `best`, for the table at `address`."""
        try:
            self.decisions += 1
            view = TableView(table := snapshot_at(address))
            name, strategy = self.rows[index]
            best[0] = watched(name, strategy, view, table.options)
        except BaseException as error:
            self.failed.error, self.failed.index = error, index


def watched(
    name: str, strategy: Strategy, view: View, options: int, witness: "_Witness | None" = None
) -> int:
    """Return `best_options`, and log a warning with this name if that takes very long.

    All of a user's Python that runs in play is called from here. Seeding takes a fifth as long as
    a simple decision. So a pure strategy is asked without it, and asked again if it turns out to
    have drawn. A bot may not be asked twice, and is always seeded.
    """
    if _holder != get_ident() or _depth != len(_deciding):
        with having_the_floor():
            return watched(name, strategy, view, options, witness)
    _deciding.append([name, 0])
    try:
        for observe in OBSERVERS:
            observe(name, view)
        asked: Any = strategy
        is_bot = isinstance(asked, Recipe)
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
def having_the_floor() -> Iterator[None]:
    """Wait until no other thread is deciding, and keep them from it while the block lasts."""
    global _holder, _depth
    _start_watching()
    with _floor:
        if threading.current_thread() in _halted:
            raise KeyboardInterrupt
        outer = _holder, _depth
        _holder, _depth = get_ident(), len(_deciding)
        try:
            with borrowed_generators():
                yield
        finally:
            _holder, _depth = outer


def has_the_floor() -> bool:
    """Return whether this thread has the floor, so that no other one could make a decision."""
    return _holder == get_ident()


def halt(threads: Collection[threading.Thread]) -> None:
    """Interrupt the decision that one of these threads is making, and all their later ones.

    Otherwise they would play on after their run has ended. One in an endless loop would even keep
    the floor from every later run.
    """
    global _holder
    _halted.update(threads)
    if (holder := _holder) and holder in [each.ident for each in threads]:
        _holder = None  # It must now ask for the floor at its next decision.
        if _deciding:
            interrupt = ctypes.py_object(KeyboardInterrupt)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(holder), interrupt)
        if _floor.acquire(timeout=1):  # By then it has put the caller's generators back.
            _floor.release()


def pass_on_quit(error: BaseException) -> None:
    """Raise KeyboardInterrupt if an error is the debugger's answer to `q`."""
    if any(home_of(frame)[0] in ("bdb", "pdb") for frame, _ in walk_tb(error.__traceback__)):
        raise KeyboardInterrupt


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
            if seconds == PATIENCE and name not in unwatched:
                unwatched.add(name)
                log.warning(
                    f"{name} has been at one decision for {PATIENCE} s, and may be in an endless "
                    "loop. Ctrl-C ends the run."
                )


class Answer(NamedTuple):
    """What one call of a strategy's method gave."""

    method: str
    about: Any  # This is the card, color, seat or option that was asked about, if there was one.
    value: Any  # This is a float, a tuple of floats, or the card from `choose_card`.


class Deliberation(NamedTuple):
    """The mask of a strategy's best options at one decision, and the answers that led to it."""

    best: int
    answers: list[Answer]


def deliberate(name: str, strategy: Strategy, view: View, options: int) -> Deliberation:
    """Make one decision, and note each answer. A bad one raises StrategyError with its line."""
    strategy = delegate_at(ctypes.addressof(view._table), strategy)
    witness = _Witness(name, strategy)
    try:
        return Deliberation(watched(name, strategy, view, options, witness), witness.answers)
    except (Exception, SystemExit) as error:
        if witness.asked is not None:
            raise
        raise describe_exception(name, strategy, error) from error  # A bot could not be made.


def describe_exception(
    name: str, strategy: Strategy, error: BaseException, method: str = "choose_card"
) -> StrategyError:
    """Return an error that gives the last of the user's lines in an exception's traceback."""
    pass_on_quit(error)
    is_ours = is_built_in(type(strategy)) or isinstance(error, ProgramError)
    if is_ours and isinstance(error, InputError):
        return StrategyError(f"{name}: {error}")
    methods = methods_of(type(strategy))
    code = methods.get(method, methods["score_card"]).__code__
    own_file, place = code.co_filename, f"{code.co_filename}, line {code.co_firstlineno}"
    for frame, line in walk_tb(error.__traceback__):
        if frame.f_code.co_filename == own_file or owner_of(frame) is Owner.USER:
            place = f"{frame.f_code.co_filename}, line {line}"
        elif frame.f_code is keep_best.__code__:  # A score could not be ranked.
            wanted = "all scores must be finite numbers, or all be tuples of those"
            score = brief(frame.f_locals["score"])
            return StrategyError(f"{name} returned {score} from the method at {place}: {wanted}")
    return StrategyError(f"{name} raised {type(error).__name__} at {place}: {error}")


class _Witness:
    """Stands in for a strategy in `best_options`, passing each call on and checking its answer."""

    def __init__(self, name: str, strategy: Strategy) -> None:
        self.name, self.strategy = name, strategy
        self.asked: Any = None  # This is the strategy itself, or the bot that was made from it.
        self.answers: list[Answer] = []

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.asked, name)
        return found if name.startswith("_") else lambda *given: self._ask(name, found, *given)

    def _ask(self, method: str, bound: Callable[..., Any], view: View, *about: Any) -> Any:
        """Call one of the strategy's methods, and check and note its answer."""
        try:
            value = bound(view, *about)
            if method.startswith("wants_"):
                value = bool(value)
        except (Exception, SystemExit) as error:
            raise describe_exception(self.name, self.strategy, error, method) from error
        if wanted := self._wanted(method, view, value, *about):
            place = _return_place(self.strategy, method, view, *about)
            shown = str(value) if isinstance(value, Card) and value in CARDS else brief(value)
            raise StrategyError(
                f"{self.name} returned {shown} at {place}: {method} must return {wanted}"
            )
        if method == "score_options":
            scored = zip(about[0], value, strict=True)
            self.answers += [Answer(method, each, _as_floats(score)) for each, score in scored]
        else:
            noted = value if method == "choose_card" else _as_floats(value)
            self.answers.append(Answer(method, about[0] if about else None, noted))
        return value

    def _wanted(self, method: str, view: View, value: Any, *about: Any) -> str | None:
        """Return what an answer should have been, or None if it is good."""
        if method == "choose_card":
            if isinstance(value, Card) and value in view.playable:
                return None
            return f"one of view.playable ({', '.join(map(str, view.playable))})"
        if method != "score_options":
            before = [answer.value for answer in self.answers if answer.method == method]
            return _wanted_of_scores([*before[:1], value])
        is_listed = isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1
        if not is_listed or len(value) != len(about[0]):
            return f"a list with a score for each of the {len(about[0])} options"
        wanted = _wanted_of_scores(value)
        return wanted and f"as each score {wanted}"


def _wanted_of_scores(scores: Any) -> str | None:
    """Return what the scores of one decision should have been, if they cannot be ranked."""
    for score in scores:
        numbers = score if isinstance(score, tuple) else [score]
        if not all(isinstance(each, Real | np.bool_) and math.isfinite(each) for each in numbers):
            return "a finite number, or a tuple of finite numbers"
        if isinstance(score, tuple) != isinstance(scores[0], tuple):
            return "a tuple for every option, or for none"
    return None


def _as_floats(value: Any) -> float | tuple[float, ...]:
    return tuple(map(float, value)) if isinstance(value, tuple) else float(value)


def _return_place(strategy: Strategy, method: str, *arguments: Any) -> str:
    """Call a method again under a profiler, to find the file and the line at which it returns.

    A bot must not be asked twice, so it is given the line at which the method starts.
    """
    code = methods_of(type(strategy))[method].__code__
    line = code.co_firstlineno

    def note_return(frame: FrameType, event: str, _: object) -> None:
        nonlocal line
        if event == "return" and frame.f_code is code:
            line = frame.f_lineno

    before = sys.getprofile()
    sys.setprofile(note_return)
    try:
        if not isinstance(strategy, Recipe):
            getattr(strategy, method)(*arguments)
    finally:
        sys.setprofile(before)
    return f"{code.co_filename}, line {line}"
