"""What an experiment gives back. One description of it serves the terminal, page and notebook."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from unolab.engine.errors import InputError, unknown
from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.framework.config.document import to_yaml
from unolab.experiments.framework.config.model import Config
from unolab.experiments.framework.storage.ledger import Ledger
from unolab.experiments.framework.text import spreadsheet_safe

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from unolab.experiments.framework.execution.runner import Runner

AnyConfig = TypeVar("AnyConfig", bound=Config, covariant=True)

FORMAT_VERSION = 2  # of everything in a result folder


class Table(NamedTuple):
    """Cells as they are shown: plain text."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


class Chart(NamedTuple):
    name: str  # of its files, and for `Result.plot`
    draw: "Callable[[], Figure]"
    caption: str = ""


@dataclass(frozen=True)
class Section:
    """A part of the report, in plain text. The terminal shows those marked `brief` too."""

    title: str
    text: str = ""
    table: Table | None = None
    charts: Sequence[Chart] = ()
    brief: bool = False


class Result(ABC, Generic[AnyConfig]):
    """Worked out from a config and a ledger alone: it plays nothing, and imports no plug-in."""

    def __init__(self, config: AnyConfig, ledger: Ledger) -> None:
        self.config, self._ledger = config, ledger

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
    def _findings(self) -> dict[str, Any]:
        """This experiment's keys of the summary. Intervals and numpy values are welcome."""

    def overview(self) -> list[dict[str, Any]]:
        """The rows that stand for this run in the table of a sweep."""
        return [{str(k): v for k, v in row.items()} for row in self.table.to_dict("records")]

    def warnings(self) -> list[str]:
        """What a reader must know before trusting the numbers."""
        return []

    def _extra_files(self) -> Mapping[str, str | bytes]:
        return {}

    @property
    def summary(self) -> dict[str, Any]:
        """What `--json` prints and `summary.json` holds."""
        frame = {
            "experiment": self.config.experiment,
            "headline": self.headline,
            **self._findings(),
            "simulation_seconds": sum(ledger.seconds for ledger in self._ledger.walk()),
            "warnings": self.warnings(),
            "seed": self.config.seed,
            "fingerprint": self._ledger.notes.get("fingerprint"),
            "format_version": FORMAT_VERSION,
        }
        return dict(jsonable(frame))

    @property
    def versions(self) -> dict[str, str]:
        """Of the software that played the rounds."""
        return dict(self._ledger.notes.get("versions") or {"unolab": version("unolab")})

    def plot(self, name: str | None = None) -> "Figure":
        """The report's figure of this `name`; by default, the first."""
        from unolab.experiments.framework.report.style import drawn

        charts = {chart.name: chart for section in self.sections() for chart in section.charts}
        if not charts:
            raise InputError("this result has no figures")
        if name is not None and name not in charts:
            raise unknown("figure", name, charts)
        return drawn(charts[name or next(iter(charts))])

    def files(self) -> Iterator[tuple[str, str | bytes]]:
        """The contents of the result folder, by relative path."""
        from unolab.experiments.framework.report.page import report_files

        yield "config.yaml", to_yaml(self.config.document())
        yield "summary.json", to_json(self.summary)
        yield "results.csv", to_csv(self.table)
        yield from self._extra_files().items()
        yield from report_files(self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.headline}>"

    def _repr_html_(self) -> str:
        from unolab.experiments.framework.report.page import notebook_html

        return notebook_html(self)


class Experiment(NamedTuple):
    config: type[Config]
    play: "Callable[[Any, Runner], None]"  # fills the runner's ledger
    result: "Callable[[Any, Ledger], Result[Any]]"


def unfinished_warning(unfinished: int, played: int) -> list[str]:
    if not unfinished:
        return []
    return [
        f"{unfinished:,} of {played:,} rounds reached max_turns. "
        "They count as unfinished, worth an equal share to each seat."
    ]


def jsonable(value: Any) -> Any:
    """Plain JSON values. What is not a finite number becomes null."""
    if isinstance(value, Interval):
        value = value.to_json()
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(jsonable, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def to_json(value: Any) -> str:
    return json.dumps(jsonable(value), indent=2) + "\n"


def to_csv(frame: "pd.DataFrame", *, index: bool = False) -> str:
    safe = frame.rename(index=spreadsheet_safe, columns=spreadsheet_safe)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].map(spreadsheet_safe)
    return str(safe.to_csv(index=index, lineterminator="\n"))
