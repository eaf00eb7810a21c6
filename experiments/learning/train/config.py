"""The config of a training run."""

from typing import Self

from pydantic import Field, ValidationInfo, model_validator

from unolab.engine.errors import InputError
from unolab.experiments.framework.config.model import Players
from unolab.experiments.framework.config.strategy_fields import StrategySeats
from unolab.experiments.learning.config import TrainingConfig
from unolab.experiments.learning.league import Division, shares_of
from unolab.strategies.expert import Expert

MAX_DIVISIONS = 100


class TrainConfig(TrainingConfig):
    experiment: str = "train"
    players: Players = 2
    against: StrategySeats = Field(["gaur-2p"], description="A name given twice counts twice.")
    self_play: float = Field(0, ge=0, le=1, description="The share of rounds against itself.")
    league: list[Division] = Field(
        [], max_length=MAX_DIVISIONS, description="`expert`: the tables to train at, if not this."
    )

    @model_validator(mode="after")
    def _can_be_played(self, info: ValidationInfo) -> Self:
        if self.league and self.self_play:
            raise InputError("with a league, set this in its entries", ("self_play",))
        if self.league and info.context:
            kind = type(info.context["catalog"][self.strategy])
            if (kind, self.optimizer) != (Expert, "gradient"):
                raise InputError("only `expert` trains in a league, by gradient", ("league",))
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
        return shares_of(self.against, self.self_play)
