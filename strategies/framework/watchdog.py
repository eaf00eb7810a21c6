"""Names a strategy whose decision does not return. Compiled code hands such a one to Python.

It looks at the threads' stacks once a second, so a decision pays nothing for it.
"""

import logging
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from functools import cache
from types import CodeType, FrameType
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

PATIENCE = 30  # seconds

log = logging.getLogger(__name__)
_watched: set[CodeType] = set()


def watched(function: Function) -> Function:
    """Marks a function that makes one decision, of the strategy in its variable `name`."""
    _watched.add(function.__code__)
    return function


@cache
def start_watching() -> None:
    threading.Thread(target=_watch, daemon=True).start()


def _watch() -> None:
    seconds: dict[FrameType, int] = {}
    named = set()
    while True:
        time.sleep(1)
        seconds = {frame: seconds.get(frame, -1) + 1 for frame in _decisions()}
        for frame in (frame for frame, age in seconds.items() if age == PATIENCE):
            if (name := frame.f_locals["name"]) not in named:
                named.add(name)
                log.warning(
                    f"{name} has been at one decision for {PATIENCE} s, and may be in an endless "
                    "loop. Ctrl-C ends the run."
                )


def _decisions() -> Iterator[FrameType]:
    for top in sys._current_frames().values():
        yield from (frame for frame, _ in traceback.walk_stack(top) if frame.f_code in _watched)
