"""A strategy's identity: a hash that changes when its user edits it, and not otherwise.

A result folder stores the identity of each of the user's strategies, and its counts are reused
only while those stay the same. An identity has two parts, and both are the same in every process,
in every folder and on every version of Python.

The *source* is the parsed text of the strategy's file and of the user's modules that this imports.
Comments and docstrings are left out, and so are the top-level definitions that nothing kept refers
to. A script or a notebook has no source in this sense, since its text also says what to play.

The *values* are what the source cannot tell: the parameters, the variables that a closure holds,
and the globals that the methods read, which may have come from a data file or been set by a
script. Each function is among them, as its parsed definition, so they also cover scripts.

Of unolab and of libraries only names count, so an upgrade keeps results valid. What lies outside
both parts, such as a file that is opened during play, is left to `staleness.py` and its replays.
"""

import ast
import copy
import copyreg
import hashlib
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import MISSING, Field, fields, is_dataclass
from enum import Enum
from functools import cached_property, partial
from inspect import isclass
from pathlib import Path, PurePath
from types import CellType, CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.importing import (
    PLUGIN_PREFIX,
    UserFiles,
    file_of,
    imported_files,
    nodes_in,
    strings_in,
)
from unolab.strategies.framework.introspection import (
    Owner,
    home_of,
    is_built_in,
    names_read,
    owner_of,
    words_in,
)
from unolab.strategies.framework.source import find_definition

PLAIN = (bool, int, float, str, bytes, type(None))
# The wrappers of the standard library, numpy and numba keep what they wrap in these attributes.
WRAPPED = ("__wrapped__", "__func__", "__self__", "fget", "func", "pyfunc", "registry")
DESCRIPTORS = (property, classmethod, staticmethod, cached_property)
# A program may change or replace a member of a built-in that is of one of these types.
PATCHABLE = (*PLAIN, *DESCRIPTORS, tuple, list, dict, set, np.ndarray, type, FunctionType, partial)
EVERYTHING = "globals"  # Code that has this name may reach any definition of its module.


def identities(strategies: Mapping[str, Strategy], files: UserFiles) -> dict[str, str]:
    """Return the identity of each strategy, by name. Compare two of them with `is_edited`."""
    found, by_class, sources = {}, dict[type, _Values](), dict[object, list[str]]()
    for name, strategy in strategies.items():
        if (kind := type(strategy)) not in by_class:  # A grid has many instances of one class.
            by_class[kind] = _Values()
            by_class[kind].describe(kind)
        values = by_class[kind].copy()
        described, stem = values.describe(strategy), name.partition(":")[0]
        if (key := (stem, *values.code)) not in sources:
            sources[key] = _source(values.code, stem, files)
        source = sources[key]
        if any(map(file_of, filter(values.is_users, kind.__mro__))):
            found[name] = f"{_hash(described)} module {_hash(source)}"
        else:  # No source shows the order of a script's dicts.
            found[name] = f"{_hash(described)} script {_hash([source, values.orders])}"
    return found


def is_edited(before: str, now: str) -> bool:
    """Return whether two identities differ. A class may move from a script into a plug-in."""
    (old_values, old_home, _), (values, home, _) = before.split(), now.split()
    return before != now if home == old_home else values != old_values


def code_of(value: object) -> list[Any]:
    """Return the user's classes, functions and modules that a value leads to."""
    values = _Values()
    values.describe(value)
    return values.code


def digest_value(value: object) -> str:
    """Return a hash of a value, which is the same in every process.

    It names a strategy whose parameters cannot be typed. Stored counts are filed under such names,
    so the hash of numbers, text, cards and their containers is that of earlier releases.
    """
    described = _Values(exact=True).describe(value)
    return hashlib.sha256(repr(described).encode()).hexdigest()[:16]


