"""A person's costliest choices in one game, for the review at the end of `unolab play`.

A choice is weighed against the advisor's option on deals that fit what the person saw, so how the
game really went plays no part. There is no time to weigh all choices well. The *suspects*, in
which the two differ, are sifted in stages, with ever more deals for ever fewer of them. The last
few are then judged on fresh deals, so that having been picked flatters no cost, and their intervals
hold together.
"""

import time
from collections.abc import Sequence

from unolab.engine.drivers.manual import ManualGame
from unolab.engine.observation.sampling import sampled_table
from unolab.engine.observation.view import View
from unolab.engine.rules import Rules
from unolab.experiments.tools.advice import Prospect, advise_on
from unolab.strategies.framework.lineup import Lineup

STAGES = 16, 32, 128, 512  # These are the deals for each suspect. The verdict has 8 times as many.
KEPT = 512  # A stage of n deals keeps this many suspects divided by n, but at least FINALISTS.
FINALISTS, SHOWN = 5, 3
SLOW_STAGE = 0.7  # A stage that takes more seconds than this is the last.

Mistake = tuple[View, Prospect, Prospect]  # the position, the option taken, and the better one


def costliest(choices: Sequence[tuple[View, int]], rules: Rules, lineup: Lineup) -> list[Mistake]:
    """Return the costliest choices beyond the noise. A choice is a view and the option taken."""
    # A suspect is a choice from which the advisor's differs. Any sample of the hidden cards will do
    # for asking it, since it sees only the view.
    with lineup.playing() as deciders:
        suspects = [
            (view, option, advice)
            for view, option in choices
            if (advice := ManualGame(sampled_table(view, 1)).choice_of(deciders, 0)) != option
        ]

    def weigh(rounds: int, view: View, option: int, advice: int) -> Mistake:
        # Each stage has another number of rounds, which therefore serves as its seed.
        both = 1 << option | 1 << advice
        options = advise_on(view, rules, lineup, rounds, rounds, only=both, among=FINALISTS).options
        return view, next(each for each in options if each.option == option), options[0]

    for rounds in STAGES:
        started = time.monotonic()
        suspects.sort(key=lambda each: -weigh(rounds, *each)[1].behind_best.estimate)
        del suspects[max(FINALISTS, KEPT // rounds) :]
        # The first stage also loads the code, so its time says nothing.
        if rounds > STAGES[0] and time.monotonic() - started > SLOW_STAGE:
            break
    del suspects[FINALISTS:]
    verdicts = [weigh(8 * rounds, *each) for each in suspects]
    verdicts.sort(key=lambda each: -each[1].behind_best.estimate)
    return [each for each in verdicts if each[1].behind_best.low > 0][:SHOWN]
