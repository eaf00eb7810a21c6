"""What can be told about code without its source: whose it is, and what its bytecode names.

`owner_of` is the one place that decides whose code something is. A user's code is checked, hashed,
copied into result folders and sent to workers. Libraries and unolab itself are taken on trust.
"""

import dis
import sys
import sysconfig
from collections.abc import Iterator
from enum import Enum, auto
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

STANDARD_LIBRARY = (sysconfig.get_path("stdlib"), "<frozen")
HEAP_TYPE = 1 << 9  # This flag marks a class that was written in Python.


class Owner(Enum):
    """Whose code something is."""

    UNOLAB = auto()
    LIBRARY = auto()  # Python's standard library, or an installed package
    USER = auto()


def owner_of(code: Any) -> Owner:
    """Return whose code a module, class, function or stack frame is.

    A user may add a file to `strategies/`, often as a copy of one that is there. So a file or
    package in that folder is unolab's only if it sets `__built_in__` to its own name.
    """
    module, file = home_of(code)
    match module.split("."):
        case ["unolab", "strategies", name, *_]:
            mark = getattr(sys.modules.get(f"unolab.strategies.{name}"), "__built_in__", None)
            return Owner.UNOLAB if mark == name else Owner.USER
        case ["unolab", *_]:
            return Owner.UNOLAB
        case ["__main__"]:  # It is a script or a notebook, even under a debugger or a profiler.
            return Owner.USER
        case [package, *_] if not file:
            is_extension = isinstance(code, type) and not code.__flags__ & HEAP_TYPE
            is_library = is_extension or package in sys.stdlib_module_names
            return Owner.LIBRARY if is_library else Owner.USER
    # The frames of a library that was built with Cython have paths such as `numpy/mtrand.pyx`.
    is_library = is_library_file(file) or file.endswith((".pyx", ".pxi"))
    return Owner.LIBRARY if is_library else Owner.USER


def is_built_in(code: Any) -> bool:
    """Return whether a module, class or function is part of unolab."""
    return owner_of(code) is Owner.UNOLAB


def is_library_file(file: str) -> bool:
    """Return whether a file belongs to Python itself or to an installed package."""
    return file.startswith(STANDARD_LIBRARY) or "site-packages" in file or "dist-packages" in file


def home_of(code: Any) -> tuple[str, str]:
    """Return the name of the module in which something was written, and its file if it has one."""
    if isinstance(code, FrameType):
        return str(code.f_globals.get("__name__")), code.f_code.co_filename
    if isinstance(code, FunctionType):  # A decorator's wrapper copies `__module__`, but not these.
        return str(code.__globals__.get("__name__")), code.__code__.co_filename
    name = code.__name__ if isinstance(code, ModuleType) else str(getattr(code, "__module__", ""))
    module = code if isinstance(code, ModuleType) else sys.modules.get(name)
    return name, str(getattr(module, "__file__", None) or "")


def with_nested(code: CodeType) -> Iterator[CodeType]:
    """Yield a code object, and those of all the functions and comprehensions within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from with_nested(constant)


def words_in(code: CodeType) -> Iterator[str]:
    """Yield the names and the strings that a code object holds."""
    for each in with_nested(code):
        yield from each.co_names
        for constant in each.co_consts:
            parts = constant if isinstance(constant, tuple | frozenset) else [constant]
            yield from (part for part in parts if isinstance(part, str))


def names_read(code: CodeType) -> Iterator[list[str]]:
    """Yield each global name that is read, with the attributes after it.

    For `helper.weights` that is `["helper", "weights"]`.
    """
    dotted: list[str] = []
    for step in (step for each in with_nested(code) for step in dis.get_instructions(each)):
        if dotted and step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            dotted.append(step.argval)
            continue
        if dotted:
            yield dotted
        dotted = [step.argval] if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") else []
