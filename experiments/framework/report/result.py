"""What an experiment gives back. One description of it serves the terminal, page and notebook."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar, overload

from unolab.engine.errors import InputError, unknown
from unolab.engine.rules import Rules
from unolab.engine.values import convert
from unolab.experiments.framework.config.document import to_yaml
from unolab.experiments.framework.config.model import Config
from unolab.experiments.framework.report.display import Shown, shows, table
from unolab.experiments.framework.report.export.gambit import NormalForm
from unolab.experiments.framework.report.parts import Section, Table
from unolab.experiments.framework.storage.formats import jsonable, to_csv, to_json
from unolab.experiments.framework.storage.ledger import Ledger
from unolab.experiments.framework.storage.migrate import FORMAT_VERSION

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


AnyConfig = TypeVar("AnyConfig", bound=Config, covariant=True)


class Result(ABC, Generic[AnyConfig]):
    """A finding, with its table and its report."""

    def __init__(self, config: AnyConfig) -> None:
        self.config = config

    @property
    @abstractmethod
    def headline(self) -> str:
        """The finding, in a sentence or two."""

    @property
    @abstractmethod
    def table(self) -> "pd.DataFrame":
        """The tidy table that `results.csv` holds."""

    @abstractmethod
    def sections(self) -> list[Section]:
        """The report, after the headline."""

    @abstractmethod
    def details(self) -> dict[str, Any]:
        """This experiment's keys of the summary. Intervals and numpy values are welcome."""

    def overview(self) -> list[dict[str, Any]]:
        """The rows that stand for this run in the table of a sweep."""
        return [{str(k): v for k, v in row.items()} for row in self.table.to_dict("records")]

    def overview_following(self, strategy: str) -> list[dict[str, Any]]:
        """The overview, with how `strategy`, given by its alias, fares, if this result can tell."""
        return self.overview()

    def _interval_of(self, column: str) -> object:
        """The `Interval` behind a plain number of the overview, if there is one."""
        return getattr(self, column, None)

    def warnings(self) -> list[str]:
        """What a reader must know before trusting the numbers."""
        return []

    def _extra_files(self) -> Mapping[str, str | bytes]:
        return {}

    @property
    def summary(self) -> dict[str, Any]:
        """What `--json` prints and `summary.json` holds."""
        head = {"experiment": self.config.experiment, "headline": self.headline}
        tail = {**self._circumstances(), "format_version": FORMAT_VERSION}
        return dict(jsonable(head | self.details() | tail))

    def _circumstances(self) -> dict[str, Any]:
        return {"warnings": self.warnings()}

    @property
    def versions(self) -> dict[str, str]:
        """Of the software that gave the numbers."""
        return {"unolab": version("unolab")}

    @overload
    def plot(
        self, name: str | None = None, ax: None = None, top: int | None = None
    ) -> "Figure": ...
    @overload
    def plot(self, name: str | None, ax: "Axes", top: int | None = None) -> "Axes": ...
    @overload
    def plot(self, *, ax: "Axes", top: int | None = None) -> "Axes": ...

    def plot(
        self, name: str | None = None, ax: "Axes | None" = None, top: int | None = None
    ) -> "Figure | Axes":
        """The report's figure of this `name`, one column of a paper wide; by default, the first.

        With `ax` it is drawn into these matplotlib axes, and they are returned. `top` keeps only
        the first so many strategies, rows or curves, in a figure that has such.
        """
        from matplotlib.axes import Axes

        from unolab.experiments.framework.report.drawing.figure import draw_into, drawn

        charts = {chart.name: chart for section in self.sections() for chart in section.charts}
        if not charts:
            raise InputError("this result has no figures")
        if name is not None and not (isinstance(name, str) and name in charts):
            raise unknown("figure", name, charts)
        draw, top = charts[name or next(iter(charts))].draw, checked_top(top)
        if ax is None:
            return drawn(draw, top)
        if not isinstance(ax, Axes):
            raise InputError(f"ax must be one matplotlib Axes, not of the type {type(ax).__name__}")
        draw_into(ax, draw, top)
        return ax

    def files(self) -> Iterator[tuple[str, str | bytes]]:
        """The contents of the result folder, by relative path."""
        from unolab.experiments.framework.report.page import report_files

        config = to_yaml(self.config.document())
        yield "config.yaml", config
        yield "summary.json", to_json(self.summary)
        yield "results.csv", to_csv(self.table)
        yield from self._extra_files().items()
        yield from report_files(self, self.sections(), config)

    def export(
        self, file: str | PathLike[str], top: int | None = None, overwrite: bool = False
    ) -> Path:
        """Write a `file`: the table as NAME.tex for LaTeX, or the game as NAME.nfg for Gambit.

        `top` keeps only the best so many, and any others that the equilibrium depends on. An
        earlier export is replaced; any other file only with `overwrite`.
        """
        from unolab.experiments.framework.report.export.files import export

        path, top = Path(file).expanduser(), checked_top(top)
        export(path, self._main_table, self._game, top, overwrite)
        return path

    def _main_table(self, top: int | None) -> tuple[Table, str]:
        """With its caption. By default the terminal's first table, with those that continue it."""
        shown = [
            (section, t) for section in self.sections() if section.brief and (t := section.table)
        ]
        if not shown:
            raise InputError("this result has no table to export")
        first, (columns, _) = shown[0]
        rows = [row for _, table in shown if table.columns == columns for row in table.rows]
        return Table(columns, rows[:top]), f"{self.headline} {first.text}"

    def _game(self) -> NormalForm:
        """Return the whole game, for an export to Gambit. The export cuts it to `top`."""
        raise InputError(
            f"this {self.config.experiment} result is no game: .nfg is for one tournament. "
            "A name that ends in .tex gives its table"
        )

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.headline}>"

    def _repr_html_(self) -> str:
        from unolab.experiments.framework.report.page import notebook_html

        return notebook_html(self, [section for section in self.sections() if section.brief])


class PlayedResult(Result[AnyConfig]):
    """Worked out from a config and a ledger alone: it plays nothing, and imports no plug-in."""

    def __init__(self, config: AnyConfig, ledger: Ledger) -> None:
        super().__init__(config)
        self.ledger = ledger

    @property
    def versions(self) -> dict[str, str]:
        return dict(self.ledger.notes.get("versions") or super().versions)

    @property
    def _unit(self) -> str:
        """What `rounds` counts."""
        return "game" if getattr(self.config, "rules", Rules()).target_score else "round"

    def _circumstances(self) -> dict[str, Any]:
        labels = self.config.naming.labels
        return ({"labels": labels} if labels else {}) | {
            "simulation_seconds": sum(ledger.seconds for ledger in self.ledger.walk()),
            "warnings": self.warnings(),
            "seed": self.config.seed,
            "fingerprint": self.ledger.notes.get("fingerprint"),
        }


@shows(Config)
def _config(config: Config) -> Shown:
    keys = jsonable(config.document())
    rows = [(key, json.dumps(value, ensure_ascii=False)) for key, value in keys.items()]
    return Shown(f"A config of the kind {config.experiment}.", [table(("key", "value"), rows)])


def checked_top(top: int | None) -> int | None:
    if top is not None and (top := convert(top, int)) < 1:
        raise InputError(f"top must be at least 1, not {top:,}")
    return top


def unfinished_warning(unfinished: int, played: int) -> list[str]:
    if not unfinished:
        return []
    return [
        f"{unfinished:,} of {played:,} rounds reached max_turns. "
        "They count as unfinished, worth an equal share to each seat."
    ]
