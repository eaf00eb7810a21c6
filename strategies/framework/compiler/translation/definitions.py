"""A function's source, with what follows from it alone: its arguments and its local names."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from types import FunctionType

from unolab.strategies.framework.compiler.codegen.values import Refusal, Value, tuple_of
from unolab.strategies.framework.source import find_definition

Comprehension = ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp


@dataclass(frozen=True, eq=False)
class Definition:
    arguments: ast.arguments
    body: list[ast.stmt]
    names: frozenset[str]
    is_generator: bool

    def bind(
        self, given: list[Value], named: dict[str, Value], defaults: dict[str, Value]
    ) -> dict[str, Value] | None:
        """None if the call does not fit."""
        spec = self.arguments
        in_order = [each.arg for each in (*spec.posonlyargs, *spec.args)]
        by_name = [each.arg for each in (*spec.args, *spec.kwonlyargs)]
        bound = dict(zip(in_order, given, strict=False))
        if any(name in bound or name not in by_name for name in named):
            return None
        bound = defaults | bound | named
        if spec.vararg:
            bound[spec.vararg.arg] = tuple_of(given[len(in_order) :])
        fits = spec.vararg or len(given) <= len(in_order)
        return bound if fits and bound.keys() >= {*in_order, *by_name} else None


def definition_of(function: FunctionType) -> Definition:
    tree = find_definition(function)
    if tree is None:
        raise Refusal(f"the source of {function.__name__} is not available, or has changed")
    return define(tree)


@lru_cache(maxsize=4096)
def define(tree: ast.FunctionDef | ast.Lambda) -> Definition:
    if tree.args.kwarg:
        raise Refusal("it takes **keywords")
    body = tree.body if isinstance(tree.body, list) else [_returning(tree.body)]
    names = {node.arg for node in ast.walk(tree.args) if isinstance(node, ast.arg)}
    nodes = [node for statement in body for node in _in_scope(statement)]
    for node in nodes:
        if isinstance(node, ast.Global | ast.Nonlocal):
            raise Refusal(f"it uses `{type(node).__name__.lower()}`")
        names.update(_bound_by(node))
    is_generator = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes)
    return Definition(tree.args, body, frozenset(names), is_generator)


def targets_of(comprehension: Comprehension) -> frozenset[str]:
    nodes = (node for clause in comprehension.generators for node in ast.walk(clause.target))
    return frozenset(name for node in nodes for name in _bound_by(node))


def _returning(expression: ast.expr) -> ast.stmt:
    return ast.copy_location(ast.Return(expression), expression)


def _in_scope(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        children: list[ast.AST] = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
    elif isinstance(node, ast.comprehension):
        children = [node.iter, *node.ifs]
    else:
        children = [] if isinstance(node, ast.ClassDef) else list(ast.iter_child_nodes(node))
    for child in children:
        yield from _in_scope(child)


def _bound_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Name):
        return [] if isinstance(node.ctx, ast.Load) else [node.id]
    if isinstance(node, ast.alias):
        return [node.asname or node.name.partition(".")[0]]
    # Definitions, exception handlers and patterns.
    return [name for key in ("name", "rest") if isinstance(name := getattr(node, key, None), str)]
