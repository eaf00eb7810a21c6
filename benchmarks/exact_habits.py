"""What bluffing, challenging and drawing by choice are worth in the games of `exact-ladder`.

    python benchmarks/exact_habits.py

For each habit, one seat at a time must do without it, and its opponent knows. That is the game in
which the seat forfeits the round if it uses the habit, and it is solved like any other. The habit's
worth is what the seat then wins less, as a mean over the two seats.
"""

from dataclasses import replace

import numpy as np

from unolab import Decision, Strategy, View
from unolab.engine.cards import WILD_DRAW_FOUR
from unolab.engine.decisions import CHALLENGE, DECLINE
from unolab.experiments.analysis.sequence_form import SequenceForm, approach_equilibrium
from unolab.experiments.exact.game_tree import GameTree
from unolab.experiments.framework.loading import plan
from unolab.strategies.framework.lineup import Lineup

TOLERANCE = 1e-5
HABITS = ("bluff", "challenge", "draw by choice")


class Without(Strategy):
    """Likes all options alike, apart from those of one of the `HABITS`."""

    habit: int = 0

    def score_options(self, view: View, options: tuple[int, ...]) -> list[bool]:
        if view.decision == Decision.COLOR:
            return [True for _ in options]
        banned = -1
        if self.habit == 0 and view.color_counts[view.color]:
            banned = WILD_DRAW_FOUR
        if self.habit == 1:
            banned = CHALLENGE
        if self.habit == 2 and view.decision != Decision.ANSWER:
            banned = DECLINE
        return [option != banned for option in options]


def solve(game: SequenceForm) -> tuple[float, np.ndarray]:
    best = next(found for _, gap, found in approach_equilibrium(game) if gap <= TOLERANCE)
    return best @ (game.payoffs @ best), best


def main() -> None:
    lineup = Lineup({habit: Without(number) for number, habit in enumerate(HABITS)})
    for run in plan("exact-ladder").config.runs.values():
        if not run.rules.voluntary_draw:
            continue
        value, optimal = solve(GameTree(run.rules, lambda *_: None).whole())
        for number, habit in enumerate(HABITS):
            tree = GameTree(run.rules, lambda *_: None, deciders=lineup.deciders[[number]])
            game, has_used = tree.whole(), tree.sequences["weight"] == 0
            endings = optimal * (game.chances @ optimal + optimal @ game.chances)
            worth = 0.0
            for sequences, sign in zip(game.chances.coords, (1, -1), strict=True):
                payoffs = game.payoffs.copy()
                forfeit = -sign * game.chances.data / 2
                payoffs.data = np.where(has_used[sequences], forfeit, payoffs.data)
                worth += sign * (value - solve(replace(game, payoffs=payoffs))[0]) / 2
            used = endings[has_used].sum() / 2
            print(
                f"{run.rules.deck.size} cards, {habit}: in {used:.2%} of rounds, worth {worth:z.3%}"
            )


if __name__ == "__main__":
    main()
