"""The config of `large-hands`."""

from typing import Self

from pydantic import Field, model_validator

from unolab.engine.errors import InputError
from unolab.experiments.framework.config.model import Rounds
from unolab.experiments.length.grid import Cell, HandSize, SelfPlayConfig
from unolab.experiments.length.theory import growth, hoards, keeps_the_pattern

LARGEST_TRACED = 10_000


class LargeHandsConfig(SelfPlayConfig):
    experiment: str = "large-hands"
    hand_sizes: list[HandSize] = Field([1000, 4000, 16_000], min_length=1)
    rounds: Rounds = Field(128, description="For each combination.")

    INFINITE_DECK = True

    @model_validator(mode="after")
    def _hands_shrink(self) -> Self:
        if (drawn := growth(self.rules)) >= 1:
            raise InputError(
                f"with this deck large hands grow without end: each card brings {drawn} more as "
                f"penalties ({'2a' if hoards(self.rules) else '2a + 4b'}, for shares a of Draw "
                "Twos and b of Wild Draw Fours), and that must be below 1",
                ("rules", "deck"),
            )
        return self

    @property
    def needs_endgame(self) -> list[int]:
        """The tables whose limit the counting law cannot give without a measured endgame."""
        applies = hoards(self.rules) and keeps_the_pattern(self.rules)
        return [players for players in self.players if applies and players % 2]

    @property
    def traced(self) -> Cell:
        """The cell of which one round is drawn."""
        sizes = [size for size in self.hand_sizes if size <= LARGEST_TRACED] or self.hand_sizes[:1]
        return Cell(self.strategies[0], self.players[0], sizes[-1])
