"""The keys that say how a strategy is trained. `train` and `psro` share them."""

from typing import ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from unolab.engine.errors import InputError
from unolab.engine.rules import Rules
from unolab.experiments.framework.config.model import Config, Rounds
from unolab.experiments.framework.config.strategy_fields import StrategyName
from unolab.experiments.learning.space import Space
from unolab.strategies.expert import Expert
from unolab.strategies.learned import Learned

MAX_GENERATIONS = 10_000
MAX_POPULATION = 1000
NETWORKS: dict[type, str] = {Learned: "learned", Expert: "expert"}  # and their files in gradient/


class TrainingConfig(Config):
    strategy: StrategyName = Field(description="The strategy that training starts from.")
    rules: Rules = Rules()
    optimizer: Literal["cma", "gradient"] = Field(
        "cma", description="gradient is for `learned` and `expert`."
    )
    generations: int = Field(40, ge=1, le=MAX_GENERATIONS)
    rounds: Rounds = Field(
        10_000, description="In a generation; with cma, for each candidate and opponent."
    )
    test_rounds: Rounds = Field(200_000, description="Against each opponent, on fresh deals.")
    parameters: list[str] = Field([], description="cma: those to tune. By default every number.")
    bounds: dict[str, tuple[float, float]] = Field({}, description="cma: [low, high] by parameter.")
    population: int | None = Field(None, ge=4, le=MAX_POPULATION, description="cma: candidates.")
    spread: float = Field(1, gt=0, le=1000, description="cma: first steps, relative to the values.")
    learning_rate: float = Field(0.01, gt=0, le=1, description="gradient: it falls to zero.")
    from_scratch: bool = Field(False, description="gradient: start from random weights.")

    MAY_GROW: ClassVar[tuple[str, ...]] = ("test_rounds",)

    @model_validator(mode="after")
    def _can_be_trained(self, info: ValidationInfo) -> Self:
        if not info.context:
            return self
        strategy = info.context["catalog"][self.strategy]
        if self.optimizer == "cma":
            Space(strategy, self.parameters, self.bounds)
        elif type(strategy) not in NETWORKS:
            raise InputError("gradient trains only `learned` and `expert`: use cma", ("optimizer",))
        others = ("learning_rate", "from_scratch"), ("parameters", "bounds", "population", "spread")
        for key in others[self.optimizer == "gradient"]:
            if getattr(self, key) != type(self).model_fields[key].default:
                raise InputError(f"this key does not apply to optimizer: {self.optimizer}", (key,))
        return self
