"""The parts of a report that any matrix of win rates has."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.analysis.ratings import ALPHA, POPULATION
from unolab.experiments.analysis.sample import Estimates, Sample
from unolab.experiments.framework.report.matrix import figures
from unolab.experiments.framework.report.parts import Chart, Section, Table, drawing

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Sheet

LEADERS = 10

# The heading and the format of each column that a ranking can have.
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
    """A row for each strategy. `Estimates` fill three columns, unless the matrix is exact."""
    data: dict[str, Any] = {"strategy": sample.names}
    for name, values in columns.items():
        data[name] = values.estimate if isinstance(values, Estimates) else values
        if isinstance(values, Estimates) and not sample.is_exact:
            data |= {f"{name}_low": values.low, f"{name}_high": values.high}
    return sample.naming.labelled(pd.DataFrame(data))


def with_interval(frame: pd.DataFrame, column: str, rates: Sequence[Interval]) -> pd.DataFrame:
    ends = zip(*(rate.to_json().values() for rate in rates), strict=True)
    return frame.assign(**dict(zip((column, f"{column}_low", f"{column}_high"), ends, strict=True)))


def ranked(frame: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    frame = frame.sort_values(by, ascending=False, key=lambda c: c.round(9), kind="stable")
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="rank"))


def matrix_frame(sample: Sample) -> pd.DataFrame:
    return pd.DataFrame(sample.matrix, pd.Index(sample.names, name="strategy"), list(sample.names))


def ranking_table(sample: Sample, ranking: pd.DataFrame, columns: Sequence[str]) -> Table:
    def cell(row: Mapping[Any, Any], column: str) -> str:
        value, style = row[column], COLUMNS[column][1]
        if f"{column}_low" not in row:
            return "" if pd.isna(value) else f"{value:{style}}"
        low, high = row[f"{column}_low"], row[f"{column}_high"]
        if column == "alpha_rank":  # lopsided as a rule
            return f"{value:{style}}" + (f" ({low:.0%} to {high:.0%})" if high >= 0.005 else "")
        down, up = (f"{width:{style.lstrip('+')}}" for width in (value - low, high - value))
        return f"{value:{style}} ± {up}" if down == up else f"{Interval(value, low, high):{style}}"

    rows = [
        (str(rank), sample.full(row["strategy"]), *(cell(row, column) for column in columns))
        for rank, row in ranking.to_dict("index").items()
    ]
    return Table(("rank", "strategy", *(COLUMNS[column][0] for column in columns)), rows)


def ranking_section(
    sample: Sample, ranking: pd.DataFrame, panels: Sequence[str], marked: Sequence[str], mark: str
) -> Section:
    """The leaders, by the first of `panels`. Those in `marked` stand out, and `mark` says why."""
    names = list(map(sample.short, ranking["strategy"]))
    titles = {column: COLUMNS[column][0] for column in panels}
    stars = {mark: list(ranking["strategy"].isin(marked))}
    chart = Chart(
        "ranking",
        drawing(figures.ranking, ranking, names, titles, "win rate", sample.fair_share, stars),
        f"Win rates{'' if sample.is_exact else ', with 95% intervals'}. Dotted: an equal share.",
    )
    text = f"The table has the first {LEADERS} of {len(ranking)}." * (len(ranking) > LEADERS)
    columns = [panels[0], *["rounds"] * ("rounds" in ranking), *panels[1:]]
    table = ranking_table(sample, ranking[:LEADERS], columns)
    return Section("Ranking", text, table, [chart], brief=True)


def ratings_section(sample: Sample, ranking: pd.DataFrame) -> Section:
    text = (
        f"Alpha-Rank is the share of time for which a strategy fills a population of {POPULATION}, "
        f"at alpha = {ALPHA:g}."
    )
    if sample.is_exact:
        text += " The matrix is taken as exact, so small gaps may be its sampling noise."
    else:
        text += " Intervals are at 95%, over blocks of deals."
    columns = [column for column in COLUMNS if column in ranking]
    return Section("Every rating", text, ranking_table(sample, ranking, columns))


def heat_map_section(sample: Sample, ranking: pd.DataFrame, is_uneven: bool = False) -> Section:
    """Where cells differ in size, each shows how far it can be trusted."""
    order = list(map(list(sample.names).index, ranking["strategy"]))
    others = "the column" if sample.players == 2 else f"{sample.players - 1} copies of the column"

    def paint(sheet: "Sheet") -> None:
        cells, widths = np.ix_(order, order), None
        if is_uneven:
            rows = (sample.shares(sample.wins[:, row]) for row in range(len(order)))
            widths = np.array([np.maximum(high - mean, mean - low) for mean, low, high in rows])
            np.fill_diagonal(widths, 0)
            widths = widths[cells]
        names = list(map(sample.short, ranking["strategy"]))
        figures.heat_map(
            sheet, sample.matrix[cells], names, sample.fair_share, sample.column, widths
        )

    caption = (
        f"How often the row wins against {others}: light is above {sample.fair_share:.1%}, "
        "and dark below. Rows and columns are in the order of the ranking."
    )
    if is_uneven:
        caption += " Most cells are thinly played. Hatched: the 95% interval allows either."
    return Section("Who beats whom", charts=[Chart("heat-map", drawing(paint), caption)])


def replicator_section(sample: Sample, shares: pd.DataFrame, text: str = "") -> Section:
    chart = Chart(
        "dynamics",
        drawing(figures.replicator, shares, list(map(sample.short, shares.columns))),
        "Replicator dynamics: from an even start, each strategy's share grows at the rate by "
        "which it wins more than half its rounds against the population.",
    )
    return Section("Dynamics", text, charts=[chart])


def relations_sections(
    sample: Sample, dominated: pd.DataFrame, cycles: pd.DataFrame
) -> list[Section]:
    surely = "" if sample.is_exact else "significantly "
    beats = "beats" if sample.players == 2 else "invades"
    rings = [
        (" > ".join(map(sample.short, [*ring, ring[0]])), f"{margin:.2%}")
        for ring, margin in cycles.itertuples(index=False)
    ]
    pairs = [
        (sample.full(worse), sample.full(better), f"{margin:.2%}")
        for worse, better, margin in dominated.itertuples(index=False)
    ]
    return [
        Section(
            "Cycles",
            f"The strongest cycles in which each strategy {surely}{beats} the next."
            if rings
            else f"There is no cycle in which each strategy {surely}{beats} the next.",
            Table(("cycle", "weakest margin"), rings) if rings else None,
        ),
        Section(
            "Dominated strategies",
            f"For {len(pairs)} of the {len(sample.names)}, another strategy does "
            f"{surely}better against every opponent."
            if pairs
            else f"No strategy does {surely}better than another against every opponent.",
            Table(("strategy", "dominated by", "by at least"), pairs) if pairs else None,
        ),
    ]
