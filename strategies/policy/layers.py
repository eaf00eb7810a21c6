"""Reading a user's layers, and saying what is wrong with them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.engine.errors import InputError
from unolab.engine.observation import flat
from unolab.engine.rules import MAX_PLAYERS

MAX_WEIGHTS = 1_000_000
_TABLES = {
    flat.size(players, multiples): f"{players} players{' under multiples' * multiples}"
    for players in range(2, MAX_PLAYERS + 1)
    for multiples in (False, True)
}
_SHAPED = "Weights are shaped (out, in)"


def flattened(layers: Any) -> tuple[tuple[int, ...], tuple[float, ...]]:
    """The sizes and the weights, as `Policy` holds them."""
    is_listed = isinstance(layers, Iterable) and not isinstance(layers, str | Mapping)
    pairs = list(layers) if is_listed else []
    if not pairs or not all(isinstance(each, tuple | list) and len(each) == 2 for each in pairs):
        raise InputError("layers must be a list of pairs: [(weights, bias), ...]")
    sizes: list[int] = []
    parts = []
    for index, pair in enumerate(pairs):
        weights = _numbers(f"the weights of layer {index}", pair[0], dimensions=2)
        outputs, inputs = weights.shape
        given = np.zeros(outputs) if pair[1] is None else pair[1]
        bias = _numbers(f"the bias of layer {index}", given, dimensions=1)
        has = f"layer {index} has weights of the shape {weights.shape}"
        if len(bias) != outputs:
            raise InputError(f"{has}, so its bias needs {outputs}, not {len(bias)}. {_SHAPED}")
        if sizes and inputs != sizes[-1]:
            raise InputError(f"{has}, but the layer before gives {sizes[-1]} numbers. {_SHAPED}")
        sizes += [outputs] if sizes else [inputs, outputs]
        parts += [weights.T.ravel(), bias]
    check_sizes(sizes)
    return tuple(sizes), tuple(np.concatenate(parts).tolist())


def check_sizes(sizes: Sequence[int]) -> None:
    if sizes[0] not in _TABLES:
        two, three = (flat.size(players, False) for players in (2, 3))
        raise InputError(
            f"the first layer takes {sizes[0]} numbers, but the observation has {two} with two "
            f"players, {three - two} more for each further one, and one more under multiples. "
            f"{_SHAPED}"
        )
    if sizes[-1] != flat.ACTIONS:
        raise InputError(
            f"the last layer must score the {flat.ACTIONS} actions, not {sizes[-1]}. {_SHAPED}"
        )
    if min(sizes) < 1:
        raise InputError("a layer needs at least one output")
    if (count := sum((inputs + 1) * outputs for inputs, outputs in pairwise(sizes))) > MAX_WEIGHTS:
        raise InputError(f"the network has {count:,} weights; the limit is {MAX_WEIGHTS:,}")


def table_for(size: int) -> str:
    """The table whose observation has this size."""
    return _TABLES[size]


def _numbers(what: str, given: Any, dimensions: int) -> Floats:
    # A tensor may be part of a graph, lie on a GPU, or be of a precision that numpy lacks.
    for method in ("detach", "cpu", "double", "numpy"):
        given = getattr(given, method)() if hasattr(given, method) else given
    try:
        numbers = np.asarray(given).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError, RuntimeError):
        raise InputError(f"{what} must be an array of real numbers") from None
    if numbers.ndim != dimensions:
        wanted = "(out, in)" if dimensions == 2 else "(out,)"
        raise InputError(f"{what} must have the shape {wanted}, not {numbers.shape}")
    if not np.isfinite(numbers).all():
        raise InputError(f"{what} must be finite, without NaN or infinity")
    return numbers
