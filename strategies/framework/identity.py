"""A strategy's identity: a hash that changes when its user edits it, and not otherwise.

A result folder stores the identity of each of the user's strategies, and its counts are reused
only while those stay the same. An identity has two parts, and both are the same in every process,
in every folder and on every version of Python.

The *source* is the parsed text of the strategy's file and of its *helpers*, the user's modules that
it imports. Comments and docstrings are left out, and so are the top-level definitions that nothing
kept refers to. A script or a notebook has no source in this sense, since its text also says which
experiments to run.

The *values* are what the source cannot tell: the parameters, the variables that a closure holds,
and the globals that the methods read, which may have come from a data file or been set by a
script. Each function is among them, as its parsed definition, so they also cover scripts. What a
bot itself writes to, such as a global count of its calls, is left out, since play is no edit.

A file that is first opened during play is in neither part. So an identity ends with a *stamp* of
each data file that the source or the values name: 16 bits of its hash, and then its name. The file
may be a secret that a co-author lacks, so a stamp is short, and counts only where the file exists.

Of unolab and of libraries only names count, so an upgrade keeps results valid. What lies outside
all this, such as a file whose name is worked out in play, is left to the replays of `staleness.py`.
"""

import ast
import contextlib
import copy
import copyreg
import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import MISSING, dataclass, field, fields, is_dataclass
from enum import Enum
from functools import cache, cached_property
from itertools import chain
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.bot import BotFactory, is_repeatable
from unolab.strategies.framework.importing import (
    PLUGIN_PREFIX,
    UserFiles,
    file_of,
    files_named,
    imported_files,
    nodes_in,
    strings_in,
)
from unolab.strategies.framework.introspection import home_of, is_built_in
from unolab.strategies.framework.reach import IsOwn, own_code, parts_of, reach
from unolab.strategies.framework.seeding import GLOBAL_GENERATORS
from unolab.strategies.framework.source import find_definition, is_idle, outline

PLAIN = (bool, int, float, str, bytes, type(None))
CODE = (type, FunctionType, ModuleType)
EVERYTHING = "globals"  # Code that has this name may reach any definition of its module.
SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.comprehension)
NOT_DATA = (".py", ".log")  # Source is hashed without its comments, and a log grows with each run.


def identities(strategies: Mapping[str, Strategy], files: UserFiles) -> dict[str, str]:
    """Return the identity of each strategy, by name. Compare two of them with `is_edited`.

    An identity is three words: the hash of the values, `module` or `script` for where the class
    was written, and the hash of the source. Each stamp follows after a slash, which no name holds.
    """
    # A grid has many instances of one class, which is described and parsed only once.
    found, sources, stamp = {}, dict[object, tuple[str, set[Path]]](), cache(stamp_of)
    classes = {
        kind: Values(own_code(kind), _written_by(kind))
        for kind in set(map(type, strategies.values()))
    }
    for name, strategy in strategies.items():
        of_class = classes[kind := type(strategy)]
        of_class.describe(kind)
        values = Values(of_class.is_own, known=dict(of_class.known), paths=set(of_class.paths))
        described, stem = _hash(values.describe(strategy)), name.partition(":")[0]
        if (key := (stem, frozenset(values.paths), *values.code)) not in sources:
            sources[key] = _source(values, stem, files)
        source, data = sources[key]
        if not is_repeatable(strategy):  # The files that it names may be its transcripts or caches.
            data = set()
        is_in_module = any(map(file_of, filter(values.is_own, kind.__mro__)))
        words = f"{described} {'module' if is_in_module else 'script'} {source}"
        found[name] = "/".join([words, *sorted(filter(None, map(stamp, data)))])
    return found


def _written_by(kind: type[Strategy]) -> set[str]:
    """Return the globals and class members that a bot writes to, as `parts_of` names them."""
    written = set[str]()
    for function in reach(kind, ()).functions if issubclass(kind, BotFactory) else ():
        for node in nodes_in(filter(None, [find_definition(function)])):
            match node:
                case (
                    ast.AugAssign(target)
                    | ast.Assign([target])
                    | ast.Subscript(target, _, ast.Store())
                    | ast.Call(ast.Attribute(target, "append" | "add" | "extend" | "setdefault"))
                ) if (name := ast.unparse(target)) not in function.__code__.co_varnames:
                    written.add(
                        re.sub(rf"^({kind.__name__}|type\(self\)|self.__class__)\.", ".", name)
                    )
    return written


def is_edited(before: str, now: str) -> bool:
    """Return whether two identities differ, apart from their stamps.

    A class may move from a script into a plug-in, and then only its values can be compared.
    """
    before, now = without_stamps(before), without_stamps(now)
    (old_values, old_home, _), (values, home, _) = before.split(), now.split()
    return before != now if home == old_home else values != old_values


def without_stamps(identity: str) -> str:
    """Return the part of an identity that is the same whichever data files a machine has."""
    return identity.partition("/")[0]


