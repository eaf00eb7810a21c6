"""A hash of what the user wrote for a strategy: its code, its helpers and their constants.

Comments stay out of it, and so does everything of unolab's, which a release is free to move or
rewrite. A changed hash means that stored counts are stale. An equal one proves nothing.
"""

import ast
import contextlib
import copyreg
import functools
import hashlib
import importlib.util
import inspect
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from enum import Enum
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

from unolab.engine.cards import Card
from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.checks.fingerprint import state_of
from unolab.strategies.framework.introspection import is_library_file, names_read
from unolab.strategies.framework.source import Unit, is_own

# Only hashes of one method can be compared. Raise its number whenever a hash would change.
METHOD = f"1, Python {sys.version_info.major}.{sys.version_info.minor}"

# Where wrappers of the standard library, numpy and numba keep what they wrap.
INSIDE = ("__wrapped__", "__func__", "__self__", "fget", "func", "pyfunc", "registry")
WRAPPERS = (property, classmethod, staticmethod, functools.cached_property)


def source_hashes(strategies: Mapping[str, Strategy]) -> dict[str, str]:
    """By name. They are the same in every process, wherever the files lie."""
    readers = {kind: _Reader(kind) for kind in set(map(type, strategies.values()))}
    return {
        name: f"{METHOD}:{readers[type(strategy)].hash(strategy)}"
        for name, strategy in strategies.items()
    }


def is_edited(before: str, now: str) -> bool:
    return before != now and before.partition(":")[0] == now.partition(":")[0]


