"""The numbers of a sweep's table, each as a function of what was varied."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from unolab.engine.errors import InputError
from unolab.engine.values import convert
from unolab.experiments.analysis.intervals import Interval, Z

Row = Mapping[str, Any]
Point = tuple[str, ...]

BOUNDS = ("low", "high", "standard_error")
BOUND_ENDINGS = ("_low", "_high", "_error")


class Run(NamedTuple):
    settings: Mapping[str, str]  # the swept keys and their values
    rows: Sequence[Row]
    interval_of: Callable[[str], object]  # a column's, if the run has one beside its rows


class Measure(NamedTuple):
    name: str
    keys: list[str]  # what varies: the swept keys, and then what tells a run's own rows apart
    swept: int  # how many of them are swept
    values: dict[Point, Interval]  # by the values of `keys`. Unknown bounds are NaN

    @property
    def is_share(self) -> bool:
        return any(word in self.name for word in ("win_rate", "regret", "probability"))

    def levels(self, key: int) -> list[str]:
        """In the order given, or by size if they are numbers."""
        levels = list(dict.fromkeys(point[key] for point in self.values))
        return sorted(levels, key=number) if self.is_numeric(key) else levels

    def is_numeric(self, key: int) -> bool:
        return all(math.isfinite(number(point[key])) for point in self.values)


def measures(runs: Sequence[Run]) -> list[Measure]:
    """One for each column of fractional numbers; or, if there is none, of whole ones."""
    every_key = list(runs[0].settings)
    swept = [key for key in every_key if len({run.settings[key] for run in runs}) > 1] or every_key
    own, found = _identifying([run.rows for run in runs]), dict[str, dict[Point, Interval]]()
    rows = [(run, row) for run in runs for row in run.rows]
    for kinds in (Interval | float, int):
        for run, row in rows:
            point = (*(run.settings[key] for key in swept), *(str(row.get(key)) for key in own))
            columns = [key for key in row if key not in own and not _is_bound(key, row)]
            for key in columns:
                if isinstance(row[key], kinds) and not isinstance(row[key], bool):
                    found.setdefault(key, {})[point] = _interval(key, row, run)
        if found:
            break
    return [
        Measure(name, [*swept, *own], len(swept), values)
        for name, values in found.items()
        if any(math.isfinite(each.estimate) for each in values.values())
    ]


def number(text: str) -> float:
    """NaN if it is none. Spaces part the items of a list."""
    try:
        return math.nan if " " in text else float(convert(text, float))
    except InputError:
        return math.nan


def _identifying(tables: Iterable[Sequence[Row]]) -> list[str]:
    """The first columns that between them tell the rows of each table apart."""
    keys: list[str] = []
    for rows in tables:
        for key in dict.fromkeys(key for row in rows for key in row):
            if _kinds_of(rows, [*keys, key]) > _kinds_of(rows, keys):
                keys.append(key)
    return keys


def _kinds_of(rows: Sequence[Row], keys: Sequence[str]) -> int:
    return len({tuple(str(row.get(key)) for key in keys) for row in rows})


def _is_bound(key: str, row: Row) -> bool:
    return key in BOUNDS or any(
        key.removesuffix(e) in row for e in BOUND_ENDINGS if key.endswith(e)
    )


def _interval(key: str, row: Row, run: Run) -> Interval:
    """From the columns named after it, from plain ones that follow it, or from the run."""
    if isinstance(value := row[key], Interval):
        return value
    bounds = {name: row.get(f"{key}{end}") for name, end in zip(BOUNDS, BOUND_ENDINGS, strict=True)}
    for following in list(row)[list(row).index(key) + 1 :]:
        if following not in BOUNDS:
            break
        bounds[following] = row[following]
    low, high, error = bounds.values()
    if isinstance(low, int | float) and isinstance(high, int | float):
        return Interval(value, low, high)
    if isinstance(error, int | float):
        return Interval(value, value - Z * error, value + Z * error)
    own = run.interval_of(key)
    is_it = isinstance(own, Interval) and own.estimate == value
    return own if is_it else Interval(value, math.nan, math.nan)  # type: ignore[return-value]
