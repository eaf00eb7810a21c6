"""The keys that say how a strategy is trained, which `train` and `psro` share, and leagues.

A *league* is a list of *divisions*, each a kind of table with a share of the training's rounds.
For each generation, *fixtures* are drawn from it: single tables, with rules, a size and a rival.
"""

import contextlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, ValidationInfo, model_validator

from unolab.engine.errors import InputError
from unolab.engine.observation.history import HISTORY_LIMIT
from unolab.engine.rules import CHOICES, Rules
from unolab.experiments.framework.config.model import Config, Players, Rounds, Settings
from unolab.experiments.framework.config.strategy_fields import StrategyName, StrategySeats
from unolab.experiments.learning.space import Space
from unolab.strategies.expert import Expert
from unolab.strategies.framework.wrappers import Wrapper
from unolab.strategies.learned import Learned

Opponents = Annotated[StrategySeats, Field(description="A name given twice counts twice.")]
SelfPlay = Annotated[float, Field(ge=0, le=1, description="The share of rounds against itself.")]

ITSELF = "(itself)"  # As the name of an opponent, it stands for the strategy in training.
FIXTURES = 200  # `expert` practices at this many tables, which are drawn anew for each generation.
# The classes that `gradient` trains, and the module in `strategies` that has each one's recipe.
NETWORKS: dict[type, str] = {Learned: "learned.kernels", Expert: "expert.training"}
OPTIMIZER_KEYS = {
    "cma": ("parameters", "bounds", "population", "spread"),
    "gradient": ("learning_rate", "from_scratch"),
}


class TrainingConfig(Config):
    """The strategy that training starts from, and the optimizer with its settings."""

    strategy: StrategyName = Field(description="The strategy that training starts from.")
    rules: Rules = Rules()
    optimizer: Literal["cma", "gradient"] = Field(
        "cma", description="gradient is for `learned` and `expert`."
    )
    generations: int = Field(40, ge=1, le=10_000)
    rounds: Rounds = Field(
        10_000, description="Rounds in a generation. With cma, for each candidate and opponent."
    )
    test_rounds: Rounds = Field(200_000, description="Against each opponent, on fresh deals.")
    parameters: list[str] = Field([], description="cma: what to tune. By default, every number.")
    bounds: dict[str, tuple[float, float]] = Field({}, description="cma: [low, high] by parameter.")
    population: int | None = Field(None, ge=4, le=1000, description="cma: a generation's size.")
    spread: float = Field(1, gt=0, le=1000, description="cma: first steps, relative to the values.")
    learning_rate: float = Field(0.01, gt=0, le=1, description="gradient: it falls to zero.")
    from_scratch: bool = Field(False, description="gradient: start from random weights.")

    MAY_GROW: ClassVar[tuple[str, ...]] = ("test_rounds",)

    @model_validator(mode="after")
    def _can_be_trained(self, info: ValidationInfo) -> Self:
        if not info.context:  # A stored config is read without its strategies.
            return self
        strategy = info.context.catalog[self.strategy]
        if isinstance(strategy, Wrapper):
            raise InputError("a mix or a noisy strategy cannot be trained", ("strategy",))
        if self.optimizer == "cma":
            Space(strategy, self.parameters, self.bounds)  # It refuses what cannot be tuned.
        elif type(strategy) not in NETWORKS:
            raise InputError("gradient trains only `learned` and `expert`: use cma", ("optimizer",))
        for key in OPTIMIZER_KEYS["gradient" if self.optimizer == "cma" else "cma"]:
            if getattr(self, key) != type(self).model_fields[key].default:
                raise InputError(f"this key does not apply to optimizer: {self.optimizer}", (key,))
        return self


class Division(Settings):
    """One kind of table in a league: its sizes, its rules and its opponents."""

    share: float = Field(1, gt=0, le=1e6, description="Of the rounds, relative to the others.")
    players: list[Players] = Field([2], min_length=1, description="One is drawn for each table.")
    rules: Rules = Rules()
    vary: float = Field(0, ge=0, le=1, description="The chance that a rule option is changed.")
    against: Opponents = Field([])
    self_play: SelfPlay = 0

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        if not self.against and self.self_play < 1:
            raise InputError("name an opponent, or set self_play to 1", ("against",))
        if not self.rules.keeps_history:
            raise InputError(f"a league needs view.history, but {HISTORY_LIMIT}", ("rules",))
        for players in self.players:
            self.rules.check_deal(players)
        return self


def shares_of(against: Sequence[str], self_play: float) -> dict[str, float]:
    """Return the share of the rounds for each opponent that has any, ITSELF included."""
    each = (1 - self_play) / max(1, len(against))
    shares = {name: each * times for name, times in Counter(against).items()}
    return {name: share for name, share in (shares | {ITSELF: self_play}).items() if share > 0}


class Fixture(NamedTuple):
    """One table to practice at. The rival has all the opposing seats."""

    rules: Rules
    players: int
    rival: str


def draw_fixtures(league: Sequence[Division], random: np.random.Generator) -> list[Fixture]:
    """Draw a generation's fixtures, in which each division and each rival has its share."""
    shares = [
        ((division, rival), division.share * share)
        for division in league
        for rival, share in shares_of(division.against, division.self_play).items()
    ]
    return [_fixture(division, rival, random) for division, rival in apportion(shares, random)]


def apportion(shares: Iterable[tuple[Any, float]], random: np.random.Generator) -> list[Any]:
    """Return FIXTURES items, each as often as its share says, by systematic sampling."""
    items, sizes = zip(*shares, strict=True)
    ends = np.cumsum(sizes)
    places = np.searchsorted(ends, (np.arange(FIXTURES) + random.random()) / FIXTURES * ends[-1])
    return [items[place] for place in places]


def _fixture(division: Division, rival: str, random: np.random.Generator) -> Fixture:
    """Draw a size of table, and change each rule option with the division's chance."""
    rules, players = division.rules, int(random.choice(division.players))
    for name, values in CHOICES.items():
        if name == "reshuffle":  # It belongs to the deck, and a draw for it would shift all others.
            continue
        if random.random() < division.vary:
            others = [value for value in values if value != getattr(rules, name)]
            with contextlib.suppress(InputError):  # Such as teams at a table of three.
                varied = replace(rules, **{name: others[random.integers(len(others))]})
                varied.check_deal(players)
                rules = varied
    return Fixture(rules, players, rival)
