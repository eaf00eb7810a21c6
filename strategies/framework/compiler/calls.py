"""The layer of the translator that handles calls, and the names that a function can see.

A call of a Python function is always inlined: the translator binds the arguments to a new `Frame`
and walks into the function's source. So a function is translated anew at each call, for the types
that it is given there. `_call_known` lists what else can be called.

A refusal becomes a `NotCompilable` on its way out of the innermost function that the user wrote,
so that the message quotes the user's line.

A *refusal* gives up compiling the class, and a *doubt* leaves one decision to the interpreter.
`__init__.py` explains both, and `values.py` defines `Known`, `Either` and the other values.
"""

import ast
import contextlib
import inspect
import linecache
import math
import textwrap
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, is_dataclass
from enum import EnumType
from functools import lru_cache, partial
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any

from numba.core.dispatcher import Dispatcher

from unolab.engine.compiled.jit import Kernel
from unolab.engine.drivers.deciders import Reads
from unolab.engine.errors import brief
from unolab.strategies.framework.compiler import library
from unolab.strategies.framework.compiler.attributes import Attributes, field_names
from unolab.strategies.framework.compiler.flow import Action, Edge
from unolab.strategies.framework.compiler.intrinsics import BUILTINS, call_kernel, member_of
from unolab.strategies.framework.compiler.library import primitives
from unolab.strategies.framework.compiler.library.primitives import PRIMITIVES, REPLACEMENTS
from unolab.strategies.framework.compiler.operators import Body, Generator
from unolab.strategies.framework.compiler.shapes import holds
from unolab.strategies.framework.compiler.values import (
    LOST,
    UNSET,
    Buffer,
    Either,
    Fleeting,
    Known,
    Method,
    Pointer,
    Record,
    Refusal,
    Value,
    describe,
    is_tuple_class,
    tuple_of,
)
from unolab.strategies.framework.introspection import home_of, is_built_in
from unolab.strategies.framework.reach import own_code
from unolab.strategies.framework.source import CACHED, find_definition

Bound = dict[str, Value]  # This has a value for each of some names.

# These functions are pure, so Python can work them out at once for known arguments.
FOLDED: set[Any] = {abs, all, any, bool, divmod, float, frozenset, int, len, max, min, pow, range}
FOLDED |= {round, str, sum, tuple, *filter(callable, vars(math).values())}
# These methods of a known container change nothing, so they can be called at once too.
READING_METHODS = ("get", "index", "count")
DEEPEST_RECURSION = 4  # A deeper call is a doubt.

# This says what to write in place of the functions of these names, which do not compile.
ADVICE = {
    "print": "`unolab replay` shows each score",
    "str": "use the card, its color or its rank",
    "Fraction": "use floats",
    "frozenset": "use set(...)",
    "isinstance": "test `is None`, or a field of the card",
    **dict.fromkeys(("array", "zeros", "ones", "empty"), "use a list"),
    **dict.fromkeys(("attrgetter", "itemgetter"), "use a lambda"),
    **dict.fromkeys(("argmax", "argmin"), "use max or min with a key"),
    **dict.fromkeys(("mean", "fmean", "average"), "write sum(...) / len(...)"),
    **dict.fromkeys(("exp", "log", "sqrt", "tanh"), "use the one in `math`"),
}


class NotCompilable(Exception):
    """A class must be interpreted. The text gives the line that was refused, and why."""


