"""Plays a sweep's runs one after another, and compares them in one table.

Each run adds the rows of its `Result.overview` to the table, after its swept values. It also has a
report of its own, in a folder under `runs/`.
"""

import math
import re
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any, NoReturn

import pandas as pd

from unolab.engine.errors import InputError
from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.framework import running
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.framework.report.frames import heading
from unolab.experiments.framework.report.parts import Link, Row, Section, Summary, Table, table
from unolab.experiments.framework.report.result import Files, PlayedResult, Result
from unolab.experiments.framework.text import at_most, counted, listed
from unolab.experiments.sweep.config import SweepConfig, as_typed, title
from unolab.experiments.sweep.figures import Run, charts
from unolab.experiments.tournament.config import ADVICE

MAIN_MEASURES = {"win_rate": "win rate", "mean_turns": "mean number of turns", "value": "value"}
LEGEND = {  # The comparison is explained by the sentences of the columns that it has.
    "equilibrium": "A run's champion is the strategy or mixture that no listed strategy beats.",
    "win_rate_vs_baseline": "It also plays the baseline, which by default is random play.",
    "seat_0_win_rate": "The turns and the wins of seat 0 are means over all pairs.",
    "own_table_mean_turns": "In self-play, the champion's main strategy has every seat.",
    "regret_bound": "With 95% confidence, no strategy gains more than the regret bound against it.",
}


def play(config: SweepConfig, runner: Runner) -> None:
    """Play each run into a part of the ledger that has its number."""
    for number, run in config.runs.items():
        runner.apart(number, partial(running.play, run))


class SweepResult(PlayedResult[SweepConfig]):
    """The results of a sweep's runs, and their comparison."""

    @cached_property
    def runs(self) -> dict[str, Result[Any]]:
        """Each run's own result, by its settings, such as `players=3, rules=official`."""
        return {title(run.point): run.result for run in self._compared.values()}

    @property
    def headline(self) -> str:
        """What was compared and found, and how many of the runs are not settled."""
        keys = " and ".join(self.config.points["1"])
        headline = f"{counted(len(self.runs), 'run')} compared, over {keys}.{self._finding()}"
        if unsettled := sum(row.get("settled") is False for row in self._rows):
            headline += f" {counted(unsettled, 'run is', 'runs are')} not settled."
        return headline

    @property
    def table(self) -> pd.DataFrame:
        """The rows of all runs. Swept numbers are numbers, and an interval fills three columns."""
        return pd.DataFrame([dict(_columns(row)) for row in self._rows])

    def sections(self) -> list[Section]:
        """Return the comparison, its figures, and each run's headline."""
        swept, runs = self.config.points["1"], list(self._compared.values())
        keys = list(dict.fromkeys(key for row in self._rows for key in row))
        rows = [
            [_cell(key, (run.point | row).get(key)) for key in keys]
            for run in runs
            for row in run.rows
        ]
        columns = [key if key in swept else heading(key) for key in keys]
        text = " ".join(filter(None, map(LEGEND.get, keys)))
        # Only a run until settled has a regret bound, and it needs no such advice.
        if any(row.get("settled") is False and "regret_bound" not in row for row in self._rows):
            text += ADVICE
        sections = [Section("Comparison", text, Table(columns, rows), brief=True)]
        if figures := charts(runs):
            sections.append(Section("Figures", charts=figures))
        findings = [
            (title(run.point), run.result.headline, Link(f"{folder}/report.html"))
            for folder, run in self._compared.items()
        ]
        return [*sections, table(("run", "finding", "full report"), findings, "Runs")]

    def warnings(self) -> list[str]:
        """Return the warnings of all runs, each after its run's settings."""
        return [f"{name}: {text}" for name, run in self.runs.items() for text in run.warnings()]

    def files(self) -> Files:
        """Yield the files of each run, and then those of the comparison."""
        for folder, run in self._compared.items():
            yield from ((f"{folder}/{name}", content) for name, content in run.result.files())
        yield from super().files()

    def details(self) -> Summary:
        """Return the rows of the comparison, and each run's summary."""
        runs = [
            {"settings": _settings(run.point), "folder": folder, **run.result.summary}
            for folder, run in self._compared.items()
        ]
        return {"rows": self._rows, "runs": runs}

    def _game(self) -> NoReturn:
        one = f"unolab.load(FOLDER).runs[{next(iter(self.runs))!r}].export(FILE)"
        raise InputError(f"a sweep is no game: .nfg is for one tournament, as in {one}")

    def _finding(self) -> str:
        """Return a sentence to append: the champions, or else the range of the main measure."""
        titles = [title(run.point) for run in self._compared.values() for _ in run.rows]
        frame = self.table.set_axis(titles)
        if "equilibrium" in frame:
            groups = frame.groupby("equilibrium", sort=False).groups
            if len(groups) == 1:
                return f" The champion is always {next(iter(groups))}."
            each = [f"{champion} ({listed(list(runs))})" for champion, runs in groups.items()]
            return f" The champions are {listed(each)}."
        for key, name in MAIN_MEASURES.items():
            if key in frame.select_dtypes(float) and frame[key].nunique() > 1:
                known = frame[key].dropna().sort_values()
                low, high = (f"{_cell(key, known.iloc[n])} ({known.index[n]})" for n in (0, -1))
                return f" The {name} ranges from {low} to {high}."
        return ""

    @cached_property
    def _compared(self) -> dict[str, Run]:
        """Each run, by the folder of its report, such as `runs/01-3-official`."""
        compared = {}
        for number, point in self.config.points.items():
            words = "-".join(re.findall(r"[a-z0-9_]+", " ".join(point.values()).lower()))
            result = running.result_of(self.config.runs[number], self.ledger.parts[number])
            compared[f"runs/{number:0>2}-{words[:60]}"] = Run(point, result.overview(), result)
        return compared

    @cached_property
    def _rows(self) -> list[Row]:
        return [_settings(run.point) | row for run in self._compared.values() for row in run.rows]


def _settings(point: dict[str, str]) -> Row:
    return {key: as_typed(key, text) for key, text in point.items()}


def _columns(row: Row) -> Iterator[tuple[str, Any]]:
    """Yield a row's keys and values, with three of them for an interval."""
    for key, value in row.items():
        if isinstance(value, Interval):
            yield from zip((key, f"{key}_low", f"{key}_high"), value.numbers, strict=True)
        else:
            yield key, value


def _cell(key: str, value: Any) -> str:
    """Format a value of the comparison. Trailing zeros stay, so that a column's numbers line up."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if key == "settled":
        return "yes" if value else "no"
    if key == "regret_bound":
        return at_most(value)
    if key == "rounds_played":
        return f"{value:,}"
    if isinstance(value, Interval | float):
        # Four digits are kept, as in `12.00`, but not the bare point that ends `1234.`.
        is_share = re.search("win_rate|unfinished_share", key)
        return f"{value:.1%}" if is_share else re.sub(r"\.(?!\d)", "", f"{value:#.4g}")
    return str(value)


EXPERIMENT = Experiment(SweepConfig, play, SweepResult)
