from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

import unolab
from unolab.cli import options
from unolab.cli.app import app
from unolab.cli.output import print_json, print_table, print_text

if TYPE_CHECKING:
    from unolab.experiments.framework.report.parts import Section

odds = Typer(help="Work out exact draw odds.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(odds, name="odds")


@odds.command()
def draws(
    cards: Annotated[int | None, Option(metavar="N", help="The cards that could come.")] = None,
    matches: Annotated[int | None, Option(metavar="K", help="How many of them match.")] = None,
    top: Annotated[
        str | None, Option(metavar="CARD", help="Or count from the top card: 'red 1', R1, +4.")
    ] = None,
    color: Annotated[str | None, Option(metavar="NAME", help="The color named on a wild.")] = None,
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
    as_json: options.Json = False,
) -> None:
    """How many cards until the first match?"""
    law = unolab.odds.draws(
        cards,
        matches,
        top=top,
        color=color,
        hand=", ".join(hand or ()),
        seen=", ".join(seen or ()),
        deck=deck,
        action_cards=action_cards,
    )
    if as_json:
        print_json(law.summary(at_least))
        return
    from unolab.experiments.odds.exact.answers import draws_headline, draws_section

    _print(draws_section(law, at_least), draws_headline(law, at_least))


@odds.command()
def ticket_to_ride(
    useful_colors: Annotated[int, Option(metavar="C", help="The colors that you can use.")] = 4,
    colors: Annotated[int, Option(metavar="N", help="Colors in the deck.")] = 8,
    per_color: Annotated[int, Option(metavar="N", help="Cards of each color.")] = 12,
    wilds: Annotated[int, Option(metavar="N", help="Wilds in the deck.")] = 14,
    face_up: Annotated[int, Option(metavar="N", help="One is a wild, the rest useless.")] = 5,
    draws: Annotated[int, Option(metavar="N", help="Blind draws in place of the wild.")] = 2,
    as_json: options.Json = False,
) -> None:
    """Weigh a face-up wild against blind draws. The defaults are Ticket to Ride's."""
    blind = unolab.odds.ticket_to_ride(
        useful_colors, colors=colors, per_color=per_color, wilds=wilds, face_up=face_up, draws=draws
    )
    if as_json:
        print_json(blind.summary())
        return
    from unolab.experiments.odds.exact.answers import blind_headline, blind_section

    _print(blind_section(blind), blind_headline(blind))


def _print(section: "Section", headline: str) -> None:
    if section.table:
        print_table(section.table)
    print_text(f"\n{section.text}\n")
    print_text(headline, "bold")