def edited_data(before: str, now: str) -> set[str]:
    """Return the names of the data files that both identities have, with different contents."""
    old, new = _stamps(before), _stamps(now)
    return {stamp[4:] for stamp in old - new} & {stamp[4:] for stamp in new - old}


def with_stamps_of(before: str, now: str) -> str:
    """Add to an identity the stamps that an earlier one has of files that are now absent."""
    return "/".join([now, *(_stamps(before) - _stamps(now)).elements()])


def _stamps(identity: str) -> Counter[str]:
    return Counter(identity.split("/")[1:])


def stamp_of(file: Path) -> str | None:
    """Return a file's stamp, or None if it cannot be read. The layout of JSON does not count."""
    with contextlib.suppress(OSError), file.open("rb") as stream:
        if file.suffix == ".json":
            with contextlib.suppress(ValueError, RecursionError):
                return _hash(json.loads(file.read_bytes()))[:4] + file.name
        return hashlib.file_digest(stream, "sha256").hexdigest()[:4] + file.name
    return None


def digest_value(value: object) -> str:
    """Return a hash of a value, which is the same in every process.

    It names a strategy whose parameters cannot be typed. Stored counts are filed under such names,
    so the hash of numbers, text, cards and their containers is that of earlier releases.
    """
    described = Values(exact=True).describe(value)
    return hashlib.sha256(repr(described).encode()).hexdigest()[:16]


def _hash(described: object) -> str:
    return hashlib.sha256(ascii(described).encode()).hexdigest()[:16]


def _source(values: "Values", name: str, files: UserFiles) -> tuple[str, set[Path]]:
    """Return a hash of the modules of some values' code and of their helpers, and the data files.

    `homes` are the files in which the code was written. They keep the statements that define the
    code or the strategy's `name`. A helper also keeps those for any *word* (a name, an attribute or
    a string) in what is kept, since that word may be taken from it. What it keeps has further
    words, so this is repeated until no new one turns up.
    """
    code = values.code
    in_script = [each for each in code if isinstance(each, FunctionType) and not file_of(each)]
    script: list[Any] = list(filter(None, map(find_definition, in_script)))
    homes, helpers, folders = set[Path](), set[Path](), {Path.cwd()}
    for each in code:
        if file := file_of(each):
            (helpers if isinstance(each, ModuleType) else homes).add(file)
            # Imports start from the folder above the module's outermost package.
            root = file.parents[home_of(each)[0].count(".") + (file.stem == "__init__")]
            helpers.update(files.modules_of(file, root)[1:])
            folders.add(root)
    # A script imports from the working folder. The name of its own file does not matter.
    for file in imported_files(script, Path.cwd() / "script", Path.cwd()):
        helpers.update(files.modules_of(file))
    defined = {name, *(getattr(each, "__qualname__", "").partition(".")[0] for each in code)}
    words = defined | _words(script)
    while True:
        kept = [
            _needed(files.parse(file), words if file in helpers else defined)
            for file in homes | helpers
        ]
        if (more := _words(list(chain(*kept)))) <= words:
            break
        words |= more
    folders.update(file.parent for file in homes | helpers)
    named = files_named(strings_in(chain(script, *kept)) | values.paths, folders)
    data = {file for file in named if file.suffix not in NOT_DATA}
    return _hash(sorted(map(_hash, filter(None, map(outline, kept))))), data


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
    statements = list(_one_import_each(statements))
    while EVERYTHING not in names:
        kept = [each for each in statements if not (made := _defined_by(each)) or names & made]
        if (used := _variables(kept)) <= names:
            return kept
        names = names | used
    return statements


