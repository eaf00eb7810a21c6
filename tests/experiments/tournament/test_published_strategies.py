"""Against Gaur, *How long is a game of Uno?* (arXiv:2610.14076)."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import unolab

GAUR_2P, GAUR_4P = "hold-first-best-attack-drift", "hold-neutral-best-attack-steer"
PUBLISHED = Path(__file__).parent / "published" / "two_player_matrix.csv"


@pytest.mark.slow
def test_the_paper_config_gives_the_published_results():
    paper = unolab.run("paper")
    assert paper.equilibrium == {GAUR_2P: 1} and paper.exploitability == 0
    assert paper.certificate.verdict == "settled"
    assert paper.certificate.nearest_rival == "hold-first-best-calm-drift"
    assert paper.rounds_played == 92_160_000

    gaps = (paper.payoffs - pd.read_csv(PUBLISHED, index_col=0)).to_numpy()
    assert np.sqrt(np.mean(gaps**2)) < 0.003 and np.abs(gaps).max() < 0.011

    effects = paper.effects.set_index(["parameter", "value"])["win_rate"]
    assert effects.groupby("parameter").agg(np.ptp).idxmax() == "best_color"
    # The published figures are rounded to a percent, and three of our errors are 0.003.
    assert list(effects["best_color"]) == pytest.approx([0.51, 0.58], abs=0.005 + 0.003)


def test_200_rounds_a_pair_settle_nothing():
    result = unolab.run("paper", rounds=200)
    assert "not settled: it needs about" in result.headline and result.certificate.regret_bound > 0


def test_the_published_matrix_has_the_published_equilibrium():
    assert unolab.solve(PUBLISHED).equilibrium == {GAUR_2P: 1}


def test_the_equilibrium_claim_fails_under_other_rules():
    assert not unolab.reproduce(settings={"rounds": 2000, "rules.hand_size": 1}).agrees


def test_the_four_player_claim_at_a_smaller_size():
    result = unolab.reproduce("four-player", settings={"rounds": 4000})
    assert result.agrees and len(result.table) == 4


def test_four_player_win_rates():
    result = unolab.run("four-player", rounds=100_000, strategies=["gaur-4p", "gaur-2p"])
    assert result.stable_fields == ["gaur-4p"] and result.settled
    assert result.best_response_path[-1] == "gaur-4p"
    for deviant, field, expected in (("gaur-2p", "gaur-4p", 0.238), ("gaur-4p", "random", 0.324)):
        rate = result.win_rate(deviant, field)
        assert rate.estimate == pytest.approx(expected, abs=3 * rate.standard_error + 0.0005)
