"""The config of a tournament.

A *side* is a player or, under `teams`, a team. A *cell* is one strategy against a table full of
another. With three or more sides, the lone strategy is called a *deviant* and the rest its *field*.
A *seating* is any way to give a strategy to each side.
"""

import math
from typing import Literal, Self

from pydantic import Field, model_validator

from unolab.engine.errors import InputError
from unolab.experiments.framework.config.document import DataDict
from unolab.experiments.framework.config.model import Config, Players, Rounds
from unolab.experiments.framework.config.start import TableConfig
from unolab.experiments.framework.config.strategy_fields import StrategyList, StrategyName

CHAMPION = "gaur-2p"  # This published strategy is followed through the runs that have it.
ADVICE = " To play only what is in doubt, add --until-settled --rounds 1e9 and a new --out."
DEFAULT_CAP = 1_000_000_000  # A run until settled plays at most this many rounds in a cell.
MAX_SEATINGS = 50_000


class TournamentConfig(TableConfig):
    """The keys of a tournament, and the sizes that follow from them."""

    experiment: str = "tournament"
    rounds: Rounds = Field(
        80_000,
        description="The rounds that each strategy plays against each other one. With "
        "until_settled, the most that it may play.",
    )
    players: Players = 2
    strategies: StrategyList = Field(min_length=1)
    baseline: StrategyName = Field(
        "random",
        description="The strategy that results are measured against. It plays even if unlisted.",
    )
    tables: Literal["fields", "all"] = Field(
        "fields",
        description="With three or more players, `fields` seats each strategy alone among copies "
        "of another, and `all` plays every seating.",
    )
    until_settled: bool = Field(
        False, description="Play only the pairs that are in doubt, until the answer is sure."
    )
    tolerance: float = Field(
        0.0005,
        gt=0,
        lt=0.5,
        description="With until_settled, the answer is sure once no strategy can gain more win "
        "rate than this against it.",
    )

    MAY_GROW = ("rounds", "strategies")
    MAY_CHANGE = ("baseline", "tolerance")

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        """Refuse keys that do not go together, and more seatings than the limit.

        A run until settled also gets a default for `rounds` that it will hardly reach.
        """
        if self.until_settled and "rounds" not in self.model_fields_set:
            vars(self)["rounds"] = DEFAULT_CAP  # The model is frozen.
        if "tolerance" in self.model_fields_set and not self.until_settled:
            raise InputError("it applies only with until_settled (--until-settled)", ("tolerance",))
        if self.tables == "all" and self.until_settled:
            raise InputError("`all` cannot be played with until_settled: drop one", ("tables",))
        self._apply_start_and_check_deal(self.players)
        if self.seats_all and self.seatings > MAX_SEATINGS:
            most = max(n for n in range(len(self.strategies)) if self._seatings(n) <= MAX_SEATINGS)
            raise InputError(
                f"{len(self.strategies):,} strategies have {self.seatings:,} seatings of "
                f"{self.competitors}; the limit is {MAX_SEATINGS:,}, which allows {most}",
                ("tables",),
            )
        return self

    def stored(self) -> DataDict:
        """Return the keys to store, without those that apply only until settled."""
        unused = () if self.until_settled else ("until_settled", "tolerance")
        return {key: value for key, value in super().stored().items() if key not in unused}

    def conflict(self, earlier: Config) -> str | None:
        """Say why this run cannot go on from an earlier one's counts, if it cannot."""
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
        """The number of players or teams that compete at a table."""
        return self.rules.sides(self.players)

    @property
    def seats_played(self) -> int:
        """The number of seats in which a cell's row plays each deal.

        With two sides one is enough: the row in the second seat is its column in the first.
        """
        return self.sides if self.sides > 2 else 1

    @property
    def unit(self) -> str:
        """The word for what `rounds` counts: "round" or, under `target_score`, "game"."""
        return "game" if self.rules.target_score else "round"

    @property
    def champion(self) -> str:
        """The canonical name of the published champion if it plays, and else an empty string."""
        aliases = self.naming.aliases
        return next((name for name in aliases if CHAMPION in aliases[name]), "")

    @property
    def competitors(self) -> str:
        """The sides in words, such as "4 players"."""
        return f"{self.sides} teams of two" if self.rules.teams else f"{self.players} players"

    @property
    def seats_all(self) -> bool:
        """Whether every seating is played. With two sides, the cells are all the seatings."""
        return self.tables == "all" and self.sides > 2

    @property
    def seatings(self) -> int:
        """The number of seatings of the listed strategies, up to rotation."""
        return self._seatings(len(self.strategies))

    def _seatings(self, strategies: int) -> int:
        """Count the seatings of so many strategies up to rotation, by Burnside's lemma."""
        # Moving everybody on by `turn` sides leaves this many seatings as they were.
        kept = (strategies ** math.gcd(turn, self.sides) for turn in range(self.sides))
        return int(sum(kept) // self.sides)

    @property
    def deals(self) -> int:
        """The number of deals in a cell. Each gives one round for every side."""
        return -(-self.rounds // self.sides)

    @property
    def with_baseline(self) -> list[str]:
        """The canonical names of the strategies, and last the baseline if it is not listed."""
        return list(dict.fromkeys([*self.strategies, self.baseline]))
