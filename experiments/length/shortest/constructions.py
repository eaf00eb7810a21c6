"""Rounds that are built to be as short, and as long, as the default rules of the paper allow."""

from typing import Any

from unolab.engine.cards import CARDS, WILD, Card, Color, Rank
from unolab.engine.decisions import DECLINE
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.rules import MAX_TURNS, Deck, Rules
from unolab.engine.start import Start, with_start
from unolab.experiments.length.shortest.bounds import SPECIAL
from unolab.experiments.length.shortest.solver import Solver

DECK = Deck().cards
REVERSES = tuple(card for card in DECK if card.rank == Rank.REVERSE)
# One of two players can play any start of this list without giving up the turn.
UNBROKEN_RUN = tuple(card for card in DECK if SPECIAL >> card.face & 1)
SAFE_HAND = 3  # A player who wants to prolong the round draws below this many cards.


def largest_hand(players: int) -> int:
    """Return the largest hand for which `fastest_round` works."""
    return 1 + (len(UNBROKEN_RUN) if players == 2 else len(REVERSES) // 2)


def fastest_round(players: int, hand_size: int) -> Any:
    """Arrange a deal that can end as soon as any can, and return the turns that the solver needs.

    For hands of M cards, that is M turns with two players, of whom one never gives up the turn.
    With more players it is 2M - 1 turns, in which two neighbors trade Reverses. The last card is a
    Wild. `hand_size` must be at most `largest_hand(players)`.
    """
    first, last = (UNBROKEN_RUN, ()) if players == 2 else (REVERSES[::2], REVERSES[1::2])
    hands = (*first[: hand_size - 1], CARDS[WILD]), *[()] * (players - 2), last[:hand_size]
    # Both runs begin in red. The places in the hands that are left are filled at random.
    start = Start(hands, (hand_size,) * players, Card(Color.RED, Rank.ONE), Color.RED)
    rules = with_start(Rules(), start)
    return Solver(rules, players).solve(ManualGame.dealt(rules, players)).upper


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
