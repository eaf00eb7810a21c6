"""Writes the `unolab replay` command for a deal in which a strategy has failed.

Like every command that a message suggests, it is quoted for the shell of this system.
"""

import contextlib
import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence

from unolab.engine.rules import Rules
from unolab.engine.start import start_of
from unolab.experiments.framework.config.model import Config, rule_settings
from unolab.experiments.framework.config.start import as_typed
from unolab.strategies.framework.base import StrategyError


def replay_command(
    seating: Sequence[str], deal: int, seed: int, rules: Rules, config: Config
) -> str:
    """Return the command that plays a deal again, with the rules and plug-ins of a run."""
    typed = [config.naming.typed.get(name, name) for name in seating]
    words = ["unolab", "replay", *typed, "--deal", str(deal), "--seed", str(seed)]
    words += table_flags(rules)
    if config.copied_files:
        words += ["--set", f"copied_files={config.copied_files}"]
    for plugin in config.plugins:
        words += ["--plugin", plugin]
    return command_line(words)


def table_flags(rules: Rules) -> list[str]:
    """Return the words that give a command these rules, with their starting position."""
    words = []
    for setting in rule_settings(rules):
        words += ["--set", f"rules.{setting}"]
    if start := start_of(rules):
        words += ["--start", as_typed(start)]
    return words


@contextlib.contextmanager
def pointing_to_replay(config: Config) -> Iterator[None]:
    """If a strategy fails in play, add the command that shows where."""
    try:
        yield
    except StrategyError as error:
        if (failure := error.failure) is None:
            raise
        command = replay_command(*failure, config)
        raise StrategyError(f"{error}\nTo see that deal: {command}") from None


def command_line(words: Iterable[str]) -> str:
    """Join words into a command that can be pasted into this system's shell."""
    return " ".join(map(_for_windows if sys.platform == "win32" else shlex.quote, words))


def _for_windows(word: str) -> str:
    """Quote a word for cmd, which has no single quotes, and PowerShell, which splits at commas."""
    if re.fullmatch(r"[\w+=:./\\-]+", word):
        return word
    # Backslashes must be doubled only before a quote, the closing one too: a b\ becomes "a b\\".
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""') + '"'
