"""The commands that answer at once and leave no result folder."""

import keyword
import re
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Exit, Option, Typer

import unolab
from unolab.cli.options import (
    Advisor,
    Color,
    Interpret,
    Jobs,
    Json,
    Players,
    Plugins,
    Rounds,
    Seed,
    Set,
    Start,
    arguments,
)
from unolab.cli.output import (
    FAILED,
    print_cards,
    print_json,
    print_result,
    print_section,
    print_table,
    print_text,
    working,
)
from unolab.engine.errors import InputError, brief
from unolab.strategies.framework.files import blamed_on, write_whole

if TYPE_CHECKING:
    from unolab.experiments.framework.report.parts import Section

commands = Typer()
odds = Typer(help="Work out exact draw odds.", no_args_is_help=True, rich_markup_mode=None)
commands.add_typer(odds, name="odds")

# This is the strategy file that `unolab new` writes.
TEMPLATE = '''\
from unolab import Card, Color, Strategy, View, register


@register(name="{name}")
class {class_name}(Strategy):
    """Keeps its wilds until the next player is nearly out."""

    danger: int = 2  # fields are parameters: try {name}:danger=3

    def score_card(self, view: View, card: Card) -> float:
        # The best-scored legal card is played.
        if card.is_wild:
            return 100.0 if view.next_hand_size <= self.danger else -100.0
        return view.color_counts[card.color]

    def score_color(self, view: View, color: Color) -> float:
        # After a wild, the best-scored color is named.
        return view.color_counts[color]

    # Other rules ask more, and each method has a default: wants_to_keep, wants_to_bluff,
    # wants_to_challenge, wants_to_stack, wants_to_follow and score_swap. Under `teams`, one of
    # view.seats has is_partner.
'''
IMPORTED = ("Card", "Color", "Strategy", "View")  # The new class cannot have one of these names.


@commands.command()
def strategies(plugins: Plugins = None, as_json: Json = False) -> None:
    """List the strategies, with their aliases and parameters."""
    from unolab.experiments.tools.listing import sections_of

    with working():
        listed = unolab.list_strategies(plugins=plugins or ())
    if as_json:
        print_json({"strategies": listed})
        return
    alone, *families = sections_of(listed)
    for section in (*families, alone):  # The last one stays on the screen.
        print_section(section)


@commands.command()
def new(
    name: Annotated[str, Argument(help="Such as my-strategy, or the path of the file to write.")],
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the file.")] = False,
    as_json: Json = False,
) -> None:
    """Write a working strategy file to edit."""
    from unolab.experiments.framework.replay_command import command_line

    name, path = _write_template(name, overwrite)
    if as_json:
        print_json({"name": name, "file": str(path)})
        return
    file = command_line([str(path)])
    print_text(f"Wrote {path}. Edit it, then:")
    print_text(f"  unolab check {file}")
    print_text(f"  unolab match {name} gaur-2p --plugin {file} --until-decided")


@commands.command()
def check(
    context: Context,
    strategy: Annotated[str, Argument(metavar="FILE_OR_NAME", help="A Python file, or a name.")],
    rounds: Rounds = None,
    seed: Seed = None,
    assignments: Set = None,
    plugins: Plugins = None,
    jobs: Jobs = None,
    interpret: Interpret = False,
    as_json: Json = False,
) -> None:
    """Test a strategy against the contract, and see how it fares. Exits with 1 if it fails."""
    from unolab.experiments.tools.check import clause_line

    with working():
        checkups = unolab.check(strategy, **arguments(context))
    passed = all(checkup.passed for checkup in checkups)
    if as_json:
        print_json({"passed": passed, "strategies": [checkup.summary for checkup in checkups]})
    else:
        for checkup in checkups:
            print_text(checkup.name, "bold")
            for clause in checkup.clauses:
                print_text(f"  {clause_line(clause).headline}", "" if clause.passed else "red")
            for sentence in checkup.measurements():
                print_text(f"  {sentence}")
    if not passed:
        raise Exit(FAILED)


