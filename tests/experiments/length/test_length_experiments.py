"""The four experiments, as users run them."""

import json
from pathlib import Path

import pandas as pd
import pytest

import unolab
from unolab import InputError, Strategy, StrategyError
from unolab.experiments.length.rows import formatted

SMALL = {
    "lengths": {"players": [2, 3], "hand_sizes": [3, 7], "rounds": 300},
    "shortest": {"players": [2, 3], "hand_sizes": [2, 3], "rounds": 20},
    "large-hands": {"players": [2], "hand_sizes": [100, 400], "rounds": 8},
    "endgame": {"players": [2, 3], "hand_sizes": [50, 200], "rounds": 8, "model_rounds": 1},
}
HOUSE_RULES = {"preset": "official", "stacking": True, "seven_zero": True, "deck": {"wild": 8}}


def run(kind, jobs=None, out=None, **keys):
    return unolab.run({"experiment": kind, **SMALL[kind], **keys}, jobs=jobs, out=out)


def near(row, key, expected):
    return abs(row[key] - expected) <= 4 * row[f"{key}_error"]


@pytest.mark.parametrize("kind", SMALL)
def test_a_folder_can_be_extended_and_read_back(kind, tmp_path):
    run(kind, out=tmp_path, players=[2], rounds=3)
    extended = run(kind, out=tmp_path, jobs=2)
    rows = json.loads((tmp_path / "summary.json").read_text())["rows"]
    assert rows == run(kind, jobs=1).summary["rows"] == unolab.load(tmp_path).summary["rows"]
    assert {"players", "hand_size", "mean_turns", "standard_error"} <= rows[0].keys()
    assert len(pd.read_csv(tmp_path / "results.csv")) == len(rows) == len(extended.rows)
    assert list((tmp_path / "figures").glob("*.svg"))


@pytest.mark.parametrize("kind", SMALL)
def test_rule_options_reach_the_table(kind):
    house, paper = (run(kind, rules=rules, players=[2]) for rules in (HOUSE_RULES, "paper"))
    assert house.rows[-1]["mean_turns"] != paper.rows[-1]["mean_turns"]
    assert house.sections()


@pytest.mark.parametrize("kind", SMALL)
def test_one_round_cut_short_is_still_reported(kind):
    result = run(kind, rounds=1, players=[2], rules={"max_turns": 1})
    assert all(row["rounds"] == 1 for row in result.summary["rows"])
    assert result.warnings()
    for section in result.sections():
        for chart in section.charts:
            chart.draw()


@pytest.mark.parametrize(
    ("kind", "keys", "message"),
    [
        ("lengths", {"hand_sizes": [60]}, "can deal at most 107"),
        ("lengths", {"hand_sizes": [20_000]}, "at most 10,000"),
        ("lengths", {"hand_sizes": list(range(1, 300))}, "limit of 500"),
        ("lengths", {"rules": {"hand_size": 5}}, "change that key instead"),
        ("shortest", {"rules": {"target_score": 500}}, "no meaning"),
        ("shortest", {"strategies": ["random"]}, "strategies"),
        ("endgame", {"rules": {"deck": {"wild_draw_four": 0}}}, "no endgame"),
        ("large-hands", {"hand_sizes": [10, 10**9]}, "hand_size"),
        ("large-hands", {"rules": {"deck": {"draw_two": 25}}}, r"without end.*\(2a,"),
        (
            "large-hands",
            {"rules": {"wild_draw_four": "free", "deck": {"wild_draw_four": 30}}},
            r"without end.*\(2a \+ 4b,",
        ),
    ],
)
def test_what_has_no_meaning_is_refused(kind, keys, message):
    with pytest.raises(InputError, match=message):
        run(kind, **keys)


def test_a_hand_size_may_be_given_as_a_rule():
    config = {"experiment": "lengths", "rules": {"hand_size": 5}, "rounds": 20}
    assert unolab.run(config, jobs=1).config.hand_sizes == [5]


def test_a_corner_that_cannot_be_dealt_is_left_out_with_a_warning():
    result = run("lengths", players=[2, 10], hand_sizes=[7, 15])
    assert [(row["players"], row["hand_size"]) for row in result.rows] == [(2, 7), (2, 15), (10, 7)]
    assert "10 hands of 15" in result.warnings()[0]


def test_lengths_are_those_of_a_match():
    result = run("lengths", players=[3], hand_sizes=[7], strategies=["gaur-4p"], rounds=500)
    [row], match = result.rows, unolab.match("gaur-4p", players=3, rounds=1500)
    assert row["mean_turns"] == pytest.approx(match.mean_turns.estimate)
    assert list(result.seats["win_rate"]) == pytest.approx(
        [r.estimate for r in match.seat_win_rates]
    )
    lengths = result.distribution["turns"].repeat(result.distribution["rounds"])
    assert (lengths.mean(), lengths.std()) == pytest.approx((row["mean_turns"], row["sd_turns"]))


