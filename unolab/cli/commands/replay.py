from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import unolab
from unolab.cli import options
from unolab.cli.app import app
from unolab.cli.output import console, print_json, print_text, printable, working

if TYPE_CHECKING:
    from unolab.experiments.tools.replay.run import Replay


@app.command()
def replay(
    strategies: Annotated[list[str], Argument(help="By seat or, under teams, by team.")],
    deal: Annotated[int, Option(metavar="D", help="The deal's number, as in --records.")] = 0,
    versus: Annotated[
        str | None,
        Option(
            metavar="OTHER", help="Find a deal, from D on, that goes otherwise with OTHER first."
        ),
    ] = None,
    players: options.Players = None,
    start: options.Start = None,
    seed: options.Seed = None,
    assignments: options.Set = None,
    plugins: options.Plugins = None,
    interpret: options.Interpret = False,
    as_json: options.Json = False,
) -> None:
    """Show one round turn by turn, with each option's score."""
    changes = options.settings(assignments, start, seed=seed, players=players)
    with working():
        found = unolab.replay(
            *strategies,
            deal=deal,
            versus=versus,
            settings=changes,
            plugins=plugins or (),
            interpret=interpret,
        )
    if as_json:
        print_json(found.summary)
    else:
        _show(found)
    if found.error:
        raise unolab.StrategyError(found.error)


def _show(found: "Replay") -> None:
    from rich.text import Text

    from unolab.cli.narration import action, cards, colored, scored, top_card
    from unolab.experiments.tools.replay.run import ending, parting

    def line(*parts: str | Text) -> None:
        screen.print(Text.assemble(*parts))

    screen, seats = console(), [f"seat {seat}" for seat in range(len(found.strategies))]
    print_text(f"Deal {found.deal}, seed {found.seed}", "bold")
    for seat, name, hand in zip(seats, found.strategies, found.hands, strict=True):
        line(f"{seat}, {printable(name)}: ", cards(hand))
    line("First card: ", colored(found.top), "\n")
    shown = (0, -1)
    for index, move in enumerate(found.moves):
        if move.round != shown[0]:
            print_text(f"\nRound {move.round + 1}", "bold")
        number = "" if (move.round, move.turn) == shown else move.turn
        shown = move.round, move.turn
        line(f"{number:>4} ", action(move, seats))
        if len(move.options) > 1:
            if move.decision != "color":
                line(
                    Text("       on ", "dim"),
                    top_card(move.top, move.color),
                    Text(", holding ", "dim"),
                    cards(move.hand),
                )
            line(Text("       options ", "dim"), scored(move.options))
        if (difference := found.difference) and difference.move == index:
            other = Text(f"  >>   {printable(difference.versus)} differs here: ", "bold")
            line(
                other,
                colored(difference.choice),
                Text("; options ", "dim"),
                scored(difference.options),
            )
    if not found.error:
        print_text(f"\n{ending(found)}", "bold")
    if found.difference:
        print_text(parting(found, found.difference))
