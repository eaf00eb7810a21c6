"""The files of a match that has a result folder, which resume and extend with it.

Rows go to a draft beside each file, and the folder's *journal* says how far each draft has come.
A draft or a file counts only if it has the very bytes that the journal has noted for this run.
"""

import contextlib
import json
import os
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from unolab.experiments.match.writers import BLOCK, draft_of, writer_for
from unolab.strategies.framework.files import blamed_on, write_whole

JOURNAL, VERSION = ".recorded.json", 1


class Mark(NamedTuple):
    """The first `size` bytes of a draft, or a whole file, hold the rows of so many deals."""

    run: str
    frame: str
    layout: str  # the format, and whatever else decides how a row is written
    deals: int = 0
    size: int = 0
    checksum: int = 0
    file: str = ""  # if it is whole

    def has_rows_like(self, other: "Mark") -> bool:
        return (self.run, self.frame, self.layout) == (other.run, other.frame, other.layout)


class Journal:
    def __init__(self, folder: Path) -> None:
        self.path = folder / JOURNAL
        self.marks: list[Mark] = []
        with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
            saved = json.loads(self.path.read_bytes())
            self.marks = [Mark(*each) for each in saved["marks"] if saved["version"] == VERSION]

    def whole(self, frame: str, path: Path) -> list[Mark]:
        """What is known of this file. Nothing, unless it is as this folder's match has left it."""
        with blamed_on(path):
            size = path.stat().st_size if path.is_file() else -1
            alike = [m for m in self.marks if m.file and (m.frame, m.size) == (frame, size)]
            checksum = alike and _checksum(path, size)
        return [mark for mark in alike if mark.checksum == checksum]

    def left_behind(self, run: str, deals: int) -> list[tuple[Path, Mark]]:
        """The files that lack some of this run's deals, or are of another run."""
        short = [m for m in self.marks if m.file and (m.run != run or m.deals < deals)]
        files = [(self.path.parent / mark.file, mark) for mark in short]
        return [(path, mark) for path, mark in files if mark in self.whole(mark.frame, path)]

    def way_to(self, path: Path) -> str:
        """From the folder, if the file lies in it and so moves with it."""
        folder, path = self.path.parent.resolve(), path.resolve()
        return str(path.relative_to(folder) if path.is_relative_to(folder) else path)

    def note(self, mark: Mark) -> None:
        """It takes the place of its draft's last mark, and of those of other runs."""
        self.marks = [
            each
            for each in self.marks
            if each.run == mark.run and (each.file or not each.has_rows_like(mark))
        ] + [mark]
        content = json.dumps({"version": VERSION, "marks": self.marks}).encode()
        write_whole(self.path, content, draft_of(self.path))


class Draft:
    """It starts from the most deals, up to `deals`, that an earlier draft or the file holds."""

    def __init__(self, path: Path, empty: Mark, deals: int, journal: Journal) -> None:
        self.path, self.journal, self.writer = path, journal, writer_for(path)
        self.draft = draft_of(path)

        def fits(mark: Mark) -> bool:
            return mark.has_rows_like(empty) and mark.deals <= deals

        whole = next(filter(fits, journal.whole(empty.frame, path)), empty)
        self.mark, self.is_whole = whole, whole.deals == deals
        with blamed_on(path):
            if self.is_whole:
                self.draft.unlink(missing_ok=True)
                return
            self.draft.touch()
            begun = next((m for m in journal.marks if fits(m) and not m.file), empty)
            is_best = begun.deals >= whole.deals and begun.size <= self.draft.stat().st_size
            is_best = is_best and _checksum(self.draft, begun.size) == begun.checksum
            self.mark = begun if is_best else empty
            os.truncate(self.draft, self.mark.size)
            for block in self.writer.redraft(path) if whole.deals > self.mark.deals else ():
                self._append(block, whole.deals)

    def write(self, piece: Any, deals: int) -> None:
        """The rows that bring it up to so many deals."""
        with blamed_on(self.path):
            self._append(self.writer.drafted(piece, is_first=not self.mark.size), deals)

    def save(self) -> None:
        if not self.is_whole:
            with blamed_on(self.path), self.draft.open("ab") as file:
                os.fsync(file.fileno())
            self.journal.note(self.mark)

    def finish(self) -> None:
        """The journal knows the new file before it appears, and still knows the old one."""
        if self.is_whole:
            return
        with blamed_on(self.path), self.writer.finished(self.draft) as new:
            size = new.stat().st_size
            checksum = self.mark.checksum if new == self.draft else _checksum(new, size)
            file = self.journal.way_to(self.path)
            self.journal.note(self.mark._replace(size=size, checksum=checksum, file=file))
            new.replace(self.path)
            self.is_whole = True
            self.draft.unlink(missing_ok=True)

    def _append(self, block: bytes, deals: int) -> None:
        """The mark moves only afterwards, so it holds wherever an interrupt falls."""
        with self.draft.open("ab") as file:
            file.write(block)
        size, checksum = self.mark.size + len(block), zlib.crc32(block, self.mark.checksum)
        self.mark = self.mark._replace(deals=deals, size=size, checksum=checksum)


def _checksum(path: Path, size: int) -> int:
    checksum = 0
    with path.open("rb") as file:
        for start in range(0, size, BLOCK):
            checksum = zlib.crc32(file.read(min(BLOCK, size - start)), checksum)
    return checksum
