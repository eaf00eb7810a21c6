"""The flags that commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from unolab.engine.errors import InputError, brief

Seed = Annotated[
    str | None, Option("--seed", metavar="N", help="The same seed gives the same numbers.")
]
Rounds = Annotated[str | None, Option("--rounds", metavar="N", help="Rounds to play, such as 1e6.")]
Players = Annotated[
    str | None, Option("--players", metavar="N", help="The last name fills the other seats.")
]
Advisor = Annotated[
    str | None,
    Option(metavar="NAME", help="The strategy behind the advice.  [default: expert]"),
]
Start = Annotated[
    str | None,
    Option("--start", metavar="POSITION", help="As in '{hands: [[wild, r5], []], top: r3}'."),
]
Jobs = Annotated[
    int | None, Option("--jobs", "-j", metavar="N", help="Cores to use.  [default: all]")
]
Scheduler = Annotated[
    str | None,
    Option("--scheduler", metavar="ADDRESS", help="Play on a Dask cluster: tcp://HOST:PORT."),
]
Out = Annotated[Path | None, Option("--out", metavar="DIR", help="The result folder.")]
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
Set = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="KEY=VALUE",
        help="Any config key: rules=official, rules.hand_size=12. Repeatable.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]


def settings(
    assignments: Sequence[str] | None, start: str | None = None, **flags: object
) -> dict[str, Any]:
    """Config keys from `--set`, and from those flags that were given."""
    from unolab.experiments.framework.config.document import parse_value

    found = {}
    for assignment in assignments or ():
        key, equals, value = assignment.partition("=")
        if not equals or not key.strip():
            raise InputError(
                f"--set needs KEY=VALUE, as in rules.hand_size=12, not {brief(assignment)}"
            )
        found[key.strip()] = parse_value(value, f"--set {key}")
    if start is not None:  # first, so that `--set start.top=r3` can change a part of it
        found = {"start": parse_value(start, "--start")} | found
    return found | {key: value for key, value in flags.items() if value is not None}
