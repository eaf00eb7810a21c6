"""How `search` weighs an option against the favorite of `learned`, by rollouts on sampled deals.

A *sampled deal* gives the other players hands, and the table a stock, that fit the view. A
*rollout* plays one option on such a deal and goes on with `learned` in every seat. Both options are
rolled out on the same deals, and their differences revise what the networks think, as normal
evidence revises a normal prior. That goes on until the answer is clear or the budget is spent.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from unolab.engine.cards import FACES, WILD
from unolab.engine.compiled.arrays import Floats
from unolab.engine.compiled.jit import allocating_kernel
from unolab.engine.compiled.native import count_bits, lowest, signed
from unolab.engine.game import apply, break_tie, is_over, share_of
from unolab.engine.observation.outline import tables_from
from unolab.engine.observation.sampling import sample_hidden_cards
from unolab.engine.randomness import subkey
from unolab.engine.state import Table, copy_position
from unolab.strategies.learned.features import HIDDEN, INPUTS, Senses, output
from unolab.strategies.learned.kernels import candidates, is_scored, write_inputs
from unolab.strategies.networks.arithmetic import logistic
from unolab.strategies.networks.masks import STOPPERS

# benchmarks/search_constants.py fits these four to close decisions of `learned` against itself.
PER_SCORE = 0.0014  # The chance of winning that one point of the policy's score stands for.
PER_GUESS = 0.23  # The share of a difference between the critic's guesses that is real.
DOUBT = 0.0235  # The standard deviation of the error of an estimate from those two.
NOISE = 0.207  # The assumed standard deviation of one deal's difference between two options.

# These are settings, which the benchmark does not fit.
# After this many turns a rollout ends with the critic's guess, which is less noisy than a result.
HORIZON = 3
# NOISE counts as much as this many deals. It is also the number of deals between two tests of
# whether to stop.
FEW = 8
SURE = 1.6  # Sampling stops once the estimate is this many standard deviations from MARGIN.
MARGIN = 0.02  # An option must gain this much, since most that look a little better are lucky.
MAX_CARDS = 200  # With more cards in all hands together, no rollouts are played.
TO_THE_END = signed(1 << 40)  # No round reaches this turn, so such a rollout is played out.


class Odds(NamedTuple):
    """The odds that a kind of card is in a hidden hand, against those of a number card.

    A hand is *open* if no draw rules any of its cards out. A *stopper* is a Skip, Reverse or Draw
    Two. Wilds are played last, so they pile up in an open hand as it shrinks.
    """

    open_wild: float
    open_wild_per_card: float  # This is divided by the hand's size, and added.
    other_wild: float
    last_stopper: float  # For a stopper as the only card.
    other_stopper: float  # For one among three cards or more, in a hand that is not open.


# The same benchmark fits these to the real hands of `learned` against itself.
ODDS = Odds(0.78, 1.9, 0.99, 0.69, 1.19)


class Player(NamedTuple):
    """`learned`, in a form that kernels can take."""

    senses: Senses
    policy: Floats
    critic: Floats


@allocating_kernel
def advantage(player: Player, address: int, option: int, luck: float, budget: int) -> float:
    """Return the chance of winning that an option gains on the favorite, less the margin.

    The favorite itself gets 0. `address` is that of the table behind the view, of which only the
    outline is used, and `luck` decides the deals.
    """
    # This needs a call of its own, or numba would free the tables while their records are in use.
    return _weigh(player, tables_from(address), option, int(luck * 2**53), budget)


@allocating_kernel
def _weigh(player: Player, tables: Any, option: int, seed: int, budget: int) -> float:
    """Estimate an option's gain from a prior by the networks, and then from paired rollouts.

    `gain` and `doubt` are the mean and the standard deviation of the estimate so far. `known` holds
    what the view shows, and `table` and `twin` are two copies of one sampled deal.
    """
    known, table, twin = tables[0], tables[1], tables[2]
    best, top = favorites(player, player.policy, known, candidates(known))
    if best >> option & 1:
        return 0.0
    lead = favorites(player, player.policy, known, 1 << option)[1] - top
    guess = _guess(player, known, option) - _guess(player, known, lowest(best))
    prior, cards = min(0.0, PER_SCORE * lead + PER_GUESS * guess), 0
    for seat in range(known.rules.players):
        cards += known.hands[seat].cards.size
    if cards > MAX_CARDS:
        return prior - MARGIN
    # The critic knows only games of two.
    last_turn = known.turn + HORIZON if known.rules.players == 2 else TO_THE_END
    leanings = leanings_at(known)
    gain, doubt, total, squares = prior, DOUBT, 0.0, FEW * NOISE**2
    for deals in range(1, budget + 1):
        if deals % FEW == 1 and abs(gain - MARGIN) > SURE * doubt:
            break
        sample_hidden_cards(table, known, subkey(seed, deals), leanings)
        copy_position(twin, table)
        difference = play_on(player, table, option, last_turn)
        difference -= play_on(player, twin, lowest(best), last_turn)
        total, squares = total + difference, squares + difference * difference
        variance = squares / (FEW + deals)
        precision = 1 / DOUBT**2 + deals / variance
        gain, doubt = (prior / DOUBT**2 + total / variance) / precision, 1 / math.sqrt(precision)
    return gain - MARGIN


@allocating_kernel
def play_on(player: Player, table: Table, option: int, last_turn: int) -> float:
    """Play an option and roll out, and return seat 0's share of the win.

    From `last_turn` on, the critic's guess stands in for the result.
    """
    while True:
        apply(table, option)
        if is_over(table):
            return share_of(table, 0)
        options = candidates(table)
        scored = is_scored(table, options)
        best = favorites(player, player.policy, table, options)[0] if scored else options
        option = break_tie(table, best)
        if scored and table.mover == 0 and table.turn >= last_turn:
            return _guess(player, table, option)


@allocating_kernel
def favorites(player: Player, weights: Floats, table: Table, options: int) -> tuple[int, float]:
    """Return the mask of the options that these weights rate highest, and that output."""
    rows, best, top = np.empty((count_bits(options), INPUTS + HIDDEN)), 0, -math.inf
    write_inputs(rows, player.senses, table, options)
    for units in rows:
        score = output(weights, units)
        if score > top:
            best, top = 0, score
        if score == top:
            best |= options & -options
        options &= options - 1
    return best, top


@allocating_kernel
def _guess(player: Player, table: Table, option: int) -> float:
    """Return the critic's guess at the chance of winning after an option."""
    return logistic(favorites(player, player.critic, table, 1 << option)[1])


@register_jitable  # type: ignore[untyped-decorator]
def odds_in(odds: Odds, size: int, is_open: bool) -> tuple[float, float]:
    """Return the odds of a wild and of a stopper, in a hand of this size."""
    wild = max(1.0, odds.open_wild + odds.open_wild_per_card / size) if is_open else odds.other_wild
    is_even = is_open or size == 2
    return wild, odds.last_stopper if size == 1 else 1.0 if is_even else odds.other_stopper


@allocating_kernel
def leanings_at(known: Table) -> Any:
    """Return a weight from 0 to 1 for each face in each hand, for `sample_hidden_cards`."""
    leanings = np.ones((known.rules.players, FACES))
    for seat in range(known.rules.players):
        hand, size = known.hands[seat], known.hands[seat].cards.size
        wild, stopper = odds_in(ODDS, size, hand.kept - max(hand.ruled_out[:4]) >= size)
        for face in range(FACES):
            odds = wild if face >= WILD else stopper if STOPPERS >> face & 1 else 1.0
            leanings[seat, face] = odds / max(wild, stopper, 1.0)
    return leanings
