from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import unolab
from unolab.cli import options
from unolab.cli.app import app
from unolab.cli.output import print_result

VALUES = "What the numbers are: fractions, percent, payoffs, counts or out-of-N."
LAYOUT = "Where the names are: named, row-names, column-names, no-names or pairs."


@app.command()
def solve(
    matrix: Annotated[
        Path,
        Argument(metavar="FILE", help="A matrix or a list of pairs: text, .xlsx or .nfg."),
    ],
    average: Annotated[bool, Option("--average", help="Average two halves that disagree.")] = False,
    unplayed: Annotated[
        float | None,
        Option(metavar="RATE", help="The win rate of a pair that never met, such as 0.5."),
    ] = None,
    values: Annotated[str | None, Option(metavar="KIND", help=VALUES)] = None,
    layout: Annotated[str | None, Option(metavar="KIND", help=LAYOUT)] = None,
    column: Annotated[
        str | None, Option(metavar="NAME", help="The column of results in a list of pairs.")
    ] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None,
    as_json: options.Json = False,
) -> None:
    """Solve and rank any table of two-player match-ups."""
    solution = unolab.solve(
        matrix,
        average=average,
        unplayed=unplayed,
        values=values,
        layout=layout,
        column=column,
        sheet=sheet,
    )
    print_result(solution, as_json)
