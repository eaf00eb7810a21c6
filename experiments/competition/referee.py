"""The referee: a process that plays each pairing in a fresh one, and ends those that take too long.

It loads the kernels once and then forks, so a pairing starts in milliseconds. Neither joblib's
processes nor the organizer's own would do. The first are reused, and tell nobody whose code killed
them. The second may have threads, and a script's imports.

The referee reads lists of pairings on its standard input, and writes what they report to its
standard output, both as pickles.

A time limit must not depend on how busy the machine is. So a step is charged the time that it
computes and the time that it sleeps or waits for an answer, but hardly any of the time that it
waits for a core.
"""

import contextlib
import ctypes
import gc
import math
import multiprocessing
import os
import pickle
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from multiprocessing.connection import wait
from typing import Any, NamedTuple

import psutil

from unolab.engine.drivers.tree import play_tree
from unolab.engine.errors import InputError
from unolab.engine.rules import Rules
from unolab.experiments.competition.pairing import ASKED_FOR_INPUT, LOADING, Pairing, Status, serve
from unolab.experiments.framework.text import one_line
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.checks.contract import positions_at
from unolab.strategies.framework.deliberation import deliberate
from unolab.strategies.framework.lineup import Lineup

POLL_SECONDS = 0.05  # The referee polls each process at least this often.
# A process that is ready to run is charged at least this share of the time. Some systems call every
# process ready, and there this is what ends one that sleeps.
LEAST_SHARE = 0.05
READY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
PR_SET_CHILD_SUBREAPER = 36  # With this, Linux has a process adopt its descendants' orphans.
MAX_REASON = 400  # The most characters in a reason.
# This matches the folders of an absolute path, which would show where the organizer keeps things.
FOLDERS = re.compile(r"(?<![\w.:/])(/|[A-Z]:\\)([^\s/\\]+[/\\]+)+")
CONTEXT: Any = multiprocessing.get_context("spawn" if sys.platform == "win32" else "fork")


class Fault(NamedTuple):
    """Why an entrant failed in a pairing, and what a replay needs. It is stored as a list."""

    entry: str
    reason: str
    is_timeout: bool
    seating: list[str]
    deal: int
    seed: int


