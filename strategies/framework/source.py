"""Reading a strategy's source: where a function is defined, and what its text amounts to.

`find_definition` gives the parsed text of a function, which the compiler translates, the checks
read and `identity.py` hashes. A file may have been edited since it ran, so a definition counts only
if it compiles to the very bytecode that the function has. `outline` reduces parsed text to what
can affect play.
"""

import __future__

import ast
import contextlib
import linecache
import sys
import tokenize
import warnings
from functools import cache, lru_cache
from types import CodeType, FunctionType
from typing import Any

from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.introspection import Owner, is_built_in, owner_of, with_nested
from unolab.strategies.framework.plain_function import played_by, written_as

CACHED: Any = type(cache(len))  # the type of a function under `functools.cache`


def remember_source(filename: str, lines: list[str]) -> None:
    """Keep the text that was run, so that the compiler reads it and not a later edit."""
    linecache.cache[filename] = (sum(map(len, lines)), None, lines, filename)


def place_of(kind: type[Strategy]) -> str:
    """Return a class's name with roughly where it was written, for a message."""
    for member in (written_as(kind), *vars(played_by(kind)).values()):
        if isinstance(member, FunctionType) and owner_of(member) is Owner.USER:
            code = member.__code__
            if code.co_filename != "<string>":  # That marks a method that `dataclass` has made.
                return f"{kind.__name__} ({code.co_filename}, line {code.co_firstlineno})"
    module = sys.modules.get(kind.__module__)
    return f"{kind.__name__} ({getattr(module, '__file__', kind.__module__)})"


def outline(node: Any) -> object:
    """Turn parsed code into plain data that is the same on every version of Python.

    Empty fields are left out, since new versions add them. So is whatever cannot affect play.
    """
    if isinstance(node, list):
        return [outline(item) for item in node if not is_idle(item)]
    if not isinstance(node, ast.AST):
        return node
    if isinstance(node, ast.JoinedStr):  # Some versions put empty pieces into an f-string.
        return outline([part for part in node.values if getattr(part, "value", None) != ""])
    # The field `kind` is only the `u` of `u"text"`. A `value` counts even if it is 0 or empty.
    parts = ((name, outline(part)) for name, part in ast.iter_fields(node) if name != "kind")
    return type(node).__name__, [(name, part) for name, part in parts if part or name == "value"]


def is_idle(node: object) -> bool:
    """Return whether a node has no effect on play: a docstring, `pass`, or `@register`."""
    match node:
        case ast.Expr(ast.Constant()) | ast.Pass() | ast.Name("register"):
            return True
        case ast.Call(called, []):
            return is_idle(called)
        case ast.Attribute(_, "register"):
            return ast.unparse(node).startswith("unolab.")
    return False


def find_definition(function: FunctionType) -> ast.FunctionDef | None:
    """Return a function's parsed source, or None if no text is left that has the code it runs.

    The text that this process has read before is tried first, and then the file as it now stands.
    """
    file = function.__code__.co_filename
    if found := _definition_in(linecache.getlines(file, function.__globals__), function):
        return found
    with contextlib.suppress(OSError, SyntaxError, ValueError), tokenize.open(file) as text:
        if found := _definition_in(lines := text.readlines(), function):
            remember_source(file, lines)
    return found


def _definition_in(lines: list[str], function: FunctionType) -> ast.FunctionDef | None:
    """Return a function's definition in this text, if it compiles to the same code."""
    code, source = function.__code__, "".join(lines)
    found = _definitions(source).get((code.co_name, code.co_firstlineno), [])
    if len(found) > 1:  # Lambdas that share a line differ in the place of their bodies.
        flat = (each for each in found if ast.Lambda not in map(type, ast.walk(each)))
        found = [each for each in flat if _place(each.body[0]) in code.co_positions()]
    if len(found) != 1:
        return None
    flags = code.co_flags & __future__.annotations.compiler_flag
    is_same = is_built_in(function) or code in _compiled(source, code.co_firstlineno, flags)
    return found[0] if is_same else None


def _place(node: Any) -> tuple[Any, Any, Any, Any]:
    """Return where a node stands, in the form in which a code object gives its positions."""
    return node.lineno, node.end_lineno, node.col_offset, node.end_col_offset


@lru_cache(maxsize=256)
def _compiled(source: str, line: int, flags: int) -> list[CodeType]:
    """Return the code of each function in a text.

    A notebook compiles each top-level statement alone, which can give other bytecode than compiling
    the module does, so the statement around `line` is also compiled in that way.
    """
    module = ast.parse(source)
    cell = next(each for each in module.body if line <= (each.end_lineno or 0))
    try:
        with warnings.catch_warnings(action="ignore"):
            trees = module, ast.Module([cell], [])
            tops = [compile(tree, "", "exec", flags, dont_inherit=True) for tree in trees]
    except SyntaxError:
        return []
    return [code for top in tops for code in with_nested(top)]


@lru_cache(maxsize=64)
def _definitions(source: str) -> dict[tuple[str, int], list[ast.FunctionDef]]:
    """Return a file's functions by name and first line, each lambda rewritten as a `def`."""
    found: dict[tuple[str, int], list[ast.FunctionDef]] = {}
    try:
        module = ast.parse(source)
    except SyntaxError:
        return found
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef):
            first = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            found.setdefault((node.name, first), []).append(node)
        elif isinstance(node, ast.Lambda):
            definition: Any = ast.copy_location(ast.parse("def anonymous(): pass").body[0], node)
            definition.args = node.args
            definition.body = [ast.copy_location(ast.Return(node.body), node.body)]
            found.setdefault(("<lambda>", node.lineno), []).append(definition)
    return found
