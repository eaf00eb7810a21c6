"""A league: the kinds of table that a strategy is trained at, and how often."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self, TypeVar

import numpy as np
from pydantic import Field, model_validator

from unolab.engine.compiled.arrays import Floats
from unolab.engine.errors import InputError
from unolab.engine.observation.history import HISTORY_LIMIT
from unolab.engine.rules import CHOICES, Rules
from unolab.experiments.framework.config.model import Players, Settings
from unolab.experiments.framework.config.strategy_fields import StrategySeats

Item = TypeVar("Item")

ITSELF = "(itself)"


class Division(Settings):
    """One kind of table."""

    share: float = Field(1, gt=0, le=1e6, description="Of the rounds, relative to the others.")
    players: list[Players] = Field([2], min_length=1, description="One is drawn for each table.")
    rules: Rules = Rules()
    vary: float = Field(0, ge=0, le=1, description="The chance that a rule option is changed.")
    against: StrategySeats = Field([], description="A name given twice counts twice.")
    self_play: float = Field(0, ge=0, le=1, description="The share of rounds against itself.")

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        if not self.against and self.self_play < 1:
            raise InputError("name an opponent, or set self_play to 1", ("against",))
        if not self.rules.keeps_history:
            raise InputError(f"a league needs view.history, but {HISTORY_LIMIT}", ("rules",))
        for players in self.players:
            self.rules.check_deal(players)
        return self

    @property
    def shares(self) -> dict[str, float]:
        return shares_of(self.against, self.self_play)


def shares_of(against: Sequence[str], self_play: float) -> dict[str, float]:
    """Of the opponents, and of ITSELF."""
    each = (1 - self_play) / max(1, len(against))
    shares = {name: each * times for name, times in Counter(against).items()}
    return {name: share for name, share in (shares | {ITSELF: self_play}).items() if share > 0}


class Fixture(NamedTuple):
    rules: Rules
    players: int
    rival: str  # in all other seats


def draw_fixtures(
    league: Sequence[Division], count: int, random: np.random.Generator
) -> list[Fixture]:
    pairs = [(division, rival) for division in league for rival in division.shares]
    shares = np.array([division.share * division.shares[rival] for division, rival in pairs])
    return [_fixture(*pair, random) for pair in spread(pairs, shares, count, random)]


def spread(
    items: list[Item], shares: Floats, count: int, random: np.random.Generator
) -> list[Item]:
    """So many of the items, each with its share to within one."""
    ends = np.cumsum(shares)
    places = np.searchsorted(ends, (np.arange(count) + random.random()) / count * ends[-1])
    return [items[place] for place in places]


def _fixture(division: Division, rival: str, random: np.random.Generator) -> Fixture:
    rules, players = division.rules, int(random.choice(division.players))
    for name, values in CHOICES.items():
        if random.random() < division.vary:
            others = [value for value in values if value != getattr(rules, name)]
            try:
                varied = replace(rules, **{name: others[random.integers(len(others))]})
                varied.check_deal(players)
            except InputError:  # such as teams of three
                continue
            rules = varied
    return Fixture(rules, players, rival)
