"""A stand-in for `view.random`, by which a strategy's mixed play is integrated exactly.

A `SymbolicRandom` is a number of the form `slope * u + offset`, where u is known only to lie in a
*stretch* of [0, 1). A comparison gives the answer that holds at the stretch's low end, and shortens
the stretch to where that answer would change. So once a strategy has decided, its choice holds for
all of the stretch, whose length is the chance of that. The next stretch begins where this one ends.

It is no float, so whatever would need its very value raises TypeError, such as a square root, a
hash or a seed. No choice can therefore depend on u unnoticed.
"""

import math
from functools import total_ordering
from typing import Any


@total_ordering
class SymbolicRandom:
    """A linear function of the unknown u. All those of one decision share the list [low, high]."""

    def __init__(self, stretch: list[float], slope: float = 1, offset: float = 0) -> None:
        self.stretch, self.slope, self.offset = stretch, slope, offset

    def __add__(self, other: Any) -> Any:
        slope, offset = (
            (other.slope, other.offset) if type(other) is SymbolicRandom else (0, float(other))
        )
        return SymbolicRandom(self.stretch, self.slope + slope, self.offset + offset)

    def __mul__(self, factor: Any) -> Any:
        return SymbolicRandom(self.stretch, self.slope * float(factor), self.offset * float(factor))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Any:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return -(-self + other)

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __truediv__(self, divisor: Any) -> Any:
        return self * (1 / divisor)

    def __mod__(self, divisor: Any) -> Any:
        return self - divisor * math.floor(self / divisor)

    def __floor__(self) -> int:
        whole = math.ceil(self.slope * self.stretch[0] + self.offset) + 1
        while self < whole:
            whole -= 1
        return whole

    def __int__(self) -> int:
        return -math.floor(-self) if self < 0 else math.floor(self)

    def __bool__(self) -> bool:
        """Return whether it is not 0. That one single u may make it so has no chance."""
        return bool(self.slope or self.offset)

    def __eq__(self, other: object) -> bool:
        return not self - other

    def __lt__(self, other: Any) -> Any:
        lead, (low, high) = self - other, self.stretch
        if not lead.slope:
            return lead.offset < 0
        root = -lead.offset / lead.slope
        if low < root < high:
            self.stretch[1] = root
        return (lead.slope > 0) == (root > low)

    def __repr__(self) -> str:
        raise TypeError("view.random has no one value here")
