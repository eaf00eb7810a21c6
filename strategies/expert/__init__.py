"""`expert`: a neural network that makes every decision, at any table and under any rules.

`clues.py` turns the view into plain numbers and reads the other hands from the history, and
`features.py` describes and scores each option. `unolab run train-expert` regenerates
`weights.json`, with the help of `training.py`. `unolab run train-expert-official` goes on from
those to the network in `drawing.json`, which two players use if they may draw by choice.
"""

__built_in__ = "expert"

from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from unolab import Strategy, View, register
from unolab.strategies.expert import clues, features
from unolab.strategies.expert.features import SIZE
from unolab.strategies.framework.catalog import trained

_, SHIPPED = trained.read(Path(__file__).with_name("weights.json"))
_, TUNED = trained.read(Path(__file__).with_name("drawing.json"))


@register
class Expert(Strategy):
    """Makes every decision with a network that reads the history, for any table and rules.

    Parameters
    ----------
    duel
        The weights for two players.
    crowd
        The weights for three players or more.
    fine_tuned
        Whether two players under `voluntary_draw` get a network that was trained further for that
        rule. Without it they do better against simple players, but are easy to exploit. It goes
        with the shipped `duel` only: other weights play every table of two.
    """

    duel: tuple[float, ...] = tuple(SHIPPED["duel"])
    crowd: tuple[float, ...] = tuple(SHIPPED["crowd"])
    fine_tuned: bool = True
    _tuned: ClassVar[tuple[float, ...]] = tuple(TUNED["duel"])

    def __post_init__(self) -> None:
        if not len(self.duel) == len(self.crowd) == SIZE:
            raise ValueError(f"duel and crowd need {SIZE:,} weights each")

    @property
    def drawing(self) -> tuple[float, ...]:
        """The weights for two players under `voluntary_draw`."""
        return self._tuned if self.fine_tuned and self.duel == Expert.duel else self.duel

    @cached_property
    def _packed(self) -> tuple[int, ...]:
        """The networks as float32, two to an integer, since compiled parameters have 64 bits."""
        # Adding 0 removes -0, whose bits could make an integer that the compiler does not take.
        singles = np.array(self.duel + self.drawing + self.crowd, np.float32) + 0
        return tuple(singles.view(np.int64).tolist())

    def score_options(self, view: View, options: tuple[int, ...]) -> Any:
        """Score every option with the network. Of equal ones, the first is preferred."""
        scores = np.array([float(option) for option in options])
        features.score(np.asarray(self._packed), clues.facts_of(view), scores)
        return scores


# Compiled code is looked up by a hash of this module's globals, and these large ones would make
# that slow.
del SHIPPED, TUNED
