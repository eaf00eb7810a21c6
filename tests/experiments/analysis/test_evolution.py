"""Populations: replicator dynamics, fixation chances, stationary shares, and parameter means."""

from decimal import Decimal
from itertools import permutations
from pathlib import Path

import nashpy
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.special import expit

import unolab
from support.legibility import faults_of, words_of
from support.samples import allowance, ladder, sampled
from unolab.experiments.analysis import ratings
from unolab.experiments.analysis.effects import parameter_means
from unolab.experiments.tools.solve.run import Solution

STORED = Path(__file__).parents[1] / "framework/stored/format-2"
CYCLE = np.array([[0.5, 0.3, 0.8], [0.7, 0.5, 0.4], [0.2, 0.6, 0.5]])
BLUFFERS = {"name": "bluffer", "grid": {"bluff": [0, 1], "challenge": [0, 1]}}


def game_of(rates, names="abcdefgh"):
    names = list(names)[: len(rates)]
    return unolab.solve(pd.DataFrame(rates, names, names))


def random_rates(size, seed=0):
    noise = np.random.default_rng(seed).uniform(-0.2, 0.2, (size, size))
    return 0.5 + noise - noise.T


@pytest.fixture(scope="module")
def played():
    strategies = ["gaur-2p", {"name": "gaur-4p", "label": "Four"}, "heuristic:steer=3"]
    return unolab.run({"strategies": strategies, "rounds": 2000}, jobs=1)


@pytest.mark.parametrize(("size", "selection"), [(2, 3), (6, 2), (12, 1)])
def test_fixation_agrees_with_a_direct_simulation(size, selection):
    """Each player has a strategy, and is paid its mean win rate against all the others."""
    random, runs = np.random.default_rng(1), 10_000
    chances = game_of(CYCLE).fixation(size, selection).to_numpy()
    for mutant, resident in (0, 2), (0, 1):
        players, taken_over = np.tile([mutant] + [resident] * (size - 1), (runs, 1)), 0
        while len(players):
            each, learner = np.arange(len(players)), random.integers(size, size=len(players))
            model = (learner + random.integers(1, size, len(players))) % size
            own, other = (
                (CYCLE[players[each, who, None], players].sum(axis=1) - 0.5) / (size - 1)
                for who in (learner, model)
            )
            copies = random.random(len(players)) < expit(selection * (other - own))
            players[each[copies], learner[copies]] = players[each, model][copies]
            mutants = (players == mutant).sum(axis=1)
            taken_over += (mutants == size).sum()
            players = players[(mutants > 0) & (mutants < size)]
        expected = chances[mutant, resident]
        assert taken_over / runs == pytest.approx(expected, abs=allowance(runs, expected))


@pytest.mark.parametrize(("size", "selection"), [(100, 1), (50, 40), (10**6, 1e-4), (10**6, 1)])
def test_fixation_is_the_textbook_sum(size, selection):
    chances, mutants = game_of(CYCLE).fixation(size, selection).to_numpy(), np.arange(1, size)
    for row, column in (0, 1), (1, 0):
        own = ((mutants - 1) / 2 + (size - mutants) * CYCLE[row, column]) / (size - 1)
        other = (mutants * CYCLE[column, row] + (size - mutants - 1) / 2) / (size - 1)
        logs = np.cumsum(selection * (other - own))
        expected = np.exp(-np.logaddexp.reduce(logs, initial=0))
        assert chances[row, column] == pytest.approx(expected, rel=1e-7, abs=0)


@pytest.mark.parametrize("size", [2, 49, 10**6])
def test_without_selection_all_are_equals(size):
    game = game_of(CYCLE)
    assert (game.fixation(size, 0).to_numpy() == 1 / size).all()
    assert game.stationary(size, 0) == pytest.approx(dict.fromkeys("abc", 1 / 3))


@pytest.mark.parametrize("size", [2, 10**6, 10**12])
def test_under_strong_selection_the_better_always_takes_over(size):
    chances = game_of(CYCLE).fixation(size, 1e12).to_numpy()
    assert chances.max() <= 1
    assert chances == pytest.approx((CYCLE > 0.5) + np.eye(3) / size, rel=1e-15, abs=0)


