"""Tournaments that are played until settled. `analysis/` tests the certificate's truth."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import unolab
from support.folders import contents, interrupted
from unolab import Rules
from unolab.engine.drivers.single import play_tables
from unolab.experiments.analysis.settling import SURVEY
from unolab.experiments.framework.storage.ledger import ByBlock, Tally
from unolab.extending import Runner
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.lineup import Lineup

GAUR_2P, GAUR_4P = "hold-first-best-attack-drift", "hold-neutral-best-attack-steer"
RANDOM, NEAR_TWIN = "loose-neutral-random-calm-drift", "hold-first-best-calm-drift"
THREE = [GAUR_2P, GAUR_4P, RANDOM]
CONFIG = {"strategies": THREE, "until_settled": True, "tolerance": 0.01}
each_size = pytest.mark.parametrize("players", [2, 4])


def settle(strategies=THREE, **config):
    return unolab.run(CONFIG | {"strategies": strategies} | config, jobs=1)


def numbers(result):
    return result.summary | {"simulation_seconds": 0}, result.payoffs.to_dict()


@pytest.fixture(scope="module")
def results():
    return {players: settle(players=players, tolerance=0.002) for players in (2, 4)}


@pytest.fixture(scope="module", autouse=True)
def few_resamples():
    """They take most of a summary's time, and no verdict here rests on them."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("unolab.experiments.analysis.sample.RESAMPLES", 10)
        yield


@pytest.fixture
def new_deals(monkeypatch):
    """How many deals are added to any stage."""
    added, tally = [], Runner.tally

    def counting(runner, key, *arguments):
        counts = runner.ledger.tallies.setdefault(key, Tally())
        before = counts.deals.sum()
        try:
            return tally(runner, key, *arguments)
        finally:
            added.append((counts.deals.sum() - before) * key.startswith("stage"))

    monkeypatch.setattr(Runner, "tally", counting)
    return added


def test_the_48_settle_on_the_published_equilibrium():
    result = unolab.run("paper-settled", jobs=1)
    assert result.equilibrium == {GAUR_2P: 1.0} and result.settled
    assert result.regret_bound <= 0.0005
    assert result.rounds_played < 48**2 * 40_000 / 50


def test_fields_are_certified_shown_unstable_or_left_open(results):
    summary = results[4].summary
    assert summary["settled"] and summary["stable_fields"] == [GAUR_4P]
    assert summary["regret_bound"] <= summary["tolerance"] == 0.002
    assert RANDOM in summary["unstable_fields"]
    assert sorted(summary["unstable_fields"] + summary["open_fields"]) == sorted([GAUR_2P, RANDOM])
    assert "Shown unstable: " in summary["headline"] and "Left open: " in summary["headline"]


@pytest.mark.parametrize(
    ("players", "rules"),
    [(2, {}), (3, {"max_turns": 40}), (2, {"max_turns": 30}), (2, {"target_score": 60})],
)
def test_the_counts_are_those_of_single_tables_on_deals_that_never_repeat(players, rules):
    result = settle(players=players, rules=rules, tolerance=0.004, rounds=1400 * players)
    catalog, first = Catalog(), SURVEY
    lineup = Lineup({name: catalog[catalog.name(name)] for name in THREE})
    evidence, ledger = result._counts.evidence, result.ledger
    assert len(evidence.stages) > 1
    for number, stage in enumerate(evidence.stages, 1):
        tally = ledger[f"stage {number}"]
        deals, first = range(first, first + tally.deals.sum()), first + stage.deals
        points = np.zeros((len(deals), len(stage.rivals), len(stage.columns)))
        for row, column, lone in np.ndindex(*points.shape[1:], players):
            seating = [stage.columns[column]] * players
            seating[lone] = stage.rivals[row]
            won = play_tables(Rules(**rules), 1, deals, lineup.deciders, [seating])["winner"][:, 0]
            points[:, row, column] += players * (won == lone) + (won < 0)
        gains = points - players
        gains = gains @ np.array(stage.weights)[:, None] if stage.weights else gains
        np.testing.assert_array_equal(tally["points"][5], points[5::64].sum(axis=0))
        np.testing.assert_array_equal(tally["squares"].sum(axis=0), (gains**2).sum(axis=0))
    assert bool(result.warnings()) == bool(result.unfinished) == ("max_turns" in rules)
    assert result.cell_rounds.to_numpy().max() <= 1400 * players


@pytest.mark.parametrize("deals", [range(0), range(7, 9), range(70, 300), range(5, 900, 64)])
def test_counts_by_block_equal_those_added_deal_by_deal(deals):
    rows = np.random.default_rng(1).integers(9, size=(len(deals), 3))
    at_once, singly = Tally(), Tally(counts={"x": np.zeros((64, 3), int)})
    at_once.add(deals, ByBlock.of(deals, {"x": rows}))
    for deal, row in zip(deals, rows, strict=True):
        singly.add(range(deal, deal + 1), {"x": row})
    np.testing.assert_array_equal(at_once["x"], singly["x"])
    np.testing.assert_array_equal(at_once.deals, singly.deals)


