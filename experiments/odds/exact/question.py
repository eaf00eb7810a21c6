"""A draw question as people put it: two counts, or a situation in words."""

from collections.abc import Sequence

from unolab.engine.cards import Card, Color
from unolab.engine.errors import InputError
from unolab.engine.notation import as_text, parse_cards, parse_top
from unolab.engine.rules import Rules
from unolab.experiments.odds.exact.draws import DrawLaw
from unolab.experiments.odds.exact.situation import law_in

CardsLike = str | Sequence[Card | str]


def law_for(
    rules: Rules,
    cards: int | None,
    matches: int | None,
    top: Card | str | None,
    color: Color | str | None,
    hand: CardsLike,
    seen: CardsLike,
    action_cards: bool,
) -> DrawLaw:
    has_counts = cards is not None or matches is not None
    if has_counts and (top or hand or seen or color is not None):
        raise InputError("give either cards and matches, or a situation with a top card; not both")
    if cards is not None and matches is not None:
        return DrawLaw(cards, matches)
    if top is None:
        raise InputError("give both cards and matches, or else the top card")
    card, named = parse_top(str(top), None if color is None else as_text(color))
    return law_in(rules, card, named, _cards(hand), _cards(seen), action_cards)


def _cards(cards: CardsLike) -> list[Card]:
    return parse_cards(cards if isinstance(cards, str) else ", ".join(map(str, cards)))
