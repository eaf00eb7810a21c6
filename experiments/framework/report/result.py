"""The base classes of everything that an experiment returns.

A subclass writes `headline`, `table`, `sections` and `details`. From those, `Result` makes the
JSON, the files of a result folder, the figures, the exports and the display in a notebook.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from functools import partial
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar, overload

from unolab.engine.errors import InputError, unknown
from unolab.engine.rules import MAX_PLAYERS, Rules
from unolab.engine.values import convert
from unolab.experiments.framework.config.document import to_yaml
from unolab.experiments.framework.config.model import Config
from unolab.experiments.framework.report.export.gambit import NormalForm
from unolab.experiments.framework.report.parts import Row, Section, Summary, Table, to_html
from unolab.experiments.framework.storage.formats import jsonable, to_csv, to_json
from unolab.experiments.framework.storage.ledger import Ledger
from unolab.experiments.framework.storage.migrate import FORMAT_VERSION
from unolab.strategies.framework.files import expanded

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

AnyConfig = TypeVar("AnyConfig", bound=Config, covariant=True)
Files = Iterator[tuple[str, str | bytes]]  # Each file's path within a result folder, and contents.


class Result(ABC, Generic[AnyConfig]):
    """What an experiment found: a headline, a table, and a report with figures.

    In a notebook it displays itself.

    Attributes
    ----------
    config
        The config that the experiment ran, with its keys as attributes.
    """

    def __init__(self, config: AnyConfig) -> None:
        """Keep the config that the experiment ran."""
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
        """Return the parts of the report that follow the headline."""

    @abstractmethod
    def details(self) -> Summary:
        """Return this experiment's keys of the summary. They may hold intervals and frames."""

    def overview(self) -> list[Row]:
        """Return the rows that stand for this run in the table of a sweep."""
        return self.table.rename(columns=str).to_dict("records")  # type: ignore[return-value]

    def warnings(self) -> list[str]:
        """Return what a reader must know before trusting the numbers."""
        return []

    @property
    def summary(self) -> Summary:
        """The plain data that `--json` prints and `summary.json` holds."""
        head = {"experiment": self.config.experiment, "headline": self.headline}
        tail = {"warnings": self.warnings(), "format_version": FORMAT_VERSION}
        return dict(jsonable(head | self.details() | tail))

    @property
    def versions(self) -> dict[str, str]:
        """The versions of the software that gave the numbers."""
        return {"unolab": version("unolab")}

    @overload
    def plot(
        self, name: str | None = None, ax: None = None, top: int | None = None, **options: Any
    ) -> "Figure": ...
    @overload
    def plot(
        self, name: str | None = None, ax: "Axes" = ..., top: int | None = None, **options: Any
    ) -> "Axes": ...

    def plot(
        self,
        name: str | None = None,
        ax: "Axes | None" = None,
        top: int | None = None,
        **options: Any,
    ) -> "Figure | Axes":
        """Draw the report's figure of this `name`, by default the first, one column wide.

        With `ax` it is drawn into these matplotlib axes, and they are returned. `top` keeps only
        the first so many strategies, rows or curves, in a figure that has such.

        Two figures take `options`: `simplex` the names of three `strategies`, and `invasions` the
        arguments of `fixation`.
        """
        from matplotlib.axes import Axes

        from unolab.experiments.framework.report.drawing.figure import draw_into, drawn

        charts = {chart.name: chart for section in self.sections() for chart in section.charts}
        if not charts:
            raise InputError("this result has no figures")
        if name is not None and not (isinstance(name, str) and name in charts):
            raise unknown("figure", name, charts)
        chart = charts[name or next(iter(charts))]
        if extra := options.keys() - chart.options:
            raise unknown(f"argument of {chart.name}", min(extra), ["ax", "top", *chart.options])
        draw, top = partial(chart.draw, **options), checked_top(top)
        if ax is None:
            return drawn(draw, top=top)
        if not isinstance(ax, Axes):
            raise InputError(f"ax must be one matplotlib Axes, not of the type {type(ax).__name__}")
        draw_into(ax, draw, top)
        return ax

    def export(
        self, file: str | PathLike[str], top: int | None = None, overwrite: bool = False
    ) -> Path:
        """Write a `file`: the table as NAME.tex for LaTeX, or the game as NAME.nfg for Gambit.

        NAME.efg is the tree of a game that `exact` has solved, for Gambit or OpenSpiel.
        `top` keeps only the best so many, and any others that the equilibrium depends on. An
        earlier export is replaced; any other file only with `overwrite`.
        """
        from unolab.experiments.framework.report.export import files

        path, top = expanded(file), checked_top(top)
        match path.suffix.lower():
            case ".tex":
                text, notes = files.as_latex(*self._main_table(top), top)
            case ".nfg":
                text, notes = files.as_gambit(self._game(), top)
            case ".efg":
                text, notes = self._tree(), []
            case _:
                raise InputError(
                    f"cannot export to {path}: the name must end in .tex, for a table in LaTeX, "
                    ".nfg, for the game in Gambit, or .efg, for the tree of a solved game"
                )
        files.write(path, text, notes, overwrite)
        return path

    def files(self) -> Files:
        """Yield the files of the result folder, apart from the stored counts and the copies."""
        yield "config.yaml", to_yaml(self.config.document())
        yield "summary.json", to_json(self.summary)
        yield "results.csv", to_csv(self.table)
        yield from self._extra_files().items()
        yield from self._report_files()

    def _report_files(self) -> Files:
        """Yield each figure in each format, and then `report.html`, which embeds them."""
        from unolab.experiments.framework.report.drawing.saving import pictures_of

        sections, pictures = self.sections(), {}
        for chart in (chart for section in sections for chart in section.charts):
            pictures[chart.name] = pictures_of(chart.draw, chart.wide)
            for suffix, data in pictures[chart.name].files.items():
                yield f"figures/{chart.name}.{suffix}", data
        config = to_yaml(self.config.document())
        yield "report.html", self._html(sections, result=self, pictures=pictures, config=config)

    def _extra_files(self) -> Mapping[str, str | bytes]:
        """Return the files that only this kind of result has, by name."""
        return {}

    def _main_table(self, top: int | None) -> tuple[Table, str]:
        """Return the table to export, and its caption.

        By default this is the terminal's first table, with any later ones of the same columns.
        """
        shown = [(part.text, part.table) for part in self.sections() if part.brief and part.table]
        if not shown:
            raise InputError("this result has no table to export")
        text, (columns, _) = shown[0]
        rows = [row for _, table in shown if table.columns == columns for row in table.rows]
        return Table(columns, rows[:top]), f"{self.headline} {text}"

    def _game(self) -> NormalForm:
        """Return the whole game, for an export to Gambit. The export cuts it to `top`."""
        raise InputError(
            f"this {self.config.experiment} result is no game: .nfg is for one tournament, and "
            ".efg for `exact`. A name that ends in .tex gives its table"
        )

    def _tree(self) -> str:
        """Return the game's tree, as the text of an `.efg` file."""
        raise InputError(f".efg is for one run of `exact`, not of {self.config.experiment}")

    def _html(self, sections: list[Section], **more: Any) -> str:
        return to_html(headline=self.headline, warnings=self.warnings(), sections=sections, **more)

    def _repr_html_(self) -> str:
        brief = [section for section in self.sections() if section.brief]
        return self._html(brief, fragment=True, folded=True)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.headline}>"


