"""Seating patterns, as rings of letters: D for a seat that dumps its hoard, C for a collector."""

from collections import Counter

import numpy as np

from unolab.engine.compiled.arrays import Ints


def ring(collectors: int, players: int) -> str:
    """The same word for a mask of seats, however the table is turned or mirrored."""
    word = "".join("C" if collectors >> seat & 1 else "D" for seat in range(players))
    return max(way[start:] + way[:start] for way in (word, word[::-1]) for start in range(players))


def expected_ring(players: int) -> str:
    """Dumpers and collectors alternate. At an odd table, two collectors are neighbors."""
    return "DC" * (players // 2) + "C" * (players % 2)


def ring_counts(by_mask: Ints, players: int) -> Counter[str]:
    counts: Counter[str] = Counter()
    for mask in np.flatnonzero(by_mask):
        counts[ring(int(mask), players)] += int(by_mask[mask])
    return counts
