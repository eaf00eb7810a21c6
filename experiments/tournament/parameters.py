"""The effects of a tournament's parameters, as a frame and as a part of the report."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.effects import effects
from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.framework.report.parts import Chart, Section, Table, drawing
from unolab.experiments.tournament import figures
from unolab.experiments.tournament.payoffs import Profile

WIN_RATE = ["win_rate", "win_rate_low", "win_rate_high"]
CHANGE = ["change", "change_low", "change_high"]


def effects_frame(
    profiles: Sequence[Profile], wins: Floats, rounds: Floats, sides: int
) -> pd.DataFrame:
    kinds: dict[str, dict[int, dict[str, str]]] = defaultdict(dict)
    for index, profile in enumerate(profiles):
        kinds[profile.kind][index] = profile.parameters
    rows = [
        (kind, parameter, value, count, *rate.to_json().values(), *change.to_json().values())
        for kind, members in kinds.items()
        for parameter, value, rate, change, count in effects(members, wins, rounds, sides)
    ]
    return pd.DataFrame(
        rows, columns=["kind", "parameter", "value", "strategies", *WIN_RATE, *CHANGE]
    )


def effects_sections(frame: pd.DataFrame, baseline: str) -> list[Section]:
    """None, if no parameter varies."""
    if frame.empty:
        return []
    if frame["kind"].nunique() > 1:
        frame = frame.assign(parameter=frame["kind"] + ": " + frame["parameter"])
    ranges = [rows.sort_values("win_rate") for _, rows in frame.groupby("parameter", sort=False)]
    largest = max(ranges, key=lambda rows: rows["win_rate"].max() - rows["win_rate"].min())
    worst, best = largest.iloc[0], largest.iloc[-1]
    text = (
        f"The largest effect is that of {best['parameter']}: the mean win rate against "
        f"{baseline} goes from {worst['win_rate']:.1%} at {worst['value']} to "
        f"{best['win_rate']:.1%} at {best['value']}."
    )
    rows = [
        (
            row["parameter"],
            row["value"],
            f"{Interval(*row[WIN_RATE]):.2%}",
            f"{Interval(*row[CHANGE]):+.2%}" if has_a_first else "",
        )
        for (_, row), has_a_first in zip(
            frame.iterrows(), frame["parameter"].duplicated(), strict=True
        )
    ]
    columns = ("parameter", "value", f"against {baseline}", "change from the first value")
    caption = "Means over strategies that differ in nothing else, with 95% intervals."
    chart = Chart("effects", drawing(figures.effects, frame, baseline), caption)
    return [Section("Parameter effects", text, Table(columns, rows), [chart])]
