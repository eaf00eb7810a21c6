"""Following a strategy to all the code and data that it can use in play.

`parts_of` is the one rule for what a piece of code leads to: a class to its members, a function to
the variables that it reads, and a wrapper to what it wraps. It looks at live objects and bytecode,
so it needs no source. Only a strategy's *own* code is opened, and never that of a library. That is
the user's code, and that of an installed package which supplies the strategy.

`identity.py` follows every part, to hash it. `reach` follows only the attributes that some function
names, so that the checks do not refuse a strategy for a method that it never calls.
"""

import contextlib
import gc
import inspect
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import Field
from functools import cached_property, partial
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from unolab.strategies.framework.base import METHODS, Strategy
from unolab.strategies.framework.introspection import (
    Owner,
    home_of,
    is_built_in,
    names_read,
    owner_of,
    words_in,
)
from unolab.strategies.framework.plain_function import FunctionStrategy, played_by

IsOwn = Callable[[Any], bool]  # It says whether a class, function or module is to be opened.

# The wrappers of the standard library, numpy and numba keep what they wrap in these attributes.
WRAPPED = ("__wrapped__", "__func__", "__self__", "fget", "func", "pyfunc", "registry")
DESCRIPTORS = (property, classmethod, staticmethod, cached_property)
CONTAINERS = (tuple, list, set, frozenset, dict, deque, SimpleNamespace, partial)


def own_code(kind: type[Any]) -> IsOwn:
    """Return a test for a class's own code: the user's, and that of a package that ships it."""
    packages = {base.__module__.partition(".")[0] for base in kind.__mro__} - {"unolab", "builtins"}
    return lambda code: (
        owner_of(code) is Owner.USER or home_of(code)[0].partition(".")[0] in packages
    )


def methods_of(kind: type[Strategy]) -> dict[str, FunctionType]:
    """Return the methods that the game calls, by name, as the user wrote them."""
    kind = played_by(kind)
    methods = {
        name: inspect.unwrap(getattr(kind, name))
        for name in METHODS
        if name != "choose_card" or kind._chooses_card_
    }
    if issubclass(kind, FunctionStrategy):
        methods["score_card"] = inspect.unwrap(kind._function)
    return methods


def parts_of(value: Any, is_own: IsOwn) -> dict[str, Any] | None:
    """Return what a class, function or wrapper leads to, by name. Return None for mere data.

    The name of a class's member starts with a dot.
    """
    if isinstance(value, type | ModuleType):
        return _members(value, is_own) if isinstance(value, type) and is_own(value) else {}
    if isinstance(value, FunctionType) and is_own(value):
        return variables_of(value, is_own)
    # This also covers a library's wrapper around the user's function, as `functools.cache` makes.
    is_library_function = callable(value) and hasattr(value, "__name__") and not is_own(type(value))
    if is_library_function or isinstance(value, DESCRIPTORS):
        return {part: getattr(value, part, None) for part in WRAPPED}
    return None


def _members(kind: type, is_own: IsOwn) -> dict[str, Any]:
    """Return a class's bases and the members that the user wrote, not those that Python added."""

    def is_written(name: str, member: Any) -> bool:
        # Of special names such as `__call__`, only functions count, and not those that `dataclass`
        # generates (in `__create_fn__`) or that Python 3.14 makes for annotations.
        if name.startswith("_") and name.endswith(("_", "_abc_impl")):
            return (
                isinstance(member, FunctionType)
                and is_own(member)
                and not member.__code__.co_qualname.startswith("__create_fn__")
                and not name.startswith("__annotate")
            )
        return not isinstance(member, Field)

    members = {**vars(kind), **getattr(kind, "__members__", {})}  # An enum keeps its own apart.
    written = {f".{name}": member for name, member in members.items() if is_written(name, member)}
    return written | {"bases": kind.__bases__}


