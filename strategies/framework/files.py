"""Writing files so that a failure loses nothing, and so that its message names the file."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from unolab.engine.errors import InputError


def write_whole(path: Path, content: bytes) -> None:
    """Write a file, or raise InputError. An earlier file stays until the new one is complete."""
    with blamed_on(path), replacing(path) as file:
        file.write(content)


@contextlib.contextmanager
def replacing(path: Path, draft: Path | None = None) -> Iterator[IO[bytes]]:
    """Open a new file, which takes the place of `path` once the block ends and it is on the disk.

    The content goes to a `draft`, which is then renamed. If the block fails, `path` stays as it
    was. By default the draft's name has the process id. A caller that is the only writer can give a
    fixed name, so that a draft left by a killed process is reused and does not pile up.
    """
    target = expanded(path).resolve()
    draft = draft or target.with_name(f".{target.name}.{os.getpid()}")
    draft.parent.mkdir(parents=True, exist_ok=True)
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextlib.contextmanager
def blamed_on(path: Path) -> Iterator[None]:
    """Turn an OSError in this block into an InputError that names the file."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


def is_copy(file: Path, other: Path) -> bool:
    """Return whether two paths are the same file, or have the same name and content."""
    with contextlib.suppress(OSError):
        is_alike = file.name == other.name and file.read_bytes() == other.read_bytes()
        return is_alike or file.samefile(other)
    return False


def expanded(path: str | os.PathLike[str]) -> Path:
    """Expand a leading `~`, but leave a name such as `~$club.xlsx`, which is nobody's home."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
