"""A small neural network. `unolab run train` regenerates its weights."""

__built_in__ = "learned"

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from unolab import Card, Color, Decision, Strategy, View, register
from unolab.engine.compiled.deferred import deferred
from unolab.strategies.framework.catalog import trained

if TYPE_CHECKING:
    from unolab.strategies.learned import features, network
else:
    features, network = deferred(f"{__name__}.features"), deferred(f"{__name__}.network")

_, SHIPPED = trained.read(Path(__file__).with_name("weights.json"))


@register
class Learned(Strategy):
    """Scores the position that each move leaves with a small network, trained for two players."""

    remembers: bool = True  # the colors that the next player drew on or named
    counts: bool = True  # the cards that it has seen
    plans: bool = True  # runs of Skips, Reverses and Draw Twos
    policy: tuple[float, ...] = tuple(SHIPPED["policy"])  # the weights that choose the move
    critic: tuple[float, ...] = tuple(SHIPPED["critic"])  # and those that guess who will win

    def __post_init__(self) -> None:
        size = len(SHIPPED["policy"])
        if not len(self.policy) == len(self.critic) == size:
            raise ValueError(f"policy and critic need {size:,} weights each")

    def score_card(self, view: View, card: Card) -> float:
        return self.score_move(view, card.face)

    def score_color(self, view: View, color: Color) -> float:
        return self.score_move(view, int(color))

    def score_move(self, view: View, option: int) -> float:
        return _scorer(self, view)(option)

    def score_options(self, view: View, options: tuple[int, ...]) -> list[float]:
        if view.decision == Decision.SWAP:
            return [float(self.score_swap(view, seat)) for seat in options]
        if type(self) is not Learned:  # a subclass may have a `score_move` of its own
            return [self.score_move(view, option) for option in options]
        score = _scorer(self, view)
        return [score(option) for option in options]

    def wants_to_bluff(self, view: View) -> bool:
        """Never bluff. Having this method leaves all the house rules' questions to the defaults."""
        return False

    def senses(self) -> "features.Senses":
        return features.Senses(self.remembers, self.counts, self.plans)


def _scorer(learned: Learned, view: View) -> Callable[[int], float]:
    survey, weights = features.survey_of(learned.senses(), view), np.asarray(learned.policy)
    return lambda option: network.output(weights, features.describe(survey, option))
