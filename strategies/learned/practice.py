"""Plays rounds with exploration, and adds up the gradient that they give both networks.

This is an actor-critic method. The policy draws its move by softmax. The critic guesses each
move's chance of winning, which pushes the policy on every option and not only on the one played;
what then happened corrects both, through a lambda-return.
"""

from typing import Any, NamedTuple

import numpy as np

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.engine.compiled.jit import allocating_kernel, inline, kernel
from unolab.engine.compiled.native import count_bits, lowest
from unolab.engine.drivers.deciders import Deciders
from unolab.engine.drivers.single import play_out
from unolab.engine.game import break_tie, deal, is_forced, share_of
from unolab.engine.randomness import mixed_play
from unolab.engine.rules import MAX_PLAYERS
from unolab.engine.seats import sides_at
from unolab.engine.state import NOBODY, Table
from unolab.strategies.learned.compiled import candidates, inputs_for, is_scored
from unolab.strategies.learned.features import Senses
from unolab.strategies.learned.network import HIDDEN, INPUTS, backward, forward
from unolab.strategies.networks.exponential import chance, exp

POLICY, CRITIC = 0, 1
TRUST = 0.7  # lambda: the weight of what happened later, against the critic's next guess
NEGLIGIBLE = 1e-4
REMEMBERED = 4096  # options; a longer game teaches only through its last decisions

OPTION = np.dtype(
    [
        ("inputs", "f8", INPUTS),
        ("policy_units", "f8", HIDDEN),
        ("critic_units", "f8", HIDDEN),
        ("score", "f8"),
        ("share", "f8"),  # the probability of playing it
        ("chance", "f8"),  # of winning, says the critic
        ("option", "i8"),
    ]
)
DECISION = np.dtype([("first", "i8"), ("end", "i8"), ("played", "i8")])  # places among the options


class Pupil(NamedTuple):
    senses: Senses
    weights: Floats  # [POLICY or CRITIC, weight]
    gradient: Floats  # likewise
    options: Any
    decisions: Any
    seating: Ints  # its own seats have NOBODY
    made: Ints  # [1]: the decisions now in memory

    @allocating_kernel
    def on_move(self, table: Table, best: int) -> int:
        """As a recorder, it makes the moves of its own seat."""
        if self.seating[table.mover] == NOBODY and not is_forced(table):
            best = candidates(table)
            if is_scored(table, best):
                decision = self.decisions[_next_decision(self, count_bits(best))]
                best = 1 << _explore(self, table, best, decision)
        return break_tie(table, best)


def new_pupil(senses: Senses, weights: Floats) -> Pupil:
    memory = np.zeros(REMEMBERED, OPTION), np.zeros(REMEMBERED, DECISION)
    seating, made = np.zeros(MAX_PLAYERS, np.int64), np.zeros(1, np.int64)
    return Pupil(senses, weights, np.zeros_like(weights), *memory, seating, made)


@allocating_kernel
def practice(
    pupil: Pupil, table: Table, first: int, deciders: Deciders, rivals: Ints, temperature: float
) -> float:
    """Play one deal against each of `rivals`. Returns the wins, or -1 if a rival failed."""
    wins = 0.0
    for index in range(len(rivals)):
        deal(table, first + index)
        seat = (first + index) % sides_at(table)
        pupil.seating[:], pupil.made[0] = rivals[index], 0
        pupil.seating[seat :: sides_at(table)] = NOBODY
        if not play_out(table, deciders, pupil.seating, pupil):
            return -1.0
        outcome = share_of(table, seat)
        wins += outcome
        for earlier in range(pupil.made[0] - 1, -1, -1):
            outcome = _learn(pupil, pupil.decisions[earlier], outcome, temperature)
    return wins


@inline
def _next_decision(pupil: Pupil, options: int) -> Any:
    """A place in memory for a decision among so many options."""
    made = pupil.made[0]
    first = pupil.decisions[made - 1].end if made else 0
    if first + options > REMEMBERED:
        made = first = 0
    pupil.decisions[made].first, pupil.made[0] = first, made + 1
    return made


@allocating_kernel
def _explore(pupil: Pupil, table: Table, options: int, decision: Any) -> int:
    decision.end = decision.first + count_bits(options)
    notes, top = pupil.options[decision.first : decision.end], -np.inf
    for note in notes:
        note.option = lowest(options)
        options &= options - 1
        inputs = inputs_for(pupil.senses, table, note.option)
        for place in range(INPUTS):
            note.inputs[place] = inputs[place]
        note.score = forward(pupil.weights[POLICY], inputs, note.policy_units)
        note.chance = chance(forward(pupil.weights[CRITIC], inputs, note.critic_units))
        top = max(top, note.score)
    total = 0.0
    for note in notes:
        note.share = exp(note.score - top)
        total += note.share
    left = mixed_play(table.key, table.turn, table.decision, table.hands[table.mover].cards.size)
    for place, note in enumerate(notes):
        note.share /= total
        if left >= 0:
            decision.played = decision.first + place
        left -= note.share
    return int(pupil.options[decision.played].option)


@kernel
def _learn(pupil: Pupil, decision: Any, outcome: float, temperature: float) -> float:
    """Add one decision's gradient. Returns the outcome as the decision before should see it."""
    weights, gradient = pupil.weights, pupil.gradient
    played = pupil.options[decision.played]
    surprise = outcome - played.chance
    backward(weights[CRITIC], played.inputs, played.critic_units, surprise, gradient[CRITIC])
    mean_chance = mean_score = 0.0
    for place in range(decision.first, decision.end):
        note = pupil.options[place]
        mean_chance += note.share * note.chance
        mean_score += note.share * note.score
    for place in range(decision.first, decision.end):
        note = pupil.options[place]
        gain = note.chance - mean_chance - temperature * (note.score - mean_score)
        push = note.share * gain + surprise * ((place == decision.played) - note.share)
        if abs(push) > NEGLIGIBLE:
            backward(weights[POLICY], note.inputs, note.policy_units, push, gradient[POLICY])
    return float(mean_chance + TRUST * surprise)
