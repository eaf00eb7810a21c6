from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import unolab
from unolab.cli import options
from unolab.cli.app import app
from unolab.cli.output import print_json, print_text


@app.command()
def export(
    folder: Annotated[Path, Argument(metavar="DIR", help="A result folder.")],
    file: Annotated[
        Path, Argument(metavar="FILE", help="NAME.tex for the ranking, or NAME.nfg for the game.")
    ],
    top: Annotated[int | None, Option(metavar="N", help="Only the best N.")] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace a file that is not an earlier export.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Write a result's table for LaTeX, or its game for Gambit."""
    written = unolab.load(folder).export(file, top=top, overwrite=overwrite)
    if as_json:
        print_json({"file": str(written)})
    else:
        print_text(f"Wrote {written}")