def variables_of(function: FunctionType, is_own: IsOwn) -> dict[str, Any]:
    """Return a function's defaults, and the variables of its closure and module that it reads."""
    code = function.__code__
    held = function.__defaults__, function.__kwdefaults__, vars(function)
    read: dict[str, Any] = {"a default": held}  # Messages show the key, and no variable has it.
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # The variable has no value yet.
            read[name] = cell.cell_contents
    names = list(names_read(code))
    if ["globals"] in names:  # It calls `globals()`, so any string in it may name a variable.
        names += [[word] for word in words_in(code)]
    for name, *attributes in names:
        if name in function.__globals__:
            value = function.__globals__[name]
            # Follow `helper.weights` into the user's module, to take only what is read of it.
            while attributes and isinstance(value, ModuleType) and is_own(value):
                read[name], name = value, f"{name}.{attributes[0]}"
                value = getattr(value, attributes.pop(0), None)
            read[name] = value
    return read


class Reach(NamedTuple):
    """What a strategy can get at in play."""

    functions: list[FunctionType]  # Each comes after the one through which it was first reached.
    values: list[tuple[str, Any]]  # Each has its name. All items of `table` are called `table[i]`.
    words: set[str]  # These are the names and strings in the functions' code.


def reach(kind: type[Strategy], roots: Iterable[object]) -> Reach:
    """Follow the methods that the game calls, and some roots such as instances, to all they use.

    The type of a variable is not known, so an attribute of one of the strategy's own objects or
    classes counts as used if any function that was reached has its name. Built-in strategies are
    followed too, since they may call a user's methods.

    `waiting` has the values that are still to be opened. Attributes go to `unused` first, and move
    to `waiting` once their name is among the words of the functions reached.
    """
    is_users = own_code(kind)

    def is_own(code: Any) -> bool:
        return is_users(code) or (is_built_in(code) and ".strategies." in home_of(code)[0])

    # Python calls these special methods for code that never names them.
    found = Reach([], [], {"__call__", "__contains__", "__getitem__", "__iter__"})
    if played_by(kind) is not kind:  # A bot's `__init__` runs during play.
        kind = played_by(kind)
        found.words.add("__init__")
    waiting = [("", each) for each in (*roots, kind, *methods_of(kind).values())]
    unused: list[tuple[str, Any]] = []  # No function that was reached so far names these.
    seen = set()
    while waiting:
        name, value = waiting.pop()
        if (name, id(value)) not in seen:
            seen.add((name, id(value)))
            found.values.append((name, value))
            if isinstance(value, FunctionType) and is_own(value) and value not in found.functions:
                found.functions.append(value)
                found.words.update(words_in(value.__code__), value.__code__.co_varnames)
                waiting += _constructors(value)
            for key, part in _held_by(name, value, is_own):
                (unused if key.startswith(".") else waiting).append((key.rpartition(".")[2], part))
        if not waiting:
            waiting = [each for each in unused if each[0] in found.words]
            unused = [each for each in unused if each[0] not in found.words]
    return found


def _constructors(function: FunctionType) -> list[tuple[str, Any]]:
    """Return the `__init__` of each class that a function may call."""
    names = (name for name, *attributes in names_read(function.__code__) if not attributes)
    named: Iterable[Any] = map(function.__globals__.get, names)
    return [("", each.__init__) for each in named if isinstance(each, type)]  # type: ignore[misc]


def _held_by(name: str, value: Any, is_own: IsOwn) -> Iterable[tuple[str, Any]]:
    """Return the parts of code, the attributes of an own object, or the items of a container."""
    if (parts := parts_of(value, is_own)) is not None:
        return parts.items()
    is_container = isinstance(value, CONTAINERS)
    if not is_container and not is_own(type(value)):
        return []
    if not is_container and hasattr(value, "__dict__"):
        return [("", type(value)), *((f".{key}", each) for key, each in vars(value).items())]
    items = filter(gc.is_tracked, gc.get_referents(value))  # Numbers and text are left out.
    return [(name.removesuffix("[i]") + "[i]", each) for each in items]
