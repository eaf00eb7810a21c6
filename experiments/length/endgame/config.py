"""The config of `endgame`."""

from typing import Self

from pydantic import Field, model_validator

from unolab.engine.errors import InputError
from unolab.experiments.framework.config.model import MAX_ROUNDS, Rounds
from unolab.experiments.length.grid import HandSize, SelfPlayConfig
from unolab.experiments.length.theory import hoards, keeps_the_pattern


class EndgameConfig(SelfPlayConfig):
    experiment: str = "endgame"
    hand_sizes: list[HandSize] = Field([10_000], min_length=1, description="The hoards.")
    rounds: Rounds = Field(32, description="For each combination.")
    model_rounds: int = Field(16, ge=0, le=MAX_ROUNDS, description="For each reduced model.")

    MAY_GROW = (*SelfPlayConfig.MAY_GROW, "model_rounds")
    INFINITE_DECK = True

    @model_validator(mode="after")
    def _has_hoards(self) -> Self:
        if not self.rules.deck.wild_draw_four:
            raise InputError("a deck with no Wild Draw Four has no endgame", ("rules", "deck"))
        return self

    @property
    def modelled(self) -> list[int]:
        """The tables for which the reduced model is played."""
        applies = self.model_rounds and hoards(self.rules) and keeps_the_pattern(self.rules)
        return [players for players in self.players if applies and players % 2]
