"""The config of a tournament."""

from typing import Self

from pydantic import Field, model_validator

from unolab.engine.rules import Rules
from unolab.experiments.framework.config.model import Config, Players, Rounds
from unolab.experiments.framework.config.strategy_fields import StrategyList, StrategyName


class TournamentConfig(Config):
    experiment: str = "tournament"
    rounds: Rounds = Field(80_000, description="Per pair; with 3+ players, per deviant and field.")
    players: Players = 2
    rules: Rules = Rules()
    strategies: StrategyList = Field(min_length=1)
    baseline: StrategyName = Field("random", description="Played even if it is not listed.")

    MAY_GROW = ("rounds", "strategies")
    MAY_CHANGE = ("plugins", "baseline")

    @model_validator(mode="after")
    def _can_be_dealt(self) -> Self:
        self.rules.check_deal(self.players)
        return self

    @property
    def deals(self) -> int:
        """Each is played from every seat."""
        return -(-self.rounds // self.players)

    @property
    def with_baseline(self) -> list[str]:
        """The strategies, and last the baseline if it is not among them."""
        return list(dict.fromkeys([*self.strategies, self.baseline]))