class Referee:
    """The organizer's end of the referee's process, which plays `jobs` pairings at a time."""

    def __init__(self, jobs: int) -> None:
        """Start the process. It has a session of its own, so Ctrl-C reaches only this one."""
        self.process: Any = psutil.Popen(
            # With -P, an entry in the working folder cannot pass for a library, such as `random`.
            [sys.executable, "-P", "-c", f"from {__name__} import main; main({jobs})"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            # A fixed hash seed gives a set of strings the same order in every run.
            env={"OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0", **os.environ},
        )

    def play(self, pairings: list[Pairing]) -> Iterator[tuple[int, Any]]:
        """Yield each message of these pairings, or a `Fault`, with the index of its pairing."""
        try:
            _send(pairings, self.process.stdin)
            for messages in iter(lambda: pickle.load(self.process.stdout), None):
                yield from messages
        except (EOFError, BrokenPipeError):
            raise InputError("the process that runs the entries was ended from outside") from None

    def close(self) -> None:
        """End the referee, and all that it has started."""
        self.process.suspend()  # It must start nothing more.
        _kill(self.process)
        self.process.communicate()


def main(jobs: int) -> None:
    """Be the referee, until the organizer's process no longer listens."""
    if sys.platform == "linux":  # The programs of a pairing that has crashed then stay in reach.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    # This loads the kernels of compiled and of interpreted play, and those of the checks.
    catalog = Catalog()
    lineup = Lineup({"warm-up": catalog[catalog.name("builtin.random")]})
    play_tree(Rules(), 2, 0, range(1), lineup.deciders, [0], [0], [0])
    (position,) = positions_at(Rules(), 2, lineup.deciders, [0], 1)
    deliberate("warm-up", lineup.strategies[0], position.seen, position.option_mask)
    gc.freeze()
    with contextlib.suppress(EOFError, OSError):
        while True:
            for messages in _supervise(pickle.load(sys.stdin.buffer), jobs):
                _send(messages, sys.stdout.buffer)
            _send(None, sys.stdout.buffer)
    _kill(psutil.Process())


def _supervise(pairings: list[Pairing], jobs: int) -> Iterator[list[tuple[int, Any]]]:
    """Play the pairings, and yield the new messages after each poll, even if there are none."""
    waiting, running = list(enumerate(pairings)), dict[int, _Supervised]()
    while waiting or running:
        while waiting and len(running) < jobs:
            index, pairing = waiting.pop(0)
            running[index] = _Supervised(pairing)
        wait(
            [each.pipe for each in running.values()], min(each.period for each in running.values())
        )
        yield [(index, message) for index, each in running.items() if (message := each.poll())]
        running = {index: each for index, each in running.items() if not each.pipe.closed}


class _Supervised:
    """A pairing's process, and the seconds that its present step has been charged."""

    def __init__(self, pairing: Pairing) -> None:
        self.pairing, self.status = pairing, CONTEXT.RawValue(Status, math.inf)
        self.pipe, theirs = CONTEXT.Pipe()
        self.child = CONTEXT.Process(target=serve, args=(pairing, self.status, theirs))
        self.child.start()
        theirs.close()
        self.process = psutil.Process(self.child.pid)
        self.period = min(POLL_SECONDS, pairing.config.time_limit / 5)
        self.step, self.polled, self.charged, self.computed = -1, 0.0, 0.0, math.inf

    def poll(self) -> object:
        """Return the process's next message or its `Fault`, if any. After the last, end it."""
        message, is_timeout = None, False
        if self.pipe.poll():
            try:
                if isinstance(message := self.pipe.recv(), tuple):
                    return message
            except (EOFError, OSError):
                self.child.join(1)
                message = self._how_it_ended()
        elif not self.child.is_alive():
            message = self._how_it_ended()
        elif is_timeout := self._is_late():
            what = "to load" if self.status.deal == LOADING else "for a decision"
            message = f"It passed the time limit of {self.status.limit:g} s {what}"
        else:
            return None
        _kill(self.process)
        self.child.join()
        self.pipe.close()
        return None if message is None else self._fault(message, is_timeout)

    def _is_late(self) -> bool:
        """Charge the present step for the time since the last poll, and compare with its limit."""
        status, passed = self.status, time.monotonic() - self.polled
        if passed < self.period or status.limit == math.inf:
            return False
        self.polled += passed
        if self.step != status.step:
            self.step, self.charged, self.computed = status.step, 0.0, math.inf
            return False
        computed, share = 0.0, 1.0
        for process in _family(self.process):
            with contextlib.suppress(psutil.Error):
                computed += sum(process.cpu_times()[:2])
                share = LEAST_SHARE if process.status() in READY else share
        # A long gap between two polls is no fault of the entrant's: the machine may have slept.
        waited = share * min(passed, 2 * self.period)
        self.charged += max(waited, min(passed, computed - self.computed))
        self.computed = computed
        return bool(self.charged > status.limit and self.step == status.step)

    def _how_it_ended(self) -> str:
        code = self.child.exitcode or 0
        if code == ASKED_FOR_INPUT:
            return "It asked for input, with input() or breakpoint()"
        return (
            f"It crashed: {signal.strsignal(-code)}"
            if code < 0
            else f"It exited with status {code}"
        )

    def _fault(self, text: str, is_timeout: bool) -> Fault:
        """Blame the entrant whose code ran last, in one line that shows no folder."""
        pairing, status = self.pairing, self.status
        # Any further lines, such as a program's stderr, may quote the entrant's source.
        text = text.partition("\n")[0].replace(pairing.config.entries + os.sep, "")
        text = one_line(FOLDERS.sub("", text))
        # A reason is shown after the entry's name, so it need not begin with that or its class's.
        name = pairing.entrants[status.suspect].name
        text = re.sub(r"^\w+[:,] ", "", re.sub(f"^{re.escape(name)} ", "It ", text))
        reason = text[:MAX_REASON].rstrip(".: ") + "."
        seating = [pairing.entrants[each].typed for each in status.seats[: pairing.config.players]]
        return Fault(name, reason, is_timeout, seating, status.deal, status.seed)


def _send(value: object, stream: Any) -> None:
    pickle.dump(value, stream)
    stream.flush()


def _family(process: psutil.Process) -> list[psutil.Process]:
    """Return the descendants of a process, and last the process itself."""
    with contextlib.suppress(psutil.Error):
        return [*process.children(recursive=True), process]
    return []


def _kill(process: psutil.Process) -> None:
    """Kill a process and its descendants."""
    for member in _family(process):
        with contextlib.suppress(psutil.Error):
            member.kill()
