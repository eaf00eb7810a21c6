"""Packing strategies for other processes and machines, which may not have the user's files.

The user's modules are pickled *by value*, with their code, and their text goes along, since the
compiler reads it. Libraries and built-in strategies are pickled by name, and must be installed
where they arrive.
"""

import functools
import inspect
import io
import linecache
import marshal
import pickle
import pkgutil
import sys
from types import CodeType
from typing import Any

import cloudpickle

from unolab.strategies.framework.base import StrategyError
from unolab.strategies.framework.identity import Values
from unolab.strategies.framework.introspection import Owner, owner_of
from unolab.strategies.framework.seeding import GLOBAL_GENERATORS
from unolab.strategies.framework.source import CACHED, remember_source


def pack(payload: object) -> bytes:
    """Pickle something that holds strategies, with all of the user's code that they reach."""
    values = Values()
    values.describe(payload)  # Only its side effect is wanted: `values.code` lists what was met.
    # A module that can no longer be imported goes by value without being asked to.
    modules = {
        module
        for module in map(inspect.getmodule, values.code)
        if module and sys.modules.get(module.__name__) is module
    }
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


def unpack(parcel: bytes) -> Any:
    """Return what `pack` was given, and let the compiler find its source."""
    sources, payload = pickle.loads(parcel)
    for filename, lines in sources.items():
        remember_source(filename, lines)
    return pickle.loads(payload)


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """Keeps the name of each function's file, which cloudpickle drops, and collects its text."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.sources: dict[str, list[str]] = {}

    def reducer_override(self, value: Any) -> Any:
        if name := GLOBAL_GENERATORS.get(id(value)):
            return pkgutil.resolve_name, (name,)
        # A cached function would be pickled by a name that only this process knows.
        if isinstance(value, CACHED) and owner_of(value.__wrapped__) is Owner.USER:
            return _cached, (value.__wrapped__, value.cache_parameters())
        if not isinstance(value, CodeType):
            return super().reducer_override(value)
        self.sources[value.co_filename] = linecache.getlines(value.co_filename)
        return marshal.loads, (marshal.dumps(value),)


def _cached(function: Any, options: dict[str, Any]) -> Any:
    return functools.lru_cache(**options)(function)
