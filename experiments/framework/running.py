"""Running a config of any kind, into its result folder if it has one, and loading such a folder.

`execute` is the life of a run: lock the folder, take over the counts that it holds, let the
experiment play the rest while checkpoints are saved, work out the result, and publish its files.
"""

import contextlib
import logging
import platform
from collections.abc import Iterator
from functools import cache, partial
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any

from unolab.engine.rules import RULES_VERSION, Rules
from unolab.experiments.analysis.naming import Naming
from unolab.experiments.framework.config.model import Config
from unolab.experiments.framework.config.start import table_changes
from unolab.experiments.framework.execution.runner import Progress, Runner, verify
from unolab.experiments.framework.execution.staleness import identities_of
from unolab.experiments.framework.execution.workers import Workers
from unolab.experiments.framework.kinds import SWEEP, experiment_of
from unolab.experiments.framework.loading import PathLike, Plan, plan as plan_from
from unolab.experiments.framework.replay_command import pointing_to_replay
from unolab.experiments.framework.report.result import Result
from unolab.experiments.framework.resuming import (
    Attachments,
    marks_of,
    starting_point,
    stored_config,
)
from unolab.experiments.framework.storage.copies import (
    FOLDER,
    Copies,
    warn_of_copies,
)
from unolab.experiments.framework.storage.ledger import Ledger
from unolab.experiments.framework.storage.store import Archive, Store
from unolab.strategies.framework.base import StrategyError
from unolab.strategies.framework.identity import digest_value, without_stamps

NO_ATTACHMENTS = Attachments()
OUTGROWN = "lacks the later rounds of this match. Name it to `unolab match` again to extend it."

log = logging.getLogger(__name__)


def execute(
    plan: Plan[Any],
    workers: Workers,
    out: PathLike | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    attachments: Attachments = NO_ATTACHMENTS,
) -> Result[Any]:
    """Play whatever the folder `out` lacks, write the results there, and return them.

    Without `out`, everything is played, and only the attachments are written.
    """
    config, catalog = plan
    store = Store(out) if out else None
    with workers, store.locked() if store else contextlib.nullcontext(), attachments.locked():
        strategies_at_start = len(catalog.named)
        runner = Runner(
            catalog, workers, progress=progress, interpret=config.interpret, stored=bool(store)
        )
        copies = store and Copies(config, catalog, store.folder)
        check = partial(verify, runner, partial(play, config))
        archive = starting_point(store, plan, attachments, overwrite, check)
        if copies:
            archive.config = copies.kept_config.stored()
        ledger = runner.ledger = archive.ledger
        with _checkpointed(store, archive, runner):
            if attachments.before_play:
                attachments.write(runner, store)
            play(config, runner)
            if len(catalog.named) > strategies_at_start:  # Some joined during the play.
                archive.sources = identities_of(catalog) | archive.sources
            _stamp(archive, config, sorted(catalog.named))
            if not attachments.before_play:
                attachments.write(runner, store)
        if store and copies:
            copied = copies.complete()
            result = result_of(copies.kept_config, ledger)
            archive.config = copies.kept_config.stored()
            store.publish(archive, chain(result.files(), copied.items()), copies.in_place)
            store.unfinished.unlink(missing_ok=True)
            deals = sum(tally.deals.sum() for tally in ledger.tallies.values())
            short = [mark for mark in marks_of(ledger) if mark.deals < deals]
            attachments.warn_of_others(store.folder, short, OUTGROWN)
        else:
            result = result_of(config, ledger)
    result.config = config  # Its paths, unlike those that a folder keeps, are absolute.
    for warning in result.warnings():
        log.warning(warning)
    return result


def play(config: Config, runner: Runner) -> None:
    """Have the config's kind of experiment fill the runner's ledger."""
    runner.ledger.notes["naming"] = config.naming.stored()
    with pointing_to_replay(config):
        experiment_of(config.experiment).play(config, runner)


def result_of(config: Config, ledger: Ledger) -> Result[Any]:
    """Work out a result from a config and its ledger, without playing anything."""
    naming = Naming(**ledger.notes["naming"], catalog=config.naming.catalog)
    return experiment_of(config.experiment).result(config.with_naming(naming), ledger)


def load(folder: PathLike, *, rewrite: bool = False) -> Result[Any]:
    """Return the result of the finished run in a folder. With `rewrite`, make its files again."""
    store = Store(folder)
    store.require_results()
    home = store.folder.resolve()
    with store.locked() if rewrite else contextlib.nullcontext():
        archive = Archive.read(store.results)
        # The folder's plug-ins are run only if a mixture needs a strategy of theirs.
        naming = Naming(catalog=cache(partial(_catalog_of, home)))
        config = stored_config(store.results, archive).with_naming(naming)
        result = result_of(config, archive.ledger)
        if rewrite:
            copies = [name for name in archive.files if name.startswith(FOLDER)]
            store.publish(archive, result.files(), copies)
            if config.copied_files:
                warn_of_copies(store.folder)
    places = {
        "plugins": [str(home / path) for path in config.plugins],
        "data_files": [str(home / path) for path in config.data_files],
        "copied_files": config.copied_files and str(home / config.copied_files),
    }
    result.config = result.config.model_copy(update=places)
    return result


def _catalog_of(folder: Path) -> Any:
    """Return the `Catalog` of a result folder, and tell the user if that has run its code."""
    catalog = plan_from(folder / "config.yaml").catalog
    if catalog.plugged:
        log.warning(f"For a mixture, the plug-ins of {folder} were run.", extra={"heading": "Note"})
    return catalog


@contextlib.contextmanager
def _checkpointed(store: Store | None, archive: Archive, runner: Runner) -> Iterator[None]:
    """Save checkpoints while the block plays, at Ctrl-C, and at its end."""
    if store is None:
        yield
        return
    is_new = not store.unfinished.exists()
    store.archive, runner.recording = archive, store.recording
    try:
        yield
    except StrategyError:
        if is_new:  # The strategy has to be mended, and then these counts are of no use.
            store.unfinished.unlink(missing_ok=True)
        raise
    except KeyboardInterrupt:
        store.checkpoint()
        raise
    store.checkpoint()


def _stamp(archive: Archive, config: Config, names: list[str]) -> None:
    """Note the software's versions and the run's fingerprint in every ledger.

    The fingerprint is a hash of the seed, the rules, and the names and sources of the strategies.
    A sweep's is a hash of those of its runs.
    """
    versions = {name: version(name) for name in ("unolab", "numba", "numpy", "scipy", "nashpy")}
    versions |= {"python": platform.python_version(), "rules": str(RULES_VERSION)}
    sources = sorted((name, without_stamps(each)) for name, each in archive.sources.items())

    def stamp(ledger: Ledger, run: Any) -> str:
        rules = table_changes(getattr(run, "rules", Rules()))
        played_by = (run.seed, rules, RULES_VERSION, names, sources)
        for each in ledger.walk():
            each.notes |= {"fingerprint": digest_value(repr(played_by)), "versions": versions}
        if run.experiment == SWEEP:
            parts = [stamp(ledger.parts[number], part) for number, part in run.runs.items()]
            ledger.notes["fingerprint"] = digest_value(parts)
        return str(ledger.notes["fingerprint"])

    stamp(archive.ledger, config)
