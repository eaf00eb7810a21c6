"""The compiled simulations of `draw-odds`: drawing until a match, and the study of shuffles.

The study plays a round, gathers the cards as they lie, riffles them, and deals and plays again.
In that second round it measures *runs*: the draws until a card matches. It does so at the opening,
for the card that is turned up, and in play, whenever somebody draws. The same gathered deck is
used for each number of riffles and for a perfect shuffle. A deck here has its top card first.

Chance comes from `engine/randomness.py`, in which a random number is a hash of a key and a place.
`below(key, STOCK, place, n)` is a random integer below n, from the series kept for drawing cards.
"""

from typing import NamedTuple

import numpy as np

from unolab.engine import dealing, game
from unolab.engine.cards import FACES
from unolab.engine.compiled.arrays import Ints
from unolab.engine.compiled.jit import allocating_kernel, kernel
from unolab.engine.compiled.native import signed
from unolab.engine.decisions import DECLINE, Decision, offers_cards
from unolab.engine.drivers.deciders import Deciders
from unolab.engine.drivers.single import STOP, play_out
from unolab.engine.randomness import STOCK, below, round_key, subkey
from unolab.engine.state import Table

PERFECT = -1  # In place of a number of riffles, this asks for a uniformly random order.
UNSET = -1  # This marks a place in `Watcher.discards` that the pile has never reached.


@kernel
def draw_until_a_match(cards: int, matches: int, seed: int, trials: Ints, runs: Ints) -> None:
    """Draw card by card in each of the numbered trials, and count it in `runs[draws - 1]`."""
    for trial in trials:
        key, misses = round_key(seed, trial, 0), 0
        # The cards that are left are numbered with the matches first, and one is picked at random.
        while below(key, STOCK, misses, cards - misses) >= matches:
            misses += 1
        runs[misses] += 1


class Study(NamedTuple):
    """What the study asks, and the counts that it fills.

    `riffles` has the number for each shuffle. `matches[face]` is the bitmask of the faces that
    match an opening card, or 0 if that card is not measured. The runs are counted in `opening` and
    `in_play`, which are indexed [shuffle, draws - 1].
    """

    riffles: Ints
    stock_on_top: bool
    matches: Ints
    opening: Ints
    in_play: Ints


@allocating_kernel
def run_study(table: Table, deciders: Deciders, study: Study, deals: Ints) -> bool:
    """Study these deals, with the first strategy in every seat. Return False if it fails."""
    seating, size = np.zeros(table.rules.players, np.int64), study.opening.shape[1]
    for deal in deals:
        game.start(table, deal)
        first = Watcher(np.full(size + 1, UNSET), np.zeros(size, np.int64), one_stock=False)
        if not play_out(table, deciders, seating, first):
            return False
        gathered = _gather(table, first.discards, study.stock_on_top)
        for shuffle, riffles in enumerate(study.riffles):
            dealing.reset_game(table, ~deal)  # No other round has this number, or its luck.
            # The key is inverted so that the shuffle shares no random numbers with the round.
            deck = _shuffled(gathered, riffles, subkey(~table.key, 0))
            # `order` starts with the card that is turned up. The dealt cards are put under the
            # stock, so that a match is always found.
            dealt = table.rules.players * table.rules.hand_size
            order = np.concatenate((deck[dealt:], deck[:dealt]))
            _count_run(order[1:], study.matches[order[0]], study.opening[shuffle])
            _deal(table, deck)
            second = Watcher(np.full(size + 1, UNSET), study.in_play[shuffle], one_stock=True)
            if not play_out(table, deciders, seating, second):
                return False
    return True


class Watcher(NamedTuple):
    """A recorder, which the engine's loop calls before each move.

    It notes the order of the `discards`, which the engine keeps only as counts. When a player
    draws, it counts in `runs` how deep the first match lies. With `one_stock` it stops the round
    when the stock is refilled from the discards, since the engine shuffles those perfectly.
    """

    discards: Ints
    runs: Ints
    one_stock: bool

    @kernel
    def on_move(self, table: Table, best: int) -> int:
        """Return one of the strategy's `best` options, which are a bitmask, or else `STOP`."""
        size = signed(table.discards.size)
        # If the place above the pile has been filled before, the pile has gone into a new stock.
        if self.one_stock and self.discards[size] != UNSET:
            return STOP
        self.discards[size - 1] = table.top
        choice = game.break_tie(table, best)
        if table.decision == Decision.PLAY and choice == DECLINE:
            fitting = game.fitting(table, table.hands[table.mover])
            _count_run(table.stock[: table.stock_size][::-1], fitting, self.runs)
        if offers_cards(table.decision) and choice < FACES:
            self.discards[size] = choice
        return choice


@kernel
def _count_run(deck: Ints, matches: int, runs: Ints) -> None:
    """Count the draws to the first card in the bitmask `matches`, if the deck has one."""
    for misses, face in enumerate(deck):
        if matches >> signed(face) & 1:
            runs[misses] += 1
            return


@allocating_kernel
def _gather(table: Table, discards: Ints, stock_on_top: bool) -> Ints:
    """Turn the discards over, and stack them with the hands, each sorted, and the stock."""
    deck = discards[: table.discards.size]
    deck[-1] = table.top  # The stock may have been refilled after the last move.
    for seat in range(table.rules.players):
        deck = np.append(deck, np.repeat(np.arange(FACES), table.hands[seat].cards.counts[:FACES]))
    deck = np.append(deck, table.stock[: table.stock_size][::-1])
    return np.roll(deck, table.stock_size) if stock_on_top else deck


@allocating_kernel
def _shuffled(deck: Ints, riffles: int, key: int) -> Ints:
    """Return a copy of the deck after so many riffles, or after a Fisher-Yates shuffle."""
    deck = deck.copy()
    for number in range(riffles):
        deck = riffled(deck, subkey(key, number))
    if riffles == PERFECT:
        for last in range(1, len(deck)):
            other = below(key, STOCK, last, last + 1)
            deck[last], deck[other] = deck[other], deck[last]
    return deck


@allocating_kernel
def riffled(deck: Ints, key: int) -> Ints:
    """Return the deck after one riffle, by the model of Gilbert, Shannon and Reeds.

    A coin for each place says which packet fills it. So the cut is binomial, and every way to
    interleave the two packets is equally likely.
    """
    # These two are the places in `deck` of each packet's next card.
    mixed, next_upper, next_lower = np.empty_like(deck), 0, 0
    # The lower packet starts after all of the upper one's cards, so a first pass counts those.
    for place in range(len(deck)):
        next_lower += subkey(key, place) & 1
    for place in range(len(deck)):
        from_upper = subkey(key, place) & 1  # The same key and place give the same coin again.
        mixed[place] = deck[next_upper if from_upper else next_lower]
        next_upper += from_upper
        next_lower += 1 - from_upper
    return mixed


@kernel
def _deal(table: Table, deck: Ints) -> None:
    """Deal from this deck, or from a shuffled one if it leaves no card that may open the round."""
    table.stock_size = len(deck)
    for place, face in enumerate(deck[::-1]):
        table.stock[place] = face
    if dealing.has_opening_card(table):
        dealing.deal_from_stock(table, True)  # True keeps the stock in its order.
    else:
        dealing.shuffle_and_deal(table)
    game.begin_turn(table, game.open_round(table))
