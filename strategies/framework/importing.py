"""The modules that a plug-in imports. Like the plug-in, they play as they now stand on the disk.

Those that it is the first to import from its folder are dropped before the next plug-in runs. The
others are shared with the script, which may have changed them on purpose. They are run again in
place, and only after an edit.
"""

import contextlib
import importlib.util
import logging
import struct
import sys
import time
from collections.abc import Collection, Iterator, Mapping
from importlib.machinery import PathFinder, SourceFileLoader
from itertools import dropwhile
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from unolab.engine.errors import InputError
from unolab.strategies.framework.files import is_copy
from unolab.strategies.framework.introspection import is_library_file
from unolab.strategies.framework.source import compile_file

Stamp = tuple[int, ...]  # of a file: when it was written, and its size

PLUGIN_PREFIX = "unolab_plugin_"  # of the module that a plug-in runs as

log = logging.getLogger(__name__)

_dropped_next: dict[str, ModuleType] = {}
_far: dict[Path, set[str]] = {}  # for each plug-in, what it has imported from other folders
_seen: dict[Path, tuple[object, Stamp]] = {}  # with the spec of its module, which a reload renews


@contextlib.contextmanager
def importing_for(
    plugin: Path, companions: Collection[Path], registered: Mapping[str, float]
) -> Iterator[None]:
    """Like a script, a plug-in can import the modules beside it.

    `registered` tells, for the modules that have registered a strategy, when they did.
    """
    folder = plugin.parent
    while _dropped_next:
        _drop(*_dropped_next.popitem())
    beside = {_name_of(file, folder): file for file in companions if file.suffix == ".py"}
    itself = [name for name in registered if (file := _file_of(name)) and is_copy(file, plugin)]
    far = _far.setdefault(plugin, set())
    with _hiding_namesakes(beside, registered), _searching(folder):
        shared, before = {*beside, *itself, *far}, set(sys.modules)
        try:
            _run_again_if_edited(shared, companions, registered)
            yield
        finally:
            for name in set(sys.modules) - before:
                if _lies_in(folder, name):
                    _dropped_next[name] = sys.modules[name]
                elif _file_of(name):
                    far.add(name)
        _seen.update({file: (None, _stamp(file)) for file in companions})
        for name in (shared | far) - _dropped_next.keys():
            if file := _file_of(name):
                _seen[file] = sys.modules[name].__spec__, _stamp(file)


def imports_state() -> int:
    """It changes with any file that a plug-in needs, which a worker process may have imported."""
    return hash(frozenset((file, stamp) for file, (_, stamp) in _seen.items()))


def taken_for(name: str, importer: Path) -> Path | None:
    """The file that an import would now give, in place of the one beside a plug-in."""
    top = name.partition(".")[0]
    if not top or not any(plugin.parent == importer.parent for plugin in _far):
        return None
    with contextlib.suppress(ValueError):
        specs = importlib.util.find_spec(top), PathFinder.find_spec(top, [str(importer.parent)])
        found, meant = (spec and spec.has_location and spec.origin for spec in specs)
        if found and meant and not (is_library_file(found) or is_copy(Path(found), Path(meant))):
            return Path(found)
    return None


@contextlib.contextmanager
def _hiding_namesakes(beside: Mapping[str, Path], registered: Collection[str]) -> Iterator[None]:
    """Modules of other folders, which have the names of those beside the plug-in."""
    others = {n: file for n in beside if (file := _file_of(n)) and not is_copy(file, beside[n])}
    for name in others.keys() & registered:  # their strategies would take each other's place
        raise InputError(
            f"it needs {beside[name]}, but this process has imported {others[name]} under that "
            "name: run it in a new one"
        )
    tops = {name.partition(".")[0] for name in others}
    hidden = {n: sys.modules.pop(n) for n in list(sys.modules) if n.partition(".")[0] in tops}
    try:
        yield
    finally:
        for name in [n for n in sys.modules if n.partition(".")[0] in tops]:
            del sys.modules[name]
        sys.modules.update(hidden)


