"""`learned`: a small neural network that was trained for two players.

It describes the position that each card or color leaves (`features.py`), and plays the one that its
policy network scores best. `unolab run train` regenerates `weights.json`, with the help of
`kernels.py`.
"""

__built_in__ = "learned"

from pathlib import Path

import numpy as np

from unolab import Card, Color, Decision, Strategy, View, register
from unolab.strategies.framework.catalog import trained
from unolab.strategies.learned import features

_, SHIPPED = trained.read(Path(__file__).with_name("weights.json"))
SIZE = len(SHIPPED["policy"])


@register
class Learned(Strategy):
    """Scores the position that each move leaves with a small network, trained for two players.

    Parameters
    ----------
    remembers
        Whether it sees the colors that the next player drew on or named.
    counts
        Whether it sees which cards are still unseen.
    plans
        Whether it sees its runs of Skips, Reverses and Draw Twos.
    policy
        The weights of the network that chooses the move.
    critic
        The weights of the network that guesses who will win, for training and for `search`.
    """

    remembers: bool = True
    counts: bool = True
    plans: bool = True
    policy: tuple[float, ...] = tuple(SHIPPED["policy"])
    critic: tuple[float, ...] = tuple(SHIPPED["critic"])

    def __post_init__(self) -> None:
        if not len(self.policy) == len(self.critic) == SIZE:
            raise ValueError(f"policy and critic need {SIZE:,} weights each")

    def score_move(self, view: View, option: int) -> float:
        """Score a card by its face or, after a wild, a color by its number."""
        return self._outputs(view, (option,))[0]

    def score_card(self, view: View, card: Card) -> float:
        """Score a card with the network. A subclass can build on this with `super()`."""
        return self.score_move(view, card.face)

    def score_color(self, view: View, color: Color) -> float:
        """Score a color with the network. A subclass can build on this with `super()`."""
        return self.score_move(view, int(color))

    def score_options(self, view: View, options: tuple[int, ...]) -> list[float]:
        """Give the scores of the methods above, but work out only once what the options share."""
        if view.decision == Decision.SWAP:
            return [float(self.score_swap(view, seat)) for seat in options]
        if type(self) is not Learned:  # A subclass may have a `score_move` of its own.
            return [self.score_move(view, option) for option in options]
        return self._outputs(view, options)

    def wants_to_bluff(self, view: View) -> bool:
        """Never bluff.

        This repeats the default on purpose. A class with no `wants_` method of its own would have
        to score declining and challenging in `score_options`, which this network cannot do.
        """
        return False

    def senses(self) -> features.Senses:
        """Return the three switches in a form that kernels can take."""
        return features.Senses(self.remembers, self.counts, self.plans)

    def _outputs(self, view: View, options: tuple[int, ...]) -> list[float]:
        """Return the policy's output for each of these cards or colors."""
        rows = features.describe(self.senses(), view, options)
        return [features.output(np.asarray(self.policy), units) for units in rows]


# Compiled code is looked up by a hash of this module's globals, and this large one would make that
# slow.
del SHIPPED