class Definition:
    """The source of a function or a lambda, with what Python's own compiler finds out about it.

    Python compiles a copy of the function, which tells its local names and whether it yields. From
    3.12 those names include the variables of its list comprehensions. Such a variable never gets a
    value here, so reading an outer one of the same name is a doubt.
    """

    def __init__(self, tree: ast.FunctionDef | ast.Lambda) -> None:
        if tree.args.kwarg:
            raise Refusal("a function that takes **keywords does not compile")
        if any(isinstance(node, ast.Global | ast.Nonlocal) for node in ast.walk(tree)):
            raise Refusal("`global` and `nonlocal` do not compile")
        self.arguments, body = tree.args, tree.body
        self.body: Any = (
            body if isinstance(body, list) else [ast.copy_location(ast.Return(body), body)]
        )
        code = self._code_with(ast.unparse(ast.Module(self.body, [])))
        self.names = sorted({*code.co_varnames, *code.co_cellvars})
        self.is_generator = code.co_flags & inspect.CO_GENERATOR
        self._binder = self._code_with("return locals()")

    def bind(self, function: Any, given: Sequence[Value], named: Bound) -> Bound:
        """Return each argument's value in a call, with the defaults of `function`, if there is one.

        Python does the matching, in a call of a function that only returns its arguments. So a call
        that does not fit raises TypeError.
        """
        binder = FunctionType(self._binder, {}, None, function and function.__defaults__)
        binder.__kwdefaults__ = function and function.__kwdefaults__
        bound = binder(*given, **named)
        if rest := self.arguments.vararg:
            bound[rest.arg] = tuple_of(bound[rest.arg])
        return {name: _as_value(each) for name, each in bound.items()}

    def _code_with(self, body: str) -> Any:
        """Return the bytecode of a function that has these arguments, and some text as its body."""
        text = f"def copy({ast.unparse(self.arguments)}):\n{textwrap.indent(body, ' ')}"
        with warnings.catch_warnings(action="ignore"):
            # Any other code among the constants comes first: that of defaults or annotations.
            *_, code = filter(inspect.iscode, compile(text, "", "exec").co_consts)
        return code


define = lru_cache(maxsize=4096)(Definition)


