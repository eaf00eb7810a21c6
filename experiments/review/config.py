"""The keys of a review's config."""

from pydantic import Field

from unolab.engine.rules import MAX_PLAYERS
from unolab.experiments.framework.config.model import Rounds
from unolab.experiments.framework.config.strategy_fields import StrategyName, StrategySeats
from unolab.experiments.match.config import SeatedConfig
from unolab.strategies.framework.catalog.spelling import BUILT_IN


class ReviewConfig(SeatedConfig):
    """The config of `experiment: review`. It is seated as a match of `strategy` and `against`."""

    experiment: str = "review"
    strategy: StrategyName
    against: StrategySeats = Field([f"{BUILT_IN}gaur-2p"], min_length=1, max_length=MAX_PLAYERS - 1)
    advisor: StrategyName = f"{BUILT_IN}expert"
    rounds: Rounds = 20_000

    @property
    def named(self) -> list[str]:
        """The strategy, and then those that it plays against."""
        return [self.strategy, *self.against]
