"""A sure card or blind draws: the exact odds of choosing between a face-up wild and the stock.

In the board game Ticket to Ride, a player may take one wild that lies face up, or two cards unseen.

The answer is also put into words here, for the terminal, a notebook and a report alike.
"""

from dataclasses import asdict, dataclass, replace
from math import comb
from typing import Self

from unolab.engine.errors import InputError, require_range
from unolab.experiments.framework.report.parts import Section, Shown, Summary, Table, shows
from unolab.experiments.framework.text import counted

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
        if self.useful > self.cards or self.cards == 0:
            raise InputError(
                f"this deck has too few cards for {self.face_up} to lie face up: all but one of "
                "those must be useless, and some card must be left to draw"
            )
        require_range("draws", self.draws, 1, min(self.cards, MAX_DRAWS))

    @property
    def cards(self) -> int:
        """The number of cards that lie face down."""
        return self.colors * self.per_color + self.wilds - self.face_up

    @property
    def useful(self) -> int:
        """How many of the face-down cards are useful."""
        return self.useful_colors * self.per_color + self.wilds - 1

    @property
    def probabilities(self) -> list[float]:
        """The chances of 0, 1, ... `draws` useful cards: the hypergeometric law."""
        useless, hands = self.cards - self.useful, comb(self.cards, self.draws)
        return [
            comb(self.useful, found) * comb(useless, self.draws - found) / hands
            for found in range(self.draws + 1)
        ]

    @property
    def independent(self) -> list[float]:
        """Return `probabilities` as they would be for independent draws: the binomial law."""
        share, draws = self.useful / self.cards, self.draws
        return [comb(draws, n) * share**n * (1 - share) ** (draws - n) for n in range(draws + 1)]

    @property
    def expected_useful(self) -> float:
        """The mean number of useful cards."""
        return self.draws * self.useful / self.cards

    @property
    def variance(self) -> float:
        """The variance of the number of useful cards."""
        return self._independent_variance * (self.cards - self.draws) / max(1, self.cards - 1)

    @property
    def at_least_one(self) -> float:
        """The chance of drawing a useful card."""
        return 1 - self.probabilities[0]

    @property
    def break_even_colors(self) -> int | None:
        """The fewest useful colors at which the draws are worth the sure card on average."""
        worth_it = (each for each in self.by_useful_colors() if each.expected_useful >= 1)
        return next((each.useful_colors for each in worth_it), None)

    def by_useful_colors(self) -> list[Self]:
        """Return the same choice for each possible number of useful colors, from none."""
        most = self.useful_colors + (self.cards - self.useful) // self.per_color
        return [replace(self, useful_colors=colors) for colors in range(most + 1)]

    def summary(self) -> Summary:
        """Return what `unolab odds ticket-to-ride --json` prints."""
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
                "largest_error": max(abs(exact - near) for exact, near in pairs),
            },
        }

    @property
    def _independent_variance(self) -> float:
        return self.expected_useful * (1 - self.useful / self.cards)


@shows(BlindDraws)
def describe_blind_draws(blind: BlindDraws) -> Shown:
    """Put the choice into a sentence, and into a table beside independent draws."""
    even = blind.break_even_colors
    verdict = (
        "never breaks even" if even is None else f"breaks even at {counted(even, 'useful color')}"
    )
    headline = (
        f"With {counted(blind.useful_colors, 'useful color')}, drawing {blind.draws} blind gives "
        f"{blind.expected_useful:.4f} useful cards on average, against the sure card's 1. "
        f"It {verdict}."
    )
    text = (
        f"{blind.useful:,} of the {blind.cards:,} face-down cards are useful. At least one comes "
        f"with probability {blind.at_least_one:.4f}, and the variance is {blind.variance:.4f}."
    )
    rows = [
        (str(found), f"{exact:.4f}", f"{near:.4f}")
        for found, (exact, near) in enumerate(
            zip(blind.probabilities, blind.independent, strict=True)
        )
    ]
    table = Table(("useful cards", "exactly", "independent"), rows)
    return Shown(headline, [Section("A sure card or blind draws", text, table, brief=True)])
