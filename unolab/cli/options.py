"""The flags that several commands share, and the way from flags to a function's arguments.

Each constant is a click decorator that gives a command one flag. A command takes most of its flags
as `**flags`, and hands them to its function in `unolab` through `arguments`.
"""

from typing import Any

from click import option

from unolab.engine.errors import InputError, brief

# These flags are text, which the config reads, so that `--rounds 1e6` and `80,000` work.
CONFIG_KEYS = ("seed", "rounds", "players", "margin", "tolerance", "start")

SEED = option("--seed", metavar="N", help="The same seed gives the same numbers.")
ROUNDS = option("--rounds", metavar="N", help="Rounds to play, such as 1e6.")
PLAYERS = option(
    "--players", metavar="N", help="The number of seats. The last strategy fills any that are left."
)
START = option(
    "--start",
    metavar="POSITION",
    help="A position to start from: '{hands: [[wild, r5], []], top: r3}'.",
)
ROTATE = option("--rotate/--no-rotate", default=True, help="Play each deal from every seat.")
SET = option(
    "--set",
    "assignments",
    multiple=True,
    metavar="KEY=VALUE",
    help="Any config key: rules=official, rules.hand_size=12. Repeatable.",
)
PLUGINS = option(
    "--plugin",
    "plugins",
    multiple=True,
    metavar="FILE",
    help="The Python file that registers your strategies. Repeatable.",
)
DATA_FILES = option(
    "--data-files",
    "--data-file",
    multiple=True,
    metavar="FILE",
    help="A data file of a plug-in, to copy into the result folder. Repeatable.",
)
INTERPRET = option(
    "--interpret", is_flag=True, help="Run every class that is not built in as plain Python."
)
JOBS = option("--jobs", "-j", type=int, metavar="N", help="Cores to use.  [default: all]")
SCHEDULER = option(
    "--scheduler", metavar="ADDRESS", help="Play on a Dask cluster: tcp://HOST:PORT."
)
OUT = option("--out", metavar="DIR", help="The result folder.")
OVERWRITE = option("--overwrite", is_flag=True, help="Replace existing results or files.")
ADVISOR = option(
    "--advisor", metavar="NAME", help="The strategy behind the advice.  [default: expert]"
)
COLOR = option("--color", metavar="NAME", help="The color named on a wild.")
JSON = option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")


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
