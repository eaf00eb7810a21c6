"""Weighs one option against the network's favorite, on as many sampled deals as it takes."""

import math
from typing import Any

from unolab.engine.compiled.arrays import Floats
from unolab.engine.compiled.jit import allocating_kernel, inline
from unolab.engine.compiled.native import lowest
from unolab.engine.observation.sampling import sample_hidden_cards, tables_from
from unolab.engine.randomness import subkey
from unolab.engine.state import Table, copy_position
from unolab.strategies.learned.compiled import candidates, inputs_for
from unolab.strategies.learned.features import Senses
from unolab.strategies.learned.network import output
from unolab.strategies.networks.exponential import chance
from unolab.strategies.search.beliefs import leanings_at
from unolab.strategies.search.rollouts import MAX_CARDS, TO_THE_END, Player, favorites, play_on

HORIZON = 3  # turns. Then the critic's guess ends the rollout, with far less noise than a result.

# A few dozen rollouts are noisier than the networks are wrong, so they only revise that opinion.
# benchmarks/search_constants.py fits these four to close decisions of `learned` against itself.
PER_SCORE = 0.002  # the chance of winning that one point of the policy's score stands for
PER_GUESS = 0.5  # how much of the critic's difference is real
DOUBT = 0.025  # the standard deviation of what those two miss
NOISE = 0.22  # and of one deal's difference between two options, until some have been seen

# These are choices.
FEW = 8  # the deals that this guess counts for, and the deals between two looks at the evidence
SURE = 1.6  # standard deviations from the margin, at which the weighing stops
MARGIN = 0.02  # most options that look only a little better are lucky, or flattered by the beliefs


@allocating_kernel
def advantage(
    senses: Senses, policy: Floats, critic: Floats, seen: Any, option: int, luck: float, budget: int
) -> float:
    """The chance of winning that an option gains on the favorite. `seen` is a view's facts."""
    # In a call of its own: numba would free the tables while their records are still in use.
    player, seed = Player(senses, policy, critic), int(luck * 2**53)
    return _weigh(player, tables_from(seen), option, seed, budget)


@allocating_kernel
def _weigh(player: Player, tables: Any, option: int, seed: int, budget: int) -> float:
    senses = player.senses
    known, table, twin = tables[0], tables[1], tables[2]
    best, top = favorites(player, known, candidates(known))
    if best >> option & 1:
        return 0.0
    ours, theirs = inputs_for(senses, known, option), inputs_for(senses, known, lowest(best))
    guess = chance(output(player.critic, ours)) - chance(output(player.critic, theirs))
    prior = min(0.0, PER_SCORE * (output(player.policy, ours) - top) + PER_GUESS * guess)
    if _cards_in_hands(known) > MAX_CARDS:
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


@inline
def _cards_in_hands(table: Table) -> int:
    cards = 0
    for seat in range(table.rules.players):
        cards += table.hands[seat].cards.size
    return cards
