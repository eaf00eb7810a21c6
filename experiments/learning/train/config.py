"""The config of a training run."""

from collections import Counter
from typing import Self

from pydantic import Field, model_validator

from unolab.engine.errors import InputError
from unolab.experiments.framework.config.model import Players
from unolab.experiments.framework.config.strategy_fields import StrategySeats
from unolab.experiments.learning.config import TrainingConfig
from unolab.experiments.learning.task import ITSELF


class TrainConfig(TrainingConfig):
    experiment: str = "train"
    players: Players = 2
    against: StrategySeats = Field(["gaur-2p"], description="A name given twice counts twice.")
    self_play: float = Field(0, ge=0, le=1, description="The share of rounds against itself.")

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        if not self.against:
            raise InputError("name an opponent for the final test, even in self-play", ("against",))
        self.rules.check_deal(self.players)
        return self

    @property
    def sides(self) -> int:
        return self.rules.sides(self.players)

    @property
    def opponents(self) -> list[str]:
        return list(dict.fromkeys(self.against))

    @property
    def shares(self) -> dict[str, float]:
        each = (1 - self.self_play) / len(self.against)
        shares = {name: each * times for name, times in Counter(self.against).items()}
        return {name: s for name, s in (shares | {ITSELF: self.self_play}).items() if s > 0}
