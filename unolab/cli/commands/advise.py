from typing import Annotated

from typer import Option

import unolab
from unolab.cli import options
from unolab.cli.app import app
from unolab.cli.output import print_json, print_table, print_text, working


@app.command()
def advise(
    hand: Annotated[list[str], Option(metavar="CARDS", help="Your cards: 'r5, b skip, wild'.")],
    top: Annotated[str, Option(metavar="CARD", help="The top card: 'red 1', R1, +4.")],
    color: Annotated[str | None, Option(metavar="NAME", help="The color named on a wild.")] = None,
    others: Annotated[
        str, Option(metavar="N,N,...", help="The other hands' sizes, the next player's first.")
    ] = "7",
    seen: Annotated[
        list[str] | None, Option(metavar="CARDS", help="The discards under the top card.")
    ] = None,
    drew_on: Annotated[
        list[str] | None,
        Option(metavar="COLORS", help="Colors on which the next player has just had to draw."),
    ] = None,
    follow: Annotated[
        bool, Option("--follow", help="You have just played the top card, under multiples.")
    ] = False,
    advisor: options.Advisor = None,
    against: Annotated[
        str | None,
        Option(metavar="NAME", help="Who plays the others.  [default: expert]"),
    ] = None,
    rounds: options.Rounds = None,
    seed: options.Seed = None,
    assignments: options.Set = None,
    plugins: options.Plugins = None,
    interpret: options.Interpret = False,
    as_json: options.Json = False,
) -> None:
    """The chance of winning after each option in a position."""
    with working():
        advice = unolab.advise(
            hand,
            top,
            color=color,
            others=others,
            seen=seen or (),
            drew_on=drew_on or (),
            follow=follow,
            advisor=advisor,
            against=against,
            settings=options.settings(assignments, rounds=rounds, seed=seed),
            plugins=plugins or (),
            interpret=interpret,
        )
    if as_json:
        print_json(advice.summary)
        return
    print_table(advice.shown())
    print()
    print_text(advice.headline, "bold")
