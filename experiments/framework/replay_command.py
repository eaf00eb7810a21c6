"""The command that shows a deal again."""

import contextlib
from collections.abc import Iterator, Sequence

from unolab.engine.rules import Rules
from unolab.engine.start import start_of
from unolab.experiments.framework.config.model import Config, rule_changes
from unolab.experiments.framework.config.start import as_typed
from unolab.experiments.framework.shell import command_line
from unolab.strategies.framework.base import StrategyError
from unolab.strategies.framework.catalog.spelling import spell


def replay_command(
    seating: Sequence[str], deal: int, seed: int, rules: Rules, config: Config
) -> str:
    words = ["unolab", "replay", *seating, "--deal", str(deal), "--seed", str(seed)]
    for key, value in rule_changes(rules).items():
        words += ["--set", f"rules.{key}={spell(value)}"]
    if start := start_of(rules):
        words += ["--start", as_typed(start)]
    if config.copied_files:
        words += ["--set", f"copied_files={config.copied_files}"]
    for plugin in config.plugins:
        words += ["--plugin", plugin]
    return command_line(words)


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
