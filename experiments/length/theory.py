"""The counting law: what the deck's composition alone says about very large hands.

With shares a of Draw Twos and b of Wild Draw Fours, each card played puts 2a + 4b new cards into
other hands, and each of those does the same: a geometric series.
"""

from dataclasses import dataclass
from fractions import Fraction

from unolab.engine.cards import CARDS, Rank
from unolab.engine.rules import Deck, Rules
from unolab.experiments.analysis.intervals import Interval

PENALTIES = {Rank.DRAW_TWO: 2, Rank.WILD_DRAW_FOUR: 4}


def share_of(deck: Deck, rank: Rank) -> Fraction:
    return Fraction(sum(deck.count(card) for card in CARDS if card.rank == rank), deck.size)


def hoards(rules: Rules) -> bool:
    """Whether a large hand is stuck with its Wild Draw Fours. Bluffing is left aside."""
    return rules.wild_draw_four != "free" and rules.deck.wild_draw_four > 0


def keeps_the_pattern(rules: Rules) -> bool:
    """Stacks land on one seat, swaps move the hoards, and multiples play several cards a turn."""
    known = {"hand_size", "infinite_deck", "restricted", "challenge", "voluntary_draw", "deck"}
    return not rules.options_beyond(known | {"max_turns", "draw_until_playable", "number_first"})


def growth(rules: Rules) -> Fraction:
    """Cards drawn as penalties, for each card that enters a large hand."""
    played = [rank for rank in PENALTIES if rank != Rank.WILD_DRAW_FOUR or not hoards(rules)]
    return sum((PENALTIES[rank] * share_of(rules.deck, rank) for rank in played), Fraction())


@dataclass(frozen=True)
class CountingLaw:
    """Limits as the hand size M grows, all per card dealt to one player."""

    hoard: Fraction
    main_phase: Fraction  # turns, until only the hoards are left

    @classmethod
    def of(cls, rules: Rules) -> "CountingLaw":
        """The rules must have a `growth` below 1."""
        handled = 1 / (1 - growth(rules))
        hoard = handled * share_of(rules.deck, Rank.WILD_DRAW_FOUR) * hoards(rules)
        return cls(hoard, handled - hoard)

    def limit(self, players: int, endgame: Interval) -> Interval:
        """T/(NM), if the endgame takes `endgame` turns for each card of one hoard."""
        base, weight = float(self.main_phase), float(self.hoard) / players
        estimate, low, high = (
            base + weight * turns for turns in (endgame.estimate, endgame.low, endgame.high)
        )
        return Interval(estimate, low, high, weight * endgame.standard_error)

    def exact_limit(self, players: int) -> Fraction | None:
        """At an even table alternate seats dump, so the endgame takes N/2 turns a card."""
        return None if self.hoard and players % 2 else self.main_phase + self.hoard / 2

    def left_per_loser(self, players: int) -> Fraction | None:
        """At an even table half the seats keep their hoard, and draw for a neighbor's."""
        kept = self.hoard * (1 + PENALTIES[Rank.WILD_DRAW_FOUR])
        return None if self.hoard and players % 2 else kept * players / 2 / (players - 1)
