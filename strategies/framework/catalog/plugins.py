"""Where strategies come from: this package's folder, installed packages, and plug-in files."""

import contextlib
import hashlib
import importlib
import pkgutil
import sys
import traceback
from collections.abc import Iterator
from functools import cache
from importlib.metadata import entry_points
from importlib.util import decode_source
from pathlib import Path
from types import FunctionType, ModuleType

import unolab.strategies
from unolab.engine.errors import InputError
from unolab.strategies.framework.base import Strategy, StrategyError
from unolab.strategies.framework.catalog.registry import ENTRIES, Entry, collecting, register
from unolab.strategies.framework.plain_function import written_as
from unolab.strategies.framework.source import is_library_file, remember_source

ENTRY_POINT_GROUP = "unolab.strategies"

_imported_by_plugins: set[str] = set()


@cache
def load_installed() -> None:
    """Import every built-in strategy, and every installed package's entry point."""
    for module in pkgutil.iter_modules(unolab.strategies.__path__, "unolab.strategies."):
        try:
            importlib.import_module(module.name)
        except Exception as error:
            raise _explain(error, module.name) from error
    for point in entry_points(group=ENTRY_POINT_GROUP):
        try:
            loaded = point.load()
            is_class = isinstance(loaded, type) and issubclass(loaded, Strategy)
            is_new = all(written_as(type(entry.strategy)) is not loaded for entry in ENTRIES)
            if (is_class or isinstance(loaded, FunctionType)) and is_new:
                register(loaded, name=point.name)
        except Exception as error:
            raise _explain(error, f"the entry point {point.name} = {point.value}") from error


def load_plugin(path: Path) -> list[Entry]:
    """Run a Python file afresh, and return what it registers."""
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read the plug-in {path}: {error.strerror}") from None
    filename = str(path.resolve())
    if installed := [entry for entry in ENTRIES if _is_loaded_from(entry, Path(filename))]:
        return installed  # a built-in or imported file, whose strategies are known already
    module = ModuleType(f"unolab_plugin_{hashlib.sha256(filename.encode()).hexdigest()[:8]}")
    module.__file__ = filename
    sys.modules[module.__name__] = module
    try:
        source = source_of(raw)
        remember_source(filename, source.splitlines(keepends=True))
        with _importing_from(Path(filename).parent), collecting(module.__name__) as entries:
            exec(compile(source, filename, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise _explain(error, filename) from error
    named = [value for value in vars(module).values() if isinstance(value, type | FunctionType)]
    imported = [
        e
        for e in ENTRIES
        if written_as(type(e.strategy)) in named and not e.origin.startswith("unolab.")
    ]
    if not entries and not imported:
        raise InputError(f"{path} registers no strategy: put @register above its class or function")
    return entries or imported


def source_of(raw: bytes) -> str:
    is_utf16 = raw.startswith((b"\xff\xfe", b"\xfe\xff"))
    return raw.decode("utf-16").replace("\r\n", "\n") if is_utf16 else decode_source(raw)


def is_copy(file: Path, other: Path) -> bool:
    """Or the very same file."""
    with contextlib.suppress(OSError):
        return file.name == other.name and file.read_bytes() == other.read_bytes()
    return False


@contextlib.contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Like a script, a plug-in can import the modules beside it. They are read afresh too."""
    while _imported_by_plugins:
        sys.modules.pop(_imported_by_plugins.pop(), None)
    before = set(sys.modules)
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        if str(folder) not in sys.path:  # for imports inside its methods
            sys.path.append(str(folder))
        for name in set(sys.modules) - before:
            file = getattr(sys.modules[name], "__file__", None)
            if (
                file
                and not name.startswith("unolab.")
                and (folder / name.partition(".")[0])
                in (Path(file).with_suffix(""), *Path(file).parents)
            ):
                _imported_by_plugins.add(name)


def _is_loaded_from(entry: Entry, path: Path) -> bool:
    """A result folder's copy of a module that the script has imported is that module."""
    module = type(entry.strategy).__module__
    if not (file := getattr(sys.modules.get(module), "__file__", None)):
        return False
    is_scripts = not entry.built_in and module not in _imported_by_plugins
    return Path(file).resolve() == path or (is_scripts and is_copy(Path(file), path))


def _explain(error: BaseException, place: str) -> StrategyError:
    if isinstance(error, SyntaxError) and error.lineno:
        return StrategyError(f"{error.filename}, line {error.lineno}: syntax error: {error.msg}")
    for frame in traceback.extract_tb(error.__traceback__):
        if not is_library_file(frame.filename):
            place = f"{frame.filename}, line {frame.lineno}"
    cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return StrategyError(f"{place}: {cause}")
