"""Copies of the user's files in a result folder, so that its config runs wherever it is sent.

A *plug-in* is a user's file of strategies, and its *helpers* are the user's modules that it
imports. A *trained file* is a strategy's parameters as JSON.

A folder gets the source of each plug-in and of the helpers beside or below it, and the trained
files that were played. Any other file may hold a secret, so it is copied only if the config's
`data_files` lists it. The copies lie in `plugins/`, as they lay around the plug-in, and a second
folder of plug-ins goes to `plugins-2/`. The *manifest*, `plugins/copies.json`, lists them all.
"""

import contextlib
import hashlib
import logging
import os
from collections.abc import Collection, Iterator
from itertools import chain, count
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from unolab.engine.errors import InputError
from unolab.experiments.framework.config.model import Config
from unolab.experiments.framework.storage.formats import jsonable
from unolab.experiments.framework.text import listed, read_text
from unolab.strategies.framework.base import parameters_of
from unolab.strategies.framework.catalog import trained
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.catalog.trained import Copied
from unolab.strategies.framework.files import is_copy
from unolab.strategies.framework.importing import outdated_modules
from unolab.strategies.framework.introspection import Owner, is_library_file, owner_of

FOLDER = "plugins"
MANIFEST = f"{FOLDER}/copies.json"
MAX_MANIFEST_BYTES = 5_000_000

log = logging.getLogger(__name__)


class Manifest(BaseModel):
    """What a result folder has copied, and from where. Every path starts from that folder."""

    model_config = ConfigDict(defer_build=True)

    unolab_copies_format: Literal[1] = 1
    sha256: dict[str, str] = {}  # the hash of each copy, as it was played
    originals: dict[str, str] = {}  # the path to the original of each copy
    # For each way in which a trained file was typed, this has its canonical name and its copy.
    trained: dict[str, tuple[str, str]] = {}
    missing: list[str] = []  # the strategies that no copy defines

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read a manifest from its file."""
        try:
            return cls.model_validate_json(read_text(path, MAX_MANIFEST_BYTES))
        except ValidationError:
            raise InputError(f"{path} is damaged, or from a newer unolab") from None

    def copied(self, folder: Path) -> Copied:
        """Return what a catalog needs to run the folder's config, and warn of changed originals."""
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
        files = {typed: (name, folder / copy) for typed, (name, copy) in self.trained.items()}
        return Copied(files, self.missing)


