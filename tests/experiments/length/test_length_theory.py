"""The counting law, the fluid limit, and the arithmetic behind the results."""

from fractions import Fraction

import numpy as np
import pytest

from unolab import Rules
from unolab.engine.rules import Deck
from unolab.experiments.length.endgame import pattern_of
from unolab.experiments.length.large_hands import fit_limit
from unolab.experiments.length.lengths import Histogram, bin_of, start_of
from unolab.experiments.length.theory import CountingLaw, fluid_limit


def test_the_papers_fractions():
    law, free = CountingLaw.of(Rules()), CountingLaw.of(Rules(wild_draw_four="free"))
    assert (law.main_phase, law.hoard) == (Fraction(26, 23), Fraction(1, 23))
    assert [law.exact_limit(n) for n in (2, 3, 4)] == [Fraction(53, 46), None, Fraction(53, 46)]
    assert law.left_per_loser(6) == Fraction(5 * 6, 46 * 5)
    assert (free.exact_limit(3), free.left_per_loser(3)) == (Fraction(27, 19), 0)


@pytest.mark.parametrize("rule", ["restricted", "free"])
@pytest.mark.parametrize(
    "deck",
    [Deck(), Deck(draw_two=7, wild=0), Deck(zero=0, number=0, draw_two=1, wild_draw_four=1)],
)
def test_the_fluid_limit_arrives_at_the_counting_law(rule, deck):
    rules = Rules(wild_draw_four=rule, deck=deck)
    law, fluid = CountingLaw.of(rules), fluid_limit(rules)
    assert fluid.turns[-1] == pytest.approx(law.main_phase, abs=1e-5)
    assert fluid.sizes[-1] == pytest.approx(law.hoard, abs=1e-5)


def test_the_fit_recovers_a_known_curve():
    sizes, rounds = np.array([100, 400, 1600]), np.array([3, 3, 2])
    limit, slope = fit_limit(sizes, np.outer(1.25 - 0.5 / np.sqrt(sizes), rounds), rounds)
    assert (limit.estimate, slope.estimate) == pytest.approx((1.25, -0.5))


def test_bins_are_exact_for_short_rounds_and_narrow_for_long_ones():
    turns = np.concatenate([np.arange(10_000), 3 ** np.arange(25)])
    start, end = start_of(bin_of(turns)), start_of(bin_of(turns) + 1)
    assert ((start <= turns) & (turns < end)).all()
    assert (end - start <= np.maximum(1, turns / 1024)).all()


@pytest.mark.parametrize("max_turns", [2000, 60])
def test_the_statistics_of_a_geometric_law(max_turns):
    """Rounds that are cut short must not bias the tail's rate."""
    drawn = np.random.default_rng(1).geometric(0.05, (64, 2000))
    turns = np.minimum(drawn, max_turns)
    rounds = np.array([np.bincount(row, minlength=2001) for row in turns])
    finished = np.array([np.bincount(row[row <= max_turns], minlength=2001) for row in drawn])
    histogram = Histogram(rounds, finished)
    rate = histogram.tail_rate(40)
    assert abs(rate.estimate + np.log(0.95)) < 4 * rate.standard_error < 0.003
    assert histogram.deviation()[0] == pytest.approx(turns.std(ddof=1))
    assert histogram.quantile(0.9) == np.quantile(turns, 0.9, method="inverted_cdf")
    assert histogram.survival[60] == (drawn > 60).mean()


def test_a_seating_pattern_is_the_same_from_every_seat():
    assert pattern_of(0b10101, 5) == pattern_of(0b01011, 5) == "DCDCC"
    assert pattern_of(0b00111, 5) == "DDCCC"
    assert pattern_of(0b001011, 6) == pattern_of(0b110100, 6)
