"""What each parameter of a strategy class is worth, from a tournament among its instances."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.intervals import Interval, gap, share

Settings = Mapping[str, str]  # The value of each parameter, as it is typed.


class Effect(NamedTuple):
    """How the strategies with one value of one parameter fare."""

    parameter: str
    value: str
    win_rate: Interval  # The mean over the strategies with this value.
    change: Interval  # The difference from the parameter's first value, on the same deals.
    strategies: int


def effects(
    members: Mapping[int, Settings], wins: Floats, rounds: Floats, players: int
) -> Iterator[Effect]:
    """Yield an effect for each value of each parameter that varies among the `members`.

    The members are instances of one class, by their index in `wins[block, strategy]`.
    """
    for parameter in next(iter(members.values())):
        first = None
        for value, indexes in _matched(members, parameter).items():
            mean = wins[:, indexes].mean(axis=1)
            if first is None:
                first, change = mean, Interval.exact(0.0)
            else:
                change = gap(mean - first, rounds, players)
            yield Effect(parameter, value, share(mean, rounds, players), change, len(indexes))


def _matched(members: Mapping[int, Settings], parameter: str) -> dict[str, list[int]]:
    """Return for each value strategies that differ from those of the others in nothing else.

    Plain means would credit a parameter with whatever happens to be listed along with it. So the
    members are grouped by all their other settings, and the set of values is chosen that the most
    strategies cover in complete groups.
    """
    groups: dict[tuple[str, ...], dict[str, int]] = defaultdict(dict)
    for index, settings in members.items():
        others = tuple(value for key, value in settings.items() if key != parameter)
        groups[others][settings[parameter]] = index
    complete = {
        values: [group for group in groups.values() if values <= group.keys()]
        for values in dict.fromkeys(map(frozenset, groups.values()))
        if len(values) > 1
    }
    best = max(
        complete, key=lambda values: len(values) * len(complete[values]), default=frozenset[str]()
    )
    return {x: [group[x] for group in complete[best]] for x in sorted(best, key=_numbers_first)}


def _numbers_first(value: str) -> tuple[float, str]:
    """Return a key that sorts numbers by their size, and words after them."""
    try:
        return float(value), value
    except ValueError:
        return np.inf, value
