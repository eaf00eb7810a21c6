"""Running a config, into its folder if it has one, and loading a folder's result."""

import contextlib
import logging
import platform
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any

from unolab.engine.rules import RULES_VERSION, Rules
from unolab.experiments.analysis.naming import Naming
from unolab.experiments.framework.config.model import Config
from unolab.experiments.framework.config.start import table_changes
from unolab.experiments.framework.execution.runner import Progress, Runner
from unolab.experiments.framework.execution.verifier import Verifier
from unolab.experiments.framework.execution.workers import Workers
from unolab.experiments.framework.kinds import SWEEP, experiment_of
from unolab.experiments.framework.loading import Plan
from unolab.experiments.framework.replay_command import pointing_to_replay
from unolab.experiments.framework.report.result import Result
from unolab.experiments.framework.resuming import (
    fresh_archive,
    sources_of,
    starting_point,
    stored_config,
)
from unolab.experiments.framework.storage.archive import Archive
from unolab.experiments.framework.storage.copies import Copies
from unolab.experiments.framework.storage.ledger import Ledger
from unolab.experiments.framework.storage.manifest import is_copied, warn_of_copies
from unolab.experiments.framework.storage.store import Store
from unolab.strategies.framework.base import StrategyError
from unolab.strategies.framework.checks.fingerprint import digest_value

log = logging.getLogger(__name__)


def execute(
    plan: Plan,
    workers: Workers,
    out: Path | None = None,
    *,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Result[Any]:
    """Play whatever `out` lacks, and write the results there. Without `out`, write nothing."""
    config, store = plan.config, Store(out) if out else None
    with workers, store.locked() if store else contextlib.nullcontext():
        named = len(plan.catalog.named)
        runner = Runner(
            plan.catalog, workers, progress=progress, interpret=config.interpret, stored=bool(store)
        )

        def verify(ledger: Ledger) -> None:
            Verifier(**vars(replace(runner, ledger=ledger))).verify(partial(play, config))

        copies = store and Copies(config, plan.catalog, store.folder)
        kept = copies.pointed_to_by(config) if copies else config
        archive = starting_point(store, plan, overwrite, verify) if store else fresh_archive(plan)
        archive.config = kept.stored()
        runner.ledger = archive.ledger
        with _checkpointed(store, archive, runner):
            play(config, runner)
            if len(plan.catalog.named) > named:  # some joined during play
                archive.sources = sources_of(plan.catalog) | archive.sources
            _stamp(archive, config, sorted(plan.catalog.named))
        if copies:
            kept = copies.completed(config)
            archive.config = kept.stored()
        result = result_of(kept, archive.ledger)
        if store and copies:
            store.publish(archive, chain(result.files(), copies.files()), copies.in_place)
            store.unfinished.unlink(missing_ok=True)
    result.config = config  # whose paths hold from the working folder
    for warning in result.warnings():
        log.warning(warning)
    return result


def play(config: Config, runner: Runner) -> None:
    runner.ledger.notes["naming"] = asdict(config.naming)
    with pointing_to_replay(config):
        experiment_of(config.experiment).play(config, runner)


def result_of(config: Config, ledger: Ledger) -> Result[Any]:
    naming = Naming(**ledger.notes["naming"])
    return experiment_of(config.experiment).result(config.with_naming(naming), ledger)


def load(folder: Path, *, rewrite: bool = False) -> Result[Any]:
    """A finished run, from its store alone. With `rewrite`, its files are made again."""
    store = Store(folder)
    store.require_results()
    with store.locked() if rewrite else contextlib.nullcontext():
        archive = Archive.read(store.results)
        result = result_of(stored_config(store.results, archive), archive.ledger)
        if rewrite:
            store.publish(archive, result.files(), set(filter(is_copied, archive.files)))
            if result.config.copied_files:
                warn_of_copies(folder)
    plugins = [str(folder.resolve() / path) for path in result.config.plugins]
    result.config = result.config.model_copy(update={"plugins": plugins})
    return result


@contextlib.contextmanager
def _checkpointed(store: Store | None, archive: Archive, runner: Runner) -> Iterator[None]:
    if store is None:
        yield
        return
    is_new = not store.unfinished.exists()
    store.archive, runner.recording = archive, store.recording
    try:
        yield
    except StrategyError:
        if is_new:  # the strategy has to be mended, and then these counts are of no use
            store.unfinished.unlink(missing_ok=True)
        raise
    except KeyboardInterrupt:
        store.checkpoint()
        raise
    store.checkpoint()


def _stamp(archive: Archive, config: Config, names: list[str]) -> None:
    versions = {name: version(name) for name in ("unolab", "numba", "numpy", "scipy", "nashpy")}
    versions |= {"python": platform.python_version(), "rules": str(RULES_VERSION)}

    def stamp(ledger: Ledger, run: Any) -> str:
        rules = table_changes(getattr(run, "rules", Rules()))
        played_by = (run.seed, rules, RULES_VERSION, names, sorted(archive.sources.items()))
        for each in ledger.walk():
            each.notes |= {"fingerprint": digest_value(repr(played_by)), "versions": versions}
        if run.experiment == SWEEP:
            parts = [stamp(ledger.parts[label], part) for label, part in run.runs.items()]
            ledger.notes["fingerprint"] = digest_value(parts)
        return str(ledger.notes["fingerprint"])

    stamp(archive.ledger, config)