@commands.command()
def replay(
    context: Context,
    strategies: Annotated[list[str], Argument(help="By seat or, under teams, by team.")],
    deal: Annotated[int, Option(metavar="D", help="The deal's number, as in --records.")] = 0,
    versus: Annotated[
        str | None,
        Option(
            metavar="OTHER", help="Find a deal, from D on, that goes otherwise with OTHER first."
        ),
    ] = None,
    players: Players = None,
    start: Start = None,
    seed: Seed = None,
    assignments: Set = None,
    plugins: Plugins = None,
    interpret: Interpret = False,
    as_json: Json = False,
) -> None:
    """Show one round turn by turn, with each option's score."""
    with working():
        found = unolab.replay(*strategies, **arguments(context))
    if as_json:
        print_json(found.summary)
    else:
        print_text(f"Deal {found.deal}, seed {found.seed}", "bold")
        print_cards("\n".join(found.transcript()))
        if not found.error:
            print_text(f"\n{found.headline}", "bold")
    if found.error:
        raise unolab.StrategyError(found.error)


@commands.command()
def advise(
    context: Context,
    hand: Annotated[list[str], Option(metavar="CARDS", help="Your cards: 'r5, b skip, wild'.")],
    top: Annotated[str, Option(metavar="CARD", help="The top card: 'red 1', R1, +4.")],
    color: Color = None,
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
    advisor: Advisor = None,
    against: Annotated[
        str | None, Option(metavar="NAME", help="Who plays the others.  [default: expert]")
    ] = None,
    rounds: Rounds = None,
    seed: Seed = None,
    assignments: Set = None,
    plugins: Plugins = None,
    interpret: Interpret = False,
    as_json: Json = False,
) -> None:
    """Give the chance of winning after each option in a position."""
    with working():
        advice = unolab.advise(**arguments(context))
    if as_json:
        print_json(advice.summary)
        return
    print_table(advice.shown())
    print_text(f"\n{advice.headline}", "bold")


@commands.command()
def play(
    context: Context,
    opponents: Annotated[list[str] | None, Argument(help="Strategies.  [default: gaur-2p]")] = None,
    players: Players = None,
    seed: Seed = None,
    advisor: Advisor = None,
    assignments: Set = None,
    plugins: Plugins = None,
    interpret: Interpret = False,
) -> None:
    """Play against strategies yourself. Without --seed, every game is a new one."""
    from unolab.cli.play import Session
    from unolab.experiments.match.experiment import plan_table

    # The first name only holds the person's seat. If each names a team, it is also the partner.
    named = opponents or ["gaur-2p"]
    keys = {"seed": secrets.randbelow(10**6), "interpret": interpret}
    settings = arguments(context)["settings"]
    config, catalog = plan_table([named[-1], *named], keys, settings, plugins or ())
    try:
        Session(config, catalog, advisor).play()
    except EOFError:
        print_text("\nYou left the table.")
    print_text(f"For the same cards again, use --seed {config.seed}.", "dim")


