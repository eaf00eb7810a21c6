"""Plays rounds with exploration, and adds up the gradient that they give the networks.

The method is that of `learned`, but the critic sees the other hands, and any seats may learn.
"""

from typing import Any, NamedTuple

import numpy as np

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.engine.compiled.jit import allocating_kernel, inline
from unolab.engine.compiled.native import address_of, count_bits, lowest, record_at, signed
from unolab.engine.decisions import CHALLENGE
from unolab.engine.drivers.deciders import Deciders
from unolab.engine.drivers.single import play_out
from unolab.engine.game import break_tie, deal, is_forced, share_of
from unolab.engine.observation.view import TableView
from unolab.engine.randomness import mixed_play
from unolab.engine.rules import MAX_PLAYERS
from unolab.engine.seats import sides_at
from unolab.engine.state import NOBODY, TABLE, Table
from unolab.strategies.expert.facts import Facts, facts_of
from unolab.strategies.expert.features import INPUTS, describe
from unolab.strategies.expert.moves import holding_of, move_of
from unolab.strategies.expert.network import Units, backward, forward, new_units, size_for
from unolab.strategies.expert.secrets import WITH_SECRETS, add_secrets
from unolab.strategies.framework.compiler.decider import for_kernels
from unolab.strategies.networks.exponential import chance, exp

POLICY, CRITIC = 0, 1
POLICY_SIZE = size_for(INPUTS)
TRUST = 0.5  # lambda: the weight of what happened later, against the critic's next guess
CURIOSITY = 0.02  # the share of moves made at random, so that the critic knows the others too
REMEMBERED = 2048  # options; a longer game teaches only through its last decisions
DECISION = np.dtype([(name, "i8") for name in ("first", "end", "played", "seat")])
LIKE_A_TABLE = np.zeros(1, TABLE)
LIKE_ROWS = np.zeros(1, [("inputs", "f4", (CHALLENGE + 1, WITH_SECRETS))])


@allocating_kernel
def _describe_at(facts: Facts, address: int, table_address: int) -> int:
    table, inputs = record_at(table_address, LIKE_A_TABLE), record_at(address, LIKE_ROWS).inputs
    describe(facts, table.options, inputs[:])
    options, held = table.options, holding_of(facts)
    for row in range(count_bits(options)):
        add_secrets(table, move_of(facts, held, lowest(options)), inputs[row])
        options &= options - 1
    return int(count_bits(table.options))


def _describe(table: Table, address: int, table_address: int) -> int:
    return _describe_at(facts_of(TableView(table)), address, table_address)


_compiled_describe = for_kernels(_describe, TABLE, int, int)


class Pupil(NamedTuple):
    weights: Any  # [POLICY or CRITIC, whether more than two play, weight]
    gradient: Any  # likewise
    inputs: Any  # a row for each option
    policy: Units
    critic: Units
    shares: Floats  # each option's probability of being played
    decisions: Any
    seating: Ints  # its own seats have NOBODY
    made: Ints  # [1]: the decisions now in memory

    @allocating_kernel
    def on_move(self, table: Table, best: int) -> int:
        """As a recorder, it makes the moves of its own seats."""
        if self.seating[table.mover] == NOBODY and not is_forced(table):
            return _explore(self, table)
        return break_tie(table, best)


def new_pupil(weights: Any) -> Pupil:
    inputs = np.zeros((REMEMBERED + CHALLENGE + 1, WITH_SECRETS), np.float32)
    units = new_units(REMEMBERED), new_units(REMEMBERED)
    memory = np.zeros(REMEMBERED), np.zeros(REMEMBERED, DECISION)
    seating, made = np.zeros(MAX_PLAYERS, np.int64), np.zeros(1, np.int64)
    return Pupil(weights, np.zeros_like(weights), inputs, *units, *memory, seating, made)