@dataclass(eq=False)
class Frame:
    """One call of a function, or one comprehension, while it is being translated."""

    function: Any  # The code sees this function's globals.
    names: Collection[str]  # These are its local variables.
    outer: "Frame | None" = None  # A local function also sees the frame that it was written in.
    definition: Definition | None = None  # A comprehension has none.
    place: int = -1  # This number stands for the call. `Shapes` explains places.
    node: Any = None  # This node of the source is being translated.
    is_running: bool = True
    last: Bound = field(default_factory=dict)  # A returned lambda still sees these variables.
    consumer: Body | None = None  # In a generator, this translates the loop's body at a `yield`.
    returns: list[Edge] = field(default_factory=list)
    # For each loop that is open, these are the paths of its `break` and `continue` statements.
    loops: list[tuple[list[Edge], list[Edge]]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.is_ours = is_built_in(self.function)  # unolab's code may use primitives and `_names`.
        self.is_library = home_of(self.function)[0].startswith(library.__name__)


@dataclass(eq=False)
class Closure(Fleeting):
    """A lambda or a local function, with the frame in which it was written."""

    definition: Definition
    frame: Frame


class Calls(Attributes):
    """Adds calls and names to the translator."""

    frame: Frame = Frame(holds, ())  # Before the first call, any function of unolab's will do.
    execute: Callable[..., None]  # The layer in `statements.py` has this method.
    # This tells the strategy's own code, whose lines may be quoted, from that of a library.
    is_own = staticmethod(own_code(object))

    def call_value(self, callee: Value, /, *given: Value, **named: Value) -> Value:
        """Translate a call. The callee and the arguments may each be an `Either`."""
        if isinstance(callee, Either):
            return self.split(lambda each: self.call_value(each, *given, **named), callee)
        if isinstance(callee, Record) and callee.cls is Method:
            return self.call_value(*callee.items, *given, **named)
        if isinstance(callee, Closure):
            return self._enter(callee.frame.function, callee.definition, given, named, callee.frame)
        if not isinstance(callee, Known) or not callable(callee.value):
            raise self.refusal("a call", callee)
        return self._call_known(callee.value, given, named)

    def load_name(self, name: str) -> Value:
        """Return what a name holds. A variable that may have no value yet is checked in play."""
        if (frame := self.frame_of(name)) is None:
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

    def store_name(self, name: str, value: Value) -> None:
        """Assign to a local variable."""
        frame = self.frame_of(name)
        if not (frame and frame.is_running):
            raise Refusal(f"`{name}` is set after its function has returned")
        self.variables[frame.place, name] = value

    def generator(self, frame: Frame, bound: Bound, code: Action) -> Value:
        """Return a generator that translates `code` in a frame, once a loop consumes it."""

        def run(body: Body) -> None:
            caller = self.frame

            def consume(item: Value) -> None:
                with self._within(caller, self.place_of(self.frame.node)):
                    body(item)

            frame.consumer = consume
            self._run(frame, bound, code)

        return Generator(run, self.innermost_loop)

    def _call_known(self, function: Any, given: Sequence[Value], named: Bound) -> Value:
        """Translate a call of a known function, by the first way that applies to it."""
        if isinstance(function, CACHED) and is_built_in(function) and given:
            function = function.__wrapped__  # Our own caches serve only the interpreter.
        owner = getattr(function, "__self__", None)
        key = function if isinstance(function, FunctionType | BuiltinMethodType | type) else None
        is_unary = len(given) == 1 and not named
        if isinstance(function, MethodType):
            return self.call_value(Known(function.__func__), Known(owner), *given, **named)
        if key and str(function.__module__).startswith("unolab.experiments.tools."):
            raise Refusal(f"`{function.__qualname__.partition('.')[0]}` runs only in Python")
        if _can_fold(function, key, owner, [*given, *named.values()]):
            return self.fold(function, *given, **named)
        if key in BUILTINS and is_unary:
            return self.split(partial(BUILTINS[key], self), *given)
        if key in PRIMITIVES and self.frame.is_ours:
            write = partial(PRIMITIVES[key], self)
            # A list can hold an `Either` as it is.
            is_store = key in (primitives.put, primitives.push)
            return self.split(lambda: write(*given)) if is_store else self.split(write, *given)
        if isinstance(function := REPLACEMENTS.get(key, function), FunctionType):
            if (tree := find_definition(function)) is None:
                raise Refusal(f"the source of {function.__name__} is not available, or has changed")
            return self._enter(function, define(tree), given, named)
        if type(function) is EnumType and is_unary:
            return self.split(partial(member_of, self, function), *given)
        if isinstance(function, type):
            return self._construct(function, given, named)
        if isinstance(function, BuiltinMethodType):  # It may be `.get` of a constant, for example.
            container = self.stored(Known(owner), tuples=type(owner) is not EnumType)
            if isinstance(container, Record):
                return self.call_value(
                    self.attribute(container, function.__name__), *given, **named
                )
        if isinstance(function, Kernel) and is_built_in(function):
            return call_kernel(self, function, *given)
        raise _unsupported(function)

    def _construct(self, kind: Any, given: Sequence[Value], named: Bound) -> Value:
        """Make a named tuple or, in unolab's own code, an object of one of its classes."""
        maker = next(each for each in kind.__mro__ if {"__new__", "__init__"} & vars(each).keys())
        if is_tuple_class(kind) and "_fields" in vars(maker):
            # Python puts the values in their places, and fills the others with plain defaults.
            made: Any = self.fold(lambda: kind(*given, **named))
            return tuple_of(map(_as_value, made.value), kind)
        is_complete = 0 < len(given) == len(field_names(kind))
        if not (self.frame.is_ours and is_built_in(kind) and is_complete):
            raise _unsupported(kind)
        return Record(kind, tuple(given))

    def _enter(
        self,
        function: Any,
        definition: Definition,
        given: Sequence[Value],
        named: Bound,
        outer: Frame | None = None,
    ) -> Value:
        """Inline a function's body, or return a generator that will.

        A local function comes with the `outer` frame in which it was written, and has no defaults.
        """
        frame = Frame(function, definition.names, outer, definition)
        if frame.is_library:
            given = list(map(self.stored, given))
        try:
            bound = definition.bind(None if outer else function, given, named)
        except TypeError:
            name = function.__name__.strip("_")
            raise Refusal(f"these arguments do not compile for `{name}`") from None
        body = partial(self.execute, definition.body)
        if definition.is_generator:
            return self.generator(frame, bound, body)
        if frame.is_ours or outer or holds(bound.values(), Buffer | Closure | Generator):
            return self._run(frame, bound, body)
        # Nothing that it was given can hold on to the lists that it makes. So unless it returns
        # one, their memory is free again.
        mark, result = self.mark(), self._run(frame, bound, body)
        if not holds([result], Pointer | Fleeting):
            self.release(mark)
        return result

    def _run(self, frame: Frame, bound: Bound, body: Action) -> Value:
        """Translate a frame's code with its variables in scope, and merge its returns."""
        # Inlining a user's recursive function would never end, so count how often it is already
        # being called.
        source = frame.definition or frame.node
        if not frame.is_ours and list(self.running.values()).count(source) > DEEPEST_RECURSION:
            self.reads |= Reads.PERHAPS  # Python goes on from here, and could read the history.
            self.doubt()
        place = frame.place = self.place_of(self.frame.node, source)
        self.variables.update({(place, name): bound.get(name, UNSET) for name in frame.names})
        self.running[place] = source
        with self._within(frame, place):
            self.follow(frame.returns, body)
        del self.running[place]
        frame.is_running = False
        result = self.merge(frame.returns)
        last = {name: self.variables.pop((place, name)) for name in frame.names}
        if len(frame.returns) == 1 and not frame.consumer:
            frame.last = last
        return result

    @contextlib.contextmanager
    def _within(self, frame: Frame, place: int) -> Iterator[None]:
        """Make a frame the current one, and add its line to a refusal if it is the user's."""
        before, node = (self.frame, self.place), frame.node
        self.frame, self.place = frame, place
        try:
            yield
        except Refusal as refusal:
            if frame.is_ours or frame.node is None:
                raise
            if not self.is_own(frame.function):
                raise _unsupported(frame.function) from None
            file, line = frame.function.__code__.co_filename, frame.node.lineno
            text = brief(linecache.getline(file, line).strip())
            raise NotCompilable(f"{file}, line {line}: in {text}, {refusal}") from None
        finally:
            (self.frame, self.place), frame.node = before, node

    def frame_of(self, name: str) -> Frame | None:
        """Return the frame whose variable a name is, or None if it is a global."""
        frame: Frame | None = self.frame
        while frame and name not in frame.names:
            frame = frame.outer
        return frame


def _as_value(argument: Any) -> Value:
    """Return an argument that Python has bound. A default is a plain object, and so is known."""
    return argument if isinstance(argument, Value) else Known(argument)


def _global(function: FunctionType, name: str) -> Any:
    """Return what a name holds that is not local: a variable of a closure, or a global."""
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    with contextlib.suppress(NameError, ValueError):
        if name in cells:
            return cells[name].cell_contents
        if not name.startswith("__") or name.endswith("__"):  # Otherwise Python may rename it.
            return eval(name, function.__globals__)  # This also finds built-ins and lazy imports.
    raise Refusal(f"`{name}` is not defined")


def _can_fold(function: Any, key: Any, owner: Any, values: Sequence[Value]) -> bool:
    """Return whether a call can be made now, once and for all.

    A cached function without arguments counts: it is the usual way to load a table on first use.
    """
    if not all(isinstance(each, Known) and not isinstance(each.value, Iterator) for each in values):
        return False
    if isinstance(function, BuiltinMethodType) and not inspect.ismodule(owner):
        return isinstance(owner, str) or function.__name__ in READING_METHODS
    is_constant = isinstance(function, CACHED) and not values
    return key in FOLDED or isinstance(function, EnumType) or is_constant


def _unsupported(function: Any) -> Refusal:
    """Return the refusal of a call, with advice where there is a simple way round it."""
    name = getattr(function, "__name__", type(function).__name__)
    advice = ADVICE.get(name)
    if isinstance(function, CACHED):
        # A cache may hold answers from before a global changed, and takes 1 and 1.0 for one key.
        advice = "take off its cache, which compiled code does not need"
    elif isinstance(function, Dispatcher):
        advice = "take off numba's decorator"
    elif is_dataclass(function):
        advice = "a NamedTuple does"
    return Refusal(f"`{name}(...)` does not compile" + (f": {advice}" if advice else ""))
