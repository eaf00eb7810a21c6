"""How many cards are drawn until the first match, exactly: the negative hypergeometric law.

The question is put as two counts, or as a situation at the table from which they are worked out.
The answer is also put into words here, for the terminal, a notebook and a report alike.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np

from unolab.engine.cards import Card, Color, Rank
from unolab.engine.compiled.arrays import Floats
from unolab.engine.errors import InputError, require_range
from unolab.engine.notation import as_text, parse_cards, parse_top
from unolab.engine.rules import Rules
from unolab.engine.start import rest_of_deck
from unolab.experiments.framework.report.parts import Section, Shown, Summary, Table, shows
from unolab.experiments.framework.text import counted

CardsLike = str | Sequence[Card | str]

MAX_CARDS = 10_000
# Whittemore, "Uno: Why am I drawing so many cards?" (2024), asks about so many draws in a row.
LONG_RUN = 7
DRAWS_SHOWN = 10  # The table has a row for each number of draws up to this.


@dataclass(frozen=True)
class DrawLaw:
    """The draws from `cards` well-shuffled cards, up to and including the first of `matches`."""

    cards: int
    matches: int

    def __post_init__(self) -> None:
        require_range("cards", self.cards, 1, MAX_CARDS)
        if self.matches == 0:
            raise InputError(
                f"there is no match among the {self.cards:,} cards, so no draw can find one"
            )
        require_range("matches", self.matches, 1, self.cards)

    @property
    def longest(self) -> int:
        """The most draws that it can take."""
        return self.cards - self.matches + 1

    @property
    def mean(self) -> float:
        """The mean number of draws."""
        return (self.cards + 1) / (self.matches + 1)

    @property
    def variance(self) -> float:
        """The variance of the number of draws."""
        cards, matches = self.cards, self.matches
        return matches * (cards + 1) * (cards - matches) / ((matches + 1) ** 2 * (matches + 2))

    @property
    def probabilities(self) -> Floats:
        """The chances of exactly 1, 2, ... `longest` draws."""
        return self._tail * self.matches / (self.cards - np.arange(self.longest))

    @property
    def geometric(self) -> Floats:
        """Return `probabilities` as they would be if each card were put back."""
        share = self.matches / self.cards
        return (1 - share) ** np.arange(self.longest) * share

    def at_least(self, draws: int) -> float:
        """Return the chance of that many draws or more."""
        require_range("at_least", draws, 1, MAX_CARDS)
        return float(self._tail[draws - 1]) if draws <= self.longest else 0.0

    def summary(self, at_least: int = LONG_RUN) -> Summary:
        """Return what `unolab odds draws --json` prints."""
        share = self.matches / self.cards
        return asdict(self) | {
            "mean": self.mean,
            "variance": self.variance,
            "at_least": at_least,
            "probability": self.at_least(at_least),
            "probabilities": self.probabilities.tolist(),
            "geometric": {
                "mean": 1 / share,
                "probability": (1 - share) ** (at_least - 1),
                "largest_error": float(np.abs(self.geometric - self.probabilities).max()),
            },
        }

    @cached_property
    def _tail(self) -> Floats:
        """The chances of at least 1, 2, ... `longest` draws."""
        return np.cumprod([1, *(1 - self.matches / (self.cards - np.arange(self.longest - 1)))])


def is_match(card: Card, top: Card, color: Color, action_cards: bool) -> bool:
    """Return whether a card matches. Without `action_cards`, no Skip, Reverse or Draw Two does."""
    fits = card.color == color or card.rank == top.rank
    return card.is_wild or (fits and (action_cards or not card.is_action))


def law_for(
    rules: Rules,
    cards: int | None,
    matches: int | None,
    top: Card | str | None,
    color: Color | str | None,
    hand: CardsLike,
    seen: CardsLike,
    action_cards: bool,
) -> DrawLaw:
    """Return the law for the counts `cards` and `matches`, or for a situation as people type it.

    A situation is the `top` card, its `color` if it is a wild, the `hand`, and other cards `seen`.

    In a situation, any unseen card is as likely to come next as any other, since the cards in
    other hands are unknown too.
    """
    if (cards, matches) != (None, None) and (top or hand or seen or color is not None):
        raise InputError("give either cards and matches, or a situation with a top card; not both")
    if cards is not None and matches is not None:
        return DrawLaw(cards, matches)
    if top is None:
        raise InputError("give both cards and matches, or else the top card")
    top, color = parse_top(str(top), None if color is None else as_text(color))
    rules.deck.check_color(color)
    own = _cards(hand)
    if not (unseen := rest_of_deck(rules, [top, *own, *_cards(seen)])):
        raise InputError("every card of the deck has been seen, so none is left to draw")
    matching = [card for card in unseen if is_match(card, top, color, action_cards)]
    if rules.wild_draw_four == "restricted" and any(card.color == color for card in own):
        matching = [card for card in matching if card.rank != Rank.WILD_DRAW_FOUR]
    return DrawLaw(len(unseen), len(matching))


def _cards(cards: CardsLike) -> list[Card]:
    return parse_cards(cards if isinstance(cards, str) else ", ".join(map(str, cards)))


@shows(DrawLaw)
def describe_draws(law: DrawLaw, at_least: int = LONG_RUN) -> Shown:
    """Put the law into a sentence, and into a table beside the geometric approximation."""
    headline = (
        f"With {counted(law.matches, 'match', 'matches')} among {counted(law.cards, 'card')}"
        f", the first takes {law.mean:.2f} draws on average, and {at_least:,} or more with "
        f"probability {law.at_least(at_least):.3g}."
    )
    rough = law.summary(at_least)["geometric"]
    text = (
        f"The variance is {law.variance:.2f}. The geometric approximation, which puts each card "
        f"back, gives a mean of {rough['mean']:.2f} and {rough['probability']:.3g} for "
        f"{at_least:,} or more; its largest error in one probability is "
        f"{rough['largest_error']:.2g}."
    )
    pairs = zip(law.probabilities[:DRAWS_SHOWN], law.geometric, strict=False)
    rows = [
        (str(n), f"{exact:.4f}", f"{law.at_least(n):.4f}", f"{near:.4f}")
        for n, (exact, near) in enumerate(pairs, 1)
    ]
    table = Table(("draws", "exactly", "or more", "geometric"), rows)
    return Shown(headline, [Section("Draws until the first match", text, table, brief=True)])
