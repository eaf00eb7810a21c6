"""The layer of the translator that does arithmetic on numbers, with exactly Python's meaning.

Python's integers never overflow, it compares an int with a float exactly, and it rounds `//` down.
The processor does none of that. So each operation here checks its operands during play, and is a
doubt wherever Python would raise an exception or the machine might give another answer.

A *doubt* hands the decision to the interpreter, and `require` writes the check for one.
An *operand* is a `Number`. The helpers at the end work on bare LLVM values.
"""

import math
from typing import Any

from llvmlite import ir

from unolab.strategies.framework.compiler.values import (
    DOUBLE,
    EXACT,
    INT64,
    NONE,
    Kind,
    Known,
    Number,
    Refusal,
    Value,
    as_number,
    describe,
)
from unolab.strategies.framework.compiler.writer import Writer

# These are the names of LLVM's instructions.
CHECKED = {"+": "add", "-": "sub", "*": "mul"}
BITWISE = {"&": "and_", "|": "or_", "^": "xor"}
ROUNDED = {"+": "fadd", "-": "fsub", "*": "fmul", "/": "fdiv", "%": "frem"}
SHIFTS = "<<", ">>"
ZERO, FLOAT_ZERO = INT64(0), DOUBLE(0)


class Arithmetic(Writer):
    """Adds numbers, and the operators on them, to the writer."""

    def refusal(self, what: str, *values: Value) -> Refusal:
        """Return the refusal of an operation for these values.

        With None it is only a doubt. The operation in `best is None or best > 1` is translated for
        the None variant as well, though that path is never taken.
        """
        if NONE in values:
            self.doubt()
        return Refusal(f"{what} does not compile for {' and '.join(map(describe, values))}")

    def number(self, value: Value, what: str) -> Number:
        """Return a value as a number. If it is none, `what` is refused."""
        if (number := as_number(value)) is None:
            raise self.refusal(what, value)
        return number

    def index(self, value: Value) -> Any:
        """Return the 64-bit LLVM integer of a value that Python accepts as an index."""
        number = self.number(value, "an index")
        if number.numpy and number.kind == Kind.BOOL:
            raise self.refusal("an index", value)
        return self.as_int(number)

    def from_start(self, index: Value, length: Value) -> Number:
        """Turn an index from either end into one from the start. One out of range is a doubt."""
        code, end = self.index(index), self.index(length)
        code = self.select(self.icmp_signed("<", code, ZERO), self.add(code, end), code)
        self.require(self.icmp_unsigned("<", code, end))
        return Number(Kind.INT, code)

    def as_int(self, number: Number) -> Any:
        """Return a bool or an int as a 64-bit integer. A float is refused."""
        if number.kind > Kind.INT:
            raise Refusal(f"it needs a whole number, and has {describe(number)}: use int()")
        return self.zext(number.code, INT64)

    def as_double(self, number: Number) -> Any:
        """Return a number as a double. An int that would lose digits is a doubt."""
        code = number.code
        if number.kind > Kind.INT:
            return code
        if isinstance(code, ir.Constant) and abs(code.constant or 0) <= EXACT:
            return DOUBLE(float(code.constant or 0))
        code = self.as_int(number)
        # One unsigned comparison tests that -EXACT <= code <= EXACT.
        self.require(self.icmp_unsigned("<=", self.add(code, INT64(EXACT)), INT64(2 * EXACT)))
        return self.sitofp(code, DOUBLE)

    def compare_numbers(self, symbol: str, left: Number, right: Number) -> Number:
        """Compare two numbers. Only `!=` holds for a NaN."""
        if max(left.kind, right.kind) <= Kind.INT:
            code = self.icmp_signed(symbol, self.as_int(left), self.as_int(right))
        else:
            test = self.fcmp_unordered if symbol == "!=" else self.fcmp_ordered
            code = test(symbol, self.as_double(left), self.as_double(right))
        return Number(Kind.BOOL, code, numpy=left.numpy or right.numpy)

    def calculate(self, symbol: str, left: Number, right: Number) -> Number:
        """Apply an operator to two numbers. The power of two Python ints is left to the library."""
        numpy, kind = left.numpy or right.numpy, max(left.kind, right.kind)
        if kind == Kind.BOOL and symbol in BITWISE:
            return Number(kind, getattr(self, BITWISE[symbol])(left.code, right.code), numpy=numpy)
        # NumPy adds two bools with `or`, and its power may differ from C's in the last bit.
        if numpy and (kind == Kind.BOOL or symbol == "**"):
            raise Refusal(f"NumPy has its own rules for `{symbol}`: use int() or float() first")
        if symbol in (*BITWISE, *SHIFTS, "//") or (kind <= Kind.INT and symbol != "/"):
            code = self._on_integers(symbol, self.as_int(left), self.as_int(right))
            return Number(Kind.INT, code, numpy=numpy)
        a, b = self.as_double(left), self.as_double(right)
        if symbol == "/":
            self.require(self.fcmp_unordered("!=", b, FLOAT_ZERO))
        if symbol == "%":  # The processor's remainder is Python's if neither operand is negative.
            self.require(self.fcmp_ordered(">=", a, FLOAT_ZERO))
            self.require(self.fcmp_ordered(">", b, FLOAT_ZERO))
        if symbol == "**":
            code = self.c_function(Known("pow"), left, right).code
        else:
            code = getattr(self, ROUNDED[symbol])(a, b)
        if kind == Kind.FLOAT or symbol == "/":
            return Number(Kind.FLOAT, code, numpy=numpy)
        # The operands may be two ints, whose result Python would not round. So the result must be
        # small enough to be exact, unless an operand is so large that it can only be a float.
        is_exact = self._is_below(code, EXACT)
        for operand in (a, b):
            is_float = self.not_(self._is_below(operand, EXACT + 2))  # That is the next float.
            is_exact = self.or_(is_exact, is_float)
        self.require(is_exact)
        return Number(Kind.REAL, code, numpy=numpy)

    def to_whole(self, how: Known, value: Value) -> Number:
        """Round to an int by LLVM's `floor`, `ceil`, `trunc` or `rint`, which is `round`."""
        number = self.number(value, "rounding")
        if number.numpy and number.kind != Kind.FLOAT:
            raise Refusal(f"it rounds a {describe(number)}: use int()")
        if number.kind <= Kind.INT:
            return Number(Kind.INT, self.as_int(number))
        code = self.external(f"llvm.{how.value}.f64", DOUBLE, number.code)
        self.require(self._is_below(code, 2**63))
        return Number(Kind.INT, self.fptosi(code, INT64))

    def c_function(self, name: Known, *values: Value) -> Number:
        """Call the function of the C library that Python calls too, such as `exp`, on floats.

        A result that is not finite is a doubt, since Python may raise an exception for it.
        """
        doubles = [self.as_double(self.number(each, name.value)) for each in values]
        result = self.external(name.value, DOUBLE, *doubles)
        result.callee.attributes.add("nobuiltin")  # LLVM's own version may round otherwise.
        self.require(self._is_below(result, math.inf))
        return Number(Kind.FLOAT, result)

    def _on_integers(self, symbol: str, a: Any, b: Any) -> Any:
        """Apply an operator to two LLVM integers."""
        if symbol in CHECKED:
            pair = getattr(self, f"s{CHECKED[symbol]}_with_overflow")(a, b)
            self.require(self.not_(self.extract_value(pair, 1)))
            return self.extract_value(pair, 0)
        if symbol in BITWISE:
            return getattr(self, BITWISE[symbol])(a, b)
        if symbol in SHIFTS:
            self.require(self.icmp_unsigned("<", b, INT64(64)))
            if symbol == ">>":
                return self.ashr(a, b)
            shifted = self.shl(a, b)
            self.require(self.icmp_signed("==", self.ashr(shifted, b), a))
            return shifted
        # Only `//` and `%` are left. A negative divisor is so rare that it is left to Python. The
        # processor divides toward zero, and Python goes one further down if that leaves a negative.
        self.require(self.icmp_signed(">", b, ZERO))
        rest = self.srem(a, b)
        further = self.ashr(rest, INT64(63))  # This is -1, with all bits set, or else 0.
        if symbol == "%":
            return self.add(rest, self.and_(further, b))
        return self.add(self.sdiv(a, b), further)

    def _is_below(self, double: Any, limit: float) -> Any:
        """Return whether a double's absolute value is below a limit. A NaN's never is."""
        size = self.external("llvm.fabs.f64", DOUBLE, double)
        return self.fcmp_ordered("<", size, DOUBLE(limit))
