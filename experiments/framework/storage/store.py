"""A result folder on the disk, and the archives in it that hold a run's counts.

A finished run's archive is `store.npz`, and an unfinished one's is `checkpoint.npz`. They are two
files, so that finished results stay whole until a later run has finished too. Each is a NumPy
archive of integer arrays, whose entry `manifest` holds everything else as JSON. It holds no
pickles, so opening a stranger's folder runs no code.

To *publish* a run is to replace all of the folder's files at once, or not at all. The new files are
first written to `.publishing/new`, and a journal lists the moves to come. Then the old files move
out to `.publishing/old`, and the new ones move in, so the two are never seen together. `store.npz`
moves in last, and commits it. After a failure or a kill before that, the next one to lock the
folder reads the journal and undoes the moves. Files that unolab did not write are never touched.
"""

import contextlib
import json
import os
import shutil
import time
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Self
from zipfile import BadZipFile

import numpy as np

from unolab.engine.errors import InputError
from unolab.experiments.framework.storage.formats import data_of, jsonable
from unolab.experiments.framework.storage.ledger import Ledger, Tally
from unolab.experiments.framework.storage.migrate import FORMAT_VERSION, Stored, migrate
from unolab.strategies.framework.files import blamed_on, expanded, replacing

RESULTS, CHECKPOINT = "store.npz", "checkpoint.npz"
CHECKPOINT_SECONDS = 2.0
CHECKPOINT_SHARE = 0.01  # Saving takes at most this share of the time, however large the ledger.

# What reading a file that is cut short, or is no archive of ours, can raise.
_DAMAGE = (
    AttributeError,
    EOFError,
    KeyError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
    BadZipFile,
    zlib.error,
)


@dataclass
class Archive:
    """Everything that is needed to show a run's result, or to go on with the run."""

    config: Stored
    ledger: Ledger
    rules_version: int
    sources: dict[str, str]  # A hash of each user's strategy.
    files: list[str] = field(default_factory=list)  # The files in the folder that unolab wrote.

    def write(self, file: IO[bytes]) -> None:
        """Write the archive in the current format, each array in the narrowest type that fits."""
        arrays: dict[str, Any] = {}

        def put(array: np.ndarray[Any, Any]) -> str:
            if array.size and array.min() >= 0:
                array = array.astype(np.min_scalar_type(array.max()), copy=False)
            name = f"a{len(arrays)}"
            arrays[name] = array
            return name

        def describe(ledger: Ledger) -> Stored:
            tallies = {
                key: {"deals": put(t.deals), "counts": {n: put(a) for n, a in t.counts.items()}}
                for key, t in ledger.tallies.items()
            }
            parts = {name: describe(part) for name, part in ledger.parts.items()}
            return data_of(ledger) | {"tallies": tallies, "parts": parts}

        ledger = jsonable(describe(self.ledger))
        manifest = vars(self) | {"format_version": FORMAT_VERSION, "ledger": ledger}
        np.savez(file, manifest=np.frombuffer(json.dumps(manifest).encode(), np.uint8), **arrays)

    @classmethod
    def read(cls, path: Path, config: object = None) -> Self:
        """Read an archive of the current format, or of any earlier one. See `migrate`."""
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                run = json.loads(arrays["manifest"].tobytes())
                version = run.pop("format_version")
                if version <= FORMAT_VERSION:
                    run = migrate(run, version, path.parent, config)
                    return cls(ledger=_ledger(run.pop("ledger"), arrays), **run)
        except PermissionError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        except _DAMAGE:
            raise damaged(path) from None
        raise InputError(
            f"{path} has format {version}, from a newer unolab; this one reads up to "
            f"{FORMAT_VERSION}. It is left as it is: upgrade unolab to use it"
        )


def damaged(path: Path) -> InputError:
    """Return the error for an archive that cannot be understood."""
    return InputError(f"{path} is damaged, and is left as it is. Move it away or use another --out")


def _ledger(stored: Stored, arrays: Mapping[str, Any]) -> Ledger:
    """Build a ledger from its description in a manifest, which gives the names of its arrays."""
    ledger = Ledger(**stored)  # Its tallies and parts are still descriptions, and are now replaced.
    for key, tally in stored["tallies"].items():
        counts = {count: arrays[name] for count, name in tally["counts"].items()}
        deals = arrays[tally["deals"]].astype(np.int64)
        ledger.tallies[key] = Tally(deals, counts, checked=not counts)
    ledger.parts = {name: _ledger(part, arrays) for name, part in stored["parts"].items()}
    return ledger


@contextlib.contextmanager
def exclusive(path: Path, lock_file: Path) -> Iterator[None]:
    """Keep `path` for this run alone by locking `lock_file`, or refuse it if another run has it.

    The system releases the lock when a process ends, so a kill leaves nothing locked.
    """
    from filelock import FileLock, Timeout

    with blamed_on(path):
        try:
            lock = FileLock(lock_file, blocking=False).acquire()
        except Timeout:
            raise InputError(f"{path} is busy: another run is using it") from None
    with lock:
        yield


