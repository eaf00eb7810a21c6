"""Reading and importing a user's files, so that what plays is what is hashed and copied.

A *plug-in* is a Python file that registers strategies, and its *helpers* are the user's modules
that it imports. Each run reads these files once, into a `UserFiles`. The plug-in is run from those
bytes, `identity.py` hashes them, and a result folder gets copies of them.

Python imports a module once in a process, but a notebook plays many runs with edits in between.
So `importing_for` sorts a plug-in's helpers into three kinds:

    private   The plug-in was the first to import it, from its own folder. It is forgotten before
              the next plug-in runs, and so is read afresh in every run.
    shared    The script has imported it too, and may have changed its variables on purpose. It is
              run again in place, and only if it or its data has been written since its import.
    namesake  The script has imported another file under its name. That one is hidden while the
              plug-in runs.
"""

import ast
import contextlib
import importlib.util
import logging
import os
import sys
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from importlib.machinery import PathFinder, SourceFileLoader
from itertools import chain, dropwhile
from pathlib import Path, PurePath
from types import CodeType, ModuleType
from typing import Any

from unolab.engine.errors import InputError
from unolab.strategies.framework.files import is_copy
from unolab.strategies.framework.introspection import Owner, home_of, is_library_file, owner_of
from unolab.strategies.framework.source import remember_source

PLUGIN_PREFIX = "unolab_plugin_"  # A plug-in runs as a module whose name starts with this.
NEVER_RUN = ("if __name__ == '__main__':", "if TYPE_CHECKING:", "if typing.TYPE_CHECKING:")

log = logging.getLogger(__name__)

imported_at: dict[str, float] = {}  # when each module was last imported or run again
_private: dict[str, ModuleType] = {}  # the helpers to forget before the next plug-in runs
_added: list[str] = []  # the folders that files which were loaded apart have put on `sys.path`
# This has the files of all plug-ins so far, with their helpers and data, and when each was written.
_needed: dict[Path, float] = {}


class UserFiles:
    """The user's Python files as one run sees them, and what their text says that they need.

    A `root` is the folder in which a plug-in's imports are looked for first.
    """

    def __init__(self, contents: Mapping[Path, bytes] = {}) -> None:
        self.contents = {file.resolve(): content for file, content in contents.items()}
        self.parse = cache(self._parse)

    def read(self, file: Path) -> bytes:
        """Return a file's bytes as they were when this run first asked for them."""
        if (file := file.resolve()) not in self.contents:
            self.contents[file] = file.read_bytes()
        return self.contents[file]

    def compile(self, file: Path) -> CodeType:
        """Compile a module, and keep its text for tracebacks and for the strategy compiler."""
        text = self._text(file)
        remember_source(str(file), text.splitlines(keepends=True))
        return compile(text, str(file), "exec", dont_inherit=True)

    def modules_of(self, plugin: Path, root: Path | None = None) -> list[Path]:
        """Return a plug-in's file, followed by those of its helpers and of theirs."""
        found = [plugin]
        for file in found:  # The list grows as it is read.
            for module in imported_files(self.parse(file), file, root or plugin.parent):
                if module not in found:
                    found.append(module)
        return found

    def data_of(self, modules: Collection[Path], root: Path) -> list[Path]:
        """Return the other files that these modules name in quotes, in the root or beside them."""
        found = set()
        for module in modules:
            names = {name for name in strings_in(self.parse(module)) if not PurePath(name).anchor}
            found |= files_named(names, {root, module.parent})
        return sorted(found.difference(modules))

    def _text(self, file: Path) -> str:
        """Decode a file as Python would, or as UTF-16, which Windows PowerShell writes."""
        raw = self.read(file)
        if raw.startswith((b"\xff\xfe", b"\xfe\xff")):
            raw = raw.decode("utf-16").encode()
        return importlib.util.decode_source(raw)

    def _parse(self, file: Path) -> list[ast.stmt]:
        """Return the statements that importing a file runs, or none if it cannot be imported.

        So of `if __name__ == "__main__":` and `if TYPE_CHECKING:`, only the `else` part is kept.
        """
        try:
            body = ast.parse(self._text(file)).body
        except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
            return []
        return [
            kept
            for node in body
            for kept in (
                node.orelse
                if isinstance(node, ast.If) and ast.unparse(node).startswith(NEVER_RUN)
                else [node]
            )
        ]


def files_named(strings: Iterable[str], folders: set[Path]) -> set[Path]:
    """Return the files that some strings name in these folders.

    One string may name a folder on the way, as in `here / "data" / "weights.npy"`.
    """
    names = {path for path in map(PurePath, strings) if path.name}
    folders = folders.union(filter(os.path.isdir, (a / b for a in folders for b in names)))
    files = filter(os.path.isfile, (a / b for a in folders for b in names))
    return {Path(os.path.normpath(file)) for file in files}


