"""Builds the frames that have a row for each strategy, and formats frames as a report's tables.

A *ranking* is such a frame with the best strategy first, indexed by its rank. A column `x` that has
an interval is followed by `x_low` and `x_high`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from unolab.experiments.analysis.intervals import Estimates, Interval
from unolab.experiments.analysis.sample import Sample
from unolab.experiments.framework.report.parts import Summary, Table

LEADERS = 10  # A table in the terminal has at most this many strategies.

# This has the format of each column that a ranking can have, in the order shown.
FORMATS = {
    "win_rate_at_random_table": ".2%",
    "equilibrium_weight": ".1%",
    "win_rate_vs_equilibrium": ".2%",
    "win_rate_in_field": ".2%",
    "rounds": ",",
    "mean_win_rate": ".2%",
    "win_rate_vs_baseline": ".2%",
    "elo": "z.1f",
    "alpha_rank": ".1%",
}
HEADINGS = {
    "win_rate_at_random_table": "at a random table",
    "equilibrium_weight": "weight",
    "win_rate_vs_equilibrium": "against the equilibrium",
    "win_rate_in_field": "in the safest field",
    "win_rate_vs_baseline": "against the baseline",
    "elo": "Elo",
    "alpha_rank": "alpha-Rank",
    "left": "on the left",
    "right": "on the right",
    "deviant_win_rate": "which wins",
    "equilibrium": "champion",
    "gaur_2p_win_rate_vs_equilibrium": "gaur-2p against the champion",
    "own_table_mean_turns": "turns in self-play",
    "own_table_unfinished_share": "unfinished in self-play",
    "own_table_seat_0_win_rate": "seat 0 wins in self-play",
}


def frame_of(sample: Sample, columns: Mapping[str, Any]) -> pd.DataFrame:
    """Return a row for each strategy. `Estimates` fill three columns, unless they are exact."""
    data: dict[str, Any] = {"strategy": sample.names}
    for name, values in columns.items():
        data[name] = values.estimate if isinstance(values, Estimates) else values
        if isinstance(values, Estimates) and not sample.is_exact:
            data |= {f"{name}_low": values.low, f"{name}_high": values.high}
    return sample.naming.labelled(pd.DataFrame(data))


def square_frame(sample: Sample, cells: Any) -> pd.DataFrame:
    """Return a value for each cell of a sample, with the strategies' names on both axes."""
    return pd.DataFrame(cells, pd.Index(sample.names, name="strategy"), list(sample.names))


def ranked(frame: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Sort the rows, highest first, and number them from 1. Rounding errors break no tie."""
    frame = frame.sort_values(by, ascending=False, key=lambda c: c.round(9), kind="stable")
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="rank"))


def attributes(result: object, *names: str) -> Summary:
    """Return some attributes of a result, as the keys of its summary that have their names."""
    return {name: getattr(result, name) for name in names}


def heading(column: str) -> str:
    """Return what a table or a legend calls a column."""
    return HEADINGS.get(column, column.replace("_", " "))


def tabulate(frame: pd.DataFrame, *words: str, **numbers: str) -> Table:
    """Format some columns: first those of `words`, and then `numbers`, as in `margin=".2%"`."""
    formats = dict.fromkeys(words, "") | numbers
    rows = [[_cell(row, *each) for each in formats.items()] for row in frame.to_dict("records")]
    return Table(list(map(heading, formats)), rows)


def ranking_table(ranking: pd.DataFrame, columns: Sequence[str]) -> Table:
    """Format these columns of a ranking, after the rank and the name."""
    return tabulate(ranking.reset_index(), "rank", "strategy", **{c: FORMATS[c] for c in columns})


def leaders_note(frame: pd.DataFrame) -> str:
    """Return the sentence that says that a table is cut to the leaders, if it is."""
    return f"The table has the first {LEADERS} of {len(frame)}." if len(frame) > LEADERS else ""


def _cell(row: Mapping[Any, Any], column: str, style: str) -> str:
    """Format a value with any interval, which is written with `±` if it is symmetric."""
    if pd.isna(value := row[column]):
        return ""
    if f"{column}_low" not in row:
        return f"{value:{style}}"
    low, high = row[f"{column}_low"], row[f"{column}_high"]
    if column == "alpha_rank":  # Most of these are 0, and the others have lopsided intervals.
        return f"{value:{style}}" + (f" ({low:.0%} to {high:.0%})" if high >= 0.005 else "")
    down, up = (f"{width:{style.lstrip('+')}}" for width in (value - low, high - value))
    return f"{value:{style}} ± {up}" if down == up else f"{Interval(value, low, high):{style}}"