def _variables(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the variables that some code names, without those that are surely a function's own."""
    found = set()
    for node in nodes:
        match node:
            case ast.Name(name):
                found.add(name)
            case ast.FunctionDef(body=body):
                found |= _variables(set(ast.iter_child_nodes(node)).difference(body))
                found |= _variables(body) - _locals(node)
            case _:
                found |= _variables(ast.iter_child_nodes(node))
    return found


def _locals(function: ast.FunctionDef) -> set[str]:
    """Return a function's plain parameters and what it assigns, or nothing if that is in doubt."""
    nodes = set(nodes_in(function.body))
    if any(isinstance(node, ast.Global | ast.ClassDef) for node in nodes):
        return set()
    own = nodes.difference(nodes_in(node for node in nodes if isinstance(node, SCOPES)))
    stored = {node.id for node in own if isinstance(node, ast.Name) and type(node.ctx) is ast.Store}
    return stored | {parameter.arg for parameter in function.args.args}


def _defined_by(statement: ast.stmt) -> set[str]:
    """Return the names that a statement defines.

    One that may do anything else, such as a loop, gets none, and so is always kept.
    """
    match statement:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return {name}
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return {name}
        case ast.Assign([ast.Tuple(targets)]) if all(type(each) is ast.Name for each in targets):
            return _variables(targets)
        case ast.With([ast.withitem(ast.Call(called), ast.Name(name))], body):
            if ast.unparse(called).endswith("open") and all(made := list(map(_defined_by, body))):
                return {name}.union(*made)
        case ast.Import([alias]) | ast.ImportFrom(_, [alias]) if alias.name != "*":
            return {alias.asname or alias.name.partition(".")[0]}
        case ast.Expr(ast.Call(called)) if is_idle(called):
            # `register(Mine(3), name="three")` defines "three". The last word is no possible name,
            # and only keeps the set from being empty.
            return strings_in([statement]) | {"register()"}
    return set()


def _words(statements: list[ast.stmt]) -> set[str]:
    """Return the names that some statements may take from the modules that they import."""
    words, spelled_out = strings_in(statements) | _variables(statements), set()
    for node in nodes_in(statements):
        match node:
            case ast.Call(ast.Name("getattr") as called, [_, ast.Constant(), *_]):
                spelled_out.add(called)  # Its string is a word. A call is met before its parts.
            case ast.Name("getattr" | "vars") if node not in spelled_out:
                words.add(EVERYTHING)
            case ast.Attribute(_, name) | ast.alias(name):
                words.add(name)
    return words


@dataclass
class Values:
    """Describes values as plain data, and remembers all that it meets on the way.

    Two values get equal descriptions if they hold the same, in any process. `is_own` says whose
    code is looked into; other code is described by its name. Unless `exact` is set, absolute paths
    are left out, since they differ between machines, and NumPy's scalars count as Python's.
    """

    is_own: IsOwn = own_code(object)  # By default that is the user's code, and no package's.
    ignored: Container[str] = ()  # The parts of code with these names are left out.
    exact: bool = False
    # This has each value and its description, by id. Holding the value keeps that id in use.
    known: dict[int, tuple[Any, object]] = field(default_factory=dict)
    paths: set[str] = field(default_factory=set)  # These are the values that may name a file.

    @property
    def code(self) -> list[Any]:
        """The user's classes, functions and modules that have been described so far."""
        met = (value for value, _ in self.known.values())
        return [value for value in met if isinstance(value, CODE) and self.is_own(value)]

    def describe(self, value: Any) -> object:
        """Return a value's description. One that holds itself is described only once."""
        if type(value) in (int, float):  # A network has tens of thousands of these.
            return value
        if isinstance(value, str | PurePath) and not self.exact:
            if isinstance(value, PurePath) or "." in value or os.sep in value:
                self.paths.add(str(value))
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
        """Return the description of each of some values."""
        return list(map(self.describe, values))

    def _by_name(self, values: Mapping[str, Any]) -> list[object]:
        return [(name, self.describe(values[name])) for name in sorted(values)]

    def _contents(self, value: Any) -> object:
        """Describe anything but a number, a string or None, by what it holds."""
        kind = type(value)
        if isinstance(value, Enum):
            member = value.name, repr(self.describe(value.value))
            return (*member, self.describe(kind)) if self.is_own(kind) else member
        if kind in (tuple, list) or (isinstance(value, tuple) and is_built_in(kind)):
            return self.each(value)
        if kind in (set, frozenset):
            return sorted(map(repr, self.each(value)))
        if kind in (dict, MappingProxyType):
            return self.each(value.items())
        if kind is np.ndarray:
            items = self.each(value.flat) if value.dtype.hasobject else value.tobytes()
            return _hash([value.dtype.descr, value.shape, items])
        if isinstance(value, PurePath):
            return value.as_posix()
        if kind is CodeType:
            return value.co_code, value.co_names, self.each(value.co_consts)
        if (parts := parts_of(value, self.is_own)) is not None:
            parts = {name: parts[name] for name in parts if name not in self.ignored}
            return _hash([self._label(value), self._by_name(parts)])
        return None if value is os.environ or id(value) in GLOBAL_GENERATORS else self._state(value)

    def _label(self, code: Any) -> object:
        """Describe a user's function by its text or else its bytecode, and a library's by name."""
        if isinstance(code, property):  # It has a name only from Python 3.13 on.
            return None
        if not isinstance(code, CODE) or not self.is_own(code):
            return getattr(code, "__qualname__", getattr(code, "__name__", None))
        if not isinstance(code, FunctionType):
            return None
        tree, compiled = find_definition(code), code.__code__
        body = outline(tree.body) if tree else self.describe(compiled)
        return compiled.co_varnames[: compiled.co_argcount], body

    def _state(self, value: Any) -> object:
        """Describe an object by its class and its attributes."""
        kind = type(value)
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
            return self.describe(kind), self._by_name(changed)
        # This is what pickle would save: how to make the object, its state, its items and pairs.
        reduce = copyreg.dispatch_table.get(kind, lambda value: value.__reduce_ex__(4))
        # The result has from two to six parts, so it is padded and cut to five.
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
