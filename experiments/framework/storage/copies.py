"""Copies of the user's files in a result folder, so that its config runs wherever it is sent."""

import inspect
import logging
import os
import sys
import time
from collections.abc import Iterable, Iterator
from itertools import chain, count
from pathlib import Path, PurePosixPath

from unolab.experiments.framework.config.model import Config
from unolab.experiments.framework.storage.formats import jsonable
from unolab.experiments.framework.storage.manifest import FOLDER, MANIFEST, Manifest, sha256
from unolab.experiments.framework.text import listed
from unolab.strategies.framework.base import Strategy, parameters_of
from unolab.strategies.framework.catalog import trained
from unolab.strategies.framework.catalog.companions import companions
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.catalog.registry import ENTRIES, Entry
from unolab.strategies.framework.files import is_copy
from unolab.strategies.framework.introspection import is_built_in, is_library_file
from unolab.strategies.framework.source import reachable

MAX_BYTES = trained.MAX_BYTES  # of a file that a plug-in names

log = logging.getLogger(__name__)


class Copies:
    """Plug-ins are read before the play, since they may be edited while it lasts."""

    def __init__(self, config: Config, catalog: Catalog, folder: Path) -> None:
        self.folder, self.catalog = folder.resolve(), catalog
        self.manifest = Manifest()
        self.contents: dict[str, bytes] = {}  # all by their path in the folder
        self.sources: dict[str, Path] = {}
        self.left_out: list[str] = []
        self.earlier = _originals(config)
        self.plugins = self._take_plugins(list(map(Path, config.plugins)))
        self._take_trained()
        self._find_missing()

    def pointed_to_by(self, config: Config) -> Config:
        """The config as the folder keeps it."""
        return config.with_files(self.plugins, MANIFEST if self._has_any else None)

    def completed(self, config: Config) -> Config:
        """As `pointed_to_by`, once the play is over."""
        self._take_trained()  # an earlier run's baseline joins during play
        words, manifest = repr(config.document()), self.manifest
        manifest.trained = {
            typed: (name, copy)
            for typed, (name, copy) in manifest.trained.items()
            if typed == name or repr(typed) in words
        }
        for copy, content in self.contents.items():
            manifest.sha256[copy] = sha256(content)
            source = self.sources.get(copy)
            if way := source and self._way_to(self.earlier.get(source, source)):
                manifest.originals[copy] = way
        if self.left_out:
            log.warning(
                f"The result folder has no copy of {listed(self.left_out)}. "
                "Its config.yaml runs elsewhere only with all that it needs in plug-in files.",
                extra={"heading": "Note"},
            )
        return self.pointed_to_by(config)

    def files(self) -> Iterator[tuple[str, str | bytes]]:
        in_place = self.in_place
        yield from (each for each in self.contents.items() if each[0] not in in_place)
        if self._has_any:
            yield MANIFEST, self.manifest.model_dump_json(indent=2) + "\n"

    @property
    def in_place(self) -> set[str]:
        """The files that were played from this very folder."""
        return {copy for copy, source in self.sources.items() if source == self.folder / copy}

    @property
    def _has_any(self) -> bool:
        return bool(self.contents or self.manifest.missing)

    def _take_plugins(self, listed_files: list[Path]) -> list[str]:
        """Files that lay together stay together, and those of two folders stay apart."""
        needs = {file: companions(file) for file in listed_files if not _is_built_in(file)}
        for entry in self._users_entries():  # a module that a script has imported is one too
            file, known = _file_of(entry), chain(needs, *needs.values())
            if file and file.stem == entry.module and not _is_among(file, known):
                needs[file] = companions(file)
        for entry in self._users_entries():
            if (file := _file_of(entry)) in needs and _is_edited([file, *needs[file]], entry):
                del needs[file]
        roots = dict.fromkeys(file.parent for file in needs)
        homes = {
            root: PurePosixPath(root.relative_to(self.folder).as_posix())
            for root in roots
            if root.is_relative_to(self.folder)
        }
        files = list(chain(needs, *needs.values()))
        for root in (root for root in roots if root not in homes):
            names = {file.name.casefold() for file in files if file.parent == root}
            homes[root] = next(
                home
                for home in map(PurePosixPath, _numbered(FOLDER))
                if home not in homes.values() and all(f"{home}/{n}" != MANIFEST for n in names)
            )
        for plugin, others in needs.items():
            root = plugin.parent
            for file in (plugin, *others):
                if root.is_relative_to(self.folder) or not file.is_relative_to(self.folder):
                    self._take(str(homes[root] / file.relative_to(root).as_posix()), file)
        return [str(homes[file.parent] / file.name) for file in needs]

    def _take(self, copy: str, file: Path) -> None:
        try:
            if file.stat().st_size > MAX_BYTES:
                self.left_out.append(f"{file.name} (over {MAX_BYTES:,} bytes)")
            else:
                self.contents[copy], self.sources[copy] = file.read_bytes(), file
        except OSError as error:
            self.left_out.append(f"{file.name} ({error.strerror})")

    def _take_trained(self) -> None:
        """Files that were read, and networks that were passed in and have only a hash as a name."""
        for typed, file in self.catalog.files.items():
            self._keep(typed, file.name, file.content, file.path)
        for name, strategy in self.catalog.named.items():
            is_hashed = strategy._is_unlisted_ and not self.catalog.knows(name)
            if is_hashed and name not in self.manifest.trained:
                parameters = jsonable(parameters_of(strategy))
                text = trained.dump(self.catalog.class_name(name), parameters)
                self._keep(name, name, text.encode(), None)

    def _keep(self, typed: str, name: str, content: bytes, source: Path | None) -> None:
        kept = self.manifest.trained
        if name not in kept:
            spare = _numbered(f"{FOLDER}/trained/{PurePosixPath(name).stem}", trained.SUFFIX)
            taken = set(map(str.casefold, self.contents))  # as some systems see them
            copy = next(each for each in spare if each.casefold() not in taken)
            kept[name], self.contents[copy] = (name, copy), content
            self.sources |= {copy: source} if source else {}
        kept[typed] = kept[name]

    def _find_missing(self) -> None:
        copied = set(self.sources.values())
        for entry in self._users_entries():
            if not (file := _file_of(entry)) or not _is_among(file, copied):
                is_installed = _is_in_library(type(entry.strategy))
                self.manifest.missing.append(entry.name)
                self.left_out += [f"the strategy {entry.name}"] * (not is_installed)
            elif not is_built_in(kind := type(entry.strategy)):
                used = (unit.function for unit in reachable(kind))
                files = {_users_file(each.__module__) for each in used}
                outside = {each.name for each in files if each and not _is_among(each, copied)}
                self.left_out += sorted(outside - set(self.left_out))

    def _users_entries(self) -> list[Entry]:
        entries = {entry.name: entry for entry in map(self.catalog.entry, self.catalog.named)}
        return [entry for entry in entries.values() if not entry.built_in]

    def _way_to(self, original: Path) -> str | None:
        """None if it would spell out an absolute path, or leads into this folder."""
        if original.parts[:2] != self.folder.parts[:2] or original.is_relative_to(self.folder):
            return None
        return Path(os.path.relpath(original, self.folder)).as_posix()