@pytest.mark.parametrize("order", list(permutations(range(4)))[::5])
def test_a_cycle_shares_the_time_when_the_other_chances_underflow(order):
    rates = np.pad(CYCLE, (0, 1), constant_values=0.9)
    rates[3] = 0.1, 0.1, 0.1, 0.5
    game = game_of(rates[np.ix_(order, order)], np.array(list("abcd"))[list(order)])
    # A strategy rules until its one invader succeeds.
    stays = 1 / -np.expm1(-np.array([0.2, 0.1, 0.3]) * 10**6 / (10**6 - 1))
    expected = dict(zip("abcd", [*stays / stays.sum(), 0], strict=True))
    assert game.stationary(10**6) == pytest.approx(expected, rel=1e-12, abs=0)


def test_tiny_shares_keep_their_digits():
    """On a ladder the chain is reversible, and a share goes as exp(N * selection * strength)."""
    strengths = [0.1, 0.4, 0, 0.3, 0.39]
    odds = [Decimal(1000 * strength).exp() for strength in strengths]
    expected = {name: float(each / sum(odds)) for name, each in zip("abcde", odds, strict=True)}
    shares = game_of(ladder(*strengths)).stationary(1000)
    assert shares == pytest.approx(expected, rel=1e-9, abs=0) and list(shares) == list("bedac")


def test_alpha_rank_is_the_same_chain():
    rates = random_rates(8)
    shares = game_of(rates).stationary(50, 196)
    assert [shares[name] for name in "abcdefgh"] == pytest.approx(
        ratings.alpha_rank(rates), abs=1e-8
    )


def test_fixation_intervals_hold_the_true_chance():
    truth, runs = ladder(0.02, 0), 200
    true = game_of(truth).fixation().iloc[0, 1]
    found = [Solution(sampled(truth, 6400, seed), []).fixation_intervals() for seed in range(runs)]
    held = [each["low"].iloc[0, 1] < true < each["high"].iloc[0, 1] for each in found]
    assert np.mean(held) == pytest.approx(0.95, abs=allowance(runs))


def test_the_intervals_are_those_of_the_win_rates(played):
    counted = unolab.solve(pd.DataFrame([[0, 60], [40, 0]]), values="counts")
    rates = played.win_rate("gaur-2p", "Four").numbers
    cases = [(played, rates), (counted, counted.pairs.iloc[0, 3:]), (game_of(CYCLE), [0.3] * 3)]
    for result, ends in cases:
        found = result.fixation_intervals(20, 3)
        expected = [game_of(ladder(end - 0.5, 0)).fixation(20, 3).iloc[0, 1] for end in ends]
        assert [found[end].iloc[0, 1] for end in found] == pytest.approx(expected)
        assert found["estimate"].equals(result.fixation(20, 3))
        assert found["low"].iloc[0, 0] == found["high"].iloc[0, 0] == 1 / 20


@pytest.mark.parametrize("share", [0.5, 1e-9])
def test_two_strategies_follow_the_logistic_curve_to_its_end(share):
    frame = game_of(ladder(0.1, 0, 0.3)).evolve({"a": share, "b": 1 - share})
    expected = expit(np.log(share / (1 - share)) + 0.1 * frame.index.to_numpy())
    assert frame["a"].to_numpy() == pytest.approx(expected, rel=1e-7)
    assert frame["a"].iloc[-1] > 0.99 and not frame["c"].any()


@pytest.mark.parametrize(
    ("start", "mutation"), [([5, 3, 2], 0), ([5, 3, 2], 0.05), ([1, 0, 0], 0.01)]
)
def test_evolve_agrees_with_nashpy(start, mutation):
    frame = game_of(CYCLE).evolve(start, mutation, time=60)
    expected = nashpy.Game(CYCLE).replicator_dynamics(
        np.divide(start, sum(start)), frame.index, (1 - mutation) * np.eye(3) + mutation / 3
    )
    assert frame.index[-1] == 60 and frame.to_numpy() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("start", [[1, 1, 1], [1, 1e-20, 1e-20]])
