"""Keyed randomness: each number is a hash of where it is used, and no stream is consumed.

A round has a *key*, made from the seed and the deal. A number is the hash of that key, of its
purpose and of its position, such as the turn. So a round depends on its seed and deal alone, any
number of workers gives the same result, and all strategies meet the same luck.
"""

import numpy as np

from unolab.engine.compiled.jit import inline
from unolab.engine.compiled.native import seldom
from unolab.engine.decisions import DECISION_KINDS

# These are the purposes of a number: shuffling the stock, breaking a tie, `view.random`, and making
# the key of a FOLLOW decision. PURPOSES is their count.
STOCK, TIE, MIXED_PLAY, FURTHER_DECISIONS, PURPOSES = range(5)

# This and the constants in `subkey` are those of the generator SplitMix64.
GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)


@inline
def subkey(key: int, position: int) -> int:
    """Return 64 fresh bits for each position under a key, by the output function of SplitMix64."""
    bits = np.uint64(key) + np.uint64(position) * GOLDEN_GAMMA + GOLDEN_GAMMA
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(bits ^ bits >> np.uint64(31)))


@inline
def round_key(seed: int, deal: int, round_of_game: int) -> int:
    """Return the key from which all the luck of one round follows."""
    return subkey(subkey(subkey(seed, 0), deal), round_of_game)


@inline
def below(key: int, purpose: int, position: int, limit: int) -> int:
    """Return a random whole number in [0, limit), for a limit under 2**31."""
    # This scales the bits to the range with no division.
    return random_bits(key, purpose, position) * limit >> 32


@inline
def random_bits(key: int, purpose: int, position: int) -> int:
    """Return 32 random bits."""
    return subkey(key, position * PURPOSES + purpose) & 0xFFFFFFFF


@inline
def uniform(key: int, purpose: int, position: int) -> float:
    """Return a random number in [0, 1), from the 53 bits that a float can hold."""
    return (subkey(key, position * PURPOSES + purpose) & (1 << 53) - 1) / (1 << 53)


@inline
def decision_key(key: int, turn: int, decision: int, hand_size: int) -> int:
    """Return the key of a decision's random numbers, which is usually the round's own.

    One turn can hold several decisions to follow a card. The size of the hand tells those apart.
    """
    if seldom(decision >= DECISION_KINDS):
        return subkey(subkey(key, turn * PURPOSES + FURTHER_DECISIONS), hand_size)
    return key


@inline
def mixed_play(key: int, turn: int, decision: int, hand_size: int) -> float:
    """Return the random number in [0, 1) that a strategy sees as `view.random`."""
    key = decision_key(key, turn, decision, hand_size)
    return uniform(key, MIXED_PLAY, turn * DECISION_KINDS + decision)
