"""`solve` on a result folder agrees with the run that wrote it."""

import pytest

import unolab

pytestmark = pytest.mark.usefixtures("here", "no_report")

STRATEGIES = [{"name": "gaur-2p", "label": "Champion"}, "gaur-4p", "random"]


@pytest.mark.parametrize(
    "keys",
    [
        {"rounds": 200},
        {"rounds": 200, "tables": "all"},
        {"until_settled": True, "tolerance": 0.02},
        {"rounds": 200, "players": 4, "rules": {"teams": True}},
    ],
    ids=str,
)
def test_a_tournament_is_solved_as_its_run_solved_it(keys):
    run = unolab.run({"strategies": STRATEGIES, **keys}, out="run", jobs=1)
    for path in "run", "run/payoffs.csv":
        solution = unolab.solve(path)
        assert solution.strategies == ["Champion", "gaur-4p", "random"]
        assert solution.headline == run.headline and solution.certificate == run.certificate
        for key in "equilibrium", "ranking", "certificate", "dominated", "cycles":
            assert solution.summary[key] == run.summary[key]


def test_win_rates_without_counts_claim_no_bound(cli, here):
    unolab.run({"strategies": STRATEGIES, "rounds": 200}, out="run", jobs=1)
    assert "not settled" in cli("solve run").out
    (here / "run/payoffs.csv").write_text(",ant,bee\nant,,0.4\nbee,0.6,\n")
    summary = cli("solve run/payoffs.csv --json").json
    assert summary["equilibrium"] == {"bee": 1} and "certificate" not in summary
    assert "as exact" in summary["headline"] and "%" not in summary["headline"]


@pytest.mark.parametrize(
    ("rival", "keys", "settled"),
    [
        ("random", {"rounds": 2000}, True),
        ("gaur-4p", {"rounds": 200}, False),
        ("random", {"until_decided": True}, True),
        # An ordinary interval would leave out one half here, but the run allows for its looks.
        ("random", {"until_decided": True, "rounds": 100}, False),
        ("random", {"rounds": 4000, "players": 4, "rules": {"teams": True}}, True),
    ],
)
def test_a_match_keeps_its_own_interval(rival, keys, settled):
    config = {"experiment": "match", "strategies": [STRATEGIES[0], rival], **keys}
    rate = unolab.run(config, out="run", jobs=1).win_rates[0]
    solution = unolab.solve("run")
    pair = solution.pairs.iloc[0]
    assert (pair["strategy"], pair["opponent"]) == ("Champion", rival)
    assert list(pair[-3:]) == pytest.approx([rate.estimate, rate.low, rate.high])
    assert solution.certificate.settled == settled == (rate.low > 0.5)
    assert ("gaur-2p" in solution.equilibrium) == (rate.estimate >= 0.5)


@pytest.mark.slow
def test_a_psro_run_gives_its_last_equilibrium():
    config = {"experiment": "psro", "strategies": STRATEGIES, "strategy": "heuristic", "steps": 1}
    sizes = {"generations": 1, "rounds": 20, "test_rounds": 20, "payoff_rounds": 200}
    run = unolab.run(config | sizes, out="run", jobs=1)
    solution = unolab.solve("run")
    assert solution.equilibrium == pytest.approx(dict(run.equilibria[-1]))
    assert len(solution.strategies) == 4 and set(solution.pairs["games"]) == {200}


@pytest.mark.parametrize(
    "keys",
    [
        {"players": 3},
        {"experiment": "match", "players": 3},
        {"experiment": "match", "rotate": False},
        {"sweep": {"rules.hand_size": [3, 4]}},
    ],
    ids=str,
)
def test_no_flag_solves_a_folder_that_holds_no_game_of_two_sides(keys):
    unolab.run({"strategies": ["gaur-2p", "random"], "rounds": 60, **keys}, out="run", jobs=1)
    for path in "run", "run/payoffs.csv":
        with pytest.raises(unolab.InputError, match="two sides"):
            unolab.solve(path, values="fractions", average=True)
