"""Rounds that start from hoards: the endgame itself, and its reduced model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from unolab.engine import dealing, game, piles
from unolab.engine.cards import CARDS, WILD_DRAW_FOUR
from unolab.engine.drivers.deciders import tables_for
from unolab.engine.rules import Rules
from unolab.engine.state import NOBODY, Table
from unolab.experiments.framework.storage.ledger import Counts
from unolab.experiments.length.self_play import drive
from unolab.strategies.framework.lineup import Lineup

ENDLESS = 10**9  # cards: too many for a model round to change a hand's proportions
MODEL_TURNS = 500_000
# The reduced model's two forms: about how many cards each collector starts with.
FORMS = {"deck_proportions": ENDLESS, "real_hands": 200}


def count(rules: Rules, players: int, seed: int, lineup: Lineup, deals: range) -> Counts:
    """`patterns` counts rounds by their collectors, a mask of the seats whose hands have grown."""
    turns, unfinished, patterns = 0, 0, np.zeros(1 << players, np.int64)
    hands = [{WILD_DRAW_FOUR: rules.hand_size}] * players
    for table in _played(rules, hands, seed, lineup, deals):
        turns += int(table["turn"])
        unfinished += int(table["winner"] == NOBODY)
        collects = table["hands"]["cards"]["size"][:players] > rules.hand_size
        patterns[collects @ (1 << np.arange(players))] += 1
    return {"turns": turns, "unfinished": unfinished, "patterns": patterns}


def count_model(
    rules: Rules, players: int, seed: int, form: str, lineup: Lineup, deals: range
) -> Counts:
    """The pattern imposed: odd seats dump endless hoards, and even seats hold every color."""
    decks = max(1, FORMS[form] // rules.deck.size)
    collector = {card.face: decks * rules.deck.count(card) for card in CARDS}
    hands = [{WILD_DRAW_FOUR: ENDLESS} if seat % 2 else collector for seat in range(players)]
    turns, spent = 0, np.zeros(players // 2, np.int64)
    for table in _played(replace(rules, max_turns=MODEL_TURNS), hands, seed, lineup, deals):
        turns += int(table["turn"])
        spent += ENDLESS - table["hands"]["cards"]["counts"][1:players:2, WILD_DRAW_FOUR]
    return {"turns": turns, "spent": spent}


def _played(
    rules: Rules, hands: Sequence[Mapping[int, int]], seed: int, lineup: Lineup, deals: range
) -> Iterator[Table]:
    """The table at the end of each round. A hand maps faces to copies."""
    table = tables_for(lineup.deciders, rules, len(hands), seed)[0]
    top = rules.deck.cards[0].face  # colored, and without its effect
    for deal in deals:
        dealing.reset_game(table, deal)
        for seat, hand in enumerate(hands):
            for face, copies in hand.items():
                piles.add(table["hands"][seat]["cards"], face, copies)
            table["hands"][seat]["kept"] = sum(hand.values())
        dealing.turn_up(table, top)
        game.begin_turn(table, 0)
        drive(rules, table, lineup)
        yield table
