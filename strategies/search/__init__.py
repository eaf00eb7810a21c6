"""`search`: Monte Carlo search on top of `learned`. The search itself is in `rollouts.py`."""

__built_in__ = "search"

from typing import TYPE_CHECKING

import numpy as np

from unolab import View, register
from unolab.engine.compiled.deferred import deferred
from unolab.strategies.learned import Learned

if TYPE_CHECKING:
    from unolab.engine.observation import sampling
    from unolab.strategies.search import rollouts
else:  # Every command imports this file, but only a game should wait for numba.
    sampling = deferred("unolab.engine.observation.sampling")
    rollouts = deferred(f"{__name__}.rollouts")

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
        player = rollouts.Player(self.senses(), np.asarray(self.policy), np.asarray(self.critic))
        return rollouts.advantage(player, sampling.facts(view), option, view.random, self.budget)
