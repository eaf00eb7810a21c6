"""What a run may take over from its result folder, and what it may replace.

A run's whole state is its ledger: integer counts, each with the deals that it covers. Randomness is
keyed by the deal, so the rest can be played at any time and gives the same sums. Resuming a
checkpoint and extending finished results are therefore one thing: start from the stored ledger, and
let the runner play what it lacks.

That is right only if the stored counts are those that this run would get. So the two configs must
agree, except in keys that may grow, such as `rounds`; the user's strategies must have the same
source; and the strategies must still play a sample of the stored deals in the same way. Otherwise
the run is refused, before anything is touched, with a list of all that `--overwrite` would replace.
With that flag, an experiment may still *salvage* the counts that the difference does not touch.

*Attachments* are files that a run writes where the user says, such as a match's `--events`. The
ledger notes a checksum of each, so a later run can tell a file that it may extend from one that was
edited or belongs to someone else.
"""

import contextlib
import logging
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from unolab.engine.errors import InputError
from unolab.engine.rules import RULES_VERSION
from unolab.experiments.framework.config.model import Config
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.execution.staleness import Stale, edits_since, identities_of
from unolab.experiments.framework.kinds import Unavailable, experiment_of
from unolab.experiments.framework.loading import Plan, restore
from unolab.experiments.framework.storage.copies import Copies
from unolab.experiments.framework.storage.ledger import Ledger
from unolab.experiments.framework.storage.migrate import Stored
from unolab.experiments.framework.storage.store import RESULTS, Archive, Store, damaged, exclusive
from unolab.experiments.framework.text import listed
from unolab.strategies.framework.files import blamed_on
from unolab.strategies.framework.identity import with_stamps_of

log = logging.getLogger(__name__)


class Mark(NamedTuple):
    """A note that a file with this size and checksum holds the rows of the run's first `deals`."""

    file: str  # Where it was written. In the result folder this is relative, so the two can move.
    frame: str  # Which rows it holds, such as "events".
    layout: str  # Everything besides the deals that decides the file's bytes.
    deals: int
    size: int
    checksum: int

    def describes(self, path: Path) -> bool:
        """Return whether a file has exactly the bytes that this mark was made of."""
        with blamed_on(path):
            is_alike = path.is_file() and path.stat().st_size == self.size
            return is_alike and checksum_of(path) == self.checksum


class Attachments(NamedTuple):
    """The files that a run writes besides those of its folder, and the function that writes them.

    `write` is called after the play, with the runner and the result folder if there is one. It
    adds a `Mark` of each file to the ledger's note `files`. With `before_play` it is called before
    the play, and adds the counts too, for strategies that cannot play a deal twice.
    """

    paths: Mapping[str, Path] = {}  # By the frame that each is to hold.
    write: Callable[[Runner, Store | None], None] = lambda *_: None
    before_play: bool = False

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keep every other run from writing these files."""

        def remove(lock_file: Path) -> None:
            with contextlib.suppress(OSError):  # Windows removes it only once it is released.
                lock_file.unlink()

        with contextlib.ExitStack() as stack:
            for path in self.paths.values():
                stack.enter_context(exclusive(path, beside(path, "lock")))
                stack.callback(remove, beside(path, "lock"))
            yield

    def has(self, file: Path) -> bool:
        """Return whether a file is one of `paths`, however it is reached."""
        return file.resolve() in map(Path.resolve, self.paths.values())

    def warn_of_others(self, folder: Path, marks: Iterable[Mark], text: str) -> None:
        """Warn, with `text`, of each marked file that is unchanged and is not one of `paths`."""
        for mark in marks:
            if not self.has(path := folder / mark.file) and mark.describes(path):
                log.warning(f"{path} {text}")


def marks_of(ledger: Ledger) -> list[Mark]:
    """Return the marks of all the attachments that were written from this ledger's run."""
    return [Mark(*each) for each in ledger.notes.get("files", ())]


def beside(path: Path, ending: str) -> Path:
    """Return the name of a hidden file beside this one, which is the same however it is reached."""
    real = path.resolve()
    return real.with_name(f".{real.name}.{ending}")


def checksum_of(path: Path) -> int:
    """Return a file's CRC-32, which can be continued when the file grows."""
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 22):
            checksum = zlib.crc32(block, checksum)
    return checksum


