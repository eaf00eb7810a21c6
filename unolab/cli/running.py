"""The commands that run experiments, and those that read the folders which they leave.

A command's docstring is its `--help`.
"""

from pathlib import Path
from textwrap import fill
from typing import Any

from click import argument, command, option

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
@option("--tables", metavar="all", help="With 3 or more players, play every seating.")
@option(
    "--until-settled",
    is_flag=True,
    help="Play only the pairs in doubt; --rounds is then the most for one pair.",
)
@option(
    "--tolerance",
    metavar="X",
    help="With --until-settled, the most win rate that any strategy may gain against the answer "
    "(default: 0.0005). For an exact solution, the exploitability to reach (default: 0.00001).",
)
@SET
@PLUGINS
@DATA_FILES
@JOBS
@SCHEDULER
@OVERWRITE
@INTERPRET
@JSON
def run(config: str, out: str | None, as_json: bool, **flags: Any) -> None:
    """Run an experiment from a config.

    CONFIG is a YAML file, or a bundled config such as quick or paper. Results go to
    results/<config name>, or --out.
    """
    folder = out or RESULTS / Path(config).stem
    flags["until_settled"] = flags["until_settled"] or None  # Without the flag, the config decides.
    with working() as progress:
        result = unolab.run(config, out=folder, progress=progress, **arguments(flags))
    print_result(result, as_json, folder)


@command
@argument("claims", nargs=-1)
@option("--all", "everything", is_flag=True, help="Measure every claim.")
@OUT
@SEED
@SET
@JOBS
@SCHEDULER
@OVERWRITE
@INTERPRET
@JSON
def reproduce(claims: tuple[str, ...], everything: bool, as_json: bool, **flags: Any) -> int:
    """Show published figures beside fresh measurements.

    CLAIMS are any of equilibrium (the default), four-player, lengths, shortest, large-hands,
    endgame, draw-odds and ticket-to-ride. Exits with 1 if a figure disagrees.
    """
    from unolab.experiments.framework.storage.store import Store
    from unolab.experiments.reproduce.experiment import CLAIMS

    given = arguments(flags)
    if not given.get("out"):
        # The default folder holds the latest measurement. It needs no flag to replace an earlier
        # one, unless that had settings of the user's which this one lacks.
        given["out"] = RESULTS / "reproduce"
        given["overwrite"] |= all(
            earlier.config["experiment"] == "reproduce"
            and earlier.config["settings"].items() <= given["settings"].items()
            for earlier in Store(given["out"]).archives().values()
        )
    with working() as progress:
        result = unolab.reproduce(*(CLAIMS if everything else claims), progress=progress, **given)
    print_result(result, as_json, given["out"])
    return 0 if result.agrees else FAILED


@command
@argument("strategies", nargs=-1, required=True)
@PLAYERS
@ROUNDS
@START
@ROTATE
@option("--until-decided", is_flag=True, help="Stop as soon as the answer is clear.")
@option(
    "--margin",
    metavar="X",
    help="With --until-decided, a win rate this near a fair share is equal.  [default: 0.005]",
)
@option("--records", metavar="FILE", help="Write a row for each round, as .csv or .parquet.")
@option("--events", metavar="FILE", help="Write a row for each event.")
@option("--cards", metavar="FILE", help="Write a row for each card that enters a hand.")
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
def match(strategies: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Play one table, rotated through every seat.

    Each of STRATEGIES is NAME or NAME:param=value.
    """
    with working() as progress:
        result = unolab.match(*strategies, progress=progress, **arguments(flags))
    print_result(result, as_json, flags["out"])


@command
@argument("strategy")
@option(
    "--against",
    multiple=True,
    metavar="NAME",
    help="An opponent, in the order of the seats. Repeatable.  [default: gaur-2p]",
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
def review(as_json: bool, **flags: Any) -> None:
    """Show where a strategy loses, compared with an advisor.

    STRATEGY plays a match, of 20,000 rounds by default. Wherever the advisor would have chosen
    otherwise, the advisor plays that round to its end.
    """
    with working() as progress:
        result = unolab.review(progress=progress, **arguments(flags))
    print_result(result, as_json, flags["out"])


@command
@argument("folder")
@ROUNDS
@PLAYERS
@option("--rules", metavar="NAME", help="A preset, such as official.")
@option("--strategies", multiple=True, metavar="NAME", help="A house player. Repeatable.")
@option("--time-limit", metavar="SECONDS", help="The most for one decision.  [default: 1]")
@OUT
@SEED
@SET
@PLUGINS
@JOBS
@OVERWRITE
@JSON
def compete(folder: str, out: str | None, as_json: bool, **flags: Any) -> None:
    """Run a competition among the Python files in FOLDER.

    A file that fails is disqualified, and the rest go on. Run it again to play only what is new or
    changed. Results go to results/<folder name>, or --out.

    This is no sandbox: the entries run with your rights.
    """
    results = out or RESULTS / Path(folder).resolve().name
    with working() as progress:
        result = unolab.compete(folder, out=results, progress=progress, **arguments(flags))
    print_result(result, as_json, results)


@command
@argument("folder")
@JSON
def report(folder: str, as_json: bool) -> None:
    """Rebuild a report from stored results, without playing."""
    print_result(unolab.report(folder), as_json, folder)


@command
@argument("folder")
@argument("file")
@option("--top", type=int, metavar="N", help="Keep only the best N strategies.")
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
