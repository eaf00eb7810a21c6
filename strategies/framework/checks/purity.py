"""Refuse a strategy that can be seen, without playing it, to give wrong or unrepeatable results.

This reads the source of every function that the strategy can reach, and looks at the objects that
they name. It finds state, hidden randomness, loops whose order changes from run to run, and some
typing mistakes. A sample of play would miss those wherever they are seldom reached.
"""

import ast
import builtins
import inspect
import linecache
import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import filterfalse
from numbers import Number
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from unolab.engine.cards import Card
from unolab.engine.errors import unknown
from unolab.engine.observation.view import View
from unolab.strategies.framework.base import METHODS, Strategy, StrategyError, fits
from unolab.strategies.framework.importing import nodes_in, taken_for
from unolab.strategies.framework.introspection import is_built_in, with_nested
from unolab.strategies.framework.plain_function import written_as
from unolab.strategies.framework.reach import Reach, methods_of, own_code, reach, variables_of
from unolab.strategies.framework.source import find_definition, place_of

UNKNOWN: Any = object()  # This stands for a value that the source does not settle.
RANDOM_MODULES = ("random", "numpy.random", "secrets", "uuid")
GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
CLOCKS = "time time_ns perf_counter monotonic process_time urandom now today getpid".split()  # noqa: SIM905
MUTATORS = "add append clear extend insert pop remove setdefault update".split()  # noqa: SIM905
# The results of these functions depend on the order of their argument's items.
IN_ORDER = "chain combinations dict enumerate filter fromkeys iter join list map product tuple zip"
# These do not, unless they are given a `key`, whose ties go by the order.
IN_ANY_ORDER = "all any frozenset max min set sorted"

HIDDEN_RANDOMNESS = "{} is hidden randomness. Use view.random, a number in [0, 1), for mixed play"
HIDDEN_STATE = "{} keeps state, and a strategy has none: the view holds the history of the round"


class Unit:
    """The unit of checking: one function, with its parsed body and what its names refer to.

    `roles` has the function's own names for `self`, `view` and `card`. The strategy's class stands
    in for `self`, so `self.helper` resolves to the method.
    """

    def __init__(self, kind: type[Strategy], function: FunctionType, roles: dict[str, str]) -> None:
        self.code, self.roles = function.__code__, roles
        tree = find_definition(function)  # Code from the Python prompt has none.
        self.body = tree.body if tree else []
        self.scope = vars(builtins) | function.__globals__ | variables_of(function, own_code(kind))
        for each in with_nested(self.code):
            self.scope |= dict.fromkeys((*each.co_varnames, *each.co_cellvars), UNKNOWN)
        self.scope[roles.get("self", "")] = kind

    def resolve(self, node: ast.AST) -> Any:
        """Return what a name or a dotted name refers to, or UNKNOWN for a local variable."""
        match node:
            case ast.Name(name):
                return self.scope.get(name, UNKNOWN)
            case ast.Attribute(owner, name):
                if isinstance(holder := self.resolve(owner), ModuleType | type):
                    return getattr(holder, name, UNKNOWN)
        return UNKNOWN

    def arguments(self, call: ast.Call) -> Iterator[tuple[str, ast.expr]]:
        """Yield each argument that a call passes by position, with the callee's name for it."""
        if isinstance(function := self.resolve(call.func), FunctionType):
            names = (name for name in function.__code__.co_varnames if name != "self")
            yield from zip(names, call.args, strict=False)


def check_purity(*instances: Strategy) -> None:
    """Raise StrategyError at the first fault in some instances of one class.

    It checks the signatures of the methods that the game calls, and notes what each calls its view
    and card. It then looks at every node of every function of the user's that those reach, and last
    at the values that they reach, for a generator of random numbers.
    """
    kind = type(instances[0])

    def refusal(code: CodeType, line: int, fault: str) -> StrategyError:
        return StrategyError(f"{kind.__name__}, {code.co_filename}, line {line}: {fault}")

    roles = defaultdict[FunctionType, dict[str, str]](dict)
    for name, method in methods_of(kind).items():
        code, given = method.__code__, METHODS[name]
        if not fits(kind, name):
            raise refusal(code, code.co_firstlineno, f"write {name}({', '.join(given)})")
        if method is written_as(kind) or isinstance(
            inspect.getattr_static(kind, name), staticmethod
        ):
            given = given[1:]  # A plain function or a static method has no `self`.
        roles[method] = dict(zip(given, code.co_varnames, strict=False))
    if "score_colour" in vars(kind) and "score_color" not in vars(kind):
        raise StrategyError(
            f"{kind.__name__}: score_colour would never be called: write score_color"
        )
    reached = reach(kind, instances)
    sets, classes = _UnstableSets(reached), [base.__qualname__ for base in kind.__mro__]
    for function in filterfalse(is_built_in, reached.functions):
        if function.__qualname__.rpartition(".")[0] in classes:
            roles[function].setdefault("self", "self")
        unit, faults = Unit(kind, function, roles[function]), []
        for node in nodes_in(unit.body):
            faults += [(node, fault) for fault in _faults(unit, node)]
            if isinstance(node, ast.Call):  # It may hand the strategy to a helper.
                for parameter, argument in unit.arguments(node):
                    if unit.resolve(argument) is kind:
                        roles[unit.resolve(node.func)]["self"] = parameter
        for node, fault in (*faults, *sets.faults(unit)):  # The first one ends the check.
            raise refusal(unit.code, getattr(node, "lineno", 0), fault)
    for name, value in reached.values:
        if _is_random(value):
            raise StrategyError(f"{place_of(kind)}: {HIDDEN_RANDOMNESS.format(f'`{name}`')}")


