import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import unolab
from unolab.experiments.match.sequential import ALPHA, confidence_sequence, verdict


class Partial(unolab.Strategy):
    favorite: unolab.Color = unolab.Color.RED

    def score_card(self, view, card):
        return card.color == self.favorite


def test_results_do_not_depend_on_the_number_of_jobs():
    first, second = (
        unolab.match("gaur-2p", "gaur-4p", "random", rounds=30_000, jobs=jobs).summary
        for jobs in (1, 3)
    )
    assert first | {"simulation_seconds": 0} == second | {"simulation_seconds": 0}


def test_a_match_equals_its_cell_of_a_tournament():
    match = unolab.match("gaur-2p", "random", players=4, rounds=3001)
    tournament = unolab.run({"strategies": ["gaur-2p"], "players": 4, "rounds": 3001})
    assert match.rounds == 3004
    assert match.win_rates[0].estimate == tournament.win_rate("gaur-2p", "random").estimate
    assert sum(rate.estimate for rate in match.win_rates) == pytest.approx(1)


def test_records_add_up_to_the_result_and_replay_alike(cli):
    summary = cli("match gaur-2p gaur-4p random --rounds 9000 --records r.csv --json").json
    records = pd.read_csv("r.csv")
    shares = records.winner.value_counts(normalize=True)[summary["strategies"]]
    assert list(shares) == [rate["estimate"] for rate in summary["win_rates"]]
    assert records.turns.mean() == summary["mean_turns"]
    row = records.iloc[7001]
    replay = unolab.replay(row.seat_0, row.seat_1, row.seat_2, deal=int(row.deal))
    assert (replay.winner, replay.turns) == (row.winner_seat, row.turns)
    assert "exists already" in cli("match gaur-2p random --records r.csv").err


def test_unfinished_rounds_are_shared_and_warned_of(cli):
    ran = cli("match gaur-2p random --rounds 100 --set rules.max_turns=3 --json")
    assert ran.json["unfinished"] == 100
    assert [rate["estimate"] for rate in ran.json["win_rates"]] == [0.5, 0.5]
    assert "100 of 100 rounds reached max_turns" in ran.err


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("gaur-2p", "hold-first-best-calm-drift", "better"),
        ("random", "gaur-2p", "worse"),
        ("gaur-2p", "gaur-2p", "equal"),
    ],
)
def test_until_decided(first, second, expected):
    results = [
        unolab.match(first, second, until_decided=True, margin=0.001, jobs=n) for n in (1, 2)
    ]
    assert results[0].verdict == expected
    assert results[0].rounds == results[1].rounds < 2_000_000


def test_until_decided_gives_up_at_its_rounds():
    result = unolab.match(
        "gaur-2p", "gaur-4p:steer=0:actions=1:attack_at=3", until_decided=True, rounds=300
    )
    assert (result.verdict, result.rounds) == ("undecided", 300)


@pytest.mark.slow
def test_equally_strong_strategies_seldom_get_a_winner():
    seeds, rivals = 30, (Partial(), Partial(unolab.Color.BLUE))
    verdicts = [
        unolab.match(*rivals, until_decided=True, margin=0.03, seed=seed, jobs=1).verdict
        for seed in range(seeds)
    ]
    assert seeds - verdicts.count("equal") <= binom.ppf(0.999, seeds, ALPHA)


@pytest.mark.slow
def test_the_sequence_holds_under_constant_looking():
    luck, runs, alarms = np.random.default_rng(1), 60, 0
    for _ in range(runs):
        seen = luck.multinomial(40, [0.2, 0, 0.6, 0, 0.2], size=50).cumsum(axis=0)
        alarms += any(verdict(confidence_sequence(n), 0.5, 0) != "undecided" for n in seen)
    assert alarms <= binom.ppf(0.999, runs, ALPHA)


@pytest.mark.parametrize("start", [None, {"hands": ["wild, +4", ""]}])
@pytest.mark.parametrize("rotate", [True, False])
def test_a_match_from_a_start_says_that_the_hands_rotate(start, rotate):
    result = unolab.match("gaur-2p", "random", rounds=20, start=start, rotate=rotate)
    assert ("The hands rotate" in result.headline) == bool(start and rotate)
