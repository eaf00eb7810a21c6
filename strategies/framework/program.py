"""`Program`, a bot in any language, which is asked through its standard input and output.

`Program(...)` makes a subclass of `ProgramBot`, as if the user had written it, so all that is done
for a user's bot is done for it. Such a bot lasts for one game, but the process that it asks serves
many. Only one thread at a time decides in Python (see `interpreter.py`), so one process for each
seat is enough. Each leads a process group, so that whatever it has started ends with it.
"""

import atexit
import contextlib
import hashlib
import json
import os
import shlex
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from unolab.engine.errors import brief, require_range
from unolab.engine.notation import option_in_words
from unolab.engine.observation.view import View
from unolab.strategies.framework.base import StrategyError
from unolab.strategies.framework.bot import Bot

LONGEST_TIMEOUT = 86_400
LONGEST_LINE = 1000  # No more than this is read of an answer, or shown of a line of stderr.
LINES_SHOWN = 10
TIME_TO_END = 0.5  # A program has so many seconds to end by itself once its input is closed.

_running: dict[tuple[type, int], "_Process"] = {}  # The key is the bot's class and the seat.
active_runs: set[object] = set()  # It has an item for each run under way, in any thread.


class ProgramError(StrategyError):
    """A program could not start, crashed, stayed silent, or gave an illegal answer."""


def Program(
    command: str | Sequence[str | Path], timeout: float = 10, repeatable: bool = True
) -> type[Bot]:
    """Return a bot that is played by a program in any language.

    For each decision the program reads a line of JSON, and answers with a line that has the JSON
    string of one of its `options`.

    Parameters
    ----------
    command
        The program and its arguments, as in `["node", "bot.js"]`. It runs without a shell, in the
        folder of the file that calls `Program`.
    timeout
        The seconds that an answer may take. For the first one that includes the program's start.
    repeatable
        As in `Bot`.

    Examples
    --------
    >>> js = unolab.register(unolab.Program(["node", "bot.js"]), name="js")
    """
    words = tuple(shlex.split(command) if isinstance(command, str) else map(str, command))
    if not words:
        raise ProgramError('a Program needs a command, as in ["node", "bot.js"]')
    require_range("timeout", timeout, 0.001, LONGEST_TIMEOUT)
    caller = sys._getframe(1).f_globals
    folder = Path(caller.get("__file__", "notebook")).absolute().parent
    # The words that name files are hashed, except a log, which grows with each run, and Python.
    named = (folder / w for w in words if w != sys.executable and not w.endswith(".log"))
    files = list(filter(os.path.isfile, named))
    members = {
        "__module__": caller.get("__name__"),
        "command": words,
        "folder": folder,
        "timeout": timeout,
        "repeatable": repeatable,
        # A class's attributes are part of its identity, so an edit to these files is noticed.
        "hashes": tuple(hashlib.sha256(file.read_bytes()).digest() for file in files),
    }
    return type(Path(files[0] if files else words[0]).stem, (ProgramBot,), members)


class ProgramBot(Bot):
    """Puts each decision of one seat in one game to a program."""

    command: ClassVar[tuple[str, ...]]
    folder: ClassVar[Path]
    timeout: ClassVar[float]

    def score_options(self, view: View, options: tuple[int, ...]) -> list[bool]:
        """Ask the program, and give its choice the best score."""
        table, words = view._table, [option_in_words(view.decision, each) for each in options]
        key = type(self), table.mover
        if key not in _running or _running[key].stdin.closed:
            _running[key] = _Process(type(self))
        process = _running[key]
        # Environments play many games in step. A process that has served another one meanwhile is
        # told this one from the start of the round, as a new game.
        if process.bot is not self:
            process.bot, process.game, process.told = self, process.game + 1, {}
        events = view.history[process.told.get(table.round, 0) :]
        process.told[table.round] = len(view.history)
        question = {
            "game": f"{process.pid}-{process.game}",
            "round": table.round,
            "decision": view.decision.name.lower(),
            "options": words,
            "hand": list(map(str, view.received)),
            "top": str(view.top),
            "color": view.color.name.lower(),
            "hand_sizes": [seat.hand_size for seat in view.seats],
            "penalty": view.penalty,
            "random": view.random,
            "events": [
                event._asdict()
                | {"card": str(event.card)}
                | {"action": event.action.name.lower(), "color": event.color.name.lower()}
                for event in events
            ],
        }
        answer = process.ask(question)
        return [word == answer for word in words]


