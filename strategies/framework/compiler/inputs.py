"""All that the translation of a class can read, so that an unchanged one is not translated again.

This follows every name from the class on. Whatever is not plain data or plain code, such as `open`
or `os.environ`, may hide something. The class is then translated in every run.
"""

import builtins
import collections
import dis
import hashlib
import inspect
import operator
import sys
from collections.abc import Iterable
from dataclasses import fields
from enum import EnumType
from functools import cached_property
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from unolab.engine.cards import Card
from unolab.engine.compiled.cache import digest
from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.compiler.library.replacing import REPLACEMENTS
from unolab.strategies.framework.compiler.parameters import Layout
from unolab.strategies.framework.compiler.translation.builtins import BUILTINS, FOLDED
from unolab.strategies.framework.introspection import is_built_in, names_read, with_nested
from unolab.strategies.framework.source import CACHED, find_definition

SPELLED = (type(None), bool, int, float, str, bytes, range, type(...))
COLLECTIONS = (tuple, list, set, frozenset)
MAPPINGS = (dict, collections.Counter)
# What Python keeps in a class, and only a name with two underscores could read.
BOOKKEEPING = {"__annotations__", "__dataclass_fields__", "__dataclass_params__", "__dict__"}
BOOKKEEPING |= {"__doc__", "__firstlineno__", "__module__", "__orig_bases__", "__weakref__"}
BOOKKEEPING |= {"__objclass__", "__post_init__"}
GENERATORS = ("collections", "dataclasses", "enum", "reprlib")  # of methods
TUPLE_FIELD = type(vars(Card)["rank"])
VARIADIC = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS


class _Opaque(Exception):
    pass


def key_of(layout: Layout) -> str | None:
    """Equal only for layouts that have the same translation. None if that cannot be told."""
    held = [
        (name, int(how.item.kind), how.item.enum, how.item.numpy, how.length, how.bounds)
        for name, how in layout.held.items()
    ]
    try:
        return digest(np.__version__, _Reader().describe([layout.kind, held, layout.constants]))
    except Exception:  # users' objects may raise anything
        return None


class _Reader:
    def __init__(self) -> None:
        self.seen: dict[int, tuple[int, object]] = {}  # holds each value, so its id stays its own

    def each(self, values: Iterable[Any]) -> list[object]:
        return list(map(self.describe, values))

    def describe(self, value: Any) -> object:
        kind = type(value)
        if kind in SPELLED:
            return value
        if id(value) in self.seen:  # `is` can tell
            return "again", self.seen[id(value)][0]
        self.seen[id(value)] = len(self.seen), value
        if kind in COLLECTIONS or kind in MAPPINGS:
            return kind, self.each(value.items() if kind in MAPPINGS else value)
        if (kind is np.ndarray or isinstance(value, np.generic)) and not value.dtype.hasobject:
            return kind, value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
        if callable(value) and _is_fixed(value):
            name = getattr(value, "__module__", None), value.__qualname__
            return "fixed", name, self.each(_patchable(value))
        if kind is CodeType:
            return _instructions(value), self.each(value.co_consts)
        if kind is FunctionType:
            return self.describe_function(value)
        if kind is CACHED:
            return self.describe_cached(value)
        if kind in (type, EnumType):
            return self.describe_class(value)
        if kind in (staticmethod, classmethod, property):
            return kind, self.describe(value.fget if kind is property else value.__func__)
        if kind in (operator.attrgetter, operator.itemgetter):
            return kind, self.each(value.__reduce__()[1])
        return self.describe_object(value)

    def describe_function(self, function: FunctionType) -> object:
        code = function.__code__
        for each in with_nested(code):
            special = {name for name in each.co_names if name.startswith("__")} - {"__class__"}
            if special or dis.opmap["IMPORT_NAME"] in each.co_code[::2]:
                raise _Opaque
        held = [cell.cell_contents for cell in function.__closure__ or ()]
        named = [_look_up(function, dotted) for dotted in names_read(code)]
        parts = code, function.__defaults__, function.__kwdefaults__, vars(function), held, named
        return "function", find_definition(function) is not None, self.each(parts)

    def describe_cached(self, function: Any) -> object:
        """Called with no arguments, it is a constant, wherever it gets that from."""
        code = function.__wrapped__.__code__
        if function.__wrapped__.__defaults__ or code.co_kwonlyargcount or code.co_flags & VARIADIC:
            raise _Opaque
        attributes = {k: v for k, v in vars(function).items() if k[0] != "_"}
        del attributes["cache_parameters"]
        found = function.__wrapped__ if code.co_argcount else function()
        return "cached", code.co_argcount, self.each([found, attributes])

    def describe_class(self, kind: type) -> object:
        if kind.__module__.partition(".")[0] in {"numpy", *sys.stdlib_module_names} - {"__main__"}:
            raise _Opaque
        members = [
            (name, _written(name, member))
            for name, member in _attributes(kind).items()
            # A strategy's own have been worked out, and are among its parameters.
            if not (issubclass(kind, Strategy) and type(member) is cached_property)
        ]
        return "class", kind.__name__, self.each(members), self.each(kind.__bases__)

    def describe_object(self, value: Any) -> object:
        """Of a class that can be described itself."""
        kind = type(value)
        if isinstance(value, Strategy) or (_is_fixed(kind) and not _is_ours(kind)):
            raise _Opaque
        native = [base for base in kind.__mro__[:-1] if base.__module__ == "builtins"]
        if not set(native) <= {tuple, int, str}:
            raise _Opaque
        contents = [base.__getnewargs__(value) for base in native]  # type: ignore[attr-defined]
        slots = [
            getattr(value, name)
            for base in kind.__mro__
            for name, member in vars(base).items()
            if inspect.ismemberdescriptor(member)
        ]
        return "object", self.each([kind, contents, slots, _attributes(value)])