@each_size
def test_each_cell_has_the_interval_of_its_own_size(results, players):
    result = results[players]
    best = result.ranking["strategy"].iloc[0]
    truth = unolab.run({"strategies": THREE, "players": players, "rounds": 40_000}, jobs=1)
    for row, column in ((RANDOM, GAUR_2P), (best, RANDOM), (GAUR_2P, GAUR_4P), (GAUR_4P, RANDOM)):
        ours, long = result.win_rate(row, column), truth.win_rate(row, column)
        assert ours.estimate == pytest.approx(result.payoffs.loc[row, column])
        assert abs(ours.estimate - long.estimate) < 4 * np.hypot(
            *(each.standard_error for each in (ours, long))
        )
        scale = (result.cell_rounds.loc[row, column] / 40_000) ** 0.5
        assert ours.standard_error * scale == pytest.approx(long.standard_error, rel=0.4)
    assert result.cell_rounds.to_numpy().max() > 10 * SURVEY * players


def test_the_answers_own_table_is_like_a_match_of_its_copies(results):
    own, match = results[4].own_table, unolab.match(GAUR_4P, players=4, rounds=40_000, jobs=1)
    assert (own.strategy, own.rounds) == (GAUR_4P, 20 / 0.002)
    assert (
        abs(own.mean_turns.estimate - match.mean_turns.estimate)
        < 4 * 2**0.5 * own.mean_turns.standard_error
    )
    for ours, theirs in zip(own.seat_win_rates, match.seat_win_rates, strict=True):
        assert abs(ours.estimate - theirs.estimate) < 4 * 2**0.5 * ours.standard_error


def test_a_difference_uses_the_deals_that_both_cells_share():
    result = settle([GAUR_2P, NEAR_TWIN], tolerance=0.001)
    survey = unolab.run({"strategies": [GAUR_2P, NEAR_TWIN], "rounds": 2 * SURVEY}, jobs=1)
    ours, theirs = (each.difference(GAUR_2P, NEAR_TWIN, "random") for each in (result, survey))
    assert ours.to_json() == pytest.approx(theirs.to_json())


def test_jobs_interruptions_and_a_smaller_tolerance_change_nothing(
    here, no_report, results, new_deals
):
    config = CONFIG | {"players": 4}
    unolab.run(config, out="out", jobs=2)
    for label in ("Stage", "Measuring"):
        interrupted(config, "out", label, steps=2, tolerance=0.002)
    extended = unolab.run(config, out="out", tolerance=0.002, jobs=2)
    assert numbers(extended) == numbers(results[4]) == numbers(unolab.load("out"))
    assert sum(new_deals) == extended.stages["rounds"].sum() / 4  # none was played twice


@pytest.mark.parametrize(("players", "caps"), [(2, (2, 2500)), (4, (3001,))])
def test_a_cap_ends_it_and_a_larger_one_goes_on(here, no_report, results, players, caps):
    config = CONFIG | {"players": players, "tolerance": 0.002}
    for cap in caps:
        capped = unolab.run(config, rounds=cap, out="out", jobs=1)
        assert not capped.settled and capped.regret_bound > 0.002
        assert "not settled: the cap" in capped.headline and "--until" not in capped.headline
        assert ("in doubt" in capped.headline) == (cap > 2) and not capped.summary.get(
            "stable_fields"
        )
        assert capped.cell_rounds.to_numpy().max() < cap + players
    assert numbers(unolab.run(config, out="out", jobs=1)) == numbers(results[players])


@each_size
def test_a_strategy_that_is_added_must_be_cleared_too(here, no_report, players):
    config, loose = CONFIG | {"players": players}, "loose-neutral-best-calm-drift"
    weak = unolab.run(config, strategies=[RANDOM, loose], out="out", jobs=1)
    grown = unolab.run(config, strategies=[GAUR_4P, loose, RANDOM], out="out", jobs=1)
    assert weak.settled and grown.settled and grown.ranking["strategy"].iloc[0] == GAUR_4P
    pd.testing.assert_frame_equal(grown.stages[: len(weak.stages)], weak.stages)


def test_stored_stages_are_verified(here, no_report):
    unolab.run(CONFIG, out="out")
    with np.load("out/store.npz") as stored:
        arrays = dict(stored)
    tallies = json.loads(arrays["manifest"].tobytes())["ledger"]["tallies"]
    arrays[tallies["stage 1"]["counts"]["squares"]] += 1
    np.savez("out/store.npz", **arrays)
    with pytest.raises(unolab.InputError, match=r"has changed\. Use --overwrite"):
        unolab.run(CONFIG, strategies=[*THREE, NEAR_TWIN], out="out")


