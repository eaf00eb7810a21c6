"""Replacing several files of a folder all at once, or not at all.

The new files are first written aside. Then the old ones move out and the new ones move in, so the
two are never seen together. The last to move in settles it: until then, `tidy` undoes everything,
also after a kill.
"""

import contextlib
import json
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import IO

from unolab.strategies.framework.files import durably


class Publication:
    def __init__(self, folder: Path, last: str) -> None:
        self.folder, self.last = folder, last
        self.aside = folder / ".publishing"
        self.new, self.old = self.aside / "new", self.aside / "old"
        self.journal = self.aside / "moves.json"

    def writing(self, name: str) -> contextlib.AbstractContextManager[IO[bytes]]:
        (self.new / name).parent.mkdir(parents=True, exist_ok=True)
        return durably(self.new / name)

    def commit(self, written: Collection[str], earlier: Collection[str]) -> None:
        """Move in the `written` files and then the last one, in place of the `earlier` ones."""
        inside = self.folder.resolve()
        ours = [name for name in earlier if (inside / name).resolve().is_relative_to(inside)]
        leaving = [name for name in sorted({*ours, *written}) if (self.folder / name).is_file()]
        with durably(self.journal) as file:
            file.write(json.dumps([leaving, list(written)]).encode())
        self.old.mkdir()  # from now on there may be something to undo
        for name in leaving:
            _move(name, self.folder, self.old)
        for name in (*written, self.last):
            _move(name, self.new, self.folder)

    def tidy(self) -> None:
        """Undo a publication that was cut short, and remove what was aside. It can be repeated."""
        if self.old.exists():
            leaving, written = json.loads(self.journal.read_bytes())
            if (self.new / self.last).exists():
                for name in written:
                    if (self.folder / name).is_file() and not (self.new / name).exists():
                        _move(name, self.folder, self.new)
                for name in leaving:
                    if (self.old / name).exists():
                        _move(name, self.old, self.folder)
            for name in (*leaving, *written):
                with contextlib.suppress(OSError):  # only the empty ones go
                    for parent in Path(name).parents[:-1]:
                        (self.folder / parent).rmdir()
            shutil.rmtree(self.old)
        if self.aside.exists():
            shutil.rmtree(self.aside)


def _move(name: str, source: Path, target: Path) -> None:
    (target / name).parent.mkdir(parents=True, exist_ok=True)
    (source / name).replace(target / name)
