"""The config of a tournament."""

import contextlib
import math
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from unolab.engine.errors import InputError
from unolab.engine.values import convert
from unolab.experiments.framework.config.model import Config, Players, Rounds
from unolab.experiments.framework.config.start import TableConfig
from unolab.experiments.framework.config.strategy_fields import StrategyList, StrategyName

CHAMPION = "gaur-2p"  # the published one, which is followed through the runs that list it
ADVICE = " To play only what is in doubt, add --until-settled --rounds 1e9 and a new --out."
DEFAULT_CAP = 1_000_000_000  # rounds a cell, until settled
MAX_SEATINGS = 50_000


class TournamentConfig(TableConfig):
    experiment: str = "tournament"
    rounds: Rounds = Field(
        80_000,
        description="Per pair; with 3+ players, per deviant and field. With until_settled, a cap.",
    )
    players: Players = 2
    strategies: StrategyList = Field(min_length=1)
    baseline: StrategyName = Field("random", description="Played even if it is not listed.")
    tables: Literal["fields", "all"] = Field(
        "fields", description="With 3+ players: a lone deviant in each field, or every seating."
    )
    until_settled: bool = Field(
        False, description="Play until the answer is certified, and only where it is in doubt."
    )
    tolerance: float = Field(
        0.0005, gt=0, lt=0.5, description="Certified means that no deviation gains more than this."
    )

    MAY_GROW = ("rounds", "strategies")
    MAY_CHANGE = ("baseline", "tolerance")

    @model_validator(mode="before")
    @classmethod
    def _lift_the_cap(cls, data: Any) -> Any:
        with contextlib.suppress(InputError):  # the field itself will say so
            if isinstance(data, Mapping) and convert(data.get("until_settled", False), bool):
                return {"rounds": DEFAULT_CAP, **data}
        return data

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        if "tolerance" in self.model_fields_set and not self.until_settled:
            raise InputError("it applies only with until_settled (--until-settled)", ("tolerance",))
        if self.tables == "all" and self.until_settled:
            raise InputError("`all` cannot be played with until_settled: drop one", ("tables",))
        self._set_table(self.players)
        if self.seats_all and self.seatings > MAX_SEATINGS:
            most = max(n for n in range(len(self.strategies)) if self._seatings(n) <= MAX_SEATINGS)
            raise InputError(
                f"{len(self.strategies):,} strategies have {self.seatings:,} seatings of "
                f"{self.competitors}; the limit is {MAX_SEATINGS:,}, which allows {most}",
                ("tables",),
            )
        return self

    def stored(self) -> dict[str, Any]:
        unused = () if self.until_settled else ("until_settled", "tolerance")
        return {key: value for key, value in super().stored().items() if key not in unused}

    def conflict(self, earlier: Config) -> str | None:
        if isinstance(earlier, TournamentConfig):
            if earlier.until_settled != self.until_settled:
                return (
                    f"it was played {'with' if earlier.until_settled else 'without'} until_settled"
                )
            if earlier.tolerance < self.tolerance:
                return f"it has a tolerance of {earlier.tolerance:g}, less than {self.tolerance:g}"
        return super().conflict(earlier)

    @property
    def sides(self) -> int:
        """How many compete at a table. `players` is only for dealing."""
        return self.rules.sides(self.players)

    @property
    def competitors(self) -> str:
        """The sides, in words."""
        return f"{self.sides} teams of two" if self.rules.teams else f"{self.players} players"

    @property
    def seats_all(self) -> bool:
        """Are there mixed tables to play? With two sides, every seating is a field."""
        return self.tables == "all" and self.sides > 2

    @property
    def seatings(self) -> int:
        """Of the listed strategies, up to rotation."""
        return self._seatings(len(self.strategies))

    def _seatings(self, strategies: int) -> int:
        """By Burnside's lemma."""
        kept = (strategies ** math.gcd(turn, self.sides) for turn in range(self.sides))
        return int(sum(kept) // self.sides)

    @property
    def deals(self) -> int:
        """Each is played from every side."""
        return -(-self.rounds // self.sides)

    @property
    def with_baseline(self) -> list[str]:
        """The strategies, and last the baseline if it is not among them."""
        return list(dict.fromkeys([*self.strategies, self.baseline]))
