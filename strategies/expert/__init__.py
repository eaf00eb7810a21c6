"""A network for any table and rules. `unolab run train-expert` regenerates its weights."""

__built_in__ = "expert"

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from unolab import Strategy, View, register
from unolab.engine.compiled.deferred import deferred
from unolab.strategies.expert.facts import facts_of
from unolab.strategies.framework.catalog import trained

if TYPE_CHECKING:
    from unolab.strategies.expert import scoring
else:
    scoring = deferred(f"{__name__}.scoring")

_, SHIPPED = trained.read(Path(__file__).with_name("weights.json"))


@register
class Expert(Strategy):
    """Makes every decision with a network that reads the history, for any table and rules."""

    duel: tuple[float, ...] = tuple(SHIPPED["duel"])  # the weights for two players
    crowd: tuple[float, ...] = tuple(SHIPPED["crowd"])  # and for more

    def __post_init__(self) -> None:
        size = len(SHIPPED["duel"])
        if not len(self.duel) == len(self.crowd) == size:
            raise ValueError(f"duel and crowd need {size:,} weights each")

    @cached_property
    def _singles(self) -> tuple[int, ...]:
        """Both networks as float32, two to a word: compiled parameters are of 64 bits."""
        singles = np.array(self.duel + self.crowd, np.float32) + 0  # no -0, which would not fit
        return tuple(singles.view(np.int64).tolist())

    def score_options(self, view: View, options: tuple[int, ...]) -> Any:
        scores, mask = (
            np.array([float(option) for option in options]),
            sum(1 << option for option in options),
        )
        scoring.score(np.asarray(self._singles), facts_of(view), mask, scores)
        return scores
