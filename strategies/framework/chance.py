"""Seeds the global generators, `random` and `numpy.random`, for one decision of a strategy.

They start from the decision's `view.random`, so a strategy that draws on them still does the same
whenever it meets the same position. Afterwards the caller's own state is put back.

No reading of the source can tell whether a strategy will draw, since a library may do it. But the
two `seed` functions would take twice as long as a simple decision, and `getstate` with `setstate`
twenty times as long. This module therefore works on the generators' memory. Each is a Mersenne
Twister, whose state is 624 words and the index of the next one to use. Saving is a copy of those
bytes, and seeding fills the words with keyed random numbers. Any draw leaves an index above 0, so
one look shows whether there has been any. The tests compare all this with what Python and NumPy
report.
"""

import contextlib
import ctypes
import random
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random.mtrand import get_bit_generator, set_bit_generator

from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.compiled.native import record_at
from unolab.engine.randomness import mixed_play, subkey
from unolab.engine.state import TABLE, Table

WORDS, WORD_BYTES = 624, 4
LIKE_A_TABLE, LIKE_WORDS = np.zeros(1, TABLE), np.zeros(1, [("words", "u4", WORDS)])

# The functions of the two modules are methods of these objects.
PYTHONS: Any = random._inst
NUMPYS: Any = np.random.mtrand._rand
# This has the name of each by its id. `from random import choice` binds a method, and so leads to
# one. It is no part of a strategy, so it is sent to workers by name, and its state is not hashed.
GLOBAL_GENERATORS = {id(PYTHONS): "random:_inst", id(NUMPYS): "numpy.random.mtrand:_rand"}
# During a decision this is the source of NumPy's bits, since the caller's may be of any kind.
_TWISTER = np.random.MT19937()


def _memory(address: int, size: int) -> Any:
    return (ctypes.c_char * size).from_address(address)


_HEADER, _STATE_BYTES = object.__basicsize__, (WORDS + 1) * WORD_BYTES
_PYTHON_AT, _TWISTER_AT = id(PYTHONS) + _HEADER, _TWISTER.ctypes.state_address
_python, _twister = _memory(_PYTHON_AT, _STATE_BYTES), _memory(_TWISTER_AT, _STATE_BYTES)
_python_index = ctypes.c_int.from_address(_PYTHON_AT)
_twister_index = ctypes.c_int.from_address(_TWISTER_AT + WORDS * WORD_BYTES)
# Each generator also holds back every second normal number that it makes. Python's is the
# attribute `gauss_next`, and NumPy's lies within its object.
_numpy = _memory(id(NUMPYS) + _HEADER, type(NUMPYS).__basicsize__ - _HEADER)


@contextlib.contextmanager
def borrowed_generators() -> Iterator[None]:
    """Put both generators back as they were when the block ends. One thread at a time may."""
    theirs = get_bit_generator()
    saved = _numpy.raw, _twister.raw, _python.raw, PYTHONS.gauss_next
    try:
        set_bit_generator(_TWISTER)
        PYTHONS.gauss_next, _python_index.value, _twister_index.value = None, 0, 0
        yield
    finally:
        # This comes first, so that the references in NumPy's object are again the saved ones.
        set_bit_generator(theirs)
        _numpy.raw, _twister.raw, _python.raw, PYTHONS.gauss_next = saved


def has_drawn() -> int:
    """Return 0 unless a generator has been used since it was borrowed, or last seeded."""
    return _python_index.value or _twister_index.value


def seed_generators(table: Table) -> None:
    """Seed both generators, which must have been borrowed, for the decision at a snapshot."""
    set_bit_generator(_TWISTER)  # This drops the number that was held back.
    PYTHONS.gauss_next = None
    _seed(ctypes.addressof(table), _PYTHON_AT, _TWISTER_AT)


@kernel
def _seed(address: int, python: int, twister: int) -> None:
    """Fill both states. Python keeps the index before the words, and NumPy after them."""
    table = record_at(address, LIKE_A_TABLE)
    held = table.hands[table.mover].cards.size
    key = int(mixed_play(table.key, table.turn, table.decision, held) * 2**53)
    _fill(python + WORD_BYTES, python, key)
    _fill(twister, twister + WORDS * WORD_BYTES, ~key)


@inline
def _fill(words_at: int, index_at: int, key: int) -> None:
    words = record_at(words_at, LIKE_WORDS).words
    for place in range(WORDS // 2):
        bits = subkey(key, place)
        words[place], words[WORDS // 2 + place] = bits, bits >> 32
    record_at(index_at, LIKE_WORDS).words[0] = 0
