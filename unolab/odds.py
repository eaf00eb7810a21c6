"""Exact answers to questions about drawing cards. They need no simulation and no compiling."""

from unolab.engine.cards import Card, Color
from unolab.engine.rules import Deck, Rules
from unolab.engine.values import convert, pick, updated
from unolab.experiments.odds.blind import BlindDraws
from unolab.experiments.odds.draws import CardsLike, DrawLaw, law_for

__all__ = ["BlindDraws", "DrawLaw", "draws", "ticket_to_ride"]

_DECKS = {"108": Deck(), "112": Deck(wild=8)}


def draws(
    cards: int | None = None,
    matches: int | None = None,
    *,
    top: Card | str | None = None,
    color: Color | str | None = None,
    hand: CardsLike = (),
    seen: CardsLike = (),
    deck: int = 108,
    action_cards: bool = True,
) -> DrawLaw:
    """Return the distribution of the draws until a card matches, from counts or a position.

    Parameters
    ----------
    cards, matches
        How many cards there are to draw from, and how many of them match.
    top
        In place of the counts: the card to match.
    color
        The color that was named, if `top` is a wild.
    hand, seen
        Cards that cannot be drawn: your own, and the discards under `top`.
    deck
        The number of cards in the deck: 108, or 112 with four more wilds.
    action_cards
        If false, no Skip, Reverse or Draw Two counts as a match.

    Examples
    --------
    >>> draws(top="red 1", deck=112, action_cards=False)
    DrawLaw(cards=111, matches=36)
    """
    rules = Rules(deck=pick("deck", deck, _DECKS))
    cards, matches = (None if n is None else convert(n, int) for n in (cards, matches))
    return law_for(rules, cards, matches, top, color, hand, seen, action_cards)


def ticket_to_ride(useful_colors: int, **deck: int) -> BlindDraws:
    """Compare taking a face-up wild with drawing blind, as in Ticket to Ride.

    It is the same question of draws for another game, whose published answer `reproduce` checks.

    Parameters
    ----------
    useful_colors
        How many colors are of use to the player.
    **deck
        `colors`, `per_color`, `wilds`, `face_up` and `draws` replace those of Ticket to Ride.

    Examples
    --------
    >>> ticket_to_ride(4).break_even_colors
    4
    """
    return updated(BlindDraws(), {"useful_colors": useful_colors, **deck}, what="key")
