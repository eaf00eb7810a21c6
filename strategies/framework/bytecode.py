"""What a function's bytecode names. Unlike its source, that is always at hand."""

import dis
from collections.abc import Iterator
from types import CodeType


def with_nested(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of every function and comprehension within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from with_nested(constant)


def words_in(code: CodeType) -> Iterator[str]:
    """The names and strings that some code holds."""
    for each in with_nested(code):
        yield from each.co_names
        for constant in each.co_consts:
            parts = constant if isinstance(constant, tuple | frozenset) else [constant]
            yield from (part for part in parts if isinstance(part, str))


def names_read(code: CodeType) -> Iterator[list[str]]:
    """Each global name that is read, with the attributes that follow it: `helper.weights`."""
    dotted: list[str] = []
    for step in (step for each in with_nested(code) for step in dis.get_instructions(each)):
        if dotted and step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            dotted.append(step.argval)
            continue
        if dotted:
            yield dotted
        dotted = [step.argval] if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") else []
