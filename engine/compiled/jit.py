"""Kernels: functions that numba compiles on first use, and that are then cached."""

import functools
import logging
import sys
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import types
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.typing.templates import AbstractTemplate

from unolab.engine.compiled.cache import cached, digest, source_digest
from unolab.engine.compiled.pipeline import Routine, compile_entry, compile_routine

Function = TypeVar("Function", bound=Callable[..., Any])
Arguments = tuple[Any, ...]  # numba's types

OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

log = logging.getLogger(__name__)


def kernel(function: Function) -> Function:
    """Compile a function that allocates nothing, which spares it all reference counting."""
    return cast(Function, Kernel(function))


def inline(function: Function) -> Function:
    """A `kernel` that melts into its callers."""
    return cast(Function, Kernel(function, is_inlined=True))


def rare(function: Function) -> Function:
    """A `kernel` that hot loops seldom call, and that costs them nothing when they do not.

    numba prepares for a call on entry to the calling function; the relay moves that to the call.
    """
    compiled = kernel(function)
    relay = Kernel(lambda *args: compiled(*args), is_inlined=True)
    return cast(Function, functools.update_wrapper(relay, function))


def allocating_kernel(function: Function) -> Function:
    """A `kernel` that may make arrays."""
    return cast(Function, Kernel(function, allocates=True))


class Kernel:
    """Python calls its entry, and compiled code its routine. Each is made for the types given."""

    __name__: str
    __qualname__: str

    def __init__(
        self, function: Callable[..., Any], *, is_inlined: bool = False, allocates: bool = False
    ) -> None:
        functools.update_wrapper(self, function)
        self.py_func, self.is_inlined, self.allocates = function, is_inlined, allocates
        self._options = OPTIONS | {"_nrt": allocates, "forceinline": is_inlined}
        self._routines: dict[Arguments, Routine] = {}

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self._dispatcher(*args, **keywords)

    def __reduce__(self) -> str:
        return self.__qualname__

    def __repr__(self) -> str:
        return f"<kernel {self.__module__}.{self.__qualname__}>"

    def entry(self, arguments: Arguments) -> Any:
        """numba's `CompileResult`."""
        self._dispatcher.compile(arguments)
        return self._dispatcher.overloads[arguments]

    def routine(self, arguments: Arguments) -> Routine:
        with global_compiler_lock:
            if arguments not in self._routines:
                routine = self._cached(compile_routine, arguments)
                context = cpu_target.target_context
                context.insert_user_function(self, routine.fndesc, [routine.library])
                self._routines[arguments] = routine
            return self._routines[arguments]

    def load_overload(self, arguments: Arguments, context: Any) -> Any:
        """As the dispatcher's cache, which always has an answer."""
        if self.allocates:  # numba's run-time library. The others start far sooner without it.
            context.refresh()
        return self._cached(
            compile_entry,
            arguments,
            dump=CompileResult._reduce,
            load=lambda saved: CompileResult._rebuild(context, *saved),
        )

    @cached_property
    def _dispatcher(self) -> Any:
        with global_compiler_lock:
            dispatcher = CPUDispatcher(self.py_func, {}, self._options)
        dispatcher._cache = self
        dispatcher._compilation_chain_init_hook = lambda: None  # would load others' extensions
        return dispatcher

    @cached_property
    def _numba_type_(self) -> Any:
        def generic(_: Any, given: Arguments, named: dict[str, Any]) -> Any:
            pysig, arguments = self._dispatcher.fold_argument_types(given, named)
            return self.routine(tuple(arguments)).signature.replace(pysig=pysig)

        return types.Function(type("Call", (AbstractTemplate,), {"key": self, "generic": generic}))

    def _cached(self, how: Callable[..., Any], arguments: Arguments, **stored: Any) -> Any:
        name = self._name(how.__name__, arguments)
        build = functools.partial(how, self.py_func, arguments, self._options, name)
        return cached(name, build, before_waiting=_explain_the_wait, **stored)

    def _name(self, role: str, arguments: Arguments) -> str:
        """It changes with any source that may be compiled in, such as that of a recorder."""
        classes = list(_classes_in(arguments))
        modules = self.__module__, *(each.__module__ for each in classes)
        sources = sorted(set(map(source_digest, set().union(*map(_folders_of, modules)))))
        held = [cell.cell_contents for cell in self.py_func.__closure__ or ()]
        identity = role, self, held, self._options
        found = digest(identity, list(map(str, arguments)), classes, sources)
        return f"{self.__name__.strip('<_>')}_{found}"


def _classes_in(arguments: Any) -> Iterator[type]:
    for argument in arguments:
        if isinstance(argument, types.BaseNamedTuple | types.EnumMember):
            yield argument.instance_class
        if isinstance(argument, types.BaseTuple):
            yield from _classes_in(argument)


@cache
def _folders_of(name: str) -> frozenset[Path]:
    """A module's own, and those of the kernels that it has imported, and so on."""
    module = sys.modules[name]
    others = {each.__module__ for each in vars(module).values() if type(each) is Kernel}
    return frozenset([Path(str(module.__file__)).parent]).union(*map(_folders_of, others - {name}))


@cache
def _explain_the_wait() -> None:
    log.info("Compiling the kernel. This happens once; later runs load it from a cache.")
