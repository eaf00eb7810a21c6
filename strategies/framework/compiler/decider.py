"""Compiles a strategy class into a decider, the function of `engine.drivers.deciders`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types

from unolab.engine.compiled.cache import digest, source_digest
from unolab.engine.decisions import CHALLENGE
from unolab.engine.observation.view import TableView
from unolab.engine.state import TABLE
from unolab.strategies.framework.choosing import best_options
from unolab.strategies.framework.compiler.codegen import storage
from unolab.strategies.framework.compiler.codegen.values import (
    ADDRESS,
    INT64,
    Kind,
    Known,
    Memory,
    Number,
    Record,
)
from unolab.strategies.framework.compiler.linking import Compiled, compile_function
from unolab.strategies.framework.compiler.parameters import Layout, Parameters
from unolab.strategies.framework.compiler.translation.calls import NotCompilable
from unolab.strategies.framework.compiler.translation.statements import Translator
from unolab.strategies.framework.identity import built_in_key
from unolab.strategies.framework.introspection import is_built_in

__all__ = ["NotCompilable", "compile_decider", "for_kernels"]

INTERPRETER = ir.FunctionType(ir.VoidType(), [ADDRESS, ADDRESS, ADDRESS, INT64, ADDRESS])
IN_DOUBT = -1


def compile_decider(layout: Layout) -> Compiled:
    """Raises NotCompilable. In doubt, it calls the interpreter in its record."""

    def decide(code: Translator) -> Any:
        best, _, table, parameters, alike = code.function.args
        code.counts_steps = not is_built_in(layout.kind)
        table.attributes.dereferenceable = TABLE.itemsize
        parameters.attributes.dereferenceable = layout.dtype.itemsize
        strategy, position = Parameters(code, layout, parameters), Memory(table, TABLE)
        view = Record(TableView, (position,))
        # The mask changes nothing, but tells LLVM that arithmetic on the options cannot overflow.
        options = code.binary("&", code.attribute(position, "options"), Known((2 << CHALLENGE) - 1))
        found = code.call(Known(best_options), strategy, view, options)
        code.builder.store(code.index(code.call(Known(int), found)), code.at(best, 0, INT64))
        code.builder.store(strategy.alike(), code.at(alike, 0, INT64))
        return INT64(0)

    def interpret(code: Translator) -> Any:
        best, unused, table, parameters, alike = code.function.args
        record = Memory(parameters, layout.dtype)
        address, place = (code.index(code.attribute(record, n)) for n in ("interpreter", "place"))
        interpreter = code.builder.inttoptr(address, INTERPRETER.as_pointer())
        code.builder.call(interpreter, [best, unused, table, place, alike])
        return INT64(0)

    # Translating a network takes a second, which a key spares. A user's class gets none.
    held = [
        (name, how.item.kind, how.item.enum, how.item.numpy, how.length, how.bounds)
        for name, how in layout.held.items()
    ]
    key = built_in_key(layout.kind, [held, layout.constants])
    return compile_function([ADDRESS] * 5, decide, interpret, key)


def for_kernels(function: Callable[..., int], *kinds: np.dtype[Any] | type[int]) -> Any:
    """One of our plain functions, for kernels to call. It gives IN_DOUBT if it fails.

    An argument is an int, or else the address of a record or array of its dtype.
    """

    def body(code: Translator) -> Any:
        given = [
            Number(Kind.INT, argument)
            if kind is int
            else storage.read(code, code.builder.inttoptr(argument, ADDRESS), np.dtype(kind))
            for argument, kind in zip(code.function.args, kinds, strict=True)
        ]
        return code.index(code.call(Known(function), *given))

    name = f"{function.__module__}.{function.__name__}"
    key = digest(name, source_digest(Path(function.__code__.co_filename).parent))
    compiled = compile_function([INT64] * len(kinds), body, lambda _: INT64(IN_DOUBT), key)
    binding.add_symbol(name, compiled.address)
    return types.ExternalFunction(name, types.int64(*[types.int64] * len(kinds)))
