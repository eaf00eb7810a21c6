"""Packing strategies for other processes and machines, which may not have the user's files."""

import functools
import inspect
import io
import linecache
import marshal
import pickle
import sys
from collections.abc import Collection
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from unolab.strategies.framework.base import Strategy, StrategyError
from unolab.strategies.framework.introspection import is_library_file
from unolab.strategies.framework.source import CACHED, reachable, remember_source


def pack(payload: object, kinds: Collection[type[Strategy]]) -> bytes:
    """The user's modules go by value, and their source goes along for the compiler."""
    units = [unit for kind in kinds for unit in reachable(kind)]
    used = [
        *(base for kind in kinds for base in kind.__mro__),
        *(unit.function for unit in units),
        *(unit.resolve(node) for unit in units for node in unit.nodes()),
    ]
    modules = {module for module in map(inspect.getmodule, used) if module and _is_users(module)}
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        packer = _Packer(packed := io.BytesIO())
        packer.dump(payload)
        return pickle.dumps((packer.sources, packed.getvalue()))
    except Exception as error:
        raise StrategyError(
            f"a strategy cannot be sent to other processes ({error}): use --jobs 1"
        ) from error
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """cloudpickle would drop the name of a function's file, by which its source is found."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.sources: dict[str, list[str]] = {}

    def reducer_override(self, value: Any) -> Any:
        # A cached function would go by a name that only this process knows.
        if isinstance(value, CACHED) and (module := inspect.getmodule(value)) and _is_users(module):
            return _cached, (value.__wrapped__, value.cache_parameters())
        if not isinstance(value, CodeType):
            return super().reducer_override(value)
        if not is_library_file(file := value.co_filename):
            self.sources[file] = linecache.getlines(file)
        return marshal.loads, (marshal.dumps(value),)


def _cached(function: Any, options: dict[str, Any]) -> Any:
    return functools.lru_cache(**options)(function)


def _is_users(module: ModuleType) -> bool:
    """Modules that can no longer be imported go by value without being asked."""
    file = getattr(module, "__file__", None)
    if not file or sys.modules.get(module.__name__) is not module:
        return False
    return module.__name__.partition(".")[0] != "unolab" and not is_library_file(file)


def unpack(parcel: bytes) -> Any:
    sources, payload = pickle.loads(parcel)
    for filename, lines in sources.items():
        remember_source(filename, lines)
    return pickle.loads(payload)
