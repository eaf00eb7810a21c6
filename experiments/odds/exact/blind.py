"""A sure card or blind draws: the choice between a face-up wild and the top of the stock."""

from dataclasses import asdict, dataclass, replace
from math import comb
from typing import Any

from unolab.engine.errors import InputError, require_range

MAX_COLORS, MAX_COPIES, MAX_DRAWS = 100, 1000, 100


@dataclass(frozen=True)
class BlindDraws:
    """The useful cards among some blind draws. The defaults are those of Ticket to Ride.

    A card is useful if it is a wild or has a useful color. Of the cards that lie face up, one is a
    wild and the rest are useless.
    """

    useful_colors: int = 4
    colors: int = 8
    per_color: int = 12
    wilds: int = 14
    face_up: int = 5
    draws: int = 2

    def __post_init__(self) -> None:
        require_range("colors", self.colors, 1, MAX_COLORS)
        require_range("useful_colors", self.useful_colors, 0, self.colors)
        for name in ("per_color", "wilds", "face_up"):
            require_range(name, getattr(self, name), 1, MAX_COPIES)
        if self.useful_colors > self._most_useful_colors:
            useless = (self.colors - self.useful_colors) * self.per_color
            raise InputError(
                f"{self.face_up - 1} useless cards lie face up, but with {self.useful_colors} of "
                f"{self.colors} colors useful the deck has {useless}"
            )
        if self.cards == 0:
            raise InputError("every card lies face up, so none is left to draw")
        require_range("draws", self.draws, 1, min(self.cards, MAX_DRAWS))

    @property
    def cards(self) -> int:
        """Those that lie face down."""
        return self.colors * self.per_color + self.wilds - self.face_up

    @property
    def useful(self) -> int:
        """Among `cards`."""
        return self.useful_colors * self.per_color + self.wilds - 1

    @property
    def probabilities(self) -> list[float]:
        """Of 0, 1, ... `draws` useful cards: the hypergeometric law."""
        useless, hands = self.cards - self.useful, comb(self.cards, self.draws)
        return [
            comb(self.useful, found) * comb(useless, self.draws - found) / hands
            for found in range(self.draws + 1)
        ]

    @property
    def independent(self) -> list[float]:
        """`probabilities` as they would be if the draws were independent: the binomial law."""
        return [
            comb(self.draws, found) * self._share**found * (1 - self._share) ** (self.draws - found)
            for found in range(self.draws + 1)
        ]

    @property
    def expected_useful(self) -> float:
        return self.draws * self.useful / self.cards

    @property
    def variance(self) -> float:
        return self._independent_variance * (self.cards - self.draws) / max(1, self.cards - 1)

    @property
    def at_least_one(self) -> float:
        return 1 - self.probabilities[0]

    @property
    def break_even_colors(self) -> int | None:
        """The fewest useful colors at which the draws are worth the sure card, on average."""
        worth_it = (each for each in self.by_useful_colors() if each.expected_useful >= 1)
        return next((each.useful_colors for each in worth_it), None)

    def by_useful_colors(self) -> list["BlindDraws"]:
        """The same choice for each possible number of useful colors, from none."""
        return [replace(self, useful_colors=c) for c in range(self._most_useful_colors + 1)]

    def summary(self) -> dict[str, Any]:
        """What `unolab odds ticket-to-ride --json` prints."""
        pairs = zip(self.probabilities, self.independent, strict=True)
        return asdict(self) | {
            "expected_useful": self.expected_useful,
            "variance": self.variance,
            "probabilities": self.probabilities,
            "at_least_one": self.at_least_one,
            "break_even_colors": self.break_even_colors,
            "independent": {
                "probabilities": self.independent,
                "variance": self._independent_variance,
                "at_least_one": 1 - self.independent[0],
                "largest_error": max(abs(exact - rough) for exact, rough in pairs),
            },
        }

    @property
    def _share(self) -> float:
        return self.useful / self.cards

    @property
    def _independent_variance(self) -> float:
        return self.draws * self._share * (1 - self._share)

    @property
    def _most_useful_colors(self) -> int:
        return (self.colors * self.per_color - (self.face_up - 1)) // self.per_color