class Copies:
    """The copies that one run will put into its folder.

    They are taken before the play, from the bytes that were run, since a file may be edited while
    the play lasts.
    """

    def __init__(self, config: Config, catalog: Catalog, folder: Path) -> None:
        self.config, self.catalog, self.folder = config, catalog, folder.resolve()
        self.manifest = Manifest()
        # These two are keyed by the path of a copy within the result folder.
        self.contents: dict[str, bytes] = {}
        self.originals: dict[str, Path] = {}  # also of data that is named, but not listed
        self.lacking: list[str] = []  # the strategies and helpers that cannot be copied
        self.places = self._take_plugins()  # the folder's `plugins` and `data_files` keys
        self._take_trained()

    @property
    def kept_config(self) -> Config:
        """The config as the folder keeps it, with the paths of the copies."""
        has_any = self.contents or self.manifest.missing
        return self.config.with_files(self.places | {"copied_files": MANIFEST if has_any else None})

    def complete(self) -> dict[str, bytes]:
        """Fill in the manifest after the play, tell the user, and return the files to write."""
        self._take_trained()  # A strategy from an earlier run may have joined during play.
        self.manifest.sha256 = {
            copy: hashlib.sha256(content).hexdigest() for copy, content in self.contents.items()
        }
        earlier = _originals_of(self.config)
        for copy, file in self.originals.items():
            file = earlier.get(file, file)
            # If two paths share no top-level folder, a relative one gives away the absolute one.
            is_near = file.parts[:2] == self.folder.parts[:2]
            if copy in self.contents and is_near and not file.is_relative_to(self.folder):
                self.manifest.originals[copy] = Path(os.path.relpath(file, self.folder)).as_posix()
        in_place = self.in_place
        files = {copy: data for copy, data in self.contents.items() if copy not in in_place}
        self._tell(files)
        if self.kept_config.copied_files:
            files[MANIFEST] = f"{self.manifest.model_dump_json(indent=2)}\n".encode()
        return files

    @property
    def in_place(self) -> set[str]:
        """The files that are played from this very folder, and must stay as they are."""
        return {copy for copy, file in self.originals.items() if file == self.folder / copy}

    def changed(self) -> dict[Path, bytes]:
        """Return what the folder's last run read in each file that now holds something else.

        Where the copy itself has been edited or lost, that is unknown, and is given as empty.
        """
        changed = {}
        with contextlib.suppress(InputError):
            for copy, then in Manifest.read(self.folder / MANIFEST).sha256.items():
                if (file := self.originals.get(copy)) and _hash_of(file) != then:
                    is_whole = _hash_of(self.folder / copy) == then
                    changed[file] = (self.folder / copy).read_bytes() if is_whole else b""
        return changed

    def _take_plugins(self) -> dict[str, Any]:
        """Copy the plug-ins with their helpers and data, and return the config's paths to them.

        A *root* is a folder of the user's that files are taken from, and its *home* is where they
        go, such as `plugins/`. Each root has a home of its own. A helper outside its plug-in's root
        cannot be copied. A file inside the result folder is passed over, unless the plug-in itself
        is played from there.
        """
        files, listed_data = self.catalog.user_files, list(map(Path, self.config.data_files))
        modules = self._modules(listed_data)
        roots = [plugin.parent for plugin in modules]
        roots += [f.parent for f in listed_data if not any(map(f.is_relative_to, roots))]
        free = (home for home in map(self.folder.joinpath, _numbered(FOLDER)) if home not in roots)
        homes = {
            root: root if root.is_relative_to(self.folder) else next(free)
            for root in dict.fromkeys(roots)
        }

        def copy_of(file: Path, root: Path) -> str:
            return (homes[root] / file.relative_to(root)).relative_to(self.folder).as_posix()

        for plugin, needed in modules.items():
            root = plugin.parent
            for file in (*needed, *files.data_of(needed, root)):
                if not file.is_relative_to(root):
                    self.lacking.append(file.name)
                elif root.is_relative_to(self.folder) or not file.is_relative_to(self.folder):
                    self.originals[copy := copy_of(file, root)] = file
                    if file in needed or trained.is_trained_file(file):
                        self.contents[copy] = files.read(file)
        copies_of_data = {
            copy_of(file, root): file
            for file in listed_data
            for root in homes
            if file.is_relative_to(root)
        }
        for copy, file in copies_of_data.items():
            self.contents[copy], self.originals[copy] = files.read(file), file
        if MANIFEST in map(str.casefold, self.contents):
            raise InputError(f"a result folder keeps its own {MANIFEST}: rename your file")
        return {
            "plugins": [copy_of(plugin, plugin.parent) for plugin in modules],
            "data_files": list(copies_of_data),
        }

    def _modules(self, listed_data: list[Path]) -> dict[Path, list[Path]]:
        """Return each plug-in's modules, and note the strategies that no plug-in defines.

        A module that a script has imported becomes a plug-in of the folder if it registers one of
        the run's strategies, unless it has been edited since and so is not what plays.
        """
        catalog, files = self.catalog, self.catalog.user_files
        built_in = {entry.file for entry in catalog.entries if entry.built_in}
        modules = {
            f: files.modules_of(f) for f in map(Path, self.config.plugins) if f not in built_in
        }
        entries = {entry.name: entry for entry in map(catalog.entry, catalog.named)}
        for entry in entries.values():
            file = entry.file
            if entry.built_in or (file and any(is_copy(file, f) for f in chain(*modules.values()))):
                continue
            is_module = file and file.stem == entry.module.removeprefix("unolab.strategies.")
            if file and is_module and not is_library_file(str(file)):
                needed = files.modules_of(file)
                if not outdated_modules(needed, listed_data):
                    modules[file] = needed
                    continue
            self.manifest.missing.append(entry.name)
            if owner_of(type(entry.strategy)) is not Owner.LIBRARY:
                self.lacking.append(f"the strategy {entry.name}")
        return modules

    def _take_trained(self) -> None:
        """Copy the trained files that were read, and write one for each network from Python."""
        catalog, kept = self.catalog, self.manifest.trained
        config_text = repr(self.config.document())
        for typed, file in catalog.files.items():
            if file.name not in kept:
                self.originals[self._keep(file.name, file.content)] = file.path
            # A path that the stored config lacks could give away the user's home folder.
            if repr(typed) in config_text:
                kept[typed] = kept[file.name]
        for name, strategy in catalog.named.items():
            # A network has too many parameters to type, so its name is a hash and needs a file.
            if strategy._is_unlisted_ and not catalog.knows(name) and name not in kept:
                text = trained.dump(catalog.class_name(strategy), jsonable(parameters_of(strategy)))
                self._keep(name, text.encode())

    def _keep(self, name: str, content: bytes) -> str:
        """Give a trained strategy a copy of its own, and return the path of that."""
        spare = _numbered(f"{FOLDER}/trained/{Path(name).stem}", trained.SUFFIX)
        taken = set(map(str.casefold, self.contents))  # Some file systems ignore case.
        copy = next(each for each in spare if each.casefold() not in taken)
        self.manifest.trained[name], self.contents[copy] = (name, copy), content
        return copy

    def _tell(self, copied: Collection[str]) -> None:
        """Say what the folder holds of the user's, and what a co-author would lack."""
        held = sorted(self.in_place.difference(self.contents))
        elsewhere = self.originals.keys() - {*self.contents, *held}
        data = sorted(self.originals[copy].name for copy in elsewhere)
        sentences = []
        if copied:
            sentences.append(f"Copied into the result folder: {', '.join(copied)}.")
        if held:
            sentences.append(
                f"The result folder holds {', '.join(held)}, which `data_files` does not list. "
                "Delete what is private before you send it."
            )
        if data:
            sentences.append(
                f"A co-author would lack {', '.join(data)}: data is copied only if `data_files` "
                "or --data-file lists it."
            )
        if self.lacking:
            sentences.append(
                f"The result folder has no copy of {', '.join(dict.fromkeys(self.lacking))}. Its "
                "config.yaml runs elsewhere only with all that it needs in or beside its plug-ins."
            )
        if sentences:
            level = logging.WARNING if held or data or self.lacking else logging.INFO
            log.log(level, " ".join(sentences), extra={"heading": "Note"})


def warn_of_copies(folder: Path) -> None:
    """Warn if any of a folder's copies is no longer what was played."""
    try:
        hashes = Manifest.read(folder / MANIFEST).sha256
        changed = [copy for copy, then in hashes.items() if _hash_of(folder / copy) != then]
    except InputError:
        changed = [MANIFEST]
    if changed:
        log.warning(f"Lost or edited since the run in {folder}: {listed(changed)}.")


def _numbered(stem: str, suffix: str = "") -> Iterator[str]:
    """Yield a name, and then the same with -2, -3 and so on before its suffix."""
    yield stem + suffix
    yield from (f"{stem}-{number}{suffix}" for number in count(2))


def _originals_of(config: Config) -> dict[Path, Path]:
    """Return the original of each copy, for a config that runs another result folder's copies."""
    if not config.copied_files:
        return {}
    path = Path(config.copied_files)
    folder, originals = path.parents[1], Manifest.read(path).originals
    return {folder / copy: (folder / path).resolve() for copy, path in originals.items()}


def _hash_of(path: Path) -> str | None:
    """Return the SHA-256 of a file, or None if it cannot be read."""
    with contextlib.suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return None
