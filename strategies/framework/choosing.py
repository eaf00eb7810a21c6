"""Asks a strategy its questions at one decision, and works out which options it likes best.

A set of options is a *mask*, with one bit for each (see `engine/decisions.py`). The driver later
picks at random among the best ones.

This is the one definition of how a strategy is asked. It runs as it stands for an interpreted
strategy, and is compiled together with the methods of any other. So it must keep to the Python that
compiles, and every line of it is on the hottest path of a tournament.
"""

import ctypes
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

BLUFF = 1 << WILD_DRAW_FOUR  # This is the bit of the only card that can be played as a bluff.
_COLOR, _PLAIN = Decision.COLOR, {int, float, bool}


def best_options(strategy: Strategy, view: View, options: int) -> int:
    """Return the mask of the options that a strategy likes best, among those in a mask."""
    table = view._table  # Python reads this sooner than the view's own fields.
    is_card = offers_cards(table.decision)
    # A mask is above ALL_FACES if it has DECLINE or CHALLENGE, whose bits come after the cards'.
    # The `wants_` methods are needed only then, or where a bluff may be possible.
    has_questions = options > ALL_FACES or (options & BLUFF and table.rules.challenge)
    if strategy._asks_wants_ and is_card and has_questions:
        options = _wanted_options(strategy, view, options)
        if options > ALL_FACES:  # It declines or challenges.
            return options
    if strategy._scores_options_:
        return _best_scored_at_once(strategy, view, options)
    if is_card and strategy._chooses_card_:
        return _chosen_card(strategy, view, options)
    best = 0
    top: Score = 0  # With 0 and not 0.0, whole scores stay whole when compiled, which is faster.
    in_python = isinstance(table, ctypes.Structure)
    while options:
        bit = options & -options
        option = bit.bit_length() - 1 if in_python else first_option(options)
        if not is_card and table.decision != _COLOR:
            score = strategy.score_swap(view, option)
        elif is_card:
            score = strategy.score_card(view, CARDS[option])
        else:
            score = strategy.score_color(view, COLORS[option])
        # Calls are what takes Python's time, so it ranks its own finite numbers right here.
        if not (in_python and type(score) in _PLAIN and type(top) in _PLAIN and score - score == 0):
            # `call` compiles a function once for each type that its arguments can have.
            best, top = operator.call(keep_best, best, top, bit, score)
        elif not best or score > top:
            best, top = bit, score
        elif score == top:
            best |= bit
        options &= options - 1
    return best


def _wanted_options(strategy: Strategy, view: View, options: int) -> int:
    """Ask the `wants_` methods. Return the cards that they leave, or else the one other move."""
    if options >> CHALLENGE & 1 and strategy.wants_to_challenge(view):
        return 1 << CHALLENGE
    answering = view.decision == Decision.ANSWER
    cards, may_be_challenged = options & ALL_FACES, view._table.rules.challenge
    if cards & BLUFF and may_be_challenged and not answering and view.color_counts[view.color]:
        if strategy.wants_to_bluff(view):
            return BLUFF
        cards ^= BLUFF
    # Cards can be held back only if the player is allowed to decline.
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


def _best_scored_at_once(strategy: Strategy, view: View, options: int) -> int:
    """Return the mask of the options to which `score_options` gives the highest score."""
    listed = tuple(each_option(options))
    scores = strategy.score_options(view, listed)
    if len(scores) != len(listed):
        raise ValueError("score_options must return one score for each option")
    best = 0
    top: Score = 0
    for place in range(len(listed)):
        best, top = operator.call(keep_best, best, top, options & -options, scores[place])
        options &= options - 1
    return best


def keep_best(best: int, top: Score, option: int, score: Score) -> tuple[int, Score]:
    """Update the mask of the best options and their score, given one more option's bit."""
    is_tuple = isinstance(score, tuple)
    # Adding 0 fails for anything but a number, and subtracting gives 0 only for a finite one.
    if not is_tuple:
        score = score + 0
    for number in score if is_tuple else (score,):
        if number + 0 - number != 0:
            raise ValueError("a score must be a finite number")
    if not best:
        return option, score
    if is_tuple is not isinstance(top, tuple):
        raise TypeError("a tuple and a number cannot be ranked")
    # A higher score replaces the mask, an equal one joins it, and a lower one leaves it as it is.
    # This multiplies by bools because the processor could not predict a branch here.
    return best * (not score > top) | option * (not score < top), score if score > top else top


class Shortlist(TableView):
    """The view for `choose_card`, in which `playable` leaves out the cards that were held back."""

    __match_args__ = ("_view", "_cards")
    _view: View
    _cards: int

    def __init__(self, view: View, cards: int) -> None:
        self.__dict__.update(view.__dict__, _view=view, _cards=cards)
        self.__dict__.pop("playable", None)  # It shares the other fields that have been read.

    @property
    def _table(self) -> Any:
        """The whole view's table, which the interpreter replaces if a view is kept."""
        return self._view._table

    @field
    def playable(self) -> tuple[Card, ...]:
        """Return the cards to choose from."""
        return cards_in(self._cards)


def _chosen_card(strategy: Any, view: View, cards: int) -> int:
    """Return the bit of the card that `choose_card` picks. It is not asked about a single card."""
    if not cards & cards - 1:  # The mask has only one bit.
        return cards
    shown = Shortlist(view, cards)
    card = strategy.choose_card(shown)
    if not (isinstance(card, Card) and card in shown.playable):
        raise ValueError(f"choose_card must return one of view.playable, not {card!r}")
    return int(1 << card.face)
