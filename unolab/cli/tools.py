"""The commands that answer at once and leave no result folder.

A command's docstring is its `--help`.
"""

import keyword
import re
import secrets
from pathlib import Path
from typing import Any

from click import argument, command, group

import unolab
from unolab.cli.options import (
    ADVISOR,
    COLOR,
    INTERPRET,
    JOBS,
    JSON,
    OVERWRITE,
    PLAYERS,
    PLUGINS,
    ROUNDS,
    SEED,
    SET,
    START,
    arguments,
    flag,
    repeatable,
)
from unolab.cli.output import (
    FAILED,
    print_cards,
    print_entry,
    print_json,
    print_result,
    print_shown,
    print_text,
    working,
)
from unolab.engine.errors import InputError, brief
from unolab.engine.values import convert
from unolab.strategies.framework.files import blamed_on, write_whole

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


@command
@flag("--all", "List each member of a family, as --json does.", "everything")
@PLUGINS
@JSON
def strategies(everything: bool, as_json: bool, **flags: Any) -> None:
    """List the strategies, with their aliases and parameters."""
    from unolab.experiments.tools.listing import rows_of

    with working():
        listed = unolab.list_strategies(**flags)
    if as_json:
        print_json({"strategies": listed})
        return
    for row in rows_of(listed, everything):
        print_entry(*row)
    print_text(
        "\nThe strongest is expert, and then come search, which is by far the slowest, and learned."
        "\nTo change a parameter, write NAME:param=value, as in keeper:danger=2. One that is shown "
        "as ... is too long to type, as a network's weights are. The manual explains each one, in "
        "docs/reference/strategies.md."
    )


@command
@argument("typed", metavar="NAME")
@OVERWRITE
@JSON
def new(typed: str, overwrite: bool, as_json: bool) -> None:
    """Write a working strategy file to edit.

    NAME is a name such as my-strategy, or the path of the file to write.
    """
    from unolab.experiments.framework.replay_command import command_line
    from unolab.strategies.framework.catalog.names import Catalog

    path = Path(typed)
    stem = path.name.removesuffix(".py").strip("-_ ")
    # `my-strategy`, `my_strategy` and `MyStrategy` all split into the same two words.
    words = re.split(r"[-_ ]+|(?<=[a-z0-9])(?=[A-Z])", stem)
    class_name, name = "".join(map(str.capitalize, words)), "-".join(words).lower()
    if not class_name.isidentifier() or keyword.iskeyword(class_name) or class_name in IMPORTED:
        raise InputError(f"{brief(typed)} cannot name a class: try words, as in my-strategy")
    if Catalog().knows(name):
        raise InputError(f"there is already a strategy called {name}: choose another name")
    if path.suffix != ".py":
        path = path.with_name(f"{name.replace('-', '_')}.py")
    with blamed_on(path):
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists already: use --overwrite to replace it")
    write_whole(path, TEMPLATE.format(name=name, class_name=class_name).encode())
    if as_json:
        print_json({"name": name, "file": str(path)})
        return
    file = command_line([str(path)])
    print_text(
        f"Wrote {path}. Edit it, then:\n  unolab check {file}\n"
        f"  unolab match {name} gaur-2p --plugin {file} --until-decided"
    )


@command
@argument("strategy")
@ROUNDS
@SEED
@SET
@PLUGINS
@JOBS
@INTERPRET
@JSON
def check(as_json: bool, **flags: Any) -> int:
    """Test a strategy against the contract, and see how it fares.

    STRATEGY is a Python file, or a name. Exits with 1 if it fails.
    """
    with working():
        checkups = unolab.check(**arguments(flags))
    passed = all(checkup.passed for checkup in checkups)
    if as_json:
        print_json({"passed": passed, "strategies": [checkup.summary for checkup in checkups]})
    else:
        for checkup in checkups:
            print_text(checkup.name, "bold")
            for clause in checkup.clauses:
                verdict, style = ("ok", "") if clause.passed else ("FAILED", "red")
                print_text(f"  {verdict:6} {clause.name}: {clause.detail}", style)
            for sentence in checkup.measurements():
                print_text(f"  {sentence}")
    return 0 if passed else FAILED


