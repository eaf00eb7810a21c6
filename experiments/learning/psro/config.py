"""The config of a PSRO run. It is for two players."""

from typing import Self

from pydantic import Field, model_validator

from unolab.experiments.framework.config.model import Rounds
from unolab.experiments.framework.config.strategy_fields import StrategyList
from unolab.experiments.learning.config import TrainingConfig

PLAYERS = 2
MAX_STEPS = 100


class PsroConfig(TrainingConfig):
    experiment: str = "psro"
    strategies: StrategyList = Field(min_length=1, description="The population at the start.")
    steps: int = Field(4, ge=1, le=MAX_STEPS, description="Best responses to add.")
    payoff_rounds: Rounds = Field(80_000, description="Per pair, for the equilibria.")

    MAY_GROW = ("test_rounds", "steps")

    @model_validator(mode="after")
    def _can_be_dealt(self) -> Self:
        self.rules.check_deal(PLAYERS)
        return self
