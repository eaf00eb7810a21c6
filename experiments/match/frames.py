"""Some deals of a match as pandas frames: a row for each round, each event, and each card taken.

The engine logs events and drawn cards in narrow integers. Here every integer column gets at least
32 bits, so that arithmetic such as `seat * 54 + face` cannot wrap round, and names become
categories.
"""

from collections.abc import Collection, Iterable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from unolab.engine.cards import CARDS, Color
from unolab.engine.drivers.recording import Recording, record_tables
from unolab.engine.events import Action
from unolab.engine.state import DRAWN, NOBODY, PUBLIC
from unolab.experiments.match.config import MatchConfig
from unolab.experiments.match.experiment import play_rounds
from unolab.strategies.framework.lineup import Lineup

Columns = dict[str, Any]

CARD_NAMES = list(map(str, CARDS))
# How a card came into a hand. `SOURCE_OF` has each action's index into these, or -1.
SOURCES = {Action.OPEN: "dealt", Action.DRAW: "drawn", Action.PENALTY: "penalty"}
SOURCES |= {Action.SHUFFLE: "shuffled"}
SOURCE_OF = np.array([list(SOURCES).index(each) if each in SOURCES else -1 for each in Action])


def play_frames(
    config: MatchConfig, lineup: Lineup, wanted: Collection[str], deals: range
) -> tuple[dict[str, pd.DataFrame], Any]:
    """Play these deals. Return the wanted ones of `rounds`, `events` and `cards`, and outcomes."""
    if set(wanted) == {"rounds"}:  # This needs no log, and so has no limit on the hands.
        outcomes = play_rounds(config, lineup, deals)
        return {"rounds": pd.DataFrame(_rounds(config, deals, outcomes))}, outcomes
    seatings = [list(map(lineup.names.index, names)) for names in config.rotations]
    with lineup.playing() as deciders:
        recording = record_tables(config.rules, config.seed, deals, deciders, seatings)
    columns = {
        "rounds": lambda: _rounds(config, deals, recording.outcomes),
        "events": lambda: _events(config, deals, recording),
        "cards": lambda: _cards(config, deals, recording),
    }
    return {name: pd.DataFrame(columns[name](), copy=False) for name in wanted}, recording.outcomes


def _rounds(config: MatchConfig, deals: range, outcomes: Any) -> Columns:
    """Return the columns of the frame `rounds`: who sat where, who won, and how long it took."""
    columns, outcomes = _keys(config, deals), outcomes.ravel()
    rotation, players = columns["rotation"], len(config.seating)
    for seat in range(players):
        columns[f"seat_{seat}"] = _seated(config, rotation, seat)
    winner = outcomes["winner"].astype(np.int32)
    winners = {"winner": winner}
    if config.rules.teams:
        winners["partner"] = np.where(winner == NOBODY, winner, (winner + players // 2) % players)
    for role, seats in winners.items():
        columns[f"{role}_seat"] = pd.arrays.IntegerArray(seats, seats == NOBODY)
        columns[role] = _seated(config, rotation, seats)
    return columns | {name: outcomes[name].astype(np.int64) for name in ("turns", "points_left")}


def _events(config: MatchConfig, deals: range, recording: Recording) -> Columns:
    """Return the columns of the frame `events`, from the log of what all players saw."""
    entries, place = recording.logs[PUBLIC], _place(config, deals, recording, PUBLIC)
    return {
        **place,
        "strategy": _seated(config, place["rotation"], place["seat"]),
        "action": _named(entries["action"], [action.name.lower() for action in Action]),
        **_card(entries),
        "color": _named(entries["color"], [color.name.lower() for color in Color]),
        **_numbers(entries, "count", "hand_size", "other"),
    }


def _cards(config: MatchConfig, deals: range, recording: Recording) -> Columns:
    """Return the columns of the frame `cards`, from the log of the cards that entered a hand."""
    entries = recording.logs[DRAWN]
    source = _named(SOURCE_OF.take(entries["action"]), SOURCES.values())
    return {**_place(config, deals, recording, DRAWN), **_card(entries), "source": source}


def _keys(config: MatchConfig, deals: range) -> Columns:
    """Return the deal and the rotation of each round."""
    numbers = np.arange(deals.start, deals.stop, deals.step, dtype=np.int64)
    rotations = np.arange(len(config.rotations), dtype=np.int32)
    return {"deal": numbers.repeat(len(rotations)), "rotation": np.tile(rotations, len(deals))}


def _place(config: MatchConfig, deals: range, recording: Recording, log: int) -> Columns:
    """Return when and to whom each entry of a log happened."""
    lengths = recording.lengths[:, :, log].ravel()
    keys = {name: key.repeat(lengths) for name, key in _keys(config, deals).items()}
    return keys | _numbers(recording.logs[log], "round", "turn", "seat")


def _card(entries: Any) -> Columns:
    faces = entries["card"].astype(np.int32)
    return {"card": _named(faces, CARD_NAMES), "face": faces}


def _numbers(entries: Any, *fields: str) -> Columns:
    return {name: entries[name].astype(np.int32) for name in fields}


def _seated(config: MatchConfig, rotation: Any, seat: Any) -> Any:
    """Return the strategy in each of these seats, or a missing value where the seat is NOBODY."""
    names = list(dict.fromkeys(config.seating))
    # NOBODY is -1, and so finds the last code of a row, which stands for a missing value.
    codes = np.array([[*map(names.index, seating), -1] for seating in config.rotations], np.int8)
    return _named(codes.take(rotation * codes.shape[1] + seat), config.naming.names(names))


def _named(codes: Any, names: Iterable[str]) -> Any:
    """Return indexes into `names` as a categorical column, in which -1 is a missing value."""
    return pd.Categorical.from_codes(codes.astype(np.int8), dtype=_kind(*names), validate=False)


@cache
def _kind(*names: str) -> pd.CategoricalDtype:
    """Return the type of a column of these names. Building it for every chunk would be slow."""
    return pd.CategoricalDtype(list(names))
