"""Seeds the global generators, `random` and `numpy.random`, while a user's code runs.

For a decision they start from its `view.random`, so a strategy that draws on them still does the
same whenever it meets the same position. Afterwards the caller's own state is put back.

No reading of the source can tell whether a strategy will draw, since a library may do it. But the
two `seed` functions would take twice as long as a simple decision, and `getstate` with `setstate`
twenty times as long. For decisions this module therefore works on the generators' memory. Each is a
Mersenne Twister, whose state is 624 words and the index of the next one to use. Saving is a copy of
those bytes, and seeding fills the words with keyed random numbers. Any draw leaves an index above
0, so one look shows whether there has been any. The tests compare all this with what Python and
NumPy report.
"""

import contextlib
import ctypes
import random
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random.mtrand import get_bit_generator, set_bit_generator

from unolab.engine.compiled.jit import Kernel, inline
from unolab.engine.compiled.native import record_at
from unolab.engine.randomness import mixed_play, subkey
from unolab.engine.state import TABLE, Table

WORDS, WORD_BYTES = 624, 4
STATE = np.dtype([("words", "u4", WORDS)])

# The functions of the two modules are methods of these objects.
_PYTHON_RNG: Any = random._inst
_NUMPY_RNG: Any = np.random.mtrand._rand
# This has the name of each by its id. `from random import choice` binds a method of one, so a
# strategy can hold it. It is then sent to workers by this name, and its state is not hashed.
GLOBAL_GENERATORS = {id(_PYTHON_RNG): "random:_inst", id(_NUMPY_RNG): "numpy.random.mtrand:_rand"}
# During a decision this is the source of NumPy's bits, since the caller's may be of any kind.
_TWISTER = np.random.MT19937()


def _memory(address: int, size: int) -> Any:
    return (ctypes.c_char * size).from_address(address)


# These are windows onto the two states. Python's lies right after the header of its object.
_HEADER, _STATE_BYTES = object.__basicsize__, (WORDS + 1) * WORD_BYTES
_PYTHON_AT, _TWISTER_AT = id(_PYTHON_RNG) + _HEADER, _TWISTER.ctypes.state_address
_python, _twister = _memory(_PYTHON_AT, _STATE_BYTES), _memory(_TWISTER_AT, _STATE_BYTES)
_python_index = ctypes.c_int.from_address(_PYTHON_AT)
_twister_index = ctypes.c_int.from_address(_TWISTER_AT + WORDS * WORD_BYTES)
# Each generator also holds back every second normal number that it makes. Python's is the
# attribute `gauss_next`, and NumPy's lies within its object.
_numpy = _memory(id(_NUMPY_RNG) + _HEADER, type(_NUMPY_RNG).__basicsize__ - _HEADER)


@contextlib.contextmanager
def seeded_for_loading() -> Iterator[None]:
    """Seed the global generators while a file is run, so that it always draws the same numbers."""
    pythons, numpys = random.getstate(), np.random.get_state(legacy=False)
    random.seed(0)
    np.random.seed(0)
    try:
        yield
    finally:
        random.setstate(pythons)
        np.random.set_state(numpys)


@contextlib.contextmanager
def borrowed_generators() -> Iterator[None]:
    """Put both generators back as they were when the block ends. This needs the decision lock."""
    theirs = get_bit_generator()
    saved = _numpy.raw, _twister.raw, _python.raw, _PYTHON_RNG.gauss_next
    try:
        set_bit_generator(_TWISTER)
        _PYTHON_RNG.gauss_next, _python_index.value, _twister_index.value = None, 0, 0
        yield
    finally:
        # This comes first, so that the references in NumPy's object are again the saved ones.
        set_bit_generator(theirs)
        _numpy.raw, _twister.raw, _python.raw, _PYTHON_RNG.gauss_next = saved


def has_drawn() -> int:
    """Return 0 unless a generator has been used since it was borrowed, or last seeded."""
    return _python_index.value or _twister_index.value


def seed_generators(table: Table) -> None:
    """Seed both generators, which must have been borrowed, for the decision at a table."""
    set_bit_generator(_TWISTER)  # This drops the number that was held back.
    _PYTHON_RNG.gauss_next = None
    _seed.on_integers(ctypes.addressof(table), _PYTHON_AT, _TWISTER_AT)


@Kernel
def _seed(address: int, python: int, twister: int) -> None:
    """Fill both states. Python keeps the index before the words, and NumPy after them."""
    table = record_at(address, TABLE)
    held = table.hands[table.mover].cards.size
    key = int(mixed_play(table.key, table.turn, table.decision, held) * 2**53)
    _fill(python + WORD_BYTES, python, key)
    _fill(twister, twister + WORDS * WORD_BYTES, ~key)


@inline
def _fill(words_at: int, index_at: int, key: int) -> None:
    """Write keyed random words at one address, and the index 0 at the other."""
    words = record_at(words_at, STATE).words
    for place in range(WORDS // 2):
        bits = subkey(key, place)
        words[place], words[WORDS // 2 + place] = bits, bits >> 32
    record_at(index_at, STATE).words[0] = 0
