"""`search`: Monte Carlo search on top of `learned`. The search itself is in `rollouts.py`."""

__built_in__ = "search"

import ctypes
from functools import cache
from importlib import import_module
from types import ModuleType

import numpy as np

from unolab import View, register
from unolab.engine.observation.outline import table_behind
from unolab.strategies.learned import Learned

MAX_BUDGET = 1_000_000


@register
class Search(Learned):
    """Checks the choice of `learned` by playing ahead on sampled deals that fit its view.

    Parameters
    ----------
    budget
        The most deals that it samples for one option. With 0 it plays as `learned`.
    """

    budget: int = 64

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.budget <= MAX_BUDGET:
            raise ValueError(f"budget must be from 0 to {MAX_BUDGET:,}")

    def score_move(self, view: View, option: int) -> float:
        """Score an option by the chance of winning that it gains on the network's favorite."""
        rollouts = _rollouts()
        player = rollouts.Player(self.senses(), np.asarray(self.policy), np.asarray(self.critic))
        table = ctypes.addressof(table_behind(view))
        gain: float = rollouts.advantage(player, table, option, view.random, self.budget)
        return gain


@cache
def _rollouts() -> ModuleType:
    """Import `rollouts.py` on first use, since that compiles the inputs of `learned`."""
    return import_module(f"{__name__}.rollouts")
