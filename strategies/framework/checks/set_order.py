"""Finds code that depends on the order of a set of strings, which differs in every process.

No sample of play can show that, since the order stays the same within one process.
"""

import ast
import inspect
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum
from functools import partial
from numbers import Number
from operator import attrgetter
from types import FunctionType
from typing import Any

from unolab.strategies.framework.checks.units import Unit, is_text
from unolab.strategies.framework.importing import nodes_in
from unolab.strategies.framework.reach import Reach
from unolab.strategies.framework.source import CACHED

# The results of these functions depend on the order of their argument's items.
IN_ORDER = {"chain", "combinations", "dict", "enumerate", "filter", "fromkeys", "iter"}
IN_ORDER |= {"join", "list", "map", "product", "tuple", "zip"}
# These do not, unless they are given a `key`, whose ties go by the order.
IN_ANY_ORDER = {"all", "any", "frozenset", "max", "min", "set", "sorted"}
# These give the items of their first argument or, for `map`, the results of it.
SAME_ITEMS = {"Counter", "list", "map", "reversed", "sorted", "tuple"}
SET_METHODS = {"copy", "difference", "intersection", "keys", "symmetric_difference", "union"}
SET, TEXT = 1, 2  # These bits say that a value is a set, and that it is or holds strings.


class UnstableSets:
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
                if name in IN_ORDER or (name in IN_ANY_ORDER and has_key):
                    return given
                if name in IN_ANY_ORDER or (name == "sum" and _is_count(given)):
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
                case ast.Call(ast.Name(name), [item, *_]) if name in SAME_ITEMS:
                    found |= traits(item) & TEXT
                case ast.Call(ast.Attribute(owner, name), items) if name in SET_METHODS:
                    found |= traits(owner, *items)
                case ast.Call(item) | ast.Lambda(_, item):
                    found |= traits(item)
            if is_text(node):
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
    is_string = value is str or (isinstance(value, str | Enum) and not _has_stable_hash(value))
    return TEXT if is_string else 0


def _has_stable_hash(item: object) -> bool:
    """Return whether a value's hash is the same in every process, as for numbers and cards."""
    if isinstance(item, tuple | frozenset):
        return all(map(_has_stable_hash, item))
    return isinstance(item, Number)


def _is_count(given: list[ast.expr]) -> bool:
    """Return whether `sum` only counts, since a sum of floats depends on the order."""
    return any(isinstance(getattr(each, "elt", None), ast.Constant | ast.Compare) for each in given)