def _is_fixed(function: Any) -> bool:
    """Whether a function or class changes only with unolab or Python, and reads nothing else."""
    if "<" in getattr(function, "__qualname__", "<") or inspect.ismethod(function):
        return False
    if isinstance(function, type) and function.__module__ in ("builtins", "enum"):
        return True
    return _is_ours(function) or any(function in each for each in (FOLDED, BUILTINS, REPLACEMENTS))


def _is_ours(function: Any) -> bool:
    # A decorator copies `__module__`, but not the globals.
    module = getattr(function, "__globals__", {}).get("__name__") or function.__module__ or ""
    return is_built_in(function) and module.startswith(("unolab.engine.", "unolab.strategies."))


def _patchable(ours: Any) -> list[object]:
    """The functions and constants that one of our strategies reaches. A user may replace them."""
    found: list[object] = []
    if isinstance(ours, type) and issubclass(ours, Strategy):
        parameters = {field.name for field in fields(ours)}  # the instance has those that count
        members = (item for base in ours.__mro__ for item in vars(base).items())
        found = [each for name, each in members if name[:2] != "__" and name not in parameters]
    elif type(ours) is FunctionType and not ours.__module__.startswith(
        ("unolab.engine.", "unolab.strategies.framework.")
    ):
        found = [_look_up(ours, dotted) for dotted in names_read(ours.__code__)]
    return [each for each in found if type(each) in (*SPELLED, tuple, FunctionType)]


def _attributes(value: Any) -> dict[str, Any]:
    found = getattr(value, "__dict__", {})
    return {name: held for name, held in found.items() if name not in BOOKKEEPING}


def _written(name: str, member: Any) -> object:
    """A class's member. What Python has made for the class follows from the others."""
    if inspect.ismemberdescriptor(member) or type(member) is TUPLE_FIELD:
        return "field"
    inner = getattr(member, "__func__", member)
    if name.startswith("_") and isinstance(inner, FunctionType):
        is_made = name.startswith("__") and inner.__code__.co_filename == "<string>"
        return inner.__code__ if is_made or inner.__globals__["__name__"] in GENERATORS else member
    owner = getattr(inner, "__objclass__", getattr(inner, "__self__", None))
    is_native = isinstance(owner, type) and owner.__module__ == "builtins"
    return inner.__qualname__ if is_native else member


def _look_up(function: FunctionType, dotted: list[str]) -> object:
    """A module is opaque, unless the code says on the spot what it takes from it."""
    name, *attributes = dotted
    value = function.__globals__[name] if name in function.__globals__ else vars(builtins)[name]
    while attributes and isinstance(value, ModuleType):
        value = getattr(value, attributes.pop(0))
    return value


def _instructions(code: CodeType) -> object:
    arguments = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags
    names = code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
    return code.co_code, code.co_exceptiontable, arguments, names
