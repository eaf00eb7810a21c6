"""Builds the frames that have a row for each strategy, and formats them as a report's tables.

A *ranking* is such a frame with the best strategy first, indexed by its rank. A column `x` that has
an interval is followed by `x_low` and `x_high`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from unolab.experiments.analysis.intervals import Estimates, Interval
from unolab.experiments.analysis.sample import Sample
from unolab.experiments.framework.report.parts import Table

LEADERS = 10  # A table in the terminal has at most this many strategies.

# The heading and the format of each column that a ranking can have, in the order shown.
COLUMNS = {
    "win_rate_at_random_table": ("at a random table", ".2%"),
    "equilibrium_weight": ("weight", ".1%"),
    "win_rate_vs_equilibrium": ("against the equilibrium", ".2%"),
    "win_rate_in_field": ("in the safest field", ".2%"),
    "rounds": ("rounds", ","),
    "mean_win_rate": ("mean win rate", ".2%"),
    "win_rate_vs_baseline": ("against the baseline", ".2%"),
    "elo": ("Elo", "z.1f"),
    "alpha_rank": ("alpha-Rank", ".1%"),
    "left": ("on the left", "+z.2%"),
    "right": ("on the right", "+z.2%"),
    "left_minus_right": ("left less right", "+z.2%"),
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


def records(**frames: pd.DataFrame) -> dict[str, Any]:
    """Return each frame as a list of rows, for a summary."""
    return {key: frame.to_dict("records") for key, frame in frames.items()}


def ranking_table(ranking: pd.DataFrame, columns: Sequence[str]) -> Table:
    """Format these columns of a ranking, each with its interval if it has one."""
    rows = [
        (str(rank), row["strategy"], *(_cell(row, column) for column in columns))
        for rank, row in ranking.to_dict("index").items()
    ]
    return Table(("rank", "strategy", *(COLUMNS[column][0] for column in columns)), rows)


def leaders_note(frame: pd.DataFrame) -> str:
    """Return the sentence that says that a table is cut to the leaders, if it is."""
    return f"The table has the first {LEADERS} of {len(frame)}." if len(frame) > LEADERS else ""


def _cell(row: Mapping[Any, Any], column: str) -> str:
    """Format one number of a ranking, with `±` if its interval is symmetric."""
    value, style = row[column], COLUMNS[column][1]
    if f"{column}_low" not in row:
        return "" if pd.isna(value) else f"{value:{style}}"
    low, high = row[f"{column}_low"], row[f"{column}_high"]
    if column == "alpha_rank":  # Most of these are 0, and the others have lopsided intervals.
        return f"{value:{style}}" + (f" ({low:.0%} to {high:.0%})" if high >= 0.005 else "")
    down, up = (f"{width:{style.lstrip('+')}}" for width in (value - low, high - value))
    return f"{value:{style}} ± {up}" if down == up else f"{Interval(value, low, high):{style}}"