def nodes_in(statements: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Yield every node of some statements."""
    for statement in statements:
        yield from ast.walk(statement)


def strings_in(statements: Iterable[ast.AST]) -> set[str]:
    """Return the strings that some statements hold in quotes."""
    constants = (node.value for node in nodes_in(statements) if isinstance(node, ast.Constant))
    return {constant for constant in constants if isinstance(constant, str)}


def imported_files(statements: Iterable[ast.AST], importer: Path, root: Path) -> Iterator[Path]:
    """Yield the file of each of the user's modules that some statements import. Nothing is run."""
    for name in chain.from_iterable(map(imported_by, nodes_in(statements))):
        # Each dot before a relative name goes one folder up.
        level = len(name) - len(name.lstrip("."))
        parts = list(filter(str.isidentifier, name.split(".")))
        folders: Any = importer.parents[:level][-1:] if level else [root, *sys.path]
        for length in range(len(parts)):  # Its packages are imported too.
            file = _locate(parts[: length + 1], folders, is_relative=level > 0)
            if file and not is_library_file(str(file)):
                yield file


def imported_by(node: ast.AST) -> list[str]:
    """Return the dotted names that a statement or a call imports."""
    match node:
        case ast.Import(aliases):
            return [alias.name for alias in aliases]
        case ast.ImportFrom(package, aliases, level):
            prefix = "." * level + (f"{package}." if package else "")
            return [prefix + alias.name for alias in aliases]
        case ast.Call(called, [ast.Constant(str(name)), *_]):
            if ast.unparse(called).endswith(("import_module", "__import__")):
                return [name.lstrip(".")]
    return []


def _locate(parts: list[str], folders: Iterable[Path | str], is_relative: bool) -> Path | None:
    """Return the file of the module with this dotted name, unless a library holds the name."""
    imported = {} if is_relative else sys.modules
    module = imported.get(".".join(parts))
    if (holder := module or imported.get(parts[0])) and owner_of(holder) is not Owner.USER:
        return None
    # These are strings, since making a `Path` for each would take most of the time.
    stems = [os.path.join(folder, *parts) for folder in folders]  # noqa: PTH118
    files = [stem + end for stem in stems for end in ("/__init__.py", ".py")]
    # The first folder gave two candidates. What is already imported comes next, before the others.
    files.insert(2, str(file_of(module) or files[0]))
    return next((Path(file).absolute() for file in filter(os.path.isfile, files)), None)


def file_of(code: object) -> Path | None:
    """Return the source file of a module, class or function, unless it is in a script or cell."""
    module, file = home_of(code)
    is_module = module not in ("__main__", "__mp_main__") and file.endswith(".py")
    return Path(file).absolute() if is_module and Path(file).is_file() else None


@contextlib.contextmanager
def importing_for(
    plugin: Path, files: UserFiles, registrars: Collection[str], place: int = 0
) -> Iterator[None]:
    """Let a plug-in that runs in this block import its helpers as they now stand on the disk.

    `registrars` are the names of the modules that have registered a strategy. The plug-in's folder
    gets this `place` in `sys.path`.
    """
    while _private:
        _forget(*_private.popitem())
    root, helpers = plugin.parent, files.modules_of(plugin)[1:]
    with _hiding_namesakes(helpers, root, registrars), _searching(root, files, place):
        before, modules = set(sys.modules), files.modules_of(plugin)
        try:
            _run_again(outdated_modules(modules, files.data_of(modules, root)), files)
            yield
        finally:
            new = set(sys.modules) - before
            _private.update({name: sys.modules[name] for name in new if _is_beside(root, name)})
        modules = files.modules_of(plugin)  # The plug-in may have added to `sys.path`.
    _needed.update({file: written_at(file) for file in (*modules, *files.data_of(modules, root))})


@contextlib.contextmanager
def importing_apart(plugin: Path, files: UserFiles, registrars: Collection[str]) -> Iterator[None]:
    """Do as `importing_for` does, for a file that lies among those of strangers.

    Its folder is searched last, so that a neighbor such as `queue.py` hides no library. It does not
    see the folders that another such file has added to `sys.path`, and all its helpers are private.
    """
    sys.path[:] = usual = [folder for folder in sys.path if folder not in _added]
    before = set(sys.modules)
    with importing_for(plugin, files, registrars, len(usual)):
        yield
    _added.extend(folder for folder in sys.path if folder not in usual + _added)
    sys.path[:] = usual + _added
    for name in sys.modules.keys() - before:
        is_users = file_of(module := sys.modules[name]) and owner_of(module) is Owner.USER
        if is_users and not name.startswith(PLUGIN_PREFIX):
            _private[name] = module


def outdated_modules(sources: list[Path], data: list[Path]) -> dict[str, Path]:
    """Return the imported modules that may no longer match these files, by name.

    That is the first one whose file or data has been written since its import, and all those whose
    imports ended later, since they may hold its values. `sys.modules` has them in that order. A
    module counts also if it was imported from a copy of one of the `sources`.
    """
    imported = {
        name: file
        for name, module in list(sys.modules.items())
        if isinstance(module, ModuleType) and not name.startswith(PLUGIN_PREFIX)
        if owner_of(module) is Owner.USER and (file := file_of(module))
        if any(is_copy(file, other) for other in sources)
    }

    def is_current(name: str) -> bool:
        since = imported_at.get(name) or _process_start()
        return not any(since < written_at(file) <= time.time() for file in (imported[name], *data))

    return {name: imported[name] for name in dropwhile(is_current, imported)}


def written_at(file: Path) -> float:
    """Return when a file last changed, also if it was replaced by one with an older date."""
    try:
        return file.stat().st_mtime if sys.platform == "win32" else file.stat().st_ctime
    except OSError:
        return 0.0


def imports_state() -> int:
    """Return a number that changes with any file of a plug-in, which a worker may have imported."""
    return hash(frozenset(_needed.items()))


def taken_for(name: str, importer: Path) -> Path | None:
    """Return the wrong file that importing `name` would now give, if it would give one.

    A plug-in that imports a helper inside a method does so during play, when its folder is no
    longer searched first. A file of the same name elsewhere may then win.
    """
    top = name.partition(".")[0]
    if not top or importer not in _needed:
        return None
    with contextlib.suppress(ValueError):
        specs = importlib.util.find_spec(top), PathFinder.find_spec(top, [str(importer.parent)])
        found, meant = (spec and spec.has_location and spec.origin for spec in specs)
        if found and meant and not (is_library_file(found) or is_copy(Path(found), Path(meant))):
            return Path(found)
    return None


def _run_again(modules: dict[str, Path], files: UserFiles) -> None:
    """Run shared helpers again in place, so that the script sees the edit too."""
    if modules:
        note = f"After an edit, these modules are run again: {', '.join(modules)}."
        log.warning(note, extra={"heading": "Note"})
    for name, file in modules.items():
        started = time.time()
        exec(files.compile(file), vars(sys.modules[name]))
        imported_at[name] = started


@cache
def _process_start() -> float:
    """Return when this process began, which bounds the imports that came before unolab's."""
    import psutil

    start = psutil.Process().create_time()
    if sys.platform == "linux":  # There psutil counts from the boot, rounded down to a second.
        start += time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) - psutil.boot_time()
    return float(start) + 0.01  # It is rounded down to a tick of the clock, too.