@each_size
def test_twins_tie_exactly(players):
    result = settle([GAUR_2P, "keeper", RANDOM], players=players)
    assert result.settled and "keeper tied with it exactly" in result.headline
    if players == 2:
        assert result.equilibrium == {GAUR_2P: 0.5, "keeper": 0.5}
        assert not result.summary["equilibrium_is_unique"]
    else:
        assert (result.stable_fields, result.open_fields) == ([GAUR_2P], ["keeper"])


@pytest.mark.parametrize("players", [2, 3])
def test_a_real_cycle_is_mixed_or_has_no_stable_field(players):
    corners = {"name": "bluffer", "grid": {"bluff": [0, 1], "challenge": [0, 1]}}
    rules = {"preset": "official", "hand_size": 3, "deck": {"wild_draw_four": 16}}
    result = settle([corners], rules=rules, players=players, tolerance=0.004)
    assert result.settled
    if players == 2:
        assert len(result.equilibrium) > 2 and result.regret_bound <= 0.004
    else:
        assert result.unstable_fields == list(result.fields["field"]) and not result.stable_fields
        assert "no field is stable" in result.headline and result.summary["regret_bound"] is None
    assert result.sections() and result.overview()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("players", [2, 10])
@pytest.mark.parametrize(("strategies", "rounds"), [([GAUR_2P], 100), (THREE, 1)])
def test_the_smallest_runs_are_reported(players, strategies, rounds):
    tiny = settle(strategies, players=players, rounds=rounds)
    assert tiny.settled is (len(strategies) == 1)
    json.dumps(tiny.summary, allow_nan=False)
    assert tiny.overview() and tiny.sections()


def test_a_stage_does_not_begin_with_chunks_of_one_deal():
    reached = []
    unolab.run(CONFIG, jobs=1, progress=lambda label, done, _: reached.append((label, done)))
    assert min(done for label, done in reached if label.startswith("Stage")) > 1


def test_the_folder_shows_where_the_rounds_went(cli):
    Path("few.yaml").write_text("strategies: [gaur-2p, gaur-4p]")
    summary = cli("run few.yaml --until-settled --tolerance 1e-2 --json --out out").json
    assert summary["settled"] and summary["certificate"]["regret_bound"] == summary["regret_bound"]
    rounds = pd.read_csv("out/rounds.csv", index_col=0)
    ranking = pd.read_csv("out/results.csv", index_col="strategy")
    rival = rounds.loc["gaur-4p"]
    assert ranking["rounds"]["gaur-4p"] == rival["gaur-2p"] > rival["gaur-4p"]
    page = Path("out/report.html").read_text()
    assert "Where the rounds went" in page and "few rounds" in page
    assert Path("out/figures/rounds.png").exists()


def test_progress_counts_the_rivals_in_doubt():
    labels = set()
    names = ["gaur-2p", "gaur-4p", "random"]
    unolab.run(CONFIG, strategies=names, jobs=1, progress=lambda label, *_: labels.add(label))
    assert "Stage 1: 2 rivals in doubt" in labels


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--tolerance 0.01", "tolerance: it applies only with until_settled"),
        ("--until-settled --tolerance 0", "must be above 0"),
        ("--until-settled --tolerance 5", "must be below 0.5"),
        ("--until-settled --tolerance nan", "expected a number"),
        ("--set until_settled=maybe", "true or false"),
        ("--until-settled --tolerance 0.1", "it has a tolerance of 0.01, less than 0.1"),
        ("--until-settled --tolerance 0.01 --rounds 9000", "more than 9,000"),
        ("", "it was played with until_settled"),
    ],
)
def test_bad_input_gets_one_message_and_loses_nothing(cli, no_report, flags, message):
    Path("one.yaml").write_text("strategies: random")
    unolab.run("one.yaml", until_settled=True, tolerance=0.01, out="out", jobs=1)
    before, ran = contents("out"), cli(f"run one.yaml --out out {flags}")
    assert (ran.status, ran.err.count("\n")) == (2, 1) and message in ran.err
    assert contents("out") == before


def test_an_ordinary_run_that_is_unsettled_names_the_flag():
    sweep = unolab.run({"strategies": THREE, "rounds": 20, "sweep": {"players": [2, 3]}}, jobs=1)
    for each in [sweep, *sweep.runs.values()]:
        assert any("--until-settled" in part.text for part in each.sections() if part.brief)
        assert "not settled" in each.headline and "--" not in each.headline
    assert "until_settled" not in sweep.runs["players=2"].config.stored()


def test_a_sweep_settles_each_run():
    sweep = settle(sweep={"players": [2, 3]})
    assert sweep.table["settled"].all() and (sweep.table["regret_bound"] <= 0.01).all()
    assert numbers(sweep.runs["players=3"])[1] == numbers(settle(players=3))[1]
    assert "--until-settled" not in sweep.sections()[0].text
