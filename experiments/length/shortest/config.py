"""The config of `shortest`."""

from dataclasses import replace
from typing import Annotated, Self

from pydantic import Field, model_validator

from unolab.engine.errors import InputError
from unolab.engine.rules import Rules
from unolab.experiments.length.grid import Cell, GridConfig

MAX_DEALS = 1_000_000
MAX_HAND_SIZE = 100
NODE_LIMIT = 500_000_000
# The options under which the solver's lower bounds are known to hold.
BOUNDED = {"hand_size", "infinite_deck", "restricted", "challenge", "voluntary_draw"}
BOUNDED |= {"stacking", "draw_until_playable", "seven_zero", "max_turns", "deck"}


class ShortestConfig(GridConfig):
    experiment: str = "shortest"
    hand_sizes: list[Annotated[int, Field(ge=1, le=MAX_HAND_SIZE)]] = Field([7], min_length=1)
    rounds: int = Field(200, ge=1, le=MAX_DEALS, description="Deals, for each combination.")
    node_limit: int = Field(NODE_LIMIT, ge=1, le=10**12, description="Positions, for each deal.")
    forced_play: bool = Field(False, description="Leave drawing by choice to the rules.")

    @model_validator(mode="after")
    def _has_bounds(self) -> Self:
        for name in self.rules.options_beyond(BOUNDED):
            raise InputError("shortest rounds cannot be solved under this rule", ("rules", name))
        return self

    def rules_for(self, cell: Cell) -> Rules:
        rules = super().rules_for(cell)
        return rules if self.forced_play else replace(rules, voluntary_draw=True)
