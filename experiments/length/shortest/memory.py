"""A transposition table: what a search has proved about the positions that it has met."""

from typing import Any

import numpy as np

from unolab.engine.compiled.jit import inline

SLOTS = 1 << 21
UNKNOWN = 1 << 14

FACT = np.dtype(
    [
        ("key", "i8"),
        ("search", "i4"),  # facts from another deal's search are void, so nothing is ever cleared
        ("too_few", "i2"),  # turns that are not enough to end the round
        ("enough", "i2"),
    ]
)


@inline
def recall(facts: Any, search: int, key: int) -> Any:
    """The position's record. It starts blank if another position has taken its slot."""
    fact = facts[key & SLOTS - 1]
    if fact.key != key or fact.search != search:
        fact.key, fact.search, fact.too_few, fact.enough = key, search, 0, UNKNOWN
    return fact


@inline
def note_success(facts: Any, search: int, path: Any, depth: int, needed: int) -> None:
    """`path[depth]` can end in `needed` turns, so each position before it can in one more."""
    for earlier in range(depth):
        fact = recall(facts, search, path[earlier].key)
        fact.enough = min(fact.enough, needed + depth - earlier)