class _Process(subprocess.Popen[bytes]):
    """A running program, which serves one seat."""

    stdin: Any
    stdout: Any
    stderr: Any

    def __init__(self, kind: type[ProgramBot]) -> None:
        pipes: Any = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        try:
            super().__init__(kind.command, 0, cwd=kind.folder, start_new_session=True, **pipes)
        except OSError as error:
            raise ProgramError(f"cannot start {kind.command[0]}: {error}") from None
        self.timeout, self.game = kind.timeout, 0  # `game` counts the games that it has served.
        self.bot: ProgramBot | None = None
        self.told: dict[int, int] = {}  # how many events it has been told of each round
        # A thread reads all of stderr and keeps the end, so that no flood can block the program.
        self._errors = deque[bytes](maxlen=100)
        pieces = iter(partial(self.stderr.read, 1 << 16), b"")
        self._reader = threading.Thread(target=self._errors.extend, args=[pieces], daemon=True)
        self._reader.start()

    def ask(self, question: dict[str, Any]) -> Any:
        """Return the answer to a question, or stop the program and raise ProgramError."""
        line, deadline = b"", time.monotonic() + self.timeout
        alarm = threading.Timer(self.timeout, self.kill)
        alarm.daemon = True
        alarm.start()
        try:
            # If the program ends, or the alarm kills it, both calls return or fail at once.
            with contextlib.suppress(OSError, ValueError):
                self.stdin.write(json.dumps(question).encode() + b"\n")
                line = self.stdout.readline(LONGEST_LINE)
                answer = json.loads(line)
                # A line that the program has left open arrives only once the alarm has killed it.
                if answer in question["options"] and time.monotonic() < deadline:
                    return answer
        finally:
            alarm.cancel()
        is_late = time.monotonic() >= deadline
        self.stop()
        if is_late and self.returncode < 0:
            what = f"gave no answer within {self.timeout:g} s. Does it end and flush each line?"
        elif line:
            typed, options = line.decode(errors="replace").strip(), json.dumps(question["options"])
            what = f"answered {brief(typed)}, which is not the JSON string of one of {options}"
        else:
            what = f"ended with status {self.returncode} before it answered"
        last = b"".join(self._errors.copy()).decode(errors="replace").splitlines()[-LINES_SHOWN:]
        told = "".join(f"\n  stderr: {each[-LONGEST_LINE:]}" for each in last)
        raise ProgramError(f"its program {what}{told}")

    def kill(self) -> None:
        """Kill the program, and all that it has started. Windows has no process groups."""
        if sys.platform == "win32":
            super().kill()
        else:
            with contextlib.suppress(OSError):
                os.killpg(self.pid, signal.SIGKILL)

    def stop(self) -> None:
        """Close the program's input, give it a moment to end, and kill what is left."""
        if self.stdin.closed:  # The number of its group may since have gone to another.
            return
        self.stdin.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.wait(TIME_TO_END)
        self.kill()
        self.wait()
        self._reader.join(TIME_TO_END)
        self.stdout.close()
        self.stderr.close()


@atexit.register
def stop_programs() -> None:
    """Stop this process's programs, unless a run is under way. The last run to end calls this.

    A program that is needed again is started again.
    """
    while _running and not active_runs:
        _running.popitem()[1].stop()


@contextlib.contextmanager
def stopping_programs() -> Iterator[None]:
    """Count a block or a decorated function as a run, and stop the programs however it ends."""
    active_runs.add(run := object())
    try:
        yield
    finally:
        active_runs.remove(run)
        stop_programs()


def has_programs() -> bool:
    """Return whether a `Program` has been made, so that workers may have started one."""
    return bool(ProgramBot.__subclasses__())
