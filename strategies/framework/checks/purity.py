"""Refuses, from the source alone, strategies that would give a silently wrong matrix.

The shared tree relies on a strategy being a pure function of the view. What the source does not
give away, `comparison.py` looks for by playing.
"""

import ast
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from unolab.engine.cards import Card
from unolab.engine.errors import unknown
from unolab.engine.observation.view import View
from unolab.strategies.framework.base import METHODS, Strategy, StrategyError, fits
from unolab.strategies.framework.importing import taken_for
from unolab.strategies.framework.source import UNKNOWN, Unit, method_units, reachable

RANDOM_MODULES = ("random", "numpy.random", "secrets", "uuid")
GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
CLOCKS = {"time", "time_ns", "perf_counter", "monotonic", "urandom", "now"}
MUTATORS = {"add", "append", "clear", "extend", "insert", "pop", "remove", "setdefault", "update"}

HIDDEN_RANDOMNESS = "{} is hidden randomness. Use view.random, a number in [0, 1), for mixed play"
HIDDEN_STATE = "{} keeps state, and a strategy has none: the view holds the history of the round"


def check_purity(kind: type[Strategy]) -> None:
    _check_signatures(kind)
    roles = {unit.function: _roles(name, unit) for name, unit in method_units(kind).items()}
    for unit in reachable(kind):
        views = {name for name, role in roles.get(unit.function, {}).items() if role == "view"}
        cards = {name for name, role in roles.get(unit.function, {}).items() if role == "card"}
        for node in unit.nodes():
            for fault in _faults(unit, node, views, cards):
                raise StrategyError(f"{kind.__name__}, {unit.place(node)}: {fault}")


def _roles(method: str, unit: Unit) -> dict[str, str]:
    """What each argument holds, whatever the user has called it."""
    given = METHODS[method][not unit.selves :]
    return dict(zip(unit.function.__code__.co_varnames, given, strict=False))


def _check_signatures(kind: type[Strategy]) -> None:
    for name, unit in method_units(kind).items():
        if not fits(kind, name):
            usage = f"{name}({', '.join(METHODS[name])})"
            raise StrategyError(f"{kind.__name__}, {unit.place()}: write {usage}")
    if "score_colour" in vars(kind) and "score_color" not in vars(kind):
        raise StrategyError(
            f"{kind.__name__}: score_colour would never be called: write score_color"
        )


def _faults(unit: Unit, node: ast.AST, views: set[str], cards: set[str]) -> Iterator[str]:
    if _is_random(unit.resolve(node)) or any(map(_is_random_module, _modules_in(node))):
        yield HIDDEN_RANDOMNESS.format(f"`{ast.unparse(node)}`")
    for name in _modules_in(node):
        if other := taken_for(name, Path(unit.function.__code__.co_filename)):
            yield f"`{ast.unparse(node)}` would here give {other}: move it to the top of the file"
    if isinstance(node, ast.Global) or (
        isinstance(node, ast.Nonlocal) and set(node.names) & set(unit.function.__code__.co_freevars)
    ):
        yield HIDDEN_STATE.format(f"`{ast.unparse(node)}`")
    if (changed := _changed_by(unit, node)) is not None:
        root = _root(changed)
        if isinstance(root, ast.Name) and root.id in views:
            yield f"the view is read-only, so `{ast.unparse(node)}` cannot be changed"
        elif unit.is_self(root) or unit.resolve(root) is not UNKNOWN:
            yield HIDDEN_STATE.format(f"the write to `{ast.unparse(node)}`")
    if isinstance(node, ast.Compare) and _compares_with_text(node, views | cards):
        yield f"in `{ast.unparse(node)}`, these are not text: write Color.RED or Rank.SKIP"
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        for names, record in ((views, View), (cards, Card)):
            if node.value.id in names and not hasattr(record, node.attr):
                known = [name for name in vars(record) if not name.startswith("_")]
                yield str(unknown(f"{record.__name__.lower()} field", node.attr, known))


def _compares_with_text(node: ast.Compare, owners: set[str]) -> bool:
    sides = [node.left, *node.comparators]
    enums = {f"{owner}.{field}" for owner in owners for field in ("color", "rank", "top.rank")}
    items = (item for side in sides for item in getattr(side, "elts", [side]))
    has_text = any(isinstance(item, ast.Constant) and isinstance(item.value, str) for item in items)
    return has_text and any(ast.unparse(side) in enums for side in sides)


def _is_random(value: Any) -> bool:
    if isinstance(value, GENERATORS) or isinstance(getattr(value, "__self__", None), GENERATORS):
        return True
    if not callable(value):
        return False
    module = getattr(value, "__module__", None) or type(value).__module__
    if module in ("time", "posix", "nt", "builtins", "datetime"):
        return getattr(value, "__name__", "") in CLOCKS
    return _is_random_module(module)


def _is_random_module(name: str) -> bool:
    return any(f"{name}.".startswith(f"{module}.") for module in RANDOM_MODULES)


def _modules_in(node: ast.AST) -> list[str]:
    """The dotted names that a statement imports."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return []
    prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
    return [prefix + alias.name for alias in node.names]


def _changed_by(unit: Unit, node: ast.AST) -> ast.AST | None:
    """The object that this node writes to, if it writes to one."""
    if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
        return node.value
    if not isinstance(node, ast.Call):
        return None
    called = getattr(node.func, "attr", getattr(node.func, "id", None))
    if called in ("setattr", "__setattr__", "next") and node.args:
        return None if isinstance(node.args[0], ast.Call) else node.args[0]
    is_function = unit.resolve(node.func) is not UNKNOWN  # np.add, say, or a helper method
    if isinstance(node.func, ast.Attribute) and called in MUTATORS and not is_function:
        return node.func.value
    return None


def _root(node: ast.AST) -> ast.AST:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node
