"""The decorators that make a function a *kernel*: one that numba compiles on first use.

They stand in for `numba.njit`, which would compile far more slowly (see `pipeline.py`), and whose
cache does not notice an edit to a function in another file. Kernels release the GIL, so threads can
play side by side.
"""

import functools
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import config, types
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.typing.templates import AbstractTemplate

from unolab.engine.compiled.cache import cache_folder, cached, digest, source_digest
from unolab.engine.compiled.pipeline import Routine, compile_kernel

Function = TypeVar("Function", bound=Callable[..., Any])
# These are the numba types of a call's arguments.
Arguments = tuple[Any, ...]

OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

log = logging.getLogger(__name__)


def kernel(function: Function) -> Function:
    """Make a kernel of a function that allocates nothing, and so needs no reference counts."""
    return cast(Function, Kernel(function))


def inline(function: Function) -> Function:
    """Make a kernel that is inlined into the kernels that call it."""
    return cast(Function, Kernel(function, is_inlined=True))


def rare(function: Function) -> Function:
    """Make a kernel that hot loops seldom call, and that costs them nothing when they do not.

    numba prepares for a call on entry to the calling function. Going through an inlined relay moves
    that work to the call itself.
    """
    compiled = kernel(function)
    relay = Kernel(lambda *args: compiled(*args), is_inlined=True)
    return cast(Function, functools.update_wrapper(relay, function))


def allocating_kernel(function: Function) -> Function:
    """Make a kernel that may create arrays."""
    return cast(Function, Kernel(function, allocates=True))


class Kernel:
    """A function with its compiled forms, each made for the argument types that it is given.

    Python calls its *entry*, which is machine code. Other kernels call its *routine*, which stays
    LLVM code and is linked into them.
    """

    __name__: str
    __qualname__: str

    def __init__(
        self, function: Callable[..., Any], *, is_inlined: bool = False, allocates: bool = False
    ) -> None:
        functools.update_wrapper(self, function)
        self.py_func, self.is_inlined, self.allocates = function, is_inlined, allocates
        # `_nrt` switches on numba's run-time library, which counts references to arrays.
        self._options = OPTIONS | {"_nrt": allocates, "forceinline": is_inlined}
        self._routines: dict[Arguments, Routine] = {}

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        """Run the entry for the types of these arguments."""
        return self._dispatcher(*args, **keywords)

    def __reduce__(self) -> str:
        return self.__qualname__

    def __repr__(self) -> str:
        return f"<kernel {self.__module__}.{self.__qualname__}>"

    def entry(self, arguments: Arguments) -> Any:
        """Return the entry for these argument types, as numba's `CompileResult`."""
        self._dispatcher.compile(arguments)
        return self._dispatcher.overloads[arguments]

    @cached_property
    def on_integers(self) -> Callable[..., Any]:
        """The entry for arguments that are all integers. It skips the look at their types."""
        arguments = (types.int64,) * self.py_func.__code__.co_argcount
        return cast(Callable[..., Any], self.entry(arguments).entry_point)

    def routine(self, arguments: Arguments) -> Routine:
        """Return the routine for these argument types, and make it known to numba."""
        with global_compiler_lock:
            if arguments not in self._routines:
                routine = self._cached(arguments, self._options | {"no_cpython_wrapper": True})
                context = cpu_target.target_context
                context.insert_user_function(self, routine.fndesc, [routine.library])
                self._routines[arguments] = routine
            return self._routines[arguments]

    def load_overload(self, arguments: Arguments, context: Any) -> Any:
        """Load or compile an entry. numba calls this, since a `Kernel` poses as its cache."""
        # This loads numba's run-time library. That is slow, and only a kernel that allocates needs
        # it.
        if self.allocates:
            context.refresh()
        return self._cached(
            arguments,
            self._options,
            dump=CompileResult._reduce,
            load=lambda saved: CompileResult._rebuild(context, *saved),
        )

    @cached_property
    def _dispatcher(self) -> Any:
        with global_compiler_lock:
            dispatcher = CPUDispatcher(self.py_func, {}, self._options)
        dispatcher._cache = self
        # By default this hook loads the numba extensions of other installed packages.
        dispatcher._compilation_chain_init_hook = lambda: None
        return dispatcher

    @cached_property
    def _numba_type_(self) -> Any:
        """The kernel's type inside another kernel, which makes a call use the routine."""

        def generic(_: Any, given: Arguments, named: dict[str, Any]) -> Any:
            pysig, arguments = self._dispatcher.fold_argument_types(given, named)
            return self.routine(tuple(arguments)).signature.replace(pysig=pysig)

        return types.Function(type("Call", (AbstractTemplate,), {"key": self, "generic": generic}))

    def _cached(self, arguments: Arguments, options: dict[str, Any], **stored: Any) -> Any:
        """Return from the cache what compiles for these argument types and options."""
        name = self._name(arguments, options)
        build = functools.partial(compile_kernel, self.py_func, arguments, options, name)
        with _jit_enabled():
            return cached(name, build, before_waiting=_explain_the_wait, **stored)

    def _name(self, arguments: Arguments, options: dict[str, Any]) -> str:
        """Return the name in the cache, which changes with any source that may be compiled in."""
        classes = list(_classes_in(arguments))
        held = [cell.cell_contents for cell in self.py_func.__closure__ or ()]
        # A wrapper such as `by_address` holds a kernel, which may come from any folder.
        parts = self, *classes, *(each for each in held if type(each) is Kernel)
        modules = (each.__module__ for each in parts)
        sources = sorted(set(map(source_digest, set().union(*map(_folders_of, modules)))))
        found = digest(self, held, options, list(map(str, arguments)), classes, sources)
        return f"{self.__name__.strip('<_>')}_{found}"


@contextmanager
def _jit_enabled() -> Iterator[None]:
    """Override NUMBA_DISABLE_JIT during the block, since kernels cannot run as plain Python."""
    setting, config.DISABLE_JIT = config.DISABLE_JIT, 0
    try:
        yield
    finally:
        config.DISABLE_JIT = setting


def _classes_in(arguments: Any) -> Iterator[type]:
    """Yield the named tuples and enums among argument types, whose methods may be inlined."""
    for argument in arguments:
        if isinstance(argument, types.BaseNamedTuple | types.EnumMember):
            yield argument.instance_class
        if isinstance(argument, types.BaseTuple):
            yield from _classes_in(argument)


@cache
def _folders_of(name: str) -> frozenset[Path]:
    """Return a module's folder, and those of all kernels that it imports, directly or not."""
    module = sys.modules[name]
    others = {each.__module__ for each in vars(module).values() if type(each) is Kernel}
    return frozenset([Path(str(module.__file__)).parent]).union(*map(_folders_of, others - {name}))


@cache
def _explain_the_wait() -> None:
    """Say why the run pauses. Another command, rule or strategy may need further kernels."""
    if cache_folder():
        log.info("Compiling code that is not cached yet. Later runs compile only what is new.")
    else:
        log.info("Compiling, as every run must until UNOLAB_CACHE names a folder you can write to.")
