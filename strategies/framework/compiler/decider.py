"""The compiler's entry points, and the way from a translation to machine code.

`compile_decider` turns a strategy class into a *decider*, the C function by which the drivers ask a
strategy for its best options (see `engine/drivers/deciders.py`). `for_kernels` compiles one of
unolab's own plain functions, so that a numba kernel can read the view.

Both use `compile_function`. It translates until the types have settled, and has numba optimize the
LLVM text. The machine code is cached on disk under a hash of that text. Every constant that the
program reads is in the text, so changed code or data can never get stale machine code. unolab's own
code is filed under a hash of all that it reads instead, which spares translating it.
"""

import contextlib
import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from unolab.engine.compiled.cache import cached, digest, source_digest
from unolab.engine.observation.view import TableView
from unolab.engine.state import TABLE
from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.choosing import best_options
from unolab.strategies.framework.compiler.calls import NotCompilable
from unolab.strategies.framework.compiler.intrinsics import Callee
from unolab.strategies.framework.compiler.parameters import Layout, Parameters
from unolab.strategies.framework.compiler.shapes import Shapes
from unolab.strategies.framework.compiler.statements import Translator
from unolab.strategies.framework.compiler.values import (
    ADDRESS,
    INT64,
    Kind,
    Memory,
    Number,
    Record,
    Refusal,
)
from unolab.strategies.framework.compiler.writer import ENTRY, Unreachable
from unolab.strategies.framework.identity import Values
from unolab.strategies.framework.introspection import is_built_in
from unolab.strategies.framework.reach import own_code, reach

STRATEGIES = Path(__file__).parents[2]
# This is the signature of the interpreter's decider, which is called back on a doubt.
INTERPRETER = ir.FunctionType(ir.VoidType(), [ADDRESS, ADDRESS, ADDRESS, INT64, ADDRESS])
IN_DOUBT = -1  # A function from `for_kernels` returns this where Python's answer is not certain.
MAX_PASSES = 20  # The types of the lists must settle within this many translations.
DEEPEST_STACK = 5000  # This is Python's limit on recursion during a translation.

Part = Callable[[Translator], Any]  # It writes some of a function, and returns the LLVM result.
Translation = tuple[str, list[Callee], int]  # It has the LLVM text, its kernels and its `Reads`.


class Compiled(NamedTuple):
    """A function in machine code, which lasts as long as its numba `library` does."""

    library: Any
    called: list[Callee]  # It calls these kernels by name, since they are not inlined.
    reads: int

    @property
    def address(self) -> int:
        """The address of the function."""
        return int(self.library.get_pointer_to_function(self.library.name))

    def dump(self) -> Any:
        """Return it in a form that can be pickled."""
        return self.library.serialize_using_object_code(), self.called, self.reads

    @classmethod
    def load(cls, saved: Any) -> Self:
        """Link what `dump` gave into this process."""
        state, called, reads = saved
        _announce(called)
        library = cpu_target.target_context.codegen().unserialize_library(state)
        return cls(library, called, reads)


_compiled: dict[str, Compiled] = {}  # This has each function of this process, by its name.


def compile_decider(layout: Layout) -> Compiled:
    """Compile the decider for all the instances that share a layout, or raise NotCompilable."""

    def decide(writer: Translator) -> Any:
        best, _, table, parameters, alike = writer.function.args
        writer.counts_steps = not is_built_in(layout.kind)
        writer.is_own = own_code(layout.kind)
        table.attributes.dereferenceable = TABLE.itemsize
        parameters.attributes.dereferenceable = layout.dtype.itemsize
        strategy, position = Parameters(writer, layout, parameters), Memory(table, TABLE)
        options = writer.attribute(position, "options")
        found = writer.inline(best_options, strategy, Record(TableView, (position,)), options)
        writer.store(writer.index(writer.inline(int, found)), writer.at(best, 0, INT64))
        writer.store(writer.index(strategy.alike()), writer.at(alike, 0, INT64))
        return INT64(0)

    def ask_the_interpreter(writer: Translator) -> Any:
        best, unused, table, parameters, alike = writer.function.args
        record = Memory(parameters, layout.dtype)
        address, place = (writer.attribute(record, name).code for name in ("interpreter", "place"))
        interpreter = writer.inttoptr(address, INTERPRETER.as_pointer())
        writer.call(interpreter, [best, unused, table, place, alike])
        return INT64(0)

    # Translating a network takes a second. A built-in class has a key by which its cached code is
    # found without translating. A user's class has none, and is always translated.
    held = [(name, repr(how), how.item.enum) for name, how in layout.held.items()]
    key = built_in_key(layout.kind, [held, layout.constants])
    return compile_function([ADDRESS] * 5, decide, ask_the_interpreter, key)


