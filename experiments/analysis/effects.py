"""What a tournament says of its strategies' parameters: their effects, and their means."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.intervals import TAIL, Interval, gap, share
from unolab.experiments.analysis.sample import Sample

# Strategies that differ in one parameter alone: the index of each, by its value as it is typed.
Group = dict[str, int]

WIN_RATE = ["win_rate", "win_rate_low", "win_rate_high"]
CHANGE = ["change", "change_low", "change_high"]
BOOLEANS = {"false": "0", "true": "1"}

# For each strategy, what a run has stored of it: its class, parameters and description.
Profiles = Sequence[Mapping[str, Any]]


def effects(sample: Sample, wins: Floats, profiles: Profiles) -> pd.DataFrame:
    """Return a row for each value of each parameter that varies among the instances of a class.

    Each strategy has its `wins[block, strategy]` against one opponent, and a profile with its
    `kind` (class) and its `parameters`. A row has the mean win rate of the strategies with that
    value, and its change from the parameter's first value, on the same deals.
    """
    groups: dict[tuple[str, str], dict[str, Group]] = defaultdict(lambda: defaultdict(dict))
    for index, profile in enumerate(profiles):
        for parameter, value in profile["parameters"].items():
            others = repr(profile["parameters"] | {parameter: None})
            groups[profile["kind"], parameter][others][value] = index
    rows, sizes = [], (sample.rounds, sample.players)
    for key, found in groups.items():
        first = None
        for value, indexes in _matched(found.values()).items():
            mean = wins[:, indexes].mean(axis=1)
            if first is None:
                first, change = mean, Interval.exact(0.0)
            else:
                change = gap(mean - first, *sizes)
            rows.append((*key, value, len(indexes), *share(mean, *sizes).numbers, *change.numbers))
    columns = ["kind", "parameter", "value", "strategies", *WIN_RATE, *CHANGE]
    return pd.DataFrame(rows, columns=columns)


def parameter_means(profiles: Profiles, mixtures: Floats) -> dict[str, Interval]:
    """Return each numeric parameter's mean under the first of `mixtures[mixture, strategy]`.

    A mean is over the strategies that have a finite number or a boolean under that name. The
    interval is the middle 95% of the means under all the mixtures. One in which nobody has the
    parameter allows any listed value.

    A strategy whose profile has `members` is itself a mixture, and its weight is split among those.
    """
    holders = defaultdict(list)
    for index, profile in enumerate(profiles):
        for part, member in profile.get("members", [(1, profile)]):
            for name, text in member["parameters"].items():
                if np.isfinite(value := _numbers_first(BOOLEANS.get(text, text))[0]):
                    holders[name].append((value, part * mixtures[:, index]))
    found = {}
    for name in sorted(holders):
        values, weights = map(np.array, zip(*holders[name], strict=True))
        if weights[:, 0].any():
            least, most = values.min(), values.max()
            # This masks the mixtures in which nobody has it. Clipping undoes rounding errors.
            means = np.ma.divide(values @ weights, weights.sum(axis=0)).clip(least, most)
            low = np.quantile(means.filled(least), TAIL, method="lower")
            high = np.quantile(means.filled(most), 1 - TAIL, method="higher")
            found[name] = Interval(*map(float, (means[0], min(low, means[0]), max(high, means[0]))))
    return found


def _matched(groups: Collection[Group]) -> dict[str, list[int]]:
    """Return, for each value of a parameter, the strategies that make a fair comparison of it.

    Plain means would credit a parameter with whatever happens to be listed along with it. So only
    *complete* groups count: those with a strategy for every value that is compared. The values to
    compare are chosen so that the most strategies count. Of (a=1, b=1), (a=2, b=1) and (a=2, b=2),
    only the first two are used for `a`.
    """
    choices = [
        {
            value: [group[value] for group in groups if values <= group.keys()]
            for value in sorted(values, key=_numbers_first)
        }
        for values in dict.fromkeys(map(frozenset, groups))
        if len(values) > 1
    ]
    return max(choices, key=lambda choice: sum(map(len, choice.values())), default={})


def _numbers_first(value: str) -> tuple[float, str]:
    """Return a key that sorts numbers by their size, and words after them."""
    try:
        return float(value), value
    except ValueError:
        return np.inf, value