def _numbered(stem: str, suffix: str = "") -> Iterator[str]:
    return (stem + f"-{number}" * (number > 1) + suffix for number in count(1))


def _originals(config: Config) -> dict[Path, Path]:
    """For a run from another run's copies: what each is a copy of."""
    if not config.copied_files:
        return {}
    folder, manifest = (
        Path(config.copied_files).parents[1],
        Manifest.read(Path(config.copied_files)),
    )
    return {folder / copy: (folder / way).resolve() for copy, way in manifest.originals.items()}


def _file_of(entry: Entry) -> Path | None:
    """That registered it, unless that is a script, which cannot be run for its strategies alone."""
    return None if entry.module == "__main__" else _users_file(entry.module)


def _users_file(module: str) -> Path | None:
    file = getattr(sys.modules.get(module), "__file__", None)
    is_users = file and not is_built_in(sys.modules[module]) and not is_library_file(file)
    return Path(str(file)).resolve() if is_users else None


def _is_in_library(kind: type[Strategy]) -> bool:
    file = getattr(sys.modules.get(kind.__module__), "__file__", "")
    return not is_built_in(kind) and is_library_file(str(file))


def _is_built_in(file: Path) -> bool:
    return any(
        file == Path(inspect.getfile(type(e.strategy))).resolve() for e in ENTRIES if e.built_in
    )


def _is_among(file: Path, others: Iterable[Path]) -> bool:
    return any(is_copy(file, other) for other in others)


def _is_edited(files: list[Path], entry: Entry) -> bool:
    """Since it was imported, so that what plays is no longer on the disk."""
    changes = (file.stat().st_mtime for file in files if file.suffix == ".py" and file.exists())
    return any(entry.since < change <= time.time() for change in changes)
