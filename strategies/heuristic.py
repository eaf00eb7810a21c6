"""The family of 48 strategies from Gaur, *How long is a game of Uno?* (arXiv:2610.14076).

They are all instances of `Heuristic`. Each is registered under five words, one for each parameter,
such as `hold-first-best-attack-drift`. Three have aliases: `random`, and the paper's best for two
and for four players, `gaur-2p` and `gaur-4p`.
"""

__built_in__ = "heuristic"

from itertools import product
from typing import Any

from unolab import Card, Color, Strategy, View, register
from unolab.strategies.framework.base import INDIFFERENT


@register
class Heuristic(Strategy):
    """Scores a card by five rules of thumb. With its defaults it plays at random.

    Parameters
    ----------
    hold_wilds
        Play a wild only when nothing else fits.
    actions
        Play action cards first (1) or last (-1).
    best_color
        Name the color held most, in place of any.
    attack_at
        Attack while the next player holds at most this many cards.
    steer
        How strongly to steer toward the colors held most.
    """

    hold_wilds: bool = False
    actions: int = 0
    best_color: bool = False
    attack_at: int = 0
    steer: int = 0

    def score_card(self, view: View, card: Card) -> float:
        """Add up what each rule of thumb makes of a card."""
        counts, next_hand_size = view.color_counts, view.next_hand_size
        if card.is_wild:
            longest = max(counts[0], counts[1], counts[2], counts[3])
            score = self.steer * longest - 100 * self.hold_wilds
        else:
            score = self.steer * (counts[card.color] - 1)
        if card.is_action:
            score += 10 * self.actions
            if next_hand_size <= self.attack_at:
                score += sting(view, card)
        return score

    def score_color(self, view: View, color: Color) -> float:
        """Prefer the color held most under `best_color`, and otherwise like all alike."""
        return self.best_color * view.color_counts[color]


# With its defaults it plays at random, so a match need not ask it.
INDIFFERENT.append((Heuristic.score_card, Heuristic.score_color, Heuristic()))


def sting(view: View, card: Card) -> int:
    """Return how much a card holds up the next player, as a score."""
    effect = view.effect(card)
    return max(300 * (effect.draw > 0), 250 * (effect.skip > 0))


# Each parameter in turn has a row for each setting: its value, its word in a name, and its habit.
SETTINGS: tuple[Any, ...] = (
    ((False, "loose", "spends wilds freely"), (True, "hold", "holds wilds back")),
    (
        (-1, "last", "plays action cards last"),
        (0, "neutral", ""),
        (1, "first", "plays action cards first"),
    ),
    ((False, "random", "names any color"), (True, "best", "names the color it holds most of")),
    ((0, "calm", ""), (2, "attack", "attacks a next player who is down to two cards")),
    ((0, "drift", ""), (3, "steer", "steers toward its longest color")),
)
AT_RANDOM = "plays a random card of those that fit, names a random color"
ALIASES = {
    "loose-neutral-random-calm-drift": ("random",),
    "hold-first-best-attack-drift": ("gaur-2p",),
    "hold-neutral-best-attack-steer": ("gaur-4p",),
}

for member in product(*SETTINGS):
    values, words, habits = zip(*member, strict=True)
    name = "-".join(words)
    described = ", ".join(filter(None, habits)) if any(values) else AT_RANDOM
    register(
        Heuristic(*values),
        name=name,
        aliases=ALIASES.get(name, ()),
        family="gaur",
        description=f"{described.capitalize()}.",
    )
