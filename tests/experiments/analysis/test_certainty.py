from dataclasses import replace

import numpy as np
import pytest

from support.samples import ROCK_PAPER_SCISSORS, allowance, ladder, sampled
from unolab.experiments.analysis.certificate import (
    best_deviants,
    best_response_path,
    certify,
    challenge,
)
from unolab.experiments.analysis.intervals import ratio
from unolab.experiments.analysis.nash import equilibrium

MILD_CYCLE = 0.5 + (ROCK_PAPER_SCISSORS - 0.5) / 5


def certificate(sample):
    return certify(sample, equilibrium(sample.matrix))


def test_errors_of_arrays_are_those_of_single_ratios():
    sample = sampled(ladder(0.1, 0), 6400)
    sample = replace(sample, rounds=sample.rounds + np.arange(64) % 2)
    one, many = ratio(sample.wins[:, 0, 1], sample.rounds), sample.means(sample.wins).estimates()
    assert (one.low, one.high) == pytest.approx((many.low[0, 1], many.high[0, 1]))


def test_a_clear_lead_is_settled():
    sure = certificate(sampled(ladder(0.1, 0.07, 0), 64_000))
    assert (sure.verdict, sure.more_rounds, sure.regret_bound) == ("settled", 0, 0)
    assert sure.support_frequency == {"s0": 1} and sure.nearest_rival == "s1"
    assert sure.margin.estimate == pytest.approx(0.03, abs=3 * sure.margin.standard_error)


@pytest.mark.parametrize("rounds", [4460])
def test_a_tie_is_named_as_the_reason_and_settles_with_the_rounds_that_it_asks_for(rounds):
    def with_twins(rounds):
        sample, twice = sampled(ladder(0.2, 0), 6400), [0, 0, 1]
        wins = sample.wins[:, twice][:, :, twice] * rounds / 6400
        sizes = np.full(64, rounds // 64) + (np.arange(64) < rounds % 64)
        wins[:, :2, :2] = sizes[:, None, None] / 2
        return certificate(replace(sample, names=["a", "twin", "b"], wins=wins, rounds=sizes))

    sure = with_twins(rounds)
    assert sure.more_rounds == 6000 - rounds and with_twins(6000).settled
    assert sure.reason.startswith("several equilibria tie") and not with_twins(6000).reason


def test_a_close_rival_is_named_as_the_reason():
    assert "nearest rival" in certificate(sampled(ladder(0.1, 0.099, 0), 6400)).reason


def test_a_clear_mixture_is_settled():
    sure = certificate(sampled(MILD_CYCLE, 64_000))
    assert sure.settled and sure.nearest_rival is None and 0 < sure.regret_bound < 0.01


def test_equals_are_seldom_called_settled():
    settled = [certificate(sampled(ladder(0, 0), 6400, seed)).settled for seed in range(60)]
    assert np.mean(settled) <= 0.05 + allowance(60)


def test_the_rounds_asked_for_usually_settle_it():
    truth, outcomes = ladder(0.01, 0, -0.1), []
    for seed in range(30):
        sure = certificate(sampled(truth, 3200, seed))
        if not sure.settled:
            assert sure.verdict == f"not settled: it needs about {sure.more_rounds:,} more rounds"
            outcomes.append(certificate(sampled(truth, 3200 + sure.more_rounds, 99 + seed)).settled)
    assert len(outcomes) > 15 and np.mean(outcomes) > 0.5


def test_the_bound_on_regret_holds():
    truth, held = ladder(0.006, 0, -0.1), []
    for seed in range(100):
        sample = sampled(truth, 6400, seed)
        solved = equilibrium(sample.matrix)
        held.append((truth @ solved.weights).max() - 0.5 <= certify(sample, solved).regret_bound)
    assert np.mean(held) >= 0.95 - allowance(100)


@pytest.mark.parametrize(("rounds", "settled"), [(640, False), (64_000, True)])
def test_a_tie_is_believed_only_after_many_deals(rounds, settled):
    sample = sampled(ladder(0.3, 0), rounds)
    twins = replace(sample, names="abc", wins=sample.wins[:, [0, 0, 1]][:, :, [0, 0, 1]])
    assert certificate(twins).settled is settled


def test_the_best_of_many_equals_is_not_flattered():
    truth, held, naive = np.full((30, 30), 0.25), [], []
    for seed in range(10):
        for best in best_deviants(sampled(truth, 6400, seed, players=4)):
            held.append(not best.beaten and best.win_rate.low <= 0.25 <= best.win_rate.high)
            naive.append(best.win_rate.estimate - 2 * best.win_rate.standard_error <= 0.25)
    assert np.mean(held) >= 0.95 - allowance(300)
    assert np.mean(naive) < 0.7


def test_the_interval_of_the_best_deviant_holds_among_near_equals():
    truth, held = np.tile(0.25 - 0.002 * np.arange(12), (12, 1)).T, []
    for seed in range(40):
        fields = best_deviants(sampled(truth, 6400, seed, players=4))[1:]
        held += [best.win_rate.low <= 0.25 <= best.win_rate.high for best in fields]
    assert np.mean(held) >= 0.95 - allowance(len(held))


def test_hopeless_challengers_do_not_widen_the_interval():
    sample = sampled(ladder(0.2, 0.19, *[0] * 30), 64_000)
    rate = challenge(sample, sample.wins[:, :, 0], np.arange(32) > 0).win_rate
    assert (rate.estimate - rate.low) / rate.standard_error < 2.1


def test_fields_are_stable_or_invaded():
    truth = np.array([[0.25, 0.3], [0.2, 0.25]])
    strong, weak = best_deviants(sampled(truth, 64_000, players=4))
    assert (strong.beaten, strong.settled, weak.beaten, weak.settled) == (False, True, True, True)


def test_best_responses_end_or_cycle():
    assert best_response_path(ladder(0, 0.1, 0.2), 0, range(3)) == [0, 2]
    assert best_response_path(ladder(0, 0.1, 0.2), 2, range(2)) == [2]
    assert best_response_path(ROCK_PAPER_SCISSORS, 0, range(3)) == [0, 1, 2, 0]
