"""From a strategy's answers to its best options.

This is plain Python. It runs as it stands for an interpreted strategy, and is compiled together
with the methods of any other.
"""

import operator
from typing import Any

from unolab.engine.cards import ALL_FACES, CARDS, COLORS, WILD_DRAW_FOUR, Card
from unolab.engine.decisions import (
    CHALLENGE,
    DECLINE,
    Decision,
    each_option,
    first_option,
    offers_cards,
)
from unolab.engine.observation.view import TableView, View, cards_in, field
from unolab.strategies.framework.base import Score, Strategy

BLUFF = 1 << WILD_DRAW_FOUR


def best_options(strategy: Strategy, view: View, options: int) -> int:
    """The options that the strategy likes best, as a mask."""
    decision = view.decision
    is_card = offers_cards(decision)
    has_questions = options > ALL_FACES or (options & BLUFF and view.rules.challenge)
    if strategy._asks_wants_ and is_card and has_questions:
        options = narrowed(strategy, view, options)
        if options > ALL_FACES:
            return options
    if strategy._scores_options_:
        return best_scored_at_once(strategy, view, options)
    if is_card and strategy._chooses_card_:
        return chosen(strategy, view, options)
    best = 0
    top: Score = 0  # whole scores stay whole when compiled, and compare faster
    while options:
        option = first_option(options)
        if not is_card and decision != Decision.COLOR:
            score = strategy.score_swap(view, option)
        elif is_card:
            score = strategy.score_card(view, CARDS[option])
        else:
            score = strategy.score_color(view, COLORS[option])
        # `call` is compiled once for each type of its values, which settles `isinstance` there.
        best, top = operator.call(contest, best, top, options & -options, score)
        options &= options - 1
    return best


def best_scored_at_once(strategy: Strategy, view: View, options: int) -> int:
    """Return the options to which `score_options` gives the highest score, as a mask."""
    listed = tuple(each_option(options))
    scores = strategy.score_options(view, listed)
    if len(scores) != len(listed):
        raise ValueError("score_options must return one score for each option")
    best = 0
    top: Score = 0
    for place in range(len(listed)):
        best, top = operator.call(contest, best, top, options & -options, scores[place])
        options &= options - 1
    return best


def contest(best: int, top: Score, option: int, score: Score) -> tuple[int, Score]:
    """The best options and their score, once one more option has entered."""
    is_tuple = isinstance(score, tuple)
    if is_tuple:
        is_finite = are_finite(score)
    else:
        score = score + 0
        is_finite = score - score == 0
    if not is_finite:
        raise ValueError("a score must be a finite number")
    if not best:
        return option, score
    if is_tuple is not isinstance(top, tuple):
        raise TypeError("a tuple and a number cannot be ranked")
    # No branch: the processor could not guess it.
    return best * (not score > top) | option * (not score < top), score if score > top else top


def are_finite(numbers: tuple[float, ...]) -> bool:
    return all(number + 0 - number == 0 for number in numbers)


class Shortlist(TableView):
    """The view for `choose_card`. Cards that the strategy has held back are not on offer."""

    __match_args__ = ("_table", "_cards")
    _cards: int

    def __init__(self, table: Any, cards: int) -> None:
        vars(self).update(_table=table, _cards=cards)

    @field
    def playable(self) -> tuple[Card, ...]:
        return cards_in(self._cards)


def chosen(strategy: Any, view: View, cards: int) -> int:
    if not cards & cards - 1:  # as under the default rules, a single card is no choice
        return cards
    shown = Shortlist(view._table, cards)
    card = strategy.choose_card(shown)
    if not (isinstance(card, Card) and card in shown.playable):
        raise ValueError("choose_card must return one of view.playable")
    return int(1 << card.face)


def narrowed(strategy: Strategy, view: View, options: int) -> int:
    """Settle what the optional rules ask: the cards left to score, or else the one other move."""
    if options >> CHALLENGE & 1 and strategy.wants_to_challenge(view):
        return 1 << CHALLENGE
    answering = view.decision == Decision.ANSWER
    cards = options & ALL_FACES
    if cards & BLUFF and view.rules.challenge and not answering and view.color_counts[view.color]:
        if strategy.wants_to_bluff(view):
            return BLUFF
        cards ^= BLUFF
    rest = cards if options >> DECLINE & 1 else 0
    while rest:
        card = CARDS[first_option(rest)]
        if answering:
            held_back = not strategy.wants_to_stack(view, card)
        elif view.decision == Decision.FOLLOW:
            held_back = not strategy.wants_to_follow(view, card)
        else:
            held_back = bool(strategy.wants_to_keep(view, card))
        if held_back:
            cards ^= rest & -rest
        rest &= rest - 1
    return cards or 1 << DECLINE
