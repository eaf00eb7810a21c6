"""The wins of a large sample in half the memory. They are read as doubles, a part at a time."""

from collections.abc import Iterable, Iterator
from typing import Any, cast

import numpy as np

from unolab.engine.compiled.arrays import Floats

LARGE = 1 << 24  # numbers
BAND = 1 << 11  # cells that are widened at a time, which so stay in the processor's cache


def stacked(blocks: Iterable[Floats], shape: tuple[int, int, int]) -> Floats:
    """`[block, row, column]`: a `Narrow`, if it is large and singles hold every number exactly."""
    held: Any = np.empty(shape, np.float32 if np.prod(shape) >= LARGE else np.float64)
    for index, block in enumerate(blocks):
        held[index] = block
        if held.dtype == np.float32 and (held[index] != block).any():
            held, narrow = np.empty(shape), held
            held[:index], held[index] = narrow[:index], block
    return cast(Floats, Narrow(held) if held.dtype == np.float32 else held)


def mixtures(weights: Floats, wins: Any) -> Floats:
    """`[mixture, row, column]`: the blocks, summed with each row of weights."""
    if not isinstance(wins, Narrow):
        return np.asarray(weights @ wins.reshape(len(wins), -1)).reshape(-1, *wins.shape[1:])
    mixed, rows = np.empty((len(weights), *wins.shape[1:])), -(-BAND // wins.shape[2])
    for first in range(0, wins.shape[1], rows):
        band = np.s_[:, first : first + rows]
        mixed[band] = mixtures(weights, wins.held[band].astype(np.float64))
    return mixed


class Narrow:
    """Stands in for an array of doubles. What it does not do itself, the whole array does."""

    def __init__(self, held: Any) -> None:
        self.held, self.shape = held, held.shape

    def __len__(self) -> int:
        return len(self.held)

    def __iter__(self) -> Iterator[Floats]:
        return (block.astype(np.float64) for block in self.held)

    def __getitem__(self, index: Any) -> Any:
        part = self.held[index]
        return Narrow(part) if part.ndim == 3 and part.size >= LARGE else part.astype(np.float64)

    def __matmul__(self, weights: Floats) -> Floats:
        return np.array([block @ weights for block in self])

    def sum(self, axis: int) -> Floats:
        return np.asarray(self.held.sum(axis, np.float64))

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return self.held.astype(dtype or np.float64)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(np.asarray(self), name)
