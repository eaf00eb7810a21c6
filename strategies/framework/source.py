"""Reading a strategy's source: where each function is defined, and what its names refer to.

`find_definition` gives the parsed text of a function, which the compiler translates and
`identity.py` hashes. A file may have been edited since it ran, so a definition counts only if it
compiles to the very bytecode that the function has.

`reach` finds all of a strategy's own functions that the game's calls can lead to, and the data that
they name, for the checks that read source. It gives a `Unit` for each function.
"""

import ast
import builtins
import contextlib
import gc
import inspect
import linecache
import sys
import tokenize
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cache, cached_property, lru_cache, partial
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from unolab.strategies.framework.base import METHODS, Strategy
from unolab.strategies.framework.introspection import (
    Owner,
    is_built_in,
    owner_of,
    with_nested,
    words_in,
)
from unolab.strategies.framework.plain_function import FunctionStrategy, written_as

UNKNOWN: Any = object()  # This stands for a value that the source does not settle.
CACHED: Any = type(cache(len))  # the type of a function under `functools.cache`
# `reach` takes whatever such an object refers to for its items.
CONTAINERS: Any = (tuple, list, set, frozenset, dict, deque, SimpleNamespace, partial, MethodType)
CONTAINERS += (property, cached_property, classmethod)


def remember_source(filename: str, lines: list[str]) -> None:
    """Keep the text that was run, so that the compiler reads it and not a later edit."""
    linecache.cache[filename] = (sum(map(len, lines)), None, lines, filename)


def place_of(kind: type[Strategy]) -> str:
    """Return a class's name with roughly where it was written, for a message."""
    members = [written_as(kind), *vars(kind).values()]
    methods = [member for member in members if isinstance(member, FunctionType)]
    for code in (method.__code__ for method in methods if owner_of(method) is Owner.USER):
        if code.co_filename != "<string>":
            return f"{kind.__name__} ({code.co_filename}, line {code.co_firstlineno})"
    module = sys.modules.get(kind.__module__)
    return f"{kind.__name__} ({getattr(module, '__file__', kind.__module__)})"


@dataclass(frozen=True)
class Unit:
    """A function that a strategy reaches, and the names of its arguments that hold the strategy."""

    kind: type[Strategy]
    function: FunctionType
    selves: frozenset[str] = frozenset()

    @cached_property
    def tree(self) -> ast.FunctionDef | None:
        """The parsed definition, or None for code with no source, as at the Python prompt."""
        return find_definition(self.function)

    @cached_property
    def local_names(self) -> set[str]:
        """The names of the variables of the function and of those within it."""
        codes = with_nested(self.function.__code__)
        return {name for code in codes for name in (*code.co_varnames, *code.co_cellvars)}

    def nodes(self) -> Iterator[ast.AST]:
        """Yield every node of the function's body."""
        for statement in self.tree.body if self.tree else ():
            yield from ast.walk(statement)

    def place(self, node: ast.AST | None = None) -> str:
        """Return the file and the line of a node, or else of the function, for a message."""
        code = self.function.__code__
        return f"{code.co_filename}, line {getattr(node, 'lineno', code.co_firstlineno)}"

    def is_self(self, node: ast.AST) -> bool:
        """Return whether a node is a variable that holds the strategy."""
        return isinstance(node, ast.Name) and node.id in self.selves

    def is_member(self, node: ast.AST) -> bool:
        """Return whether a node is `self.something` or `super().something`."""
        return isinstance(node, ast.Attribute) and (
            self.is_self(node.value) or _is_super(node.value)
        )

    def resolve(self, node: ast.AST) -> Any:
        """Return what a name or a dotted name refers to, or UNKNOWN if that can vary.

        A local variable can vary, and so can a parameter of the strategy.
        """
        if isinstance(node, ast.Name):
            return UNKNOWN if node.id in self.local_names else self.look_up(node.id)
        if not isinstance(node, ast.Attribute):
            return UNKNOWN
        if self.is_member(node):
            classes = self.kind.__mro__
            if _is_super(node.value) and self.look_up("__class__") in classes:
                classes = classes[classes.index(self.look_up("__class__")) + 1 :]
            elif node.attr in {field.name for field in fields(self.kind)}:
                return UNKNOWN
            return next((vars(k)[node.attr] for k in classes if node.attr in vars(k)), UNKNOWN)
        owner = self.resolve(node.value)
        return (
            getattr(owner, node.attr, UNKNOWN) if isinstance(owner, ModuleType | type) else UNKNOWN
        )

    def look_up(self, name: str) -> Any:
        """Return the value of a name in the closure, the module or the builtins, or UNKNOWN."""
        if name in (free := self.function.__code__.co_freevars) and self.function.__closure__:
            return self.function.__closure__[free.index(name)].cell_contents
        return self.function.__globals__.get(name, vars(builtins).get(name, UNKNOWN))

    def arguments(self, call: ast.Call) -> Iterator[tuple[str, ast.expr]]:
        """Yield each argument that a call passes by position, with the callee's name for it."""
        if isinstance(function := self.resolve(call.func), FunctionType):
            names = function.__code__.co_varnames[self.is_member(call.func) :]
            yield from zip(names, call.args, strict=False)


