"""A result folder: locked while in use, changed all at once, and only our files are touched."""

import contextlib
import time
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from unolab.engine.errors import InputError
from unolab.experiments.framework.storage.archive import Archive
from unolab.experiments.framework.storage.publishing import Publication
from unolab.strategies.framework.files import durably

LOCK, PARTIAL = ".lock", ".partial"
CHECKPOINT_SECONDS = 2.0
CHECKPOINT_SHARE = 0.01  # of the time: a large ledger is saved less often


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # Two files, so that finished results stay whole until a later run has finished too.
        self.results, self.unfinished = folder / "store.npz", folder / "checkpoint.npz"
        self._publication = Publication(folder, last=self.results.name)
        self.archive: Archive | None = None  # what checkpoints save
        self._due = time.monotonic() + CHECKPOINT_SECONDS
        self._changing = self._unsaved = False

    def require_results(self) -> None:
        if self._publication.aside.exists():
            # Holding the folder puts back the files of a run that was killed while it published.
            with contextlib.suppress(InputError), self.locked():
                pass
        if self.results.is_file():
            return
        if self.unfinished.exists():
            raise InputError(f"the run in {self.folder} is unfinished: give its command again")
        raise InputError(f"{self.folder} holds no unolab results: it has no {self.results.name}")

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder. If nothing is saved meanwhile, it is left as it was found."""
        from filelock import FileLock, Timeout

        self._refuse_if_foreign()
        created = [folder for folder in (self.folder, *self.folder.parents) if not folder.exists()]
        with self._writing():
            self.folder.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.folder / LOCK, blocking=False)
            try:
                lock.acquire()
            except Timeout:
                raise InputError(f"{self.folder} is busy: another run is using it") from None
        try:
            with self._writing():
                self._publication.tidy()
            yield
        finally:
            with contextlib.suppress(OSError):
                self._publication.tidy()
                (self.folder / PARTIAL).unlink(missing_ok=True)
                if not self._is_ours():
                    (self.folder / LOCK).unlink()
                    for folder in created:
                        folder.rmdir()
            lock.release()

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        """Wraps a change to the ledger, and saves a checkpoint after it when one is due."""
        self._changing = self._unsaved = True
        yield
        self._changing = False
        if time.monotonic() >= self._due:
            self.checkpoint()

    def checkpoint(self) -> None:
        """Save the counts so far, unless an interrupt has caught them half changed."""
        if self.archive is None or self._changing or not self._unsaved:
            return
        started = time.monotonic()
        with self._writing():
            with durably(self.folder / PARTIAL) as file:
                self.archive.write(file)
            (self.folder / PARTIAL).replace(self.unfinished)
        self._unsaved = False
        took = time.monotonic() - started
        self._due = time.monotonic() + max(CHECKPOINT_SECONDS, took / CHECKPOINT_SHARE)

    def publish(
        self, archive: Archive, files: Iterable[tuple[str, str | bytes]], kept: Collection[str] = ()
    ) -> None:
        """Write a finished run's files, and remove those of an earlier run that it lacks.

        Those in `kept` stay as they are.
        """
        publication, earlier, written = self._publication, set(archive.files), []
        for name, content in files:
            with self._writing(), publication.writing(name) as file:
                file.write(content.encode() if isinstance(content, str) else content)
            written.append(name)
        archive.files = [*written, *sorted(earlier.intersection(kept))]
        with self._writing():
            with publication.writing(self.results.name) as file:
                archive.write(file)
            publication.commit(written, earlier.difference(kept))

    def _is_ours(self) -> bool:
        return self.results.exists() or self.unfinished.exists()

    def _refuse_if_foreign(self) -> None:
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"{self.folder} is a file, not a folder: use another --out")
        if self.folder.exists() and not self._is_ours():
            with self._writing():
                found = sorted(p.name for p in self.folder.iterdir() if not p.name.startswith("."))
            if found:
                raise InputError(
                    f"{self.folder} holds files that unolab did not write, such as {found[0]}. "
                    "They are left as they are: use a new or empty folder for --out"
                )

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            advice = ". The same command goes on from the last checkpoint" * self._is_ours()
            raise InputError(f"cannot write to {self.folder}: {error.strerror}{advice}") from None
