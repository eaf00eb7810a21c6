"""The config of a match."""

from typing import Any, Self

from pydantic import Field, model_validator

from unolab.engine.errors import InputError
from unolab.engine.rules import MAX_PLAYERS
from unolab.experiments.framework.config.model import MAX_ROUNDS
from unolab.experiments.framework.config.start import TableConfig
from unolab.experiments.framework.config.strategy_fields import StrategySeats

DEFAULT_ROUNDS, DEFAULT_ROUNDS_UNTIL_DECIDED = 100_000, 1_000_000_000
MAX_SAMPLES = 10_000


class MatchConfig(TableConfig):
    experiment: str = "match"
    strategies: StrategySeats = Field(min_length=1, max_length=MAX_PLAYERS)
    players: int | None = Field(None, ge=2, le=MAX_PLAYERS, description="The last name fills up.")
    rounds: int | None = Field(
        None, ge=1, le=MAX_ROUNDS, description="With until_decided, at most."
    )
    rotate: bool = Field(True, description="If false, each stays in the seat given.")
    until_decided: bool = Field(False, description="Stop as soon as the answer is clear.")
    margin: float = Field(0.005, gt=0, lt=0.5, description="No practical difference in win rate.")
    sample_rounds: int | None = Field(None, ge=1, description="Also count in samples of this size.")

    def stored(self) -> dict[str, Any]:
        return super().stored() | {"rounds": self._rounds}

    @model_validator(mode="after")
    def _can_be_seated(self) -> Self:
        named = len(self.strategies)
        if self.players is None and named < 2:
            raise InputError("a match needs two strategies, or one and a number of players")
        if self.players and self.players < named:
            raise InputError(
                f"{named} strategies need {named} seats, not {self.players}", ("players",)
            )
        if self.until_decided and len(set(self.seating[1:])) > 1:
            raise InputError("it compares one strategy with one other", ("until_decided",))
        if self.sample_rounds and self.deals > MAX_SAMPLES * self.sample_deals:
            raise InputError(f"more than the limit of {MAX_SAMPLES:,} samples", ("sample_rounds",))
        self._set_table(len(self.seating))
        return self

    @property
    def seating(self) -> list[str]:
        empty = (self.players or 0) - len(self.strategies)
        return self.strategies + self.strategies[-1:] * empty

    @property
    def rotations(self) -> list[list[str]]:
        """The seatings in which each deal is played. In rotation r, the first name has seat r."""
        seating = self.seating
        shifts = range(len(seating) if self.rotate else 1)
        return [seating[-shift:] + seating[:-shift] for shift in shifts]

    @property
    def deals(self) -> int:
        return -(-self._rounds // len(self.rotations))

    @property
    def _rounds(self) -> int:
        return self.rounds or (
            DEFAULT_ROUNDS_UNTIL_DECIDED if self.until_decided else DEFAULT_ROUNDS
        )

    @property
    def sample_deals(self) -> int:
        """0 if no samples are kept."""
        return -(-(self.sample_rounds or 0) // len(self.rotations))