def method_units(kind: type[Strategy]) -> dict[str, Unit]:
    """Return the methods that the game calls, by name, as the user wrote them."""
    units = {}
    for name in (name for name in METHODS if name != "choose_card" or kind._chooses_card_):
        is_plain = name == "score_card" and issubclass(kind, FunctionStrategy)
        member = "_function" if is_plain else name
        function = inspect.unwrap(getattr(kind, member))
        has_self = not isinstance(inspect.getattr_static(kind, member), staticmethod)
        units[name] = Unit(kind, function, frozenset(function.__code__.co_varnames[:has_self]))
    return units


class Reach(NamedTuple):
    """What a strategy can get at in play."""

    units: list[Unit]
    values: list[tuple[str, Any]]  # Each has its name, which is `name[...]` within a container.
    words: set[str]  # These are the names and strings in the units' code.


def reach(kind: type[Strategy], roots: Iterable[object]) -> Reach:
    """Follow the methods that the game calls, and some roots such as instances, to all they use.

    A function leads to the globals that it names, and a container to its items. The type of a
    variable is not known, so an attribute of one of the strategy's own objects or classes counts as
    used if any function that was reached has its name. A library's code and objects are not opened.
    """
    found = Reach([], [], {"__call__", "__contains__", "__getitem__", "__iter__"})
    waiting: list[Any] = [("", each) for each in (kind, *roots, *method_units(kind).values())]
    attributes: list[tuple[str, Any]] = []  # These are not known to be used so far.
    seen = set()
    while waiting:
        name, value = entry = waiting.pop()
        if isinstance(value, Unit):
            if value not in found.units:
                found.units.append(value)
                code = value.function.__code__
                found.words.update(words_in(code), code.co_varnames)
                waiting += _named_in(value)
        elif (name, id(value)) not in seen:
            seen.add((name, id(value)))
            found.values.append(entry)
            is_container = isinstance(value, CONTAINERS)
            if isinstance(value, FunctionType) and _is_own(value, kind):
                waiting.append((name, _unit_of(kind, value)))
            elif callable(value) and hasattr(value, "__wrapped__"):
                waiting.append((name, value.__wrapped__))
            elif isinstance(value, type):
                bases = (base for base in reversed(value.__mro__) if _is_own(base, kind))
                attributes += {k: v for base in bases for k, v in vars(base).items()}.items()
            elif not is_container and _is_own(type(value), kind) and hasattr(value, "__dict__"):
                attributes += vars(value).items()
                waiting.append((name, type(value)))
            elif is_container or _is_own(type(value), kind):
                inner = name.removesuffix("[...]") + "[...]"
                waiting += [
                    (inner, each) for each in filter(gc.is_tracked, gc.get_referents(value))
                ]
        if not waiting:
            waiting = [each for each in attributes if each[0] in found.words]
            attributes = [each for each in attributes if each[0] not in found.words]
    return found


def _named_in(unit: Unit) -> Iterator[tuple[str, Any]]:
    """Yield the values that a function names, and a unit for each helper that is given `self`."""
    yield unit.function.__name__, unit.function.__defaults__
    for node in unit.nodes():
        if (value := unit.resolve(node)) is not UNKNOWN:
            yield getattr(node, "id", None) or getattr(node, "attr", ""), value
        if isinstance(node, ast.Call):
            called = unit.resolve(node.func)
            selves = [name for name, given in unit.arguments(node) if unit.is_self(given)]
            if selves and _is_own(called, unit.kind):
                yield "", _unit_of(unit.kind, called, *selves)
            elif isinstance(called, type):
                yield "", called.__init__  # type: ignore[misc]


