"""A person at the table, in seat 0."""

from collections.abc import Callable, Mapping

from rich.text import Text

from unolab.cli.narration import action, cards, colored, top_card
from unolab.cli.output import console, print_table, print_text, printable
from unolab.engine.decisions import Decision
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.errors import InputError
from unolab.engine.observation.view import View
from unolab.engine.rules import Rules
from unolab.experiments.framework.report.parts import Table
from unolab.experiments.tools.replay.moves import (
    Choice,
    choose,
    make_move,
    option_meant,
    option_name,
    winners_of,
)
from unolab.strategies.framework.base import Strategy

PERSON = 0
HINT_ROUNDS = 1000
QUESTIONS = {
    Decision.PLAY: "Your move",
    Decision.KEEP: "Play it?",
    Decision.ANSWER: "Your answer",
    Decision.COLOR: "Name a color",
    Decision.SWAP: "Swap hands with",
    Decision.FOLLOW: "Another of that number?",
}


class Left(Exception):
    """The person has had enough."""


class TerminalGame:
    def __init__(
        self, game: ManualGame, opponents: list[tuple[str, Strategy]], hint: Callable[[View], None]
    ) -> None:
        self.game, self.opponents, self.hint = game, opponents, hint
        numbered = len(opponents) > 1
        others = [f"{n} (seat {s})" if numbered else n for s, (n, _) in enumerate(opponents, 1)]
        self.names = ["Player", *others]
        self.screen = console()

    def play(self) -> None:
        game = self.game
        print_text("Type an option's number or name, h for a hint, or q to leave.", "dim")
        for seat, other in enumerate(game.view(PERSON).seats):
            if other.is_partner:  # who sits opposite, in either direction
                print_text(f"Your partner is {self.names[seat]}: you win if either goes out.")
        self._say("First card: ", colored(str(game.view().top)))
        while not game.is_over:
            seat, round_of_game = game.mover, game.round
            choice = self._ask() if seat == PERSON else choose(game, *self.opponents[seat - 1])
            self._say(action(make_move(game, choice), self.names, seen_by=PERSON))
            if game.round != round_of_game:
                scores = zip(self.names, game.scores, strict=True)
                print_text("\nNew round. " + ", ".join(f"{n}: {s}" for n, s in scores), "bold")
                self._say("First card: ", colored(str(game.view().top)))
        print_text(self._ending(), "bold")

    def _ending(self) -> str:
        seats, turns = sorted(winners_of(self.game)), self.game.turns
        if not seats:
            return f"Nobody went out in {turns} turns."
        who = " and ".join("You" if seat == PERSON else self.names[seat] for seat in seats)
        is_plural = PERSON in seats or len(seats) > 1
        return f"{who} {'win' if is_plural else 'wins'} after {turns} turns."

    def _ask(self) -> Choice:
        view = self.game.view()
        offered = {option_name(self.game, view, option): option for option in self.game.options}
        # A forced card is still the person's to lay down; a forced penalty just happens.
        if len(offered) == 1 and view.decision != Decision.PLAY:
            return Choice(self.game.options[0], [])
        self._show(view, list(offered))
        while True:
            try:
                typed = input(f"{QUESTIONS[view.decision]}> ").strip().lower()
            except EOFError:
                raise Left from None
            if typed in ("q", "quit", "exit"):
                raise Left
            if typed in ("h", "hint", "?"):
                self.hint(view)
            elif name := _understood(typed, list(offered)):
                return Choice(offered[name], [])
            else:
                print_text(f"Type a number from 1 to {len(offered)}, an option's name, h or q.")

    def _show(self, view: View, options: list[str]) -> None:
        order = [(steps * view.direction) % view.players for steps in range(1, view.players)]
        sizes = [
            f"{'your partner' if other.is_partner else self.names[seat]} holds {other.hand_size}"
            for seat, other in zip(order, view.others, strict=True)
        ]
        top = top_card(str(view.top), view.color.name.lower())
        self._say("\nTop: ", top, f"    {printable(', '.join(sizes))}")
        self._say("Hand: ", cards(map(str, view.hand)))
        if view.penalty and view.decision == Decision.ANSWER:
            print_text(f"You would draw {view.penalty} cards.")
        menu = [Text(f"[{number}] ") + colored(name) for number, name in enumerate(options, 1)]
        self._say(Text("   ").join(menu))

    def _say(self, *parts: str | Text) -> None:
        self.screen.print(Text.assemble(*parts))


def _understood(typed: str, options: list[str]) -> str | None:
    if not typed and len(options) == 1:
        return options[0]
    numbered = {str(number): name for number, name in enumerate(options, 1)}
    return numbered.get(typed) or option_meant(typed, options)


def show_hint(rules: Rules, advisors: Mapping[str, Strategy], interpret: bool, view: View) -> None:
    from unolab.experiments.tools.advice import advise_on

    try:
        advice = advise_on(view, rules, advisors, HINT_ROUNDS, interpret=interpret)
    except InputError as error:
        print_text(f"No hint: {error}.")
        return
    rows = [(option.name, f"{option.win_chance:.0%}") for option in advice.options]
    print_table(Table(("option", "chance of winning"), rows))
    print_text(advice.headline)
