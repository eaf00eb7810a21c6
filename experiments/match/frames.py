"""Some deals of a match as frames: a row for each round, each event, and each card taken."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from unolab.engine.cards import CARDS, Color
from unolab.engine.drivers.recording import Recording, record_tables
from unolab.engine.events import Action
from unolab.engine.state import DRAWN, NOBODY, PUBLIC
from unolab.experiments.match.config import NARROW_DEALS, MatchConfig
from unolab.experiments.match.table import play_rounds
from unolab.strategies.framework.lineup import Lineup

Columns = dict[str, Any]

ACTIONS, COLORS = (tuple(each.name.lower() for each in kind) for kind in (Action, Color))
FACES = tuple(map(str, CARDS))
SOURCES = {Action.OPEN: "dealt", Action.DRAW: "drawn", Action.PENALTY: "penalty"}
SOURCE_OF = np.array(
    [list(SOURCES).index(each) if each in SOURCES else -1 for each in Action], np.int8
)


def play_frames(
    config: MatchConfig, lineup: Lineup, wanted: Collection[str], deals: range
) -> dict[str, pd.DataFrame]:
    """Those of `rounds`, `events` and `cards` that are wanted."""
    if set(wanted) == {"rounds"}:  # which needs no log, and so has no limit on the hands
        outcomes = play_rounds(config, lineup, deals).outcomes
        return {"rounds": pd.DataFrame(_rounds(config, deals, outcomes), copy=False)}
    seatings = [list(map(lineup.names.index, names)) for names in config.rotations]
    with lineup.playing() as deciders:
        recording = record_tables(config.rules, config.seed, deals, deciders, seatings)
    columns = {
        "rounds": lambda: _rounds(config, deals, recording.outcomes),
        "events": lambda: _events(config, deals, recording),
        "cards": lambda: _cards(config, deals, recording),
    }
    return {name: pd.DataFrame(columns[name](), copy=False) for name in wanted}


def _rounds(config: MatchConfig, deals: range, outcomes: Any) -> Columns:
    keys, outcomes = _keys(config, deals), outcomes.ravel()
    rotation, winner = keys["rotation"], outcomes["winner"].astype(np.int8)
    players = len(config.seating)
    seats, winners = range(players), {"winner": winner}
    if config.rules.teams:
        opposite = (winner + players // 2) % players
        winners["partner"] = np.where(winner == NOBODY, winner, opposite)
    won: Columns = {}
    for role, seat in winners.items():
        won[f"{role}_seat"] = pd.arrays.IntegerArray(seat, seat == NOBODY)
        won[role] = _seated(config, rotation, seat)
    return {
        **keys,
        **{f"seat_{seat}": _seated(config, rotation, seat) for seat in seats},
        **won,
        "turns": outcomes["turns"].astype(np.int64 if config.rules.target_score else np.int32),
        "points_left": outcomes["points_left"].astype(
            np.int64 if config.rules.infinite_deck else np.int32
        ),
    }


def _events(config: MatchConfig, deals: range, recording: Recording) -> Columns:
    entries, place = recording.logs[PUBLIC], _place(config, deals, recording, PUBLIC)
    cards = np.int32 if config.rules.infinite_deck else np.int16
    return {
        **place,
        "strategy": _seated(config, place["rotation"], place["seat"]),
        "action": _named(entries["action"], ACTIONS),
        **_card(entries),
        "color": _named(entries["color"], COLORS),
        "count": entries["count"].astype(cards),
        "hand_size": entries["hand_size"].astype(cards),
        "other": entries["other"].astype(np.int8),
    }


def _cards(config: MatchConfig, deals: range, recording: Recording) -> Columns:
    entries = recording.logs[DRAWN]
    source = _named(SOURCE_OF.take(entries["action"]), tuple(SOURCES.values()))
    return {**_place(config, deals, recording, DRAWN), **_card(entries), "source": source}


def _keys(config: MatchConfig, deals: range) -> Columns:
    """Of each round."""
    kind = np.int32 if config.deals < NARROW_DEALS else np.int64
    numbers = np.arange(deals.start, deals.stop, deals.step).astype(kind)
    rotations = np.arange(len(config.rotations), dtype=np.int8)
    return {"deal": numbers.repeat(len(rotations)), "rotation": np.tile(rotations, len(deals))}


def _place(config: MatchConfig, deals: range, recording: Recording, log: int) -> Columns:
    """When and to whom each entry of a log happened."""
    entries, lengths = recording.logs[log], recording.lengths[:, :, log].ravel()
    return {name: key.repeat(lengths) for name, key in _keys(config, deals).items()} | {
        "round": entries["round"].astype(np.int32 if config.rules.target_score else np.int8),
        "turn": entries["turn"].astype(np.int32),
        "seat": entries["seat"].astype(np.int8),
    }


def _card(entries: Any) -> Columns:
    faces = entries["card"].astype(np.int8)
    return {"card": _named(faces, FACES), "face": faces}


def _seated(config: MatchConfig, rotation: Any, seat: Any) -> Any:
    """The strategy in each seat. NOBODY, being -1, finds the code of a missing value."""
    names = tuple(dict.fromkeys(config.seating))
    codes = np.array([[*map(names.index, seating), -1] for seating in config.rotations], np.int8)
    return _named(codes.take(rotation * codes.shape[1] + seat), names)


def _named(codes: Any, names: tuple[str, ...]) -> Any:
    kind = _categories(names)
    return pd.Categorical.from_codes(codes.astype(np.int8), dtype=kind, validate=False)


@lru_cache(maxsize=16)
def _categories(names: tuple[str, ...]) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(list(names))
