"""From a translation to machine code, which is cached on a hash of all that went into it."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from llvmlite import binding
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from unolab.engine.compiled.cache import cached, digest, source_digest
from unolab.strategies.framework.compiler.codegen.machine import ENTRY, Unreachable
from unolab.strategies.framework.compiler.codegen.shapes import Shapes
from unolab.strategies.framework.compiler.codegen.values import Refusal
from unolab.strategies.framework.compiler.translation.calls import NotCompilable
from unolab.strategies.framework.compiler.translation.kernels import Callee
from unolab.strategies.framework.compiler.translation.statements import Translator

STRATEGIES = Path(__file__).parents[2]
MAX_PASSES = 20
DEEPEST_STACK = 5000

Writer = Callable[[Translator], Any]  # writes a function's code, and returns that of its result


class Compiled(NamedTuple):
    library: Any  # owns the machine code
    called: list[Callee]  # and not inlined
    reads_history: int

    @property
    def address(self) -> int:
        return int(self.library.get_pointer_to_function(self.library.name))

    def dump(self) -> Any:
        return self.library.serialize_using_object_code(), self.called, self.reads_history

    @classmethod
    def load(cls, saved: Any) -> Self:
        state, called, reads_history = saved
        _announce(called)
        library = cpu_target.target_context.codegen().unserialize_library(state)
        return cls(library, called, reads_history)


_compiled: dict[str, Compiled] = {}
_names: dict[str, str] = {}  # of the translation that each key stands for


def compile_function(
    arguments: Sequence[Any], body: Writer, in_doubt: Writer, key: str | None = None
) -> Compiled:
    """A C function that returns a 64-bit integer. Raises NotCompilable.

    Every constant is in the translation's text, which so names the machine code. A `key` spares the
    translation too. It must tell all that the translation depends on, besides unolab's own files.
    """

    @cache
    def translation() -> tuple[Translator, str]:
        return (code := _translate(arguments, body, in_doubt)), code.finish()

    def name_of_text() -> str:
        code, text = translation()
        return f"unolab_{digest(text, code.reads_history, source_digest(STRATEGIES))}"

    with global_compiler_lock, _deep_stack():
        if key and key not in _names:
            _names[key] = cached(f"name_{digest(key, source_digest(STRATEGIES))}", name_of_text)
        name = _names[key] if key else name_of_text()
        if name not in _compiled:
            _compiled[name] = cached(
                name, lambda: _build(name, *translation()), Compiled.dump, Compiled.load
            )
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


def _build(name: str, code: Translator, text: str) -> Compiled:
    library = cpu_target.target_context.codegen().create_library(name)
    library.enable_object_caching()
    module = binding.parse_assembly(text.replace(ENTRY, name))
    module.triple = binding.get_process_triple()
    module.verify()
    library.add_llvm_module(module)
    called = [callee for callee in code.kernels if not callee.kernel.is_inlined]
    for callee in code.kernels:
        if callee.kernel.is_inlined:
            library.add_linking_library(callee.compiled.library)
    _announce(called)
    library.finalize()
    return Compiled(library, called, code.reads_history)


def _announce(called: list[Callee]) -> None:
    for callee in called:
        compiled = callee.compiled
        address = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
        binding.add_symbol(callee.symbol, address)