def _faults(unit: Unit, node: ast.AST) -> Iterator[str]:
    """Yield what is wrong with one node of a function."""
    view, card = unit.roles.get("view"), unit.roles.get("card")
    imported = _modules_in(node)
    if _is_random(unit.resolve(node)) or any(map(_is_random_module, imported)):
        yield HIDDEN_RANDOMNESS.format(f"`{ast.unparse(node)}`")
    for name in imported:
        if other := taken_for(name, Path(unit.code.co_filename)):
            yield f"`{ast.unparse(node)}` would here give {other}: move it to the top of the file"
    if (changed := _changed_by(unit, node)) is not None:
        # In `self.seen[card].count`, it is `self` that says whether the object is shared.
        while isinstance(changed, ast.Attribute | ast.Subscript):
            changed = changed.value
        if isinstance(changed, ast.Name) and changed.id == view:
            yield f"the view is read-only, so `{ast.unparse(node)}` cannot be changed"
        elif unit.resolve(changed) is not UNKNOWN:
            yield HIDDEN_STATE.format(f"the write to `{ast.unparse(node)}`")
    match node:
        case ast.Global():
            yield HIDDEN_STATE.format(f"`{ast.unparse(node)}`")
        case ast.Nonlocal(names) if set(names) & set(unit.code.co_freevars):
            yield HIDDEN_STATE.format(f"`{ast.unparse(node)}`")
        case ast.Call(ast.Name("hash"), [item]) if _is_text(item):
            yield HIDDEN_RANDOMNESS.format("the hash of a string")
        case ast.Compare(left, _, others) if _has_enum_and_text([left, *others], view, card):
            yield f"in `{ast.unparse(node)}`, these are not text: write Color.RED or Rank.SKIP"
        case ast.Attribute(ast.Name(owner), field) if owner in (view, card):
            if not hasattr(record := View if owner == view else Card, field):
                known = [name for name in vars(record) if not name.startswith("_")]
                yield str(unknown(f"{record.__name__.lower()} field", field, known))


