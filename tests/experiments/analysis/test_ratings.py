from itertools import product

import numpy as np
import pytest

from support.samples import ROCK_PAPER_SCISSORS, allowance, ladder, sampled
from unolab import Interval
from unolab.experiments.analysis import ratings, structure
from unolab.experiments.analysis.effects import effects
from unolab.experiments.analysis.sample import Sample

RATINGS = np.array([150.0, 20, -70, -100])
BY_ELO = 1 / (1 + 10 ** (-np.subtract.outer(RATINGS, RATINGS) / 400))


def exact(matrix):
    return Sample.exact(list("abcdef")[: len(matrix)], np.array(matrix))


def test_alpha_rank_of_a_case_worked_by_hand():
    """A beats B and B beats C three times in four, and C ties with A.

    In a population of 2 at alpha = 2 ln 3, a mutant takes over with the chance 3/4, 2/4 or 1/4 if
    it wins, ties or loses. A share is proportional to the sum, over the trees that lead to it, of
    the product of these chances: A 3*2 + 3*3 + 1*2 = 17, B 1*3 + 2*1 + 2*3 = 11, C 2*1 + 3*2 + 1.
    """
    matrix = np.array([[0.5, 0.75, 0.5], [0.25, 0.5, 0.75], [0.5, 0.25, 0.5]])
    shares = ratings.alpha_rank(matrix, alpha=2 * np.log(3), population=2)
    assert shares == pytest.approx(np.array([17, 11, 9]) / 37)


def test_alpha_rank_of_two_follows_the_ratio_of_takeovers():
    first, second = ratings.alpha_rank(ladder(0.0001, 0))
    assert first / second == pytest.approx(np.exp(49 * 100 * 0.0002))


def test_alpha_rank_with_four_players_breaks_even_at_a_quarter():
    assert ratings.alpha_rank(np.full((2, 2), 0.25), 4) == pytest.approx([0.5, 0.5])
    assert ratings.alpha_rank(np.array([[0.25, 0.3], [0.2, 0.25]]), 4)[0] > 0.999


def test_elo_finds_the_ratings_behind_a_matrix():
    assert ratings.elo(exact(BY_ELO)).estimate == pytest.approx(RATINGS, abs=1e-3)


def test_elo_is_finite_for_one_who_always_wins():
    assert ratings.elo(exact(ladder(0.5, 0))).estimate == pytest.approx([600, -600], abs=1)


@pytest.mark.parametrize(
    ("rating", "truth"),
    [(ratings.elo, RATINGS[0]), (ratings.mean_win_rates, BY_ELO[0, 1:].mean())],
)
def test_intervals_of_ratings_are_honest(rating, truth):
    intervals = [
        Interval(*np.array(rating(sampled(BY_ELO, 640, seed)))[:, 0]) for seed in range(400)
    ]
    held = np.mean([each.low <= truth <= each.high for each in intervals])
    assert held == pytest.approx(0.95, abs=allowance(400))


def test_only_significant_dominance_is_reported():
    found = structure.dominated(sampled(ladder(0.1, 0.0999, 0), 64_000))
    assert list(found["strategy"]) == ["s2"]
    assert structure.dominated(exact(ROCK_PAPER_SCISSORS)).empty


def cycles(sample):
    return list(structure.cycles(sample).itertuples(index=False, name=None))


def test_only_significant_cycles_are_reported():
    assert cycles(exact(ROCK_PAPER_SCISSORS)) == [(("a", "c", "b"), 0.5)]
    noise = sampled(np.full((12, 12), 0.5), 6400)
    assert cycles(noise) == []
    assert cycles(Sample.exact(noise.names, noise.matrix))


def test_a_cycle_without_a_triangle_is_found():
    ring = np.roll(np.diag([0.1, 0.2, 0.3, 0.4]), 1, axis=1)
    assert cycles(exact(0.5 + ring - ring.T)) == [(tuple("abcd"), pytest.approx(0.1))]


def test_an_effect_is_not_credited_with_a_stray_strategy():
    grid = [{"a": a, "b": b} for a, b in product(["10", "9"], ["x", "y"])] + [{"a": "9", "b": "z"}]
    wins = np.tile([50.0, 60, 40, 50, 99], (4, 1))
    sample = Sample("abcde", np.zeros((4, 5, 5)), np.full(4, 100))
    frame = effects(sample, wins, [{"kind": "one", "parameters": each} for each in grid])
    found = frame.set_index(["parameter", "value"])
    assert list(found.index) == [("a", "9"), ("a", "10"), ("b", "x"), ("b", "y")]
    assert found["change"]["a", "10"] == pytest.approx(0.1)
    assert found["win_rate"]["a", "9"] == pytest.approx(0.45)
