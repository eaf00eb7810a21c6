"""`OptimalPlay`: the solution that `experiment: exact` has found, as a strategy.

It is stored as a trained file, so its path serves wherever a name does. It holds a chance for each
option of each information set, filed under the hash of what the player has perceived (see
`engine/events.py`). That is more than a view shows, such as when each own card came, but it is
nothing hidden. The hash also covers the rules, so under any others no position is found.
"""

__built_in__ = "optimal_play"

import base64
from dataclasses import field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from unolab import View, register
from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.compiled.native import lowest, record_at
from unolab.engine.errors import InputError
from unolab.engine.observation.history import arrivals_of, information_set_of
from unolab.engine.rules import Rules
from unolab.engine.state import fingerprint_of
from unolab.strategies.framework.base import SizedStrategy, parameters_of

NAME = "unolab.OptimalPlay"  # Its name in files. Plain `optimal-play` is left for users' classes.
FORMAT = 1
# The key is the hash of an information set, xor an option. Entries are sorted by it.
ENTRY = np.dtype([("key", "<i8"), ("chance", "<f4")])
ENTRY_BYTES = ENTRY.itemsize
UNKNOWN = -1  # In place of an option, this says that the position is not in the solved game.


@register(name=NAME)
class OptimalPlay(SizedStrategy):
    """Plays an equilibrium of one small two-player game."""

    format: int = FORMAT
    fingerprint: int = 0  # of the rules; 0 if it has solved nothing, and so plays at random
    flags: str = ""  # the same rules as they are typed, for messages
    encoded: str = field(default="", repr=False)  # the bytes of the entries, in base64

    _is_unlisted_: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if self.format != FORMAT:
            raise InputError(f"this solution has format {self.format}, and unolab reads {FORMAT}")
        self.entries  # noqa: B018  # This fails at once for a damaged file.

    def __getstate__(self) -> dict[str, Any]:
        """Leave the cached properties behind, since an address is of no use to another process."""
        return parameters_of(self)

    @cached_property
    def entries(self) -> Any:
        """The array of `ENTRY`."""
        return np.frombuffer(base64.urlsafe_b64decode(self.encoded), ENTRY)

    @cached_property
    def _memory(self) -> tuple[int, int]:
        """The address and the number of the entries, which compiled code can take as parameters."""
        return self.entries.ctypes.data, len(self.entries)

    def misfit(self, players: int, rules: Rules) -> str | None:
        """Return why this is not the game that was solved, or None if it is."""
        if self.fingerprint in (0, fingerprint_of(rules, players)):
            return None
        return (
            "it solves another game. To play that one, add --set rules=FOLDER, with the result "
            "folder that the solution came from. Spelled out, it is the game of two players with "
            f"{self.flags}"
        )

    def score_options(self, view: View, options: tuple[int, ...]) -> Any:
        """Draw one option by its chance, and score that above the others."""
        table = view._table
        arrivals_of(table)  # This tells the compiler that the table must keep its hashes.
        chosen = _draw(
            self._memory[0], self._memory[1], information_set_of(table), table.options, view.random
        )
        if chosen == UNKNOWN and self.fingerprint:
            raise InputError(
                f"it plays only whole rounds from the deal, of two players with {self.flags}"
            )
        return [option == chosen for option in options]


@kernel
def _draw(address: int, size: int, key: int, options: int, luck: float) -> int:
    """Return the option within whose chance `luck` lies, or UNKNOWN."""
    chosen = UNKNOWN
    while options and luck >= 0:
        chance = _chance_of(address, size, key ^ lowest(options))
        if chance:  # The chances are rounded, so the last such option takes whatever is left.
            chosen, luck = lowest(options), luck - chance
        options &= options - 1
    return chosen


@inline
def _chance_of(address: int, size: int, key: int) -> float:
    """Return the chance under a key, by binary search, or 0 if there is none."""
    low, high = 0, size
    while low < high:
        middle = (low + high) // 2
        entry = record_at(address + middle * ENTRY_BYTES, ENTRY)
        if entry.key == key:
            return float(entry.chance)
        low, high = (middle + 1, high) if entry.key < key else (low, middle)
    return 0.0
