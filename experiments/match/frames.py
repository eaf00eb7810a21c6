"""Some deals of a match as frames: a row for each round, each event, and each card taken.

The rows are first made as plain *columns*, which workers can make side by side and which are quick
to join, and only then as a pandas frame. The engine logs in narrow integers. Here every number gets
at least 32 bits, so that arithmetic such as `seat * 54 + face` cannot wrap round. A column of 8
bits holds *codes*: indexes into a list of words, or -1 for a missing value.
"""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from unolab.engine.cards import CARDS, Color
from unolab.engine.drivers.recording import record_tables
from unolab.engine.events import Action
from unolab.engine.state import DRAWN, NOBODY, PUBLIC
from unolab.experiments.match.config import MatchConfig
from unolab.experiments.match.experiment import play_rounds
from unolab.strategies.framework.lineup import Lineup

Columns = dict[str, Any]

LOGS = {"events": PUBLIC, "cards": DRAWN}  # The log from which each of these frames is made.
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


def play_columns(
    config: MatchConfig, lineup: Lineup, wanted: Collection[str], deals: range
) -> tuple[dict[str, Columns], Any]:
    """Play these deals. Return the wanted ones of `rounds`, `events` and `cards`, and outcomes."""
    if logs := LOGS.keys() & wanted:
        seatings = [list(map(lineup.names.index, names)) for names in config.rotations]
        with lineup.playing() as deciders:
            outcomes, lengths, entries = record_tables(
                config.rules, config.seed, deals, deciders, seatings
            )
    else:  # The rounds alone need no log, and so have no limit on the hands.
        outcomes = play_rounds(config, lineup, deals)
    deal, rotation = np.indices(outcomes.shape, np.int64).reshape(2, -1)
    keys = {"deal": deals.start + deal, "rotation": rotation.astype(np.int32)}
    found = {"rounds": keys | _rounds(config, rotation, outcomes.ravel())}
    for name in logs:
        log = LOGS[name]
        found[name] = {key: keys[key].repeat(lengths[..., log].ravel()) for key in keys}
        found[name] |= _logged(config, found[name]["rotation"], entries[log], log)
    return {name: found[name] for name in wanted}, outcomes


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
        partner = np.where(winner == NOBODY, winner, (winner + players // 2) % players)
        columns |= {"partner_seat": partner, "partner": _seated(config, rotation, partner)}
    return columns | _fields(outcomes, np.int64, "turns", "points_left")


def _logged(config: MatchConfig, rotation: Any, entries: Any, log: int) -> Columns:
    """Return what all players saw or, from the log DRAWN, the cards that entered a hand."""
    place = _fields(entries, np.int32, "round", "turn", "seat")
    card = _fields(entries, np.int8, "card") | {"face": entries["card"].astype(np.int32)}
    if log == DRAWN:
        return place | card | {"source": SOURCE_OF.take(entries["action"])}
    return {
        **place,
        "strategy": _seated(config, rotation, place["seat"]),
        **_fields(entries, np.int8, "action"),
        **card,
        **_fields(entries, np.int8, "color"),
        **_fields(entries, np.int32, "count", "hand_size", "other"),
    }


def _fields(entries: Any, kind: type, *names: str) -> Columns:
    """Return some fields of an array of records, as columns of this type."""
    return {name: entries[name].astype(kind) for name in names}


def _seated(config: MatchConfig, rotation: Any, seat: Any) -> Any:
    """Return the code of the strategy in each of these seats, or -1 where the seat is NOBODY."""
    names = list(dict.fromkeys(config.seating))
    # NOBODY is -1, and so finds the last code of a row.
    codes = np.array([[*map(names.index, seating), -1] for seating in config.rotations], np.int8)
    return codes.take(rotation * codes.shape[1] + seat)