def _unit_of(kind: type[Strategy], function: FunctionType, *selves: str) -> Unit:
    """Return a function's unit. If it is a method of the strategy, its first argument is `self`."""
    owner, _, name = function.__qualname__.rpartition(".")
    is_static = isinstance(inspect.getattr_static(kind, name, None), staticmethod)
    if not is_static and any(owner == base.__qualname__ for base in kind.__mro__):
        selves += function.__code__.co_varnames[:1]
    return Unit(kind, function, frozenset(selves))


def _is_own(value: Any, kind: type[Strategy]) -> bool:
    """Return whether a function or class is part of a strategy, and not of what it stands on.

    That holds for all of the user's code, and for the rest of a package that ships the strategy.
    """
    module = str(value.__module__)
    if is_built_in(value):
        return module.startswith("unolab.strategies.")
    packages = {base.__module__.partition(".")[0] for base in kind.__mro__[:-1]}
    return owner_of(value) is Owner.USER or module.partition(".")[0] in packages


def _is_super(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "id", None) == "super"


def find_definition(function: FunctionType) -> ast.FunctionDef | None:
    """Return a function's parsed source, or None if no text is left that has the code it runs.

    The text that this process has read before is tried first, and then the file as it now stands.
    """
    file = function.__code__.co_filename
    if found := _definition_in(linecache.getlines(file, function.__globals__), function):
        return found
    with contextlib.suppress(OSError, SyntaxError, ValueError), tokenize.open(file) as text:
        if found := _definition_in(lines := text.readlines(), function):
            remember_source(file, lines)
    return found


def _definition_in(lines: list[str], function: FunctionType) -> ast.FunctionDef | None:
    """Return a function's definition in this text, if it compiles to the same code."""
    code, source = function.__code__, "".join(lines)
    found = _definitions(source).get((code.co_name, code.co_firstlineno), [])
    if len(found) > 1:  # Lambdas that share a line differ in the place of their bodies.
        flat = (each for each in found if ast.Lambda not in map(type, ast.walk(each)))
        found = [each for each in flat if _place(each.body[0]) in code.co_positions()]
    if len(found) != 1:
        return None
    is_same = is_built_in(function) or _steps(code) in _compiled(source, code.co_firstlineno)
    return found[0] if is_same else None


def _place(node: Any) -> tuple[Any, Any, Any, Any]:
    """Return where a node stands, in the form in which a code object gives its positions."""
    return node.lineno, node.end_lineno, node.col_offset, node.end_col_offset


@lru_cache(maxsize=256)
def _compiled(source: str, line: int) -> list[object]:
    """Return the `_steps` of each function that starts on a line.

    A notebook compiles each top-level statement alone, which can give other bytecode than compiling
    the module does, so both forms are returned.
    """
    module = ast.parse(source)
    cell = next(each for each in module.body if line <= (each.end_lineno or 0))
    try:
        with warnings.catch_warnings(action="ignore"):
            trees = module, ast.Module([cell], [])
            tops = [compile(tree, "", "exec", dont_inherit=True) for tree in trees]
    except SyntaxError:
        return []
    return [
        _steps(code) for top in tops for code in with_nested(top) if code.co_firstlineno == line
    ]


def _steps(code: CodeType) -> object:
    """Return what a code object does, without its place in the file.

    Python holds 1, 1.0 and True to be equal, so each constant comes with its type. The count of
    points in its text tells such numbers apart within a tuple.
    """
    constants = [
        _steps(each) if isinstance(each, CodeType) else (type(each), each, repr(each).count("."))
        for each in code.co_consts
    ]
    return code.co_code, code.co_names, code.co_varnames, code.co_freevars, constants


@lru_cache(maxsize=64)
def _definitions(source: str) -> dict[tuple[str, int], list[ast.FunctionDef]]:
    """Return a file's functions by name and first line, each lambda rewritten as a `def`."""
    found: dict[tuple[str, int], list[ast.FunctionDef]] = {}
    try:
        module = ast.parse(source)
    except SyntaxError:
        return found
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef):
            first = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            found.setdefault((node.name, first), []).append(node)
        elif isinstance(node, ast.Lambda):
            definition: Any = ast.copy_location(ast.parse("def anonymous(): pass").body[0], node)
            definition.args = node.args
            definition.body = [ast.copy_location(ast.Return(node.body), node.body)]
            found.setdefault(("<lambda>", node.lineno), []).append(definition)
    return found
