"""From a situation at the table to the cards that could come, and those that would match."""

from collections import Counter

from unolab.engine.cards import Card, Color, Rank
from unolab.engine.errors import InputError
from unolab.engine.rules import Rules
from unolab.experiments.odds.exact.draws import DrawLaw


def is_match(card: Card, top: Card, color: Color, action_cards: bool) -> bool:
    """Without `action_cards`, no Skip, Reverse or Draw Two counts. Wilds always do."""
    fits = card.color == color or card.rank == top.rank
    return card.is_wild or (fits and (action_cards or not card.is_action))


def law_in(
    rules: Rules,
    top: Card,
    color: Color,
    hand: list[Card],
    seen: list[Card],
    action_cards: bool,
) -> DrawLaw:
    """Any unseen card is as likely to come next as any other, those in other hands included."""
    deck, known = rules.deck, Counter([top, *hand, *seen])
    for card, copies in known.items():
        if copies > deck.count(card):
            raise InputError(f"{copies} copies of {card}, but the deck has {deck.count(card)}")
    unseen = list((Counter(deck.cards) - known).elements())
    if not unseen:
        raise InputError("every card of the deck has been seen, so none is left to draw")
    matches = [card for card in unseen if is_match(card, top, color, action_cards)]
    if rules.wild_draw_four == "restricted" and any(card.color == color for card in hand):
        matches = [card for card in matches if card.rank != Rank.WILD_DRAW_FOUR]
    return DrawLaw(len(unseen), len(matches))
