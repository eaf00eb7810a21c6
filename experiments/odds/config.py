"""The config of `draw-odds`."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from unolab.engine.errors import InputError
from unolab.engine.rules import Rules
from unolab.experiments.framework.config.model import Config, Players, Rounds
from unolab.experiments.framework.config.strategy_fields import StrategyName
from unolab.experiments.odds.exact.blind import BlindDraws
from unolab.experiments.odds.exact.draws import LONG_RUN, MAX_CARDS, DrawLaw
from unolab.experiments.odds.exact.question import law_for

MAX_RIFFLES = 30
DEFAULT_TOP = "red 1"


class DrawOddsConfig(Config):
    experiment: str = "draw-odds"
    rounds: Rounds = Field(100_000, description="Simulated draws, and rounds gathered up.")
    rules: Rules = Rules()

    cards: int | None = Field(None, description="With `matches`, in place of a situation.")
    matches: int | None = None
    top: str | None = Field(None, description=f"The top card; by default {DEFAULT_TOP}.")
    color: str | None = Field(None, description="The color named, if the top card is a wild.")
    hand: list[str] = Field([], description="The cards of the player who draws.")
    seen: list[str] = Field([], description="Other cards that cannot come.")
    action_cards: bool = Field(True, description="Whether Skip, Reverse and Draw Two can match.")
    at_least: int = Field(LONG_RUN, ge=1, le=MAX_CARDS, description="The draws in a long run.")

    riffles: list[Annotated[int, Field(ge=0, le=MAX_RIFFLES)]] = Field(
        list(range(13)), max_length=MAX_RIFFLES + 1, description="[] leaves out the shuffle study."
    )
    on_top: Literal["discards", "stock"] = Field("discards", description="Of the gathered deck.")
    players: Players = 4
    strategy: StrategyName = Field("random", description="It plays every seat.")

    blind_draws: BlindDraws = BlindDraws()

    MAY_CHANGE = ("at_least", *(f"blind_draws.{key}" for key in vars(BlindDraws())))

    @model_validator(mode="after")
    def _has_an_answer(self) -> Self:
        if self.rules.infinite_deck:
            raise InputError("draw odds need a finite deck", ("rules", "infinite_deck"))
        self.law()
        if self.riffles:
            self.rules.check_deal(self.players)
            if self.rules.target_score:
                raise InputError("the shuffle study plays single rounds", ("rules", "target_score"))
            if not self.rules.deck.number:
                raise InputError("the shuffle study needs cards from 1 to 9", ("rules", "deck"))
        return self

    def law(self) -> DrawLaw:
        has_counts = self.cards is not None or self.matches is not None
        top = self.top or (None if has_counts else DEFAULT_TOP)
        question = (self.cards, self.matches, top, self.color, self.hand, self.seen)
        return law_for(self.rules, *question, self.action_cards)

    @property
    def riffle_counts(self) -> list[int]:
        return sorted(set(self.riffles))
