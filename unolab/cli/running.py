"""The commands that run experiments, and those that read the folders which they leave.

A command's docstring is its `--help`.
"""

from collections.abc import Callable
from pathlib import Path
from textwrap import fill
from typing import Any

from click import argument, command

import unolab
from unolab.cli.options import (
    ADVISOR,
    DATA_FILES,
    INTERPRET,
    JOBS,
    JSON,
    OUT,
    OVERWRITE,
    PLAYERS,
    PLUGINS,
    ROTATE,
    ROUNDS,
    SCHEDULER,
    SEED,
    SET,
    START,
    arguments,
    flag,
    repeatable,
)
from unolab.cli.output import FAILED, print_json, print_result, print_text, working
from unolab.configs import BUNDLED, FOLDER

RESULTS = Path("results")
# A paragraph that starts with \b is not wrapped, so that the names and the path can be copied.
NAMES = fill(", ".join(BUNDLED), 76, break_on_hyphens=False)
EPILOG = f"\b\nThe bundled configs, to run by name or to copy from\n{FOLDER}:\n{NAMES}"


@command(epilog=EPILOG)
@argument("config")
@OUT
@SEED
@ROUNDS
@flag("--tables all", "With 3 or more players, play every seating.")
@flag(
    "--until-settled",
    "Play only the pairs in doubt; --rounds is then the most for one pair.",
    default=None,
)
@flag(
    "--tolerance X",
    "With --until-settled, the most win rate that any strategy may gain against the answer "
    "(default: 0.05%, which is 0.0005). For an exact solution, the exploitability to reach "
    "(default: 0.001%).",
)
@SET
@PLUGINS
@DATA_FILES
@JOBS
@SCHEDULER
@OVERWRITE
@INTERPRET
@JSON
def run(config: str, out: str | None, **flags: Any) -> None:
    """Run an experiment from a config.

    CONFIG is a YAML file, or a bundled config such as quick or paper. Results go to
    results/<config name>, or --out.
    """
    _run_and_print(unolab.run, config, out=out or RESULTS / Path(config).stem, **flags)


@command
@argument("claims", nargs=-1)
@flag("--all", "Measure every claim.", "everything")
@OUT
@SEED
@SET
@JOBS
@SCHEDULER
@OVERWRITE
@INTERPRET
@JSON
def reproduce(claims: tuple[str, ...], everything: bool, **flags: Any) -> int:
    """Show published figures beside fresh measurements.

    CLAIMS are any of equilibrium (the default), four-player, lengths, shortest, large-hands,
    endgame, draw-odds and ticket-to-ride. Exits with 1 if a figure disagrees.
    """
    from unolab.experiments.framework.storage.store import Store
    from unolab.experiments.reproduce.experiment import CLAIMS

    if not flags["out"]:
        # The default folder holds the latest measurement. It needs no flag to replace an earlier
        # one, unless that had settings of the user's which this one lacks.
        flags["out"] = RESULTS / "reproduce"
        flags["overwrite"] |= all(
            earlier.config["experiment"] == "reproduce"
            and earlier.config["settings"].items() <= arguments(flags)["settings"].items()
            for earlier in Store(flags["out"]).archives().values()
        )
    result = _run_and_print(unolab.reproduce, *(CLAIMS if everything else claims), **flags)
    return 0 if result.agrees else FAILED


@command
@argument("strategies", nargs=-1, required=True)
@PLAYERS
@ROUNDS
@START
@ROTATE
@flag("--until-decided", "Stop as soon as the answer is clear.")
@flag(
    "--margin X",
    "With --until-decided, a win rate this near a fair share is equal.  [default: 0.5%]",
)
@flag("--records FILE", "Write a row for each round, as .csv or .parquet.")
@flag("--events FILE", "Write a row for each event.")
@flag("--cards FILE", "Write a row for each card that enters a hand.")
@OUT
@SEED
@SET
@PLUGINS
@DATA_FILES
@JOBS
@SCHEDULER
@OVERWRITE
@INTERPRET
@JSON
def match(strategies: tuple[str, ...], **flags: Any) -> None:
    """Play one table, rotated through every seat.

    Each of STRATEGIES is NAME or NAME:param=value.
    """
    _run_and_print(unolab.match, *strategies, **flags)


@command
@argument("strategy")
@repeatable(
    "--against NAME", "An opponent, in the order of the seats. Repeatable.  [default: gaur-2p]"
)
@ADVISOR
@PLAYERS
@ROUNDS
@START
@ROTATE
@OUT
@SEED
@SET
@PLUGINS
@DATA_FILES
@JOBS
@SCHEDULER
@OVERWRITE
@INTERPRET
@JSON
def review(**flags: Any) -> None:
    """Show where a strategy loses, compared with an advisor.

    STRATEGY plays a match, of 20,000 rounds by default. Wherever the advisor would have chosen
    otherwise, the advisor plays that round to its end.
    """
    _run_and_print(unolab.review, **flags)


@command
@argument("folder")
@ROUNDS
@PLAYERS
@flag("--rules NAME", "A preset such as official, a YAML config, or a result folder.")
@repeatable("--strategies NAME", "One house player. For several, repeat the flag.")
@flag("--time-limit SECONDS", "The most for one decision.  [default: 1]")
@OUT
@SEED
@SET
@PLUGINS
@JOBS
@OVERWRITE
@JSON
def compete(folder: str, out: str | None, **flags: Any) -> None:
    """Run a competition among the Python files in FOLDER.

    A file that fails is disqualified, and the rest go on. Run it again to play only what is new or
    changed. Results go to results/<folder name>, or --out.

    This is no sandbox: the entries run with your rights.
    """
    results = out or RESULTS / Path(folder).resolve().name
    _run_and_print(unolab.compete, folder, out=results, **flags)


@command
@argument("folder")
@JSON
def report(folder: str, as_json: bool) -> None:
    """Rebuild a report from stored results, without playing."""
    print_result(unolab.report(folder), as_json, folder)


@command
@argument("folder")
@argument("file")
@flag("--top N", "Keep only the best N strategies.", type=int)
@OVERWRITE
@JSON
def export(folder: str, as_json: bool, **flags: Any) -> None:
    """Write a result's table for LaTeX, or its game for Gambit.

    FILE is NAME.tex for the ranking, NAME.nfg for the game, or NAME.efg for the tree of a game that
    is solved exactly. A file that is not an earlier export is replaced only with --overwrite.
    """
    written = unolab.load(folder).export(**flags)
    if as_json:
        print_json({"file": str(written)})
    else:
        print_text(f"Wrote {written}")


@command
def schema() -> None:
    """Print the JSON Schema of config files, for editors."""
    from unolab.experiments.framework.schema import config_schema

    print_json(config_schema())


def _run_and_print(function: Callable[..., Any], *names: str, as_json: bool, **flags: Any) -> Any:
    """Call one of unolab's functions under a progress bar, then print and return its result."""
    with working() as progress:
        result = function(*names, progress=progress, **arguments(flags))
    print_result(result, as_json, flags["out"])
    return result
