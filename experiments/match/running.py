"""A match from the front door: its result, and its rounds as files or frames."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from unolab.engine.errors import InputError
from unolab.engine.observation.history import HISTORY_LIMIT
from unolab.experiments.framework.execution.runner import Progress, Runner
from unolab.experiments.framework.execution.workers import Workers
from unolab.experiments.framework.loading import PathLike, Plan
from unolab.experiments.framework.running import execute
from unolab.experiments.framework.storage.store import Store
from unolab.experiments.match.config import MatchConfig
from unolab.experiments.match.drafts import Journal
from unolab.experiments.match.records import Records, collect_records, resume_records, write_records
from unolab.experiments.match.result import MatchResult
from unolab.experiments.match.writers import check_targets
from unolab.strategies.framework.catalog.names import Catalog

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outputs:
    folder: Path | None
    files: dict[str, Path]  # by the name of the frame
    overwrite: bool

    @classmethod
    def checked(
        cls, config: MatchConfig, out: PathLike | None, overwrite: bool, **named: PathLike | None
    ) -> Self:
        folder = Path(out).expanduser() if out else None
        files = {name: Path(path).expanduser() for name, path in named.items() if path}
        (outputs := cls(folder, files, overwrite)).check()
        if files.keys() - {"rounds"}:
            _require_a_log(config)
        return outputs

    def check(self, run: str | None = None) -> None:
        """A file may be replaced if the folder's match wrote it: any match, or else this `run`."""

        def may_replace(frame: str, path: Path) -> bool:
            if self.overwrite or not self.folder:
                return self.overwrite
            return any(run in (None, mark.run) for mark in Journal(self.folder).whole(frame, path))

        check_targets(self.files, self.folder, may_replace)


def play_match(
    config: MatchConfig,
    catalog: Catalog,
    workers: Workers,
    outputs: Outputs,
    progress: Progress | None,
) -> MatchResult:
    plan = Plan(config, catalog)
    result = execute(plan, workers, outputs.folder, overwrite=outputs.overwrite, progress=progress)
    assert isinstance(result, MatchResult)
    runner = Runner(catalog, workers, progress=progress, interpret=config.interpret)
    deals = _deals_of(result)
    if outputs.folder:
        run = result.ledger.notes["run"]
        with Store(outputs.folder).locked():
            outputs.check(run)
            warn_of_files(result, outputs.folder, outputs.files.values())
            resume_records(outputs.files, config, deals, runner, Journal(outputs.folder), run)
    elif outputs.files:
        write_records(outputs.files, config, deals, runner)
    return result


def warn_of_files(result: MatchResult, folder: Path, named: Iterable[Path] = ()) -> None:
    """Of those that an earlier match wrote, and that this one leaves as they are."""
    run, written = result.ledger.notes["run"], {path.resolve() for path in named}
    for path, mark in Journal(folder).left_behind(run, _deals_of(result)):
        if path.resolve() in written:
            continue
        if mark.run != run:
            log.warning(f"{path} holds the rounds of a match that has been replaced.")
        else:
            log.warning(
                f"{path} has only the first {mark.deals * len(result.config.rotations):,} rounds "
                "of this match. Name it to `unolab match` again to extend it."
            )


def record_match(
    config: MatchConfig,
    catalog: Catalog,
    workers: Workers,
    outputs: Outputs,
    progress: Progress | None,
) -> Records:
    _require_a_log(config)
    runner = Runner(catalog, workers, progress=progress, interpret=config.interpret)
    if config.until_decided:  # only the match can tell how many deals it takes
        deals = _deals_of(play_match(config, catalog, workers, outputs, progress))
        return collect_records(config, deals, runner)
    records = collect_records(config, config.deals, runner)
    if outputs.folder or outputs.files:
        play_match(config, catalog, workers, outputs, progress)
    return records


def _deals_of(result: MatchResult) -> int:
    return result.rounds // len(result.config.rotations)


def _require_a_log(config: MatchConfig) -> None:
    if not config.rules.keeps_history:
        raise InputError(f"there is no history to record here: {HISTORY_LIMIT}")
