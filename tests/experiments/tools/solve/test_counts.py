import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import unolab
from support.samples import allowance
from unolab.experiments.analysis.nash import equilibrium
from unolab.experiments.tools.solve import run
from unolab.experiments.tools.solve.counts import CountedSample

TRUTH = 0.5 + np.array([[0, -2, 6, 9], [2, 0, -4, 1], [-6, 4, 0, -1], [-9, -1, 1, 0]]) / 20


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr("unolab.experiments.tools.solve.counts.RESAMPLES", 20)


def solved(*rows, **options):
    columns = ["player", "opponent", "wins", "losses", "draws"][: len(rows[0])]
    return unolab.solve(pd.DataFrame(rows, columns=columns), **options)


def sampled(truth, games, random):
    games = np.triu(np.broadcast_to(games, truth.shape), 1)
    won = random.binomial(games, truth)
    wins = won + (games - won).T
    rates = (wins + np.eye(len(truth))) / (games + games.T + 2 * np.eye(len(truth)))
    return CountedSample.of(list("abcd"[: len(truth)]), rates, wins, 0 * wins)


@pytest.mark.parametrize(("wins", "losses"), [(0, 1), (0, 7), (3, 2), (40, 0), (380, 620)])
def test_a_pair_gets_the_exact_binomial_interval(wins, losses):
    pair = solved(("ant", "bee", wins, losses)).pairs.iloc[0]
    exact = binomtest(wins, wins + losses).proportion_ci()
    assert (pair.win_rate_low, pair.win_rate_high) == pytest.approx(tuple(exact), abs=1e-6)


def test_draws_narrow_an_interval():
    drawn, decided = (solved(("ant", "bee", n, n, 400 - 2 * n)).pairs.iloc[0] for n in (50, 200))
    assert 0.5 - drawn.win_rate_low == pytest.approx((0.5 - decided.win_rate_low) / 2, rel=0.05)


@pytest.mark.parametrize("games", [3, 300, np.array([2, 5, 1000, 12])], ids=str)
def test_intervals_hold_for_few_games_and_unequal_ones(games):
    random, held = np.random.default_rng(0), []
    for _ in range(200):
        sample = sampled(TRUTH, games, random)
        weights = equilibrium(sample.matrix).weights
        true = TRUTH @ weights, (TRUTH.sum(axis=1) - 0.5) / 3
        found = sample.against(weights), sample.against((1 - np.eye(4)) / 3)
        held.append(
            [(f.low - 1e-9 <= t) & (t <= f.high + 1e-9) for f, t in zip(found, true, strict=True)]
        )
    assert np.mean(held, axis=0).min() >= 0.95 - allowance(200)


def test_the_wrong_side_is_seldom_settled_and_the_regret_is_bounded():
    truth, random, settled, held = (
        np.array([[0.5, 0.45], [0.55, 0.5]]),
        np.random.default_rng(0),
        [],
        [],
    )
    for games in [2, 10, 100] * 50:
        sample = sampled(truth, games, random)
        sure = sample.certify(found := equilibrium(sample.matrix))
        settled.append(sure.settled and found.weights[1] < 1)
        held.append((truth @ found.weights).max() - 0.5 <= sure.regret_bound)
    assert np.mean(settled) <= 0.05 + allowance(150) and np.mean(held) >= 0.95 - allowance(150)


def test_a_sweep_of_few_games_settles_nothing():
    few, many = solved(("ant", "bee", 3, 0)), solved(("ant", "bee", 30, 0))
    assert not few.certificate.settled and few.certificate.regret_bound > 0.1
    assert few.dominated.empty and few.ranking["elo_low"][1] < 0
    assert many.certificate.settled and many.certificate.regret_bound == 0
    assert list(many.dominated["strategy"]) == ["bee"] and many.ranking["elo_low"][1] > 0


def test_the_games_asked_for_settle_a_lead_that_holds():
    total = 100 + solved(("ant", "bee", 55, 45)).certificate.more_rounds
    assert solved(("ant", "bee", round(0.55 * total), round(0.45 * total))).certificate.settled
    assert not solved(("ant", "bee", round(0.11 * total), round(0.09 * total))).certificate.settled


def test_more_games_are_asked_where_they_matter_and_not_where_they_are_fewest():
    solution = solved(("ant", "bee", 52, 48), ("ant", "cat", 45, 5), ("bee", "cat", 1, 1))
    assert solution.summary["most_needs_games"] == ["ant", "bee"]
    assert solution.certificate.nearest_rival == "bee" and "ant and bee" in solution.headline


def test_a_pair_that_never_met_is_no_evidence():
    solution = solved(("ant", "bee", 900, 100), ("bee", "cat", 900, 100), unplayed=0.9)
    assert solution.equilibrium == {"ant": 1} and not solution.certificate.settled
    assert solution.summary["most_needs_games"] == ["ant", "cat"]
    assert solution.certificate.regret_bound == pytest.approx(0.5)


def test_the_command_gives_a_tournaments_certificate(cli, here):
    (here / "a.csv").write_text("a,b,w,l\nant,bee,400,600\nant,cat,400,100\ncat,bee,140,60\n")
    summary = cli("solve a.csv --json").json
    assert summary["certificate"].keys() >= {"verdict", "settled", "regret_bound", "margin"}
    assert summary["certificate"]["support_frequency"] == dict.fromkeys(["ant", "bee", "cat"], 1)
    assert summary["certificate"]["settled"] and len(summary["cycles"]) == 1
    for row in summary["ranking"]:
        assert row["elo_low"] < row["elo"] < row["elo_high"]
    assert solved(("ant", "bee", 4, 6), ("ant", "cat", 4, 1), ("cat", "bee", 7, 3)).cycles.empty


def test_past_the_limit_counts_are_solved_without_intervals(monkeypatch):
    monkeypatch.setattr(run, "MAX_COUNTED", 1)
    solution = solved(("ant", "bee", 3, 0))
    assert solution.certificate is None and "no intervals" in solution.reading
