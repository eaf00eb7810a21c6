import json

import numpy as np
import pandas as pd
import pytest

import unolab
from support.samples import allowance

THREE = ["gaur-2p", "gaur-4p", "hold-first-best-calm-drift"]
KINDS = [
    {},
    {"until_settled": True},
    {"players": 3},
    {"players": 3, "tables": "all"},
    {"players": 3, "until_settled": True},
]


def tournament(strategies, **config):
    return unolab.run({"strategies": strategies, "rounds": 2000} | config, jobs=1)


@pytest.fixture(scope="module")
def result():
    return tournament(THREE)


@pytest.mark.slow
def test_intervals_hold_the_long_run_value_in_95_of_100_seeds():
    def intervals(**config):
        run = tournament(THREE[:2], **config)
        return run.win_rate("gaur-2p", "random"), run.difference(*THREE[:2], against="random")

    truths = [each.estimate for each in intervals(rounds=200_000, seed=0)]
    runs = [intervals(rounds=500, seed=seed) for seed in range(1, 201)]
    for truth, column in zip(truths, zip(*runs, strict=True), strict=True):
        held = np.mean([each.low <= truth <= each.high for each in column])
        assert held == pytest.approx(0.95, abs=allowance(200))


def test_an_unlisted_baseline_stays_out_of_the_equilibrium():
    weak = tournament(["random"], baseline="gaur-2p")
    assert list(weak.equilibrium) == weak.strategies == list(weak.payoffs)
    assert len(weak.strategies) == 1 and weak.win_rate_vs_baseline.high < 0.45


def test_a_win_rate_is_that_of_a_match_on_the_same_deals(result):
    match = unolab.match("gaur-4p", "random", rounds=2000, jobs=1)
    assert result.win_rate("gaur-4p", "random").to_json() == pytest.approx(
        match.win_rates[0].to_json()
    )


def test_shared_deals_sharpen_a_difference(result):
    gap = result.difference("gaur-2p", THREE[2], against="random")
    first, second = (result.win_rate(name, "random") for name in ("gaur-2p", THREE[2]))
    assert gap.estimate == pytest.approx(first.estimate - second.estimate)
    assert gap.standard_error < first.standard_error / 2


def test_opponents_can_be_listed_or_weighted(result):
    alone = [result.win_rate("gaur-2p", name).estimate for name in ("random", "gaur-4p")]
    assert result.win_rate("gaur-2p", ["random", "gaur-4p"]).estimate == pytest.approx(
        sum(alone) / 2
    )
    weighted = result.win_rate("gaur-2p", {"random": 3, "gaur-4p": 1})
    assert weighted.estimate == pytest.approx(np.dot(alone, [0.75, 0.25]))
    with pytest.raises(unolab.InputError, match="Did you mean gaur-2p"):
        result.win_rate("gaur-2q")
    with pytest.raises(unolab.InputError, match="at least one opponent"):
        result.win_rate("gaur-2p", [])
    assert result.win_rate("gaur-2p", {"random": "3", "gaur-4p": np.int8(1)}) == weighted
    with pytest.raises(unolab.InputError, match="expected a number"):
        result.win_rate("gaur-2p", {"random": None})


@pytest.mark.filterwarnings("ignore:`against` does not seat")
@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_a_repeat_counts_and_a_strategy_does_not_meet_itself_by_default(kind):
    result = tournament(THREE, rounds=1200, **kind)
    first, second, third = THREE
    repeated = result.win_rate(first, [second, third, "Hold-First-Best-Calm-Drift", third])
    expected = result.payoffs.loc[first, [second, third]] @ [0.25, 0.75]
    assert repeated.estimate == pytest.approx(expected)
    opponents = iter([third, "random", "random"])
    weighted = result.difference(first, second, {third: 1, "random": 2})
    assert result.difference(first, second, opponents) == weighted

    means = result.ranking.set_index("strategy")["mean_win_rate"]
    for name in THREE:
        others = result.payoffs.loc[name].drop(name)
        assert result.win_rate(name).estimate == pytest.approx(means[name])
        assert means[name] == pytest.approx(others.mean())
    if "until_settled" not in kind:  # There, a difference rests on fewer deals than a mean.
        lead = result.difference(first, second)
        assert lead.estimate == pytest.approx(means[first] - means[second])


def test_a_strategy_that_is_alone_meets_itself():
    alone = tournament(["gaur-2p"], rounds=100)
    assert alone.win_rate("gaur-2p") == unolab.Interval.exact(0.5)
    assert alone.win_rate("random") == alone.win_rate("random", "gaur-2p")


def test_only_a_run_until_settled_has_its_attributes(result):
    assert not hasattr(result, "rivals")


def test_strategies_that_play_alike_share_the_weight():
    # Nobody holds fewer than one card, so neither of these ever attacks.
    twins = tournament(["gaur-2p:attack_at=-1", "gaur-2p:attack_at=-2", "random"], rounds=8000)
    assert list(twins.equilibrium.values()) == pytest.approx([0.5, 0.5])
    assert "most even weights" in twins.headline and twins.certificate.settled


def test_a_folder_loads_and_its_matrix_solves_alike(tmp_path):
    played = unolab.run({"strategies": THREE, "rounds": 2000}, out=tmp_path, jobs=1)
    loaded = unolab.load(tmp_path)
    assert loaded.summary == played.summary == json.loads((tmp_path / "summary.json").read_text())
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "results.csv"), loaded.table)
    assert unolab.solve(tmp_path / "payoffs.csv").equilibrium == pytest.approx(played.equilibrium)
    assert played.headline in loaded._repr_html_()


def test_a_sweep_follows_the_published_champion(result):
    (row,) = result.overview()
    assert row["win_rate_vs_baseline"] == result.win_rate_vs_baseline
    assert row["gaur_2p_win_rate_vs_equilibrium"].estimate <= 0.5 + 1e-9
    (alone,) = tournament(["random"]).overview()
    assert "gaur_2p_win_rate_vs_equilibrium" not in alone


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("players", [2, 3, 10])
@pytest.mark.parametrize(("strategies", "rounds"), [(["random"], 1), (THREE, 1), (THREE, 25)])
def test_the_smallest_runs_are_reported_without_false_certainty(players, strategies, rounds):
    tiny = tournament(strategies, players=players, rounds=rounds)
    assert ("not settled" in tiny.headline) is (len(strategies) > 1)
    json.dumps(tiny.summary, allow_nan=False)
    assert tiny.overview() and tiny.sections() and tiny.plot().axes
