"""Turns a file, a bundled name or a mapping into a validated config and its strategies.

`plan` is the way in. It opens the config, applies *settings* (dotted keys with new values, as from
`--set`), runs the plug-ins, and validates the keys against the model of the config's kind of
experiment. Nothing is played here.
"""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Generic, NamedTuple

from unolab.configs import BUNDLED
from unolab.engine.errors import InputError, brief, unknown
from unolab.engine.values import normal, pick_name
from unolab.experiments.framework.config.document import (
    YAML_SUFFIX,
    Data,
    DataDict,
    Document,
    as_list,
    flattened,
    split_key,
    wholes_first,
)
from unolab.experiments.framework.config.model import Config
from unolab.experiments.framework.kinds import KINDS, SWEEP, experiment_of, kind_names
from unolab.experiments.framework.report.result import AnyConfig
from unolab.experiments.framework.storage.copies import Manifest
from unolab.experiments.framework.text import listed
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.catalog.trained import Copied, content_of
from unolab.strategies.framework.files import expanded

ConfigLike = str | os.PathLike[str] | Data
PathLike = str | os.PathLike[str]
Paths = PathLike | Sequence[PathLike]

log = logging.getLogger(__name__)


class Plan(NamedTuple, Generic[AnyConfig]):
    """A run that is ready to play: its config, and the catalog of its strategies."""

    config: AnyConfig
    catalog: Catalog


def plan(
    source: ConfigLike,
    settings: Data | None = None,
    plugins: Paths = (),
    data_files: Paths = (),
) -> Plan[Any]:
    """Load and validate a config, after `settings` have replaced some of its keys.

    `plugins` and `data_files` are added to those that the config lists.
    """
    document = open_config(source)
    for key, value in wholes_first(settings).items():
        document = document.changed(key, value, key)
        if isinstance(swept := document.data.get(SWEEP), dict):
            document.data[SWEEP] = _with_setting(swept, key, value)
    copied = _copied(document)
    with document.locating("plugins"):
        paths = _paths(document, "plugins", plugins)
        catalog = Catalog(paths, document.folder, copied)
    resolved = list(dict.fromkeys(str(path.resolve()) for path in paths))
    document.data |= {"plugins": resolved, "data_files": _data_files(document, data_files)}
    config = parse(document, catalog)
    if wanted := [file for file in catalog.wanted if str(file) not in resolved]:
        return plan(source, settings, as_paths(plugins) + wanted, data_files)
    return Plan(config, catalog)


def open_config(source: ConfigLike) -> Document:
    """Read the config that a user has named. A file of the user's comes before a bundled config.

    As with a bundled name, a file's suffix, case and separators need not be typed exactly.
    """
    if isinstance(source, Mapping):
        return Document.of(source)
    path = expanded(source)
    # Unlike the methods of Path, these functions do not fail on an overlong name.
    if os.path.exists(path) and not os.path.isdir(path):  # noqa: PTH110, PTH112
        return Document.read(path)
    files = path.parent.glob("*") if os.path.isdir(path.parent) else ()  # noqa: PTH112
    nearby = sorted(str(file) for file in files if YAML_SUFFIX.search(file.name))
    own = [file for file in nearby if _config_name(file) == _config_name(path)]
    bundled = next((name for name in BUNDLED if normal(name) == _config_name(source)), None)
    if len(own) > 1:
        raise InputError(f"{listed(own)} both fit {brief(str(source))}: give the whole file name")
    if own and bundled:
        log.info(f"Running your {own[0]}. The bundled config of that name is {BUNDLED[bundled]}")
    if own:
        return Document.read(Path(own[0]))
    if bundled:
        return open_bundled(bundled)
    if os.path.isdir(path):  # noqa: PTH112
        raise InputError(f"{path} is a folder; a config is a YAML file, such as {path}/config.yaml")
    raise unknown("config", str(source), [*BUNDLED, *nearby])


