"""From a translation to machine code, which is cached on a hash of all that went into it."""

import contextlib
import hashlib
import os
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numba
from llvmlite import binding
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from unolab.engine.compiled.jit import cache_for
from unolab.strategies.framework.compiler.codegen.machine import ENTRY, Unreachable
from unolab.strategies.framework.compiler.codegen.shapes import Shapes
from unolab.strategies.framework.compiler.codegen.values import Refusal
from unolab.strategies.framework.compiler.translation.calls import NotCompilable
from unolab.strategies.framework.compiler.translation.kernels import Kernel
from unolab.strategies.framework.compiler.translation.statements import Translator

STRATEGIES = Path(__file__).parents[2]
MAX_PASSES = 20
DEEPEST_STACK = 5000

Writer = Callable[[Translator], Any]  # writes a function's code, and returns that of its result


class Compiled(NamedTuple):
    library: Any  # owns the machine code
    reads_history: int

    @property
    def address(self) -> int:
        return int(self.library.get_pointer_to_function(self.library.name))


_compiled: dict[str, Compiled] = {}


def compile_function(
    arguments: Sequence[Any], body: Writer, in_doubt: Writer, key: str | None = None
) -> Compiled:
    """A C function that returns a 64-bit integer. Raises NotCompilable.

    Every constant is in the translation's text, which so is the cache's key. Code that depends on
    nothing but unolab's own files may give a `key`, to spare the translation too.
    """
    with global_compiler_lock, _deep_stack():
        code = None if key else _translate(arguments, body, in_doubt)
        text = code.finish() if code else str(key)
        name = f"unolab_{hashlib.sha256(text.encode()).hexdigest()[:32]}"
        if name not in _compiled and not _load(name):
            if code is None:
                text = (code := _translate(arguments, body, in_doubt)).finish()
            _build(name, text.replace(ENTRY, name), code)
        return _compiled[name]


@contextlib.contextmanager
def _deep_stack() -> Iterator[None]:
    """Inlining nests deeply, and what compiles should not depend on who calls."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, DEEPEST_STACK))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def _translate(arguments: Sequence[Any], body: Writer, in_doubt: Writer) -> Translator:
    """Again and again, until every list is known to hold all that is put into it."""
    shapes = Shapes()
    for _ in range(MAX_PASSES):
        shapes.restart()
        code = Translator(arguments, shapes)
        try:
            with contextlib.suppress(Unreachable):
                code.give_back(body(code))
        except Refusal as refusal:
            raise NotCompilable(str(refusal)) from None
        except RecursionError:
            raise NotCompilable("it is nested too deeply") from None
        if shapes.is_settled:
            code.builder.position_at_end(code.doubtful)
            code.give_back(in_doubt(code))
            return code
    raise NotCompilable("the items of a list keep changing their shape")


def _build(name: str, text: str, code: Translator) -> None:
    codegen = cpu_target.target_context.codegen()
    library = codegen.create_library(name)
    library.enable_object_caching()
    module = binding.parse_assembly(text)
    module.triple = binding.get_process_triple()
    module.verify()
    library.add_llvm_module(module)
    called = [kernel for kernel in code.kernels if not kernel.is_inlined]
    for kernel in code.kernels:
        if kernel.is_inlined:
            library.add_linking_library(kernel.compiled.library)
    _announce(called)
    library.finalize()
    _compiled[name] = Compiled(library, code.reads_history)
    if path := _cached_at(name):
        partial = path.with_suffix(f".{os.getpid()}")
        with contextlib.suppress(OSError):
            path.parent.mkdir(exist_ok=True)
            state = library.serialize_using_object_code()
            partial.write_bytes(pickle.dumps((called, state, code.reads_history)))
            partial.replace(path)


def _load(name: str) -> bool:
    try:
        called, state, reads_history = pickle.loads((_cached_at(name) or Path()).read_bytes())
    except (OSError, EOFError, pickle.UnpicklingError):
        return False
    _announce(called)
    library = cpu_target.target_context.codegen().unserialize_library(state)
    _compiled[name] = Compiled(library, reads_history)
    return True


def _announce(kernels: list[Kernel]) -> None:
    for kernel in kernels:
        compiled = kernel.compiled
        address = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
        binding.add_symbol(kernel.symbol, address)


def _cached_at(name: str) -> Path | None:
    with cache_for(STRATEGIES) as available:
        return Path(numba.config.CACHE_DIR) / f"{name}.pickle" if available else None
