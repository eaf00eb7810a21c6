"""The certificate, on games whose payoffs are known. `benchmarks/settling.py` tries 1,000."""

import numpy as np
import pytest

from support.games import CLOSE, GAMES, TOLERANCE, KnownPayoffs, ring, settled, steps
from support.samples import allowance
from unolab.experiments.analysis.settling import (
    PSI,
    STAKES,
    Candidate,
    Evidence,
    Stage,
    lower_bound,
    upper_bound,
)


@pytest.mark.parametrize(
    ("gains", "chances"),
    [
        ([-0.5, 0, 0.5], [0.25, 0.5, 0.25]),
        ([0, 0.5], [0.999, 0.001]),  # most samples show no spread for a long time
        ([-0.5, 0.5], [0.002, 0.998]),
        ([-0.1, 0, 0.9], [0.0009, 0.999, 0.0001]),
    ],
)
@pytest.mark.parametrize("risk", [0.05, 0.5])
def test_a_bound_holds_through_every_look(gains, chances, risk):
    runs, sizes = 1000, np.diff(np.geomspace(1, 10**7, 40).astype(int))
    counts = np.random.default_rng(1).multinomial(sizes, chances, (runs, len(sizes))).cumsum(axis=1)
    moments = np.array([counts @ np.power(gains, power) for power in range(3)])
    truth, most = np.dot(gains, chances), max(gains)
    for bounds in (upper_bound(moments, most, risk), lower_bound(moments, most - 1, risk)):
        side = np.sign(bounds[0, -1] - moments[1, 0, -1] / moments[0, 0, -1])
        assert (side * (truth - bounds) > 0).any(axis=1).mean() <= risk + allowance(runs, risk)
        assert np.abs(bounds[:, -1] - truth).max() < 0.001


def test_a_bound_is_where_the_average_bet_has_won_enough():
    deals, total, squares = moments = np.array([5000, -12.5, 80])
    surplus = deals * upper_bound(moments, 0.5, 0.02) - total
    wealth = np.exp(STAKES * surplus / 0.5 - PSI * squares / 0.25).mean()
    assert 50 <= wealth < 50.1


def test_without_a_deal_anything_is_possible():
    assert upper_bound(np.zeros(3), 0.75, 0.05) == 0.75
    assert lower_bound(np.zeros(3), -0.25, 0.05) == -0.25


def test_the_candidates_share_the_risk_and_only_their_own_trial_counts():
    evidence = Evidence(np.full((3, 3), 1 / 3), 10**6, sides=3)
    even = np.array([[3e4]]), np.array([[9e3]])
    evidence.add(Stage((2,), (0,), (), 10_000), 10_000, *even)
    assert evidence.most_gains(Candidate((0,)))[2] == pytest.approx(2 / 3)
    for field, risk in ((1, 0.04 / 2), (0, 0.04 / 6)):
        evidence.add(Stage((2,), (field,), (1,), 10_000), 10_000, *even)
        expected = upper_bound(np.array([10_000, 0, 9e3 / 81]), 2 / 3, risk)
        assert evidence.most_gains(Candidate((field,)))[2] == pytest.approx(expected)
    expected = lower_bound(np.array([20_000, 0, 18e3 / 81]), -1 / 3, 0.01 / 6)
    assert evidence.least_gains[2, 0] == pytest.approx(expected)


@pytest.mark.parametrize("name", GAMES)
def test_a_simulated_game_has_the_payoffs_that_it_claims(name):
    game = GAMES[name]
    chances, points = game.deals
    means = np.tensordot(chances, points, 1) / game.sides**2 - 1 / game.sides
    np.testing.assert_allclose(means, game.gains, atol=1e-12)


def test_few_certificates_are_false():
    outcomes = [settled(game, seed) for game in GAMES.values() for seed in range(2)]
    assert all(each.bound <= TOLERANCE or len(each.evidence.invaded) == 3 for each in outcomes)
    assert np.mean([each.is_false for each in outcomes]) <= 0.05 + allowance(len(outcomes))


def test_a_cycle_gets_its_mixture():
    outcome = settled(KnownPayoffs(ring(0.1, 0.2, 0.4), 0.8), seed=1, tolerance=0.002)
    assert outcome.weights == pytest.approx([2 / 7, 4 / 7, 1 / 7], abs=0.002 / 0.1)
    assert outcome.regret <= outcome.bound <= 0.002


def test_twins_end_it_but_not_before_a_rare_difference_would_have_shown():
    outcome = settled(KnownPayoffs(np.zeros((2, 2)), 0.0), seed=1)
    assert outcome.bound <= TOLERANCE and list(outcome.weights) == [0.5, 0.5]
    # One that gains the tolerance differs in 2 x tolerance of the deals.
    assert (1 - 2 * TOLERANCE) ** outcome.evidence.deals.max() < 0.05


def test_a_cycle_of_fields_ends_with_each_shown_unstable():
    outcome = settled(KnownPayoffs(ring(0.01, 0.02, 0.03), 0.3, sides=4), seed=1)
    assert outcome.evidence.invaded == [0, 1, 2] and outcome.bound > TOLERANCE


def test_the_rounds_go_to_what_is_in_doubt():
    deals = settled(KnownPayoffs(steps(0, -2, -300, -300), 0.5), seed=1).evidence.deals
    assert deals[1, 0] > 100 * deals[2:].max()


@pytest.mark.parametrize("sides", [2, 5])
def test_a_cap_is_kept_and_leaves_a_true_bound(sides):
    outcome = settled(KnownPayoffs(CLOSE, 0.5, sides), seed=1, cap=5001)
    assert outcome.evidence.deals.max() == 5001
    assert outcome.bound > max(TOLERANCE, outcome.regret)


@pytest.mark.parametrize("name", ["a cycle", "close fields"])
def test_a_smaller_tolerance_begins_with_the_same_stages(name):
    loose, tight = (settled(GAMES[name], 1, each).evidence.stages for each in (0.01, 0.002))
    assert len(loose) < len(tight) and tight[: len(loose)] == loose