def built_in_key(kind: type[Strategy], constants: object) -> str | None:
    """Return a hash of all that a program can change in a built-in class while it runs.

    With unolab's own files, that settles what the class compiles to. Return None if a user's code
    is involved, since only translating it shows all that it reads.
    """
    if not is_built_in(kind):
        return None
    modules = [
        module
        for name, module in sorted(sys.modules.items())
        if name.startswith("unolab.strategies.") and ".framework" not in name
    ]
    classes = [each for module in modules for each in vars(module).values() if isclass(each)]
    members = [  # The defaults of parameters are left out, since the instance has the values.
        (name, member)
        for holder in filter(is_built_in, [*modules, *classes])
        for name, member in vars(holder).items()
        if isinstance(member, PATCHABLE)
        if not name.startswith("__") and name not in getattr(holder, "__match_args__", ())
    ]
    values = _Values(exact=True)
    key = _hash([kind.__module__, values.describe([kind, constants, members])])
    return None if values.code else key


def outline(node: Any) -> object:
    """Turn parsed code into plain data that is the same on every version of Python.

    Empty fields are left out, since new versions add them. So is whatever cannot affect play.
    """
    if isinstance(node, list):
        return [outline(item) for item in node if not _is_idle(item)]
    if not isinstance(node, ast.AST):
        return node
    if isinstance(node, ast.JoinedStr):  # Some versions put empty pieces into an f-string.
        return outline([part for part in node.values if getattr(part, "value", None) != ""])
    parts = ((name, outline(part)) for name, part in ast.iter_fields(node) if name != "kind")
    return type(node).__name__, [(name, part) for name, part in parts if part or name == "value"]


def _is_idle(node: object) -> bool:
    """Return whether a node is a docstring, `pass`, or the `register` that decorates a class."""
    match node:
        case ast.Expr(ast.Constant()) | ast.Pass():
            return True
        case ast.Name("register") | ast.Call(ast.Name("register"), []):
            return True
        case ast.Attribute(_, "register") | ast.Call(ast.Attribute(_, "register"), []):
            return ast.unparse(node).startswith("unolab.")
    return False


def _hash(described: object) -> str:
    return hashlib.sha256(ascii(described).encode()).hexdigest()[:16]


def _source(code: list[Any], name: str, files: UserFiles) -> list[str]:
    """Return a hash for each module that holds this code or that is imported from there.

    Each module is asked for some names. It keeps the statements that define them, and passes the
    names that those statements could take from another module on to the modules that it imports.
    """
    asked: dict[Path, set[str]] = {}
    kept: dict[Path, list[ast.stmt]] = {}

    def visit(file: Path, root: Path, names: set[str]) -> None:
        if file not in asked or not names <= asked[file]:
            asked[file] = names | asked.get(file, set())
            statements = list(_one_import_each(files.parse(file)))
            kept[file] = _needed(statements, asked[file])
            follow(statements, kept[file], file, root, asked[file])

    def follow(run: list[Any], used: list[Any], file: Path, root: Path, names: set[str]) -> None:
        names = names | _borrowed(used)
        imports = [node for node in run if isinstance(node, ast.Import | ast.ImportFrom)]
        for module in dict.fromkeys(imported_files([*imports, *used], file, root)):
            visit(module, root, names)

    loose = [each for each in code if isinstance(each, FunctionType) and not file_of(each)]
    script: list[Any] = list(filter(None, map(find_definition, loose)))
    follow([], script, Path.cwd() / "script", Path.cwd(), set())
    for each in code:
        if file := file_of(each):
            root = file.parents[home_of(each)[0].count(".") + (file.stem == "__init__")]
            definition = getattr(each, "__qualname__", "").partition(".")[0]
            visit(file, root, {name, definition, *_borrowed(script)})
    return sorted(_hash(outlined) for outlined in map(outline, kept.values()) if outlined)


