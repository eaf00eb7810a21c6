from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import unolab
from unolab.cli import options
from unolab.cli.app import app
from unolab.cli.output import print_result, working


@app.command()
def run(
    config: Annotated[
        str, Argument(help="A YAML file, or a bundled config such as quick or paper.")
    ],
    out: options.Out = None,
    seed: options.Seed = None,
    rounds: options.Rounds = None,
    tables: Annotated[
        str | None,
        Option("--tables", metavar="all", help="Play every seating, not only `fields`."),
    ] = None,
    until_settled: Annotated[
        bool,
        Option("--until-settled", help="Play only what is in doubt; --rounds then caps a cell."),
    ] = False,
    tolerance: Annotated[
        str | None,
        Option("--tolerance", metavar="X", help="Settled: no deviation gains more than this."),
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
