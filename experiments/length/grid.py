"""The config that the experiments on length share, and how its cells are played.

A config lists strategies, numbers of players and hand sizes. Each combination is a *cell*, which
is played by itself and has its own *tally*: its counts, summed in blocks of deals. The *ledger*
holds all the tallies of a run.
"""

import contextlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field, ValidationInfo, field_validator, model_validator

from unolab.engine.drivers.deciders import DecisionFailed, tables_for
from unolab.engine.errors import InputError
from unolab.engine.rules import Rules
from unolab.experiments.framework.config.model import (
    Config,
    Players,
    Rounds,
    folder_of,
    parse_rules,
)
from unolab.experiments.framework.config.strategy_fields import StrategyList
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.storage.ledger import Counts
from unolab.strategies.framework.lineup import Lineup

MAX_CELLS = 500

HandSize = Annotated[int, Field(ge=1)]


class Cell(NamedTuple):
    """One combination. Its strategy has every seat, and is "" in `shortest`, which has none."""

    strategy: str
    players: int
    hand_size: int

    @property
    def key(self) -> str:
        """Return the key of this cell's tally in the ledger."""
        return f"{self.players} players with {self.hand_size:,} cards {self.strategy}".strip()


class GridConfig(Config):
    """The keys that all four experiments on length take."""

    players: list[Players] = Field([2, 4], min_length=1)
    hand_sizes: list[HandSize] = Field([7], min_length=1, max_length=MAX_CELLS)
    rounds: Rounds = Field(1000, description="For each combination.")
    rules: Rules = Rules()

    # A stored run is extended, and not played again, if a config only adds to these keys.
    MAY_GROW: ClassVar[tuple[str, ...]] = ("rounds", "players", "hand_sizes", "strategies")
    SINGLE_ROUNDS: ClassVar[bool] = True  # If this is set, a target score is refused.
    INFINITE_DECK: ClassVar[bool] = False  # If this is set, the rule `infinite_deck` is always on.

    @model_validator(mode="before")
    @classmethod
    def _take_hand_size_from_rules(cls, data: Any, info: ValidationInfo) -> Any:
        """Let `rules.hand_size` stand in for a missing `hand_sizes`."""
        if isinstance(data, Mapping) and "hand_sizes" not in data:
            with contextlib.suppress(InputError):  # The field itself reports bad rules.
                size = parse_rules(data.get("rules"), folder_of(info)).hand_size
                return data if size == Rules.hand_size else {**data, "hand_sizes": [size]}
        return data

    @field_validator("players", "hand_sizes")
    @classmethod
    def _sort(cls, values: list[int]) -> list[int]:
        return sorted(set(values))

    @field_validator("rules")
    @classmethod
    def _adapt_rules(cls, rules: Rules) -> Rules:
        if cls.SINGLE_ROUNDS and rules.target_score:
            message = "this experiment is about a single round, so a target score has no meaning"
            raise InputError(message, ("target_score",))
        return replace(rules, infinite_deck=True) if cls.INFINITE_DECK else rules

    @model_validator(mode="after")
    def _check_cells(self) -> Self:
        if self.rules.hand_size != Rules.hand_size and self.hand_sizes != [self.rules.hand_size]:
            raise InputError(
                "this config lists `hand_sizes`: change that key instead", ("rules", "hand_size")
            )
        cells = len(self.strategy_names) * len(self.players) * len(self.hand_sizes)
        if cells > MAX_CELLS:
            raise InputError(f"{cells:,} combinations are more than the limit of {MAX_CELLS}")
        # Cells that cannot be dealt are left out, unless none would remain. But a hand past the
        # limit of the infinite deck is refused.
        if self.left_out and (self.rules.infinite_deck or not self.cells):
            raise InputError(next(iter(self.left_out.values())), ("hand_sizes",))
        return self

    @property
    def strategy_names(self) -> list[str]:
        """Return the strategies of the cells, which is one empty name if there are none."""
        return getattr(self, "strategies", [""])

    @property
    def left_out(self) -> dict[tuple[int, int], str]:
        """Return the pairs of players and hand size that cannot be dealt, each with the reason."""
        reasons = {}
        for players, size in product(self.players, self.hand_sizes):
            try:
                replace(self.rules, hand_size=size).check_deal(players)
            except InputError as error:
                reasons[players, size] = str(error)
        return reasons

    @property
    def cells(self) -> list[Cell]:
        """Return the combinations that can be dealt."""
        left_out = self.left_out
        cells = map(Cell._make, product(self.strategy_names, self.players, self.hand_sizes))
        return [cell for cell in cells if (cell.players, cell.hand_size) not in left_out]

    def rules_for(self, cell: Cell) -> Rules:
        """Return the rules under which a cell is played."""
        return replace(self.rules, hand_size=cell.hand_size)

    def with_max_turns(self, turns: int | None) -> Self:
        """Return the same config with another limit on a round's turns."""
        return self.model_copy(update={"rules": replace(self.rules, max_turns=turns)})


class SelfPlayConfig(GridConfig):
    """The keys of an experiment in which each strategy plays against copies of itself."""

    strategies: StrategyList = Field(
        ["random"], min_length=1, description="Each plays against copies of itself."
    )


def tally_cell(
    config: GridConfig,
    runner: Runner,
    cell: Cell,
    count: Callable[..., Counts],
    key: str = "",
    rounds: int = 0,
) -> None:
    """Have the runner add up `count(config, cell, lineup, deals)` over a cell's rounds.

    The tally has the cell's key and the config's rounds, unless others are given. The progress
    bar shows the key without the strategy.
    """
    lineup = runner.lineup([cell.strategy], config.rules_for(cell), cell.players)
    job, key = partial(count, config, cell, lineup), key or cell.key
    runner.tally(key, job, rounds or config.rounds, key.removesuffix(f" {cell.strategy}"))


class SelfPlay:
    """One of the engine's tables, with a lineup's one strategy in every seat.

    It is for rounds that are set up or stopped by hand. `table` is the engine's record of the
    round, and `hands` is a live view of it with each seat's `size`, and its `counts` by face.
    """

    def __init__(self, config: GridConfig, cell: Cell, lineup: Lineup) -> None:
        self.rules, self._lineup = config.rules_for(cell), lineup
        self.table = tables_for(lineup.deciders, self.rules, cell.players, config.seed)[0]
        self.hands = self.table["hands"]["cards"][: cell.players]

    def play_on(self, driver: Callable[..., bool], *arguments: int) -> int:
        """Play on with `driver`, a loop such as `play_to_end`, and return the turn it stops on."""
        seats = len(self.hands)
        with self._lineup.playing() as deciders:
            if not driver(self.table, deciders, np.zeros(seats, np.int64), *arguments):
                raise DecisionFailed(self.table, self.rules, [[0]] * seats)
        return int(self.table["turn"])
