"""Where strategies come from: this package's folder, installed packages, and plug-in files."""

import hashlib
import importlib
import pkgutil
import sys
import time
import traceback
from collections.abc import Iterable
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from types import FunctionType, ModuleType

import unolab.strategies
from unolab.engine.errors import InputError
from unolab.strategies.framework.base import Strategy, StrategyError
from unolab.strategies.framework.catalog.companions import companions
from unolab.strategies.framework.catalog.registry import ENTRIES, Entry, collecting, register
from unolab.strategies.framework.files import is_copy
from unolab.strategies.framework.importing import PLUGIN_PREFIX, importing_for
from unolab.strategies.framework.introspection import Owner, owner_of
from unolab.strategies.framework.plain_function import written_as
from unolab.strategies.framework.source import compile_file

ENTRY_POINT_GROUP = "unolab.strategies"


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


def load_plugins(paths: Iterable[Path]) -> tuple[list[Entry], list[Entry]]:
    """Run Python files afresh. Returns every entry that then holds, and those of these files."""
    started, plugged = time.time(), []
    files = {path.resolve(): path for path in paths}
    for file, entries in [(file, _load(path, file)) for file, path in files.items()]:
        # Where one plug-in has imported another, they must agree on its classes.
        imported = [e for e in ENTRIES if e.since >= started and e.file == file]
        plugged += imported if _names(imported) >= _names(entries) else entries
    versions = {(entry.name, entry.file and entry.file.name) for entry in plugged}
    others = [e for e in ENTRIES if e.built_in or (e.name, e.file and e.file.name) not in versions]
    return list({id(entry): entry for entry in (*others, *plugged)}.values()), plugged


def _load(path: Path, file: Path) -> list[Entry]:
    try:
        file.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read the plug-in {path}: {error.strerror}") from None
    if built_in := [entry for entry in ENTRIES if entry.built_in and entry.file == file]:
        return built_in
    module = ModuleType(PLUGIN_PREFIX + hashlib.sha256(str(file).encode()).hexdigest()[:8])
    module.__file__ = str(file)
    try:
        with importing_for(file, companions(file), {e.module: e.since for e in ENTRIES}):
            if known := [entry for entry in ENTRIES if _is_imported_from(entry, file)]:
                return known
            sys.modules[module.__name__] = module
            with collecting(module.__name__) as entries:
                exec(compile_file(file), vars(module))
    except (Exception, SystemExit) as error:
        raise _explain(error, str(file)) from error
    named = [value for value in vars(module).values() if isinstance(value, type | FunctionType)]
    imported = [
        e
        for e in ENTRIES
        if written_as(type(e.strategy)) in named and not e.origin.startswith("unolab.")
    ]
    if not entries and not imported:
        raise InputError(f"{path} registers no strategy: put @register above its class or function")
    return entries or imported


def _is_imported_from(entry: Entry, path: Path) -> bool:
    """A result folder's copy of a module that the script has imported is that module."""
    file = getattr(sys.modules.get(type(entry.strategy).__module__), "__file__", None)
    return bool(file and not entry.built_in and is_copy(Path(file), path))


def _names(entries: list[Entry]) -> set[str]:
    return {entry.name for entry in entries}


def _explain(error: BaseException, place: str) -> StrategyError:
    if isinstance(error, SyntaxError) and error.lineno:
        return StrategyError(f"{error.filename}, line {error.lineno}: syntax error: {error.msg}")
    for frame, line in traceback.walk_tb(error.__traceback__):
        if owner_of(frame) is Owner.USER:
            place = f"{frame.f_code.co_filename}, line {line}"
    cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return StrategyError(f"{place}: {cause}")