class _Reader:
    def __init__(self, kind: type[Strategy]) -> None:
        self.kind = kind
        self.known: dict[int, tuple[object, str]] = {}  # holds each value, so its id stays its own

    def hash(self, value: Any) -> str:
        if id(value) not in self.known:
            self.known[id(value)] = value, "itself"
            try:
                text = repr(self.describe(value))
            except Exception:  # it does not show its contents, so only its play can tell
                text = "opaque"
            self.known[id(value)] = value, hashlib.sha256(text.encode()).hexdigest()[:16]
        return self.known[id(value)][1]

    def each(self, values: Iterable[Any]) -> list[str]:
        return list(map(self.hash, values))

    def describe(self, value: Any) -> object:
        kind = type(value)
        if (kind is str or isinstance(value, PurePath)) and os.path.isabs(value):  # noqa: PTH117
            return "a place on this machine"
        if kind in (bool, int, float, str, bytes, type(None)):
            return value
        if kind in (tuple, list):
            return self.each(value)
        if kind in (set, frozenset):
            return sorted(self.each(value))
        if kind in (dict, MappingProxyType):  # in any order, as one that is built from a set has
            return sorted(self.each(value.items()))
        if isinstance(value, Enum):
            return value.name, self.hash(kind)
        if isinstance(value, CodeType):
            return value.co_code, value.co_names, self.each(value.co_consts)
        if isinstance(value, ModuleType):
            return self.members(vars(value)) if self.is_users(value) else None
        if isinstance(value, type):
            return self.describe_class(value)
        if isinstance(value, FunctionType) and self.is_users(value):
            return self.describe_function(value)
        if isinstance(value, Strategy):
            return self.hash(kind), self.parameters(value)
        return self.describe_object(value)

    def describe_class(self, kind: type) -> object:
        if not self.is_users(kind):
            return None if _is_ours(kind) else kind.__name__
        members = dict(vars(kind))
        for field in fields(kind) if issubclass(kind, Strategy) else ():
            members.pop(field.name, None)  # the instance has the values that count
        if issubclass(kind, Enum):
            members |= {member.name: member.value for member in kind}
        bases = [base for base in kind.__bases__ if self.is_users(base)]
        return self.members(members), self.each(bases)

    def members(self, namespace: Mapping[str, Any]) -> list[str]:
        """Without what Python, dataclasses or unolab have put there."""

        def is_written(name: str, member: Any) -> bool:
            is_special = name.startswith("_") and name.endswith(("_", "_abc_impl"))
            if not isinstance(member, FunctionType):
                return not is_special
            inner = inspect.unwrap(member)
            if not isinstance(inner, FunctionType):
                return True
            is_generated = is_special and inner.__code__.co_filename == "<string>"
            return self.is_users(inner) and not is_generated

        return sorted(self.each(item for item in namespace.items() if is_written(*item)))

    def parameters(self, strategy: Strategy) -> list[str]:
        """Those of a built-in class count only where the user has given them another value."""
        state = state_of(strategy)
        built_in = next(
            k for k in type(strategy).__mro__ if issubclass(k, Strategy) and _is_ours(k)
        )
        settable = {field.name for field in fields(built_in) if field.init}
        for name, default in state_of(built_in()).items():
            if name not in settable or self.hash(state[name]) == self.hash(default):
                state.pop(name, None)
        return sorted(self.each(state.items()))

    def describe_function(self, function: FunctionType) -> object:
        code, tree = function.__code__, Unit(self.kind, function).tree
        body: object = self.hash(code)
        if tree:
            body = list(map(ast.unparse, tree.body[1:] if ast.get_docstring(tree) else tree.body))
        held = [cell.cell_contents for cell in function.__closure__ or ()]
        reached: dict[str, object] = {"": (function.__defaults__, function.__kwdefaults__, held)}
        for dotted in names_read(code):
            name, *attributes = dotted
            value = function.__globals__.get(name)
            if name == "globals":
                value = sys.modules.get(function.__module__)
            while attributes and isinstance(value, ModuleType) and self.is_users(value):
                value = getattr(value, attributes.pop(0), None)
            reached[".".join(dotted)] = value
        imported = [text for node in ast.walk(tree or ast.Pass()) for text in _imported(node)]
        return code.co_varnames[: code.co_argcount], body, imported, self.hash(reached)

    def describe_object(self, value: Any) -> object:
        kind = type(value)
        if isinstance(value, Card):
            return str(value)
        if value is os.environ or _is_ours(kind):
            return None
        is_named = callable(value) and hasattr(value, "__name__") and not self.is_users(kind)
        if is_named or isinstance(value, WRAPPERS):
            name = None if _is_ours(value) else getattr(value, "__name__", None)
            return name, self.each(getattr(value, part, None) for part in INSIDE)
        # As pickle sees it: how to make it, its state, its items and its pairs.
        reduce = copyreg.dispatch_table.get(kind, lambda value: value.__reduce_ex__(4))
        try:
            _, arguments, state, items, pairs = (*reduce(value), None, None, None)[:5]
        except TypeError:
            return self.hash(kind)
        if isinstance(state, dict):
            state = {
                name: held
                for name, held in state.items()
                if not isinstance(getattr(kind, str(name), None), functools.cached_property)
            }
        return self.each(
            [
                kind,
                arguments,
                state if state is not None else {},
                list(items or ()),
                dict(pairs or ()),
            ]
        )

    def is_users(self, value: Any) -> bool:
        if _is_ours(value):
            return False
        if isinstance(value, ModuleType):
            file = getattr(value, "__file__", None)
            is_beside = value.__name__.partition(".")[0] == self.kind.__module__.partition(".")[0]
            return is_beside or bool(file and not is_library_file(file))
        # A library's decorator gives its wrapper the user's module.
        is_wrapper = hasattr(value, "__wrapped__") and isinstance(value, FunctionType)
        if is_wrapper and is_library_file(value.__code__.co_filename):
            return False
        return is_own(value, self.kind)


def _is_ours(value: Any) -> bool:
    if isinstance(value, FunctionType):
        module = value.__globals__.get("__name__")
    else:
        module = getattr(value, "__name__" if isinstance(value, ModuleType) else "__module__", "")
    return str(module).partition(".")[0] == "unolab"


def _imported(node: ast.AST) -> Iterator[str]:
    """The user's modules that a statement imports, whole."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return
    is_from = isinstance(node, ast.ImportFrom)
    for module in [getattr(node, "module", "")] if is_from else [each.name for each in node.names]:
        if not module or module.partition(".")[0] == "unolab":
            continue
        with contextlib.suppress(ImportError, OSError, SyntaxError, ValueError):
            spec = importlib.util.find_spec(module)
            if spec and spec.origin and not is_library_file(spec.origin):
                yield ast.unparse(ast.parse(Path(spec.origin).read_bytes()))
