"""Files are written so that a failure loses nothing, and says which file it was."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from unolab.engine.errors import InputError


def write_whole(path: Path, content: bytes, draft: Path | None = None) -> None:
    """An earlier file stays until the new one is complete.

    A sole writer can name the `draft`. If a kill leaves that behind, the next write takes it over.
    """
    with blamed_on(path):
        target = path.expanduser().resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = draft or target.with_name(f".{target.name}.{os.getpid()}")
        try:
            with durably(partial) as file:
                file.write(content)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


@contextlib.contextmanager
def durably(path: Path) -> Iterator[IO[bytes]]:
    """A new file that is on the disk when the block ends, or else has raised."""
    with path.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


@contextlib.contextmanager
def blamed_on(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


def is_copy(file: Path, other: Path) -> bool:
    """Or the very same file."""
    with contextlib.suppress(OSError):
        is_alike = file.name == other.name and file.read_bytes() == other.read_bytes()
        return is_alike or file.samefile(other)
    return False