@pytest.mark.parametrize("kind", ["lengths", "large-hands", "endgame"])
def test_a_strategy_has_one_name_throughout_the_folder(kind, tmp_path):
    strategies = ["gaur-2p", {"name": "gaur-4p", "label": "Four"}]
    result = run(kind, out=tmp_path, strategies=strategies, players=[3], rounds=2)
    summary = unolab.load(tmp_path).summary
    lists = [summary[key] for key in ("rows", "limits", "reduced_model") if key in summary]
    frames = map(pd.read_csv, tmp_path.glob("*.csv"))
    for rows in (*lists, *frames, result.table, result.overview()):
        assert set(pd.DataFrame(rows)["strategy"]) == {"gaur-2p", "Four"}
    assert "gaur-2p" in result.headline and "hold-" not in str(result.sections()[0].table)


def test_turns_per_extra_card_is_the_slope():
    small, large = run("lengths", players=[2]).rows
    gain = large["mean_turns"] - small["mean_turns"]
    assert large["turns_per_extra_card"] == pytest.approx(gain / 4)


def test_lengths_of_whole_games():
    result = run("lengths", players=[2], hand_sizes=[7], rules={"target_score": 500})
    assert result.rows[0]["mean_turns"] > 200
    assert "a game takes" in result.headline


def test_unsolved_deals_are_kept_with_their_bounds():
    rough, exact = (run("shortest", players=[3], node_limit=n) for n in (30, 10**7))
    assert rough.summary["unsolved"] == len(rough.summary["unsolved_deals"]) > 0
    assert exact.summary["unsolved"] == 0
    assert (rough.deals["lower"] <= exact.deals["lower"]).all()
    assert (rough.deals["upper"] >= exact.deals["upper"]).all()


def test_forced_play_is_never_shorter():
    free, forced = (run("shortest", forced_play=f).deals["lower"] for f in (False, True))
    assert (forced >= free).all()
    assert (forced > free).any()


@pytest.mark.parametrize(
    ("deck", "limit"), [({"wild_draw_four": 8}, 9 / 8), ({"draw_two": 4, "wild": 8}, 59 / 44)]
)
def test_other_decks_meet_the_counting_law(deck, limit):
    result = run("large-hands", hand_sizes=[8000, 32_000], rounds=64, rules={"deck": deck})
    [row] = result.limits
    assert row["predicted"] == pytest.approx(limit)
    assert near(row, "limit", limit)
    assert not near(row, "limit", 53 / 46)


def test_the_hoard_forms_and_the_endgame_spends_it():
    [row] = run("large-hands", hand_sizes=[100_000], rounds=16).rows
    assert row["hoard"] == pytest.approx(1 / 23, abs=4 * row["hoard_error"])
    assert row["endgame"] == pytest.approx(1 / 23, abs=4 * row["endgame_error"])
    assert row["main_phase"] + row["endgame"] / 2 == pytest.approx(row["turns_per_card"])


def test_even_endgames_alternate():
    for row in run("endgame", players=[2, 4, 10], hand_sizes=[100]).rows:
        assert row["mean_turns"] == 99 * row["players"] / 2 + 1
        assert (row["pattern"], row["alternating_share"]) == ("DC" * (row["players"] // 2), 1)


def test_an_odd_endgame_follows_its_reduced_model():
    result = run("endgame", players=[5], hand_sizes=[50_000], rounds=16, model_rounds=12)
    [row], [model] = result.rows, result.reduced_model
    error = (row["turns_per_hoard_card_error"] ** 2 + model["real_hands_error"] ** 2) ** 0.5
    assert row["pattern"] == "DCDCC"
    assert abs(row["turns_per_hoard_card"] - model["real_hands"]) < 4 * error
    assert model["deck_proportions"] < model["real_hands"] - 4 * error


class Fragile(Strategy):
    """Fails once a round is well under way."""

    def score_card(self, view, card):
        return 0.0

    def score_color(self, view, color):
        if view.turn > 500:
            raise ValueError("too late")
        return 0.0


@pytest.mark.parametrize("kind", ["large-hands", "endgame"])
def test_a_strategys_failure_is_explained(kind):
    with pytest.raises(StrategyError, match="too late"):
        run(kind, players=[2], hand_sizes=[1000], strategies=[Fragile])


def test_the_command_line(cli):
    ran = cli("run lengths --rounds 100 --set players=3 --set hand_sizes=[2,4] --json")
    assert [row["hand_size"] for row in ran.json["rows"]] == [2, 4]
    assert Path("results/lengths/distribution.csv").exists()


def test_a_table_shows_no_infinity():
    assert formatted({"rate": float("inf")}, "rate", ".1f") == "-"
    assert formatted({"rate": 2, "rate_error": float("inf")}, "rate", ".1f") == "2.0"
