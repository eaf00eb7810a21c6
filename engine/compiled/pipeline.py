"""A variant of numba's compiler that takes the costly steps once for a whole program.

numba would optimize every function, write machine code for it and wrap it for Python, and then
optimize it again inside each caller. Here a *routine*, which only compiled code calls, stays LLVM
code. It is optimized as a part of an *entry*, which Python calls. That more than halves the wait on
first use. It leans on numba's internals, which is why pyproject.toml caps numba's version.
"""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from llvmlite import binding
from numba.core import codegen, compiler
from numba.core.registry import cpu_target

OURS = "unolab_"  # The symbol of every routine and entry contains this.


class Routine(NamedTuple):
    """A compiled function that only other compiled code calls, as numba describes one."""

    signature: Any
    fndesc: Any
    library: "Bitcode"


class Bitcode:
    """Unoptimized LLVM code, in place of a numba library that is only linked into others."""

    _reload_init: frozenset[Any] = frozenset()

    def __init__(self, modules: dict[str, bytes]) -> None:
        # This has, by name, the code of a routine and of every routine that it calls.
        self.modules = modules

    def _ensure_finalized(self) -> None:
        pass

    def _get_module_for_linking(self) -> Any:
        return self._linked

    @cached_property
    def _linked(self) -> Any:
        whole, *others = map(binding.parse_bitcode, self.modules.values())
        for module in others:
            whole.link_in(module)
        for function in whole.functions:
            # With this linkage, LLVM drops a function that is not called, and links in only one
            # copy of the others.
            if OURS in function.name:
                function.linkage = binding.Linkage.linkonce_odr
        return whole


def compile_kernel(
    function: Callable[..., Any], arguments: tuple[Any, ...], options: Mapping[str, Any], name: str
) -> Any:
    """Compile a function to an entry, which is returned as numba's `CompileResult`.

    If the options ask for no wrapper for Python, stop at LLVM code and return a `Routine`.
    """
    flags, library = compiler.Flags(), _Library(cpu_target.target_context.codegen(), name)
    cpu_target.options.parse_as_flags(flags, options)
    is_routine = flags.no_compile = flags.no_cpython_wrapper
    if not is_routine:
        library.enable_object_caching()
    contexts = cpu_target.typing_context, cpu_target.target_context
    result = compiler.compile_extra(
        *contexts, function, _Arguments(arguments), None, flags, {}, library, _Compiler
    )
    if not is_routine:
        return result
    # These two are no longer needed, and cannot be pickled.
    result.fndesc.typemap = result.fndesc.calltypes = None
    return Routine(result.signature, result.fndesc, library.as_bitcode())


class _Arguments(tuple[Any, ...]):
    """Argument types with a quick `repr`."""

    def __repr__(self) -> str:
        """Return short text. numba asks before each pass, and a record's `repr` is slow to make."""
        return ", ".join(map(str, self))


class _Compiler(compiler.Compiler):  # type: ignore[misc]
    """A compiler that names symbols after their place in the cache.

    numba tells symbols apart by counters, which another process would use for other code.
    """

    def define_pipelines(self) -> Any:
        self.state.func_id.unique_id = OURS + self.state.library.name
        return super().define_pipelines()


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A numba library that can be taken as `Bitcode`, and that keeps numba's symbols to itself."""

    def as_bitcode(self) -> Bitcode:
        """Return this library's code with that of every routine that it reaches."""
        reached: dict[str, bytes] = {}
        for library in dict.fromkeys(self._linking_libraries):
            if isinstance(library, Bitcode):
                reached |= library.modules
            else:
                self._final_module.link_in(library._get_module_for_linking(), preserve=True)
        self._hide_helpers()
        return Bitcode({self.name: self._final_module.as_bitcode(), **reached})

    def _optimize_final_module(self) -> None:
        self._hide_helpers()
        for function in self._final_module.functions:  # LLVM then drops their unused arguments
            if function.linkage == binding.Linkage.linkonce_odr and OURS in function.name:
                function.linkage = binding.Linkage.private
        super()._optimize_final_module()

    def _hide_helpers(self) -> None:
        """Make numba's own functions private to this module, since its counters name them.

        Internal linkage would not do: the loader hands such a function to later code that defines
        the same name.
        """
        for function in self._final_module.functions:
            name = function.name
            if name.startswith("_Z") and OURS not in name and not function.is_declaration:
                function.linkage = binding.Linkage.private
