"""Calls, each of which is inlined, and the names that a function can see."""

import ast
import builtins
import contextlib
import dataclasses
import functools
import inspect
import linecache
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import EnumType
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any

from numba.core.dispatcher import Dispatcher

from unolab.engine.compiled.jit import Kernel
from unolab.engine.errors import brief
from unolab.strategies.framework.compiler import library
from unolab.strategies.framework.compiler.codegen.flow import Edge
from unolab.strategies.framework.compiler.codegen.shapes import Shapes, contains
from unolab.strategies.framework.compiler.codegen.values import (
    LOST,
    UNSET,
    Buffer,
    Either,
    Fleeting,
    Known,
    Pointer,
    Record,
    Refusal,
    Value,
    describe,
    is_tuple_class,
    tuple_of,
)
from unolab.strategies.framework.compiler.library import functions, iterators  # noqa: F401
from unolab.strategies.framework.compiler.library.replacing import REPLACEMENTS
from unolab.strategies.framework.compiler.translation import builtins as listed
from unolab.strategies.framework.compiler.translation.definitions import Definition, definition_of
from unolab.strategies.framework.compiler.translation.kernels import call_kernel
from unolab.strategies.framework.compiler.translation.objects import (
    Method,
    Objects,
)
from unolab.strategies.framework.compiler.translation.operators import Body, Generator
from unolab.strategies.framework.introspection import is_built_in
from unolab.strategies.framework.source import CACHED

VIEW = "unolab.engine.observation."
ADVICE = {
    "print": ": `unolab replay` shows each score",
    "str": ": use the card, its color or its rank",
    "Fraction": ": use floats",
    "frozenset": ": use set(...)",
    "isinstance": ": test `is None`, or a field of the card",
    **dict.fromkeys(("array", "zeros", "ones", "empty"), ": use a list"),
    **dict.fromkeys(("argmax", "argmin"), ": use max or min with a key"),
    **dict.fromkeys(("mean", "fmean", "average"), ": write sum(...) / len(...)"),
    **dict.fromkeys(("exp", "log", "sqrt", "tanh"), ": use the one in `math`"),
}
DEEPEST_RECURSION = 4
READING_METHODS = ("get", "index", "count")


class NotCompilable(Exception):
    """The line at which a translation was refused, and why."""


@dataclass(eq=False)
class Frame:
    """A call of a function, or a comprehension."""

    function: FunctionType  # whose globals it sees
    names: frozenset[str]
    outer: "Frame | None"  # in which it was written
    caller: "Frame | None"
    definition: Definition | None = None
    place: int = -1
    node: Any = None  # that is being translated
    is_running: bool = True
    last: dict[str, Value] = field(default_factory=dict)  # for what it returns, such as a lambda
    consumer: Body | None = None  # of a generator
    returns: list[Edge] = field(default_factory=list)
    loops: list[tuple[list[Edge], list[Edge]]] = field(default_factory=list)  # break, continue

    @functools.cached_property
    def is_ours(self) -> bool:
        return is_built_in(self.function)


@dataclass(eq=False)
class Closure(Fleeting):
    definition: Definition
    frame: Frame
    defaults: dict[str, Value]


