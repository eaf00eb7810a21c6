"""Running `unolab` as a process of its own."""

import subprocess
import sys
import time

# A child inherits an ignored SIGINT, as from a shell that runs the tests in the background.
HEAR_CTRL_C = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"


def start(*arguments, first="", **options):
    """`first` is Python to run before the command."""
    script = f"{HEAR_CTRL_C}\n{first}\nfrom unolab.cli import main\nmain()"
    return subprocess.Popen(
        [sys.executable, "-c", script, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        **options,
    )


def wait_until(condition, seconds=180):
    """The limit only stops a broken run from hanging the tests."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
