"""Arithmetic with Python's meaning. Where Python raises or outgrows the machine, it is a doubt."""

import math
from dataclasses import replace
from typing import Any

from llvmlite import ir

from unolab.strategies.framework.compiler.codegen.machine import Machine
from unolab.strategies.framework.compiler.codegen.values import (
    BIT,
    DOUBLE,
    EXACT,
    INT64,
    Kind,
    Number,
    Refusal,
    describe,
)

CHECKED = {"+": "sadd", "-": "ssub", "*": "smul"}
BITWISE = {"&": "and_", "|": "or_", "^": "xor"}
ROUNDED = {"+": "fadd", "-": "fsub", "*": "fmul", "/": "fdiv"}
ZERO, NOUGHT = INT64(0), DOUBLE(0)


def as_int(machine: Machine, number: Number) -> Any:
    if number.kind > Kind.INT:
        raise Refusal(f"it needs a whole number, and has {describe(number)}: use int()")
    return machine.builder.zext(number.code, INT64)


def as_double(machine: Machine, number: Number) -> Any:
    builder, code = machine.builder, number.code
    if number.kind > Kind.INT:
        return code
    if isinstance(code, ir.Constant) and abs(code.constant or 0) <= EXACT:
        return DOUBLE(float(code.constant or 0))
    code = as_int(machine, number)
    machine.require(builder.icmp_unsigned("<=", builder.add(code, INT64(EXACT)), INT64(2 * EXACT)))
    return builder.sitofp(code, DOUBLE)


def truth(machine: Machine, number: Number) -> Number:
    if number.kind == Kind.BOOL:
        return Number(Kind.BOOL, number.code)
    return Number(Kind.BOOL, compare(machine, "!=", number, Number(Kind.INT, ZERO)).code)


def compare(machine: Machine, symbol: str, left: Number, right: Number) -> Number:
    builder = machine.builder
    if max(left.kind, right.kind) <= Kind.INT:
        code = builder.icmp_signed(symbol, as_int(machine, left), as_int(machine, right))
    else:
        test = builder.fcmp_unordered if symbol == "!=" else builder.fcmp_ordered
        code = test(symbol, as_double(machine, left), as_double(machine, right))
    return Number(Kind.BOOL, code, numpy=left.numpy or right.numpy)


def unary(machine: Machine, symbol: str, number: Number) -> Number:
    """`symbol` is -, +, ~ or abs."""
    builder = machine.builder
    if number.kind == Kind.BOOL and number.numpy:
        raise Refusal(f"`{symbol}` means something else for numpy's bools: use bool()")
    if number.kind > Kind.INT and symbol != "~":
        if symbol == "abs":
            return replace(number, code=_size(machine, number.code))
        return replace(number, code=builder.fneg(number.code)) if symbol == "-" else number
    code = as_int(machine, number)
    if symbol == "~":
        code = builder.not_(code)
    elif symbol != "+":
        negated = _checked(machine, "-", ZERO, code)
        flips = builder.icmp_signed("<", code, ZERO) if symbol == "abs" else BIT(1)
        code = builder.select(flips, negated, code)
    return Number(Kind.INT, code, numpy=number.numpy)


def binary(machine: Machine, symbol: str, left: Number, right: Number) -> Number:
    """Any operator but the power of two whole numbers."""
    numpy, kind = left.numpy or right.numpy, max(left.kind, right.kind)
    if kind == Kind.BOOL and symbol in BITWISE:
        code = getattr(machine.builder, BITWISE[symbol])(left.code, right.code)
        return Number(Kind.BOOL, code, numpy=numpy)
    if kind == Kind.BOOL and numpy:
        raise Refusal(f"`{symbol}` means something else for numpy's bools: use int()")
    if symbol == "**" and numpy and kind != Kind.FLOAT:
        raise Refusal("powers of numpy's integers follow rules of their own: use int()")
    if symbol in (*BITWISE, "<<", ">>") or (kind <= Kind.INT and symbol != "/"):
        return Number(Kind.INT, _whole(machine, symbol, left, right), numpy=numpy)
    a, b = as_double(machine, left), as_double(machine, right)
    code = _fractional(machine, symbol, a, b)
    if kind == Kind.FLOAT or symbol == "/":
        return Number(Kind.FLOAT, code, numpy=numpy)
    # Two ints would go on exactly. What is larger than EXACT already is surely a float.
    builder = machine.builder
    is_exact = builder.fcmp_unordered("<", _size(machine, code), DOUBLE(EXACT))
    for operand in (a, b):
        is_float = builder.fcmp_ordered(">", _size(machine, operand), DOUBLE(EXACT))
        is_exact = builder.or_(is_exact, is_float)
    machine.require(is_exact)
    return Number(Kind.REAL, code, numpy=numpy)


def to_whole(machine: Machine, how: str, number: Number) -> Number:
    """`how` is floor, ceil, trunc or rint, which takes halves to the even side."""
    if number.numpy and number.kind != Kind.FLOAT:
        raise Refusal(f"it rounds a {describe(number)}: use int()")
    if number.kind <= Kind.INT:
        return Number(Kind.INT, as_int(machine, number))
    builder, code = machine.builder, machine.external(f"llvm.{how}.f64", DOUBLE, number.code)
    machine.require(builder.fcmp_ordered("<", _size(machine, code), DOUBLE(2**63)))
    return Number(Kind.INT, builder.fptosi(code, INT64))


