"""Plays a sweep's runs one after another, and compares them."""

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
from unolab.experiments.framework.report.parts import Section, Table
from unolab.experiments.framework.report.result import PlayedResult, Result
from unolab.experiments.framework.text import at_most, counted
from unolab.experiments.sweep import figures
from unolab.experiments.sweep.config import SweepConfig
from unolab.experiments.sweep.measures import Run, measures
from unolab.experiments.tournament.config import ADVICE


def play(config: SweepConfig, runner: Runner) -> None:
    for label, run in config.runs.items():
        runner.apart(label, partial(running.play, run))


class SweepResult(PlayedResult[SweepConfig]):
    @cached_property
    def runs(self) -> dict[str, Result[Any]]:
        """Each run's own result, by its label."""
        parts = self.ledger.parts
        return {
            label: running.result_of(run, parts[label]) for label, run in self.config.runs.items()
        }

    @property
    def headline(self) -> str:
        keys = " and ".join(next(iter(self.config.points.values())))
        headline = f"{counted(len(self.runs), 'run')} compared, over {keys}."
        if not (unsettled := sum(row.get("settled") is False for row in self._rows)):
            return headline
        advised = any(ADVICE in run.headline for run in self.runs.values())
        return f"{headline} Not settled: {unsettled}.{ADVICE * advised}"

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame([dict(_columns(row)) for row in self._rows])

    def sections(self) -> list[Section]:
        keys = list(dict.fromkeys(key for row in self._rows for key in row))
        rows = [[_shown(key, row.get(key)) for key in keys] for row in self._rows]
        swept = next(iter(self.config.points.values()))
        columns = [key if key in swept else key.replace("_", " ") for key in keys]
        findings = [(label, folder, run.headline) for label, folder, run in self._folders()]
        charts = figures.charts(measures(self._compared))
        return [
            Section("Comparison", table=Table(columns, rows), brief=True),
            *([Section("Figures", charts=charts)] if charts else []),
            Section("Runs", table=Table(("run", "its own report is in", "finding"), findings)),
        ]

    def warnings(self) -> list[str]:
        return [f"{label}: {text}" for label, run in self.runs.items() for text in run.warnings()]

    def files(self) -> Iterator[tuple[str, str | bytes]]:
        for _, folder, run in self._folders():
            yield from ((f"{folder}/{name}", content) for name, content in run.files())
        yield from super().files()

    def details(self) -> dict[str, Any]:
        runs = [
            {"settings": self.config.points[label], "folder": folder, **run.summary}
            for label, folder, run in self._folders()
        ]
        return {"rows": self._rows, "runs": runs}

    def _game(self) -> NoReturn:
        one = f"unolab.load(FOLDER).runs[{next(iter(self.runs))!r}].export(FILE)"
        raise InputError(f"a sweep is no game: .nfg is for one tournament, as in {one}")

    @cached_property
    def _compared(self) -> list[Run]:
        return [
            Run(self.config.points[label], run.overview(), run._interval_of)
            for label, run in self.runs.items()
        ]

    @cached_property
    def _rows(self) -> list[dict[str, Any]]:
        return [{**run.settings, **row} for run in self._compared for row in run.rows]

    def _folders(self) -> Iterator[tuple[str, str, Result[Any]]]:
        for number, (label, run) in enumerate(self.runs.items(), 1):
            words = re.findall(r"[a-z0-9_]+", " ".join(self.config.points[label].values()).lower())
            yield label, f"runs/{number:02}-{'-'.join(words)[:60]}", run


def _columns(row: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in row.items():
        if isinstance(value, Interval):
            yield key, value.estimate
            yield f"{key}_low", value.low
            yield f"{key}_high", value.high
        else:
            yield key, value


def _shown(key: str, value: Any) -> str:
    if isinstance(value, float) and math.isnan(value):
        return ""
    if key == "regret_bound" and value is not None:
        return at_most(value)
    if key == "rounds_played" and value is not None:
        return f"{value:,}"
    if isinstance(value, Interval | float):
        # With their trailing zeros, the numbers of a column line up.
        return f"{value:.1%}" if "win_rate" in key else re.sub(r"\.(?!\d)", "", f"{value:#.4g}")
    return "" if value is None else str(value)


EXPERIMENT = Experiment(SweepConfig, play, SweepResult)