@commands.command()
def solve(
    context: Context,
    matrix: Annotated[
        Path,
        Argument(metavar="FILE", help="A matrix, a list of pairs or of games, or a result folder."),
    ],
    average: Annotated[bool, Option("--average", help="Average two halves that disagree.")] = False,
    unplayed: Annotated[
        float | None,
        Option(metavar="RATE", help="The win rate of a pair that never met, such as 0.5."),
    ] = None,
    values: Annotated[
        str | None,
        Option(
            metavar="KIND",
            help="What the numbers are: fractions, percent, payoffs, counts or out-of-N.",
        ),
    ] = None,
    layout: Annotated[
        str | None,
        Option(
            metavar="KIND",
            help="Where the names are: named, row-names, column-names, no-names or pairs.",
        ),
    ] = None,
    column: Annotated[
        str | None, Option(metavar="NAME", help="The column of results in a list.")
    ] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="NAME", help="A column or a row to leave out; repeatable.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Solve and rank any table of two-player match-ups."""
    print_result(unolab.solve(matrix, **arguments(context)), as_json)


@odds.command()
def draws(
    context: Context,
    cards: Annotated[int | None, Option(metavar="N", help="The cards that could come.")] = None,
    matches: Annotated[int | None, Option(metavar="K", help="How many of them match.")] = None,
    top: Annotated[
        str | None, Option(metavar="CARD", help="Or count from the top card: 'red 1', R1, +4.")
    ] = None,
    color: Color = None,
    hand: Annotated[
        list[str] | None, Option(metavar="CARDS", help="Your cards, as in 'b3, g skip, y+2'.")
    ] = None,
    seen: Annotated[
        list[str] | None, Option(metavar="CARDS", help="Other cards that cannot come.")
    ] = None,
    deck: Annotated[int, Option(metavar="108|112", help="112 has four more Wilds.")] = 108,
    action_cards: Annotated[
        bool, Option(help="Whether a Skip, Reverse or Draw Two counts as a match.")
    ] = True,
    at_least: Annotated[int, Option(metavar="N", help="The chance of this many or more.")] = 7,
    as_json: Json = False,
) -> None:
    """Say how many cards are drawn until the first match."""
    from unolab.experiments.odds.draws import describe_draws

    given = arguments(context)
    del given["at_least"]
    law = unolab.odds.draws(**given)
    if as_json:
        print_json(law.summary(at_least))
    else:
        _print_odds(*describe_draws(law, at_least))


@odds.command()
def ticket_to_ride(
    context: Context,
    useful_colors: Annotated[int, Option(metavar="C", help="The colors that you can use.")] = 4,
    colors: Annotated[int, Option(metavar="N", help="Colors in the deck.")] = 8,
    per_color: Annotated[int, Option(metavar="N", help="Cards of each color.")] = 12,
    wilds: Annotated[int, Option(metavar="N", help="Wilds in the deck.")] = 14,
    face_up: Annotated[int, Option(metavar="N", help="One is a wild, the rest useless.")] = 5,
    draws: Annotated[int, Option(metavar="N", help="Blind draws in place of the wild.")] = 2,
    as_json: Json = False,
) -> None:
    """Weigh a face-up wild against blind draws. The defaults are Ticket to Ride's."""
    from unolab.experiments.odds.blind import describe_blind_draws

    blind = unolab.odds.ticket_to_ride(**arguments(context))
    if as_json:
        print_json(blind.summary())
    else:
        _print_odds(*describe_blind_draws(blind))


def _print_odds(headline: str, sections: Sequence["Section"]) -> None:
    [section] = sections
    if section.table:
        print_table(section.table)
    print_text(f"\n{section.text}\n")
    print_text(headline, "bold")


def _write_template(typed: str, overwrite: bool = False) -> tuple[str, Path]:
    """Write the template for a name or a path, and return the strategy's name and its file."""
    from unolab.strategies.framework.catalog.names import Catalog

    stem = Path(typed).name.removesuffix(".py")
    words = re.split(r"[-_ ]+|(?<=[a-z0-9])(?=[A-Z])", stem.strip("-_ "))
    class_name, name = "".join(map(str.capitalize, words)), "-".join(words).lower()
    if not class_name.isidentifier() or keyword.iskeyword(class_name) or class_name in IMPORTED:
        raise InputError(f"{brief(typed)} cannot name a class: try words, as in my-strategy")
    if Catalog().knows(name):
        raise InputError(f"there is already a strategy called {name}: choose another name")
    path = (
        Path(typed)
        if typed.endswith(".py")
        else Path(typed).with_name(f"{name.replace('-', '_')}.py")
    )
    with blamed_on(path):
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists already: use --overwrite to replace it")
    write_whole(path, TEMPLATE.format(name=name, class_name=class_name).encode())
    return name, path