@command
@argument("strategies", nargs=-1, required=True)
@flag("--deal D", "The deal's number, as in --records.", default=0)
@flag(
    "--versus OTHER", "Find a deal, from D on, that ends differently if OTHER takes the first seat."
)
@PLAYERS
@START
@SEED
@SET
@PLUGINS
@INTERPRET
@JSON
def replay(strategies: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Show one round turn by turn, with each option's score.

    STRATEGIES are given by seat or, under teams, by team.
    """
    with working():
        found = unolab.replay(*strategies, **arguments(flags))
    if as_json:
        print_json(found.summary)
    else:
        print_text(f"Deal {found.deal}, seed {found.seed}", "bold")
        print_cards("\n".join(found.transcript()))
        if not found.error:
            print_text(f"\n{found.headline}", "bold")
    if found.error:
        raise unolab.StrategyError(found.error)


@command
@repeatable("--hand CARDS", "Your cards: 'r5, b skip, wild'.", required=True)
@flag("--top CARD", "The top card: 'red 1', R1, +4.", required=True)
@COLOR
@flag("--others N,N,...", "The other hands' sizes, the next player's first.", default="7")
@repeatable("--seen CARDS", "The discards under the top card.")
@repeatable("--drew-on COLORS", "Colors on which the next player has just had to draw.")
@repeatable(
    "--known CARDS", "Cards in the next player's hand. Repeat it for the further hands of --others."
)
@flag("--penalty N", "The top card aims N cards at you.")
@flag("--previous-color NAME", "The color before a Wild Draw Four on top.")
@flag("--drawn CARD", "A card that you have just drawn, besides --hand.")
@flag("--follow", "You have just played the top card, under multiples.")
@flag("--name-color", "You have just played the wild on top.")
@flag("--swap", "You have just played the top card, which swaps hands.")
@ADVISOR
@flag("--against NAME", "The opponents' strategy.  [default: expert]")
@ROUNDS
@SEED
@SET
@PLUGINS
@INTERPRET
@JSON
def advise(as_json: bool, **flags: Any) -> None:
    """Give the chance of winning after each option in a position."""
    with working():
        advice = unolab.advise(**arguments(flags))
    if as_json:
        print_json(advice.summary)
    else:
        print_shown(advice.shown())


@command
@argument("opponents", nargs=-1)
@PLAYERS
@SEED
@ADVISOR
@SET
@PLUGINS
@INTERPRET
def play(opponents: tuple[str, ...], advisor: str | None, **flags: Any) -> None:
    """Play against strategies yourself.

    OPPONENTS are by default gaur-2p. Without --seed, every game is a new one. At the end, the
    advisor shows your costliest choices.
    """
    from unolab.cli.play import Session
    from unolab.experiments.match.experiment import plan_table

    # The first name only holds the person's seat. If each names a team, it is also the partner.
    named = opponents or ["gaur-2p"]
    plan = plan_table([named[-1], *named], seed=secrets.randbelow(10**6), **arguments(flags))
    session = Session(*plan, advisor)
    try:
        session.play()
    except EOFError:
        print_text("\nYou left the table.")
    session.review()
    print_text(f"For the same cards again, use --seed {plan.config.seed}.", "dim")


@command
@argument("matrix", metavar="FILE", type=Path)
@flag("--average", "Average A against B with B against A, if they disagree.")
@flag(
    "--unplayed RATE",
    "The win rate of a pair that never met, such as 0.5 or 50%.",
    type=lambda text: convert(text, float),
)
@flag("--values KIND", "What the numbers are: fractions, percent, payoffs, counts or out-of-N.")
@flag("--layout KIND", "Where the names are: named, row-names, column-names, no-names or pairs.")
@flag("--column NAME", "The column of results in a list.")
@flag("--sheet NAME", "The sheet of a workbook.")
@repeatable("--ignore NAME", "A column or a row to leave out; repeatable.")
@JSON
def solve(as_json: bool, **flags: Any) -> None:
    """Solve and rank any table of two-player match-ups.

    FILE is a matrix, a list of pairs or of games, or a result folder.
    """
    print_result(unolab.solve(**flags), as_json)


@group
def odds() -> None:
    """Work out exact draw odds."""


@odds.command
@flag("--cards N", "How many cards might be drawn.", type=int)
@flag("--matches K", "How many of them match.", type=int)
@flag("--top CARD", "In place of counts, the card to match: 'red 1', R1, +4.")
@COLOR
@repeatable("--hand CARDS", "Your cards, as in 'b3, g skip, y+2'.")
@repeatable("--seen CARDS", "Other cards that cannot be drawn.")
@flag("--deck 108|112", "The deck's size. 112 has four more Wilds.", default=108)
@flag(
    "--action-cards/--no-action-cards",
    "Whether a Skip, Reverse or Draw Two counts as a match.",
    default=True,
)
@flag("--at-least N", "Give the chance of N or more draws.", default=7)
@JSON
def draws(at_least: int, as_json: bool, **flags: Any) -> None:
    """Say how many cards are drawn until the first match."""
    from unolab.experiments.odds.draws import describe_draws

    law = unolab.odds.draws(**flags)
    if as_json:
        print_json(law.summary(at_least))
    else:
        print_shown(describe_draws(law, at_least))


@odds.command
@flag("--useful-colors N", "The colors that you can use.", default=4)
@flag("--colors N", "Colors in the deck.", default=8)
@flag("--per-color N", "Cards of each color.", default=12)
@flag("--wilds N", "Wilds in the deck.", default=14)
@flag("--face-up N", "Face-up cards: one wild, and the rest useless.", default=5)
@flag("--draws N", "Blind draws in place of the wild.", default=2)
@JSON
def ticket_to_ride(as_json: bool, **flags: Any) -> None:
    """Weigh a face-up wild against blind draws. The defaults are Ticket to Ride's."""
    from unolab.experiments.odds.blind import describe_blind_draws

    blind = unolab.odds.ticket_to_ride(**flags)
    if as_json:
        print_json(blind.summary())
    else:
        print_shown(describe_blind_draws(blind))
