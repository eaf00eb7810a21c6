"""The config of a competition."""

from typing import Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from unolab.experiments.framework.config.document import DataDict
from unolab.experiments.framework.config.model import Players, Rounds
from unolab.experiments.framework.config.start import TableConfig
from unolab.experiments.framework.config.strategy_fields import StrategyList
from unolab.experiments.tournament.config import TournamentConfig
from unolab.strategies.framework.files import expanded


class CompetitionConfig(TableConfig):
    """The keys of a competition."""

    experiment: str = "competition"
    entries: str = Field(
        description="The folder of Python files, with its path relative to this file."
    )
    rounds: Rounds = Field(1000, description="The rounds that each plays against each other one.")
    players: Players = 2
    strategies: StrategyList = Field([], description="House players, who join in.")
    time_limit: float = Field(1.0, ge=0.01, le=3600, description="The seconds for one decision.")

    MAY_CHANGE = ("strategies", "time_limit")  # `experiment.py` sees what these change.

    @field_validator("entries", mode="before")
    @classmethod
    def _make_absolute(cls, path: object, info: ValidationInfo) -> object:
        """Resolve the path from the config's folder. A stored config has no context."""
        if not info.context:
            return path
        return str((info.context.catalog.folder / expanded(str(path))).resolve())

    @model_validator(mode="after")
    def _can_be_dealt(self) -> Self:
        self._apply_start_and_check_deal(self.players)
        return self

    def tournament(self, names: list[str]) -> TournamentConfig:
        """Return the config of the ordinary tournament among these entrants."""
        keys: DataDict = dict(self, experiment="tournament")
        keys |= {"strategies": names, "baseline": names[0]}
        return TournamentConfig.model_construct(**keys).with_naming(self.naming)