@contextlib.contextmanager
def _searching(folder: Path) -> Iterator[None]:
    sys.path.insert(0, str(folder))
    sys.meta_path.insert(sys.meta_path.index(PathFinder), finder := _Finder(folder))
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        sys.path.remove(str(folder))
        if str(folder) not in sys.path:  # for imports inside its methods
            sys.path.append(str(folder))


class _Finder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        spec: Any = PathFinder.find_spec(name, path, target)
        is_source = spec and type(spec.loader) is SourceFileLoader
        if is_source and _is_home(self.folder, name, spec.origin):
            spec.loader = _FromSource(name, spec.origin)
        return spec


class _FromSource(SourceFileLoader):
    """Bytecode would hide an edit within the same second, and litter a result folder's copies."""

    def get_code(self, fullname: str) -> CodeType:
        return compile_file(Path(self.path))


def _run_again_if_edited(
    names: Collection[str], companions: Collection[Path], registered: Mapping[str, float]
) -> None:
    """From the first that was edited on, since those imported after it may hold its values."""
    files = {name: file for name in list(sys.modules) if name in names and (file := _file_of(name))}
    data = [file for file in companions if file.suffix != ".py" and file in _seen]
    has_new_data = any(_seen[file][1] != _stamp(file) for file in data)

    def is_current(name: str) -> bool:
        may_read_data = files[name] in companions or name in registered
        is_edited = _is_edited(name, files[name], registered.get(name))
        return not (is_edited or (has_new_data and may_read_data))

    if stale := list(dropwhile(is_current, files)):
        note = f"After an edit, these modules are run again: {', '.join(stale)}."
        log.warning(note, extra={"heading": "Note"})
    for name in stale:
        exec(compile_file(files[name]), vars(sys.modules[name]))


def _is_edited(name: str, file: Path, registered_at: float | None) -> bool:
    """Since its module was imported."""
    module = sys.modules[name]
    if file in _seen and any(_seen[file][0] is spec for spec in (None, module.__spec__)):
        return _seen[file][1] != _stamp(file)
    with contextlib.suppress(OSError):
        if registered_at:
            return registered_at < file.stat().st_mtime <= time.time()
        return _has_other_bytecode(module, file)
    return False


def _has_other_bytecode(module: ModuleType, file: Path) -> bool:
    """Its head notes the source's time and size at the import."""
    if sys.dont_write_bytecode or not (module.__spec__ and module.__spec__.cached):
        return False
    head, now = Path(module.__spec__.cached).read_bytes()[4:16], file.stat()
    is_by_time = head[:4] == bytes(4)
    return is_by_time and head[4:] != struct.pack("<2I", int(now.st_mtime) % 2**32, now.st_size)


def _drop(name: str, module: ModuleType) -> None:
    package, _, child = name.rpartition(".")
    if sys.modules.get(name) is module:
        del sys.modules[name]
        if package in sys.modules and package not in _dropped_next:  # `from` would find it there
            vars(sys.modules[package]).pop(child, None)


def _file_of(name: str) -> Path | None:
    """Of a user's module that has been imported, and may be run again."""
    if name.partition(".")[0] in ("__main__", "unolab") or name.startswith(PLUGIN_PREFIX):
        return None
    file = str(getattr(sys.modules.get(name), "__file__", ""))
    is_users = file.endswith(".py") and not is_library_file(file) and "dist-packages" not in file
    return Path(file).resolve() if is_users and Path(file).is_file() else None


def _lies_in(folder: Path, name: str) -> bool:
    if name.startswith("unolab."):
        return False
    spec = getattr(sys.modules[name], "__spec__", None)
    places = [spec.origin] if spec and spec.origin else spec and spec.submodule_search_locations
    return any(_is_home(folder, name, place) for place in places or ())


def _is_home(folder: Path, name: str, place: str) -> bool:
    """Whether the search for a module would find this place in the folder itself."""
    top = name.partition(".")[0]
    return top != "unolab" and folder / top in (Path(place).with_suffix(""), *Path(place).parents)


def _name_of(file: Path, folder: Path) -> str:
    return ".".join(file.relative_to(folder).with_suffix("").parts).removesuffix(".__init__")


def _stamp(file: Path) -> Stamp:
    with contextlib.suppress(OSError):
        return file.stat().st_mtime_ns, file.stat().st_size
    return ()
