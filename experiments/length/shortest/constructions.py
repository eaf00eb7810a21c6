"""Rounds that are built to be as short, and as long, as the default rules of the paper allow."""

from unolab.engine.cards import CARDS, COLORS, WILD, WILD_DRAW_FOUR, Card, Color, Rank
from unolab.engine.decisions import DECLINE
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.rules import MAX_TURNS, Deck, Rules
from unolab.engine.start import Start, with_start
from unolab.experiments.length.shortest.bounds import KEEPS_THE_TURN

DECK = Deck().cards
OPENING_CARD, LAST_CARD = Card(Color.RED, Rank.ONE), CARDS[WILD]
REVERSES = [card for card in DECK if card.rank == Rank.REVERSE]
# One of two players can play all of these without giving up the turn. They go color by color: once
# a color is spent, a Wild Draw Four may be played, and names the next.
UNBROKEN_RUN = [
    card
    for color in COLORS
    for card in [*(card for card in DECK if card.color == color), CARDS[WILD_DRAW_FOUR]]
    if KEEPS_THE_TURN >> card.face & 1
]
SAFE_HAND = 3  # A player who wants to prolong the round draws below this many cards.


def largest_hand(players: int) -> int:
    """Return the largest hand for which `fastest_deal` works."""
    return 1 + (len(UNBROKEN_RUN) if players == 2 else len(REVERSES) // 2)


def fastest_deal(players: int, hand_size: int) -> tuple[ManualGame, list[int]]:
    """Return a game with arranged hands, and the moves that end it as soon as any round can end.

    For hands of M cards, that is M turns with two players, of whom one never gives up the turn.
    With more players it is 2M - 1 turns, in which two neighbors trade Reverses. `hand_size` must be
    at most `largest_hand(players)`. A move is an option of `engine/decisions.py`: a card's face, a
    color, or DECLINE, which takes a penalty. The last wild ends the round, so it needs no color.
    """
    hands: list[list[Card]] = [[] for _ in range(players)]
    if players == 2:
        played = hands[0] = UNBROKEN_RUN[: hand_size - 1]
    else:
        played = REVERSES[: 2 * (hand_size - 1)]
        hands[0], hands[-1] = played[::2], played[1::2]
    played, hands[0] = [*played, LAST_CARD], [*hands[0], LAST_CARD]

    # The run begins in red, and each Wild Draw Four names the next color. The last names any.
    moves, colors = [], iter([*COLORS[1:], Color.RED])
    for card in played:
        moves.append(card.face)
        if card.rank == Rank.WILD_DRAW_FOUR:
            moves.append(int(next(colors)))
        if card.rank in (Rank.DRAW_TWO, Rank.WILD_DRAW_FOUR):
            moves.append(DECLINE)  # The opponent takes the penalty.

    # The hands are filled up at random, with cards that are never played.
    start = Start(tuple(map(tuple, hands)), (hand_size,) * players, OPENING_CARD, Color.RED)
    return ManualGame.dealt(with_start(Rules(), start), players), moves


def endless_round(turns: int) -> ManualGame:
    """Return a finished round that took more than `turns` turns, to show that there is no limit.

    Until then, a player draws (DECLINE) whenever the hand gets small. Otherwise each takes the
    first option, which is a card if any fits.
    """
    game = ManualGame.dealt(Rules(voluntary_draw=True, max_turns=MAX_TURNS), players=2)
    while not game.is_over:
        stalls = game.turns <= turns and len(game.hand(game.mover)) < SAFE_HAND
        game.step(DECLINE if stalls and DECLINE in game.options else game.options[0])
    return game
