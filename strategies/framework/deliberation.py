"""The slow and careful way to ask a strategy, for replays, checks and error messages.

`deliberate` makes one decision as `interpreter.py` does in play, but puts a *witness* between the
game and the strategy, which notes and checks every answer. `describe_exception` finds the user's
line in a traceback.
"""

import ctypes
import math
import sys
from collections.abc import Callable
from numbers import Real
from traceback import walk_tb
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from unolab.engine.cards import CARDS, Card
from unolab.engine.errors import InputError, brief
from unolab.engine.observation.view import View
from unolab.strategies.framework.base import Strategy, StrategyError
from unolab.strategies.framework.bot import BotFactory
from unolab.strategies.framework.choosing import keep_best
from unolab.strategies.framework.interpreter import decide_in_python
from unolab.strategies.framework.introspection import Owner, home_of, is_built_in, owner_of
from unolab.strategies.framework.program import ProgramError
from unolab.strategies.framework.reach import methods_of
from unolab.strategies.framework.wrappers import delegate_at


def pass_on_quit(error: BaseException) -> None:
    """Raise KeyboardInterrupt if an error is the debugger's answer to `q`."""
    if any(home_of(frame)[0] in ("bdb", "pdb") for frame, _ in walk_tb(error.__traceback__)):
        raise KeyboardInterrupt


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
        return Deliberation(
            decide_in_python(name, strategy, view, options, witness), witness.answers
        )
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
        if not isinstance(strategy, BotFactory):
            getattr(strategy, method)(*arguments)
    finally:
        sys.setprofile(before)
    return f"{code.co_filename}, line {line}"
