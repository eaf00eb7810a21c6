"""The riffle, the gathering, and the `draw-odds` experiment."""

import json
from collections import Counter
from itertools import pairwise, permutations
from math import comb, hypot

import numpy as np
import pytest
from scipy import stats

import unolab
from support.luck import Luck
from support.naive import NaiveGame
from unolab.experiments.framework.loading import plan
from unolab.experiments.odds.experiment import count_runs, goodness_of_fit
from unolab.experiments.odds.simulation import riffled
from unolab.strategies.framework.lineup import Lineup

SIGNIFICANCE = 1e-4


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("draw-odds")


@pytest.fixture(scope="module")
def study(folder):
    return unolab.run("draw-odds", rounds=20_000, settings={"riffles": [0, 12]}, out=folder, jobs=1)


def rising_sequences(order):
    places = np.argsort(order)
    return 1 + sum(later < earlier for earlier, later in pairwise(places))


@pytest.mark.parametrize("riffles", [1, 2, 3])
def test_riffles_give_the_law_of_rising_sequences(riffles):
    """Bayer and Diaconis: an order with r rising sequences has C(2^k + n - r, n) / 2^(kn)."""
    cards, trials, seen = 5, 20_000, Counter()
    for keys in np.random.default_rng(1).integers(2**63, size=(trials, riffles)):
        deck = np.arange(cards)
        for key in keys:
            deck = riffled(deck, key)
        seen[tuple(deck.tolist())] += 1
    ways = {
        order: comb(2**riffles + cards - rising_sequences(order), cards)
        for order in permutations(range(cards))
    }
    possible = [order for order in ways if ways[order]]
    assert seen.keys() <= set(possible)
    expected = [trials * ways[order] / 2 ** (riffles * cards) for order in possible]
    assert stats.chisquare([seen[order] for order in possible], expected).pvalue > SIGNIFICANCE


class Unshuffled(Luck):
    """Deals a given order, and notes when the stock is refilled."""

    def __init__(self, seed, deal, order):
        super().__init__(seed, deal)
        self.order, self.shuffles = order, 0

    def shuffled(self, pile):
        self.shuffles += 1
        return list(self.order) if self.shuffles == 1 else pile

    def put_back(self, card, pile):
        pile.append(card)


def questions_of_random_play(naive):
    script, choice = naive.play(), None
    while True:
        try:
            question = script.send(choice)
        except StopIteration:
            return
        yield question
        hand = naive.hands[question.seat].cards
        tied = question.options if question.kind == "color" else question.options & set(hand)
        tied = sorted(tied if question.kind == "color" else (c for c in hand if c in tied))
        choice = naive.luck.pick(tied, naive.turn, question.kind, len(hand)) if tied else "decline"


@pytest.mark.parametrize("on_top", ["discards", "stock"])
def test_without_riffles_the_study_equals_the_naive_game(on_top):
    config = plan("draw-odds", {"riffles": [0], "on_top": on_top, "action_cards": True}).config
    opening, in_play, deals = Counter(), Counter(), range(60)
    for deal in deals:
        first = NaiveGame(config.rules, 4, Luck(1, deal))
        list(questions_of_random_play(first))
        used = [*first.discards, *(card for hand in first.hands for card in sorted(hand.cards))]
        order = used + first.stock if on_top == "discards" else first.stock + used
        top, *rest = order[28:]
        if 1 <= top.rank <= 9:
            fits = [c.is_wild or c.color == top.color or c.rank == top.rank for c in rest]
            opening[fits.index(True)] += 1
        second = NaiveGame(config.rules, 4, Unshuffled(1, ~deal, order))
        for question in questions_of_random_play(second):
            fits = [second.fits(card, second.hands[question.seat]) for card in second.stock]
            draws = (question.kind, question.options) == ("play", {"decline"})
            if draws and any(fits) and second.luck.shuffles == 1:
                in_play[fits.index(True)] += 1
    counted = count_runs(config, Lineup({"random": unolab.Heuristic()}), deals)
    assert Counter(dict(enumerate(counted["opening"][0]))) == opening
    assert Counter(dict(enumerate(counted["in_play"][0]))) == in_play


