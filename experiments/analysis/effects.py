"""What each parameter of a family or grid is worth."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.intervals import Interval, gap, share

Settings = Mapping[str, str]


class Effect(NamedTuple):
    parameter: str
    value: str
    win_rate: Interval  # the mean over the strategies with this value
    change: Interval  # from the parameter's first value, on the same deals
    strategies: int


def effects(
    members: Mapping[int, Settings], wins: Floats, rounds: Floats, players: int
) -> Iterator[Effect]:
    """`members` are instances of one class, by their index in `wins[block, strategy]`."""
    for parameter in next(iter(members.values())):
        matched = _matched(members, parameter)
        means = {value: wins[:, indexes].mean(axis=1) for value, indexes in matched.items()}
        for value, mean in means.items():
            first = next(iter(means.values()))
            change = Interval.exact(0.0) if mean is first else gap(mean - first, rounds, players)
            yield Effect(
                parameter, value, share(mean, rounds, players), change, len(matched[value])
            )


def _matched(members: Mapping[int, Settings], parameter: str) -> dict[str, list[int]]:
    """For each value, strategies that differ from those of the other values in nothing else.

    Plain means would credit a parameter with whatever happens to be listed along with it.
    """
    siblings: dict[tuple[str, ...], dict[str, int]] = defaultdict(dict)
    for index, settings in members.items():
        others = tuple(value for key, value in settings.items() if key != parameter)
        siblings[others][settings[parameter]] = index

    def having(values: frozenset[str]) -> list[dict[str, int]]:
        return [group for group in siblings.values() if values <= group.keys()]

    ranges = dict.fromkeys(frozenset(group) for group in siblings.values() if len(group) > 1)
    if not ranges:
        return {}
    values = max(ranges, key=lambda values: len(values) * len(having(values)))
    groups = having(values)
    return {value: [group[value] for group in groups] for value in sorted(values, key=_in_order)}


def _in_order(value: str) -> tuple[float, str]:
    try:
        return float(value), value
    except ValueError:
        return np.inf, value
