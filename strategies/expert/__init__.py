"""`expert`: a neural network that makes every decision, at any table and under any rules.

`clues.py` turns the view into plain numbers and reads the other hands from the history, and
`features.py` describes and scores each option. `unolab run train-expert` regenerates
`weights.json`, with the help of `training.py`.
"""

__built_in__ = "expert"

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from unolab import Strategy, View, register
from unolab.strategies.expert import clues, features
from unolab.strategies.framework.catalog import trained

_, SHIPPED = trained.read(Path(__file__).with_name("weights.json"))
SIZE = len(SHIPPED["duel"])


@register
class Expert(Strategy):
    """Makes every decision with a network that reads the history, for any table and rules.

    Parameters
    ----------
    duel
        The weights for two players.
    crowd
        The weights for three players or more.
    """

    duel: tuple[float, ...] = tuple(SHIPPED["duel"])
    crowd: tuple[float, ...] = tuple(SHIPPED["crowd"])

    def __post_init__(self) -> None:
        if not len(self.duel) == len(self.crowd) == SIZE:
            raise ValueError(f"duel and crowd need {SIZE:,} weights each")

    @cached_property
    def _packed(self) -> tuple[int, ...]:
        """Both networks as float32, two to an integer, since compiled parameters have 64 bits."""
        # Adding 0 removes -0, whose bits could make an integer that the compiler does not take.
        singles = np.array(self.duel + self.crowd, np.float32) + 0
        return tuple(singles.view(np.int64).tolist())

    def score_options(self, view: View, options: tuple[int, ...]) -> Any:
        """Score every option with the network. Of equal ones, the first is preferred."""
        scores = np.array([float(option) for option in options])
        features.score(np.asarray(self._packed), clues.facts_of(view), scores)
        return scores


# Compiled code is looked up by a hash of this module's globals, and this large one would make that
# slow.
del SHIPPED
