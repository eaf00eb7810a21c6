"""Names a strategy whose decision does not return. Compiled code hands such a one to Python.

Decisions announce themselves: walking other threads' stacks instead can crash Python 3.11.
"""

import logging
import threading
import time
from functools import cache
from threading import get_ident
from typing import Any

from unolab.engine.observation.view import View
from unolab.strategies.framework.choosing import best_options

PATIENCE = 30  # seconds

log = logging.getLogger(__name__)
_deciding: dict[int, list[Any]] = {}  # by thread: who, and for how many seconds


def watched(name: str, strategy: Any, view: View, options: int) -> int:
    """`best_options`, for a strategy of this name."""
    _start_watching()
    _deciding[thread := get_ident()] = [name, 0]
    try:
        return best_options(strategy, view, options)
    finally:
        _deciding.pop(thread, None)


@cache
def _start_watching() -> None:
    threading.Thread(target=_watch, daemon=True).start()


def _watch() -> None:
    named = set()
    while True:
        time.sleep(1)
        for decision in _deciding.copy().values():
            name, seconds = decision
            decision[1] += 1
            if seconds == PATIENCE and name not in named:
                named.add(name)
                log.warning(
                    f"{name} has been at one decision for {PATIENCE} s, and may be in an endless "
                    "loop. Ctrl-C ends the run."
                )
