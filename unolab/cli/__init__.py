"""The `unolab` command. Only this package prints, and it imports what is heavy late."""

import os
import signal
import sys
from types import FrameType
from typing import NoReturn

from unolab.cli.status import INTERRUPTED

__all__ = ["main"]

SHOW_CURSOR = b"\x1b[?25h\n"


def main() -> NoReturn:
    try:
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, _interrupt)
        from unolab.cli.app import run_process

        status = run_process()
    except KeyboardInterrupt:
        status = INTERRUPTED
    sys.exit(status)


def _interrupt(_: int, frame: FrameType | None) -> NoReturn:
    """In an import, leave at once: libraries swallow the exception there, or print it."""
    while frame:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            if os.isatty(2):  # a progress bar may have hidden it
                os.write(2, SHOW_CURSOR)
            os._exit(INTERRUPTED)
        frame = frame.f_back
    raise KeyboardInterrupt
