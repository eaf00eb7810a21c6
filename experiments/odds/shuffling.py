"""The shuffle study: play a round, gather the cards as they lie, riffle them, and deal again."""

from typing import NamedTuple

import numpy as np

from unolab.engine.cards import CARDS, FACES, Card, Rank, faces_where
from unolab.engine.compiled.arrays import Ints
from unolab.engine.compiled.jit import kernel
from unolab.engine.compiled.native import signed
from unolab.engine.dealing import (
    deal_from_stock,
    has_opening_card,
    reset_game,
    shuffle_and_deal,
)
from unolab.engine.decisions import DECLINE, Decision, offers_cards
from unolab.engine.drivers.deciders import Deciders, DecisionFailed, tables_for
from unolab.engine.drivers.single import STOP, play_out
from unolab.engine.game import (
    begin_turn,
    break_tie,
    fitting,
    open_round,
    start,
)
from unolab.engine.randomness import STOCK, below, subkey
from unolab.engine.state import Table
from unolab.experiments.framework.storage.ledger import Counts
from unolab.experiments.odds.config import DrawOddsConfig
from unolab.experiments.odds.exact.situation import is_match
from unolab.experiments.odds.riffle import riffle
from unolab.strategies.framework.lineup import Lineup

PERFECT = -1  # in place of a number of riffles


class Study(NamedTuple):
    """What is asked, what is counted, and room to work in. Piles have their top card first."""

    riffles: Ints  # for each shuffle
    stock_on_top: bool
    matching: Ints  # by the face turned up: the faces that match it, or 0 if it is not measured
    opening: Ints  # [shuffle, draws - 1]
    in_play: Ints  # [shuffle, draws - 1]
    played: Ints  # the discards, in the order in which they were played
    discards: Ints
    seating: Ints
    gathered: Ints
    deck: Ints
    spare: Ints


class Watcher(NamedTuple):
    """A recorder of the discards' order and, at each draw, of how deep a match lies."""

    played: Ints
    discards: Ints  # [1]: how many of `played` count
    runs: Ints
    one_stock: bool  # stop where the stock is refilled: the engine shuffles it perfectly

    @kernel
    def on_move(self, table: Table, best: int) -> int:
        if _is_refilled(self, table) and self.one_stock:
            return STOP
        choice = break_tie(table, best)
        if table.decision == Decision.PLAY and choice == DECLINE:
            _count_run(table, self.runs)
        if offers_cards(table.decision) and choice < FACES:
            self.played[self.discards[0]] = choice
            self.discards[0] += 1
        return choice


def count_runs(config: DrawOddsConfig, lineup: Lineup, deals: range) -> Counts:
    """Histograms of the draws until a match, for each of `riffle_counts` and a perfect shuffle."""
    riffles, size = np.array([*config.riffle_counts, PERFECT]), config.rules.deck.size
    study = Study(
        riffles=riffles,
        stock_on_top=config.on_top == "stock",
        matching=np.array([_matching(top, config.action_cards) for top in CARDS]),
        opening=np.zeros((len(riffles), size), np.int64),
        in_play=np.zeros((len(riffles), size), np.int64),
        played=np.zeros(size, np.int64),
        discards=np.zeros(1, np.int64),
        seating=np.zeros(config.players, np.int64),
        gathered=np.zeros(size, np.int64),
        deck=np.zeros(size, np.int64),
        spare=np.zeros(size, np.int64),
    )
    table = tables_for(lineup.deciders, config.rules, config.players, config.seed)[0]
    if not _study(table, lineup.deciders, study, deals.start, deals.stop, deals.step):
        raise lineup.without_replay(DecisionFailed(config.rules, table, [[0]] * config.players))
    return {"opening": study.opening, "in_play": study.in_play}


def _matching(top: Card, action_cards: bool) -> int:
    is_measured = Rank.ONE <= top.rank <= Rank.NINE
    return is_measured * faces_where(lambda card: is_match(card, top, top.color, action_cards))


@kernel
def _study(
    table: Table, deciders: Deciders, study: Study, first: int, stop: int, stride: int
) -> bool:
    """False if the strategy failed."""
    for deal in range(first, stop, stride):
        start(table, deal)
        if not _play(table, deciders, study, study.spare, False):  # these runs are of no interest
            return False
        _gather(table, study)
        for shuffle in range(len(study.riffles)):
            reset_game(table, ~deal)  # a number that no other round has, for luck of its own
            _shuffle(table, study, study.riffles[shuffle])
            _count_opening(table, study, study.opening[shuffle])
            _deal(table, study.deck)
            if not _play(table, deciders, study, study.in_play[shuffle], True):
                return False
    return True


@kernel
def _play(table: Table, deciders: Deciders, study: Study, runs: Ints, one_stock: bool) -> bool:
    watcher = Watcher(study.played, study.discards, runs, one_stock)
    watcher.played[0], watcher.discards[0] = table.top, 1
    has_played = play_out(table, deciders, study.seating, watcher)
    _is_refilled(watcher, table)
    return bool(has_played)


@kernel
def _is_refilled(watcher: Watcher, table: Table) -> bool:
    """If so, only the top card is left of the discards."""
    is_refilled = table.discards.size < watcher.discards[0]
    if is_refilled:
        watcher.played[0], watcher.discards[0] = table.top, 1
    return bool(is_refilled)


@kernel
def _gather(table: Table, study: Study) -> None:
    """Turn the discards over, and stack them with the hands, each sorted, and the stock."""
    stock, cards = signed(table.stock_size), len(study.gathered)
    for depth in range(stock):
        place = depth if study.stock_on_top else cards - stock + depth
        study.gathered[place] = table.stock[stock - 1 - depth]
    place = stock if study.stock_on_top else 0
    for index in range(table.discards.size):
        study.gathered[place] = study.played[index]
        place += 1
    for seat in range(table.rules.players):
        for face in range(FACES):
            for _ in range(table.hands[seat].cards.counts[face]):
                study.gathered[place] = face
                place += 1


@kernel
def _shuffle(table: Table, study: Study, riffles: int) -> None:
    deck, key = study.deck, subkey(~table.key, 0)
    for place in range(len(deck)):
        deck[place] = study.gathered[place]
    for number in range(riffles):
        riffle(deck, study.spare, subkey(key, number))
    if riffles == PERFECT:
        for last in range(1, len(deck)):
            other = below(key, STOCK, last, last + 1)
            deck[last], deck[other] = deck[other], deck[last]


@kernel
def _count_opening(table: Table, study: Study, runs: Ints) -> None:
    """Draw for the card turned up. Past the stock come the dealt cards, so a match is sure."""
    deck, top = study.deck, table.rules.players * table.rules.hand_size
    for misses in range(len(deck) - 1):
        if study.matching[deck[top]] >> deck[(top + 1 + misses) % len(deck)] & 1:
            runs[misses] += 1
            return


@kernel
def _count_run(table: Table, runs: Ints) -> None:
    fits, stock = fitting(table, table.hands[table.mover]), signed(table.stock_size)
    for misses in range(stock):
        if fits >> table.stock[stock - 1 - misses] & 1:
            runs[misses] += 1
            return


@kernel
def _deal(table: Table, deck: Ints) -> None:
    table.stock_size = len(deck)
    for depth in range(len(deck)):
        table.stock[len(deck) - 1 - depth] = deck[depth]
    if has_opening_card(table):
        deal_from_stock(table, True)
    else:
        shuffle_and_deal(table)
    begin_turn(table, open_round(table))
