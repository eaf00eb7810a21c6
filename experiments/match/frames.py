"""Some deals of a match as frames: a row for each round, each event, and each card taken.

The match itself keeps only sums. For the rows, its deals are played again in order. A deal's luck
depends only on the seed and its number, so they are the same rounds. Only a few *chunks*, or short
ranges of deals, are under way at a time, so writing more rounds takes no more memory.

The rows are first made as plain *columns*, which workers can make side by side and which are quick
to join, and only then as a pandas frame. The engine logs in narrow integers. Here every number gets
at least 32 bits, so that arithmetic such as `seat * 54 + face` cannot wrap round. A column of 8
bits holds *codes*: indexes into a list of words, or -1 for a missing value.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from unolab.engine.cards import CARDS, Color
from unolab.engine.drivers.recording import record_tables
from unolab.engine.events import Action
from unolab.engine.state import DRAWN, NOBODY, PUBLIC
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.replay_command import pointing_to_replay
from unolab.experiments.match.config import MatchConfig
from unolab.experiments.match.experiment import count, play_rounds
from unolab.strategies.framework.lineup import Lineup

Columns = dict[str, Any]
# For each frame that is wanted, a function by which a worker encodes a chunk's rows. With None,
# they stay plain columns.
Encoders = Mapping[str, Callable[[pd.DataFrame], bytes] | None]

CHUNK_ROWS = 100_000  # A chunk is sized to give about this many rows at most.
LOGS = {"events": PUBLIC, "cards": DRAWN}  # The log from which each of these frames is made.
# Their columns, after `deal` and `rotation`.
COLUMNS = {
    "events": "round turn seat strategy action card face color count hand_size other",
    "cards": "round turn seat card face source",
}
# These are the actions by which a card comes into a hand, and each action's index among them.
SOURCES = [Action.OPEN, Action.DRAW, Action.PENALTY, Action.SHUFFLE]
SOURCE_OF = pd.Index(SOURCES).get_indexer(pd.Index([*Action])).astype(np.int8)
# The words of each column of codes. Any other such column names strategies.
WORDS = {
    "action": [action.name.lower() for action in Action],
    "card": list(map(str, CARDS)),
    "color": [color.name.lower() for color in Color],
    "source": ["dealt", "drawn", "penalty", "shuffled"],
}


def play_in_order(
    config: MatchConfig, runner: Runner, encoders: Encoders, first: int, stop: int
) -> Iterator[tuple[range, dict[str, Any], Any]]:
    """Play the deals from `first` to `stop`. Yield each chunk, its rows by frame, and outcomes."""
    with pointing_to_replay(config):
        lineup = runner.lineup(config.strategies, config.rules, len(config.seating))
        if runner.workers.cluster:
            runner.prepare(partial(count, config, lineup), stop)
        job = partial(_play, config, lineup, encoders)
        job(range(0))  # This compiles the kernel.
        holds_gil = runner.needs_processes(job, stop - first)
        chunks = runner.workers.play(job, [range(first, stop)], holds_gil, itemgetter(2))
        for chunk, (rows, outcomes, _) in chunks:
            yield chunk, rows, outcomes
            runner.advance("Recording", chunk.stop, stop)


def _play(
    config: MatchConfig, lineup: Lineup, encoders: Encoders, deals: range
) -> tuple[dict[str, Any], Any, float]:
    """Play a chunk. Return its rows by frame, its outcomes, and its share of `CHUNK_ROWS`."""
    if LOGS.keys() & encoders:
        seatings = [list(map(lineup.names.index, names)) for names in config.rotations]
        with lineup.playing() as deciders:
            outcomes, lengths, entries = record_tables(
                config.rules, config.seed, deals, deciders, seatings
            )
    else:  # The rounds alone need no log, and so have no limit on the hands.
        outcomes = play_rounds(config, lineup, deals)
    deal, rotation = np.indices(outcomes.shape, np.int64).reshape(2, -1)
    keys = {"deal": deals.start + deal, "rotation": rotation.astype(np.int32)}
    rows, size = {}, 0
    for name, encode in encoders.items():
        if name in LOGS:
            columns = {key: keys[key].repeat(lengths[..., LOGS[name]].ravel()) for key in keys}
            for key in COLUMNS[name].split():
                columns[key] = _logged(config, columns, entries[LOGS[name]], key)
        else:
            columns = keys | _rounds(config, rotation, outcomes.ravel())
        rows[name] = encode(as_frame(config, columns)) if encode else columns
        size += len(columns["deal"])
    return rows, outcomes, size / CHUNK_ROWS


def as_frame(config: MatchConfig, columns: Columns) -> pd.DataFrame:
    """Return columns as a frame, with categories for codes. A winner's seat may be missing."""
    typed, strategies = dict(columns), config.naming.names(dict.fromkeys(config.seating))
    for name, values in columns.items():
        if values.dtype == np.int8:
            typed[name] = pd.Categorical.from_codes(values, pd.Index(WORDS.get(name, strategies)))
        elif name.endswith("_seat"):
            typed[name] = pd.arrays.IntegerArray(values, values == NOBODY)
    return pd.DataFrame(typed, copy=False)


def _rounds(config: MatchConfig, rotation: Any, outcomes: Any) -> Columns:
    """Return who sat where in each round, who won, and how long it took."""
    players, winner = len(config.seating), outcomes["winner"].astype(np.int32)
    columns = {f"seat_{seat}": _seated(config, rotation, seat) for seat in range(players)}
    columns |= {"winner_seat": winner, "winner": _seated(config, rotation, winner)}
    if config.rules.teams:
        partner = np.where(winner == NOBODY, winner, (winner + config.sides) % players)
        columns |= {"partner_seat": partner, "partner": _seated(config, rotation, partner)}
    return columns | {key: outcomes[key].astype(np.int64) for key in ("turns", "points_left")}


def _logged(config: MatchConfig, earlier: Columns, entries: Any, key: str) -> Any:
    """Return one column of `events` or `cards`, from a log's entries and the columns before it."""
    if key == "strategy":
        return _seated(config, earlier["rotation"], earlier["seat"])
    if key == "source":
        return SOURCE_OF.take(entries["action"])
    return entries["card" if key == "face" else key].astype(np.int8 if key in WORDS else np.int32)


def _seated(config: MatchConfig, rotation: Any, seat: Any) -> Any:
    """Return the code of the strategy in each of these seats, or -1 where the seat is NOBODY."""
    names = list(dict.fromkeys(config.seating))
    # NOBODY is -1, and so finds the last code of a row.
    codes = np.array([[*map(names.index, seating), -1] for seating in config.rotations], np.int8)
    return codes.take(rotation * codes.shape[1] + seat)
