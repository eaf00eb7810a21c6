"""The actor-critic trainer: plays rounds with exploration, and adds up the gradient they give.

Two networks learn together. The *policy* scores each option, and the move is drawn from the softmax
of those scores. The *critic* guesses each option's chance of winning. After a round, its decisions
are gone through from the last to the first. The critic's guesses push the policy on every option,
not only on the one played, and what then happened corrects both networks, through a lambda-return.

A *pupil* is a recorder (see `engine/drivers/single.py`) that makes the moves of the learning seats.
`learned` and `expert` each have their own, because they describe options differently. It has a
`Memory` as its field `memory`. At a decision it calls `reserve`, writes the inputs for each option
into the rows that it gets, and lets `explore` choose.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.engine.compiled.jit import allocating_kernel, inline, kernel
from unolab.engine.compiled.native import count_bits, lowest
from unolab.engine.drivers.deciders import Deciders
from unolab.engine.drivers.single import play_out
from unolab.engine.game import deal, is_forced, share_of
from unolab.engine.randomness import mixed_play
from unolab.engine.rules import MAX_PLAYERS
from unolab.engine.seats import sides_at
from unolab.engine.state import NOBODY, Table
from unolab.strategies.networks.arithmetic import logistic, rough_exp
from unolab.strategies.networks.network import Network, backward, forward

POLICY, CRITIC = 0, 1
# A decision's options are the rows from `first` up to `end`, of which one was `played`.
DECISION = np.dtype([(name, "i8") for name in ("first", "end", "played", "seat")])


class Method(NamedTuple):
    """How a strategy learns from a round. To change any of it changes what a seed trains."""

    networks: tuple[Network, Network]  # The policy and the critic.
    capacity: int  # Options kept from a round. A longer one teaches only by its last decisions.
    trust: float  # Lambda: the weight of what happened later, against the critic's next guess.
    curiosity: float  # The share of moves made at random, so that the critic knows the others too.
    negligible: tuple[float, float]  # For each network, the size of push that is not worth adding.
    seats_apart: bool  # Whether each learning seat has its own return. Otherwise they are partners.
    newest_first: bool  # Whether the gradient is summed from a round's last decision back.
    # This says whether the temperature is scaled by 2 / sides, since each side wins less often at a
    # larger table.
    cools_in_crowds: bool


class Recipe(NamedTuple):
    """All that the optimizer needs to know of a strategy that it trains."""

    method: Method
    pupil: Callable[[Any, "Memory"], Any]  # Makes its pupil, from the strategy and a memory.
    shape: tuple[int, ...]  # How many networks there are: policy and critic, perhaps two of each.
    parameters: tuple[str, str]  # The strategy's fields that keep the first two of those.
    dtype: type
    # These describe the random starting weights. Each pair is a standard deviation, and how many
    # weights in a row get it.
    spreads: tuple[tuple[float, int], ...]
    batch: int  # The rounds in a step.
    # A batch is split into this many parts, whatever the number of cores.
    threads: int
    temperatures: tuple[float, float]  # The reward for exploring, at the first step and the last.
    # This is Adam's epsilon: a gradient that is smaller than this counts as noise.
    epsilon: float
    uses_soap: bool  # Whether Adam works along rotated axes (see `experiments/learning/soap.py`).
    head_start: int = 0  # For this many steps only the critic learns.
    critic_pace: int = 1  # The critic's learning rate is this many times the policy's.


class Memory(NamedTuple):
    """The networks, the gradient so far, and the decisions of the round that is being played."""

    method: Method
    weights: Any  # [POLICY or CRITIC, size of table, weight]; see `_size_of`.
    gradient: Any  # It has the same shape.
    units: Any  # [POLICY or CRITIC, option, unit]
    scores: Floats  # The policy's output for each option.
    shares: Floats  # Each option's probability under the softmax.
    decisions: Any
    seating: Ints  # The learning seats have NOBODY.
    made: Ints  # Its one item counts the decisions.


def new_memory(method: Method, weights: Any) -> Memory:
    """Return an empty memory that works on these weights, and so sees later changes to them."""
    layers, weights = method.networks[CRITIC].layers, weights.reshape(2, -1, weights.shape[-1])
    width = layers[0].inputs + sum(layer.outputs for layer in layers)
    return Memory(
        method,
        weights,
        np.zeros_like(weights),
        np.zeros((2, method.capacity, width), weights.dtype),
        np.zeros(method.capacity),
        np.zeros(method.capacity),
        np.zeros(method.capacity, DECISION),
        np.zeros(MAX_PLAYERS, np.int64),
        np.zeros(1, np.int64),
    )


@allocating_kernel
def practice(
    pupil: Any,
    tables: Any,
    rivals: Ints,
    rounds: Ints,
    first: int,
    deciders: Deciders,
    temperature: float,
) -> tuple[float, int]:
    """Play a deal at each table that `rounds` names, from deal `first` on, and add to the gradient.

    The pupil takes each side in turn. `rivals` has the strategy in the other seats of each table,
    or NOBODY if those learn too. Return the wins, and the table at which a rival failed, or -1.
    """
    memory, wins = pupil.memory, 0.0
    for number, index in enumerate(rounds, first):
        table = tables[index]
        side = number % sides_at(table)
        memory.seating[:], memory.made[0] = rivals[index], 0
        memory.seating[side :: sides_at(table)] = NOBODY
        deal(table, number)
        if not play_out(table, deciders, memory.seating, pupil):
            return wins, int(index)
        wins += share_of(table, side)
        if memory.made[0]:
            _learn(memory, table, side, temperature)
    return wins, -1


@inline
def is_to_decide(memory: Memory, table: Table) -> bool:
    """Return whether a learning seat is to move, and has a choice."""
    return bool(memory.seating[table.mover] == NOBODY and not is_forced(table))


@allocating_kernel
def reserve(memory: Memory, table: Table, options: int) -> Any:
    """Begin a decision, and return a row of the critic's units for each option of the mask."""
    made = memory.made[0]
    first = memory.decisions[made - 1].end if made else 0
    if first + count_bits(options) > memory.method.capacity:
        made = first = 0
    decision, memory.made[0] = memory.decisions[made], made + 1
    decision.first, decision.end, decision.seat = first, first + count_bits(options), table.mover
    return memory.units[CRITIC, first : decision.end]