def _one_import_each(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Split `import a, b` in two, so that a name that another class needs does not count."""
    for statement in statements:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            for alias in statement.names:
                single = copy.copy(statement)
                single.names = [alias]
                yield single
        else:
            yield statement


def _needed(statements: list[ast.stmt], names: set[str]) -> list[ast.stmt]:
    """Return the statements that define these names, and those that they need in turn."""
    while EVERYTHING not in names:
        kept = [each for each in statements if not (made := _defined_by(each)) or names & made]
        used = {node.id for node in nodes_in(kept) if isinstance(node, ast.Name)}
        if used <= names:
            return kept
        names = names | used
    return statements


def _defined_by(statement: ast.stmt) -> set[str]:
    """Return the names that a statement defines. One that may do anything else has none."""
    match statement:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return {name}
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return {name}
        case ast.Import([alias]) | ast.ImportFrom(_, [alias]) if alias.name != "*":
            return {alias.asname or alias.name.partition(".")[0]}
        case ast.Expr(ast.Call(called)) if _is_idle(called):  # register(Mine(3), name="three")
            return strings_in([statement]) | {"register()"}
    return set()


def _borrowed(statements: list[ast.stmt]) -> set[str]:
    """Return the names that some statements may take from the modules that they import."""
    names, variables = strings_in(statements), set()
    for node in nodes_in(statements):
        match node:
            case ast.Attribute(_, name) | ast.alias(name):
                names.add(name)
            case ast.Name(name):
                variables.add(name)
    if variables & {"getattr", "vars"}:
        names.add(EVERYTHING)
    return names | variables if "*" in names else names


class _Values:
    """Describes values as plain data, and collects the user's code that they lead to.

    Unless it is `exact`, it leaves out what differs between machines or processes: absolute paths,
    and the order of dicts, since a dict may have been built from a set.
    """

    def __init__(self, exact: bool = False) -> None:
        self.exact = exact
        self.code: list[Any] = []
        self.orders: list[object] = []  # the keys of each dict, in order
        self.packages: set[str] = set()  # installed ones that ship a strategy, and count as its own
        self.known: dict[int, tuple[object, object]] = {}  # It holds each value, to keep its id.

    def copy(self) -> "_Values":
        """Return a copy that goes on from what has been described so far."""
        other = _Values()
        vars(other).update({name: copy.copy(part) for name, part in vars(self).items()})
        return other

    def is_users(self, code: Any) -> bool:
        """Return whether a class, function or module is to be described by more than its name."""
        return owner_of(code) is Owner.USER or home_of(code)[0].partition(".")[0] in self.packages

    def describe(self, value: Any) -> object:
        """Return a value's description. One that holds itself is described only once."""
        if type(value) in (int, float):  # A network has tens of thousands of these.
            return value
        if isinstance(value, str | PurePath) and not self.exact:
            is_local = os.path.isabs(value) or str(value).startswith(PLUGIN_PREFIX)  # noqa: PTH117
            if is_local:
                return "a place on this machine"
        if isinstance(value, PLAIN) and not isinstance(value, Enum):
            return value.item() if isinstance(value, np.generic) and not self.exact else value
        if id(value) not in self.known:
            self.known[id(value)] = value, "itself"
            try:
                self.known[id(value)] = value, self._contents(value)
            except Exception:  # It hides its contents, so only its play can show a change.
                self.known[id(value)] = value, type(value).__name__
        return self.known[id(value)][1]

    def each(self, values: Iterable[Any]) -> list[object]:
        return list(map(self.describe, values))

    def by_name(self, values: Mapping[str, Any]) -> list[object]:
        return [(name, self.describe(values[name])) for name in sorted(values)]

    def _contents(self, value: Any) -> object:
        """Describe anything but a plain value, by what it holds."""
        kind = type(value)
        if isinstance(value, Enum):
            member = value.name, repr(self.describe(value.value))
            return (*member, self.describe(kind)) if self.is_users(kind) else member
        if kind in (tuple, list) or (isinstance(value, tuple) and is_built_in(kind)):
            return self.each(value)
        if kind in (set, frozenset):
            return sorted(map(repr, self.each(value)))
        if kind in (dict, MappingProxyType):
            if len(value) > 1:
                self.orders.append(self.each(value))
            return (
                self.each(value.items())
                if self.exact
                else sorted(self.each(value.items()), key=repr)
            )
        if kind is np.ndarray:
            items = self.each(value.flat) if value.dtype.hasobject else value.tobytes()
            return _hash([value.dtype.descr, value.shape, items])
        if isinstance(value, PurePath):
            return value.as_posix()
        if kind is CodeType:
            return value.co_code, value.co_names, self.each(value.co_consts)
        if isinstance(value, type) and issubclass(value, Strategy) and not is_built_in(value):
            self.packages |= {value.__module__.partition(".")[0]} - {"unolab"}
        if isinstance(value, type | FunctionType | ModuleType) and self.is_users(value):
            self.code.append(value)
            if isinstance(value, type):
                return _hash(self._class(value))
            return _hash(self._function(value)) if isinstance(value, FunctionType) else "a module"
        return self._object(value)

    def _class(self, kind: type) -> object:
        """Describe the members that the user wrote, and not those that Python or unolab added."""

        def is_written(name: str, member: Any) -> bool:
            if name.startswith("_") and name.endswith(("_", "_abc_impl")):
                return (
                    isinstance(member, FunctionType)
                    and self.is_users(member)
                    and not member.__code__.co_qualname.startswith("__create_fn__")
                    and not name.startswith("__annotate")
                )
            return not isinstance(member, Field)

        members = {name: member for name, member in vars(kind).items() if is_written(name, member)}
        if issubclass(kind, Enum):
            members |= {name: member.value for name, member in kind.__members__.items()}
        return self.by_name(members), self.each(kind.__bases__)

    def _function(self, function: FunctionType) -> object:
        """Describe a function's definition, or else its bytecode, and the variables it reads."""
        code, tree = function.__code__, find_definition(function)
        read = dict[str, Any](zip(code.co_freevars, function.__closure__ or (), strict=True))
        names = list(names_read(code))
        if ["globals"] in names:
            names += [[word] for word in words_in(code)]
        for name, *attributes in names:
            if name in function.__globals__:
                value = function.__globals__[name]
                while attributes and isinstance(value, ModuleType) and self.is_users(value):
                    read[name], name = value, f"{name}.{attributes[0]}"
                    value = getattr(value, attributes.pop(0), None)
                read[name] = value
        held = function.__defaults__, function.__kwdefaults__, vars(function)
        body = outline(tree.body) if tree else self.describe(code)
        return code.co_varnames[: code.co_argcount], body, self.each(held), self.by_name(read)

    def _object(self, value: Any) -> object:
        """Describe a library's code by its name, and any other object by its state."""
        kind = type(value)
        if isinstance(value, type | ModuleType) or value is os.environ:
            return getattr(value, "__name__", None)
        if kind is CellType:
            return self.describe(value.cell_contents)
        is_named = callable(value) and hasattr(value, "__name__") and not self.is_users(kind)
        if is_named or isinstance(value, DESCRIPTORS):
            name = getattr(value, "__qualname__", value.__name__) if is_named else None
            return name, self.each(getattr(value, part, None) for part in WRAPPED)
        if isinstance(value, Strategy) or (is_dataclass(kind) and is_built_in(kind)):
            # A release may add a field to one of its own classes, so their defaults stay out.
            base = next(filter(is_built_in, kind.__mro__))
            given = {each.name: getattr(value, each.name) for each in fields(value) if each.init}
            state = given if base is kind else vars(value) | given
            changed = {
                name: held
                for name, held in _uncached(state, kind).items()
                if self.describe(held) != self.describe(getattr(base, name, MISSING))
            }
            return self.describe(kind), self.by_name(changed)
        # This is what pickle would save: how to make the object, its state, its items and pairs.
        reduce = copyreg.dispatch_table.get(kind, lambda value: value.__reduce_ex__(4))
        _, arguments, state, items, pairs = (*reduce(value), None, None, None)[:5]
        if state is None or isinstance(state, dict):
            state = _uncached(state or {}, kind)
        return self.each([kind, arguments, state, list(items or ()), dict(pairs or ())])


def _uncached(state: Mapping[Any, Any], kind: type) -> dict[Any, Any]:
    """Sort an object's attributes, without its cached properties, which appear as it is used."""
    return {
        name: value
        for name, value in sorted(state.items(), key=lambda item: str(item[0]))
        if not isinstance(getattr(kind, str(name), None), cached_property)
    }
