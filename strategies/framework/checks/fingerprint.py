"""A hash of any value, for the name of a strategy whose parameters cannot be typed.

Stored counts are filed under such names, so no hash may ever change. That is why `source_hash.py`,
which is free to improve, has a walk of its own.
"""

import ast
import contextlib
import functools
import hashlib
import importlib.util
from collections.abc import Iterable, Mapping
from dataclasses import fields
from enum import Enum
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.introspection import is_library_file
from unolab.strategies.framework.source import UNKNOWN, Unit, is_own

PLAIN = bool | int | float | str | bytes | None
# Where wrappers of the standard library, numpy and numba keep what they wrap.
INSIDE = ("__wrapped__", "__func__", "fget", "func", "pyfunc", "args", "keywords")
COMPILER_TYPES = ("numba.core.types", "llvmlite.ir")  # their pickles change as they are used
WRAPPERS = (MethodType, property, classmethod, functools.partial, functools.cached_property)


def digest_value(value: object) -> str:
    """A hash that is the same in every process."""
    return hashlib.sha256(repr(_Describer().describe(value)).encode()).hexdigest()[:16]


def state_of(strategy: Strategy) -> dict[str, Any]:
    """Its parameters, and whatever `__post_init__` has worked out."""
    names = [*(field.name for field in fields(strategy)), *vars(strategy)]
    return {
        name: getattr(strategy, name)
        for name in names
        if not isinstance(getattr(type(strategy), name, None), functools.cached_property)
    }


class _Describer:
    def __init__(self) -> None:
        self.kind = Strategy  # whose own code is followed
        self.seen: dict[int, object] = {}

    def describe(self, value: Any) -> object:
        if isinstance(value, Enum):
            return value.name, repr(value.value)
        if isinstance(value, PLAIN):
            return value
        if isinstance(value, tuple):
            return self.each(value)
        if value is UNKNOWN or id(value) in self.seen:
            return getattr(value, "__name__", None)
        self.seen[id(value)] = value
        if isinstance(value, Mapping | list):
            return self.each(value.items() if isinstance(value, Mapping) else value)
        if isinstance(value, set | frozenset):
            return sorted(map(repr, self.each(value)))
        if isinstance(value, CodeType):
            return value.co_code, value.co_names, self.each(value.co_consts)
        if str(type(value).__module__).startswith(COMPILER_TYPES):
            return str(value)
        if isinstance(value, ModuleType):
            return value.__name__
        if isinstance(value, type):
            return self.describe_class(value)
        if isinstance(value, FunctionType):
            return self.describe_function(value)
        return self.describe_object(value)

    def each(self, values: Iterable[Any]) -> list[object]:
        return list(map(self.describe, values))

    def describe_class(self, kind: type) -> object:
        if issubclass(kind, Strategy) and self.kind is Strategy:
            self.kind = kind
        if not is_own(kind, self.kind):
            return kind.__name__
        defaults = [field.name for field in fields(kind)] if issubclass(kind, Strategy) else []
        members = [
            (name, member)
            for name, member in sorted(vars(kind).items())
            if _is_written(name, member) and name not in defaults
        ]
        return kind.__name__, self.each(members), self.each(kind.__bases__)

    def describe_function(self, function: FunctionType) -> object:
        unit, code = Unit(self.kind, function), function.__code__
        if not is_own(function, self.kind):
            return function.__name__, self.describe(getattr(function, "__wrapped__", None))
        signature = (
            code.co_varnames[: code.co_argcount],
            function.__defaults__,
            function.__kwdefaults__,
        )
        if unit.tree is None:
            return self.each(
                [signature, code, *map(unit.look_up, code.co_names + code.co_freevars)]
            )
        body = unit.tree.body[1:] if ast.get_docstring(unit.tree) else unit.tree.body
        named = [value for node in unit.nodes() if (value := unit.resolve(node)) is not UNKNOWN]
        imported = [text for node in unit.nodes() for text in _own_imports(node)]
        return list(map(ast.unparse, body)), imported, self.each([signature, *named])

    def describe_object(self, value: Any) -> object:
        if isinstance(value, Strategy):
            return self.each([type(value), state_of(value)])
        if is_own(type(value), self.kind) and hasattr(value, "__dict__"):
            return self.each([type(value), vars(value)])
        if isinstance(value, WRAPPERS) or (callable(value) and hasattr(value, "__name__")):
            parts = [getattr(value, name, None) for name in ("__name__", *INSIDE)]
            return self.each([*parts, value.__self__] if isinstance(value, MethodType) else parts)
        import joblib

        try:
            return joblib.hash(value)
        except Exception:  # it cannot be pickled, so its type is all that we can tell
            return type(value).__name__


def _is_written(name: str, member: object) -> bool:
    """Whether a class's member comes from its source, and not from Python or from dataclasses."""
    if not (name.startswith("_") and name.endswith("_")) and name != "_abc_impl":
        return True
    return isinstance(member, FunctionType) and name in ("__post_init__", "__call__", "__getitem__")


def _own_imports(node: ast.AST) -> list[bytes]:
    """The user's modules that a statement imports, whole."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return []
    modules = (
        [node.module or ""] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]
    )
    texts = []
    for module in modules:
        with contextlib.suppress(ImportError, ValueError, OSError):
            spec = importlib.util.find_spec(module)
            if spec and spec.origin and not is_library_file(spec.origin):
                texts.append(Path(spec.origin).read_bytes())
    return texts