def built_in_key(kind: type[Strategy], constants: object) -> str | None:
    """Return a hash of all that a built-in class reads, since a program may have patched it.

    With unolab's own files, that settles what the class compiles to. Return None if a user's code
    is involved, since only translating it shows all that it reads.
    """
    if not is_built_in(kind):
        return None
    values = Values(exact=True)
    key = digest(kind.__module__, values.describe(reach(kind, [constants]).values))
    return None if values.code else key


def for_kernels(function: Callable[..., int], *kinds: np.dtype[Any] | type[int]) -> Any:
    """Compile one of unolab's plain functions, and return it in a form that kernels can call.

    Each of its arguments is passed as an integer: for the kind `int` the number itself, and for a
    dtype the address of such a record or array. In doubt, it returns `IN_DOUBT`.
    """

    def body(writer: Translator) -> Any:
        given = [
            Number(Kind.INT, argument)
            if kind is int
            else writer.read(writer.inttoptr(argument, ADDRESS), np.dtype(kind))
            for argument, kind in zip(writer.function.args, kinds, strict=True)
        ]
        return writer.index(writer.inline(function, *given))

    name = f"{function.__module__}.{function.__name__}"
    key = digest(name, source_digest(Path(function.__code__.co_filename).parent))
    compiled = compile_function([INT64] * len(kinds), body, lambda _: INT64(IN_DOUBT), key)
    binding.add_symbol(name, compiled.address)
    return types.ExternalFunction(name, types.int64(*[types.int64] * len(kinds)))


def compile_function(
    arguments: Sequence[Any], body: Part, in_doubt: Part, key: str | None = None
) -> Compiled:
    """Compile a C function that returns a 64-bit integer, or raise NotCompilable.

    The cache spares the optimizing, but the translation is still needed to find the name. A `key`
    spares that too. It must cover all that the translation reads, besides unolab's own files.
    """
    translation = cache(partial(_translate, arguments, body, in_doubt))
    with global_compiler_lock:
        name = f"unolab_{digest(key or translation(), source_digest(STRATEGIES))}"
        if name not in _compiled:
            _compiled[name] = cached(
                name, lambda: _build(name, *translation()), Compiled.dump, Compiled.load
            )
        return _compiled[name]


def _translate(arguments: Sequence[Any], body: Part, in_doubt: Part) -> Translation:
    """Translate again and again, until the type of each list covers all that is put into it."""
    shapes, limit = Shapes(), sys.getrecursionlimit()
    for _ in range(MAX_PASSES):
        shapes.restart()
        writer = Translator(arguments, shapes)
        sys.setrecursionlimit(max(limit, DEEPEST_STACK))  # Inlining nests deeply.
        try:
            with contextlib.suppress(Unreachable):
                writer.exit_with(body(writer))
        except Refusal as refusal:
            raise NotCompilable(str(refusal)) from None
        except RecursionError:
            raise NotCompilable("it is nested too deeply") from None
        finally:
            sys.setrecursionlimit(limit)
        if shapes.is_settled:
            writer.position_at_end(writer.doubtful)
            writer.exit_with(in_doubt(writer))
            return writer.finish(), writer.kernels, writer.reads
    raise NotCompilable("the items of a list keep changing their shape")


def _build(name: str, text: str, kernels: list[Callee], reads: int) -> Compiled:
    """Link a translation with the kernels that it calls, and optimize it into machine code."""
    library = cpu_target.target_context.codegen().create_library(name)
    library.enable_object_caching()
    module = binding.parse_assembly(text.replace(ENTRY, name))
    module.triple = binding.get_process_triple()
    module.verify()
    library.add_llvm_module(module)
    called = []
    for callee in kernels:
        if callee.kernel.is_inlined:
            library.add_linking_library(callee.compiled.library)
        else:
            called.append(callee)
    _announce(called)
    library.finalize()
    return Compiled(library, called, reads)


def _announce(called: list[Callee]) -> None:
    """Tell LLVM where these kernels lie in this process, so that it can link calls to them."""
    for callee in called:
        compiled = callee.compiled
        address = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
        binding.add_symbol(callee.symbol, address)