class Calls(Objects):
    def __init__(self, arguments: Sequence[Any], shapes: Shapes) -> None:
        super().__init__(arguments, shapes)
        self.frame = Frame(definition_of, frozenset(), None, None)  # type: ignore[arg-type]

    def execute(self, statements: list[ast.stmt]) -> None:
        raise NotImplementedError

    @property
    def is_ours(self) -> bool:
        return self.frame.is_ours

    @property
    def is_library(self) -> bool:
        return self.is_ours and self.frame.function.__module__.startswith(library.__name__)

    @property
    def may_overflow(self) -> bool:
        return not self.frame.function.__globals__.get("__name__", "").startswith(VIEW)

    def call(self, callee: Value, /, *given: Value, **named: Value) -> Value:
        if isinstance(callee, Either):
            return self.split(lambda each: self.call(each, *given, **named), callee)
        if isinstance(callee, Record) and callee.cls is Method:
            return self.call(*callee.items, *given, **named)
        if isinstance(callee, Closure):
            made = callee.frame
            return self._inline(
                made.function, callee.definition, made, callee.defaults, given, named
            )
        if not isinstance(callee, Known) or not callable(callee.value):
            raise self.refusal("a call", callee)
        return self._call_known(callee.value, given, named)

    def load(self, name: str) -> Value:
        if (frame := self._home_of(name)) is None:
            return Known(_global(self.frame.function, name))
        if not frame.is_running and name not in frame.last:
            raise Refusal(f"`{name}` is read after its function has returned")

        def checked(value: Value) -> Value:
            if value == UNSET:
                self.doubt()
            if value == LOST:
                raise Refusal(f"`{name}` is {describe(value)}")
            return value

        value = self.variables[frame.place, name] if frame.is_running else frame.last[name]
        is_safe = isinstance(value, Either) and UNSET not in value.variants
        return value if is_safe else self.split(checked, value)

    def store(self, name: str, value: Value) -> None:
        frame = self._home_of(name)
        if not (frame and frame.is_running):
            raise Refusal(f"`{name}` is set after its function has returned")
        self.variables[frame.place, name] = value

    def generator(self, frame: Frame, bound: dict[str, Value], run: Callable[[], None]) -> Value:
        def feed(body: Body) -> None:
            consumer = self.frame

            def consume(item: Value) -> None:
                with self._within(consumer, self.place_of(self.frame.node)):
                    body(item)

            frame.consumer, frame.caller = consume, consumer
            self._run(frame, bound, run)

        return Generator(feed, self.innermost_loop)

    def _call_known(self, function: Any, given: Sequence[Value], named: dict[str, Value]) -> Value:
        values = [*given, *named.values()]
        are_known = all(isinstance(each, Known) for each in values)
        owner = getattr(function, "__self__", None)
        key = function if isinstance(function, FunctionType | BuiltinMethodType | type) else None
        if isinstance(function, MethodType):
            return self.call(Known(function.__func__), Known(owner), *given, **named)
        if key and str(function.__module__).startswith("unolab.experiments.tools."):
            raise Refusal(f"`{function.__qualname__.partition('.')[0]}` runs only in Python")
        if are_known and _is_pure(function, key, owner, values):
            return self.fold(function, *given, **named)
        if builtin := listed.BUILTINS.get(key) or (listed.OURS.get(key) if self.is_ours else None):
            if named or not _fits(builtin, len(given)):
                raise Refusal(f"this form of `{function.__name__}` does not compile")
            whole = len(given) - (key in listed.KEEP_WHOLE)
            return self.split(lambda *some: builtin(self, *some, *given[whole:]), *given[:whole])
        if isinstance(function := REPLACEMENTS.get(key, function), FunctionType):
            if str(function.__module__).startswith(library.__name__):
                given = list(map(self.stored, given))
            definition, defaults = definition_of(function), _defaults(function)
            return self._inline(function, definition, None, defaults, given, named)
        if isinstance(function, type):
            return self._construct(function, given, named)
        if isinstance(function, BuiltinMethodType) and isinstance(
            container := self.stored(Known(owner), tuples=type(owner) is not EnumType), Record
        ):
            return self.call(self.attribute(container, function.__name__), *given, **named)
        if type(function) in (operator.attrgetter, operator.itemgetter) and len(values) == 1:
            return self._get(function, *given)
        if isinstance(function, Kernel) and is_built_in(function):
            return call_kernel(self, function, *given)
        if isinstance(function, CACHED):
            return self._uncached(function, given, named)
        name = getattr(function, "__name__", type(function).__name__)
        advice = ": take off numba's decorator" * isinstance(function, Dispatcher)
        raise Refusal(f"`{name}` does not compile{advice or ADVICE.get(name, '')}")

    def _uncached(self, function: Any, given: Sequence[Value], named: dict[str, Value]) -> Value:
        """A cache changes nothing, unless what it hands out can be changed."""
        self.hashable(Record(tuple, (*given, *named.values())))
        result = self.call(Known(function.__wrapped__), *given, **named)
        try:
            if not isinstance(result, Known):
                self.split(self.hashable, result)
        except Refusal:
            raise Refusal(f"take the cache off `{function.__name__}`, or return a tuple") from None
        return result

    def _get(self, getter: Any, owner: Value) -> Value:
        def one(wanted: Any) -> Value:
            if type(getter) is operator.itemgetter:
                return self.split(self.item, owner, Known(wanted))
            found = owner
            for name in wanted.split("."):
                found = self.split(functools.partial(self.attribute, name=name), found)
            return found

        parts = list(map(one, getter.__reduce__()[1]))
        return tuple_of(parts) if len(parts) > 1 else parts[0]

    def _construct(self, kind: Any, given: Sequence[Value], named: dict[str, Value]) -> Value:
        if isinstance(kind, EnumType) and len(given) == 1 and not named:
            return self.split(functools.partial(listed.member_of, self, kind), *given)
        names = getattr(kind, "__match_args__", None)
        is_named = is_tuple_class(kind) and "_fields" in vars(_defining(kind, "__new__"))
        if not names or not (is_named or (self.is_ours and is_built_in(kind))):
            advice = ADVICE.get(
                kind.__name__, ": a NamedTuple does" * dataclasses.is_dataclass(kind)
            )
            raise Refusal(f"`{kind.__name__}(...)` does not compile{advice}")
        defaults = {k: Known(v) for k, v in getattr(kind, "_field_defaults", {}).items()}
        bound = dict(zip(names, given, strict=False), **named)
        if len(bound) != len(given) + len(named) or (defaults | bound).keys() != set(names):
            self.doubt()
        items = tuple((defaults | bound)[name] for name in names)
        return tuple_of(items, kind) if is_named else Record(kind, items)

    def _inline(
        self,
        function: FunctionType,
        definition: Definition,
        outer: Frame | None,
        defaults: dict[str, Value],
        given: Sequence[Value],
        named: dict[str, Value],
    ) -> Value:
        frame = Frame(function, definition.names, outer, self.frame, definition)
        if (bound := definition.bind(list(given), named, defaults)) is None:
            raise Refusal(f"these arguments do not compile for `{function.__name__.strip('_')}`")
        body = functools.partial(self.execute, definition.body)
        if definition.is_generator:
            return self.generator(frame, bound, body)
        holders = (Buffer, Closure, Generator)
        if frame.is_ours or outer or any(contains(each, holders) for each in bound.values()):
            return self._run(frame, bound, body)
        # Nothing that it was given can hold on to the lists that it makes.
        mark, result = self.mark(), self._run(frame, bound, body)
        if not contains(result, (Pointer, Fleeting)):
            self.release(mark)
        return result

    def _run(self, frame: Frame, bound: dict[str, Value], body: Callable[[], None]) -> Value:
        caller, depth = frame.caller, 0
        while caller and frame.definition and not frame.is_ours:
            depth, caller = depth + (caller.definition is frame.definition), caller.caller
        if depth > DEEPEST_RECURSION:
            self.leave_to_python()
        place = frame.place = self.place_of(self.frame.node, frame.definition or frame.node)
        self.variables.update({(place, name): bound.get(name, UNSET) for name in frame.names})
        self.running.add(place)
        try:
            with self._within(frame, place):
                self.follow(frame.returns, body)
        finally:
            self.running.discard(place)
            frame.is_running = False
        result = self.meet(frame.returns)
        last = {name: self.variables.pop((place, name)) for name in frame.names}
        if len(frame.returns) == 1 and not frame.consumer:
            frame.last = last
        return result

    @contextlib.contextmanager
    def _within(self, frame: Frame, place: int) -> Iterator[None]:
        before, node = (self.frame, self.place), frame.node
        self.frame, self.place = frame, place
        try:
            yield
        except Refusal as refusal:
            if frame.is_ours or frame.node is None:
                raise
            file, line = frame.function.__code__.co_filename, frame.node.lineno
            text = brief(linecache.getline(file, line).strip())
            raise NotCompilable(f"{file}, line {line}: in {text}, {refusal}") from None
        finally:
            (self.frame, self.place), frame.node = before, node

    def _home_of(self, name: str) -> Frame | None:
        frame: Frame | None = self.frame
        while frame and name not in frame.names:
            frame = frame.outer
        return frame