@kernel
def explore(memory: Memory, table: Table, options: int) -> int:
    """Draw one of the options of the decision that was reserved. Their inputs must be written."""
    decision, network = memory.decisions[memory.made[0] - 1], memory.method.networks[POLICY]
    scores, shares, total = memory.scores, memory.shares, 0.0
    rows, own = range(decision.first, decision.end), slice(decision.first, decision.end)
    for row in rows:
        for unit in range(network.layers[0].inputs):  # The policy sees the critic's first inputs.
            memory.units[POLICY, row, unit] = memory.units[CRITIC, row, unit]
    weights = memory.weights[POLICY, _size_of(memory, table)]
    forward(network, weights, memory.units[POLICY][own], scores[own])
    top = max(scores[own])
    for row in rows:
        shares[row] = rough_exp(scores[row] - top)
        total += shares[row]
    # Draw a number in [0, 1), and take each option's chance off it. The option that takes it below
    # zero is played.
    left = mixed_play(table.key, table.turn, table.decision, table.hands[table.mover].cards.size)
    for row in rows:
        shares[row] /= total
        if left >= 0:
            decision.played, choice = row, lowest(options)
        left -= _chance_to_play(memory, decision, row)
        options &= options - 1
    return int(choice)


@inline
def _size_of(memory: Memory, table: Table) -> int:
    """Return 1 if more than two play and the strategy has networks of its own for that, else 0."""
    return int(table.rules.players > 2 and memory.weights.shape[1] > 1)


@inline
def _chance_to_play(memory: Memory, decision: Any, row: int) -> float:
    """Return an option's share once the moves that are made at random are mixed in."""
    curiosity = memory.method.curiosity
    return float((1 - curiosity) * memory.shares[row] + curiosity / (decision.end - decision.first))


@allocating_kernel
def _learn(memory: Memory, table: Table, side: int, temperature: float) -> None:
    """Add the gradient of a finished round.

    A *push* is the gradient with respect to a network's output for one option. The decisions are
    taken from the last to the first, and `returns` has each seat's estimate of its result from
    there on. The *surprise* is how far that lies above the critic's guess for the move that was
    played, and is the critic's push.

    The policy's push has three terms. `gain` is how much better than average the critic finds an
    option, less the temperature's pull toward even odds. `luck` credits the surprise to the move
    that was played, weighted down if it was mostly played at random. `lift` raises good options
    that the policy has all but given up.
    """
    method, scores, shares = memory.method, memory.scores, memory.shares
    size, count = _size_of(memory, table), memory.decisions[memory.made[0] - 1].end
    critic, order = memory.weights[CRITIC, size], np.arange(count)
    chances, pushes = np.empty(count), np.zeros((2, count))
    forward(method.networks[CRITIC], critic, memory.units[CRITIC][:count], chances)
    returns = [share_of(table, seat) for seat in range(table.rules.players)]
    if method.cools_in_crowds:
        temperature = temperature * 2 / sides_at(table)
    for decision in memory.decisions[: memory.made[0]][::-1]:
        rows, played = range(decision.first, decision.end), decision.played
        seat, mean_chance, mean_score = decision.seat if method.seats_apart else side, 0.0, 0.0
        for row in rows:
            chances[row] = logistic(chances[row])
            mean_chance += shares[row] * chances[row]
            mean_score += shares[row] * scores[row]
            if method.newest_first:
                order[count - decision.end + row - decision.first] = row
        surprise = pushes[CRITIC, played] = returns[seat] - chances[played]
        surprise *= shares[played] / _chance_to_play(memory, decision, played)
        lifted = 0.0
        for row in rows:
            gain = chances[row] - mean_chance - temperature * (scores[row] - mean_score)
            luck = surprise * ((row == played) - shares[row])
            # Without this lift, an option that the policy never plays would stay so.
            lift = method.curiosity * max(gain, 0.0)
            pushes[POLICY, row] = shares[row] * gain + luck + lift
            lifted += lift
        for row in rows:
            pushes[POLICY, row] -= shares[row] * lifted
        returns[seat] = mean_chance + method.trust * surprise
    for role, network in enumerate(method.networks):
        weights, gradient = memory.weights[role, size], memory.gradient[role, size]
        rounded = pushes[role].astype(critic.dtype)
        kept = np.array([row for row in order if abs(rounded[row]) > method.negligible[role]])
        backward(network, weights, memory.units[role][kept], rounded[kept], gradient)
