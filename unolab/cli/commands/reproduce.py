from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import unolab
from unolab.cli import options
from unolab.cli.app import app
from unolab.cli.output import print_result, working
from unolab.cli.status import FAILED

OWN_FOLDER = Path("results/reproduce")


@app.command()
def reproduce(
    claims: Annotated[
        list[str] | None,
        Argument(
            help="equilibrium (the default), four-player, lengths, shortest, large-hands, endgame, "
            "draw-odds or ticket-to-ride."
        ),
    ] = None,
    everything: Annotated[bool, Option("--all", help="Every claim.")] = False,
    out: options.Out = None,
    seed: options.Seed = None,
    assignments: options.Set = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    overwrite: options.Overwrite = False,
    interpret: options.Interpret = False,
    as_json: options.Json = False,
) -> None:
    """Show published figures beside fresh measurements. Exits with 1 if one disagrees."""
    from unolab.experiments.reproduce.config import CLAIMS

    with working() as progress:
        result = unolab.reproduce(
            *(CLAIMS if everything else claims or ()),
            out=out or OWN_FOLDER,
            settings=options.settings(assignments, seed=seed),
            jobs=jobs,
            scheduler=scheduler,
            overwrite=overwrite or out is None,  # its own folder shows the latest measurement
            interpret=interpret,
            progress=progress,
        )
    print_result(result, as_json, out or OWN_FOLDER)
    if not result.agrees:
        raise Exit(FAILED)
