from pathlib import Path
from textwrap import fill
from typing import Annotated

from typer import Argument, Option

import unolab
from unolab.cli import options
from unolab.cli.app import app
from unolab.cli.output import print_result, working
from unolab.configs import BUNDLED, FOLDER

# A paragraph that starts with \b is not wrapped, so names and the path can be copied whole.
NAMES = fill(", ".join(BUNDLED), 76, break_on_hyphens=False)


@app.command(epilog=f"\b\nThe bundled configs, to run by name or to copy from\n{FOLDER}:\n{NAMES}")
def run(
    config: Annotated[
        str, Argument(help="A YAML file, or a bundled config such as quick or paper.")
    ],
    out: options.Out = None,
    seed: options.Seed = None,
    rounds: options.Rounds = None,
    tables: Annotated[
        str | None,
        Option("--tables", metavar="all", help="With 3 or more players, play every seating."),
    ] = None,
    until_settled: Annotated[
        bool,
        Option("--until-settled", help="Play only what is in doubt; --rounds then caps a cell."),
    ] = False,
    tolerance: Annotated[
        str | None,
        Option(metavar="X", help="The most that a deviation may gain.  [default: 0.0005]"),
    ] = None,
    assignments: options.Set = None,
    plugins: options.Plugins = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    overwrite: options.Overwrite = False,
    interpret: options.Interpret = False,
    as_json: options.Json = False,
) -> None:
    """Run an experiment from a config. Results go to results/<config name>, or --out."""
    folder = out or Path("results") / Path(config).stem
    with working() as progress:
        result = unolab.run(
            config,
            out=folder,
            settings=options.settings(assignments, seed=seed, rounds=rounds, tolerance=tolerance),
            tables=tables,
            until_settled=until_settled or None,
            plugins=plugins or (),
            jobs=jobs,
            scheduler=scheduler,
            overwrite=overwrite,
            interpret=interpret,
            progress=progress,
        )
    print_result(result, as_json, folder)