class Store:
    """A result folder, which one run at a time may change."""

    archive: Archive  # A run sets this to what its checkpoints are to save.

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.folder = folder = expanded(path)
        self.results, self.unfinished = folder / RESULTS, folder / CHECKPOINT
        self._aside = folder / ".publishing"
        self._new, self._old = self._aside / "new", self._aside / "old"
        self._journal = self._aside / "moves.json"
        self._due = time.monotonic() + CHECKPOINT_SECONDS
        # Whether the ledger is in the middle of a change, and whether it is ahead of the
        # checkpoint.
        self._changing = self._unsaved = False

    def archives(self, config: object = None) -> dict[Path, Archive]:
        """Read the folder's runs. An unfinished one has gone further, and so comes first."""
        return {p: Archive.read(p, config) for p in (self.unfinished, self.results) if p.exists()}

    def require_results(self) -> None:
        """Raise InputError unless the folder holds a finished run."""
        if self._aside.exists():
            # Locking the folder puts back the files of a run that was killed while it published.
            with contextlib.suppress(InputError), self.locked():
                pass
        if self.results.is_file():
            return
        if self.unfinished.exists():
            raise InputError(f"the run in {self.folder} is unfinished: give its command again")
        raise InputError(f"{self.folder} holds no unolab results: it has no {RESULTS}")

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder. If nothing is saved meanwhile, it is left as it was found."""
        with blamed_on(self.folder):
            self._refuse_if_foreign()
            created = [each for each in (self.folder, *self.folder.parents) if not each.exists()]
            self.folder.mkdir(parents=True, exist_ok=True)
        with exclusive(self.folder, self.folder / ".lock"):
            try:
                with blamed_on(self.folder):
                    self._tidy()
                yield
            finally:
                with contextlib.suppress(OSError):
                    self._tidy()
                    if not self._is_ours():
                        (self.folder / ".lock").unlink()
                        for folder in created:
                            folder.rmdir()

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        """Wrap a change to the ledger, and save a checkpoint after it when one is due."""
        self._changing = self._unsaved = True
        yield
        self._changing = False
        if time.monotonic() >= self._due:
            self.checkpoint()

    def checkpoint(self) -> None:
        """Save the counts so far, unless an interrupt has caught them half changed."""
        if self._changing or not self._unsaved:
            return
        started = time.monotonic()
        with blamed_on(self.folder), replacing(self.unfinished, self._aside / CHECKPOINT) as file:
            self.archive.write(file)
        self._unsaved = False
        took = time.monotonic() - started
        self._due = time.monotonic() + max(CHECKPOINT_SECONDS, took / CHECKPOINT_SHARE)

    def publish(
        self, archive: Archive, files: Iterable[tuple[str, str | bytes]], kept: Collection[str] = ()
    ) -> None:
        """Write a finished run's files and archive in place of those that `archive.files` lists.

        The files in `kept` stay as they are.
        """
        earlier, written = set(archive.files), []
        with blamed_on(self.folder):
            for name, content in files:
                if name not in earlier and (self.folder / name).is_file():
                    raise InputError(
                        f"{self.folder / name} is in the way, and is not one of the folder's "
                        "results. Move it, and the same command goes on"
                    )
                with replacing(self._new / name) as file:
                    file.write(content.encode() if isinstance(content, str) else content)
                written.append(name)
            archive.files = [*written, *sorted(earlier.intersection(kept))]
            with replacing(self._new / RESULTS) as file:
                archive.write(file)
            inside = self.folder.resolve()
            ours = {n for n in earlier if (inside / n).resolve().is_relative_to(inside)}
            leaving = [n for n in {*ours.difference(kept), *written} if (inside / n).is_file()]
            with replacing(self._journal) as file:
                file.write(json.dumps([leaving, written]).encode())
            self._old.mkdir()  # From now on there may be something to undo.
            for name in leaving:
                _move(name, self.folder, self._old)
            for name in (*written, RESULTS):
                _move(name, self._new, self.folder)

    def _tidy(self) -> None:
        """Undo a publication that was cut short, and remove what was aside. It can be repeated."""
        if self._old.exists():
            leaving, written = json.loads(self._journal.read_bytes())
            if (self._new / RESULTS).exists():  # The last move was never made.
                for name in written:
                    if (self.folder / name).is_file() and not (self._new / name).exists():
                        _move(name, self.folder, self._new)
                for name in leaving:
                    if (self._old / name).exists():
                        _move(name, self._old, self.folder)
            for name in (*leaving, *written):
                with contextlib.suppress(OSError):  # Only empty folders can be removed.
                    os.removedirs((self.folder / name).parent)
            shutil.rmtree(self._old)
        if self._aside.exists():
            shutil.rmtree(self._aside)

    def _is_ours(self) -> bool:
        """Return whether the folder holds a run, finished or not."""
        return self.results.exists() or self.unfinished.exists()

    def _refuse_if_foreign(self) -> None:
        """Refuse a file, or a folder that holds files but no run."""
        if self.folder.is_file():
            raise InputError(f"{self.folder} is a file, not a folder: use another --out")
        if not self._is_ours() and (found := sorted(self.folder.glob("[!.]*"))):
            raise InputError(
                f"{self.folder} holds files that unolab did not write, such as {found[0].name}. "
                "They are left as they are: use a new or empty folder for --out"
            )


def _move(name: str, source: Path, target: Path) -> None:
    (target / name).parent.mkdir(parents=True, exist_ok=True)
    (source / name).replace(target / name)
