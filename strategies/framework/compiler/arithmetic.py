"""LLVM instructions for arithmetic on numbers, with exactly Python's meaning.

Python's integers never overflow, it compares an int with a float exactly, and it rounds `//` down.
The processor does none of that. So each operation here checks its operands during play, and is a
doubt wherever Python would raise an exception or the machine might give another answer.

A *doubt* hands the decision to the interpreter, and `writer.require` writes the check for one.
An *operand* is a `Number`. The helpers at the end work on bare LLVM values.
"""

import math
from typing import Any

from llvmlite import ir

from unolab.strategies.framework.compiler.values import (
    DOUBLE,
    EXACT,
    INT64,
    Kind,
    Number,
    Refusal,
    describe,
)
from unolab.strategies.framework.compiler.writer import Writer

# These are the names of LLVM's instructions.
CHECKED = {"+": "add", "-": "sub", "*": "mul"}
BITWISE = {"&": "and_", "|": "or_", "^": "xor"}
ROUNDED = {"+": "fadd", "-": "fsub", "*": "fmul", "/": "fdiv"}
ZERO, FLOAT_ZERO = INT64(0), DOUBLE(0)


def as_int(writer: Writer, number: Number) -> Any:
    """Return a bool or an int as a 64-bit integer. A float is refused."""
    if number.kind > Kind.INT:
        raise Refusal(f"it needs a whole number, and has {describe(number)}: use int()")
    return writer.builder.zext(number.code, INT64)


def as_double(writer: Writer, number: Number) -> Any:
    """Return a number as a double. An int that would lose digits is a doubt."""
    builder, code = writer.builder, number.code
    if number.kind > Kind.INT:
        return code
    if isinstance(code, ir.Constant) and abs(code.constant or 0) <= EXACT:
        return DOUBLE(float(code.constant or 0))
    code = as_int(writer, number)
    # One unsigned comparison tests that -EXACT <= code <= EXACT.
    writer.require(builder.icmp_unsigned("<=", builder.add(code, INT64(EXACT)), INT64(2 * EXACT)))
    return builder.sitofp(code, DOUBLE)


def truth(writer: Writer, number: Number) -> Number:
    """Return whether a number is true, as one of Python's own bools."""
    if number.kind != Kind.BOOL:
        number = compare(writer, "!=", number, Number(Kind.INT, ZERO))
    return Number(Kind.BOOL, number.code)


def compare(writer: Writer, symbol: str, left: Number, right: Number) -> Number:
    """Compare two numbers. Only `!=` holds for a NaN."""
    builder = writer.builder
    if max(left.kind, right.kind) <= Kind.INT:
        code = builder.icmp_signed(symbol, as_int(writer, left), as_int(writer, right))
    else:
        test = builder.fcmp_unordered if symbol == "!=" else builder.fcmp_ordered
        code = test(symbol, as_double(writer, left), as_double(writer, right))
    return Number(Kind.BOOL, code, numpy=left.numpy or right.numpy)


def binary(writer: Writer, symbol: str, left: Number, right: Number) -> Number:
    """Apply an operator to two numbers. The power of two Python ints is left to the library."""
    builder = writer.builder
    numpy, kind = left.numpy or right.numpy, max(left.kind, right.kind)
    if kind == Kind.BOOL and symbol in BITWISE:
        return Number(kind, getattr(builder, BITWISE[symbol])(left.code, right.code), numpy=numpy)
    # NumPy adds two bools with `or`, and its power may differ from C's in the last bit.
    if numpy and (kind == Kind.BOOL or symbol == "**"):
        raise Refusal(f"numpy has its own rules for this `{symbol}`: use int() or float() first")
    if symbol in (*BITWISE, "<<", ">>") or (kind <= Kind.INT and symbol != "/"):
        return Number(Kind.INT, _on_integers(writer, symbol, left, right), numpy=numpy)
    a, b = as_double(writer, left), as_double(writer, right)
    code = _on_doubles(writer, symbol, a, b)
    if kind == Kind.FLOAT or symbol == "/":
        return Number(Kind.FLOAT, code, numpy=numpy)
    # The operands may be two ints, whose result Python would not round. So the result must be small
    # enough to be exact, unless an operand is so large that it can only be a float.
    is_exact = builder.fcmp_unordered("<", _size(writer, code), DOUBLE(EXACT))
    for operand in (a, b):
        is_float = builder.fcmp_ordered(">", _size(writer, operand), DOUBLE(EXACT))
        is_exact = builder.or_(is_exact, is_float)
    writer.require(is_exact)
    return Number(Kind.REAL, code, numpy=numpy)


