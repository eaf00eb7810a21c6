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
from functools import cached_property
from itertools import filterfalse
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from unolab.engine.cards import Card
from unolab.engine.errors import unknown
from unolab.engine.observation.view import View
from unolab.strategies.framework.base import METHODS, USE_A_BOT, Strategy, StrategyError, fits
from unolab.strategies.framework.bot import BotFactory
from unolab.strategies.framework.checks.set_order import UnstableSets
from unolab.strategies.framework.checks.units import UNKNOWN, Unit, is_text
from unolab.strategies.framework.importing import imported_by, nodes_in, taken_for
from unolab.strategies.framework.introspection import is_built_in, names_read
from unolab.strategies.framework.plain_function import played_by, written_as
from unolab.strategies.framework.reach import methods_of, reach
from unolab.strategies.framework.seeding import GLOBAL_GENERATORS
from unolab.strategies.framework.source import CACHED, place_of

UNSEEDABLE_MODULES = ("secrets", "uuid")
GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
SEEDABLE: Any = (*GENERATORS, np.random.default_rng, np.random.PCG64, np.random.SeedSequence)
SEEDABLE += (random.seed, np.random.seed)
CLOCKS = {"time", "time_ns", "perf_counter", "monotonic", "process_time", "urandom"}
CLOCKS |= {"now", "today", "getpid"}
MUTATORS = {"add", "append", "clear", "extend", "insert", "pop", "remove", "setdefault", "update"}

HIDDEN_RANDOMNESS = (
    "{} is hidden randomness. Use the functions of random or numpy.random, which are seeded for "
    "each decision, or extend Bot"
)
NO_SEED = "`{}` gives other numbers in every run: give it a seed"
UNSTABLE_SET = "the set `{0}` has another order in every run: write sorted({0})"
HIDDEN_STATE = "{} keeps state. " + USE_A_BOT


def check_purity(*instances: Strategy) -> str | None:
    """Raise StrategyError at the first fault in some instances of one class.

    It checks the signatures of the methods that the game calls, and notes what each calls its view
    and card. It then looks at every node of every function of the user's that those reach, at
    the assignments of the globals that they read, and last at the values that they reach, for a
    generator of random numbers.

    A bot may do anything, so only its signatures can be at fault. If it depends on the order of a
    set, it cannot be repeated, and that reason is returned.
    """
    kind, is_bot = played_by(type(instances[0])), isinstance(instances[0], BotFactory)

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
    reached = reach(type(instances[0]), instances)
    caches = [value for _, value in reached.values if isinstance(value, CACHED | cached_property)]
    cached = reach(Strategy, caches).functions
    units: dict[FunctionType, Unit] = {}
    classes = [base.__qualname__ for base in kind.__mro__]
    for function in filterfalse(is_built_in, reached.functions):
        if function.__qualname__.rpartition(".")[0] in classes:
            roles[function].setdefault("self", "self")
        unit = units[function] = Unit(kind, function, roles[function])
        for node in nodes_in(unit.body):
            if not is_bot and (fault := next(_faults(unit, node, function in cached), None)):
                raise refusal(unit.code, getattr(node, "lineno", 0), fault)
            if isinstance(node, ast.Call):  # It may hand the strategy to a helper.
                for parameter, argument in unit.arguments(node):
                    if unit.resolve(argument) is kind:
                        roles[unit.resolve(node.func)]["self"] = parameter
    modules = list(_used_globals(units.values()))
    for unit, node in UnstableSets(reached, units).loops([*units.values(), *modules]):
        error = refusal(unit.code, node.lineno, UNSTABLE_SET.format(ast.unparse(node)))
        if not is_bot:
            raise error
        return str(error)
    if is_bot:
        return None
    for name, value in reached.values:
        if _is_random(value):
            raise StrategyError(f"{place_of(kind)}: {HIDDEN_RANDOMNESS.format(f'`{name}`')}")
    for unit in [*modules, *units.values()]:
        for node in nodes_in(unit.body):
            match node:
                case ast.Call(called, [], []) if any(unit.resolve(called) is f for f in SEEDABLE):
                    raise refusal(unit.code, node.lineno, NO_SEED.format(ast.unparse(node)))
    return None


def _faults(unit: Unit, node: ast.AST, is_cached: bool) -> Iterator[str]:
    """Yield what is wrong with one node of a function, whose result a cache may keep."""
    view, card = unit.roles.get("view"), unit.roles.get("card")
    imported = imported_by(node)
    if _is_random(unit.resolve(node)) or any(map(_is_unseedable, imported)):
        yield HIDDEN_RANDOMNESS.format(f"`{ast.unparse(node)}`")
    if is_cached and id(getattr(unit.resolve(node), "__self__", None)) in GLOBAL_GENERATORS:
        yield f"a cache would keep `{ast.unparse(node)}` from whichever decision came first"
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
        case ast.Call(ast.Name("hash"), [item]) if is_text(item):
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


def _has_enum_and_text(sides: list[ast.expr], *owners: str | None) -> bool:
    """Return whether a comparison is like `card.color == "red"`, which is never true."""
    enums = {f"{owner}.{field}" for owner in owners for field in ("color", "rank", "top.rank")}
    return any(map(is_text, sides)) and any(ast.unparse(side) in enums for side in sides)


def _is_random(value: Any) -> bool:
    """Return whether a value is a clock or a generator that no decision seeds, or draws on one."""
    if isinstance(owner := value.__self__ if inspect.isbuiltin(value) else value, GENERATORS):
        return id(owner) not in GLOBAL_GENERATORS
    if not callable(value):
        return inspect.ismodule(value) and _is_unseedable(value.__name__)
    module = getattr(value, "__module__", None) or type(value).__module__
    if module in ("time", "posix", "nt", "builtins", "datetime"):
        return getattr(value, "__name__", "") in CLOCKS
    return _is_unseedable(module) or value is random.SystemRandom


def _is_unseedable(module: str) -> bool:
    return module.partition(".")[0] in UNSEEDABLE_MODULES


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