class PlayedResult(Result[AnyConfig]):
    """A result that is worked out from a config and a *ledger*, the counts of the run.

    It plays nothing and imports no plug-in, so a folder can be loaded anywhere.
    """

    def __init__(self, config: AnyConfig, ledger: Ledger) -> None:
        """Keep the config that was played, and the ledger that its play filled."""
        super().__init__(config)
        self.ledger = ledger

    @property
    def versions(self) -> dict[str, str]:
        """The versions of the software that played the rounds."""
        return dict(self.ledger.notes.get("versions") or super().versions)

    @property
    def _unit(self) -> str:
        """The word for what `rounds` counts, which under `target_score` is whole games."""
        return "game" if getattr(self.config, "rules", Rules()).target_score else "round"

    @property
    def summary(self) -> Summary:
        """The plain data that `--json` prints, with the keys that say how the rounds came about."""
        summary = super().summary | {
            "simulation_seconds": sum(ledger.seconds for ledger in self.ledger.walk()),
            "seed": self.config.seed,
            "fingerprint": self.ledger.notes.get("fingerprint"),
        }
        if labels := self.config.naming.labels:
            summary["labels"] = dict(labels)
        return summary


def checked_top(top: int | None) -> int | None:
    """Return the argument `top` as a whole number, and refuse one below 1."""
    if top is not None and (top := convert(top, int)) < 1:
        raise InputError(f"top must be at least 1, not {top:,}")
    return top


def unfinished_warning(
    unfinished: int,
    played: int,
    rules: Rules,
    counted_as: str = "as unfinished, worth an equal share to each seat",
) -> list[str]:
    """Return a list with the warning that some rounds were cut off, or an empty one.

    A blocked round has ended by the rules, and needs no warning. Without a reshuffle, each card is
    drawn and played once at most, with fewer idle turns after it than there are players. So under
    a higher limit on turns than that, every unfinished round is a blocked one.
    """
    can_block = not (rules.reshuffle or rules.infinite_deck)
    if not unfinished or (can_block and rules.turn_limit(2) > (MAX_PLAYERS + 1) * rules.deck.size):
        return []
    cause = "reached max_turns or were blocked" if can_block else "reached max_turns"
    return [f"{unfinished:,} of {played:,} rounds {cause}. They count {counted_as}."]


def unfinished_note(unfinished: int, played: int) -> str:
    """Return a sentence to append that gives the share of unfinished rounds, if there are any."""
    if not unfinished:
        return ""
    return f" Unfinished: {unfinished:,} of {played:,} ({unfinished / played:.1%})."