def to_whole(writer: Writer, how: str, number: Number) -> Number:
    """Round to an int, by LLVM's `floor`, `ceil`, `trunc` or `rint`, which is Python's `round`."""
    if number.numpy and number.kind != Kind.FLOAT:
        raise Refusal(f"it rounds a {describe(number)}: use int()")
    if number.kind <= Kind.INT:
        return Number(Kind.INT, as_int(writer, number))
    code = writer.external(f"llvm.{how}.f64", DOUBLE, number.code)
    writer.require(_is_below(writer, code, 2**63))
    return Number(Kind.INT, writer.builder.fptosi(code, INT64))


def call_c(writer: Writer, name: str, *arguments: Any) -> Any:
    """Call the function of the C library that Python calls too, such as `exp`, on doubles.

    Python raises an exception if the result is a NaN, or is infinite for finite arguments.
    """
    builder, result = writer.builder, writer.external(name, DOUBLE, *arguments)
    writer.module.globals[name].attributes.add("nobuiltin")  # LLVM's own may round otherwise.
    is_sound = _is_below(writer, result)
    for argument in arguments:
        is_sound = builder.or_(is_sound, builder.not_(_is_below(writer, argument)))
    writer.require(builder.and_(is_sound, builder.fcmp_ordered("==", result, result)))
    return result


def _on_integers(writer: Writer, symbol: str, left: Number, right: Number) -> Any:
    """Apply an operator to two bools or ints, and return the LLVM integer."""
    builder, a, b = writer.builder, as_int(writer, left), as_int(writer, right)
    if symbol in CHECKED:
        return _checked(writer, symbol, a, b)
    if symbol in BITWISE:
        return getattr(builder, BITWISE[symbol])(a, b)
    if symbol == ">>":
        writer.require(builder.icmp_signed(">=", b, ZERO))
        return builder.ashr(a, builder.select(builder.icmp_signed(">", b, INT64(63)), INT64(63), b))
    if symbol == "<<":
        writer.require(builder.icmp_unsigned("<", b, INT64(64)))
        shifted = builder.shl(a, b)
        writer.require(builder.icmp_signed("==", builder.ashr(shifted, b), a))
        return shifted
    # The processor divides toward zero. Python goes one further down if the signs differ.
    is_least = builder.icmp_signed("==", a, INT64(-(2**63)))
    writer.require(builder.not_(builder.or_(is_least, builder.icmp_signed("==", b, ZERO))))
    rest = builder.srem(a, b)
    signs_differ = builder.icmp_signed("<", builder.xor(rest, b), ZERO)
    goes_down = builder.and_(builder.icmp_signed("!=", rest, ZERO), signs_differ)
    if symbol == "%":
        return builder.add(rest, builder.select(goes_down, b, ZERO))
    return builder.sub(builder.sdiv(a, b), builder.zext(goes_down, INT64))


def _on_doubles(writer: Writer, symbol: str, a: Any, b: Any) -> Any:
    """Apply an operator to two LLVM doubles, and return the LLVM double."""
    builder = writer.builder
    if symbol == "**":
        return call_c(writer, "pow", a, b)
    if symbol in ("/", "//", "%"):
        writer.require(builder.fcmp_unordered("!=", b, FLOAT_ZERO))
    if symbol in ROUNDED:
        return getattr(builder, ROUNDED[symbol])(a, b)
    # `%` and `//` follow the steps of CPython's `divmod` for floats.
    writer.require(builder.and_(_is_below(writer, a), _is_below(writer, b)))
    rest = builder.frem(a, b)
    signs_differ = builder.xor(*(builder.fcmp_ordered("<", each, FLOAT_ZERO) for each in (rest, b)))
    goes_down = builder.and_(builder.fcmp_ordered("!=", rest, FLOAT_ZERO), signs_differ)
    if symbol == "%":
        return builder.select(goes_down, builder.fadd(rest, b), rest)
    near = builder.fsub(builder.fdiv(builder.fsub(a, rest), b), builder.uitofp(goes_down, DOUBLE))
    # The quotient is nearly whole. While it is this small, rounding it is sure to give Python's
    # answer.
    writer.require(_is_below(writer, near, 2**50))
    return writer.external("llvm.rint.f64", DOUBLE, near)


def _checked(writer: Writer, symbol: str, a: Any, b: Any) -> Any:
    """Add, subtract or multiply two integers. An overflow is a doubt."""
    builder = writer.builder
    pair = getattr(builder, f"s{CHECKED[symbol]}_with_overflow")(a, b)
    writer.require(builder.not_(builder.extract_value(pair, 1)))
    return builder.extract_value(pair, 0)


def _size(writer: Writer, double: Any) -> Any:
    """Return the absolute value of a double."""
    return writer.external("llvm.fabs.f64", DOUBLE, double)


def _is_below(writer: Writer, double: Any, limit: float = math.inf) -> Any:
    """Return whether a double's size is below a limit. By default, that means that it is finite."""
    return writer.builder.fcmp_ordered("<", _size(writer, double), DOUBLE(limit))