def test_a_cycle_keeps_to_its_orbit_however_near_the_edge(start):
    game = game_of(CYCLE)
    frame = game.evolve(start, time=5000)
    conserved = np.log(frame) @ pd.Series(game.equilibrium)
    assert np.ptp(conserved) < 1e-5 and frame.sum(axis=1).to_numpy() == pytest.approx(1)
    assert (np.ptp(frame.to_numpy()[300:], axis=0) > 0.2).all()


def test_methods_take_every_spelling(played):
    canonical = "hold-first-best-attack-drift"
    frame = played.evolve({canonical: 3, "gaur-4p": 1})
    assert list(frame.iloc[0]) == pytest.approx([0.75, 0.25, 0]) and "Four" in frame
    assert played.evolve(frame.iloc[-1]).iloc[0].to_numpy() == pytest.approx(frame.iloc[-1])
    assert played.stationary()[canonical] == played.summary["stationary"]["gaur-2p"]
    assert played.dynamics.equals(played.evolve())
    figure = played.plot("simplex", strategies=["gaur-4p", canonical, "heuristic:steer=3"])
    assert words_of(figure)[:2] == ["Four", "gaur-2p"]


@pytest.mark.parametrize("name", ["settled", "plug-in", "labels"])
def test_stored_tournaments_evolve(name):
    for result in unolab.load(STORED / name), unolab.solve(STORED / name):
        assert list(result.evolve(mutation=0.1)) == list(result.fixation()) == result.strategies
        assert sum(result.stationary().values()) == pytest.approx(1)
        assert (result.fixation_intervals()["low"] <= result.fixation()).all(axis=None)


@pytest.mark.parametrize("name", ["settled-three", "all-tables"])
@pytest.mark.parametrize("method", ["evolve", "fixation", "fixation_intervals", "stationary"])
def test_three_sides_are_refused(name, method):
    with pytest.raises(unolab.InputError, match="need two players or two teams"):
        getattr(unolab.load(STORED / name), method)()


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("fixation", {"population": 1}, "population must be from 2"),
        ("fixation", {"population": 2.5}, "population: expected a whole number"),
        ("stationary", {"selection": -1}, "selection must be from 0"),
        ("fixation_intervals", {"selection": np.nan}, "selection: expected a number"),
        ("evolve", {"mutation": -0.1}, "mutation must be from 0 to 1"),
        ("evolve", {"time": 1e30}, "time must be from 0 to"),
        ("evolve", {"start": {"Four": -1}}, r"start\['Four'\] must be from 0"),
        ("evolve", {"start": {"Four": 0}}, "start needs a share above 0"),
        ("evolve", {"start": [1, 1]}, "start must map names to shares, or list 3"),
        ("evolve", {"start": {"random": 1}}, "unknown strategy 'random'. Choose from gaur-2p"),
        ("plot", {"name": "simplex", "strategies": ["Four", "gaur-4p", "gaur-2p"]}, "different"),
        ("plot", {"name": "invasions", "size": 3}, "unknown argument of invasions 'size'"),
        ("plot", {"name": "invasions", "population": 0}, "population must be from 2"),
    ],
)
def test_bad_arguments_are_refused_by_name(played, method, arguments, message):
    with pytest.raises(unolab.InputError, match=message):
        getattr(played, method)(**arguments)


def test_the_simplex_draws_the_flow_that_evolve_gives():
    game = game_of(CYCLE)
    axes = game.plot("simplex", strategies=["a", "b", "c"]).axes[0]
    orbits, arrows = axes.collections
    corners = np.array([[0.5, 1], [1, 0], [0, 0]])

    def shares_at(x, y):
        return np.array([y, x - y / 2, 1 - x - y / 2]).round(9) + 0.0

    for x, y, *direction in list(zip(arrows.X, arrows.Y, arrows.U, arrows.V, strict=True))[2:40:6]:
        move = np.diff(game.evolve(shares_at(x, y), time=0.1)[:2] @ corners, axis=0)[0]
        assert direction == pytest.approx(move / np.hypot(*move), abs=1e-3)
    orbit = orbits.get_paths()[1].vertices
    for point in game.evolve(shares_at(*orbit[0])).to_numpy() @ corners:
        assert np.hypot(*(orbit - point).T).min() < 0.015
    assert axes.lines[0].get_xydata()[0] == pytest.approx([1 / 6, 1 / 2, 1 / 3] @ corners)


