"""A strategy's numeric parameters as one vector, in which an optimizer can move."""

from collections.abc import Mapping, Sequence
from enum import Enum
from functools import partial
from numbers import Real
from typing import Any, get_args

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.engine.errors import InputError
from unolab.engine.values import field_kinds, pick_name, updated
from unolab.strategies.framework.base import Strategy, parameters_of

MAX_DIMENSIONS = 500
DIGITS = 6
LARGEST = 1e15  # keeps a whole number that drifts freely within 64 bits


class Space:
    """The origin is the starting strategy. A unit is each number's own size, or at least 1."""

    def __init__(
        self, start: Strategy, names: Sequence[str], bounds: Mapping[str, tuple[float, float]]
    ) -> None:
        self.start, self._kinds = start, field_kinds(start)
        numeric = {k: v for k, v in parameters_of(start).items() if _is_numeric(v)}
        if not numeric:
            raise InputError(f"{type(start).__name__} has no numeric parameter", ("strategy",))
        named = partial(pick_name, "numeric parameter")
        chosen = [named(name, numeric, ("parameters",)) for name in names] or list(numeric)
        self._values = {name: numeric[name] for name in chosen}
        self._bounds = {named(name, self._values, ("bounds",)): at for name, at in bounds.items()}
        for name, (low, high) in self._bounds.items():
            if not low < high:
                raise InputError("write [low, high], with low below high", ("bounds", name))
        self._origin = np.concatenate([np.ravel(v) for v in self._values.values()], dtype=float)
        self.dimensions = len(self._origin)
        if self.dimensions > MAX_DIMENSIONS:
            raise InputError(
                f"{self.dimensions:,} numbers to tune; the limit of cma is {MAX_DIMENSIONS}. "
                "Name fewer parameters or, for `learned`, set optimizer: gradient",
                ("parameters",),
            )

    def strategy_at(self, point: Floats) -> Strategy | None:
        """None if the class refuses these values."""
        numbers = iter(self._origin + point * np.maximum(abs(self._origin), 1))
        changes = {
            name: tuple(self._like(name, item, next(numbers)) for item in value)
            if isinstance(value, tuple)
            else self._like(name, value, next(numbers))
            for name, value in self._values.items()
        }
        try:
            return updated(self.start, changes, "parameter")
        except Exception:  # whatever its __post_init__ raises
            return None

    def _like(self, name: str, example: object, number: float) -> float:
        low, high = self._bounds.get(name, (-LARGEST, LARGEST))
        number, kind = min(max(float(number), low), high), self._kinds[name]
        if isinstance(example, bool):
            return number > 0.5
        if isinstance(example, float) or kind is float or set(get_args(kind)) - {...} == {float}:
            return float(f"{number:.{DIGITS}g}")
        return round(number)


def _is_numeric(value: Any) -> bool:
    items = value if isinstance(value, tuple) else (value,)
    return bool(items) and all(isinstance(v, Real) and not isinstance(v, Enum) for v in items)