@contextlib.contextmanager
def _hiding_namesakes(
    helpers: list[Path], root: Path, registrars: Collection[str]
) -> Iterator[None]:
    """Hide the modules of other folders that have the same names as helpers beside the plug-in."""
    packages = set()
    for helper in helpers:
        if not helper.is_relative_to(root):
            continue
        name = ".".join(helper.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
        if (other := file_of(sys.modules.get(name))) and not is_copy(other, helper):
            if name in registrars:  # Their strategies would take each other's place.
                raise InputError(
                    f"it needs {helper}, but this process has imported {other} under that "
                    "name: run it in a new one"
                )
            packages.add(name.partition(".")[0])

    names = [name for name in sys.modules if name.partition(".")[0] in packages]
    hidden = {name: sys.modules.pop(name) for name in names}
    times = {name: imported_at.get(name, 0.0) for name in names}
    try:
        yield
    finally:
        sys.modules.update(hidden)
        imported_at.update(times)


@contextlib.contextmanager
def _searching(root: Path, files: UserFiles, place: int) -> Iterator[None]:
    """Look for modules in the plug-in's folder too, and load the user's from `files`."""
    sys.path.insert(place, str(root))
    importlib.invalidate_caches()
    outer, _finder.files = _finder.files, files
    try:
        yield
    finally:
        _finder.files = outer
        sys.path.remove(str(root))
        if str(root) not in sys.path:  # The plug-in may import helpers inside its methods.
            sys.path.append(str(root))


class _Finder:
    """An import hook that notes when each module is imported, and otherwise leaves it to Python.

    While a plug-in runs, it also loads the user's modules from the run's bytes. Python's cached
    bytecode would hide an edit within the same second, and litter a result folder's copies.
    """

    files: UserFiles | None = None

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        imported_at[name] = time.time()
        if self.files is None or name.startswith("unolab."):
            return None
        spec: Any = PathFinder.find_spec(name, path, target)
        if not spec or type(spec.loader) is not SourceFileLoader or is_library_file(spec.origin):
            return None
        spec.loader = _Loader(name, spec.origin)
        return spec


class _Loader(SourceFileLoader):
    """Loads a module from the bytes of the run whose plug-in imports it."""

    def get_code(self, fullname: str) -> CodeType:
        return (_finder.files or UserFiles()).compile(Path(self.path))


sys.meta_path.insert(sys.meta_path.index(PathFinder), _finder := _Finder())


def _is_beside(root: Path, name: str) -> bool:
    """Return whether an imported module or package was found in this folder."""
    top, module = name.partition(".")[0], sys.modules[name]
    places = map(Path, [home_of(module)[1], *getattr(module, "__path__", ())])
    is_here = any(
        place.is_relative_to(root / top) or place == root / f"{top}.py" for place in places
    )
    return is_here and top != "unolab"


def _forget(name: str, module: ModuleType) -> None:
    """Undo an import, so that the next one reads the file again."""
    package, _, child = name.rpartition(".")
    if sys.modules.get(name) is module:
        del sys.modules[name]
        # `from package import child` would still find it as an attribute of its package.
        if package in sys.modules and package not in _private:
            vars(sys.modules[package]).pop(child, None)
