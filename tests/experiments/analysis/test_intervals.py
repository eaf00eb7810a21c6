"""Intervals cover the truth at the edges and for few deals, and stay in their range."""

import numpy as np
import pytest
from scipy.stats import binomtest, norm, t

import unolab
from support.samples import ladder, sampled
from unolab import Interval
from unolab.experiments.analysis import intervals
from unolab.experiments.analysis.certificate import challenge
from unolab.experiments.analysis.intervals import gap, length, ratio
from unolab.experiments.analysis.ratings import ELO_SCALE, elo
from unolab.experiments.analysis.sample import Sample
from unolab.experiments.framework.storage.ledger import BLOCKS, Tally
from unolab.experiments.learning.trials import against_mixture
from unolab.extending import share

COVERAGE = 0.93  # 95%, less what the method's approximations and the simulation's noise may cost
RATES = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.998, 0.999)
each_size = pytest.mark.parametrize("deals", [20, 100, 10_000])


def dealt(values, chances, deals, runs):
    """Totals [block, run] of deals that take these values, and the deals in each block."""
    sizes = np.bincount(np.arange(deals) % BLOCKS)
    counts = np.random.default_rng(0).multinomial(sizes[:, None], chances, (len(sizes), runs))
    return counts @ np.array(values, float), sizes


def two_rounds(rate, correlation):
    """The chances of 0, 1 and 2 wins in a deal. A correlation of -1 is the least there can be."""
    split = min(2 * rate * (1 - rate) * (1 - correlation), 2 * (1 - rate))
    return [max(1 - rate - split / 2, 0), split, rate - split / 2]


def coverage(intervals, truth):
    return np.mean([each.low <= truth <= each.high for each in intervals])


@each_size
@pytest.mark.parametrize("correlation", [-0.98, 0, 0.5, 1])
@pytest.mark.slow
def test_win_rates_cover(deals, correlation):
    for rate in RATES:
        wins, sizes = dealt([0, 1, 2], two_rounds(rate, correlation), deals, 10_000)
        _, low, high = Sample([], wins, 2.0 * sizes).shares(wins)
        assert np.mean((low <= rate) & (rate <= high)) >= COVERAGE, rate
        assert (low >= 0).all() and (low < high).all() and (high <= 1).all()
        for run in range(20):  # a match's and a ranking's are the same
            alone = share(wins[:, run], 2 * sizes, 2)
            assert (alone.low, alone.high) == pytest.approx((low[run], high[run]))


@each_size
@pytest.mark.parametrize(("behind", "ahead"), [(0, 0.0003), (0, 0.02), (0.05, 0.15), (0, 0.98)])
def test_differences_cover(deals, behind, ahead):
    leads, sizes = dealt([-2, 0, 2], [behind, 1 - behind - ahead, ahead], deals, 2000)
    gaps = [gap(run, 2 * sizes, 2) for run in leads.T]
    assert coverage(gaps, ahead - behind) >= COVERAGE
    assert all(-1 <= each.low < each.high <= 1 for each in gaps)


@pytest.mark.slow
@pytest.mark.parametrize("deals", [2, 5, 20, 100, 300])
@pytest.mark.parametrize("most", [12, 2000])
def test_mean_lengths_cover(deals, most):
    """A shortest round, and then a tail as long as that of real rounds, cut off at `most`."""
    beyond = np.arange(600)
    turns, chances = np.minimum(10 + beyond, most), 0.97**beyond / (0.97**beyond).sum()
    totals, sizes = dealt(turns, chances, deals, 2000)
    means = [length(run, sizes, most=most) for run in totals.T]
    assert coverage(means, turns @ chances) >= COVERAGE
    assert all(1 <= each.low < each.high <= most for each in means)


@pytest.mark.parametrize("rate", [0.5, 0.9, 0.99])
def test_elo_and_the_best_challenger_cover_in_twenty_deals(rate):
    samples = [sampled(ladder(rate - 0.5, 0), 40, seed, blocks=20) for seed in range(400)]
    assert (
        coverage(
            [Interval(*np.array(elo(s))[:, 0]) for s in samples],
            ELO_SCALE * np.log(rate / (1 - rate)) / 2,
        )
        >= COVERAGE
    )
    best = [challenge(s, s.wins[:, :, 1], np.array([True, False])).win_rate for s in samples]
    assert coverage(best, rate) >= COVERAGE


