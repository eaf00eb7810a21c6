"""The game of `unolab play`, in which a person at the terminal has seat 0."""

import re
from functools import cached_property

from unolab.cli.output import print_cards, print_shown, print_text
from unolab.engine.decisions import Decision
from unolab.engine.errors import InputError
from unolab.engine.observation.view import View
from unolab.experiments.framework.config.document import given
from unolab.experiments.framework.config.model import rule_settings
from unolab.experiments.framework.text import position_in_words, top_in_words
from unolab.experiments.match.config import MatchConfig
from unolab.experiments.tools.advice import advise_on
from unolab.experiments.tools.mistakes import costliest
from unolab.experiments.tools.moves import (
    choose,
    make_move,
    narrate,
    option_meant,
    options_by_name,
    winners_of,
)
from unolab.experiments.tools.position import Advisors
from unolab.experiments.tools.replay import deal_to_show
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.lineup import Lineup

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


class Session:
    """The dialogue with a person who plays deal 0 of a match, in place of its first strategy."""

    def __init__(self, config: MatchConfig, catalog: Catalog, advisor: str | None) -> None:
        self.config, self.catalog, self.game = config, catalog, deal_to_show(config, catalog, 0)
        keys = given(advisor=advisor, rules=config.rules, interpret=config.interpret)
        self.advisors = Advisors.parse(keys, catalog)
        self.choices: list[tuple[View, int]] = []  # what the person saw and took, given a choice
        others = config.naming.names(config.seating[1:])
        if len(others) > 1:
            others = [f"{name} (seat {seat})" for seat, name in enumerate(others, 1)]
        self.names = ["You", *others]

    def play(self) -> None:
        """Play to the end. If the person quits, raise `EOFError`, as the end of the input does."""
        game = self.game
        print_text("Type an option's number or name, h for a hint, or q to leave.", "dim")
        if changes := rule_settings(self.config.rules):
            print_text(f"Rules: {', '.join(changes)}.")
        if self.config.rules.teams:
            print_text(
                f"Your partner is {self.names[self.config.sides]}: you win if either goes out."
            )
        print_cards(f"First card: {game.view().top}")
        while not game.is_over:
            seat, round_of_game = game.mover, game.fields.round
            strategy = self.catalog[self.config.seating[seat]]
            choice = (
                (self._ask(), {}) if seat == PERSON else choose(game, self.names[seat], strategy)
            )
            told = narrate(make_move(game, *choice), self.names, seen_by=PERSON)
            # Moves are told in the third person, so the verbs after "You" lose their s.
            print_cards(re.sub(r"\b(You \w+)s(?:( the turn and draw)s)?\b", r"\1\2", told))
            if game.fields.round != round_of_game:
                scores = zip(self.names, game.fields.scores, strict=False)
                print_text("\nNew round. " + ", ".join(f"{n}: {s}" for n, s in scores), "bold")
                print_cards(f"First card: {game.view().top}")
        print_text(self._ending(), "bold")

    def _ending(self) -> str:
        seats, turns = sorted(winners_of(self.game)), self.game.turns
        if not seats:
            return f"Nobody went out in {turns} turns."
        who = " and ".join(self.names[seat] for seat in seats)
        is_plural = PERSON in seats or len(seats) > 1
        return f"{who} {'win' if is_plural else 'wins'} after {turns} turns."

    def _ask(self) -> int:
        """Show the position, and ask until the person has named an option."""
        view, offered = self.game.view(), options_by_name(self.game)
        # A forced card is still the person's to lay down, but a forced penalty just happens.
        if len(offered) == 1 and view.decision != Decision.PLAY:
            return self.game.options[0]
        menu = {str(number): name for number, name in enumerate(offered, 1)}
        self._show(view)
        print_cards("   ".join(f"[{number}] {name}" for number, name in menu.items()))
        if len(offered) == 1:
            menu[""] = menu["1"]  # Enter takes the only option.
        while True:
            typed = input(f"{QUESTIONS[view.decision]}> ").strip().lower()
            if typed in ("q", "quit", "exit"):
                raise EOFError
            if typed in ("h", "hint", "?"):
                self._hint(view)
            elif name := menu.get(typed) or option_meant(typed, offered):
                if len(offered) > 1:
                    self.choices.append((view, offered[name]))
                return offered[name]
            else:
                print_text(f"Type a number from 1 to {len(offered)}, an option's name, h or q.")

    def _show(self, view: View) -> None:
        """Print the top card, the sizes of the other hands in the order of play, and the hand."""
        sizes = []
        for steps, other in enumerate(view.others, 1):
            name = self.names[steps * view.direction % view.players]
            sizes.append(f"{'your partner' if other.is_partner else name} holds {other.hand_size}")
        top = top_in_words(str(view.top), view.color.name.lower())
        print_cards(f"\nTop: {top}    {', '.join(sizes)}\nHand: {', '.join(map(str, view.hand))}")
        if view.penalty and view.decision == Decision.ANSWER:
            print_text(f"You would draw {view.penalty} cards.")

    def _hint(self, view: View) -> None:
        """Print each option's chance of winning, as `unolab advise` would estimate it."""
        try:
            print_shown(advise_on(view, self.config.rules, self._lineup, HINT_ROUNDS).shown())
        except InputError as error:
            print_text(f"No hint: {error}.")

    def review(self) -> None:
        """Print the person's costliest choices, unless Ctrl-C comes first."""
        if not self.choices:
            return
        try:
            print_text("\nLooking for your costliest choices. Ctrl-C skips that.", "dim")
            found = costliest(self.choices, self.config.rules, self._lineup)
        except (InputError, KeyboardInterrupt) as error:
            print_text(f"No review: {str(error) or 'skipped'}.")
            return
        for view, taken, better in found:
            position = position_in_words(
                view._table.round, view.turn, view.top, view.color, view.hand
            )
            print_cards(
                f"{position}, you chose {taken.name}. By what you could see, {better.name} was "
                f"better, by {taken.behind_best:.0%} of a win."
            )
        if not found:
            print_text("None of your choices cost more than the noise.")

    @cached_property
    def _lineup(self) -> Lineup:
        """The advisor and its opponent, which are made ready only once they are needed."""
        return self.advisors.lineup(self.catalog, self.game.players)
