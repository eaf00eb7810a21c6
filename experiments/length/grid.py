"""What the four configs share: every combination of some players and hand sizes is one cell."""

import contextlib
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import Annotated, Any, ClassVar, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from unolab.engine.errors import InputError
from unolab.engine.rules import Rules
from unolab.experiments.framework.config.model import Config, Players, Rounds, parse_rules
from unolab.experiments.framework.config.strategy_fields import StrategyList

MAX_CELLS = 500

HandSize = Annotated[int, Field(ge=1)]


class Cell(NamedTuple):
    strategy: str  # in every seat; empty if nobody plays by a strategy
    players: int
    hand_size: int

    @property
    def key(self) -> str:
        return f"{self.players} players with {self.hand_size:,} cards {self.strategy}".strip()


class GridConfig(Config):
    players: list[Players] = Field([2, 4], min_length=1)
    hand_sizes: list[HandSize] = Field([7], min_length=1, max_length=MAX_CELLS)
    rounds: Rounds = Field(1000, description="For each combination.")
    rules: Rules = Rules()

    MAY_GROW: ClassVar[tuple[str, ...]] = ("rounds", "players", "hand_sizes", "strategies")
    SINGLE_ROUNDS: ClassVar[bool] = True
    INFINITE_DECK: ClassVar[bool] = False

    @model_validator(mode="before")
    @classmethod
    def _hand_size_may_be_a_rule(cls, data: Any) -> Any:
        if isinstance(data, Mapping) and "hand_sizes" not in data:
            with contextlib.suppress(InputError):  # the field itself reports bad rules
                size = parse_rules(data.get("rules")).hand_size
                return data if size == Rules.hand_size else {**data, "hand_sizes": [size]}
        return data

    @field_validator("players", "hand_sizes")
    @classmethod
    def _in_order(cls, values: list[int]) -> list[int]:
        return sorted(set(values))

    @field_validator("rules")
    @classmethod
    def _have_a_meaning(cls, rules: Rules) -> Rules:
        if cls.SINGLE_ROUNDS and rules.target_score:
            message = "this experiment is about a single round, so a target score has no meaning"
            raise InputError(message, ("target_score",))
        return replace(rules, infinite_deck=True) if cls.INFINITE_DECK else rules

    @model_validator(mode="after")
    def _can_be_dealt(self) -> Self:
        if self.rules.hand_size != Rules.hand_size and self.hand_sizes != [self.rules.hand_size]:
            raise InputError(
                "this config lists `hand_sizes`: change that key instead", ("rules", "hand_size")
            )
        cells = len(self.strategy_names) * len(self.players) * len(self.hand_sizes)
        if cells > MAX_CELLS:
            raise InputError(f"{cells:,} combinations are more than the limit of {MAX_CELLS}")
        for players in self.players:
            replace(self.rules, hand_size=1, infinite_deck=True).check_deal(players)
        # A real deck may be too small for a corner of the grid; the infinite one has a limit.
        if (left_out := self.left_out) and (self.rules.infinite_deck or not self.cells):
            raise InputError(next(iter(left_out.values())), ("hand_sizes",))
        return self

    @property
    def strategy_names(self) -> list[str]:
        return [""]

    @property
    def left_out(self) -> dict[tuple[int, int], str]:
        """The players and hand sizes that cannot be dealt, and why."""
        reasons = {}
        for players, size in product(self.players, self.hand_sizes):
            try:
                replace(self.rules, hand_size=size).check_deal(players)
            except InputError as error:
                reasons[players, size] = str(error)
        return reasons

    @property
    def cells(self) -> list[Cell]:
        left_out = self.left_out
        cells = map(Cell._make, product(self.strategy_names, self.players, self.hand_sizes))
        return [cell for cell in cells if cell[1:] not in left_out]

    def rules_for(self, cell: Cell) -> Rules:
        return replace(self.rules, hand_size=cell.hand_size)


class SelfPlayConfig(GridConfig):
    strategies: StrategyList = Field(
        ["random"], min_length=1, description="Each plays against copies of itself."
    )

    @property
    def strategy_names(self) -> list[str]:
        return self.strategies
