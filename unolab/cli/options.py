"""The flags that several commands share, and the way from flags to a function's arguments.

A command declares its flags as parameters, which typer reads. It then hands them all on with
`arguments`, so most of them do not appear in its body.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

from unolab.engine.errors import InputError, brief

# These flags are text, which the config reads, so that `--rounds 1e6` and `80,000` work.
CONFIG_KEYS = ("seed", "rounds", "players", "margin", "tolerance")

Seed = Annotated[str | None, Option(metavar="N", help="The same seed gives the same numbers.")]
Rounds = Annotated[str | None, Option(metavar="N", help="Rounds to play, such as 1e6.")]
Players = Annotated[str | None, Option(metavar="N", help="The last name fills the other seats.")]
Advisor = Annotated[
    str | None,
    Option(metavar="NAME", help="The strategy behind the advice.  [default: expert]"),
]
Start = Annotated[
    str | None,
    Option(metavar="POSITION", help="As in '{hands: [[wild, r5], []], top: r3}'."),
]
Jobs = Annotated[
    int | None, Option("--jobs", "-j", metavar="N", help="Cores to use.  [default: all]")
]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Play on a Dask cluster: tcp://HOST:PORT."),
]
Out = Annotated[Path | None, Option(metavar="DIR", help="The result folder.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the results of another run.")]
Interpret = Annotated[
    bool, Option("--interpret", help="Run every class that is not built in as plain Python.")
]
Plugins = Annotated[
    list[Path] | None,
    Option(
        "--plugin",
        metavar="FILE",
        help="The Python file that registers your strategies. Repeatable.",
    ),
]
DataFiles = Annotated[
    list[Path] | None,
    Option(
        "--data-file",
        "--data-files",
        metavar="FILE",
        help="A data file of a plug-in, to copy into the result folder. Repeatable.",
    ),
]
Set = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="KEY=VALUE",
        help="Any config key: rules=official, rules.hand_size=12. Repeatable.",
    ),
]
Color = Annotated[str | None, Option(metavar="NAME", help="The color named on a wild.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]


def arguments(context: Context) -> dict[str, Any]:
    """Return a command's flags as keyword arguments for its function in `unolab`.

    A flag becomes the argument of the same name, and is left out if it has no value. `--set`, and
    the flags that may be typed as loosely as in a config, become `settings`.
    """
    flags = [each.name for each in context.command.params if each.param_type_name == "option"]
    given = {
        name: value
        for name, value in context.params.items()
        if name in flags and name != "as_json" and value not in (None, ())
    }
    if "assignments" in flags:
        given["settings"] = _settings(given.pop("assignments", ()), given.pop("start", None))
        given["settings"] |= {key: given.pop(key) for key in CONFIG_KEYS if key in given}
    return given


def _settings(assignments: Sequence[str], start: str | None) -> dict[str, Any]:
    """Return the config keys that `--set` and `--start` give."""
    from unolab.experiments.framework.config.document import parse_value

    found = {} if start is None else {"start": parse_value(start, "--start")}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals or not key.strip():
            raise InputError(
                f"--set needs KEY=VALUE, as in rules.hand_size=12, not {brief(assignment)}"
            )
        found[key.strip()] = parse_value(value, f"--set {key}")
    return found
