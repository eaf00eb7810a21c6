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
from collections.abc import Collection, Iterator
from copy import copy
from enum import Enum
from functools import partial
from itertools import filterfalse
from numbers import Number
from operator import attrgetter
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from unolab.engine.cards import Card
from unolab.engine.errors import unknown
from unolab.engine.observation.view import View
from unolab.strategies.framework.base import METHODS, Strategy, StrategyError, fits
from unolab.strategies.framework.importing import nodes_in, taken_for
from unolab.strategies.framework.introspection import is_built_in, names_read, with_nested
from unolab.strategies.framework.plain_function import written_as
from unolab.strategies.framework.reach import Reach, methods_of, own_code, reach, variables_of
from unolab.strategies.framework.source import CACHED, find_definition, place_of

UNKNOWN: Any = object()  # This stands for a value that the source does not settle.
RANDOM_MODULES = ("random", "numpy.random", "secrets", "uuid")
GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
SEEDABLE = (*GENERATORS, np.random.default_rng, np.random.PCG64, np.random.SeedSequence)
CLOCKS = "time time_ns perf_counter monotonic process_time urandom now today getpid".split()  # noqa: SIM905
MUTATORS = "add append clear extend insert pop remove setdefault update".split()  # noqa: SIM905
# The results of these functions depend on the order of their argument's items.
IN_ORDER = "chain combinations dict enumerate filter fromkeys iter join list map product tuple zip"
# These do not, unless they are given a `key`, whose ties go by the order.
IN_ANY_ORDER = "all any frozenset max min set sorted"
# These give the items of their first argument or, for `map`, the results of it.
SAME_ITEMS = "Counter list map reversed sorted tuple"
SET_METHODS = "copy difference intersection keys symmetric_difference union"
SET, TEXT = 1, 2  # These bits say that a value is a set, and that it is or holds strings.

HIDDEN_RANDOMNESS = "{} is hidden randomness. Use view.random, a number in [0, 1), for mixed play"
NO_SEED = "`{}` gives other numbers in every run: give it a seed"
UNSTABLE_SET = "the set `{0}` has another order in every run: write sorted({0})"
HIDDEN_STATE = "{} keeps state, and a strategy has none: the view holds the history of the round"


class Unit:
    """The unit of checking: one function, with its parsed body and what its names refer to.

    `roles` has the function's own names for `self`, `view` and `card`. The strategy's class stands
    in for `self`, so `self.helper` resolves to the method.
    """

    def __init__(self, kind: type[Strategy], function: FunctionType, roles: dict[str, str]) -> None:
        self.code, self.globals, self.roles = function.__code__, function.__globals__, roles
        tree = find_definition(function)  # Code from the Python prompt has none.
        self.body = tree.body if tree else []
        self.scope = vars(builtins) | self.globals | variables_of(function, own_code(kind))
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
    and card. It then looks at every node of every function of the user's that those reach, at
    the assignments of the globals that they read, and last at the values that they reach, for a
    generator of random numbers.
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
    units: dict[FunctionType, Unit] = {}
    classes = [base.__qualname__ for base in kind.__mro__]
    for function in filterfalse(is_built_in, reached.functions):
        if function.__qualname__.rpartition(".")[0] in classes:
            roles[function].setdefault("self", "self")
        unit = units[function] = Unit(kind, function, roles[function])
        for node in nodes_in(unit.body):
            for fault in _faults(unit, node):  # The first one ends the check.
                raise refusal(unit.code, getattr(node, "lineno", 0), fault)
            if isinstance(node, ast.Call):  # It may hand the strategy to a helper.
                for parameter, argument in unit.arguments(node):
                    if unit.resolve(argument) is kind:
                        roles[unit.resolve(node.func)]["self"] = parameter
    modules = list(_used_globals(units.values()))
    for unit, node in _UnstableSets(reached, units).loops([*units.values(), *modules]):
        raise refusal(unit.code, node.lineno, UNSTABLE_SET.format(ast.unparse(node)))
    for name, value in reached.values:
        if _is_random(value):
            raise StrategyError(f"{place_of(kind)}: {HIDDEN_RANDOMNESS.format(f'`{name}`')}")
    for unit in modules:
        for node in nodes_in(unit.body):
            match node:
                case ast.Call(called, [], []) if any(unit.resolve(called) is f for f in SEEDABLE):
                    raise refusal(unit.code, node.lineno, NO_SEED.format(ast.unparse(node)))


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


def _used_globals(units: Collection[Unit]) -> Iterator[Unit]:
    """Yield a unit for each of these functions' files, with the assignments that they rely on."""
    read = {name for unit in units for dotted in names_read(unit.code) for name in dotted}
    for file, unit in {each.code.co_filename: each for each in units if each.body}.items():
        module = copy(unit)
        module.body, module.scope = [], vars(builtins) | unit.globals
        for statement in reversed(ast.parse("".join(linecache.getlines(file))).body):
            match statement:
                case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)) if name in read:
                    module.body.insert(0, statement)
                    read.update(getattr(node, "id", "") for node in ast.walk(statement))
        yield module