def open_bundled(name: str) -> Document:
    """Read a bundled config. Paths that settings add to it start in the working folder."""
    return replace(Document.read(BUNDLED[name]), folder=Path())


def parse(document: Document, catalog: Catalog) -> Config:
    """Validate a document against the model of its kind of experiment, or of a sweep."""
    data = dict(document.data)
    if data.pop(SWEEP, None):
        return experiment_of(SWEEP).config.from_document(document, catalog)
    typed = data.get("experiment")
    kind = typed or "tournament"
    with document.locating("experiment"):
        # Searching the installed packages is slow, and a sweep would do so for each of its runs.
        names = KINDS if str(kind) in KINDS else kind_names()
        data["experiment"] = pick_name("experiment", kind, names)
        config = experiment_of(data["experiment"]).config
    for key in data:
        if not typed and key not in config.model_fields:
            cause = unknown("key", key, config.model_fields)
            message = f"{cause} A config without `experiment:` is a tournament"
            raise document.locate(InputError(message, (key,)))
    return config.from_document(replace(document, data=data), catalog)


def restore(stored: Data) -> Config:
    """Return the config that a result folder stores. This runs no plug-in."""
    return experiment_of(stored["experiment"]).config.parse(stored, None)


def as_paths(given: Paths) -> list[Path]:
    """Return one path, or several, as a list with `~` expanded."""
    paths = [given] if isinstance(given, str | os.PathLike) else given
    return [expanded(path) for path in paths]


def _config_name(path: PathLike) -> str:
    """Return a config's path without its suffix, in one spelling."""
    return normal(YAML_SUFFIX.sub("", str(path)))


def _with_setting(sweep: Data, key: str, value: Any) -> DataDict:
    """Return a `sweep` under which a setting holds in every run.

    A sweep over the setting's own key is dropped. A sweep over a key that contains it, such as
    `rules` for `rules.hand_size`, would undo it, so each swept value gets the setting too.
    """
    rest, parts = {}, split_key(key)
    for swept, values in flattened(sweep).items():
        outer = split_key(swept)
        if parts[: len(outer)] != outer:
            rest[swept] = values
        elif parts != outer:
            # Each value is wrapped under its key, since a short form such as `official` is expanded
            # by that.
            head, dotted = outer[-1], ".".join(parts[len(outer) - 1 :])
            rest[swept] = [
                Document({head: each}).changed(dotted, value, key).data[head]
                for each in as_list(values)
            ]
    return rest


def _copied(document: Document) -> Copied | None:
    """Read the list of a result folder's copies, if the document is that folder's config.

    The key `copied_files` is made absolute, as `plugins` is.
    """
    with document.locating("copied_files"):
        if not (paths := _paths(document, "copied_files")):
            return None
        manifest, path = Manifest.read(paths[0]), paths[0].resolve()
    document.data["copied_files"] = str(path)
    return manifest.copied(path.parent.parent)


def _data_files(document: Document, more: Paths) -> list[str]:
    """Return the absolute paths of the data files to copy, and refuse any that cannot be copied."""
    with document.locating("data_files"):
        paths = _paths(document, "data_files", more)
        for path in paths:
            if not os.path.isfile(path):  # noqa: PTH113  (It survives overlong names.)
                raise InputError(f"{path} is not a file: list each file by its path")
            content_of(path)
    return list(dict.fromkeys(str(path.parent.resolve() / path.name) for path in paths))


def _paths(document: Document, key: str, more: Paths = ()) -> list[Path]:
    """Return the files that a key lists, which are relative to the config, and then some `more`."""
    paths = []
    for entry in as_list(document.data.get(key) or []):
        if not isinstance(entry, str | os.PathLike):
            raise InputError(f"expected the path of a file, not {brief(entry)}")
        path = document.folder / expanded(entry)
        from_windows = document.folder / str(entry).replace("\\", "/")
        paths.append(from_windows if os.path.exists(from_windows) else path)  # noqa: PTH110
    return paths + as_paths(more)