def _global(function: FunctionType, name: str) -> Any:
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    with contextlib.suppress(KeyError, ValueError):
        if name in cells:
            return cells[name].cell_contents
        if not name.startswith("__") or name.endswith("__"):  # else Python may have renamed it
            return (function.__globals__ if name in function.__globals__ else vars(builtins))[name]
    raise Refusal(f"`{name}` is not defined")


def _defaults(function: FunctionType) -> dict[str, Value]:
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    found = dict(zip(reversed(names), reversed(function.__defaults__ or ()), strict=False))
    return {name: Known(value) for name, value in (found | (function.__kwdefaults__ or {})).items()}


def _is_pure(function: Any, key: Any, owner: Any, values: Sequence[Any]) -> bool:
    """Whether a call on constants can be made now, once and for all."""
    if any(isinstance(each.value, Iterator) for each in values):
        return False
    if isinstance(function, BuiltinMethodType) and not inspect.ismodule(owner):
        return isinstance(owner, str) or function.__name__ in READING_METHODS
    is_constant = isinstance(function, CACHED) and not values
    return key in listed.FOLDED or isinstance(function, EnumType) or is_constant


@functools.cache
def _fits(builtin: Any, count: int) -> bool:
    try:
        inspect.signature(builtin).bind(None, *[None] * count)
    except TypeError:
        return False
    return True


def _defining(kind: type, name: str) -> type:
    return next(each for each in kind.__mro__ if name in vars(each))