def test_the_simulation_fits_the_exact_law(study):
    assert study.counts.sum() == 20_000
    assert study.fit.p_value > SIGNIFICANCE


def test_the_fit_is_pearsons_and_rejects_another_law():
    counts, law = np.array([52, 28, 13, 4, 3]), np.array([0.5, 0.25, 0.19, 0.04, 0.02])
    pooled = stats.chisquare([52, 28, 13, 7], [50, 25, 19, 6])
    assert goodness_of_fit(counts, law) == pytest.approx((pooled.statistic, 3, pooled.pvalue))
    assert goodness_of_fit(100 * counts, law).p_value < SIGNIFICANCE


def test_a_good_shuffle_gives_the_exact_law_and_none_does_not(study):
    unshuffled, twelve, perfect = study.shuffles
    for mean, probability in (twelve["opening"].values(), perfect["opening"].values()):
        assert abs(mean.estimate - study.law.mean) < 4 * mean.standard_error
        assert abs(probability.estimate - study.law.at_least(7)) < 4 * probability.standard_error

    def errors_from_perfect(shuffle):
        ours, fair = shuffle["in_play"]["probability"], perfect["in_play"]["probability"]
        return (ours.estimate - fair.estimate) / hypot(ours.standard_error, fair.standard_error)

    assert abs(errors_from_perfect(twelve)) < 4 < errors_from_perfect(unshuffled)


def test_the_folder_holds_the_figures_and_loads_again(study, folder):
    figures = {path.stem for path in (folder / "figures").glob("*.png")}
    assert figures == {"draws", "draw-quantiles", "shuffles", "blind-draws"}
    assert len((folder / "shuffles.csv").read_text().splitlines()) == 1 + 3 * 4
    assert unolab.load(folder).summary == json.loads((folder / "summary.json").read_text())


def test_results_do_not_depend_on_jobs_or_on_the_other_riffles():
    one = unolab.run("draw-odds", rounds=300, settings={"riffles": [5]}, jobs=1)
    two = unolab.run("draw-odds", rounds=300, settings={"riffles": [5, 2]}, jobs=2)
    assert one.shuffles == two.shuffles[1:]
    assert one.table.equals(two.table)


def test_the_runs_of_one_deal_count_as_one_observation():
    """With no long run in 20 deals, the bound is that of 20 trials, however many runs they had."""
    result = unolab.run("draw-odds", rounds=20, settings={"riffles": [7], "at_least": 100}, jobs=1)
    assert result.shuffles[0]["in_play"]["probability"].high == pytest.approx(1 - 0.025 ** (1 / 20))


def test_one_trial_of_a_sure_match_still_gives_a_report(tmp_path):
    config = {"experiment": "draw-odds", "cards": 3, "matches": 3, "rounds": 1, "riffles": [1]}
    summary = unolab.run(config, out=tmp_path, jobs=1).summary
    assert (summary["mean"], summary["simulation"]["fit"]["p_value"]) == (1, None)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"riffles": [31]}, "at most 30"),
        ({"hand": ["r1", "r1"]}, "3 copies of red 1"),
        ({"cards": 5, "matches": 2, "top": "r1"}, "not both"),
        ({"rules.infinite_deck": True}, "finite deck"),
        ({"rules.target_score": 500}, "single rounds"),
        ({"blind_draws.useful_colors": 9}, "from 0 to 8"),
    ],
)
def test_bad_configs(settings, message):
    with pytest.raises(unolab.InputError, match=message):
        unolab.run("draw-odds", settings=settings)


def test_the_claims_agree_and_can_disagree():
    result = unolab.reproduce("draw-odds", "ticket-to-ride", settings={"rounds": 10_000}, jobs=1)
    assert result.agrees
    assert set(result.table["claim"]) == {"draw-odds", "ticket-to-ride"}
    other = unolab.reproduce("draw-odds", settings={"rounds": 100, "action_cards": True}, jobs=1)
    assert not other.agrees
