"""Names a strategy whose decision does not return. Compiled code hands such a one to Python."""

import logging
import threading
import time
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

Answer = TypeVar("Answer")

PATIENCE = 30  # seconds

log = logging.getLogger(__name__)
_deciding: dict[int, tuple[str, float]] = {}  # by thread: who, and since when


def watched(name: str, decide: Callable[..., Answer], *arguments: Any) -> Answer:
    _start_watching()
    _deciding[thread := threading.get_ident()] = name, time.monotonic()
    try:
        return decide(*arguments)
    finally:
        _deciding.pop(thread, None)


@cache
def _start_watching() -> None:
    threading.Thread(target=_watch, daemon=True).start()


def _watch() -> None:
    named: set[str] = set()
    while True:
        time.sleep(1)
        for name, since in list(_deciding.values()):
            if name not in named and time.monotonic() - since > PATIENCE:
                named.add(name)
                log.warning(
                    f"{name} has been at one decision for {PATIENCE} s, and may be in an endless "
                    "loop. Ctrl-C ends the run."
                )
