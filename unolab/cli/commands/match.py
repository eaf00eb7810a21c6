from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import unolab
from unolab.cli import options
from unolab.cli.app import app
from unolab.cli.output import print_result, working


@app.command()
def match(
    strategies: Annotated[list[str], Argument(help="Each is NAME or NAME:param=value.")],
    players: options.Players = None,
    rounds: options.Rounds = None,
    start: options.Start = None,
    rotate: Annotated[
        bool, Option("--rotate/--no-rotate", help="Play each deal from every seat.")
    ] = True,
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
    out: options.Out = None,
    seed: options.Seed = None,
    assignments: options.Set = None,
    plugins: options.Plugins = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    overwrite: options.Overwrite = False,
    interpret: options.Interpret = False,
    as_json: options.Json = False,
) -> None:
    """Play one table, rotated through every seat."""
    changes = options.settings(
        assignments, start, seed=seed, rounds=rounds, players=players, margin=margin
    )
    with working() as progress:
        result = unolab.match(
            *strategies,
            rotate=rotate,
            until_decided=until_decided,
            records=records,
            events=events,
            cards=cards,
            out=out,
            settings=changes,
            plugins=plugins or (),
            jobs=jobs,
            scheduler=scheduler,
            overwrite=overwrite,
            interpret=interpret,
            progress=progress,
        )
    print_result(result, as_json, out)