@allocating_kernel
def practice(
    pupil: Pupil,
    tables: Any,
    seatings: Ints,
    rounds: Ints,
    first: int,
    deciders: Deciders,
    temperature: float,
) -> tuple[float, int]:
    """Play a deal at each table that `rounds` names. Seatings turn with the deal's number.

    Returns the wins of the seatings' first place, and the table at which a rival failed, or -1.
    """
    wins = 0.0
    for index in range(len(rounds)):
        table, number = tables[rounds[index]], first + index
        players = signed(table.rules.players)
        for place in range(players):
            pupil.seating[(place + number) % players] = seatings[rounds[index], place]
        pupil.made[0] = 0
        deal(table, number)
        if not play_out(table, deciders, pupil.seating, pupil):
            return wins, int(rounds[index])
        wins += share_of(table, number % players)
        if pupil.made[0]:
            _learn(pupil, table, temperature * 2 / sides_at(table))
    return wins, -1


@allocating_kernel
def _explore(pupil: Pupil, table: Table) -> int:
    made, options = pupil.made[0], table.options
    first = pupil.decisions[made - 1].end if made else 0
    if first + count_bits(options) > REMEMBERED:
        made = first = 0
    decision, end = pupil.decisions[made], first + count_bits(options)
    decision.first, decision.end, decision.seat, pupil.made[0] = first, end, table.mover, made + 1
    rows = signed(pupil.inputs[first].ctypes.data)
    if _compiled_describe(address_of(table), rows, address_of(table)) < 0:
        raise ValueError("the position cannot be described")
    weights = pupil.weights[POLICY, int(table.rules.players > 2), :POLICY_SIZE]
    forward(weights, pupil.inputs, pupil.policy, first, end)
    scores, shares, top, total = pupil.policy.output, pupil.shares, -np.inf, 0.0
    for row in range(first, end):
        top = max(top, scores[row])
    for row in range(first, end):
        shares[row] = exp(scores[row] - top)
        total += shares[row]
    held, choice = table.hands[table.mover].cards.size, 0
    left = mixed_play(table.key, table.turn, table.decision, held)
    for row in range(first, end):
        shares[row] /= total
        if left >= 0:
            decision.played, choice = row, lowest(options)
        left -= _with_curiosity(shares[row], end - first)
        options &= options - 1
    return choice


@inline
def _with_curiosity(share: float, options: int) -> float:
    return (1 - CURIOSITY) * share + CURIOSITY / options


@allocating_kernel
def _learn(pupil: Pupil, table: Table, temperature: float) -> None:
    """Add the gradient of a finished round, from its last decision back."""
    crowd, rows = int(table.rules.players > 2), pupil.decisions[pupil.made[0] - 1].end
    policy, critic = pupil.weights[POLICY, crowd, :POLICY_SIZE], pupil.weights[CRITIC, crowd]
    forward(critic, pupil.inputs, pupil.critic, 0, rows)
    scores, shares, chances = pupil.policy.output, pupil.shares, pupil.critic.output
    pushes, outcomes = np.zeros((2, rows)), np.empty(MAX_PLAYERS)
    for seat in range(table.rules.players):
        outcomes[seat] = share_of(table, seat)
    for place in range(pupil.made[0] - 1, -1, -1):
        decision, mean_chance, mean_score = pupil.decisions[place], 0.0, 0.0
        for row in range(decision.first, decision.end):
            chances[row] = chance(chances[row])
            mean_chance += shares[row] * chances[row]
            mean_score += shares[row] * scores[row]
        surprise = outcomes[decision.seat] - chances[decision.played]
        pushes[CRITIC, decision.played] = surprise
        share, lifted = shares[decision.played], 0.0
        surprise *= share / _with_curiosity(share, decision.end - decision.first)
        for row in range(decision.first, decision.end):
            gain = chances[row] - mean_chance - temperature * (scores[row] - mean_score)
            luck = surprise * ((row == decision.played) - shares[row])
            lift = CURIOSITY * max(gain, 0.0)  # or an option that is never played would stay so
            pushes[POLICY, row] = shares[row] * gain + luck + lift
            lifted += lift
        for row in range(decision.first, decision.end):
            pushes[POLICY, row] -= shares[row] * lifted
        outcomes[decision.seat] = mean_chance + TRUST * surprise
    gradient = pupil.gradient
    backward(
        policy, pupil.inputs, pupil.policy, pushes[POLICY], gradient[POLICY, crowd, :POLICY_SIZE]
    )
    backward(critic, pupil.inputs, pupil.critic, pushes[CRITIC], gradient[CRITIC, crowd])
