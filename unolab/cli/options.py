"""The flags that several commands share, and the way from flags to a function's arguments.

Each constant is a click decorator that gives a command one flag. A command takes most of its flags
as `**flags`, and hands them to its function in `unolab` through `arguments`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from click import option

from unolab.engine.errors import InputError, brief

# These flags are text, which the config reads, so that `--rounds 1e6` and `80,000` work.
CONFIG_KEYS = ("seed", "rounds", "players", "margin", "tolerance", "start")


def flag(usage: str, help: str, *more_names: str, **settings: Any) -> Callable[[Any], Any]:
    """Return `click.option` for a flag as its help shows it: `--seed N`, or a switch like `--json`.

    `more_names` are other spellings, and the name of the command's argument if that differs.
    """
    name, _, value = usage.partition(" ")
    is_flag = None if value else True  # False would make click take the value to be optional.
    return option(name, *more_names, metavar=value, is_flag=is_flag, help=help, **settings)


repeatable = partial(flag, multiple=True)  # The command gets a tuple of such a flag's values.

SEED = flag("--seed N", "The same seed gives the same numbers.")
ROUNDS = flag("--rounds N", "Rounds to play, such as 1e6.")
PLAYERS = flag("--players N", "The number of seats. The last strategy fills any that are left.")
START = flag("--start POSITION", "A position to start from: '{hands: [[wild, r5], []], top: r3}'.")
ROTATE = flag("--rotate/--no-rotate", "Play each deal from every seat.", default=True)
SET = repeatable(
    "--set KEY=VALUE",
    "Any config key: rules=official, rules=variant.yaml, rules.hand_size=12. Repeatable.",
    "assignments",
)
PLUGINS = repeatable(
    "--plugin FILE", "The Python file that registers your strategies. Repeatable.", "plugins"
)
DATA_FILES = repeatable(
    "--data-files FILE",
    "A data file of a plug-in, to copy into the result folder. Repeatable.",
    "--data-file",
)
INTERPRET = flag("--interpret", "Run every class that is not built in as plain Python.")
JOBS = flag("--jobs N", "Cores to use.  [default: all]", "-j", type=int)
SCHEDULER = flag("--scheduler ADDRESS", "Play on a Dask cluster: tcp://HOST:PORT.")
OUT = flag("--out DIR", "The result folder.")
OVERWRITE = flag("--overwrite", "Replace existing results or files.")
ADVISOR = flag("--advisor NAME", "The strategy behind the advice.  [default: expert]")
COLOR = flag("--color NAME", "The color named on a wild.")
JSON = flag("--json", "Print one JSON object and nothing else.", "as_json")


def arguments(flags: dict[str, Any]) -> dict[str, Any]:
    """Return the flags of a command that has `--set` as keyword arguments for its function.

    A flag becomes the argument of the same name, and is left out if it has no value. `--set`, and
    the flags that may be typed as loosely as in a config, become `settings`.
    """
    from unolab.experiments.framework.config.document import given, parse_value

    present, settings = given(**flags), {}
    for assignment in present.pop("assignments"):
        key, equals, value = assignment.partition("=")
        if not equals or not key.strip():
            raise InputError(
                f"--set needs KEY=VALUE, as in rules.hand_size=12, not {brief(assignment)}"
            )
        settings[key.strip()] = parse_value(value, f"--set {key}")
    for key in CONFIG_KEYS:
        if key in present:
            settings[key] = parse_value(present.pop(key), f"--{key}")
    return present | {"settings": settings}
