"""From a strategy's answers to its best options.

This is plain Python. It runs as it stands for an interpreted strategy, and is compiled together
with the methods of any other.
"""

from unolab.engine.cards import ALL_FACES, CARDS, COLORS, WILD_DRAW_FOUR
from unolab.engine.decisions import CHALLENGE, DECLINE, Decision, first_option
from unolab.engine.observation.view import View
from unolab.strategies.framework.base import Strategy

BLUFF = 1 << WILD_DRAW_FOUR


def best_options(strategy: Strategy, view: View, options: int) -> int:
    """The options that the strategy likes best, as a mask."""
    decision = view.decision
    if decision <= Decision.ANSWER and (options > ALL_FACES or view.rules.challenge):
        options = narrowed(strategy, view, options)
        if options > ALL_FACES:
            return options
    best = 0
    top: float = 0  # whole scores stay whole when compiled, and compare faster
    while options:
        option = first_option(options)
        if decision <= Decision.ANSWER:
            score = strategy.score_card(view, CARDS[option]) + 0
        elif decision == Decision.COLOR:
            score = strategy.score_color(view, COLORS[option]) + 0
        else:
            score = strategy.score_swap(view, option) + 0
        if score - score != 0:
            raise ValueError("a score must be a finite number")
        bit, top = options & -options, top if best else score
        # No branch: the processor could not guess it.
        best = best * bool(score <= top) | bit * bool(score >= top)
        top = max(top, score)
        options &= options - 1
    return best


def narrowed(strategy: Strategy, view: View, options: int) -> int:
    """Settle what the optional rules ask: the cards left to score, or else the one other move."""
    if options >> CHALLENGE & 1 and is_yes(strategy.wants_to_challenge(view)):
        return 1 << CHALLENGE
    answering = view.decision == Decision.ANSWER
    cards = options & ALL_FACES
    if cards & BLUFF and view.rules.challenge and not answering and view.color_counts[view.color]:
        if is_yes(strategy.wants_to_bluff(view)):
            return BLUFF
        cards ^= BLUFF
    rest = cards if options >> DECLINE & 1 else 0
    while rest:
        card = CARDS[first_option(rest)]
        if answering:
            held_back = not is_yes(strategy.wants_to_stack(view, card))
        else:
            held_back = is_yes(strategy.wants_to_keep(view, card))
        if held_back:
            cards ^= rest & -rest
        rest &= rest - 1
    return cards or 1 << DECLINE


def is_yes(answer: bool | None) -> bool:
    if answer is None or answer != answer:
        raise ValueError("an answer must be True or False")
    return answer != 0
