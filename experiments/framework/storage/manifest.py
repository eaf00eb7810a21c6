"""`plugins/copies.json`: what a result folder has copied of the user's files, and from where."""

import contextlib
import hashlib
import logging
import os
import re
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from unolab.engine.errors import InputError
from unolab.experiments.framework.text import listed, read_text
from unolab.strategies.framework.catalog.trained import Copied

FOLDER = "plugins"
MANIFEST = f"{FOLDER}/copies.json"
MAX_BYTES = 5_000_000

log = logging.getLogger(__name__)


class Manifest(BaseModel):
    """Every path starts from the result folder."""

    model_config = ConfigDict(defer_build=True)

    unolab_copies_format: Literal[1] = 1
    sha256: dict[str, str] = {}  # of each copy, as it was played
    originals: dict[str, str] = {}
    # For a trained strategy as the config has it: its canonical name, and its copy.
    trained: dict[str, tuple[str, str]] = {}
    missing: list[str] = []  # the strategies that no copy defines

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(read_text(path, MAX_BYTES))
        except ValidationError:
            raise InputError(f"{path} is damaged, or from a newer unolab") from None

    def copied(self, folder: Path) -> Copied:
        files = {typed: (name, folder / copy) for typed, (name, copy) in self.trained.items()}
        return Copied(files, self.missing)

    def warn_of_originals(self, folder: Path) -> None:
        """For a run from the copies, by someone who may think that it plays the originals."""
        edited = [
            os.path.normpath(folder / original)
            for copy, original in self.originals.items()
            if _hash_of(folder / original) not in (None, self.sha256.get(copy))
        ]
        if edited:
            log.warning(
                f"{listed(edited)} has changed since {folder} took a copy, and this run plays the "
                "copy. To play the change, run your own config."
            )


def is_copied(name: str) -> bool:
    """Of a file of a result folder. The store cannot make these again."""
    return bool(re.match(rf"{FOLDER}(-\d+)?/", name))


def warn_of_copies(folder: Path) -> None:
    try:
        hashes = Manifest.read(folder / MANIFEST).sha256
        changed = [copy for copy, then in hashes.items() if _hash_of(folder / copy) != then]
    except InputError:
        changed = [MANIFEST]
    if changed:
        log.warning(f"Lost or edited since the run in {folder}: {listed(changed)}.")


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _hash_of(path: Path) -> str | None:
    with contextlib.suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return None
