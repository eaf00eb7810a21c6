"""What a run may take over from its folder, and what it may replace."""

import contextlib
import logging
from collections.abc import Callable
from pathlib import Path

from unolab.engine.errors import InputError
from unolab.engine.rules import RULES_VERSION
from unolab.experiments.framework.config.model import Config
from unolab.experiments.framework.execution.staleness import Stale
from unolab.experiments.framework.kinds import Unavailable
from unolab.experiments.framework.loading import Plan, restore
from unolab.experiments.framework.storage.archive import Archive, damaged
from unolab.experiments.framework.storage.ledger import Ledger
from unolab.experiments.framework.storage.store import Store
from unolab.experiments.framework.text import listed
from unolab.strategies.framework.catalog import trained
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.checks.source_hash import is_edited, source_hashes
from unolab.strategies.framework.introspection import is_built_in

log = logging.getLogger(__name__)


def fresh_archive(plan: Plan) -> Archive:
    return Archive(plan.config.stored(), Ledger(), RULES_VERSION, sources_of(plan.catalog))


def sources_of(catalog: Catalog) -> dict[str, str]:
    """A hash of each strategy named so far that a user has written, or given its parameters."""
    own = {entry.name for entry in catalog.entries if not entry.built_in}
    own |= {entry.name for entry in catalog.plugged}
    return source_hashes(
        {
            name: strategy
            for name, strategy in catalog.named.items()
            if not is_built_in(type(strategy)) or name in own or trained.is_named(name)
        }
    )


def starting_point(
    store: Store, plan: Plan, overwrite: bool, verify: Callable[[Ledger], None]
) -> Archive:
    """A checkpoint is always worth going on from; finished results, unless they are overwritten.

    `verify` raises Stale if a ledger's counts do not come from the strategies as they now play.
    """
    archive = fresh_archive(plan)
    found = {
        store.results: "the results of another run",
        store.unfinished: "another, unfinished run",
    }

    def object_to(path: Path, conflict: object) -> None:
        if not overwrite:
            raise InputError(
                f"{store.folder} holds {found[path]}: {conflict}. "
                "Use --overwrite to replace that, or another --out"
            ) from None

    usable = None
    for path in filter(Path.exists, found):
        earlier = Archive.read(path)
        archive.files = sorted({*archive.files, *earlier.files})
        if conflict := _conflict(plan, archive, earlier, path):
            object_to(path, conflict)
        elif path == store.unfinished or not overwrite:
            usable = path, earlier.ledger
    if usable:
        path, ledger = usable
        try:
            verify(ledger)
        except Stale as change:
            object_to(path, change)
        else:
            log.info(f"Going on from what {store.folder} holds.")
            archive.ledger = ledger
    return archive


def stored_config(path: Path, archive: Archive) -> Config:
    try:
        return restore(archive.config)
    except Unavailable:
        raise
    except (InputError, KeyError, TypeError):
        raise damaged(path) from None


def _conflict(plan: Plan, fresh: Archive, earlier: Archive, path: Path) -> str | None:
    try:
        earlier_config = stored_config(path, earlier)
    except Unavailable as error:
        return str(error)
    if earlier.rules_version != RULES_VERSION:
        return f"it was played under version {earlier.rules_version} of the rules"
    if conflict := plan.config.conflict(earlier_config):
        return conflict
    # Some strategies join a run only as it is played.
    catalog = plan.catalog.scratch()
    for name in earlier.sources.keys() - plan.catalog.named.keys():
        with contextlib.suppress(InputError):
            catalog.name(name)
    now = sources_of(catalog) | fresh.sources
    edited = [
        name for name, then in earlier.sources.items() if is_edited(then, now.get(name, then))
    ]
    return f"the source of {listed(edited)} has changed" if edited else None
