"""What an optimizer is given: where to start, and whom to beat."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.learning.config import TrainingConfig
from unolab.experiments.learning.league import ITSELF, Division
from unolab.experiments.learning.trials import Strategies
from unolab.strategies.framework.base import Strategy


@dataclass(frozen=True)
class Task:
    config: TrainingConfig
    players: int
    seed: int
    start: Strategy
    opponents: Strategies
    shares: Mapping[str, float]  # of the opponents, and of ITSELF: the latest generation
    league: Sequence[Division] = ()  # if any, in place of the one table

    @property
    def weights(self) -> Floats:
        shares = np.array(list(self.shares.values()), float)
        return np.asarray(shares / shares.sum())

    def rivals(self, latest: Strategy) -> Strategies:
        return {name: latest if name == ITSELF else self.opponents[name] for name in self.shares}
