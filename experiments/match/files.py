"""A match's rounds as the files of `--records`, `--events` and `--cards`.

New rows are appended to a hidden *draft* beside each file, and the run's ledger notes how far each
draft has come, with its checksum. So drafts resume from a checkpoint just as counts do. When a
draft is complete, it is joined to the rows that the file holds already, and the new file takes the
place of the old one. A match without a result folder does the same, and only saves no checkpoint.

A bot with `repeatable = False` plays each deal once. Its files are therefore written first, and the
match's counts are taken from the same rounds.
"""

import zlib
from collections.abc import Mapping
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from unolab.engine.errors import InputError
from unolab.engine.observation.history import HISTORY_LIMIT
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.loading import PathLike, Plan
from unolab.experiments.framework.resuming import Attachments, Mark, beside, checksum_of, marks_of
from unolab.experiments.framework.storage.ledger import BLOCKS, Tally
from unolab.experiments.framework.storage.store import Store
from unolab.experiments.framework.text import needs_extra
from unolab.experiments.match.config import MatchConfig
from unolab.experiments.match.experiment import counts_of
from unolab.experiments.match.file_formats import FORMATS
from unolab.strategies.framework.bot import is_repeatable
from unolab.strategies.framework.files import blamed_on, expanded, replacing

PLAYED_ONCE = "a bot with repeatable = False cannot play a deal again"


def record_files(
    plan: Plan[MatchConfig], out: PathLike | None, **named: PathLike | None
) -> Attachments:
    """Return the attachments that write each named frame to its file, or refuse one that cannot be.

    `out` is the match's result folder, which may not exist yet.
    """
    paths = {frame: expanded(path) for frame, path in named.items() if path is not None}
    for path in paths.values():
        if path.suffix.lower() not in FORMATS:
            raise InputError(f"cannot write {path}: the name must end in .csv or .parquet")
        if path.suffix.lower() == ".parquet" and not find_spec("pyarrow"):
            raise InputError(needs_extra(str(path), "parquet", "pyarrow"))
        with blamed_on(path):
            is_inside = out and path.parent.resolve() == Store(out).folder.resolve()
            if is_inside and path.name.casefold() == "results.csv":
                raise InputError(f"cannot write {path}: the result folder has a file of that name")
            if path.is_dir() or not (path.parent.is_dir() or is_inside):
                raise InputError(f"cannot write {path}: it must be a file in a folder that exists")
        if sum(other.resolve() == path.resolve() for other in paths.values()) > 1:
            raise InputError(f"{path} is named twice: each table needs a file of its own")
    if paths.keys() - {"rounds"}:
        require_history(plan.config)
    before_play = not all(map(is_repeatable, plan.catalog.named.values()))
    if paths and before_play and plan.config.until_decided:
        raise InputError(f"{PLAYED_ONCE}: to write its files, leave out until_decided")
    return Attachments(paths, partial(_write, plan.config, paths, before_play), before_play)


def require_history(config: MatchConfig) -> None:
    """Refuse rules under which the engine keeps no log of events."""
    if not config.rules.keeps_history:
        raise InputError(f"there is no history to record here: {HISTORY_LIMIT}")


def _write(
    config: MatchConfig,
    paths: Mapping[str, Path],
    before_play: bool,
    runner: Runner,
    store: Store | None,
) -> None:
    """Bring each file up to the deals of the match, playing only those that it lacks.

    With `before_play`, the match lacks those deals too, and they are added to its tally.
    """
    tally = runner.ledger.tallies.setdefault("match", Tally())
    counted = int(tally.deals.sum())
    deals = config.deals if before_play else counted
    try:
        drafts = [_Draft(path, frame, config, runner) for frame, path in paths.items()]
        firsts = {each.deals for each in drafts}
        if before_play and firsts - {counted}:
            raise InputError(f"{PLAYED_ONCE}: the folder's earlier rounds are not in these files")
        # Drafts that have come equally far share one replay of the remaining deals.
        for first in firsts - {deals}:
            # This loads pandas, which a match without files does not need.
            from unolab.experiments.match.frames import play_in_order

            alike = [each for each in drafts if each.deals == first]
            encoders = {each.frame: each.encode for each in alike}
            for chunk, rows, outcomes in play_in_order(config, runner, encoders, first, deals):
                notes = {each.key: each.append(rows[each.frame], chunk.stop) for each in alike}
                with runner.recording():
                    runner.ledger.notes |= notes
                    if before_play:  # A tally takes the deals of one block at a time.
                        for place in range(min(len(chunk), BLOCKS)):
                            block = chunk[place::BLOCKS]
                            tally.add(block, counts_of(config, outcomes[place::BLOCKS], block))
        for draft in drafts:
            draft.finish(store)
    finally:
        if not store:  # Nothing could resume them.
            for path in paths.values():
                beside(path, "partial").unlink(missing_ok=True)


class _Draft:
    """The rows that one file still lacks, as far as they have been played."""

    def __init__(self, path: Path, frame: str, config: MatchConfig, runner: Runner) -> None:
        self.path, self.frame, self.runner = path, frame, runner
        self.draft, suffix = beside(path, "partial"), path.suffix.lower()
        self.encode, self.join = FORMATS[suffix]
        # This is everything besides the deals that decides the file's bytes.
        self.layout = repr([frame, suffix, config.naming.names(config.seating)])
        alike = (mark for mark in marks_of(runner.ledger) if mark.layout == self.layout)
        # How many deals the file holds already. The draft's rows come after those.
        self.kept = next((mark.deals for mark in alike if mark.describes(path)), 0)
        self.key = f"draft of {self.layout} from {self.kept}"  # Its note in the ledger.
        self.deals, size, self.checksum = runner.ledger.notes.get(self.key, (self.kept, 0, 0))
        with blamed_on(path), self.draft.open("ab") as file:
            file.truncate(size)  # It may have grown since the last checkpoint.
            if checksum_of(self.draft) != self.checksum:
                self.deals, self.checksum = self.kept, 0
                file.truncate(0)

    def append(self, rows: bytes, deals: int) -> tuple[int, ...]:
        """Add the rows that bring it up to so many deals. Return its new note for the ledger."""
        self.deals, self.checksum = deals, zlib.crc32(rows, self.checksum)
        with blamed_on(self.path), self.draft.open("ab") as file:
            file.write(rows)
            return deals, file.tell(), self.checksum

    def finish(self, store: Store | None) -> None:
        """Replace the file with one that has the draft's rows too.

        A checkpoint knows the new file before it appears, and still knows the old one. So wherever
        this is interrupted, the next run recognizes the file that it finds.
        """
        notes, new = self.runner.ledger.notes, beside(self.path, "new")
        if self.deals > self.kept:
            with blamed_on(self.path), replacing(self.path, new) as file:
                self.join(self.path if self.kept else None, self.draft, file)
                file.flush()
                if store:
                    place, folder = self.path.resolve(), store.folder.resolve()
                    name = place.relative_to(folder) if place.is_relative_to(folder) else place
                    mark = Mark(
                        str(name),
                        self.frame,
                        self.layout,
                        self.deals,
                        file.tell(),
                        checksum_of(new),
                    )
                    with self.runner.recording():
                        notes.setdefault("files", []).append(mark)
                    store.checkpoint()
        notes.pop(self.key, None)
        self.draft.unlink()
