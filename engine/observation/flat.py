"""Turns a view into a row of numbers, and options into numbered actions, for a network.

The environments and `Policy` share this. Like the view, it is plain Python that also compiles.
"""

from collections.abc import Iterator

from unolab.engine.cards import CARDS, COLORS, FACES, Color, Rank
from unolab.engine.decisions import CHALLENGE, DECISION_KINDS, Decision
from unolab.engine.observation.view import View
from unolab.engine.rules import MAX_PLAYERS, Rules

# An action is a card's face, DECLINE, CHALLENGE, a color, or a seat to swap with, the next first.
FIRST_COLOR = CHALLENGE + 1
FIRST_SWAP = FIRST_COLOR + len(COLORS)
ACTIONS = FIRST_SWAP + MAX_PLAYERS - 1
# For each decision, what is added to an option to make it an action.
OFFSETS = tuple(
    {Decision.COLOR: FIRST_COLOR, Decision.SWAP: FIRST_SWAP - 1}.get(each, 0) for each in Decision
)

_COLORS = len(Color)
# `entries` yields this many numbers for the table as a whole, and then this many for each seat.
_OF_TABLE = 3 * FACES + 3 * _COLORS + DECISION_KINDS + 4
_OF_SEAT = 2 + 4 * _COLORS


def entries(view: View) -> Iterator[int]:
    """Yield the numbers of the observation. Trained networks rely on this order."""
    yield from view.hand._pile.counts[:]
    yield from view.discards._pile.counts[:]
    yield from _one_hot(view.top.face, FACES)
    yield from _one_hot(view.color, _COLORS)
    yield from _one_hot(view.previous_color, _COLORS)
    yield from _one_hot(view.decision, DECISION_KINDS)
    yield from view.color_counts
    yield from (view.penalty, view.stock_size, view.turn, view.direction < 0)
    for seat in view.seats:
        yield from (seat.hand_size, seat.score)
        yield from _one_hot(seat.named_color, _COLORS)
        yield from seat.drew_on
        yield from seat.drawn_since
        yield from seat.could_hold
    if view.rules.multiples:
        yield view.decision == Decision.FOLLOW


def size(players: int, multiples: bool) -> int:
    """Return how many numbers an observation has."""
    return _OF_TABLE + players * _OF_SEAT + multiples


def bounds(rules: Rules, players: int) -> list[int]:
    """Return the most that each entry can be. That is at least 1, since wrappers divide by it."""
    deck, turns = rules.deck, rules.turn_limit(players)
    copies = [deck.count(card) for card in CARDS]
    colors = [sum(card.color == color for card in deck.cards) for color in Color]
    points = sum(card.points for card in deck.cards)
    effects = [rules.effect(rank) for rank in Rank]
    penalty = max(effect.draw for effect in effects)
    # This is the largest penalty, which is every draw card of the deck in one stack.
    stack = sum(effects[card.rank].draw for card in deck.cards)
    if rules.infinite_deck:
        # A turn draws one card, and may cost another player a penalty and two more. Drawing until a
        # card fits has no end, but takes at most a deck on average: the chance to pass this limit
        # is below 1e-40.
        draws = (2 * turns + 100) * deck.size if rules.draw_until_playable else turns
        drawn = 2 + draws + (penalty + 2) * turns
        held = players * rules.largest_hand + drawn
        copies, colors = [held * bool(n) for n in copies], [held * bool(n) for n in colors]
        points, stack = held * max(card.points for card in deck.cards), penalty * turns
    else:
        held = deck.size - 1
        # What a hand has drawn, it holds or has played.
        played = 4 * max(deck.zero, deck.number, 1) if rules.multiples else 1
        drawn = held + turns * (held if any(effect.discard for effect in effects) else played)
    score = rules.target_score - 1 + points if rules.target_score else 0
    # The limits are listed in the order of `entries`.
    most = [*copies, *copies, *[1] * (FACES + 2 * _COLORS + DECISION_KINDS), *colors]
    most += [stack if rules.stacking else penalty, deck.size, turns, 1]
    most += [held, score, *[1] * 2 * _COLORS, *[drawn] * _COLORS, *[held] * _COLORS] * players
    if rules.multiples:
        most.append(1)
    return [max(1, each) for each in most]


def _one_hot(hot: int, length: int) -> Iterator[bool]:
    for place in range(length):
        yield place == hot
