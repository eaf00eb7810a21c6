"""Monte Carlo search, on top of `learned`."""

__built_in__ = "search"

from typing import TYPE_CHECKING

import numpy as np

from unolab import View, register
from unolab.engine.compiled.deferred import deferred
from unolab.strategies.learned import Learned

if TYPE_CHECKING:
    from unolab.engine.observation import sampling
    from unolab.strategies.search import weighing
else:
    sampling, weighing = (
        deferred("unolab.engine.observation.sampling"),
        deferred(f"{__name__}.weighing"),
    )

MAX_BUDGET = 1_000_000


@register
class Search(Learned):
    """Checks the choice of `learned` by playing ahead on sampled deals that fit its view."""

    budget: int = 64  # sampled deals for one option, at most

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.budget <= MAX_BUDGET:
            raise ValueError(f"budget must be from 0 to {MAX_BUDGET:,}")

    def score_move(self, view: View, option: int) -> float:
        policy, critic, seen = (
            np.asarray(self.policy),
            np.asarray(self.critic),
            sampling.facts(view),
        )
        return weighing.advantage(
            self.senses(), policy, critic, seen, option, view.random, self.budget
        )
