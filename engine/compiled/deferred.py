"""Imports that wait until they are used. Every command imports every built-in strategy."""

import importlib.util
import sys
from types import ModuleType


def deferred(name: str) -> ModuleType:
    """A module that runs, and so loads numba, only when something is first read from it."""
    if name not in sys.modules:
        spec = importlib.util.find_spec(name)
        if spec is None or spec.loader is None:
            raise ModuleNotFoundError(f"no module named {name!r}", name=name)
        spec.loader = importlib.util.LazyLoader(spec.loader)
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]
