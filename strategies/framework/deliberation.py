"""The slow and careful way to ask a strategy, for replays, checks and error messages.

`deliberate` makes one decision as `interpreter.py` does in play, but puts a *witness* between the
game and the strategy, which notes every answer. If the decision then fails outside the strategy's
own code, the latest answer was at fault. `describe_exception` finds the user's line in a traceback.
"""

import ctypes
import sys
from functools import partial
from traceback import walk_tb
from types import FrameType
from typing import Any, NamedTuple

from unolab.engine.cards import CARDS, Card
from unolab.engine.errors import InputError, brief
from unolab.engine.observation.view import View
from unolab.strategies.framework.base import Strategy, StrategyError
from unolab.strategies.framework.bot import BotFactory
from unolab.strategies.framework.choosing import keep_best
from unolab.strategies.framework.interpreter import decide_in_python
from unolab.strategies.framework.introspection import home_of, is_built_in
from unolab.strategies.framework.plain_function import played_by
from unolab.strategies.framework.program import ProgramError
from unolab.strategies.framework.reach import methods_of, own_code
from unolab.strategies.framework.source import place_of
from unolab.strategies.framework.wrappers import delegate_at

SCORE = "a finite number or a tuple of finite numbers: a tuple for every option, or for none"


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
    witness = _Witness()
    try:
        best = decide_in_python(name, strategy, view, options, witness)
    except (Exception, SystemExit) as error:
        if witness.answered:
            raise _describe_answer(name, strategy, *witness.answered) from None
        raise describe_exception(name, strategy, error) from error
    return Deliberation(best, witness.answers)


def describe_exception(name: str, strategy: Strategy, error: BaseException) -> StrategyError:
    """Return an error that gives the last of the user's lines in an exception's traceback."""
    pass_on_quit(error)
    kind = type(strategy)
    if isinstance(error, InputError if is_built_in(kind) else ProgramError):
        return StrategyError(f"{name}: {error}")
    place, is_own = f"in {place_of(kind)}", own_code(played_by(kind))
    for frame, line in walk_tb(error.__traceback__):
        if is_own(frame):
            place = f"at {frame.f_code.co_filename}, line {line}"
        elif frame.f_code is keep_best.__code__:  # A score could not be ranked.
            score = brief(frame.f_locals["score"])
            return StrategyError(f"{name} returned {score} {place}: it must return {SCORE}")
    return StrategyError(f"{name} raised {type(error).__name__} {place}: {error}")


class _Witness:
    """Stands in for a strategy in `best_options`, passing each call on and noting its answer."""

    asked: Any  # This is the strategy itself, or the bot that was made from it.
    # This has the latest call's method, value and arguments, once it returns.
    answered: tuple[Any, ...] = ()

    def __init__(self) -> None:
        self.answers: list[Answer] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self.asked, name) if name.startswith("_") else partial(self._ask, name)

    def _ask(self, method: str, view: View, *about: Any) -> Any:
        """Call one of the strategy's methods, and note its answer."""
        self.answered = ()
        value = getattr(self.asked, method)(view, *about)
        if method.startswith("wants_"):
            value = bool(value)
        self.answered = method, value, view, *about
        if method == "score_options":
            for place, option in enumerate(*about):
                self.answers.append(Answer(method, option, _as_floats(value[place])))
        else:
            noted = value if method == "choose_card" else _as_floats(value)
            self.answers.append(Answer(method, about[0] if about else None, noted))
        return value


def _describe_answer(
    name: str, strategy: Strategy, method: str, value: Any, view: View, *about: Any
) -> StrategyError:
    """Return the error for a value that a method should not have returned."""
    wanted = SCORE
    if method == "choose_card":
        wanted = f"one of view.playable ({', '.join(map(str, view.playable))})"
    elif method == "score_options":
        wanted = f"a list with a score for each of the {len(*about)} options. A score is {SCORE}"
    place = _return_place(strategy, method, view, *about)
    shown = str(value) if isinstance(value, Card) and value in CARDS else brief(value)
    return StrategyError(f"{name} returned {shown} at {place}: {method} must return {wanted}")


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