class _UnstableSets:
    """Finds loops over sets of strings, whose order Python changes in every process.

    The same goes for plain enums and objects. Each expression has *traits*, a mask of `SET` and
    `TEXT`, and is such a set if it has both. Traits pass through assignments, loops, arguments and
    results, so the code is read again until no variable gains any. A function's name has the traits
    of its result.
    """

    def __init__(self, reached: Reach, units: dict[FunctionType, Unit]) -> None:
        self.units = units
        self.held = {name for name, value in reached.values if _traits_of(value) == SET | TEXT}
        self.noted = defaultdict[tuple[Unit, str], int](int)  # the traits of each local variable
        self.harmless: list[ast.AST] = []  # These are comprehensions whose order cannot matter.

    def loops(self, units: list[Unit]) -> Iterator[tuple[Unit, ast.expr]]:
        """Yield each such set on whose order one of these units depends."""
        before = None
        while before != self.noted:
            before = self.noted.copy()
            for unit in units:
                nodes = (n for n in nodes_in(unit.body) if isinstance(n, ast.stmt | ast.expr))
                for node in sorted(nodes, key=attrgetter("lineno", "col_offset")):
                    for items in self._looped_by(node):
                        if self._traits(unit, items) == SET | TEXT:
                            yield unit, items
                    self._note(unit, node)

    def _looped_by(self, node: ast.AST) -> list[ast.expr]:
        """Return the expressions on whose order a node depends."""
        match node:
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
        return []

    def _note(self, unit: Unit, node: ast.AST) -> None:
        """Note the traits that a node passes to a variable, a parameter or a result."""
        traits = partial(self._traits, unit)
        match node:
            case ast.Assign([ast.Name(name)], value) if ast.unparse(value) == f"sorted({name})":
                self.noted[unit, name] &= TEXT
            case ast.Assign([to]) | ast.AnnAssign(to) | ast.AugAssign(to) | ast.NamedExpr(to):
                self.noted[unit, ast.unparse(to)] |= traits(node.value)
            case ast.For(to, items) | ast.comprehension(to, items):
                self.noted[unit, ast.unparse(to)] = traits(items) & TEXT
            case ast.Return(result):
                self.noted[unit, "return"] |= traits(result)
            case ast.FunctionDef(name):
                self.noted[unit, name] |= traits(getattr(node.body[-1], "value", None))
            case ast.Call(ast.Attribute(to, "add" | "append" | "extend" | "update"), [item]):
                self.noted[unit, ast.unparse(to)] |= traits(item) & TEXT
        if isinstance(node, ast.Call) and (callee := self._unit_of(unit.resolve(node.func))):
            for parameter, argument in unit.arguments(node):
                self.noted[callee, parameter] |= traits(argument)

    def _traits(self, unit: Unit, *nodes: ast.AST | None) -> int:
        """Return the traits that any of some expressions plainly has."""
        traits, found = partial(self._traits, unit), 0
        for node in filter(None, nodes):
            for clause in getattr(node, "generators", ()):
                self._note(unit, clause)
            match node:
                case ast.Name() | ast.Attribute() | ast.Subscript():
                    found |= self._traits_by_name(unit, node)
                case ast.BinOp(a, _, b) | ast.IfExp(_, a, b) | ast.BoolOp(_, [a, *_, b]):
                    found |= traits(a, b)
                case ast.Set(items) | ast.Call(ast.Name("set" | "frozenset"), items):
                    found |= SET | traits(*items)
                case ast.SetComp(item):
                    found |= SET | traits(item)
                case ast.List(items) | ast.Tuple(items):
                    found |= traits(*items) & TEXT
                case ast.ListComp(item) | ast.GeneratorExp(item) | ast.DictComp(item):
                    found |= traits(item) & TEXT
                case ast.Call(ast.Name(name), [item, *_]) if name in SAME_ITEMS.split():
                    found |= traits(item) & TEXT
                case ast.Call(ast.Attribute(owner, name), items) if name in SET_METHODS.split():
                    found |= traits(owner, *items)
                case ast.Call(item) | ast.Lambda(_, item):
                    found |= traits(item)
            if _is_text(node):
                found |= TEXT
        return found

    def _traits_by_name(self, unit: Unit, node: ast.expr) -> int:
        """Return the traits of a variable, an attribute or an item, from what is known of it."""
        if callee := self._unit_of(value := unit.resolve(node)):
            return self.noted[callee, "return"]
        match node:
            case ast.Attribute(_, name) if name in self.held:
                return SET | TEXT
            case ast.Subscript(ast.Name(name) | ast.Attribute(_, name)) if (
                f"{name}[i]" in self.held
            ):
                return SET | TEXT
        return _traits_of(value) | self.noted[unit, ast.unparse(node)]

    def _unit_of(self, value: Any) -> Unit | None:
        """Return the unit of a value that is one of the user's functions, even under a cache."""
        is_function = isinstance(value, FunctionType | CACHED)
        return self.units.get(inspect.unwrap(value)) if is_function else None


def _traits_of(value: Any) -> int:
    """Return the traits of a live object. The first item of a sequence or dict stands for all."""
    if isinstance(value, set | frozenset):
        return SET if all(map(_has_stable_hash, value)) else SET | TEXT
    if isinstance(value, list | tuple | dict):
        value = next(iter(value), None)
    is_text = value is str or (isinstance(value, str | Enum) and not _has_stable_hash(value))
    return TEXT if is_text else 0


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
