"""A function of the user's as the checks read it: its parsed body, and what its names refer to."""

import ast
import builtins
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any

from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.introspection import with_nested
from unolab.strategies.framework.reach import own_code, variables_of
from unolab.strategies.framework.source import find_definition

UNKNOWN: Any = object()  # This stands for a value that the source does not settle.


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


def is_text(node: ast.AST) -> bool:
    """Return whether an expression plainly gives a string, or a collection of strings."""
    match node:
        case ast.Constant(str()) | ast.JoinedStr() | ast.Attribute(_, "name"):
            return True
        case ast.Call(ast.Name("str") | ast.Attribute(_, "lower" | "upper" | "split")):
            return True
        case ast.GeneratorExp(item) | ast.ListComp(item):
            return is_text(item)
    return any(map(is_text, getattr(node, "elts", ())))
