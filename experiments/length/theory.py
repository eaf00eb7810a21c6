"""What the deck's composition alone says about very large hands.

The *counting law*: with shares a of Draw Twos and b of Wild Draw Fours, each card played puts
2a + 4b new cards into other hands, and each of those does the same, so the turns are a geometric
series. Where a Wild Draw Four may not be played while one holds the current color, a large hand
can never play it. A round then has a *main phase*, until the hands hold nothing else, and an
*endgame*, in which these *hoards* are spent.

The *fluid limit* reaches the main phase's figures by another way, which checks them. It follows
one endless hand under random play, as a differential equation in the amounts of the 15 ranks.

T/(NM) is the turns of a round over the cards dealt, for N players with M cards each.
"""

from fractions import Fraction
from typing import NamedTuple, Self

import numpy as np

from unolab.engine.cards import Rank
from unolab.engine.compiled.arrays import Floats
from unolab.engine.rules import Rules
from unolab.experiments.analysis.intervals import Interval

PENALTIES = {Rank.DRAW_TWO: 2, Rank.WILD_DRAW_FOUR: 4}
UNDER_THE_LAW = {
    "hand_size",
    "infinite_deck",
    "restricted",
    "challenge",
    "voluntary_draw",
    "deck",
    "max_turns",
    "draw_until_playable",
    "number_first",
    "reshuffle",
}
NOTHING_LEFT = 1e-7  # The fluid limit ends when this share of the hand is playable.


def share_of(rules: Rules, rank: Rank) -> Fraction:
    """Return the share of the deck that has this rank."""
    return Fraction(sum(card.rank == rank for card in rules.deck.cards), rules.deck.size)


def has_hoards(rules: Rules) -> bool:
    """Return whether a large hand is stuck with its Wild Draw Fours, if it never bluffs."""
    return rules.wild_draw_four != "free" and rules.deck.wild_draw_four > 0


def law_holds(rules: Rules) -> bool:
    """Return whether the counting law is known to hold under these rules.

    It fails where stacked penalties land on one seat, swaps move the hoards, or a turn plays
    several cards. So only the options in `UNDER_THE_LAW` may differ from the default.
    """
    return not rules.options_beyond(UNDER_THE_LAW)


def growth(rules: Rules) -> Fraction:
    """Return the cards that are drawn as penalties, for each card that enters a large hand."""
    drawn = 2 * share_of(rules, Rank.DRAW_TWO)
    return drawn if has_hoards(rules) else drawn + 4 * share_of(rules, Rank.WILD_DRAW_FOUR)


class CountingLaw(NamedTuple):
    """The turns of the main phase and the cards of a hoard, for each card dealt, as hands grow."""

    main_phase: Fraction
    hoard: Fraction

    @classmethod
    def of(cls, rules: Rules) -> Self:
        """Work out the law for rules whose `growth` is below 1."""
        handled = 1 / (1 - growth(rules))  # So many cards pass through a hand, for each one dealt.
        hoard = handled * share_of(rules, Rank.WILD_DRAW_FOUR) if has_hoards(rules) else Fraction()
        return cls(handled - hoard, hoard)

    def limit(self, players: int, endgame: Interval) -> tuple[float, float]:
        """Return T/(NM) and its standard error, given the endgame's turns per card of a hoard."""
        weight = float(self.hoard) / players
        return self.main_phase + weight * endgame.estimate, weight * endgame.standard_error

    def exact_limit(self, players: int) -> Fraction | None:
        """Return T/(NM), or None for an odd table, whose endgame must be measured.

        At an even table every other seat plays its hoard, so the endgame takes N/2 turns a card.
        """
        return None if self.hoard and players % 2 else self.main_phase + self.hoard / 2

    def left_per_loser(self, players: int) -> Fraction:
        """Return a loser's mean cards at the end, over M, at a table that has an `exact_limit`.

        Half of the seats keep their hoard, and draw four cards for each of a neighbor's.
        """
        return 5 * self.hoard * players / 2 / (players - 1)


class Fluid(NamedTuple):
    """A hand's path until nothing playable is left. Both are divided by its starting size."""

    turns: Floats
    sizes: Floats


def fluid_limit(rules: Rules) -> Fluid:
    """Integrate the path of one endless hand, for rules whose `growth` is below 1.

    The top card changes far faster than the hand does, so it is a Markov chain in its stationary
    law. Each rank drains at its rate of play, and refills from penalties in the deck's proportions.
    """
    from scipy.integrate import solve_ivp

    shares = np.array([float(share_of(rules, rank)) for rank in Rank])
    penalties = np.array([PENALTIES.get(rank, 0) for rank in Rank])
    # fits[top, rank] is the share of a rank's cards that may be played on a top card of that rank.
    identity = np.eye(len(Rank))
    fits = np.maximum(identity, 1 / rules.deck.colors)
    fits[:, Rank.WILD], fits[:, Rank.WILD_DRAW_FOUR] = 1, not has_hoards(rules)
    playable = fits.any(axis=0)

    def change(_: float, state: Floats) -> Floats:
        """Return the derivative of `state`, which is the amount of each rank and then the turns."""
        amounts = np.maximum(state[:-1], 0)
        weights = fits * amounts
        balance = (weights / weights.sum(axis=1, keepdims=True)).T - identity
        balance[-1] = 1  # The stationary law adds up to one.
        played = np.linalg.solve(balance, identity[-1])
        rates = np.append(shares * (played @ penalties) - played, 1)
        # Time is slowed in step with the hand, which keeps the equations tame as it empties.
        return np.asarray(rates * (amounts @ playable))

    def left(_: float, state: Floats) -> float:
        return float(state[:-1] @ playable) - NOTHING_LEFT

    left.terminal = True  # type: ignore[attr-defined]
    start = np.append(shares, 0)
    path = solve_ivp(change, (0, np.inf), start, events=left, rtol=1e-8, atol=1e-14, max_step=0.1).y
    return Fluid(path[-1], path[:-1].sum(axis=0))
