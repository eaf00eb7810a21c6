"""How many cards are drawn until the first match: the negative hypergeometric law."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.engine.errors import InputError, require_range

MAX_CARDS = 10_000
LONG_RUN = 7  # draws; the run that Whittemore's post asks about


@dataclass(frozen=True)
class DrawLaw:
    """Draws from `cards` well-shuffled cards, up to and including the first of `matches`."""

    cards: int
    matches: int

    def __post_init__(self) -> None:
        require_range("cards", self.cards, 1, MAX_CARDS)
        if self.matches == 0:
            raise InputError(
                f"there is no match among the {self.cards:,} cards, so no draw can find one"
            )
        if self.matches > self.cards:
            raise InputError(
                f"there are more matches ({self.matches:,}) than cards ({self.cards:,})"
            )
        require_range("matches", self.matches, 1, self.cards)

    @property
    def longest(self) -> int:
        """The most draws that it can take."""
        return self.cards - self.matches + 1

    @property
    def mean(self) -> float:
        return (self.cards + 1) / (self.matches + 1)

    @property
    def variance(self) -> float:
        cards, matches = self.cards, self.matches
        return matches * (cards + 1) * (cards - matches) / ((matches + 1) ** 2 * (matches + 2))

    @property
    def probabilities(self) -> Floats:
        """Of exactly 1, 2, ... `longest` draws."""
        return self._tail * self.matches / (self.cards - np.arange(self.longest))

    @property
    def geometric(self) -> Floats:
        """`probabilities` as they would be if each card were put back."""
        return (1 - self._share) ** np.arange(self.longest) * self._share

    def at_least(self, draws: int) -> float:
        """The chance of that many draws or more."""
        require_range("at_least", draws, 1, MAX_CARDS)
        return float(self._tail[draws - 1]) if draws <= self.longest else 0.0

    def summary(self, at_least: int = LONG_RUN) -> dict[str, Any]:
        """What `unolab odds draws --json` prints."""
        return {
            "cards": self.cards,
            "matches": self.matches,
            "mean": self.mean,
            "variance": self.variance,
            "at_least": at_least,
            "probability": self.at_least(at_least),
            "probabilities": self.probabilities.tolist(),
            "geometric": {
                "mean": 1 / self._share,
                "probability": (1 - self._share) ** (at_least - 1),
                "largest_error": float(np.abs(self.geometric - self.probabilities).max()),
            },
        }

    @property
    def _share(self) -> float:
        return self.matches / self.cards

    @cached_property
    def _tail(self) -> Floats:
        misses = 1 - self.matches / (self.cards - np.arange(self.longest - 1))
        return np.concatenate([[1.0], np.cumprod(misses)])
