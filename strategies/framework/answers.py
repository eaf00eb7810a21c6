"""Watching a strategy decide in plain Python: what it answered, and where it went wrong."""

import math
import sys
import traceback
from collections.abc import Callable
from numbers import Real
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from unolab.engine.errors import brief
from unolab.engine.observation.view import View
from unolab.strategies.framework.base import Strategy, StrategyError
from unolab.strategies.framework.policy import best_options
from unolab.strategies.framework.source import is_library_file
from unolab.strategies.framework.watchdog import watched


class Answer(NamedTuple):
    method: str
    about: Any  # the card, color or seat; None for bluffs and challenges
    value: float


class Deliberation(NamedTuple):
    best: int  # a mask of options
    answers: list[Answer]


def deliberate(name: str, strategy: Strategy, view: View, options: int) -> Deliberation:
    """Raises StrategyError, with the user's own file and line, if an answer is no good."""
    witness: Any = _Witness(name, strategy)
    return Deliberation(watched(name, best_options, witness, view, options), witness.answers)


def describe_exception(
    name: str, method: Callable[..., Any], error: BaseException
) -> StrategyError:
    own_file = method.__code__.co_filename
    place = f"{own_file}, line {method.__code__.co_firstlineno}"
    for frame in traceback.extract_tb(error.__traceback__):
        if frame.filename == own_file or not is_library_file(frame.filename):
            place = f"{frame.filename}, line {frame.lineno}"
    return StrategyError(f"{name} raised {type(error).__name__} at {place}: {error}")


class _Witness:
    """Stands in for a strategy, and notes each answer."""

    def __init__(self, name: str, strategy: Strategy) -> None:
        self.name, self.strategy = name, strategy
        self.answers: list[Answer] = []

    def __getattr__(self, method_name: str) -> Callable[..., Any]:
        method = getattr(self.strategy, method_name)

        def ask(view: View, *about: Any) -> Any:
            try:
                value = method(view, *about)
            except (Exception, SystemExit) as error:
                raise describe_exception(self.name, method, error) from error
            if not isinstance(value, Real | np.bool_) or not math.isfinite(value):
                wanted = "a finite number" if method_name.startswith("score") else "True or False"
                place = _return_place(method, view, *about)
                raise StrategyError(
                    f"{self.name} returned {brief(value)} at {place}: "
                    f"{method_name} must return {wanted}"
                )
            self.answers.append(Answer(method_name, about[0] if about else None, float(value)))
            return value

        return ask


def _return_place(method: Callable[..., Any], *arguments: Any) -> str:
    code = method.__code__
    line = code.co_firstlineno

    def note_return(frame: FrameType, event: str, _: object) -> None:
        nonlocal line
        if event == "return" and frame.f_code is code:
            line = frame.f_lineno

    before = sys.getprofile()
    sys.setprofile(note_return)
    try:
        method(*arguments)
    finally:
        sys.setprofile(before)
    return f"{code.co_filename}, line {line}"
