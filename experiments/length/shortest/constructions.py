"""Rounds built to be as short, and as long, as the paper's game allows."""

from collections import Counter
from collections.abc import Sequence

from unolab.engine.cards import CARDS, COLORS, WILD, WILD_DRAW_FOUR, Card, Color, Rank
from unolab.engine.decisions import DECLINE
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.rules import MAX_TURNS, Deck, Rules
from unolab.experiments.length.shortest.counting import KEEPS_THE_TURN

OPENING_CARD, LAST_CARD = Card(Color.RED, Rank.ONE), CARDS[WILD]
REVERSES = [card for card in Deck().cards if card.rank == Rank.REVERSE]
# Color by color; a Wild Draw Four fits once a color is spent, and names the next.
MONOLOGUE = [
    card
    for color in COLORS
    for card in [*(card for card in Deck().cards if card.color == color), CARDS[WILD_DRAW_FOUR]]
    if KEEPS_THE_TURN >> card.face & 1
]
SAFE_HAND = 3


def largest_hand(players: int) -> int:
    """For which `fastest_deal` works."""
    return 1 + (len(MONOLOGUE) if players == 2 else len(REVERSES) // 2)


def fastest_deal(players: int, hand_size: int) -> tuple[ManualGame, list[int]]:
    """A deal, and a line that ends it in M turns (two players) or 2M - 1 (more).

    One of two players never gives up the turn. At a larger table, two neighbors trade Reverses.
    """
    if not 1 <= hand_size <= largest_hand(players):
        raise ValueError(f"the construction takes hands of up to {largest_hand(players)} cards")
    hands: list[list[Card]] = [[] for _ in range(players)]
    if players == 2:
        played = hands[0] = MONOLOGUE[: hand_size - 1]
    else:
        played = REVERSES[: 2 * (hand_size - 1)]
        hands[0], hands[-1] = played[::2], played[1::2]
    hands[0] = [*hands[0], LAST_CARD]

    line, colors = [], iter([*COLORS[1:], Color.RED])
    for card in [*played, LAST_CARD]:
        line.append(card.face)
        if card.rank == Rank.WILD_DRAW_FOUR:
            line.append(int(next(colors)))
        if card.rank in (Rank.DRAW_TWO, Rank.WILD_DRAW_FOUR):
            line.append(DECLINE)
    return _deal(hands, hand_size), line


def endless_round(turns: int) -> ManualGame:
    """A round held open for that many turns, by drawing whenever a hand gets small, then ended."""
    game = ManualGame.dealt(Rules(voluntary_draw=True, max_turns=MAX_TURNS), players=2)
    while not game.is_over:
        stalls = game.turns <= turns and len(game.hand(game.mover)) < SAFE_HAND
        game.step(DECLINE if stalls and DECLINE in game.options else game.options[0])
    return game


def _deal(hands: Sequence[list[Card]], hand_size: int) -> ManualGame:
    """Fill the hands up with whatever is left, and stack the deck to deal them."""
    placed = Counter([OPENING_CARD, *(card for hand in hands for card in hand)])
    spare = (Counter(Deck().cards) - placed).elements()
    full = [hand + [next(spare) for _ in range(hand_size - len(hand))] for hand in hands]
    order = [card for one_each in zip(*full, strict=True) for card in one_each]
    return ManualGame.stacked(Rules(hand_size=hand_size), len(hands), [*order, OPENING_CARD])