@pytest.mark.parametrize("wins", [0, 1, 3, 47, 50])
def test_binomial_wins_get_the_interval_of_clopper_and_pearson(wins):
    ours, theirs = share(np.arange(50) < wins, np.ones(50)), binomtest(wins, 50).proportion_ci()
    inner = (ours.high, theirs.high) if wins < 25 else (ours.low, theirs.low)
    assert inner[0] == pytest.approx(inner[1])


def test_an_ample_sample_keeps_students_interval():
    wins, sizes = dealt([0, 1, 2], two_rounds(0.63, 0), 500, 1)
    assert share(wins[:, 0], 2 * sizes, 2) == ratio(wins[:, 0], 2 * sizes)
    small, sizes = dealt([-0.02, 0, 0.03], [0.3, 0.4, 0.3], 500, 1)  # a mean over many cells
    assert gap(small[:, 0], sizes) == ratio(small[:, 0], sizes)


@pytest.mark.parametrize("deals", [64, 10**7, 10**12])
def test_deals_that_all_agree_leave_the_doubt_of_the_rule_of_three(deals):
    sizes = np.full(BLOCKS, deals // BLOCKS)
    for rate in (0, 0.5):
        found = share(rate * sizes, sizes)
        assert 2.8 < (found.high - rate) / (1 - rate) * deals < 3.7


@pytest.mark.slow
def test_a_match_that_is_never_lost_is_not_certain():
    result = unolab.match(
        "learned", "random", rounds=100, seed=2, settings={"rules.target_score": 500}
    )
    assert result.win_rates[0].estimate == 1
    assert result.win_rates[0].low == pytest.approx(0.025 ** (1 / 50))
    assert all(seat.low < 0.5 < seat.high for seat in result.seat_win_rates)
    assert unolab.match("random", "gaur-2p", rounds=4).mean_turns.low >= 1


def test_twins_in_a_short_tournament_are_not_known_to_be_equal():
    result = unolab.run({"strategies": ["gaur-2p", "keeper"], "baseline": "keeper", "rounds": 60})
    for _, row in result.ranking.iterrows():
        for column in ("mean_win_rate", "win_rate_vs_equilibrium", "elo", "alpha_rank"):
            assert row[f"{column}_low"] < row[column] < row[f"{column}_high"], column
    lead = result.difference("gaur-2p", "keeper")
    assert lead.low < lead.estimate == 0 < lead.high
    assert result.certificate.regret_bound > 0.02
    assert result.win_rate("keeper", "keeper") == unolab.Interval.exact(0.5)


def test_several_opponents_with_three_players_are_averaged_with_a_warning(recwarn):
    names = ["gaur-2p", "gaur-4p", "random"]
    result = unolab.run({"strategies": names, "players": 3, "rounds": 300})
    apart = [result.win_rate("gaur-2p", [name, name]).estimate for name in names[1:]]
    result.win_rate("gaur-2p")
    assert not [each for each in recwarn if "one table" in str(each.message)]
    with pytest.warns(UserWarning, match="mean over 2 fields") as caught:
        together = result.win_rate("gaur-2p", against=names[1:])
    assert together.estimate == pytest.approx(np.mean(apart)) and caught[0].filename == __file__
    with pytest.warns(UserWarning, match="one table"):
        result.difference("gaur-2p", "random", against=names)


def test_a_training_is_told_by_its_class_and_not_by_where_it_started():
    config = {"experiment": "train", "strategy": "heuristic", "against": "random"}
    result = unolab.run(config | {"generations": 1, "rounds": 20, "test_rounds": 20})
    assert result.headline.startswith("Trained, heuristic wins")


def test_undecided_fields_are_not_called_stable():
    config = {"strategies": ["gaur-2p", "gaur-4p", "random"], "players": 3}
    short = unolab.run(config | {"rounds": 900})
    assert "no field is shown to be stable, and 2 fields are undecided" in short.headline
    assert sorted(short.stable_fields) == ["gaur-2p", "gaur-4p"]
    verdicts = [row[-1].partition(",")[0] for row in short._stability_section().table.rows]
    assert verdicts == ["undecided", "undecided", "invaded"]


def test_training_and_odds_count_deals_and_not_the_rounds_in_them():
    tally = Tally()
    for deal in range(20):
        tally.add(range(deal, deal + 1), {"wins": [[4]], "unfinished": [[0]]})
    assert against_mixture(tally, 4, 0, np.ones(1)).low == pytest.approx(0.025 ** (1 / 20))


def test_the_quantiles_that_are_written_out_are_scipys():
    level = (1 + intervals.CONFIDENCE) / 2
    expected = norm.ppf(level), t.ppf(level, 63)
    assert (intervals.Z, intervals.critical_t(64)) == pytest.approx(expected, rel=1e-10)