def test_arrows_lead_to_the_invaders_and_are_faint_in_doubt():
    def arrows_of(result, **options):
        return result.plot("invasions", **options).axes[0].collections[0]

    assert arrows_of(game_of(ladder(0, 0.1))).V[0] > 0  # The ruler is at the top.
    assert arrows_of(game_of(CYCLE)).N == 3 and arrows_of(game_of(CYCLE), selection=0).N == 0
    counted = (unolab.solve([[0, 6 * n], [4 * n, 0]], values="counts") for n in (1, 100))
    unsure, sure = (arrows_of(each).get_facecolor()[0, 0] for each in counted)
    assert unsure > 0.8 and sure < 0.5


@pytest.mark.parametrize("rates", [random_rates(9), np.full((9, 9), 0.5)])
def test_the_figures_are_legible_with_awkward_names(rates):
    long = [f"grid:{'shared=1:' * 12}steer={n}" for n in range(6)]
    game = game_of(rates, ["_under", r"$\frac$", "W" * 80, *long])
    page = Figure((7, 3.5), layout="constrained")
    for axes, name in zip(page.subplots(1, 2), ["simplex", "invasions"], strict=True):
        assert faults_of(game.plot(name)) == []
        game.plot(name, ax=axes)
    assert faults_of(page) == [] and any("first 7 of 9" in word for word in words_of(page))


def test_a_mean_is_over_those_who_have_the_parameter():
    profiles = [
        {"kind": "one", "parameters": {"x": "1", "flag": "true", "word": "red", "cap": "none"}},
        {"kind": "one", "parameters": {"x": "2", "flag": "false", "word": "red", "cap": "7"}},
        {"kind": "two", "parameters": {"x": "10", "pair": "1,2"}},
        {"kind": "three", "parameters": {"y": "5"}},
    ]
    means = parameter_means(profiles, np.array([[0.1, 0.3, 0.6, 0]]))
    assert {name: mean.estimate for name, mean in means.items()} == pytest.approx(
        {"x": 6.7, "flag": 0.25, "cap": 7}
    )
    means = parameter_means(profiles, np.array([[0.5, 0.5, 0, 0], [0, 0, 0, 1]]))
    assert list(means) == ["cap", "flag", "x"] and means["x"].numbers == (1.5, 1, 10)
    assert parameter_means(profiles, np.zeros((1, 4))) == {}
    assert parameter_means([{"kind": "bare", "parameters": {}}], np.ones((2, 1))) == {}


@pytest.mark.parametrize(
    "more", [{}, {"until_settled": True}, {"players": 3}, {"players": 3, "tables": "all"}]
)
def test_every_kind_of_tournament_has_parameter_means(more, here, no_report):
    config = {"strategies": [BLUFFERS], "rules": "official", "rounds": 1200} | more
    unolab.run(config, out="run", jobs=1)
    result = unolab.load("run")
    weights = getattr(result, "equilibrium", None) or {result.stable_fields[0]: 1}
    bluff = result.parameter_means["bluff"]
    expected = sum(weight for name, weight in weights.items() if "bluff=1" in name)
    assert bluff.estimate == pytest.approx(expected)
    assert 0 <= bluff.low <= bluff.estimate <= bluff.high <= 1 and bluff.low < bluff.high
    assert result.parameter_means["danger"].numbers == (1, 1, 1)
    assert result.summary["parameter_means"]["bluff"] == bluff.to_json()
    [section] = [each for each in result.sections() if each.title == "Parameter means"]
    assert ("bluff", f"{bluff:.4g}") in section.table.rows


@pytest.mark.parametrize("more", [{}, {"players": 3, "tables": "all"}])
@pytest.mark.parametrize("rounds", [6, 42])
def test_a_few_deals_leave_a_mean_open(rounds, more):
    grid = {"name": "bluffer", "grid": {"bluff": [0, 0.001]}}
    result = unolab.run(
        {"strategies": [grid], "rules": "official", "rounds": rounds} | more, jobs=1
    )
    assert result.parameter_means["bluff"].numbers == pytest.approx((0.0005, 0, 0.001))
