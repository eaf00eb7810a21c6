"""Watching a strategy decide in plain Python: what it answered, and where it went wrong."""

import math
import sys
import traceback
from collections.abc import Callable
from numbers import Real
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from unolab.engine.cards import CARDS, Card
from unolab.engine.errors import InputError, brief
from unolab.engine.observation.view import View
from unolab.strategies.framework.base import Strategy, StrategyError
from unolab.strategies.framework.introspection import Owner, is_built_in, owner_of
from unolab.strategies.framework.source import method_units
from unolab.strategies.framework.watchdog import watched


class Answer(NamedTuple):
    method: str
    about: Any  # the card, color or seat; None where the question is about none
    value: Any  # a float, a tuple of floats, or the card from choose_card


class Deliberation(NamedTuple):
    best: int  # a mask of options
    answers: list[Answer]


def deliberate(name: str, strategy: Strategy, view: View, options: int) -> Deliberation:
    """Raises StrategyError, with the user's own file and line, if an answer is no good."""
    witness: Any = _Witness(name, strategy)
    return Deliberation(watched(name, witness, view, options), witness.answers)


def describe_exception(
    name: str, strategy: Strategy, error: BaseException, method: str = ""
) -> StrategyError:
    units = method_units(type(strategy))
    unit = units.get(method or "choose_card", units["score_card"])
    own_file, place = unit.function.__code__.co_filename, unit.place()
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename == own_file or owner_of(frame) is Owner.USER:
            place = f"{frame.f_code.co_filename}, line {line}"
    return StrategyError(f"{name} raised {type(error).__name__} at {place}: {error}")


class _Witness:
    """Stands in for a strategy, and notes each answer."""

    def __init__(self, name: str, strategy: Strategy) -> None:
        self.name, self.strategy = name, strategy
        self._chooses_card_ = strategy._chooses_card_
        self._scores_options_ = strategy._scores_options_
        self._asks_wants_ = strategy._asks_wants_
        self.answers: list[Answer] = []

    def __getattr__(self, method: str) -> Callable[..., Any]:
        def ask(view: View, *about: Any) -> Any:
            try:
                value = getattr(self.strategy, method)(view, *about)
                if method.startswith("wants_"):
                    value = bool(value)
            except (Exception, SystemExit) as error:
                if isinstance(error, InputError) and is_built_in(type(self.strategy)):
                    raise StrategyError(f"{self.name}: {error}") from None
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

        return ask

    def _wanted(self, method: str, view: View, value: Any, *about: Any) -> str | None:
        """What the answer should have been, if it is no good."""
        if method == "choose_card":
            is_card = isinstance(value, Card) and value in view.playable
            return (
                None if is_card else f"one of view.playable ({', '.join(map(str, view.playable))})"
            )
        scores = [answer.value for answer in self.answers if answer.method == method]
        if method != "score_options":
            return _wanted_of_scores([*scores[:1], value])
        is_listed = isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1
        if not is_listed or len(value) != len(about[0]):
            return f"a list with a score for each of the {len(about[0])} options"
        wanted = _wanted_of_scores(value)
        return wanted and f"as each score {wanted}"


def _wanted_of_scores(scores: Any) -> str | None:
    """Return what the scores of one decision should have been, if they cannot be ranked."""
    for score in scores:
        if not all(map(_is_finite, score if isinstance(score, tuple) else [score])):
            return "a finite number, or a tuple of finite numbers"
        if isinstance(score, tuple) != isinstance(scores[0], tuple):
            return "a tuple for every option, or for none"
    return None


def _is_finite(value: object) -> bool:
    return isinstance(value, Real | np.bool_) and math.isfinite(value)


def _as_floats(value: Any) -> float | tuple[float, ...]:
    return tuple(map(float, value)) if isinstance(value, tuple) else float(value)


def _return_place(strategy: Strategy, method: str, *arguments: Any) -> str:
    code = method_units(type(strategy))[method].function.__code__
    line = code.co_firstlineno

    def note_return(frame: FrameType, event: str, _: object) -> None:
        nonlocal line
        if event == "return" and frame.f_code is code:
            line = frame.f_lineno

    before = sys.getprofile()
    sys.setprofile(note_return)
    try:
        getattr(strategy, method)(*arguments)
    finally:
        sys.setprofile(before)
    return f"{code.co_filename}, line {line}"
