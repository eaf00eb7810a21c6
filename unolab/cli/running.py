"""The commands that run experiments, and those that read the folders which they leave."""

from pathlib import Path
from textwrap import fill
from typing import Annotated

from typer import Argument, Context, Exit, Option, Typer

import unolab
from unolab.cli.options import (
    DataFiles,
    Interpret,
    Jobs,
    Json,
    Out,
    Overwrite,
    Players,
    Plugins,
    Rounds,
    Scheduler,
    Seed,
    Set,
    Start,
    arguments,
)
from unolab.cli.output import FAILED, print_json, print_result, print_text, working
from unolab.configs import BUNDLED, FOLDER

RESULTS = Path("results")
# A paragraph that starts with \b is not wrapped, so that the names and the path can be copied.
NAMES = fill(", ".join(BUNDLED), 76, break_on_hyphens=False)
EPILOG = f"\b\nThe bundled configs, to run by name or to copy from\n{FOLDER}:\n{NAMES}"

Folder = Annotated[Path, Argument(metavar="DIR", help="A result folder.")]

commands = Typer()


@commands.command(epilog=EPILOG)
def run(
    context: Context,
    config: Annotated[
        str, Argument(help="A YAML file, or a bundled config such as quick or paper.")
    ],
    out: Out = None,
    seed: Seed = None,
    rounds: Rounds = None,
    tables: Annotated[
        str | None, Option(metavar="all", help="With 3 or more players, play every seating.")
    ] = None,
    until_settled: Annotated[
        bool | None,
        Option("--until-settled", help="Play only what is in doubt; --rounds then caps a cell."),
    ] = None,
    tolerance: Annotated[
        str | None,
        Option(metavar="X", help="The most that a deviation may gain.  [default: 0.0005]"),
    ] = None,
    assignments: Set = None,
    plugins: Plugins = None,
    data_files: DataFiles = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    interpret: Interpret = False,
    as_json: Json = False,
) -> None:
    """Run an experiment from a config. Results go to results/<config name>, or --out."""
    given = arguments(context)
    given.setdefault("out", RESULTS / Path(config).stem)
    with working() as progress:
        result = unolab.run(config, progress=progress, **given)
    print_result(result, as_json, Path(given["out"]))


@commands.command()
def reproduce(
    context: Context,
    claims: Annotated[
        list[str] | None,
        Argument(
            help="equilibrium (the default), four-player, lengths, shortest, large-hands, endgame, "
            "draw-odds or ticket-to-ride."
        ),
    ] = None,
    everything: Annotated[bool, Option("--all", help="Every claim.")] = False,
    out: Out = None,
    seed: Seed = None,
    assignments: Set = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    interpret: Interpret = False,
    as_json: Json = False,
) -> None:
    """Show published figures beside fresh measurements. Exits with 1 if one disagrees."""
    from unolab.experiments.reproduce.experiment import CLAIMS

    given = arguments(context)
    chosen = CLAIMS if given.pop("everything") else claims or ()
    if out is None:  # The default folder always holds the latest measurement.
        given |= {"out": RESULTS / "reproduce", "overwrite": True}
    with working() as progress:
        result = unolab.reproduce(*chosen, progress=progress, **given)
    print_result(result, as_json, Path(given["out"]))
    if not result.agrees:
        raise Exit(FAILED)


@commands.command()
def match(
    context: Context,
    strategies: Annotated[list[str], Argument(help="Each is NAME or NAME:param=value.")],
    players: Players = None,
    rounds: Rounds = None,
    start: Start = None,
    rotate: Annotated[bool, Option(help="Play each deal from every seat.")] = True,
    until_decided: Annotated[
        bool, Option("--until-decided", help="Stop as soon as the answer is clear.")
    ] = False,
    margin: Annotated[
        str | None,
        Option(metavar="X", help="A win rate this near a fair share is equal.  [default: 0.005]"),
    ] = None,
    records: Annotated[
        Path | None, Option(metavar="FILE", help="Keep a row per round, as .csv or .parquet.")
    ] = None,
    events: Annotated[
        Path | None, Option(metavar="FILE", help="Likewise, a row per event.")
    ] = None,
    cards: Annotated[
        Path | None, Option(metavar="FILE", help="Likewise, a row per card that enters a hand.")
    ] = None,
    out: Out = None,
    seed: Seed = None,
    assignments: Set = None,
    plugins: Plugins = None,
    data_files: DataFiles = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    interpret: Interpret = False,
    as_json: Json = False,
) -> None:
    """Play one table, rotated through every seat."""
    with working() as progress:
        result = unolab.match(*strategies, progress=progress, **arguments(context))
    print_result(result, as_json, out)


@commands.command()
def report(folder: Folder, as_json: Json = False) -> None:
    """Rebuild a report from stored results, without playing."""
    print_result(unolab.report(folder), as_json, folder)


@commands.command()
def export(
    folder: Folder,
    file: Annotated[
        Path, Argument(metavar="FILE", help="NAME.tex for the ranking, or NAME.nfg for the game.")
    ],
    top: Annotated[int | None, Option(metavar="N", help="Only the best N.")] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace a file that is not an earlier export.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Write a result's table for LaTeX, or its game for Gambit."""
    written = unolab.load(folder).export(file, top=top, overwrite=overwrite)
    if as_json:
        print_json({"file": str(written)})
    else:
        print_text(f"Wrote {written}")


@commands.command()
def schema() -> None:
    """Print the JSON Schema of config files, for editors."""
    from unolab.experiments.framework.schema import config_schema

    print_json(config_schema())
