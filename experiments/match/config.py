"""The keys of a match's config, and the seatings and the number of deals that follow from them.

A *side* is whoever wins together: one seat, or under `teams` two seats opposite each other. A
*rotation* is the seating moved round the table, and each deal is played once in every rotation.
"""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Self, TypeVar

from pydantic import Field, model_validator

from unolab.engine.errors import InputError
from unolab.engine.rules import MAX_PLAYERS
from unolab.experiments.framework.config.document import DataDict
from unolab.experiments.framework.config.model import MAX_ROUNDS
from unolab.experiments.framework.config.start import TableConfig
from unolab.experiments.framework.config.strategy_fields import StrategySeats

Player = TypeVar("Player")

DEFAULT_ROUNDS, DEFAULT_ROUNDS_UNTIL_DECIDED = 100_000, 1_000_000_000
MAX_SAMPLES = 10_000


def fill_seats(named: Sequence[Player], players: int | None, teams: bool) -> list[Player]:
    """Return a player for each seat, repeating the last one that is named to fill the table.

    Under `teams`, there may be a name for each team or a name for each seat. Without `players`,
    four, six or any larger even number of names is read as a name for each seat. Partners sit
    opposite each other, so the teams A and B are seated A B A B.
    """
    count = len(named)
    is_by_seat = count == players if players else count > 2 and count % 2 == 0
    if teams and not is_by_seat:
        # Without `players` each name is a team, unless there are more than the largest table has.
        sides = players // 2 if players else min(count, MAX_PLAYERS // 2)
        if count > sides:
            raise InputError(
                f"{count} strategies are neither one for each team (at most {sides}) nor one for "
                f"each seat ({players or 'an even number'})"
            )
        return fill_seats(named, sides, teams=False) * 2
    return [*named, *[named[-1]] * ((players or 0) - count)]


class SeatedConfig(TableConfig):
    """The base of the configs that seat some strategies at one table, and rotate them."""

    players: int | None = Field(
        None,
        ge=2,
        le=MAX_PLAYERS,
        description="The number of seats. The last strategy fills any that are left.",
    )
    rotate: bool = Field(True, description="If false, each strategy stays in the seat given.")

    @property
    @abstractmethod
    def named(self) -> list[str]:
        """The canonical names that were given for the seats or the teams, in their order."""

    @model_validator(mode="after")
    def _can_be_seated(self) -> Self:
        """Refuse names that do not fit the seats, and a table that cannot be dealt."""
        named = len(self.named)
        if self.players is None and named < 2:
            raise InputError("a match needs two strategies, or one and a number of players")
        if self.players and self.players < named:
            raise InputError(
                f"{named} strategies need {named} seats, not {self.players}", ("players",)
            )
        self._apply_start_and_check_deal(self.players or len(self.seating))
        return self

    @property
    def seating(self) -> list[str]:
        """The canonical name of the strategy in each seat, before any rotation."""
        return fill_seats(self.named, self.players, self.rules.teams)

    @property
    def sides(self) -> int:
        """The number of sides that compete: the seats, or under `teams` the teams."""
        return self.rules.sides(len(self.seating))

    @property
    def names_by_side(self) -> list[tuple[str, ...]]:
        """The canonical names of each side's strategies."""
        return [tuple(self.seating[side :: self.sides]) for side in range(self.sides)]

    @property
    def rotations(self) -> list[list[str]]:
        """The seatings in which each deal is played. In rotation r, the first name has seat r.

        Where all partners are alike, the second half of the way round would repeat the first.
        """
        seating = self.seating
        repeats = all(len(set(names)) == 1 for names in self.names_by_side)
        shifts = range((self.sides if repeats else len(seating)) if self.rotate else 1)
        return [seating[-shift:] + seating[:-shift] for shift in shifts]


class MatchConfig(SeatedConfig):
    """The config of `experiment: match`."""

    experiment: str = "match"
    strategies: StrategySeats = Field(min_length=1, max_length=MAX_PLAYERS)
    rounds: int | None = Field(
        None,
        ge=1,
        le=MAX_ROUNDS,
        description="The rounds to play. With until_decided, the most to play.",
    )
    until_decided: bool = Field(
        False, description="Stop once the first strategy is surely better, worse or equal."
    )
    margin: float = Field(
        0.005,
        gt=0,
        lt=0.5,
        description="With until_decided, a win rate this near a fair share counts as equal.",
    )
    sample_rounds: int | None = Field(
        None,
        ge=1,
        description="Also report the first strategy's win rate in each stretch of this many "
        "rounds, to show how much shorter matches would vary.",
    )

    def stored(self) -> DataDict:
        """Return the config as it is stored, with the default number of rounds filled in."""
        return super().stored() | {"rounds": self._rounds}

    @model_validator(mode="after")
    def _keys_fit(self) -> Self:
        """Refuse keys that do not fit together."""
        # The message is shown after its key, so "it" is `until_decided`.
        if self.until_decided and len(set(self.names_by_side[1:])) > 1:
            raise InputError("it compares one strategy with one other", ("until_decided",))
        if self.sample_rounds and self.deals > MAX_SAMPLES * self.sample_deals:
            raise InputError(f"more than the limit of {MAX_SAMPLES:,} samples", ("sample_rounds",))
        return self

    @property
    def named(self) -> list[str]:
        """The key `strategies`."""
        return self.strategies

    @property
    def deals(self) -> int:
        """The number of deals that give at least `rounds` rounds."""
        return -(-self._rounds // len(self.rotations))

    @property
    def _rounds(self) -> int:
        """The key `rounds`, or its default."""
        return self.rounds or (
            DEFAULT_ROUNDS_UNTIL_DECIDED if self.until_decided else DEFAULT_ROUNDS
        )

    @property
    def sample_deals(self) -> int:
        """The number of deals in each sample of `sample_rounds`, or 0 without that key."""
        return -(-(self.sample_rounds or 0) // len(self.rotations))
