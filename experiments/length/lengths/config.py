"""The config of `lengths`."""

from typing import Annotated

from pydantic import Field

from unolab.experiments.framework.config.model import Rounds
from unolab.experiments.length.grid import SelfPlayConfig

MAX_HAND_SIZE = 10_000  # beyond this, the histogram's bins would blur the distribution


class LengthsConfig(SelfPlayConfig):
    experiment: str = "lengths"
    hand_sizes: list[Annotated[int, Field(ge=1, le=MAX_HAND_SIZE)]] = Field([7], min_length=1)
    rounds: Rounds = Field(100_000, description="For each combination.")
    tail: float = Field(0.01, gt=0, lt=1, description="The longest rounds' share, for the rate.")

    MAY_CHANGE = ("tail",)
    SINGLE_ROUNDS = False
