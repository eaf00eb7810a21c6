"""A strategy's numeric parameters as one vector, in which CMA-ES can move."""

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
from unolab.strategies.framework.checks.misnamed import untyped

MAX_DIMENSIONS = 500
DIGITS = 6  # The significant digits that a tuned float keeps.
LARGEST = 1e15  # This keeps a whole number that drifts freely within 64 bits.


class Space:
    """The numbers of a strategy that are tuned, as coordinates.

    The origin is the starting strategy, and a unit is each number's own size, but at least 1.
    `names` picks the parameters, and none means all numeric ones. Each entry of a tuple is tuned.
    """

    def __init__(
        self, start: Strategy, names: Sequence[str], bounds: Mapping[str, tuple[float, float]]
    ) -> None:
        self.start, self._kinds = start, field_kinds(start)
        numeric = {k: v for k, v in parameters_of(start).items() if _is_numeric(v)}
        for name, note in untyped(start).items():
            if name in (*names, *bounds) or not numeric:
                raise InputError(note, ("strategy",))
        if not numeric:
            raise InputError(f"{type(start).__name__} has no numeric parameter", ("strategy",))
        named = partial(pick_name, "numeric parameter")
        chosen = [named(name, numeric, ("parameters",)) for name in names] or list(numeric)
        self._values = {name: numeric[name] for name in chosen}
        self._bounds = {named(name, self._values, ("bounds",)): at for name, at in bounds.items()}
        for name, (low, high) in self._bounds.items():
            if not low < high:
                raise InputError("write [low, high], with low below high", ("bounds", name))
        self._origin = np.hstack([*self._values.values()], dtype=float)
        self.dimensions = len(self._origin)
        if self.dimensions > MAX_DIMENSIONS:
            raise InputError(
                f"{self.dimensions:,} numbers to tune; the limit of cma is {MAX_DIMENSIONS}. "
                "Name fewer parameters or, for `learned`, set optimizer: gradient",
                ("parameters",),
            )

    def strategy_at(self, point: Floats) -> Strategy | None:
        """Return the strategy at a point, or None if its class refuses those values."""
        numbers = iter(self._origin + point * np.maximum(abs(self._origin), 1))
        changes = {
            name: tuple(self._like(name, item, next(numbers)) for item in value)
            if isinstance(value, tuple)
            else self._like(name, value, next(numbers))
            for name, value in self._values.items()
        }
        try:
            return updated(self.start, changes, "parameter")
        except Exception:  # Its `__post_init__` may raise anything.
            return None

    def _like(self, name: str, example: object, number: float) -> float:
        """Return a number within the parameter's bounds, and of the type of `example`."""
        low, high = self._bounds.get(name, (-LARGEST, LARGEST))
        number, kind = min(max(float(number), low), high), self._kinds[name]
        if isinstance(example, bool):
            return number > 0.5
        # It is a float if its value or its annotation is one, as in `tuple[float, ...]`.
        if isinstance(example, float) or kind is float or set(get_args(kind)) - {...} == {float}:
            return float(f"{number:.{DIGITS}g}")
        return round(number)


def _is_numeric(value: Any) -> bool:
    """Return whether a parameter is a number, a bool or a tuple of those."""
    items = value if isinstance(value, tuple) else (value,)
    return bool(items) and all(isinstance(v, Real) and not isinstance(v, Enum) for v in items)
