"""Trained files: a strategy stored as JSON, with the name of its class and its parameters.

Training writes such a file, and its path is accepted wherever a strategy's name is.
"""

import contextlib
import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from unolab.engine.errors import InputError
from unolab.strategies.framework.files import expanded, write_whole

SUFFIX = ".json"
FORMAT = 1
MAX_BYTES = 30_000_000
MAX_PLAYED_BYTES = 2_000_000_000  # A file that a run names may be the solution of a large game.


class File(NamedTuple):
    """A trained file as a run has read it."""

    name: str  # the canonical name of its strategy
    path: Path
    content: bytes


class Copied(NamedTuple):
    """What a result folder has in place of the files and strategies that its config names."""

    files: Mapping[str, tuple[str, Path]] = {}  # the name and the copy, by what is typed
    missing: Collection[str] = ()  # the user's strategies that no copy defines


def is_named(text: str) -> bool:
    """Return whether this text names a trained file, and not a registered strategy."""
    return text.lower().endswith(SUFFIX)


def is_trained_file(path: Path) -> bool:
    """Return whether a file holds a trained strategy, whatever uses it."""
    with contextlib.suppress(InputError):
        return is_named(path.name) and bool(read(path))
    return False


def locate(typed: str, folder: Path) -> tuple[str, Path]:
    """Return a file's canonical name and its path. Look in `folder`, then in the working folder.

    The name is its path from the working folder, or its absolute path if it lies outside that.
    """
    path = folder / typed if (folder / typed).exists() else expanded(typed)
    whole = path.resolve()
    inside = whole.is_relative_to(Path.cwd())
    return (whole.relative_to(Path.cwd()) if inside else whole).as_posix(), path


def dump(strategy: str, parameters: Mapping[str, object]) -> str:
    """Return the text of a trained file, with a line for each parameter however long it is."""
    # The closing brace is cut off, so that the parameters can follow.
    head = json.dumps({"unolab_strategy_format": FORMAT, "strategy": strategy})[:-1]
    lines = ",\n".join(f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in parameters.items())
    return f'{head}, "parameters": {{\n{lines}\n}}}}\n'


def write(path: Path, strategy: str, parameters: Mapping[str, object]) -> None:
    """Write a trained file for the class with this name."""
    if path.suffix.lower() != SUFFIX:
        raise InputError(f"the name of a strategy file must end in {SUFFIX}, unlike {path}")
    write_whole(path, dump(strategy, parameters).encode())


def read(path: Path) -> tuple[str, dict[str, Any]]:
    """Return the name of the class and the parameters that a trained file holds."""
    return parse(content_of(path), path)


def content_of(path: Path, limit: int = MAX_BYTES) -> bytes:
    """Return a file's bytes, and refuse one that is unreadable or too large to copy."""
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path} is larger than the limit of {limit:,} bytes")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def parse(content: bytes, path: Path) -> tuple[str, dict[str, Any]]:
    """Return the name of the class and the parameters from a file's bytes. Errors name `path`."""
    try:
        stored = json.loads(content)
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None
    match stored:
        case {"unolab_strategy_format": int(version)} if version > FORMAT:
            raise InputError(f"{path} has format {version}, from a newer unolab: upgrade to use it")
        case {"unolab_strategy_format": int(), "strategy": str(name), "parameters": dict(values)}:
            return name, values
    raise InputError(f"{path} is not a strategy file, such as `experiment: train` writes")
