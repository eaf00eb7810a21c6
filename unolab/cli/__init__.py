"""The `unolab` command. Only this package prints.

`app.py` gathers the commands of `running.py` and `tools.py`. Those modules import what
is heavy inside their functions, so that `unolab --help` loads neither numba nor pandas.
"""

import gc
import io
import os
import signal
import sys
from types import FrameType
from typing import NoReturn

INTERRUPTED = 128 + signal.SIGINT  # the shells' exit status for Ctrl-C
SHOW_CURSOR = b"\x1b[?25h\n"


def main() -> NoReturn:
    """Set this process up for one command, run it, and exit with its status."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    # Small matrices gain nothing from BLAS threads, which would only spin beside the workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and little garbage. At its usual pace, the garbage collector would
    # take a fifth of a short match's time.
    gc.set_threshold(200_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        from unolab.cli.app import invoke

        status = invoke(sys.argv[1:])
    except KeyboardInterrupt:
        status = INTERRUPTED
    gc.freeze()  # This spares a last collection at the exit.
    sys.exit(status)


def _interrupt(_: int, frame: FrameType | None) -> NoReturn:
    """Handle Ctrl-C. During an import, exit at once, since libraries swallow the exception."""
    while frame:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            if os.isatty(2):  # a progress bar may have hidden the cursor
                os.write(2, SHOW_CURSOR)
            os._exit(INTERRUPTED)
        frame = frame.f_back
    raise KeyboardInterrupt