class _UnstableSets:
    """Finds loops over sets of strings, whose order Python changes in every process.

    The same goes for plain enums, None and objects. Such sets are followed by name: from the data
    that the strategy reaches, through assignments, and into the arguments of its helpers.
    """

    def __init__(self, reached: Reach) -> None:
        self.names = {
            name
            for name, value in reached.values
            if isinstance(value, set | frozenset) and not all(map(_has_stable_hash, value))
        }
        self.words, self.files = reached.words, set[str]()
        self.harmless: list[ast.AST] = []  # These are comprehensions whose order cannot matter.

    def faults(self, unit: Unit) -> Iterator[tuple[ast.AST, str]]:
        """Yield each loop over such a set, in a function or in a global that the strategy uses."""
        statements = unit.body
        if statements and (file := unit.code.co_filename) not in self.files:
            self.files.add(file)
            module = ast.parse("".join(linecache.getlines(file)))
            statements = [*filter(self._is_used_global, module.body), *statements]
        for node in nodes_in(statements):
            for items in filter(self._is_unstable, self._looped_by(unit, node)):
                text = ast.unparse(items)
                yield (
                    items,
                    f"the set `{text}` has another order in every run: write sorted({text})",
                )

    def _is_used_global(self, statement: ast.stmt) -> bool:
        """Return whether a statement makes such a set, or else a global that the strategy names."""
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                return name in self.words or self._is_unstable(value)
        return False

    def _looped_by(self, unit: Unit, node: ast.AST) -> list[ast.expr]:
        """Return the expressions on whose order a node depends, and note where it passes a set."""
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                if self._is_unstable(value):
                    self.names.add(name)
            case ast.For(iter=items) | ast.Starred(items) | ast.Call(ast.Attribute(items, "pop")):
                return [items]
            case ast.GeneratorExp() | ast.ListComp() | ast.DictComp() if node not in self.harmless:
                return [clause.iter for clause in node.generators]
            case ast.Call(ast.Name(name) | ast.Attribute(_, name), given, keywords):
                has_key = "key" in (keyword.arg for keyword in keywords)
                if name in IN_ORDER.split() or (name in IN_ANY_ORDER.split() and has_key):
                    return given
                if name in IN_ANY_ORDER.split() or (name == "sum" and _is_count(given)):
                    self.harmless += given
                for parameter, argument in unit.arguments(node):
                    if self._is_unstable(argument):
                        self.names.add(parameter)
        return []

    def _is_unstable(self, node: ast.AST | None) -> bool:
        """Return whether an expression plainly gives such a set."""
        match node:
            case ast.Name(name) | ast.Attribute(_, name):
                return name in self.names
            case ast.Subscript(ast.Name(name) | ast.Attribute(_, name)):
                return f"{name}[i]" in self.names
            case ast.BinOp(left, _, right):
                return self._is_unstable(left) or self._is_unstable(right)
            case ast.Set([item, *_]) | ast.SetComp(item):
                return _is_text(item)
            case ast.Call(ast.Name("set" | "frozenset"), [items]):
                return self._is_unstable(items) or _is_text(items)
        return False


def _has_stable_hash(item: object) -> bool:
    """Return whether a value's hash is the same in every process, as for numbers and cards."""
    if isinstance(item, tuple | frozenset):
        return all(map(_has_stable_hash, item))
    return isinstance(item, Number)


def _is_text(node: ast.AST) -> bool:
    """Return whether an expression plainly gives a string, or a collection of strings."""
    match node:
        case ast.Constant(str()) | ast.JoinedStr() | ast.Attribute(_, "name"):
            return True
        case ast.Call(ast.Name("str") | ast.Attribute(_, "lower" | "upper" | "split")):
            return True
        case ast.GeneratorExp(item) | ast.ListComp(item):
            return _is_text(item)
    return any(map(_is_text, getattr(node, "elts", ())))


def _is_count(given: list[ast.expr]) -> bool:
    """Return whether `sum` only counts, since a sum of floats depends on the order."""
    return any(isinstance(getattr(each, "elt", None), ast.Constant | ast.Compare) for each in given)


def _has_enum_and_text(sides: list[ast.expr], *owners: str | None) -> bool:
    """Return whether a comparison is like `card.color == "red"`, which is never true."""
    enums = {f"{owner}.{field}" for owner in owners for field in ("color", "rank", "top.rank")}
    return any(map(_is_text, sides)) and any(ast.unparse(side) in enums for side in sides)


def _is_random(value: Any) -> bool:
    """Return whether a value is a generator of chance, a clock, or a function that draws on one."""
    if isinstance(value.__self__ if inspect.isbuiltin(value) else value, GENERATORS):
        return True
    if not callable(value):
        return inspect.ismodule(value) and _is_random_module(value.__name__)
    module = getattr(value, "__module__", None) or type(value).__module__
    if module in ("time", "posix", "nt", "builtins", "datetime"):
        return getattr(value, "__name__", "") in CLOCKS
    return _is_random_module(module)


def _is_random_module(name: str) -> bool:
    return any(f"{name}.".startswith(f"{module}.") for module in RANDOM_MODULES)


def _modules_in(node: ast.AST) -> list[str]:
    """Return the dotted names that a statement imports."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return []
    prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
    return [prefix + alias.name for alias in node.names]


def _changed_by(unit: Unit, node: ast.AST) -> ast.AST | None:
    """Return the expression for the object that a node writes to, if it writes to one."""
    match node:
        case ast.Attribute(owner, _, context) | ast.Subscript(owner, _, context):
            return None if isinstance(context, ast.Load) else owner
        case ast.Call(ast.Name("setattr" | "next") | ast.Attribute(_, "__setattr__"), [owner, *_]):
            return owner
        case ast.Call(ast.Attribute(owner, name) as called) if name in MUTATORS:
            # If it resolves, it is a function such as `np.add`, or one of the strategy's methods.
            return owner if unit.resolve(called) is UNKNOWN else None
    return None