def starting_point(
    store: Store | None,
    plan: Plan[Config],
    attachments: Attachments,
    overwrite: bool,
    verify: Callable[[Ledger], None],
) -> Archive:
    """Return the archive in which a run goes on, or refuse a run that would replace something.

    A checkpoint that fits is always taken over. Finished results that fit are too, except under
    `overwrite`, which instead salvages what it can of a run that does not fit. `verify` raises
    Stale unless the strategies still play as they did in a ledger.
    """
    archive = Archive(plan.config.stored(), Ledger(), RULES_VERSION, identities_of(plan.catalog))
    earlier = store.archives(archive.config) if store else {}
    for path, each in earlier.items():  # Writing the new results will remove these files.
        archive.files += [name for name in each.files if not attachments.has(path.parent / name)]
    conflicts = {path: _conflict(plan, each, path) for path, each in earlier.items()}

    fitting = (p for p in earlier if not conflicts[p] and not (overwrite and p.name == RESULTS))
    salvaged = (p for p in earlier if overwrite and conflicts[p] and _salvage(plan, earlier[p], p))
    if chosen := next(chain(fitting, salvaged), None):
        ledger = earlier[chosen].ledger
        names = plan.config.renamed_parts(stored_config(chosen, earlier[chosen]))
        ledger.parts = {names.get(name, name): part for name, part in ledger.parts.items()}
        try:
            verify(ledger)
        except Stale as change:
            conflicts[chosen], chosen = str(change), None
        else:
            archive.ledger = ledger
            for name, now in archive.sources.items():
                archive.sources[name] = with_stamps_of(earlier[chosen].sources.get(name, ""), now)

    marks = marks_of(archive.ledger)
    if not overwrite:
        _refuse_to_replace(earlier, conflicts, attachments.paths, marks)
    if chosen:
        log.info(f"Going on from what {chosen.parent} holds.")
    if store:
        dropped = {mark for each in earlier.values() for mark in marks_of(each.ledger)} - {*marks}
        attachments.warn_of_others(
            store.folder, dropped, "holds the rounds of a match that has been replaced."
        )
    return archive


def stored_config(path: Path, archive: Archive) -> Config:
    """Return the config of the archive that was read from `path`. No plug-in is run."""
    try:
        return restore(archive.config)
    except Unavailable:
        raise
    except (InputError, KeyError, TypeError):
        raise damaged(path) from None


def _refuse_to_replace(
    earlier: dict[Path, Archive],
    conflicts: dict[Path, str | None],
    files: Mapping[str, Path],
    marks: list[Mark],
) -> None:
    """If anything is in the run's way, say what, and name all that `--overwrite` would replace.

    That is more than what is in the way, since the flag also replaces results and files that the
    run could have extended.
    """
    obstacles, replaced = [], []
    for path, archive in reversed(earlier.items()):
        is_finished = path.name == RESULTS
        if conflicts[path]:
            held = "the results of another run" if is_finished else "another, unfinished run"
            obstacles.append(f"{path.parent} holds {held}: {conflicts[path]}")
        if conflicts[path] or is_finished:
            held = "results" if is_finished else "unfinished run"
            replaced.append(f"the {held} in {path.parent} ({_size_of(archive.config)})")
    for frame, path in files.items():
        if path.exists():
            replaced.append(str(path))
            if not any(mark.frame == frame and mark.describes(path) for mark in marks):
                obstacles.append(f"{path} exists already")
    if obstacles:
        raise InputError(
            f"{'; '.join(obstacles)}. Use --overwrite to replace {listed(replaced)}, "
            "or write somewhere else (--out names the result folder)"
        )


def _size_of(config: Stored) -> str:
    """Describe a stored run by its kind and its rounds, as in "match, 500,000 rounds"."""
    kind, rounds = str(config["experiment"]), config.get("rounds")
    if not isinstance(rounds, int):
        return kind
    may_stop_early = config.get("until_decided") or config.get("until_settled")
    return f"{kind}, {'up to ' if may_stop_early else ''}{rounds:,} rounds"


def _salvage(plan: Plan[Config], earlier: Archive, path: Path) -> bool:
    """Have the experiment cut an archive down to what this run can use. Return whether it did.

    Any difference in an identity counts as an edit here, even a data file that only one side has.
    """
    kind, ledger = plan.config.experiment, earlier.ledger
    salvage = experiment_of(kind).salvage
    is_alike = (earlier.config["experiment"], earlier.rules_version) == (kind, RULES_VERSION)
    if not salvage or not is_alike or ledger.notes.get("outdated"):
        return False
    now = identities_of(plan.catalog)
    edited = {name for name in now | earlier.sources if now.get(name) != earlier.sources.get(name)}
    # Any of the user's strategies may read a listed data file. Only finished results can show that
    # those are unchanged, since they have left copies.
    changed = Copies(*plan, path.parent).changed()
    if any(path.name != RESULTS or Path(file) in changed for file in plan.config.data_files):
        edited.update(now)
    earlier.sources = {}
    for digests in ledger.digests.values():
        for name in edited:
            digests.pop(name, None)
    return salvage(plan.config, stored_config(path, earlier), ledger, edited)


def _conflict(plan: Plan[Config], earlier: Archive, path: Path) -> str | None:
    """Return why a run cannot go on from an earlier archive, as far as is known without playing."""
    try:
        earlier_config = stored_config(path, earlier)
    except Unavailable as error:
        return str(error)
    if earlier.rules_version != RULES_VERSION:
        return f"it was played under version {earlier.rules_version} of the rules"
    if conflict := earlier.ledger.notes.get("outdated") or plan.config.conflict(earlier_config):
        return conflict
    # Only a finished run has left its copies in the folder.
    changed = Copies(*plan, path.parent).changed() if path.name == RESULTS else {}
    return edits_since(earlier.sources, plan.catalog, changed)
