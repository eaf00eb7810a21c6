"""What a tournament says of its strategies' parameters: their effects, and their means."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.intervals import CONFIDENCE, Interval, gap, share
from unolab.experiments.analysis.sample import Sample

Settings = Mapping[str, str]  # The value of each parameter, as it is typed.

WIN_RATE = ["win_rate", "win_rate_low", "win_rate_high"]
CHANGE = ["change", "change_low", "change_high"]
BOOLEANS = {"false": "0", "true": "1"}


def effects(sample: Sample, wins: Floats, profiles: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """Return a row for each value of each parameter that varies among the instances of a class.

    Each strategy has its `wins[block, strategy]` against one opponent, and a profile with its
    `kind` (class) and its `parameters`. A row has the mean win rate of the strategies with that
    value, and its change from the parameter's first value, on the same deals.
    """
    kinds: dict[str, dict[int, Settings]] = defaultdict(dict)
    for index, profile in enumerate(profiles):
        kinds[profile["kind"]][index] = profile["parameters"]
    rows, sizes = [], (sample.rounds, sample.players)
    for kind, members in kinds.items():
        for parameter in next(iter(members.values())):
            first = None
            for value, indexes in _matched(members, parameter).items():
                mean = wins[:, indexes].mean(axis=1)
                if first is None:
                    first, change = mean, (0.0, 0.0, 0.0)
                else:
                    change = gap(mean - first, *sizes).numbers
                rate = share(mean, *sizes).numbers
                rows.append((kind, parameter, value, len(indexes), *rate, *change))
    columns = ["kind", "parameter", "value", "strategies", *WIN_RATE, *CHANGE]
    return pd.DataFrame(rows, columns=columns)


def parameter_means(profiles: Sequence[Mapping[str, Any]], mixtures: Floats) -> dict[str, Interval]:
    """Return each numeric parameter's mean under the first of `mixtures[mixture, strategy]`.

    A mean is over the strategies that have a finite number or a boolean under that name. If the
    first mixture has several classes, each also gets its own means, as `kind.parameter`. The
    interval is the middle 95% of the means under all the mixtures. One in which nobody has the
    parameter allows any listed value.

    A strategy whose profile has `members` is itself a mixture, and its weight is split among those.
    """
    members = [
        (owner, part, member)
        for owner, profile in enumerate(profiles)
        for part, member in profile.get("members", [(1, profile)])
    ]
    owners, shares, profiles = zip(*members, strict=True)
    mixtures = mixtures[:, owners] * shares
    columns: dict[str, dict[int, float]] = defaultdict(dict)
    kinds = {profiles[index]["kind"] for index in mixtures[0].nonzero()[0]}
    for index, profile in enumerate(profiles):
        for name, text in profile["parameters"].items():
            if np.isfinite(value := _numbers_first(BOOLEANS.get(text, text))[0]):
                columns[name][index] = value
                if len(kinds) > 1:
                    columns[f"{profile['kind']}.{name}"][index] = value
    values, tail = pd.DataFrame(columns, range(len(profiles)), dtype=float), (1 - CONFIDENCE) / 2
    means: Any = mixtures @ values.fillna(0) / (mixtures @ values.notna())
    means = means.clip(values.min(), values.max(), axis=1)  # This undoes rounding errors.
    low = means.fillna(values.min()).quantile(tail, interpolation="lower")
    high = means.fillna(values.max()).quantile(1 - tail, interpolation="higher")
    return {
        str(name): Interval(mean, float(min(low[name], mean)), float(max(high[name], mean)))
        for name, mean in sorted(means.iloc[0].dropna().items())
    }


def _matched(members: Mapping[int, Settings], parameter: str) -> dict[str, list[int]]:
    """Return, for each value of a parameter, the strategies that make a fair comparison of it.

    Plain means would credit a parameter with whatever happens to be listed along with it. So the
    members are grouped by all their other settings, and only *complete* groups count: those with a
    strategy for every value that is compared. The values to compare are chosen so that the most
    strategies count. Of (a=1, b=1), (a=2, b=1) and (a=2, b=2), only the first two are used for `a`.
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