def to_digits(machine: Machine, number: Number, scale: Any) -> Number:
    """Python rounds a float's exact value, so a product that only looks like a half is none."""
    builder = machine.builder
    scaled = builder.fmul(number.code, scale)
    machine.require(builder.fcmp_ordered("<", _size(machine, scaled), DOUBLE(2**51)))
    lost = machine.external("llvm.fma.f64", DOUBLE, number.code, scale, builder.fneg(scaled))
    even = machine.external("llvm.rint.f64", DOUBLE, scaled)
    is_half = builder.fcmp_ordered("==", _size(machine, builder.fsub(scaled, even)), DOUBLE(0.5))
    leaning = builder.fadd(scaled, machine.external("llvm.copysign.f64", DOUBLE, DOUBLE(0.5), lost))
    leans = builder.and_(is_half, builder.fcmp_ordered("!=", lost, NOUGHT))
    return replace(number, code=builder.fdiv(builder.select(leans, leaning, even), scale))


def from_c(machine: Machine, name: str, *arguments: Any) -> Any:
    """The C function that Python calls too. LLVM must not replace it by a near equal."""
    builder, result = machine.builder, machine.external(name, DOUBLE, *arguments)
    machine.module.globals[name].attributes.add("nobuiltin")
    is_sound = _is_finite(machine, result)
    for argument in arguments:
        is_sound = builder.or_(is_sound, builder.not_(_is_finite(machine, argument)))
    machine.require(builder.and_(is_sound, builder.fcmp_ordered("==", result, result)))
    return result


def _whole(machine: Machine, symbol: str, left: Number, right: Number) -> Any:
    builder, a, b = machine.builder, as_int(machine, left), as_int(machine, right)
    if symbol in CHECKED:
        if machine.may_overflow and (symbol != "*" or Kind.BOOL not in (left.kind, right.kind)):
            return _checked(machine, symbol, a, b)
        return getattr(builder, CHECKED[symbol][1:])(a, b)
    if symbol in BITWISE:
        return getattr(builder, BITWISE[symbol])(a, b)
    if symbol == ">>":
        machine.require(builder.icmp_signed(">=", b, ZERO))
        return builder.ashr(a, builder.select(builder.icmp_signed(">", b, INT64(63)), INT64(63), b))
    if symbol == "<<":
        machine.require(builder.icmp_unsigned("<", b, INT64(64)))
        shifted = builder.shl(a, b)
        machine.require(builder.icmp_signed("==", builder.ashr(shifted, b), a))
        return shifted
    is_least = builder.icmp_signed("==", a, INT64(-(2**63)))
    machine.require(builder.not_(builder.or_(is_least, builder.icmp_signed("==", b, ZERO))))
    rest = builder.srem(a, b)
    signs_differ = builder.icmp_signed("<", builder.xor(rest, b), ZERO)
    goes_down = builder.and_(builder.icmp_signed("!=", rest, ZERO), signs_differ)
    if symbol == "%":
        return builder.add(rest, builder.select(goes_down, b, ZERO))
    return builder.sub(builder.sdiv(a, b), builder.zext(goes_down, INT64))


def _fractional(machine: Machine, symbol: str, a: Any, b: Any) -> Any:
    builder = machine.builder
    if symbol == "**":
        return from_c(machine, "pow", a, b)
    if symbol in ("/", "//", "%"):
        machine.require(builder.fcmp_unordered("!=", b, NOUGHT))
    if symbol in ROUNDED:
        return getattr(builder, ROUNDED[symbol])(a, b)
    machine.require(builder.and_(_is_finite(machine, a), _is_finite(machine, b)))
    rest = builder.frem(a, b)
    signs_differ = builder.xor(*(builder.fcmp_ordered("<", each, NOUGHT) for each in (rest, b)))
    goes_down = builder.and_(builder.fcmp_ordered("!=", rest, NOUGHT), signs_differ)
    if symbol == "%":
        return builder.select(goes_down, builder.fadd(rest, b), rest)
    near = builder.fsub(builder.fdiv(builder.fsub(a, rest), b), builder.uitofp(goes_down, DOUBLE))
    machine.require(builder.fcmp_ordered("<", _size(machine, near), DOUBLE(2**50)))
    return machine.external("llvm.rint.f64", DOUBLE, near)


def _checked(machine: Machine, symbol: str, a: Any, b: Any) -> Any:
    builder = machine.builder
    pair = getattr(builder, f"{CHECKED[symbol]}_with_overflow")(a, b)
    machine.require(builder.not_(builder.extract_value(pair, 1)))
    return builder.extract_value(pair, 0)


def _size(machine: Machine, code: Any) -> Any:
    return machine.external("llvm.fabs.f64", DOUBLE, code)


def _is_finite(machine: Machine, code: Any) -> Any:
    return machine.builder.fcmp_ordered("<", _size(machine, code), DOUBLE(math.inf))
